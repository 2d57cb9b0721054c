//! Inferences from trial assignments: the backbone, equivalent literals and vivification (Lagniez and Marquis, AAAI
//! 2014).

use super::{CountingFormula, Role};
use crate::Stop;
use crate::formula::{Lit, Var};
use crate::job::EngineContext;
use crate::sat::SatResult;
use crate::sat::oracle::SatOracle;
use crate::sat::propagation::{FlatLists, LBool, normalize_clause};

/// Fixes the backbone, shortens clauses and merges equivalent variables, each within `max_steps`.
pub(super) fn probe_formula(
    formula: &mut CountingFormula,
    max_steps: u64,
    context: &EngineContext,
) -> Result<(), Stop> {
    let mut oracle = SatOracle::new(&formula.clauses, formula.variable_count(), context)?;
    match oracle.solve(max_steps)? {
        SatResult::Sat(()) => fix_backbone(&mut oracle, max_steps)?,
        SatResult::Unknown => {}
        SatResult::Unsat => {
            formula.clauses.push([]);
            return formula.compact(&mut oracle.poller);
        }
    }
    let vivified = vivify_clauses(&formula.clauses, &mut oracle, max_steps)?;
    let representatives = find_equivalences(&mut oracle, max_steps)?;
    formula.clauses.clear();
    oracle.lits().iter().for_each(|&unit| formula.clauses.push([unit]));
    for clause in vivified.iter() {
        let substitute = |lit: &Lit| representatives[lit.var().index()].with_polarity(lit.is_positive());
        let mut lits = clause.iter().map(substitute).collect();
        if normalize_clause(&mut lits) {
            formula.clauses.push(lits);
        }
    }
    for (index, &representative) in representatives.iter().enumerate() {
        if representative.var().index() != index {
            merge_variable(formula, index, representative);
        }
    }
    formula.compact(&mut oracle.poller)
}

/// Assigns the literals that are true in every model.
fn fix_backbone(oracle: &mut SatOracle, max_steps: u64) -> Result<(), Stop> {
    let first_model: Vec<Lit> =
        (0..oracle.variable_count()).map(|index| oracle.get_witness_literal(Var::new(index))).collect();
    let step_limit = oracle.step_count() + max_steps;
    for lit in first_model {
        if oracle.step_count() >= step_limit {
            break;
        } else if oracle.is_unassigned(lit.var()) && oracle.get_witness_literal(lit.var()) == lit {
            let is_implied = !oracle.assume(!lit)? || oracle.solve(step_limit)? == SatResult::Unsat;
            oracle.backtrack(0);
            if is_implied {
                oracle.add_implied_unit(lit)?;
            }
        }
    }
    Ok(())
}

/// Each clause, reduced to the literals whose negations already lead propagation to a conflict.
fn vivify_clauses(clauses: &FlatLists<Lit>, oracle: &mut SatOracle, max_steps: u64) -> Result<FlatLists<Lit>, Stop> {
    let (step_limit, mut vivified, mut kept) = (oracle.step_count() + max_steps, FlatLists::default(), Vec::new());
    for clause in clauses.iter() {
        if clause.len() < 3 || oracle.step_count() >= step_limit {
            vivified.push(clause.iter().copied());
            continue;
        }
        for &lit in clause {
            if oracle.value(lit) != LBool::False {
                kept.push(lit);
                if !oracle.assume(!lit)? {
                    break;
                }
            }
        }
        oracle.backtrack(0);
        vivified.push(kept.drain(..));
    }
    Ok(vivified)
}

/// For each variable, an equivalent literal of the lowest variable whose two values propagate its two values.
fn find_equivalences(oracle: &mut SatOracle, max_steps: u64) -> Result<Vec<Lit>, Stop> {
    let step_limit = oracle.step_count() + max_steps;
    let mut representatives: Vec<Lit> = (0..oracle.variable_count()).map(|index| Var::new(index).lit(true)).collect();
    for var in (0..representatives.len()).map(Var::new) {
        if oracle.step_count() >= step_limit {
            break;
        } else if !oracle.is_unassigned(var) || representatives[var.index()].var() != var {
            continue;
        }
        // The literals before a conflict are implied too.
        let root_len = oracle.lits().len();
        oracle.decide(var.lit(true))?;
        let implied = oracle.lits()[root_len + 1..].to_vec();
        oracle.backtrack(0);
        oracle.decide(var.lit(false))?;
        for lit in implied.into_iter().filter(|&lit| lit.var() > var && oracle.value(lit) == LBool::False) {
            let representative = &mut representatives[lit.var().index()];
            if representative.var() == lit.var() {
                *representative = var.lit(lit.is_positive());
            }
        }
        oracle.backtrack(0);
    }
    Ok(representatives)
}

/// Transfers the role and the weights of variable `index` to `representative`, which equals its positive literal.
fn merge_variable(formula: &mut CountingFormula, index: usize, representative: Lit) {
    let (role, target) =
        (std::mem::replace(&mut formula.roles[index], Role::Existential), representative.var().index());
    formula.roles[target] = formula.roles[target].max(role);
    if let Some(mut pair) = formula.weights[index].take() {
        if !representative.is_positive() {
            pair.reverse();
        }
        if let Some(other) = &formula.weights[target] {
            pair.iter_mut().zip(other.iter()).for_each(|(weight, factor)| *weight *= factor);
        }
        formula.weights[target] = Some(pair);
    }
}
