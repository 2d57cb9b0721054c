//! Makespan minimization on two machines: the number partitioning problem.
//!
//! Differencing (Karmarkar and Karp, 1982) commits the two largest numbers to different machines
//! and replaces them by their difference. Trying their sum as well makes the search complete
//! (Korf, 1998). Once few enough numbers are left, meeting in the middle partitions them optimally.

use std::cell::Cell;
use std::collections::BTreeSet;

use itertools::Itertools;

use super::meet_in_the_middle::{Halves, MAX_NUMBERS, MAX_TOTAL};
use crate::limits::Limits;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided, return_unless_exhausted};
use crate::{Stop, Value};

/// The numbers that [`partition_heuristically`] partitions optimally, from two lists of a thousand sums.
const HEURISTIC_LEAF_SIZE: usize = 20;
/// With fewer numbers, the search takes less time than starting a thread.
const MIN_PARALLEL_NUMBERS: usize = 38;
/// Up to this many numbers, meeting in the middle is faster than filling the table of reachable sums.
const MAX_NUMBERS_WITHOUT_TABLE: usize = 38;
/// The largest table of reachable sums, which takes 64 MB.
const MAX_REACHABLE_SUM: Value = 1 << 24;

/// A value, and the job that is on its positive side.
type Number = (Value, usize);

/// The jobs, merged into fewer numbers by reversible decisions.
struct Differencing {
    numbers: BTreeSet<Number>,
    total: Value,
    /// The larger and the smaller number of each merge, and whether they share a machine.
    merges: Vec<(Number, Number, bool)>,
}

impl Differencing {
    fn new(lengths: impl Iterator<Item = u64>) -> Self {
        let numbers: BTreeSet<Number> = lengths.map(Value::from).zip(0..).collect();
        Self { total: numbers.iter().map(|number| number.0).sum(), numbers, merges: Vec::new() }
    }

    fn merge_largest(&mut self, is_same_machine: bool) {
        let (Some(larger), Some(smaller)) = (self.numbers.pop_last(), self.numbers.pop_last()) else { return };
        self.numbers.insert((larger.0 + if is_same_machine { smaller.0 } else { -smaller.0 }, larger.1));
        self.total -= if is_same_machine { 0 } else { 2 * smaller.0 };
        self.merges.push((larger, smaller, is_same_machine));
    }

    /// Undoes the latest merge, and returns whether it put its numbers on the same machine.
    fn undo_merge(&mut self) -> Option<bool> {
        let (larger, smaller, is_same_machine) = self.merges.pop()?;
        self.numbers.remove(&(larger.0 + if is_same_machine { smaller.0 } else { -smaller.0 }, larger.1));
        self.numbers.extend([larger, smaller]);
        self.total += if is_same_machine { 0 } else { 2 * smaller.0 };
        Some(is_same_machine)
    }

    /// Whether there are at most `count` numbers, with a total that [`Halves`] supports.
    fn is_within_size(&self, count: usize) -> bool {
        self.numbers.len() <= count && self.total <= MAX_TOTAL.into()
    }

    fn build_halves(&self) -> Halves {
        Halves::new(&self.numbers.iter().rev().map(|number| number.0 as i64).collect_vec())
    }

    /// The machine of each job, given a bit for each number, largest first, that is on machine 1.
    fn build_assignment(&self, signs: u64) -> Vec<usize> {
        let mut assignment = vec![0; self.numbers.len() + self.merges.len()];
        for (number, bit) in self.numbers.iter().rev().zip(0..u64::BITS) {
            assignment[number.1] = (signs >> bit & 1) as usize;
        }
        for &(larger, smaller, is_same_machine) in self.merges.iter().rev() {
            assignment[smaller.1] = assignment[larger.1] ^ usize::from(!is_same_machine);
        }
        assignment
    }
}

/// The differencing heuristic, with the last few numbers partitioned optimally.
pub(super) fn partition_heuristically(lengths: impl Iterator<Item = u64>, limits: &Limits) -> Result<Vec<usize>, Stop> {
    let (mut state, mut poller) = (Differencing::new(lengths), limits.new_poller());
    while state.numbers.len() > 1 && !state.is_within_size(HEURISTIC_LEAF_SIZE) {
        poller.tick()?;
        state.merge_largest(false);
    }
    let best = Cell::new((MAX_TOTAL + 1, 0));
    if state.numbers.len() > 1 {
        let halves = state.build_halves();
        let store_best = |difference, signs| {
            best.set((difference, signs));
            Ok(SearchStatus::Incomplete)
        };
        _ = halves.scan_range(halves.get_range(0, 1), limits, || best.get().0 - 1, store_best)?;
    }
    Ok(state.build_assignment(best.get().1))
}

/// Searches for partitions within the context's objective cutoff.
pub(super) fn minimize_makespan(lengths: &[u64], context: &SearchContext<Vec<usize>>) -> SearchResult {
    let state = Differencing::new(lengths.iter().copied());
    let total = state.total;
    // The largest difference between the loads that is within the cutoff.
    let max_difference = || context.objective_cutoff().map_or(total, |makespan| 2 * makespan.clamp(-1, total) - total);
    if lengths.len() > context.threshold(MAX_NUMBERS_WITHOUT_TABLE) && total / 2 < MAX_REACHABLE_SUM {
        context.run_unpartitioned(|context| {
            let partition = partition_by_reachable_sums(lengths, total as usize / 2, &context.limits)?;
            context.report_if_improving(&partition).map(SearchStatus::or_exhausted)
        })
    } else if state.is_within_size(context.threshold(MAX_NUMBERS)) {
        meet_in_the_middle(&state, &max_difference, context)
    } else {
        context.run_unpartitioned(|context| run_complete_differencing(state, &max_difference, context))
    }
}

type DifferenceBound<'a> = &'a (dyn Fn() -> Value + Sync);

fn meet_in_the_middle(
    state: &Differencing,
    max_difference: DifferenceBound,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    let halves = state.build_halves();
    let is_small = state.numbers.len() < context.threshold(MIN_PARALLEL_NUMBERS) && context.shard().is_none();
    let range_count = if is_small { 1 } else { context.target_partition_count() };
    context.run_partitioned(range_count, |context, queue| {
        while let Some(index) = queue.take()? {
            let max_difference = || max_difference().clamp(-1, MAX_TOTAL.into()) as i64;
            let report = |_, signs| context.report_if_improving(&state.build_assignment(signs));
            return_unless_exhausted!(halves.scan_range(
                halves.get_range(index, range_count),
                &context.limits,
                max_difference,
                report
            ));
        }
        Ok(SearchStatus::Exhausted)
    })
}

fn run_complete_differencing(
    mut state: Differencing,
    max_difference: DifferenceBound,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    let (max_leaf_size, mut poller) = (context.threshold(MAX_NUMBERS), context.limits.new_poller());
    loop {
        poller.tick()?;
        let excess = state.numbers.last().map_or(0, |largest| 2 * largest.0 - state.total);
        if excess >= 0 {
            // The largest number is at least the sum of the others, so it is optimal to oppose them all to it.
            if excess <= max_difference() {
                return_if_decided!(context.report_if_improving(&state.build_assignment(1)));
            }
        } else if state.is_within_size(max_leaf_size) {
            return_unless_exhausted!(meet_in_the_middle(&state, max_difference, context));
        } else {
            state.merge_largest(false);
            continue;
        }
        if !std::iter::from_fn(|| state.undo_merge()).contains(&false) {
            return Ok(SearchStatus::Exhausted);
        }
        state.merge_largest(true);
    }
}

/// An optimal partition, by dynamic programming over the subset sums up to `half`.
fn partition_by_reachable_sums(lengths: &[u64], half: usize, limits: &Limits) -> Result<Vec<usize>, Stop> {
    let mut reached = vec![0u64; half / 64 + 1];
    let mut first_reached_by = vec![0u32; 64 * reached.len()];
    reached[0] = 1;
    for (job, &length) in lengths.iter().enumerate() {
        limits.check()?;
        let (words, bits) = (length as usize / 64, length % 64);
        for word in (words..reached.len()).rev() {
            let lower_word = if word > words { reached[word - words - 1] } else { 0 };
            let mut new_sums = (reached[word - words] << bits | lower_word >> 1 >> (63 - bits)) & !reached[word];
            reached[word] |= new_sums;
            while new_sums != 0 {
                first_reached_by[64 * word + new_sums.trailing_zeros() as usize] = job as u32;
                new_sums &= new_sums - 1;
            }
        }
    }
    let mut sum = (0..=half).rfind(|sum| reached[sum / 64] >> (sum % 64) & 1 == 1).unwrap_or(0);
    let mut assignment = vec![0; lengths.len()];
    while sum > 0 {
        let job = first_reached_by[sum] as usize;
        assignment[job] = 1;
        sum -= lengths[job] as usize;
    }
    Ok(assignment)
}
