//! Maximum cliques, by branch and bound with a coloring bound (Tomita and Seki, DMTCS 2003).
//!
//! Each clique is searched among the later neighbors of its first vertex in a [degeneracy
//! order](compute_degeneracy_order), so a sparse graph needs only small bit matrices.

mod bit_matrix;
mod degeneracy;

use bit_matrix::BitMatrix;
pub use degeneracy::compute_degeneracy_order;

use crate::limits::LimitPoller;
use crate::{Graph, Limits, Stop};

/// Returns the largest clique found in about `effort` steps beyond one pass over the graph. The search stops early at a
/// clique of `target_size` vertices.
pub fn find_largest(graph: &Graph, target_size: usize, effort: u64, limits: &Limits) -> Result<Vec<usize>, Stop> {
    let order = compute_degeneracy_order(graph, limits)?;
    let mut best = Vec::new();
    if improve_clique(graph, &order, &mut best, target_size, effort, limits)? {
        return Ok(best);
    }
    // In a nearly complete graph the search spends its effort on growing the clique by one vertex at a time.
    let mut greedy: Vec<usize> = Vec::new();
    for &vertex in order.iter().rev() {
        if greedy.iter().all(|&member| graph.find_arc(vertex, member).is_some()) {
            greedy.push(vertex);
        }
    }
    if greedy.len() <= best.len() {
        return Ok(best);
    } else if greedy.len() < target_size {
        improve_clique(graph, &order, &mut greedy, target_size, effort, limits)?;
    }
    Ok(greedy)
}

/// Replaces `best` by larger cliques for about `effort` steps. Returns whether it is maximum or has `target_size`
/// vertices. `order` is the degeneracy order.
pub fn improve_clique(
    graph: &Graph,
    order: &[usize],
    best: &mut Vec<usize>,
    target_size: usize,
    effort: u64,
    limits: &Limits,
) -> Result<bool, Stop> {
    search_cliques(graph, order, best.len() + 1, effort, limits, &mut |clique| {
        *best = clique.to_vec();
        (clique.len() < target_size).then_some(clique.len() + 1)
    })
}

/// Returns up to `max_count` maximal cliques of at least `min_size` vertices, in about `effort` steps.
pub fn find_maximal(
    graph: &Graph,
    min_size: usize,
    max_count: usize,
    effort: u64,
    limits: &Limits,
) -> Result<Vec<Vec<usize>>, Stop> {
    let mut cliques = Vec::new();
    search_cliques(graph, &compute_degeneracy_order(graph, limits)?, min_size, effort, limits, &mut |clique| {
        cliques.push(clique.to_vec());
        (cliques.len() < max_count).then_some(min_size)
    })?;
    Ok(cliques)
}

/// Receives a clique, and returns the minimum size of further cliques, or `None` to stop the search.
type CliqueVisitor<'a> = &'a mut dyn FnMut(&[usize]) -> Option<usize>;

/// Steps added to the effort for each arc, which suffice to search a sparse graph exhaustively.
const STEPS_PER_ARC: u64 = 8;

/// Returns whether the search ended before its effort did.
fn search_cliques(
    graph: &Graph,
    order: &[usize],
    min_size: usize,
    effort: u64,
    limits: &Limits,
    visit: CliqueVisitor,
) -> Result<bool, Stop> {
    let effort = effort + STEPS_PER_ARC * (graph.arc_count() + graph.len()) as u64;
    let mut search = CliqueSearch { min_size, effort, poller: limits.new_poller(), visit };
    // The densest subgraph comes last in the order, and most likely contains the maximum clique.
    let mut later_neighbors: Vec<Vec<u32>> = vec![Vec::new(); graph.len()];
    let mut local_index = vec![usize::MAX; graph.len()];
    for &first in order.iter().rev() {
        search.poller.tick()?;
        let neighbors: Vec<usize> = later_neighbors[first].iter().map(|&vertex| vertex as usize).collect();
        // Only the lists of unprocessed vertices are extended.
        local_index[first] = neighbors.len();
        graph
            .neighbors(first)
            .filter(|&v| local_index[v] == usize::MAX)
            .for_each(|v| later_neighbors[v].push(first as u32));
        if neighbors.len() + 1 < search.min_size {
            continue;
        }
        let mut adjacent = BitMatrix::new(neighbors.len());
        neighbors.iter().enumerate().for_each(|(index, &vertex)| local_index[vertex] = index);
        for (index, &vertex) in neighbors.iter().enumerate() {
            search.charge_steps(later_neighbors[vertex].len() / 8)?;
            let others = later_neighbors[vertex].iter().map(|&other| (other as usize, local_index[other as usize]));
            for (_, other) in others.filter(|&(other, index)| neighbors.get(index) == Some(&other)) {
                adjacent.add_edge(index, other);
            }
        }
        if !search.search_neighborhood(first, &neighbors, &adjacent)? {
            break;
        }
    }
    Ok(search.effort > 0)
}

struct CliqueSearch<'a> {
    min_size: usize,
    effort: u64,
    poller: LimitPoller,
    visit: CliqueVisitor<'a>,
}

/// A node of the search tree. `candidates` is the set of vertices that can extend the current clique.
struct Node {
    candidates: Vec<u64>,
    /// A stack of branching vertices, each with an upper bound on the vertices that it and those below it can add.
    branches: Vec<(usize, usize)>,
}

impl CliqueSearch<'_> {
    fn charge_steps(&mut self, steps: usize) -> Result<(), Stop> {
        self.effort = self.effort.saturating_sub(steps as u64);
        self.poller.advance(steps as u64)
    }

    /// Visits the cliques of `first` and a subset of `neighbors`. Returns whether the search continues.
    fn search_neighborhood(&mut self, first: usize, neighbors: &[usize], adjacent: &BitMatrix) -> Result<bool, Stop> {
        let (mut clique, mut stack) = (vec![first], Vec::new());
        let mut candidates = adjacent.build_full_set();
        loop {
            if clique.len() >= self.min_size && candidates.iter().all(|&word| word == 0) {
                let Some(min_size) = (self.visit)(&clique) else { return Ok(false) };
                self.min_size = min_size;
            }
            stack.push(self.expand_node(candidates, adjacent, self.min_size.saturating_sub(clique.len()))?);
            candidates = loop {
                let Some(node) = stack.last_mut().filter(|_| self.effort > 0) else { return Ok(self.effort > 0) };
                if let Some((next, _)) = node.branches.pop().filter(|&(_, bound)| clique.len() + bound >= self.min_size)
                {
                    clique.push(neighbors[next]);
                    node.candidates[next / 64] ^= 1 << (next % 64);
                    break node
                        .candidates
                        .iter()
                        .zip(adjacent.row(next))
                        .map(|(candidates, row)| candidates & row)
                        .collect();
                }
                stack.pop();
                clique.pop();
            };
        }
    }

    /// Colors `candidates` greedily. A clique has at most one vertex of each color.
    fn expand_node(&mut self, candidates: Vec<u64>, adjacent: &BitMatrix, missing_count: usize) -> Result<Node, Stop> {
        let (mut uncolored, mut available, mut branches) = (candidates.clone(), candidates.clone(), Vec::new());
        let mut color_count = 0;
        while uncolored.iter().any(|&word| word != 0) {
            color_count += 1;
            available.copy_from_slice(&uncolored);
            while let Some(vertex) = BitMatrix::find_first(&available) {
                uncolored[vertex / 64] ^= 1 << (vertex % 64);
                available[vertex / 64] ^= 1 << (vertex % 64);
                available.iter_mut().zip(adjacent.row(vertex)).for_each(|(word, row)| *word &= !row);
                branches.extend((color_count >= missing_count).then_some((vertex, color_count)));
            }
        }
        self.charge_steps(candidates.iter().map(|word| word.count_ones() as usize).sum())?;
        Ok(Node { candidates, branches })
    }
}
