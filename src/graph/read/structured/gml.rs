//! GML (Himsolt, "GML: A portable Graph File Format"): nested lists of keys and values.

use std::borrow::Cow;

use super::attributed::{AttributedGraph, Attributes, Edge, Node};
use super::document::Document;
use crate::Stop;
use crate::graph::builder::Direction;

/// Whether `head` starts with `graph [`, after any comments and keys such as `Creator "yFiles"`.
pub(super) fn has_signature(head: &str) -> bool {
    let mut lexer = Lexer(head);
    loop {
        match (lexer.next_token(), lexer.next_token()) {
            (key, "[") => return key.eq_ignore_ascii_case("graph"),
            (key, _) if ["creator", "version", "comment"].iter().any(|known| known.eq_ignore_ascii_case(key)) => {}
            _ => return false,
        }
    }
}

pub(super) fn parse(document: &Document) -> Result<AttributedGraph, Stop> {
    let mut parser = Parser { lexer: Lexer(document.text), document };
    let mut graph = None;
    while let Some((key, value)) = parser.next_pair("")? {
        if !key.eq_ignore_ascii_case("graph") || value != "[" {
            parser.skip_value(value, 0)?;
        } else if graph.replace(parser.parse_graph()?).is_some() {
            return Err(document.error_at(key, "a second graph; a GML file must hold exactly one"));
        }
    }
    graph.ok_or_else(|| document.input.error("expected a GML list \"graph [ ... ]\""))
}

/// The text that is left.
struct Lexer<'a>(&'a str);

impl<'a> Lexer<'a> {
    /// A bracket, a quoted string, a word, or an empty slice at the end. An unterminated string is just its quote.
    fn next_token(&mut self) -> &'a str {
        let mut text = self.0.trim_start();
        while text.starts_with('#') {
            text = text[text.find('\n').unwrap_or(text.len())..].trim_start();
        }
        let length = match text.bytes().next() {
            Some(b'[' | b']') => 1,
            Some(b'"') => text[1..].find('"').map_or(1, |index| index + 2),
            _ => text.find(|c: char| c.is_whitespace() || "[]\"".contains(c)).unwrap_or(text.len()),
        };
        let token;
        (token, self.0) = text.split_at(length);
        token
    }
}

struct Parser<'a, 'b> {
    lexer: Lexer<'a>,
    document: &'b Document<'a>,
}

impl<'a> Parser<'a, '_> {
    /// The next key and the first token of its value, or `None` at the token `terminator`.
    fn next_pair(&mut self, terminator: &str) -> Result<Option<(&'a str, &'a str)>, Stop> {
        self.document.poll()?;
        let key = self.lexer.next_token();
        if key == terminator {
            return Ok(None);
        }
        if !key.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err(self.document.error_expected(key, "a GML key"));
        }
        match self.lexer.next_token() {
            value @ "\"" => Err(self.document.error_at(value, "this string has no closing quote")),
            value if value == "[" || value.starts_with('"') || is_scalar_word(value) => Ok(Some((key, value))),
            value => Err(self.document.error_expected(value, &format!("a number, a string or a list after {key}"))),
        }
    }

    fn skip_value(&mut self, first_token: &str, depth: usize) -> Result<(), Stop> {
        self.document.check_depth(first_token, depth)?;
        while first_token == "["
            && let Some((_, value)) = self.next_pair("]")?
        {
            self.skip_value(value, depth + 1)?;
        }
        Ok(())
    }

    fn parse_graph(&mut self) -> Result<AttributedGraph, Stop> {
        let mut graph = AttributedGraph { has_internal_ids: true, ..AttributedGraph::default() };
        let mut direction = Direction::Unspecified;
        while let Some((key, value)) = self.next_pair("]")? {
            let line = self.document.find_line(key);
            match (key.to_ascii_lowercase().as_str(), value) {
                ("node", "[") => {
                    let ([id], attributes) = self.parse_element(["id"], line)?;
                    graph.nodes.push(Node { id: id.into(), attributes, line });
                }
                ("edge", "[") => {
                    let ([source, target], attributes) = self.parse_element(["source", "target"], line)?;
                    graph.edges.push(Edge {
                        source: source.into(),
                        target: target.into(),
                        direction,
                        attributes,
                        line,
                    });
                }
                ("node" | "edge", _) => return Err(self.document.error_expected(value, "\"[\"")),
                ("directed", "1" | "\"1\"") => direction = Direction::Directed,
                ("directed", "0" | "\"0\"") => direction = Direction::Undirected,
                ("directed", _) => return Err(self.document.error_expected(value, "0 or 1 after directed")),
                _ => self.skip_value(value, 1)?,
            }
        }
        graph.edges.iter_mut().for_each(|edge| edge.direction = direction);
        Ok(graph)
    }

    /// Parses the rest of a node or an edge. Returns the values of `id_keys`, empty if missing, and its other scalars.
    fn parse_element<const N: usize>(
        &mut self,
        id_keys: [&str; N],
        line: u64,
    ) -> Result<([Cow<'a, str>; N], Attributes), Stop> {
        let (mut ids, mut attributes) = ([const { Cow::Borrowed("") }; N], Attributes::default());
        while let Some((key, value)) = self.next_pair("]")? {
            if value == "[" {
                if ["graph", "node", "edge"].iter().any(|name| name.eq_ignore_ascii_case(key)) {
                    return Err(self.document.error_at(key, format!("a nested {key}; a \"]\" may be missing")));
                }
                self.skip_value(value, 2)?;
            } else if let Some(index) = id_keys.iter().position(|id_key| id_key.eq_ignore_ascii_case(key)) {
                if !std::mem::replace(&mut ids[index], decode_scalar(value)).is_empty() {
                    return Err(self.document.error_at(key, format!("the key {key} occurs twice")));
                }
            } else {
                attributes.set(key.into(), decode_scalar(value).into(), line, self.document)?;
            }
        }
        Ok((ids, attributes))
    }
}

/// A number, including NetworkX's `INF` and `NAN`, or a Boolean, which some writers emit.
fn is_scalar_word(word: &str) -> bool {
    word.parse::<f64>().is_ok() || word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false")
}

/// Removes the quotes and expands character references. A string with a bare `&` stays as it is.
fn decode_scalar(token: &str) -> Cow<'_, str> {
    let content = token.trim_matches('"');
    quick_xml::escape::unescape(content).unwrap_or(content.into())
}
