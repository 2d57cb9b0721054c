//! Executes several runs of a campaign at once.
//!
//! Later runs are started speculatively, but results are consumed in order. So the records, including which runs are
//! skipped, do not depend on the number of jobs.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::thread;

use super::campaign::{Campaign, Trial};
use super::record::{Measurement, RunRecord};
use super::score::Comparison;
use crate::{Error, Limits, Stop};

impl Campaign {
    /// As [`Campaign::run_with`], with up to [`Campaign::job_count`] concurrent calls of `measure`. Each call receives
    /// a child of `limits`, which is canceled if its result is not needed.
    pub fn run_concurrently(
        &self,
        previous_records: &[RunRecord],
        limits: &Limits,
        measure: impl Fn(&Trial, &Limits) -> Result<Measurement, Stop> + Sync,
        store: impl FnMut(&RunRecord, bool) -> Result<(), Stop>,
    ) -> (Comparison<'_>, Result<(), Stop>) {
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            let (mut running, mut finished) = (HashMap::<usize, Limits>::new(), HashMap::new());
            let mut next_index = 0;
            let await_trial = |index: usize, is_needed: &dyn Fn(usize) -> bool| loop {
                // An earlier run that is still in progress was skipped.
                running.iter().filter(|&(&other, _)| other < index).for_each(|(_, limits)| limits.cancel());
                if let Some(result) = finished.remove(&index) {
                    return result;
                }
                next_index = next_index.max(index + 1);
                while running.len() < self.job_count.max(1) {
                    let mut started_index = index;
                    if running.contains_key(&index) {
                        let Some(later) = (next_index..self.run_count()).find(|&later| is_needed(later)) else {
                            next_index = self.run_count();
                            break;
                        };
                        (started_index, next_index) = (later, later + 1);
                    }
                    let (trial, sender, measure) = (self.get_trial(started_index), sender.clone(), &measure);
                    let limits = running.entry(started_index).or_insert(limits.new_child()).clone();
                    let run = move || {
                        _ = sender.send((started_index, catch_unwind(AssertUnwindSafe(|| measure(&trial, &limits)))));
                    };
                    thread::Builder::new()
                        .spawn_scoped(scope, run)
                        .map_err(|cause| Error::io("starting a run", cause))?;
                }
                let (finished_index, result) = receiver.recv().expect("this thread holds a sender");
                running.remove(&finished_index);
                finished.insert(finished_index, result.unwrap_or_else(|payload| resume_unwind(payload)));
            };
            let result = self.run_in_order(previous_records, await_trial, store);
            running.values().for_each(Limits::cancel);
            result
        })
    }
}
