//! Runs each trial in a child process, which isolates crashes and makes its peak memory measurable.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::solver_matrix::SolverMatrix;
use crate::cli::exit::ExitStatus;
use crate::cli::options::SearchArgs;
use crate::cli::output;
use crate::cli::runner::{InstanceView, Runner};
use crate::cli::target::Target;
use crate::compare::{Abort, Campaign, Measurement, Trial, measure_peak_memory};
use crate::sat::exec::process::{self, Child, Termination};
use crate::{Error, Limits, Stop, Task};

/// A child enforces its own timeout. It is killed after this much more, which also covers its start-up.
const KILL_TIMEOUT: Duration = Duration::from_secs(3);

/// The child process: searches as `solve` or `count` does, and prints the record without its solution.
pub(super) fn run_child(target: &Target, task: Task, arguments: &SearchArgs) -> Result<ExitStatus> {
    let mut runner = Runner::new(target, task, arguments, true)?;
    // The parent has checked them against the whole campaign.
    runner.checks_encoding_options = false;
    let instance = target.require_single(runner.read_input()?)?;
    // The Nth instance of a file is charged the mean read time of the first N.
    let read_time = runner.elapsed().div_f64(target.instance_number.unwrap_or(1) as f64);
    // The clock starts before the deadline is set, so a run that times out never reports less than the timeout.
    let (view, start) = (InstanceView::new(&instance, None, read_time), Instant::now());
    runner.search_and_report(&view, &|outcome, _| {
        let mut record = view.build_record(target, &runner.settings, outcome, start.elapsed());
        record.fields.insert("peak_bytes".to_owned(), measure_peak_memory().into());
        output::write_with(|text| record.push_json(text))?;
        Ok(outcome.status.into())
    })
}

/// Starts the child processes.
pub(super) struct Launcher<'a> {
    pub campaign: &'a Campaign,
    pub solver_matrix: &'a SolverMatrix,
    pub buffered_inputs: &'a HashMap<String, Vec<u8>>,
}

impl Launcher<'_> {
    /// `cancellation` has no deadline: it expires only on a signal, or if the result is not needed.
    pub(super) fn measure_trial(&self, trial: &Trial, cancellation: &Limits) -> Result<Measurement, Stop> {
        let wrap_error = |cause| Error::io("starting a run", cause);
        let directory = tempfile::Builder::new().prefix("reductio-").tempdir().map_err(wrap_error)?;
        let mut command = self.build_command(trial, directory.path()).map_err(wrap_error)?;
        let limits = cancellation.with_timeout(Instant::now(), self.campaign.timeout.checked_add(KILL_TIMEOUT));
        let wait_result =
            Child::spawn(&mut command, Termination::Graceful).map_err(wrap_error)?.wait(|| limits.check());
        // A signal may have interrupted the child too, which invalidates its measurement.
        cancellation.check()?;
        let status = match wait_result {
            Err(stop @ Stop::Timeout) => return Ok(trial.build_aborted(Abort::Killed, stop)),
            wait_result => wait_result?,
        };
        let has_status = |expected: ExitStatus| status.code() == Some(expected.code().into());
        let read_output = |name| process::read_output(&directory.path().join(name));
        if (has_status(ExitStatus::Success) || has_status(ExitStatus::Unknown))
            && let Ok(measurement) = Measurement::parse_json(&read_output("stdout"))
        {
            return Ok(measurement);
        }
        let stderr = read_output("stderr");
        let last_line = process::find_last_line(&stderr).unwrap_or_default();
        Ok(match stderr.lines().find_map(|line| line.strip_prefix("error: ")) {
            Some(cause) if has_status(ExitStatus::Usage) => trial.build_aborted(Abort::Refused, cause),
            Some(cause) if has_status(ExitStatus::VerificationFailed) => trial.build_aborted(Abort::Wrong, cause),
            Some(cause) => trial.build_aborted(Abort::Failed, cause),
            None => trial.build_aborted(Abort::Failed, format!("crashed with {status}. {last_line}").trim_end()),
        })
    }

    /// The child's output and temporary files go to `directory`, so they are removed even if it crashes.
    fn build_command(&self, trial: &Trial, directory: &Path) -> io::Result<Command> {
        let Campaign { problem, task, timeout, .. } = self.campaign;
        let mut command = Command::new(crate::cli::find_executable()?);
        command.args(["compare", problem, "--child"]).args(self.solver_matrix.list_arguments(trial.solver));
        command.args([format!("--seed={}", trial.seed), format!("--timeout={}", timeout.as_secs_f64())]);
        command.args((*task != Task::Solve).then_some("--count"));
        command.args(task.limit().map(|limit| format!("--limit={limit}")));
        command.args(trial.instance.number.map(|number| format!("--instance={number}")));
        let stdin = self.buffered_inputs.get(&trial.instance.input);
        command.args(["--", if stdin.is_some() { "-" } else { &trial.instance.input }]);
        fs::write(directory.join("stdin"), stdin.map_or(&[][..], Vec::as_slice))?;
        command.stdin(File::open(directory.join("stdin"))?).env("TMPDIR", directory);
        command.stdout(File::create(directory.join("stdout"))?).stderr(File::create(directory.join("stderr"))?);
        Ok(command)
    }
}
