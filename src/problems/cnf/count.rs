//! The engine `auto` for counting and listing the models of a CNF formula.

use std::time::Duration;

use super::Formula;
use super::auto::is_uniform_random;
use crate::formula::Model;
use crate::portfolio::{SearchContext, SearchResult};
use crate::sat::{SatEngine, cdcl, dpll};
use crate::search::{search_by_reduction, suits_model_counter};
use crate::{Status, Task};

/// The time in which `dpll` finds the first model of an easy formula.
const DPLL_TIMEOUT: Duration = Duration::from_millis(50);
/// The additional time per literal that `dpll` gets for initialization.
const DPLL_NANOSECONDS_PER_LITERAL: u64 = 200;

/// Counts with the model counter. Lists with `dpll`, unless finding any model requires clause learning.
pub(super) fn enumerate_models(formula: &Formula, context: &SearchContext<Model>) -> SearchResult {
    let run_engine = |engine, context: &SearchContext<Model>| search_by_reduction(formula, engine, None, context);
    if suits_model_counter(context) {
        return run_engine(&cdcl::ENGINE, context);
    } else if context.shard().is_some() || context.trace().is_some() || is_uniform_random(&formula.cnf) {
        return run_engine(&dpll::ENGINE, context);
    }
    let timeout = DPLL_TIMEOUT * context.threshold(1)
        + Duration::from_nanos(DPLL_NANOSECONDS_PER_LITERAL * formula.cnf.size().literals);
    let trial = context.solve_subproblem(formula, Task::Solve, |context| {
        context.run_with_timeout(timeout, |context| run_engine(&dpll::ENGINE, context))
    })?;
    run_engine(if trial.status == Status::Unknown { SatEngine::CDCL } else { &dpll::ENGINE }, context)
}
