//! Graphs in JSON: an array of edges, an adjacency matrix, an object of neighbor lists, or node-link data.

use std::rc::Rc;

use itertools::Itertools;
use serde_json::value::RawValue;

use super::attributed::{AttributedGraph, Attributes, Edge, Node};
use super::document::{Document, Object, is_array, is_object};
use super::{StructuredFormat, StructuredOptions};
use crate::Stop;
use crate::graph::builder::Direction;

/// Whether `head` starts as a JSON graph or map does. Python and NumPy literals and graph6 lines do not.
pub(super) fn has_signature(head: &str) -> bool {
    let mut significant = head.bytes().filter(|byte| !byte.is_ascii_whitespace());
    match (significant.next(), significant.next()) {
        (Some(b'{'), Some(b'"')) => true,
        (Some(b'['), Some(b'[' | b'{')) => {
            // The head can end anywhere.
            serde_json::Deserializer::from_str(head)
                .into_iter::<&RawValue>()
                .next()
                .is_some_and(|result| result.err().is_none_or(|error| error.is_eof() || head.contains('"')))
        }
        _ => false,
    }
}

/// Tells maps from other JSON by the member `type` of `root`, or of its first element.
pub(super) fn classify<'a>(root: &'a RawValue, document: &Document<'a>) -> Result<StructuredFormat, Stop> {
    let first = if is_array(root) { document.parse_array(root)?.first().copied() } else { Some(root) };
    let Some(object) = first.filter(|value| is_object(value)) else { return Ok(StructuredFormat::Json) };
    let object = document.parse_object(object)?;
    Ok(match object.find("type", document)?.map(|value| value.get().to_ascii_lowercase()).as_deref() {
        Some(r#""topology""#) => StructuredFormat::Topojson,
        Some(r#""featurecollection""# | r#""feature""# | r#""geometrycollection""#) => StructuredFormat::Geojson,
        Some(r#""polygon""# | r#""multipolygon""#) => StructuredFormat::Geojson,
        _ => StructuredFormat::Json,
    })
}

pub(super) fn parse<'a>(
    root: &'a RawValue,
    options: &StructuredOptions,
    document: &Document<'a>,
) -> Result<AttributedGraph, Stop> {
    let graph = AttributedGraph { allows_undeclared_nodes: true, ..AttributedGraph::default() };
    let mut parser = Parser { document, graph, direction: Direction::Unspecified };
    if is_array(root) {
        parser.parse_rows(root, options.columns.is_empty())?;
    } else {
        parser.parse_root_object(&document.parse_object(root)?)?;
    }
    Ok(parser.graph)
}

struct Parser<'a, 'b> {
    document: &'b Document<'a>,
    graph: AttributedGraph,
    direction: Direction,
}

impl<'a> Parser<'a, '_> {
    fn parse_root_object(&mut self, object: &Object<'a>) -> Result<(), Stop> {
        let document = self.document;
        let nodes = object.find("nodes", document)?.or(object.find("vertices", document)?);
        let mut edge_lists = Vec::new();
        for key in ["edges", "links"] {
            if let Some(list) = object.find(key, document)?.filter(|list| is_array(list)) {
                let edges = document.parse_array(list)?;
                // A list of plain names belongs to a vertex that is called "edges".
                if edges.first().map_or(nodes.is_some(), |edge| is_array(edge) || is_object(edge)) {
                    edge_lists.push((list, edges));
                }
            }
        }
        match &edge_lists[..] {
            [] => self.parse_neighbor_lists(object),
            [(_, edges)] => self.parse_node_link(object, nodes, edges),
            [.., (list, _)] => {
                Err(document.error_at(list.get(), "both \"edges\" and \"links\" list edges; remove one"))
            }
        }
    }

    fn parse_node_link(
        &mut self,
        object: &Object<'a>,
        nodes: Option<&'a RawValue>,
        edges: &[&'a RawValue],
    ) -> Result<(), Stop> {
        let document = self.document;
        if let Some(directed) = object.find("directed", document)? {
            let is_directed = document.parse_json(directed.get())?;
            self.direction = if is_directed { Direction::Directed } else { Direction::Undirected };
        }
        edges.iter().try_for_each(|edge| self.parse_edge(edge))?;
        let Some(nodes) = nodes else { return Ok(()) };
        self.graph.allows_undeclared_nodes = false;
        let has_indices = self.graph.edges.iter().all(|edge| edge.source.parse::<u32>().is_ok());
        for (index, node) in document.parse_array(nodes)?.into_iter().enumerate() {
            let line = document.find_line(node.get());
            if !is_object(node) {
                self.graph.nodes.push(Node { id: self.parse_id(node)?, attributes: Attributes::default(), line });
                continue;
            }
            let members = document.parse_object(node)?;
            let attributes = self.parse_attributes(&members, &["id"], line)?;
            let id = match members.find("id", document)? {
                Some(id) => self.parse_id(id)?,
                // D3's nodes have no id, and its links refer to them by index or by name.
                None if has_indices => {
                    self.graph.has_internal_ids = true;
                    index.to_string().into()
                }
                None => attributes.get("name").unwrap_or_default().into(),
            };
            self.graph.nodes.push(Node { id, attributes, line });
        }
        Ok(())
    }

    /// Parses `{"A": ["B"]}`, `{"A": [["B", 2]]}`, `{"A": {"B": 2}}` or `{"A": {"B": {"weight": 2}}}`.
    fn parse_neighbor_lists(&mut self, object: &Object<'a>) -> Result<(), Stop> {
        let document = self.document;
        let has_object = |key| object.0.iter().any(|(name, value)| name == key && is_object(value));
        let has_key = |key| object.0.iter().any(|(name, _)| name == key);
        let other_format = if has_key("nodes") && has_key("adjacency") {
            Some("NetworkX's adjacency data")
        } else if has_key("elements") && (object.0.len() == 1 || has_object("data")) {
            Some("Cytoscape JSON")
        } else {
            (object.0.len() == 1 && (has_object("graph") || has_key("graphs"))).then_some("JSON Graph Format")
        };
        if let Some(format) = other_format {
            return Err(document.input.error(format!("{format} is not supported; save the graph as node-link data")));
        }

        self.graph.expects_symmetry = true;
        for (name, neighbors) in &object.0 {
            let (source, line): (Rc<str>, _) = (name.as_str().into(), document.find_line(neighbors.get()));
            self.graph.nodes.push(Node { id: source.clone(), attributes: Attributes::default(), line });
            if is_object(neighbors) {
                for (target, data) in document.parse_object(neighbors)?.0 {
                    if is_array(data) || data.get().starts_with(['t', 'f', 'n']) {
                        return Err(document.error_expected(data.get(), "a weight or an object of edge attributes"));
                    }
                    self.add_edge(source.clone(), target.into(), Some(data), data)?;
                }
            } else if is_array(neighbors) {
                for neighbor in document.parse_array(neighbors)? {
                    let items = if is_array(neighbor) { document.parse_array(neighbor)? } else { vec![neighbor] };
                    match items[..] {
                        [target] => self.add_edge(source.clone(), self.parse_id(target)?, None, neighbor)?,
                        [target, data] => {
                            self.add_edge(source.clone(), self.parse_id(target)?, Some(data), neighbor)?
                        }
                        _ => return Err(document.error_expected(neighbor.get(), "a neighbor or [neighbor, weight]")),
                    }
                }
            } else if neighbors.get() != "null" {
                return Err(document.error_expected(neighbors.get(), &format!("a list of the neighbors of {name:?}")));
            }
        }
        Ok(())
    }

    /// Parses a top-level array. With `detects_layout`, rows of numbers can also be a matrix.
    fn parse_rows(&mut self, root: &'a RawValue, detects_layout: bool) -> Result<(), Stop> {
        let rows = self.document.parse_array(root)?;
        if detects_layout && let Ok(numbers) = serde_json::from_str::<Vec<Vec<f64>>>(root.get()) {
            let size = numbers.len();
            let is_square = numbers.iter().all(|row| row.len() == size);
            let is_symmetric = is_square && (0..size).all(|i| (0..i).all(|j| numbers[i][j] == numbers[j][i]));
            let has_zero_diagonal = is_square && (0..size).all(|i| numbers[i][i] == 0.0);
            if is_square && (size > 3 || (is_symmetric && has_zero_diagonal)) {
                return self.parse_matrix(&rows, &numbers, is_symmetric);
            }
            let is_binary = numbers.iter().flatten().all(|&number| number == 0.0 || number == 1.0);
            let other_reading = if size == 3 && is_square && (has_zero_diagonal || is_binary) {
                Some("an adjacency matrix")
            } else {
                (size > 3 && are_neighbor_lists(&numbers)).then_some("the neighbors of the vertices 0, 1, ...")
            };
            if let Some(reading) = other_reading {
                let cause =
                    format!("the rows can be edges or {reading}; write the latter as an object of neighbor lists");
                return Err(self.document.input.error(cause).with_hint("columns", "1,2[,3] for edges"));
            }
        }
        rows.into_iter().try_for_each(|row| self.parse_edge(row))
    }

    fn parse_matrix(&mut self, rows: &[&'a RawValue], numbers: &[Vec<f64>], is_symmetric: bool) -> Result<(), Stop> {
        self.direction = if is_symmetric { Direction::Undirected } else { Direction::Directed };
        let ids: Vec<Rc<str>> = (1..=rows.len()).map(|number| number.to_string().into()).collect();
        for (tail, row) in rows.iter().enumerate() {
            let line = self.document.find_line(row.get());
            self.graph.nodes.push(Node { id: ids[tail].clone(), attributes: Attributes::default(), line });
            for (head, entry) in self.document.parse_array(row)?.into_iter().enumerate() {
                if numbers[tail][head] != 0.0 {
                    self.add_edge(ids[tail].clone(), ids[head].clone(), Some(entry), entry)?;
                }
            }
        }
        Ok(())
    }

    /// Parses `[source, target]`, the same with a weight or attributes, or an object with `source` and `target`.
    fn parse_edge(&mut self, edge: &'a RawValue) -> Result<(), Stop> {
        let document = self.document;
        if is_array(edge) {
            let items = document.parse_array(edge)?;
            if let [source, target, ref data @ ..] = items[..]
                && data.len() <= 1
            {
                return self.add_edge(self.parse_id(source)?, self.parse_id(target)?, data.first().copied(), edge);
            }
        } else if is_object(edge) {
            let members = document.parse_object(edge)?;
            for keys @ [source, target] in [["source", "target"], ["from", "to"]] {
                if let (Some(source), Some(target)) = (members.find(source, document)?, members.find(target, document)?)
                {
                    let (source, target) = (self.parse_id(source)?, self.parse_id(target)?);
                    let line = document.find_line(edge.get());
                    let attributes = self.parse_attributes(&members, &keys, line)?;
                    self.graph.edges.push(Edge { source, target, direction: self.direction, attributes, line });
                    return Ok(());
                }
            }
        }
        let expected =
            "an edge: [source, target], [source, target, weight], or an object with \"source\" and \"target\"";
        Err(document.error_expected(edge.get(), expected))
    }

    /// Adds the edge that `location` lists. `data` is its weight or an object of attributes.
    fn add_edge(
        &mut self,
        source: Rc<str>,
        target: Rc<str>,
        data: Option<&'a RawValue>,
        location: &RawValue,
    ) -> Result<(), Stop> {
        self.document.poll()?;
        let line = self.document.find_line(location.get());
        let members = match data {
            Some(data) if is_object(data) => self.document.parse_object(data)?,
            weight => Object(weight.map(|weight| ("weight".to_owned(), weight)).into_iter().collect()),
        };
        // A multigraph's dictionary of dictionaries has one more level, with the attributes of each parallel edge.
        if let Some((_, nested)) = members.0.iter().find(|(key, value)| is_object(value) && key.parse::<u32>().is_ok())
        {
            return Err(self
                .document
                .error_at(nested.get(), "edge keys are not supported; save the graph as node-link data"));
        }
        let attributes = self.parse_attributes(&members, &[], line)?;
        self.graph.edges.push(Edge { source, target, direction: self.direction, attributes, line });
        Ok(())
    }

    /// Parses a string, a number, or an array, as which NetworkX writes a tuple.
    fn parse_id(&self, value: &'a RawValue) -> Result<Rc<str>, Stop> {
        if value.get().starts_with(['{', 'n', 't', 'f']) {
            return Err(self.document.error_expected(value.get(), "a string or a number as a vertex"));
        }
        let id = self.document.parse_text(value)?;
        // In JSON, 1.0 and 1 are the same number.
        Ok(id.strip_suffix(".0").filter(|_| !value.get().starts_with('"')).unwrap_or(&id).into())
    }

    fn parse_attributes(&self, members: &Object<'a>, excluded_keys: &[&str], line: u64) -> Result<Attributes, Stop> {
        let mut attributes = Attributes::default();
        for (key, value) in members.0.iter().filter(|(key, _)| !excluded_keys.contains(&key.as_str())) {
            attributes.set(key.as_str().into(), self.document.parse_text(value)?.into(), line, self.document)?;
        }
        Ok(attributes)
    }
}

/// Whether row `i` lists `j` exactly when row `j` lists `i`, and no row lists itself.
fn are_neighbor_lists(rows: &[Vec<f64>]) -> bool {
    let to_row_index = |number: f64| (number >= 0.0 && number.fract() == 0.0).then_some(number as usize);
    rows.iter().all(|row| row.len() <= 3)
        && rows.iter().enumerate().all(|(index, row)| {
            let lists_back =
                |other: usize| other != index && rows.get(other).is_some_and(|row| row.contains(&(index as f64)));
            row.iter().map(|&number| to_row_index(number)).all_unique()
                && row.iter().all(|&number| to_row_index(number).is_some_and(lists_back))
        })
}
