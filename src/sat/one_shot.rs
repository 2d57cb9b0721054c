//! Adapts a one-shot engine to the incremental [`Solver`] interface.

use super::{SatResult, SolveFn, Solver};
use crate::Stop;
use crate::formula::{ClauseSink, Cnf, Lit, Model};
use crate::job::EngineContext;
use crate::limits::Limits;

/// Stores the clauses, and restarts the engine on each call.
pub(super) struct OneShotAdapter {
    solve: SolveFn,
    context: EngineContext,
    cnf: Cnf,
    model: Model,
}

impl OneShotAdapter {
    pub(super) fn new(solve: SolveFn, context: &EngineContext) -> Self {
        Self { solve, context: context.clone(), cnf: Cnf::new(0), model: Model::default() }
    }
}

impl ClauseSink for OneShotAdapter {
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self.cnf.add_clause(lits)
    }
}

impl Solver for OneShotAdapter {
    fn reserve_variables(&mut self, variable_count: usize) {
        self.cnf.reserve_variables(variable_count);
    }

    fn solve(&mut self, assumptions: &[Lit]) -> Result<SatResult, Stop> {
        self.context.limits.check()?;
        assumptions.iter().for_each(|lit| self.cnf.reserve_variables(lit.var().index() + 1));
        Ok((self.solve)(&self.cnf, assumptions, &self.context)?.map(|model| self.model = model))
    }

    fn get_model(&mut self, variable_count: usize) -> Model {
        self.model.resized(variable_count)
    }

    fn set_limits(&mut self, limits: &Limits) {
        self.context.limits = limits.clone();
    }
}
