//! The strategies of `native` and `auto` for a single puzzle.

use std::collections::BTreeSet;
use std::time::Duration;

use reductio_encodings::problems::sudoku::{ExactCover, Shape, Sudoku};

use super::algorithm_x::{AlgorithmX, probe_placements};
use super::batch;
use super::belief_propagation::BeliefPropagation;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, Strategy};
use crate::sat::SatEngine;
use crate::search::backtrack::{Backtrack, search_tree};
use crate::search::search_by_reduction;
use crate::{Status, Task};

type Context<'a> = SearchContext<'a, Vec<u8>>;

/// Steps of Algorithm X before probing and the portfolio start: one or two milliseconds.
const INITIAL_SEARCH_STEPS: u64 = 1000;

/// Minimum side at which belief propagation is faster than the complete algorithms.
const MIN_BELIEF_PROPAGATION_SIDE: usize = 16;

/// Iterations of belief propagation before a complete algorithm shares its thread. They solve most 25×25 grids.
const EXCLUSIVE_ITERATIONS: u32 = 1000;

/// The approximate time of one iteration of belief propagation, per placement.
const ITERATION_TIME_PER_PLACEMENT: Duration = Duration::from_nanos(10);

/// The number of nodes of Algorithm X that take about as long as one iteration of belief propagation.
const NODES_PER_ITERATION: u32 = 5;

/// The time share of the complete algorithm, relative to belief propagation, which solves most large grids first.
const COMPLETE_SEARCH_WEIGHT: f64 = 0.7;

/// Maximum number of solutions of a large grid that CDCL enumerates. With more, most of the search tree leads to
/// solutions, and clause learning does not help.
const MAX_CDCL_SOLUTIONS: u64 = 100;

/// Maximum iterations of belief propagation for reaching a solution limit, before CDCL enumerates instead.
const MAX_SAMPLING_ITERATIONS: u32 = 8 * EXCLUSIVE_ITERATIONS;

/// Runs the `native` engine, which uses no SAT solver.
pub(super) fn search_native(sudoku: &Sudoku, context: &Context) -> SearchResult {
    match context.task {
        _ if context.trace().is_some() => run_algorithm_x(sudoku, context),
        Task::Count { .. } if sudoku.shape == Shape::CLASSIC => batch::count_solutions(sudoku, context),
        Task::Solve if context.shard().is_none() && is_large(sudoku, context) => {
            solve_after_probing(sudoku, context, |residual| run_native_portfolio(residual, context))
        }
        _ => run_algorithm_x(sudoku, context),
    }
}

/// Runs the `auto` engine, which combines the native algorithms with CDCL.
pub(super) fn search_auto(sudoku: &Sudoku, context: &Context) -> SearchResult {
    match context.task {
        _ if context.shard().is_some() => search_native(sudoku, context),
        Task::Solve => solve_with_cdcl(sudoku, context),
        _ if is_large(sudoku, context) => enumerate_large_grid(sudoku, context),
        // Without clause learning, some unsatisfiable puzzles take minutes to exhaust.
        _ => match context.solve_subproblem(sudoku, Task::Solve, |context| solve_with_cdcl(sudoku, context))?.status {
            Status::Unsat => Ok(SearchStatus::Exhausted),
            _ => search_native(sudoku, context),
        },
    }
}

fn is_large(sudoku: &Sudoku, context: &Context) -> bool {
    sudoku.shape.side() >= context.threshold(MIN_BELIEF_PROPAGATION_SIDE)
}

/// Runs a short search and then probing. If neither decides `sudoku`, passes the residual puzzle to `solve_residual`.
fn solve_after_probing(
    sudoku: &Sudoku,
    context: &Context,
    solve_residual: impl FnOnce(&Sudoku) -> SearchResult,
) -> SearchResult {
    context.limits.check()?;
    let cover = ExactCover::new(sudoku);
    let mut state = AlgorithmX::new(sudoku, &cover);
    match state.find_first_solution(context.threshold(INITIAL_SEARCH_STEPS)) {
        Some(true) => context.report_solution(&state.to_solution()),
        Some(false) => Ok(SearchStatus::Exhausted),
        None => search_after_probing(sudoku, context, solve_residual),
    }
}

/// Fills in the cells that probing implies, and passes the puzzle to `search_residual` if it still has a blank.
fn search_after_probing(
    sudoku: &Sudoku,
    context: &Context,
    search_residual: impl FnOnce(&Sudoku) -> SearchResult,
) -> SearchResult {
    match probe_placements(sudoku, &context.limits)? {
        None => Ok(SearchStatus::Exhausted),
        Some(residual) if residual.givens.contains(&0) => search_residual(&residual),
        Some(solved) => context.report_solution(&solved.givens).map(SearchStatus::or_exhausted),
    }
}

/// Belief propagation and Algorithm X. Both are metered, so the result on one thread is reproducible.
fn run_native_portfolio(sudoku: &Sudoku, context: &Context) -> SearchResult {
    let cover = &ExactCover::new(sudoku);
    let node_time = estimate_iteration_time(cover) / NODES_PER_ITERATION;
    context.run_portfolio([
        Strategy::metered(1.0, |context| run_belief_propagation(sudoku, cover, context)),
        Strategy::metered(COMPLETE_SEARCH_WEIGHT, |context| {
            search_tree(AlgorithmX::new(sudoku, cover).with_meter(&context.limits, node_time), context)
        })
        .with_delay(get_complete_search_delay(cover, context)),
    ])
}

/// Solves by a short search, probing, and then CDCL, in a portfolio with belief propagation if the grid is large.
fn solve_with_cdcl(sudoku: &Sudoku, context: &Context) -> SearchResult {
    solve_after_probing(sudoku, context, |residual| {
        if !is_large(residual, context) {
            return run_cdcl(residual, context);
        }
        let cover = &ExactCover::new(residual);
        context.run_portfolio([
            Strategy::timed(1.0, |context| run_belief_propagation(residual, cover, context)),
            Strategy::timed(COMPLETE_SEARCH_WEIGHT, |context| run_cdcl(residual, context))
                .with_delay(get_complete_search_delay(cover, context)),
        ])
    })
}

/// Counts or lists the solutions of a large grid: with CDCL if few are requested or exist, and otherwise natively.
fn enumerate_large_grid(sudoku: &Sudoku, context: &Context) -> SearchResult {
    search_after_probing(sudoku, context, |residual| {
        let enumerate_by_cdcl = |context: &Context| run_cdcl(residual, context);
        let max_solutions = context.threshold(MAX_CDCL_SOLUTIONS).max(1);
        if let Some(limit) = context.task.limit().filter(|&limit| limit <= max_solutions) {
            return context
                .run_sequentially(&[&|context| sample_solutions(residual, limit, context), &enumerate_by_cdcl]);
        }
        match context.solve_subproblem(residual, Task::Count { limit: Some(max_solutions) }, enumerate_by_cdcl)?.status
        {
            Status::Complete => enumerate_by_cdcl(context),
            _ => search_native(residual, context),
        }
    })
}

/// Runs Algorithm X on the backtracking driver. Its solution order is the same on every machine.
fn run_algorithm_x(sudoku: &Sudoku, context: &Context) -> SearchResult {
    search_tree(AlgorithmX::new(sudoku, &ExactCover::new(sudoku)), context)
}

fn run_cdcl(sudoku: &Sudoku, context: &Context) -> SearchResult {
    search_by_reduction(sudoku, SatEngine::CDCL, None, context)
}

/// Iterates belief propagation until it finds a solution or a limit stops it.
fn run_belief_propagation(sudoku: &Sudoku, cover: &ExactCover, context: &Context) -> SearchResult {
    let mut propagation = BeliefPropagation::new(cover, &mut context.new_rng(0));
    let iteration_time = estimate_iteration_time(cover);
    while !propagation.run_iteration() {
        context.limits.charge_effort(iteration_time)?;
    }
    context.report_solution(&cover.build_grid(&sudoku.givens, propagation.likely_placements()))
}

/// Reports either `limit` distinct solutions, from restarts of belief propagation, or none.
fn sample_solutions(sudoku: &Sudoku, limit: u64, context: &Context) -> SearchResult {
    let (cover, mut rng, mut grids) = (ExactCover::new(sudoku), context.new_rng(0), BTreeSet::new());
    let mut propagation = BeliefPropagation::new(&cover, &mut rng);
    for _ in 0..context.threshold(MAX_SAMPLING_ITERATIONS) {
        context.limits.check()?;
        if !propagation.run_iteration() {
            continue;
        }
        if !grids.insert(cover.build_grid(&sudoku.givens, propagation.likely_placements())) {
            break;
        }
        if grids.len() as u64 == limit {
            return context.report_solutions(&Vec::from_iter(grids));
        }
        propagation = BeliefPropagation::new(&cover, &mut rng);
    }
    Ok(SearchStatus::Incomplete)
}

fn estimate_iteration_time(cover: &ExactCover) -> Duration {
    ITERATION_TIME_PER_PLACEMENT * cover.placements.len() as u32
}

fn get_complete_search_delay(cover: &ExactCover, context: &Context) -> Duration {
    estimate_iteration_time(cover) * context.threshold(EXCLUSIVE_ITERATIONS)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::super::random::generate_puzzle;
    use super::*;
    use crate::{Engine, Settings, Stop};

    #[test]
    fn every_threshold_choice_matches_backtracking() -> Result<(), Stop> {
        let rng = &mut rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let reference = Settings { threads: 1, ..Engine::Backtrack.into() };
        for seed in 0..120 {
            let shape = Shape::new(2, 2 + seed as usize % 2).unwrap();
            let mut sudoku = generate_puzzle(shape, shape.cell_count() * rng.random_range(20..40) / 100, rng);
            if rng.random_bool(0.3) {
                sudoku.givens[rng.random_range(0..shape.cell_count())] = 1;
            }
            for engine in [Engine::Native, Engine::Auto] {
                let threads = rng.random_range(1..=3);
                let settings = Settings { threads, threshold_override: Some(seed), ..engine.into() };
                let expected = crate::solve(&sudoku, &reference)?.status;
                assert_eq!(crate::solve(&sudoku, &settings)?.status, expected, "seed {seed}");
                for limit in [None, Some(2)] {
                    let expected = crate::count(&sudoku, limit, &reference)?.count;
                    assert_eq!(crate::count(&sudoku, limit, &settings)?.count, expected, "seed {seed}");
                }
            }
        }
        Ok(())
    }

    /// Belief propagation never terminates on an unsatisfiable puzzle, so Algorithm X must get its turn.
    #[test]
    fn native_portfolio_refutes_on_any_number_of_threads() -> Result<(), Stop> {
        let sudoku = Sudoku::new(Shape::new(2, 2).unwrap(), vec![1, 2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
        for threads in 1..=3 {
            let (settings, incumbent) = (Settings { threads, ..Engine::Native.into() }, Default::default());
            let context = SearchContext::new(&sudoku, Task::Solve, &settings, &Default::default(), &incumbent);
            assert_eq!(run_native_portfolio(&sudoku, &context)?, SearchStatus::Exhausted);
        }
        Ok(())
    }
}
