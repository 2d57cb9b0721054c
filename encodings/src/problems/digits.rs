//! Strings of N digits in base R.

use crate::formula::{Atom, Encoder, Family, Model, Variables};
use crate::{Reduction, Rules, Stop, Violation, require};

/// The set of strings with a given length and base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digits {
    /// The number of digits.
    pub len: usize,
    /// The exclusive upper bound on each digit.
    pub base: usize,
}

impl Digits {
    /// Returns the atom "the digit at `position`, counted from the left, is `digit`".
    pub fn make_atom(position: usize, digit: usize) -> Atom {
        Atom::new("digit", &[position, digit])
    }
}

impl Rules for Digits {
    type Solution = Vec<usize>;

    fn verify(&self, digits: &Vec<usize>) -> Result<(), Violation> {
        require!(digits.len() == self.len, "expected {} digits, found {}", self.len, digits.len());
        let valid_count = digits.iter().take_while(|&&digit| digit < self.base).count();
        require!(
            valid_count == self.len,
            "position {valid_count} has the value {}, which is not a digit in base {}",
            digits[valid_count],
            self.base
        );
        Ok(())
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        format!("position {} is {}{}", atom.indices[0], if is_true { "" } else { "not " }, atom.indices[1])
    }
}

/// The direct encoding: one variable for each position and digit.
pub struct DigitsEncoding {
    len: usize,
    variables: Variables,
    digit: Family<2>,
}

impl DigitsEncoding {
    /// Declares the variables `digit(position, digit)`.
    pub fn new(digits: Digits) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        let digit = variables.family("digit", [digits.len, digits.base])?;
        Ok(Self { len: digits.len, variables, digit })
    }
}

impl Reduction for DigitsEncoding {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        (0..self.len).try_for_each(|position| encoder.exactly_one(self.digit.row(position)))
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        model.choices(self.digit)
    }
}
