//! A bounded-variable dual simplex method for the LP relaxations of branch and cut.
//!
//! Branch and cut adds and removes rows and columns between solves, limits the pivots for strong branching, and needs
//! dual values even from an infeasible program. Every variable and row here has two finite bounds, so every basis can
//! be made dual feasible and all of these operations are cheap. The basis inverse is stored explicitly. Pricing is dual
//! steepest edge (Forrest and Goldfarb, 1992), with a bound-flipping ratio test.
//!
//! No floating-point result is used as a proof: the caller derives an exact bound from the dual values.

pub(crate) mod vectors;

use std::ops::{Index, IndexMut};

use crate::{Limits, Stop};
use vectors::{
    SparseVector, compact_indices, dense_dot, make_negated_unit_vector, retain_by_mask, sparse_dot, to_sparse,
};

/// A variable that violates a bound by more than this is infeasible.
const FEASIBILITY_TOLERANCE: f64 = 1e-7;
/// The inverse is rebuilt if the pivot element, computed by row and by column, has a greater relative difference.
const MAX_PIVOT_ERROR: f64 = 1e-8;
/// The ratio test shortens the step to avoid a pivot element below this fraction of the largest candidate.
const MIN_PIVOT_RATIO: f64 = 0.02;

/// A column with more than one nonzero per this many entries is updated by a dense, vectorized loop.
const DENSE_UPDATE_RATIO: usize = 3;

/// Maximum steps of iterative refinement of the dual values per recomputation. Each gains about eight digits.
const MAX_REFINEMENT_STEPS: usize = 3;

/// A structural variable (a column), or the logical variable that equals the activity of a row.
#[derive(Clone, Copy, PartialEq)]
enum VariableId {
    Column(usize),
    Row(usize),
}

#[derive(Clone, Copy, Default)]
struct Variable {
    lower: f64,
    upper: f64,
    value: f64,
    reduced_cost: f64,
    /// The index in the basis, or `None` for a nonbasic variable, which is at one of its bounds.
    position: Option<usize>,
}

/// The state that a pivot modifies.
#[derive(Default)]
pub(crate) struct Basis {
    columns: Vec<Variable>,
    rows: Vec<Variable>,
    basic: Vec<VariableId>,
    /// The basis inverse in column-major order: `inverse[row][position]`.
    inverse: Vec<Vec<f64>>,
    /// The steepest-edge weights: the squared norm of each row of the inverse.
    weights: Vec<f64>,
    objective: f64,
}

impl Basis {
    fn copy_from(&mut self, other: &Self) {
        self.columns.clone_from(&other.columns);
        self.rows.clone_from(&other.rows);
        self.basic.clone_from(&other.basic);
        self.inverse.clone_from(&other.inverse);
        self.weights.clone_from(&other.weights);
        self.objective = other.objective;
    }
}

impl Index<VariableId> for Basis {
    type Output = Variable;
    fn index(&self, var: VariableId) -> &Variable {
        match var {
            VariableId::Column(column) => &self.columns[column],
            VariableId::Row(row) => &self.rows[row],
        }
    }
}

impl IndexMut<VariableId> for Basis {
    fn index_mut(&mut self, var: VariableId) -> &mut Variable {
        match var {
            VariableId::Column(column) => &mut self.columns[column],
            VariableId::Row(row) => &mut self.rows[row],
        }
    }
}

/// The result of [`Simplex::solve`].
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum LpStatus {
    Optimal,
    /// The objective exceeds the cutoff. This includes an infeasible program.
    CutoffExceeded,
    PivotLimit,
}

/// Minimizes `cost · x` subject to bounds on `x` and on each row of `A x`.
#[derive(Default)]
pub(crate) struct Simplex {
    costs: Vec<f64>,
    column_entries: Vec<SparseVector>,
    row_entries: Vec<SparseVector>,
    basis: Basis,
    /// A dual ray that proves infeasibility, scaled so that the objective exceeds the cutoff. Empty if there is none.
    dual_ray: SparseVector,
    pub pivot_count: u64,
}

impl Simplex {
    pub(crate) fn objective(&self) -> f64 {
        self.basis.objective
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = f64> {
        self.basis.columns.iter().map(|column| column.value)
    }

    /// Returns the dual value of each row, including the dual ray.
    pub(crate) fn get_duals(&self) -> Vec<f64> {
        let mut duals: Vec<f64> = self.basis.rows.iter().map(|row| row.reduced_cost).collect();
        self.dual_ray.iter().for_each(|&(row, step)| duals[row] += step);
        duals
    }

    /// Whether the logical variable of `row` is basic, so that removing the row leaves the solution unchanged.
    pub(crate) fn is_row_basic(&self, row: usize) -> bool {
        self.basis.rows[row].position.is_some()
    }

    pub(crate) fn add_column(&mut self, cost: f64, (lower, upper): (f64, f64), entries: SparseVector) {
        for &(row, coefficient) in &entries {
            self.row_entries[row].push((self.costs.len(), coefficient));
        }
        self.costs.push(cost);
        self.column_entries.push(entries);
        self.basis.columns.push(Variable { lower, upper, value: lower, ..Variable::default() });
    }

    pub(crate) fn add_row(&mut self, (lower, upper): (f64, f64), entries: SparseVector) {
        let (row, basis) = (self.row_entries.len(), &mut self.basis);
        let mut basic_entries = SparseVector::new();
        for &(column, coefficient) in &entries {
            self.column_entries[column].push((row, coefficient));
            basic_entries.extend(basis.columns[column].position.map(|index| (index, coefficient)));
        }
        let mut weight = 1.0;
        for column in &mut basis.inverse {
            let entry = sparse_dot(&basic_entries, column);
            column.push(entry);
            weight += entry * entry;
        }
        basis.inverse.push(make_negated_unit_vector(row, row + 1));
        basis.weights.push(weight);
        basis.basic.push(VariableId::Row(row));
        basis.rows.push(Variable { lower, upper, position: Some(row), ..Variable::default() });
        self.row_entries.push(entries);
    }

    pub(crate) fn set_column_bounds(&mut self, column: usize, (lower, upper): (f64, f64)) {
        let column = &mut self.basis.columns[column];
        (column.lower, column.upper) = (lower, upper);
    }

    pub(crate) fn set_row_bounds(&mut self, row: usize, (lower, upper): (f64, f64)) {
        let row = &mut self.basis.rows[row];
        (row.lower, row.upper) = (lower, upper);
    }

    /// Removes the rows that are false in `keep`. Their logical variables must be basic.
    pub(crate) fn retain_rows(&mut self, keep: &[bool]) {
        let basis = &mut self.basis;
        let keep_position: Vec<bool> =
            basis.basic.iter().map(|var| !matches!(*var, VariableId::Row(row) if !keep[row])).collect();
        retain_by_mask(&mut basis.inverse, keep);
        basis.inverse.iter_mut().for_each(|column| retain_by_mask(column, &keep_position));
        retain_by_mask(&mut basis.weights, &keep_position);
        retain_by_mask(&mut basis.basic, &keep_position);
        retain_by_mask(&mut basis.rows, keep);
        retain_by_mask(&mut self.row_entries, keep);
        let new_indices = compact_indices(&mut self.column_entries, keep);
        for position in 0..basis.basic.len() {
            if let VariableId::Row(row) = &mut basis.basic[position] {
                *row = new_indices[*row];
            }
            let var = basis.basic[position];
            basis[var].position = Some(position);
        }
    }

    /// Removes the nonbasic columns that are false in `keep`, and sets `keep` to true for every basic column.
    pub(crate) fn retain_columns(&mut self, keep: &mut [bool]) {
        for (keep, column) in keep.iter_mut().zip(&self.basis.columns) {
            *keep |= column.position.is_some();
        }
        retain_by_mask(&mut self.basis.columns, keep);
        retain_by_mask(&mut self.costs, keep);
        retain_by_mask(&mut self.column_entries, keep);
        let new_indices = compact_indices(&mut self.row_entries, keep);
        for var in &mut self.basis.basic {
            if let VariableId::Column(column) = var {
                *column = new_indices[*column];
            }
        }
    }

    pub(crate) fn save_basis(&self, target: &mut Basis) {
        target.copy_from(&self.basis);
    }

    /// Restores a basis and its bounds. The rows and columns must be those at the time of [`Simplex::save_basis`].
    pub(crate) fn restore_basis(&mut self, saved: &Basis) {
        self.basis.copy_from(saved);
    }

    /// Pivots until the solution is optimal, the objective exceeds `cutoff`, or `max_pivots` is reached.
    pub(crate) fn solve(&mut self, cutoff: f64, max_pivots: usize, limits: &Limits) -> Result<LpStatus, Stop> {
        self.dual_ray.clear();
        self.recompute_solution();
        let (mut was_rebuilt, mut is_recomputed) = (false, true);
        for _ in 0..max_pivots {
            limits.check()?;
            let exceeds_cutoff = self.basis.objective > cutoff;
            if let Some(position) = self.select_leaving_variable().filter(|_| !exceeds_cutoff) {
                is_recomputed = false;
                if self.pivot(position, cutoff) > MAX_PIVOT_ERROR && !std::mem::replace(&mut was_rebuilt, true) {
                    self.rebuild_inverse(limits)?;
                    self.recompute_solution();
                }
            } else if is_recomputed || !self.dual_ray.is_empty() {
                return Ok(if exceeds_cutoff { LpStatus::CutoffExceeded } else { LpStatus::Optimal });
            } else {
                self.recompute_solution();
                is_recomputed = true;
            }
        }
        Ok(LpStatus::PivotLimit)
    }

    /// Recomputes the reduced costs, the primal values and the objective from the inverse.
    fn recompute_solution(&mut self) {
        // Iterative refinement on the residuals of the basic variables makes the dual values far more accurate than the
        // inverse. The exact bound needs that when distances have many digits.
        let mut duals: Vec<f64> = self.basis.rows.iter().map(|row| row.reduced_cost).collect();
        for _ in 0..MAX_REFINEMENT_STEPS {
            let error = |var: &VariableId| match *var {
                VariableId::Column(column) => self.costs[column] - sparse_dot(&self.column_entries[column], &duals),
                VariableId::Row(row) => duals[row],
            };
            let errors: Vec<f64> = self.basis.basic.iter().map(error).collect();
            if errors.iter().all(|error| error.abs() <= FEASIBILITY_TOLERANCE) {
                break;
            }
            duals.iter_mut().zip(&self.basis.inverse).for_each(|(dual, column)| *dual += dense_dot(column, &errors));
        }
        let basis = &mut self.basis;
        let mut residual: Vec<f64> =
            basis.rows.iter_mut().zip(&duals).map(|(row, &dual)| row.set_nonbasic_value(dual)).collect();
        for ((column, entries), cost) in basis.columns.iter_mut().zip(&self.column_entries).zip(&self.costs) {
            let value = column.set_nonbasic_value(cost - sparse_dot(entries, &duals));
            if value != 0.0 {
                entries.iter().for_each(|&(row, coefficient)| residual[row] -= coefficient * value);
            }
        }
        basis.objective = basis.columns.iter().chain(&basis.rows).map(|var| var.reduced_cost * var.value).sum();
        for (position, value) in self.solve_with_inverse(to_sparse(&residual)).into_iter().enumerate() {
            let var = self.basis.basic[position];
            self.basis[var].value = value;
        }
    }

    fn select_leaving_variable(&self) -> Option<usize> {
        let mut best = (0.0, None);
        for (position, (&var, weight)) in self.basis.basic.iter().zip(&self.basis.weights).enumerate() {
            let infeasibility = self.basis[var].get_infeasibility();
            if infeasibility.abs() > FEASIBILITY_TOLERANCE && infeasibility * infeasibility > best.0 * weight {
                best = (infeasibility * infeasibility / weight, Some(position));
            }
        }
        best.1
    }

    /// Pivots the basic variable at `position` out to its violated bound. Returns the relative error of the pivot
    /// element.
    fn pivot(&mut self, position: usize, cutoff: f64) -> f64 {
        self.pivot_count += 1;
        let leaving = self.basis.basic[position];
        let infeasibility = self.basis[leaving].get_infeasibility();
        let sign = infeasibility.signum();
        let inverse_row = self.get_inverse_row(position);
        let tableau_row = self.compute_tableau_row(&inverse_row);

        // The dual objective is piecewise linear in the step length, and its slope decreases at each breakpoint.
        let mut breakpoints: Vec<(f64, VariableId, f64)> = tableau_row
            .iter()
            .filter(|&&(var, entry)| self.basis[var].can_move(sign * entry))
            .map(|&(var, entry)| ((self.basis[var].reduced_cost / (sign * entry)).max(0.0), var, entry))
            .collect();
        let (mut slope, mut passed_count) = (infeasibility.abs(), 0);
        while slope > FEASIBILITY_TOLERANCE / 2.0 && passed_count < breakpoints.len() {
            let nearest =
                (passed_count..breakpoints.len()).min_by(|&a, &b| breakpoints[a].0.total_cmp(&breakpoints[b].0));
            breakpoints.swap(passed_count, nearest.unwrap_or(passed_count));
            let (_, var, entry) = breakpoints[passed_count];
            slope -= entry.abs() * self.basis[var].range();
            passed_count += 1;
        }
        breakpoints.truncate(passed_count);
        let max_magnitude = breakpoints.iter().map(|breakpoint| breakpoint.2.abs()).fold(0.0, f64::max);
        let last = breakpoints.iter().rposition(|breakpoint| breakpoint.2.abs() >= MIN_PIVOT_RATIO * max_magnitude);
        let Some(last) = last.filter(|_| slope <= FEASIBILITY_TOLERANCE / 2.0) else {
            let max_ratio = breakpoints.last().map_or(0.0, |breakpoint| breakpoint.0);
            let step = max_ratio + 2.0 * (cutoff + 1.0 - self.basis.objective) / slope;
            self.dual_ray = inverse_row.iter().map(|&(row, entry)| (row, sign * step * entry)).collect();
            self.basis.objective = f64::INFINITY;
            return 0.0;
        };
        let (step, entering, row_pivot) = breakpoints[last];

        self.basis.objective += step * infeasibility.abs();
        let mut rhs_change = SparseVector::new();
        for &(ratio, var, entry) in &breakpoints[..last] {
            self.basis.objective -= (step - ratio) * entry.abs() * self.basis[var].range();
            let change = self.basis[var].flip_bound();
            rhs_change.extend(self.get_column(var).map(|(row, coefficient)| (row, coefficient * change)));
        }
        let target = self.basis[leaving].value - infeasibility;
        if !rhs_change.is_empty() {
            self.update_basic_values(&self.solve_with_inverse(rhs_change), 1.0);
        }
        for &(var, entry) in &tableau_row {
            self.basis[var].reduced_cost -= sign * step * entry;
        }
        let direction = self.solve_with_inverse(self.get_column(entering));
        let pivot = direction[position];
        let change = (self.basis[leaving].value - target) / pivot;
        self.update_basic_values(&direction, change);
        self.basis[entering].value += change;
        self.basis[entering].reduced_cost = 0.0;
        self.basis[leaving].value = target;
        self.basis[leaving].reduced_cost = -sign * step;
        self.update_basis(position, entering, &inverse_row, &direction);
        (pivot / row_pivot - 1.0).abs()
    }

    fn update_basic_values(&mut self, direction: &[f64], step: f64) {
        for (position, entry) in to_sparse(direction) {
            let var = self.basis.basic[position];
            self.basis[var].value -= step * entry;
        }
    }

    /// Replaces the basic variable at `position` by `entering`, and updates the inverse and the steepest-edge weights.
    fn update_basis(&mut self, position: usize, entering: VariableId, row: &SparseVector, direction: &[f64]) {
        let (basis, pivot) = (&mut self.basis, direction[position]);
        let mut dot_products = vec![0.0; direction.len()];
        let nonzero = to_sparse(direction);
        for &(index, entry) in row {
            let (column, scaled) = (&mut basis.inverse[index][..], entry / pivot);
            let update = |element: &mut f64, dot_product: &mut f64, component: f64| {
                *dot_product += entry * *element;
                *element -= scaled * component;
            };
            if nonzero.len() * DENSE_UPDATE_RATIO > direction.len() {
                let elements = column.iter_mut().zip(&mut dot_products).zip(direction);
                elements.for_each(|((element, dot_product), &component)| update(element, dot_product, component));
            } else {
                nonzero
                    .iter()
                    .for_each(|&(index, component)| update(&mut column[index], &mut dot_products[index], component));
            }
            column[position] = scaled;
        }
        let norm: f64 = row.iter().map(|(_, entry)| entry * entry).sum();
        for (index, component) in nonzero {
            let (ratio, weight) = (component / pivot, &mut basis.weights[index]);
            *weight = (*weight + ratio * (ratio * norm - 2.0 * dot_products[index])).max(FEASIBILITY_TOLERANCE);
        }
        basis.weights[position] = norm / (pivot * pivot);
        let leaving = std::mem::replace(&mut basis.basic[position], entering);
        basis[leaving].position = None;
        basis[entering].position = Some(position);
    }

    /// Removes accumulated round-off error by pivoting the basic columns into the all-logical basis again.
    fn rebuild_inverse(&mut self, limits: &Limits) -> Result<(), Stop> {
        let row_count = self.row_entries.len();
        let mut is_vacant: Vec<bool> = (0..row_count).map(|row| !self.is_row_basic(row)).collect();
        let basic = std::mem::replace(&mut self.basis.basic, (0..row_count).map(VariableId::Row).collect());
        basic.iter().for_each(|&var| self.basis[var].position = None);
        (0..row_count).for_each(|row| self.basis.rows[row].position = Some(row));
        self.basis.inverse = (0..row_count).map(|row| make_negated_unit_vector(row, row_count)).collect();
        self.basis.weights.fill(1.0);
        for var in basic.into_iter().filter(|var| matches!(var, VariableId::Column(_))) {
            limits.check()?;
            let direction = self.solve_with_inverse(self.get_column(var));
            let candidates = to_sparse(&direction)
                .into_iter()
                .filter(|&(index, entry)| is_vacant[index] && entry.abs() > FEASIBILITY_TOLERANCE);
            if let Some((position, _)) = candidates.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())) {
                is_vacant[position] = false;
                self.update_basis(position, var, &self.get_inverse_row(position), &direction);
            }
        }
        Ok(())
    }

    /// Returns the column of `var` in the system `A x - rows = 0`.
    fn get_column(&self, var: VariableId) -> impl Iterator<Item = (usize, f64)> {
        let (entries, logical) = match var {
            VariableId::Column(column) => (&self.column_entries[column][..], None),
            VariableId::Row(row) => (&[][..], Some((row, -1.0))),
        };
        entries.iter().copied().chain(logical)
    }

    fn solve_with_inverse(&self, vector: impl IntoIterator<Item = (usize, f64)>) -> Vec<f64> {
        let mut result = vec![0.0; self.row_entries.len()];
        for (row, factor) in vector {
            result.iter_mut().zip(&self.basis.inverse[row]).for_each(|(sum, entry)| *sum += factor * entry);
        }
        result
    }

    fn get_inverse_row(&self, position: usize) -> SparseVector {
        to_sparse(&self.basis.inverse.iter().map(|column| column[position]).collect::<Vec<_>>())
    }

    /// Returns the entries of the nonbasic variables in one row of the tableau.
    fn compute_tableau_row(&self, inverse_row: &SparseVector) -> Vec<(VariableId, f64)> {
        let mut sums = vec![0.0; self.costs.len()];
        for &(row, factor) in inverse_row {
            self.row_entries[row].iter().for_each(|&(column, entry)| sums[column] += factor * entry);
        }
        let columns = to_sparse(&sums).into_iter().map(|(column, sum)| (VariableId::Column(column), sum));
        let rows = inverse_row.iter().map(|&(row, entry)| (VariableId::Row(row), -entry));
        columns.chain(rows).filter(|&(var, _)| self.basis[var].position.is_none()).collect()
    }
}

impl Variable {
    fn range(&self) -> f64 {
        self.upper - self.lower
    }

    /// Returns the amount above the upper bound (positive) or below the lower bound (negative), or 0.
    fn get_infeasibility(&self) -> f64 {
        (self.value - self.upper).max(0.0) + (self.value - self.lower).min(0.0)
    }

    /// Whether this nonbasic variable can leave its bound in `direction`.
    fn can_move(&self, direction: f64) -> bool {
        if direction > 0.0 { self.value < self.upper } else { self.value > self.lower }
    }

    /// Moves to the opposite bound and returns the change in value.
    fn flip_bound(&mut self) -> f64 {
        let previous = self.value;
        self.value = if previous == self.lower { self.upper } else { self.lower };
        self.value - previous
    }

    /// Stores `reduced_cost`, moves a nonbasic variable to its dual feasible bound and returns that bound. Returns 0
    /// for a basic variable.
    fn set_nonbasic_value(&mut self, reduced_cost: f64) -> f64 {
        if self.position.is_some() {
            self.reduced_cost = 0.0;
            return 0.0;
        }
        let is_degenerate = reduced_cost.abs() <= FEASIBILITY_TOLERANCE;
        let is_at_upper = if is_degenerate { self.value >= self.upper } else { reduced_cost < 0.0 };
        self.reduced_cost = reduced_cost;
        self.value = if is_at_upper { self.upper } else { self.lower };
        self.value
    }
}
