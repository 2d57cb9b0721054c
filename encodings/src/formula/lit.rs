//! Variables and literals.

use std::fmt;
use std::ops::Not;

/// The maximum number of variables in a formula.
pub const MAX_VARIABLES: usize = 200_000_000;

/// A Boolean variable, numbered from 0. DIMACS numbers it from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Var(u32);

impl Var {
    /// The variable with this index.
    #[inline]
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// The variable's index, from 0.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The literal that is true when the variable has this `value`.
    #[inline]
    pub const fn lit(self, value: bool) -> Lit {
        Lit(self.0 << 1 | !value as u32)
    }
}

/// A variable or its negation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Lit(u32);

impl Lit {
    /// The literal with this [code](Lit::code).
    #[inline]
    pub const fn from_code(code: usize) -> Self {
        Self(code as u32)
    }

    /// Twice the variable's index, plus one if negated: an index into tables of literals.
    #[inline]
    pub const fn code(self) -> usize {
        self.0 as usize
    }

    /// The literal that DIMACS writes as `number`, which must not be 0.
    #[inline]
    pub const fn from_dimacs(number: i32) -> Self {
        Var(number.unsigned_abs() - 1).lit(number > 0)
    }

    /// The literal as DIMACS writes it.
    #[inline]
    pub const fn to_dimacs(self) -> i32 {
        let number = self.var().0 as i32 + 1;
        if self.is_positive() { number } else { -number }
    }

    /// The literal's variable.
    #[inline]
    pub const fn var(self) -> Var {
        Var(self.0 >> 1)
    }

    /// Whether the literal is not negated.
    #[inline]
    pub const fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// The literal itself if `is_unchanged`, else its negation.
    #[inline]
    pub const fn with_polarity(self, is_unchanged: bool) -> Self {
        Self(self.0 ^ !is_unchanged as u32)
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl fmt::Debug for Lit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.to_dimacs().fmt(f)
    }
}
