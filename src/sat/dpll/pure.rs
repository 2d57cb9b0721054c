//! Pure literal elimination. A literal is pure if its negation occurs in no unsatisfied clause.

use crate::Stop;
use crate::formula::Lit;
use crate::limits::LimitPoller;
use crate::sat::propagation::{FlatLists, Trail};

/// Counts the occurrences of each literal in unsatisfied clauses, synchronized with a trail.
pub(super) struct PureLiterals {
    occurrences: FlatLists<u32>,
    /// The prefix of the trail that the counts reflect.
    counted: Vec<Lit>,
    true_counts: Vec<u32>,
    occurrence_counts: Vec<u32>,
    /// Literals whose negation no longer occurs in an unsatisfied clause.
    pending: Vec<Lit>,
}

impl PureLiterals {
    pub(super) fn new(trail: &Trail, poller: &mut LimitPoller) -> Result<Self, Stop> {
        let occurrences = trail.clauses().build_occurrence_lists(trail.variable_count(), poller)?;
        let occurrence_counts: Vec<u32> = occurrences.iter().map(|clauses| clauses.len() as u32).collect();
        let lits = (0..occurrence_counts.len()).rev().map(Lit::from_code);
        let pending = lits.filter(|&lit| occurrence_counts[(!lit).code()] == 0).collect();
        Ok(Self {
            occurrences,
            counted: Vec::new(),
            true_counts: vec![0; trail.clauses().len()],
            occurrence_counts,
            pending,
        })
    }

    /// Assigns pure literals to a fixpoint. `trail` must be propagated, and remains so.
    ///
    /// Projected variables are skipped, because assigning one would lose models of the enumeration.
    pub(super) fn assign_pure_literals(
        &mut self,
        trail: &mut Trail,
        is_projected: &[bool],
        poller: &mut LimitPoller,
    ) -> Result<(), Stop> {
        loop {
            while let Some(&lit) = trail.lits().get(self.counted.len()) {
                poller.advance(1 + self.occurrences[lit.code()].len() as u64)?;
                self.count_assignment(lit, trail);
            }
            match self.pending.pop() {
                Some(lit) if is_projected[lit.var().index()] => {}
                Some(lit) if trail.is_unassigned(lit.var()) && self.occurrence_counts[lit.code()] > 0 => {
                    trail.assign(lit)
                }
                Some(_) => {}
                None => return trail.propagate(poller).map(drop),
            }
        }
    }

    fn count_assignment(&mut self, lit: Lit, trail: &Trail) {
        self.counted.push(lit);
        for &clause in &self.occurrences[lit.code()] {
            self.true_counts[clause as usize] += 1;
            if self.true_counts[clause as usize] == 1 {
                for &other in &trail.clauses()[clause as usize] {
                    self.occurrence_counts[other.code()] -= 1;
                    if self.occurrence_counts[other.code()] == 0 {
                        self.pending.push(!other);
                    }
                }
            }
        }
    }

    /// Reverts the counts of the literals that were just removed from `trail`.
    pub(super) fn backtrack(&mut self, trail: &Trail) {
        for lit in self.counted.drain(trail.lits().len().min(self.counted.len())..) {
            for &clause in &self.occurrences[lit.code()] {
                self.true_counts[clause as usize] -= 1;
                if self.true_counts[clause as usize] == 0 {
                    trail.clauses()[clause as usize].iter().for_each(|other| self.occurrence_counts[other.code()] += 1);
                }
            }
        }
    }
}
