//! An upper bound on the rest of a path from the blocks (biconnected components) of the unvisited subgraph.
//!
//! A path never reenters a block, so it gains at most the best chain of blocks. A vertex contributes half of its two
//! heaviest edges, or in a directed graph its heaviest incoming arc. In a bipartite block the path alternates between
//! the sides, which bounds its number of vertices.

use std::cmp::Reverse;

use reductio_encodings::graph::Bfs;

use crate::problems::paths::PathInstance;
use crate::problems::paths::backtrack::PartialPath;
use crate::problems::paths::guided::Lookahead;
use crate::{Graph, Value};

/// The state of a vertex in Hopcroft and Tarjan's depth-first search. Bounds are doubled to stay integral.
#[derive(Clone, Copy, Default)]
struct DfsState {
    /// A time from an earlier search means that the vertex is undiscovered.
    discovery_time: u64,
    /// The minimum discovery time among the neighbors of the subtree.
    low_link: u64,
    is_odd: bool,
    /// The weights of the two heaviest available edges, or incoming arcs.
    heaviest: [Value; 2],
    /// An upper bound on the gain after leaving the block at this vertex, or `None` if no allowed endpoint follows.
    exit_bound: Option<Value>,
}

#[derive(Clone)]
pub(super) struct BlockBound<'a> {
    /// The underlying undirected graph.
    undirected: &'a Graph,
    bfs: Bfs,
    states: Vec<DfsState>,
    clock: u64,
    /// The depth-first stack: each vertex with its unexplored arcs.
    stack: Vec<(usize, std::ops::Range<usize>)>,
    /// The vertices whose block is not complete.
    pending: Vec<usize>,
}

impl<'a> BlockBound<'a> {
    pub(super) fn new(undirected: &'a Graph) -> Self {
        let states = vec![DfsState::default(); undirected.len()];
        Self { undirected, bfs: Bfs::new(undirected.len()), states, clock: 0, stack: Vec::new(), pending: Vec::new() }
    }

    /// An upper bound on the weight of a path from `last`, or `None` if no allowed endpoint is reachable.
    fn compute_bound(&mut self, path: &PartialPath, last: usize) -> Option<Value> {
        let graph = path.graph();
        if graph.is_directed() {
            self.bfs.run(last, |vertex| graph.neighbors(vertex).filter(|&head| path.is_unvisited(head)));
        }
        let start_time = self.clock;
        let mut is_bipartite = true;
        self.discover_vertex(path, last, false);
        while let Some((vertex, arcs)) = self.stack.last_mut() {
            let vertex = *vertex;
            let Some(arc) = arcs.next() else {
                self.finish_vertex(graph, is_bipartite);
                continue;
            };
            let other = self.undirected.head(arc);
            let is_available = if graph.is_directed() { self.bfs.is_reached(other) } else { path.is_unvisited(other) };
            if !is_available && other != last {
                continue;
            }
            let incoming = if graph.is_directed() { graph.find_arc(other, vertex) } else { Some(arc) };
            let (weight, DfsState { discovery_time, is_odd, .. }) =
                (incoming.map_or(0, |arc| graph.weight(arc)), self.states[other]);
            let state = &mut self.states[vertex];
            state.heaviest = [state.heaviest[0].max(weight), state.heaviest[0].min(weight).max(state.heaviest[1])];
            if discovery_time > start_time {
                state.low_link = state.low_link.min(discovery_time);
                is_bipartite &= state.is_odd != is_odd;
            } else {
                let is_odd = !state.is_odd;
                self.discover_vertex(path, other, is_odd);
            }
        }
        self.pending.clear();
        let DfsState { heaviest, exit_bound, .. } = self.states[last];
        Some((exit_bound? + if graph.is_directed() { 0 } else { heaviest[0] }) / 2)
    }

    fn discover_vertex(&mut self, path: &PartialPath, vertex: usize, is_odd: bool) {
        self.clock += 1;
        let exit_bound = path.instance.can_end(vertex).then_some(0);
        self.states[vertex] =
            DfsState { discovery_time: self.clock, low_link: self.clock, is_odd, heaviest: [0; 2], exit_bound };
        self.stack.push((vertex, self.undirected.arcs_from(vertex)));
        self.pending.push(vertex);
    }

    /// Pops the top of the stack. If that completes a block, updates the exit bound of its cut vertex.
    fn finish_vertex(&mut self, graph: &Graph, is_bipartite: bool) {
        let (Some((vertex, _)), Some(&(cut_vertex, _))) = (self.stack.pop(), self.stack.last()) else { return };
        let (low_link, DfsState { discovery_time, is_odd, .. }) =
            (self.states[vertex].low_link, self.states[cut_vertex]);
        self.states[cut_vertex].low_link = self.states[cut_vertex].low_link.min(low_link);
        if low_link < discovery_time {
            return;
        }
        let first = self.pending.iter().rposition(|&member| member == vertex).unwrap_or(0);
        let (mut total_contribution, mut max_contribution) = (0, 0);
        // For the side of the cut vertex and for the other side: the number of members, and the best exit bound.
        let (mut sizes, mut exit_bounds): ([Value; 2], [Option<Value>; 2]) = Default::default();
        for member in self.pending.drain(first..) {
            let state = &self.states[member];
            let contribution = state.heaviest[0] + state.heaviest[usize::from(!graph.is_directed())];
            (total_contribution, max_contribution) =
                (total_contribution + contribution, contribution.max(max_contribution));
            let side = usize::from(state.is_odd != is_odd);
            (sizes[side], exit_bounds[side]) = (sizes[side] + 1, exit_bounds[side].max(state.exit_bound));
        }
        let step_counts = [2 * sizes[0].min(sizes[1]), 2 * (sizes[0] + 1).min(sizes[1]) - 1];
        for (exit, step_count) in exit_bounds.into_iter().zip(step_counts) {
            let block_bound =
                if is_bipartite { total_contribution.min(step_count * max_contribution) } else { total_contribution };
            let exit_bound = &mut self.states[cut_vertex].exit_bound;
            *exit_bound = exit.map(|exit| block_bound + exit).max(*exit_bound);
        }
    }
}

/// The sort key of `choice`: the required last vertex last, then heavy arcs first, then the fewest unvisited
/// neighbors (Warnsdorff's rule).
pub(super) fn rank_choice(
    path: &PartialPath,
    choice: usize,
    count_unvisited: impl Fn(usize) -> usize,
) -> (bool, Reverse<Value>, usize) {
    let vertex = path.get_next_vertex(choice);
    (Some(vertex) == path.instance.to, Reverse(path.get_choice_weight(choice)), count_unvisited(vertex))
}

impl Lookahead for BlockBound<'_> {
    fn refine_choices(&mut self, path: &PartialPath, choices: &mut Vec<usize>) -> Option<Value> {
        let count_unvisited = |vertex| path.graph().neighbors(vertex).filter(|&next| path.is_unvisited(next)).count();
        choices.sort_by_cached_key(|&choice| rank_choice(path, choice, count_unvisited));
        let last = path.last_vertex()?;
        if choices.is_empty() {
            return Some(0);
        }
        let bound = self.compute_bound(path, last);
        if bound.is_none() {
            choices.clear();
        }
        bound
    }
}
