//! The LP relaxation of the TSP, and the exact lower bound derived from its dual values.
//!
//! The LP has a column for each edge of a small core set, a degree row for each node and a row for each active cut. Any
//! dual vector gives a lower bound on every tour (Neumaier and Shcherbina, 2004). The duals are rounded to fixed point
//! and that bound is evaluated in integers over all edges, so round-off error in the simplex method can weaken a bound
//! but cannot invalidate it.

use std::collections::HashSet;
use std::rc::Rc;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::cuts::Cut;
use super::network::{Edge, INFINITE_COST, Network};
use super::support::SupportGraph;
use crate::bits::iterate_set_bits;
use crate::search::simplex::Simplex;
use crate::search::simplex::vectors::{SparseVector, retain_by_mask};
use crate::{Limits, Stop};

/// Fractional bits of the fixed-point arithmetic. Rounding loses less than 0.01 on the largest LP.
const FRACTION_BITS: u32 = 24;
/// Scaled dual values are clamped to this magnitude, so that their sums do not overflow.
const MAX_DUAL: f64 = 1e25;
/// Approximate total, over a tour, of the random cost perturbations that break degeneracy.
pub(super) const PERTURBATION: f64 = 0.02;
/// Rows are purged when one has been non-binding for this many consecutive solves.
const MAX_ROW_AGE: u32 = 4;

/// The lower and upper bounds on the boundary crossings of a cut.
pub(super) type CrossingBounds = (i64, i64);

struct CutRow {
    cut: Rc<Cut>,
    bounds: CrossingBounds,
    age: u32,
}

/// The exact lower bound and reduced costs that follow from one dual vector.
pub(super) struct DualCertificate {
    scaled_bound: i128,
    /// The scaled reduced cost of each active edge, clamped to 64 bits, or `i64::MIN` for a fixed edge.
    reduced_costs: Vec<i64>,
}

impl DualCertificate {
    /// Returns a lower bound on every tour that uses only active edges and satisfies the row bounds.
    pub(super) fn lower_bound(&self) -> i128 {
        -(-self.scaled_bound >> FRACTION_BITS)
    }

    /// Returns the greatest scaled reduced cost that an edge of a tour shorter than `upper_bound` can have.
    fn get_max_reduced_cost(&self, upper_bound: i128) -> i128 {
        ((upper_bound - 1) << FRACTION_BITS) - self.scaled_bound
    }
}

pub(super) struct Relaxation<'a> {
    network: &'a Network<'a>,
    pub simplex: Simplex,
    /// The edges that reduced-cost fixing has not eliminated, sorted by second and then by first endpoint.
    active_edges: Vec<(u32, u32)>,
    columns: Vec<Edge>,
    column_set: HashSet<Edge>,
    /// The cut rows, which follow the degree rows in the LP.
    rows: Vec<CutRow>,
    rng: Pcg64Mcg,
}

impl<'a> Relaxation<'a> {
    pub(super) fn new(network: &'a Network, edges: &[Edge], limits: &Limits) -> Result<Self, Stop> {
        let (mut simplex, mut active_edges) = (Simplex::default(), Vec::new());
        for u in 0..network.node_count {
            limits.check()?;
            simplex.add_row((2.0, 2.0), SparseVector::new());
            active_edges
                .extend((0..u).filter(|&v| network.get_cost(u, v) != INFINITE_COST).map(|v| (v as u32, u as u32)));
        }
        let rng = Pcg64Mcg::seed_from_u64(0);
        let mut relaxation = Self {
            network,
            simplex,
            active_edges,
            columns: Vec::new(),
            column_set: HashSet::new(),
            rows: Vec::new(),
            rng,
        };
        relaxation.add_columns(network.fixed_edges.iter().chain(edges).copied());
        Ok(relaxation)
    }

    pub(super) fn build_support_graph(&self) -> SupportGraph {
        SupportGraph::new(self.network.node_count, self.columns.iter().copied().zip(self.simplex.values()))
    }

    pub(super) fn active_edges(&self) -> impl Iterator<Item = Edge> {
        self.active_edges.iter().map(|&(u, v)| (u as usize, v as usize))
    }

    pub(super) fn cuts(&self) -> impl Iterator<Item = &Rc<Cut>> {
        self.rows.iter().map(|row| &row.cut)
    }

    /// Returns the cuts whose rows are binding in the current basis.
    pub(super) fn get_binding_cuts(&self) -> Vec<Rc<Cut>> {
        let binding = self.cuts().zip(self.network.node_count..).filter(|(_, row)| !self.simplex.is_row_basic(*row));
        binding.map(|(cut, _)| cut.clone()).collect()
    }

    /// Adds a row for `cut` unless it has one, and returns its index among the cut rows.
    pub(super) fn add_cut(&mut self, cut: &Rc<Cut>) -> usize {
        if let Some(row) = self.rows.iter().position(|row| row.cut == *cut) {
            self.rows[row].age = 0;
            return row;
        }
        let mut coefficients = vec![0u8; self.columns.len()];
        let mut in_set = vec![false; self.network.node_count];
        for set in cut.sets() {
            set.iter().for_each(|&node| in_set[node] = true);
            for (coefficient, &(u, v)) in coefficients.iter_mut().zip(&self.columns) {
                *coefficient += u8::from(in_set[u] != in_set[v]);
            }
            in_set.fill(false);
        }
        let entries = coefficients.into_iter().map(f64::from).enumerate().filter(|entry| entry.1 != 0.0);
        let bounds = cut.get_crossing_bounds();
        self.simplex.add_row((bounds.0 as f64, bounds.1 as f64), entries.collect());
        self.rows.push(CutRow { cut: cut.clone(), bounds, age: 0 });
        self.rows.len() - 1
    }

    pub(super) fn set_cut_bounds(&mut self, row: usize, bounds: CrossingBounds) {
        self.rows[row].bounds = bounds;
        self.simplex.set_row_bounds(self.network.node_count + row, (bounds.0 as f64, bounds.1 as f64));
    }

    /// Replaces the current branching decisions by `decisions`.
    pub(super) fn apply_decisions(&mut self, decisions: &[(Rc<Cut>, CrossingBounds)]) {
        (0..self.rows.len()).for_each(|row| self.set_cut_bounds(row, self.rows[row].cut.get_crossing_bounds()));
        for (cut, bounds) in decisions {
            let row = self.add_cut(cut);
            self.set_cut_bounds(row, *bounds);
        }
    }

    /// Ages the non-binding rows and removes the old ones, except those of branching decisions.
    pub(super) fn age_rows(&mut self) {
        let mut keep = vec![true; self.network.node_count];
        for row in &mut self.rows {
            let is_slack = self.simplex.is_row_basic(keep.len()) && row.bounds == row.cut.get_crossing_bounds();
            row.age = if is_slack { row.age + 1 } else { 0 };
            keep.push(row.age == 0);
        }
        if self.rows.iter().any(|row| row.age >= MAX_ROW_AGE) {
            keep[self.network.node_count..]
                .iter_mut()
                .zip(&self.rows)
                .for_each(|(keep, row)| *keep |= row.age < MAX_ROW_AGE / 2);
            self.simplex.retain_rows(&keep);
            retain_by_mask(&mut self.rows, &keep[self.network.node_count..]);
        }
    }

    fn add_columns(&mut self, edges: impl Iterator<Item = Edge>) {
        let node_count = self.network.node_count;
        let sets = MembershipMatrix::new(node_count, self.cuts().enumerate());
        for (u, v) in edges.filter(|&edge| self.column_set.insert(edge)) {
            let crossed = sets.select_rows(u, v, |a, b| a ^ b).dedup_with_count();
            let entries = crossed.map(|(count, row)| (node_count + row, count as f64)).chain([(u, 1.0), (v, 1.0)]);
            let noise = self.rng.random_range(-1.0..1.0) * PERTURBATION / node_count as f64;
            let lower = f64::from(self.network.is_fixed(u, v));
            self.simplex.add_column(self.network.get_cost(u, v) as f64 + noise, (lower, 1.0), entries.collect());
            self.columns.push((u, v));
        }
    }

    /// Evaluates the current dual values in exact arithmetic, pricing every active edge.
    pub(super) fn compute_certificate(&self, limits: &Limits) -> Result<DualCertificate, Stop> {
        let node_count = self.network.node_count;
        let scale = |dual: f64| (dual * f64::from(1 << FRACTION_BITS)).round().clamp(-MAX_DUAL, MAX_DUAL) as i128;
        let duals = self.simplex.get_duals().into_iter().map(scale).collect_vec();
        let (degree_duals, duals) = duals.split_at(node_count);
        let mut scaled_bound = 2 * degree_duals.iter().sum::<i128>();
        // An edge's coefficient for a set is its number of endpoints in the set, minus 2 if both are in it.
        let mut potentials = degree_duals.to_vec();
        for (row, &dual) in self.rows.iter().zip(duals).filter(|(_, dual)| **dual != 0) {
            scaled_bound += dual * i128::from(if dual > 0 { row.bounds.0 } else { row.bounds.1 });
            row.cut.sets().iter().flatten().for_each(|&node| potentials[node] += dual);
        }
        let sets = MembershipMatrix::new(node_count, self.cuts().enumerate().filter(|&(row, _)| duals[row] != 0));
        let (mut reduced_costs, mut poller) = (Vec::with_capacity(self.active_edges.len()), limits.new_poller());
        for (u, v) in self.active_edges() {
            poller.tick()?;
            let shared_duals: i128 = sets.select_rows(u, v, |a, b| a & b).map(|row| duals[row]).sum();
            let reduced_cost =
                (i128::from(self.network.get_cost(u, v)) << FRACTION_BITS) - potentials[u] - potentials[v]
                    + 2 * shared_duals;
            let is_fixed = self.network.is_fixed(u, v);
            if reduced_cost < 0 || is_fixed {
                scaled_bound += reduced_cost;
            }
            reduced_costs.push(if is_fixed {
                i64::MIN
            } else {
                reduced_cost.clamp(i64::MIN.into(), i64::MAX.into()) as i64
            });
        }
        Ok(DualCertificate { scaled_bound, reduced_costs })
    }

    /// Adds columns for the edges with the most negative reduced costs. Returns whether it added any.
    pub(super) fn add_priced_edges(&mut self, certificate: &DualCertificate) -> bool {
        let tolerance = -(PERTURBATION / self.network.node_count as f64 * f64::from(1 << FRACTION_BITS)) as i64;
        let priced = certificate.reduced_costs.iter().copied().zip(self.active_edges());
        let improving = priced.filter(|(cost, edge)| *cost < tolerance && !self.column_set.contains(edge));
        let edges = improving.k_smallest(self.network.node_count).collect_vec();
        if !edges.is_empty() {
            self.add_columns(edges.iter().map(|&(_, edge)| edge));
        }
        !edges.is_empty()
    }

    /// Returns candidate lists: for each node, the other endpoints of its `count` active edges of minimum reduced cost.
    pub(super) fn build_candidate_lists(&self, certificate: &DualCertificate, count: usize) -> Vec<Vec<usize>> {
        let mut best = vec![Vec::with_capacity(count + 1); self.network.node_count];
        let priced = certificate.reduced_costs.iter().zip(self.active_edges());
        for (&cost, (u, v)) in priced.filter(|&(_, (u, v))| !self.network.is_fixed(u, v)) {
            for (node, other) in [(u, v), (v, u)] {
                let list: &mut Vec<(i64, usize)> = &mut best[node];
                if list.get(count - 1).is_none_or(|worst| cost < worst.0) {
                    list.insert(list.partition_point(|entry| entry.0 <= cost), (cost, other));
                    list.truncate(count);
                }
            }
        }
        best.into_iter().map(|list| list.into_iter().map(|(_, other)| other).collect()).collect()
    }

    /// Reduced-cost fixing: eliminates the edges that are in no tour shorter than `upper_bound`, also from
    /// `certificate`, which must have been computed without branching decisions.
    pub(super) fn eliminate_edges(&mut self, certificate: &mut DualCertificate, upper_bound: i128) {
        let max_reduced_cost = certificate.get_max_reduced_cost(upper_bound).max(0);
        let keep = certificate.reduced_costs.iter().map(|&cost| i128::from(cost) <= max_reduced_cost).collect_vec();
        if keep.contains(&false) {
            retain_by_mask(&mut self.active_edges, &keep);
            retain_by_mask(&mut certificate.reduced_costs, &keep);
            let is_active = |&(u, v): &Edge| {
                self.active_edges.binary_search_by_key(&(v as u32, u as u32), |&(u, v)| (v, u)).is_ok()
            };
            let mut keep = self.columns.iter().map(is_active).collect_vec();
            self.simplex.retain_columns(&mut keep);
            retain_by_mask(&mut self.columns, &keep);
            self.column_set = self.columns.iter().copied().collect();
        }
    }
}

/// A bit matrix of nodes by cut sets. It uses raw words because pricing combines two of its rows for every edge.
struct MembershipMatrix {
    row_of_set: Vec<usize>,
    words_per_node: usize,
    bits: Vec<u64>,
}

impl MembershipMatrix {
    fn new<'c>(node_count: usize, cuts: impl Iterator<Item = (usize, &'c Rc<Cut>)>) -> Self {
        let sets = cuts.flat_map(|(row, cut)| cut.sets().iter().map(move |set| (row, set))).collect_vec();
        let words_per_node = sets.len().div_ceil(64);
        let mut bits = vec![0; node_count * words_per_node];
        for (index, (_, set)) in sets.iter().enumerate() {
            set.iter().for_each(|&node| bits[node * words_per_node + index / 64] |= 1 << (index % 64));
        }
        Self { row_of_set: sets.iter().map(|&(row, _)| row).collect(), words_per_node, bits }
    }

    /// Returns, in ascending order, the cut row of each set whose bit `combine` selects from the bits of `u` and `v`.
    fn select_rows(&self, u: usize, v: usize, combine: impl Fn(u64, u64) -> u64) -> impl Iterator<Item = usize> {
        let get_bits = |node: usize| &self.bits[node * self.words_per_node..][..self.words_per_node];
        get_bits(u).iter().zip(get_bits(v)).enumerate().flat_map(move |(word, (&a, &b))| {
            iterate_set_bits(combine(a, b)).map(move |bit| self.row_of_set[64 * word + bit])
        })
    }
}
