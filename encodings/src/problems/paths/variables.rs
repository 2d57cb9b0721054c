//! The Boolean variables that represent a simple path as a set of arcs, and their degree constraints.

use super::PathInstance;
use crate::formula::{Atom, Encoder, Family, Lit, Model, Variables};
use crate::{Graph, Stop};

/// The atom `arc(tail, head)`, or `first(head)` if `tail` is `None`.
pub fn new_step_atom(tail: Option<usize>, head: usize) -> Atom {
    tail.map_or(Atom::new("first", &[head]), |tail| Atom::new("arc", &[tail, head]))
}

/// Describes an atom of the families `arc`, `first`, `last`, `skipped` and `at`.
pub fn describe_path_atom(atom: Atom, is_true: bool, format_vertex: impl Fn(usize) -> String) -> String {
    let [vertex, other, ..] = atom.indices;
    let (vertex, negation) = (format_vertex(vertex), if is_true { "" } else { "not " });
    match atom.family {
        "arc" => format!("{negation}from {vertex} to {}", format_vertex(other)),
        "at" => format!("{vertex} is {negation}at position {}", other + 1),
        family => format!("{vertex} is {negation}{family}"),
    }
}

/// The exported variable name of an atom that [`describe_path_atom`] accepts.
pub fn format_path_variable(atom: Atom, format_vertex: impl Fn(usize) -> String) -> String {
    let [vertex, other, ..] = atom.indices;
    match atom.family {
        "arc" => format!("arc({},{})", format_vertex(vertex), format_vertex(other)),
        "at" => format!("at({},{})", format_vertex(vertex), other + 1),
        family => format!("{family}({})", format_vertex(vertex)),
    }
}

/// The variables `arc(tail, head)`, `first(vertex)`, `last(vertex)` and `skipped(vertex)`.
pub struct PathVariables<'a> {
    graph: &'a Graph,
    /// Whether the path uses an arc, by arc index.
    pub(crate) arc: Family<1>,
    /// Whether the path starts at a vertex.
    pub(crate) first: Family<1>,
    /// Whether the path ends at a vertex.
    pub(crate) last: Family<1>,
    /// Whether a vertex is not on the path. `None` for a spanning path.
    skipped: Option<Family<1>>,
    /// The transpose of a directed `graph`.
    transpose: Option<Graph>,
}

impl<'a> PathVariables<'a> {
    /// Declares the variables of `instance` in `variables`.
    pub(super) fn new<I: PathInstance>(instance: &'a I, variables: &mut Variables) -> Result<Self, Stop> {
        let graph = instance.graph();
        let arc = variables.sparse_family("arc", graph.arcs().map(|(tail, head)| [tail, head]))?;
        let first = variables.family("first", [graph.len()])?;
        let last = variables.family("last", [graph.len()])?;
        let skipped = (!I::IS_SPANNING).then(|| variables.family("skipped", [graph.len()])).transpose()?;
        Ok(Self { graph, arc, first, last, skipped, transpose: graph.is_directed().then(|| graph.to_reversed()) })
    }

    /// The literal of the arc from `tail` to `head`, if the graph has that arc.
    pub(crate) fn find_arc_literal(&self, tail: usize, head: usize) -> Option<Lit> {
        Some(self.arc.at([self.graph.find_arc(tail, head)?]))
    }

    /// The literal `skipped(vertex)`, unless the path is spanning.
    pub(crate) fn get_skipped_literal(&self, vertex: usize) -> Option<Lit> {
        self.skipped.map(|skipped| skipped.at([vertex]))
    }

    /// The head and the literal of each arc out of `vertex`.
    pub(crate) fn iter_outgoing(&self, vertex: usize) -> impl Iterator<Item = (usize, Lit)> {
        self.graph.arcs_from(vertex).map(|arc| (self.graph.head(arc), self.arc.at([arc])))
    }

    /// The tail and the literal of each arc into `vertex`.
    pub(super) fn iter_incoming(&self, vertex: usize) -> impl Iterator<Item = (usize, Lit)> {
        let tails = self.transpose.as_ref().unwrap_or(self.graph).neighbors(vertex);
        tails.filter_map(move |tail| Some((tail, self.find_arc_literal(tail, vertex)?)))
    }

    /// Adds the endpoint and degree constraints. Their models are one path and any number of disjoint subtours.
    ///
    /// Exactly one allowed vertex is first, and one is last. Each vertex has one incoming arc, is first or is skipped;
    /// and has one outgoing arc, is last or is skipped.
    pub(crate) fn encode_degrees(
        &self,
        instance: &(impl PathInstance + ?Sized),
        encoder: &mut Encoder,
    ) -> Result<(), Stop> {
        encode_endpoint(self.first, |vertex| instance.can_start(vertex), encoder)?;
        encode_endpoint(self.last, |vertex| instance.can_end(vertex), encoder)?;
        for vertex in 0..self.graph.len() {
            let skipped = self.get_skipped_literal(vertex);
            let incoming = self.iter_incoming(vertex).map(|(_, arc)| arc);
            encoder.exactly_one(incoming.chain([self.first.at([vertex])]).chain(skipped))?;
            let outgoing = self.iter_outgoing(vertex).map(|(_, arc)| arc);
            encoder.exactly_one(outgoing.chain([self.last.at([vertex])]).chain(skipped))?;
        }
        Ok(())
    }

    /// The successor of `vertex` in `model`.
    pub(super) fn find_successor(&self, vertex: usize, model: &Model) -> Option<usize> {
        self.iter_outgoing(vertex).find(|&(_, arc)| model.is_true(arc)).map(|(head, _)| head)
    }

    /// The path from the first vertex. If an invalid model loops, the result has a repeated vertex.
    pub(super) fn decode(&self, model: &Model) -> Vec<usize> {
        let first = self.first.all().position(|first| model.is_true(first));
        std::iter::successors(first, |&vertex| self.find_successor(vertex, model)).take(self.graph.len() + 1).collect()
    }
}

/// Exactly one variable of `endpoint` is true, and its vertex satisfies `is_allowed`.
fn encode_endpoint(endpoint: Family<1>, is_allowed: impl Fn(usize) -> bool, encoder: &mut Encoder) -> Result<(), Stop> {
    let mut forbidden = endpoint.all().enumerate().filter(|&(vertex, _)| !is_allowed(vertex));
    forbidden.try_for_each(|(_, literal)| encoder.clause(&[!literal]))?;
    encoder
        .exactly_one(endpoint.all().enumerate().filter(|&(vertex, _)| is_allowed(vertex)).map(|(_, literal)| literal))
}
