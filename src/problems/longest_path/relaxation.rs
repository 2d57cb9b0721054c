//! The LP relaxation of the longest path, and the exact bound that follows from its dual values.
//!
//! A path is a cycle through an extra *root* vertex. There is a column for each edge, also those at the root, and one
//! for skipping each vertex. Besides the degree rows there are generalized subtour elimination constraints (Fischetti,
//! Salazar González and Toth, 1998): for a set S without the root and one member k, the edges within S and the skipped
//! members other than k number at most |S| − 1. As for the TSP, the bound is evaluated in integers from rounded dual
//! values, so round-off error can weaken it but not invalidate it.

use itertools::Itertools;
use rand::{Rng, RngExt};

use crate::problems::paths::{PathInstance, Paths};
use crate::search::simplex::{LpStatus, Simplex};
use crate::{Limits, Stop, Value};

/// Fractional bits of the fixed-point arithmetic.
const FRACTION_BITS: u32 = 24;
/// Scaled dual values are clamped to this magnitude, so that their sums do not overflow.
const MAX_DUAL: f64 = 1e25;
/// Weights are rounded up to this many bits, which leaves a float enough precision for their sums.
const WEIGHT_BITS: u32 = 36;
/// Approximate total, over a path, of the random cost perturbations that break degeneracy.
const PERTURBATION: f64 = 0.02;
/// A cut is removed after it has not been binding in this many consecutive solves.
const MAX_CUT_AGE: u32 = 12;
/// An anti-cycling limit, far above what a solve needs.
const MAX_PIVOTS_PER_ROW: usize = 20;

/// A binary variable: the edge from `tail` to `head`, or if they are equal, that the path skips this vertex.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub tail: usize,
    pub head: usize,
    /// The negated weight, in the relaxation's unit.
    cost: Value,
    /// The value that branching has assigned.
    pub fixed_value: Option<bool>,
}

struct Row {
    /// Columns with their coefficients.
    entries: Vec<(usize, u8)>,
    bounds: (usize, usize),
    age: u32,
}

pub(super) struct Relaxation {
    /// The root's index, which is the number of vertices.
    pub root: usize,
    pub columns: Vec<Column>,
    simplex: Simplex,
    /// The degree rows, followed by the cuts.
    rows: Vec<Row>,
    degree_row_count: usize,
    /// The weight that one unit of cost represents.
    unit: Value,
}

impl Relaxation {
    /// Builds the relaxation of the paths with at least one edge.
    pub(super) fn new(paths: &Paths, rng: &mut impl Rng) -> Self {
        let (graph, root) = (&paths.graph, paths.graph.len());
        let max_magnitude = (0..graph.arc_count()).map(|arc| graph.weight(arc).abs()).max().unwrap_or(0);
        let unit = 1 + (max_magnitude >> WEIGHT_BITS);
        let mut columns = Vec::new();
        let mut add_column = |tail, head, weight: Value| {
            columns.push(Column { tail, head, cost: (-weight).div_euclid(unit), fixed_value: None });
        };
        let edges = graph.arcs().enumerate().filter(|(_, (tail, head))| graph.is_directed() || tail < head);
        edges.for_each(|(arc, (tail, head))| add_column(tail, head, graph.weight(arc)));
        for vertex in 0..root {
            add_column(vertex, vertex, 0);
            let (can_start, can_end) = (paths.can_start(vertex), paths.can_end(vertex));
            if can_start || (can_end && !graph.is_directed()) {
                add_column(root, vertex, 0);
            }
            if can_end && graph.is_directed() {
                add_column(vertex, root, 0);
            }
        }

        // A directed graph has separate rows for entering a vertex.
        let (head_offset, degree) = if graph.is_directed() { (root + 1, 1) } else { (0, 2) };
        let mut degree_rows = vec![Vec::new(); head_offset + root + 1];
        let (mut simplex, mut endpoint_rows) = (Simplex::default(), Vec::new());
        for (index, &Column { tail, head, cost, .. }) in columns.iter().enumerate() {
            for (count, row) in [tail, head_offset + head].into_iter().dedup_with_count() {
                degree_rows[row].push((index, count as u8));
            }
            if tail == root && !graph.is_directed() && [paths.from, paths.to].contains(&Some(head)) {
                endpoint_rows.push(vec![(index, 1)]);
            }
            let noise = rng.random_range(-1.0..1.0) * PERTURBATION / root as f64;
            simplex.add_column(cost as f64 + noise, (0.0, 1.0), Vec::new());
        }
        let degree_row_count = degree_rows.len() + endpoint_rows.len();
        let mut relaxation = Self { root, columns, simplex, rows: Vec::new(), degree_row_count, unit };
        degree_rows.into_iter().for_each(|entries| relaxation.add_row(entries, (degree, degree)));
        endpoint_rows.into_iter().for_each(|entries| relaxation.add_row(entries, (1, 1)));
        relaxation
    }

    fn add_row(&mut self, entries: Vec<(usize, u8)>, bounds: (usize, usize)) {
        let float_entries = entries.iter().map(|&(column, coefficient)| (column, coefficient.into())).collect();
        self.simplex.add_row((bounds.0 as f64, bounds.1 as f64), float_entries);
        self.rows.push(Row { entries, bounds, age: 0 });
    }

    /// Adds the subtour elimination constraint of the vertices in `set` and its member `visited`.
    pub(super) fn add_cut(&mut self, set: &[usize], visited: usize) {
        let mut is_member = vec![false; self.root + 1];
        set.iter().for_each(|&vertex| is_member[vertex] = true);
        let is_inside = |&Column { tail, head, .. }: &Column| {
            is_member[tail] && is_member[head] && (tail, head) != (visited, visited)
        };
        self.add_row(self.columns.iter().positions(is_inside).map(|column| (column, 1)).collect(), (0, set.len() - 1));
    }

    /// Replaces the branching decisions by `decisions`, each a column and its value.
    pub(super) fn apply_decisions(&mut self, decisions: &[(usize, bool)]) {
        self.columns.iter_mut().for_each(|column| column.fixed_value = None);
        decisions.iter().for_each(|&(column, value)| self.columns[column].fixed_value = Some(value));
        for (index, column) in self.columns.iter().enumerate() {
            let bounds = column.fixed_value.map_or((0.0, 1.0), |value| (value.into(), value.into()));
            self.simplex.set_column_bounds(index, bounds);
        }
    }

    /// Solves the LP, unless its weight drops below `min_weight`. Returns whether its solution is optimal.
    pub(super) fn solve(&mut self, min_weight: Value, limits: &Limits) -> Result<bool, Stop> {
        let cutoff = (-min_weight).div_euclid(self.unit) as f64 + 4.0 * PERTURBATION;
        let mut keep = vec![true; self.rows.len()];
        for (index, row) in self.rows.iter_mut().enumerate().skip(self.degree_row_count) {
            row.age = if self.simplex.is_row_basic(index) { row.age + 1 } else { 0 };
            keep[index] = row.age < MAX_CUT_AGE / 2;
        }
        if self.rows.iter().any(|row| row.age >= MAX_CUT_AGE) {
            self.simplex.retain_rows(&keep);
            self.rows.retain(|row| row.age < MAX_CUT_AGE / 2);
        }
        Ok(self.simplex.solve(cutoff, MAX_PIVOTS_PER_ROW * self.rows.len(), limits)? == LpStatus::Optimal)
    }

    /// The value of each column, within its bounds.
    pub(super) fn get_values(&self) -> Vec<f64> {
        let values = self.columns.iter().zip(self.simplex.values());
        values.map(|(column, value)| column.fixed_value.map_or(value.clamp(0.0, 1.0), f64::from)).collect()
    }

    /// Returns an upper bound on the weight of the paths that satisfy the decisions, and the further decisions that
    /// every such path of at least `min_weight` satisfies (reduced-cost fixing).
    pub(super) fn compute_bound(&self, min_weight: Value) -> (Value, Vec<(usize, bool)>) {
        let mut reduced_costs = self.columns.iter().map(|column| column.cost << FRACTION_BITS).collect_vec();
        let mut scaled_cost = 0;
        for (row, dual) in self.rows.iter().zip(self.simplex.get_duals()) {
            let dual = (dual * f64::from(1 << FRACTION_BITS)).round().clamp(-MAX_DUAL, MAX_DUAL) as Value;
            scaled_cost += dual * if dual > 0 { row.bounds.0 } else { row.bounds.1 } as Value;
            row.entries.iter().for_each(|&(column, count)| reduced_costs[column] -= dual * Value::from(count));
        }
        let columns = self.columns.iter().zip(reduced_costs);
        scaled_cost += columns
            .clone()
            .filter(|(column, cost)| column.fixed_value.unwrap_or(*cost < 0))
            .map(|(_, cost)| cost)
            .sum::<Value>();
        let to_weight = |scaled_cost: Value| (-scaled_cost >> FRACTION_BITS).saturating_mul(self.unit);
        let implied = columns.enumerate().filter(|(_, (column, cost))| {
            column.fixed_value.is_none() && to_weight(scaled_cost + cost.abs()) < min_weight
        });
        (to_weight(scaled_cost), implied.map(|(index, (_, cost))| (index, cost < 0)).collect())
    }
}
