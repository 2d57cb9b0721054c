//! Branch and cut, which proves optimality (Padberg and Rinaldi, 1991).
//!
//! A tour crosses the boundary of a node set either twice or at least four times, and the search branches on that
//! disjunction; for a set of two nodes it is branching on an edge. Subproblems are selected best bound first and share
//! one LP. A subproblem is pruned only by an exact bound, or when its decisions determine a single tour, so a count
//! reports each tour once.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::cuts::{Cut, MIN_VIOLATION};
use super::greedy;
use super::lin_kernighan::LinKernighan;
use super::network::{Edge, Network};
use super::relaxation::{CrossingBounds, DualCertificate, PERTURBATION, Relaxation};
use super::separation::Separator;
use super::support::{EPSILON, SupportGraph};
use crate::search::simplex::{Basis, LpStatus};

use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::{Stop, Task, Value};

// On TSPLIB files and random instances of 40 to 320 cities, other values of these five constants were no faster.
/// Tailing off: comb separation stops when this many rounds have closed less than this fraction of the gap.
const STALL_LIMIT: (usize, f64) = (2, 0.1);
const ROOT_STALL_LIMIT: (usize, f64) = (6, 0.02);
/// Strong branching evaluates this many edges and larger sets, with this many pivots per branch.
const STRONG_BRANCHING_EDGES: usize = 6;
const STRONG_BRANCHING_SETS: usize = 10;
const STRONG_BRANCHING_PIVOTS: usize = 20;

/// Amplitude of the random noise that diversifies the ranking of branching candidates.
const RANKING_NOISE: f64 = 0.2;
/// Rounds between full pricings at the root, each of which reports a bound.
const PRICING_INTERVAL: usize = 8;
/// Subproblems between runs of Lin-Kernighan, which then takes a few percent of the time.
const LOCAL_SEARCH_INTERVAL: u64 = 16;
/// Anti-cycling limits, far above what a subproblem needs. When one is reached, the search branches.
const MAX_ROUNDS: usize = 500;
const MAX_PIVOTS_PER_ROW: usize = 20;

type Decision = (Rc<Cut>, CrossingBounds);

#[derive(Clone)]
struct Subproblem {
    decisions: Vec<Decision>,
    /// The cuts that were binding in the parent's LP.
    cuts: Vec<Rc<Cut>>,
    bound: Value,
}

struct BranchAndCut<'a, 'j> {
    network: &'a Network<'a>,
    context: &'a SearchContext<'j, Vec<usize>>,
    relaxation: Relaxation<'a>,
    separator: Separator,
    saved_basis: Basis,
    rng: Pcg64Mcg,
    subproblem_count: u64,
}

/// Runs branch and cut. `context` must have an incumbent or an objective cutoff. `edges` are the initial LP columns.
pub(super) fn search(network: &Network, edges: &[Edge], context: &SearchContext<Vec<usize>>) -> SearchResult {
    let relaxation = Relaxation::new(network, edges, &context.limits)?;
    let (separator, saved_basis) = (Separator::new(context.new_rng(3)), Basis::default());
    let mut search = BranchAndCut {
        network,
        context,
        relaxation,
        separator,
        saved_basis,
        rng: context.new_rng(4),
        subproblem_count: 0,
    };
    let result = search.run();
    context.add_statistic("nodes", search.subproblem_count);
    context.add_statistic("pivots", search.relaxation.simplex.pivot_count);
    result
}

impl BranchAndCut<'_, '_> {
    fn run(&mut self) -> SearchResult {
        let root = Subproblem { decisions: Vec::new(), cuts: Vec::new(), bound: i64::MIN.into() };
        // Ordered by lower bound, then by strong-branching estimate, then newest first.
        let mut open = BTreeMap::from([((root.bound, 0, Reverse(0)), root)]);
        let (mut root_certificate, mut child_count) = (None, 0u64);
        while let Some((_, mut subproblem)) = open.pop_first().filter(|(_, next)| next.bound < self.get_upper_bound()) {
            self.subproblem_count += 1;
            if self.subproblem_count > 1 {
                return_if_decided!(self.report_lower_bound(subproblem.bound));
            }
            let Some(certificate) = self.run_cutting_planes(&mut subproblem)? else { continue };
            if self.context.task == Task::Solve {
                return_if_decided!(self.run_primal_heuristic(&certificate));
            }
            if subproblem.bound >= self.get_upper_bound() {
                continue;
            }
            subproblem.cuts = self.relaxation.get_binding_cuts();
            let branches = self.select_branches(&subproblem.decisions)?;
            if branches.is_empty() {
                return_if_decided!(self.report_leaf_tour(&subproblem.decisions));
            }
            for (decision, estimate) in branches {
                let mut child = subproblem.clone();
                child.decisions.push(decision);
                child_count += 1;
                open.insert((child.bound, estimate as i64, Reverse(child_count)), child);
            }
            self.relaxation.eliminate_edges(root_certificate.get_or_insert(certificate), self.get_upper_bound());
        }
        Ok(self.context.status().or_exhausted())
    }

    /// Returns the exclusive upper bound on the length of the tours to report.
    fn get_upper_bound(&self) -> Value {
        let max_length = self.network.node_count as Value * Value::from(super::Tsp::MAX_DISTANCE);
        self.context.objective_cutoff().map_or(max_length, |length| length.clamp(-max_length - 1, max_length)) + 1
    }

    /// Returns the LP objective above which the exact bound is expected to prune the subproblem.
    fn get_lp_cutoff(&self) -> f64 {
        self.get_upper_bound() as f64 - 1.0 + 4.0 * PERTURBATION
    }

    /// Reports a lower bound, capped at the upper bound because longer tours have been pruned.
    fn report_lower_bound(&self, bound: Value) -> SearchResult {
        if self.context.task == Task::Solve {
            self.context.report_bound(bound.min(self.get_upper_bound()))
        } else {
            Ok(SearchStatus::Incomplete)
        }
    }

    /// Runs the cutting-plane loop until it tails off. Returns `None` if the subproblem is pruned, or if it is the root
    /// and its bound decides the task.
    fn run_cutting_planes(&mut self, subproblem: &mut Subproblem) -> Result<Option<DualCertificate>, Stop> {
        let (is_root, limits) = (subproblem.decisions.is_empty(), &self.context.limits);
        subproblem.cuts.iter().for_each(|cut| _ = self.relaxation.add_cut(cut));
        self.relaxation.apply_decisions(&subproblem.decisions);
        let (stall_rounds, min_progress) = if is_root { ROOT_STALL_LIMIT } else { STALL_LIMIT };
        let mut objectives: Vec<f64> = Vec::new();
        for round in 0usize.. {
            let max_pivots = MAX_PIVOTS_PER_ROW * (self.network.node_count + self.relaxation.cuts().count());
            let status = self.relaxation.simplex.solve(self.get_lp_cutoff(), max_pivots, limits)?;
            let objective = self.relaxation.simplex.objective();
            let earlier_objective = objectives.len().checked_sub(stall_rounds).map(|round| objectives[round]);
            let is_stalled = earlier_objective.is_some_and(|earlier_objective| {
                objective - earlier_objective < min_progress * (self.get_lp_cutoff() - earlier_objective)
            });
            let mut cuts = Vec::new();
            if status == LpStatus::Optimal && round < MAX_ROUNDS {
                objectives.push(objective);
                cuts = self.separator.separate_cuts(&self.relaxation, is_stalled, limits)?;
            }
            if cuts.is_empty() || (is_root && round.is_multiple_of(PRICING_INTERVAL)) {
                let certificate = self.relaxation.compute_certificate(limits)?;
                subproblem.bound = subproblem.bound.max(certificate.lower_bound());
                let is_solved = is_root && self.report_lower_bound(subproblem.bound)?.is_decided();
                if is_solved || subproblem.bound >= self.get_upper_bound() {
                    break;
                }
                if !self.relaxation.add_priced_edges(&certificate) && cuts.is_empty() {
                    return Ok(Some(certificate));
                }
            }
            self.relaxation.age_rows();
            cuts.iter().for_each(|cut| _ = self.relaxation.add_cut(cut));
        }
        Ok(None)
    }

    /// Rounds the LP solution to a tour, and periodically improves it by Lin-Kernighan on the edges of low reduced
    /// cost.
    fn run_primal_heuristic(&mut self, certificate: &DualCertificate) -> SearchResult {
        let edges = self
            .relaxation
            .build_support_graph()
            .edges()
            .sorted_by(|a, b| b.1.total_cmp(&a.1))
            .map(|(edge, _)| edge)
            .collect_vec();
        let Some(nodes) = greedy::build_tour(self.network, &edges, &self.context.limits)? else {
            return Ok(SearchStatus::Incomplete);
        };
        if !self.subproblem_count.is_power_of_two() && !self.subproblem_count.is_multiple_of(LOCAL_SEARCH_INTERVAL) {
            return self.context.report_if_improving(&self.network.to_city_tour(&nodes));
        }
        let neighbors = self.relaxation.build_candidate_lists(certificate, greedy::CANDIDATE_COUNT);
        LinKernighan::new(self.network, &neighbors, nodes, self.rng.random())
            .improve_tour(self.network.node_count, self.context)
    }

    /// Returns the decision for each child of a subproblem, with an estimate of the child's bound. The result is empty
    /// for a leaf, whose decisions allow at most one tour.
    fn select_branches(&mut self, decisions: &[Decision]) -> Result<Vec<(Decision, f64)>, Stop> {
        let (support, node_count) = (self.relaxation.build_support_graph(), self.network.node_count);
        let is_undecided = |cut: &Cut| decisions.iter().all(|(decided, _)| **decided != *cut);
        let mut in_set = vec![false; node_count];
        // Selects the sets whose cut weight is closest to 3.
        let mut select_fractional = |sets: Vec<Vec<usize>>, count: usize| {
            let scored = sets.into_iter().map(|set| ((support.get_cut_weight(&set, &mut in_set) - 3.0).abs(), set));
            let fractional = scored.filter(|(distance, _)| *distance < 1.0 - MIN_VIOLATION);
            let noisy = fractional.map(|(distance, set)| (distance + self.rng.random_range(0.0..RANKING_NOISE), set));
            let cuts =
                noisy.sorted_by(|a, b| a.0.total_cmp(&b.0)).filter_map(|(_, set)| Cut::new_subtour(&set, node_count));
            cuts.filter(is_undecided).unique().take(count).map(Rc::new).collect_vec()
        };
        let edges = support.edges().map(|((u, v), _)| vec![u, v]).collect();
        let sets = self.relaxation.cuts().flat_map(|cut| cut.sets()).filter(|set| set.len() > 2).cloned().collect();
        let candidates =
            [select_fractional(edges, STRONG_BRANCHING_EDGES), select_fractional(sets, STRONG_BRANCHING_SETS)].concat();
        if !candidates.is_empty() {
            return self.run_strong_branching(&candidates);
        }
        // The LP solution is integral: a tour to be counted, or one whose exact bound is weakened by round-off error.
        let included_edges = self.get_included_edges(decisions);
        let edges = support.edges().map(|(edge, _)| edge).chain(self.relaxation.active_edges());
        let free_edges = edges.filter(|&(u, v)| !self.network.is_fixed(u, v));
        match free_edges.filter_map(|(u, v)| Cut::new_subtour(&[u, v], node_count)).find(is_undecided) {
            Some(cut) if included_edges.len() < node_count => {
                Ok(make_branches(&Rc::new(cut)).map(|decision| (decision, 0.0)).into())
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Returns the edges that `decisions` include, and the fixed edges.
    fn get_included_edges(&self, decisions: &[Decision]) -> Vec<Edge> {
        let decided_edges = decisions.iter().filter_map(|(cut, bounds)| match cut.sets()[0][..] {
            [u, v] if bounds.1 == 2 => Some((u, v)),
            _ => None,
        });
        decided_edges.chain(self.network.fixed_edges.iter().copied()).collect()
    }

    /// Reports the tour formed by the included edges, if it exists and satisfies `decisions`.
    fn report_leaf_tour(&self, decisions: &[Decision]) -> SearchResult {
        let included_edges = &self.get_included_edges(decisions);
        let Some(nodes) = greedy::build_tour(self.network, included_edges, &self.context.limits)? else {
            return Ok(SearchStatus::Incomplete);
        };
        let tour =
            SupportGraph::new(nodes.len(), nodes.iter().copied().circular_tuple_windows().map(|edge| (edge, 1.0)));
        let mut in_set = vec![false; nodes.len()];
        let is_satisfied = |(cut, (lower, upper)): &Decision| {
            (*lower..=*upper).contains(&(tour.get_cut_weight(&cut.sets()[0], &mut in_set) as i64))
        };
        if decisions.iter().all(is_satisfied) {
            self.context.report_if_improving(&self.network.to_city_tour(&nodes))
        } else {
            Ok(SearchStatus::Incomplete)
        }
    }

    /// Strong branching: estimates both children of each candidate with a few pivots, and selects by the product of the
    /// gains.
    fn run_strong_branching(&mut self, candidates: &[Rc<Cut>]) -> Result<Vec<(Decision, f64)>, Stop> {
        let (objective, cutoff) = (self.relaxation.simplex.objective(), self.get_lp_cutoff());
        let gain = |estimate: f64| (estimate.min(cutoff) - objective).max(EPSILON);
        let rows = candidates.iter().map(|cut| self.relaxation.add_cut(cut)).collect_vec();
        self.relaxation.simplex.save_basis(&mut self.saved_basis);
        let mut best = (0.0, make_branches(&candidates[0]).map(|decision| (decision, objective)).into());
        for (cut, row) in candidates.iter().zip(rows) {
            let [first, second] = make_branches(cut);
            let first_estimate = self.estimate_bound(row, &first)?;
            if gain(first_estimate) * gain(cutoff) > best.0 {
                let second_estimate = self.estimate_bound(row, &second)?;
                if gain(first_estimate) * gain(second_estimate) > best.0 {
                    best = (
                        gain(first_estimate) * gain(second_estimate),
                        vec![(first, first_estimate), (second, second_estimate)],
                    );
                }
            }
        }
        Ok(best.1)
    }

    fn estimate_bound(&mut self, row: usize, (cut, bounds): &Decision) -> Result<f64, Stop> {
        self.relaxation.set_cut_bounds(row, *bounds);
        self.relaxation.simplex.solve(self.get_lp_cutoff(), STRONG_BRANCHING_PIVOTS, &self.context.limits)?;
        let estimate = self.relaxation.simplex.objective();
        self.relaxation.set_cut_bounds(row, cut.get_crossing_bounds());
        self.relaxation.simplex.restore_basis(&self.saved_basis);
        Ok(estimate)
    }
}

/// Returns the two branches on `cut`: exactly two crossings, or at least four.
fn make_branches(cut: &Rc<Cut>) -> [Decision; 2] {
    [(2, 2), (4, cut.get_crossing_bounds().1)].map(|bounds| (cut.clone(), bounds))
}
