//! Collects the vertices and edges that a parser or a generator produces, and builds the graph.

use itertools::Itertools;
use serde_json::Value as Json;

use super::geometry::Geometry;
use super::vertex_names::{NameInterner, describe_malformed_name, describe_similar_names, disambiguate_names};
use crate::input::{FixedPoint, Input, InputSummary, NumberColumn, quote_excerpt};
use crate::limits::LimitPoller;
use crate::{Decimal, Graph, Limits, Stop, Value};

const MAX_VERTICES: usize = 50_000_000;
const MAX_EDGES: usize = 200_000_000;
/// Maximum magnitude of a scaled weight. The weight of any path then fits a [`Value`].
const MAX_WEIGHT: Value = Value::pow(10, 30);
/// A list in which at most one edge in this many is one-sided was meant to be symmetric.
const MIN_EDGES_PER_ONE_SIDED: usize = 4;
/// The number of one-sided edges that the warning names.
const MAX_NAMED_EDGES: usize = 20;

/// The graph features that a problem uses.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// Edges whose format does not state a direction are arcs from their first vertex to their second.
    pub directed: bool,
    /// Weights are parsed. Otherwise they are ignored.
    pub weighted: bool,
    /// Edges that the file marks as directed, such as `A -> B`, are arcs even without `directed`.
    pub supports_arcs: bool,
}

/// A parsed or generated graph.
#[derive(Clone, Debug)]
pub struct GraphInput {
    /// The vertices and edges.
    pub graph: Graph,
    /// The weights are in units of 10<sup>−`places`</sup>.
    pub scale: u32,
    /// The edges of `graph` that every route must contain (TSPLIB's `FIXED_EDGES_SECTION`).
    pub fixed_edges: Vec<(u32, u32)>,
    /// The geometry for pictures.
    pub geometry: Geometry,
    /// For each vertex, the text of the requested weight field. Empty if no field is requested.
    pub vertex_weights: Vec<String>,
}

/// What the format states about an edge's direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    /// An arc if [`Reading::directed`] is set.
    Unspecified,
    /// An arc in every problem that supports arcs.
    Directed,
    /// Traversable in both directions, even in a directed graph.
    Undirected,
}

/// Fails if a graph of this size exceeds the size limits or the memory limit.
pub(super) fn check_graph_size(vertex_count: usize, edge_count: usize, limits: &Limits) -> Result<(), Stop> {
    for (count, limit, noun) in [(vertex_count, MAX_VERTICES, "vertices"), (edge_count, MAX_EDGES, "edges")] {
        if count > limit {
            return Err(Stop::limit(format!("a graph of {count} {noun} exceeds the limit of {limit}")));
        }
    }
    // The edge list and the finished graph coexist.
    limits.check_memory(32 * vertex_count as u64 + 21 * edge_count as u64, "the graph")
}

/// An edge list under construction, possibly with self-loops and duplicates.
///
/// Vertices are either all interned by name, or all declared at once by count or by a list of names.
pub(super) struct GraphBuilder<'a> {
    input: &'a Input,
    reading: Reading,
    poller: LimitPoller,
    /// The number of vertices plus edges at which the size limits are next checked.
    next_size_check: usize,
    interner: NameInterner,
    declared_count: usize,
    declared_names: Vec<String>,
    labels: Vec<String>,
    vertex_weights: Vec<String>,
    edges: Vec<(u32, u32)>,
    directions: Vec<Direction>,
    /// The weight of each edge, or empty.
    weights: NumberColumn<'a>,
    weight_lines: Vec<u64>,
    expects_symmetry: bool,
    first_edge_line: u64,
    last_edge_line: u64,
    fixed_edges: Vec<(u32, u32)>,
    geometry: Geometry,
    summary: InputSummary,
}

impl<'a> GraphBuilder<'a> {
    pub(super) fn new(input: &'a Input, reading: Reading) -> Self {
        Self {
            input,
            reading,
            poller: input.limits.new_poller(),
            next_size_check: 0,
            interner: NameInterner::default(),
            declared_count: 0,
            declared_names: Vec::new(),
            labels: Vec::new(),
            vertex_weights: Vec::new(),
            edges: Vec::new(),
            directions: Vec::new(),
            weights: NumberColumn::new(input, "weight"),
            weight_lines: Vec::new(),
            expects_symmetry: false,
            first_edge_line: 0,
            last_edge_line: 0,
            fixed_edges: Vec::new(),
            geometry: Geometry::default(),
            summary: InputSummary::new(""),
        }
    }

    pub(super) fn input(&self) -> &'a Input {
        self.input
    }

    pub(super) fn reading(&self) -> Reading {
        self.reading
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.declared_count.max(self.interner.len())
    }

    /// The edges in the order of addition.
    pub(super) fn edges(&self) -> &[(u32, u32)] {
        &self.edges
    }

    /// An input error at `line`, or in the file as a whole if `line` is 0.
    pub(super) fn error_at(&self, line: u64, cause: impl Into<String>) -> Stop {
        self.input.error_at(line, cause)
    }

    /// Counts one step of work, and checks the timeout and the size limits at intervals.
    #[inline]
    pub(super) fn poll(&mut self) -> Result<(), Stop> {
        let size = self.vertex_count() + self.edges.len();
        if size > self.next_size_check {
            self.check_size(self.vertex_count(), self.edges.len())?;
            self.next_size_check = size + size / 8 + 1024;
        }
        self.poller.tick()
    }

    /// Fails if a graph of this size exceeds a limit.
    pub(super) fn check_size(&self, vertex_count: usize, edge_count: usize) -> Result<(), Stop> {
        check_graph_size(vertex_count, edge_count, &self.input.limits).map_err(|mut stop| {
            if let (Stop::Failed(error), Stop::Failed(located)) = (&mut stop, self.error_at(0, "")) {
                error.file = located.file;
            }
            stop
        })
    }

    /// Returns the vertex with this identifier, which is added if it is new.
    #[inline]
    pub(super) fn intern_vertex(&mut self, id: &str) -> u32 {
        self.interner.intern(id)
    }

    /// Names an interned vertex by `label` instead of its identifier. The first non-empty label is kept.
    pub(super) fn set_vertex_label(&mut self, vertex: u32, label: &str) {
        self.labels.resize(self.interner.len(), String::new());
        if self.labels[vertex as usize].is_empty() {
            self.labels[vertex as usize] = label.to_owned();
        }
    }

    /// Declares the vertices `0..count`, named from 1.
    pub(super) fn set_vertex_count(&mut self, count: usize) -> Result<(), Stop> {
        self.check_size(count, 0)?;
        self.declared_count = count;
        Ok(())
    }

    /// Declares one vertex for each of the distinct `names`.
    pub(super) fn set_vertex_names(&mut self, names: Vec<String>) -> Result<(), Stop> {
        self.set_vertex_count(names.len())?;
        self.declared_names = names;
        Ok(())
    }

    /// Adds the edge that is listed on `line`, which is 0 if unknown.
    #[inline]
    pub(super) fn add_edge(&mut self, tail: u32, head: u32, direction: Direction, line: u64) -> Result<(), Stop> {
        self.check_last_weight()?;
        if self.edges.is_empty() {
            self.first_edge_line = line;
        }
        self.last_edge_line = line;
        self.edges.push((tail, head));
        self.directions.push(direction);
        self.poll()
    }

    /// Parses the weight of the last edge, if the problem uses weights. Either all edges have one or none has.
    pub(super) fn set_last_weight(&mut self, text: &str, line: u64) -> Result<(), Stop> {
        if !self.reading.weighted {
            return Ok(());
        }
        if self.weights.len() + 1 != self.edges.len() {
            return Err(self.error_at(self.first_edge_line, "this edge has no weight, but others have one"));
        }
        self.weights.push(text, line)?;
        self.weight_lines.push(line);
        Ok(())
    }

    #[inline]
    fn check_last_weight(&self) -> Result<(), Stop> {
        if self.weight_lines.is_empty() || self.weights.len() == self.edges.len() {
            return Ok(());
        }
        Err(self.error_at(self.last_edge_line, "this edge has no weight, but others have one"))
    }

    /// Adds an edge between declared vertices that every route must contain.
    pub(super) fn add_fixed_edge(&mut self, tail: u32, head: u32, line: u64) -> Result<(), Stop> {
        self.fixed_edges.push((tail, head));
        self.add_edge(tail, head, Direction::Unspecified, line)
    }

    /// Stores the text of the weight field of the first vertices, in the order of their addition.
    pub(super) fn set_vertex_weights(&mut self, vertex_weights: Vec<String>) {
        self.vertex_weights = vertex_weights;
    }

    pub(super) fn set_geometry(&mut self, geometry: Geometry) {
        self.geometry = geometry;
    }

    /// Adds a field to the summary of the input, such as the columns used.
    pub(super) fn add_summary_field(&mut self, key: &str, value: impl Into<Json>) {
        self.summary.properties.insert(key.to_owned(), value.into());
    }

    pub(super) fn set_summary_columns(&mut self, columns: Vec<String>) {
        self.summary.columns = columns;
    }

    pub(super) fn set_format(&mut self, name: &str) {
        self.summary.format = name.to_owned();
    }

    /// Enables the warning about the few edges that an otherwise symmetric list has in one direction only.
    pub(super) fn expect_symmetry(&mut self) {
        self.expects_symmetry = true;
    }

    /// The edges whose reverse is not listed, and the number of distinct undirected edges.
    pub(super) fn find_one_sided_edges(&self) -> (Vec<(u32, u32)>, usize) {
        let arcs = Graph::new(self.vertex_count(), &self.edges, true);
        let one_sided = arcs.arcs().filter(|&(tail, head)| arcs.find_arc(head, tail).is_none());
        let one_sided = one_sided.map(|(tail, head)| (tail as u32, head as u32)).collect_vec();
        let edge_count = (arcs.arc_count() + one_sided.len()) / 2;
        (one_sided, edge_count)
    }

    fn warn_about_one_sided_edges(&self, graph: &Graph) {
        let (one_sided, edge_count) = self.find_one_sided_edges();
        if !one_sided.is_empty() && MIN_EDGES_PER_ONE_SIDED * one_sided.len() <= edge_count {
            let describe = |&(tail, head): &(u32, u32)| {
                format!("{} lists {}", graph.name(tail as usize), graph.name(head as usize))
            };
            let (count, list) = (one_sided.len(), one_sided.iter().take(MAX_NAMED_EDGES).map(describe).join("; "));
            let ellipsis = if count > MAX_NAMED_EDGES { "; …" } else { "" };
            self.input.warn(format!(
                "one-sided borders ({count} of {edge_count}), which may be typing errors: {list}{ellipsis}"
            ));
        }
    }

    /// Builds the graph without self-loops and duplicate edges.
    pub(super) fn build(mut self) -> Result<GraphInput, Stop> {
        self.check_last_weight()?;
        let vertex_count = self.vertex_count();
        self.check_size(vertex_count, self.edges.len())?;
        let names = self.resolve_names()?;
        match self.edges.iter().filter(|(tail, head)| tail == head).count() {
            0 => {}
            1 => self.input.warn("1 self-loop is ignored"),
            loop_count => self.input.warn(format!("{loop_count} self-loops are ignored")),
        }

        let has_arcs = self.reading.supports_arcs && self.directions.contains(&Direction::Directed);
        let directed = self.reading.directed || has_arcs;
        let weights = std::mem::replace(&mut self.weights, NumberColumn::new(self.input, "weight"));
        let mut weights = weights.into_fixed_point(MAX_WEIGHT)?;
        if directed {
            self.add_reverse_arcs(&mut weights.values);
        }
        let mut graph = self.build_graph(directed, &weights, &names)?;
        // Road networks list each two-way road as two arcs.
        if directed && !self.reading.directed && is_symmetric(&graph) {
            graph = self.build_graph(false, &weights, &names)?;
        }
        if !names.is_empty() {
            graph = graph.with_names(names);
        }
        if self.expects_symmetry && !directed {
            self.warn_about_one_sided_edges(&graph);
        }
        let edge_count = if graph.is_directed() { graph.arc_count() } else { graph.arc_count() / 2 };
        let mut summary = self.summary.with_size("vertices", vertex_count).with_size("edges", edge_count);
        for (property, is_set) in [("directed", graph.is_directed()), ("weighted", graph.is_weighted())] {
            summary.properties.extend(is_set.then(|| (property.to_owned(), Json::Bool(true))));
        }
        if !self.fixed_edges.is_empty() {
            summary = summary.with_size("fixed_edges", self.fixed_edges.len());
        }
        self.input.record_summary(summary);
        Ok(GraphInput {
            graph,
            scale: weights.scale,
            fixed_edges: self.fixed_edges,
            geometry: self.geometry,
            vertex_weights: self.vertex_weights,
        })
    }

    /// Returns the vertex names, or none for the default names. Sorts vertices with integer identifiers.
    fn resolve_names(&mut self) -> Result<Vec<String>, Stop> {
        let (mut names, order) = std::mem::take(&mut self.interner).into_names();
        self.declared_count = self.declared_count.max(names.len());
        if !self.vertex_weights.is_empty() {
            self.vertex_weights.resize(self.declared_count, String::new());
            if let Some(order) = order.as_ref().filter(|_| !names.is_empty()) {
                self.vertex_weights =
                    order.iter().map(|&vertex| self.vertex_weights[vertex as usize].clone()).collect();
            }
        }
        if names.is_empty() {
            names = std::mem::take(&mut self.declared_names);
        } else {
            if !self.labels.is_empty() {
                self.labels.resize(names.len(), String::new());
                names = disambiguate_names(&self.labels.drain(..).zip(names).collect::<Vec<_>>());
            }
            if let Some(order) = order {
                let mut ranks = vec![0; order.len()];
                (0..).zip(&order).for_each(|(rank, &vertex)| ranks[vertex as usize] = rank);
                for (tail, head) in &mut self.edges {
                    (*tail, *head) = (ranks[*tail as usize], ranks[*head as usize]);
                }
                names = order.iter().map(|&vertex| std::mem::take(&mut names[vertex as usize])).collect();
            } else if let Some(cause) = describe_malformed_name(&names) {
                return Err(self.error_at(0, cause));
            } else if let Some(warning) = describe_similar_names(&names) {
                self.input.warn(warning);
            }
        }
        // Names that differ only in undecodable bytes have been merged.
        match names.iter().find(|name| name.contains(['\u{fffd}', '\0'])) {
            Some(name) => Err(self
                .error_at(0, format!("the name {} is not valid UTF-8; save the file as UTF-8", quote_excerpt(name)))),
            None => Ok(names),
        }
    }

    fn add_reverse_arcs(&mut self, weights: &mut Vec<Value>) {
        for index in 0..self.directions.len() {
            let direction = self.directions[index];
            if direction == Direction::Undirected || (direction == Direction::Unspecified && !self.reading.directed) {
                let (tail, head) = self.edges[index];
                self.edges.push((head, tail));
                weights.extend(weights.get(index).copied());
                self.weight_lines.extend(self.weight_lines.get(index).copied());
            }
        }
    }

    /// Builds the graph without names.
    fn build_graph(&self, directed: bool, weights: &FixedPoint, names: &[String]) -> Result<Graph, Stop> {
        const UNSET: Value = Value::MIN;
        let graph = Graph::new(self.declared_count, &self.edges, directed);
        if weights.scale == 0 && weights.values.iter().all(|&weight| weight == 1) {
            return Ok(graph);
        }
        let mut arc_weights = vec![UNSET; graph.arc_count()];
        for ((&(tail, head), &weight), &line) in self.edges.iter().zip(&weights.values).zip(&self.weight_lines) {
            let (tail, head) = (tail as usize, head as usize);
            let reverse_arc = if directed { None } else { graph.find_arc(head, tail) };
            for arc in graph.find_arc(tail, head).into_iter().chain(reverse_arc) {
                let previous = std::mem::replace(&mut arc_weights[arc], weight);
                if previous != UNSET && previous != weight {
                    let [tail, head] = [tail, head].map(|v| names.get(v).cloned().unwrap_or_else(|| graph.name(v)));
                    let [previous, weight] = [previous, weight].map(|value| Decimal::new(value, weights.scale));
                    let cause = format!("the edge from {tail:?} to {head:?} has two weights, {previous} and {weight}");
                    let error = self.error_at(line, cause);
                    return Err(if directed { error } else { error.with_hint("directed", "") });
                }
            }
        }
        Ok(graph.with_weights(arc_weights))
    }
}

/// Whether every arc has a reverse arc of the same weight.
fn is_symmetric(graph: &Graph) -> bool {
    graph.arcs().enumerate().all(|(arc, (tail, head))| {
        graph.find_arc(head, tail).is_some_and(|reverse| graph.weight(reverse) == graph.weight(arc))
    })
}
