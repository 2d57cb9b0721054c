//! Candidate neighbor lists for local search, and the greedy edge heuristic for an initial tour.

use itertools::Itertools;
use spade::{DelaunayTriangulation, Point2, Triangulation};

use super::network::{Edge, INFINITE_COST, NO_INDEX, Network, make_edge};
use crate::{Limits, Stop};

/// Number of candidates per node in addition to its Delaunay neighbors, as in Helsgaun's LKH.
pub(super) const CANDIDATE_COUNT: usize = 5;

/// Returns the candidate list of each node: the neighbors that a short tour is likely to use.
pub(super) fn build_candidate_lists(network: &Network, limits: &Limits) -> Result<Vec<Vec<usize>>, Stop> {
    let delaunay = network.get_coordinates().and_then(|points| build_delaunay_graph(&points));
    (0..network.node_count)
        .map(|u| {
            limits.check()?;
            let select_nearest = |others: &mut dyn Iterator<Item = usize>, count| {
                let eligible = others.filter(|&v| network.get_cost(u, v) != INFINITE_COST && !network.is_fixed(u, v));
                // Break ties cyclically from `u`, so that they do not all select node 0.
                eligible.k_smallest_by_key(count, |&v| (network.get_cost(u, v), v.wrapping_sub(u))).collect_vec()
            };
            let Some(delaunay) = &delaunay else {
                return Ok(select_nearest(&mut (0..network.node_count), 2 * CANDIDATE_COUNT));
            };
            let mut candidates = select_nearest(&mut delaunay[u].iter().copied(), 2 * CANDIDATE_COUNT);
            let two_hop_neighbors =
                candidates.iter().flat_map(|&v| delaunay[v].iter().copied().take(4 * CANDIDATE_COUNT));
            let extra_candidates = select_nearest(&mut two_hop_neighbors.sorted_unstable().dedup(), CANDIDATE_COUNT);
            candidates.extend(extra_candidates);
            Ok(candidates)
        })
        .collect()
}

/// Returns the adjacency lists of the Delaunay triangulation, which connects clusters that a nearest-neighbor graph
/// leaves disconnected. Coincident points are linked in a path.
fn build_delaunay_graph(points: &[[f64; 2]]) -> Option<Vec<Vec<usize>>> {
    let mut delaunay = vec![Vec::new(); points.len()];
    let mut add_edge = |u: usize, v: usize| {
        delaunay[u].push(v);
        delaunay[v].push(u);
    };
    let to_bit_pattern = |&node: &usize| points[node].map(|coordinate| (coordinate + 0.0).to_bits());
    let order = (0..points.len()).sorted_by_key(to_bit_pattern).collect_vec();
    let mut distinct = Vec::new();
    for duplicates in order.chunk_by(|a, b| to_bit_pattern(a) == to_bit_pattern(b)) {
        distinct.push(duplicates[0]);
        duplicates.windows(2).for_each(|pair| add_edge(pair[0], pair[1]));
    }
    let vertices = distinct.iter().map(|&node| Point2::from(points[node])).collect();
    let triangulation = DelaunayTriangulation::<Point2<f64>>::bulk_load_stable(vertices).ok()?;
    for delaunay_edge in triangulation.undirected_edges() {
        let [u, v] = delaunay_edge.vertices().map(|vertex| distinct[vertex.index()]);
        add_edge(u, v);
    }
    Some(delaunay)
}

/// Returns the distinct candidate edges in ascending order of cost.
pub(super) fn sort_candidate_edges(network: &Network, neighbors: &[Vec<usize>]) -> Vec<Edge> {
    let edges =
        neighbors.iter().enumerate().flat_map(|(u, candidates)| candidates.iter().map(move |&v| make_edge(u, v)));
    let weighted_edges = edges.map(|(u, v)| (network.get_cost(u, v), (u, v)));
    weighted_edges.sorted_unstable().dedup().map(|(_, edge)| edge).collect()
}

/// Builds a tour from the fixed edges, then from each edge of `preferred` that keeps the result a set of paths, and
/// then joins the paths by nearest endpoints. Returns `None` if the fixed edges contain a subtour.
pub(super) fn build_tour(network: &Network, preferred: &[Edge], limits: &Limits) -> Result<Option<Vec<usize>>, Stop> {
    let node_count = network.node_count;
    let mut adjacent = vec![[NO_INDEX; 2]; node_count];
    let mut other_endpoint: Vec<usize> = (0..node_count).collect();
    let mut edge_count = 0;
    for (index, &(u, v)) in network.fixed_edges.iter().chain(preferred).enumerate() {
        if adjacent[u][1] == NO_INDEX && adjacent[v][1] == NO_INDEX && other_endpoint[u] != v {
            adjacent[u] = [v, adjacent[u][0]];
            adjacent[v] = [u, adjacent[v][0]];
            let (a, b) = (other_endpoint[u], other_endpoint[v]);
            (other_endpoint[a], other_endpoint[b]) = (b, a);
            edge_count += 1;
        } else if index < network.fixed_edges.len() && edge_count + 1 < node_count {
            return Ok(None);
        }
    }
    let mut endpoints = (0..node_count).filter(|&node| adjacent[node][1] == NO_INDEX).collect_vec();
    let mut cycle = Vec::with_capacity(node_count);
    let mut last = NO_INDEX;
    while let Some(&start) =
        endpoints.iter().min_by_key(|&&endpoint| if last == NO_INDEX { 0 } else { network.get_cost(last, endpoint) })
    {
        limits.check()?;
        endpoints.retain(|&endpoint| endpoint != start && endpoint != other_endpoint[start]);
        let (mut previous, mut node) = (NO_INDEX, start);
        while node != NO_INDEX {
            cycle.push(node);
            (previous, node) = (node, adjacent[node][usize::from(adjacent[node][0] == previous)]);
        }
        last = previous;
    }
    Ok(Some(cycle))
}
