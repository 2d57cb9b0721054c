//! DRAT proof logging for a search without clause learning.
//!
//! Each lemma states that the current decisions imply a clause, and has the reverse unit propagation (RUP) property.
//! Pure literals and autarkies need no lemma: they shorten no unsatisfied clause, so no propagation depends on them.

use super::Trail;
use crate::Stop;
use crate::formula::Lit;
use crate::job::Proof;

/// Writes lemmas, and deletes those of a subtree once it is refuted.
pub(crate) struct DratWriter<'a> {
    proof: &'a Proof,
    cube: &'a [Lit],
    /// The lemmas that are not yet deleted, with their decision levels, in nondecreasing order of level.
    lemmas: Vec<(usize, Vec<Lit>)>,
}

impl<'a> DratWriter<'a> {
    /// A writer for a search that assumes `cube`.
    pub(crate) fn new(proof: &'a Proof, cube: &'a [Lit]) -> Self {
        Self { proof, cube, lemmas: Vec::new() }
    }

    /// Adds the lemma that the decisions on `trail` imply the clause `implied`.
    pub(crate) fn add_lemma(&mut self, trail: &Trail, implied: impl IntoIterator<Item = Lit>) -> Result<(), Stop> {
        let premises = self.cube.iter().copied().chain(trail.decisions());
        let lemma: Vec<Lit> = implied.into_iter().chain(premises.map(|lit| !lit)).collect();
        // `Proof::finish` writes the empty clause.
        if !lemma.is_empty() {
            self.proof.add(&lemma)?;
        }
        self.lemmas.push((trail.decision_level(), lemma));
        Ok(())
    }

    /// Adds the negation of the decisions on `trail`, and deletes the lemmas of the refuted subtree.
    pub(crate) fn add_conflict_lemma(&mut self, trail: &Trail) -> Result<(), Stop> {
        self.add_lemma(trail, [])?;
        let Some(parent) = trail.decision_level().checked_sub(1) else { return Ok(()) };
        let subtree = self.lemmas.partition_point(|&(level, _)| level <= parent);
        self.lemmas.drain(subtree..self.lemmas.len() - 1).try_for_each(|(_, lemma)| self.proof.delete(&lemma))?;
        self.lemmas[subtree].0 = parent;
        Ok(())
    }
}
