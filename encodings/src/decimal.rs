//! Exact decimal numbers, so that no objective is ever converted to a float.

use std::fmt;
use std::str::FromStr;

/// An objective value, as an integer multiple of its problem's smallest unit.
pub type Value = i128;

/// The number `mantissa` × 10<sup>−`scale`</sup>.
///
/// ```
/// # use reductio_encodings::Decimal;
/// let length: Decimal = "1.41".parse()?;
/// assert_eq!(length.floor(3), Some(1410));
/// assert_eq!(Decimal::new(-9, 2).to_string(), "-0.09");
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decimal {
    /// The digits, without the decimal point.
    pub mantissa: Value,
    /// The number of decimal places.
    pub scale: u32,
}

/// The largest scale that is parsed: that of the smallest `f64`, printed with 19 digits, is 342.
const MAX_PARSED_SCALE: u32 = 400;

impl Decimal {
    /// The largest scale for which 10<sup>`scale`</sup> fits a [`Value`].
    pub const MAX_SCALE: u32 = 38;

    /// The number `mantissa` × 10<sup>−`scale`</sup>.
    pub fn new(mantissa: Value, scale: u32) -> Self {
        Self { mantissa, scale }
    }

    /// The number in units of 10<sup>−`scale`</sup>, rounded down, or `None` on overflow.
    pub fn floor(self, scale: u32) -> Option<Value> {
        match Value::checked_pow(10, scale.abs_diff(self.scale)) {
            Some(factor) if scale >= self.scale => self.mantissa.checked_mul(factor),
            Some(factor) => Some(self.mantissa.div_euclid(factor)),
            None if scale < self.scale || self.mantissa == 0 => Some(-Value::from(self.mantissa < 0)),
            None => None,
        }
    }

    /// As [`Decimal::floor`], but rounded up.
    pub fn ceil(self, scale: u32) -> Option<Value> {
        Self::new(self.mantissa.checked_neg()?, self.scale).floor(scale)?.checked_neg()
    }

    /// As [`Decimal::floor`], but rounded to the nearest unit, with ties rounded up.
    pub fn round(self, scale: u32) -> Option<Value> {
        if scale >= self.scale {
            self.floor(scale)
        } else {
            Some(self.floor(scale + 1)?.checked_add(5)?.div_euclid(10))
        }
    }

    /// The same number without trailing zeros after the decimal point.
    #[must_use]
    pub fn normalize(mut self) -> Self {
        while self.scale > 0 && self.mantissa % 10 == 0 {
            self = Self::new(self.mantissa / 10, self.scale - 1);
        }
        self
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        if self.mantissa.unsigned_abs() < 1 << f64::MANTISSA_DIGITS && self.scale <= 18 {
            // Both operands are exact, so the quotient is correctly rounded (Clinger, 1990).
            return self.mantissa as f64 / u64::pow(10, self.scale) as f64;
        }
        format!("{}e-{}", self.mantissa, self.scale).parse().expect("the text has the syntax of a float")
    }
}

impl FromStr for Decimal {
    type Err = String;

    /// Parses `12`, `-0.5`, `.5` and `1.5e3`.
    fn from_str(text: &str) -> Result<Self, String> {
        let syntax_error = || format!("{text:?} is not a number");
        let overflow_error = || format!("{text:?} has too many digits");
        let (significand, exponent) = match text.split_once(['e', 'E']) {
            Some((significand, exponent)) => (significand, exponent.parse::<i16>().map_err(|_| syntax_error())?),
            None => (text, 0),
        };
        let unsigned = significand.strip_prefix(['+', '-']).unwrap_or(significand);
        let (integer, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let mut digits = integer.bytes().chain(fraction.bytes());
        if integer.len() + fraction.len() == 0 || !digits.clone().all(|byte| byte.is_ascii_digit()) {
            return Err(syntax_error());
        }
        let magnitude = digits
            .try_fold(0, |sum: Value, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))
            .ok_or_else(overflow_error)?;
        let mantissa = if significand.starts_with('-') { -magnitude } else { magnitude };
        let scale = fraction.len() as i64 - i64::from(exponent);
        match u32::try_from(scale) {
            Ok(scale) if scale <= MAX_PARSED_SCALE => Ok(Self::new(mantissa, scale)),
            Ok(_) => Err(overflow_error()),
            Err(_) => Ok(Self::new(Self::new(mantissa, 0).floor(-scale as u32).ok_or_else(overflow_error)?, 0)),
        }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let scale = self.scale as usize;
        let digits = format!("{:01$}", self.mantissa.unsigned_abs(), scale + 1);
        let (integer, fraction) = digits.split_at(digits.len() - scale);
        let sign = if self.mantissa < 0 { "-" } else { "" };
        let point = if scale > 0 { "." } else { "" };
        f.pad(&format!("{sign}{integer}{point}{fraction}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_str_parses_decimal_and_exponent_notation() {
        for (text, expected) in [("2.00", "2.00"), ("-.5", "-0.5"), ("+7.", "7"), ("1.5e3", "1500"), ("25E-3", "0.025")]
        {
            assert_eq!(text.parse::<Decimal>().unwrap().to_string(), expected);
        }
        for text in ["", ".", "-", "1.2.3", "1e", "NaN", "--1", "1e99", "1e-999"] {
            assert!(text.parse::<Decimal>().is_err(), "{text}");
        }
    }

    #[test]
    fn rounding_follows_the_direction() {
        for (mantissa, scale, expected) in [(-16, 1, [-2, -2, -1]), (15, 1, [1, 2, 2]), (-1, 99, [-1, 0, 0])] {
            let number = Decimal::new(mantissa, scale);
            assert_eq!([number.floor(0), number.round(0), number.ceil(0)], expected.map(Some), "{number}");
        }
    }
}
