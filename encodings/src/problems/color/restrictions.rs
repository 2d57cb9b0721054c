//! The side constraints of `color` and `gold`: precolored vertices, and a capacity for each color.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::graph::UNCOLORED;
use crate::{Graph, Violation, require};

/// Constraints on a coloring besides that neighbors differ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColorRestrictions {
    /// The required zero-based color of some vertices.
    pub precolors: BTreeMap<usize, usize>,
    /// The maximum number of vertices of any one color.
    pub max_per_color: Option<usize>,
}

impl ColorRestrictions {
    /// Whether there is no restriction.
    pub fn is_empty(&self) -> bool {
        self.precolors.is_empty() && self.max_per_color.is_none()
    }

    /// Whether `vertex` may have `color`, by its precolor.
    #[inline]
    pub fn allows_color(&self, vertex: usize, color: usize) -> bool {
        self.precolors.get(&vertex).is_none_or(|&precolor| precolor == color)
    }

    /// The largest precolor plus one. The colors from this one on are interchangeable.
    pub fn get_precolor_span(&self) -> usize {
        self.precolors.values().max().map_or(0, |last| last + 1)
    }

    /// The partial coloring of `vertex_count` vertices in which only the precolored ones have a color.
    pub fn to_partial_coloring(&self, vertex_count: usize) -> Vec<usize> {
        let mut colors = vec![UNCOLORED; vertex_count];
        self.precolors.iter().for_each(|(&vertex, &color)| colors[vertex] = color);
        colors
    }

    /// The restrictions of the subgraph whose vertex `i` is `vertices[i]`.
    pub fn restrict_to(&self, vertices: &[usize]) -> Self {
        let precolors = (0..).zip(vertices).filter_map(|(index, vertex)| Some((index, *self.precolors.get(vertex)?)));
        Self { precolors: precolors.collect(), max_per_color: self.max_per_color }
    }

    /// Checks `colors`, which has an entry for each vertex of `graph`. `format_color` names a color in a message.
    pub(in crate::problems) fn verify(
        &self,
        graph: &Graph,
        colors: &[usize],
        format_color: impl Fn(usize) -> String,
    ) -> Result<(), Violation> {
        for (&vertex, &precolor) in &self.precolors {
            require!(
                colors[vertex] == precolor,
                "{} is precolored {}, but has {}",
                graph.name(vertex),
                format_color(precolor),
                format_color(colors[vertex])
            );
        }
        let Some(max_count) = self.max_per_color else { return Ok(()) };
        for (count, &color) in colors.iter().sorted_unstable().dedup_with_count() {
            require!(count <= max_count, "{} is used {count} times, but the limit is {max_count}", format_color(color));
        }
        Ok(())
    }
}
