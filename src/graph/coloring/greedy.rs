//! Maximum cardinality search (Tarjan and Yannakakis, SIAM J. Comput. 1984) and first-fit coloring.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use reductio_encodings::problems::color::ColorRestrictions;

use crate::Graph;

/// Yields `prefix`, and then repeatedly the vertex with the most neighbors already yielded.
///
/// Ties go to the higher degree. With an empty `prefix`, the order starts with a maximal clique.
pub fn max_cardinality_order<'a>(graph: &'a Graph, prefix: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
    let make_entry = |visited_neighbor_count: u32, vertex: usize| {
        (visited_neighbor_count, graph.degree(vertex) as u32, Reverse(vertex as u32))
    };
    let mut queue: BinaryHeap<_> = (0..graph.len()).map(|vertex| make_entry(0, vertex)).collect();
    let (mut visited_neighbor_count, mut is_used) = (vec![0; graph.len()], vec![false; graph.len()]);
    let mut prefix = prefix.iter().copied();
    std::iter::from_fn(move || {
        let mut candidates = std::iter::from_fn(|| queue.pop()).map(|(_, _, Reverse(vertex))| vertex as usize);
        let vertex = prefix.next().or_else(|| candidates.find(|&vertex| !is_used[vertex]))?;
        is_used[vertex] = true;
        for neighbor in graph.neighbors(vertex).filter(|&neighbor| !is_used[neighbor]) {
            visited_neighbor_count[neighbor] += 1;
            queue.push(make_entry(visited_neighbor_count[neighbor], neighbor));
        }
        Some(vertex)
    })
}

/// Returns the smallest color that no neighbor of `vertex` has.
pub fn find_free_color(graph: &Graph, colors: &[usize], vertex: usize) -> usize {
    let mut is_used = vec![false; graph.degree(vertex)];
    for neighbor in graph.neighbors(vertex) {
        if let Some(is_used) = is_used.get_mut(colors[neighbor]) {
            *is_used = true;
        }
    }
    is_used.iter().take_while(|&&is_used| is_used).count()
}

/// Returns the first-fit coloring along the [`max_cardinality_order`]. It satisfies `restrictions` if any coloring does.
pub fn color_greedily(graph: &Graph, restrictions: &ColorRestrictions) -> Vec<usize> {
    let mut colors = restrictions.to_partial_coloring(graph.len());
    let capacity = restrictions.max_per_color.unwrap_or(usize::MAX).max(1);
    let color_count = graph.len().max(restrictions.get_precolor_span());
    // For each color, its uses, and the last vertex with a neighbor of that color.
    let (mut sizes, mut blocked_vertices) = (vec![0; color_count + 1], vec![usize::MAX; color_count + 1]);
    restrictions.precolors.values().for_each(|&color| sizes[color] += 1);
    let mut first_open_color = 0;
    for vertex in max_cardinality_order(graph, &[]).filter(|vertex| !restrictions.precolors.contains_key(vertex)) {
        graph.neighbors(vertex).for_each(|neighbor| blocked_vertices[colors[neighbor].min(color_count)] = vertex);
        first_open_color += sizes[first_open_color..].iter().take_while(|&&size| size >= capacity).count();
        let is_free = |&color: &usize| sizes[color] < capacity && blocked_vertices[color] != vertex;
        colors[vertex] = (first_open_color..color_count).find(is_free).expect("some color is unused");
        sizes[colors[vertex]] += 1;
    }
    colors
}

/// Returns the largest color in `colors` plus one.
pub fn compute_span(colors: &[usize]) -> usize {
    colors.iter().max().map_or(0, |last| last + 1)
}
