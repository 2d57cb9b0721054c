//! The undirected weighted graph on which the native algorithms run.
//!
//! A symmetric instance maps to it directly. In an asymmetric instance, city `c` is split into an in-node `2c` and an
//! out-node `2c + 1` joined by a fixed edge, and all other edges join an out-node to an in-node (Jonker and Volgenant,
//! 1983). One solver therefore handles both kinds.

use super::{Distances, Tsp, orient_tour};

/// The cost of a missing edge. It exceeds every tour length, and a sum of a few does not overflow.
pub(super) const INFINITE_COST: i64 = i64::MAX / 16;
/// Sentinel for a missing index.
pub(super) const NO_INDEX: usize = usize::MAX;
/// Maximum number of nodes for which the cost matrix is precomputed. It then takes 8 MB.
pub(super) const MAX_COST_MATRIX_NODES: usize = 1000;

/// An undirected edge, with the smaller endpoint first.
pub(super) type Edge = (usize, usize);

pub(super) fn make_edge(u: usize, v: usize) -> Edge {
    (u.min(v), u.max(v))
}

pub(super) struct Network<'a> {
    tsp: &'a Tsp,
    pub node_count: usize,
    pub fixed_edges: Vec<Edge>,
    /// The neighbors of each node along fixed edges, padded with `NO_INDEX`.
    fixed_neighbors: Vec<[usize; 2]>,
    /// The cost matrix in row-major order, or empty if costs are computed on demand.
    cost_matrix: Vec<i64>,
}

impl<'a> Network<'a> {
    /// Precomputes the cost matrix if there are at most `max_matrix_nodes` nodes. Returns `None` if a node has three
    /// fixed edges, in which case no tour exists.
    pub(super) fn new(tsp: &'a Tsp, max_matrix_nodes: usize) -> Option<Self> {
        let city_count = tsp.city_count();
        let city_edges = tsp.fixed_edges.iter();
        let (node_count, mut fixed_edges): (usize, Vec<Edge>) = if tsp.is_symmetric() {
            (city_count, city_edges.map(|&(a, b)| make_edge(a, b)).collect())
        } else {
            let split_edges = (0..city_count).map(|city| (2 * city, 2 * city + 1));
            (2 * city_count, city_edges.map(|&(a, b)| make_edge(2 * a + 1, 2 * b)).chain(split_edges).collect())
        };
        fixed_edges.sort_unstable();
        fixed_edges.dedup();
        let mut fixed_neighbors = vec![[NO_INDEX; 2]; node_count];
        for (node, neighbor) in fixed_edges.iter().flat_map(|&(u, v)| [(u, v), (v, u)]) {
            *fixed_neighbors[node].iter_mut().find(|slot| **slot == NO_INDEX)? = neighbor;
        }
        let mut network = Self { tsp, node_count, fixed_edges, fixed_neighbors, cost_matrix: Vec::new() };
        if node_count <= max_matrix_nodes {
            network.cost_matrix = (0..node_count * node_count)
                .map(|index| network.compute_cost(index / node_count, index % node_count))
                .collect();
        }
        Some(network)
    }

    #[inline]
    pub(super) fn get_cost(&self, u: usize, v: usize) -> i64 {
        if self.cost_matrix.is_empty() { self.compute_cost(u, v) } else { self.cost_matrix[u * self.node_count + v] }
    }

    #[inline]
    fn compute_cost(&self, u: usize, v: usize) -> i64 {
        match (u % 2, v % 2) {
            _ if u == v => INFINITE_COST,
            _ if self.tsp.is_symmetric() => self.tsp.distance(u, v),
            _ if u / 2 == v / 2 => 0,
            (1, 0) => self.tsp.distance(u / 2, v / 2),
            (0, 1) => self.tsp.distance(v / 2, u / 2),
            _ => INFINITE_COST,
        }
    }

    #[inline]
    pub(super) fn is_fixed(&self, u: usize, v: usize) -> bool {
        self.fixed_neighbors[u].contains(&v)
    }

    /// Returns the coordinates of the nodes if the instance is two-dimensional.
    pub(super) fn get_coordinates(&self) -> Option<Vec<[f64; 2]>> {
        let Distances::Points(_, points) = &*self.tsp.distances else { return None };
        points.iter().map(|&[x, y, z]| (z == 0.0).then_some([x, y])).collect()
    }

    /// Returns the total cost of the edges of `cycle`.
    pub(super) fn get_cycle_length(&self, cycle: &[usize]) -> i64 {
        let next = cycle.iter().cycle().skip(1);
        cycle.iter().zip(next).map(|(&u, &v)| self.get_cost(u, v)).sum()
    }

    /// Converts a Hamiltonian cycle of the network to a tour of the cities that starts at city 0.
    pub(super) fn to_city_tour(&self, cycle: &[usize]) -> Vec<usize> {
        let mut cycle = cycle.to_vec();
        let start = cycle.iter().position(|&node| node == 0).unwrap_or(0);
        cycle.rotate_left(start);
        if self.tsp.is_symmetric() {
            return orient_tour(self.tsp, cycle);
        }
        if cycle[1] != 1 {
            cycle[1..].reverse();
        }
        cycle.iter().step_by(2).map(|node| node / 2).collect()
    }
}
