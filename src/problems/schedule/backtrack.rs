//! The textbook search: try each machine for each job, longest job first.

use std::ops::Range;

use reductio_encodings::problems::schedule::Schedule;

use super::{multiway, subset_sums};
use crate::formula::Atom;
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::backtrack::{self, Backtrack};
use crate::{Task, Value};

/// The maximum number of jobs in the subset-sum table, which then takes 32 MB.
pub(super) const MAX_TABULATED_JOBS: usize = 20;
/// With fewer jobs there is no table by default: the search is instant, and its trace shows every job.
const MIN_JOBS_FOR_TABLE: usize = 16;

/// Searches with the instance's `backtrack_options`.
pub(super) fn search_assignments(schedule: &Schedule, context: &SearchContext<Vec<usize>>) -> SearchResult {
    let order = multiway::sort_by_decreasing_length(schedule);
    let default_count = if order.len() < context.threshold(MIN_JOBS_FOR_TABLE) { 0 } else { order.len() / 2 };
    let requested_count = schedule.backtrack_options.tabulate.unwrap_or(default_count).min(MAX_TABULATED_JOBS);
    let tabulated_count = if schedule.machines == 2 { requested_count.min(order.len()) } else { 0 };
    let (branching_jobs, tabulated_jobs) = order.split_at(order.len() - tabulated_count);
    let state = PartialSchedule {
        schedule,
        branching_jobs,
        tabulated_jobs,
        table: &subset_sums::list_sums(tabulated_jobs.iter().map(|&job| schedule.lengths[job].into())),
        average_load: schedule.average_load(),
        may_break_symmetry: context.task == Task::Solve,
        choices: Vec::new(),
        loads: vec![0; schedule.machines],
        row: None,
    };
    backtrack::search_as_engine(state, context)
}

#[derive(Clone)]
struct PartialSchedule<'a> {
    schedule: &'a Schedule,
    /// The jobs that are assigned by branching, and those that one row of the table assigns.
    branching_jobs: &'a [usize],
    tabulated_jobs: &'a [usize],
    /// Each subset of the tabulated jobs for machine 1, by increasing length.
    table: &'a [(Value, u32)],
    average_load: Value,
    may_break_symmetry: bool,
    choices: Vec<usize>,
    /// The finish times so far, if they are kept incrementally.
    loads: Vec<Value>,
    row: Option<usize>,
}

impl PartialSchedule<'_> {
    fn get_length(&self, depth: usize) -> Value {
        self.schedule.lengths[self.branching_jobs[depth]].into()
    }

    /// The total length of the branching jobs on `machine`.
    fn get_load(&self, machine: usize) -> Value {
        if self.schedule.backtrack_options.incremental {
            return self.loads[machine];
        }
        self.choices
            .iter()
            .enumerate()
            .filter(|&(_, &choice)| choice == machine)
            .map(|(depth, _)| self.get_length(depth))
            .sum()
    }

    fn is_at_table(&self) -> bool {
        self.choices.len() == self.branching_jobs.len()
    }

    /// The table rows within the bound, or else the two nearest to a perfect partition.
    fn find_candidate_rows(&self) -> Range<usize> {
        let (load, total) =
            (self.get_load(1), self.get_load(0) + self.get_load(1) + self.table[self.table.len() - 1].0);
        let find_first_row = |min_load: Value| self.table.partition_point(|&(sum, _)| load + sum < min_load);
        match self.schedule.at_most.map(|bound| bound.clamp(-1, total)) {
            Some(bound) => find_first_row(total - bound)..find_first_row(bound + 1),
            None => {
                find_first_row(self.average_load).saturating_sub(1)
                    ..self.table.len().min(find_first_row(self.average_load) + 1)
            }
        }
    }
}

impl Backtrack for PartialSchedule<'_> {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        if self.is_at_table() {
            if self.is_solution() { 0 } else { self.find_candidate_rows().len() }
        } else if self.schedule.backtrack_options.fix_first && self.may_break_symmetry {
            // Machines are used in order, so the search may stop at the first that is empty.
            1 + (0..self.schedule.machines - 1).take_while(|&machine| self.get_load(machine) > 0).count()
        } else {
            self.schedule.machines
        }
    }

    fn apply(&mut self, choice: usize) {
        if self.is_at_table() {
            self.row = Some(self.find_candidate_rows().start + choice);
            return;
        }
        if self.schedule.backtrack_options.incremental {
            self.loads[choice] += self.get_length(self.choices.len());
        }
        self.choices.push(choice);
    }

    fn undo(&mut self, choice: usize) {
        if self.row.take().is_none() {
            self.choices.pop();
            if self.schedule.backtrack_options.incremental {
                self.loads[choice] -= self.get_length(self.choices.len());
            }
        }
    }

    fn is_solution(&self) -> bool {
        self.is_at_table() && (self.tabulated_jobs.is_empty() || self.row.is_some())
    }

    fn to_solution(&self) -> Vec<usize> {
        let mut assignment = vec![0; self.schedule.lengths.len()];
        self.branching_jobs.iter().zip(&self.choices).for_each(|(&job, &machine)| assignment[job] = machine);
        let mask = self.row.map_or(0, |row| self.table[row].1 as usize);
        self.tabulated_jobs.iter().enumerate().for_each(|(bit, &job)| assignment[job] = mask >> bit & 1);
        assignment
    }

    fn objective_bound(&self) -> Option<Value> {
        if let Some(row) = self.row {
            let (subset_sum, table_total) = (self.table[row].0, self.table[self.table.len() - 1].0);
            return Some((self.get_load(0) + table_total - subset_sum).max(self.get_load(1) + subset_sum));
        }
        let loads = (0..self.schedule.machines).map(|machine| self.get_load(machine));
        (self.schedule.backtrack_options.prune || self.is_solution()).then(|| loads.fold(self.average_load, Value::max))
    }

    fn get_atom(&self, choice: usize) -> Atom {
        match self.branching_jobs.get(self.choices.len()) {
            Some(&job) => Atom::new("on", &[job, choice]),
            None => Atom::new("table", &[self.tabulated_jobs.len(), self.find_candidate_rows().start + choice]),
        }
    }
}
