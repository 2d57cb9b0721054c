//! Runs a task on a SAT engine, through one of the problem's reductions.

use std::time::Instant;

use super::encoded_solver::encode_to_cnf;
use super::problem::missing_bound_error;
use super::{EncodedSolver, Problem, Purpose, build_exportable_reduction, core_guided, enumerate, select_encoding};
use crate::formula::Lit;
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::sat::{Interface, SatEngine, SatResult, lookahead};
use crate::{Error, LinearObjective, ObjectiveSpec, Reduction, RefinementMode, Stop, Task};

/// Auxiliary variables mislead local search, so at-most-one constraints of up to this size are pairwise for it.
const LOCAL_SEARCH_PAIRWISE_LIMIT: usize = 256;

/// Runs the task of `context` with `engine` on `encoding`, or else on the encoding that the settings or the problem
/// select.
pub fn search_by_reduction<P: Problem>(
    problem: &P,
    engine: &SatEngine,
    encoding: Option<&'static str>,
    context: &SearchContext<P::Solution>,
) -> SearchResult {
    let purpose = match context.task {
        _ if context.proof().is_some() || context.shard().is_some() || !engine.is_complete => Purpose::Export,
        Task::Solve => Purpose::Solve,
        Task::Count { .. } | Task::List { .. } => Purpose::Enumerate,
    };
    let encoding = encoding.map_or_else(|| select_encoding(problem, &context.settings, purpose), Ok)?;
    let mut context = context.clone();
    if !engine.is_complete {
        context.engine.style.pairwise_limit = LOCAL_SEARCH_PAIRWISE_LIMIT;
    }
    context.run_as_engine(EngineId { engine: engine.name, encoding: Some(encoding) }, |context| {
        let start = Instant::now();
        let reduction = match context.proof() {
            Some(_) => build_exportable_reduction(problem, &context.settings)?.1,
            None => problem.reduction(encoding)?,
        };
        context.add_encoding_time(start.elapsed());
        if context.task != Task::Solve {
            return enumerate::enumerate_solutions(&*reduction, engine, context);
        } else if !context.is_optimizing() {
            return solve_decision_problem(&*reduction, engine, context);
        } else if let Some(objective) = reduction.linear_objective() {
            return optimize_linear_objective(&*reduction, &objective, engine, context);
        }
        // Each bound has a formula of its own, so there are no cubes that all shards could share.
        context.run_unpartitioned(|context| {
            let solve = |reduction: &dyn Reduction<Solution = _>, spec| {
                EncodedSolver::new(reduction, spec, engine, context)?.find_solution(&[], RefinementMode::AllowRepair)
            };
            run_linear_search(context, &mut || {
                let Some(cutoff) = context.objective_cutoff() else { return solve(&*reduction, None) };
                let bounded = problem.with_bound(cutoff).ok_or_else(missing_bound_error)?;
                solve(&*bounded.reduction(encoding)?, bounded.objective_spec())
            })
        })
    })
}

impl<S: Clone + Send + Sync + 'static> SearchContext<'_, S> {
    /// Reports the answer of a solver to the whole task: `Unsat` is exhaustion, and `Unknown` claims nothing.
    pub fn report_sat_result(&self, result: SatResult<S>) -> SearchResult {
        match result {
            SatResult::Sat(solution) => self.report_solution(&solution),
            SatResult::Unsat => Ok(SearchStatus::Exhausted),
            SatResult::Unknown => Ok(SearchStatus::Incomplete),
        }
    }
}

/// The cubes of this shard, or else those of the whole formula for threads. They use only projection variables, so
/// they partition the solutions.
pub(super) fn generate_cubes<S: Clone + Send + Sync + 'static>(
    reduction: &dyn Reduction<Solution = S>,
    context: &SearchContext<S>,
) -> Result<Vec<Vec<Lit>>, Stop> {
    let cnf = encode_to_cnf(reduction, context.objective_spec(), context)?;
    let projection = reduction.projection_variables();
    match context.shard() {
        Some(shard) => lookahead::generate_shard_cubes(&cnf, &projection, shard, &context.limits),
        None => lookahead::generate_cubes(&cnf, &projection, context.target_partition_count(), &context.limits),
    }
}

fn solve_decision_problem<S: Clone + Send + Sync + 'static>(
    reduction: &dyn Reduction<Solution = S>,
    engine: &SatEngine,
    context: &SearchContext<S>,
) -> SearchResult {
    let cubes = if context.shard().is_some() { generate_cubes(reduction, context)? } else { vec![Vec::new()] };
    let status = context.clone().without_shard().run_partitioned(cubes.len(), |context, queue| {
        let mut solver = EncodedSolver::new(reduction, context.objective_spec(), engine, context)?;
        while let Some(index) = queue.take()? {
            match solver.find_solution(&cubes[index], RefinementMode::AllowRepair)? {
                SatResult::Unsat => {}
                result => return context.report_sat_result(result),
            }
        }
        Ok(SearchStatus::Exhausted)
    })?;
    if let Some(proof) = context.proof().filter(|_| status == SearchStatus::Exhausted) {
        proof.finish()?;
    }
    Ok(status)
}

fn optimize_linear_objective<S: Clone + Send + Sync + 'static>(
    reduction: &dyn Reduction<Solution = S>,
    objective: &LinearObjective,
    engine: &SatEngine,
    context: &SearchContext<S>,
) -> SearchResult {
    return_if_decided!(context.report_bound(objective.offset));
    let shard_cubes = context.shard().map(|_| generate_cubes(reduction, context)).transpose()?;
    let load_solver = |bound| {
        let spec = context.objective_spec().map(|spec| ObjectiveSpec { bound, ..spec });
        let mut solver = EncodedSolver::new(reduction, spec, engine, context)?;
        shard_cubes.as_ref().map_or(Ok(()), |cubes| solver.restrict_to_cubes(cubes)).map(|()| solver)
    };
    match engine.interface {
        Interface::Incremental(_) => core_guided::optimize(&mut load_solver(None)?, objective, context),
        Interface::OneShot(_) => run_linear_search(context, &mut || {
            load_solver(context.objective_cutoff())?.find_solution(&[], RefinementMode::ExactModel)
        }),
    }
}

/// SAT-UNSAT linear search: calls `solve_within_cutoff` until no solution improves on the incumbent.
fn run_linear_search<S: Clone + Send + Sync + 'static>(
    context: &SearchContext<S>,
    solve_within_cutoff: &mut dyn FnMut() -> Result<SatResult<S>, Stop>,
) -> SearchResult {
    loop {
        let previous_objective = context.best_objective();
        match solve_within_cutoff()? {
            SatResult::Sat(solution) => return_if_decided!(context.report_solution(&solution)),
            result => return context.report_sat_result(result),
        }
        if context.best_objective() == previous_objective {
            let cause = "the encoding does not enforce the objective bound: a model does not improve on the incumbent";
            return Err(Error::verification_failed(cause).into());
        }
    }
}
