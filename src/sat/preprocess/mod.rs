//! Simplifications that preserve the weighted, projected model count.
//!
//! The main one finds the variables that the others define, and eliminates them with the unprojected ones (Lagniez,
//! Lonca and Marquis, IJCAI 2016; Soos and Meel, ICCAD 2022).

mod formula;
mod probing;
mod support;

pub(super) use formula::{CountingFormula, Role};

use super::elimination::{EliminationStack, eliminate_variables};
use crate::Stop;
use crate::job::EngineContext;

/// The clauses that the elimination of an existential variable may add, in successive passes.
const EXISTENTIAL_GROWTHS: [usize; 3] = [4, 16, 64];
/// A pass with growth is undone if it multiplies the literals by more than this.
const MAX_LITERAL_GROWTH_FACTOR: usize = 2;

/// Simplifies `formula`. Each technique that calls a SAT solver gets about `max_steps` of its steps.
pub(super) fn simplify_formula(
    formula: &mut CountingFormula,
    max_steps: u64,
    context: &EngineContext,
) -> Result<(), Stop> {
    eliminate_up_to_role(formula, Role::Existential, 0, context)?;
    probing::probe_formula(formula, max_steps, context)?;
    support::find_defined_variables(formula, max_steps, context)?;
    eliminate_up_to_role(formula, Role::Defined, 0, context)?;
    let max_literals = MAX_LITERAL_GROWTH_FACTOR * formula.clauses.items.len();
    for max_growth in EXISTENTIAL_GROWTHS {
        if !formula.has_role(Role::Existential) {
            break;
        }
        let mut eliminated = formula.clone();
        eliminate_up_to_role(&mut eliminated, Role::Existential, max_growth, context)?;
        if eliminated.clauses.items.len() > max_literals {
            break;
        }
        *formula = eliminated;
    }
    probing::probe_formula(formula, max_steps, context)?;
    eliminate_up_to_role(formula, Role::Existential, 0, context)
}

/// Applies subsumption, and bounded elimination of the variables whose role is at most `max_role`.
fn eliminate_up_to_role(
    formula: &mut CountingFormula,
    max_role: Role,
    max_growth: usize,
    context: &EngineContext,
) -> Result<(), Stop> {
    let is_frozen: Vec<bool> = formula.roles.iter().map(|&role| role > max_role).collect();
    let (mut poller, mut stack) = (context.limits.new_poller(), EliminationStack::default());
    formula.clauses = eliminate_variables(&formula.clauses, &is_frozen, max_growth, &mut stack, None, &mut poller)?;
    formula.compact(&mut poller)
}
