//! Validates a task and dispatches it to an engine.

use std::sync::Mutex;

use super::problem::missing_bound_error;
use super::{Problem, Purpose, search_by_reduction, select_encoding};
use crate::job::EngineId;
use crate::limits::{Limits, lock};
use crate::portfolio::{Incumbent, SearchContext, SearchResult, SearchStatus, SolutionSink};
use crate::sat::SatEngine;
use crate::{Engine, Error, Outcome, Settings, Status, Stop, StopCause, Task};

/// Receives listed solutions in order, in batches.
pub type Listener<'a, S> = &'a mut (dyn FnMut(&[S]) -> Result<(), Stop> + Send);

/// Runs `task` under `limits`, which replace the limits in `settings`. Other threads may read the progress from
/// `incumbent`.
pub fn run_task<P: Problem>(
    problem: &P,
    task: Task,
    settings: &Settings,
    limits: &Limits,
    incumbent: &Incumbent<P::Solution>,
    listener: Option<Listener<P::Solution>>,
) -> Result<Outcome<P::Solution>, Error> {
    let outcome = search_instance(problem, task, settings, limits, incumbent, listener)?;
    let objective_bound = problem.objective_spec().and_then(|spec| spec.bound.or(outcome.objective));
    let Some(restriction) = problem.describe_restriction(objective_bound) else { return Ok(outcome) };
    let is_proof = matches!(outcome.status, Status::Unsat | Status::Optimal | Status::Complete)
        || (outcome.status == Status::Partial && settings.shard.is_some());
    let outcome = Outcome { bound: None, ..outcome };
    Ok(match is_proof {
        true => Outcome { reason: Some(restriction), ..outcome.with_stop_cause(StopCause::Incomplete) },
        false => outcome,
    })
}

fn search_instance<P: Problem>(
    problem: &P,
    task: Task,
    settings: &Settings,
    limits: &Limits,
    incumbent: &Incumbent<P::Solution>,
    listener: Option<Listener<P::Solution>>,
) -> Result<Outcome<P::Solution>, Error> {
    let context = SearchContext::new(problem, task, settings, limits, incumbent);
    if let Err(error) = validate_request(problem, &context) {
        return context.build_outcome(Err(error));
    }
    if task == Task::Solve {
        let mut outcome = context.build_outcome(dispatch_to_engine(problem, &context))?;
        if outcome.status == Status::Unsat && outcome.reason.is_none() {
            outcome.reason = problem.find_trivial_conflict(limits);
        }
        return Ok(outcome);
    }
    if !context.is_optimizing() {
        return run_enumeration(&context, incumbent, listener, &|context| dispatch_to_engine(problem, context));
    }
    // Every shard must count the solutions of the same optimum, so each solves the whole instance first.
    let solve_context = SearchContext::new(problem, Task::Solve, settings, limits, incumbent).without_shard();
    let solved = solve_context.build_outcome(dispatch_to_engine(problem, &solve_context))?;
    let context = SearchContext::new(problem, task, settings, limits, incumbent);
    let outcome = match (solved.status, solved.objective) {
        (Status::Optimal, Some(optimum)) => {
            let counted = match problem.with_bound(optimum) {
                Some(bounded) => {
                    let context = SearchContext::new(&bounded, task, settings, limits, incumbent);
                    run_enumeration(&context, incumbent, listener, &|context| dispatch_to_engine(&bounded, context))
                }
                None => run_enumeration(&context.with_objective_bound(optimum), incumbent, listener, &|context| {
                    enumerate_with_linear_bound(problem, context)
                }),
            };
            Outcome { bound: solved.bound, ..counted? }
        }
        (Status::Unsat, _) => context.build_outcome(Ok(SearchStatus::Exhausted))?,
        _ => Outcome { count: Some(0u32.into()), ..solved },
    };
    Ok(Outcome { solution: None, ..outcome })
}

/// Rejects, before any work, a task that the engine cannot do.
fn validate_request<P: Problem>(problem: &P, context: &SearchContext<P::Solution>) -> Result<(), Stop> {
    let engine = &context.settings.engine;
    select_encoding(problem, &context.settings, Purpose::Solve)?;
    let uses_formula = !matches!(engine, Engine::Backtrack | Engine::Native);
    if uses_formula && context.task != Task::Solve && !SatEngine::from_engine(engine)?.is_complete {
        return Err(Stop::usage(format!("{engine} is a local search and cannot count or list"))
            .with_hint("engine", "auto, dpll or backtrack"));
    }
    if let (Task::Count { limit }, Some(weights)) = (context.task, context.weights()) {
        if limit.is_some() && weights.is_weighted() {
            return Err(Stop::usage("a weighted count cannot have a limit; remove the limit or the weights"));
        } else if context.shard().is_some() && weights.has_negative_weight() {
            return Err(Stop::usage("a count with a negative weight cannot be sharded"));
        }
    }
    if context.proof().is_none() {
        Ok(())
    } else if !uses_formula || !SatEngine::from_engine(engine)?.writes_proofs {
        Err(Stop::usage(format!("{engine} cannot write a proof"))
            .with_hint("engine", "auto, varisat, dpll or lookahead"))
    } else if let Some(spec) = context.objective_spec().filter(|_| context.is_optimizing()) {
        Err(Stop::usage("a proof requires a decision problem")
            .with_hint(spec.bound_option, "K")
            .with_hint("certificate", "DIR"))
    } else if context.task != Task::Solve || context.shard().is_some() {
        Err(Stop::usage("a proof refutes a whole formula, so it requires solve without a shard"))
    } else {
        Ok(())
    }
}

/// Runs `strategy` on a count or a list whose objective, if any, is bounded.
fn run_enumeration<S: Clone + Send + Sync + 'static>(
    context: &SearchContext<S>,
    incumbent: &Incumbent<S>,
    listener: Option<Listener<S>>,
    strategy: &dyn Fn(&SearchContext<S>) -> SearchResult,
) -> Result<Outcome<S>, Error> {
    let limit = context.task.limit().unwrap_or(u64::MAX);
    if limit == 0 {
        return context.build_outcome(context.report_count(0u32));
    }
    let listing = Mutex::new((listener, 0));
    let sink = |solutions: &[S]| {
        let (listener, listed_count) = &mut *lock(&listing);
        let accepted_count = (limit - *listed_count).min(solutions.len() as u64);
        if accepted_count == 0 {
            return Ok(());
        }
        // The first batch is recorded at once, so that no fallback strategy restarts the list.
        if *listed_count == 0 {
            incumbent.set_count(accepted_count);
        }
        *listed_count += accepted_count;
        listener.as_mut().map_or(Ok(()), |listener| listener(&solutions[..accepted_count as usize]))?;
        if *listed_count == limit {
            incumbent.mark_solved();
        }
        Ok(())
    };
    let is_list = matches!(context.task, Task::List { .. });
    let result = strategy(&context.clone().with_sink(is_list.then_some(&sink as SolutionSink<_>)));
    if is_list {
        incumbent.set_count(lock(&listing).1);
    }
    context.build_outcome(result)
}

/// Enumerates a problem without [`Problem::with_bound`], by bounding the linear objective of its reduction.
fn enumerate_with_linear_bound<P: Problem>(problem: &P, context: &SearchContext<P::Solution>) -> SearchResult {
    let encoding = select_encoding(problem, &context.settings, Purpose::Enumerate)?;
    problem.reduction(encoding)?.linear_objective().ok_or_else(missing_bound_error)?;
    search_by_reduction(problem, SatEngine::from_engine(&context.settings.engine)?, Some(encoding), context)
}

/// Runs the engine that the settings name.
fn dispatch_to_engine<P: Problem>(problem: &P, context: &SearchContext<P::Solution>) -> SearchResult {
    match &context.settings.engine {
        Engine::Auto if !context.settings.requires_formula() || (P::AUTO_PROVES && context.proof().is_some()) => {
            problem.search_auto(context)
        }
        Engine::Backtrack => problem.search_backtrack(context),
        Engine::Native => context.run_as_engine(EngineId::NATIVE, |context| problem.search_native(context)),
        engine => search_by_reduction(problem, SatEngine::from_engine(engine)?, None, context),
    }
}
