//! Solves `color` and `gold` with a capacity for each color.
//!
//! The instance without the capacity is a relaxation: its optimum is a bound, and Kempe chain interchanges usually
//! balance its solution at no cost. The formula with the capacity closes any remaining gap.

use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::sat::SatEngine;
use crate::search::search_by_reduction;
use crate::{Problem, Status, Task};

/// Solves `problem`, of which `relaxed` lacks the capacity, in the end on `encoding`. `report_balanced` repairs and
/// reports a solution of `relaxed`.
pub(in crate::problems) fn solve_from_relaxation<P: Problem<Solution = Vec<usize>>>(
    problem: &P,
    relaxed: &P,
    encoding: &'static str,
    report_balanced: impl Fn(Vec<usize>, &SearchContext<Vec<usize>>) -> SearchResult,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    let outcome = context.solve_subproblem(relaxed, Task::Solve, |context| relaxed.search_native(context))?;
    if outcome.status == Status::Unsat {
        return Ok(SearchStatus::Exhausted);
    }
    if let Some(bound) = outcome.bound {
        return_if_decided!(context.report_bound(bound));
    }
    if let Some(colors) = outcome.solution {
        return_if_decided!(report_balanced(colors, context));
    }
    search_by_reduction(problem, SatEngine::CDCL, Some(encoding), &context.with_symmetry_breaking())
}
