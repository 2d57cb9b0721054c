//! The periodic tasks between decisions: clause deletion, rephasing and simplification of the formula.

use super::Cdcl;
use super::restart::Mode;
use crate::Stop;
use crate::formula::Lit;
use crate::job::EngineContext;
use crate::limits::Limits;
use crate::sat::elimination::eliminate_variables;
use crate::sat::propagation::{ClauseKind, FlatLists, Propagator};

/// The n-th interval between two runs of a task is its first interval times √n for a reduction, and times n for the
/// others. The first intervals, in conflicts, follow Kissat. Reductions are three times as frequent, which
/// made no difference to the conflicts on competition formulas.
const REDUCTION_CONFLICTS: u64 = 300;
const REPHASING_CONFLICTS: u64 = 1000;
const VIVIFICATION_CONFLICTS: u64 = 1000;
/// The n-th elimination follows after 4ⁿ times this many propagation steps per word of the formula, which makes it
/// cheaper than the search so far.
const ELIMINATION_STEPS_PER_WORD: u64 = 2;
/// Small textbook formulas end before this many conflicts, and so are searched as given.
const MIN_ELIMINATION_CONFLICTS: u64 = 100;
/// The number of clauses that the elimination of a variable may add, in successive eliminations.
const ELIMINATION_GROWTH_CLAUSES: [usize; 4] = [0, 4, 8, 16];

#[derive(Clone, Copy)]
pub(super) enum Task {
    Reduction,
    Rephasing,
    Vivification,
    Elimination,
}

/// A conflict count at which a task is due.
struct Timer {
    first_interval: u64,
    run_count: u64,
    due_at: u64,
}

impl Timer {
    fn new(first_interval: u64) -> Self {
        Self { first_interval: first_interval.max(1), run_count: 0, due_at: first_interval.max(1) }
    }

    fn reschedule(&mut self, conflict_count: u64, growth: fn(f64) -> f64) {
        self.run_count += 1;
        self.due_at = conflict_count + (self.first_interval as f64 * growth((self.run_count + 1) as f64)) as u64;
    }
}

pub(super) struct Schedule {
    reduction: Timer,
    rephasing: Timer,
    vivification: Timer,
    elimination: Timer,
    /// The propagator's step counts at the end of these two tasks.
    last_vivification_step: u64,
    last_elimination_step: u64,
}

impl Schedule {
    pub(super) fn new(context: &EngineContext) -> Self {
        Self {
            reduction: Timer::new(context.threshold(REDUCTION_CONFLICTS)),
            rephasing: Timer::new(context.threshold(REPHASING_CONFLICTS)),
            vivification: Timer::new(context.threshold(VIVIFICATION_CONFLICTS)),
            elimination: Timer::new(context.threshold(MIN_ELIMINATION_CONFLICTS)),
            last_vivification_step: 0,
            last_elimination_step: 0,
        }
    }
}

impl Cdcl {
    pub(super) fn find_due_task(&self) -> Option<Task> {
        let Self { schedule, techniques, propagator, .. } = self;
        let is_due = |timer: &Timer| self.counters.conflicts >= timer.due_at;
        // These tasks start from level 0. That is a restart, so without restarts they wait for a backjump to there.
        let can_restart = (techniques.restarts && techniques.learning) || propagator.decision_level() == 0;
        // The first elimination is the preprocessing, which does not depend on the other switches.
        let can_eliminate = techniques.inprocessing && (can_restart || schedule.elimination.run_count == 0);
        let is_elimination_affordable = || {
            let cost = ELIMINATION_STEPS_PER_WORD * propagator.arena().word_count() as u64;
            (propagator.step_count() - schedule.last_elimination_step) >> (2 * schedule.elimination.run_count) >= cost
                || self.context.settings.threshold_override.is_some()
        };
        if is_due(&schedule.reduction) {
            Some(Task::Reduction)
        } else if can_restart && is_due(&schedule.rephasing) && self.restart_policy.mode() == Mode::Stable {
            Some(Task::Rephasing)
        } else if techniques.inprocessing && can_restart && is_due(&schedule.vivification) {
            Some(Task::Vivification)
        } else if can_eliminate && is_due(&schedule.elimination) && is_elimination_affordable() {
            Some(Task::Elimination)
        } else {
            None
        }
    }

    pub(super) fn run_task(&mut self, task: Task) -> Result<(), Stop> {
        let conflict_count = self.counters.conflicts;
        self.log_units()?;
        match task {
            Task::Reduction => {
                self.schedule.reduction.reschedule(conflict_count, f64::sqrt);
                let proof = self.context.proof();
                self.propagator.reduce_learned_clauses(|lits| proof.map_or(Ok(()), |proof| proof.delete(lits)))?;
            }
            Task::Rephasing => {
                self.schedule.rephasing.reschedule(conflict_count, |n| n);
                if self.techniques.phase_saving {
                    self.backtrack(0)?;
                    self.phases.rephase();
                }
            }
            Task::Vivification => {
                self.schedule.vivification.reschedule(conflict_count, f64::sqrt);
                self.backtrack(0)?;
                self.vivify_learned_clauses(self.propagator.step_count() - self.schedule.last_vivification_step)?;
                self.schedule.last_vivification_step = self.propagator.step_count();
            }
            Task::Elimination => {
                let round = (self.schedule.elimination.run_count as usize).min(ELIMINATION_GROWTH_CLAUSES.len() - 1);
                self.schedule.elimination.reschedule(conflict_count, |n| n);
                self.schedule.last_elimination_step = self.propagator.step_count();
                self.backtrack(0)?;
                self.run_elimination(ELIMINATION_GROWTH_CLAUSES[round])?;
            }
        }
        Ok(())
    }

    /// Replaces the original clauses by their simplification, and keeps the learned clauses on the remaining variables.
    fn run_elimination(&mut self, max_growth: usize) -> Result<(), Stop> {
        let mut clauses = FlatLists::default();
        self.propagator.lits().iter().for_each(|&unit| clauses.push([unit]));
        let arena = self.propagator.arena();
        arena.iter_kind(ClauseKind::Original).for_each(|clause| clauses.push(arena[clause].iter().copied()));
        for lit in &self.context.settings.engine_options.decisions {
            self.is_frozen.get_mut(lit.var().index()).into_iter().for_each(|is_frozen| *is_frozen = true);
        }
        let proof = self.context.proof();
        let clauses =
            eliminate_variables(&clauses, &self.is_frozen, max_growth, &mut self.eliminated, proof, &mut self.poller)?;
        self.clause_brancher = None;
        self.replace_original_clauses(&clauses)
    }

    fn replace_original_clauses(&mut self, clauses: &FlatLists<Lit>) -> Result<(), Stop> {
        // The variables are already eliminated, so an interruption would leave the solver inconsistent.
        let mut poller = Limits::default().new_poller();
        let simplified = Propagator::from_clauses(clauses, self.propagator.variable_count(), &mut poller)?;
        let simplified = simplified.with_step_count_of(&self.propagator);
        let old = std::mem::replace(&mut self.propagator, simplified);
        self.logged_unit_count = self.propagator.lits().len();
        for clause in old.iter_derived_clauses() {
            let (lits, info) = (old.clause(clause), old.arena().info(clause));
            let is_obsolete =
                self.propagator.satisfies(lits) || lits.iter().any(|lit| self.eliminated.is_eliminated(lit.var()));
            if info.kind == ClauseKind::Learned && !is_obsolete {
                self.insert_clause(&mut lits.to_vec(), info)?;
            } else if info.kind != ClauseKind::Deleted {
                self.log_deletion(lits)?;
            }
        }
        Ok(())
    }
}
