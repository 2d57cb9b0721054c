//! The linear constraints of an instance, and the clique and cover inequalities that strengthen them.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::cardinality;
use super::instance::{Instance, sum_true_weights};
use crate::formula::{ClauseSink, Encoder, Lit, Model, Var};
use crate::job::EngineContext;
use crate::{Stop, Value};

/// A larger instance gets no linear program: one pass over its rows would take about a millisecond.
const MAX_NONZEROS: usize = 500_000;
/// Rows with a larger bound are encoded as clauses, because floating point cannot resolve them.
const MAX_BOUND: Value = 1 << 40;

/// The weights of the true `terms` sum to at most `bound`.
#[derive(Clone)]
pub(super) struct Row {
    pub terms: Vec<(Lit, Value)>,
    pub bound: Value,
}

impl Row {
    pub(super) fn new_cardinality(lits: impl Iterator<Item = Lit>, bound: Value) -> Self {
        Self { terms: lits.map(|lit| (lit, 1)).collect(), bound }
    }

    /// The distance by which the fractional `values` violate the row.
    pub(super) fn measure_violation(&self, values: &[f64]) -> f64 {
        let activity: f64 = self.terms.iter().map(|&(lit, weight)| weight as f64 * get_value(values, lit)).sum();
        let excess = activity - self.bound as f64;
        if excess <= 0.0 {
            return 0.0;
        }
        excess / self.terms.iter().map(|term| (term.1 as f64).powi(2)).sum::<f64>().sqrt()
    }

    /// A greedy cover inequality with the lifted coefficients of Balas (Mathematical Programming, 1975).
    pub(super) fn find_cover_cut(&self, values: &[f64]) -> Option<Self> {
        let get_ratio = |&(lit, weight): &(Lit, Value)| (1.001 - get_value(values, lit)) / weight as f64;
        let mut cover = self.terms.iter().copied().filter(|term| get_value(values, term.0) > 1e-6).collect_vec();
        let mut excess = cover.iter().map(|term| term.1).sum::<Value>() - self.bound;
        if excess <= 0 || self.terms.iter().map(|term| term.1).all_equal() {
            return None;
        }
        cover.sort_by(|a, b| get_ratio(b).total_cmp(&get_ratio(a)));
        cover.retain(|term| {
            let is_needed = term.1 >= excess;
            excess -= if is_needed { 0 } else { term.1 };
            is_needed
        });
        cover.sort_by_key(|term| -term.1);
        let sums = cover.iter().scan(0, |sum, term| Some(std::mem::replace(sum, *sum + term.1) + term.1)).collect_vec();
        let members: FxHashSet<Lit> = cover.iter().map(|term| term.0).collect();
        let lift = |&(lit, weight): &(Lit, Value)| {
            (lit, if members.contains(&lit) { 1 } else { sums.partition_point(|&sum| sum <= weight) as Value })
        };
        Some(Self {
            terms: self.terms.iter().map(lift).filter(|term| term.1 > 0).collect(),
            bound: cover.len() as Value - 1,
        })
    }
}

pub(super) fn get_value(values: &[f64], lit: Lit) -> f64 {
    if lit.is_positive() { values[lit.var().index()] } else { 1.0 - values[lit.var().index()] }
}

/// A 0-1 program with the same costs as an instance, and with the same solutions unless it is a relaxation.
#[derive(Default)]
pub(super) struct Program {
    pub variable_count: usize,
    /// The variables that have the same meaning in the instance. They determine the cost.
    pub shared_variables: Vec<Var>,
    /// Whether the instance may exclude a solution. The rows then have only shared variables.
    pub is_relaxation: bool,
    pub rows: Vec<Row>,
    pub terms: Vec<(Lit, Value)>,
    pub base_cost: Value,
    /// Whether some row is not a clause.
    pub has_linear_rows: bool,
    /// For each literal, the sorted literals with which it shares a row of two terms that are not both true.
    conflicts: Vec<Vec<Lit>>,
    nonzero_count: usize,
}

impl ClauseSink for Program {
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self.add_row(Row::new_cardinality(lits.iter().map(|&lit| !lit), lits.len() as Value - 1))
    }

    fn add_linear(&mut self, terms: &mut dyn Iterator<Item = (Lit, u64)>, bound: Value) -> Result<bool, Stop> {
        if bound > MAX_BOUND {
            return Ok(false);
        }
        self.has_linear_rows = true;
        let terms = terms.map(|(lit, weight)| (lit, Value::from(weight).min(bound.max(0) + 1))).collect();
        self.add_row(Row { terms, bound }).map(|()| true)
    }
}

impl Program {
    /// Fails with a limit error if the program is too large.
    pub(super) fn new(instance: &Instance, context: &EngineContext) -> Result<Self, Stop> {
        let mut program = Self::default();
        if let Some(source) = instance.source {
            let mut encoder = Encoder::new(&mut program, source.variable_count, context.style);
            (source.encode)(&mut encoder)?;
            let mut objective = Instance { variable_count: encoder.size().variables, ..Instance::default() };
            objective.set_objective(source.terms);
            program.variable_count = objective.variable_count;
            program.shared_variables = (0..source.variable_count).map(Var::new).collect();
            (program.terms, program.base_cost) = (objective.terms, objective.base_cost);
        } else {
            instance.clauses.iter().try_for_each(|clause| program.add_clause(clause))?;
            program.variable_count = instance.variable_count;
            (program.terms, program.base_cost) = (instance.terms.clone(), instance.base_cost);
        }
        if !program.has_linear_rows
            && let Some(rows) = cardinality::recover_rows(instance, context)?
        {
            program = Self {
                variable_count: instance.variable_count,
                shared_variables: instance.terms.iter().map(|term| term.0.var()).collect(),
                is_relaxation: true,
                terms: instance.terms.clone(),
                base_cost: instance.base_cost,
                has_linear_rows: true,
                ..Self::default()
            };
            rows.into_iter().try_for_each(|row| program.add_row(row))?;
        }
        program.conflicts = vec![Vec::new(); 2 * program.variable_count];
        for row in &program.rows {
            if let [(first, _), (second, _)] = row.terms[..] {
                program.conflicts[first.code()].push(second);
                program.conflicts[second.code()].push(first);
            }
        }
        program.conflicts.iter_mut().for_each(|lits| lits.sort_unstable());
        Ok(program)
    }

    /// Adds `row` with one term for each variable and with reduced coefficients, unless it always holds.
    fn add_row(&mut self, Row { mut terms, mut bound }: Row) -> Result<(), Stop> {
        self.nonzero_count += terms.len();
        if self.nonzero_count > MAX_NONZEROS {
            return Err(Stop::limit(format!("the linear program has more than {MAX_NONZEROS} nonzeros")));
        }
        terms.sort_unstable();
        let merge = |repeats: &[(Lit, Value)]| {
            let sum =
                |sign| repeats.iter().filter(|term| term.0.is_positive() == sign).map(|term| term.1).sum::<Value>();
            bound -= sum(true).min(sum(false));
            (repeats[0].0.var().lit(sum(true) > sum(false)), (sum(true) - sum(false)).abs())
        };
        let mut terms =
            terms.chunk_by(|a, b| a.0.var() == b.0.var()).map(merge).filter(|term| term.1 > 0).collect_vec();
        let excess = terms.iter().map(|term| term.1).sum::<Value>() - bound;
        if excess > 0 {
            // A false term whose weight is at least the excess satisfies the row by itself.
            terms.iter_mut().for_each(|term| term.1 = term.1.min(excess));
            bound = terms.iter().map(|term| term.1).sum::<Value>() - excess;
            self.rows.push(Row { terms, bound });
        }
        Ok(())
    }

    pub(super) fn is_satisfied_by(&self, model: &Model) -> bool {
        self.rows.iter().all(|row| sum_true_weights(&row.terms, model) <= row.bound)
    }

    /// Extends the conflicting literals of a row with two terms greedily to a maximal clique.
    pub(super) fn find_clique_cut(&self, row: &Row, values: &[f64]) -> Option<Row> {
        let [(first, _), (second, _)] = row.terms[..] else { return None };
        let is_conflict = |a: Lit, b: &Lit| self.conflicts[a.code()].binary_search(b).is_ok();
        let mut candidates =
            self.conflicts[first.code()].iter().copied().filter(|lit| is_conflict(second, lit)).collect_vec();
        candidates.sort_by(|&a, &b| get_value(values, a).total_cmp(&get_value(values, b)));
        let mut members = vec![first, second];
        while let Some(next) = candidates.pop() {
            members.push(next);
            candidates.retain(|lit| lit.var() != next.var() && is_conflict(next, lit));
        }
        members.sort_unstable();
        (members.len() > 2).then(|| Row::new_cardinality(members.into_iter(), 1))
    }
}
