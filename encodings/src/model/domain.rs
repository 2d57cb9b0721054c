//! Sets of integers.

use std::fmt;
use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::Value;

/// A finite set of integers, stored as intervals. It converts from a range, and collects from values.
///
/// ```
/// # use reductio_encodings::model::Domain;
/// let domain = Domain::from_iter([7, 1, 2, 3]);
/// assert_eq!(domain.to_string(), "{1..3, 7}");
/// assert_eq!(domain.intersect(&Domain::from(3..=1_000_000_000)).len(), 2);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Domain {
    /// The minimum and the maximum; `(1, 0)` for the empty set.
    bounds: (Value, Value),
    /// The sorted, non-adjacent intervals if there are at least two, so that a plain interval does not allocate.
    sparse_intervals: Vec<(Value, Value)>,
}

impl Domain {
    /// The integers from `min` to `max`, inclusive.
    pub fn new(min: Value, max: Value) -> Self {
        Self { bounds: if min <= max { (min, max) } else { (1, 0) }, sparse_intervals: Vec::new() }
    }

    /// The union of the inclusive `intervals`, in any order.
    pub fn from_intervals(intervals: impl IntoIterator<Item = (Value, Value)>) -> Self {
        let mut intervals = intervals.into_iter().filter(|(min, max)| min <= max).collect_vec();
        intervals.sort_unstable();
        intervals.dedup_by(|next, previous| {
            let is_adjacent = next.0 <= previous.1.saturating_add(1);
            if is_adjacent {
                previous.1 = previous.1.max(next.1);
            }
            is_adjacent
        });
        match intervals[..] {
            [] => Self::new(1, 0),
            [(min, max)] => Self::new(min, max),
            [(min, _), .., (_, max)] => Self { bounds: (min, max), sparse_intervals: intervals },
        }
    }

    /// The sorted, non-adjacent, inclusive intervals.
    pub fn intervals(&self) -> &[(Value, Value)] {
        if self.sparse_intervals.is_empty() && !self.is_empty() {
            std::slice::from_ref(&self.bounds)
        } else {
            &self.sparse_intervals
        }
    }

    /// The minimum and the maximum, or `(1, 0)` for the empty set.
    pub fn bounds(&self) -> (Value, Value) {
        self.bounds
    }

    /// Whether the set has no value.
    pub fn is_empty(&self) -> bool {
        self.bounds.0 > self.bounds.1
    }

    /// The number of values.
    pub fn len(&self) -> u128 {
        self.intervals().iter().map(|&(min, max)| max.abs_diff(min).saturating_add(1)).sum()
    }

    /// The values in increasing order.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + Clone {
        self.intervals().iter().flat_map(|&(min, max)| min..=max)
    }

    /// Whether `value` is in the set.
    pub fn contains(&self, value: Value) -> bool {
        self.find_at_most(value) == Some(value)
    }

    /// The largest member that is at most `value`.
    pub fn find_at_most(&self, value: Value) -> Option<Value> {
        let intervals = self.intervals();
        intervals[..intervals.partition_point(|&(min, _)| min <= value)].last().map(|&(_, max)| max.min(value))
    }

    /// The smallest member that is at least `value`.
    pub fn find_at_least(&self, value: Value) -> Option<Value> {
        let intervals = self.intervals();
        intervals.get(intervals.partition_point(|&(_, max)| max < value)).map(|&(min, _)| min.max(value))
    }

    /// The values that are also in `other`.
    #[must_use]
    pub fn intersect(&self, other: &Self) -> Self {
        if self.sparse_intervals.is_empty() && other.sparse_intervals.is_empty() {
            return Self::new(self.bounds.0.max(other.bounds.0), self.bounds.1.min(other.bounds.1));
        }
        let intervals = other.intervals();
        Self::from_intervals(self.intervals().iter().flat_map(|&(min, max)| {
            let candidates = &intervals[intervals.partition_point(|interval| interval.1 < min)..];
            let overlapping = candidates.iter().take_while(move |interval| interval.0 <= max);
            overlapping.map(move |interval| (interval.0.max(min), interval.1.min(max)))
        }))
    }

    /// The values that are not in `other`.
    #[must_use]
    pub fn subtract(&self, other: &Self) -> Self {
        let starts = [self.bounds.0].into_iter().chain(other.intervals().iter().map(|&(_, max)| max.saturating_add(1)));
        let ends = other.intervals().iter().map(|&(min, _)| min.saturating_sub(1)).chain([self.bounds.1]);
        self.intersect(&Self::from_intervals(starts.zip(ends)))
    }
}

impl From<RangeInclusive<i64>> for Domain {
    fn from(range: RangeInclusive<i64>) -> Self {
        Self::new((*range.start()).into(), (*range.end()).into())
    }
}

impl<const N: usize> From<[i64; N]> for Domain {
    fn from(values: [i64; N]) -> Self {
        values.into_iter().collect()
    }
}

impl<T: Into<Value>> FromIterator<T> for Domain {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self::from_intervals(values.into_iter().map(Into::into).map(|value| (value, value)))
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let intervals = self.intervals().iter().format_with(", ", |(min, max), write| match min == max {
            true => write(min),
            false => write(&format_args!("{min}..{max}")),
        });
        write!(f, "{{{intervals}}}")
    }
}
