//! Graphviz's DOT language (<https://graphviz.org/doc/info/lang.html>), by recursive descent.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::attributed::{AttributedGraph, Attributes, Edge, Node};
use super::document::Document;
use crate::Stop;
use crate::graph::builder::{Direction, check_graph_size};

const KEYWORDS: [&str; 6] = ["strict", "graph", "digraph", "subgraph", "node", "edge"];

/// Whether `head` starts with `[strict] graph|digraph [ID] {`.
pub(super) fn has_signature(head: &str) -> bool {
    let mut lexer = Lexer::new(head);
    lexer.accept("strict");
    (lexer.accept("graph") || lexer.accept("digraph")) && (lexer.accept("{") || lexer.advance_and_peek() == "{")
}

pub(super) fn parse(document: &Document) -> Result<AttributedGraph, Stop> {
    let mut lexer = Lexer::new(document.text);
    lexer.accept("strict");
    let is_directed = lexer.accept("digraph");
    if !is_directed && !lexer.accept("graph") {
        return Err(document.error_expected(lexer.token, "\"graph\" or \"digraph\""));
    }
    let graph = AttributedGraph { default_weight: Some("1"), ..AttributedGraph::default() };
    let (node_indices, subgraphs) = Default::default();
    let mut parser = Parser { lexer, document, is_directed, graph, node_indices, subgraphs };
    if parser.lexer.token != "{" {
        parser.parse_id()?;
    }
    parser.parse_body(Scope::default())?;
    parser.lexer.accept(";");
    if !parser.lexer.token.is_empty() {
        return Err(document.error_expected(parser.lexer.token, "the end of the file after the graph"));
    }
    Ok(parser.graph)
}

struct Lexer<'a> {
    /// The current token, empty at the end. An unterminated string or comment is just its opening delimiter.
    token: &'a str,
    remainder: &'a str,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str) -> Self {
        let mut lexer = Self { token: "", remainder: text };
        lexer.advance_and_peek();
        lexer
    }

    /// Consumes the current token if it is `expected`, in any letter case.
    fn accept(&mut self, expected: &str) -> bool {
        let is_match = self.token.eq_ignore_ascii_case(expected);
        if is_match {
            self.advance_and_peek();
        }
        is_match
    }

    fn advance_and_peek(&mut self) -> &'a str {
        let mut text = self.remainder.trim_ascii_start();
        loop {
            let comment_length = if text.starts_with('#') || text.starts_with("//") {
                text.find('\n').unwrap_or(text.len())
            } else if let Some(index) = text.strip_prefix("/*").and_then(|comment| comment.find("*/")) {
                index + 4
            } else {
                break;
            };
            text = text[comment_length..].trim_ascii_start();
        }
        (self.token, self.remainder) = text.split_at(measure_token(text.as_bytes()));
        self.token
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.' || !byte.is_ascii()
}

/// The length of the first token of `text`.
fn measure_token(text: &[u8]) -> usize {
    match text {
        [] => 0,
        [b'-', b'-' | b'>', ..] | [b'/', b'*', ..] => 2,
        [b'"', content @ ..] => {
            let mut is_escaped = false;
            let end = content.iter().position(|&byte| {
                let is_end = byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                is_end
            });
            end.map_or(1, |index| index + 2)
        }
        [b'<', ..] => {
            let mut depth = 0;
            let end = text.iter().position(|&byte| {
                depth += i64::from(byte == b'<') - i64::from(byte == b'>');
                depth == 0
            });
            end.map_or(1, |index| index + 1)
        }
        [first, rest @ ..] if *first == b'-' || is_word_byte(*first) => {
            1 + rest.iter().take_while(|&&byte| is_word_byte(byte)).count()
        }
        _ => 1,
    }
}

/// The default attributes in a graph or subgraph.
#[derive(Clone, Default)]
struct Scope {
    node_defaults: Attributes,
    edge_defaults: Attributes,
    depth: usize,
}

/// Node indices, in order of first mention.
type NodeSet = IndexSet<usize>;

struct Parser<'a, 'b> {
    lexer: Lexer<'a>,
    document: &'b Document<'a>,
    is_directed: bool,
    graph: AttributedGraph,
    node_indices: FxHashMap<Rc<str>, usize>,
    /// The nodes of each named subgraph, which later statements can extend or use as an endpoint.
    subgraphs: FxHashMap<Rc<str>, NodeSet>,
}

impl Parser<'_, '_> {
    fn expect(&mut self, expected: &str) -> Result<(), Stop> {
        if self.lexer.accept(expected) {
            return Ok(());
        }
        Err(self.document.error_expected(self.lexer.token, &format!("{expected:?}")))
    }

    /// Parses a word, a number, an HTML string, or quoted strings joined by `+`.
    fn parse_id(&mut self) -> Result<Rc<str>, Stop> {
        self.document.poll()?;
        let token = self.lexer.token;
        let id = match token.as_bytes() {
            [b'"' | b'<'] | b"/*" => return Err(self.document.error_at(token, format!("this {token} is not closed"))),
            [b'"', ..] => return self.parse_quoted_strings(),
            [b'<', ..] => &token[1..token.len() - 1],
            [.., last] if is_word_byte(*last) && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(token)) => token,
            _ => return Err(self.document.error_expected(token, "a DOT identifier")),
        };
        self.lexer.advance_and_peek();
        Ok(id.into())
    }

    fn parse_quoted_strings(&mut self) -> Result<Rc<str>, Stop> {
        let mut id = String::new();
        loop {
            let content = self.lexer.token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            let content = content.ok_or_else(|| self.document.error_expected(self.lexer.token, "a quoted string"))?;
            id += &content.replace("\\\r\n", "").replace("\\\n", "").replace("\\\"", "\"");
            self.lexer.advance_and_peek();
            if !self.lexer.accept("+") {
                return Ok(id.into());
            }
        }
    }

    /// Parses any number of `[name=value, ...]` lists into `attributes`.
    fn parse_attributes(&mut self, attributes: &mut Attributes) -> Result<(), Stop> {
        while self.lexer.accept("[") {
            while !self.lexer.accept("]") {
                let line = self.document.find_line(self.lexer.token);
                let name = self.parse_id()?;
                let value = if self.lexer.accept("=") { self.parse_id()? } else { "true".into() };
                attributes.set(name, value, line, self.document)?;
                let _has_separator = self.lexer.accept(",") || self.lexer.accept(";");
            }
        }
        Ok(())
    }

    /// Parses `{ statements }`, and returns the nodes that they mention.
    fn parse_body(&mut self, mut scope: Scope) -> Result<NodeSet, Stop> {
        self.document.check_depth(self.lexer.token, scope.depth)?;
        self.expect("{")?;
        let mut members = NodeSet::new();
        while !self.lexer.accept("}") {
            if self.lexer.accept("node") {
                self.parse_attributes(&mut scope.node_defaults)?;
            } else if self.lexer.accept("edge") {
                self.parse_attributes(&mut scope.edge_defaults)?;
            } else if self.lexer.accept("graph") {
                self.parse_attributes(&mut Attributes::default())?;
            } else if self.lexer.token.is_empty() {
                self.expect("}")?;
            } else if !self.lexer.accept(";") {
                self.parse_statement(&scope, &mut members)?;
            }
        }
        Ok(members)
    }

    /// Parses a graph attribute, a node statement, a subgraph or a chain of edges.
    fn parse_statement(&mut self, scope: &Scope, members: &mut NodeSet) -> Result<(), Stop> {
        let line = self.document.find_line(self.lexer.token);
        if Lexer::new(self.lexer.remainder).token == "=" {
            self.parse_id()?;
            self.expect("=")?;
            return self.parse_id().map(drop);
        }
        let is_subgraph = self.is_at_subgraph();
        let (operator, other_operator) = if self.is_directed { ("->", "--") } else { ("--", "->") };
        let mut endpoints = vec![self.parse_endpoint(scope)?];
        while self.lexer.accept(operator) {
            endpoints.push(self.parse_endpoint(scope)?);
        }
        if self.lexer.token == other_operator {
            let keyword = if self.is_directed { "digraph" } else { "graph" };
            return Err(self.document.error_expected(self.lexer.token, &format!("{operator:?} in a {keyword}")));
        }
        members.extend(endpoints.iter().flatten());

        let mut attributes = if endpoints.len() > 1 { scope.edge_defaults.clone() } else { Attributes::default() };
        self.parse_attributes(&mut attributes)?;
        if endpoints.len() == 1 && !is_subgraph {
            for &node in &endpoints[0] {
                self.graph.nodes[node].attributes.update(&attributes, line, self.document)?;
            }
        }
        endpoints.array_windows().try_for_each(|[tails, heads]| self.add_edges(tails, heads, &attributes, line))
    }

    fn is_at_subgraph(&self) -> bool {
        self.lexer.token == "{" || self.lexer.token.eq_ignore_ascii_case("subgraph")
    }

    /// Parses a subgraph, or nodes separated by commas.
    fn parse_endpoint(&mut self, scope: &Scope) -> Result<NodeSet, Stop> {
        if self.is_at_subgraph() {
            let has_name = self.lexer.accept("subgraph") && self.lexer.token != "{";
            let name = has_name.then(|| self.parse_id()).transpose()?;
            let members = self.parse_body(Scope { depth: scope.depth + 1, ..scope.clone() })?;
            let Some(name) = name else { return Ok(members) };
            self.document.input.limits.check()?;
            let all_members = self.subgraphs.entry(name).or_default();
            all_members.extend(members);
            return Ok(all_members.clone());
        }
        let mut nodes = NodeSet::new();
        loop {
            let line = self.document.find_line(self.lexer.token);
            let id = self.parse_id()?;
            nodes.insert(*self.node_indices.entry(id).or_insert_with_key(|id| {
                self.graph.nodes.push(Node { id: id.clone(), attributes: scope.node_defaults.clone(), line });
                self.graph.nodes.len() - 1
            }));
            // A port only says where on the node an edge is drawn.
            while self.lexer.accept(":") {
                self.parse_id()?;
            }
            if !self.lexer.accept(",") {
                return Ok(nodes);
            }
        }
    }

    /// Adds an edge from each of `tails` to each of `heads`, directed as Graphviz draws its arrowheads.
    fn add_edges(&mut self, tails: &NodeSet, heads: &NodeSet, attributes: &Attributes, line: u64) -> Result<(), Stop> {
        let (direction, tails, heads) = match attributes.get("dir") {
            Some("back") => (Direction::Directed, heads, tails),
            Some("forward") => (Direction::Directed, tails, heads),
            Some("none" | "both") => (Direction::Undirected, tails, heads),
            _ => (if self.is_directed { Direction::Directed } else { Direction::Undirected }, tails, heads),
        };
        let AttributedGraph { nodes, edges, .. } = &mut self.graph;
        let (edge_count, limits) = (edges.len() + tails.len() * heads.len(), &self.document.input.limits);
        if edge_count > edges.capacity() {
            check_graph_size(nodes.len(), edge_count, limits)?;
            limits.check_memory((edge_count * size_of::<Edge>()) as u64, "the graph")?;
        }
        for (&tail, &head) in itertools::iproduct!(tails, heads) {
            self.document.poll()?;
            let (source, target) = (nodes[tail].id.clone(), nodes[head].id.clone());
            edges.push(Edge { source, target, direction, attributes: attributes.clone(), line });
        }
        Ok(())
    }
}
