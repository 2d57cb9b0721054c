//! Frontier-based counting as a search strategy of the graph problems.

use crate::Graph;
use crate::graph::frontier::{CountQuery, Frontier};
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, StrategyFn};

/// Maximum frontier width, in vertices. Above it, the state table exceeds memory on nearly all benchmark graphs.
const MAX_FRONTIER_WIDTH: usize = 24;
/// The predicted work that takes about as long as enumerating one solution.
const WORK_PER_SOLUTION: f64 = 1e4;

/// Counts the solutions of `query`, or fails with a limit error if `graph` is too wide. The first shard does all work.
pub(super) fn count<S: Clone + Send + Sync + 'static>(
    graph: &Graph,
    query: CountQuery,
    context: &SearchContext<S>,
) -> SearchResult {
    let frontier = Frontier::new(graph, &context.limits)?;
    frontier.check_width(query)?;
    context.run_unpartitioned(|context| report_count(&frontier, query, context))
}

/// As [`count`], but runs `fallback` if `graph` is too wide, enumeration is predicted to be faster, or memory runs out.
/// Unlike [`SearchContext::run_sequentially`] on [`count`], this is sound for a shard.
pub(super) fn count_or<S: Clone + Send + Sync + 'static>(
    graph: &Graph,
    query: CountQuery,
    context: &SearchContext<S>,
    fallback: StrategyFn<S>,
) -> SearchResult {
    let frontier = Frontier::new(graph, &context.limits)?;
    let is_enumeration_faster =
        context.task.limit().is_some_and(|limit| WORK_PER_SOLUTION * (limit as f64) < frontier.predicted_work());
    let is_too_wide = frontier.width() > context.threshold(MAX_FRONTIER_WIDTH) || frontier.check_width(query).is_err();
    if is_enumeration_faster || is_too_wide {
        return fallback(context);
    }
    let count_natively = |context: &SearchContext<S>| {
        context.run_as_engine(EngineId::NATIVE, |context| report_count(&frontier, query, context))
    };
    context.run_unpartitioned(|context| context.run_sequentially(&[&count_natively, fallback]))
}

fn report_count<S: Clone + Send + Sync + 'static>(
    frontier: &Frontier,
    query: CountQuery,
    context: &SearchContext<S>,
) -> SearchResult {
    context.raise_statistic("width", frontier.width() as u64);
    context.report_count(frontier.count(query, &context.limits)?).map(SearchStatus::or_exhausted)
}
