//! The graph type of all graph problems, with breadth-first search and union-find.

mod bfs;
#[cfg(test)]
mod tests;
mod union_find;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

pub use bfs::Bfs;
pub use union_find::UnionFind;

use crate::Value;

/// In a vertex coloring, the entry of a vertex without a color.
pub const UNCOLORED: usize = usize::MAX;

/// A graph with named vertices `0..len`, without self-loops or parallel edges, in compressed sparse row form.
///
/// An undirected edge is stored as two arcs. Arcs are indexed by tail, then by head.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    /// Empty when the vertices are named 1, 2, 3 and so on.
    names: Vec<String>,
    first_arc: Vec<usize>,
    heads: Vec<u32>,
    /// One for each arc; empty when every weight is 1.
    weights: Vec<Value>,
    directed: bool,
}

impl Graph {
    /// Creates a graph on `len` vertices named 1 to `len`. Self-loops and duplicates in `edges` are dropped.
    pub fn new(len: usize, edges: &[(u32, u32)], directed: bool) -> Self {
        let arcs = || {
            let non_loops = edges.iter().copied().filter(|(tail, head)| tail != head);
            non_loops.clone().chain(non_loops.filter(|_| !directed).map(|(tail, head)| (head, tail)))
        };
        let mut ends = vec![0; len + 1];
        arcs().for_each(|(tail, _)| ends[tail as usize + 1] += 1);
        (0..len).for_each(|vertex| ends[vertex + 1] += ends[vertex]);
        let mut heads = vec![0; ends[len]];
        arcs().for_each(|(tail, head)| {
            heads[ends[tail as usize]] = head;
            ends[tail as usize] += 1;
        });

        let mut first_arc = Vec::with_capacity(len + 1);
        let (mut start, mut unique_count) = (0, 0);
        for &end in &ends[..len] {
            let first = unique_count;
            first_arc.push(first);
            heads[start..end].sort_unstable();
            for arc in start..end {
                if unique_count == first || heads[unique_count - 1] != heads[arc] {
                    heads[unique_count] = heads[arc];
                    unique_count += 1;
                }
            }
            start = end;
        }
        first_arc.push(unique_count);
        heads.truncate(unique_count);
        Self { names: Vec::new(), first_arc, heads, weights: Vec::new(), directed }
    }

    /// Sets the vertex names, which must be distinct.
    pub fn with_names(self, names: Vec<String>) -> Self {
        assert_eq!(names.len(), self.len(), "one name for each vertex");
        Self { names, ..self }
    }

    /// Sets the arc weights, in the order of [`Graph::arcs`].
    pub fn with_weights(self, weights: Vec<Value>) -> Self {
        assert_eq!(weights.len(), self.arc_count(), "one weight for each arc");
        Self { weights, ..self }
    }

    /// The number of vertices.
    pub fn len(&self) -> usize {
        self.first_arc.len() - 1
    }

    /// Whether there is no vertex.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether edges have a direction.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// Whether the arcs have explicit weights.
    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }

    /// The vertex's name, as the input spelled it.
    pub fn name(&self, vertex: usize) -> String {
        self.names.get(vertex).cloned().unwrap_or_else(|| (vertex + 1).to_string())
    }

    /// Builds a constant-time function from a name to its vertex.
    pub fn build_name_lookup(&self) -> impl Fn(&str) -> Option<usize> {
        let by_name: HashMap<&str, usize> = self.names.iter().map(String::as_str).zip(0..).collect();
        move |name| match by_name.is_empty() {
            true => name.parse::<usize>().ok()?.checked_sub(1).filter(|&vertex| vertex < self.len()),
            false => by_name.get(name).copied(),
        }
    }

    /// The heads of the arcs that leave `vertex`, in ascending order.
    #[inline]
    pub fn adjacency_list(&self, vertex: usize) -> &[u32] {
        &self.heads[self.arcs_from(vertex)]
    }

    /// As [`Graph::adjacency_list`], as indices.
    #[inline]
    pub fn neighbors(&self, vertex: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.adjacency_list(vertex).iter().map(|&head| head as usize)
    }

    /// The number of arcs that leave `vertex`.
    #[inline]
    pub fn degree(&self, vertex: usize) -> usize {
        self.arcs_from(vertex).len()
    }

    /// The indices of the arcs that leave `vertex`.
    #[inline]
    pub fn arcs_from(&self, vertex: usize) -> Range<usize> {
        self.first_arc[vertex]..self.first_arc[vertex + 1]
    }

    /// The index of the arc from `tail` to `head`, if there is one.
    #[inline]
    pub fn find_arc(&self, tail: usize, head: usize) -> Option<usize> {
        let offset = self.adjacency_list(tail).binary_search(&u32::try_from(head).ok()?).ok()?;
        Some(self.first_arc[tail] + offset)
    }

    /// The vertex that `arc` enters.
    #[inline]
    pub fn head(&self, arc: usize) -> usize {
        self.heads[arc] as usize
    }

    /// The weight of `arc`: 1 in a graph without weights.
    #[inline]
    pub fn weight(&self, arc: usize) -> Value {
        self.weights.get(arc).copied().unwrap_or(1)
    }

    /// The number of arcs: twice the edges, if the graph is undirected.
    pub fn arc_count(&self) -> usize {
        self.heads.len()
    }

    /// Every arc as (tail, head), in index order.
    pub fn arcs(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (0..self.len()).flat_map(move |tail| self.neighbors(tail).map(move |head| (tail, head)))
    }

    /// Every edge once.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.arcs().filter(|(tail, head)| self.directed || tail < head)
    }

    /// The transpose graph, without names or weights.
    pub fn to_reversed(&self) -> Self {
        Self::new(
            self.len(),
            &self.edges().map(|(tail, head)| (head as u32, tail as u32)).collect::<Vec<_>>(),
            self.directed,
        )
    }

    /// The graph itself if it is undirected, or else the underlying undirected graph, without names or weights.
    pub fn to_undirected(&self) -> Cow<'_, Self> {
        if !self.directed {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self::new(
            self.len(),
            &self.arcs().map(|(tail, head)| (tail as u32, head as u32)).collect::<Vec<_>>(),
            false,
        ))
    }

    /// The subgraph induced by the distinct `vertices`, with names and weights. Its vertex `i` is `vertices[i]`.
    pub fn induce_subgraph(&self, vertices: &[usize]) -> Self {
        let renumbered: HashMap<usize, u32> = vertices.iter().copied().zip(0..).collect();
        let mut arcs = Vec::new();
        for (&vertex, tail) in vertices.iter().zip(0..) {
            // A hub may be in many small subgraphs.
            if self.degree(vertex) > vertices.len() {
                let heads = vertices.iter().zip(0..).filter(|&(&head, _)| self.find_arc(vertex, head).is_some());
                arcs.extend(heads.map(|(_, head)| (tail, head)));
            } else {
                arcs.extend(self.neighbors(vertex).filter_map(|head| Some((tail, *renumbered.get(&head)?))));
            }
        }
        let mut subgraph = Self::new(vertices.len(), &arcs, self.directed);
        subgraph.names = vertices.iter().map(|&vertex| self.name(vertex)).collect();
        if self.is_weighted() {
            let original = subgraph.arcs().filter_map(|(tail, head)| self.find_arc(vertices[tail], vertices[head]));
            subgraph.weights = original.map(|arc| self.weight(arc)).collect();
        }
        subgraph
    }
}
