//! The verb `compare`.

mod child;
mod engine_list;
pub(super) mod input_scan;
mod outputs;
mod solver_matrix;
mod terminal_table;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

use self::child::Launcher;
use self::input_scan::{InputScan, scan_inputs};
use self::outputs::OutputArgs;
use self::solver_matrix::{MatrixArgs, SolverMatrix, uses_formula};
use super::exit::ExitStatus;
use super::options::SearchArgs;
use super::target::Target;
use super::verb::{CommandHelp, Verb};
use super::{output, signals, watchdog};
use crate::compare::{Abort, Campaign, Comparison, Solver, Trial};
use crate::formula::Format;
use crate::{ErrorKind, Limits, Settings, Stop, Task};

/// The instances taken from each file if no engine is named, so that a first comparison is short.
const DEFAULT_INSTANCES_PER_FILE: usize = 20;
/// More seeds than a campaign can finish in a day, so a larger range is a typing error.
const MAX_SEED_COUNT: u64 = 100_000;

#[derive(Args)]
pub(super) struct Compare {
    #[command(flatten)]
    matrix: MatrixArgs,
    /// Count the solutions instead of finding one
    #[arg(long)]
    count: bool,
    /// Stop counting at N
    #[arg(long, value_name = "N", requires = "count")]
    limit: Option<u64>,
    /// Run with each of these seeds, such as 1..5 or 3,7
    #[arg(long, value_name = "SEEDS", value_delimiter = ',', conflicts_with = "seed")]
    seeds: Vec<String>,
    /// Repeat each run N times, and show the median and the spread
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    repeats: u32,
    /// Execute up to N runs at once; they compete for cores, caches and memory
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=4096))]
    jobs: u16,
    /// Use only the first N instances of each file [default: all if engines are named, else 20]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    first: Option<u32>,
    /// After a timeout in a range of sizes, still run the larger sizes
    #[arg(long)]
    no_skip: bool,
    /// Execute one run of a comparison
    #[arg(long, hide = true)]
    child: bool,
    #[command(flatten)]
    outputs: OutputArgs,
    #[command(flatten)]
    search: SearchArgs,
}

impl CommandHelp for Compare {
    const NAME: &str = "compare";
    const ABOUT: &str = "Benchmark several engines on the same inputs, by default on one thread and for 2 s each";
    const EXAMPLES: &[&str] = &[
        "compare queens 4..20",
        "compare queens 6..12 --count --engines backtrack,dpll,native --html queens.html",
        "compare cnf ksat:100,ratio=3..6..0.25,seed=1..10 --engines dpll,exec:minisat --csv runs.csv",
        "compare cnf ordering:4..9 --engines cdcl --vary learning=off,on --plots learning",
        "compare cnf benchmarks/ --engines 'ours=cdcl,kissat=exec:kissat --seed={seed}' --seeds 1..3 --jobs 4",
        "compare queens 20..100..20 --engines varisat --vary amo=pairwise,sequential",
    ];
}

impl Verb for Compare {
    const HAS_MULTIPLE_INPUTS: bool = true;

    fn run(self, target: &Target) -> Result<ExitStatus> {
        let task = if self.count { Task::Count { limit: self.limit } } else { Task::Solve };
        if self.child {
            return child::run_child(target, task, &self.search);
        }
        let limits = signals::install_handlers(self.search.limits.max_memory)?;
        let mut solver_matrix = SolverMatrix::new(&self.matrix, &self.search, task, target)?;
        let timeout = self.search.limits.timeout.unwrap_or(Campaign::DEFAULT_TIMEOUT);
        let mut campaign = Campaign {
            task,
            seeds: self.parse_seeds()?,
            repeats: self.repeats,
            timeout,
            skip_after_timeout: !self.no_skip,
            job_count: self.jobs.into(),
            setup: Some(format_setup(task, timeout, &solver_matrix.shared_arguments)),
            plot_options: self.outputs.to_plot_options(),
            ..Campaign::new(target.problem_type.name, &target.inputs, solver_matrix.to_solvers())?
        };
        if campaign.timeout.is_zero() {
            return Err(Stop::usage("compare needs a --timeout greater than 0").into());
        }
        campaign.check_x_axis()?;
        let (mut outputs, previous_records) = self.outputs.open_outputs(&campaign)?;
        let InputScan { instances, buffered_inputs } =
            self.scan_campaign(&campaign, target, &mut solver_matrix, &limits)?;
        (campaign.instances, campaign.solvers) = (instances, solver_matrix.to_solvers());

        warn_if_oversubscribed(&campaign);

        let run_count = campaign.run_count();
        let progress =
            if outputs.is_streaming_to_terminal() { ProgressBar::hidden() } else { ProgressBar::new(run_count as u64) };
        progress.set_style(ProgressStyle::with_template("{bar:24} {pos}/{len}  {wide_msg}")?);
        let launcher =
            Launcher { campaign: &campaign, solver_matrix: &solver_matrix, buffered_inputs: &buffered_inputs };
        let measure = |trial: &Trial, cancellation: &Limits| {
            progress.set_message(output::sanitize_cell(&format!("{} on {}", trial.solver.name, trial.instance.name())));
            launcher.measure_trial(trial, cancellation)
        };
        let (comparison, result) = campaign.run_concurrently(&previous_records, &limits, measure, |record, is_new| {
            progress.inc(1);
            outputs.append_record(record, is_new)
        });
        progress.finish_and_clear();
        if let Err(failure @ Stop::Failed(_)) = result {
            return Err(failure.into());
        }
        if !comparison.rows.is_empty() {
            outputs.write_reports(&comparison)?;
        }
        comparison.faults().iter().for_each(|fault| output::print_diagnostic(fault));
        let status = compute_exit_status(&comparison, solver_matrix.has_explicit_engines);
        let Err(stop) = result else { return Ok(status) };
        let (finished, total) = (comparison.rows.len(), campaign.instances.len());
        output::print_diagnostic(&format!(
            "{stop} after {finished} of {total} instances; with --csv, --resume continues"
        ));
        Ok(status.max(ExitStatus::Unknown))
    }
}

impl Compare {
    /// Selects the instances of `campaign`, and adapts `solver_matrix` to them.
    /// Fails if an encoding option of some solver affects none of them.
    fn scan_campaign(
        &self,
        campaign: &Campaign,
        target: &Target,
        solver_matrix: &mut SolverMatrix,
        limits: &Limits,
    ) -> Result<InputScan, Stop> {
        let default_count = if solver_matrix.has_explicit_engines { usize::MAX } else { DEFAULT_INSTANCES_PER_FILE };
        let max_count = self.first.map_or(default_count, |first| first as usize);
        // The solvers whose options have affected no instance yet, each with its latest usage error.
        let formula_solvers = campaign.solvers.iter().filter(|solver| uses_formula(&solver.settings.engine));
        let mut unconfirmed: Vec<(&Solver, Option<Stop>)> = formula_solvers.map(|solver| (solver, None)).collect();
        let scan = watchdog::supervise_phase(limits, "reading", || {
            scan_inputs(campaign, target, max_count, limits, &mut |problem| {
                if problem.is_optimizing() {
                    solver_matrix.remove_default_local_search();
                }
                unconfirmed.retain_mut(|(solver, error)| {
                    let limits = limits.with_timeout(Instant::now(), Some(campaign.timeout));
                    let result =
                        problem.check_encoding_options(Some(campaign.task), Format::Cnf, &solver.settings, &limits);
                    *error = result.err().filter(|stop| stop.error_kind() == Some(ErrorKind::Usage));
                    error.is_some()
                });
            })
        })?;
        unconfirmed.into_iter().find_map(|(_, error)| error).map_or(Ok(scan), Err)
    }

    fn parse_seeds(&self) -> Result<Vec<u64>, Stop> {
        let mut seeds = BTreeSet::new();
        for text in &self.seeds {
            let (first, last) = text.split_once("..").unwrap_or((text, text));
            match (first.parse::<u64>(), last.parse::<u64>()) {
                (Ok(first), Ok(last)) if first <= last && last - first < MAX_SEED_COUNT => seeds.extend(first..=last),
                _ => {
                    let expected = format!("expected at most {MAX_SEED_COUNT} seeds, such as 1..5 or 3,7");
                    return Err(Stop::usage(format!("invalid value {text:?} for --seeds: {expected}")));
                }
            }
        }
        Ok(if seeds.is_empty() { vec![self.search.seed] } else { seeds.into_iter().collect() })
    }
}

/// The field `setup`: the arguments that comparable runs share. Stored records depend on its format.
fn format_setup(task: Task, timeout: Duration, shared_arguments: &[String]) -> String {
    let verb = if task == Task::Solve { "solve" } else { "count" };
    let limit = task.limit().map(|limit| format!("--limit={limit}"));
    let words = [verb.to_owned(), format!("--timeout={}", timeout.as_secs_f64())];
    words.iter().chain(&limit).chain(shared_arguments).join(" ")
}

fn warn_if_oversubscribed(campaign: &Campaign) {
    let (job_count, core_count) = (campaign.job_count, Settings::available_threads());
    let thread_count = job_count * campaign.solvers.iter().map(|solver| solver.settings.threads).max().unwrap_or(1);
    if job_count > 1 && thread_count > core_count {
        output::print_diagnostic(&format!(
            "warning: --jobs {job_count} runs {thread_count} threads on {core_count} cores, which inflates the times"
        ));
    }
}

/// A solver that refuses every instance is a usage error, unless it is a default and another solver ran.
fn compute_exit_status(comparison: &Comparison, has_explicit_engines: bool) -> ExitStatus {
    let has_abort = |abort| comparison.records().any(|record| record.measurement.abort == Some(abort));
    let refuses_all = |index| comparison.solver_measurements(index).all(|run| run.abort == Some(Abort::Refused));
    let mut indices = 0..comparison.campaign.solvers.len();
    let is_misuse = if has_explicit_engines { indices.any(refuses_all) } else { indices.all(refuses_all) };
    if has_abort(Abort::Wrong) || comparison.find_disagreements().next().is_some() {
        ExitStatus::VerificationFailed
    } else if has_abort(Abort::Refused) && is_misuse {
        ExitStatus::Usage
    } else if has_abort(Abort::Failed) {
        ExitStatus::Failure
    } else {
        ExitStatus::Success
    }
}
