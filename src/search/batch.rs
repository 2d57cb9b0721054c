//! Runs a task on many instances, on one thread, with low overhead for each.

use std::time::{Duration, Instant};

use super::{BatchResult, Problem, run_task};
use crate::limits::Limits;
use crate::portfolio::Incumbent;
use crate::{Engine, Error, Outcome, Settings, Status, Task};

/// Solves or counts each of `instances` within the timeout of `settings`, and calls `report` with its index, its
/// outcome and its running time.
pub fn run_batch<P: Problem>(
    instances: &[P],
    task: Task,
    settings: &Settings,
    limits: &Limits,
    mut report: impl FnMut(usize, Outcome<P::Solution>, Duration) -> Result<(), Error>,
) -> Result<(), Error> {
    let start = Instant::now();
    let can_batch = matches!(settings.engine, Engine::Auto | Engine::Native)
        && !settings.requires_formula()
        && settings.shard.is_none()
        && task.limit() != Some(0);
    let results = match can_batch {
        true => P::search_batch(instances, task, &limits.with_timeout(start, settings.timeout)),
        false => Vec::new(),
    };
    let mean_time = start.elapsed() / instances.len().max(1) as u32;
    let mut results = results.into_iter();
    for (index, problem) in instances.iter().enumerate() {
        if let Some(result) = results.next().flatten() {
            report(index, build_verified_outcome(problem, result, task, limits)?, mean_time)?;
            continue;
        }
        let start = Instant::now();
        let limits = limits.with_timeout(start, settings.timeout);
        report(index, run_task(problem, task, settings, &limits, &Incumbent::default(), None)?, start.elapsed())?;
    }
    Ok(())
}

fn build_verified_outcome<P: Problem>(
    problem: &P,
    result: BatchResult<P::Solution>,
    task: Task,
    limits: &Limits,
) -> Result<Outcome<P::Solution>, Error> {
    let new_outcome = |status| Outcome::new(status, "native");
    Ok(match (task, result.solution) {
        (Task::Solve, None) => Outcome { reason: problem.find_trivial_conflict(limits), ..new_outcome(Status::Unsat) },
        (Task::Solve, Some(solution)) => {
            problem.verify(&solution).map_err(|violation| {
                Error::verification_failed(format!("a solution of engine native is invalid: {violation}"))
            })?;
            Outcome { solution: Some(solution), ..new_outcome(Status::Sat) }
        }
        _ => match task.limit().filter(|&limit| result.count >= limit) {
            Some(limit) => Outcome { count: Some(limit.into()), ..new_outcome(Status::Partial) },
            None => Outcome { count: Some(result.count.into()), ..new_outcome(Status::Complete) },
        },
    })
}
