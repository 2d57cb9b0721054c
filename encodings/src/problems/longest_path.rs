//! The simple path of maximum weight.

use itertools::Itertools;

use super::paths::{PathInstance, PathVariables, Paths};
use crate::formula::Atom;
use crate::{Graph, LinearObjective, ObjectiveSpec, Rules, Sense, Stop, Value, Violation};

/// An instance of the longest path problem. The arc weights of the graph may be negative.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LongestPath {
    /// The graph and the required endpoints.
    pub paths: Paths,
    /// Weights are in units of 10<sup>−`scale`</sup>.
    pub scale: u32,
    /// A lower bound on the weight, which makes this a decision problem.
    pub at_least: Option<Value>,
}

impl Rules for LongestPath {
    /// The vertices in path order.
    type Solution = Vec<usize>;

    fn verify(&self, path: &Vec<usize>) -> Result<(), Violation> {
        self.paths.verify(path)
    }

    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        let measure = if self.graph().is_weighted() { "weight" } else { "edges" };
        Some(ObjectiveSpec {
            measure,
            sense: Sense::Maximize,
            scale: self.scale,
            bound: self.at_least,
            bound_option: "at_least",
        })
    }

    fn evaluate_objective(&self, path: &Vec<usize>) -> Value {
        let arcs = path.iter().tuple_windows().filter_map(|(&tail, &head)| self.graph().find_arc(tail, head));
        arcs.map(|arc| self.graph().weight(arc)).sum()
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        self.paths.describe_atom(atom, is_true)
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        self.paths.format_variable_name(atom)
    }
}

impl PathInstance for LongestPath {
    fn graph(&self) -> &Graph {
        &self.paths.graph
    }

    fn start(&self) -> Option<usize> {
        self.paths.from
    }

    fn can_end(&self, vertex: usize) -> bool {
        self.paths.can_end(vertex)
    }

    /// The offset assumes that the path leaves every vertex by its heaviest arc. Another arc, `last` or `skipped`
    /// costs the difference, so that a near-optimal path violates few soft clauses.
    fn build_objective(&self, path: &PathVariables) -> Result<Option<LinearObjective>, Stop> {
        let (graph, mut objective) = (self.graph(), LinearObjective::default());
        for vertex in 0..graph.len() {
            let outgoing = graph.arcs_from(vertex).map(|arc| (path.arc.at([arc]), graph.weight(arc)));
            let weightless = [path.last.at([vertex])].into_iter().chain(path.get_skipped_literal(vertex));
            let alternatives = outgoing.chain(weightless.map(|literal| (literal, 0)));
            let max_weight = alternatives.clone().map(|(_, weight)| weight).fold(0, Value::max);
            objective.offset += max_weight;
            for (literal, weight) in alternatives.filter(|&(_, weight)| weight < max_weight) {
                let cost = u64::try_from(max_weight - weight).map_err(|_| {
                    Stop::limit("the weights have too many digits for a formula: a difference exceeds 64 bits")
                        .with_hint("engine", "native")
                })?;
                objective.terms.push((literal, cost));
            }
        }
        Ok(Some(objective))
    }
}
