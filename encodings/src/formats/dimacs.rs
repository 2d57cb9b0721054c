//! DIMACS CNF and WCNF, as they are published.
//!
//! Clauses may span or share lines, comments may appear anywhere, and SATLIB's `%` line ends the clauses.
//! A file that contradicts its header is rejected, because it is most likely truncated.

mod annotations;

use std::collections::BTreeMap;

use annotations::Annotations;

use super::quote_excerpt;
use crate::Decimal;
use crate::formula::{Cnf, Lit, MAX_VARIABLES, Var, Weights};

const MAX_CLAUSES: u64 = 2_000_000_000;
/// A literal with more digits could overflow while it is parsed.
const MAX_LITERAL_DIGITS: usize = 18;

/// Appends `lits` as a DIMACS clause line.
#[inline]
pub fn push_clause(text: &mut Vec<u8>, lits: &[Lit]) {
    let mut digits = itoa::Buffer::new();
    for lit in lits {
        text.extend_from_slice(digits.format(lit.to_dimacs()).as_bytes());
        text.push(b' ');
    }
    text.extend_from_slice(b"0\n");
}

/// The content of a CNF or WCNF file.
#[derive(Debug, Default)]
pub struct DimacsFile {
    /// The hard clauses. It declares the variables of the soft clauses too.
    pub hard: Cnf,
    /// The soft clauses.
    pub soft: Cnf,
    /// The weight of each soft clause.
    pub weights: Vec<Decimal>,
    /// The sorted, distinct variables of the `c p show` or `c ind` lines.
    pub projection: Option<Vec<Var>>,
    /// The literals of each XOR line, of which an odd number must be true.
    pub xors: Cnf,
    /// The weights of the `c p weight` and `c MUST MULTIPLY BY` lines.
    pub literal_weights: Option<Weights>,
    /// The names of the `c varname` lines.
    pub names: BTreeMap<Var, Box<str>>,
}

struct Header {
    variable_count: usize,
    clause_count: u64,
    /// Whether each clause starts with a weight.
    is_weighted: bool,
    /// The minimum weight of a hard clause.
    top: Option<Decimal>,
}

#[derive(Clone, Copy)]
enum Weight {
    Hard,
    Soft(Decimal),
}

/// An incremental parser that takes one line at a time. An error is the description of the line's fault.
#[derive(Default)]
pub struct DimacsParser {
    is_maxsat: bool,
    header: Option<Header>,
    file: DimacsFile,
    annotations: Annotations,
    clause: Vec<Lit>,
    /// Whether `clause` holds the literals of an XOR line.
    is_xor: bool,
    xor_line_count: u64,
    /// The weight of `clause`, once it has been read.
    weight: Option<Weight>,
    clause_count: u64,
    /// The first line before the header that is neither a comment nor a clause.
    title: Option<String>,
    has_end_marker: bool,
}

impl DimacsParser {
    /// A parser for CNF.
    pub fn for_cnf() -> Self {
        Self::default()
    }

    /// A parser for WCNF in the old or the 2022 format, and for CNF, whose clauses are then soft with weight 1.
    pub fn for_maxsat() -> Self {
        Self { is_maxsat: true, ..Self::default() }
    }

    /// An upper estimate of the memory in use, in bytes. A growing vector may hold twice its length.
    pub fn estimate_memory(&self) -> u64 {
        let DimacsFile { hard, soft, weights, xors, .. } = &self.file;
        let literal_count = hard.size().literals + soft.size().literals + xors.size().literals;
        16 * (self.clause_count + self.xor_line_count) + 8 * literal_count + 64 * weights.len() as u64
    }

    /// Parses `line`, which has no line terminator.
    #[inline]
    pub fn parse_line(&mut self, line: &str) -> Result<(), String> {
        let line = line.trim_ascii_start();
        let is_single_letter = || line.split_ascii_whitespace().next().is_some_and(|token| token.len() == 1);
        let is_in_preamble = self.header.is_none() && self.clause_count == 0;
        match line.as_bytes().first() {
            Some(b'0'..=b'9' | b'-') if (self.header.is_some() || self.is_maxsat) && !self.has_end_marker => {
                self.parse_clauses(line)?
            }
            None | Some(b'#') => {}
            Some(b'c' | b'C') => self.annotations.parse_comment(line, self.is_maxsat)?,
            Some(b'%') if is_in_preamble => {}
            Some(b'%' | b'\x1a') => self.has_end_marker = true,
            Some(_) if self.has_end_marker && line.trim_ascii_end() == "0" => {}
            Some(_) if self.has_end_marker => return Err(format!("{} follows the end marker %", quote_excerpt(line))),
            Some(b'p' | b'P') if is_single_letter() => self.parse_header(line)?,
            Some(b'x' | b'X') if self.header.is_some() && !self.is_maxsat => self.parse_xor(&line[1..])?,
            Some(b'h' | b'H') if is_single_letter() && self.is_maxsat => self.parse_clauses(line)?,
            Some(b'0'..=b'9' | b'-') if line.split_ascii_whitespace().all(|token| token.parse::<i64>().is_ok()) => {
                return Err("a clause precedes the header `p cnf VARIABLES CLAUSES`".to_owned());
            }
            // Without a header, no clause count would reveal a mistyped first clause that was skipped as a title.
            Some(_) if is_in_preamble && !(self.is_maxsat && line.trim_ascii_end().ends_with(" 0")) => {
                self.title.get_or_insert_with(|| quote_excerpt(line));
            }
            Some(_) => self.parse_clauses(line)?,
        }
        Ok(())
    }

    fn parse_header(&mut self, line: &str) -> Result<(), String> {
        if self.header.is_some() || self.clause_count > 0 {
            return Err("a header follows another header or a clause".to_owned());
        }
        let lowercase = line.to_ascii_lowercase();
        let tokens: Vec<&str> = lowercase.split_ascii_whitespace().take_while(|&token| token != "c").collect();
        let (is_weighted, variables, clauses, top) = match (&tokens[..], self.is_maxsat) {
            ([_, "cnf", variables, clauses], _) => (false, variables, clauses, None),
            ([_, "wcnf", variables, clauses, top @ ..], true) if top.len() <= 1 => {
                (true, variables, clauses, top.first())
            }
            ([_, "wcnf", ..], false) => return Err("this is a weighted formula; use the problem wcnf".to_owned()),
            (_, false) => return Err(format!("expected `p cnf VARIABLES CLAUSES`, found {}", quote_excerpt(line))),
            (_, true) => {
                return Err(format!("expected `p wcnf VARIABLES CLAUSES [TOP]`, found {}", quote_excerpt(line)));
            }
        };
        let describe_invalid = |token: &str| format!("invalid number {} in the header", quote_excerpt(token));
        let parse_count = |token: &str| token.parse::<u64>().map_err(|_| describe_invalid(token));
        let (variable_count, clause_count) = (parse_count(variables)?, parse_count(clauses)?);
        if variable_count > MAX_VARIABLES as u64 || clause_count > MAX_CLAUSES {
            return Err(format!("the header is past the limit of {MAX_VARIABLES} variables and {MAX_CLAUSES} clauses"));
        }
        let top = top.map(|top| top.parse().map_err(|_| describe_invalid(top))).transpose()?;
        self.header = Some(Header { variable_count: variable_count as usize, clause_count, is_weighted, top });
        Ok(())
    }

    /// Parses an XOR line after its `x`.
    fn parse_xor(&mut self, literals: &str) -> Result<(), String> {
        if !self.clause.is_empty() {
            return Err("the clause before this XOR line does not end with 0".to_owned());
        }
        let clause_count = self.clause_count;
        self.is_xor = true;
        self.parse_clauses(literals)?;
        match self.is_xor || !self.clause.is_empty() || self.clause_count != clause_count {
            true => Err("an XOR line must end with its only 0".to_owned()),
            false => Ok(()),
        }
    }

    #[inline]
    fn parse_clauses(&mut self, line: &str) -> Result<(), String> {
        let (variable_count, is_weighted) =
            self.header.as_ref().map_or((MAX_VARIABLES, true), |header| (header.variable_count, header.is_weighted));
        // `0c end` and `2 comment` hold comments, provided that a header's clause count would reveal a typing error.
        let has_header = self.header.is_some();
        let bytes = line.as_bytes();
        let mut position = 0;
        while let Some(&byte) = bytes.get(position) {
            if byte <= b' ' {
                position += 1;
                continue;
            }
            let start = position;
            let get_token = || line[start..].split(|c| c <= ' ').next().unwrap_or_default();
            if matches!(byte, b'c' | b'C') && (has_header || get_token().len() == 1) {
                break;
            }
            if is_weighted && self.weight.is_none() {
                self.weight = Some(self.parse_weight(get_token())?);
                position += get_token().len();
                continue;
            }
            let is_negative = byte == b'-';
            position += usize::from(is_negative);
            let (first_digit, mut number) = (position, 0usize);
            while let Some(digit @ 0..=9) = bytes.get(position).map(|byte| byte.wrapping_sub(b'0')) {
                number = number.wrapping_mul(10).wrapping_add(digit.into());
                position += 1;
            }
            let continues_token = |&next: &u8| next > b' ' && !(has_header && matches!(next, b'c' | b'C'));
            if position == first_digit
                || bytes.get(position).is_some_and(continues_token)
                || (is_negative && number == 0)
            {
                return Err(format!("invalid literal {}", quote_excerpt(get_token())));
            } else if number > variable_count || position - first_digit > MAX_LITERAL_DIGITS {
                return Err(format!(
                    "literal {} exceeds the variable count {variable_count}",
                    quote_excerpt(get_token())
                ));
            } else if number == 0 {
                self.finish_clause()?;
            } else {
                self.clause.push(Var::new(number - 1).lit(!is_negative));
            }
        }
        Ok(())
    }

    fn parse_weight(&self, token: &str) -> Result<Weight, String> {
        if token.eq_ignore_ascii_case("h") {
            return Ok(Weight::Hard);
        }
        let weight: Decimal =
            token.parse().map_err(|_| format!("invalid weight {}: expected a number or h", quote_excerpt(token)))?;
        // A weight that overflows in the unit of `top` has the larger magnitude.
        let reaches_top =
            |top: Decimal| weight.floor(top.scale).map_or(weight.mantissa > 0, |units| units >= top.mantissa);
        let is_hard = self.header.as_ref().and_then(|header| header.top).is_some_and(reaches_top);
        Ok(if is_hard { Weight::Hard } else { Weight::Soft(weight) })
    }

    #[inline]
    fn finish_clause(&mut self) -> Result<(), String> {
        if std::mem::take(&mut self.is_xor) {
            // An empty XOR is false by definition, but CryptoMiniSat ignores it.
            if self.clause.is_empty() {
                return Err("an XOR line has no literal; delete it, or write the empty clause 0".to_owned());
            }
            self.file.xors.push(&self.clause);
            self.clause.clear();
            self.xor_line_count += 1;
            return Ok(());
        }
        if let Some(header) = self.header.as_ref().filter(|header| header.clause_count == self.clause_count) {
            // Some SATLIB files end with an extra 0.
            return match self.clause.is_empty() && self.clause_count > 0 && !header.is_weighted {
                true => Ok(()),
                false => Err(format!("there are more clauses than the {} in the header", header.clause_count)),
            };
        }
        match self.weight.take().unwrap_or(if self.is_maxsat { Weight::Soft(Decimal::new(1, 0)) } else { Weight::Hard })
        {
            Weight::Hard => self.file.hard.push(&self.clause),
            Weight::Soft(weight) => {
                self.file.soft.push(&self.clause);
                self.file.weights.push(weight);
            }
        }
        self.clause.clear();
        self.clause_count += 1;
        Ok(())
    }

    /// Checks the file against its header, and returns it.
    pub fn finish(self) -> Result<DimacsFile, String> {
        let (mut file, total_count) = (self.file, self.clause_count + self.xor_line_count);
        if !self.clause.is_empty() || self.weight.is_some() {
            return Err("the last clause does not end with 0".to_owned());
        }
        match (self.header, self.title) {
            // Some writers count XOR lines as clauses, and some do not.
            (Some(Header { clause_count, .. }), _) if ![self.clause_count, total_count].contains(&clause_count) => {
                return Err(format!("the header declares {clause_count} clauses, but the file has {total_count}"));
            }
            (Some(header), _) => file.hard.reserve_variables(header.variable_count),
            (None, Some(title)) if self.clause_count == 0 => {
                return Err(format!("this is not DIMACS: it starts with {title} and has no `p` line"));
            }
            (None, _) if self.is_maxsat => {}
            (None, _) => return Err("there is no formula: no `p` line and no clause".to_owned()),
        }
        file.hard.reserve_variables(file.soft.variable_count());
        self.annotations.apply_to_file(&mut file)?;
        Ok(file)
    }
}
