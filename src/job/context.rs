//! The state that an engine needs, independent of any problem.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use num_traits::NumCast;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{EngineId, Proof, Settings, Statistics, Trace};
use crate::Stop;
use crate::formula::Style;
use crate::limits::{Limits, run_threads_until};

/// The settings, limits and statistics of one engine run.
#[derive(Clone)]
pub struct EngineContext {
    /// The user's settings.
    pub settings: Arc<Settings>,
    /// The limits of this part of the search.
    pub limits: Limits,
    /// The number of threads that this part of the search may use.
    pub threads: usize,
    /// The encoding options for this part of the search.
    pub style: Style,
    /// The engine to which statistics and solutions are attributed.
    pub id: EngineId,
    /// The counters of all engines in the search.
    pub statistics: Statistics,
}

impl EngineContext {
    /// A context with empty statistics. A traced search uses one thread.
    pub fn new(settings: &Settings, limits: &Limits) -> Self {
        Self {
            settings: Arc::new(settings.clone()),
            limits: limits.clone(),
            threads: if settings.trace.is_some() { 1 } else { settings.threads.max(1) },
            style: settings.style,
            id: EngineId::NATIVE,
            statistics: Statistics::default(),
        }
    }

    /// A random number generator determined by the user's seed and `stream`.
    pub fn new_rng(&self, stream: u64) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(self.settings.seed ^ stream.rotate_left(32))
    }

    /// Returns `default`, a size at which an algorithm switches. With [`Settings::threshold_override`] it returns
    /// zero, a small value or `default`, as a function of that seed and `default`, so that tests reach every branch.
    pub fn threshold<T: NumCast + Copy>(&self, default: T) -> T {
        /// Test instances have up to about this many elements.
        const MAX_SMALL_VALUE: u64 = 8;
        let Some(seed) = self.settings.threshold_override else { return default };
        let hash = xxh3_64_with_seed(&default.to_f64().unwrap_or_default().to_le_bytes(), seed);
        let replacement = [Some(0), Some(hash / 3 % MAX_SMALL_VALUE + 1), None][(hash % 3) as usize];
        replacement.and_then(T::from).unwrap_or(default)
    }

    /// The trace, if the search is traced.
    pub fn trace(&self) -> Option<&Trace> {
        self.settings.trace.as_deref()
    }

    /// The proof writer, if a proof is requested.
    pub fn proof(&self) -> Option<&Proof> {
        self.settings.proof.as_deref()
    }

    /// Adds `amount` to the engine's counter `name`, such as `nodes`. Call it on every exit path.
    pub fn add_statistic(&self, name: &'static str, amount: u64) {
        self.statistics.update_counter(self.id, name, |total| total.saturating_add(amount));
    }

    /// Raises the engine's counter `name`, such as `clauses`, to at least `minimum`.
    pub fn raise_statistic(&self, name: &'static str, minimum: u64) {
        self.statistics.update_counter(self.id, name, |value| value.max(minimum));
    }

    /// Attributes `time` to encoding instead of solving.
    pub fn add_encoding_time(&self, time: Duration) {
        self.statistics.add_encoding_time(self.id, time);
    }

    /// Runs `worker` once on each thread. Its second argument yields each of `0..task_count` to exactly one thread.
    /// The first worker to return `Err` cancels the others.
    pub fn run_parallel(
        &self,
        task_count: usize,
        worker: impl Fn(&EngineContext, &dyn Fn() -> Option<usize>) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        self.run_parallel_until(task_count, |context, take_task| worker(context, take_task).map(|()| None::<()>))
            .map(drop)
    }

    /// As [`EngineContext::run_parallel`], but the first worker to return `Some` also cancels the others.
    pub fn run_parallel_until<T: Send>(
        &self,
        task_count: usize,
        worker: impl Fn(&EngineContext, &dyn Fn() -> Option<usize>) -> Result<Option<T>, Stop> + Sync,
    ) -> Result<Option<T>, Stop> {
        let next_index = AtomicUsize::new(0);
        let take_task = || Some(next_index.fetch_add(1, Relaxed)).filter(|&index| index < task_count);
        let threads = self.threads.min(task_count);
        run_threads_until(threads, &self.limits, &|limits| {
            worker(&Self { limits: limits.clone(), threads: self.threads / threads, ..self.clone() }, &take_task)
        })
    }
}
