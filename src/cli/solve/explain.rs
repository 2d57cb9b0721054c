//! The options `--explain` and `--core`.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::cli::exit::ExitStatus;
use crate::cli::output_file::OutputFile;
use crate::cli::runner::{InstanceView, Runner};
use crate::cli::target::Target;
use crate::cli::{output, watchdog};
use crate::formula::Format;
use crate::limits::lock;
use crate::problems::Listed;
use crate::problems::cnf::Formula;
use crate::problems::registry::{DynOutcome, DynProblem};
use crate::{Limits, Settings, Stop};

/// Opens the file of `--core`.
pub(super) fn create_core_file(path: Option<&Path>, target: &Target) -> Result<Option<OutputFile>, Stop> {
    if path.is_some() && target.problem_type.name != Formula::NAME {
        return Err(Stop::usage("--core writes clauses, so it requires the problem cnf; use --explain"));
    }
    OutputFile::create_for_option(path, "--core", &["cnf", "dimacs"], &target.inputs)
}

/// Prints the unsatisfiable `outcome` with a minimal unsatisfiable subset or, at a timeout, the smallest subset so far.
pub(super) fn print_explained_result(
    runner: &Runner,
    view: &InstanceView,
    (outcome, search_time): (&DynOutcome, Duration),
    limits: &Limits,
    core_file: &Mutex<Option<OutputFile>>,
) -> Result<()> {
    let (start, smallest_core) = (Instant::now(), Mutex::new(None::<Vec<usize>>));
    let problem_name = runner.target.problem_type.name;
    let report = |stop: Option<Stop>| {
        let mut record = runner.build_record(view, outcome, search_time + start.elapsed());
        if let Some(core) = &*lock(&smallest_core) {
            record.explanation = Some(core.iter().map(|&group| view.problem.format_group_name(group)).collect());
            record.core = (problem_name == Formula::NAME).then(|| core.iter().map(|index| index + 1).collect());
            record.minimal = Some(stop.is_none());
            lock(core_file).take().map_or(Ok(()), |file| write_core(view.problem, core, file))?;
        }
        if record.minimal != Some(true) {
            let cause =
                stop.map_or_else(|| format!("{problem_name} has no removable constraints"), |stop| stop.to_string());
            output::print_diagnostic(&format!("warning: no minimal unsatisfiable subset was computed: {cause}"));
        }
        output::write_with(|text| view.write_record(&record, None, runner.is_json, text))?;
        Ok(ExitStatus::from(outcome.status))
    };
    let store_core = |core: &[usize]| *lock(&smallest_core) = Some(core.to_vec());
    let format_progress = || format!("explaining: {} constraints", lock(&smallest_core).as_ref().map_or(0, Vec::len));
    let explain = || view.problem.explain(runner.settings.threads, limits, &store_core);
    match watchdog::supervise(limits, &format_progress, &|stop| report(Some(stop)), explain) {
        Err(failure @ Stop::Failed(_)) => Err(failure.into()),
        result => report(result.err()).map(drop),
    }
}

/// It has no timeout, because it also saves the result of a timeout.
fn write_core(problem: &dyn DynProblem, core: &[usize], mut file: OutputFile) -> Result<(), Stop> {
    let (subproblem, limits) = (problem.restrict_to_groups(core).expect("the problem has groups"), Limits::default());
    subproblem.with_export(Format::Cnf, &Settings::default(), None, &mut |export| {
        export.write(export.measure_size(&limits)?, &limits, &mut |block| file.write(block))
    })?;
    file.commit()
}
