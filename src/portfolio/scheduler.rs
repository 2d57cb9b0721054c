//! Runs a portfolio of strategies on any number of threads.
//!
//! Each strategy is a coroutine: it has a system thread whose stack holds its state, and at most
//! [`threads`](crate::job::EngineContext::threads) of them run at once. A suspended strategy therefore resumes exactly
//! where it stopped, also inside a library solver. Turns follow stride scheduling (Waldspurger and Weihl, 1995): the
//! strategy with the least *pass*, its effort divided by its weight, runs next.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::composition::permits_fallback;
use super::{SearchContext, SearchResult, SearchStatus};
use crate::limits::{Limits, YieldPoint, lock};
use crate::{Stop, Task};

/// A time slice is this fraction of the strategy's effort so far, which amortizes the cache misses of a switch.
const SLICE_FRACTION: f64 = 0.25;
/// The range of a time slice, in seconds. The minimum suffices for most small instances.
const SLICE_RANGE: (f64, f64) = (0.002, 0.1);
/// The stack size of a strategy: that of the main thread on Linux.
const STACK_BYTES: usize = 8 << 20;

type StrategyBody<'f, S> = Box<dyn FnOnce(&SearchContext<S>) -> SearchResult + Send + 'f>;

/// A member of a portfolio.
pub struct Strategy<'f, S> {
    body: StrategyBody<'f, S>,
    weight: f64,
    delay: Duration,
    is_metered: bool,
}

impl<'f, S> Strategy<'f, S> {
    /// A strategy whose share of the time is proportional to `weight`. It can be suspended wherever it checks its
    /// limits, so it must not hold a lock there that another strategy takes.
    pub fn timed(weight: f64, body: impl FnOnce(&SearchContext<S>) -> SearchResult + Send + 'f) -> Self {
        Self { body: Box::new(body), weight, delay: Duration::ZERO, is_metered: false }
    }

    /// A strategy that is suspended only in [`Limits::charge_effort`], with which it estimates its own running time
    /// from counted work. On one thread a portfolio of these is deterministic, as a named engine must be.
    pub fn metered(weight: f64, body: impl FnOnce(&SearchContext<S>) -> SearchResult + Send + 'f) -> Self {
        Self { is_metered: true, ..Self::timed(weight, body) }
    }

    /// Postpones the start until a strategy of weight 1 has run for `delay`, unless a thread is idle.
    #[must_use]
    pub fn with_delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

impl<S: Clone + Send + Sync + 'static> SearchContext<'_, S> {
    /// Runs `strategies` concurrently, sharing the incumbent, until one decides the task. One that is incomplete or
    /// exceeds a size limit leaves the portfolio. An undecided outcome is attributed to the first.
    ///
    /// A count, a list or a shard must find each solution once, so it runs the strategies
    /// [sequentially](SearchContext::run_sequentially).
    pub fn run_portfolio<'f>(&self, strategies: impl IntoIterator<Item = Strategy<'f, S>>) -> SearchResult {
        let strategies: Vec<_> = strategies.into_iter().collect();
        let strategy_count = strategies.len();
        if self.task != Task::Solve || self.shard().is_some() || strategy_count < 2 {
            return self.run_until_decided(strategies.into_iter().map(|strategy| (strategy.body)(self)));
        }
        let scheduler = Arc::new(Scheduler::new(&strategies, self.threads, self.limits.new_child()));
        let mut coroutines = strategies.into_iter().enumerate().map(|(index, strategy)| {
            let turn = Arc::new(Turn::new(scheduler.clone(), index, strategy.is_metered));
            let mut context = self.clone();
            context.is_primary &= index == 0;
            context.engine.limits = scheduler.limits.new_child();
            if self.threads < strategy_count {
                context.engine.limits = scheduler.limits.with_yield_point(turn.clone());
            }
            context.engine.threads = (self.threads + strategy_count - 1 - index) / strategy_count;
            context.engine.threads = context.threads.max(1);
            move || turn.run(|| (strategy.body)(&context))
        });
        std::thread::scope(|scope| {
            let first = coroutines.next().expect("there are at least two strategies");
            for (index, coroutine) in (1..).zip(coroutines) {
                if std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, coroutine).is_err() {
                    scheduler.finish(index, Err(Stop::limit("the system refused to start a thread")));
                }
            }
            first();
        });
        lock(&scheduler.state).result.clone()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RunState {
    Ready,
    Running,
    Finished,
}

struct Account {
    run_state: RunState,
    weight: f64,
    /// The effort so far, in seconds.
    effort: f64,
    /// The delay, plus `effort` divided by `weight`.
    pass: f64,
}

struct State {
    accounts: Vec<Account>,
    thread_count: usize,
    result: SearchResult,
    /// Whether `result` ends the portfolio. Every strategy then runs, in order to unwind.
    is_stopping: bool,
}

impl State {
    /// Assigns each idle thread to the ready strategy with the least pass.
    fn dispatch(&mut self) {
        let running_count = self.accounts.iter().filter(|account| account.run_state == RunState::Running).count();
        for _ in running_count..self.thread_count {
            let ready = self.accounts.iter_mut().filter(|account| account.run_state == RunState::Ready);
            if let Some(next) = ready.min_by(|a, b| a.pass.total_cmp(&b.pass)) {
                next.run_state = RunState::Running;
            }
        }
    }
}

struct Scheduler {
    state: Mutex<State>,
    dispatched: Condvar,
    /// The parent of every strategy's limits.
    limits: Limits,
}

impl Scheduler {
    fn new<S>(strategies: &[Strategy<S>], thread_count: usize, limits: Limits) -> Self {
        let accounts = strategies.iter().map(|strategy| Account {
            run_state: RunState::Ready,
            weight: strategy.weight,
            effort: 0.0,
            pass: strategy.delay.as_secs_f64(),
        });
        let result = Ok(SearchStatus::Incomplete);
        let mut state = State { accounts: accounts.collect(), thread_count, result, is_stopping: false };
        state.dispatch();
        Self { state: state.into(), dispatched: Condvar::new(), limits }
    }

    fn wait_for_turn<'s>(&self, index: usize, state: MutexGuard<'s, State>) -> MutexGuard<'s, State> {
        let is_waiting = |state: &mut State| !state.is_stopping && state.accounts[index].run_state == RunState::Ready;
        self.dispatched.wait_while(state, is_waiting).unwrap_or_else(PoisonError::into_inner)
    }

    /// Charges `effort` seconds to strategy `index`, blocks until its next turn, and returns that turn's length.
    fn reschedule(&self, index: usize, effort: f64) -> Duration {
        let mut state = lock(&self.state);
        let account = &mut state.accounts[index];
        account.effort += effort;
        account.pass += effort / account.weight;
        account.run_state = RunState::Ready;
        let slice = (account.effort * SLICE_FRACTION).clamp(SLICE_RANGE.0, SLICE_RANGE.1);
        state.dispatch();
        if state.accounts[index].run_state == RunState::Ready {
            self.dispatched.notify_all();
            drop(self.wait_for_turn(index, state));
        }
        Duration::from_secs_f64(slice)
    }

    fn finish(&self, index: usize, result: SearchResult) {
        let mut state = lock(&self.state);
        state.accounts[index].run_state = RunState::Finished;
        let is_final = !permits_fallback(&result);
        // A failure overrides an earlier answer, which it may invalidate.
        if !state.is_stopping || (is_final && matches!(result, Err(Stop::Failed(_)))) {
            (state.result, state.is_stopping) = (result, is_final);
        }
        if state.is_stopping {
            self.limits.cancel();
        }
        state.dispatch();
        self.dispatched.notify_all();
    }
}

/// One strategy's current time slice. Times are in nanoseconds.
struct Turn {
    scheduler: Arc<Scheduler>,
    index: usize,
    is_metered: bool,
    epoch: Instant,
    /// The time from `epoch` to the start of the slice.
    start: AtomicU64,
    length: AtomicU64,
    /// The effort that a metered strategy has charged in the slice.
    charged: AtomicU64,
}

impl Turn {
    fn new(scheduler: Arc<Scheduler>, index: usize, is_metered: bool) -> Self {
        let (start, length, charged) = Default::default();
        Self { scheduler, index, is_metered, epoch: Instant::now(), start, length, charged }
    }

    fn run(&self, body: impl FnOnce() -> SearchResult) {
        /// Finishes the strategy also if it panics, so that the others unwind and the panic reaches the caller.
        struct FinishOnDrop<'t>(&'t Turn, SearchResult);
        impl Drop for FinishOnDrop<'_> {
            fn drop(&mut self) {
                self.0.scheduler.finish(self.0.index, self.1.clone());
            }
        }
        let mut guard = FinishOnDrop(self, Err(Stop::Canceled));
        if !self.scheduler.wait_for_turn(self.index, lock(&self.scheduler.state)).is_stopping {
            self.begin_slice(Duration::from_secs_f64(SLICE_RANGE.0));
            guard.1 = body();
        }
    }

    fn begin_slice(&self, length: Duration) {
        self.start.store(self.epoch.elapsed().as_nanos() as u64, Relaxed);
        self.length.store(length.as_nanos() as u64, Relaxed);
        self.charged.store(0, Relaxed);
    }

    fn yield_if_expired(&self, used: u64) {
        if used >= self.length.load(Relaxed) {
            self.begin_slice(self.scheduler.reschedule(self.index, Duration::from_nanos(used).as_secs_f64()));
        }
    }
}

impl YieldPoint for Turn {
    fn poll(&self) {
        if !self.is_metered {
            self.yield_if_expired((self.epoch.elapsed().as_nanos() as u64).saturating_sub(self.start.load(Relaxed)));
        }
    }

    fn set_weight(&self, weight: f64) {
        lock(&self.scheduler.state).accounts[self.index].weight = weight;
    }

    fn charge_effort(&self, effort: Duration) {
        if self.is_metered {
            let effort = effort.as_nanos() as u64;
            self.yield_if_expired(self.charged.fetch_add(effort, Relaxed).saturating_add(effort));
        }
    }
}

#[cfg(test)]
mod tests;
