//! The binding to the CDCL solver CaDiCaL (Biere et al., CAV 2024).

mod environment;
mod observers;
pub(crate) mod parallel;

use std::cell::RefCell;
use std::rc::Rc;

use cadical_sys::{CaDiCal, Status, Terminator};
use observers::{ProofWriter, TraceRecorder, store_stop};

use super::{Interface, SatEngine, SatResult, Solver};
use crate::Stop;
use crate::formula::{ClauseSink, Lit, Model};
use crate::job::EngineContext;
use crate::limits::Limits;

pub(crate) const ENGINE: SatEngine =
    SatEngine::new("cadical", Interface::Incremental(|context| Box::new(Cadical::new(context, &[]))));

/// A callback cannot return an error, so it stores it here and the terminator stops the solver.
type PendingStop = Rc<RefCell<Option<Stop>>>;

/// A CaDiCaL instance with the limits, seed, proof and trace of an [`EngineContext`].
pub(crate) struct Cadical {
    raw: CaDiCal,
    context: EngineContext,
    pending_stop: PendingStop,
    /// The number of variables that the trace observes.
    observed_count: usize,
    /// The decision and conflict counts that the statistics already include.
    reported_counts: [u64; 2],
}

impl Cadical {
    /// Creates a solver with the given values for CaDiCaL's `options`.
    pub(crate) fn new(context: &EngineContext, options: &[(&str, i32)]) -> Self {
        let (mut raw, pending_stop) = (environment::create_default_solver(), PendingStop::default());
        // The variables of bounded variable addition would collide with those of later clauses.
        raw.set("factor", 0);
        raw.set("seed", (context.settings.seed % 2_000_000_000) as i32);
        for &(name, value) in options {
            assert!(raw.set(name, value), "CaDiCaL has no option {name}");
        }
        if let Some(proof) = &context.settings.proof {
            raw.connect_proof_tracer1(ProofWriter::new(proof.clone(), pending_stop.clone()), false, false);
        }
        if let Some(trace) = &context.settings.trace {
            TraceRecorder::connect(&mut raw, trace.clone(), pending_stop.clone());
        }
        raw.connect_terminator(LimitTerminator { limits: context.limits.clone(), pending_stop: pending_stop.clone() });
        Self { raw, context: context.clone(), pending_stop, observed_count: 0, reported_counts: [0; 2] }
    }
}

impl ClauseSink for Cadical {
    #[inline]
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        lits.iter().for_each(|lit| self.raw.add(lit.to_dimacs()));
        self.raw.add(0);
        Ok(())
    }
}

impl Solver for Cadical {
    fn reserve_variables(&mut self, variable_count: usize) {
        if self.context.trace().is_some() {
            (self.observed_count..variable_count).for_each(|index| self.raw.add_observed_var(index as i32 + 1));
            self.observed_count = variable_count;
        }
    }

    fn solve(&mut self, assumptions: &[Lit]) -> Result<SatResult, Stop> {
        self.context.limits.check()?;
        assumptions.iter().for_each(|lit| self.raw.assume(lit.to_dimacs()));
        let status = self.raw.solve();
        for (name, reported) in ["decisions", "conflicts"].into_iter().zip(&mut self.reported_counts) {
            let total = self.raw.get_statistic_value(name) as u64;
            self.context.add_statistic(name, total - std::mem::replace(reported, total));
        }
        match (self.pending_stop.take(), status) {
            (Some(stop), _) => Err(stop),
            (None, Status::SATISFIABLE) => Ok(SatResult::Sat(())),
            (None, Status::UNSATISFIABLE) => Ok(SatResult::Unsat),
            (None, Status::UNKNOWN) => Ok(SatResult::Unknown),
        }
    }

    fn get_model(&mut self, variable_count: usize) -> Model {
        let declared_count = self.raw.vars();
        Model((1..=variable_count as i32).map(|number| number <= declared_count && self.raw.val(number) > 0).collect())
    }

    fn get_core(&mut self, assumptions: &[Lit]) -> Result<Vec<Lit>, Stop> {
        Ok(assumptions.iter().copied().filter(|lit| self.raw.failed(lit.to_dimacs())).collect())
    }

    fn set_limits(&mut self, limits: &Limits) {
        self.context.limits = limits.clone();
        self.raw
            .connect_terminator(LimitTerminator { limits: limits.clone(), pending_stop: self.pending_stop.clone() });
    }

    fn limit_conflicts(&mut self, max_conflicts: u32) {
        self.raw.limit("conflicts", max_conflicts.min(i32::MAX as u32) as i32);
    }

    fn limit_decisions(&mut self, max_decisions: u32) {
        self.raw.limit("decisions", max_decisions.min(i32::MAX as u32) as i32);
    }

    fn set_phase(&mut self, lit: Lit) {
        self.raw.phase(lit.to_dimacs());
    }
}

struct LimitTerminator {
    limits: Limits,
    pending_stop: PendingStop,
}

impl Terminator for LimitTerminator {
    fn terminated(&mut self) -> bool {
        store_stop(&self.pending_stop, self.limits.check());
        self.pending_stop.borrow().is_some()
    }
}
