//! The main loop: propagate, learn from a conflict and backjump, or else restart or decide.

use super::Cdcl;
use super::decide::Decision;
use super::restart::Mode;
use crate::Stop;
use crate::formula::Lit;
use crate::job::TraceEvent;
use crate::sat::SatResult;
use crate::sat::propagation::{ClauseInfo, ClauseKind, ClauseRef};

/// The decay of VSIDS per conflict in each mode. The focused mode follows recent conflicts more closely.
const FOCUSED_DECAY: f64 = 0.9;
const STABLE_DECAY: f64 = 0.95;

impl Cdcl {
    pub(super) fn search(&mut self) -> Result<SatResult, Stop> {
        while !self.propagator.is_unsat() {
            let conflict = self.propagator.propagate(&mut self.poller)?;
            self.trace_assignments()?;
            if let Some(conflict) = conflict {
                self.resolve_conflict(conflict)?;
            } else if self.has_reached_limit() {
                return Ok(SatResult::Unknown);
            } else if self.techniques.restarts && self.restart_policy.is_restart_due(self.techniques.learning) {
                self.restart()?;
            } else if let Some(task) = self.find_due_task() {
                self.run_task(task)?;
            } else {
                match self.pick_decision()? {
                    Decision::Assign(lit) => self.propagator.decide(lit),
                    Decision::AllAssigned => return Ok(SatResult::Sat(())),
                    Decision::FalseAssumption(lit) => {
                        self.core = self.analyzer.collect_decisions(&self.propagator, &[lit]);
                        self.core.push(lit);
                        break;
                    }
                }
            }
        }
        Ok(SatResult::Unsat)
    }

    fn resolve_conflict(&mut self, conflict: ClauseRef) -> Result<(), Stop> {
        self.counters.conflicts += 1;
        self.record_event(|solver| TraceEvent::Conflict(solver.propagator.clause(conflict).to_vec()))?;
        let Some(previous_level) = self.propagator.decision_level().checked_sub(1) else { return Ok(()) };
        self.analyzer.analyze(&mut self.propagator, conflict);
        self.update_heuristics(previous_level);
        if self.techniques.learning { self.learn_and_backjump() } else { self.flip_last_decision(previous_level) }
    }

    fn update_heuristics(&mut self, conflict_free_level: usize) {
        let mode = self.restart_policy.mode();
        let decay = if mode == Mode::Stable { STABLE_DECAY } else { FOCUSED_DECAY };
        self.vsids.bump_variables(&self.analyzer.variables, decay);
        if mode == Mode::Stable && self.techniques.phase_saving {
            let trail = &self.propagator.lits()[..self.propagator.get_level_end(conflict_free_level)];
            self.phases.record_conflict_free_trail(trail);
        }
        self.restart_policy.record_conflict(self.analyzer.glue);
        self.restart_policy.update_mode(self.propagator.step_count());
    }

    /// Returns to the lowest level at which the learned clause is unit, and assigns its first literal there.
    fn learn_and_backjump(&mut self) -> Result<(), Stop> {
        self.log_lemma(&self.analyzer.clause)?;
        self.record_event(|solver| TraceEvent::Learn(solver.analyzer.clause.clone()))?;
        self.backtrack(self.analyzer.backjump_level)?;
        let clause = self.propagator.add_learned_clause(&self.analyzer.clause, self.analyzer.glue)?;
        self.propagator.assign(self.analyzer.clause[0], Some(clause));
        Ok(())
    }

    /// Chronological backtracking, as in DPLL: the earlier decisions imply the negation of the last one. That clause
    /// serves only as a reason, and never propagates again.
    fn flip_last_decision(&mut self, previous_level: usize) -> Result<(), Stop> {
        let lits: Vec<Lit> = self.propagator.decisions().rev().map(|decision| !decision).collect();
        self.log_lemma(&lits)?;
        self.backtrack(previous_level)?;
        let reason = self.propagator.store_clause(&lits, ClauseInfo::new(ClauseKind::ReasonOnly, 0))?;
        self.propagator.assign(lits[0], Some(reason));
        Ok(())
    }

    /// Undoes the decisions, and keeps the learned clauses, the activities and the phases.
    fn restart(&mut self) -> Result<(), Stop> {
        self.counters.restarts += 1;
        self.restart_policy.record_restart();
        let level = self.count_reusable_levels();
        self.record_event(|_| TraceEvent::Restart)?;
        self.backtrack(level)
    }

    /// Unassigns the literals above `level`, and saves their phases.
    #[inline]
    pub(super) fn backtrack(&mut self, level: usize) -> Result<(), Stop> {
        if level >= self.propagator.decision_level() {
            return Ok(());
        }
        for &lit in &self.propagator.lits()[self.propagator.get_level_end(level)..] {
            self.vsids.insert(lit.var());
            if self.techniques.phase_saving {
                self.phases.save_phase(lit);
            }
        }
        self.propagator.backtrack(level);
        self.assumptions.backtrack(level);
        self.clause_brancher.iter_mut().for_each(|brancher| brancher.backtrack(level));
        self.traced_len = self.traced_len.min(self.propagator.lits().len());
        self.record_event(|_| TraceEvent::Backtrack(level))
    }

    fn has_reached_limit(&self) -> bool {
        self.max_conflicts.is_some_and(|limit| self.counters.conflicts >= limit)
            || self.max_decisions.is_some_and(|limit| self.counters.decisions >= limit)
    }
}
