//! A partial branch decomposition: joins the edges of a graph into ever larger subgraphs with small boundaries.
//!
//! Greedy vertex elimination joins all subgraphs incident to one vertex at a time. It stops when every remaining
//! vertex would exceed the maximum boundary size, so the result is a forest over the low-width regions of the graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::table::MAX_BOUNDARY_SIZE;
use crate::{Graph, Limits, Stop};

/// The subgraphs at a vertex with more than this many are not scanned. Such a vertex is eliminated late in any case.
const MAX_SCANNED_SUBGRAPHS: u32 = 32;
/// Memory of the decomposition and its tables, from the peak on a long ladder graph.
const BYTES_PER_EDGE: u64 = 400;

/// A node of the decomposition: a set of edges.
pub(super) struct Subgraph {
    /// The vertices with edges both inside and outside the subgraph. A leaf has both endpoints of its edge here.
    pub boundary: Vec<u32>,
    /// The indices of the two children, which are smaller than this node's. `None` for a leaf.
    pub children: Option<[usize; 2]>,
    /// The number of vertices whose edges are all in the subgraph.
    pub interior_count: usize,
}

/// Returns the leaves, in the order of [`Graph::edges`], followed by the joined subgraphs.
pub(super) fn build_decomposition(graph: &Graph, limits: &Limits) -> Result<Vec<Subgraph>, Stop> {
    limits.check_memory(graph.arc_count() as u64 / 2 * BYTES_PER_EDGE, "the decomposition of the graph")?;
    let mut poller = limits.new_poller();
    let mut builder = DecompositionBuilder {
        subgraphs: Vec::new(),
        is_joined: Vec::new(),
        incident: vec![Vec::new(); graph.len()],
        incident_counts: vec![0; graph.len()],
    };
    for (u, v) in graph.edges() {
        poller.tick()?;
        builder.add_subgraph(Subgraph { boundary: vec![u as u32, v as u32], children: None, interior_count: 0 });
    }
    let mut queue = BinaryHeap::new();
    let mut queued_costs = vec![None; graph.len()];
    let mut changed = (0..graph.len() as u32).collect_vec();
    loop {
        for vertex in changed.drain(..) {
            poller.tick()?;
            let cost = builder.compute_cost(vertex);
            if std::mem::replace(&mut queued_costs[vertex as usize], cost) != cost {
                queue.extend(cost.map(|cost| Reverse((cost, vertex))));
            }
        }
        let Some(Reverse((cost, vertex))) = queue.pop() else { return Ok(builder.subgraphs) };
        if queued_costs[vertex as usize] == Some(cost) {
            queued_costs[vertex as usize] = None;
            changed = builder.eliminate_vertex(vertex);
        }
    }
}

struct DecompositionBuilder {
    subgraphs: Vec<Subgraph>,
    /// Whether each subgraph has a parent.
    is_joined: Vec<bool>,
    /// For each vertex, the subgraphs with it on their boundary. Joined ones are removed lazily.
    incident: Vec<Vec<usize>>,
    /// For each vertex, the number of incident subgraphs without a parent.
    incident_counts: Vec<u32>,
}

impl DecompositionBuilder {
    fn add_subgraph(&mut self, subgraph: Subgraph) -> usize {
        for &vertex in &subgraph.boundary {
            self.incident[vertex as usize].push(self.subgraphs.len());
            self.incident_counts[vertex as usize] += 1;
        }
        self.subgraphs.push(subgraph);
        self.is_joined.push(false);
        self.subgraphs.len() - 1
    }

    /// `vertex` and the vertices that share a subgraph with it, unless they exceed [`MAX_BOUNDARY_SIZE`].
    fn collect_neighborhood(&mut self, vertex: u32) -> Option<Vec<u32>> {
        let (mut neighborhood, incident) = (Vec::with_capacity(MAX_BOUNDARY_SIZE), &mut self.incident[vertex as usize]);
        let mut index = 0;
        while let Some(&subgraph) = incident.get(index) {
            if self.is_joined[subgraph] {
                incident.swap_remove(index);
                continue;
            }
            index += 1;
            for other in &self.subgraphs[subgraph].boundary {
                if !neighborhood.contains(other) {
                    neighborhood.push(*other);
                }
            }
            if neighborhood.len() > MAX_BOUNDARY_SIZE {
                return None;
            }
        }
        Some(neighborhood).filter(|neighborhood| !neighborhood.is_empty())
    }

    /// Returns whether the list of `vertex` is short enough to scan, and if so removes its joined subgraphs.
    fn compact_incident(&mut self, vertex: u32) -> bool {
        let is_scannable = self.incident_counts[vertex as usize] <= MAX_SCANNED_SUBGRAPHS;
        if is_scannable {
            self.incident[vertex as usize].retain(|&subgraph| !self.is_joined[subgraph]);
        }
        is_scannable
    }

    /// The elimination cost of `vertex`: a weighted sum of the min-degree and min-fill heuristics, which gave narrower
    /// decompositions of the Flinders graphs than either alone.
    fn compute_cost(&mut self, vertex: u32) -> Option<u32> {
        let neighborhood = self.collect_neighborhood(vertex)?;
        let mut adjacency_masks = [0u32; MAX_BOUNDARY_SIZE];
        for (slot, &neighbor) in neighborhood.iter().enumerate() {
            adjacency_masks[slot] |= 1 << slot;
            if self.compact_incident(neighbor) {
                let others =
                    self.incident[neighbor as usize].iter().flat_map(|&subgraph| &self.subgraphs[subgraph].boundary);
                for other in others.filter_map(|other| neighborhood.iter().position(|member| member == other)) {
                    adjacency_masks[slot] |= 1 << other;
                    adjacency_masks[other] |= 1 << slot;
                }
            }
        }
        let size = neighborhood.len() as u32;
        Some(2 * size + (size * size - adjacency_masks.iter().map(|mask| mask.count_ones()).sum::<u32>()) / 2)
    }

    /// Joins the subgraphs at `vertex`, and then those that do not enlarge the boundary. Returns the affected vertices.
    fn eliminate_vertex(&mut self, vertex: u32) -> Vec<u32> {
        let Some(neighborhood) = self.collect_neighborhood(vertex) else { return Vec::new() };
        // Small subgraphs first, so that a large table is joined only once.
        let subgraphs = self.incident[vertex as usize]
            .iter()
            .copied()
            .sorted_by_key(|&subgraph| (self.subgraphs[subgraph].boundary.len(), subgraph));
        let mut joined = subgraphs.reduce(|joined, subgraph| self.join_subgraphs(joined, subgraph));
        while let Some(subgraph) = joined {
            joined = self.find_enclosed(subgraph).map(|other| self.join_subgraphs(subgraph, other));
        }
        neighborhood
    }

    /// Another subgraph whose boundary is a subset of that of `subgraph`.
    fn find_enclosed(&mut self, subgraph: usize) -> Option<usize> {
        (0..self.subgraphs[subgraph].boundary.len()).find_map(|slot| {
            let vertex = self.subgraphs[subgraph].boundary[slot];
            self.compact_incident(vertex).then_some(())?;
            let is_enclosed = |other: usize| {
                self.subgraphs[other].boundary.iter().all(|member| self.subgraphs[subgraph].boundary.contains(member))
            };
            self.incident[vertex as usize].iter().copied().find(|&other| other != subgraph && is_enclosed(other))
        })
    }

    fn join_subgraphs(&mut self, a: usize, b: usize) -> usize {
        (self.is_joined[a], self.is_joined[b]) = (true, true);
        let (left, right) = (&self.subgraphs[a], &self.subgraphs[b]);
        left.boundary.iter().chain(&right.boundary).for_each(|&vertex| self.incident_counts[vertex as usize] -= 1);
        let mut boundary = left.boundary.clone();
        boundary.extend(right.boundary.iter().filter(|vertex| !left.boundary.contains(vertex)));
        let vertex_count = left.interior_count + right.interior_count + boundary.len();
        boundary.retain(|&vertex| self.incident_counts[vertex as usize] > 0);
        self.add_subgraph(Subgraph { interior_count: vertex_count - boundary.len(), boundary, children: Some([a, b]) })
    }
}
