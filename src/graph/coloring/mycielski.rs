//! A lower bound beyond the clique number, by inverting Mycielski's construction (after Hebrard and Katsirelos, JAIR
//! 2020).
//!
//! Let S be a set of vertices not adjacent to an apex, in which each vertex has a *shadow*: a neighbor of the apex that
//! is adjacent to all of that vertex's neighbors in S. The vertices of S that have the apex's color can then be
//! recolored with their shadow's color. So the chromatic number of the graph exceeds that of S.

use fixedbitset::FixedBitSet;

use crate::graph::clique;
use crate::{Graph, Limits, Stop};

/// Steps of the clique search at each recursion depth.
const CLIQUE_EFFORT: u64 = 10_000;

/// Returns a lower bound on the chromatic number, in at least quadratic time.
pub fn compute_mycielski_bound(graph: &Graph, limits: &Limits) -> Result<usize, Stop> {
    let (mut subgraph, mut depth, mut bound) = (find_shadowed_subgraph(graph, limits)?, 0, 0);
    while let Some(graph) = subgraph {
        depth += 1;
        bound = bound.max(depth + clique::find_largest(&graph, usize::MAX, CLIQUE_EFFORT, limits)?.len());
        subgraph = find_shadowed_subgraph(&graph, limits)?;
    }
    Ok(bound)
}

/// Returns the subgraph S with the most edges over all apexes, if any has an edge.
fn find_shadowed_subgraph(graph: &Graph, limits: &Limits) -> Result<Option<Graph>, Stop> {
    let mut adjacent = vec![FixedBitSet::with_capacity(graph.len()); graph.len()];
    graph.arcs().for_each(|(tail, head)| adjacent[tail].insert(head));
    let (mut best, mut max_arc_count) = (Vec::new(), 0);
    let mut shadows = FixedBitSet::with_capacity(graph.len());
    for apex in 0..graph.len() {
        limits.check()?;
        let mut is_member = vec![true; graph.len()];
        graph.neighbors(apex).chain([apex]).for_each(|vertex| is_member[vertex] = false);
        // Removing a later vertex from S does not invalidate the shadows of earlier ones.
        for vertex in 0..graph.len() {
            shadows.clone_from(&adjacent[apex]);
            is_member[vertex] = is_member[vertex]
                && graph.degree(apex) > 0
                && graph.neighbors(vertex).filter(|&neighbor| is_member[neighbor]).all(|neighbor| {
                    shadows.intersect_with(&adjacent[neighbor]);
                    !shadows.is_clear()
                });
        }
        let members: Vec<usize> = (0..graph.len()).filter(|&vertex| is_member[vertex]).collect();
        let arc_count =
            members.iter().flat_map(|&vertex| graph.neighbors(vertex)).filter(|&head| is_member[head]).count();
        if arc_count > max_arc_count {
            (best, max_arc_count) = (members, arc_count);
        }
    }
    Ok((max_arc_count > 0).then(|| graph.induce_subgraph(&best)))
}
