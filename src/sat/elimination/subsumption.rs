//! Backward subsumption and self-subsuming resolution.
//!
//! A clause `C` subsumes each of its supersets, which is deleted. If `C` would subsume `D` with one literal negated,
//! their resolvent subsumes `D`, so that literal is removed from `D`.

use super::database::{ClauseDatabase, compute_signature};
use crate::Stop;
use crate::formula::Lit;
use crate::sat::propagation::{ClauseRef, LBool};

/// A clause is not tried if each of its variables occurs more often than this, as in MiniSat.
const MAX_OCCURRENCES: usize = 1000;

impl ClauseDatabase<'_> {
    /// Propagates the new units, and tries each new clause as a subsuming clause, to a fixpoint.
    pub(super) fn subsume_with_new_clauses(&mut self) -> Result<(), Stop> {
        self.propagate_units()?;
        while self.next_subsuming < self.arena.end() && self.can_continue() {
            let clause = self.next_subsuming;
            self.next_subsuming = self.arena.get_next(clause);
            if !self.arena.is_deleted(clause) {
                for (superset, negated) in self.find_supersets(clause)? {
                    match negated {
                        None => self.delete_clause(superset)?,
                        Some(lit) => self.strengthen_clause(superset, lit)?,
                    }
                }
                self.propagate_units()?;
            }
        }
        Ok(())
    }

    /// The other clauses that contain all literals of `clause`, at most one of them negated, each with that literal.
    fn find_supersets(&mut self, clause: ClauseRef) -> Result<Vec<(ClauseRef, Option<Lit>)>, Stop> {
        let (lits, mut supersets) = (&self.arena[clause], Vec::new());
        let counts = lits.iter().map(|&lit| (self.occurrence_count(lit) + self.occurrence_count(!lit), lit));
        let Some((..=MAX_OCCURRENCES, rarest)) = counts.min() else { return Ok(supersets) };
        let lists = [&self.occurrences[rarest.code()], &self.occurrences[(!rarest).code()]];
        // The scan of a list is sequential, and so several times faster than the visit of a clause.
        let (signature, mut step_count) = (compute_signature(lits), 1 + (lists[0].len() + lists[1].len()) / 8);
        self.marks.set(lits);
        for list in lists {
            for candidate in list.iter().filter(|other| other.signature & signature == signature) {
                if candidate.clause == clause || self.arena.is_deleted(candidate.clause) {
                    continue;
                }
                let other = &self.arena[candidate.clause];
                step_count += other.len();
                let shared_count = other.iter().filter(|&&lit| self.marks.get(lit) == LBool::True).count();
                if shared_count == lits.len() {
                    supersets.push((candidate.clause, None));
                } else if shared_count + 1 == lits.len()
                    && let Some(&negated) = other.iter().find(|&&lit| self.marks.get(lit) == LBool::False)
                {
                    supersets.push((candidate.clause, Some(negated)));
                }
            }
        }
        self.marks.clear(lits);
        self.charge_steps(step_count).map(|()| supersets)
    }
}
