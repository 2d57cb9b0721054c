//! The native algorithms for N queens, and the selection among them.

mod disjoint_pairs;
mod forward_checking;
mod local_search;
mod meet_in_the_middle;
mod residual_board;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use disjoint_pairs::InstructionSet;
use meet_in_the_middle::MeetInTheMiddle;
pub(super) use residual_board::ResidualBoard;

use super::Queens;
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult};
use crate::{Problem, Task};

/// Minimum number of empty rows for local search. Below it, forward checking is equally fast.
const MIN_LOCAL_SEARCH_ROWS: usize = 20;
/// Above this many empty rows, forward checking sometimes thrashes before its first solution.
const MAX_FORWARD_CHECKING_ROWS: usize = 30;
/// Minimum average number of safe squares per empty row at which meet-in-the-middle counting is faster.
const MIN_SAFE_SQUARES_PER_ROW: usize = 7;
/// Up to this solution limit, forward checking finishes before the first tile of a large board is counted.
const MAX_SMALL_LIMIT: u64 = 100_000;
/// Maximum size that `auto` lists by backtracking, which is lexicographic and starts within milliseconds.
const MAX_LEXICOGRAPHIC_SIZE: usize = 20;

/// Runs the `native` engine.
pub(super) fn search_native(queens: &Queens, context: &SearchContext<Vec<usize>>) -> SearchResult {
    let residual = &match ResidualBoard::new(queens.size, &queens.placed) {
        Ok(residual) => residual,
        Err(reason) => return context.report_unsat(reason),
    };
    let run_complete_search = |context: &SearchContext<_>| forward_checking::search(residual, context);
    let run_local_search_first = |solution_count| {
        context.run_sequentially(&[
            &|context| local_search::search(residual, solution_count, context),
            &run_complete_search,
        ])
    };
    let small_limit = context.task.limit().filter(|&limit| limit <= context.threshold(MAX_SMALL_LIMIT));
    // A swap needs two queens.
    let (empty_rows, can_swap) = (residual.rows.len(), residual.rows.len() >= 2);
    let may_thrash = empty_rows > context.threshold(MAX_FORWARD_CHECKING_ROWS);
    match (context.task, small_limit) {
        (Task::Solve, _) if queens.placed.is_empty() && queens.size > 3 => {
            context.report_solution(&construct_solution(queens.size))
        }
        (Task::Solve, _) if can_swap && empty_rows >= context.threshold(MIN_LOCAL_SEARCH_ROWS) => {
            run_local_search_first(1)
        }
        (_, Some(limit)) if can_swap && may_thrash && context.shard().is_none() => run_local_search_first(limit),
        (Task::Count { .. }, None) => match build_counter(residual, context.threshold(MIN_SAFE_SQUARES_PER_ROW)) {
            Some(counter) => counter.count_solutions(InstructionSet::detect_fastest(), context),
            None => run_complete_search(context),
        },
        _ => run_complete_search(context),
    }
}

/// Runs the `auto` engine: `native`, which is faster than every SAT engine, except for lists in lexicographic order.
pub(super) fn search_auto(queens: &Queens, context: &SearchContext<Vec<usize>>) -> SearchResult {
    if matches!(context.task, Task::List { .. }) && queens.size <= context.threshold(MAX_LEXICOGRAPHIC_SIZE) {
        return queens.search_backtrack(context);
    }
    context.run_as_engine(EngineId::NATIVE, |context| search_native(queens, context))
}

/// Returns a meet-in-the-middle counter, unless the board is too large or has too few safe squares for it.
fn build_counter(residual: &ResidualBoard, min_safe_squares_per_row: usize) -> Option<MeetInTheMiddle> {
    let (rows, columns) = (&residual.rows, &residual.columns);
    let safe_squares = rows.iter().cartesian_product(columns).filter(|&(&row, &column)| residual.is_safe(row, column));
    if rows.len() > meet_in_the_middle::MAX_ROWS || safe_squares.count() < min_safe_squares_per_row * rows.len() {
        return None;
    }
    MeetInTheMiddle::new(residual)
}

/// Returns the closed-form solution for `size >= 4`: the odd columns in order, then the even columns, with a correction
/// if `size % 6` is 2 or 3.
fn construct_solution(size: usize) -> Vec<usize> {
    let mut columns = (1..size).step_by(2).chain((0..size).step_by(2)).collect_vec();
    let (odd, even) = columns.split_at_mut(size / 2);
    match size % 6 {
        2 => {
            even.swap(0, 1);
            even[2..].rotate_left(1);
        }
        3 => {
            odd.rotate_left(1);
            even.rotate_left(2);
        }
        _ => {}
    }
    columns
}
