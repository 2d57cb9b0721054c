//! Reduces every variant of the problem to the Hamilton cycle problem on an undirected graph.
//!
//! A path is closed by a hub, a new vertex adjacent to the allowed endpoints. If the allowed first and last vertices
//! differ, the hub is a chain of three vertices: in, middle, out. Each vertex of a directed graph becomes such a
//! chain too. A fixed edge is subdivided by a new vertex of
//! degree 2, which every Hamilton cycle must traverse.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use itertools::Itertools;

use super::HamiltonInstance;
use super::obstructions::Endpoints;
use super::two_factor::TwoFactor;
use crate::Graph;
use crate::problems::paths::PathInstance;

/// The reduction needs an instance with at least this many vertices, the length of the shortest undirected cycle.
pub(super) const MIN_VERTEX_COUNT: usize = 3;

/// An undirected graph that has a Hamilton cycle if and only if the instance has a solution.
///
/// If the instance has fixed edges and the endpoints are not restricted further, the correspondence is one to one.
pub(super) struct CycleReduction<'a> {
    instance: &'a HamiltonInstance,
    graph: Cow<'a, Graph>,
    /// The number of reduced vertices for each original vertex. The hub follows them all.
    chain_length: usize,
    /// The number of reduced vertices for the hub: 0, 1 or 3.
    hub_length: usize,
    /// The sorted fixed edges. Their subdivision vertices follow the hub, in this order.
    fixed_edges: Vec<(usize, usize)>,
}

impl<'a> CycleReduction<'a> {
    /// The reduction that allows every endpoint that `instance` does.
    pub(super) fn new(instance: &'a HamiltonInstance) -> Self {
        Self::with_endpoints(instance, &Endpoints::new(instance))
    }

    /// The reduction in which a path starts and ends among `endpoints`.
    pub(super) fn with_endpoints(instance: &'a HamiltonInstance, Endpoints { firsts, lasts }: &Endpoints) -> Self {
        let graph = &instance.graph;
        let chain_length = if graph.is_directed() { 3 } else { 1 };
        let fixed_edges = instance.iter_fixed_edges().collect_vec();
        let hub_length = match instance.is_cycle() {
            true => 0,
            false if chain_length == 1 && firsts == lasts && fixed_edges.is_empty() => 1,
            false => 3,
        };
        let mut reduction = Self { instance, graph: Cow::Borrowed(graph), chain_length, hub_length, fixed_edges };
        if reduction.vertex_count() > graph.len() {
            let hub = graph.len();
            let hub_arcs = firsts.iter().map(|&first| (hub, first)).chain(lasts.iter().map(|&last| (last, hub)));
            let arcs = graph.edges().chain(hub_arcs.filter(|_| hub_length > 0));
            let edges = reduction.reduce_arcs(arcs).map(|(u, v)| (u as u32, v as u32)).collect_vec();
            reduction.graph = Cow::Owned(Graph::new(reduction.vertex_count(), &edges, false));
        }
        reduction
    }

    /// The reduced graph.
    pub(super) fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The original vertices among the reduced `vertices`.
    pub(super) fn decode_vertices(&self, vertices: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let chain_starts = vertices.into_iter().filter(|vertex| vertex.is_multiple_of(self.chain_length));
        chain_starts
            .map(|vertex| vertex / self.chain_length)
            .filter(|&vertex| vertex < self.instance.graph.len())
            .collect()
    }

    /// The solution that corresponds to `cycle`, a Hamilton cycle of the reduced graph.
    pub(super) fn decode_cycle(&self, cycle: &TwoFactor) -> Vec<usize> {
        let hub = self.instance.graph.len();
        let start = self.instance.start().filter(|_| self.instance.is_cycle()).unwrap_or(hub);
        let (entry, exit) = self.get_chain(start).into_inner();
        let first_step = if entry < exit { Some(entry + 1) } else { cycle.iter_mates(entry).min() };
        let mut path = self.decode_vertices(cycle.iter_cycle(entry, first_step));
        // The backtracker accepts a hint only in the canonical orientation.
        if self.instance.undirected_cycle_start().is_some() && path.get(1) > path.last() {
            path[1..].reverse();
        }
        path
    }

    /// The 2-factor of the reduced graph that corresponds to `path` and `subtours`.
    pub(super) fn build_two_factor(&self, path: &[usize], subtours: &[Vec<usize>]) -> TwoFactor {
        let hub = (self.hub_length > 0).then_some(self.instance.graph.len());
        let closed_path = path.iter().copied().chain(hub).collect_vec();
        let cycles = subtours.iter().chain([&closed_path]);
        let arcs = cycles.flat_map(|cycle| cycle.iter().copied().circular_tuple_windows());
        TwoFactor::from_edges(self.vertex_count(), self.reduce_arcs(arcs))
    }

    fn vertex_count(&self) -> usize {
        self.instance.graph.len() * self.chain_length + self.hub_length + self.fixed_edges.len()
    }

    /// The vertex that subdivides the edge from `tail` to `head`, if that edge is fixed.
    fn find_subdivision(&self, tail: usize, head: usize) -> Option<usize> {
        let edge = if self.instance.graph.is_directed() || tail < head { (tail, head) } else { (head, tail) };
        Some(self.vertex_count() - self.fixed_edges.len() + self.fixed_edges.binary_search(&edge).ok()?)
    }

    /// The reduced vertices of an original vertex or of the hub, from its entry to its exit.
    fn get_chain(&self, vertex: usize) -> RangeInclusive<usize> {
        let length = if vertex < self.instance.graph.len() { self.chain_length } else { self.hub_length };
        vertex * self.chain_length..=vertex * self.chain_length + length - 1
    }

    /// The reduced edges of `arcs`, followed by the internal edges of every chain.
    fn reduce_arcs(&self, arcs: impl Iterator<Item = (usize, usize)>) -> impl Iterator<Item = (usize, usize)> {
        let chain_count = self.instance.graph.len() + usize::from(self.hub_length > 0);
        let chain_edges = (0..chain_count).flat_map(|vertex| self.get_chain(vertex).tuple_windows());
        let arc_edges = arcs.flat_map(|(tail, head)| {
            let (exit, entry) = (*self.get_chain(tail).end(), *self.get_chain(head).start());
            let subdivision = self.find_subdivision(tail, head);
            std::iter::once((exit, subdivision.unwrap_or(entry))).chain(subdivision.map(|middle| (middle, entry)))
        });
        arc_edges.chain(chain_edges)
    }
}
