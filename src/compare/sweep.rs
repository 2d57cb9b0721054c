//! Ranges inside an input: `4..20`, `voronoi:50..300..50`, `ksat:100,ratio=3..6..0.25,seed=1..10`.

use itertools::Itertools;

/// More inputs than a campaign can finish in a day, so a larger range is a typing error.
const MAX_INPUT_COUNT: u64 = 100_000;

/// The parameters whose ranges give samples of one distribution, and are never an axis.
const SEED_PARAMETERS: [&str; 2] = ["seed", "shuffle"];
/// Stands for a range in [`SweepPoint::pattern`].
pub(super) const PLACEHOLDER: &str = "N";

/// The coordinate of an input on the axis of a sweep.
#[derive(Clone, Debug, PartialEq)]
pub struct SweepPoint {
    /// The sweep, with its axis and its seeds still written as ranges. Empty for sizes given one by one.
    pub sweep: String,
    /// The sweep, with `N` for each of those ranges.
    pub pattern: String,
    /// The number of values on the axis.
    pub step_count: usize,
    /// The name of the swept parameter, or `None` for the size.
    pub parameter: Option<String>,
    /// Its value for this input.
    pub value: f64,
}

impl SweepPoint {
    pub(super) fn axis_name(&self) -> &str {
        self.parameter.as_deref().unwrap_or("size")
    }

    /// Whether the sweep is a range of sizes, along which instances get harder.
    pub(super) fn is_size_sweep(&self) -> bool {
        self.parameter.is_none() && !self.sweep.is_empty()
    }
}

/// A range in an input's text, with its expanded values.
#[derive(Debug)]
struct Range {
    span: std::ops::Range<usize>,
    parameter: Option<String>,
    values: Vec<String>,
}

/// Every input that `text` expands to, seeds varying fastest, with its coordinate on each range that is not over
/// seeds. A single number lies on an axis of sizes, so that `8 12 16` can be plotted.
pub(super) fn expand_ranges(text: &str) -> Result<Vec<(String, Vec<SweepPoint>)>, String> {
    let is_seed = |range: &Range| range.parameter.as_deref().is_some_and(|name| SEED_PARAMETERS.contains(&name));
    let placeholder = PLACEHOLDER.to_owned();
    let mut ranges = find_ranges(text).map_err(|cause| format!("{text}: {cause}"))?;
    if ranges.is_empty() {
        let point = text.parse::<u32>().ok().map(|size| SweepPoint {
            sweep: String::new(),
            pattern: placeholder,
            step_count: 1,
            parameter: None,
            value: size.into(),
        });
        return Ok(vec![(text.to_owned(), point.into_iter().collect())]);
    }
    if ranges.iter().fold(1u64, |inputs, range| inputs.saturating_mul(range.values.len() as u64)) > MAX_INPUT_COUNT {
        return Err(format!("{text}: more than {MAX_INPUT_COUNT} inputs"));
    }
    ranges.sort_by_key(is_seed);
    let inputs = ranges.iter().map(|range| &range.values).multi_cartesian_product().map(|values| {
        let assignments = || ranges.iter().zip(values.iter().copied());
        let points = assignments().filter(|(axis, _)| !is_seed(axis)).map(|(axis, value)| {
            let is_fixed = |range: &Range| range.span != axis.span && !is_seed(range);
            let pattern =
                assignments().map(|(range, value)| (range, if is_fixed(range) { value } else { &placeholder }));
            SweepPoint {
                sweep: substitute_ranges(text, assignments().filter(|(range, _)| is_fixed(range))),
                pattern: substitute_ranges(text, pattern),
                step_count: axis.values.len(),
                parameter: axis.parameter.clone(),
                value: value.split('x').next().and_then(|value| value.parse().ok()).unwrap_or_default(),
            }
        });
        (substitute_ranges(text, assignments()), points.collect())
    });
    Ok(inputs.collect())
}

/// `text` with each range replaced by its value.
fn substitute_ranges<'a>(text: &str, assignments: impl Iterator<Item = (&'a Range, &'a String)>) -> String {
    let mut text = text.to_owned();
    for (range, value) in assignments.sorted_by_key(|(range, _)| range.span.start).rev() {
        text.replace_range(range.span.clone(), value);
    }
    text
}

/// Finds the ranges. The two sides of `3..8x3..8` advance together, and so count as one.
fn find_ranges(text: &str) -> Result<Vec<Range>, String> {
    let mut ranges: Vec<Range> = Vec::new();
    let mut start = 0;
    for token in text.split([':', ',', '=', 'x']) {
        let (prefix, span) = (&text[..start], start..start + token.len());
        start = span.end + 1;
        if !token.contains("..") || !token.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
            continue;
        }
        let values = expand_range(token)?;
        match ranges.last_mut() {
            Some(rows) if &prefix[rows.span.end..] == "x" && rows.values.len() == values.len() => {
                rows.span.end = span.end;
                rows.values = rows.values.iter().zip(values).map(|(r, c)| format!("{r}x{c}")).collect();
            }
            _ => {
                let parameter = prefix.strip_suffix('=').and_then(|key| key.rsplit([':', ',']).next());
                ranges.push(Range { span, parameter: parameter.map(str::to_owned), values });
            }
        }
    }
    Ok(ranges)
}

/// The values of `FIRST..LAST[..STEP]`, computed in fixed point with the scale of the most precise number.
fn expand_range(range: &str) -> Result<Vec<String>, String> {
    let parts = range.split("..").map(|part| part.split_once('.').unwrap_or((part, ""))).collect_vec();
    let scale = parts.iter().map(|(_, fraction)| fraction.len()).max().unwrap_or(0);
    let parse_units = |(integer, fraction): &(&str, &str)| {
        let digits = format!("{integer}{fraction}{}", "0".repeat(scale - fraction.len()));
        digits.parse::<u64>().ok().filter(|_| !integer.is_empty() && scale < 16)
    };
    let (first, last, step) = match parts.iter().map(parse_units).collect_vec()[..] {
        [Some(first), Some(last)] => (first, last, 1),
        [Some(first), Some(last), Some(step @ 1..)] => (first, last, step),
        _ => return Err("a range is FIRST..LAST or FIRST..LAST..STEP, with a step above 0".into()),
    };
    if first > last {
        return Err("the first value of a range must not exceed the last".into());
    }
    if (last - first) / step >= MAX_INPUT_COUNT {
        return Err(format!("more than {MAX_INPUT_COUNT} inputs"));
    }
    let divisor = 10u64.pow(scale as u32);
    let format_units = |units: u64| {
        let text = format!("{}.{:0scale$}", units / divisor, units % divisor);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    Ok((0..=(last - first) / step).map(|i| format_units(first + i * step)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_expansion(text: &str) -> String {
        expand_ranges(text).unwrap().into_iter().map(|(input, _)| input).join(" ")
    }

    #[test]
    fn ranges_include_both_ends() {
        assert_eq!(format_expansion("8..11"), "8 9 10 11");
        assert_eq!(format_expansion("0..25..10"), "0 10 20");
        assert_eq!(format_expansion("k:9,ratio=3.9..4.1"), "k:9,ratio=3.9 k:9,ratio=4 k:9,ratio=4.1");
        assert_eq!(format_expansion("grid:2..3x2..3"), "grid:2x2 grid:3x3");
        assert_eq!(format_expansion("3x4..5"), "3x4 3x5");
        assert_eq!(format_expansion("../maps/a..b"), "../maps/a..b");
    }

    #[test]
    fn seeds_vary_fastest_and_are_never_the_axis() {
        let text = "k:9,seed=1..2,ratio=3..4";
        assert_eq!(
            format_expansion(text),
            "k:9,seed=1,ratio=3 k:9,seed=2,ratio=3 k:9,seed=1,ratio=4 k:9,seed=2,ratio=4"
        );
        let point = SweepPoint {
            sweep: text.into(),
            pattern: "k:9,seed=N,ratio=N".into(),
            step_count: 2,
            parameter: Some("ratio".into()),
            value: 4.0,
        };
        assert_eq!(expand_ranges(text).unwrap()[2].1, [point]);
        assert_eq!(expand_ranges("k:9,seed=1..2,shuffle=1..2").unwrap()[0].1, []);
    }

    #[test]
    fn invalid_ranges_are_rejected() {
        for text in ["9..4", "4..", "..4", "4...9", "1..5..0", "1..2..3..4", "1..99999999999", "k:1..999,seed=1..999"] {
            assert!(expand_ranges(text).unwrap_err().starts_with(text), "{text}");
        }
    }
}
