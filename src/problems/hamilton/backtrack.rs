//! Backtracking for Hamilton paths: the constraints on each extension, and a variant with connectivity pruning.

use reductio_encodings::graph::Bfs;

use super::HamiltonInstance;
use crate::Graph;
use crate::formula::Atom;
use crate::problems::paths::PathInstance;
use crate::problems::paths::backtrack::{ExtensionRules, PartialPath};
use crate::search::backtrack::Backtrack;

impl ExtensionRules for HamiltonInstance {
    #[inline]
    fn can_extend(&self, path: &[usize]) -> bool {
        path.len() < self.graph.len()
    }

    #[inline]
    fn find_conflict(&self, path: &[usize], vertex: usize) -> Option<&'static str> {
        if self.fixed_subgraph().is_some_and(|fixed| omits_fixed_edge(fixed, self.is_cycle(), path, vertex)) {
            Some("a fixed edge would be left out")
        } else if path.len() + 1 < self.graph.len() {
            (!self.is_cycle() && self.target() == Some(vertex)).then_some("the vertex must be last")
        } else if !self.can_end(vertex) {
            Some(if self.is_cycle() { "there is no edge back to the start" } else { "another vertex must be last" })
        } else if self.undirected_cycle_start().is_none() {
            None
        } else if let Some(&second) = path.get(1) {
            (second > vertex).then_some("this cycle is found in the opposite direction")
        } else {
            Some("the cycle would use one edge twice")
        }
    }

    #[inline]
    fn is_complete(&self, path: &[usize]) -> bool {
        path.len() == self.graph.len() && !(path.is_empty() && self.is_cycle())
    }
}

/// Whether appending `vertex` to `path` determines both neighbors of some vertex without one of its `fixed` edges.
fn omits_fixed_edge(fixed: &Graph, is_cycle: bool, path: &[usize], vertex: usize) -> bool {
    let (Some(&first), Some(&last)) = (path.first(), path.last()) else { return false };
    let is_violated_at = |center: usize, predecessor: Option<usize>, successor: Option<usize>| {
        let is_used = |other| successor == Some(other) || (!fixed.is_directed() && predecessor == Some(other));
        !fixed.neighbors(center).all(is_used)
    };
    let before_last = path.len().checked_sub(2).map(|index| path[index]);
    // The predecessor of a cycle's first vertex is known only at the end.
    let is_deferred = is_cycle && before_last.is_none() && !fixed.is_directed();
    let is_final = path.len() + 1 == fixed.len();
    (!is_deferred && is_violated_at(last, before_last, Some(vertex)))
        || (is_final && is_violated_at(vertex, Some(last), is_cycle.then_some(first)))
        || (is_final && is_cycle && is_violated_at(first, Some(vertex), Some(*path.get(1).unwrap_or(&vertex))))
}

/// A [`PartialPath`] that is pruned when the unvisited vertices cannot complete it, and that can try a known
/// solution first.
#[derive(Clone)]
pub(super) struct PrunedPathSearch<'a> {
    path: PartialPath<'a, HamiltonInstance>,
    /// A solution to try first, or empty. The next solutions then share a long prefix with it.
    hint: &'a [usize],
    /// The length of the common prefix of `path` and `hint`.
    hinted_length: usize,
    /// Whether `path` has no completion.
    is_pruned: bool,
    can_end: Vec<bool>,
    bfs: Bfs,
}

impl<'a> PrunedPathSearch<'a> {
    pub(super) fn new(instance: &'a HamiltonInstance, hint: &'a [usize]) -> Self {
        let vertex_count = instance.graph.len();
        let can_end = (0..vertex_count).map(|vertex| instance.can_end(vertex)).collect();
        let (path, bfs) = (PartialPath::new(instance), Bfs::new(vertex_count));
        Self { path, hint, hinted_length: 0, is_pruned: false, can_end, bfs }
    }

    /// The choice of `path` that `choice` stands for. Along the hint, the choices are rotated to put it first.
    #[inline]
    fn rotate_choice(&self, choice: usize) -> usize {
        let is_on_hint = self.hinted_length == self.path.vertex_count();
        let Some(&hinted) = self.hint.get(self.hinted_length).filter(|_| is_on_hint) else { return choice };
        let choice_count = self.path.choice_count();
        let rotation = (0..choice_count).take_while(|&other| self.path.get_next_vertex(other) != hinted).count();
        (choice + rotation) % choice_count
    }

    /// Whether every unvisited vertex is reachable from `last`, and at most one, an allowed endpoint, is a dead end.
    ///
    /// The degrees are counted during the traversal, which stops at the first violation.
    fn is_extensible(&mut self, last: usize) -> bool {
        let (graph, path) = (self.path.graph(), &self.path);
        let iter_unvisited = |vertex: usize| graph.neighbors(vertex).filter(|&head| path.is_unvisited(head));
        self.bfs.clear();
        let successor_count = iter_unvisited(last).filter(|&head| self.bfs.push_root(head)).count();
        let (mut expanded_count, mut dead_end_count, mut has_endpoint) = (0, 0, false);
        while let Some(tail) = self.bfs.pop() {
            let mut degree = 0;
            for head in iter_unvisited(tail) {
                degree += 1;
                self.bfs.push(head);
            }
            // In an undirected graph, one of these edges is needed to enter `tail`, unless it is adjacent to `last`.
            let is_dead_end = degree <= usize::from(!graph.is_directed() && expanded_count >= successor_count);
            dead_end_count += usize::from(is_dead_end);
            if is_dead_end && (dead_end_count > 1 || !self.can_end[tail]) {
                return false;
            }
            has_endpoint |= self.can_end[tail];
            expanded_count += 1;
        }
        expanded_count + path.vertex_count() == graph.len() && (has_endpoint || expanded_count == 0)
    }
}

impl Backtrack for PrunedPathSearch<'_> {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        if self.is_pruned { 0 } else { self.path.choice_count() }
    }

    fn is_consistent(&self, choice: usize) -> bool {
        self.path.is_consistent(self.rotate_choice(choice))
    }

    fn apply(&mut self, choice: usize) {
        let (choice, depth) = (self.rotate_choice(choice), self.path.vertex_count());
        let vertex = self.path.get_next_vertex(choice);
        self.path.apply(choice);
        if self.hinted_length == depth && self.hint.get(depth) == Some(&vertex) {
            self.hinted_length += 1;
        } else {
            self.is_pruned = !self.is_extensible(vertex);
        }
    }

    fn undo(&mut self, _: usize) {
        self.path.pop_vertex();
        (self.hinted_length, self.is_pruned) = (self.hinted_length.min(self.path.vertex_count()), false);
    }

    fn is_solution(&self) -> bool {
        self.path.is_solution()
    }

    fn to_solution(&self) -> Vec<usize> {
        self.path.to_solution()
    }

    fn node_cost(&self) -> u64 {
        1 + self.bfs.reached().len() as u64
    }

    fn get_atom(&self, choice: usize) -> Atom {
        self.path.get_atom(self.rotate_choice(choice))
    }

    fn explain_conflict(&self, choice: usize) -> String {
        self.path.explain_conflict(self.rotate_choice(choice))
    }
}
