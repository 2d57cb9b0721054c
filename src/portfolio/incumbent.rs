//! The best solution, bound and count so far.
//!
//! The incumbent is outside every engine, so concurrent strategies share bounds, and a result is available at the
//! timeout even while an engine is slow to stop.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use num_bigint::{BigInt, BigUint};

use super::SearchStatus;
use crate::formula::{Rational, Weights};
use crate::job::{EngineId, Statistics};
use crate::limits::lock;
use crate::{Outcome, Status, Task, Value};

/// The progress of one search. Any thread may read it.
pub struct Incumbent<S> {
    pub(super) state: Mutex<State<S>>,
    /// Incremented with each better solution, so that a hot loop can detect one without the lock.
    pub(super) version: AtomicU64,
    pub(super) statistics: Statistics,
    is_solved: AtomicBool,
}

pub(super) struct State<S> {
    pub solution: Option<S>,
    pub objective: Option<Value>,
    pub bound: Option<Value>,
    pub count: Option<BigUint>,
    /// Replaces `count` in a weighted count.
    pub weight_sum: Option<WeightSum>,
    pub unsat_reason: Option<String>,
    /// The engine to which the result is attributed.
    pub engine: EngineId,
    /// Whether `engine` decided the task, and so cannot be replaced.
    pub is_engine_final: bool,
}

/// The total weight of the solutions so far.
pub(super) struct WeightSum {
    pub unit_count: BigInt,
    unit: Rational,
    /// Whether no weight is negative.
    is_lower_bound: bool,
}

impl WeightSum {
    pub(super) fn to_rational(&self) -> Rational {
        &self.unit * &self.unit_count.clone().into()
    }
}

impl<S> Default for Incumbent<S> {
    fn default() -> Self {
        let state = State {
            solution: None,
            objective: None,
            bound: None,
            count: None,
            weight_sum: None,
            unsat_reason: None,
            // A search that ends before it selects an engine has run only the problem's own code.
            engine: EngineId::NATIVE,
            is_engine_final: false,
        };
        Self { state: state.into(), version: 0.into(), statistics: Statistics::default(), is_solved: false.into() }
    }
}

impl<S: Clone> Incumbent<S> {
    /// The best objective value, the proven bound and the count so far.
    pub fn progress(&self) -> (Option<Value>, Option<Value>, Option<BigUint>) {
        let state = lock(&self.state);
        (state.objective, state.bound, state.count.clone())
    }

    /// The outcome if the search stopped now. Its status is [`Status::Unknown`].
    pub fn take_snapshot(&self) -> Outcome<S> {
        let state = lock(&self.state);
        let statistics = self.statistics.take_snapshot(state.engine);
        Outcome {
            solution: state.solution.clone(),
            objective: state.objective,
            bound: state.bound,
            count: state.count.clone(),
            weighted_count: state.weight_sum.as_ref().filter(|sum| sum.is_lower_bound).map(WeightSum::to_rational),
            reason: state.unsat_reason.clone(),
            encoding: state.engine.encoding,
            stats: statistics.counters,
            encoding_time: statistics.encoding_time,
            ..Outcome::new(Status::Unknown, state.engine.engine)
        }
    }

    /// Prepares for `task`. The solution and bound of a previous task on the same instance remain.
    pub(super) fn begin_task(&self, task: Task, weights: Option<&Weights>) {
        let mut state = lock(&self.state);
        let weights = weights.filter(|weights| weights.is_weighted() && matches!(task, Task::Count { .. }));
        state.count = (task != Task::Solve && weights.is_none()).then(BigUint::default);
        state.weight_sum = weights.map(|weights| WeightSum {
            unit_count: BigInt::ZERO,
            unit: weights.unit().clone(),
            is_lower_bound: !weights.has_negative_weight(),
        });
        state.is_engine_final = false;
        self.is_solved.store(false, Release);
    }

    /// Records the number of solutions listed so far.
    pub(crate) fn set_count(&self, count: u64) {
        lock(&self.state).count = Some(count.into());
    }

    /// Records that the task is decided.
    pub(crate) fn mark_solved(&self) {
        self.is_solved.store(true, Release);
    }

    /// `Solved` after [`Incumbent::mark_solved`], else `Incomplete`.
    pub(super) fn status(&self) -> SearchStatus {
        if self.is_solved.load(Acquire) { SearchStatus::Solved } else { SearchStatus::Incomplete }
    }
}
