//! Exact model counting with component caching (Sang et al., SAT 2004; Thurley, SAT 2006).
//!
//! The counts of the two branches of a decision are added. The counts of components, which share no variable, are
//! multiplied and cached. For projected counting, projected variables are decided first, and a component without one
//! counts 1 if it is satisfiable (Aziz et al., SAT 2015). Weights are integers, so all arithmetic is exact.

mod cache;
mod components;
mod enumeration;
mod order;
mod race;
mod search;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::sync::Mutex;

use num_bigint::BigInt;
use race::{RaceResult, run_race};

use super::preprocess::{CountingFormula, Role, simplify_formula};
use crate::formula::{Cnf, Lit, Var};
use crate::job::EngineContext;
use crate::limits::lock;
use crate::{Engine, Stop};

/// The steps of search after which the formula is preprocessed, each with the steps of one preprocessing technique.
/// An easy formula thus pays nothing, and a hard one gets a second, longer pass after about a second.
const PREPROCESSING_SCHEDULE: [(u64, u64); 2] = [(10_000_000, 1_500_000), (100_000_000, 10_000_000)];
/// The searches restart on a preprocessed formula only if it has at most this fraction of the variables.
const MAX_REMAINING_FRACTION: f64 = 0.9;

/// A formula to count: the total weight of the assignments to `projection` that extend to a model of `cnf` and `cube`.
pub struct CountRequest<'a> {
    pub cnf: &'a Cnf,
    pub projection: &'a [Var],
    pub cube: &'a [Lit],
    /// The weights of the positive and the negative literal of some projection variables. All others weigh 1.
    pub weights: &'a [(Var, [BigInt; 2])],
}

/// Receives summands of a count as they are proved, and ends the count with `Break`.
pub(crate) type CountVisitor<'a> = &'a (dyn Fn(BigInt) -> Result<ControlFlow<()>, Stop> + Sync);

/// Counts models. Returns `Continue` if the visitor has received the whole count.
pub(crate) type CountFn = fn(&CountRequest, &EngineContext, CountVisitor) -> Result<ControlFlow<()>, Stop>;

/// The additions to component caching.
#[derive(Clone, Copy, Default)]
struct Techniques {
    learning: bool,
    preprocessing: bool,
    /// Whether a CDCL solver enumerates models in between the searches.
    enumeration: bool,
}

/// The count of the engine `dpll`: component caching alone.
pub(crate) fn count_models(
    request: &CountRequest,
    context: &EngineContext,
    visit: CountVisitor,
) -> Result<ControlFlow<()>, Stop> {
    count_with_techniques(request, Techniques::default(), context, visit)
}

/// The count of the engine `cdcl`: component caching with clause learning and preprocessing.
pub(crate) fn count_with_learning(
    request: &CountRequest,
    context: &EngineContext,
    visit: CountVisitor,
) -> Result<ControlFlow<()>, Stop> {
    let options = &context.settings.engine_options;
    let techniques = Techniques {
        learning: options.learning.unwrap_or(true),
        preprocessing: options.inprocessing.unwrap_or(true),
        enumeration: context.settings.engine == Engine::Auto,
    };
    count_with_techniques(request, techniques, context, visit)
}

/// Decides `cnf` with component caching, which refutes formulas such as the pigeonhole principle faster than CDCL.
pub(crate) fn is_unsatisfiable(cnf: &Cnf, context: &EngineContext) -> Result<bool, Stop> {
    let stop_at_model =
        |count: BigInt| Ok(if count.bits() == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) });
    Ok(count_models(&CountRequest { cnf, projection: &[], cube: &[], weights: &[] }, context, &stop_at_model)?
        .is_continue())
}

fn count_with_techniques(
    request: &CountRequest,
    techniques: Techniques,
    context: &EngineContext,
    visit: CountVisitor,
) -> Result<ControlFlow<()>, Stop> {
    let mut formula = CountingFormula::new(request.cnf, request.projection, request.cube, request.weights, context)?;
    let mut schedule = if techniques.preprocessing { &PREPROCESSING_SCHEDULE[..] } else { &[] }.iter().peekable();
    // Eliminating existential variables nearly always repays its time.
    if let Some(&(_, max_steps)) = schedule.next_if(|_| formula.has_role(Role::Existential)) {
        simplify_formula(&mut formula, max_steps, context)?;
    }
    let schedule = Mutex::new(schedule);
    let preprocess_when_due = |formula: &CountingFormula, step_count, context: &EngineContext| {
        let due = lock(&schedule).next_if(|&&(start, _)| step_count >= context.threshold(start));
        let Some(&(_, max_steps)) = due else { return Ok(None) };
        let mut simpler = formula.clone();
        simplify_formula(&mut simpler, max_steps, context)?;
        let is_smaller = simpler.variable_count() as f64 <= MAX_REMAINING_FRACTION * formula.variable_count() as f64;
        Ok(is_smaller.then_some(simpler))
    };
    let reported = Mutex::new(BigInt::ZERO);
    let raise_bound = |bound: BigInt| {
        let mut reported = lock(&reported);
        if bound <= *reported {
            return Ok(false);
        }
        let increase = &bound - std::mem::replace(&mut *reported, bound.clone());
        Ok(visit(increase)?.is_break())
    };
    loop {
        match run_race(formula, techniques, context, &raise_bound, &preprocess_when_due)? {
            RaceResult::Counted(count) => return visit(count - &*lock(&reported)),
            RaceResult::Stopped => return Ok(ControlFlow::Break(())),
            RaceResult::Replaced(simpler) => formula = simpler,
        }
    }
}
