//! Recursive model rotation (Belov and Marques-Silva, FMCAD 2011; Wieringa, CP 2012).
//!
//! An assignment that falsifies exactly one clause of the core proves that clause necessary. Flipping one of the
//! clause's variables satisfies it. If that falsifies exactly one other clause, that one is necessary too.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Membership;
use crate::Stop;
use crate::formula::{Cnf, Lit, Model};
use crate::job::EngineContext;
use crate::limits::LimitPoller;
use crate::sat::propagation::FlatLists;

pub(super) struct ModelRotator {
    clauses: FlatLists<Lit>,
    occurrences: FlatLists<u32>,
    poller: LimitPoller,
}

impl ModelRotator {
    pub(super) fn new(cnf: &Cnf, context: &EngineContext) -> Result<Self, Stop> {
        let (mut clauses, mut poller) = (FlatLists::default(), context.limits.new_poller());
        cnf.clauses().for_each(|clause| clauses.push(clause.iter().copied().sorted_unstable().dedup()));
        let occurrences = clauses.build_occurrence_lists(cnf.variable_count(), &mut poller)?;
        Ok(Self { clauses, occurrences, poller })
    }

    /// The candidates that are proved necessary by `model`, which falsifies only the clause `start`, or by a rotation.
    pub(super) fn find_necessary_clauses(
        &mut self,
        start: usize,
        mut model: Model,
        memberships: &[Membership],
    ) -> Result<Vec<usize>, Stop> {
        // A clause that is known to be necessary is still visited once, because it may lead on to candidates.
        let mut visited = FxHashSet::from_iter([start]);
        let mut necessary = vec![start];
        // The depth-first path: each falsified clause, with the index of its next literal to flip.
        let mut path = vec![(start, 0)];
        while let Some((clause, next_index)) = path.last_mut() {
            let lits = &self.clauses[*clause];
            if let Some(flipped) = lits[..*next_index].last() {
                model.0[flipped.var().index()] ^= true;
            }
            let Some(&lit) = lits.get(*next_index) else {
                path.pop();
                continue;
            };
            *next_index += 1;
            model.0[lit.var().index()] ^= true;
            let affected = &self.occurrences[(!lit).code()];
            self.poller.advance(1 + affected.len() as u64)?;
            let is_falsified =
                |&index: &usize| memberships[index] != Membership::Removed && !model.satisfies(&self.clauses[index]);
            if let Ok(other) = affected.iter().map(|&index| index as usize).filter(is_falsified).exactly_one()
                && visited.insert(other)
            {
                necessary.extend((memberships[other] == Membership::Candidate).then_some(other));
                path.push((other, 0));
            }
        }
        Ok(necessary)
    }
}
