//! Parses the items of a FlatZinc file. No function is recursive, so nesting has no limit.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Lexer, Token};
use super::{Argument, Call, FlatZincFile, Output, Type, Variable};
use crate::Sense;
use crate::formats::{ParseError, quote_excerpt};
use crate::model::Domain;

/// The maximum total length of the variable arrays without an initializer, which take no space in the file.
const MAX_IMPLICIT_VARIABLES: usize = 1 << 22;

/// Parses `text`. It calls `should_stop` before each item, and returns `None` once that is true.
pub fn parse_flatzinc(text: &str, mut should_stop: impl FnMut() -> bool) -> Result<Option<FlatZincFile>, ParseError> {
    let mut parser = Parser::new(text)?;
    while !parser.lexer.accept(Token::Word("solve"))? {
        if should_stop() {
            return Ok(None);
        }
        match parser.lexer.token {
            Token::Word("constraint") => parser.parse_constraint()?,
            Token::Word("predicate") => parser.skip_predicate()?,
            Token::End => return Err(parser.lexer.unexpected("the solve item")),
            _ => parser.parse_declaration()?,
        }
        parser.lexer.expect_symbol(b';')?;
    }
    parser.parse_solve_item()?;
    Ok(Some(parser.file))
}

/// Parses a solution in the output format of a FlatZinc solver, without its separator line.
pub fn parse_assignments(text: &str) -> Result<Vec<(&str, Argument)>, ParseError> {
    let mut parser = Parser::new(text)?;
    std::iter::from_fn(|| (parser.lexer.token != Token::End).then(|| parser.parse_assignment()))
        .map_ok(|(name, _, value)| (name, value))
        .collect()
}

/// The first and the last index of each dimension.
type IndexRanges = Vec<(i64, i64)>;

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    file: FlatZincFile,
    pub identifiers: FxHashMap<&'a str, Argument>,
    predicates: FxHashSet<Arc<str>>,
    /// The identifier or predicate of the current item, for errors.
    subject: &'a str,
    implicit_variable_count: usize,
    /// The identifiers in the annotations of the solve item, once that has begun.
    search_identifiers: Option<FxHashSet<&'a str>>,
}

/// The annotations that affect the result. The others are ignored, as the specification permits.
#[derive(Default)]
struct Annotations<'a> {
    /// The index ranges of `output_array`, or none for `output_var`.
    output: Option<IndexRanges>,
    label: Option<&'a str>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Result<Self, ParseError> {
        Ok(Self {
            lexer: Lexer::new(text)?,
            file: FlatZincFile::default(),
            identifiers: FxHashMap::default(),
            predicates: FxHashSet::default(),
            subject: "",
            implicit_variable_count: 0,
            search_identifiers: None,
        })
    }

    fn skip_predicate(&mut self) -> Result<(), ParseError> {
        self.lexer.advance()?;
        self.lexer.expect_identifier()?;
        self.lexer.expect_symbol(b'(')?;
        self.skip_arguments()
    }

    /// Skips past the `)` that matches a consumed `(`.
    fn skip_arguments(&mut self) -> Result<(), ParseError> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.lexer.token {
                Token::Symbol(b'(') => depth += 1,
                Token::Symbol(b')') => depth -= 1,
                Token::Symbol(b';') | Token::End => return Err(self.lexer.unexpected("`)`")),
                Token::Word(name) if let Some(names) = &mut self.search_identifiers => _ = names.insert(name),
                _ => {}
            }
            self.lexer.advance()?;
        }
        Ok(())
    }

    /// Parses comma-separated elements up to and including `terminator`.
    pub(super) fn parse_list<T>(
        &mut self,
        terminator: u8,
        parse_element: impl Fn(&mut Self) -> Result<T, ParseError>,
    ) -> Result<Vec<T>, ParseError> {
        let mut elements = Vec::new();
        while self.lexer.token != Token::Symbol(terminator) {
            elements.push(parse_element(self)?);
            if !self.lexer.accept(Token::Symbol(b','))? {
                break;
            }
        }
        self.lexer.expect_symbol(terminator).map(|()| elements)
    }

    fn parse_annotations(&mut self) -> Result<Annotations<'a>, ParseError> {
        let mut annotations = Annotations::default();
        while self.lexer.accept(Token::Annotation)? {
            if let Token::Text(label) = self.lexer.token {
                annotations.label = Some(label);
                self.lexer.advance()?;
                continue;
            }
            let name = self.lexer.expect_identifier()?;
            if name == "output_var" {
                annotations.output = Some(Vec::new());
            }
            if !self.lexer.accept(Token::Symbol(b'('))? {
                continue;
            }
            match (name, self.lexer.token) {
                ("output_array", _) => {
                    self.lexer.expect_symbol(b'[')?;
                    annotations.output = Some(self.parse_list(b']', Self::parse_index_range)?);
                }
                ("mzn_constraint_name" | "mzn_expression_name", Token::Text(label)) => annotations.label = Some(label),
                _ => {}
            }
            self.skip_arguments()?;
        }
        Ok(annotations)
    }

    pub(super) fn parse_index_range(&mut self) -> Result<(i64, i64), ParseError> {
        match self.parse_set()?.intervals() {
            [] => Ok((1, 0)),
            &[(first, last)] => Ok((first as i64, last as i64)),
            _ => Err(self.lexer.error("an index set must be a contiguous range".to_owned())),
        }
    }

    fn parse_set(&mut self) -> Result<Arc<Domain>, ParseError> {
        if self.lexer.accept(Token::Symbol(b'{'))? {
            let values = self.parse_list(b'}', |parser| match parser.lexer.token {
                Token::Float => Err(parser.float_error()),
                _ => parser.lexer.expect_int(),
            })?;
            return Ok(Arc::new(Domain::from_iter(values)));
        }
        let first = self.lexer.expect_int()?;
        self.parse_range_from(first)
    }

    fn parse_range_from(&mut self, first: i64) -> Result<Arc<Domain>, ParseError> {
        if !self.lexer.accept(Token::Range)? {
            return Err(self.lexer.unexpected("`..`"));
        }
        Ok(Arc::new(Domain::from(first..=self.lexer.expect_int()?)))
    }

    fn float_error(&self) -> ParseError {
        let subject = quote_excerpt(self.subject);
        self.lexer.error(format!("{subject} uses the type float, which is unsupported: scale it to an integer"))
    }

    fn parse_argument(&mut self) -> Result<Argument, ParseError> {
        if !self.lexer.accept(Token::Symbol(b'['))? {
            return self.parse_basic_argument();
        }
        let elements = self.parse_list(b']', |parser| match parser.parse_basic_argument()? {
            Argument::Array(_) => Err(parser.lexer.error("an array cannot contain an array".to_owned())),
            element => Ok(element),
        })?;
        Ok(Argument::Array(elements.into()))
    }

    /// Parses any argument but an array literal.
    fn parse_basic_argument(&mut self) -> Result<Argument, ParseError> {
        let argument = match self.lexer.token {
            Token::Symbol(b'{') => return self.parse_set().map(Argument::Set),
            Token::Int(value) => Argument::Int(value),
            Token::Word("true") => Argument::Bool(true),
            Token::Word("false") => Argument::Bool(false),
            Token::Word(name) => match self.identifiers.get(name) {
                Some(argument) => argument.clone(),
                None => return Err(self.lexer.error(format!("undeclared identifier {}", quote_excerpt(name)))),
            },
            Token::Float => return Err(self.float_error()),
            _ => return Err(self.lexer.unexpected("a constant or an identifier")),
        };
        self.lexer.advance()?;
        match (argument, self.lexer.token) {
            (Argument::Int(first), Token::Range) => self.parse_range_from(first).map(Argument::Set),
            (Argument::Array(elements), Token::Symbol(b'[')) => {
                self.lexer.advance()?;
                let index = self.lexer.expect_int()?;
                let element = usize::try_from(index - 1).ok().and_then(|index| elements.get(index));
                let cause = || format!("array index {index} is outside 1..{}", elements.len());
                let element = element.cloned().ok_or_else(|| self.lexer.error(cause()))?;
                self.lexer.expect_symbol(b']').map(|()| element)
            }
            (argument, _) => Ok(argument),
        }
    }

    /// Parses `NAME = VALUE;`, in which an array may follow its index sets in a call of `arrayNd`.
    /// Returns the name, the index ranges and the value.
    pub(super) fn parse_assignment(&mut self) -> Result<(&'a str, IndexRanges, Argument), ParseError> {
        self.subject = self.lexer.expect_identifier()?;
        self.lexer.expect_symbol(b'=')?;
        let mut index_ranges = Vec::new();
        let value = if let Token::Word(word) = self.lexer.token
            && let Some(Ok(dimension_count)) = word.strip_circumfix("array", 'd').map(str::parse::<u8>)
        {
            self.lexer.advance()?;
            self.lexer.expect_symbol(b'(')?;
            for _ in 0..dimension_count {
                index_ranges.push(self.parse_index_range()?);
                self.lexer.expect_symbol(b',')?;
            }
            let value = self.parse_argument()?;
            self.lexer.expect_symbol(b')').map(|()| value)?
        } else {
            self.parse_argument()?
        };
        self.lexer.expect_symbol(b';').map(|()| (self.subject, index_ranges, value))
    }

    fn parse_constraint(&mut self) -> Result<(), ParseError> {
        let line = self.lexer.line;
        self.lexer.advance()?;
        self.subject = self.lexer.expect_identifier()?;
        self.lexer.expect_symbol(b'(')?;
        let arguments = self.parse_list(b')', Self::parse_argument)?.into();
        let label = self.parse_annotations()?.label.map(Box::from);
        let predicate = self.intern_predicate(self.subject);
        self.file.constraints.push(Call { predicate, arguments, label, line });
        Ok(())
    }

    fn intern_predicate(&mut self, name: &str) -> Arc<str> {
        self.predicates.get(name).cloned().unwrap_or_else(|| {
            let predicate: Arc<str> = name.into();
            self.predicates.insert(Arc::clone(&predicate));
            predicate
        })
    }

    /// Parses a scalar type with its domain, which is `None` if the type states none.
    fn parse_type(&mut self) -> Result<(Type, Option<Arc<Domain>>), ParseError> {
        if self.lexer.accept(Token::Word("bool"))? {
            return Ok((Type::Bool, None));
        }
        let is_set = self.lexer.accept(Token::Word("set"))?;
        if is_set {
            self.lexer.expect_keyword("of")?;
        }
        let domain = match self.lexer.token {
            Token::Word("int") => self.lexer.advance().map(|_| None)?,
            Token::Int(_) | Token::Symbol(b'{') => Some(self.parse_set()?),
            Token::Word("float") | Token::Float => {
                while !matches!(self.lexer.advance()?, Token::Symbol(b':') | Token::End) {}
                self.subject = self.lexer.expect_identifier()?;
                return Err(self.float_error());
            }
            _ => return Err(self.lexer.unexpected("a FlatZinc type, `constraint` or `solve`")),
        };
        Ok((if is_set { Type::Set } else { Type::Int }, domain))
    }

    /// Parses `array [1..N] of`, if it is next, and returns N.
    fn parse_array_length(&mut self) -> Result<Option<usize>, ParseError> {
        if !self.lexer.accept(Token::Word("array"))? {
            return Ok(None);
        }
        self.lexer.expect_symbol(b'[')?;
        let (1, length) = self.parse_index_range()? else {
            return Err(self.lexer.error("the index set of a FlatZinc array must start at 1".to_owned()));
        };
        self.lexer.expect_symbol(b']')?;
        self.lexer.expect_keyword("of")?;
        Ok(Some(usize::try_from(length).unwrap_or(usize::MAX)))
    }

    fn parse_declaration(&mut self) -> Result<(), ParseError> {
        let line = self.lexer.line;
        self.subject = "a declaration";
        let length = self.parse_array_length()?;
        let is_variable = self.lexer.accept(Token::Word("var"))?;
        let (kind, domain) = self.parse_type()?;
        self.lexer.expect_symbol(b':')?;
        let name = self.lexer.expect_identifier()?;
        self.subject = name;
        let new_error =
            |cause: &str| ParseError { line: Some(line), cause: format!("{} {cause}", quote_excerpt(name)) };
        let output = self.parse_annotations()?.output;
        let value = if self.lexer.accept(Token::Symbol(b'='))? {
            let value = self.parse_argument()?;
            let actual_length = if let Argument::Array(elements) = &value { Some(elements.len()) } else { None };
            if actual_length != length || value.as_slice().iter().any(|item| self.file.get_type(item) != Some(kind)) {
                return Err(new_error("has a value of another type or length than it declares"));
            }
            if let Some(domain) = domain {
                self.constrain_to_domain(&value, kind, &domain, line);
            }
            value
        } else {
            let domain = match (kind, domain) {
                _ if !is_variable => return Err(new_error("is a parameter without a value")),
                (_, Some(domain)) => domain,
                (Type::Bool, None) => Arc::new(Domain::new(0, 1)),
                (Type::Int, None) => Arc::new(Domain::from(-i64::MAX..=i64::MAX)),
                (Type::Set, None) => return Err(new_error("is a set variable without a finite set of elements")),
            };
            self.implicit_variable_count = self.implicit_variable_count.saturating_add(length.unwrap_or(0));
            if self.implicit_variable_count > MAX_IMPLICIT_VARIABLES {
                return Err(new_error(&format!("exceeds the limit of {MAX_IMPLICIT_VARIABLES} undeclared elements")));
            }
            let mut declare = |name: Box<str>| {
                self.file.variables.push(Variable { name, kind, domain: domain.clone() });
                Argument::Variable(self.file.variables.len() - 1)
            };
            match length {
                None => declare(name.into()),
                Some(length) => {
                    Argument::Array((1..=length).map(|index| declare(format!("{name}[{index}]").into())).collect())
                }
            }
        };
        if let Some(index_ranges) = output {
            if length.is_some() == index_ranges.is_empty() || count_indices(&index_ranges) != length.or(Some(1)) {
                return Err(new_error("has an output annotation that does not match its length"));
            }
            self.file.outputs.push(Output { name: name.to_owned(), value: value.clone(), index_ranges });
        }
        self.identifiers.insert(name, value).map_or(Ok(()), |_| Err(new_error("is declared twice")))
    }

    /// Adds the constraints that the declared `domain` puts on an assigned `value`.
    fn constrain_to_domain(&mut self, value: &Argument, kind: Type, domain: &Arc<Domain>, line: u64) {
        let predicate = self.intern_predicate(if kind == Type::Set { "set_subset" } else { "set_in" });
        self.file.constraints.extend(value.as_slice().iter().map(|element| Call {
            predicate: Arc::clone(&predicate),
            arguments: [element.clone(), Argument::Set(domain.clone())].into(),
            label: None,
            line,
        }));
    }

    fn parse_solve_item(&mut self) -> Result<(), ParseError> {
        self.subject = "solve";
        self.search_identifiers = Some(FxHashSet::default());
        self.parse_annotations()?;
        let searched = self.search_identifiers.iter().flatten().filter_map(|name| self.identifiers.get(name));
        self.file.search_variables = searched.flat_map(Argument::iter_variables).sorted_unstable().dedup().collect();
        let sense = match self.lexer.token {
            Token::Word("satisfy") => None,
            Token::Word("minimize") => Some(Sense::Minimize),
            Token::Word("maximize") => Some(Sense::Maximize),
            _ => return Err(self.lexer.unexpected("`satisfy`, `minimize` or `maximize`")),
        };
        self.lexer.advance()?;
        if let Some(sense) = sense {
            let operand = self.parse_basic_argument()?;
            if !matches!(self.file.get_type(&operand), Some(Type::Int | Type::Bool)) {
                return Err(self.lexer.error("the objective must be an integer".to_owned()));
            }
            self.file.objective = Some((sense, operand));
        }
        self.lexer.expect_symbol(b';')?;
        if self.lexer.token == Token::End { Ok(()) } else { Err(self.lexer.unexpected("nothing after the solve item")) }
    }
}

/// The number of index tuples, or `None` on overflow or if there are too many dimensions.
pub(super) fn count_indices(index_ranges: &[(i64, i64)]) -> Option<usize> {
    /// MiniZinc's `arrayNd` functions have at most 6, and its users rarely declare more.
    const MAX_DIMENSIONS: usize = 32;
    let mut lengths =
        index_ranges.iter().map(|&(first, last)| usize::try_from(last.checked_sub(first)?.checked_add(1)?).ok());
    lengths
        .try_fold(1usize, |product, length| product.checked_mul(length?))
        .filter(|_| index_ranges.len() <= MAX_DIMENSIONS)
}
