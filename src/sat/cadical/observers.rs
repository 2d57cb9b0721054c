//! The callbacks through which CaDiCaL writes a proof or a trace.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use cadical_sys::{CaDiCal, ExternalPropagator, Learner, ProofTracer};
use rustc_hash::FxHashSet;

use super::PendingStop;
use crate::Stop;
use crate::formula::{Lit, Var};
use crate::job::{Proof, Trace, TraceEvent};

pub(super) fn store_stop(pending_stop: &PendingStop, result: Result<(), Stop>) {
    if let Err(stop) = result {
        pending_stop.borrow_mut().get_or_insert(stop);
    }
}

pub(super) struct ProofWriter {
    proof: Arc<Proof>,
    pending_stop: PendingStop,
    clause: Vec<Lit>,
}

impl ProofWriter {
    pub(super) fn new(proof: Arc<Proof>, pending_stop: PendingStop) -> Self {
        Self { proof, pending_stop, clause: Vec::new() }
    }

    fn write_step(&mut self, write: fn(&Proof, &[Lit]) -> Result<(), Stop>, clause: &[i32]) {
        self.clause.clear();
        self.clause.extend(clause.iter().map(|&number| Lit::from_dimacs(number)));
        store_stop(&self.pending_stop, write(&self.proof, &self.clause));
    }
}

impl ProofTracer for ProofWriter {
    fn add_derived_clause(&mut self, _: i64, _: bool, _: i32, clause: &[i32], _: &[i64]) {
        self.write_step(Proof::add, clause);
    }

    fn delete_clause(&mut self, _: i64, _: bool, clause: &[i32]) {
        self.write_step(Proof::delete, clause);
    }

    // DRAT has no step for the remaining events.
    fn add_original_clause(&mut self, _: i64, _: bool, _: &[i32], _: bool) {}
    fn weaken_minus(&mut self, _: i64, _: &[i32]) {}
    fn strengthen(&mut self, _: i64) {}
    fn finalize_clause(&mut self, _: i64, _: &[i32]) {}
    fn add_assumption(&mut self, _: i32) {}
    fn add_constraint(&mut self, _: &[i32]) {}
    fn reset_assumptions(&mut self) {}
    fn add_assumption_clause(&mut self, _: i64, _: &[i32], _: &[i64]) {}
    fn conclude_sat(&mut self, _: i32, _: &[i32]) {}
    fn conclude_unsat(&mut self, _: i32, _: &[i64]) {}
    fn conclude_unknown(&mut self, _: &[i32]) {}
}

/// The variables assigned at one decision level, the decision first. The level of an already satisfied assumption is
/// empty.
type Level = Vec<Var>;

/// Converts CaDiCaL's notifications to trace events, without influencing the search.
///
/// CaDiCaL does not notify assignments that lead to a conflict, including the decision. For such a decision the trace
/// has the first unique implication point, followed by a conflict without literals.
pub(super) struct TraceRecorder {
    trace: Arc<Trace>,
    pending_stop: PendingStop,
    /// Whether the decision of the current level has yet to be notified.
    expects_decision: bool,
    /// CaDiCaL's levels above the root.
    levels: Vec<Level>,
    /// The variables whose assignment was notified.
    assigned: FxHashSet<Var>,
    learned: Vec<Lit>,
}

impl TraceRecorder {
    pub(super) fn connect(solver: &mut CaDiCal, trace: Arc<Trace>, pending_stop: PendingStop) {
        // A trace shows plain CDCL, which these techniques would bypass.
        solver.configure("plain");
        for technique in ["lucky", "walk", "chrono", "otfs"] {
            solver.set(technique, 0);
        }
        let recorder = Self {
            trace,
            pending_stop,
            expects_decision: false,
            levels: Vec::new(),
            assigned: FxHashSet::default(),
            learned: Vec::new(),
        };
        let recorder = Rc::new(RefCell::new(recorder));
        solver.connect_learner(recorder.clone());
        solver.connect_external_propagator(recorder);
    }

    fn record_event(&self, event: TraceEvent) {
        store_stop(&self.pending_stop, self.trace.record(event));
    }

    fn record_assignment(&mut self, lit: Lit) {
        // A unit clause is notified twice.
        if !self.assigned.insert(lit.var()) {
            return;
        }
        if let Some(level) = self.levels.last_mut() {
            level.push(lit.var());
        }
        let is_decision = std::mem::take(&mut self.expects_decision);
        self.record_event(if is_decision { TraceEvent::Decide(lit) } else { TraceEvent::Propagate(lit) });
    }
}

impl Learner for TraceRecorder {
    fn learning(&mut self, _: i32) -> bool {
        true
    }

    fn learn(&mut self, number: i32) {
        if number != 0 {
            return self.learned.push(Lit::from_dimacs(number));
        }
        let clause = std::mem::take(&mut self.learned);
        if self.expects_decision
            && let Some(&asserted) = clause.iter().find(|lit| !self.assigned.contains(&lit.var()))
        {
            self.record_assignment(!asserted);
        }
        self.record_event(TraceEvent::Conflict(Vec::new()));
        self.record_event(TraceEvent::Learn(clause));
    }
}

impl ExternalPropagator for TraceRecorder {
    fn notify_assignment(&mut self, numbers: &[i32]) {
        numbers.iter().for_each(|&number| self.record_assignment(Lit::from_dimacs(number)));
    }

    fn notify_new_decision_level(&mut self) {
        self.levels.push(Level::new());
        self.expects_decision = true;
    }

    fn notify_backtrack(&mut self, level: usize) {
        for var in self.levels.drain(level.min(self.levels.len())..).flatten() {
            self.assigned.remove(&var);
        }
        self.expects_decision = false;
        self.record_event(TraceEvent::Backtrack(self.levels.iter().filter(|level| !level.is_empty()).count()));
    }

    fn cb_check_found_model(&mut self, _: &[i32]) -> bool {
        true
    }

    fn cb_has_external_clause(&mut self, _: &mut bool) -> bool {
        false
    }

    fn cb_add_external_clause_lit(&mut self) -> i32 {
        0
    }
}
