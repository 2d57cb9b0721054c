//! The number parser of all tables: decimal points and commas, exponents, and thousands separators.
//!
//! `1,250` alone is ambiguous, so the numbers of one quantity are parsed together, by a [`NumberColumn`].

use super::{Input, quote_excerpt};
use crate::{Decimal, Stop, Value};

/// A number with at least this many significant digits may be a printed float (an `f32` has 7), and may be rounded.
const MIN_FLOAT_DIGITS: u32 = 7;

/// Whether `text` has the syntax of a number.
pub(crate) fn is_number(text: &str) -> bool {
    parse_token(text).is_some()
}

/// The value of `text`, unless it is no number or is ambiguous without its column, as `1,250` is.
pub(crate) fn parse_number(text: &str) -> Option<Decimal> {
    parse_token(text).filter(|token| token.marks != Marks::AmbiguousComma).map(|token| token.value)
}

/// What a number's punctuation implies about its column.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Marks {
    None,
    /// `2.5`, `1,250.5` or `1,250,000`.
    DecimalPoint,
    /// `2,5`.
    DecimalComma,
    /// `1.250,5` or `1.250.000`.
    ThousandsPoint,
    /// `1.250`.
    AmbiguousPoint,
    /// `1,250`.
    AmbiguousComma,
}

/// A number. An ambiguous mark is parsed as a decimal mark.
struct Token {
    value: Decimal,
    marks: Marks,
}

fn parse_token(text: &str) -> Option<Token> {
    if let Ok(integer) = text.parse::<i64>() {
        return Some(Token { value: Decimal::new(integer.into(), 0), marks: Marks::None });
    }
    // U+2212 is the typographic minus sign.
    let magnitude = text.strip_prefix(['+', '-', '\u{2212}']).unwrap_or(text);
    if !magnitude.starts_with(|c: char| c.is_ascii_digit() || c == '.') || magnitude.ends_with(',') {
        return None;
    }
    let is_grouped = |digits: &str, mark: char| {
        let mut groups = digits.split(mark);
        groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
            && groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let (commas, points) = (magnitude.matches(',').count(), magnitude.matches('.').count());
    let (marks, normalized) = match (commas, points) {
        (0, 0) => (Marks::None, None),
        (0, 1) if is_grouped(magnitude, '.') => (Marks::AmbiguousPoint, None),
        (0, 1) => (Marks::DecimalPoint, None),
        (1, 0) if is_grouped(magnitude, ',') => (Marks::AmbiguousComma, Some(magnitude.replace(',', "."))),
        (1, 0) => (Marks::DecimalComma, Some(magnitude.replace(',', "."))),
        (_, 0 | 1)
            if is_grouped(magnitude.split('.').next()?, ',')
                && magnitude.rfind(',') < magnitude.find('.').or(Some(usize::MAX)) =>
        {
            (Marks::DecimalPoint, Some(magnitude.replace(',', "")))
        }
        (0 | 1, _)
            if is_grouped(magnitude.split(',').next()?, '.')
                && magnitude.rfind('.') < magnitude.find(',').or(Some(usize::MAX)) =>
        {
            (Marks::ThousandsPoint, Some(magnitude.replace('.', "").replace(',', ".")))
        }
        _ => return None,
    };
    let mut value: Decimal = normalized.as_deref().unwrap_or(magnitude).parse().ok()?;
    if magnitude.contains(['e', 'E']) {
        // The trailing zeros of `1.000000e+00` are padding, not precision.
        value = value.normalize();
    }
    if text.starts_with(['-', '\u{2212}']) {
        value.mantissa = -value.mantissa;
    }
    Some(Token { value, marks })
}

/// Collects the numbers of one quantity, and converts them to a common unit.
pub(crate) struct NumberColumn<'a> {
    input: &'a Input,
    /// The quantity's name in messages, such as `weight`.
    quantity: &'static str,
    entries: Vec<Entry>,
}

/// A [`Token`] with its line number, in 32 bytes.
struct Entry {
    mantissa: Value,
    scale: u32,
    marks: Marks,
    line: u64,
}

/// Numbers as integer multiples of 10<sup>−`scale`</sup>.
pub(crate) struct FixedPoint {
    pub values: Vec<Value>,
    pub scale: u32,
}

impl<'a> NumberColumn<'a> {
    pub(crate) fn new(input: &'a Input, quantity: &'static str) -> Self {
        Self { input, quantity, entries: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Appends the number `text`, which is on line `line`. Returns its sign: −1, 0 or 1.
    pub(crate) fn push(&mut self, text: &str, line: u64) -> Result<i8, Stop> {
        let Token { value: Decimal { mantissa, scale }, marks } = parse_token(text).ok_or_else(|| {
            let quantity = self.quantity;
            let cause = match text {
                "" => format!("missing {quantity}"),
                _ => format!("invalid {quantity} {}: expected a number of at most 38 digits", quote_excerpt(text)),
            };
            self.input.error_at(line, cause)
        })?;
        if self.entries.len() == self.entries.capacity() && self.entries.len() >= 1 << 16 {
            self.input.limits.check()?;
            self.input.limits.check_memory((2 * size_of_val(&self.entries[..])) as u64, "parsing the numbers")?;
        }
        self.entries.push(Entry { mantissa, scale, marks, line });
        Ok(mantissa.signum() as i8)
    }

    /// Interprets `1,250` and `1.250` by the marks of the other numbers, or fails.
    fn resolve_marks(&mut self) -> Result<(), Stop> {
        let [decimal_point, decimal_comma, thousands_point] =
            [Marks::DecimalPoint, Marks::DecimalComma, Marks::ThousandsPoint]
                .map(|marks| self.entries.iter().any(|entry| entry.marks == marks));
        for entry in &mut self.entries {
            let (mark, is_decimal, is_thousands) = match entry.marks {
                Marks::AmbiguousComma => (",", decimal_comma || thousands_point, decimal_point),
                Marks::AmbiguousPoint => (".", decimal_point || !(decimal_comma || thousands_point), thousands_point),
                _ => continue,
            };
            if is_decimal == is_thousands {
                let decimal = Decimal::new(entry.mantissa, entry.scale);
                let (quantity, text, integer) = (self.quantity, decimal.to_string().replace('.', mark), entry.mantissa);
                let cause = format!(
                    "ambiguous {quantity} {text}: either {integer} with a thousands separator, or {decimal}; \
                     write all numbers with a decimal point and without thousands separators"
                );
                return Err(self.input.error_at(entry.line, cause));
            } else if is_thousands {
                entry.scale = 0;
            }
        }
        Ok(())
    }

    /// The nearest floats, in the order of insertion.
    pub(crate) fn into_floats(mut self) -> Result<Vec<f64>, Stop> {
        self.resolve_marks()?;
        Ok(self.entries.iter().map(|entry| Decimal::new(entry.mantissa, entry.scale).to_f64()).collect())
    }

    /// The numbers in the order of insertion, in a unit in which no magnitude exceeds `max_magnitude`.
    ///
    /// They are exact if such a unit exists. Otherwise printed floats are rounded to the finest unit that fits, with a
    /// warning that states it. An integer or a short decimal is never rounded: that is an error.
    pub(crate) fn into_fixed_point(mut self, max_magnitude: Value) -> Result<FixedPoint, Stop> {
        self.resolve_marks()?;
        let Self { input, quantity, entries } = self;
        let get_value = |entry: &Entry| Decimal::new(entry.mantissa, entry.scale);
        let mut scale = entries.iter().map(|entry| entry.scale).max().unwrap_or(0).min(Decimal::MAX_SCALE);
        for entry in &entries {
            while get_value(entry).round(scale).is_none_or(|units| units.abs() > max_magnitude) {
                scale = scale.checked_sub(1).ok_or_else(|| {
                    let cause = format!("{quantity} {} exceeds the limit of {max_magnitude}", get_value(entry));
                    input.error_at(entry.line, cause)
                })?;
            }
        }
        let mut is_rounded = false;
        for entry in entries.iter().filter(|entry| entry.scale > scale) {
            let value = get_value(entry).normalize();
            if value.scale > scale && value.mantissa.abs() < Value::pow(10, MIN_FLOAT_DIGITS - 1) {
                let cause = format!(
                    "{quantity} {value} has more than the {scale} decimal places that the largest {quantity} allows"
                );
                return Err(input.error_at(entry.line, cause));
            }
            is_rounded |= value.scale > scale;
        }
        if is_rounded {
            input.warn(format!("each {quantity} is rounded to {scale} decimal places"));
        }
        let values = entries.iter().map(|entry| get_value(entry).round(scale).expect("the scale fits every entry"));
        Ok(FixedPoint { values: values.collect(), scale })
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn parse_column(cells: &str) -> Result<String, String> {
        let input = Input::new("test");
        let mut column = NumberColumn::new(&input, "weight");
        let pushed = cells.split(' ').zip(1..).try_for_each(|(cell, line)| column.push(cell, line).map(drop));
        let numbers = pushed.and_then(|()| column.into_fixed_point(999_999_999)).map_err(|error| error.to_string())?;
        Ok(numbers.values.iter().map(|&value| Decimal::new(value, numbers.scale)).join(" "))
    }

    #[test]
    fn column_resolves_marks_and_scale() {
        for (cells, expected) in [
            ("1 -2,5 +.25", "1.00 -2.50 0.25"),
            ("1,250 2,5", "1.250 2.500"),
            ("1,250 2.5", "1250.0 2.5"),
            ("1,250 1,000,000", "1250 1000000"),
            ("1.250 1.000,5", "1250.0 1000.5"),
            ("1.250 3", "1.250 3.000"),
            ("0,250 1,5E+2", "0.250 150.000"),
            ("1.000000000000000000e+00 2e1", "1 20"),
            ("15.78643309887686819 1.2246467991473532e-32", "15.7864331 0.0000000"),
        ] {
            assert_eq!(parse_column(cells).as_deref(), Ok(expected), "{cells}");
        }
    }

    #[test]
    fn column_rejects_ambiguous_and_lossy_input() {
        for (cells, expected) in [
            ("800 1,250", "test:2: ambiguous weight 1,250"),
            ("2,5 1.250", "test:2: ambiguous weight 1.250"),
            ("1,2,3", "test:1: invalid weight"),
            ("1.2,3,4", "test:1: invalid weight"),
            ("NaN", "test:1: invalid weight"),
            ("1 1000000000", "test:2: weight 1000000000 exceeds"),
            ("100000000 0.25", "test:2: weight 0.25 has more"),
        ] {
            assert!(parse_column(cells).is_err_and(|message| message.starts_with(expected)), "{cells}");
        }
    }
}
