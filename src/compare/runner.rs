//! Executes the runs of a campaign in order.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use super::campaign::{Campaign, Trial};
use super::inputs::Instance;
use super::record::{Abort, Measurement, RunKey, RunRecord};
use super::score::{Comparison, RunSet, has_solutions};
use crate::portfolio::Incumbent;
use crate::report::Record;
use crate::sat::SatEngine;
use crate::{ErrorKind, Limits, Problem, Settings, Stop, search};

impl Campaign {
    /// Executes the runs in this process, without measuring memory. `open` builds the instance that an input names.
    pub fn run<P: Problem>(&self, open: impl Fn(&str) -> Result<P, Stop>) -> Comparison<'_> {
        self.run_searches(|trial, settings, limits| {
            let start = Instant::now();
            let problem = open(&trial.instance.input)?;
            let read_time = start.elapsed();
            let outcome = search::run_task(&problem, self.task, settings, limits, &Incumbent::default(), None)?;
            let times = [read_time, start.elapsed() - read_time];
            Ok(Record::new(&self.problem, trial.instance.name(), problem.objective_spec(), &outcome, settings, times))
        })
    }

    /// As [`Campaign::run`], with `search` in place of reading and searching one instance.
    #[doc(hidden)]
    pub fn run_searches(&self, search: impl Fn(&Trial, &Settings, &Limits) -> Result<Record, Stop>) -> Comparison<'_> {
        let run_trial = |trial: &Trial| {
            let settings = Settings { seed: trial.seed, timeout: Some(self.timeout), ..trial.solver.settings.clone() };
            search(trial, &settings, &settings.start_limits())
        };
        let measure = |trial: &Trial| match catch_unwind(AssertUnwindSafe(|| run_trial(trial))) {
            Ok(Ok(record)) => record.into(),
            Ok(Err(stop)) => match stop.error_kind() {
                Some(ErrorKind::Usage) => trial.build_aborted(Abort::Refused, stop),
                Some(ErrorKind::VerificationFailed) => trial.build_aborted(Abort::Wrong, stop),
                _ => trial.build_aborted(Abort::Failed, stop),
            },
            Err(_) => trial.build_aborted(Abort::Failed, "the run panicked"),
        };
        self.run_with(&[], |trial| Ok(measure(trial)), |_, _| Ok(())).0
    }

    /// Executes the runs sequentially through `measure`, except those already in `previous_records`.
    /// `store` receives each record, and whether it is new.
    ///
    /// If either callback fails, the comparison contains the instances that were finished.
    pub fn run_with(
        &self,
        previous_records: &[RunRecord],
        mut measure: impl FnMut(&Trial) -> Result<Measurement, Stop>,
        store: impl FnMut(&RunRecord, bool) -> Result<(), Stop>,
    ) -> (Comparison<'_>, Result<(), Stop>) {
        self.run_in_order(previous_records, |index, _| measure(&self.get_trial(index)), store)
    }

    /// `measure` receives the index of a run, and a prediction of whether it will be called for a later index.
    pub(super) fn run_in_order(
        &self,
        previous_records: &[RunRecord],
        mut measure: impl FnMut(usize, &dyn Fn(usize) -> bool) -> Result<Measurement, Stop>,
        mut store: impl FnMut(&RunRecord, bool) -> Result<(), Stop>,
    ) -> (Comparison<'_>, Result<(), Stop>) {
        let previous_records: HashMap<(String, RunKey), &Measurement> = previous_records
            .iter()
            .filter(|record| record.measurement.result.problem == self.problem)
            .map(|RunRecord { key, measurement }| ((measurement.result.instance.clone(), key.clone()), measurement))
            .collect();
        let (mut rows, mut thresholds, setup) = (Vec::new(), TimeoutThresholds::default(), self.format_setup());
        let build_key = |index: usize| {
            let Trial { instance, solver, seed, repeat, .. } = self.get_trial(index);
            (instance.name(), RunKey { solver: solver.name.clone(), seed, repeat, setup: setup.clone() })
        };
        let result = self.instances.iter().enumerate().try_for_each(|(row_index, instance)| {
            let find_threshold = |index: usize| {
                let threshold = thresholds.find_exceeded(self.get_trial(index).instance, index % self.solvers.len());
                threshold.filter(|_| self.skip_after_timeout)
            };
            let is_needed =
                |index| find_threshold(index).is_none() && !previous_records.contains_key(&build_key(index));
            let mut row = vec![RunSet::default(); self.solvers.len()];
            for index in row_index * self.runs_per_instance()..(row_index + 1) * self.runs_per_instance() {
                let key = build_key(index);
                let previous = previous_records.get(&key);
                let mut measurement = match (previous, find_threshold(index)) {
                    (Some(&measurement), _) => measurement.clone(),
                    (None, Some(size)) => {
                        self.get_trial(index).build_aborted(Abort::Skipped, format!("timed out at size {size}"))
                    }
                    (None, None) => measure(index, &is_needed)?,
                };
                // A child process may have read the instance under another name, such as `-`.
                measurement.result.instance = key.0;
                let record = RunRecord { key: key.1, measurement };
                store(&record, previous.is_none())?;
                row[index % self.solvers.len()].0.push(record);
            }
            thresholds.update(self, instance, &row);
            rows.push(row);
            Ok(())
        });
        (Comparison { campaign: self, rows }, result)
    }
}

/// For each range of sizes and each solver index, the size at which the solver timed out.
#[derive(Default)]
struct TimeoutThresholds<'a>(HashMap<(&'a str, usize), Threshold>);

#[derive(Clone, Copy)]
struct Threshold {
    size: f64,
    /// Cleared if any instance of this size is solved.
    is_active: bool,
}

impl<'a> TimeoutThresholds<'a> {
    /// The threshold of the solver in `column`, if it is active and below the size of `instance`.
    fn find_exceeded(&self, instance: &Instance, column: usize) -> Option<f64> {
        let point = instance.sweep_points.first()?;
        let threshold = self.0.get(&(point.sweep.as_str(), column))?;
        (threshold.is_active && threshold.size < point.value).then_some(threshold.size)
    }

    fn update(&mut self, campaign: &Campaign, instance: &'a Instance, row: &[RunSet]) {
        let Some(point) = instance.sweep_points.first().filter(|point| point.is_size_sweep()) else { return };
        for (column, (solver, runs)) in campaign.solvers.iter().zip(row).enumerate() {
            let is_solved = runs.measurements().any(Measurement::is_solved);
            // A local search times out on every unsatisfiable instance, whatever its size.
            let is_incomplete = SatEngine::from_engine(&solver.settings.engine).is_ok_and(|engine| !engine.is_complete);
            let is_exempt = is_incomplete && has_solutions(row) == Some(false);
            if is_solved || (!is_exempt && runs.measurements().any(|run| run.is_timeout(campaign.timeout))) {
                let size = point.value;
                let threshold = self.0.entry((&point.sweep, column)).or_insert(Threshold { size, is_active: true });
                *threshold =
                    Threshold { size, is_active: !is_solved && (threshold.is_active || threshold.size < size) };
            }
        }
    }
}
