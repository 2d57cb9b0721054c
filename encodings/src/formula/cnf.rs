//! A formula held in memory.

use super::{ClauseSink, FormulaSize, Lit};
use crate::Stop;

/// Clauses, stored contiguously.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cnf {
    variable_count: usize,
    lits: Vec<Lit>,
    /// Clause `i` is `lits[offsets[i]..offsets[i + 1]]`.
    offsets: Vec<usize>,
}

impl Default for Cnf {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Cnf {
    /// A formula with `variable_count` declared variables and no clause.
    pub fn new(variable_count: usize) -> Self {
        Self { variable_count, lits: Vec::new(), offsets: vec![0] }
    }

    /// Raises the number of variables to at least `variable_count`.
    #[inline]
    pub fn reserve_variables(&mut self, variable_count: usize) {
        self.variable_count = self.variable_count.max(variable_count);
    }

    /// Appends `clause` without normalizing it, and declares its variables.
    #[inline]
    pub fn push(&mut self, clause: &[Lit]) {
        for &lit in clause {
            self.reserve_variables(lit.var().index() + 1);
            self.lits.push(lit);
        }
        self.offsets.push(self.lits.len());
    }

    /// The number of variables, whether clauses use them or not.
    pub fn variable_count(&self) -> usize {
        self.variable_count
    }

    /// The number of clauses.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there is no clause.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The numbers of variables, clauses and literals.
    pub fn size(&self) -> FormulaSize {
        FormulaSize { variables: self.variable_count, clauses: self.len() as u64, literals: self.lits.len() as u64 }
    }

    /// The clause with this index.
    #[inline]
    pub fn get(&self, index: usize) -> &[Lit] {
        &self.lits[self.offsets[index]..self.offsets[index + 1]]
    }

    /// The clauses, in insertion order.
    pub fn clauses(&self) -> impl ExactSizeIterator<Item = &[Lit]> + Clone {
        self.offsets.windows(2).map(|offsets| &self.lits[offsets[0]..offsets[1]])
    }
}

impl ClauseSink for Cnf {
    #[inline]
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self.push(lits);
        Ok(())
    }
}
