//! The strategies of the engine `auto` for a CNF formula.
//!
//! CDCL is fastest on structured formulas. On uniform random ones, local search finds models and look-ahead refutes,
//! each much faster. In both cases the other engines get a small share of the time, in case of a misclassification.

use std::time::Duration;

use itertools::Itertools;

use super::Formula;
use crate::Problem;
use crate::formula::{Cnf, Model};
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, Strategy};
use crate::sat::{SatEngine, counter, dpll, lookahead, walksat};
use crate::search::search_by_reduction;

/// Variable pairs are sampled from about this many clauses.
const SAMPLED_CLAUSES: usize = 5000;
/// A random formula has at least this fraction of the expected distinct pairs. Gates and XOR constraints repeat pairs.
const MIN_DISTINCT_PAIR_RATIO: f64 = 0.9;
/// Look-ahead cannot refute a random formula with more variables, except at clause ratios far above the threshold.
const MAX_LOOKAHEAD_VARIABLES: usize = 2000;
/// The time of a look-ahead node per literal of the formula, measured on random 3-SAT.
const NODE_SECONDS_PER_LITERAL: f64 = 1e-8;
/// Several times the usual local search time per literal of a large random formula.
const WALKSAT_MICROSECONDS_PER_LITERAL: u64 = 20;
/// The fractions of the estimated refutation time that local search and CDCL get before look-ahead starts.
const WALKSAT_FRACTION: f64 = 1.0 / 16.0;
const CDCL_FRACTION: f64 = 1.0 / 64.0;
/// Sufficient for most small formulas, and too short to notice.
const INITIAL_TIMEOUT: Duration = Duration::from_millis(2);
/// The maximum time for CDCL where another engine is expected to be faster.
const CDCL_TIMEOUT: Duration = Duration::from_secs(1);
/// The weights of the secondary engines on a structured formula, where CDCL has 1. Their sum is below 1/6.
const WALKSAT_WEIGHT: f64 = 1.0 / 24.0;
const COUNTER_WEIGHT: f64 = 1.0 / 12.0;
const LOOKAHEAD_WEIGHT: f64 = 1.0 / 48.0;
/// On one thread the secondary engines start after this time: about 4000 conflicts, which decide most easy formulas.
const SECONDARY_DELAY: Duration = Duration::from_millis(50);
/// On a formula with more literals, a complete search without clause learning is too slow to justify its memory.
const MAX_SECONDARY_LITERALS: u64 = 200_000;

pub(super) fn search(formula: &Formula, context: &SearchContext<Model>) -> SearchResult {
    let cnf = &*formula.cnf;
    let is_random = is_uniform_random(cnf);
    let suits_lookahead = is_random && cnf.variable_count() <= context.threshold(MAX_LOOKAHEAD_VARIABLES);
    // A proof, a shard and a trace each require one engine, selected independently of the clock.
    if context.proof().is_some() || context.shard().is_some() || context.trace().is_some() {
        let engine = if suits_lookahead && context.trace().is_none() { &lookahead::ENGINE } else { SatEngine::CDCL };
        search_by_reduction(formula, engine, None, context)
    } else if suits_lookahead {
        solve_small_random(formula, context)
    } else if is_random {
        solve_large_random(formula, context)
    } else {
        solve_structured(formula, context)
    }
}

/// Whether all clauses have the same length, from 3 to 10, and variable pairs repeat no more than in a random formula.
pub(super) fn is_uniform_random(cnf: &Cnf) -> bool {
    let Some(length) = cnf.clauses().next().map(<[_]>::len) else { return false };
    if !(3..=10).contains(&length) || cnf.clauses().any(|clause| clause.len() != length) {
        return false;
    }
    // Sampling by variable retains all occurrences of a pair, wherever they are in the file.
    let stride = cnf.len().div_ceil(SAMPLED_CLAUSES);
    let mut pairs = Vec::new();
    for clause in cnf.clauses() {
        for var in clause.iter().map(|lit| lit.var()).filter(|var| var.index().is_multiple_of(stride)) {
            pairs.extend(clause.iter().map(|lit| (var, lit.var())).filter(|pair| pair.0 != pair.1));
        }
        if pairs.len() > 100 * SAMPLED_CLAUSES {
            break;
        }
    }
    pairs.sort_unstable();
    let possible_count = cnf.variable_count().div_ceil(stride) as f64 * (cnf.variable_count() - 1) as f64;
    let expected_count = -possible_count * (-(pairs.len() as f64) / possible_count).exp_m1();
    pairs.iter().dedup().count() as f64 >= MIN_DISTINCT_PAIR_RATIO * expected_count
}

/// CDCL, and the engines that are faster on some structured formulas: local search on underconstrained ones, component
/// caching on pigeonhole-like ones, and look-ahead on small combinatorial ones.
fn solve_structured(formula: &Formula, context: &SearchContext<Model>) -> SearchResult {
    let is_small = formula.cnf.size().literals <= context.threshold(MAX_SECONDARY_LITERALS);
    let secondary = [
        Strategy::timed(WALKSAT_WEIGHT, |context| run_walksat(formula, context)),
        Strategy::timed(COUNTER_WEIGHT, |context| refute_by_counting(formula, context)),
        Strategy::timed(LOOKAHEAD_WEIGHT, |context| run_lookahead(formula, context)),
    ];
    let delay = SECONDARY_DELAY * context.threshold(1);
    let secondary = secondary.map(|strategy| strategy.with_delay(delay)).into_iter().take(if is_small { 3 } else { 1 });
    let cdcl = |context: &SearchContext<Model>| search_by_reduction(formula, SatEngine::PARALLEL_CDCL, None, context);
    context.run_with_parallel_cdcl(cdcl, secondary)
}

/// Local search and look-ahead each scale to all threads, so on random formulas the strategies run in sequence.
fn solve_small_random(formula: &Formula, context: &SearchContext<Model>) -> SearchResult {
    let solve_by_estimate = |context: &SearchContext<Model>| {
        let node_seconds = formula.cnf.size().literals as f64 * NODE_SECONDS_PER_LITERAL;
        let seconds = lookahead::estimate_node_count(&formula.cnf, context)? * node_seconds / context.threads as f64;
        let scale_estimate = |fraction: f64| Duration::from_secs_f64((fraction * seconds).min(1e9));
        let walksat_time = scale_estimate(WALKSAT_FRACTION);
        let cdcl_time = scale_estimate(CDCL_FRACTION).clamp(INITIAL_TIMEOUT, CDCL_TIMEOUT);
        let run_stage = |is_useful: bool, timeout, strategy: FormulaStrategy, context: &SearchContext<Model>| {
            if is_useful {
                context.run_with_timeout(timeout, |context| strategy(formula, context))
            } else {
                Ok(SearchStatus::Incomplete)
            }
        };
        // A long local search is split in two, so that CDCL starts within seconds.
        let first_walksat_time = walksat_time.min(4 * CDCL_TIMEOUT);
        context.run_sequentially(&[
            &|context| run_stage(walksat_time > INITIAL_TIMEOUT, first_walksat_time, run_walksat, context),
            &|context| run_stage(scale_estimate(1.0) > 5 * INITIAL_TIMEOUT, cdcl_time, run_cdcl, context),
            &|context| run_stage(walksat_time > first_walksat_time, walksat_time, run_walksat, context),
            &|context| run_lookahead(formula, context),
        ])
    };
    context.run_sequentially(&[
        &|context| context.run_with_timeout(INITIAL_TIMEOUT, |context| run_walksat(formula, context)),
        &solve_by_estimate,
    ])
}

fn solve_large_random(formula: &Formula, context: &SearchContext<Model>) -> SearchResult {
    let walksat_time = Duration::from_micros(WALKSAT_MICROSECONDS_PER_LITERAL * formula.cnf.size().literals);
    context.run_sequentially(&[
        &|context| context.run_with_timeout(CDCL_TIMEOUT + walksat_time, |context| run_walksat(formula, context)),
        &|context| context.run_with_timeout(CDCL_TIMEOUT, |context| run_cdcl(formula, context)),
        &|context| run_walksat(formula, context),
        &|context| run_cdcl(formula, context),
    ])
}

type FormulaStrategy = fn(&Formula, &SearchContext<Model>) -> SearchResult;

fn run_cdcl(formula: &Formula, context: &SearchContext<Model>) -> SearchResult {
    search_by_reduction(formula, SatEngine::CDCL, None, context)
}

fn run_walksat(formula: &Formula, context: &SearchContext<Model>) -> SearchResult {
    run_in_place(&walksat::ENGINE, formula, context, |context| {
        context.report_sat_result(walksat::solve(&formula.cnf, &[], context)?)
    })
}

fn run_lookahead(formula: &Formula, context: &SearchContext<Model>) -> SearchResult {
    run_in_place(&lookahead::ENGINE, formula, context, |context| {
        context.report_sat_result(lookahead::solve(&formula.cnf, &[], context)?)
    })
}

fn refute_by_counting(formula: &Formula, context: &SearchContext<Model>) -> SearchResult {
    run_in_place(&dpll::ENGINE, formula, context, |context| {
        let is_unsatisfiable = counter::is_unsatisfiable(&formula.cnf, context)?;
        Ok(if is_unsatisfiable { SearchStatus::Exhausted } else { SearchStatus::Incomplete })
    })
}

/// Runs `strategy` as `engine` on the formula's own clauses, which a reduction would copy.
fn run_in_place(
    engine: &SatEngine,
    formula: &Formula,
    context: &SearchContext<Model>,
    strategy: impl FnOnce(&SearchContext<Model>) -> SearchResult,
) -> SearchResult {
    context.run_as_engine(EngineId { engine: engine.name, encoding: Some(Formula::ENCODINGS[0]) }, |context| {
        context.raise_statistic("variables", formula.cnf.variable_count() as u64);
        context.raise_statistic("clauses", formula.cnf.len() as u64);
        strategy(context)
    })
}
