//! Partitions up to 64 numbers optimally, in about 2^(n/2) steps and little memory.
//!
//! Give each number a sign. The best partition is the closest pair of a signed sum of the first half
//! and one of the second, and by symmetry both may be taken as non-negative. As in Schroeppel and
//! Shamir's method (1981), a half's sums are not stored but generated from two shorter lists. Instead of
//! taking them from a heap in order, we generate all those in a narrow slice of values, discard with
//! a Bloom filter those that have no close partner, and sort the few that remain.

use std::ops::Range;

use itertools::Itertools;

use super::subset_sums;
use crate::limits::Limits;
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};

/// The maximum number of numbers: a partition is a 64-bit mask.
pub(super) const MAX_NUMBERS: usize = 64;
/// The largest total of the numbers, which prevents overflow when a difference is added to a sum.
pub(super) const MAX_TOTAL: i64 = 1 << 61;
/// The target number of sums in a slice, so that they stay in the second-level cache with their filter.
const SLICE_SUMS: usize = 1 << 15;
/// A filter has about this many bits for each sum, for a false positive rate of about 5%.
const FILTER_BITS_PER_SUM: usize = 16;

/// The signed sums of some numbers, as the sums of a short list and a long one.
struct Half {
    size: usize,
    short: Vec<(i64, u32)>,
    long: Vec<i64>,
    long_signs: Vec<u32>,
}

impl Half {
    fn new(numbers: &[i64]) -> Self {
        let list_signed_sums = |numbers: &[i64]| {
            let total: i64 = numbers.iter().sum();
            let sums = subset_sums::list_sums(numbers.iter().copied()).into_iter().dedup_by(|a, b| a.0 == b.0);
            sums.map(move |(sum, signs)| (2 * sum - total, signs))
        };
        // Uneven lists give each entry of the short one a long run within a slice.
        let (short, long) = numbers.split_at(numbers.len() * 3 / 8);
        let (long, long_signs) = list_signed_sums(long).map(|(sum, signs)| (sum, signs << short.len())).unzip();
        Self { size: numbers.len(), short: list_signed_sums(short).collect(), long, long_signs }
    }

    fn max_sum(&self) -> i64 {
        -self.short[0].0 - self.long[0]
    }

    /// For each entry of the short list, the first index in the long list at which the sum reaches `value`.
    fn seek_cursors(&self, value: i64) -> Vec<usize> {
        self.short.iter().map(|&(offset, _)| self.long.partition_point(|&sum| offset + sum < value)).collect()
    }

    /// Collects the sums from the cursors up to `end`, and the last one before them, which may be close
    /// to a sum of the other half. Returns false if there are far too many.
    fn collect_slice(&self, cursors: &mut [usize], end: i64, sums: &mut Vec<i64>) -> bool {
        let mut predecessor = i64::MIN;
        sums.clear();
        for (&(offset, _), cursor) in self.short.iter().zip(cursors) {
            let (visited, unvisited) = self.long.split_at(*cursor);
            predecessor = visited.last().map_or(predecessor, |sum| predecessor.max(offset + sum));
            let run_length = unvisited.iter().take_while(|&&sum| sum < end - offset).count();
            sums.extend(unvisited[..run_length].iter().map(|sum| offset + sum));
            *cursor += run_length;
            if sums.len() > 8 * SLICE_SUMS {
                return false;
            }
        }
        sums.extend((predecessor > i64::MIN).then_some(predecessor));
        true
    }

    /// A bit for each number that is positive in a signed sum of this value.
    fn find_signs(&self, value: i64) -> u64 {
        let try_entry = |&(offset, signs): &(i64, u32)| {
            Some(signs | self.long_signs[self.long.binary_search(&(value - offset)).ok()?])
        };
        self.short.iter().find_map(try_entry).expect("the value is one of the sums").into()
    }
}

/// The two halves of the numbers.
pub(super) struct Halves([Half; 2]);

impl Halves {
    pub(super) fn new(numbers: &[i64]) -> Self {
        // Alternating the numbers gives the halves' sums the same spread.
        Self([0, 1].map(|half| Half::new(&numbers.iter().copied().skip(half).step_by(2).collect_vec())))
    }

    /// Range `index` of `range_count` ranges that cover the sums. The first are the densest.
    pub(super) fn get_range(&self, index: usize, range_count: usize) -> Range<i64> {
        let end = i128::from(self.0[0].max_sum().max(self.0[1].max_sum())) + 1;
        let get_boundary = |index: usize| (end * index as i128 / range_count as i128) as i64;
        get_boundary(index)..get_boundary(index + 1)
    }

    /// Reports partitions whose difference is at most `max_difference()`, the best of each slice, as the
    /// difference and a bit for each number on one side.
    pub(super) fn scan_range(
        &self,
        range: Range<i64>,
        limits: &Limits,
        max_difference: impl Fn() -> i64,
        mut report: impl FnMut(i64, u64) -> SearchResult,
    ) -> SearchResult {
        let mut cursors = self.0.each_ref().map(|half| half.seek_cursors(range.start));
        let (mut left, mut right, mut filter) = (Vec::new(), Vec::new(), Vec::new());
        let sum_count = self.0[0].short.len() * self.0[0].long.len();
        let (mut start, mut width) = (range.start, 1 + self.0[0].max_sum() / (1 + sum_count / SLICE_SUMS * 8) as i64);
        while start < range.end {
            limits.check()?;
            let (end, mut advanced) = (range.end.min(start + width), cursors.clone());
            if !self.0[0].collect_slice(&mut advanced[0], end, &mut left)
                || !self.0[1].collect_slice(&mut advanced[1], end, &mut right)
            {
                // A slice of width 1 has one sum at most for each entry of the short list.
                width = (width / 4).max(1);
                continue;
            }
            let growth = (SLICE_SUMS as f64 / left.len().max(right.len()) as f64).min(2.0);
            (start, width, cursors) = (end, ((width as f64 * growth) as i64).clamp(1, MAX_TOTAL), advanced);
            let difference = max_difference();
            if difference < 0 {
                break;
            }
            if let Some((a, b)) = find_closest_pair(&mut left, &mut right, difference, &mut filter) {
                return_if_decided!(report((a - b).abs(), self.build_partition(a, b)));
            }
        }
        Ok(SearchStatus::Exhausted)
    }

    /// The partition whose difference is `left - right`.
    fn build_partition(&self, left: i64, right: i64) -> u64 {
        let signs = [self.0[0].find_signs(left), !self.0[1].find_signs(right)];
        (0..self.0[0].size + self.0[1].size).map(|number| (signs[number % 2] >> (number / 2) & 1) << number).sum()
    }
}

/// The closest pair from the two lists, if it is at most `difference` apart.
fn find_closest_pair(
    left: &mut Vec<i64>,
    right: &mut Vec<i64>,
    difference: i64,
    filter: &mut Vec<u64>,
) -> Option<(i64, i64)> {
    for multiplier in [0x9e37_79b9_7f4a_7c15, 0xd1b5_4a32_d192_ed03] {
        filter_sums(right, left, difference, multiplier, filter);
        filter_sums(left, right, difference, multiplier.rotate_left(32) | 1, filter);
    }
    left.sort_unstable();
    right.sort_unstable();
    let merged = left.iter().map(|&sum| (sum, true)).merge(right.iter().map(|&sum| (sum, false)));
    let pairs = merged.tuple_windows().filter(|(a, b)| a.1 != b.1 && b.0 - a.0 <= difference);
    pairs.min_by_key(|(a, b)| b.0 - a.0).map(|(a, b)| if a.1 { (a.0, b.0) } else { (b.0, a.0) })
}

/// Removes most of the `sums` that have none of `others` within `difference`, and never one that has.
fn filter_sums(sums: &mut Vec<i64>, others: &[i64], difference: i64, multiplier: u64, filter: &mut Vec<u64>) {
    let bits = (others.len() * FILTER_BITS_PER_SUM).next_power_of_two().max(64);
    filter.clear();
    filter.resize(bits / 64, 0);
    // A bucket is so wide that the values within `difference` of a sum fall into two buckets at most.
    let (bucket_shift, hash_shift) = ((2 * difference + 1).ilog2() + 1, 64 - bits.ilog2());
    let hash = |value: i64| (((value >> bucket_shift) as u64).wrapping_mul(multiplier) >> hash_shift) as usize;
    for &other in others {
        for bit in [hash(other - difference), hash(other + difference)] {
            filter[bit / 64] |= 1 << (bit % 64);
        }
    }
    let mut kept_count = 0;
    for index in 0..sums.len() {
        let (sum, bit) = (sums[index], hash(sums[index]));
        sums[kept_count] = sum;
        kept_count += (filter[bit / 64] >> (bit % 64) & 1) as usize;
    }
    sums.truncate(kept_count);
}
