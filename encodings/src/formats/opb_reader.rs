//! Reads the OPB format of the Pseudo-Boolean Competition, with products, named variables and every relation.

use num_bigint::{BigInt, Sign};
use rustc_hash::FxHashMap;

use super::{ParseError, quote_excerpt};
use crate::Sense;
use crate::formula::{Lit, Var};

/// The maximum length of a number. Converting it takes quadratic time.
const MAX_DIGITS: usize = 2000;
/// The maximum number of variables that only the header declares, which take no space in the file.
const MAX_UNUSED_VARIABLES: usize = 1 << 18;

/// A coefficient times a product of literals. Without literals, it is a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpbTerm {
    /// The coefficient.
    pub coefficient: BigInt,
    /// The factors, whose variables are indices into [`OpbFile::names`].
    pub factors: Vec<Lit>,
}

/// A constraint `terms relation bound`.
#[derive(Clone, Debug)]
pub struct OpbConstraint {
    /// The left side.
    pub terms: Vec<OpbTerm>,
    /// One of `>=`, `<=`, `=`, `!=`, `>` and `<`.
    pub relation: &'static str,
    /// The right side.
    pub bound: BigInt,
    /// The line on which it starts, from 1.
    pub line: u64,
}

/// The content of an OPB file.
#[derive(Clone, Debug, Default)]
pub struct OpbFile {
    /// The names of the variables: `x1`, `x2`, … in numeric order, then the others in order of appearance.
    pub names: Vec<String>,
    /// The constraints.
    pub constraints: Vec<OpbConstraint>,
    /// The objective.
    pub objective: Option<(Sense, Vec<OpbTerm>)>,
}

impl OpbFile {
    /// `terms` in OPB syntax.
    pub fn format_terms(&self, terms: &[OpbTerm]) -> String {
        let mut words = Vec::new();
        for OpbTerm { coefficient, factors } in terms {
            words.push(format!("{coefficient:+}"));
            let get_prefix = |lit: Lit| if lit.is_positive() { "" } else { "~" };
            words.extend(factors.iter().map(|&lit| format!("{}{}", get_prefix(lit), self.names[lit.var().index()])));
        }
        words.join(" ")
    }

    /// `constraint` in OPB syntax, without the semicolon.
    pub fn format_constraint(&self, constraint: &OpbConstraint) -> String {
        format!("{} {} {}", self.format_terms(&constraint.terms), constraint.relation, constraint.bound)
    }
}

/// The spellings of each relation, longest first.
const RELATIONS: [(&str, &str); 13] = [
    (">=", ">="),
    ("<=", "<="),
    ("=>", ">="),
    ("=<", "<="),
    ("==", "="),
    ("!=", "!="),
    ("<>", "!="),
    ("≥", ">="),
    ("≤", "<="),
    ("≠", "!="),
    ("=", "="),
    (">", ">"),
    ("<", "<"),
];

/// An incremental parser that takes one line at a time. A statement ends with `;`, and may span or share lines.
#[derive(Default)]
pub struct OpbParser {
    file: OpbFile,
    indices: FxHashMap<String, usize>,
    declared_variable_count: usize,
    declared_constraint_count: usize,
    line: u64,
    statement: Statement,
    factor_count: u64,
}

/// The part of a statement that has been read.
#[derive(Default)]
struct Statement {
    /// The first line, or `None` before the first token.
    line: Option<u64>,
    sense: Option<Sense>,
    terms: Vec<OpbTerm>,
    /// A sign that precedes the next number or variable.
    sign: Option<Sign>,
    relation: Option<&'static str>,
    bound: Option<BigInt>,
}

impl OpbParser {
    /// An upper estimate of the memory in use, in bytes.
    pub fn estimate_memory(&self) -> u64 {
        160 * (self.factor_count + self.indices.len() as u64)
    }

    /// Parses the next line, which has no line terminator.
    pub fn parse_line(&mut self, line: &str) -> Result<(), ParseError> {
        self.line += 1;
        let mut rest = line.trim_start();
        while !rest.is_empty() {
            // Inside a line of a statement, `*` is the multiplication sign of the 2005 format.
            let is_at_start = rest.len() == line.trim_start().len();
            let result = match rest.strip_prefix('*') {
                Some(comment) if is_at_start || self.statement.line.is_none() => {
                    self.parse_header(comment).map(|()| "")
                }
                _ => self.parse_token(rest),
            };
            rest = result.map_err(|cause| ParseError { line: Some(self.line), cause })?.trim_start();
        }
        Ok(())
    }

    /// Reads the sizes from `comment` if it is the header.
    fn parse_header(&mut self, comment: &str) -> Result<(), String> {
        let Some(fields) = comment.trim_start().strip_prefix("#variable=") else { return Ok(()) };
        let parse_size = |text: &str| text.split_whitespace().next()?.parse().ok();
        let constraint_count = fields.split_once("#constraint=").map_or(Some(0), |(_, text)| parse_size(text));
        let sizes = parse_size(fields).zip(constraint_count);
        (self.declared_variable_count, self.declared_constraint_count) =
            sizes.ok_or("invalid header: expected `* #variable= N #constraint= M`")?;
        Ok(())
    }

    /// Parses the token at the start of `text`, and returns the text after it.
    fn parse_token<'a>(&mut self, text: &'a str) -> Result<&'a str, String> {
        let is_first = self.statement.line.is_none();
        self.statement.line.get_or_insert(self.line);
        let Statement { sign, relation, bound, terms, .. } = &mut self.statement;
        let unexpected = |expected: &str| Err(format!("expected {expected}, found {}", quote_excerpt(text)));
        match text.as_bytes()[0] {
            b';' if sign.is_none() => self.finish_statement().map(|()| &text[1..]),
            _ if bound.is_some() => unexpected("`;` after the right side"),
            symbol @ (b'+' | b'-') => {
                *sign = Some(sign.unwrap_or(Sign::Plus) * if symbol == b'-' { Sign::Minus } else { Sign::Plus });
                Ok(&text[1..])
            }
            b'0'..=b'9' => {
                let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
                if matches!(rest.as_bytes(), [b'.' | b',', ..] | [b'e' | b'E', b'0'..=b'9' | b'+' | b'-', ..]) {
                    return unexpected("an integer in decimal digits");
                }
                let magnitude = parse_digits(digits)?;
                let number = if sign.take() == Some(Sign::Minus) { -magnitude } else { magnitude };
                match relation {
                    Some(_) => *bound = Some(number),
                    None => terms.push(OpbTerm { coefficient: number, factors: Vec::new() }),
                }
                Ok(rest)
            }
            _ if relation.is_some() => unexpected("an integer as the right side"),
            b'*' if sign.is_none() && !terms.is_empty() => Ok(&text[1..]),
            _ if let Some((name, rest)) = split_name(text.strip_prefix('~').unwrap_or(text).trim_start()) => {
                match rest.trim_start().strip_prefix(':').filter(|_| is_first) {
                    Some(rest) => self.start_objective(name).map(|()| rest),
                    None => {
                        self.push_factor(name, !text.starts_with('~'));
                        Ok(rest)
                    }
                }
            }
            _ => match RELATIONS.iter().find(|(spelling, _)| sign.is_none() && text.starts_with(spelling)) {
                Some((spelling, canonical)) => {
                    *relation = Some(canonical);
                    Ok(&text[spelling.len()..])
                }
                None => unexpected("a coefficient, a variable or a relation"),
            },
        }
    }

    fn start_objective(&mut self, keyword: &str) -> Result<(), String> {
        self.statement.sense = Some(match keyword.to_ascii_lowercase().as_str() {
            _ if self.file.objective.is_some() => return Err("the file has a second objective".to_owned()),
            "min" | "minimize" => Sense::Minimize,
            "max" | "maximize" => Sense::Maximize,
            "soft" => return Err("soft constraints (the WBO format) are unsupported".to_owned()),
            _ => return Err(format!("expected `min` or `max` before `:`, found {}", quote_excerpt(keyword))),
        });
        Ok(())
    }

    fn push_factor(&mut self, name: &str, is_positive: bool) {
        let lit = Var::new(self.intern_name(name)).lit(is_positive);
        self.factor_count += 1;
        match (self.statement.sign.take(), self.statement.terms.last_mut()) {
            (None, Some(term)) => term.factors.push(lit),
            (sign, _) => {
                let coefficient = BigInt::from(if sign == Some(Sign::Minus) { -1 } else { 1 });
                self.statement.terms.push(OpbTerm { coefficient, factors: vec![lit] });
            }
        }
    }

    fn intern_name(&mut self, name: &str) -> usize {
        self.indices.get(name).copied().unwrap_or_else(|| {
            self.indices.insert(name.to_owned(), self.indices.len());
            self.indices.len() - 1
        })
    }

    fn finish_statement(&mut self) -> Result<(), String> {
        let Statement { line, sense, terms, relation, bound, .. } = std::mem::take(&mut self.statement);
        match (sense, relation, bound) {
            (Some(sense), None, _) => self.file.objective = Some((sense, terms)),
            (Some(_), Some(_), _) => return Err("the objective contains a relation: end it with `;`".to_owned()),
            (None, Some(relation), Some(bound)) => {
                self.file.constraints.push(OpbConstraint { terms, relation, bound, line: line.unwrap_or(0) })
            }
            (None, None, _) if terms.is_empty() => {}
            (None, ..) => return Err("the constraint lacks a relation or a right side, such as `>= 1`".to_owned()),
        }
        Ok(())
    }

    /// Returns the file. A file with fewer constraints than its header declares is rejected as truncated.
    pub fn finish(mut self) -> Result<OpbFile, ParseError> {
        if let Some(line) = self.statement.line {
            return Err(ParseError { line: Some(line), cause: "the statement does not end with `;`".to_owned() });
        }
        // Some writers count an equality as two constraints.
        let (constraints, declared_count) = (&self.file.constraints, self.declared_constraint_count);
        let equality_count = constraints.iter().filter(|constraint| constraint.relation == "=").count();
        if constraints.len() < declared_count && constraints.len() + equality_count != declared_count {
            let cause = format!("the header declares {declared_count} constraints, but {} follow", constraints.len());
            return Err(ParseError { line: None, cause });
        }
        if constraints.is_empty() && self.file.objective.is_none() && self.declared_variable_count == 0 {
            return Err(ParseError { line: None, cause: "the file has no header, constraint or objective".to_owned() });
        }
        let is_declared =
            |name: &String| parse_number(name).is_some_and(|number| number <= self.declared_variable_count);
        if self.indices.keys().all(is_declared) {
            if self.declared_variable_count - self.indices.len() > MAX_UNUSED_VARIABLES {
                let cause = format!("#variable= exceeds the limit of {MAX_UNUSED_VARIABLES} unused variables");
                return Err(ParseError { line: None, cause });
            }
            (1..=self.declared_variable_count).for_each(|number| _ = self.intern_name(&format!("x{number}")));
        }
        Ok(self.sort_variables())
    }

    fn sort_variables(self) -> OpbFile {
        let (mut file, mut variables) = (self.file, Vec::from_iter(self.indices));
        variables.sort_by_cached_key(|(name, index)| (parse_number(name).unwrap_or(usize::MAX), *index));
        let mut new_indices = vec![0; variables.len()];
        for (new_index, (name, index)) in variables.into_iter().enumerate() {
            new_indices[index] = new_index;
            file.names.push(name);
        }
        let sums = file.constraints.iter_mut().map(|constraint| &mut constraint.terms);
        for term in sums.chain(file.objective.iter_mut().map(|(_, terms)| terms)).flatten() {
            for lit in &mut term.factors {
                *lit = Var::new(new_indices[lit.var().index()]).lit(lit.is_positive());
            }
        }
        file
    }
}

fn parse_digits(digits: &str) -> Result<BigInt, String> {
    if digits.len() > MAX_DIGITS {
        return Err(format!("a number has {} digits, which exceeds the limit of {MAX_DIGITS}", digits.len()));
    }
    Ok(digits.parse::<u64>().map_or_else(|_| digits.parse().expect("digits are an integer"), BigInt::from))
}

/// N for the name `xN`, with N from 1.
fn parse_number(name: &str) -> Option<usize> {
    name.strip_prefix('x').filter(|digits| !digits.starts_with('0'))?.parse().ok()
}

/// Splits `text` after the variable name at its start. Commas and signs belong to a name only inside brackets.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0usize;
    let is_outside_name = |c: char| {
        depth = (depth + usize::from("([{".contains(c))).saturating_sub(usize::from(")]}".contains(c)));
        !(c.is_alphanumeric() || "_.^'#@$()[]{}".contains(c) || (depth > 0 && ",-+".contains(c)))
    };
    let is_name = text.starts_with(|c: char| c.is_alphabetic() || c == '_');
    is_name.then(|| text.split_at(text.find(is_outside_name).unwrap_or(text.len())))
}
