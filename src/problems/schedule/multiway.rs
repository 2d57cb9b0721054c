//! Makespan minimization on any number of machines.
//!
//! Local search repartitions the jobs of the most loaded machine and one other. At a local optimum, bin completion
//! (Korf, 2003) solves the bin packing problem whose capacity is one unit less than the makespan.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use itertools::Itertools;
use reductio_encodings::problems::schedule::Schedule;

use super::{subset_sums, two_way};
use crate::limits::{LimitPoller, Limits};
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::{Stop, Value};

/// The maximum number of jobs in a bin's subset-sum table, which then takes 2 MB.
const MAX_TABULATED_JOBS: usize = 16;
/// Bin completion keeps up to jobs × machines entries, and is skipped above this number.
const MAX_STACK_ENTRIES: usize = 1 << 24;

/// Each prefix of the jobs that is packed is longer than the previous one by this fraction.
const PREFIX_GROWTH_DIVISOR: usize = 8;

/// The jobs, longest first.
pub(super) fn sort_by_decreasing_length(schedule: &Schedule) -> Vec<usize> {
    (0..schedule.lengths.len()).sorted_by_key(|&job| Reverse(schedule.lengths[job])).collect()
}

/// A lower bound on the makespan. `order` is by decreasing length.
pub(super) fn compute_lower_bound(schedule: &Schedule, order: &[usize]) -> Value {
    let mut prefix_sums = vec![0];
    order
        .iter()
        .for_each(|&job| prefix_sums.push(prefix_sums[prefix_sums.len() - 1] + Value::from(schedule.lengths[job])));
    // Of the longest k × machines + 1 jobs, some machine runs k + 1.
    let pigeonhole_bounds = (0..order.len())
        .step_by(schedule.machines)
        .enumerate()
        .map(|(k, last)| prefix_sums[last + 1] - prefix_sums[last - k]);
    let bound = pigeonhole_bounds.fold(schedule.average_load(), Value::max);
    // Every finish time is a multiple of the lengths' greatest common divisor.
    let divisor = schedule.lengths.iter().fold(0, |mut a, &(mut b)| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    });
    (bound as u128).next_multiple_of(divisor.max(1).into()) as Value
}

/// Assigns each job in `order` to the least loaded machine: the LPT rule (Graham, 1969). The first `fixed_count` jobs
/// keep their machines in `assignment`.
pub(super) fn assign_greedily(
    schedule: &Schedule,
    order: &[usize],
    fixed_count: usize,
    mut assignment: Vec<usize>,
) -> Vec<usize> {
    let mut loads = vec![0; schedule.machines];
    order[..fixed_count].iter().for_each(|&job| loads[assignment[job]] += Value::from(schedule.lengths[job]));
    let mut loads: BinaryHeap<_> = loads.into_iter().zip(0..).map(Reverse).collect();
    for &job in &order[fixed_count..] {
        if let Some(mut first) = loads.peek_mut() {
            assignment[job] = first.0.1;
            first.0.0 += Value::from(schedule.lengths[job]);
        }
    }
    assignment
}

/// Improves `assignment` until it is optimal or meets the instance's bound.
///
/// Bin completion starts with the `prefix_len` longest jobs, and takes more only if the LPT rule fails to add the rest.
/// If the long jobs determine the makespan, that saves trying every distribution of the short ones.
pub(super) fn minimize_makespan(
    schedule: &Schedule,
    order: &[usize],
    mut prefix_len: usize,
    mut assignment: Vec<usize>,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    loop {
        // The improvements up to a timeout are reported too.
        let rebalancing = rebalance_pairs(schedule, &mut assignment, context);
        return_if_decided!(context.report_if_improving(&assignment));
        rebalancing?;
        if order.len().saturating_mul(schedule.machines) > MAX_STACK_ENTRIES {
            return Ok(SearchStatus::Incomplete);
        }
        let capacity = context.objective_cutoff().unwrap_or(Value::MAX).min(schedule.total_length());
        prefix_len = prefix_len.min(order.len());
        let Some(packing) = pack_bins(schedule, &order[..prefix_len], capacity, &context.limits)? else {
            return Ok(SearchStatus::Exhausted);
        };
        assignment = assign_greedily(schedule, order, prefix_len, packing);
        if schedule.compute_finish_times(&assignment).into_iter().any(|time| time > capacity) {
            prefix_len += 1 + prefix_len / PREFIX_GROWTH_DIVISOR;
        }
    }
}

fn rebalance_pairs(
    schedule: &Schedule,
    assignment: &mut [usize],
    context: &SearchContext<Vec<usize>>,
) -> Result<(), Stop> {
    let mut jobs_on = vec![Vec::new(); schedule.machines];
    assignment.iter().enumerate().for_each(|(job, &machine)| jobs_on[machine].push(job));
    let mut by_load: BTreeSet<(Value, usize)> =
        schedule.compute_finish_times(assignment).into_iter().zip(0..).collect();
    let target_makespan = context.best_bound().max(schedule.at_most);
    'improve: while let Some(latest) = by_load.pop_last().filter(|latest| Some(latest.0) > target_makespan) {
        for &other in by_load.iter().take_while(|other| other.0 + 1 < latest.0) {
            let jobs = [&jobs_on[latest.1][..], &jobs_on[other.1]].concat();
            let sides =
                two_way::partition_heuristically(jobs.iter().map(|&job| schedule.lengths[job]), &context.limits)?;
            let mut times = [0; 2];
            jobs.iter().zip(&sides).for_each(|(&job, &side)| times[side] += Value::from(schedule.lengths[job]));
            if times[0].max(times[1]) < latest.0 {
                let machines = [latest.1, other.1];
                machines.iter().for_each(|&machine| jobs_on[machine].clear());
                for (job, side) in jobs.into_iter().zip(sides) {
                    assignment[job] = machines[side];
                    jobs_on[machines[side]].push(job);
                }
                by_load.remove(&other);
                by_load.extend(times.into_iter().zip(machines));
                continue 'improve;
            }
        }
        break;
    }
    Ok(())
}

/// A schedule of the jobs in `order` in which no load exceeds `capacity`. No job may be longer than `capacity`.
fn pack_bins(
    schedule: &Schedule,
    order: &[usize],
    capacity: Value,
    limits: &Limits,
) -> Result<Option<Vec<usize>>, Stop> {
    let mut assignment = vec![0; schedule.lengths.len()];
    let mut bins = vec![BinCompletions::new(schedule, order.to_vec(), capacity, schedule.machines)];
    let mut poller = limits.new_poller();
    while let Some(machine) = bins.len().checked_sub(1) {
        let Some(is_included) = bins[machine].find_next(&mut poller)? else {
            bins.pop();
            continue;
        };
        let mut remaining_jobs = Vec::new();
        for (&job, is_included) in bins[machine].jobs.iter().zip(is_included) {
            if is_included { assignment[job] = machine } else { remaining_jobs.push(job) }
        }
        if remaining_jobs.is_empty() {
            return Ok(Some(assignment));
        }
        limits.check()?;
        bins.push(BinCompletions::new(schedule, remaining_jobs, capacity, schedule.machines - machine - 1));
    }
    Ok(None)
}

/// Enumerates the maximal completions of one bin that contain the longest remaining job, and leave a total length that
/// fits the other bins.
struct BinCompletions {
    jobs: Vec<usize>,
    lengths: Vec<Value>,
    /// The total length from each job on.
    suffix_sums: Vec<Value>,
    capacity: Value,
    /// The jobs before this index are branched on; the subsets of the others are in `table`.
    table_start: usize,
    table: Vec<(Value, u32)>,
    chosen: Vec<usize>,
    open_branches: Vec<Branch>,
    /// The load of the chosen jobs, and the rows of the table that complete it.
    load: Value,
    rows: Range<usize>,
}

struct Branch {
    next_job: usize,
    chosen_count: usize,
    load: Value,
    min_load: Value,
}

impl BinCompletions {
    fn new(schedule: &Schedule, jobs: Vec<usize>, capacity: Value, machines: usize) -> Self {
        let lengths = jobs.iter().map(|&job| Value::from(schedule.lengths[job])).collect_vec();
        let mut suffix_sums = vec![0; jobs.len() + 1];
        (0..jobs.len()).rev().for_each(|job| suffix_sums[job] = suffix_sums[job + 1] + lengths[job]);
        // A table is worthwhile only if a bin has many jobs.
        let table_start = jobs.len() - ((jobs.len() - 1) / machines.max(2)).min(MAX_TABULATED_JOBS);
        let short = &lengths[table_start..];
        // Symmetry breaking: of equal jobs, a bin contains the first ones.
        let duplicate_mask: u32 = (1..short.len()).map(|job| u32::from(short[job] == short[job - 1]) << job).sum();
        let mut table = subset_sums::list_sums(short.iter().copied());
        table.retain(|&(_, mask)| mask & duplicate_mask & !(mask << 1) == 0);
        let min_load = suffix_sums[0] - (machines as Value - 1) * capacity;
        let open_branches = vec![Branch { next_job: 1, chosen_count: 1, load: lengths[0], min_load }];
        Self {
            jobs,
            lengths,
            suffix_sums,
            capacity,
            table_start,
            table,
            chosen: vec![0],
            open_branches,
            load: 0,
            rows: 0..0,
        }
    }

    /// The next completion, as a flag for each job.
    fn find_next(&mut self, poller: &mut LimitPoller) -> Result<Option<Vec<bool>>, Stop> {
        loop {
            poller.tick()?;
            let Some(row) = self.rows.next_back() else {
                let Some(branch) = self.open_branches.pop() else { return Ok(None) };
                self.expand_branch(branch);
                continue;
            };
            let (sum, mask) = self.table[row];
            let is_member = |job: usize| job >= self.table_start && mask >> (job - self.table_start) & 1 == 1;
            let shortest_excluded = (self.table_start..self.jobs.len()).rfind(|&job| !is_member(job));
            if shortest_excluded.is_none_or(|job| self.load + sum + self.lengths[job] > self.capacity) {
                let mut is_included = (0..self.jobs.len()).map(is_member).collect_vec();
                self.chosen.iter().for_each(|&job| is_included[job] = true);
                return Ok(Some(is_included));
            }
        }
    }

    /// Includes every job that fits, and pushes the branches that exclude one.
    fn expand_branch(&mut self, Branch { next_job, chosen_count, mut load, min_load }: Branch) {
        self.chosen.truncate(chosen_count);
        for job in next_job..self.table_start {
            let length = self.lengths[job];
            if load + self.suffix_sums[job] < min_load {
                return;
            }
            if load + length <= self.capacity {
                let next_job = job + self.lengths[job..self.table_start].partition_point(|&other| other == length);
                let min_load = min_load.max(self.capacity - length + 1);
                self.open_branches.push(Branch { next_job, chosen_count: self.chosen.len(), load, min_load });
                self.chosen.push(job);
                load += length;
            }
        }
        let find_first_row = |total: Value| self.table.partition_point(|&(sum, _)| load + sum < total);
        (self.load, self.rows) = (load, find_first_row(min_load)..find_first_row(self.capacity + 1));
    }
}
