//! Simple paths of a graph, and the verifier and arc encoding that all path problems share.

mod encoding;
mod variables;

pub use encoding::{ArcEncoding, SubtourElimination};
use itertools::Itertools;
pub use variables::{PathVariables, describe_path_atom, format_path_variable, new_step_atom};

use crate::formula::{Atom, Encoder};
use crate::{Graph, LinearObjective, Rules, Stop, Violation, require};

/// An instance whose solutions are simple paths of a graph, as sequences of vertices.
pub trait PathInstance: Rules<Solution = Vec<usize>> {
    /// Whether a solution visits every vertex.
    const IS_SPANNING: bool = false;

    /// The graph, directed or undirected.
    fn graph(&self) -> &Graph;

    /// The required first vertex, if any.
    fn start(&self) -> Option<usize>;

    /// Whether `vertex` is allowed as the first vertex.
    fn can_start(&self, vertex: usize) -> bool {
        self.start().is_none_or(|start| start == vertex)
    }

    /// Whether `vertex` is allowed as the last vertex.
    fn can_end(&self, vertex: usize) -> bool;

    /// Whether an arc from the last vertex to the first is part of the solution.
    fn is_cycle(&self) -> bool {
        false
    }

    /// Adds every constraint of the [`ArcEncoding`] except subtour elimination.
    fn encode_relaxation(&self, path: &PathVariables, encoder: &mut Encoder) -> Result<(), Stop> {
        path.encode_degrees(self, encoder)
    }

    /// The objective of the [`ArcEncoding`], if the instance has one.
    fn build_objective(&self, _path: &PathVariables) -> Result<Option<LinearObjective>, Stop> {
        Ok(None)
    }
}

/// A graph and the required endpoints of a simple path. A single vertex is also a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paths {
    /// The graph, directed or undirected.
    pub graph: Graph,
    /// The required first vertex, if any.
    pub from: Option<usize>,
    /// The required last vertex, if any.
    pub to: Option<usize>,
}

impl PathInstance for Paths {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn start(&self) -> Option<usize> {
        self.from
    }

    fn can_end(&self, vertex: usize) -> bool {
        self.to.is_none_or(|to| to == vertex)
    }
}

impl Rules for Paths {
    /// The vertices in path order.
    type Solution = Vec<usize>;

    fn verify(&self, path: &Vec<usize>) -> Result<(), Violation> {
        require!(!path.is_empty(), "a path has at least one vertex");
        verify_path(&self.graph, path, self.from, self.to)
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        describe_path_atom(atom, is_true, |vertex| self.graph.name(vertex))
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        format_path_variable(atom, |vertex| self.graph.name(vertex))
    }
}

/// Checks that `path` is a simple path of `graph` with the endpoints `from` and `to`, where those are set.
pub(super) fn verify_path(
    graph: &Graph,
    path: &[usize],
    from: Option<usize>,
    to: Option<usize>,
) -> Result<(), Violation> {
    let mut visited = vec![false; graph.len()];
    for (index, &vertex) in path.iter().enumerate() {
        require!(vertex < graph.len(), "position {} of the path is not a vertex of the graph", index + 1);
        require!(!std::mem::replace(&mut visited[vertex], true), "{} is visited twice", graph.name(vertex));
    }
    path.iter().tuple_windows().try_for_each(|(&tail, &head)| verify_arc(graph, tail, head))?;
    if let Some(from) = from {
        require!(path.first() == Some(&from), "the path does not start at {}", graph.name(from));
    }
    if let Some(to) = to {
        require!(path.last() == Some(&to), "the path does not end at {}", graph.name(to));
    }
    Ok(())
}

/// Checks that `graph` has an arc from `tail` to `head`.
pub(super) fn verify_arc(graph: &Graph, tail: usize, head: usize) -> Result<(), Violation> {
    require!(
        graph.find_arc(tail, head).is_some(),
        "there is no edge from {} to {}",
        graph.name(tail),
        graph.name(head)
    );
    Ok(())
}

/// The smallest vertex of `0..vertex_count` that is not in `path`, whose vertices must all be in that range.
pub(super) fn find_unvisited_vertex(vertex_count: usize, path: &[usize]) -> usize {
    let mut visited = vec![false; vertex_count];
    path.iter().for_each(|&vertex| visited[vertex] = true);
    visited.iter().take_while(|&&is_visited| is_visited).count()
}
