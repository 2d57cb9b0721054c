//! Decomposition into connected components, whose optima add up.

use std::sync::Mutex;
use std::time::Duration;

use reductio_encodings::graph::UnionFind;

use super::bounds::{Bounds, Progress, Worker};
use super::branch_and_bound;
use super::instance::Instance;
use super::subproblem::{Subproblem, SubproblemBuilder};
use crate::Value;
use crate::formula::{Lit, Model, Var};
use crate::job::EngineContext;
use crate::limits::lock;
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};

/// An instance is not decomposed if one component has more than this percentage of its literals.
const MAX_COMPONENT_PERCENT: usize = 90;
/// A component with up to this many literals is first tried with branch and bound alone, which starts much faster than
/// a portfolio.
const MAX_SMALL_LITERALS: usize = 2000;
const MAX_SMALL_CONFLICTS: u64 = 100;
/// The time of each component in the first round. It quadruples with each round.
const INITIAL_TIMEOUT: Duration = Duration::from_millis(25);

/// Runs the portfolio on an instance. The result is `Incomplete` after the timeout.
pub(super) type PortfolioFn<'a> = &'a dyn Fn(&Instance, &Bounds, Option<Duration>) -> SearchResult;

struct Decomposition<'a> {
    components: Vec<Subproblem>,
    bounds: &'a Bounds<'a>,
    context: &'a EngineContext,
    base_cost: Value,
    results: Mutex<Results>,
}

struct Results {
    /// The best model of each component that has a cost.
    model: Model,
    costs: Vec<Option<Value>>,
    lower_bounds: Vec<Value>,
}

/// Searches the components of the simplified `instance` separately, or else the whole instance.
pub(super) fn search(instance: &Instance, bounds: &Bounds, context: &EngineContext, run: PortfolioFn) -> SearchResult {
    let Some(decomposition) = Decomposition::new(instance, bounds, context) else { return run(instance, bounds, None) };
    for index in 0..decomposition.components.len() {
        // A report takes time linear in the whole instance, so the small components share one.
        return_if_decided!(decomposition.search_component(index, false, &|component, bounds| {
            context.limits.check()?;
            if component.literal_count() > context.threshold(MAX_SMALL_LITERALS) {
                return Ok(SearchStatus::Incomplete);
            }
            let worker = Worker::new(component, bounds, context, 0, 0.0);
            branch_and_bound::search_with_conflict_limit(&worker, None, MAX_SMALL_CONFLICTS)
        }));
    }
    let mut timeout = INITIAL_TIMEOUT;
    loop {
        return_if_decided!(decomposition.report_total(context));
        let results = lock(&decomposition.results);
        let is_open = |&index: &usize| results.costs[index].is_none_or(|cost| cost > results.lower_bounds[index]);
        let open_indices: Vec<usize> = (0..results.costs.len()).filter(is_open).collect();
        drop(results);
        let round_timeout = (open_indices.len() > 1).then_some(timeout);
        for index in open_indices {
            return_if_decided!(
                decomposition
                    .search_component(index, true, &|component, bounds| { run(component, bounds, round_timeout) })
            );
        }
        if round_timeout.is_none() {
            return decomposition.report_total(context);
        }
        timeout = timeout.saturating_mul(4);
    }
}

impl<'a> Decomposition<'a> {
    /// Returns `None` if a decomposition is not worthwhile.
    fn new(instance: &Instance, bounds: &'a Bounds, context: &'a EngineContext) -> Option<Self> {
        let mut sets = UnionFind::new(instance.variable_count);
        let (units, clauses): (Vec<&[Lit]>, Vec<_>) = instance.clauses.iter().partition(|clause| clause.len() == 1);
        for clause in &clauses {
            clause.iter().for_each(|lit| _ = sets.union(clause[0].var().index(), lit.var().index()));
        }
        let mut sizes = vec![0; instance.variable_count];
        clauses.iter().for_each(|clause| sizes[sets.find_root(clause[0].var().index())] += clause.len());
        let max_size = sizes.iter().max().unwrap_or(&0);
        if instance.refine.is_some() || 100 * max_size > MAX_COMPONENT_PERCENT * sizes.iter().sum::<usize>() {
            return None;
        }
        let mut keyed: Vec<_> =
            clauses.iter().map(|&clause| (sets.find_root(clause[0].var().index()), clause)).collect();
        keyed.sort_by_key(|&(root, _)| (sizes[root], root));
        let mut builder = SubproblemBuilder::new(instance);
        let groups = keyed.chunk_by(|a, b| a.0 == b.0);
        let components: Vec<_> =
            groups.map(|group| builder.build_subproblem(group.iter().map(|entry| entry.1))).collect();

        let free_literals = (0..instance.variable_count).map(|index| builder.get_free_literal(Var::new(index)));
        let mut model = Model(free_literals.map(Lit::is_positive).collect());
        units.iter().for_each(|unit| model.0[unit[0].var().index()] = unit[0].is_positive());
        let mut costs = vec![None; components.len()];
        if let Some((best, _)) = bounds.get_best() {
            for (component, cost) in components.iter().zip(&mut costs) {
                let part = component.restrict_model(&best);
                component.patch_model(&part, &mut model);
                *cost = Some(component.instance.evaluate_cost(&part));
            }
        }
        let results = Results { model, costs, lower_bounds: vec![0; components.len()] }.into();
        Some(Self { components, bounds, context, base_cost: instance.base_cost, results })
    }

    /// Reports the sum of the lower bounds, and the combined model if each component has one.
    fn report_total(&self, context: &EngineContext) -> SearchResult {
        let results = lock(&self.results);
        if let Some(cost) = results.costs.iter().copied().sum::<Option<Value>>() {
            return_if_decided!(self.bounds.report_model(&results.model, self.base_cost + cost, context));
        }
        self.bounds.report_lower_bound(self.base_cost + results.lower_bounds.iter().sum::<Value>(), context)
    }

    /// Runs `search` on one component. The status is that of the whole instance.
    fn search_component(
        &self,
        index: usize,
        reports_progress: bool,
        search: &dyn Fn(&Instance, &Bounds) -> SearchResult,
    ) -> SearchResult {
        let component = &self.components[index];
        let on_progress = |progress: Progress, context: &EngineContext| {
            let mut results = lock(&self.results);
            match progress {
                Progress::Model(model, cost) if results.costs[index].is_none_or(|best_cost| cost < best_cost) => {
                    component.patch_model(model, &mut results.model);
                    results.costs[index] = Some(cost);
                }
                Progress::LowerBound(bound) if bound > results.lower_bounds[index] => {
                    results.lower_bounds[index] = bound
                }
                _ => return Ok(SearchStatus::Incomplete),
            }
            drop(results);
            // An exhausted instance must not look like an exhausted component.
            let is_decided = reports_progress && self.report_total(context)?.is_decided();
            Ok(if is_decided { SearchStatus::Solved } else { SearchStatus::Incomplete })
        };
        let bounds = Bounds::new(None, &on_progress);
        let results = lock(&self.results);
        let best = results.costs[index].map(|cost| (component.restrict_model(&results.model), cost));
        let lower_bound = results.lower_bounds[index];
        drop(results);
        best.map(|(model, cost)| bounds.report_model(&model, cost, self.context)).transpose()?;
        let mut status = bounds.report_lower_bound(lower_bound, self.context)?;
        if !status.is_decided() {
            status = search(&component.instance, &bounds)?;
        }
        match (status, bounds.get_best_cost()) {
            (SearchStatus::Exhausted, None) => return Ok(status),
            (SearchStatus::Exhausted, Some(cost)) => lock(&self.results).lower_bounds[index] = cost,
            _ => {}
        }
        if reports_progress { self.report_total(self.context) } else { Ok(SearchStatus::Incomplete) }
    }
}
