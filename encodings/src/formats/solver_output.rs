//! Parses solver output: the competition format, MiniSat's result file, MaxSAT bit strings and pseudo-Boolean
//! `v x1 -x2` lines.
//!
//! A log may hold several models, from an enumeration or an optimization. The last complete one is the result.

use super::{ParseError, quote_excerpt};
use crate::formula::Model;

/// A solver's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SolverOutput {
    /// A model. Variables that the solver omitted are false.
    Model(Model),
    /// The solver reports that no model exists.
    Unsatisfiable,
    /// The solver reports no result.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum StatusLine {
    Satisfiable,
    Unsatisfiable,
    Unknown,
}

impl StatusLine {
    fn parse(token: &str) -> Option<Self> {
        match token.to_ascii_uppercase().as_str() {
            "SAT" | "SATISFIABLE" | "OPTIMUM" => Some(Self::Satisfiable),
            "UNSAT" | "UNSATISFIABLE" => Some(Self::Unsatisfiable),
            "UNKNOWN" | "INDET" | "INDETERMINATE" => Some(Self::Unknown),
            _ => None,
        }
    }
}

/// A value with its line number.
type Token<'t> = (&'t str, u64);

/// Splits a stream of value lines into models, and keeps the last two.
#[derive(Default)]
struct ModelLog<'t> {
    previous: Vec<Token<'t>>,
    current: Vec<Token<'t>>,
    /// Whether a status, cost or `Answer` line follows `current`.
    has_separator: bool,
}

impl<'t> ModelLog<'t> {
    fn push_line(&mut self, tokens: &[&'t str], line: u64) {
        let is_terminator = tokens.iter().all(|&token| token == "0");
        let has_ended = self.has_separator || (is_literal_list(&self.current) && !is_terminator);
        if has_ended && !self.current.is_empty() {
            self.previous = std::mem::take(&mut self.current);
        }
        self.has_separator = false;
        self.current.extend(tokens.iter().map(|&token| (token, line)));
    }

    /// The last model, or the one before it if the log was truncated within the last.
    fn into_last_model(self) -> Vec<Token<'t>> {
        if is_literal_list(&self.previous) && !is_literal_list(&self.current) { self.previous } else { self.current }
    }
}

/// Whether `tokens` are literals with a terminating 0. In space-separated bits a 0 is a value, and may come earlier.
fn is_literal_list(tokens: &[Token]) -> bool {
    matches!(tokens, [literals @ .., ("0", _)] if !literals.is_empty() && !is_bit_list(literals))
}

/// Whether `tokens` can only be bits: as literals, they would repeat variable 1 or hold a 0.
fn is_bit_list(tokens: &[Token]) -> bool {
    !matches!(tokens, [("1", _)]) && tokens.iter().all(|(token, _)| matches!(*token, "0" | "1"))
}

impl SolverOutput {
    /// Parses `text`, and keeps the values of the first `variable_count` variables.
    pub fn parse(text: &str, variable_count: usize) -> Result<Self, ParseError> {
        let (mut statuses, mut value_lines, mut bare_lines) = (Vec::new(), ModelLog::default(), ModelLog::default());
        let mut has_model_after_unsat = false;
        for (line, line_number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
            let tokens: Vec<&str> = line.split([' ', '\t', ',', ';']).filter(|token| !token.is_empty()).collect();
            match tokens[..] {
                [] => {}
                ["v" | "V", ref values @ ..] => {
                    has_model_after_unsat |= statuses.contains(&StatusLine::Unsatisfiable);
                    value_lines.push_line(values, line_number);
                }
                ["o" | "O", _] | ["c", "Answer:", _] => value_lines.has_separator = true,
                ["s" | "S", token, ..] | [token] | ["c", token @ "UNKNOWN"] if StatusLine::parse(token).is_some() => {
                    statuses.extend(StatusLine::parse(token));
                    (value_lines.has_separator, bare_lines.has_separator) = (true, true);
                }
                _ if tokens.iter().all(|token| is_integer(token)) => bare_lines.push_line(&tokens, line_number),
                _ => {}
            }
        }
        let fail = |cause: &str| Err(ParseError { line: None, cause: cause.to_owned() });
        let has_value_lines = !value_lines.current.is_empty();
        let tokens = if has_value_lines { value_lines } else { bare_lines }.into_last_model();
        let is_satisfiable = statuses.contains(&StatusLine::Satisfiable);
        if statuses.contains(&StatusLine::Unsatisfiable) {
            // An enumeration ends with UNSAT once every model is blocked.
            let ends_enumeration = statuses.last() == Some(&StatusLine::Unsatisfiable) && !has_model_after_unsat;
            if !is_satisfiable && !has_value_lines {
                return Ok(Self::Unsatisfiable);
            } else if !ends_enumeration || tokens.is_empty() {
                return fail("the output reports both satisfiable and unsatisfiable");
            }
        }
        match tokens.is_empty() {
            true if is_satisfiable && variable_count > 0 => fail("the output reports satisfiable, but has no model"),
            true if statuses.contains(&StatusLine::Unknown) => Ok(Self::Unknown),
            true if statuses.is_empty() => fail("no \"s\" or \"v\" line found"),
            _ => parse_model(&tokens, variable_count).map(Self::Model),
        }
    }
}

fn is_integer(token: &str) -> bool {
    let digits = token.strip_prefix('-').unwrap_or(token);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Parses `tokens` as signed literals or as one bit for each variable.
fn parse_model(tokens: &[Token], variable_count: usize) -> Result<Model, ParseError> {
    let bits = tokens.iter().flat_map(|(token, _)| token.bytes());
    if !is_literal_list(tokens) && bits.clone().all(|bit| matches!(bit, b'0' | b'1')) {
        return Ok(Model(bits.map(|bit| bit == b'1').collect()).resized(variable_count));
    }
    let mut values = vec![None; variable_count];
    let mut is_terminated = false;
    for &(token, line) in tokens {
        let new_error = |cause| ParseError { line: Some(line), cause };
        let negated = token.strip_prefix(['-', '~']);
        let name = negated.unwrap_or(token);
        let number = name.strip_prefix('x').unwrap_or(name).parse::<usize>();
        let number = number.map_err(|_| new_error(format!("invalid literal {}", quote_excerpt(token))))?;
        if is_terminated && number != 0 {
            return Err(new_error("a literal follows the terminating 0".to_owned()));
        }
        is_terminated = number == 0;
        if let Some(value) = number.checked_sub(1).and_then(|index| values.get_mut(index))
            && value.replace(negated.is_none()) == Some(negated.is_some())
        {
            return Err(new_error(format!("variable {number} is both true and false")));
        }
    }
    Ok(Model(values.into_iter().map(Option::unwrap_or_default).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_convention_parses_to_the_same_model() {
        for text in [
            "SAT\n1 -2 3 0\n",
            "c hello\r\ns SATISFIABLE\r\nv 1\r\nv -2 3\r\nv 0",
            "o 9\nv 011\no 4\ns OPTIMUM FOUND\nv 101\n",
            "s OPTIMUM FOUND\nv 101\no 4\n",
            "s SATISFIABLE\nv x1 -x2 x3 x4\n",
            "3 1 0",
            "v 1 0 1 0",
            "s SATISFIABLE\nv -1 2 3 0\ns SATISFIABLE\nv 1 -2\nv 3 0\ns UNSATISFIABLE\n",
            "c Answer: 1\nv -1 -2 -3 0\nc Answer: 2\nv 1 -2 3 0\ns SATISFIABLE\n",
            "SAT\n-1 2 3 0\n1 -2 3 0\nUNSAT\n",
            "v 1 -2 3 0\nv -1 2",
        ] {
            assert_eq!(SolverOutput::parse(text, 3), Ok(SolverOutput::Model(Model(vec![true, false, true]))), "{text}");
        }
    }

    #[test]
    fn output_without_a_model_is_a_status_or_an_error() {
        assert_eq!(SolverOutput::parse("UNSAT\n", 3), Ok(SolverOutput::Unsatisfiable));
        assert_eq!(SolverOutput::parse("c UNKNOWN\n", 3), Ok(SolverOutput::Unknown));
        for text in
            ["", "s SATISFIABLE\n", "v 1 -1 0", "v 1 two 0", "s UNSATISFIABLE\nv 1 0", "v 1 0 2 0", "SAT\nUNSAT\n"]
        {
            assert!(SolverOutput::parse(text, 3).is_err(), "{text}");
        }
    }
}
