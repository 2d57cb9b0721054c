//! The `native` and `auto` engines: a pipeline of methods in order of increasing cost.

use std::time::Duration;

use super::alternating::{find_two_factor, violates_hall_condition};
use super::backtrack::PrunedPathSearch;
use super::branch_decomposition::build_decomposition;
use super::cycle_reduction::{CycleReduction, MIN_VERTEX_COUNT};
use super::dynamic_programming::{TableResult, compute_tables};
use super::kernel::solve_kernel;
use super::obstructions::{ObstructionCheck, find_obstruction};
use super::patching::Patcher;
use super::{HamiltonInstance, Shape, VertexFormatter};
use crate::graph::frontier::CountQuery;
use crate::job::EngineId;
use crate::portfolio::{SearchResult, SearchStatus, Strategy, StrategyFn};
use crate::problems::baselines::run_with_baselines;
use crate::problems::frontier_count;
use crate::problems::paths::PathContext;
use crate::problems::paths::backtrack::PartialPath;
use crate::sat::SatEngine;
use crate::search::{backtrack, search_by_reduction};
use crate::{Problem, Task};

/// Stall limit of [`Patcher::patch_cycles`] on the initial 2-factor, in steps per arc. It suffices for random graphs
/// of any size, and costs a few milliseconds on a Flinders graph, where patching fails.
const INITIAL_STALL_SWEEPS: u64 = 60;
/// The same limit on each model of the kernel. More did not help on Flinders graphs.
const MODEL_STALL_SWEEPS: u64 = 4;
/// Up to this many vertices, pruned backtracking finishes quickly even if solutions are rare.
const MAX_UNHINTED_VERTICES: usize = 50;
/// Above this many vertices, enumeration never leaves the subtree of its first solution, so threads do not help.
const MAX_PARALLEL_VERTICES: usize = 200;
/// Memory for each vertex of the reduced graph, from the peak on large grids.
const BYTES_PER_VERTEX: u64 = 50;
/// Memory for each arc, from the same measurement.
const BYTES_PER_ARC: u64 = 16;
/// Time share of the `merge` encoding relative to the tables and the kernel, which solve more Flinders graphs.
const MERGE_WEIGHT: f64 = 0.05;
/// Time for which the tables and the kernel run alone on one thread. It suffices for narrow graphs.
const MERGE_DELAY: Duration = Duration::from_millis(500);

/// The `native` engine.
pub(in crate::problems) fn run_native(
    instance: &HamiltonInstance,
    format_vertex: VertexFormatter,
    context: &PathContext,
) -> SearchResult {
    if context.task != Task::Solve {
        let backtrack = |context: &PathContext| backtrack::search_tree(PrunedPathSearch::new(instance, &[]), context);
        return enumerate_solutions(instance, format_vertex, context, &backtrack);
    }
    context.run_unpartitioned(|context| {
        solve_in_stages(instance, format_vertex, context, |reduction| solve_by_decomposition(reduction, context))
    })
}

/// The `auto` engine, for a `problem` that is equivalent to `instance`.
pub(in crate::problems) fn run_auto(
    problem: &impl Problem<Solution = Vec<usize>>,
    instance: &HamiltonInstance,
    format_vertex: VertexFormatter,
    context: &PathContext,
) -> SearchResult {
    let run_cegar = |context: &PathContext| search_by_reduction(problem, SatEngine::CDCL, None, context);
    if context.task != Task::Solve {
        return enumerate_solutions(instance, format_vertex, context, &run_cegar);
    }
    context.run_as_engine(EngineId::NATIVE, |context| {
        solve_in_stages(instance, format_vertex, context, |reduction| match context.shard() {
            Some(_) => run_cegar(context),
            // The reduction has a share of its own.
            None => run_with_baselines(problem, usize::MAX, context, |context| {
                context.run_portfolio([
                    Strategy::timed(1.0, |context| solve_by_decomposition(reduction, context)),
                    Strategy::timed(MERGE_WEIGHT, run_cegar).with_delay(MERGE_DELAY),
                ])
            }),
        })
    })
}

/// Counts or lists. `fallback` enumerates a large graph on which patching fails, which indicates rare solutions.
fn enumerate_solutions(
    instance: &HamiltonInstance,
    format_vertex: VertexFormatter,
    context: &PathContext,
    fallback: StrategyFn<Vec<usize>>,
) -> SearchResult {
    if let Some(reason) = find_obstruction(instance, format_vertex, &context.limits)? {
        return context.run_as_engine(EngineId::NATIVE, |context| context.report_unsat(reason));
    }
    let enumerate = |context: &PathContext| {
        let hint = if instance.graph.len() <= context.threshold(MAX_UNHINTED_VERTICES) {
            Some(Vec::new())
        } else if context.shard().is_some() {
            // A hint changes the order of the choices, on which all shards must agree.
            None
        } else {
            let find_hint = |context: &PathContext| {
                solve_in_stages(instance, format_vertex, context, |_| Ok(SearchStatus::Incomplete))
            };
            context.solve_subproblem(instance, Task::Solve, find_hint)?.solution
        };
        let Some(hint) = hint else { return fallback(context) };
        let mut context = context.clone();
        if instance.graph.len() > context.threshold(MAX_PARALLEL_VERTICES) {
            context.engine.threads = 1;
        }
        let root = PrunedPathSearch::new(instance, &hint);
        context.run_as_engine(EngineId::NATIVE, |context| backtrack::search_tree(root, context))
    };
    if !matches!(context.task, Task::Count { .. }) {
        return enumerate(context);
    }
    match (instance.fixed_subgraph(), instance.shape) {
        (None, Shape::Path { from, to }) => {
            frontier_count::count_or(&instance.graph, CountQuery::HamiltonPaths { from, to }, context, &enumerate)
        }
        (None, Shape::Cycle { .. }) => {
            frontier_count::count_or(&instance.graph, CountQuery::HamiltonCycles, context, &enumerate)
        }
        (Some(_), _) if instance.graph.len() < MIN_VERTEX_COUNT => enumerate(context),
        (Some(_), _) => frontier_count::count_or(
            CycleReduction::new(instance).graph(),
            CountQuery::HamiltonCycles,
            context,
            &enumerate,
        ),
    }
}

/// Runs the near-linear stages, and then `final_stage` if they do not decide the instance.
fn solve_in_stages(
    instance: &HamiltonInstance,
    format_vertex: VertexFormatter,
    context: &PathContext,
    final_stage: impl FnOnce(&CycleReduction) -> SearchResult,
) -> SearchResult {
    let (graph, limits) = (&instance.graph, &context.limits);
    if graph.len() < MIN_VERTEX_COUNT {
        return backtrack::search_tree(PartialPath::new(instance), context);
    }
    let reduced_vertex_count = graph.len() as u64 * if graph.is_directed() { 3 } else { 1 };
    let bytes = reduced_vertex_count * BYTES_PER_VERTEX + graph.arc_count() as u64 * BYTES_PER_ARC;
    limits.check_memory(bytes, "the search")?;
    let mut check = ObstructionCheck::new(instance, format_vertex, limits);
    if let Some(reason) = check.find_endpoint_obstruction()? {
        return context.report_unsat(reason);
    }
    let reduction = CycleReduction::with_endpoints(instance, &check.endpoints);
    let mut factor = find_two_factor(reduction.graph(), limits)?;
    if let Ok(factor) = &mut factor
        && let stall_sweeps @ 1.. = context.threshold(INITIAL_STALL_SWEEPS)
        && Patcher::new(reduction.graph(), context.new_rng(0), limits).patch_cycles(factor, stall_sweeps)?.len() == 1
    {
        return context.report_solution(&reduction.decode_cycle(factor));
    }
    if let Some(reason) = check.find_toughness_violation()? {
        return context.report_unsat(reason);
    }
    if factor.is_err() && violates_hall_condition(reduction.graph(), limits)? {
        return context.report_unsat("a set of vertices has too few neighbors to give each of them two edges");
    }
    final_stage(&reduction)
}

/// The complete method: tables for the narrow regions of the graph, and CEGAR on the remaining kernel.
fn solve_by_decomposition(reduction: &CycleReduction, context: &PathContext) -> SearchResult {
    let graph = reduction.graph();
    let cycle = match compute_tables(graph, build_decomposition(graph, &context.limits)?, context)? {
        TableResult::Cycle(cycle) => Some(cycle),
        TableResult::NoCycle => None,
        TableResult::Partial(tables) => {
            let mut patcher = Patcher::new(graph, context.new_rng(1), &context.limits);
            solve_kernel(graph, &tables, context, |factor| patcher.patch_cycles(factor, MODEL_STALL_SWEEPS))?
        }
    };
    cycle.map_or(Ok(SearchStatus::Exhausted), |cycle| context.report_solution(&reduction.decode_cycle(&cycle)))
}
