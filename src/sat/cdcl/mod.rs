//! The engine `cdcl`: conflict-driven clause learning (Marques-Silva and Sakallah, 1999; Eén and Sörensson, SAT 2003).
//!
//! It shares unit propagation with `dpll`. Start with the main loop in `search.rs`.
//!
//! | Technique | File |
//! | --- | --- |
//! | Two watched literals | `propagation/propagator.rs` |
//! | First-UIP learning and minimization | `propagation/analysis.rs` |
//! | Deletion of learned clauses | `propagation/reduction.rs` |
//! | Assumptions and decisions | `decide.rs`, `vsids.rs`, `phases.rs` |
//! | Restarts | `restart.rs` |
//! | Simplification between restarts | `inprocess.rs`, `vivify.rs`, `elimination/` |

mod decide;
mod inprocess;
mod phases;
mod restart;
mod search;
#[cfg(test)]
pub(super) mod tests;
mod vivify;
mod vsids;

use decide::{Assumptions, ClauseBrancher};
use inprocess::Schedule;
use phases::Phases;
use restart::RestartPolicy;
use rustc_hash::FxHashSet;
pub(crate) use vsids::Vsids;

use super::elimination::EliminationStack;
use super::propagation::{ClauseInfo, ClauseKind, ConflictAnalyzer, LBool, Propagator, normalize_clause};
use super::{Interface, SatEngine, SatResult, Solver};
use crate::Stop;
use crate::formula::{ClauseSink, Lit, Model};
use crate::job::{Branching, EngineContext, TraceEvent};
use crate::limits::{LimitPoller, Limits};

pub(crate) const ENGINE: SatEngine = SatEngine {
    count: Some(super::counter::count_with_learning),
    ..SatEngine::new("cdcl", Interface::Incremental(|context| Box::new(Cdcl::new(context))))
};

/// The techniques that are switched on.
struct Techniques {
    learning: bool,
    restarts: bool,
    phase_saving: bool,
    /// Variable elimination, vivification and the removal of fixed variables. A trace shows the clauses as given.
    inprocessing: bool,
    branching: Branching,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    decisions: u64,
    conflicts: u64,
    restarts: u64,
}

/// An incremental CDCL solver.
struct Cdcl {
    context: EngineContext,
    poller: LimitPoller,
    techniques: Techniques,
    propagator: Propagator,
    analyzer: ConflictAnalyzer,
    assumptions: Assumptions,
    vsids: Vsids,
    /// The state of a branching heuristic other than VSIDS. It is rebuilt after the formula changes.
    clause_brancher: Option<ClauseBrancher>,
    phases: Phases,
    restart_policy: RestartPolicy,
    schedule: Schedule,
    eliminated: EliminationStack,
    /// By variable index: whether the caller has used the variable in a way that rules out its elimination.
    is_frozen: Vec<bool>,
    counters: Counters,
    /// The counter values at which the next call ends.
    max_conflicts: Option<u64>,
    max_decisions: Option<u64>,
    /// The unsat core of the last call.
    core: Vec<Lit>,
    /// The number of trail literals that the trace has recorded.
    traced_len: usize,
    /// The number of literals of level 0 that the proof has as unit clauses.
    logged_unit_count: usize,
    scratch_clause: Vec<Lit>,
}

impl Cdcl {
    fn new(context: &EngineContext) -> Self {
        let options = &context.settings.engine_options;
        let techniques = Techniques {
            learning: options.learning.unwrap_or(true),
            restarts: options.restarts.unwrap_or(true),
            phase_saving: options.phase_saving.unwrap_or(true),
            inprocessing: options.inprocessing.unwrap_or(true) && context.trace().is_none(),
            branching: options.branching.unwrap_or(Branching::Vsids),
        };
        Self {
            context: context.clone(),
            poller: context.limits.new_poller(),
            techniques,
            propagator: Propagator::new(0),
            analyzer: ConflictAnalyzer::default(),
            assumptions: Assumptions::default(),
            vsids: Vsids::new(0),
            clause_brancher: None,
            phases: Phases::default(),
            restart_policy: RestartPolicy::new(|default| context.threshold(default)),
            schedule: Schedule::new(context),
            eliminated: EliminationStack::default(),
            is_frozen: Vec::new(),
            counters: Counters::default(),
            max_conflicts: None,
            max_decisions: None,
            core: Vec::new(),
            traced_len: 0,
            logged_unit_count: 0,
            scratch_clause: Vec::new(),
        }
    }

    /// Declares the variables of `lits`, and restores the eliminated ones.
    fn import_variables(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self.reserve_variables(lits.iter().max().map_or(0, |lit| lit.var().index() + 1));
        if lits.iter().any(|lit| self.eliminated.is_eliminated(lit.var())) {
            let (variables, clauses) = self.eliminated.restore_variables(lits);
            for var in variables {
                self.is_frozen[var.index()] = true;
                self.vsids.insert(var);
            }
            clauses.iter().try_for_each(|clause| self.add_clause(clause))?;
        }
        Ok(())
    }

    /// Adds a clause without duplicate variables at level 0, unless it is satisfied.
    fn insert_clause(&mut self, lits: &mut [Lit], info: ClauseInfo) -> Result<(), Stop> {
        if self.propagator.satisfies(lits) {
            return Ok(());
        }
        let unassigned_count = itertools::partition(&mut *lits, |&lit| self.propagator.value(lit) == LBool::Undef);
        if unassigned_count == 0 {
            self.record_event(|_| TraceEvent::Conflict(lits.to_vec()))?;
            return self.propagator.add_clause(&[], info).map(drop);
        }
        let clause = self.propagator.add_clause(lits, info)?;
        if unassigned_count == 1 && clause.is_some() {
            self.propagator.assign(lits[0], clause);
        }
        Ok(())
    }

    fn record_event(&self, to_event: impl FnOnce(&Self) -> TraceEvent) -> Result<(), Stop> {
        self.context.trace().map_or(Ok(()), |trace| trace.record(to_event(self)))
    }

    /// Records an event for each literal that was assigned since the last call.
    fn trace_assignments(&mut self) -> Result<(), Stop> {
        let Some(trace) = self.context.trace() else { return Ok(()) };
        for &lit in &self.propagator.lits()[self.traced_len..] {
            self.traced_len += 1;
            trace.record(match self.propagator.reason(lit.var()) {
                // Only the negation of a refuted decision has such a reason, which is no clause of the formula.
                Some(reason)
                    if !self.techniques.learning
                        && self.propagator.arena().info(reason).kind == ClauseKind::ReasonOnly =>
                {
                    TraceEvent::Propagate(lit)
                }
                Some(reason) => {
                    TraceEvent::PropagateWithReason { lit, reason: self.propagator.clause(reason).to_vec() }
                }
                None if self.propagator.level(lit.var()) == 0 => {
                    TraceEvent::PropagateWithReason { lit, reason: vec![lit] }
                }
                None => TraceEvent::Decide(lit),
            })?;
        }
        Ok(())
    }

    fn log_lemma(&self, lits: &[Lit]) -> Result<(), Stop> {
        self.context.proof().map_or(Ok(()), |proof| proof.add(lits))
    }

    /// Writes the new literals of level 0 as unit clauses, so that their reasons can be deleted.
    fn log_units(&mut self) -> Result<(), Stop> {
        let units = &self.propagator.lits()[self.logged_unit_count..self.propagator.get_level_end(0)];
        self.logged_unit_count += units.len();
        units.iter().try_for_each(|&unit| self.log_lemma(&[unit]))
    }

    fn log_deletion(&self, lits: &[Lit]) -> Result<(), Stop> {
        self.context.proof().map_or(Ok(()), |proof| proof.delete(lits))
    }
}

impl ClauseSink for Cdcl {
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self.backtrack(0)?;
        self.import_variables(lits)?;
        self.clause_brancher = None;
        let mut clause = std::mem::take(&mut self.scratch_clause);
        lits.clone_into(&mut clause);
        if normalize_clause(&mut clause) && !self.propagator.is_unsat() {
            self.insert_clause(&mut clause, ClauseInfo::new(ClauseKind::Original, 0))?;
        }
        self.scratch_clause = clause;
        self.trace_assignments()
    }
}

impl Solver for Cdcl {
    fn reserve_variables(&mut self, variable_count: usize) {
        if variable_count > self.is_frozen.len() {
            self.is_frozen.resize(variable_count, false);
            self.propagator.reserve_variables(variable_count);
            self.vsids.reserve_variables(variable_count);
            self.phases.reserve_variables(variable_count);
            self.clause_brancher = None;
        }
    }

    fn solve(&mut self, assumptions: &[Lit]) -> Result<SatResult, Stop> {
        self.context.limits.check()?;
        self.backtrack(0)?;
        self.import_variables(assumptions)?;
        assumptions.iter().for_each(|lit| self.is_frozen[lit.var().index()] = true);
        self.assumptions = Assumptions::new(assumptions);
        self.core.clear();
        let start = self.counters;
        let result = self.search();
        self.context.add_statistic("decisions", self.counters.decisions - start.decisions);
        self.context.add_statistic("conflicts", self.counters.conflicts - start.conflicts);
        self.context.add_statistic("restarts", self.counters.restarts - start.restarts);
        (self.max_conflicts, self.max_decisions) = (None, None);
        result
    }

    fn get_model(&mut self, variable_count: usize) -> Model {
        let mut model = self.propagator.to_model();
        self.eliminated.extend_model(&mut model);
        model.0.resize(variable_count, false);
        model
    }

    fn get_core(&mut self, assumptions: &[Lit]) -> Result<Vec<Lit>, Stop> {
        let core: FxHashSet<Lit> = self.core.iter().copied().collect();
        Ok(assumptions.iter().copied().filter(|lit| core.contains(lit)).collect())
    }

    fn set_limits(&mut self, limits: &Limits) {
        self.context.limits = limits.clone();
        self.poller = limits.new_poller();
    }

    fn limit_conflicts(&mut self, max_conflicts: u32) {
        self.max_conflicts = Some(self.counters.conflicts + u64::from(max_conflicts));
    }

    fn limit_decisions(&mut self, max_decisions: u32) {
        self.max_decisions = Some(self.counters.decisions + u64::from(max_decisions));
    }

    fn set_phase(&mut self, lit: Lit) {
        self.reserve_variables(lit.var().index() + 1);
        self.phases.force_phase(lit);
    }
}
