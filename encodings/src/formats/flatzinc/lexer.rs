//! Splits FlatZinc into tokens.

use crate::formats::{ParseError, quote_excerpt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Int(i64),
    Float,
    /// A string literal, without its quotes and with its escapes.
    Text(&'a str),
    /// One of `: ; , = ( ) [ ] { }`.
    Symbol(u8),
    /// `..`
    Range,
    /// `::`
    Annotation,
    End,
}

/// A token stream with one token of lookahead.
pub(super) struct Lexer<'a> {
    text: &'a str,
    /// The byte offsets of `token`.
    start: usize,
    end: usize,
    pub token: Token<'a>,
    /// The line of `token`, from 1.
    pub line: u64,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Result<Self, ParseError> {
        let mut lexer = Self { text, start: 0, end: 0, token: Token::End, line: 1 };
        lexer.advance().map(|_| lexer)
    }

    /// An error in the line of the lookahead.
    pub(super) fn error(&self, cause: String) -> ParseError {
        ParseError { line: Some(self.line), cause }
    }

    /// The error that the lookahead is not `expected`.
    pub(super) fn unexpected(&self, expected: &str) -> ParseError {
        let found = match self.token {
            Token::End => "the end of the file".to_owned(),
            _ => quote_excerpt(&self.text[self.start..self.end]),
        };
        self.error(format!("expected {expected}, found {found}"))
    }

    /// Consumes the lookahead if it is `token`.
    #[inline]
    pub(super) fn accept(&mut self, token: Token) -> Result<bool, ParseError> {
        if self.token == token { self.advance().map(|_| true) } else { Ok(false) }
    }

    #[inline]
    pub(super) fn expect_symbol(&mut self, symbol: u8) -> Result<(), ParseError> {
        match self.accept(Token::Symbol(symbol))? {
            true => Ok(()),
            false => Err(self.unexpected(&format!("`{}`", char::from(symbol)))),
        }
    }

    pub(super) fn expect_keyword(&mut self, keyword: &str) -> Result<(), ParseError> {
        if self.accept(Token::Word(keyword))? { Ok(()) } else { Err(self.unexpected(&format!("`{keyword}`"))) }
    }

    pub(super) fn expect_identifier(&mut self) -> Result<&'a str, ParseError> {
        let Token::Word(word) = self.token else { return Err(self.unexpected("an identifier")) };
        self.advance().map(|_| word)
    }

    pub(super) fn expect_int(&mut self) -> Result<i64, ParseError> {
        let Token::Int(value) = self.token else { return Err(self.unexpected("an integer")) };
        self.advance().map(|_| value)
    }

    /// Returns the lookahead, and scans the next token.
    pub(super) fn advance(&mut self) -> Result<Token<'a>, ParseError> {
        self.skip_whitespace();
        self.start = self.end;
        let next = match self.text.as_bytes()[self.start..] {
            [] => Token::End,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => match self.scan_word() {
                "infinity" => Token::Int(i64::MAX),
                word => Token::Word(word),
            },
            [b'0'..=b'9' | b'-' | b'+', ..] => self.scan_number()?,
            [b'.', b'.', ..] => self.take(2, Token::Range),
            [b':', b':', ..] => self.take(2, Token::Annotation),
            [symbol @ (b':' | b';' | b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}'), ..] => {
                self.take(1, Token::Symbol(symbol))
            }
            [b'"', ..] => Token::Text(self.scan_quoted(b'"')?),
            [b'\'', ..] => {
                self.scan_quoted(b'\'')?;
                Token::Word(&self.text[self.start..self.end])
            }
            _ => {
                let rest = self.text[self.start..].lines().next().unwrap_or_default();
                return Err(self.error(format!("unexpected character at the start of {}", quote_excerpt(rest))));
            }
        };
        Ok(std::mem::replace(&mut self.token, next))
    }

    fn take(&mut self, length: usize, token: Token<'a>) -> Token<'a> {
        self.end += length;
        token
    }

    fn skip_while(&mut self, predicate: impl Fn(u8) -> bool) {
        self.end += self.text.as_bytes()[self.end..].iter().take_while(|&&byte| predicate(byte)).count();
    }

    fn skip_whitespace(&mut self) {
        loop {
            match self.text.as_bytes()[self.end..] {
                // The end of the text belongs to its last line.
                [b'\n', _, ..] => (self.line, self.end) = (self.line + 1, self.end + 1),
                [b' ' | b'\t' | b'\r' | b'\n', ..] => self.end += 1,
                [b'%', ..] => self.skip_while(|byte| byte != b'\n'),
                _ => return,
            }
        }
    }

    fn scan_word(&mut self) -> &'a str {
        let start = self.end;
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        &self.text[start..self.end]
    }

    fn scan_number(&mut self) -> Result<Token<'a>, ParseError> {
        let first = self.text.as_bytes()[self.start];
        self.end += usize::from(!first.is_ascii_digit());
        let word = self.scan_word();
        let has_fraction = matches!(self.text.as_bytes()[self.end..], [b'.', b'0'..=b'9', ..]);
        if has_fraction || (word.contains(['e', 'E']) && !word.starts_with("0x")) {
            while matches!(self.text.as_bytes()[self.end..], [b'.' | b'+' | b'-', b'0'..=b'9', ..]) {
                self.end += 1;
                self.scan_word();
            }
            return Ok(Token::Float);
        }
        let magnitude = match word.as_bytes() {
            b"infinity" => Ok(i64::MAX),
            [b'0', b'x', ..] => i64::from_str_radix(&word[2..], 16),
            [b'0', b'o', ..] => i64::from_str_radix(&word[2..], 8),
            _ => word.parse(),
        };
        magnitude.map(|magnitude| Token::Int(if first == b'-' { -magnitude } else { magnitude })).map_err(|_| {
            self.error(format!("{} is not a 64-bit integer", quote_excerpt(&self.text[self.start..self.end])))
        })
    }

    /// Scans up to the closing `quote`, and returns the text between the quotes.
    fn scan_quoted(&mut self, quote: u8) -> Result<&'a str, ParseError> {
        self.end += 1;
        loop {
            match self.text.as_bytes()[self.end..] {
                [] | [b'\n', ..] => return Err(self.error(format!("missing closing {}", char::from(quote)))),
                [b'\\', escaped, ..] if escaped != b'\n' => self.end += 2,
                [byte, ..] if byte == quote => break,
                _ => self.end += 1,
            }
        }
        self.end += 1;
        Ok(&self.text[self.start + 1..self.end - 1])
    }
}
