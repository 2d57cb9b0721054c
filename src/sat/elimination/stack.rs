//! The clauses of the eliminated variables, from which a model is completed or a variable is restored.

use std::ops::Range;

use crate::formula::{Lit, Model, Var};
use crate::sat::propagation::FlatLists;

/// Eliminated variables in the order of elimination. The clauses of one contain no variable of an earlier entry.
#[derive(Default)]
pub(crate) struct EliminationStack {
    /// Each variable with the indices of its clauses, which are none once it is restored.
    entries: Vec<(Var, Range<usize>)>,
    clauses: FlatLists<Lit>,
    /// By variable index: the index in `entries`.
    entry_indices: Vec<Option<u32>>,
}

impl EliminationStack {
    #[inline]
    pub(crate) fn is_eliminated(&self, var: Var) -> bool {
        self.entry_indices.get(var.index()).is_some_and(Option::is_some)
    }

    pub(super) fn push<'a>(&mut self, var: Var, clauses: impl Iterator<Item = &'a [Lit]>) {
        let start = self.clauses.len();
        clauses.for_each(|clause| self.clauses.push(clause.iter().copied()));
        self.entry_indices.resize(self.entry_indices.len().max(var.index() + 1), None);
        self.entry_indices[var.index()] = Some(self.entries.len() as u32);
        self.entries.push((var, start..self.clauses.len()));
    }

    pub(super) fn append(&mut self, other: Self) {
        for (var, indices) in other.entries {
            self.push(var, indices.map(|index| &other.clauses[index]));
        }
    }

    /// Turns a model of the simplified formula into one of the original formula.
    pub(crate) fn extend_model(&self, model: &mut Model) {
        for (var, indices) in self.entries.iter().rev() {
            // All resolvents hold, so the other value satisfies every clause of the variable.
            if indices.clone().any(|index| !model.satisfies(&self.clauses[index])) {
                model.0[var.index()] ^= true;
            }
        }
    }

    /// Reverts the elimination of the variables of `lits`, and of those in their clauses (Nadel, Ryvchin and Strichman,
    /// SAT 2012). Returns the variables, and the clauses that must be added to the formula again.
    pub(crate) fn restore_variables(&mut self, lits: &[Lit]) -> (Vec<Var>, Vec<Vec<Lit>>) {
        let (mut variables, mut clauses, mut pending) = (Vec::new(), Vec::new(), lits.to_vec());
        while let Some(lit) = pending.pop() {
            let Some(entry) = self.entry_indices.get_mut(lit.var().index()).and_then(Option::take) else { continue };
            variables.push(lit.var());
            for index in std::mem::take(&mut self.entries[entry as usize].1) {
                pending.extend(&self.clauses[index]);
                clauses.push(self.clauses[index].to_vec());
            }
        }
        (variables, clauses)
    }
}
