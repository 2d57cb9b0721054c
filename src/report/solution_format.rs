//! Formatting, parsing and drawing of solutions.

use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::SearchState;
use super::diagnosis::{Diagnosis, SolutionSource};
use super::figure::Figure;
use crate::Rules;
use crate::formula::{Atom, Cnf, Lit};
use crate::input::quote_excerpt;

/// The external representations of a solution. Formatters receive verified solutions. Parsers check only the syntax,
/// and leave the constraints to the verifier.
pub trait SolutionFormat: Rules {
    /// The JSON field `solution`.
    fn to_json(&self, solution: &Self::Solution) -> Json;

    /// Reads what [`SolutionFormat::to_json`] writes.
    fn parse_json(&self, json: &Json) -> Result<Self::Solution, String>;

    /// Appends the solution as one line of `list`, without the line end.
    fn write_line(&self, solution: &Self::Solution, text: &mut String);

    /// Appends the solution in human-readable form, without a final line terminator.
    fn write_text(&self, solution: &Self::Solution, text: &mut String) {
        self.write_line(solution, text);
    }

    /// Reads what [`SolutionFormat::write_text`] or [`SolutionFormat::write_line`] writes.
    fn parse_text(&self, text: &str) -> Result<Self::Solution, String>;

    /// Returns a formatter if `list` prints the transitions between solutions instead of the solutions.
    /// An empty transition is not printed.
    fn transition_formatter(&self) -> Option<TransitionFormatter<Self::Solution>> {
        None
    }

    /// Whether the whole text result is one line, as for a puzzle that was given as one line.
    fn is_single_line(&self) -> bool {
        false
    }

    /// Additional JSON fields, such as a score.
    fn extra_fields(&self, _solution: &Self::Solution) -> Vec<(&'static str, Json)> {
        Vec::new()
    }

    /// The atoms that are true in `solution`.
    fn to_atoms(&self, _solution: &Self::Solution) -> Vec<Atom> {
        Vec::new()
    }

    /// Draws the instance with `atoms`. A trace passes atoms of the backtracker or of an encoding in assignment order,
    /// and they may conflict.
    fn draw_atoms(&self, _atoms: &[Atom]) -> Option<Figure> {
        None
    }

    /// Draws one step of a trace.
    fn draw_state(&self, state: &SearchState) -> Option<Figure> {
        self.draw_atoms(&state.collect_true_atoms())
    }

    /// The clauses of an instance that is a formula. A trace shows them under the current assignment.
    fn get_clauses(&self) -> Option<&Cnf> {
        None
    }

    /// The literal of [`SolutionFormat::get_clauses`] that the backtracker's choice of `atom` makes true.
    fn get_literal(&self, _atom: Atom) -> Option<Lit> {
        None
    }

    /// Adds every parse error or violation of a rejected candidate to `diagnosis`, and draws the candidate.
    /// `solution` is the parsed `source`, or `None` if it was not parsed. If nothing is added, the error of the parser
    /// or the verifier is reported.
    fn diagnose(&self, _source: &SolutionSource, _solution: Option<&Self::Solution>, _diagnosis: &mut Diagnosis) {}

    /// The picture of a solution.
    fn draw_solution(&self, solution: &Self::Solution) -> Option<Figure> {
        self.draw_atoms(&self.to_atoms(solution))
    }
}

/// Describes the transition from the previous solution, if any, to the next.
pub type TransitionFormatter<S> = fn(Option<&S>, &S) -> String;

/// The required methods of [`SolutionFormat`] for a solution that is written as a row of numbers.
macro_rules! impl_number_row_format {
    () => {
        fn to_json(&self, numbers: &Vec<usize>) -> serde_json::Value {
            numbers.as_slice().into()
        }

        fn parse_json(&self, json: &serde_json::Value) -> Result<Vec<usize>, String> {
            $crate::report::solution_format::from_json(json)
        }

        fn write_line(&self, numbers: &Vec<usize>, text: &mut String) {
            $crate::report::solution_format::push_small_numbers(text, numbers);
        }

        fn parse_text(&self, text: &str) -> Result<Vec<usize>, String> {
            $crate::report::solution_format::parse_numbers(text)
        }
    };
}
pub(crate) use impl_number_row_format;

/// Deserializes `json` as a `T`.
pub fn from_json<T: DeserializeOwned>(json: &Json) -> Result<T, String> {
    T::deserialize(json).map_err(|error| error.to_string())
}

/// Appends numbers with one space between them.
pub fn push_numbers<T: itoa::Integer>(text: &mut String, numbers: impl IntoIterator<Item = T>) {
    for (index, number) in numbers.into_iter().enumerate() {
        if index > 0 {
            text.push(' ');
        }
        text.push_str(itoa::Buffer::new().format(number));
    }
}

/// As [`push_numbers`], with a table lookup if all numbers are below 64, as in the largest enumerations.
#[inline]
pub fn push_small_numbers(text: &mut String, numbers: &[usize]) {
    // The bitwise OR is an upper bound on the maximum, and vectorizes.
    if numbers.iter().fold(0, |bits, number| bits | number) >= 64 {
        return push_numbers(text, numbers.iter().copied());
    }
    // SAFETY: only ASCII is appended.
    let bytes = unsafe { text.as_mut_vec() };
    let mut end = bytes.len();
    bytes.resize(end + 3 * numbers.len() + 1, 0);
    let buffer = &mut bytes[..];
    for &number in numbers {
        let token = DECIMAL_TABLE[number % DECIMAL_TABLE.len()];
        buffer[end..end + 4].copy_from_slice(&token);
        end += usize::from(token[3]);
    }
    bytes.truncate(end - usize::from(!numbers.is_empty()));
}

/// The digits of each number followed by a space, with their length in the last byte.
const DECIMAL_TABLE: [[u8; 4]; 64] = {
    let (mut tokens, mut number) = ([[0; 4]; 64], 0);
    while number < 64 {
        let (tens, ones) = (b'0' + number / 10, b'0' + number % 10);
        tokens[number as usize] = if number < 10 { [ones, b' ', 0, 2] } else { [tens, ones, b' ', 3] };
        number += 1;
    }
    tokens
};

/// Parses numbers separated by whitespace, commas, semicolons or brackets.
pub fn parse_numbers<T: FromStr>(text: &str) -> Result<Vec<T>, String> {
    let tokens = text.split(|c: char| c.is_whitespace() || ",;[](){}".contains(c)).filter(|token| !token.is_empty());
    tokens
        .map(|token| token.parse().map_err(|_| format!("expected a number in range, not {}", quote_excerpt(token))))
        .collect()
}
