//! Bit strings and base-R numbers.

use std::num::NonZeroU16;

use num_bigint::BigUint;
pub use reductio_encodings::problems::digits::Digits;
use reductio_encodings::problems::digits::DigitsEncoding;

use super::{Inspection, Instances, Listed, wrap_single_instance};
use crate::formula::Atom;
use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::portfolio::{SearchContext, SearchResult};
use crate::report::solution_format::{SolutionFormat, impl_number_row_format};
use crate::search::Reduced;
use crate::search::backtrack::{self, Backtrack};
use crate::search::stream::{self, Cursor};
use crate::{Problem, Stop};

/// Maximum string length. The number of binary strings of this length still prints instantly.
const MAX_LEN: usize = 100_000;

/// Returns every string of `len` digits below `base`, in lexicographic order.
///
/// ```
/// let strings: Vec<_> = reductio::problems::digits::strings(2, 2).collect();
/// assert_eq!(strings, [[0, 0], [0, 1], [1, 0], [1, 1]]);
/// ```
pub fn strings(len: usize, base: usize) -> impl Iterator<Item = Vec<usize>> {
    stream::iterate(DigitCounter::new_zero(Digits { len, base }))
}

/// The options of `digits`.
#[derive(Clone, Debug, Default)]
pub struct DigitsOptions {
    /// The base, by default 2.
    pub base: Option<u16>,
}

impl Options for DigitsOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let set_base = |text: &str| {
            let base = text.parse::<NonZeroU16>().map_err(|_| format!("expected an integer from 1 to {}", u16::MAX))?;
            self.base = Some(base.get());
            Ok(())
        };
        vec![OptionSpec::new("base", "R", "The base [default: 2]", set_base)]
    }
}

impl Listed for Digits {
    const NAME: &'static str = "digits";
    const ABOUT: &'static str = "Strings of N digits, in counting order";
    const INPUT: [&'static str; 2] = ["N", "The number of digits"];
    const EXAMPLE: &'static str = "3 --base 4";
    type Options = DigitsOptions;

    fn read(input: &Input, options: &DigitsOptions) -> Result<Instances<Self>, Stop> {
        wrap_single_instance(Self { len: input.number("digits", MAX_LEN)?, base: options.base.unwrap_or(2).into() })
    }

    fn inspect(&self) -> Inspection {
        Inspection::default().with_field("length", self.len).with_field("base", self.base)
    }
}

impl Problem for Digits {
    fn reduction(&self, _: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        Ok(Box::new(DigitsEncoding::new(*self)?))
    }

    fn search_backtrack(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        backtrack::search_as_engine(DigitCounter { problem: *self, digits: Vec::new() }, context)
    }

    fn search_native(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        let count_strings = || BigUint::from(self.base).pow(self.len as u32);
        stream::search_by_generation(
            DigitCounter::new_zero(*self),
            count_strings,
            DigitCounter { problem: *self, digits: Vec::new() },
            context,
        )
    }

    fn search_auto(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        self.search_native(context)
    }
}

impl SolutionFormat for Digits {
    impl_number_row_format!();
}

/// A mixed-radix counter (Knuth's Algorithm M, TAOCP 7.2.1.1). As a cursor it holds all digits; as a backtracking
/// state, a prefix.
#[derive(Clone)]
struct DigitCounter {
    problem: Digits,
    digits: Vec<usize>,
}

impl DigitCounter {
    fn new_zero(problem: Digits) -> Option<Self> {
        (problem.base > 0 || problem.len == 0).then(|| Self { problem, digits: vec![0; problem.len] })
    }
}

impl Cursor for DigitCounter {
    fn current(&self) -> &Vec<usize> {
        &self.digits
    }

    fn advance(&mut self) -> bool {
        self.digits.iter_mut().rev().any(|digit| {
            *digit = if *digit + 1 < self.problem.base { *digit + 1 } else { 0 };
            *digit > 0
        })
    }
}

impl Backtrack for DigitCounter {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        if self.is_solution() { 0 } else { self.problem.base }
    }

    fn apply(&mut self, digit: usize) {
        self.digits.push(digit);
    }

    fn undo(&mut self, _: usize) {
        self.digits.pop();
    }

    fn is_solution(&self) -> bool {
        self.digits.len() == self.problem.len
    }

    fn to_solution(&self) -> Vec<usize> {
        self.digits.clone()
    }

    fn get_atom(&self, digit: usize) -> Atom {
        Digits::make_atom(self.digits.len(), digit)
    }
}
