//! An independent support, by Padoa's method.
//!
//! A set of variables defines `x` if no two models agree on the set and differ on `x`. The query is a SAT call on two
//! copies of the formula, with a selector for each variable that makes its copies equal.

use itertools::Itertools;

use super::{CountingFormula, Role};
use crate::Stop;
use crate::formula::{Lit, Var};
use crate::job::EngineContext;
use crate::sat::SatResult;
use crate::sat::oracle::SatOracle;

/// One query may take this fraction of the steps, so that a few hard ones leave time for the rest.
const QUERY_SHARE_DIVISOR: u64 = 200;

/// Gives the role `Defined` to existential variables that the support defines, and to unweighted variables of the
/// support that its other variables define. Each of the two passes gets `max_steps`.
pub(super) fn find_defined_variables(
    formula: &mut CountingFormula,
    max_steps: u64,
    context: &EngineContext,
) -> Result<(), Stop> {
    let occurrence_counts =
        formula.clauses.count_occurrences(formula.variable_count(), &mut context.limits.new_poller())?;
    // Variables with many occurrences are the best decisions and the worst to eliminate, so they stay in the support.
    let get_priority = |var: &Var| occurrence_counts[var.lit(true).code()] + occurrence_counts[var.lit(false).code()];
    let collect_variables = |role| {
        let vars = (0..formula.variable_count()).map(Var::new);
        vars.filter(|var| formula.roles[var.index()] == role).collect_vec()
    };
    let existential = collect_variables(Role::Existential);
    let (weighted, mut candidates): (Vec<Var>, Vec<Var>) =
        collect_variables(Role::Support).into_iter().partition(|var| formula.weights[var.index()].is_some());
    candidates.sort_by_key(|var| std::cmp::Reverse(get_priority(var)));

    let mut solver = PadoaSolver::new(formula, max_steps / QUERY_SHARE_DIVISOR, context)?;
    if solver.oracle.solve(2 * max_steps)? != SatResult::Sat(()) {
        return Ok(());
    }
    let mut levels = Vec::new();
    for &var in weighted.iter().chain(&candidates) {
        levels.push(solver.oracle.decision_level());
        solver.assume_equal(var)?;
    }
    let step_limit = solver.oracle.step_count() + max_steps;
    for var in existential {
        if solver.oracle.step_count() < step_limit && solver.is_defined(var)? {
            formula.roles[var.index()] = Role::Defined;
            solver.assume_equal(var)?;
        }
    }
    let (step_limit, mut kept) = (solver.oracle.step_count() + max_steps, Vec::new());
    for (&var, &level) in candidates.iter().rev().zip(levels.iter().rev()) {
        if solver.oracle.step_count() >= step_limit {
            break;
        }
        solver.oracle.backtrack(level);
        kept.iter().try_for_each(|&other| solver.assume_equal(other))?;
        if solver.is_defined(var)? {
            formula.roles[var.index()] = Role::Defined;
        } else {
            kept.push(var);
        }
    }
    Ok(())
}

/// Variable `x` has the copy `x + variable_count` and the selector `x + 2 * variable_count`.
struct PadoaSolver {
    oracle: SatOracle,
    variable_count: usize,
    query_steps: u64,
}

impl PadoaSolver {
    fn new(formula: &CountingFormula, query_steps: u64, context: &EngineContext) -> Result<Self, Stop> {
        let (mut clauses, variable_count) = (formula.clauses.clone(), formula.variable_count());
        for clause in formula.clauses.iter() {
            clauses.push(clause.iter().map(|&lit| shift_literal(lit, variable_count)));
        }
        for lit in (0..2 * variable_count).map(Lit::from_code) {
            let selector = shift_literal(lit.var().lit(true), 2 * variable_count);
            clauses.push([!selector, lit, !shift_literal(lit, variable_count)]);
        }
        Ok(Self { oracle: SatOracle::new(&clauses, 3 * variable_count, context)?, variable_count, query_steps })
    }

    /// The formula must be satisfiable. Two equal models then satisfy all selectors, so no conflict is possible.
    fn assume_equal(&mut self, var: Var) -> Result<(), Stop> {
        self.oracle.assume(shift_literal(var.lit(true), 2 * self.variable_count)).map(drop)
    }

    /// Whether it is proved that the variables assumed equal define `var`. By symmetry, one polarity suffices.
    fn is_defined(&mut self, var: Var) -> Result<bool, Stop> {
        let (oracle, lit) = (&mut self.oracle, var.lit(true));
        let level = oracle.decision_level();
        let is_refuted = !oracle.assume(lit)?
            || !oracle.assume(!shift_literal(lit, self.variable_count))?
            || oracle.solve(oracle.step_count() + self.query_steps)? == SatResult::Unsat;
        oracle.backtrack(level);
        Ok(is_refuted)
    }
}

fn shift_literal(lit: Lit, variable_offset: usize) -> Lit {
    Lit::from_code(lit.code() + 2 * variable_offset)
}
