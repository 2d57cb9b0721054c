//! The destination of clauses.

use super::Lit;
use crate::Stop;

/// A receiver of clauses: a solver, a file or a counter. An error stops the encoder.
pub trait ClauseSink {
    /// Adds one clause, which may be empty or repeat a variable.
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop>;

    /// Adds the constraint that the weights of the true literals of `terms` sum to at most `bound`, and returns `true`,
    /// if the sink supports linear constraints.
    fn add_linear(&mut self, _terms: &mut dyn Iterator<Item = (Lit, u64)>, _bound: i128) -> Result<bool, Stop> {
        Ok(false)
    }
}

impl<F: FnMut(&[Lit]) -> Result<(), Stop>> ClauseSink for F {
    #[inline]
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self(lits)
    }
}

/// The size of a formula.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FormulaSize {
    /// The number of variables, including auxiliary ones.
    pub variables: usize,
    /// The number of clauses.
    pub clauses: u64,
    /// The total length of the clauses.
    pub literals: u64,
}
