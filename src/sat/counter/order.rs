//! A static decision order that decomposes the formula early (Korhonen and Järvisalo, CP 2021).
//!
//! Eliminating a vertex of the primal graph makes its neighbors a clique. Decisions in reverse elimination order reach
//! at most 2^w distinct components for a variable that had degree w when it was eliminated.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use crate::Stop;
use crate::formula::Lit;
use crate::limits::LimitPoller;
use crate::sat::propagation::FlatLists;

/// Maximum width of an elimination order. A wider one is useless, however much propagation prunes.
const MAX_WIDTH: usize = 120;
/// An order is also rejected unless the variable count is at least this many times its width.
const MIN_VARIABLES_PER_WIDTH: usize = 3;
/// The step limit of one elimination heuristic, about 0.1 s.
const MAX_STEPS: usize = 50_000_000;
const MAX_STEPS_PER_VARIABLE: usize = 100;

/// Selects the next variable to eliminate.
#[derive(Clone, Copy)]
enum Heuristic {
    MinDegree,
    MinFill,
    /// The highest index first. Encodings number their variables row by row, which suits a grid.
    ReverseIndex,
}

struct EliminationOrder {
    ranks: Vec<u32>,
    /// The sum over the variables of 2^(w/2): propagation rules out many of the 2^w cases.
    cost: f64,
    width: usize,
}

/// The rank of each variable in the cheapest elimination order found, if its width is small. Projected variables rank
/// highest.
pub(super) fn compute_ranks(
    clauses: &FlatLists<Lit>,
    is_projected: &[bool],
    poller: &mut LimitPoller,
) -> Result<Option<Vec<u32>>, Stop> {
    let pair_count: usize = clauses.iter().map(|clause| clause.len().pow(2)).sum();
    if clauses.iter().any(|clause| clause.len() > MAX_WIDTH) || pair_count > MAX_STEPS {
        return Ok(None);
    }
    let edges = || clauses.iter().flat_map(|clause| clause.iter().cartesian_product(clause)).filter(|(a, b)| a != b);
    let entries = || edges().map(|(a, b)| (a.var().index(), b.var().index() as u32));
    let mut multigraph = FlatLists::from_entries(is_projected.len(), 0, entries, poller)?;
    let mut graph = FlatLists::default();
    for var in 0..multigraph.len() {
        poller.advance(1 + multigraph[var].len() as u64)?;
        multigraph[var].sort_unstable();
        graph.push(multigraph[var].iter().copied().dedup());
    }
    let mut best: Option<EliminationOrder> = None;
    for heuristic in [Heuristic::MinDegree, Heuristic::ReverseIndex, Heuristic::MinFill] {
        // At this width the search is linear already, and the first order is the best balanced.
        if best.as_ref().is_some_and(|order| order.width <= 4) {
            break;
        }
        let cost_cutoff = best.as_ref().map_or(f64::INFINITY, |order| order.cost);
        best = find_elimination_order(&graph, is_projected, heuristic, cost_cutoff, poller)?.or(best);
    }
    let used_count = graph.iter().filter(|neighbors| !neighbors.is_empty()).count();
    Ok(best.filter(|order| order.width * MIN_VARIABLES_PER_WIDTH <= used_count).map(|order| order.ranks))
}

fn find_elimination_order(
    graph: &FlatLists<u32>,
    is_projected: &[bool],
    heuristic: Heuristic,
    cost_cutoff: f64,
    poller: &mut LimitPoller,
) -> Result<Option<EliminationOrder>, Stop> {
    let variable_count = graph.len();
    let mut graph = EliminationGraph {
        neighbors: graph.iter().map(<[u32]>::to_vec).collect(),
        marked: vec![false; variable_count],
        steps: 0,
    };
    // Ties go to the lowest subtree, which keeps the elimination tree of a long chain shallow.
    let mut heights = vec![0u32; variable_count];
    let priority = |graph: &mut EliminationGraph, var: usize, height: u32| {
        let score = match heuristic {
            Heuristic::MinDegree => graph.neighbors[var].len().max(2),
            Heuristic::MinFill => graph.count_fill_edges(var),
            Heuristic::ReverseIndex => variable_count - var,
        };
        Reverse((is_projected[var], score as u32, height, var as u32))
    };
    let max_steps = MAX_STEPS + MAX_STEPS_PER_VARIABLE * variable_count;
    let mut priorities = Vec::with_capacity(variable_count);
    for var in 0..variable_count {
        priorities.push(Some(priority(&mut graph, var, 0)));
        poller.advance(1 + graph.neighbors[var].len() as u64)?;
        if graph.steps > max_steps {
            return Ok(None);
        }
    }
    let mut heap: BinaryHeap<_> = priorities.iter().flatten().copied().collect();
    let mut order = EliminationOrder { ranks: vec![0; variable_count], cost: 0.0, width: 0 };
    let mut rank = 0;
    while let Some(entry @ Reverse((.., var))) = heap.pop() {
        let var = var as usize;
        if priorities[var].take_if(|latest| *latest == entry).is_none() {
            continue;
        }
        let width = graph.neighbors[var].len();
        order.cost += (width as f64 / 2.0).exp2();
        if width > MAX_WIDTH || order.cost >= cost_cutoff || graph.steps > max_steps {
            return Ok(None);
        }
        poller.advance(1 + (width * width) as u64)?;
        (order.ranks[var], order.width) = (rank, order.width.max(width));
        rank += 1;
        for neighbor in graph.eliminate_vertex(var).into_iter().map(|neighbor| neighbor as usize) {
            heights[neighbor] = heights[neighbor].max(heights[var] + 1);
            let entry = priority(&mut graph, neighbor, heights[neighbor]);
            priorities[neighbor] = Some(entry);
            heap.push(entry);
        }
    }
    Ok(Some(order))
}

/// The primal graph of the variables that are not yet eliminated.
struct EliminationGraph {
    neighbors: Vec<Vec<u32>>,
    /// All false between calls.
    marked: Vec<bool>,
    steps: usize,
}

impl EliminationGraph {
    fn mark_neighbors(&mut self, var: usize, marked: bool) {
        self.neighbors[var].iter().for_each(|&neighbor| self.marked[neighbor as usize] = marked);
        self.steps += self.neighbors[var].len();
    }

    /// Twice the number of edges that eliminating `var` would add.
    fn count_fill_edges(&mut self, var: usize) -> usize {
        let degree = self.neighbors[var].len();
        if degree > MAX_WIDTH {
            return MAX_WIDTH * MAX_WIDTH + degree;
        }
        self.mark_neighbors(var, true);
        let mut existing_count = 0;
        for list in self.neighbors[var].iter().map(|&neighbor| &self.neighbors[neighbor as usize]) {
            existing_count += list.iter().filter(|&&other| self.marked[other as usize]).count();
            self.steps += list.len();
        }
        self.mark_neighbors(var, false);
        degree * degree - degree - existing_count
    }

    /// Removes `var`, makes its neighbors a clique and returns them.
    fn eliminate_vertex(&mut self, var: usize) -> Vec<u32> {
        let neighbors = std::mem::take(&mut self.neighbors[var]);
        for &neighbor in &neighbors {
            let index = neighbor as usize;
            self.neighbors[index].retain(|&other| other as usize != var);
            self.mark_neighbors(index, true);
            self.neighbors[index]
                .extend(neighbors.iter().filter(|&&other| other != neighbor && !self.marked[other as usize]));
            self.mark_neighbors(index, false);
        }
        neighbors
    }
}
