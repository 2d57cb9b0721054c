//! Cycle patching: merges the cycles of a 2-factor.
//!
//! 2-opt moves do nearly all the work on grids, knight graphs and dense graphs. Sparse graphs have few 4-cycles, so the
//! remaining merges use alternating cycles of any length.

use std::collections::VecDeque;

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::alternating::AlternatingTree;
use super::two_factor::TwoFactor;
use crate::{Graph, Limits, Stop};

/// Number of edges that the first search from a cycle may examine. Each failure doubles it.
const INITIAL_STEP_LIMIT: u64 = 256;

/// A cycle that is queued for merging.
struct QueuedCycle {
    member: usize,
    /// The cycle's id when it was queued. A cycle that changes gets a new id.
    id: u32,
    step_limit: u64,
}

/// An alternating cycle, given by its removed edges as in [`AlternatingTree::collect_removed_edges`]. It adds an edge
/// from the first deficient vertex to the last former mate.
type Exchange = Vec<(usize, usize)>;

/// Reusable state for patching the 2-factors of one graph.
pub(super) struct Patcher<'a> {
    graph: &'a Graph,
    limits: &'a Limits,
    tree: AlternatingTree<'a>,
    rng: Pcg64Mcg,
    /// For each vertex, the id of its cycle and its position on it.
    locations: Vec<(u32, u32)>,
    /// The length of each cycle, by id.
    lengths: Vec<usize>,
    queue: VecDeque<QueuedCycle>,
}

impl<'a> Patcher<'a> {
    pub(super) fn new(graph: &'a Graph, rng: Pcg64Mcg, limits: &'a Limits) -> Self {
        let (tree, locations) = (AlternatingTree::new(graph, limits), vec![(0, 0); graph.len()]);
        Self { graph, limits, tree, rng, locations, lengths: Vec::new(), queue: VecDeque::new() }
    }

    /// Merges cycles of the complete `factor` until one remains, or until about `max_stall_sweeps` steps per arc
    /// bring no improvement. Returns the vertices of each cycle.
    pub(super) fn patch_cycles(
        &mut self,
        factor: &mut TwoFactor,
        max_stall_sweeps: u64,
    ) -> Result<Vec<Vec<usize>>, Stop> {
        let mut poller = self.limits.new_poller();
        let merged = factor.merge_cycles(self.graph, &mut || poller.tick())?;
        let mut cycle_count = merged.len() as isize;
        if cycle_count == 1 {
            return Ok(merged);
        }
        self.lengths.clear();
        self.queue.clear();
        for members in merged.into_iter().sorted_by_key(Vec::len) {
            self.enqueue_cycle(factor, members[0], INITIAL_STEP_LIMIT);
        }
        let steps_per_sweep = self.graph.arc_count() as u64;
        let (mut min_cycle_count, mut last_improvement_step) = (cycle_count, self.tree.step_count);
        while cycle_count > 1
            && self.tree.step_count - last_improvement_step < max_stall_sweeps * steps_per_sweep
            && let Some(cycle) = self.queue.pop_front()
        {
            self.limits.check()?;
            // A merge involves two cycles, so it suffices to search from the smaller, which is cheaper.
            if self.locations[cycle.member].0 != cycle.id || 2 * self.lengths[cycle.id as usize] > self.graph.len() {
                continue;
            }
            let step_limit = (2 * cycle.step_limit).min(steps_per_sweep);
            // If a search at the maximum limit finds nothing better, accept a split to escape the local optimum.
            let is_stuck = cycle.step_limit >= steps_per_sweep;
            match self.find_exchange(factor, &cycle)?.filter(|&(gain, _)| gain >= 0 || is_stuck) {
                Some((gain, exchange)) => {
                    self.apply_exchange(factor, &exchange, if gain == 0 { step_limit } else { INITIAL_STEP_LIMIT });
                    cycle_count -= gain;
                }
                None => self.queue.push_back(QueuedCycle { step_limit, ..cycle }),
            }
            if cycle_count < min_cycle_count {
                (min_cycle_count, last_improvement_step) = (cycle_count, self.tree.step_count);
            }
        }
        Ok(factor.collect_cycles())
    }

    /// Assigns a new id to the cycle through `member`, and queues it.
    fn enqueue_cycle(&mut self, factor: &TwoFactor, member: usize, step_limit: u64) {
        let id = self.lengths.len() as u32;
        let mut length = 0;
        for vertex in factor.iter_cycle(member, None) {
            self.locations[vertex] = (id, length as u32);
            length += 1;
        }
        self.lengths.push(length);
        self.tree.step_count += length as u64;
        self.queue.push_back(QueuedCycle { member, id, step_limit });
    }

    /// The first improving exchange that removes a random edge of `cycle`, with its gain; otherwise a random exchange
    /// of maximum gain.
    fn find_exchange(&mut self, factor: &TwoFactor, cycle: &QueuedCycle) -> Result<Option<(isize, Exchange)>, Stop> {
        let graph = self.graph;
        let has_external_neighbor =
            |vertex: usize| graph.neighbors(vertex).any(|other| self.locations[other].0 != cycle.id);
        let edges = factor.iter_cycle(cycle.member, None).filter(|&vertex| has_external_neighbor(vertex));
        let edges = edges.flat_map(|root| factor.iter_mates(root).map(move |target| (root, target)));
        let edges = edges.filter(|&(_, target)| graph.degree(target) > 2).collect_vec();
        self.tree.step_count += self.lengths[cycle.id as usize] as u64;
        if edges.is_empty() {
            return Ok(None);
        }
        let (root, target) = edges[self.rng.random_range(0..edges.len())];
        let (rotation, last_step) = (self.rng.random::<u32>() as usize, self.tree.step_count + cycle.step_limit);
        self.tree.reset(root, target);
        let mut candidates = Vec::new();
        while self.tree.step_count < last_step
            && let Some(vertex) = self.tree.find_next(factor, rotation)?
        {
            if graph.find_arc(target, vertex).is_none() || factor.contains_edge(target, vertex) {
                continue;
            }
            let exchange = self.tree.collect_removed_edges();
            self.tree.step_count += exchange.len() as u64;
            match self.compute_gain(&exchange) {
                gain @ 1.. => return Ok(Some((gain, exchange))),
                gain => candidates.push((gain, exchange)),
            }
        }
        Ok(candidates.into_iter().max_by_key(|&(gain, _)| (gain, self.rng.random::<u32>())))
    }

    /// The decrease in the number of cycles if `exchange` is applied.
    fn compute_gain(&self, exchange: &[(usize, usize)]) -> isize {
        // Endpoint 2i is the deficient vertex of edge i and endpoint 2i + 1 its former mate, so the added edges join
        // endpoints 2i + 1 and 2i + 2. Each removed edge is oriented along its cycle.
        let oriented = exchange.iter().enumerate().map(|(index, &(deficient, former_mate))| {
            let (a, b) = (self.locations[deficient], self.locations[former_mate]);
            let forward = b.1 as usize == (a.1 as usize + 1) % self.lengths[a.0 as usize];
            if forward { (a, 2 * index, 2 * index + 1) } else { (b, 2 * index + 1, 2 * index) }
        });
        let endpoint_count = 2 * exchange.len();
        let (mut segment_partners, mut old_cycle_count) = (vec![0; endpoint_count], 0);
        for cycle_edges in oriented.sorted_unstable().as_slice().chunk_by(|a, b| a.0.0 == b.0.0) {
            old_cycle_count += 1;
            for (&(_, _, start), &(_, end, _)) in cycle_edges.iter().circular_tuple_windows() {
                (segment_partners[start], segment_partners[end]) = (end, start);
            }
        }
        let get_edge_partner = |end: usize| {
            if end % 2 == 1 { (end + 1) % endpoint_count } else { (end + endpoint_count - 1) % endpoint_count }
        };
        let (mut visited, mut new_cycle_count) = (vec![false; endpoint_count], 0);
        for mut end in 0..endpoint_count {
            new_cycle_count += isize::from(!visited[end]);
            while !visited[end] {
                (visited[end], visited[segment_partners[end]]) = (true, true);
                end = get_edge_partner(segment_partners[end]);
            }
        }
        old_cycle_count - new_cycle_count
    }

    fn apply_exchange(&mut self, factor: &mut TwoFactor, exchange: &[(usize, usize)], step_limit: u64) {
        exchange.iter().for_each(|&(deficient, former_mate)| factor.remove_edge(deficient, former_mate));
        for (&(_, former_mate), &(deficient, _)) in exchange.iter().circular_tuple_windows() {
            factor.add_edge(former_mate, deficient);
        }
        let first_new_id = self.lengths.len() as u32;
        for &(member, _) in exchange {
            if self.locations[member].0 < first_new_id {
                self.enqueue_cycle(factor, member, step_limit);
            }
        }
    }
}
