//! Reduces precoloring extension to plain coloring.
//!
//! The vertices of each precolor are contracted into one *anchor*, and the anchors form a clique. Up to a permutation
//! of the colors, the colorings of that graph are the extensions of the precoloring.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use reductio_encodings::graph::UNCOLORED;

use super::compute_span;
use crate::Graph;

/// A graph whose precolored vertices are contracted. Without precolors it is the original graph.
pub struct PrecolorContraction<'a> {
    /// The contracted graph, whose first vertices are the anchors.
    pub graph: Cow<'a, Graph>,
    /// The precolor of each anchor, ascending.
    anchor_colors: Vec<usize>,
    /// For each original vertex, its contracted vertex.
    images: Vec<usize>,
}

impl<'a> PrecolorContraction<'a> {
    /// Contracts `original`. No two adjacent vertices may have the same color in `precolors`.
    pub fn new(original: &'a Graph, precolors: &BTreeMap<usize, usize>) -> Self {
        if precolors.is_empty() {
            return Self { graph: Cow::Borrowed(original), anchor_colors: Vec::new(), images: Vec::new() };
        }
        let anchor_colors = precolors.values().copied().sorted().dedup().collect_vec();
        let mut vertex_count = anchor_colors.len();
        let assign_image = |vertex| match precolors.get(&vertex) {
            Some(color) => anchor_colors.partition_point(|other| other < color),
            None => {
                vertex_count += 1;
                vertex_count - 1
            }
        };
        let images = (0..original.len()).map(assign_image).collect_vec();
        let edges = original.edges().map(|(u, v)| (images[u] as u32, images[v] as u32));
        let clique = (0..anchor_colors.len() as u32).flat_map(|u| (0..u).map(move |v| (u, v)));
        let graph = Graph::new(vertex_count, &edges.chain(clique).collect_vec(), false);
        Self { graph: Cow::Owned(graph), anchor_colors, images }
    }

    /// Converts a proper coloring of the contracted graph to one of the original graph with the precolors. The other
    /// color classes get the smallest remaining colors.
    pub fn expand(&self, coloring: Vec<usize>) -> Vec<usize> {
        if self.images.is_empty() {
            return coloring;
        }
        let mut renamed = vec![UNCOLORED; compute_span(&coloring)];
        coloring.iter().zip(&self.anchor_colors).for_each(|(&color, &precolor)| renamed[color] = precolor);
        let remaining_colors = (0..).filter(|color| self.anchor_colors.binary_search(color).is_err());
        renamed.iter_mut().filter(|color| **color == UNCOLORED).zip(remaining_colors).for_each(|(old, new)| *old = new);
        self.images.iter().map(|&image| renamed[coloring[image]]).collect()
    }

    /// Converts a coloring of the original graph with the precolors to one of the contracted graph.
    pub fn contract(&self, coloring: Vec<usize>) -> Vec<usize> {
        if self.images.is_empty() {
            return coloring;
        }
        let mut contracted = vec![UNCOLORED; self.graph.len()];
        self.images.iter().zip(coloring).for_each(|(&image, color)| contracted[image] = color);
        contracted
    }
}
