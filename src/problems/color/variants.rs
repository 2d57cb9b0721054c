//! Lists colorings from a known one, without a search.
//!
//! The Kempe chains of one pair of colors are disjoint, and interchanging any subset of them gives another coloring.
//! A large sparse graph has so many chains that these variants outlast any list.

use itertools::Itertools;
use num_bigint::BigUint;
use reductio_encodings::graph::Bfs;

use super::backtrack::Palette;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::{Graph, Task};

/// Chains are collected for each pair among this many first colors and the last one, which is the least used.
const PAIRED_COLOR_COUNT: usize = 3;

/// Reports variants of the solution `colors` if there are enough of them to reach the limit of the task, which for a
/// list is at most 2⁶⁴ − 1. Otherwise it reports nothing.
pub(super) fn report_variants(
    graph: &Graph,
    palette: Palette,
    mut colors: Vec<usize>,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    let Some(last_color) = palette.plain_count.checked_sub(1) else { return Ok(SearchStatus::Incomplete) };
    let pairs = (0..last_color.min(PAIRED_COLOR_COUNT)).chain([last_color]).array_combinations();
    let candidates = pairs.map(|pair| (pair, find_free_chains(graph, palette, &colors, pair)));
    let Some(([a, b], chains)) = candidates.max_by_key(|(_, chains)| chains.len()) else {
        return Ok(SearchStatus::Incomplete);
    };
    let (variant_count, limit) = (BigUint::from(1_u8) << chains.len(), context.task.limit().unwrap_or(u64::MAX));
    match context.task {
        _ if variant_count < limit.into() => return Ok(SearchStatus::Incomplete),
        Task::Count { limit: Some(_) } => return context.report_count(limit),
        Task::Count { limit: None } | Task::Solve => return Ok(SearchStatus::Incomplete),
        Task::List { .. } => {}
    }
    // In Gray code order, each variant differs from the previous one by one chain.
    for index in 0..limit {
        context.limits.check()?;
        if index > 0 {
            chains[index.trailing_zeros() as usize].iter().for_each(|&vertex| colors[vertex] ^= a ^ b);
        }
        return_if_decided!(context.report_solution(&colors));
    }
    Ok(context.status())
}

/// The Kempe chains of `pair` whose interchange keeps the precolors and, with a capacity, the class sizes.
fn find_free_chains(graph: &Graph, palette: Palette, colors: &[usize], pair: [usize; 2]) -> Vec<Vec<usize>> {
    let (mut bfs, restrictions) = (Bfs::new(graph.len()), palette.restrictions);
    let is_member = |vertex: &usize| pair.contains(&colors[*vertex]);
    let visit_chain = |root| bfs.visit_component(root, |vertex| graph.neighbors(vertex).filter(is_member)).to_vec();
    let is_free = |chain: &Vec<usize>| {
        let is_balanced = || 2 * chain.iter().filter(|&&vertex| colors[vertex] == pair[0]).count() == chain.len();
        !chain.is_empty()
            && !chain.iter().any(|vertex| restrictions.precolors.contains_key(vertex))
            && (restrictions.max_per_color.is_none() || is_balanced())
    };
    (0..graph.len()).filter(is_member).map(visit_chain).filter(is_free).collect()
}
