//! DSATUR: repeatedly colors the vertex of maximum saturation degree (Brélaz, CACM 1979).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use reductio_encodings::graph::UNCOLORED;

use super::find_free_color;
use crate::{Graph, Limits, Stop};

/// Returns a heuristic coloring in O(m log m) time for m arcs. It is optimal on bipartite graphs.
pub fn run_dsatur(graph: &Graph, limits: &Limits) -> Result<Vec<usize>, Stop> {
    let (mut colors, mut saturation) = (vec![UNCOLORED; graph.len()], vec![0; graph.len()]);
    // A vertex has a flag for each color below its degree. Higher colors are rare, and always count as new.
    let mut seen = vec![false; graph.arc_count()];
    let make_entry = |saturation: u32, vertex: usize| (saturation, graph.degree(vertex) as u32, Reverse(vertex as u32));
    let mut queue: BinaryHeap<_> = (0..graph.len()).map(|vertex| make_entry(0, vertex)).collect();
    let mut poller = limits.new_poller();
    while let Some((_, _, Reverse(vertex))) = queue.pop() {
        poller.tick()?;
        let vertex = vertex as usize;
        if colors[vertex] != UNCOLORED {
            continue;
        }
        colors[vertex] = find_free_color(graph, &colors, vertex);
        for neighbor in graph.neighbors(vertex).filter(|&neighbor| colors[neighbor] == UNCOLORED) {
            let flag = seen[graph.arcs_from(neighbor)].get_mut(colors[vertex]);
            if !flag.is_some_and(|flag| std::mem::replace(flag, true)) {
                saturation[neighbor] += 1;
                queue.push(make_entry(saturation[neighbor], neighbor));
            }
        }
    }
    Ok(colors)
}
