//! Subtour elimination and comb inequalities, and their separation routines.
//!
//! A tour crosses the boundary of every proper node set at least twice. A comb consists of a handle and an odd number
//! `t` of disjoint teeth, each with nodes inside and outside the handle; a tour crosses their boundaries at least `3t +
//! 1` times in total (Grötschel and Padberg, 1979). Combs are found as blossoms (combs whose teeth are edges) of
//! contracted support graphs (Letchford, Reinelt and Theis, 2008), and then tightened by local search.

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::network::NO_INDEX;
use super::support::{EPSILON, SupportGraph};
use crate::{Limits, Stop};

/// Minimum violation for which a cut is added to the LP.
pub(super) const MIN_VIOLATION: f64 = 2e-3;
/// Maximum slack for which a comb is a candidate for tightening.
pub(super) const MAX_TIGHTENING_SLACK: f64 = 0.4;
/// Probability that a round of contraction selects an edge of weight 1. Teeth grow over several rounds.
const CONTRACTION_PROBABILITY: f64 = 0.3;
/// Tightening stops after this many consecutive moves without improvement.
const MAX_STALLED_MOVES: usize = 20;

/// A subtour inequality (one set) or a comb inequality (handle, then teeth). Every constructor checks validity.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cut {
    sets: Vec<Vec<usize>>,
}

impl Cut {
    /// Returns the subtour inequality of `set`, or `None` if `set` is empty or contains every node.
    pub(super) fn new_subtour(set: &[usize], node_count: usize) -> Option<Self> {
        let mut in_set = vec![false; node_count];
        set.iter().for_each(|&node| in_set[node] = true);
        let set = get_smaller_side(&in_set);
        (!set.is_empty()).then(|| Self { sets: vec![set] })
    }

    pub(super) fn sets(&self) -> &[Vec<usize>] {
        &self.sets
    }

    /// Returns the lower and upper bounds on a tour's boundary crossings. The upper bound is never tight, so its dual
    /// value is 0.
    pub(super) fn get_crossing_bounds(&self) -> (i64, i64) {
        let (tooth_count, total_size) = (self.sets.len() - 1, self.sets.iter().map(Vec::len).sum::<usize>());
        ((3 * tooth_count + 1).max(2) as i64, 2 * total_size as i64 + 1)
    }

    /// Returns the crossings of `support` minus their lower bound, which is negative if the cut is violated.
    pub(super) fn get_slack(&self, support: &SupportGraph, in_set: &mut [bool]) -> f64 {
        self.sets.iter().map(|set| support.get_cut_weight(set, in_set)).sum::<f64>()
            - self.get_crossing_bounds().0 as f64
    }

    /// Searches the neighborhood of this comb for one that `support` violates.
    pub(super) fn tighten_comb(&self, support: &SupportGraph, rng: &mut Pcg64Mcg) -> Option<Self> {
        Comb::new(&self.sets, support.vertex_count())?.tighten_comb(support, rng)
    }
}

/// Returns the canonical one of a set and its complement, which have the same boundary.
fn get_smaller_side(in_set: &[bool]) -> Vec<usize> {
    let count = in_set.iter().filter(|&&in_set| in_set).count();
    let side = if 2 * count == in_set.len() { in_set[0] } else { 2 * count < in_set.len() };
    in_set.iter().positions(|&in_set| in_set == side).collect()
}

/// Returns violated subtour inequalities. The separation is exact: the result is empty only if none is violated.
pub(super) fn separate_subtours(support: &SupportGraph, limits: &Limits) -> Result<Vec<Cut>, Stop> {
    let mut sets = support.find_components();
    if sets.len() == 1 {
        sets.clear();
        let mut graph = support.clone();
        while let Some(contracted) = graph.contract_matching(|_, _| true) {
            limits.check()?;
            graph = contracted;
            let degree = |vertex: usize| graph.adjacent[vertex].iter().map(|(_, weight)| weight).sum::<f64>();
            let violating = (0..graph.vertex_count()).filter(|&vertex| degree(vertex) < 2.0 - MIN_VIOLATION);
            sets.extend(violating.map(|vertex| graph.members[vertex].clone()));
        }
        sets.extend(
            graph.find_minimum_cuts(2.0 - MIN_VIOLATION, limits)?.iter().map(|side| graph.expand_vertices(side)),
        );
    }
    Ok(sets.iter().filter_map(|set| Cut::new_subtour(set, support.vertex_count())).collect())
}

/// Returns violated combs, derived from the blossoms of `support` and of `contraction_rounds` random contractions of
/// it.
pub(super) fn separate_combs(
    support: &SupportGraph,
    contraction_rounds: usize,
    rng: &mut Pcg64Mcg,
    limits: &Limits,
) -> Result<Vec<Cut>, Stop> {
    let mut blossoms = find_blossoms(support, limits)?;
    let mut graph = support.clone();
    for _ in 0..contraction_rounds {
        // A path of weight-1 edges is equivalent to one edge, so its interior vertices are always contracted.
        let is_interior = |vertex: usize| graph.adjacent[vertex].len() == 2;
        let contracted = graph
            .contract_matching(|u, v| is_interior(u) || is_interior(v) || rng.random_bool(CONTRACTION_PROBABILITY));
        graph = contracted.unwrap_or_else(|| support.clone());
        blossoms.extend(find_blossoms(&graph, limits)?);
    }
    let mut cuts = Vec::new();
    for blossom in blossoms.into_iter().sorted_unstable().dedup() {
        limits.check()?;
        cuts.extend(blossom.tighten_comb(support, rng));
    }
    Ok(cuts)
}

/// Returns the violated and nearly violated blossoms of `graph`, whose vertices must have weighted degree 2.
fn find_blossoms(graph: &SupportGraph, limits: &Limits) -> Result<Vec<Cut>, Stop> {
    // An edge that leaves the handle costs `1 - weight` if it is a tooth, and `weight` otherwise.
    let edge_costs = graph.edges().map(|(edge, weight)| (edge, weight.min(1.0 - weight)));
    let max_cost = 1.0 + MAX_TIGHTENING_SLACK;
    let handles = SupportGraph::new(graph.vertex_count(), edge_costs).find_minimum_cuts(max_cost, limits)?;
    let node_count = graph.members.iter().map(Vec::len).sum();
    let build_blossom = |handle: Vec<usize>| {
        let mut in_set = vec![false; graph.vertex_count()];
        handle.iter().for_each(|&vertex| in_set[vertex] = true);
        let edges_from = |&u: &usize| graph.adjacent[u].iter().map(move |&(v, weight)| ([u, v], weight));
        let mut cut_edges = handle.iter().flat_map(edges_from).filter(|([_, v], _)| !in_set[*v]).collect_vec();
        cut_edges.sort_by(|a, b| b.1.total_cmp(&a.1));
        let cost = |teeth: usize| -> f64 {
            cut_edges.iter().enumerate().map(|(index, edge)| if index < teeth { 1.0 - edge.1 } else { edge.1 }).sum()
        };
        let heavy_count = cut_edges.partition_point(|edge| edge.1 > 0.5);
        let odd_counts =
            (heavy_count.max(4) - 1..=(heavy_count + 1).min(cut_edges.len())).filter(|teeth| teeth % 2 == 1);
        let tooth_count = odd_counts
            .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
            .filter(|&tooth_count| cost(tooth_count) < max_cost)?;
        // If two teeth share a vertex, remove both and move that vertex across the handle's boundary.
        let mut teeth: Vec<[usize; 2]> = Vec::new();
        for &(tooth, _) in &cut_edges[..tooth_count] {
            let shared_vertex =
                (0..teeth.len()).cartesian_product(0..2).find(|&(other, end)| teeth[other][end] == tooth[end]);
            match shared_vertex {
                Some((other, end)) => in_set[teeth.swap_remove(other)[end]] ^= true,
                None => teeth.push(tooth),
            }
        }
        let handle = graph.expand_vertices(&in_set.iter().positions(|&in_set| in_set).collect_vec());
        let sets = [handle].into_iter().chain(teeth.iter().map(|tooth| graph.expand_vertices(tooth))).collect_vec();
        Comb::new(&sets, node_count)?.into_cut()
    };
    Ok(handles.into_iter().filter(|handle| handle.len() > 2).filter_map(build_blossom).collect())
}

/// A comb stored as labels on the nodes, which keeps the teeth disjoint.
struct Comb {
    in_handle: Vec<bool>,
    tooth: Vec<usize>,
    /// For each tooth, the number of its nodes outside and inside the handle.
    tooth_sizes: Vec<[usize; 2]>,
}

/// A relabeling: `(node, in_handle, tooth)`.
type Move = (usize, bool, usize);

impl Comb {
    fn new(sets: &[Vec<usize>], node_count: usize) -> Option<Self> {
        let (handle, teeth) = sets.split_first().filter(|(_, teeth)| teeth.len() >= 3)?;
        let mut comb = Self {
            in_handle: vec![false; node_count],
            tooth: vec![NO_INDEX; node_count],
            tooth_sizes: vec![[0; 2]; teeth.len()],
        };
        handle.iter().for_each(|&node| comb.in_handle[node] = true);
        for (tooth, nodes) in teeth.iter().enumerate() {
            nodes.iter().for_each(|&node| _ = comb.apply_move((node, comb.in_handle[node], tooth)));
        }
        Some(comb)
    }

    /// Returns the inequality if the labels form a valid comb. Every comb cut is created here.
    fn into_cut(self) -> Option<Cut> {
        let mut teeth = vec![Vec::new(); self.tooth_sizes.len()];
        for (node, &tooth) in self.tooth.iter().enumerate().filter(|(_, tooth)| **tooth != NO_INDEX) {
            teeth[tooth].push(node);
        }
        let crosses_handle = |tooth: &Vec<usize>| !tooth.iter().map(|&node| self.in_handle[node]).all_equal();
        (teeth.len() % 2 == 1 && teeth.iter().all(crosses_handle)).then(|| {
            teeth.sort_unstable();
            teeth.insert(0, get_smaller_side(&self.in_handle));
            Cut { sets: teeth }
        })
    }

    /// Applies a move and returns its inverse.
    fn apply_move(&mut self, (node, in_handle, tooth): Move) -> Move {
        let inverse = (node, self.in_handle[node], self.tooth[node]);
        if let Some(tooth_sizes) = self.tooth_sizes.get_mut(inverse.2) {
            tooth_sizes[usize::from(inverse.1)] -= 1;
        }
        if let Some(tooth_sizes) = self.tooth_sizes.get_mut(tooth) {
            tooth_sizes[usize::from(in_handle)] += 1;
        }
        (self.in_handle[node], self.tooth[node]) = (in_handle, tooth);
        inverse
    }

    /// Returns the weighted boundary crossings of the edges at `node` under the given labels.
    fn count_crossings(&self, support: &SupportGraph, (node, in_handle, tooth): Move) -> f64 {
        let edge_crossings = |&(other, weight): &(usize, f64)| {
            let other_tooth = self.tooth[other];
            let teeth =
                u8::from(tooth != other_tooth) * (u8::from(tooth != NO_INDEX) + u8::from(other_tooth != NO_INDEX));
            weight * f64::from(u8::from(in_handle != self.in_handle[other]) + teeth)
        };
        support.adjacent[node].iter().map(edge_crossings).sum()
    }

    /// Returns the change in slack and the best move that copies one or both labels of a neighbor to `node`.
    fn find_best_move(&self, support: &SupportGraph, node: usize) -> Option<(f64, Move)> {
        let current = (node, self.in_handle[node], self.tooth[node]);
        if self.tooth_sizes.get(current.2).is_some_and(|tooth_sizes| tooth_sizes[usize::from(current.1)] == 1) {
            return None;
        }
        let moves = support.adjacent[node].iter().flat_map(|&(other, _)| {
            let (in_handle, tooth) = (self.in_handle[other], self.tooth[other]);
            [(node, in_handle, current.2), (node, current.1, tooth), (node, in_handle, tooth)]
        });
        let evaluated = moves
            .filter(|&relabeling| relabeling != current)
            .map(|relabeling| (self.count_crossings(support, relabeling), relabeling));
        let (crossings, relabeling) = evaluated.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((crossings - self.count_crossings(support, current), relabeling))
    }

    /// Repeatedly applies the best move, relabeling each node at most once, and returns the best comb seen if it is
    /// violated.
    fn tighten_comb(mut self, support: &SupportGraph, rng: &mut Pcg64Mcg) -> Option<Cut> {
        let labeled = (0..support.vertex_count()).filter(|&node| self.in_handle[node] || self.tooth[node] != NO_INDEX);
        let mut slack = -(3.0 * self.tooth_sizes.len() as f64 + 1.0);
        let mut boundary_nodes = Vec::new();
        for node in labeled {
            for &(other, weight) in &support.adjacent[node] {
                let leaves_handle = self.in_handle[node] && !self.in_handle[other];
                let leaves_tooth = self.tooth[node] != NO_INDEX && self.tooth[node] != self.tooth[other];
                if leaves_handle || leaves_tooth {
                    slack += weight * f64::from(u8::from(leaves_handle) + u8::from(leaves_tooth));
                    boundary_nodes.extend([node, other]);
                }
            }
        }
        boundary_nodes.sort_unstable();
        boundary_nodes.dedup();
        let mut moves: Vec<(f64, Move)> = Vec::new();
        let mut history: Vec<Move> = Vec::new();
        let mut best = (slack, 0);
        while history.len() < best.1 + MAX_STALLED_MOVES {
            moves.retain(|(_, delta)| !boundary_nodes.contains(&delta.0));
            boundary_nodes.retain(|&node| history.iter().all(|inverse| inverse.0 != node));
            let new_moves = boundary_nodes.drain(..).filter_map(|node| self.find_best_move(support, node));
            moves.extend(new_moves.map(|(delta, relabeling)| (delta + rng.random_range(0.0..EPSILON), relabeling)));
            let Some(index) = moves.iter().position_min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            // Reevaluate: after other moves, this node may be the last of its tooth on its side of the handle.
            let Some((delta, relabeling)) = self.find_best_move(support, moves.swap_remove(index).1.0) else {
                continue;
            };
            slack += delta;
            history.push(self.apply_move(relabeling));
            boundary_nodes.extend(support.adjacent[relabeling.0].iter().map(|&(other, _)| other));
            if slack < best.0 - EPSILON {
                best = (slack, history.len());
            }
        }
        history.drain(best.1..).for_each(|inverse| _ = self.apply_move(inverse));
        if best.0 < -MIN_VIOLATION { self.into_cut() } else { None }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::seq::SliceRandom;

    use super::*;

    fn make_cycle(nodes: &[usize], weight: f64) -> Vec<((usize, usize), f64)> {
        nodes.iter().circular_tuple_windows().map(|(&u, &v)| (super::super::network::make_edge(u, v), weight)).collect()
    }

    /// Two triangles of weight-1/2 edges joined by three weight-1 paths violate a comb but no subtour inequality.
    #[test]
    fn separated_combs_are_violated_and_valid_for_every_tour() -> Result<(), Stop> {
        let (rng, limits, mut in_set) = (&mut Pcg64Mcg::seed_from_u64(1), Limits::default(), [false; 8]);
        let tours = (1..8)
            .permutations(7)
            .map(|rest| SupportGraph::new(8, make_cycle(&[vec![0], rest].concat(), 1.0)))
            .collect_vec();
        for _ in 0..20 {
            let mut labels: [usize; 8] = std::array::from_fn(|node| node);
            labels.shuffle(rng);
            let paths = [(0, 3), (1, 6), (6, 4), (2, 7), (7, 5)].map(|(u, v)| ((labels[u], labels[v]), 1.0));
            let support = SupportGraph::new(
                8,
                [make_cycle(&labels[..3], 0.5), make_cycle(&labels[3..6], 0.5), paths.into()].concat(),
            );
            assert!(separate_subtours(&support, &limits)?.is_empty());
            let cuts = separate_combs(&support, 6, rng, &limits)?;
            assert!(!cuts.is_empty());
            for cut in cuts {
                assert!(cut.get_slack(&support, &mut in_set) < 0.0);
                assert!(tours.iter().all(|tour| cut.get_slack(tour, &mut in_set) >= 0.0));
            }
        }
        Ok(())
    }
}
