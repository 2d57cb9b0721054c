//! A strategy's view of the task, and its interface to the incumbent.

use std::ops::Deref;
use std::sync::atomic::Ordering::{Acquire, Release};

use num_bigint::{BigInt, BigUint};

use super::{Incumbent, SearchResult, SearchStatus};
use crate::formula::Weights;
use crate::job::{EngineContext, StopCause, TraceEvent};
use crate::limits::{Limits, lock};
use crate::{Error, ObjectiveSpec, Outcome, Rules, Settings, Shard, Status, Stop, Task, Value};

/// Receives listed solutions in order, in batches.
pub(crate) type SolutionSink<'a, S> = &'a (dyn Fn(&[S]) -> Result<(), Stop> + Sync);

/// A task on one instance with solutions of type `S`. It dereferences to the [`EngineContext`].
pub struct SearchContext<'a, S> {
    /// The settings, limits and statistics.
    pub engine: EngineContext,
    /// The task.
    pub task: Task,
    rules: &'a dyn Rules<Solution = S>,
    objective_spec: Option<ObjectiveSpec>,
    pub(super) incumbent: &'a Incumbent<S>,
    pub(super) sink: Option<SolutionSink<'a, S>>,
    /// The shard, until [`SearchContext::run_partitioned`] has applied it.
    shard: Option<Shard>,
    /// Whether an undecided result may be attributed to this context's engine.
    pub(super) is_primary: bool,
}

impl<S> Clone for SearchContext<'_, S> {
    fn clone(&self) -> Self {
        Self { engine: self.engine.clone(), ..*self }
    }
}

impl<S> Deref for SearchContext<'_, S> {
    type Target = EngineContext;

    fn deref(&self) -> &EngineContext {
        &self.engine
    }
}

impl<'a, S: Clone + Send + Sync + 'static> SearchContext<'a, S> {
    /// A context that reports to `incumbent`.
    pub fn new(
        rules: &'a dyn Rules<Solution = S>,
        task: Task,
        settings: &Settings,
        limits: &Limits,
        incumbent: &'a Incumbent<S>,
    ) -> Self {
        let engine = EngineContext { statistics: incumbent.statistics.clone(), ..EngineContext::new(settings, limits) };
        let shard = settings.shard.filter(|shard| shard.count > 1);
        Self { shard, ..Self::from_engine(rules, task, engine, incumbent) }
    }

    pub(super) fn from_engine(
        rules: &'a dyn Rules<Solution = S>,
        task: Task,
        mut engine: EngineContext,
        incumbent: &'a Incumbent<S>,
    ) -> Self {
        engine.style.break_symmetry &= task == Task::Solve;
        incumbent.begin_task(task, rules.literal_weights());
        let objective_spec = rules.objective_spec();
        Self { engine, task, rules, objective_spec, incumbent, sink: None, shard: None, is_primary: true }
    }

    /// The same context, with listed solutions sent to `sink`.
    pub(crate) fn with_sink(self, sink: Option<SolutionSink<'a, S>>) -> Self {
        Self { sink, ..self }
    }

    /// The same context, for the whole search space instead of a shard.
    pub(crate) fn without_shard(self) -> Self {
        Self { shard: None, ..self }
    }

    /// The same context, restricted to solutions whose objective is `bound` or better.
    pub(crate) fn with_objective_bound(self, bound: Value) -> Self {
        Self { objective_spec: self.objective_spec.map(|spec| ObjectiveSpec { bound: Some(bound), ..spec }), ..self }
    }

    /// A copy whose formulas may break symmetry. It must not be used to count or list.
    pub fn with_symmetry_breaking(&self) -> Self {
        let mut context = self.clone();
        context.engine.style.break_symmetry = true;
        context
    }

    /// The instance's objective, if it has one.
    pub fn objective_spec(&self) -> Option<ObjectiveSpec> {
        self.objective_spec
    }

    /// The objective value of a valid solution, if there is an objective.
    pub fn evaluate_objective(&self, solution: &S) -> Option<Value> {
        self.objective_spec.map(|_| self.rules.evaluate_objective(solution))
    }

    /// Whether the task requires an optimal solution instead of any solution.
    pub fn is_optimizing(&self) -> bool {
        self.objective_spec.is_some_and(|spec| spec.bound.is_none())
    }

    /// The shard, if [`SearchContext::run_partitioned`] has yet to apply it.
    /// A sharded strategy must create the same partitions on every machine.
    pub fn shard(&self) -> Option<Shard> {
        self.shard
    }

    /// Unpartitioned work belongs to the first shard, so that it is counted once.
    pub(super) fn owns_unpartitioned_work(&self) -> bool {
        self.shard.is_none_or(|shard| shard.index == 0)
    }

    /// `Solved` if the reports so far, of any strategy, decide the task, else `Incomplete`.
    pub fn status(&self) -> SearchStatus {
        self.incumbent.status()
    }

    /// Verifies `solution` and then stores, counts or lists it.
    pub fn report_solution(&self, solution: &S) -> SearchResult {
        self.report_solutions(std::slice::from_ref(solution))
    }

    /// Applies [`SearchContext::report_solution`] to each of `solutions`. A list takes its locks once for the batch.
    pub fn report_solutions(&self, solutions: &[S]) -> SearchResult {
        for solution in solutions {
            let objective = self.rules.verify_with_spec(solution, self.objective_spec).map_err(|violation| {
                Error::verification_failed(format!("a solution of engine {} is invalid: {violation}", self.id.engine))
            })?;
            if let Some(trace) = self.trace() {
                trace.record(TraceEvent::Solution(objective))?;
            }
            if self.task == Task::Solve {
                self.update_incumbent(solution, objective);
            }
        }
        if let Task::Count { .. } = self.task {
            return match self.weights() {
                None => self.report_count(solutions.len()),
                Some(_) => {
                    self.report_weight(solutions.iter().map(|solution| self.rules.weigh_solution(solution)).sum())
                }
            };
        }
        if let Some(sink) = self.sink.filter(|_| self.owns_unpartitioned_work()) {
            sink(solutions)?;
        }
        Ok(self.status())
    }

    /// Reports `solution` unless it is worse than the [objective cutoff](SearchContext::objective_cutoff).
    pub fn report_if_improving(&self, solution: &S) -> SearchResult {
        match self.evaluate_objective(solution) {
            Some(objective) if !self.new_cutoff_cache().is_improving(objective) => Ok(self.status()),
            _ => self.report_solution(solution),
        }
    }

    /// Adds `solution_count` solutions that are not reported individually.
    pub fn report_count(&self, solution_count: impl Into<BigUint>) -> SearchResult {
        if self.owns_unpartitioned_work() {
            let mut state = lock(&self.incumbent.state);
            let count = state.count.get_or_insert_default();
            *count += solution_count.into();
            if let Some(limit) = self.task.limit().map(BigUint::from).filter(|limit| *count >= *limit) {
                *count = limit;
                self.incumbent.mark_solved();
            }
        }
        Ok(self.status())
    }

    /// The weights with which solutions are counted, if the instance has any.
    pub fn weights(&self) -> Option<&'a Weights> {
        self.rules.literal_weights()
    }

    /// Adds solutions whose total weight is `unit_count` times [`Weights::unit`]. Without weights, each weighs 1.
    pub fn report_weight(&self, unit_count: BigInt) -> SearchResult {
        if let Some(sum) = &mut lock(&self.incumbent.state).weight_sum {
            sum.unit_count += unit_count * u8::from(self.owns_unpartitioned_work());
            return Ok(self.status());
        }
        let multiplier = self.weights().and_then(|weights| weights.unit().to_integer());
        self.report_count(multiplier.into_iter().fold(unit_count, |count, factor| count * factor).into_parts().1)
    }

    /// Records a proof that no solution in the whole search space is better than `bound`.
    pub fn report_bound(&self, bound: Value) -> SearchResult {
        let mut state = lock(&self.incumbent.state);
        if self.to_cost(Some(bound)) > self.to_cost(state.bound) {
            state.bound = Some(bound);
        }
        let is_gap_closed = state.solution.is_some() && self.to_cost(state.objective) <= self.to_cost(state.bound);
        let is_infeasible = self.objective_spec.is_some_and(|spec| !spec.is_within_bound(bound));
        if (self.is_optimizing() && is_gap_closed) || is_infeasible {
            self.incumbent.mark_solved();
        }
        Ok(self.status())
    }

    /// Records a proof that the instance has no solution, with its `reason` for the user.
    pub fn report_unsat(&self, reason: impl Into<String>) -> SearchResult {
        lock(&self.incumbent.state).unsat_reason = Some(reason.into());
        self.incumbent.mark_solved();
        Ok(SearchStatus::Solved)
    }

    fn update_incumbent(&self, solution: &S, objective: Option<Value>) {
        let mut state = lock(&self.incumbent.state);
        if state.solution.is_none() || self.to_cost(objective) < self.to_cost(state.objective) {
            (state.solution, state.objective) = (Some(solution.clone()), objective);
            self.incumbent.version.fetch_add(1, Release);
            if !state.is_engine_final {
                state.engine = self.id;
            }
        }
        if !self.is_optimizing() || self.to_cost(state.objective) <= self.to_cost(state.bound) {
            self.incumbent.mark_solved();
        }
    }

    /// Converts an objective value to a cost, for which smaller is better.
    fn to_cost(&self, objective: Option<Value>) -> Option<Value> {
        Some(objective? * self.objective_spec?.sense.sign())
    }

    /// The best solution of any strategy.
    pub fn best_solution(&self) -> Option<S> {
        lock(&self.incumbent.state).solution.clone()
    }

    /// The objective value of the best solution.
    pub fn best_objective(&self) -> Option<Value> {
        lock(&self.incumbent.state).objective
    }

    /// The best bound that any strategy has proved.
    pub fn best_bound(&self) -> Option<Value> {
        lock(&self.incumbent.state).bound
    }

    /// The worst acceptable objective value: the instance's bound, or else one unit better than the incumbent.
    pub fn objective_cutoff(&self) -> Option<Value> {
        let spec = self.objective_spec?;
        spec.bound.or_else(|| Some(self.best_objective()? - spec.sense.sign()))
    }

    /// A lock-free view of [`SearchContext::objective_cutoff`] for a hot loop.
    pub fn new_cutoff_cache(&self) -> CutoffCache<'_, 'a, S> {
        CutoffCache { context: self, version: u64::MAX, max_cost: Value::MAX }
    }

    /// Builds the outcome from the incumbent and the `result` of the top-level strategy.
    pub fn build_outcome(&self, result: SearchResult) -> Result<Outcome<S>, Error> {
        let mut outcome = self.incumbent.take_snapshot();
        let stop_cause = match result {
            Err(Stop::Failed(error)) => return Err(*error),
            Ok(SearchStatus::Exhausted) => None,
            // The incumbent, not the returned status, is the evidence that the task is solved.
            _ if self.status() == SearchStatus::Solved => None,
            Ok(SearchStatus::Solved | SearchStatus::Incomplete) => Some(StopCause::Incomplete),
            Err(stop) => Some(StopCause::from(&stop)),
        };
        if let Some(cause) = stop_cause {
            return Ok(outcome.with_stop_cause(cause));
        }
        outcome.weighted_count = lock(&self.incumbent.state).weight_sum.as_ref().map(|sum| sum.to_rational());
        let has_solution = outcome.solution.is_some();
        let is_at_limit = self.task.limit().is_some_and(|limit| outcome.count >= Some(limit.into()));
        outcome.status = match self.task {
            Task::Solve if has_solution && !self.is_optimizing() => Status::Sat,
            _ if self.shard.is_some() || is_at_limit => Status::Partial,
            Task::Solve if has_solution => Status::Optimal,
            Task::Solve => Status::Unsat,
            Task::Count { .. } | Task::List { .. } => Status::Complete,
        };
        if has_solution && self.shard.is_none() {
            self.check_consistency(&outcome)?;
        }
        match outcome.status {
            // An exhausted search proves the incumbent's value as the bound.
            Status::Optimal => outcome.bound = outcome.objective,
            // A shard's bound does not hold for the other shards.
            Status::Partial if self.task == Task::Solve => outcome.bound = None,
            Status::Unsat if self.is_optimizing() => outcome.bound = None,
            _ => {}
        }
        Ok(outcome)
    }

    /// Fails if the verified solution in `outcome` contradicts a reported proof.
    fn check_consistency(&self, outcome: &Outcome<S>) -> Result<(), Error> {
        let contradiction = match (outcome.objective, outcome.bound) {
            (Some(objective), Some(bound)) if self.to_cost(Some(objective)) < self.to_cost(Some(bound)) => {
                format!("bound {bound}, but a verified solution has objective {objective}")
            }
            _ if outcome.reason.is_some() => "unsat, but a verified solution exists".to_owned(),
            _ => return Ok(()),
        };
        Err(Error::verification_failed(format!("engine {} reported {contradiction}", outcome.engine)))
    }
}

/// Caches the objective cutoff for branch and bound, and reloads it when the incumbent improves.
pub struct CutoffCache<'c, 'a, S> {
    context: &'c SearchContext<'a, S>,
    version: u64,
    max_cost: Value,
}

impl<S: Clone + Send + Sync + 'static> CutoffCache<'_, '_, S> {
    /// Whether `objective` is within the cutoff.
    #[inline]
    pub fn is_improving(&mut self, objective: Value) -> bool {
        let version = self.context.incumbent.version.load(Acquire);
        if version != self.version {
            self.version = version;
            self.max_cost = self.context.to_cost(self.context.objective_cutoff()).unwrap_or(Value::MAX);
        }
        self.context.to_cost(Some(objective)).is_none_or(|cost| cost <= self.max_cost)
    }
}
