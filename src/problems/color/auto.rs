//! Engine selection for `color` and `gold`.

use super::backtrack::{self, Palette};
use super::variants;
use crate::graph::frontier::CountQuery;
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::problems::frontier_count;
use crate::sat::SatEngine;
use crate::search::{core_guided, search_by_reduction};
use crate::{Graph, Problem, Status, Stop, Task};

/// Up to this many vertices, backtracking enumerates colorings faster than a solver with blocking clauses.
const MAX_BACKTRACKING_VERTICES: usize = 64;

/// The engine `auto`. `query` is the equivalent frontier count, and CDCL enumerates on `encoding`.
pub(in crate::problems) fn search<P: Problem<Solution = Vec<usize>>>(
    problem: &P,
    graph: &Graph,
    palette: Palette,
    query: Option<CountQuery>,
    encoding: &'static str,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    let search_native = |context: &SearchContext<Vec<usize>>| {
        context.run_as_engine(EngineId::NATIVE, |context| problem.search_native(context))
    };
    let enumerate = |context: &SearchContext<Vec<usize>>| {
        // An enumeration can take far longer than the native engine to refute an instance. After an optimization the
        // incumbent is already a solution.
        let mut solution = context.best_solution().filter(|colors| problem.verify_and_evaluate(colors).is_ok());
        if solution.is_none() {
            let outcome = context.solve_subproblem(problem, Task::Solve, search_native)?;
            if outcome.status == Status::Unsat {
                return context.run_as_engine(EngineId::NATIVE, |_| Ok(SearchStatus::Exhausted));
            }
            solution = outcome.solution;
        }
        let is_small = graph.len() <= context.threshold(MAX_BACKTRACKING_VERTICES);
        if let Some(colors) = solution.filter(|_| !is_small && context.shard().is_none()) {
            let report_variants =
                |context: &SearchContext<_>| variants::report_variants(graph, palette, colors, context);
            return_if_decided!(context.run_as_engine(EngineId::NATIVE, report_variants));
        }
        if is_small {
            problem.search_backtrack(context)
        } else {
            search_by_reduction(problem, core_guided::INCREMENTAL_SOLVER, Some(encoding), context)
        }
    };
    match (context.task, query) {
        // A formula can be partitioned into shards, but the native search cannot.
        (Task::Solve, _) if context.shard().is_some() => {
            search_by_reduction(problem, SatEngine::CDCL, None, &context.with_symmetry_breaking())
        }
        (Task::Solve, _) => search_native(context),
        (Task::Count { .. }, Some(query)) => frontier_count::count_or(graph, query, context, &enumerate),
        _ => enumerate(context),
    }
}

/// The engine `native` for the task `count`.
pub(in crate::problems) fn count_natively(
    graph: &Graph,
    palette: Palette,
    query: CountQuery,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    if palette.restrictions.max_per_color.is_none() && palette.weights.is_none() {
        return frontier_count::count(graph, query, context);
    }
    // The counters for a capacity or for large weights may exceed a state even if the graph is narrow.
    frontier_count::count_or(graph, query, context, &|context| backtrack::search(graph, palette, context))
}

/// The error of both native engines for the task `list`.
pub(in crate::problems) fn unsupported_list_error() -> Stop {
    Stop::usage("the native engine solves and counts, but does not list").with_hint("engine", "auto or backtrack")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::color::Color;
    use crate::search::Reduced;
    use crate::{Rules, Settings, Violation};

    /// A coloring problem whose native engine never decides.
    struct IncompleteNative(Color);

    impl Rules for IncompleteNative {
        type Solution = Vec<usize>;

        fn verify(&self, colors: &Vec<usize>) -> Result<(), Violation> {
            self.0.verify(colors)
        }
    }

    impl Problem for IncompleteNative {
        fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
            self.0.reduction(encoding)
        }

        fn search_backtrack(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
            self.0.search_backtrack(context)
        }

        fn search_native(&self, _: &SearchContext<Vec<usize>>) -> SearchResult {
            Ok(SearchStatus::Incomplete)
        }

        fn search_auto(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
            search(self, &self.0.graph, self.0.get_palette(), None, "direct", context)
        }
    }

    #[test]
    fn unknown_subproblem_is_not_treated_as_unsatisfiable() {
        let triangle = IncompleteNative(Color::new(Graph::new(3, &[(0, 1), (1, 2), (2, 0)], false), Some(3)));
        let outcome = crate::count(&triangle, None, &Settings::default()).unwrap();
        assert_eq!((outcome.status, outcome.count), (Status::Complete, Some(6_u32.into())));
    }
}
