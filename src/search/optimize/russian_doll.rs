//! Russian doll search (Verfaillie, Lemaître and Schiex, AAAI 1996), for few variables with many soft clauses.
//!
//! The variables have a static order. The search solves the instance on each suffix of it, shortest first, with the
//! clauses that lie within that suffix. The lower bound of a node is the sum of its falsified weight, the cheaper value
//! of each unassigned variable in the clauses that have become unit, and the optimum of the unassigned suffix.

use super::bounds::Worker;
use super::soft_clauses::WeightedClauses;
use crate::formula::{Lit, Var};
use crate::limits::LimitPoller;
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};
use crate::{Stop, Value};

/// An assignment is one word.
const MAX_VARIABLES: usize = 64;
/// The nodes without a new bound that the strategy gets at its full weight: about 0.3 s.
const FULL_WEIGHT_NODES: u64 = 1 << 22;

/// A clause that is unit once the variables in `mask` equal `falsifying_values`.
#[derive(Clone, Copy)]
struct Clause {
    mask: u64,
    falsifying_values: u64,
    /// The index in a [`UnitCosts`] of the value that falsifies the last literal.
    target: u8,
    weight: i64,
}

/// For each variable and value, the weight of the unit clauses that the value falsifies.
type UnitCosts = [[i64; 2]; MAX_VARIABLES];

struct Search<'a> {
    worker: &'a Worker<'a>,
    poller: LimitPoller,
    node_count: u64,
    variable_count: usize,
    /// The clauses within the current suffix, by their second last variable and the value that falsifies its literal.
    clauses: Vec<[Vec<Clause>; 2]>,
    /// The optimum of each solved suffix, or else 0.
    optima: Vec<i64>,
    best_cost: i64,
    best_values: Option<u64>,
}

pub(super) fn search(worker: &Worker) -> SearchResult {
    let formula = WeightedClauses::new(worker.instance, &worker.context.limits)?;
    let hard_weight = formula.weights.iter().sum::<Value>() + 1;
    let (mut values, mut ranks) =
        (vec![false; worker.instance.variable_count], vec![0; worker.instance.variable_count]);
    let Some(order) = order_variables(&formula, values.len()) else { return Ok(SearchStatus::Incomplete) };
    if hard_weight.saturating_mul(formula.hard_count as Value + 2) > i64::MAX.into() {
        return Ok(SearchStatus::Incomplete);
    }
    order.iter().enumerate().for_each(|(rank, var)| ranks[var.index()] = rank);
    // The clauses by their first variable, each with its second last variable.
    let (mut by_first, mut unit_costs) = (vec![Vec::new(); order.len()], [[0; 2]; MAX_VARIABLES]);
    let (base_cost, mut is_ordered) = (worker.instance.base_cost, vec![false; values.len()]);
    order.iter().for_each(|var| is_ordered[var.index()] = true);
    for (index, lits) in formula.clauses.iter().enumerate() {
        let weight = index.checked_sub(formula.hard_count).map_or(hard_weight, |index| formula.weights[index]) as i64;
        match *lits {
            [lit] if !is_ordered[lit.var().index()] => values[lit.var().index()] = lit.is_positive(),
            [lit] => unit_costs[ranks[lit.var().index()]][usize::from(!lit.is_positive())] += weight,
            _ => {
                let to_bit = |lit: &Lit| 1u64 << ranks[lit.var().index()];
                let all: u64 = lits.iter().map(to_bit).sum();
                let negative: u64 = lits.iter().filter(|lit| !lit.is_positive()).map(to_bit).sum();
                let mask = all ^ 1 << all.ilog2();
                let target = (2 * u64::from(all.ilog2()) + (negative >> all.ilog2() & 1)) as u8;
                by_first[all.trailing_zeros() as usize].push(Clause {
                    mask,
                    falsifying_values: negative & mask,
                    target,
                    weight,
                });
            }
        }
    }
    let mut search = Search {
        worker,
        poller: worker.context.limits.new_poller(),
        node_count: 0,
        variable_count: order.len(),
        clauses: vec![Default::default(); order.len()],
        optima: vec![0; order.len() + 1],
        best_cost: 0,
        best_values: Some(0),
    };
    for first in (0..order.len()).rev() {
        for &clause in &by_first[first] {
            let trigger = clause.mask.ilog2() as usize;
            search.clauses[trigger][(clause.falsifying_values >> trigger & 1) as usize].push(clause);
        }
        // Unit clauses count only in the whole instance, because the bound includes them for every suffix.
        let costs = if first == 0 { unit_costs } else { [[0; 2]; MAX_VARIABLES] };
        let guide = search.best_values.take().unwrap_or(0);
        search.best_cost = (worker.get_cutoff() - base_cost + 1).clamp(0, hard_weight) as i64;
        let result = search.search_subtree(first, 0, 0, &costs, guide);
        worker.context.add_statistic("nodes", std::mem::take(&mut search.node_count));
        result?;
        if search.best_values.is_none() {
            return Ok(SearchStatus::Exhausted);
        }
        search.optima[first] = search.best_cost;
        if first > 0 {
            return_if_decided!(worker.submit_lower_bound(base_cost + Value::from(search.best_cost)));
        }
    }
    order
        .iter()
        .enumerate()
        .for_each(|(rank, var)| values[var.index()] = search.best_values.unwrap_or(0) >> rank & 1 == 1);
    Ok(worker.submit_model(&formula.build_model(&values))?.or_exhausted())
}

/// The variables that are not decided by one unit clause, by decreasing degree, unless there are too many.
fn order_variables(formula: &WeightedClauses, variable_count: usize) -> Option<Vec<Var>> {
    let mut degrees = vec![0usize; variable_count];
    for clause in formula.clauses.iter() {
        clause.iter().for_each(|lit| degrees[lit.var().index()] += clause.len().min(2));
    }
    let mut order: Vec<Var> = (0..variable_count).filter(|&index| degrees[index] > 1).map(Var::new).collect();
    order.sort_by_key(|var| std::cmp::Reverse(degrees[var.index()]));
    (order.len() <= MAX_VARIABLES && formula.clauses.iter().all(|clause| !clause.is_empty())).then_some(order)
}

impl Search<'_> {
    /// Assigns the variables from `depth` on. It tries the values of `guide` first.
    fn search_subtree(
        &mut self,
        depth: usize,
        values: u64,
        cost: i64,
        costs: &UnitCosts,
        guide: u64,
    ) -> Result<(), Stop> {
        if depth == self.variable_count {
            (self.best_cost, self.best_values) = (cost, Some(values));
            return Ok(());
        }
        self.poller.tick()?;
        self.node_count += 1;
        if self.node_count.is_multiple_of(FULL_WEIGHT_NODES / 16) {
            self.worker.record_effort(1.0 / 16.0, 0.3)?;
        }
        let (preferred, rest) = (guide >> depth & 1, depth + 1..self.variable_count);
        let mut child_costs = [[0; 2]; MAX_VARIABLES];
        for value in [preferred, preferred ^ 1] {
            let (values, cost) = (values | value << depth, cost + costs[depth][value as usize]);
            if cost + self.optima[depth + 1] >= self.best_cost {
                continue;
            }
            child_costs[rest.clone()].copy_from_slice(&costs[rest.clone()]);
            for clause in &self.clauses[depth][value as usize] {
                let is_unit = values & clause.mask == clause.falsifying_values;
                child_costs.as_flattened_mut()[usize::from(clause.target)] += clause.weight * i64::from(is_unit);
            }
            let unit_bound: i64 = child_costs[rest.clone()].iter().map(|costs| costs[0].min(costs[1])).sum();
            if cost + unit_bound + self.optima[depth + 1] < self.best_cost {
                self.search_subtree(depth + 1, values, cost, &child_costs, guide)?;
            }
        }
        Ok(())
    }
}
