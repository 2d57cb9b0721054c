//! Conflict analysis: the first-UIP clause (Marques-Silva and Sakallah, 1999; Zhang et al., ICCAD 2001) and its
//! recursive minimization (Sörensson and Biere, SAT 2009).
//!
//! The falsified clause is resolved with the reasons of its literals, the latest first, until one literal of the
//! conflict's decision level remains. That literal is the first unique implication point (UIP). Above level 0, every
//! literal but the decisions must have a reason.

use super::{ClauseKind, ClauseRef, Propagator};
use crate::formula::{Lit, Var};

/// Minimization gives up below this depth of the implication graph, which bounds its stack.
const MAX_MINIMIZATION_DEPTH: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Unvisited,
    /// The variable is or was in the resolvent.
    Seen,
    /// The literals of the clause imply the variable's value.
    Implied,
    NotImplied,
}

/// The result of the last analysis, and scratch space.
#[derive(Default)]
pub(crate) struct ConflictAnalyzer {
    /// The learned clause: the negated UIP, then a literal of the backjump level, then the rest. It is empty for a
    /// conflict at level 0.
    pub clause: Vec<Lit>,
    /// The lowest level at which the clause is unit.
    pub backjump_level: usize,
    /// The number of decision levels in the clause.
    pub glue: usize,
    /// The variables of all resolved clauses, without those of level 0.
    pub variables: Vec<Var>,
    /// By variable index; all `Unvisited` between calls.
    marks: Vec<Mark>,
    minimized_variables: Vec<Var>,
    levels: LevelSet,
}

impl ConflictAnalyzer {
    /// Analyzes the falsified clause `conflict`. It changes no assignment, but marks the resolved clauses as used.
    pub(crate) fn analyze(&mut self, propagator: &mut Propagator, conflict: ClauseRef) {
        self.reset(propagator);
        let conflict_level = propagator.clause(conflict).iter().map(|lit| propagator.level(lit.var())).max();
        let Some(conflict_level @ 1..) = conflict_level else { return };
        let uip = self.resolve_to_first_uip(propagator, conflict, conflict_level);
        self.minimize_clause(propagator);
        self.clause.insert(0, !uip);
        self.glue = self.levels.collect_levels(&self.clause, propagator);
        if let Some(index) = (1..self.clause.len()).max_by_key(|&index| propagator.level(self.clause[index].var())) {
            self.clause.swap(1, index);
            self.backjump_level = propagator.level(self.clause[1].var());
        }
        self.clear_marks();
    }

    /// The decisions that imply the values of the assigned `lits`. Under assumptions they form an unsat core.
    pub(crate) fn collect_decisions(&mut self, propagator: &Propagator, lits: &[Lit]) -> Vec<Lit> {
        self.reset(propagator);
        let mut decisions = Vec::new();
        let mut pending = lits.to_vec();
        while let Some(lit) = pending.pop() {
            if self.mark_seen(lit.var(), propagator) {
                match propagator.reason(lit.var()) {
                    Some(reason) => pending.extend(propagator.clause(reason)),
                    None => {
                        decisions.push(propagator.lits()[propagator.get_level_end(propagator.level(lit.var()) - 1)])
                    }
                }
            }
        }
        self.clear_marks();
        decisions
    }

    /// Returns the UIP, and leaves the literals of lower levels in `self.clause`.
    fn resolve_to_first_uip(&mut self, propagator: &mut Propagator, conflict: ClauseRef, conflict_level: usize) -> Lit {
        let (mut antecedent, mut trail_index) = (conflict, propagator.get_level_end(conflict_level));
        // The number of literals of `conflict_level` in the resolvent.
        let mut open_count = 0;
        loop {
            if propagator.arena.info(antecedent).kind == ClauseKind::Learned {
                let glue = self.levels.collect_levels(propagator.clause(antecedent), propagator);
                propagator.mark_used(antecedent, glue);
            }
            for &lit in propagator.clause(antecedent) {
                if self.mark_seen(lit.var(), propagator) {
                    if propagator.level(lit.var()) == conflict_level {
                        open_count += 1;
                    } else {
                        self.clause.push(lit);
                    }
                }
            }
            let is_seen = |lit: &Lit| self.marks[lit.var().index()] == Mark::Seen;
            trail_index = propagator.lits()[..trail_index].iter().rposition(is_seen).expect("open_count is positive");
            let pivot = propagator.lits()[trail_index];
            open_count -= 1;
            if open_count == 0 {
                return pivot;
            }
            antecedent = propagator.reason(pivot.var()).expect("only the first literal of a level has no reason");
        }
    }

    /// Removes each literal whose value the other literals imply.
    fn minimize_clause(&mut self, propagator: &Propagator) {
        let mut clause = std::mem::take(&mut self.clause);
        self.levels.collect_levels(&clause, propagator);
        clause.retain(|lit| !self.is_reason_implied(lit.var(), propagator, 0));
        self.clause = clause;
    }

    /// Whether `var` has a reason whose other literals are all in the clause or implied by it.
    fn is_reason_implied(&mut self, var: Var, propagator: &Propagator, depth: usize) -> bool {
        let Some(reason) = propagator.reason(var).filter(|_| depth < MAX_MINIMIZATION_DEPTH) else { return false };
        propagator.clause(reason).iter().map(|lit| lit.var()).filter(|&other| other != var).all(|other| {
            match (self.marks[other.index()], propagator.level(other)) {
                (Mark::Seen | Mark::Implied, _) | (_, 0) => true,
                (Mark::NotImplied, _) => false,
                // Without a literal of the same level in the clause, a path leads to that level's decision.
                (Mark::Unvisited, level) if !self.levels.contains(level) => false,
                (Mark::Unvisited, _) => {
                    let is_implied = self.is_reason_implied(other, propagator, depth + 1);
                    self.marks[other.index()] = if is_implied { Mark::Implied } else { Mark::NotImplied };
                    self.minimized_variables.push(other);
                    is_implied
                }
            }
        })
    }

    /// Returns false if `var` was already seen or is assigned at level 0.
    #[inline]
    fn mark_seen(&mut self, var: Var, propagator: &Propagator) -> bool {
        let is_new = self.marks[var.index()] == Mark::Unvisited && propagator.level(var) > 0;
        if is_new {
            self.marks[var.index()] = Mark::Seen;
            self.variables.push(var);
        }
        is_new
    }

    fn reset(&mut self, propagator: &Propagator) {
        self.marks.resize(propagator.variable_count(), Mark::Unvisited);
        self.levels.stamps.resize(propagator.variable_count() + 1, 0);
        self.clause.clear();
        self.variables.clear();
        (self.backjump_level, self.glue) = (0, 0);
    }

    fn clear_marks(&mut self) {
        for var in self.variables.iter().copied().chain(self.minimized_variables.drain(..)) {
            self.marks[var.index()] = Mark::Unvisited;
        }
    }
}

/// A set of decision levels that is cleared in constant time.
#[derive(Default)]
struct LevelSet {
    /// By level; equal to `current_stamp` for the members.
    stamps: Vec<u64>,
    current_stamp: u64,
}

impl LevelSet {
    /// Replaces the members by the levels of `lits`, and returns their number.
    #[inline]
    fn collect_levels(&mut self, lits: &[Lit], propagator: &Propagator) -> usize {
        self.current_stamp += 1;
        let insert = |lit: &&Lit| {
            std::mem::replace(&mut self.stamps[propagator.level(lit.var())], self.current_stamp) != self.current_stamp
        };
        lits.iter().filter(insert).count()
    }

    #[inline]
    fn contains(&self, level: usize) -> bool {
        self.stamps[level] == self.current_stamp
    }
}
