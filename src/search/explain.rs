//! Deletion-based extraction of a minimal unsatisfiable subset (MUS) of a problem's constraint groups.
//!
//! Chunks of decreasing size are removed while the remainder stays unsatisfiable, as in delta debugging (Zeller and
//! Hildebrandt, TSE 2002). The last pass tries each group alone, which proves minimality. Groups that are single
//! clauses go to the incremental algorithm in `mus`.

use std::time::{Duration, Instant};

use super::{Problem, mus, run_task};
use crate::job::EngineContext;
use crate::limits::Limits;
use crate::portfolio::Incumbent;
use crate::{Settings, Status, Stop, Task, Value};

/// The timeout for the removal of one chunk. A hard case is left to the smaller chunks that follow.
const CHUNK_TIMEOUT: Duration = Duration::from_millis(250);

/// Receives the sorted indices of an unsatisfiable subset of the groups.
pub type CoreListener<'a> = &'a dyn Fn(&[usize]);

/// Passes ever smaller unsatisfiable subsets of the unsatisfiable `problem` to `on_core`, and none if it has no
/// constraint groups. If the result is `Ok`, the last subset is minimal.
pub fn explain<P: Problem>(problem: &P, threads: usize, limits: &Limits, on_core: CoreListener) -> Result<(), Stop> {
    let mut groups: Vec<usize> = (0..problem.group_count()).collect();
    if problem.restrict_to_groups(&groups).is_none() {
        return Ok(());
    }
    on_core(&groups);
    let settings = Settings { threads, ..Settings::default() };
    if let Some(cnf) = problem.group_clauses() {
        return mus::extract_mus(cnf, &EngineContext::new(&settings, limits), on_core);
    }
    let is_unsatisfiable = |groups: &[usize], timeout: Option<Duration>| {
        let Some(subproblem) = problem.restrict_to_groups(groups) else { return Ok(false) };
        // Any solution suffices, so an unbounded objective gets a bound that excludes nothing.
        let unbounded = subproblem.objective_spec().filter(|spec| spec.bound.is_none());
        let relaxed = unbounded.and_then(|spec| subproblem.with_bound(spec.sense.sign() * Value::from(i64::MAX)));
        let call_limits = limits.with_timeout(Instant::now(), timeout);
        let subproblem = relaxed.unwrap_or(subproblem);
        let outcome = run_task(&subproblem, Task::Solve, &settings, &call_limits, &Incumbent::default(), None)?;
        limits.check()?;
        if outcome.status == Status::Unknown && timeout.is_none() {
            return Err(Stop::limit("a subset of the constraints could not be decided"));
        }
        Ok(outcome.status == Status::Unsat)
    };
    // Of several MUSes, a trivial conflict is the easiest to understand.
    if problem.find_trivial_conflict(limits).is_some() {
        remove_redundant_groups(&mut groups, on_core, &|groups, _| {
            limits.check()?;
            Ok(problem.restrict_to_groups(groups).is_some_and(|subset| subset.find_trivial_conflict(limits).is_some()))
        })?;
    }
    remove_redundant_groups(&mut groups, on_core, &is_unsatisfiable)
}

/// Tests whether a set of groups is unsatisfiable. If the timeout expires, the answer is `false`.
type UnsatOracle<'a> = &'a dyn Fn(&[usize], Option<Duration>) -> Result<bool, Stop>;

fn remove_redundant_groups(
    groups: &mut Vec<usize>,
    on_core: CoreListener,
    is_unsatisfiable: UnsatOracle,
) -> Result<(), Stop> {
    let mut chunk_size = groups.len();
    while chunk_size > 0 {
        // Removing from the end leaves the MUS that comes first in the input.
        for end in (1..=groups.len()).rev().step_by(chunk_size) {
            let remainder = [&groups[..end.saturating_sub(chunk_size)], &groups[end..]].concat();
            if is_unsatisfiable(&remainder, (chunk_size > 1).then_some(CHUNK_TIMEOUT))? {
                *groups = remainder;
                on_core(groups);
            }
        }
        chunk_size /= 2;
    }
    Ok(())
}
