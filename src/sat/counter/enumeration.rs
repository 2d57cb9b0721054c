//! Counts by enumeration with blocking clauses, which is fastest if there are few models and each is hard to find.

use std::time::{Duration, Instant};

use num_bigint::BigInt;

use crate::Stop;
use crate::formula::{Lit, Var};
use crate::job::EngineContext;
use crate::sat::preprocess::{CountingFormula, Role};
use crate::sat::{SatEngine, SatResult, SolverSession, cdcl};

/// Enumeration stops after this many models, which bounds its cost on a formula with a large count.
const MAX_MODELS: usize = 300;

pub(super) struct Enumeration<'a> {
    formula: &'a CountingFormula,
    /// It is loaded by the first call.
    session: Option<SolverSession>,
    remaining_models: usize,
    /// The total weight of the models so far, without the formula's multiplier.
    pub count: BigInt,
}

impl<'a> Enumeration<'a> {
    pub(super) fn new(formula: &'a CountingFormula, context: &EngineContext) -> Self {
        Self { formula, session: None, remaining_models: context.threshold(MAX_MODELS), count: BigInt::ZERO }
    }

    /// Continues for `duration`, unless there are too many models. Returns whether the count is complete.
    pub(super) fn run_for(&mut self, duration: Duration, context: &EngineContext) -> Result<bool, Stop> {
        let formula = self.formula;
        let session = match &mut self.session {
            _ if self.remaining_models == 0 => return Ok(false),
            Some(session) => session,
            None => {
                // varisat loses its learned clauses at each timeout.
                let engine = if cfg!(feature = "cadical") { SatEngine::CDCL } else { &cdcl::ENGINE };
                let mut session = SolverSession::new(engine, formula.variable_count(), context);
                session.encode(|encoder| formula.clauses.iter().try_for_each(|clause| encoder.clause(clause)))?;
                self.session.insert(session)
            }
        };
        let limits = context.limits.with_timeout(Instant::now(), Some(duration));
        while self.remaining_models > 0 {
            session.set_limits(&limits);
            let result = session.solve(&[]);
            session.set_limits(&context.limits);
            match result {
                Ok(SatResult::Sat(())) => self.remaining_models -= 1,
                Ok(SatResult::Unsat) => return Ok(true),
                Ok(SatResult::Unknown) | Err(Stop::Timeout) => return context.limits.check().map(|()| false),
                Err(stop) => return Err(stop),
            }
            let model = session.get_model(formula.variable_count());
            let support = (0..formula.variable_count()).filter(|&index| formula.roles[index] == Role::Support);
            let lits: Vec<Lit> = support.map(|index| model.true_literal(Var::new(index))).collect();
            self.count += lits.iter().filter_map(|&lit| formula.get_weight(lit)).product::<BigInt>();
            session.encode(|encoder| encoder.at_least_one(lits.iter().map(|&lit| !lit)))?;
        }
        self.session = None;
        Ok(false)
    }
}
