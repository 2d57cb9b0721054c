//! Alternating paths, and the construction of a 2-factor by augmenting along them.
//!
//! A deficient vertex (degree below 2) adds an edge to a neighbor. A saturated neighbor removes the edge to one of its
//! mates, which becomes deficient in turn.

use itertools::Itertools;

use super::two_factor::TwoFactor;
use crate::limits::LimitPoller;
use crate::{Graph, Limits, Stop};

/// Maximum number of searches for one augmenting path. In a random cubic graph, about half of them fail.
const MAX_AUGMENT_ATTEMPTS: usize = 20;

/// A vertex that becomes deficient when `former_mate` replaces their edge by an edge to the parent node.
#[derive(Clone, Copy)]
struct TreeNode {
    vertex: u32,
    former_mate: u32,
    parent: u32,
}

/// A breadth-first tree of alternating paths. It contains each vertex at most once, so each path is simple.
pub(super) struct AlternatingTree<'a> {
    graph: &'a Graph,
    nodes: Vec<TreeNode>,
    /// The number of nodes whose children have been added.
    expanded_count: usize,
    /// The number of nodes that [`AlternatingTree::find_next`] has returned.
    returned_count: usize,
    in_tree: Vec<bool>,
    poller: LimitPoller,
    /// The number of edges examined, accumulated across resets.
    pub step_count: u64,
}

impl<'a> AlternatingTree<'a> {
    pub(super) fn new(graph: &'a Graph, limits: &Limits) -> Self {
        let in_tree = vec![false; graph.len()];
        Self {
            graph,
            nodes: Vec::new(),
            expanded_count: 0,
            returned_count: 0,
            in_tree,
            poller: limits.new_poller(),
            step_count: 0,
        }
    }

    /// Restarts from `root` and excludes `former_mate`, which may equal `root`, from the tree.
    pub(super) fn reset(&mut self, root: usize, former_mate: usize) {
        for node in self.nodes.drain(..) {
            self.in_tree[node.vertex as usize] = false;
            self.in_tree[node.former_mate as usize] = false;
        }
        (self.expanded_count, self.returned_count) = (0, 0);
        self.add_node(root, former_mate, 0);
    }

    fn add_node(&mut self, vertex: usize, former_mate: usize, parent: usize) {
        (self.in_tree[vertex], self.in_tree[former_mate]) = (true, true);
        self.nodes.push(TreeNode { vertex: vertex as u32, former_mate: former_mate as u32, parent: parent as u32 });
    }

    /// The next vertex that an alternating path makes deficient. `rotation` varies the order of the neighbors.
    pub(super) fn find_next(&mut self, factor: &TwoFactor, rotation: usize) -> Result<Option<usize>, Stop> {
        while self.returned_count == self.nodes.len() {
            let Some(node) = self.nodes.get(self.expanded_count) else { return Ok(None) };
            let vertex = node.vertex as usize;
            let neighbors = self.graph.adjacency_list(vertex);
            let (prefix, suffix) = neighbors.split_at(rotation % neighbors.len().max(1));
            for neighbor in suffix.iter().chain(prefix).map(|&neighbor| neighbor as usize) {
                if !self.in_tree[neighbor] && !factor.contains_edge(vertex, neighbor) {
                    for mate in factor.iter_mates(neighbor) {
                        if !self.in_tree[mate] && self.graph.degree(mate) > 2 {
                            self.add_node(mate, neighbor, self.expanded_count);
                        }
                    }
                }
            }
            self.expanded_count += 1;
            self.step_count += 1 + neighbors.len() as u64;
            self.poller.advance(1 + neighbors.len() as u64 / 8)?;
        }
        self.returned_count += 1;
        Ok(Some(self.nodes[self.returned_count - 1].vertex as usize))
    }

    /// The removed edges of the path to the last returned vertex, from that vertex back to the root, each as
    /// (deficient vertex, former mate). The path adds an edge from each former mate to the next deficient vertex.
    pub(super) fn collect_removed_edges(&self) -> Vec<(usize, usize)> {
        let ancestors = std::iter::successors(Some(self.returned_count - 1), |&index| {
            (index > 0).then(|| self.nodes[index].parent as usize)
        });
        ancestors.map(|index| (self.nodes[index].vertex as usize, self.nodes[index].former_mate as usize)).collect()
    }
}

/// Returns a 2-factor, or else the deficient vertices of the failed search tree.
///
/// In a bipartite graph, it fails only if no 2-factor exists. In other graphs a search can miss an augmenting path
/// because it does not contract blossoms, so it restarts from the end of the longest alternating path.
pub(super) fn find_two_factor(graph: &Graph, limits: &Limits) -> Result<Result<TwoFactor, Vec<usize>>, Stop> {
    let mut factor = TwoFactor::from_edges(graph.len(), []);
    let mut tree = AlternatingTree::new(graph, limits);
    // The edges at a vertex of degree 2 are in every 2-factor, so they are added first and never removed.
    let (forced, unforced): (Vec<usize>, Vec<usize>) = (0..graph.len()).partition(|&vertex| graph.degree(vertex) <= 2);
    let find_partner = |factor: &TwoFactor, vertex: usize, excluded: Option<usize>| {
        let is_available = |other: usize| {
            !factor.is_saturated(other) && !factor.contains_edge(vertex, other) && Some(other) != excluded
        };
        graph.neighbors(vertex).find(|&other| is_available(other))
    };
    for &vertex in forced.iter().chain(&unforced) {
        tree.poller.tick()?;
        while !factor.is_saturated(vertex)
            && let Some(other) = find_partner(&factor, vertex, None)
        {
            factor.add_edge(vertex, other);
        }
    }
    for first in 0..graph.len() {
        while !factor.is_saturated(first) {
            let mut root = first;
            for attempt in 1.. {
                tree.reset(root, root);
                // The path can return to the root only if the root has degree 0.
                let excluded = factor.iter_mates(root).next().and(Some(root));
                let (mut deficient, mut neighbor) = (root, None);
                while neighbor.is_none()
                    && let Some(vertex) = tree.find_next(&factor, attempt)?
                {
                    (deficient, neighbor) = (vertex, find_partner(&factor, vertex, excluded));
                }
                if neighbor.is_none() && attempt == MAX_AUGMENT_ATTEMPTS {
                    return Ok(Err(tree.nodes.iter().map(|node| node.vertex as usize).collect()));
                }
                let removed_edges = tree.collect_removed_edges();
                for &(deficient, former_mate) in &removed_edges[..removed_edges.len() - 1] {
                    factor.remove_edge(deficient, former_mate);
                }
                for (&(_, former_mate), &(deficient, _)) in removed_edges.iter().tuple_windows() {
                    factor.add_edge(former_mate, deficient);
                }
                if let Some(neighbor) = neighbor {
                    factor.add_edge(deficient, neighbor);
                    break;
                }
                root = deficient;
            }
        }
    }
    Ok(Ok(factor))
}

/// Whether a vertex set needs more edges than its neighbors can accept, so that no fractional 2-factor exists.
///
/// The candidate set comes from the bipartite double cover. Its inequality is checked here, so the result does not
/// depend on the completeness of the search.
pub(super) fn violates_hall_condition(graph: &Graph, limits: &Limits) -> Result<bool, Stop> {
    let vertex_count = graph.len();
    let double_cover_edges = graph.arcs().map(|(tail, head)| (tail as u32, (vertex_count + head) as u32)).collect_vec();
    let Err(deficient_vertices) = find_two_factor(&Graph::new(2 * vertex_count, &double_cover_edges, false), limits)?
    else {
        return Ok(false);
    };
    let mut in_violator = (0..vertex_count).map(|vertex| graph.degree(vertex) <= 2).collect_vec();
    deficient_vertices.into_iter().for_each(|vertex| in_violator[vertex % vertex_count] = true);
    let get_capacity = |vertex: usize| graph.neighbors(vertex).filter(|&other| in_violator[other]).take(2).count();
    let demand = 2 * in_violator.iter().filter(|&&is_member| is_member).count();
    Ok((0..vertex_count).map(get_capacity).sum::<usize>() < demand)
}
