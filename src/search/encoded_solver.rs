//! A reduction loaded into a SAT solver, with counterexample-guided refinement (CEGAR) of lazy reductions.

use reductio_encodings::encode_with_bound;

use crate::formula::{Cnf, Lit, Model};
use crate::job::{EngineContext, TraceEvent};
use crate::sat::{self, SatEngine, SatResult, SolverSession};
use crate::{ObjectiveSpec, Reduction, RefinementMode, Stop};

/// A solver that holds the clauses of a reduction and decodes its models.
pub struct EncodedSolver<'a, S> {
    /// The solver, which accepts further clauses.
    pub session: SolverSession,
    /// The reduction.
    pub reduction: &'a dyn Reduction<Solution = S>,
    /// The values of the problem's variables in the last model.
    pub model: Model,
}

impl<'a, S> EncodedSolver<'a, S> {
    /// Encodes `reduction`, with the bound of `spec`, into a new instance of `engine`.
    pub fn new(
        reduction: &'a dyn Reduction<Solution = S>,
        spec: Option<ObjectiveSpec>,
        engine: &SatEngine,
        context: &EngineContext,
    ) -> Result<Self, Stop> {
        trace_variables(reduction, context)?;
        let mut session = SolverSession::new(engine, reduction.variables().len(), context);
        session.load(&|encoder| encode_with_bound(reduction, spec, encoder))?;
        Ok(Self { session, reduction, model: Model::default() })
    }

    /// Searches for a solution under `assumptions`, and refines a lazy reduction until a model decodes to one.
    pub fn find_solution(&mut self, assumptions: &[Lit], mode: RefinementMode) -> Result<SatResult<S>, Stop> {
        loop {
            match self.session.solve(assumptions)? {
                SatResult::Sat(()) => self.model = self.session.get_model(self.reduction.variables().len()),
                SatResult::Unsat => return Ok(SatResult::Unsat),
                SatResult::Unknown => return Ok(SatResult::Unknown),
            }
            if let Some(solution) = self.session.encode(|encoder| self.reduction.refine(&self.model, mode, encoder))? {
                return Ok(SatResult::Sat(solution));
            }
        }
    }

    /// Adds the disjunction of `cubes` as a constraint.
    pub(super) fn restrict_to_cubes(&mut self, cubes: &[Vec<Lit>]) -> Result<(), Stop> {
        self.session.encode(|encoder| {
            let selectors = encoder.new_literals(cubes.len())?;
            for (cube, &selector) in cubes.iter().zip(&selectors) {
                cube.iter().try_for_each(|&lit| encoder.clause(&[!selector, lit]))?;
            }
            encoder.clause(&selectors)
        })
    }
}

/// Encodes `reduction`, with the bound of `spec`, into memory.
pub(super) fn encode_to_cnf<S>(
    reduction: &dyn Reduction<Solution = S>,
    spec: Option<ObjectiveSpec>,
    context: &EngineContext,
) -> Result<Cnf, Stop> {
    trace_variables(reduction, context)?;
    sat::build_cnf(reduction.variables().len(), context, &|encoder| encode_with_bound(reduction, spec, encoder))
}

/// Records the variable table that names the literals of the following trace events.
fn trace_variables<S>(reduction: &dyn Reduction<Solution = S>, context: &EngineContext) -> Result<(), Stop> {
    context.trace().map_or(Ok(()), |trace| trace.record(TraceEvent::Formula(reduction.variables().clone())))
}
