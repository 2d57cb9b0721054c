//! Problems whose solutions can be generated in order, in constant memory.

use num_bigint::BigUint;

use crate::Task;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::search::backtrack::{self, Backtrack};

/// The approximate number of integers in one batch of solutions: half of an L1 cache.
const BATCH_INTEGERS: usize = 2048;

/// A position in an ordered list of solutions.
pub(crate) trait Cursor {
    /// The solution at this position.
    fn current(&self) -> &Vec<usize>;

    /// Moves to the next solution, and returns whether there is one.
    fn advance(&mut self) -> bool;
}

/// The solutions from `start` on.
pub(crate) fn iterate(start: Option<impl Cursor>) -> impl Iterator<Item = Vec<usize>> {
    let mut cursor = start;
    std::iter::from_fn(move || {
        let solution = cursor.as_ref()?.current().clone();
        cursor.take_if(|cursor| !cursor.advance());
        Some(solution)
    })
}

/// Counts with the closed form `count_solutions`, and solves or lists from `start`. A shard's list partitions the
/// search tree below `root` instead.
pub(crate) fn search_by_generation(
    start: Option<impl Cursor>,
    count_solutions: impl FnOnce() -> BigUint,
    root: impl Backtrack<Solution = Vec<usize>>,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    match (context.task, start) {
        (_, None) => Ok(SearchStatus::Exhausted),
        (Task::Count { .. }, _) => context.report_count(count_solutions()).map(SearchStatus::or_exhausted),
        (Task::List { .. }, _) if context.shard().is_some() => backtrack::search_tree(root, context),
        (Task::List { .. }, Some(cursor)) => list_solutions(cursor, context),
        (Task::Solve, Some(cursor)) => context.report_solution(cursor.current()),
    }
}

fn list_solutions(mut cursor: impl Cursor, context: &SearchContext<Vec<usize>>) -> SearchResult {
    let mut batch = vec![Vec::new(); (BATCH_INTEGERS / cursor.current().len().max(16)).max(1)];
    loop {
        for (index, solution) in batch.iter_mut().enumerate() {
            solution.clone_from(cursor.current());
            if !cursor.advance() {
                return context.report_solutions(&batch[..=index]).map(SearchStatus::or_exhausted);
            }
        }
        return_if_decided!(context.report_solutions(&batch));
        context.limits.check()?;
    }
}
