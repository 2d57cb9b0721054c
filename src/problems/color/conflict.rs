//! Certificates that no coloring exists: an oversized clique, or restrictions that contradict each other.

use itertools::Itertools;
use reductio_encodings::problems::color::ColorRestrictions;

use super::classes::quote_name;
use crate::graph::clique;
use crate::limits::Limits;
use crate::{Graph, Stop};

/// Steps of the clique search, beyond those that search a sparse graph exhaustively: a few milliseconds.
const CLIQUE_EFFORT: u64 = 1_000_000;
/// The maximum number of vertices that a message lists.
const MAX_LISTED_VERTICES: usize = 20;

/// Describes a clique of `color_count + 1` vertices, if a short search finds one. `noun` is the plural for vertices.
pub(in crate::problems) fn find_oversized_clique(
    graph: &Graph,
    color_count: usize,
    noun: &str,
    limits: &Limits,
) -> Result<Option<String>, Stop> {
    let clique = clique::find_largest(graph, color_count + 1, CLIQUE_EFFORT, limits)?;
    Ok(clique.get(..=color_count).map(|clique| describe_clique(graph, clique, noun)))
}

/// Lists the vertices of `clique`. `noun` is the plural for vertices.
pub(super) fn describe_clique(graph: &Graph, clique: &[usize], noun: &str) -> String {
    let names =
        clique.iter().sorted().take(MAX_LISTED_VERTICES).map(|&vertex| quote_name(graph.name(vertex))).join(", ");
    let ellipsis = if clique.len() > MAX_LISTED_VERTICES { ", …" } else { "" };
    format!("{} {noun} are pairwise adjacent: {names}{ellipsis}", clique.len())
}

/// Describes why `restrictions` exclude every coloring with `color_count` colors, if that is directly visible. With
/// unlimited colors it always is. `noun` is the plural for vertices.
pub(in crate::problems) fn find_restriction_conflict(
    graph: &Graph,
    restrictions: &ColorRestrictions,
    color_count: Option<usize>,
    noun: &str,
) -> Option<String> {
    let format_name = |vertex| quote_name(graph.name(vertex));
    for (&vertex, color) in &restrictions.precolors {
        if color_count.is_some_and(|count| *color >= count) {
            return Some(format!("the precolor of {} is above the last color", format_name(vertex)));
        }
        if let Some(other) = graph.neighbors(vertex).find(|other| restrictions.precolors.get(other) == Some(color)) {
            return Some(format!(
                "the neighbors {} and {} have the same precolor",
                format_name(vertex),
                format_name(other)
            ));
        }
    }
    let capacity = restrictions.max_per_color?;
    if let Some(count) = restrictions.precolors.values().counts().into_values().max().filter(|&count| count > capacity)
    {
        return Some(format!("{count} {noun} have the same precolor, but the limit for a color is {capacity}"));
    }
    let total_capacity = color_count.unwrap_or(usize::MAX).saturating_mul(capacity);
    (total_capacity < graph.len()).then(|| {
        format!("with at most {capacity} of each color, only {total_capacity} of {} {noun} get one", graph.len())
    })
}
