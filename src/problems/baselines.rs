//! Gives a problem's backtracker and its plain reduction a small share of `auto`.
//!
//! A specialized algorithm can be exponentially slower than a plain one on an unusual instance. With a fixed share,
//! `auto` is at most a constant factor slower than either baseline.

use std::time::Duration;

use crate::portfolio::{SearchContext, SearchResult, SearchStatus, Strategy};
use crate::sat::SatEngine;
use crate::search::search_by_reduction;
use crate::{Engine, ErrorKind, Problem, Task};

/// The time share of each baseline, relative to the specialized algorithm. Together they cost it about 4%.
const BASELINE_WEIGHT: f64 = 0.02;
/// The time for which the specialized algorithm runs alone. Most instances need less.
const BASELINE_DELAY: Duration = Duration::from_millis(50);
/// A larger formula would take more memory than the specialized algorithm, and its share would go to encoding.
const MAX_BASELINE_CLAUSES: usize = 500_000;

/// Runs `specialized`, on all threads. If the engine is `auto` and the task is to solve, it shares its time with the
/// baselines of `problem`, whose default encoding has about `clause_count` clauses.
pub(super) fn run_with_baselines<P: Problem>(
    problem: &P,
    clause_count: usize,
    context: &SearchContext<P::Solution>,
    specialized: impl FnOnce(&SearchContext<P::Solution>) -> SearchResult + Send,
) -> SearchResult {
    if context.settings.engine != Engine::Auto || context.task != Task::Solve || context.shard().is_some() {
        return specialized(context);
    }
    let thread_count = context.threads;
    let run_specialized = |context: &SearchContext<P::Solution>| {
        let mut context = context.clone();
        context.engine.threads = thread_count;
        specialized(&context)
    };
    // Every thread of the specialized algorithm charges its time slices.
    let (weight, delay) = (BASELINE_WEIGHT / thread_count as f64, context.threshold(BASELINE_DELAY.as_micros() as u64));
    let delay = Duration::from_micros(delay);
    let mut strategies = vec![
        Strategy::timed(1.0, run_specialized),
        Strategy::timed(weight, |context| ignore_unsupported(problem.search_backtrack(context))).with_delay(delay),
    ];
    if clause_count <= MAX_BASELINE_CLAUSES {
        let reduce = |context: &SearchContext<P::Solution>| {
            ignore_unsupported(search_by_reduction(problem, SatEngine::CDCL, None, &context.with_symmetry_breaking()))
        };
        strategies.push(Strategy::timed(weight, reduce).with_delay(delay));
    }
    // On one thread the baselines take turns with the specialized algorithm, instead of taking threads from it.
    let mut sliced_context = context.clone();
    sliced_context.engine.threads = 1;
    sliced_context.run_portfolio(strategies)
}

fn ignore_unsupported(result: SearchResult) -> SearchResult {
    match result {
        Err(stop) if stop.error_kind() == Some(ErrorKind::Usage) => Ok(SearchStatus::Incomplete),
        result => result,
    }
}
