//! Chained Lin-Kernighan local search, which supplies the upper bounds.
//!
//! A variable-depth move applies the best sequential 3-opt step while the cumulative gain is positive, and is accepted
//! as soon as it shortens the tour (Lin and Kernighan, 1973; Helsgaun, 2000). 3-opt includes the segment exchange
//! without reversal, the only step that is valid on an asymmetric instance. Local optima are perturbed by a
//! double-bridge kick between nearby nodes (Martin, Otto and Felten, 1991).

use std::collections::VecDeque;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::network::{Edge, Network, make_edge};
use crate::limits::LimitPoller;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::{Stop, Task};

/// Maximum number of 3-opt steps in one move, which then replaces up to 11 edges.
const MAX_DEPTH: usize = 5;
/// Length, in candidate edges, of the random walks that select the four cut points of a kick.
const KICK_WALK_LENGTH: usize = 12;

/// A tour stored as an array and its inverse permutation, with an undo log of segment reversals.
struct ArrayTour {
    nodes: Vec<usize>,
    positions: Vec<usize>,
    undo_log: Vec<(usize, usize)>,
}

impl ArrayTour {
    #[inline]
    fn get_neighbor(&self, node: usize, forward: bool) -> usize {
        let (index, last) = (self.positions[node], self.nodes.len() - 1);
        let successor = if index == last { 0 } else { index + 1 };
        let predecessor = if index == 0 { last } else { index - 1 };
        self.nodes[if forward { successor } else { predecessor }]
    }

    /// Whether `b` is on the path from `a` to `c`, endpoints included.
    #[inline]
    fn is_between(&self, a: usize, b: usize, c: usize, forward: bool) -> bool {
        let (a, c) = if forward { (a, c) } else { (c, a) };
        let offset_from_a = |node: usize| self.positions[node].wrapping_sub(self.positions[a]);
        offset_from_a(b) <= offset_from_a(c)
    }

    /// Reverses the segment from `b` to `c`, where `a` is the neighbor of `b` outside the segment.
    fn reverse(&mut self, a: usize, b: usize, c: usize) {
        let node_count = self.nodes.len();
        let (first, last) = if self.get_neighbor(a, true) == b { (b, c) } else { (c, b) };
        let (first, last) = (self.positions[first], self.positions[last]);
        let length = (last + node_count - first) % node_count + 1;
        // Reversing the complement yields the same cycle, so reverse the shorter segment.
        let segment =
            if 2 * length <= node_count { (first, length) } else { ((last + 1) % node_count, node_count - length) };
        self.undo_log.push(segment);
        self.reverse_range(segment);
    }

    fn reverse_range(&mut self, (mut left, length): (usize, usize)) {
        let node_count = self.nodes.len();
        let mut right = (left + length + node_count - 1) % node_count;
        for _ in 0..length / 2 {
            let (a, b) = (self.nodes[left], self.nodes[right]);
            (self.nodes[left], self.nodes[right]) = (b, a);
            (self.positions[a], self.positions[b]) = (right, left);
            left = if left + 1 == node_count { 0 } else { left + 1 };
            right = if right == 0 { node_count - 1 } else { right - 1 };
        }
    }

    fn undo_to(&mut self, checkpoint: usize) {
        for entry in (checkpoint..self.undo_log.len()).rev() {
            self.reverse_range(self.undo_log[entry]);
        }
        self.undo_log.truncate(checkpoint);
    }

    /// Replaces the edges t1-t2, t3-t4 and t5-t6 by t2-t3, t4-t5 and t6-t1.
    fn apply_three_opt(&mut self, [t1, t2, t3, t4, t5, t6]: [usize; 6]) {
        let forward = self.get_neighbor(t1, true) == t2;
        if self.get_neighbor(t4, forward) == t3 {
            self.reverse(t1, t2, t4);
            self.reverse(t1, t4, t6);
        } else if self.get_neighbor(t5, forward) == t6 {
            self.reverse(t1, t2, t3);
            self.reverse(t1, t3, t6);
            self.reverse(t3, t5, t2);
        } else {
            self.reverse(t1, t2, t6);
            self.reverse(t2, t5, t3);
        }
    }
}

/// The state of the local search. Its tour always contains the network's fixed edges.
pub(super) struct LinKernighan<'a> {
    network: &'a Network<'a>,
    /// The `(cost, neighbor)` candidates of each node, in ascending order of cost.
    candidates: Vec<Vec<(i64, usize)>>,
    tour: ArrayTour,
    length: i64,
    /// The nodes whose don't-look bit is clear, because an incident tour edge has changed.
    queue: VecDeque<usize>,
    is_queued: Vec<bool>,
    /// The edges added by the current move, which it must not remove again.
    added_edges: Vec<Edge>,
    rng: Pcg64Mcg,
}

impl<'a> LinKernighan<'a> {
    pub(super) fn new(network: &'a Network, neighbors: &[Vec<usize>], nodes: Vec<usize>, seed: u64) -> Self {
        let sort_by_cost = |(u, neighbors): (usize, &Vec<usize>)| {
            neighbors.iter().map(|&v| (network.get_cost(u, v), v)).sorted_unstable().dedup().collect()
        };
        let mut positions = vec![0; nodes.len()];
        nodes.iter().enumerate().for_each(|(index, &node)| positions[node] = index);
        Self {
            network,
            candidates: neighbors.iter().enumerate().map(sort_by_cost).collect(),
            length: network.get_cycle_length(&nodes),
            queue: nodes.iter().copied().collect(),
            is_queued: vec![true; nodes.len()],
            tour: ArrayTour { nodes, positions, undo_log: Vec::new() },
            added_edges: Vec::new(),
            rng: Pcg64Mcg::seed_from_u64(seed),
        }
    }

    pub(super) fn nodes(&self) -> &[usize] {
        &self.tour.nodes
    }

    /// Descends to a local optimum and then tries `kick_count` kicks. If the task is to solve, reports the resulting
    /// tour, even if a limit interrupts the search.
    pub(super) fn improve_tour(&mut self, kick_count: usize, context: &SearchContext<Vec<usize>>) -> SearchResult {
        let result = self.run_kicks(kick_count, &mut context.limits.new_poller());
        if context.task == Task::Solve {
            return_if_decided!(context.report_if_improving(&self.network.to_city_tour(self.nodes())));
        }
        result.map(|()| SearchStatus::Incomplete)
    }

    fn run_kicks(&mut self, kick_count: usize, poller: &mut LimitPoller) -> Result<(), Stop> {
        self.find_local_optimum(poller)?;
        for _ in 0..kick_count {
            poller.tick()?;
            let previous_length = self.length;
            self.tour.undo_log.clear();
            self.apply_double_bridge();
            let result = self.find_local_optimum(poller);
            if self.length > previous_length {
                self.tour.undo_to(0);
                self.length = previous_length;
            }
            result?;
        }
        Ok(())
    }

    fn find_local_optimum(&mut self, poller: &mut LimitPoller) -> Result<(), Stop> {
        while let Some(t1) = self.queue.pop_front() {
            poller.tick()?;
            self.is_queued[t1] = false;
            let _ = self.try_move(t1, true) || self.try_move(t1, false);
        }
        Ok(())
    }

    fn enqueue_node(&mut self, node: usize) {
        if !std::mem::replace(&mut self.is_queued[node], true) {
            self.queue.push_back(node);
        }
    }

    /// Searches for an improving move that starts by removing an edge at `t1`. Returns whether one was applied.
    fn try_move(&mut self, t1: usize, forward: bool) -> bool {
        let mut t2 = self.tour.get_neighbor(t1, forward);
        if self.network.is_fixed(t1, t2) {
            return false;
        }
        let checkpoint = self.tour.undo_log.len();
        let mut gain = self.network.get_cost(t1, t2);
        self.added_edges.clear();
        for depth in 1..=MAX_DEPTH {
            let Some((step, open_gain)) = self.find_best_step(t1, t2, gain) else { break };
            let closed_gain = open_gain - self.network.get_cost(step[5], t1);
            if closed_gain <= 0 && depth == MAX_DEPTH {
                break;
            }
            self.tour.apply_three_opt(step);
            self.added_edges.extend([make_edge(step[1], step[2]), make_edge(step[3], step[4])]);
            (t2, gain) = (step[5], open_gain);
            if closed_gain > 0 {
                self.length -= closed_gain;
                self.added_edges.push((t1, t2));
                while let Some((u, v)) = self.added_edges.pop() {
                    self.enqueue_node(u);
                    self.enqueue_node(v);
                }
                return true;
            }
        }
        self.tour.undo_to(checkpoint);
        false
    }

    /// Returns the first step that shortens the tour, or else the step with the greatest gain before its closing edge
    /// is added. A 2-opt step has `t5 = t6 = t4`, which [`ArrayTour::apply_three_opt`] accepts.
    fn find_best_step(&self, t1: usize, t2: usize, gain: i64) -> Option<([usize; 6], i64)> {
        let (tour, network) = (&self.tour, self.network);
        let forward = tour.get_neighbor(t1, true) == t2;
        let is_tour_edge = |u, v| tour.get_neighbor(u, true) == v || tour.get_neighbor(u, false) == v;
        let is_removable = |u, v| !network.is_fixed(u, v) && !self.added_edges.contains(&make_edge(u, v));
        let mut best = None;
        for &(cost, t3) in self.candidates[t2].iter().take_while(|(cost, _)| *cost < gain) {
            if is_tour_edge(t2, t3) {
                continue;
            }
            for is_feasible in [true, false] {
                let t4 = tour.get_neighbor(t3, forward != is_feasible);
                if !is_removable(t3, t4) {
                    continue;
                }
                let gain = gain - cost + network.get_cost(t3, t4);
                if is_feasible && gain > network.get_cost(t4, t1) {
                    return Some(([t1, t2, t3, t4, t4, t4], gain));
                }
                for &(cost, t5) in self.candidates[t4].iter().take_while(|(cost, _)| *cost < gain) {
                    if t5 == t1 || is_tour_edge(t4, t5) {
                        continue;
                    }
                    // If the 2-opt step is infeasible, t2-t3 creates a subtour, which removing t5-t6 must break.
                    let is_in_segment = tour.is_between(t2, t5, t3, forward) && t5 != t3;
                    let allowed_directions =
                        [is_in_segment, if is_feasible { !is_in_segment } else { is_in_segment && t5 != t2 }];
                    for (_, is_successor) in
                        allowed_directions.into_iter().zip([true, false]).filter(|direction| direction.0)
                    {
                        let t6 = tour.get_neighbor(t5, forward == is_successor);
                        let gain = gain - cost + network.get_cost(t5, t6);
                        let is_improving = gain > network.get_cost(t6, t1);
                        if (is_improving || best.is_none_or(|(_, best_gain)| gain > best_gain)) && is_removable(t5, t6)
                        {
                            best = Some(([t1, t2, t3, t4, t5, t6], gain));
                            if is_improving {
                                return best;
                            }
                        }
                    }
                }
            }
        }
        best
    }

    /// Splits the tour into the segments A B C D and reconnects them as A D C B.
    fn apply_double_bridge(&mut self) {
        let (tour, network) = (&mut self.tour, self.network);
        let origin = self.rng.random_range(0..network.node_count);
        let mut cut_points = [origin; 4].map(|mut node| {
            for _ in 0..KICK_WALK_LENGTH {
                let neighbors = &self.candidates[node];
                let index = self.rng.random_range(0..neighbors.len() + 2);
                node = neighbors
                    .get(index)
                    .map_or_else(|| tour.get_neighbor(node, index % 2 == 0), |candidate| candidate.1);
            }
            if network.is_fixed(node, tour.get_neighbor(node, true)) { tour.get_neighbor(node, true) } else { node }
        });
        cut_points.sort_unstable_by_key(|&node| tour.positions[node]);
        let successors = cut_points.map(|node| tour.get_neighbor(node, true));
        if !cut_points.iter().all_unique() || (0..4).any(|cut| network.is_fixed(cut_points[cut], successors[cut])) {
            return;
        }
        let ([a, b, c, d], [b0, c0, d0, _]) = (cut_points, successors);
        tour.reverse(a, b0, d);
        tour.reverse(a, d, d0);
        tour.reverse(d, c, c0);
        tour.reverse(c, b, b0);
        for cut in 0..4 {
            self.length += network.get_cost(cut_points[cut], successors[(cut + 2) % 4])
                - network.get_cost(cut_points[cut], successors[cut]);
            self.enqueue_node(cut_points[cut]);
            self.enqueue_node(successors[cut]);
        }
    }
}
