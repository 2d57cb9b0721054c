//! Solution-guided linear search with varying resolution (Demirović and Stuckey, CP 2019).
//!
//! The solver's phases are those of the best model. While the encoding of the objective would be large, the low bits
//! of the weights are dropped, which underestimates the cost. The step below the best cost doubles with each success.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::bounds::Worker;
use super::instance::{Instance, sum_true_weights};
use super::oracle::Oracle;
use super::watchdog::{Chain, Watchdog};
use crate::formula::{Lit, Model};
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};
use crate::sat::SatResult;
use crate::search::EncodedSolver;
use crate::{RefinementMode, Stop, Value};

/// The clause limit of the first encoding of the objective: about 30 ms of encoding.
const INITIAL_CLAUSES: usize = 100_000;
/// The clause limit of any encoding of the objective: about 400 MB in the solver.
const MAX_CLAUSES: usize = 5_000_000;
/// The conflict limit of a call with a step above 1, and of the first call with each bound.
const PROBE_CONFLICTS: u32 = 1000;
/// The conflict limit of further calls with the same bound.
const CALL_CONFLICTS: u32 = 5000;
/// The conflicts without progress that the strategy gets at its full weight.
const FULL_WEIGHT_CONFLICTS: f64 = 20_000.0;
/// A coarse objective is refined after this many calls in a row without a result.
const MAX_COARSE_STALLED_CALLS: u32 = 4;

pub(super) fn search(worker: &Worker) -> SearchResult {
    let oracle = Oracle::new(worker)?;
    let mut solver = oracle.load_solver(worker)?;
    while worker.get_best_cost().is_none() {
        solver.session.limit_conflicts(CALL_CONFLICTS);
        match solver.find_solution(&[], RefinementMode::ExactModel)? {
            SatResult::Sat(model) => return_if_decided!(worker.submit_model(&model)),
            SatResult::Unsat => return Ok(SearchStatus::Exhausted),
            SatResult::Unknown => {}
        }
    }
    let chains = find_chains(&oracle.objective.terms, worker.instance);
    let max_weight = oracle.objective.terms.iter().map(|term| term.1).max().unwrap_or(1);
    let mut shift = max_weight.ilog2() + 1;
    let mut clause_limit = worker.context.threshold(INITIAL_CLAUSES).max(worker.instance.clauses.len() / 2).max(1);
    let mut is_solver_used = false;
    while shift > 0 && clause_limit <= MAX_CLAUSES.max(worker.instance.clauses.len()) {
        let (max_cost, previous_shift) = (worker.get_best_cost().unwrap_or(0) - oracle.objective.base_cost, shift);
        while let Some(finer) = shift.checked_sub(1)
            && Watchdog::estimate_clause_count(&drop_low_bits(&chains, finer), max_cost >> finer)? <= clause_limit
        {
            worker.context.limits.check()?;
            shift = finer;
        }
        if shift < previous_shift {
            if std::mem::replace(&mut is_solver_used, true) {
                solver = oracle.load_solver(worker)?;
            }
            return_if_decided!(search_at_resolution(
                worker,
                &oracle,
                &mut solver,
                &drop_low_bits(&chains, shift),
                shift
            ));
        }
        clause_limit *= 7;
    }
    Ok(SearchStatus::Incomplete)
}

/// Whether the objective is the order or the binary encoding of one integer, on which cores give no advantage.
pub(super) fn is_one_integer(instance: &Instance) -> bool {
    let weights = instance.terms.iter().map(|term| term.1);
    weights.clone().all(|weight| weight.count_ones() == 1) && weights.clone().all_unique()
        || find_chains(&instance.terms, instance).len() == 1
}

/// Splits `terms` into runs in which a binary clause makes each literal imply its predecessor.
fn find_chains(terms: &[(Lit, Value)], instance: &Instance) -> Vec<Chain> {
    let mut missing: FxHashSet<[Lit; 2]> = terms.windows(2).map(|pair| [pair[0].0, !pair[1].0]).collect();
    let mut reversed = missing.iter().map(|&[first, second]| [!first, !second]).collect::<FxHashSet<_>>();
    for clause in instance.clauses.iter() {
        if let [first, second] = *clause {
            for pair in [[first, second], [second, first]] {
                missing.remove(&pair);
                reversed.remove(&pair);
            }
        }
    }
    let mut chains = Vec::new();
    for run in terms.chunk_by(|a, b| !reversed.contains(&[!a.0, b.0])) {
        chains.push(run.iter().rev().copied().collect::<Chain>());
    }
    // Runs of one term may continue in the other direction.
    let is_linked = |a: &Chain, b: &Chain| a.len() == 1 && b.len() == 1 && !missing.contains(&[a[0].0, !b[0].0]);
    chains.chunk_by(is_linked).map(<[Chain]>::concat).collect()
}

fn drop_low_bits(chains: &[Chain], shift: u32) -> Vec<Chain> {
    chains.iter().map(|chain| chain.iter().map(|&(lit, weight)| (lit, weight >> shift)).collect()).collect()
}

/// Minimizes the sum of `chains`, whose weights are those of the objective without their `shift` low bits.
fn search_at_resolution(
    worker: &Worker,
    oracle: &Oracle,
    solver: &mut EncodedSolver<Model>,
    chains: &[Chain],
    shift: u32,
) -> SearchResult {
    let (terms, base_cost) = (chains.concat(), oracle.objective.base_cost);
    let mut watchdog = None;
    let (mut guide_cost, mut best_sum, mut min_sum) = (Value::MAX, Value::MAX, 0);
    let (mut step, mut stalled_calls): (Value, _) = (1, 0);
    loop {
        if let Some((model, cost)) = worker.get_best().filter(|best| best.1 < guide_cost) {
            let model = oracle.objective.extend_model(&model);
            (guide_cost, best_sum) = (cost, best_sum.min(sum_true_weights(&terms, &model)));
            model.true_literals().for_each(|lit| solver.session.set_phase(lit));
            if worker.index > 1 && worker.index % 2 == 1 {
                terms.iter().for_each(|term| solver.session.set_phase(!term.0));
            }
            stalled_calls = 0;
        }
        if shift == 0 {
            min_sum = min_sum.max(worker.get_lower_bound() - base_cost);
        }
        if min_sum >= best_sum || (shift > 0 && stalled_calls >= MAX_COARSE_STALLED_CALLS) {
            return worker.submit_lower_bound(base_cost + (min_sum << shift));
        }
        let watchdog = match &mut watchdog {
            Some(watchdog) => watchdog,
            None => watchdog.insert(solver.session.encode(|encoder| Watchdog::new(chains, best_sum - 1, encoder))?),
        };
        assert_bound(watchdog, best_sum - 1, solver)?;
        step = step.min((best_sum - min_sum + 1) / 2);
        let (bound, conflicts) = (best_sum - step, if stalled_calls == 0 { PROBE_CONFLICTS } else { CALL_CONFLICTS });
        solver.session.limit_conflicts(conflicts);
        match solver.find_solution(&watchdog.build_assumptions(bound), RefinementMode::ExactModel)? {
            SatResult::Sat(model) => {
                return_if_decided!(worker.submit_model(&model));
                (best_sum, step, stalled_calls) = (sum_true_weights(&terms, &model), 2 * step, 0);
                worker.record_effort(0.01, 1.0)?;
            }
            SatResult::Unsat => {
                min_sum = bound + 1;
                return_if_decided!(worker.submit_lower_bound(base_cost + (min_sum << shift)));
            }
            SatResult::Unknown => {
                stalled_calls += u32::from(step == 1);
                step = (step / 8).max(1);
                // With one integer as the objective, this is the strongest method of proof too.
                let min_fraction = if chains.len() == 1 { 1.0 } else { 0.4 };
                worker.record_effort(f64::from(conflicts) / FULL_WEIGHT_CONFLICTS, min_fraction)?;
            }
        }
    }
}

/// Permanently adds the part of the constraint `sum <= bound` that needs no assumptions.
fn assert_bound(watchdog: &Watchdog, bound: Value, solver: &mut EncodedSolver<Model>) -> Result<(), Stop> {
    solver
        .session
        .encode(|encoder| watchdog.get_top_literal(bound).into_iter().try_for_each(|lit| encoder.clause(&[lit])))
}
