//! The output of a graph generator.

use crate::Graph;
use crate::graph::builder::GraphInput;
use crate::graph::geometry::Geometry;

/// An undirected, unweighted edge list.
pub(in crate::graph) struct GeneratedGraph {
    pub vertex_count: usize,
    /// Empty if the vertices are numbered from 1.
    pub names: Vec<String>,
    pub edges: Vec<(u32, u32)>,
    pub geometry: Geometry,
}

impl GeneratedGraph {
    pub(crate) fn new(vertex_count: usize, edges: Vec<(u32, u32)>, geometry: Geometry) -> Self {
        Self { vertex_count, names: Vec::new(), edges, geometry }
    }

    pub(crate) fn from_names(names: Vec<String>, edges: Vec<(u32, u32)>, geometry: Geometry) -> Self {
        Self { vertex_count: names.len(), names, edges, geometry }
    }

    /// Builds the graph. If `directed`, each edge becomes two arcs.
    pub(crate) fn build(mut self, directed: bool) -> GraphInput {
        if directed {
            self.edges = self.edges.iter().flat_map(|&(u, v)| [(u, v), (v, u)]).collect();
        }
        let mut graph = Graph::new(self.vertex_count, &self.edges, directed);
        if !self.names.is_empty() {
            graph = graph.with_names(self.names);
        }
        GraphInput { graph, scale: 0, fixed_edges: Vec::new(), geometry: self.geometry, vertex_weights: Vec::new() }
    }
}
