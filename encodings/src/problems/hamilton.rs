//! Hamilton paths and cycles: each vertex of a graph is visited exactly once.

mod position;

use itertools::Itertools;
pub use position::PositionEncoding;

use super::paths::{
    PathInstance, PathVariables, describe_path_atom, find_unvisited_vertex, format_path_variable, verify_arc,
    verify_path,
};
use crate::formula::{Atom, Encoder, Lit};
use crate::{Graph, Rules, Stop, Violation, require};

/// Whether a solution is a path or a cycle, and its required endpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A sequence of vertices, so that a path and its reverse are two solutions.
    Path {
        /// The required first vertex, if any.
        from: Option<usize>,
        /// The required last vertex, if any.
        to: Option<usize>,
    },
    /// A set of edges, so that all rotations and reflections of a cycle are one solution.
    Cycle {
        /// The vertex to write first, if any.
        from: Option<usize>,
    },
}

/// The required parameters of a [`HamiltonInstance`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hamilton {
    /// The graph, directed or undirected.
    pub graph: Graph,
    /// Path or cycle. Its endpoints must be vertices of `graph`.
    pub shape: Shape,
}

/// An instance of the Hamilton path or cycle problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HamiltonInstance {
    /// The graph, directed or undirected.
    pub graph: Graph,
    /// Path or cycle.
    pub shape: Shape,
    /// The subgraph that every solution contains, or `None` if no edge is fixed.
    fixed_edges: Option<Graph>,
}

impl From<Hamilton> for HamiltonInstance {
    fn from(Hamilton { graph, shape }: Hamilton) -> Self {
        Self { graph, shape, fixed_edges: None }
    }
}

impl HamiltonInstance {
    /// Requires every solution to use `edges`, in their given direction if the graph is directed.
    /// Fails if one of them is not an edge of the graph.
    pub fn with_fixed_edges(self, edges: &[(u32, u32)]) -> Result<Self, Violation> {
        let graph = &self.graph;
        for (tail, head) in edges.iter().map(|&(tail, head)| (tail as usize, head as usize)) {
            let is_edge = tail < graph.len() && graph.find_arc(tail, head).is_some();
            require!(is_edge, "the fixed edge from {} to {} is not in the graph", graph.name(tail), graph.name(head));
        }
        let fixed_edges = (!edges.is_empty()).then(|| Graph::new(graph.len(), edges, graph.is_directed()));
        Ok(Self { fixed_edges, ..self })
    }

    /// The subgraph that every solution contains, or `None` if no edge is fixed.
    pub fn fixed_subgraph(&self) -> Option<&Graph> {
        self.fixed_edges.as_ref()
    }

    /// The fixed edges, in the order of [`Graph::edges`].
    pub fn iter_fixed_edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.fixed_edges.iter().flat_map(Graph::edges)
    }

    /// The arcs by which a solution can use the edge from `tail` to `head`.
    fn iter_orientations(&self, tail: usize, head: usize) -> impl Iterator<Item = (usize, usize)> {
        std::iter::once((tail, head)).chain((!self.graph.is_directed()).then_some((head, tail)))
    }

    /// Checks that `path`, a permutation of the vertices, uses every fixed edge.
    fn verify_fixed_edges(&self, path: &[usize]) -> Result<(), Violation> {
        let Some(fixed) = &self.fixed_edges else { return Ok(()) };
        let mut successors = vec![None; path.len()];
        let closed_path = path.iter().chain(path.first().filter(|_| self.is_cycle()));
        closed_path.tuple_windows().for_each(|(&tail, &head)| successors[tail] = Some(head));
        for (u, v) in fixed.edges() {
            let is_used = self.iter_orientations(u, v).any(|(tail, head)| successors[tail] == Some(head));
            require!(is_used, "the fixed edge from {} to {} is not used", self.graph.name(u), self.graph.name(v));
        }
        Ok(())
    }

    /// The vertex that every other vertex must reach: the required last vertex of a path, or the start of a cycle.
    pub fn target(&self) -> Option<usize> {
        match self.shape {
            Shape::Path { to, .. } => to,
            Shape::Cycle { .. } => self.start(),
        }
    }

    /// The start of an undirected cycle. Its canonical orientation has a second vertex smaller than the last.
    pub fn undirected_cycle_start(&self) -> Option<usize> {
        self.start().filter(|_| self.is_cycle() && !self.graph.is_directed())
    }

    /// Whether the reverse of each solution is another solution: an undirected path with free endpoints.
    fn is_reversible(&self) -> bool {
        self.shape == Shape::Path { from: None, to: None } && !self.graph.is_directed()
    }
}

impl PathInstance for HamiltonInstance {
    const IS_SPANNING: bool = true;

    fn graph(&self) -> &Graph {
        &self.graph
    }

    /// A cycle always has a start, which turns it into a path to a predecessor of the start.
    fn start(&self) -> Option<usize> {
        match self.shape {
            Shape::Path { from, .. } => from,
            Shape::Cycle { from } => from.or((!self.graph.is_empty()).then_some(0)),
        }
    }

    fn can_end(&self, vertex: usize) -> bool {
        match self.shape {
            Shape::Path { to, .. } => to.is_none_or(|to| to == vertex),
            Shape::Cycle { .. } => self.start().is_some_and(|start| self.graph.find_arc(vertex, start).is_some()),
        }
    }

    fn is_cycle(&self) -> bool {
        matches!(self.shape, Shape::Cycle { .. })
    }

    fn encode_relaxation(&self, path: &PathVariables, encoder: &mut Encoder) -> Result<(), Stop> {
        let graph = &self.graph;
        if graph.is_empty() && !self.is_cycle() {
            return Ok(());
        }
        path.encode_degrees(self, encoder)?;
        if graph.len() > 1 {
            path.first.all().zip(path.last.all()).try_for_each(|(first, last)| encoder.clause(&[!first, !last]))?;
        }
        if let Some(start) = self.undirected_cycle_start() {
            let last = graph.neighbors(start).map(|vertex| path.last.at([vertex]));
            encode_one_hot_less_than(path.iter_outgoing(start).map(|(_, arc)| arc), last, encoder)?;
        }
        if graph.len() > 1 && self.is_reversible() && encoder.should_break_symmetry() {
            encode_one_hot_less_than(path.first.all(), path.last.all(), encoder)?;
        }
        // The arc that closes a cycle is represented by the variable `last` of its tail.
        let find_arc_literal = |(tail, head)| match self.is_cycle() && self.start() == Some(head) {
            true => Some(path.last.at([tail])),
            false => path.find_arc_literal(tail, head),
        };
        for (u, v) in self.iter_fixed_edges() {
            encoder.at_least_one(self.iter_orientations(u, v).filter_map(find_arc_literal))?;
        }
        Ok(())
    }
}

impl Rules for HamiltonInstance {
    /// A permutation of the vertices, in path order.
    type Solution = Vec<usize>;

    fn verify(&self, path: &Vec<usize>) -> Result<(), Violation> {
        let graph = &self.graph;
        let (from, to) = match self.shape {
            Shape::Path { from, to } => (from, to),
            Shape::Cycle { from } => (from, None),
        };
        verify_path(graph, path, from, to)?;
        require!(
            path.len() == graph.len(),
            "{} is never visited",
            graph.name(find_unvisited_vertex(graph.len(), path))
        );
        if self.is_cycle() {
            let min_length = if graph.is_directed() { 2 } else { 3 };
            require!(path.len() >= min_length, "a cycle needs at least {min_length} vertices");
            verify_arc(graph, path[path.len() - 1], path[0])?;
        }
        self.verify_fixed_edges(path)
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        describe_path_atom(atom, is_true, |vertex| self.graph.name(vertex))
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        format_path_variable(atom, |vertex| self.graph.name(vertex))
    }
}

/// The index of the true literal of `left` is less than that of `right`.
fn encode_one_hot_less_than(
    left: impl Iterator<Item = Lit>,
    right: impl Iterator<Item = Lit>,
    encoder: &mut Encoder,
) -> Result<(), Stop> {
    let mut previous = None;
    for (left_literal, right_literal) in left.zip(right) {
        // Order encoding of `left`: its true literal has at least the current index.
        let left_at_least = encoder.new_literal()?;
        encoder.clause(&[!left_literal, left_at_least])?;
        encoder.clause(&[!left_at_least, !right_literal])?;
        if let Some(previous) = previous.replace(left_at_least) {
            encoder.clause(&[!left_at_least, previous])?;
        }
    }
    Ok(())
}
