//! Branch and cut on the linear relaxation, for instances whose constraints are covering, packing or knapsack rows.
//!
//! Rows enter the program when they are violated. Nodes are selected best first with plunging, and variables by
//! pseudocosts that strong branching initializes (Achterberg, Koch and Martin, 2005). Floating point only guides the
//! search: each bound is computed in integers from rounded dual values, and each solution is checked exactly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::bounds::Worker;
use super::instance::sum_true_weights;
use super::oracle::Oracle;
use super::rows::{Program, Row, get_value};
use crate::formula::{Lit, Model, Var};
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};
use crate::sat::SatResult;
use crate::search::EncodedSolver;
use crate::search::simplex::{Basis, LpStatus, Simplex};
use crate::{Error, ErrorKind, RefinementMode, Stop, Value};

/// Exact bounds have this many fractional bits.
const FRACTION_BITS: u32 = 40;
/// The maximum total weight of the objective, which floating point represents exactly.
const MAX_TOTAL_WEIGHT: Value = 1 << 50;
/// A dual value times the total weight of its row is at most this, so that the exact bound cannot overflow.
const MAX_DUAL_PRODUCT: f64 = 1e32;
/// The basis inverse is dense, so a pivot takes about a millisecond with this many rows.
const MAX_ROWS: usize = 1200;
/// The rows that one round of separation adds, at most.
const ROWS_PER_ROUND: usize = 100;
/// The rounds with cuts at the root and at other nodes.
const CUT_ROUNDS: [usize; 2] = [50, 2];
/// The limit on all rounds at a node, in case rows leave and return.
const MAX_ROUNDS: usize = 200;
/// The violation of a row and of a cut that is worth adding.
const MIN_VIOLATION: [f64; 2] = [1e-6, 0.02];
const INTEGRALITY_TOLERANCE: f64 = 1e-6;
const MAX_PIVOTS: usize = 2000;
/// The pivots of one side of a strong branching, and the variables that get one at a node.
const STRONG_BRANCHING_PIVOTS: usize = 15;
const STRONG_BRANCHING_VARIABLES: usize = 8;
/// The entries that pivots visit without progress while the strategy has its full weight: about 0.3 s.
const FULL_WEIGHT_ENTRIES: f64 = 3e8;

/// The strategy's weight if the reduction has linear constraints and few enough of them, where it is usually the best.
const LINEAR_ROWS_WEIGHT: f64 = 3.0;

/// An open subtree.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    bound: Value,
    /// The branches and the literals that reduced costs have fixed.
    lits: Vec<Lit>,
}

struct Search<'a> {
    worker: &'a Worker<'a>,
    program: &'a Program,
    oracle: &'a Oracle<'a>,
    /// Extends the values of the shared variables to a model of the instance.
    solver: Option<EncodedSolver<'a, Model>>,
    simplex: Simplex,
    /// The rows of `simplex`, each with the divisor of its coefficients.
    rows: Vec<(Row, f64)>,
    /// The cost of each variable's true value relative to its false value, and the cost if all are false.
    costs: Vec<Value>,
    constant: Value,
    cost_divisor: f64,
    max_cost: Value,
    fixed: Vec<Option<bool>>,
    /// The exact bound and reduced costs of the root, which fix more variables as the cutoff falls.
    root: Option<(Value, Vec<Value>)>,
    /// For each literal, the total gain per unit of change when it was made true, and the number of observations.
    pseudocosts: Vec<(f64, f64)>,
}

pub(super) fn search(worker: &Worker) -> SearchResult {
    let program = match Program::new(worker.instance, worker.context) {
        Err(stop) if stop.error_kind() == Some(ErrorKind::Limit) => return Ok(SearchStatus::Incomplete),
        program => program?,
    };
    if program.rows.iter().any(|row| row.bound < 0) {
        return Ok(SearchStatus::Exhausted);
    }
    let total_weight: Value = program.terms.iter().map(|term| term.1).sum();
    if program.base_cost + total_weight > MAX_TOTAL_WEIGHT {
        return Ok(SearchStatus::Incomplete);
    }
    let (mut costs, mut constant) = (vec![0; program.variable_count], program.base_cost);
    for &(lit, weight) in &program.terms {
        costs[lit.var().index()] = if lit.is_positive() { weight } else { -weight };
        constant += if lit.is_positive() { 0 } else { weight };
    }
    let cost_divisor = (costs.iter().map(|cost| cost.abs()).max().unwrap_or(0) as f64 / 1e6).max(1.0);
    let mut simplex = Simplex::default();
    costs.iter().for_each(|&cost| simplex.add_column(cost as f64 / cost_divisor, (0.0, 1.0), Vec::new()));
    let mut search = Search {
        worker,
        program: &program,
        oracle: &Oracle::new(worker)?,
        solver: None,
        simplex,
        rows: Vec::new(),
        costs,
        constant,
        cost_divisor,
        max_cost: program.base_cost + total_weight,
        fixed: vec![None; program.variable_count],
        root: None,
        pseudocosts: vec![(0.0, 0.0); 2 * program.variable_count],
    };
    let (mut open, mut stored_literal_count) = (BinaryHeap::from([Reverse(Node { bound: 0, lits: Vec::new() })]), 0);
    while let Some(Reverse(mut node)) = open.pop() {
        return_if_decided!(worker.submit_lower_bound(node.bound));
        stored_literal_count -= node.lits.len();
        loop {
            let (pivot_count, row_count) = (search.simplex.pivot_count, search.rows.len() as u64);
            let (status, branch) = search.process_node(&mut node)?;
            worker.context.add_statistic("nodes", 1);
            let entries = (search.simplex.pivot_count - pivot_count + 5)
                * (row_count * row_count + 20 * program.variable_count as u64);
            worker.record_effort(entries as f64 / FULL_WEIGHT_ENTRIES, 0.1)?;
            if program.has_linear_rows && !program.is_relaxation && program.rows.len() <= MAX_ROWS {
                worker.context.limits.set_strategy_weight(LINEAR_ROWS_WEIGHT);
            }
            if status.is_decided() || search.rows.len() > MAX_ROWS {
                return Ok(status);
            }
            let Some(lit) = branch else { break };
            open.push(Reverse(Node { bound: node.bound, lits: [&node.lits[..], &[!lit]].concat() }));
            node.lits.push(lit);
            stored_literal_count += node.lits.len();
        }
        worker.context.limits.check_memory(8 * stored_literal_count as u64, "the open nodes")?;
    }
    Ok(SearchStatus::Exhausted)
}

impl Search<'_> {
    fn get_cutoff(&self) -> Value {
        self.worker.get_cutoff().min(self.max_cost)
    }

    fn set_fixed(&mut self, index: usize, value: Option<bool>) {
        self.fixed[index] = value;
        let bounds = value.map_or((0.0, 1.0), |value| (f64::from(value), f64::from(value)));
        self.simplex.set_column_bounds(index, bounds);
    }

    fn solve_program(&mut self, max_pivots: usize) -> Result<LpStatus, Stop> {
        let cutoff = ((self.get_cutoff() - self.constant) as f64 + 0.1) / self.cost_divisor;
        self.simplex.solve(cutoff, max_pivots, &self.worker.context.limits)
    }

    /// Raises the bound of `node`, and returns the literal to branch on unless the node is closed.
    fn process_node(&mut self, node: &mut Node) -> Result<(SearchStatus, Option<Lit>), Stop> {
        let program = self.program;
        (0..self.fixed.len()).for_each(|index| self.set_fixed(index, program.is_relaxation.then_some(false)));
        program.shared_variables.iter().for_each(|var| self.set_fixed(var.index(), None));
        node.lits.iter().for_each(|lit| self.set_fixed(lit.var().index(), Some(lit.is_positive())));
        let root_literals = self.root.as_ref().map(|(bound, costs)| self.list_forced_literals(*bound, costs));
        root_literals.iter().flatten().for_each(|lit| self.set_fixed(lit.var().index(), Some(lit.is_positive())));
        let mut values = Vec::new();
        for round in 0..MAX_ROUNDS {
            let status = self.solve_program(MAX_PIVOTS)?;
            values = self.simplex.values().map(|value| value.clamp(0.0, 1.0)).collect();
            let adds_cuts = round < CUT_ROUNDS[usize::from(self.root.is_some())];
            if status != LpStatus::Optimal || self.rows.len() > MAX_ROWS || !self.add_violated_rows(&values, adds_cuts)
            {
                break;
            }
        }
        let (bound, reduced_costs) = self.compute_exact_bound();
        node.bound = node.bound.max(-(-bound >> FRACTION_BITS));
        let mut status = SearchStatus::Incomplete;
        if node.bound <= self.get_cutoff() {
            let rounded = self.fixed.iter().zip(&values).map(|(fixed, &value)| fixed.unwrap_or(value > 0.5));
            status = self.try_solution(&Model(rounded.collect()))?;
        }
        if node.bound > self.get_cutoff() || status.is_decided() {
            return Ok((status, None));
        }
        let forced = self.list_forced_literals(bound, &reduced_costs);
        if self.root.is_none() {
            self.root = Some((bound, reduced_costs));
        } else {
            node.lits.extend(&forced);
        }
        forced.iter().for_each(|lit| self.set_fixed(lit.var().index(), Some(lit.is_positive())));
        // Without a free variable, the forced literals may differ from the rounding that was tried.
        match self.pick_branch_literal(&values)? {
            None => Ok((self.try_solution(&Model(self.fixed.iter().flatten().copied().collect()))?, None)),
            branch => Ok((status, branch)),
        }
    }

    /// Reduced-cost fixing: the literals of free variables whose negation raises the exact `bound` above the cutoff.
    fn list_forced_literals(&self, bound: Value, reduced_costs: &[Value]) -> Vec<Lit> {
        let slack = ((self.get_cutoff() << FRACTION_BITS) - bound).max(0);
        let forced =
            reduced_costs.iter().enumerate().filter(|&(index, cost)| self.fixed[index].is_none() && cost.abs() > slack);
        forced.map(|(index, &cost)| Var::new(index).lit(cost < 0)).collect()
    }

    /// The Lagrangian bound and the reduced costs for the current dual values, times 2^[`FRACTION_BITS`].
    fn compute_exact_bound(&self) -> (Value, Vec<Value>) {
        let mut reduced_costs = self.costs.iter().map(|cost| cost << FRACTION_BITS).collect_vec();
        let mut bound = self.constant << FRACTION_BITS;
        for ((row, divisor), dual) in self.rows.iter().zip(self.simplex.get_duals()) {
            let limit = MAX_DUAL_PRODUCT / (divisor * (row.terms.len() + 1) as f64);
            let multiplier =
                (-dual * self.cost_divisor / divisor * (1u64 << FRACTION_BITS) as f64).clamp(0.0, limit) as Value;
            if multiplier > 0 {
                bound -= multiplier * row.bound;
                for &(lit, weight) in &row.terms {
                    reduced_costs[lit.var().index()] += multiplier * if lit.is_positive() { weight } else { -weight };
                    bound += if lit.is_positive() { 0 } else { multiplier * weight };
                }
            }
        }
        let true_costs = reduced_costs.iter().zip(&self.fixed).filter(|&(&cost, fixed)| fixed.unwrap_or(cost < 0));
        (bound + true_costs.map(|entry| entry.0).sum::<Value>(), reduced_costs)
    }

    /// Returns whether it added a row.
    fn add_violated_rows(&mut self, values: &[f64], adds_cuts: bool) -> bool {
        let mut violated: Vec<(f64, Row)> = Vec::new();
        for row in &self.program.rows {
            let violation = row.measure_violation(values);
            if violation > MIN_VIOLATION[0] {
                let clique = (violated.len() < 10 * ROWS_PER_ROUND).then(|| self.program.find_clique_cut(row, values));
                let row = clique
                    .flatten()
                    .filter(|cut| cut.measure_violation(values) > MIN_VIOLATION[0])
                    .unwrap_or_else(|| row.clone());
                violated.push((row.measure_violation(values), row));
            } else if adds_cuts {
                let is_tight_pair = |row: &Row| {
                    matches!(row.terms[..], [(a, _), (b, _)]
                    if [a, b].iter().all(|&lit| get_value(values, lit) > 0.3))
                };
                let cut = match row.terms.len() {
                    ..=2 => is_tight_pair(row).then(|| self.program.find_clique_cut(row, values)).flatten(),
                    _ if self.program.has_linear_rows => row.find_cover_cut(values),
                    _ => None,
                };
                violated
                    .extend(cut.map(|cut| (cut.measure_violation(values), cut)).filter(|cut| cut.0 > MIN_VIOLATION[1]));
            }
        }
        violated.sort_by(|a, b| b.0.total_cmp(&a.0));
        let rows = violated.into_iter().map(|entry| entry.1).unique_by(|row| (row.terms.clone(), row.bound));
        let rows = rows.take(ROWS_PER_ROUND).collect_vec();
        // Slack rows leave only when there are many, so that they rarely return within one node.
        let is_tight = (0..self.rows.len()).map(|index| !self.simplex.is_row_basic(index)).collect_vec();
        if !rows.is_empty()
            && self.rows.len() > ROWS_PER_ROUND + 2 * is_tight.iter().filter(|&&is_tight| is_tight).count()
        {
            self.simplex.retain_rows(&is_tight);
            self.rows = self.rows.drain(..).zip(is_tight).filter(|entry| entry.1).map(|entry| entry.0).collect();
        }
        let has_rows = !rows.is_empty();
        for row in rows {
            let divisor = row.terms.iter().map(|term| term.1).max().unwrap_or(1) as f64;
            let to_entry = |&(lit, weight): &(Lit, Value)| {
                (lit.var().index(), if lit.is_positive() { weight } else { -weight } as f64 / divisor)
            };
            let entries = row.terms.iter().map(to_entry).collect_vec();
            let min_activity: f64 = entries.iter().map(|entry| entry.1.min(0.0)).sum();
            let upper = min_activity + row.bound as f64 / divisor;
            self.simplex.add_row((min_activity.min(upper) - 1.0, upper), entries);
            self.rows.push((row, divisor));
        }
        has_rows
    }

    /// Reports `values` if they satisfy the program within the cutoff.
    fn try_solution(&mut self, values: &Model) -> SearchResult {
        let cost = self.program.base_cost + sum_true_weights(&self.program.terms, values);
        if cost > self.get_cutoff() || !self.program.is_satisfied_by(values) {
            return Ok(SearchStatus::Incomplete);
        }
        if self.worker.instance.source.is_none() && !self.program.is_relaxation {
            return self.worker.submit_model(values);
        }
        let solver = match &mut self.solver {
            Some(solver) => solver,
            None => self.solver.insert(self.oracle.load_solver(self.worker)?),
        };
        let assumptions = self.program.shared_variables.iter().map(|&var| values.true_literal(var)).collect_vec();
        match solver.find_solution(&assumptions, RefinementMode::ExactModel)? {
            SatResult::Sat(model) => self.worker.submit_model(&model),
            SatResult::Unsat if self.program.is_relaxation => Ok(SearchStatus::Incomplete),
            _ => Err(Error::verification_failed(
                "the clauses of a reduction exclude a solution of its linear constraints",
            )
            .into()),
        }
    }

    /// Returns `None` if no variable is free.
    fn pick_branch_literal(&mut self, values: &[f64]) -> Result<Option<Lit>, Stop> {
        let free = (0..values.len()).filter(|&index| self.fixed[index].is_none()).map(Var::new);
        let get_fractionality = |var: &Var| values[var.index()].min(1.0 - values[var.index()]);
        let mut candidates = free.clone().filter(|var| get_fractionality(var) > INTEGRALITY_TOLERANCE).collect_vec();
        if candidates.is_empty() {
            return Ok(free.into_iter().next().map(|var| var.lit(values[var.index()] > 0.5)));
        }
        candidates.sort_by(|a, b| self.estimate_score(*b, values).total_cmp(&self.estimate_score(*a, values)));
        let is_unreliable = |var: &&Var| self.pseudocosts[var.lit(true).code()].1 < 4.0;
        let unreliable =
            candidates.iter().filter(is_unreliable).take(STRONG_BRANCHING_VARIABLES).copied().collect_vec();
        let (mut basis, objective) = (Basis::default(), self.simplex.objective());
        let max_gain = ((self.get_cutoff() - self.constant) as f64 + 1.0) / self.cost_divisor - objective;
        if !unreliable.is_empty() && max_gain > 0.0 {
            self.simplex.save_basis(&mut basis);
            for lit in unreliable.into_iter().flat_map(|var| [var.lit(true), var.lit(false)]) {
                let value = f64::from(lit.is_positive());
                self.simplex.set_column_bounds(lit.var().index(), (value, value));
                self.solve_program(STRONG_BRANCHING_PIVOTS)?;
                let gain = (self.simplex.objective() - objective).max(0.0).min(max_gain);
                let (total, count) = &mut self.pseudocosts[lit.code()];
                (*total, *count) = (*total + gain / get_value(values, !lit).max(0.05), *count + 1.0);
                self.simplex.restore_basis(&basis);
            }
        }
        let observed = candidates.iter().filter(|var| self.pseudocosts[var.lit(true).code()].1 > 0.0);
        let best =
            observed.max_by(|a, b| self.estimate_score(**a, values).total_cmp(&self.estimate_score(**b, values)));
        Ok(best.or(candidates.first()).map(|var| var.lit(values[var.index()] > 0.5)))
    }

    /// The product of the expected gains of both branches. Without observations, the gain is the variable's cost.
    fn estimate_score(&self, var: Var, values: &[f64]) -> f64 {
        let estimate_gain = |lit: Lit| {
            let (total, count) = self.pseudocosts[lit.code()];
            let rate = if count > 0.0 {
                total / count
            } else {
                1.0 + self.costs[var.index()].abs() as f64 / self.cost_divisor
            };
            (rate + 1e-6) * get_value(values, !lit)
        };
        estimate_gain(var.lit(true)) * estimate_gain(var.lit(false))
    }
}
