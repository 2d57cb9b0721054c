//! The Held-Karp lower bound (1971), for instances too large for the linear program.
//!
//! Every tour is a 1-tree: a spanning tree of all nodes but one, plus two edges at that node. Adding a penalty to every
//! edge at a node changes all tour lengths equally, so the minimum 1-tree gives a lower bound for any penalties.
//! Subgradient ascent optimizes the penalties on a sparse graph; the bound is then computed over all edges, in integer
//! arithmetic.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::Tsp;
use super::network::{Edge, INFINITE_COST, Network};
use crate::{Limits, Stop, Value};

/// Fixed-point scale: penalties are integers in units of `1 / PENALTY_SCALE` of a unit of distance.
const PENALTY_SCALE: i64 = 256;
/// Subgradient steps in each round. Every round yields a bound; the first is short so that one is available early.
pub(super) const STEPS_PER_ROUND: [usize; 6] = [40, 150, 300, 300, 500, 500];
/// Ratio of the last step size of a round to the first.
const STEP_DECAY: f64 = 0.02;
/// Weight of the previous direction in the next, which damps oscillation (Volgenant and Jonker, 1982).
const MOMENTUM: f64 = 0.7;

/// Subgradient ascent on the node penalties.
pub(super) struct SubgradientAscent<'a> {
    network: &'a Network<'a>,
    penalties: Vec<i64>,
    /// The `(neighbor, cost)` adjacency lists of the sparse graph.
    adjacent: Vec<Vec<(usize, i64)>>,
}

impl<'a> SubgradientAscent<'a> {
    /// Starts with zero penalties on the sparse graph `edges`, which must contain a tour.
    pub(super) fn new(network: &'a Network, edges: &[Edge]) -> Self {
        let mut ascent =
            Self { network, penalties: vec![0; network.node_count], adjacent: vec![Vec::new(); network.node_count] };
        ascent.add_edges(edges);
        ascent
    }

    /// Takes `step_count` steps and returns a lower bound. `upper_bound`, the length of a known tour, sets the step
    /// size.
    pub(super) fn run_round(&mut self, step_count: usize, upper_bound: i64, limits: &Limits) -> Result<Value, Stop> {
        self.optimize_penalties(step_count, upper_bound, limits)?;
        let tree = self.find_minimum_one_tree(limits)?;
        self.add_edges(&tree);
        Ok(-(-self.evaluate_tree(&tree)).div_euclid(PENALTY_SCALE.into()))
    }

    fn add_edges(&mut self, edges: &[Edge]) {
        for (u, v) in edges.iter().flat_map(|&(u, v)| [(u, v), (v, u)]) {
            if self.adjacent[u].iter().all(|&(other, _)| other != v) {
                self.adjacent[u].push((v, self.network.get_cost(u, v)));
            }
        }
    }

    /// Returns the penalized cost of an edge, except that fixed edges sort first and missing edges last.
    #[inline]
    fn get_sort_key(&self, u: usize, v: usize, cost: i64) -> i64 {
        match cost {
            _ if self.network.is_fixed(u, v) => i64::MIN,
            INFINITE_COST => i64::MAX,
            _ => cost * PENALTY_SCALE + self.penalties[u] + self.penalties[v],
        }
    }

    /// Returns the Lagrangian value of `tree`, multiplied by `PENALTY_SCALE`. For a minimum 1-tree it is a lower bound.
    fn evaluate_tree(&self, tree: &[Edge]) -> Value {
        let weight = |&(u, v): &Edge| {
            Value::from(self.network.get_cost(u, v) * PENALTY_SCALE + self.penalties[u] + self.penalties[v])
        };
        tree.iter().map(weight).sum::<Value>()
            - 2 * self.penalties.iter().map(|&penalty| Value::from(penalty)).sum::<Value>()
    }

    /// Moves each penalty along the subgradient `degree - 2`, and keeps the best penalties seen.
    fn optimize_penalties(&mut self, step_count: usize, upper_bound: i64, limits: &Limits) -> Result<(), Stop> {
        let mut direction = vec![0.0; self.network.node_count];
        let mut best = (Value::MIN, Vec::new());
        for step in 0..step_count {
            let tree = self.find_sparse_one_tree(limits)?;
            let value = self.evaluate_tree(&tree);
            if value > best.0 {
                best = (value, self.penalties.clone());
            }
            let mut subgradient = vec![-2.0; self.network.node_count];
            tree.iter().flat_map(|&(u, v)| [u, v]).for_each(|node| subgradient[node] += 1.0);
            direction
                .iter_mut()
                .zip(&subgradient)
                .for_each(|(direction, subgradient)| *direction = MOMENTUM * *direction + subgradient);
            let norm: f64 = subgradient.iter().map(|subgradient| subgradient * subgradient).sum();
            let gap = upper_bound as f64 * PENALTY_SCALE as f64 - best.0 as f64;
            let step_size = STEP_DECAY.powf(step as f64 / step_count as f64) * gap / norm.max(1.0);
            let max_penalty = Tsp::MAX_DISTANCE * PENALTY_SCALE;
            for (penalty, direction) in self.penalties.iter_mut().zip(&direction) {
                *penalty =
                    penalty.saturating_add((step_size * direction).round() as i64).clamp(-max_penalty, max_penalty);
            }
        }
        self.penalties = best.1;
        Ok(())
    }

    fn select_root_edges(&self) -> Vec<Edge> {
        let cheapest = (1..self.network.node_count)
            .k_smallest_by_key(2, |&v| self.get_sort_key(0, v, self.network.get_cost(0, v)));
        cheapest.map(|v| (0, v)).collect()
    }

    /// Returns a minimum 1-tree of the sparse graph, by Prim's algorithm with a binary heap.
    fn find_sparse_one_tree(&self, limits: &Limits) -> Result<Vec<Edge>, Stop> {
        let (mut tree, mut poller) = (self.select_root_edges(), limits.new_poller());
        let mut best_edges = vec![(i64::MAX, 0); self.network.node_count];
        let mut is_in_tree = vec![false; self.network.node_count];
        let mut heap = BinaryHeap::from([(Reverse(0), 1)]);
        is_in_tree[0] = true;
        while let Some((_, u)) = heap.pop() {
            if std::mem::replace(&mut is_in_tree[u], true) {
                continue;
            }
            poller.tick()?;
            tree.extend((u != 1).then_some((u, best_edges[u].1)));
            for &(v, cost) in self.adjacent[u].iter().filter(|&&(v, _)| !is_in_tree[v]) {
                let key = self.get_sort_key(u, v, cost);
                if key < best_edges[v].0 {
                    best_edges[v] = (key, u);
                    heap.push((Reverse(key), v));
                }
            }
        }
        Ok(tree)
    }

    /// Returns a minimum 1-tree of the complete network, by Prim's algorithm with a linear scan.
    fn find_minimum_one_tree(&self, limits: &Limits) -> Result<Vec<Edge>, Stop> {
        let mut tree = self.select_root_edges();
        // Each node outside the tree, with the key and the tree endpoint of its minimum edge to the tree.
        let mut remaining = (2..self.network.node_count).map(|node| (node, i64::MAX, 1)).collect_vec();
        let mut last_added = 1;
        while !remaining.is_empty() {
            limits.check()?;
            let mut nearest = (i64::MAX, 0);
            for (index, (node, key, parent)) in remaining.iter_mut().enumerate() {
                let new_key = self.get_sort_key(last_added, *node, self.network.get_cost(last_added, *node));
                if new_key < *key {
                    (*key, *parent) = (new_key, last_added);
                }
                if *key < nearest.0 {
                    nearest = (*key, index);
                }
            }
            let (node, _, parent) = remaining.swap_remove(nearest.1);
            tree.push((node, parent));
            last_added = node;
        }
        Ok(tree)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{TspOptions, greedy};
    use super::*;

    use crate::Settings;
    use crate::problems::Listed;

    #[test]
    fn lower_bound_is_within_a_quarter_of_the_optimum() -> Result<(), Stop> {
        for (family, seed) in ["random", "asymmetric"].into_iter().cartesian_product(0..20) {
            let mut tsp = Tsp::open(&format!("{family}:{},seed={seed}", 20 + seed), &TspOptions::default())?;
            tsp.fixed_edges.extend((seed % 2 == 1).then_some((0, 7)));
            let (settings, limits) = (Settings::default(), Limits::default());
            let optimum = crate::solve(&tsp, &settings)?.objective.unwrap();
            let network = Network::new(&tsp, usize::MAX).unwrap();
            let nodes = greedy::build_tour(&network, &[], &limits)?.unwrap();
            let mut ascent =
                SubgradientAscent::new(&network, &nodes.iter().copied().circular_tuple_windows().collect_vec());
            let bounds: Vec<Value> =
                (0..8).map(|_| ascent.run_round(100, optimum as i64 * 11 / 10, &limits)).try_collect()?;
            let best = bounds.into_iter().max().unwrap();
            assert!((optimum * 3 / 4..=optimum).contains(&best), "{family}, seed {seed}: {best} for {optimum}");
        }
        Ok(())
    }
}
