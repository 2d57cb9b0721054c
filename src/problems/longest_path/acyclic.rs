//! Linear-time dynamic programs for a directed acyclic graph and for a forest.

use reductio_encodings::graph::Bfs;

use crate::Value;
use crate::problems::paths::{PathInstance, Paths};

/// Returns a longest path of an undirected graph whose endpoints are connected, or `None` if it has a cycle.
pub(super) fn find_longest_forest_path(paths: &Paths) -> Option<Vec<usize>> {
    let graph = &paths.graph;
    if graph.is_directed() || graph.arc_count() >= 2 * graph.len() {
        return None;
    }
    let (mut bfs, fixed_end) = (Bfs::new(graph.len()), paths.from.or(paths.to));
    let roots = fixed_end.into_iter().chain(0..graph.len());
    let tree_count =
        roots.filter(|&root| !bfs.visit_component(root, |vertex| graph.neighbors(vertex)).is_empty()).count();
    if graph.arc_count() / 2 + tree_count != graph.len() {
        return None;
    } else if let (Some(_), Some(to)) = (paths.from, paths.to) {
        return bfs.build_path(to);
    }
    // For each vertex, the two heaviest paths down through different children: their weights and those children.
    let mut descents: Vec<[(Value, Option<usize>); 2]> = vec![[(0, None); 2]; graph.len()];
    for &child in bfs.reached().iter().rev() {
        let Some(parent) = bfs.parent(child) else { continue };
        let descent = (descents[child][0].0 + graph.weight(graph.find_arc(parent, child)?), Some(child));
        let [first, second] = descents[parent];
        descents[parent] = [first.max(descent), first.min(descent).max(second)];
    }
    let apex =
        fixed_end.or_else(|| (0..graph.len()).max_by_key(|&vertex| descents[vertex][0].0 + descents[vertex][1].0))?;
    let descend = |side: usize| std::iter::successors(descents[apex][side].1, |&vertex| descents[vertex][0].1);
    let mut path: Vec<_> = descend(1).filter(|_| fixed_end.is_none()).collect();
    path.reverse();
    path.extend([apex].into_iter().chain(descend(0)));
    if paths.to.is_some() {
        path.reverse();
    }
    Some(path)
}

/// Dynamic programming along the topological `order` of a DAG.
pub(super) fn find_longest_acyclic_path(paths: &Paths, order: &[usize]) -> Option<Vec<usize>> {
    let graph = &paths.graph;
    // For each vertex, the maximum weight of a path that ends there, and its predecessor on that path.
    let mut best: Vec<Option<(Value, Option<usize>)>> =
        (0..graph.len()).map(|vertex| paths.can_start(vertex).then_some((0, None))).collect();
    for &vertex in order {
        let Some((weight, _)) = best[vertex] else { continue };
        for arc in graph.arcs_from(vertex) {
            best[graph.head(arc)] = best[graph.head(arc)].max(Some((weight + graph.weight(arc), Some(vertex))));
        }
    }
    let last = (0..graph.len())
        .filter(|&vertex| paths.can_end(vertex) && best[vertex].is_some())
        .max_by_key(|&vertex| best[vertex])?;
    let mut path: Vec<_> = std::iter::successors(Some(last), |&vertex| best[vertex]?.1).collect();
    path.reverse();
    Some(path)
}
