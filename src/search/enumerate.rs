//! Counts or lists the solutions of a formula, projected on the reduction's projection variables.

use std::ops::ControlFlow;

use super::encoded_solver::encode_to_cnf;
use super::reduce::generate_cubes;
use super::{EncodedSolver, core_guided};
use crate::formula::Lit;
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::sat::counter::{self, CountFn, CountRequest};
use crate::sat::{Interface, SatEngine, SatResult, cdcl};
use crate::{Engine, Reduction, RefinementMode, Stop, Task};

/// Up to this limit on the solutions, generating cubes or running the model counter costs more than it saves.
const MAX_SMALL_LIMIT: u64 = 1000;

pub(super) fn enumerate_solutions<S: Clone + Send + Sync + 'static>(
    reduction: &dyn Reduction<Solution = S>,
    engine: &SatEngine,
    context: &SearchContext<S>,
) -> SearchResult {
    if !reduction.is_lazy() && suits_model_counter(context) {
        if let Some(counter) = engine.count {
            return run_model_counter(reduction, counter, context);
        }
        // An objective's bound is cheaper to enforce with unsat cores than with clauses.
        if context.settings.engine == Engine::Auto && context.objective_spec().is_none() {
            return context.run_as_engine(EngineId { engine: cdcl::ENGINE.name, ..context.id }, |context| {
                run_model_counter(reduction, counter::count_with_learning, context)
            });
        }
    }
    let needs_cubes = context.shard().is_some() || (context.threads > 1 && !has_small_limit(context));
    let cubes = if needs_cubes { generate_cubes(reduction, context)? } else { vec![Vec::new()] };
    let (projection, context) = (reduction.projection_variables(), &context.clone().without_shard());

    if let Some(enumerator) = engine.enumerate.filter(|_| !reduction.is_lazy()) {
        let cnf = encode_to_cnf(reduction, context.objective_spec(), context)?;
        return context.run_partitioned(cubes.len(), |context, queue| {
            while let Some(index) = queue.take()? {
                let mut visit = |model: &_| context.report_solution(&reduction.decode(model)).map(to_flow);
                if enumerator(&cnf, &projection, &cubes[index], context, &mut visit)?.is_break() {
                    return Ok(SearchStatus::Solved);
                }
            }
            Ok(SearchStatus::Exhausted)
        });
    }
    context.run_partitioned(cubes.len(), |context, queue| {
        let mut solver = load_solver(reduction, engine, context)?;
        while let Some(index) = queue.take()? {
            loop {
                match solver.find_solution(&cubes[index], RefinementMode::ExactModel)? {
                    SatResult::Sat(solution) => return_if_decided!(context.report_solution(&solution)),
                    SatResult::Unsat => break,
                    SatResult::Unknown => return Ok(SearchStatus::Incomplete),
                }
                let blocking_clause: Vec<Lit> = projection.iter().map(|&var| !solver.model.true_literal(var)).collect();
                solver.session.encode(|encoder| encoder.clause(&blocking_clause))?;
            }
        }
        Ok(SearchStatus::Exhausted)
    })
}

/// Whether the task is a count for which the model counter is better than enumeration.
pub(crate) fn suits_model_counter<S: Clone + Send + Sync + 'static>(context: &SearchContext<S>) -> bool {
    matches!(context.task, Task::Count { .. }) && context.trace().is_none() && !has_small_limit(context)
}

fn has_small_limit<S>(context: &SearchContext<S>) -> bool {
    context.task.limit().is_some_and(|limit| limit <= context.threshold(MAX_SMALL_LIMIT))
}

/// Only a shard is divided into cubes: the counter's own threads share a cache, which cubes would prevent.
fn run_model_counter<S: Clone + Send + Sync + 'static>(
    reduction: &dyn Reduction<Solution = S>,
    count_models: CountFn,
    context: &SearchContext<S>,
) -> SearchResult {
    let cubes = if context.shard().is_some() { generate_cubes(reduction, context)? } else { vec![Vec::new()] };
    let (cnf, projection) =
        (encode_to_cnf(reduction, context.objective_spec(), context)?, reduction.projection_variables());
    let weights = context.weights().map_or(&[][..], |weights| weights.scaled());
    context.clone().without_shard().run_partitioned(cubes.len(), |context, queue| {
        while let Some(index) = queue.take()? {
            let request = CountRequest { cnf: &cnf, projection: &projection, cube: &cubes[index], weights };
            if count_models(&request, context, &|weight| context.report_weight(weight).map(to_flow))?.is_break() {
                return Ok(SearchStatus::Solved);
            }
        }
        Ok(SearchStatus::Exhausted)
    })
}

fn to_flow(status: SearchStatus) -> ControlFlow<()> {
    if status.is_decided() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// Loads `reduction`. If the objective's bound is the optimum that was just proved, unsat cores enforce it.
fn load_solver<'a, S: Clone + Send + Sync + 'static>(
    reduction: &'a dyn Reduction<Solution = S>,
    engine: &SatEngine,
    context: &SearchContext<S>,
) -> Result<EncodedSolver<'a, S>, Stop> {
    if let (Some(spec), Some(optimum)) = (context.objective_spec(), context.best_objective())
        && matches!(engine.interface, Interface::Incremental(_))
        && spec.bound == Some(optimum)
        && let Some(objective) = reduction.linear_objective()
    {
        let mut solver = EncodedSolver::new(reduction, None, engine, context)?;
        let cost = core_guided::restrict_to_optimal(&mut solver, &objective)?;
        if cost.is_some_and(|cost| objective.offset + spec.sense.sign() * cost == optimum) {
            return Ok(solver);
        }
    }
    EncodedSolver::new(reduction, context.objective_spec(), engine, context)
}
