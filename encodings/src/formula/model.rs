//! A truth value for every variable.

use super::{Family, Lit, Var};

/// The value of each variable, by index. Variables past the end are false.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Model(pub Vec<bool>);

impl Model {
    /// Whether `lit` is true.
    #[inline]
    pub fn is_true(&self, lit: Lit) -> bool {
        self.0.get(lit.var().index()).is_some_and(|&value| value) == lit.is_positive()
    }

    /// The literal of `var` that is true.
    #[inline]
    pub fn true_literal(&self, var: Var) -> Lit {
        var.lit(self.is_true(var.lit(true)))
    }

    /// The true literal of every variable.
    pub fn true_literals(&self) -> impl Iterator<Item = Lit> {
        self.0.iter().enumerate().map(|(index, &value)| Var::new(index).lit(value))
    }

    /// The same values for exactly `variable_count` variables.
    pub fn resized(&self, variable_count: usize) -> Self {
        Self(self.0.iter().copied().chain(std::iter::repeat(false)).take(variable_count).collect())
    }

    /// The [index of the first true literal](Model::find_first_true) in each row of `family`.
    pub fn choices(&self, family: Family<2>) -> Vec<usize> {
        (0..family.row_count()).map(|row| self.find_first_true(family.row(row))).collect()
    }

    /// Whether some literal of `clause` is true.
    #[inline]
    pub fn satisfies(&self, clause: &[Lit]) -> bool {
        clause.iter().any(|&lit| self.is_true(lit))
    }

    /// The position of the first true literal, or the number of literals if none is true,
    /// which a verifier then rejects as out of range.
    pub fn find_first_true(&self, lits: impl IntoIterator<Item = Lit>) -> usize {
        lits.into_iter().take_while(|&lit| !self.is_true(lit)).count()
    }
}
