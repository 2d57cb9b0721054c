//! Solving, optimization, counting, listing and export, for every problem and engine.

pub(crate) mod backtrack;
mod batch;
pub mod certificate;
pub(crate) mod core_guided;
pub mod decode;
mod encoded_solver;
mod enumerate;
mod explain;
mod export;
mod mus;
pub(crate) mod optimize;
mod parallel_cdcl;
mod problem;
mod reduce;
pub(crate) mod simplex;
pub(crate) mod stream;
mod task;

use std::ops::ControlFlow;

pub use batch::run_batch;
pub use encoded_solver::EncodedSolver;
pub(crate) use enumerate::suits_model_counter;
pub use explain::{CoreListener, explain};
pub use export::{check_encoding_options, export, split, with_export};
pub use problem::{BatchResult, Problem, Purpose, Reduced, build_exportable_reduction, select_encoding};
pub use reduce::search_by_reduction;
pub use task::{Listener, run_task};

use crate::portfolio::Incumbent;
use crate::{Error, Outcome, Settings, Status, Stop, Task};

/// Finds a solution or proves that none exists. With an objective, finds a solution and proves it optimal.
pub fn solve<P: Problem>(problem: &P, settings: &Settings) -> Result<Outcome<P::Solution>, Error> {
    run_task(problem, Task::Solve, settings, &settings.start_limits(), &Incumbent::default(), None)
}

/// Counts the solutions, up to `limit`. With an objective, counts the optimal solutions.
pub fn count<P: Problem>(problem: &P, limit: Option<u64>, settings: &Settings) -> Result<Outcome<P::Solution>, Error> {
    run_task(problem, Task::Count { limit }, settings, &settings.start_limits(), &Incumbent::default(), None)
}

/// Calls `visit` with each solution. If `visit` breaks, the status is `partial`.
/// With an objective, lists the optimal solutions.
///
/// ```
/// use std::ops::ControlFlow;
/// use reductio::problems::queens::Queens;
///
/// let mut boards = Vec::new();
/// reductio::list(&Queens::new(4), &reductio::Engine::Backtrack.into(), |columns| {
///     boards.push(columns.clone());
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(boards, [[1, 3, 0, 2], [2, 0, 3, 1]]);
/// # Ok::<(), reductio::Error>(())
/// ```
pub fn list<P: Problem>(
    problem: &P,
    settings: &Settings,
    mut visit: impl FnMut(&P::Solution) -> ControlFlow<()> + Send,
) -> Result<Outcome<P::Solution>, Error> {
    let (mut visited_count, mut has_broken) = (0u64, false);
    let mut listener = |solutions: &[P::Solution]| {
        has_broken = has_broken || solutions.iter().inspect(|_| visited_count += 1).try_for_each(&mut visit).is_break();
        if has_broken { Err(Stop::Interrupted) } else { Ok(()) }
    };
    let (task, limits) = (Task::List { limit: None }, settings.start_limits());
    let outcome = run_task(problem, task, settings, &limits, &Incumbent::default(), Some(&mut listener))?;
    if !has_broken {
        return Ok(outcome);
    }
    Ok(Outcome {
        status: Status::Partial,
        count: Some(visited_count.into()),
        reason: None,
        stop_cause: None,
        ..outcome
    })
}
