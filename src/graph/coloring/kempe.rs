//! Colors a planar graph in near-linear time by Kempe chain interchanges, with random retries where Kempe's proof fails
//! (Morgenstern and Shapiro, Algorithmica 1991).

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use reductio_encodings::graph::Bfs;
use reductio_encodings::graph::UNCOLORED;

use super::find_free_color;
use crate::graph::clique::compute_degeneracy_order;
use crate::{Graph, Limits, Stop};

/// Maximum attempts to free a color for one vertex. On a planar graph a few nearly always suffice.
const MAX_ATTEMPTS: usize = 600;
/// The size limit of a chain, in vertices, starts at this value and doubles every `ATTEMPTS_PER_SIZE` attempts.
const INITIAL_MAX_CHAIN_SIZE: usize = 16;
const ATTEMPTS_PER_SIZE: usize = 16;

/// Returns a coloring with at most `color_count` colors that extends the proper `precolors`, if the heuristic finds one.
/// `color_count` must be at least 2.
pub fn color_with_kempe_chains(
    graph: &Graph,
    color_count: usize,
    precolors: &BTreeMap<usize, usize>,
    rng: &mut impl Rng,
    limits: &Limits,
) -> Result<Option<Vec<usize>>, Stop> {
    let (mut coloring, mut chain) = (vec![UNCOLORED; graph.len()], Bfs::new(graph.len()));
    let mut poller = limits.new_poller();
    precolors.iter().for_each(|(&vertex, &color)| coloring[vertex] = color);
    let order = compute_degeneracy_order(graph, limits)?.into_iter().rev();
    for vertex in order.filter(|vertex| !precolors.contains_key(vertex)) {
        poller.tick()?;
        for attempt in 0.. {
            let free_color = find_free_color(graph, &coloring, vertex);
            if free_color < color_count {
                coloring[vertex] = free_color;
                break;
            } else if attempt == MAX_ATTEMPTS {
                return Ok(None);
            }
            let colored: Vec<usize> = graph.neighbors(vertex).filter(|&v| coloring[v] != UNCOLORED).collect();
            let &start = colored.choose(rng).expect("every color is on a neighbor");
            let pair = [coloring[start], (coloring[start] + rng.random_range(1..color_count)) % color_count];
            let max_size = INITIAL_MAX_CHAIN_SIZE << (attempt / ATTEMPTS_PER_SIZE).min(24);

            let is_complete = grow_chain(graph, &coloring, start, pair, max_size, &mut chain);
            poller.advance(chain.reached().len() as u64)?;
            if is_complete && !chain.reached().iter().any(|member| precolors.contains_key(member)) {
                chain.reached().iter().for_each(|&member| coloring[member] ^= pair[0] ^ pair[1]);
            }
        }
    }
    Ok(Some(coloring))
}

/// Searches the Kempe chain of the colors `pair` from `start`. Returns whether it has at most `max_size` vertices, in
/// which case `chain` has reached all of them.
pub(super) fn grow_chain(
    graph: &Graph,
    coloring: &[usize],
    start: usize,
    pair: [usize; 2],
    max_size: usize,
    chain: &mut Bfs,
) -> bool {
    chain.restart(start);
    while chain.reached().len() <= max_size
        && let Some(member) = chain.pop()
    {
        chain.extend(graph.neighbors(member).filter(|&v| pair.contains(&coloring[v])));
    }
    chain.reached().len() <= max_size
}
