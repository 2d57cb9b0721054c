//! The best model and the lower bound that the strategies on one instance share.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use super::instance::Instance;
use crate::formula::Model;
use crate::job::EngineContext;
use crate::limits::lock;
use crate::portfolio::{SearchResult, SearchStatus};
use crate::{Stop, Value};

/// An improvement of one of the [`Bounds`].
pub(super) enum Progress<'a> {
    /// A model with its cost.
    Model(&'a Model, Value),
    /// A proof that no model costs less.
    LowerBound(Value),
}

/// Receives each improvement, and returns `Solved` to end the search.
pub(super) type ProgressFn<'a> = &'a (dyn Fn(Progress, &EngineContext) -> SearchResult + Sync);

pub(super) struct Bounds<'a> {
    state: Mutex<State>,
    /// The maximum cost of an answer to the task.
    max_cost: Value,
    on_progress: ProgressFn<'a>,
}

#[derive(Default)]
struct State {
    best: Option<(Arc<Model>, Value)>,
    lower_bound: Value,
    /// Whether the receiver of the progress has ended the search.
    is_solved: bool,
}

impl<'a> Bounds<'a> {
    pub(super) fn new(max_cost: Option<Value>, on_progress: ProgressFn<'a>) -> Self {
        // Half of the range exceeds every cost, and leaves room for arithmetic on the cutoff.
        let max_cost = max_cost.unwrap_or(Value::MAX).clamp(-1, Value::MAX / 2);
        Self { state: Mutex::default(), max_cost, on_progress }
    }

    /// The best model and its cost. The cost may exceed the maximum of the task.
    pub(super) fn get_best(&self) -> Option<(Arc<Model>, Value)> {
        lock(&self.state).best.clone()
    }

    pub(super) fn get_best_cost(&self) -> Option<Value> {
        lock(&self.state).best.as_ref().map(|best| best.1)
    }

    /// The maximum cost of a model that is still of interest. It never increases.
    pub(super) fn get_cutoff(&self) -> Value {
        self.get_best_cost().map_or(self.max_cost, |cost| self.max_cost.min(cost - 1))
    }

    pub(super) fn get_lower_bound(&self) -> Value {
        lock(&self.state).lower_bound
    }

    /// Records `model` if its `cost` is the best so far. The result is `Exhausted` if that closes the gap.
    pub(super) fn report_model(&self, model: &Model, cost: Value, context: &EngineContext) -> SearchResult {
        if self.get_best_cost().is_none_or(|best_cost| cost < best_cost) {
            let status = (self.on_progress)(Progress::Model(model, cost), context)?;
            let mut state = lock(&self.state);
            if state.best.as_ref().is_none_or(|best| cost < best.1) {
                state.best = Some((Arc::new(model.clone()), cost));
            }
            state.is_solved |= status.is_decided();
        }
        Ok(self.get_status())
    }

    /// Records a proof that no model within an earlier cutoff costs less than `bound`.
    pub(super) fn report_lower_bound(&self, bound: Value, context: &EngineContext) -> SearchResult {
        let bound = bound.min(self.get_cutoff() + 1);
        let mut state = lock(&self.state);
        if bound > state.lower_bound {
            state.lower_bound = bound;
            drop(state);
            let status = (self.on_progress)(Progress::LowerBound(bound), context)?;
            lock(&self.state).is_solved |= status.is_decided();
        } else {
            drop(state);
        }
        Ok(self.get_status())
    }

    fn get_status(&self) -> SearchStatus {
        if lock(&self.state).is_solved {
            return SearchStatus::Solved;
        }
        if self.get_lower_bound() > self.get_cutoff() { SearchStatus::Exhausted } else { SearchStatus::Incomplete }
    }
}

/// One strategy's view of the search. It dereferences to the [`Bounds`].
pub(super) struct Worker<'a> {
    pub instance: &'a Instance<'a>,
    pub context: &'a EngineContext,
    bounds: &'a Bounds<'a>,
    /// Distinguishes the random numbers of several workers with the same strategy.
    pub index: usize,
    /// The strategy's weight in the scheduler while it makes progress.
    weight: f64,
    effort: Cell<f64>,
    effort_at_last_progress: Cell<f64>,
}

impl<'a> Deref for Worker<'a> {
    type Target = Bounds<'a>;

    fn deref(&self) -> &Bounds<'a> {
        self.bounds
    }
}

impl<'a> Worker<'a> {
    pub(super) fn new(
        instance: &'a Instance,
        bounds: &'a Bounds,
        context: &'a EngineContext,
        index: usize,
        weight: f64,
    ) -> Self {
        let (effort, effort_at_last_progress) = Default::default();
        Self { instance, context, bounds, index, weight, effort, effort_at_last_progress }
    }

    /// Reports `model`, which satisfies the clauses of the instance and may have further variables.
    pub(super) fn submit_model(&self, model: &Model) -> SearchResult {
        let cost = self.instance.evaluate_cost(model);
        if self.get_best_cost().is_none_or(|best_cost| cost < best_cost) {
            self.record_progress();
        }
        self.report_model(model, cost, self.context)
    }

    /// Reports that no model within the cutoff costs less than `bound`.
    pub(super) fn submit_lower_bound(&self, bound: Value) -> SearchResult {
        if bound > self.get_lower_bound() {
            self.record_progress();
        }
        self.report_lower_bound(bound, self.context)
    }

    fn record_progress(&self) {
        self.effort_at_last_progress.set(self.effort.get());
    }

    /// Adds `effort`, in units of the effort that the strategy may spend without progress at its full weight. Its
    /// weight then decays with the effort since it last improved a bound, down to `min_fraction` of the full weight.
    pub(super) fn record_effort(&self, effort: f64, min_fraction: f64) -> Result<(), Stop> {
        self.effort.update(|total| total + effort);
        let fraction = (1.0 + 1.5 * self.effort_at_last_progress.get()) / self.effort.get();
        self.context.limits.set_strategy_weight(self.weight * (fraction * fraction).clamp(min_fraction, 1.0));
        self.context.limits.check()
    }
}
