//! Textbook branch and bound: prunes a path if the heaviest arc into each unvisited vertex cannot reach the cutoff.

use crate::Value;
use crate::formula::Atom;
use crate::problems::paths::backtrack::PartialPath;
use crate::problems::paths::{PathInstance, Paths};
use crate::search::backtrack::Backtrack;

#[derive(Clone)]
pub(super) struct BoundedPath<'a> {
    path: PartialPath<'a>,
    /// For each vertex, the maximum weight of an incoming arc, or 0 if that is greater.
    max_in_weights: Vec<Value>,
    /// The weight of `path`, plus `max_in_weights` of every unvisited vertex.
    upper_bound: Value,
    /// The minimum of `max_in_weights` over the allowed first vertices, which the root bound already excludes.
    min_start_loss: Value,
}

impl<'a> BoundedPath<'a> {
    pub(super) fn new(paths: &'a Paths) -> Self {
        let mut max_in_weights = vec![0; paths.graph.len()];
        for (arc, (_, head)) in paths.graph.arcs().enumerate() {
            max_in_weights[head] = paths.graph.weight(arc).max(max_in_weights[head]);
        }
        let starts = (0..max_in_weights.len()).filter(|&vertex| paths.can_start(vertex));
        let min_start_loss = starts.map(|vertex| max_in_weights[vertex]).min().unwrap_or(0);
        Self {
            path: PartialPath::new(paths),
            upper_bound: max_in_weights.iter().sum::<Value>() - min_start_loss,
            min_start_loss,
            max_in_weights,
        }
    }

    fn get_bound_delta(&self, choice: usize) -> Value {
        let included_loss = if self.path.last_vertex().is_none() { self.min_start_loss } else { 0 };
        self.path.get_choice_weight(choice) - self.max_in_weights[self.path.get_next_vertex(choice)] + included_loss
    }
}

impl Backtrack for BoundedPath<'_> {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        self.path.choice_count()
    }

    fn is_consistent(&self, choice: usize) -> bool {
        self.path.is_consistent(choice)
    }

    fn apply(&mut self, choice: usize) {
        self.upper_bound += self.get_bound_delta(choice);
        self.path.apply(choice);
    }

    fn undo(&mut self, choice: usize) {
        self.path.undo(choice);
        self.upper_bound -= self.get_bound_delta(choice);
    }

    fn is_solution(&self) -> bool {
        self.path.is_solution()
    }

    fn to_solution(&self) -> Vec<usize> {
        self.path.to_solution()
    }

    fn objective_bound(&self) -> Option<Value> {
        Some(self.upper_bound)
    }

    fn get_atom(&self, choice: usize) -> Atom {
        self.path.get_atom(choice)
    }

    fn explain_conflict(&self, choice: usize) -> String {
        self.path.explain_conflict(choice)
    }
}
