//! The engine `dpll`: backtracking search without clause learning. The main loop is in `search.rs`.

pub(super) mod branching;
mod pure;
mod search;

use std::ops::ControlFlow;

use search::Search;

use super::{Interface, ModelVisitor, SatEngine, SatResult, counter};
use crate::Stop;
use crate::formula::{Cnf, Lit, Model, Var};
use crate::job::EngineContext;

pub(crate) const ENGINE: SatEngine = SatEngine {
    enumerate: Some(enumerate_models),
    count: Some(counter::count_models),
    ..SatEngine::new("dpll", Interface::OneShot(solve))
};

fn solve(cnf: &Cnf, cube: &[Lit], context: &EngineContext) -> Result<SatResult<Model>, Stop> {
    Ok(Search::new(cnf, None, cube, context)?.find_next_model()?.map_or(SatResult::Unsat, SatResult::Sat))
}

/// Backtracks from each model as from a conflict, so it needs no blocking clauses.
fn enumerate_models(
    cnf: &Cnf,
    projection: &[Var],
    cube: &[Lit],
    context: &EngineContext,
    visit: ModelVisitor,
) -> Result<ControlFlow<()>, Stop> {
    let mut search = Search::new(cnf, Some(projection), cube, context)?;
    while let Some(model) = search.find_next_model()? {
        if visit(&model)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        if !search.skip_model()? {
            break;
        }
    }
    Ok(ControlFlow::Continue(()))
}
