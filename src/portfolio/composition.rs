//! Sequential composition of strategies: attribution, fallbacks, timeouts and subproblems.

use std::time::{Duration, Instant};

use super::{Incumbent, SearchContext, SearchResult, SearchStatus};
use crate::job::EngineId;
use crate::limits::lock;
use crate::{ErrorKind, Outcome, Rules, Status, Stop, Task};

/// A borrowed strategy.
pub(crate) type StrategyFn<'f, S> = &'f (dyn Fn(&SearchContext<S>) -> SearchResult + Sync);

impl<S: Clone + Send + Sync + 'static> SearchContext<'_, S> {
    /// Runs `strategy` as the engine `id`, to which the outcome is attributed if the strategy decides the task.
    pub fn run_as_engine(
        &self,
        id: EngineId,
        strategy: impl FnOnce(&SearchContext<S>) -> SearchResult,
    ) -> SearchResult {
        let mut context = self.clone();
        context.engine.id = id;
        context.attribute_outcome(false);
        let result = strategy(&context);
        if result.as_ref().is_ok_and(|status| status.is_decided()) {
            context.attribute_outcome(true);
        }
        result
    }

    fn attribute_outcome(&self, is_final: bool) {
        let mut state = lock(&self.incumbent.state);
        let is_provisional = self.is_primary && (state.solution.is_none() || self.task != Task::Solve);
        if !state.is_engine_final && (is_final || is_provisional) {
            (state.engine, state.is_engine_final) = (self.id, is_final);
        }
    }

    /// Runs each of `strategies` if the previous one was incomplete or exceeded a size limit.
    /// A count or a list does not fall back once it has reported a solution, which would be reported twice.
    pub fn run_sequentially(&self, strategies: &[StrategyFn<S>]) -> SearchResult {
        self.run_until_decided(strategies.iter().map(|strategy| strategy(self)))
    }

    /// Evaluates the lazy `results` until one permits no fallback.
    pub(super) fn run_until_decided(&self, results: impl Iterator<Item = SearchResult>) -> SearchResult {
        let mut last_result = Ok(SearchStatus::Incomplete);
        for result in results {
            if !permits_fallback(&result) || self.has_counted() {
                return result;
            }
            last_result = result;
        }
        last_result
    }

    /// Runs `strategy`, which is incomplete if `timeout` expires before the context's own limits do.
    pub fn run_with_timeout(
        &self,
        timeout: Duration,
        strategy: impl FnOnce(&SearchContext<S>) -> SearchResult,
    ) -> SearchResult {
        let mut context = self.clone();
        context.engine.limits = self.limits.with_timeout(Instant::now(), Some(timeout));
        match strategy(&context) {
            Err(Stop::Timeout) => self.limits.check().map(|()| self.status()),
            result => result,
        }
    }

    /// Runs `strategy` on `task` for the instance `rules`, unsharded, with this context's settings and limits and an
    /// incumbent of its own. The status is [`Status::Unknown`] only if the strategy was incomplete.
    pub fn solve_subproblem<T: Clone + Send + Sync + 'static>(
        &self,
        rules: &dyn Rules<Solution = T>,
        task: Task,
        strategy: impl FnOnce(&SearchContext<T>) -> SearchResult,
    ) -> Result<Outcome<T>, Stop> {
        let incumbent = Incumbent::default();
        let context = SearchContext::from_engine(rules, task, self.engine.clone(), &incumbent);
        let outcome = context.build_outcome(strategy(&context))?;
        if outcome.status == Status::Unknown {
            self.limits.check()?;
        }
        Ok(outcome)
    }

    fn has_counted(&self) -> bool {
        lock(&self.incumbent.state).count.as_ref().is_some_and(|count| count.bits() > 0)
    }
}

/// Whether another strategy may still decide the task after `result`.
pub(super) fn permits_fallback(result: &SearchResult) -> bool {
    match result {
        Ok(status) => !status.is_decided(),
        Err(stop) => stop.error_kind() == Some(ErrorKind::Limit),
    }
}
