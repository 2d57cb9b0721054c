//! The timeout, cancellation and memory limit that every parser, encoder and engine checks.

pub mod memory;
mod poller;
mod reorder_buffer;
mod threads;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use memory::ResidentMonitor;
pub use poller::LimitPoller;
pub use reorder_buffer::ReorderBuffer;
pub use threads::{lock, run_threads, run_threads_until};

use crate::Stop;

/// Below this estimate, in bytes, the system's memory limits are not read, which shortens start-up.
const MIN_CHECKED_BYTES: u64 = 1 << 24;

/// Cancels a search from another thread. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct CancellationToken(Arc<AtomicBool>);

impl CancellationToken {
    /// Requests cancellation of every search that has this token.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether cancellation was requested.
    pub fn is_canceled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// A scheduler's hook for suspending a strategy.
pub(crate) trait YieldPoint: Send + Sync {
    /// Called by each [`Limits::check`].
    fn poll(&self);

    /// Called by [`Limits::charge_effort`].
    fn charge_effort(&self, effort: Duration);

    /// Called by [`Limits::set_strategy_weight`].
    fn set_weight(&self, weight: f64);
}

/// The conditions under which work must stop. Clones share their state, and a child stops when its parent does.
#[derive(Clone, Default)]
pub struct Limits(Arc<State>);

#[derive(Default)]
struct State {
    parent: Option<Limits>,
    deadline: Option<Instant>,
    is_deadline_removed: AtomicBool,
    is_canceled: AtomicBool,
    interrupt: Option<Arc<AtomicBool>>,
    max_memory: Option<u64>,
    resident_monitor: Option<ResidentMonitor>,
    yield_point: Option<Arc<dyn YieldPoint>>,
}

impl std::fmt::Debug for Limits {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Limits").field("deadline", &self.0.deadline).finish_non_exhaustive()
    }
}

impl Limits {
    /// Limits that expire once `interrupt` is set, with `max_memory` bytes or else the system's limit.
    pub fn new(interrupt: Arc<AtomicBool>, max_memory: Option<u64>) -> Self {
        Self(Arc::new(State { interrupt: Some(interrupt), max_memory, ..State::default() }))
    }

    /// As [`Limits::new`], but the limits also expire once resident memory has grown by `max_memory` bytes.
    pub(crate) fn with_resident_check(token: CancellationToken, max_memory: Option<u64>) -> Self {
        let resident_monitor = max_memory.map(|_| ResidentMonitor::new());
        Self(Arc::new(State { interrupt: Some(token.0), max_memory, resident_monitor, ..State::default() }))
    }

    /// A child that also expires `timeout` after `start`.
    pub fn with_timeout(&self, start: Instant, timeout: Option<Duration>) -> Self {
        self.attach_child(State {
            deadline: timeout.and_then(|timeout| start.checked_add(timeout)),
            ..State::default()
        })
    }

    /// A child whose checks call `yield_point`.
    pub(crate) fn with_yield_point(&self, yield_point: Arc<dyn YieldPoint>) -> Self {
        self.attach_child(State { yield_point: Some(yield_point), ..State::default() })
    }

    /// A child that can be canceled separately.
    pub fn new_child(&self) -> Self {
        self.attach_child(State::default())
    }

    fn attach_child(&self, state: State) -> Self {
        Self(Arc::new(State { parent: Some(self.clone()), max_memory: self.0.max_memory, ..state }))
    }

    /// Stops all work under these limits and their children.
    pub fn cancel(&self) {
        self.0.is_canceled.store(true, Relaxed);
    }

    /// Removes the deadline of these limits, but not that of a parent.
    pub fn remove_deadline(&self) {
        self.0.is_deadline_removed.store(true, Relaxed);
    }

    /// Fails once the work must stop. It reads the clock, so a hot loop uses a [`LimitPoller`].
    pub fn check(&self) -> Result<(), Stop> {
        let state = &*self.0;
        if let Some(yield_point) = &state.yield_point {
            yield_point.poll();
        }
        state.parent.as_ref().map_or(Ok(()), Self::check)?;
        let has_expired = |deadline| Instant::now() >= deadline && !state.is_deadline_removed.load(Relaxed);
        if state.interrupt.as_ref().is_some_and(|interrupt| interrupt.load(Relaxed)) {
            Err(Stop::Interrupted)
        } else if state.is_canceled.load(Relaxed) {
            Err(Stop::Canceled)
        } else if state.deadline.is_some_and(has_expired) {
            Err(Stop::Timeout)
        } else if let Some(monitor) = &state.resident_monitor {
            self.check_memory(monitor.sample_growth(), "the search")
        } else {
            Ok(())
        }
    }

    /// Charges `effort`, a deterministic estimate of the time spent since the last call, to the enclosing metered
    /// strategy, which may be suspended here. Then checks the limits.
    pub fn charge_effort(&self, effort: Duration) -> Result<(), Stop> {
        self.find_yield_point().inspect(|yield_point| yield_point.charge_effort(effort));
        self.check()
    }

    /// Changes the share of the time that the enclosing strategy gets from now on.
    pub(crate) fn set_strategy_weight(&self, weight: f64) {
        self.find_yield_point().inspect(|yield_point| yield_point.set_weight(weight));
    }

    fn find_yield_point(&self) -> Option<&Arc<dyn YieldPoint>> {
        let mut ancestors = std::iter::successors(Some(self), |limits| limits.0.parent.as_ref());
        ancestors.find_map(|limits| limits.0.yield_point.as_ref())
    }

    /// A poller that amortizes [`Limits::check`] over the steps of a loop.
    pub fn new_poller(&self) -> LimitPoller {
        LimitPoller::new(self.clone())
    }

    /// The memory limit, in bytes.
    pub fn max_memory(&self) -> u64 {
        self.0.max_memory.unwrap_or_else(memory::get_system_limit)
    }

    /// Fails if `bytes`, the estimated size of `subject`, exceeds the memory limit.
    pub fn check_memory(&self, bytes: u64, subject: &str) -> Result<(), Stop> {
        if (self.0.max_memory.is_none() && bytes < MIN_CHECKED_BYTES) || bytes <= self.max_memory() {
            return Ok(());
        }
        let (required, limit) = (bytes.div_ceil(1 << 20), self.max_memory() >> 20);
        Err(Stop::limit(format!("{subject} needs at least {required} MiB of memory, and the limit is {limit} MiB"))
            .with_hint("max_memory", "SIZE"))
    }
}
