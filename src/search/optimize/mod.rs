//! The optimizing portfolio of the engine `auto`, for any reduction with a linear objective.
//!
//! The reduction becomes an [`Instance`], which is simplified and split into components. The strategies in
//! [`list_members`] then share its [`Bounds`]. A bound on the objective only lowers the cutoff of the same search, so
//! a decision problem takes no longer than the optimization problem.

mod at_most_one;
mod bounds;
mod branch_and_bound;
mod branch_and_cut;
mod cardinality;
mod components;
mod cores;
mod instance;
mod linear_search;
mod lns;
mod local_search;
mod oracle;
mod rows;
mod russian_doll;
mod soft_clauses;
mod subproblem;
#[cfg(test)]
mod tests;
mod watchdog;

use std::time::{Duration, Instant};

use bounds::{Bounds, Progress, Worker};
use components::PortfolioFn;
use instance::{Instance, RefineFn, Source};

use super::encoded_solver::encode_to_cnf;
use super::{Problem, Purpose, search_by_reduction, select_encoding};
use crate::formula::{Encoder, Model};
use crate::job::{EngineContext, EngineId};
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, Strategy, return_if_decided};
use crate::sat::SatEngine;
use crate::sat::propagation::FlatLists;
use crate::{Error, LinearObjective, ObjectiveSpec, Reduction, RefinementMode, Task, Value};

/// An instance with up to this many literals gets a short local search before it is simplified.
const MAX_WARM_UP_LITERALS: usize = 100_000;
/// The clause visits of that search: about 1 ms.
const WARM_UP_STEPS: u64 = 200_000;
/// On an instance with up to this many variables, branch and bound is as likely to succeed as core-guided search.
const MAX_SMALL_VARIABLES: usize = 3000;
/// The time per literal that the first strategy runs alone on one thread: about twice that of loading a solver.
const DELAY_PER_LITERAL: Duration = Duration::from_nanos(400);
/// The minimum of that time.
const MIN_DELAY: Duration = Duration::from_millis(4);

/// A strategy of the portfolio.
#[derive(Clone, Copy)]
struct Member {
    search: fn(&Worker) -> SearchResult,
    weight: f64,
    uses_sat_engine: bool,
}

/// Runs the task of `context` on `encoding`, or else on the encoding that the settings or the problem select. It uses
/// the portfolio to solve a problem with a linear objective, and CDCL for everything else.
pub(crate) fn search<P: Problem>(
    problem: &P,
    encoding: Option<&'static str>,
    context: &SearchContext<P::Solution>,
) -> SearchResult {
    let requires_one_engine = context.proof().is_some() || context.shard().is_some() || context.trace().is_some();
    if let Some(spec) = context.objective_spec().filter(|_| context.task == Task::Solve && !requires_one_engine) {
        let name = encoding.map_or_else(|| select_encoding(problem, &context.settings, Purpose::Solve), Ok)?;
        let (start, id) = (Instant::now(), EngineId { engine: SatEngine::CDCL.name, encoding: Some(name) });
        let reduction = problem.reduction(name)?;
        if let Some(objective) = reduction.linear_objective() {
            return context.run_as_engine(id, |context| {
                context.add_encoding_time(start.elapsed());
                search_reduction(&*reduction, &objective, spec, context)
            });
        }
    }
    search_by_reduction(problem, SatEngine::PARALLEL_CDCL, encoding, context)
}

fn search_reduction<S: Clone + Send + Sync + 'static>(
    reduction: &dyn Reduction<Solution = S>,
    objective: &LinearObjective,
    spec: ObjectiveSpec,
    context: &SearchContext<S>,
) -> SearchResult {
    let report_bound = |bound| if context.is_optimizing() { context.report_bound(bound) } else { Ok(context.status()) };
    return_if_decided!(report_bound(objective.offset));
    let (sign, variable_count) = (spec.sense.sign(), reduction.variables().len());
    let refine = |model: &Model, encoder: &mut Encoder| {
        Ok(reduction.refine(&model.resized(variable_count), RefinementMode::ExactModel, encoder)?.is_some())
    };
    let encode = |encoder: &mut Encoder| reduction.encode(encoder);
    let cnf = encode_to_cnf(reduction, None, context)?;
    let mut instance = Instance {
        variable_count: cnf.variable_count(),
        clauses: FlatLists::from_cnf(&cnf, &mut context.limits.new_poller())?,
        decision_variables: reduction.projection_variables(),
        refine: reduction.is_lazy().then_some(&refine as RefineFn),
        source: Some(Source { encode: &encode, variable_count, terms: &objective.terms }),
        ..Instance::default()
    };
    drop(cnf);
    instance.set_objective(&objective.terms);

    let max_cost = spec.bound.map(|bound| bound.saturating_sub(objective.offset).saturating_mul(sign));
    let on_progress = |progress: Progress, engine: &EngineContext| {
        let mut context = context.clone();
        context.engine.id = engine.id;
        match progress {
            Progress::LowerBound(cost) => report_bound(objective.offset + sign * cost),
            Progress::Model(_, cost) if max_cost.is_some_and(|max_cost| cost > max_cost) => Ok(context.status()),
            Progress::Model(model, cost) => {
                let solution = reduction.decode(&model.resized(variable_count));
                let status = context.report_solution(&solution)?;
                let verified_cost =
                    context.evaluate_objective(&solution).map(|value| (value - objective.offset) * sign);
                check_cost(cost, verified_cost).map(|()| status).map_err(Into::into)
            }
        }
    };
    let run_portfolio = |instance: &Instance, bounds: &Bounds, timeout: Option<Duration>| {
        let delay = (DELAY_PER_LITERAL * instance.literal_count() as u32).max(MIN_DELAY) * context.threshold(1);
        let strategies = list_members(instance, context).into_iter().enumerate().map(|(index, member)| {
            let id = if member.uses_sat_engine {
                context.id
            } else {
                EngineId { engine: EngineId::NATIVE.engine, ..context.id }
            };
            let strategy = Strategy::timed(member.weight, move |context: &SearchContext<S>| {
                context.run_as_engine(id, |context| {
                    (member.search)(&Worker::new(instance, bounds, context, index, member.weight))
                })
            });
            strategy.with_delay(if index == 0 { Duration::ZERO } else { delay })
        });
        let run = |context: &SearchContext<S>| context.run_portfolio(strategies);
        match timeout {
            Some(timeout) => context.run_with_timeout(timeout, run),
            None => run(context),
        }
    };
    search_instance(instance, &Bounds::new(max_cost, &on_progress), context, &run_portfolio)
}

/// Fails if the verifier gives a solution a higher cost than the linear objective does, which invalidates the bounds.
fn check_cost(linear_cost: Value, verified_cost: Option<Value>) -> Result<(), Error> {
    match verified_cost.filter(|&cost| cost > linear_cost) {
        Some(cost) => Err(Error::verification_failed(format!(
            "the linear objective understates the cost: it is {linear_cost} for a solution whose verified cost is {cost}"
        ))),
        None => Ok(()),
    }
}

fn search_instance(instance: Instance, bounds: &Bounds, context: &EngineContext, run: PortfolioFn) -> SearchResult {
    // A first model often shows that heavy soft clauses are in effect hard.
    if instance.refine.is_none() && instance.literal_count() <= context.threshold(MAX_WARM_UP_LITERALS) {
        let max_steps = WARM_UP_STEPS.min(100 * instance.literal_count() as u64);
        return_if_decided!(local_search::search_with_step_limit(
            &Worker::new(&instance, bounds, context, 0, 0.0),
            max_steps
        ));
    }
    // The best model remains a model of the simplified instance.
    let max_cost = bounds.get_best_cost().unwrap_or(Value::MAX);
    let Some(instance) = instance.into_simplified(max_cost, &context.limits)? else {
        return Ok(SearchStatus::Exhausted);
    };
    return_if_decided!(bounds.report_lower_bound(instance.base_cost, context));
    components::search(&instance, bounds, context, run)
}

/// The strategies for `instance`. The first one starts alone.
fn list_members(instance: &Instance, context: &EngineContext) -> Vec<Member> {
    let with_sat_engine = |search, weight| Member { search, weight, uses_sat_engine: true };
    let native = |search, weight| Member { search, weight, uses_sat_engine: false };
    let mut members = vec![with_sat_engine(cores::search, 1.0), with_sat_engine(linear_search::search, 0.6)];
    if linear_search::is_one_integer(instance) {
        members = vec![with_sat_engine(linear_search::search, 1.0), with_sat_engine(cores::search, 0.1)];
    }
    if instance.refine.is_none() {
        let is_small = instance.variable_count <= context.threshold(MAX_SMALL_VARIABLES);
        members.push(native(local_search::search, 0.5));
        members.push(native(lns::search, 0.5));
        members.push(native(branch_and_bound::search, if is_small { 0.8 } else { 0.1 }));
        members.push(native(branch_and_cut::search, 0.5));
        members.push(native(russian_doll::search, 1.0));
        let extra =
            [native(lns::search, 0.5), with_sat_engine(linear_search::search, 0.6), native(local_search::search, 0.5)];
        members.extend(extra.into_iter().cycle().take((context.threads + 1).saturating_sub(members.len())));
    }
    members
}
