//! Scheduling jobs on identical machines.

mod backtrack;
mod format;
mod meet_in_the_middle;
mod multiway;
mod read;
mod subset_sums;
mod two_way;

use std::time::Duration;

use itertools::Itertools;
use reductio_encodings::problems::schedule::DirectEncoding;
pub use reductio_encodings::problems::schedule::{BacktrackOptions, Schedule};

use super::baselines::run_with_baselines;
use super::{Inspection, Instances, Listed, wrap_single_instance};
use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, Strategy, return_if_decided};
use crate::search::Reduced;
use crate::{Decimal, Engine, Problem, Stop, Task, Value};

/// The maximum number of machines.
const MAX_MACHINES: usize = 1_000_000;
/// The time share and the delay of bin completion on the longest jobs. It wins at once or rarely.
const PREFIX_WEIGHT: f64 = 0.05;
const PREFIX_DELAY: Duration = Duration::from_millis(2);

/// The options of `schedule`.
#[derive(Clone, Debug)]
pub struct ScheduleOptions {
    /// The number of machines.
    pub machines: usize,
    /// The upper bound on the makespan.
    pub at_most: Option<Decimal>,
    /// The columns `[NAME,]LENGTH` of a table, by heading or by number from 1.
    pub columns: Vec<String>,
    /// The options of the engine `backtrack`.
    pub backtrack: BacktrackOptions,
}

impl Default for ScheduleOptions {
    fn default() -> Self {
        Self { machines: 2, at_most: None, columns: Vec::new(), backtrack: BacktrackOptions::default() }
    }
}

impl Options for ScheduleOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let BacktrackOptions { fix_first, incremental, prune, tabulate } = &mut self.backtrack;
        vec![
            OptionSpec::with_default("machines", "M", "The number of machines [default: 2]", &mut self.machines),
            OptionSpec::optional("at_most", "K", "Decide whether the makespan can be at most K", &mut self.at_most),
            OptionSpec::list(
                "columns",
                "[NAME,]LENGTH",
                "A table's columns, by heading or by number from 1",
                &mut self.columns,
            ),
            OptionSpec::switch(
                "fix_first",
                "Whether backtrack breaks the symmetry of empty machines [default: on]",
                fix_first,
            ),
            OptionSpec::switch(
                "incremental",
                "Whether backtrack updates finish times incrementally [default: on]",
                incremental,
            ),
            OptionSpec::switch("prune", "Whether backtrack prunes against the incumbent [default: on]", prune),
            OptionSpec::optional(
                "tabulate",
                "JOBS",
                "The number of jobs in backtrack's subset-sum table, on two machines [default: by size]",
                tabulate,
            ),
        ]
    }
}

impl Listed for Schedule {
    const NAME: &'static str = "schedule";
    const ABOUT: &'static str = "Assign jobs to identical machines so that the makespan is minimal";
    const INPUT: [&'static str; 2] = ["FILE", "Job lengths, with or without names, or random:N[,bits=B][,seed=S]"];
    const EXAMPLE: &'static str = "random:12,bits=8 --machines 3";
    type Options = ScheduleOptions;

    fn read(input: &Input, options: &ScheduleOptions) -> Result<Instances<Self>, Stop> {
        let &ScheduleOptions { machines, at_most, backtrack: backtrack_options, .. } = options;
        if !(1..=MAX_MACHINES).contains(&machines) {
            let error = Stop::usage(format!("invalid number of machines {machines}"));
            return Err(error.with_hint("machines", format!("1 to {MAX_MACHINES}")));
        }
        if let Some(job_count) = backtrack_options.tabulate {
            let max_count = if machines == 2 { backtrack::MAX_TABULATED_JOBS } else { 0 };
            if job_count > max_count {
                let error = Stop::usage(format!("cannot tabulate {job_count} jobs on {machines} machines"));
                return Err(error.with_hint("tabulate", format!("0 to {max_count}")));
            }
        }
        let jobs = read::read_jobs(input, &options.columns)?;
        let to_units = |bound: Decimal| {
            bound.floor(jobs.scale).ok_or_else(|| Stop::usage(format!("the bound {bound} has too many digits")))
        };
        wrap_single_instance(Self { machines, at_most: at_most.map(to_units).transpose()?, backtrack_options, ..jobs })
    }

    fn inspect(&self) -> Inspection {
        let lengths = self.lengths.iter().map(|&length| Inspection::to_number(Decimal::new(length.into(), self.scale)));
        let inspection = Inspection::default().with_field("machines", self.machines);
        let names = Some(&self.names).filter(|names| !names.is_empty());
        inspection.with_field("names", names).with_field("lengths", lengths.collect_vec())
    }
}

impl Problem for Schedule {
    fn reduction(&self, _: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        Ok(Box::new(DirectEncoding::new(self)?))
    }

    fn with_bound(&self, bound: Value) -> Option<Self> {
        Some(Self { at_most: Some(bound), ..self.clone() })
    }

    fn search_backtrack(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        backtrack::search_assignments(self, context)
    }

    fn search_native(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        if let Some(bound) = get_countable_bound(self, context.task) {
            let (total, bound) = (self.total_length(), bound.clamp(-1, self.total_length()));
            return context.run_unpartitioned(|context| {
                let count = subset_sums::count_subsets(&self.lengths, total - bound, bound, &context.limits)?;
                context.report_count(count).map(SearchStatus::or_exhausted)
            });
        }
        if context.task != Task::Solve {
            let max_jobs = subset_sums::MAX_COUNTED_JOBS;
            let cause = format!("engine native does not list, and counts at most {max_jobs} jobs on two machines");
            return Err(Stop::usage(cause).with_hint("engine", "backtrack"));
        }
        let order = multiway::sort_by_decreasing_length(self);
        return_if_decided!(context.report_bound(multiway::compute_lower_bound(self, &order)));
        let assignment = multiway::assign_greedily(self, &order, 0, vec![0; order.len()]);
        return_if_decided!(context.report_if_improving(&assignment));
        if self.machines != 2 {
            let minimize = |prefix_len, context: &SearchContext<Vec<usize>>| {
                multiway::minimize_makespan(self, &order, prefix_len, assignment.clone(), context)
            };
            return context.run_unpartitioned(|context| {
                if context.settings.engine != Engine::Auto {
                    return minimize(order.len(), context);
                }
                let delay = PREFIX_DELAY.mul_f64(context.threshold(1.0));
                // The encoding of the loads grows with the lengths, and is too slow to serve as a baseline.
                run_with_baselines(self, usize::MAX, context, |context| {
                    context.run_portfolio([
                        Strategy::timed(1.0, |context| minimize(order.len(), context)),
                        Strategy::timed(PREFIX_WEIGHT, |context| minimize(self.machines + 1, context))
                            .with_delay(delay),
                    ])
                })
            });
        }
        let partition = two_way::partition_heuristically(self.lengths.iter().copied(), &context.limits)?;
        return_if_decided!(context.report_if_improving(&partition));
        two_way::minimize_makespan(&self.lengths, context)
    }

    fn search_auto(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        let run_native = |context: &SearchContext<Vec<usize>>| {
            context.run_as_engine(EngineId::NATIVE, |context| self.search_native(context))
        };
        match context.task {
            Task::Solve => run_native(context),
            task if get_countable_bound(self, task).is_some() && context.shard().is_none() => {
                context.run_sequentially(&[&run_native, &|context| self.search_backtrack(context)])
            }
            _ => self.search_backtrack(context),
        }
    }

    fn group_count(&self) -> usize {
        self.lengths.len()
    }

    fn restrict_to_groups(&self, jobs: &[usize]) -> Option<Self> {
        let (lengths, names) = jobs.iter().map(|&job| (self.lengths[job], self.get_name(job))).unzip();
        Some(Self { lengths, names, ..self.clone() })
    }

    fn format_group_name(&self, job: usize) -> String {
        format!("job {} of length {}", self.get_name(job), Decimal::new(self.lengths[job].into(), self.scale))
    }
}

/// The makespan bound, if `task` is a count that [`subset_sums::count_subsets`] can do.
fn get_countable_bound(schedule: &Schedule, task: Task) -> Option<Value> {
    let is_supported = schedule.machines == 2 && schedule.lengths.len() <= subset_sums::MAX_COUNTED_JOBS;
    schedule.at_most.filter(|_| is_supported && matches!(task, Task::Count { .. }))
}
