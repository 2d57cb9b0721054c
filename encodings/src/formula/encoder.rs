//! Translates constraints to clauses, allocates auxiliary variables and passes the clauses to a [`ClauseSink`].

use std::cell::Cell;

use itertools::Itertools;

use super::variables::check_variable_count;
use super::{ClauseSink, FormulaSize, Lit, Var};
use crate::constraints::{self, AmoEncoding, CardinalityEncoding};
use crate::{Stop, Value};

/// The encoding options: they change the clauses, but not the problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// The at-most-one encoding. With `None`, it depends on the number of literals.
    pub amo: Option<AmoEncoding>,
    /// Without `amo`, constraints of up to this many literals are pairwise, and larger ones use the product encoding.
    pub pairwise_limit: usize,
    /// The cardinality encoding.
    pub card: CardinalityEncoding,
    /// Whether the formula may exclude solutions that are symmetric to one that it keeps.
    pub break_symmetry: bool,
}

impl Default for Style {
    fn default() -> Self {
        // At 32 literals, pairwise needs five times the clauses of product, and no auxiliary variable.
        Self { amo: None, pairwise_limit: 32, card: CardinalityEncoding::Totalizer, break_symmetry: false }
    }
}

/// For each option of a [`Style`], whether the reduction has a constraint to which it applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OptionUsage {
    /// Whether it has an at-most-one constraint.
    pub amo: bool,
    /// Whether it has a cardinality constraint.
    pub card: bool,
    /// Whether it can break symmetry.
    pub break_symmetry: bool,
}

/// Encodes clauses and constraints into a [`ClauseSink`]. Each constraint method is named after its constraint.
pub struct Encoder<'a> {
    sink: &'a mut dyn ClauseSink,
    size: FormulaSize,
    style: Style,
    usage: Cell<OptionUsage>,
    buffer: Vec<Lit>,
}

impl<'a> Encoder<'a> {
    /// An encoder whose auxiliary variables follow the first `variable_count` variables.
    pub fn new(sink: &'a mut dyn ClauseSink, variable_count: usize, style: Style) -> Self {
        let size = FormulaSize { variables: variable_count, ..FormulaSize::default() };
        Self { sink, size, style, usage: Cell::default(), buffer: Vec::new() }
    }

    /// Whether the reduction should add its symmetry-breaking clauses.
    pub fn should_break_symmetry(&self) -> bool {
        self.usage.update(|usage| OptionUsage { break_symmetry: true, ..usage });
        self.style.break_symmetry
    }

    /// Whether an at-most-one encoding was selected explicitly.
    pub(crate) fn has_amo_encoding(&self) -> bool {
        self.style.amo.is_some()
    }

    /// The options that applied to the constraints so far.
    pub fn option_usage(&self) -> OptionUsage {
        self.usage.get()
    }

    /// The number of variables in use, and of the clauses and literals that this encoder has added.
    pub fn size(&self) -> FormulaSize {
        self.size
    }

    /// The positive literal of a new auxiliary variable.
    #[inline]
    pub fn new_literal(&mut self) -> Result<Lit, Stop> {
        self.allocate_variables(1).map(|first| Var::new(first).lit(true))
    }

    /// The positive literals of `count` new auxiliary variables.
    pub fn new_literals(&mut self, count: usize) -> Result<Vec<Lit>, Stop> {
        let first = self.allocate_variables(count)?;
        Ok((first..first + count).map(|index| Var::new(index).lit(true)).collect())
    }

    /// Allocates `count` variables, and returns the index of the first.
    #[inline]
    pub(crate) fn allocate_variables(&mut self, count: usize) -> Result<usize, Stop> {
        let first = self.size.variables;
        self.size.variables = check_variable_count(first.saturating_add(count))?;
        Ok(first)
    }

    /// At least one of `lits` is true.
    #[inline]
    pub fn clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self.size.clauses += 1;
        self.size.literals += lits.len() as u64;
        self.sink.add_clause(lits)
    }

    /// As [`Encoder::clause`], from an iterator.
    pub fn at_least_one(&mut self, lits: impl IntoIterator<Item = Lit>) -> Result<(), Stop> {
        self.with_buffer(lits, Self::clause)
    }

    /// At most one of `lits` is true.
    pub fn at_most_one(&mut self, lits: impl IntoIterator<Item = Lit>) -> Result<(), Stop> {
        self.with_buffer(lits, Self::encode_at_most_one)
    }

    /// Exactly one of `lits` is true.
    pub fn exactly_one(&mut self, lits: impl IntoIterator<Item = Lit>) -> Result<(), Stop> {
        self.with_buffer(lits, |encoder, lits| encoder.clause(lits).and_then(|()| encoder.encode_at_most_one(lits)))
    }

    /// At most `bound` of `lits` are true. A repeated literal counts each time.
    pub fn at_most(&mut self, lits: &[Lit], bound: Value) -> Result<(), Stop> {
        self.usage.get_mut().card = true;
        match usize::try_from(bound.min(lits.len() as Value)) {
            Err(_) => self.clause(&[]),
            Ok(0) => lits.iter().try_for_each(|&lit| self.clause(&[!lit])),
            Ok(bound) if bound == lits.len() => Ok(()),
            Ok(_) if self.try_add_linear(lits.iter().map(|&lit| (lit, 1)), bound)? => Ok(()),
            Ok(bound) => self.style.card.encode(lits, bound, self),
        }
    }

    /// At least `bound` of `lits` are true.
    pub fn at_least(&mut self, lits: &[Lit], bound: Value) -> Result<(), Stop> {
        let negated: Vec<Lit> = lits.iter().map(|&lit| !lit).collect();
        self.at_most(&negated, (lits.len() as Value).saturating_sub(bound))
    }

    /// The weights of the true literals of `terms` sum to at most `bound`.
    pub fn weighted_at_most(&mut self, terms: &[(Lit, u64)], bound: Value) -> Result<(), Stop> {
        self.usage.get_mut().card |= terms.iter().map(|&(_, weight)| weight).all_equal();
        constraints::encode_weighted_at_most(terms, bound, self)
    }

    /// Passes a linear constraint to the sink, and returns whether the sink supports it.
    pub(crate) fn try_add_linear(
        &mut self,
        mut terms: impl Iterator<Item = (Lit, u64)>,
        bound: Value,
    ) -> Result<bool, Stop> {
        let is_supported = self.sink.add_linear(&mut terms, bound)?;
        self.size.clauses += u64::from(is_supported);
        Ok(is_supported)
    }

    fn encode_at_most_one(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self.usage.get_mut().amo = true;
        if lits.len() < 2 || self.try_add_linear(lits.iter().map(|&lit| (lit, 1)), 1)? {
            return Ok(());
        }
        let default =
            if lits.len() <= self.style.pairwise_limit { AmoEncoding::Pairwise } else { AmoEncoding::Product };
        self.style.amo.unwrap_or(default).encode(lits, self)
    }

    /// Calls `encode` with `lits` as a slice, without allocating.
    fn with_buffer(
        &mut self,
        lits: impl IntoIterator<Item = Lit>,
        encode: fn(&mut Self, &[Lit]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.clear();
        buffer.extend(lits);
        let result = encode(self, &buffer);
        self.buffer = buffer;
        result
    }
}
