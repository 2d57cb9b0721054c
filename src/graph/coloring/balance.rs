//! Local search by Kempe chain interchanges for a coloring whose classes have a capacity.

use rand::{Rng, RngExt};
use reductio_encodings::graph::Bfs;
use reductio_encodings::problems::color::ColorRestrictions;

use super::kempe::grow_chain;
use crate::{Graph, Limits, Stop, Value};

/// Longer chains, in vertices, are not interchanged. They rarely change the class sizes by the right amount.
const MAX_CHAIN_SIZE: usize = 48;
/// The search stops after this many moves for each vertex without an improvement.
const MAX_STALLED_MOVES_PER_VERTEX: usize = 60;

/// Interchanges the colors below `color_count` in the proper `coloring`, keeping the precolors. It minimizes first the
/// excess over the capacity, and then the sum of `get_cost(vertex, color)`. Returns whether no excess remains.
pub fn balance_classes(
    graph: &Graph,
    restrictions: &ColorRestrictions,
    coloring: &mut [usize],
    color_count: usize,
    get_cost: impl Fn(usize, usize) -> u64,
    rng: &mut impl Rng,
    limits: &Limits,
) -> Result<bool, Stop> {
    let capacity = restrictions.max_per_color.unwrap_or(usize::MAX);
    let mut sizes = vec![0_usize; color_count.max(super::compute_span(coloring))];
    coloring.iter().for_each(|&color| sizes[color] += 1);
    let get_excess = |sizes: &[usize]| sizes.iter().map(|size| size.saturating_sub(capacity) as Value).sum::<Value>();
    let total_cost = coloring.iter().enumerate().map(|(vertex, &color)| Value::from(get_cost(vertex, color))).sum();
    let mut score: (Value, Value) = (get_excess(&sizes), total_cost);
    let (mut chain, mut poller, mut stall_count) = (Bfs::new(graph.len()), limits.new_poller(), 0);
    while score > (0, 0) && color_count > 1 && stall_count < MAX_STALLED_MOVES_PER_VERTEX * graph.len() {
        poller.tick()?;
        stall_count += 1;
        let start = rng.random_range(0..graph.len());
        let pair = [coloring[start], (coloring[start] + rng.random_range(1..color_count)) % color_count];
        if pair[0] >= color_count
            || !grow_chain(graph, coloring, start, pair, MAX_CHAIN_SIZE, &mut chain)
            || chain.reached().iter().any(|vertex| restrictions.precolors.contains_key(vertex))
        {
            continue;
        }
        let old_sizes = pair.map(|color| sizes[color]);
        let (mut new_sizes, mut new_cost) = (old_sizes, score.1);
        for &vertex in chain.reached() {
            let side = usize::from(coloring[vertex] == pair[1]);
            (new_sizes[side], new_sizes[1 - side]) = (new_sizes[side] - 1, new_sizes[1 - side] + 1);
            new_cost += Value::from(get_cost(vertex, pair[1 - side])) - Value::from(get_cost(vertex, pair[side]));
        }
        let new_score = (score.0 + get_excess(&new_sizes) - get_excess(&old_sizes), new_cost);
        if new_score <= score {
            chain.reached().iter().for_each(|&vertex| coloring[vertex] ^= pair[0] ^ pair[1]);
            [sizes[pair[0]], sizes[pair[1]]] = new_sizes;
            (stall_count, score) = (if new_score < score { 0 } else { stall_count }, new_score);
        }
    }
    Ok(score.0 == 0)
}
