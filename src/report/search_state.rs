//! The partial assignment that a trace passes to a problem for drawing.

use crate::formula::Atom;

/// How an atom got its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomRole {
    /// True by a choice, a decision or a flip.
    Decided,
    /// True by propagation.
    Implied,
    /// False by a decision.
    DecidedFalse,
    /// False by propagation.
    Eliminated,
    /// Tried and rejected by the backtracker in this step.
    Rejected,
}

impl AtomRole {
    /// Whether the atom is false.
    pub fn is_false(self) -> bool {
        matches!(self, Self::DecidedFalse | Self::Eliminated)
    }
}

/// The state of a search at one step of its trace.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SearchState {
    /// The assigned atoms, in assignment order.
    pub atoms: Vec<(Atom, AtomRole)>,
    /// The atoms of this step's reason clause or conflicting clause.
    pub clause: Vec<Atom>,
    /// Whether `clause` is falsified.
    pub is_conflict: bool,
    /// Whether the engine reports eliminated atoms. If not, a picture derives them from the true ones.
    pub has_propagation: bool,
}

impl SearchState {
    /// The atoms that have `role`.
    pub fn iter_atoms(&self, role: AtomRole) -> impl Iterator<Item = Atom> {
        self.atoms.iter().filter(move |entry| entry.1 == role).map(|entry| entry.0)
    }

    /// The true atoms in assignment order, followed by any rejected one.
    pub fn collect_true_atoms(&self) -> Vec<Atom> {
        self.atoms.iter().filter(|entry| !entry.1.is_false()).map(|entry| entry.0).collect()
    }
}
