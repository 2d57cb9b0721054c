//! The support graph of a fractional LP solution, with edge contraction and minimum cuts.

use std::collections::BTreeMap;

use itertools::Itertools;
use reductio_encodings::graph::Bfs;

use super::network::{Edge, NO_INDEX, make_edge};
use crate::{Limits, Stop};

/// Tolerance for comparing edge weights. A wrong comparison can miss a cut, but cannot make a result wrong.
pub(super) const EPSILON: f64 = 1e-6;

/// A weighted graph whose vertices represent disjoint sets of network nodes.
#[derive(Clone)]
pub(super) struct SupportGraph {
    pub members: Vec<Vec<usize>>,
    pub adjacent: Vec<Vec<(usize, f64)>>,
}

impl SupportGraph {
    /// Creates the graph with one vertex per node and the `edges` of positive weight.
    pub(super) fn new(node_count: usize, edges: impl IntoIterator<Item = (Edge, f64)>) -> Self {
        let mut adjacent = vec![Vec::new(); node_count];
        for ((u, v), weight) in edges.into_iter().filter(|(_, weight)| *weight > EPSILON) {
            adjacent[u].push((v, weight));
            adjacent[v].push((u, weight));
        }
        Self { members: (0..node_count).map(|node| vec![node]).collect(), adjacent }
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.members.len()
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = (Edge, f64)> {
        let edges_from = |u: usize| self.adjacent[u].iter().map(move |&(v, weight)| ((u, v), weight));
        (0..self.vertex_count()).flat_map(edges_from).filter(|((u, v), _)| u < v)
    }

    /// Returns the network nodes that `vertices` represent.
    pub(super) fn expand_vertices(&self, vertices: &[usize]) -> Vec<usize> {
        vertices.iter().flat_map(|&vertex| &self.members[vertex]).copied().collect()
    }

    /// Returns the total weight of the edges that leave `set`. The scratch buffer `in_set` is all false before and
    /// after.
    pub(super) fn get_cut_weight(&self, set: &[usize], in_set: &mut [bool]) -> f64 {
        set.iter().for_each(|&vertex| in_set[vertex] = true);
        let edges = set.iter().flat_map(|&vertex| &self.adjacent[vertex]);
        let weight = edges.map(|&(other, weight)| if in_set[other] { 0.0 } else { weight }).sum();
        set.iter().for_each(|&vertex| in_set[vertex] = false);
        weight
    }

    /// Contracts a matching among the edges of weight at least 1 that pass `accept`, or returns `None` if there is no
    /// such edge. If both endpoints have weighted degree 2, the merged vertex has at most 2.
    pub(super) fn contract_matching(&self, mut accept: impl FnMut(usize, usize) -> bool) -> Option<Self> {
        let mut new_index = vec![NO_INDEX; self.vertex_count()];
        let mut members = Vec::new();
        for ((u, v), weight) in self.edges() {
            if weight > 1.0 - EPSILON && new_index[u] == NO_INDEX && new_index[v] == NO_INDEX && accept(u, v) {
                (new_index[u], new_index[v]) = (members.len(), members.len());
                members.push(self.expand_vertices(&[u, v]));
            }
        }
        if members.is_empty() {
            return None;
        }
        for (vertex, new_index) in new_index.iter_mut().enumerate().filter(|(_, new_index)| **new_index == NO_INDEX) {
            *new_index = members.len();
            members.push(self.members[vertex].clone());
        }
        let mut edges = BTreeMap::new();
        for ((u, v), weight) in self.edges().filter(|&((u, v), _)| new_index[u] != new_index[v]) {
            *edges.entry(make_edge(new_index[u], new_index[v])).or_insert(0.0) += weight;
        }
        Some(Self { adjacent: Self::new(members.len(), edges).adjacent, members })
    }

    /// Returns the vertices of each connected component, in breadth-first order.
    pub(super) fn find_components(&self) -> Vec<Vec<usize>> {
        let mut bfs = Bfs::new(self.vertex_count());
        let neighbors = |vertex: usize| self.adjacent[vertex].iter().map(|&(neighbor, _)| neighbor);
        let components = (0..self.vertex_count()).map(|root| bfs.visit_component(root, neighbors).to_vec());
        components.filter(|component| !component.is_empty()).collect()
    }

    /// Returns one side of each of these cuts: the connected components, and a minimum cut between every two vertices
    /// that a cut of weight below `max_weight` separates (Gusfield, 1990).
    pub(super) fn find_minimum_cuts(&self, max_weight: f64, limits: &Limits) -> Result<Vec<Vec<usize>>, Stop> {
        let mut flow = MaxFlow::new(self);
        let mut parent = vec![NO_INDEX; self.vertex_count()];
        let (mut cuts, mut poller) = (Vec::new(), limits.new_poller());
        for component in self.find_components() {
            component.iter().for_each(|&vertex| parent[vertex] = component[0]);
            for (index, &source) in component.iter().enumerate().skip(1) {
                poller.tick()?;
                let sink = parent[source];
                let Some(side) = flow.find_minimum_cut(source, sink, max_weight) else { continue };
                for &vertex in &component[index + 1..] {
                    if parent[vertex] == sink && flow.bfs.is_reached(vertex) {
                        parent[vertex] = source;
                    }
                }
                cuts.push(side);
            }
            cuts.push(component);
        }
        Ok(cuts)
    }
}

/// The Edmonds-Karp maximum flow algorithm. Arc `a ^ 1` is the reverse of arc `a`.
struct MaxFlow {
    outgoing_arcs: Vec<Vec<usize>>,
    heads: Vec<usize>,
    capacities: Vec<f64>,
    residual: Vec<f64>,
    bfs: Bfs,
    /// The arc through which `bfs` reached each vertex.
    parent_arc: Vec<usize>,
}

impl MaxFlow {
    fn new(graph: &SupportGraph) -> Self {
        let mut outgoing_arcs = vec![Vec::new(); graph.vertex_count()];
        let heads = graph.edges().flat_map(|((u, v), _)| [v, u]).collect_vec();
        (0..heads.len()).for_each(|arc| outgoing_arcs[heads[arc ^ 1]].push(arc));
        let capacities = graph.edges().flat_map(|(_, weight)| [weight; 2]).collect();
        let parent_arc = vec![NO_INDEX; graph.vertex_count()];
        Self { outgoing_arcs, heads, capacities, residual: Vec::new(), bfs: Bfs::new(graph.vertex_count()), parent_arc }
    }

    /// Returns the source side of a minimum cut, if its weight is below `max_weight`.
    fn find_minimum_cut(&mut self, source: usize, sink: usize, mut max_weight: f64) -> Option<Vec<usize>> {
        self.residual.clone_from(&self.capacities);
        while self.find_augmenting_path(source, sink) {
            let arc_into = |vertex: usize| (vertex != source).then(|| self.parent_arc[vertex]);
            let path = std::iter::successors(arc_into(sink), |&arc| arc_into(self.heads[arc ^ 1]));
            let bottleneck = path.clone().map(|arc| self.residual[arc]).fold(f64::INFINITY, f64::min);
            for arc in path {
                self.residual[arc] -= bottleneck;
                self.residual[arc ^ 1] += bottleneck;
            }
            max_weight -= bottleneck;
            if max_weight <= 0.0 {
                return None;
            }
        }
        Some(self.bfs.reached().to_vec())
    }

    /// Searches the residual graph breadth first, records `parent_arc`, and returns whether `sink` is reachable.
    fn find_augmenting_path(&mut self, source: usize, sink: usize) -> bool {
        self.bfs.restart(source);
        while let Some(vertex) = self.bfs.pop() {
            for &arc in &self.outgoing_arcs[vertex] {
                let head = self.heads[arc];
                if self.residual[arc] > EPSILON && self.bfs.push(head) {
                    self.parent_arc[head] = arc;

                    if head == sink {
                        return true;
                    }
                }
            }
        }
        false
    }
}
