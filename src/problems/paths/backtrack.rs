//! The textbook backtracker of every path problem: extends a path by one unvisited vertex at a time.

use reductio_encodings::problems::paths::new_step_atom;

use super::{PathInstance, Paths};
use crate::formula::Atom;
use crate::search::backtrack::Backtrack;
use crate::{Graph, Value};

/// The constraints of an instance on a simple path that is being extended.
pub(in crate::problems) trait ExtensionRules: PathInstance + Clone {
    /// Whether `path` may have another vertex.
    fn can_extend(&self, path: &[usize]) -> bool;

    /// The constraint, if any, that forbids appending the unvisited `vertex` to `path`.
    fn find_conflict(&self, _path: &[usize], _vertex: usize) -> Option<&'static str> {
        None
    }

    /// Whether `path`, which was built without a conflict, is a solution.
    fn is_complete(&self, path: &[usize]) -> bool;
}

impl ExtensionRules for Paths {
    #[inline]
    fn can_extend(&self, path: &[usize]) -> bool {
        path.last().is_none_or(|&last| Some(last) != self.to)
    }

    #[inline]
    fn is_complete(&self, path: &[usize]) -> bool {
        path.last().is_some_and(|&last| self.can_end(last))
    }
}

/// A prefix of a path. The first choice is a vertex, and each later choice is an arc out of the last vertex.
#[derive(Clone)]
pub(in crate::problems) struct PartialPath<'a, I = Paths> {
    pub instance: &'a I,
    vertices: Vec<usize>,
    /// How often each vertex is on the path. Only an unpruned trace exceeds 1.
    visit_counts: Vec<u32>,
}

impl<'a, I: ExtensionRules> PartialPath<'a, I> {
    pub(crate) fn new(instance: &'a I) -> Self {
        Self { instance, vertices: Vec::new(), visit_counts: vec![0; instance.graph().len()] }
    }

    #[inline]
    pub(crate) fn graph(&self) -> &'a Graph {
        self.instance.graph()
    }

    #[inline]
    pub(crate) fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    #[inline]
    pub(crate) fn last_vertex(&self) -> Option<usize> {
        self.vertices.last().copied()
    }

    #[inline]
    pub(crate) fn is_unvisited(&self, vertex: usize) -> bool {
        self.visit_counts[vertex] == 0
    }

    /// The vertex that `choice` appends.
    #[inline]
    pub(crate) fn get_next_vertex(&self, choice: usize) -> usize {
        match self.last_vertex() {
            Some(last) => self.graph().adjacency_list(last)[choice] as usize,
            None => self.instance.start().unwrap_or(choice),
        }
    }

    /// The weight that `choice` adds.
    #[inline]
    pub(crate) fn get_choice_weight(&self, choice: usize) -> Value {
        self.last_vertex().map_or(0, |last| self.graph().weight(self.graph().arcs_from(last).start + choice))
    }

    /// The choices that cause no conflict.
    pub(crate) fn iter_consistent_choices(&self) -> impl Iterator<Item = usize> {
        (0..self.choice_count()).filter(|&choice| self.is_consistent(choice))
    }

    /// Removes the last vertex.
    #[inline]
    pub(crate) fn pop_vertex(&mut self) {
        if let Some(vertex) = self.vertices.pop() {
            self.visit_counts[vertex] -= 1;
        }
    }

    #[inline]
    fn find_conflict(&self, choice: usize) -> Option<&'static str> {
        let vertex = self.get_next_vertex(choice);
        if self.is_unvisited(vertex) {
            self.instance.find_conflict(&self.vertices, vertex)
        } else {
            Some("the vertex is already on the path")
        }
    }
}

impl<I: ExtensionRules> Backtrack for PartialPath<'_, I> {
    type Solution = Vec<usize>;

    #[inline]
    fn choice_count(&self) -> usize {
        match self.last_vertex() {
            _ if !self.instance.can_extend(&self.vertices) => 0,
            Some(last) => self.graph().degree(last),
            None => self.instance.start().map_or(self.graph().len(), |_| 1),
        }
    }

    #[inline]
    fn is_consistent(&self, choice: usize) -> bool {
        self.find_conflict(choice).is_none()
    }

    #[inline]
    fn apply(&mut self, choice: usize) {
        let vertex = self.get_next_vertex(choice);
        self.visit_counts[vertex] += 1;
        self.vertices.push(vertex);
    }

    #[inline]
    fn undo(&mut self, _: usize) {
        self.pop_vertex();
    }

    #[inline]
    fn is_solution(&self) -> bool {
        self.instance.is_complete(&self.vertices)
    }

    fn to_solution(&self) -> Vec<usize> {
        self.vertices.clone()
    }

    fn get_atom(&self, choice: usize) -> Atom {
        new_step_atom(self.last_vertex(), self.get_next_vertex(choice))
    }

    fn explain_conflict(&self, choice: usize) -> String {
        self.find_conflict(choice).unwrap_or_default().to_owned()
    }
}
