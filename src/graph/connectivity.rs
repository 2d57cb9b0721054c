//! Connected components, bipartition and reachability.

use reductio_encodings::graph::Bfs;

use crate::{Graph, Limits, Stop};

/// A breadth-first spanning forest of an undirected graph.
pub struct BfsForest {
    /// The smallest vertex of each component.
    pub roots: Vec<usize>,
    /// Whether each vertex has odd depth. In a bipartite graph this is a bipartition.
    pub has_odd_depth: Vec<bool>,
}

impl BfsForest {
    /// Searches from each unreached vertex, in ascending order.
    pub fn new(graph: &Graph, limits: &Limits) -> Result<Self, Stop> {
        let (mut bfs, mut roots, mut poller) = (Bfs::new(graph.len()), Vec::new(), limits.new_poller());
        for root in 0..graph.len() {
            roots.extend(bfs.push_root(root).then_some(root));
            while let Some(vertex) = bfs.pop() {
                poller.tick()?;
                bfs.extend(graph.neighbors(vertex));
            }
        }
        Ok(Self { roots, has_odd_depth: bfs.compute_depths().into_iter().map(|depth| depth % 2 == 1).collect() })
    }
}

/// Returns the vertices of each connected component of an undirected graph.
pub fn find_components(graph: &Graph, limits: &Limits) -> Result<Vec<Vec<usize>>, Stop> {
    let (mut bfs, mut components, mut poller) = (Bfs::new(graph.len()), Vec::new(), limits.new_poller());
    for root in 0..graph.len() {
        let component = bfs.visit_component(root, |vertex| graph.neighbors(vertex));
        poller.advance(1 + component.len() as u64)?;
        components.extend((!component.is_empty()).then(|| component.to_vec()));
    }
    Ok(components)
}

/// Runs a breadth-first search from `root` under `limits`. The graph may be directed.
pub fn search_from(graph: &Graph, root: usize, limits: &Limits) -> Result<Bfs, Stop> {
    let (mut bfs, mut poller) = (Bfs::new(graph.len()), limits.new_poller());
    bfs.push_root(root);
    while let Some(vertex) = bfs.pop() {
        poller.tick()?;
        bfs.extend(graph.neighbors(vertex));
    }
    Ok(bfs)
}

/// Returns the smallest vertex that is unreachable from `root`. The graph may be directed.
pub fn find_unreachable_vertex(graph: &Graph, root: usize, limits: &Limits) -> Result<Option<usize>, Stop> {
    let bfs = search_from(graph, root, limits)?;
    Ok((0..graph.len()).find(|&vertex| !bfs.is_reached(vertex)))
}
