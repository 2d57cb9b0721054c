//! A near-linear heuristic: a greedy path, improved by local search.

use itertools::Itertools;

use super::block_bound::rank_choice;
use crate::problems::paths::backtrack::PartialPath;
use crate::problems::paths::{PathInstance, Paths};
use crate::search::backtrack::Backtrack;
use crate::{Graph, Limits, Stop, Value};

/// Number of neighbors of a vertex that are tried for a detour, which bounds the time on dense graphs.
const MAX_DETOUR_NEIGHBORS: usize = 16;

/// Follows the best-ranked choice to a dead end, then backtracks until the path has an allowed endpoint.
pub(super) fn find_greedy_path(paths: &Paths, limits: &Limits) -> Result<Option<Vec<usize>>, Stop> {
    let (mut path, mut poller) = (PartialPath::new(paths), limits.new_poller());
    let graph = &paths.graph;
    let reversed = graph.is_directed().then(|| graph.to_reversed());
    let mut unvisited_degrees = (0..graph.len()).map(|vertex| graph.degree(vertex)).collect_vec();
    while let Some(choice) = path
        .iter_consistent_choices()
        .min_by_key(|&choice| rank_choice(&path, choice, |vertex| unvisited_degrees[vertex]))
    {
        poller.tick()?;
        let predecessors = reversed.as_ref().unwrap_or(graph).neighbors(path.get_next_vertex(choice));
        predecessors.for_each(|predecessor| unvisited_degrees[predecessor] -= 1);
        path.apply(choice);
    }
    while path.last_vertex().is_some() && !path.is_solution() {
        let final_choice = path.iter_consistent_choices().find(|&choice| paths.can_end(path.get_next_vertex(choice)));
        match final_choice {
            Some(choice) => path.apply(choice),
            None => path.pop_vertex(),
        }
    }
    Ok(path.is_solution().then(|| path.to_solution()))
}

/// Replaces arcs of `path` by heavier detours through one or two unused vertices, until none exists.
pub(super) fn insert_detours(graph: &Graph, mut path: Vec<usize>, limits: &Limits) -> Result<Vec<usize>, Stop> {
    let (mut used, mut poller) = (vec![false; graph.len()], limits.new_poller());
    path.iter().for_each(|&vertex| used[vertex] = true);
    let sum_weights = |vertices: &[usize]| -> Option<Value> {
        vertices.iter().tuple_windows().map(|(&tail, &head)| Some(graph.weight(graph.find_arc(tail, head)?))).sum()
    };
    // No arc of `path` has an improving detour. `remaining` holds the other vertices in reverse order.
    let mut remaining = path.drain(1..).rev().collect_vec();
    while let (Some(&current), Some(&next)) = (path.last(), remaining.last()) {
        poller.tick()?;
        let iter_unused = |vertex| graph.neighbors(vertex).take(MAX_DETOUR_NEIGHBORS).filter(|&other| !used[other]);
        let two_vertex_detours = iter_unused(current)
            .flat_map(|first| iter_unused(first).map(move |second| vec![current, first, second, next]));
        let mut detours = iter_unused(current).map(|middle| vec![current, middle, next]).chain(two_vertex_detours);
        match detours.find(|detour| sum_weights(detour) > sum_weights(&[current, next])) {
            Some(detour) => {
                for &vertex in detour[1..detour.len() - 1].iter().rev() {
                    used[vertex] = true;
                    remaining.push(vertex);
                }
            }
            None => path.extend(remaining.pop()),
        }
    }
    Ok(path)
}
