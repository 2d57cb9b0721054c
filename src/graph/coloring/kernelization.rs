//! Kernelization: removes the vertices that can always be colored last.

use reductio_encodings::graph::UNCOLORED;

use super::find_free_color;
use crate::{Graph, Limits, Stop};

/// Maximum candidates in one domination test, which bounds the cost of high-degree vertices.
const MAX_DOMINATOR_CANDIDATES: usize = 512;

/// An induced subgraph whose colorings extend to the original graph.
pub struct Kernel<'a> {
    /// The subgraph.
    pub graph: Graph,
    original: &'a Graph,
    /// For each vertex of the subgraph, its index in `original`.
    kept: Vec<usize>,
    removed: Vec<usize>,
}

impl<'a> Kernel<'a> {
    /// Repeatedly removes vertices of degree below `color_count`. Each later gets a color below `color_count`.
    pub fn remove_low_degree(original: &'a Graph, color_count: usize, limits: &Limits) -> Result<Self, Stop> {
        Self::remove_low_degree_except(original, color_count, &|_| false, limits)
    }

    /// As [`Kernel::remove_low_degree`], but keeps the vertices that satisfy `is_kept`.
    pub fn remove_low_degree_except(
        original: &'a Graph,
        color_count: usize,
        is_kept: &dyn Fn(usize) -> bool,
        limits: &Limits,
    ) -> Result<Self, Stop> {
        Self::reduce(original, color_count, false, is_kept, limits)
    }

    /// Also removes each dominated vertex: one whose neighborhood is a subset of another's, whose color it can copy.
    pub fn remove_dominated(original: &'a Graph, color_count: usize, limits: &Limits) -> Result<Self, Stop> {
        Self::reduce(original, color_count, true, &|_| false, limits)
    }

    fn reduce(
        original: &'a Graph,
        color_count: usize,
        removes_dominated: bool,
        is_kept: &dyn Fn(usize) -> bool,
        limits: &Limits,
    ) -> Result<Self, Stop> {
        let mut degrees: Vec<usize> = (0..original.len()).map(|vertex| original.degree(vertex)).collect();
        let (mut is_present, mut is_queued) = (vec![true; original.len()], vec![true; original.len()]);
        let (mut queue, mut removed) = (std::collections::VecDeque::from_iter(0..original.len()), Vec::new());
        let mut poller = limits.new_poller();
        while let Some(vertex) = queue.pop_front() {
            poller.advance(1 + original.degree(vertex) as u64)?;
            is_queued[vertex] = false;
            if (degrees[vertex] < color_count && !is_kept(vertex))
                || (removes_dominated && is_dominated(original, &is_present, &degrees, vertex))
            {
                is_present[vertex] = false;
                removed.push(vertex);
                for neighbor in original.neighbors(vertex).filter(|&neighbor| is_present[neighbor]) {
                    degrees[neighbor] -= 1;
                    // A high-degree vertex is not tested again for every neighbor that it loses.
                    if degrees[neighbor] < color_count.max(MAX_DOMINATOR_CANDIDATES)
                        && !std::mem::replace(&mut is_queued[neighbor], true)
                    {
                        queue.push_back(neighbor);
                    }
                }
            }
        }
        let kept: Vec<usize> = (0..original.len()).filter(|&vertex| is_present[vertex]).collect();
        Ok(Self { graph: original.induce_subgraph(&kept), original, kept, removed })
    }

    /// For each vertex of the kernel, its index in the original graph.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// Restricts a coloring of the original graph to the kernel.
    pub fn restrict(&self, coloring: &[usize]) -> Vec<usize> {
        self.kept.iter().map(|&vertex| coloring[vertex]).collect()
    }

    /// Extends a coloring of the kernel to the original graph.
    pub fn extend(&self, coloring: &[usize]) -> Vec<usize> {
        let mut extended = vec![UNCOLORED; self.original.len()];
        self.kept.iter().zip(coloring).for_each(|(&vertex, &color)| extended[vertex] = color);
        self.removed
            .iter()
            .rev()
            .for_each(|&vertex| extended[vertex] = find_free_color(self.original, &extended, vertex));
        extended
    }
}

fn is_dominated(graph: &Graph, is_present: &[bool], degrees: &[usize], vertex: usize) -> bool {
    let present_neighbors = |vertex| graph.neighbors(vertex).filter(|&neighbor| is_present[neighbor]);
    let Some(min_degree_neighbor) = present_neighbors(vertex).min_by_key(|&neighbor| degrees[neighbor]) else {
        return false;
    };
    graph.neighbors(min_degree_neighbor).take(MAX_DOMINATOR_CANDIDATES).any(|dominator| {
        let is_candidate = is_present[dominator] && dominator != vertex && degrees[dominator] >= degrees[vertex];
        is_candidate && present_neighbors(vertex).all(|neighbor| graph.find_arc(dominator, neighbor).is_some())
    })
}
