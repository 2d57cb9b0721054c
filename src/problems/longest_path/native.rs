//! The `native` engine for the longest path, and the portfolio of `auto`.

use std::time::Duration;

use super::acyclic::{find_longest_acyclic_path, find_longest_forest_path};
use super::backtrack::BoundedPath;
use super::block_bound::BlockBound;
use super::{LongestPathProblem, branch_and_cut, greedy};
use crate::graph::frontier::Frontier;
use crate::job::EngineId;
use crate::portfolio::{SearchResult, SearchStatus, Strategy, return_if_decided};
use crate::problems::paths::backtrack::PartialPath;
use crate::problems::paths::guided::GuidedPath;
use crate::problems::paths::traversal::{find_shortest_path, find_topological_order};
use crate::problems::paths::{PathContext, PathInstance, Paths};
use crate::search::backtrack::{self, Backtrack};
use crate::search::{core_guided, search_by_reduction};
use crate::{Stop, Task, Value};

/// Maximum predicted work of the frontier method: that of a 14×14 grid with both endpoints set, whose backpointers
/// take a few gigabytes.
const MAX_FRONTIER_WORK: f64 = 2e9;
/// The measured factor by which each free endpoint multiplies the number of frontier states.
const WORK_FACTOR_PER_FREE_ENDPOINT: f64 = 4.0;
/// The head start of MaxSAT over the frontier method for each unit of predicted work: about a quarter of its time.
/// A head start below the minimum of [`HEAD_START_SECONDS`] is skipped.
const MAXSAT_SECONDS_PER_WORK: f64 = 2e-9;
/// Branch and bound often meets its bound within a few descents. Its head start is this time for each pair of a
/// vertex and an arc, clamped to [`HEAD_START_SECONDS`].
const HEAD_START_SECONDS_PER_STEP: f64 = 1e-7;
const HEAD_START_SECONDS: (f64, f64) = (0.03, 3.0);
/// Time share of branch and bound relative to MaxSAT. It rarely wins after its head start.
const BRANCH_AND_BOUND_WEIGHT: f64 = 0.05;
/// Time share of branch and cut relative to MaxSAT, without and with weights. Its bound is far stronger with weights.
const BRANCH_AND_CUT_WEIGHTS: [f64; 2] = [0.1, 4.0];
/// Up to this many vertices, branch and bound is quick on any graph.
const MAX_BRANCH_AND_BOUND_VERTICES: usize = 10;
/// With more arcs, neither the head start nor MaxSAT makes progress.
const MAX_PORTFOLIO_ARCS: usize = 50_000;

/// The `native` engine.
pub(super) fn run_native(paths: &Paths, context: &PathContext) -> SearchResult {
    return_if_decided!(presolve(paths, context));
    let search = |context: &PathContext| match prefers_branch_and_cut(paths, context) {
        true => branch_and_cut::search(paths, context),
        false => run_branch_and_bound(paths, context),
    };
    let Some((frontier, _)) = plan_frontier(paths, context)? else { return search(context) };
    context.run_unpartitioned(|context| {
        context.run_sequentially(&[&|context| run_frontier_method(&frontier, paths, context), &search])
    })
}

/// Whether branch and cut is likely to beat branch and bound. It solves an LP for each path that it counts, so it
/// counts only the optimal paths, of which a weighted graph has few.
fn prefers_branch_and_cut(paths: &Paths, context: &PathContext) -> bool {
    let is_enumerating_optima = context.best_bound().is_some() && context.best_bound() == context.objective_cutoff();
    paths.graph.is_weighted()
        && paths.graph.len() > context.threshold(MAX_BRANCH_AND_BOUND_VERTICES)
        && branch_and_cut::is_applicable(&paths.graph)
        && context.shard().is_none()
        && (context.task == Task::Solve || is_enumerating_optima)
}

/// The `auto` engine. On one thread, branch and bound starts first, then branch and cut and core-guided MaxSAT, then
/// the frontier method.
pub(super) fn run_auto(problem: &LongestPathProblem, context: &PathContext) -> SearchResult {
    let (paths, graph) = (&problem.instance.paths, problem.instance.graph());
    if context.task != Task::Solve
        || context.shard().is_some()
        || graph.arc_count() > context.threshold(MAX_PORTFOLIO_ARCS)
    {
        return context.run_as_engine(EngineId::NATIVE, |context| run_native(paths, context));
    }
    return_if_decided!(context.run_as_engine(EngineId::NATIVE, |context| presolve(paths, context)));

    let head_start = HEAD_START_SECONDS_PER_STEP * graph.len() as f64 * graph.arc_count() as f64;
    let head_start = head_start.clamp(HEAD_START_SECONDS.0, HEAD_START_SECONDS.1);
    let head_start = head_start.min(context.threshold(head_start));
    // On a weighted graph the delay passes at the pace of branch and cut.
    let is_cutting_first = graph.is_weighted() && branch_and_cut::is_applicable(graph);
    let delay = Duration::from_secs_f64(if is_cutting_first {
        HEAD_START_SECONDS.0.min(head_start) / BRANCH_AND_CUT_WEIGHTS[1]
    } else {
        head_start / BRANCH_AND_BOUND_WEIGHT
    });
    let branch_and_bound =
        |context: &PathContext| context.run_as_engine(EngineId::NATIVE, |context| run_branch_and_bound(paths, context));
    // Being metered, this strategy is suspended only once: between choosing the vertex order and using it.
    let frontier_method = |context: &PathContext| {
        let Some((frontier, work)) = plan_frontier(paths, context)? else { return Ok(SearchStatus::Incomplete) };
        let maxsat_head_start = MAXSAT_SECONDS_PER_WORK * work;
        if maxsat_head_start >= HEAD_START_SECONDS.0 {
            context.limits.charge_effort(Duration::from_secs_f64(maxsat_head_start))?;
        }
        context.run_as_engine(EngineId::NATIVE, |context| run_frontier_method(&frontier, paths, context))
    };
    let maxsat = |context: &PathContext| search_by_reduction(problem, core_guided::INCREMENTAL_SOLVER, None, context);
    let cutting_planes = |context: &PathContext| match branch_and_cut::is_applicable(graph) {
        true => context.run_as_engine(EngineId::NATIVE, |context| branch_and_cut::search(paths, context)),
        false => Ok(SearchStatus::Incomplete),
    };
    // With weights, branch and bound rarely meets its bound, so its head start does not delay branch and cut.
    let cutting_planes = Strategy::timed(BRANCH_AND_CUT_WEIGHTS[usize::from(graph.is_weighted())], cutting_planes)
        .with_delay(if graph.is_weighted() { Duration::ZERO } else { delay });
    context.run_portfolio([
        Strategy::timed(BRANCH_AND_BOUND_WEIGHT, branch_and_bound),
        Strategy::metered(1.0, frontier_method).with_delay(delay),
        Strategy::timed(1.0, maxsat).with_delay(delay),
        cutting_planes,
    ])
}

/// Solves a DAG or a forest in linear time. For any other graph, reports a greedy path and the root bounds.
fn presolve(paths: &Paths, context: &PathContext) -> SearchResult {
    if context.task != Task::Solve {
        return Ok(SearchStatus::Incomplete);
    }
    if let Some(order) = find_topological_order(&paths.graph) {
        let Some(path) = find_longest_acyclic_path(paths, &order) else { return Ok(SearchStatus::Exhausted) };
        return context.report_if_improving(&path).map(SearchStatus::or_exhausted);
    }
    let Some(shortest_path) = find_shortest_path(paths) else { return Ok(SearchStatus::Exhausted) };
    if let Some(path) = find_longest_forest_path(paths) {
        return context.report_if_improving(&path).map(SearchStatus::or_exhausted);
    }
    let report_bound =
        |bound: Option<Value>| bound.map_or(Ok(SearchStatus::Incomplete), |bound| context.report_bound(bound));
    return_if_decided!(report_bound(BoundedPath::new(paths).objective_bound()));
    for path in greedy::find_greedy_path(paths, &context.limits)?.into_iter().chain([shortest_path]) {
        return_if_decided!(context.report_if_improving(&greedy::insert_detours(&paths.graph, path, &context.limits)?));
    }
    if paths.from.is_none() {
        return Ok(SearchStatus::Incomplete);
    }
    let undirected = paths.graph.to_undirected();
    let mut at_start = GuidedPath::new(PartialPath::new(paths), BlockBound::new(&undirected));
    at_start.apply(0);
    report_bound(at_start.objective_bound())
}

/// The vertex order of the frontier method and its predicted work, if the method is feasible and supports the task.
fn plan_frontier<'a>(paths: &'a Paths, context: &PathContext) -> Result<Option<(Frontier<'a>, f64)>, Stop> {
    if matches!(context.task, Task::List { .. }) {
        return Ok(None);
    }
    let frontier = Frontier::new(&paths.graph, &context.limits)?;
    let free_endpoints = [paths.from, paths.to].into_iter().filter(Option::is_none);
    let work = free_endpoints.fold(frontier.predicted_work(), |work, _| work * WORK_FACTOR_PER_FREE_ENDPOINT);
    Ok((work <= context.threshold(MAX_FRONTIER_WORK)).then_some((frontier, work)))
}

fn run_frontier_method(frontier: &Frontier, paths: &Paths, context: &PathContext) -> SearchResult {
    context.raise_statistic("width", frontier.width() as u64);
    let Some(optimum) = frontier.find_max_weight_paths(paths.from, paths.to, &context.limits)? else {
        return Ok(SearchStatus::Exhausted);
    };
    match context.objective_cutoff() {
        _ if context.task == Task::Solve => context.report_if_improving(&optimum.path).map(SearchStatus::or_exhausted),
        Some(cutoff) if cutoff > optimum.weight => Ok(SearchStatus::Exhausted),
        Some(cutoff) if cutoff == optimum.weight => context.report_count(optimum.count).map(SearchStatus::or_exhausted),
        // The count includes suboptimal paths, which the frontier method discards.
        _ => Ok(SearchStatus::Incomplete),
    }
}

pub(super) fn run_branch_and_bound(paths: &Paths, context: &PathContext) -> SearchResult {
    let undirected = paths.graph.to_undirected();
    backtrack::search_tree(GuidedPath::new(PartialPath::new(paths), BlockBound::new(&undirected)), context)
}
