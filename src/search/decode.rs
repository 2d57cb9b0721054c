//! Converts an external solver's output for an exported formula into a verified solution.

use itertools::Itertools;

use super::{Problem, build_exportable_reduction};
use crate::formula::{Encoder, Lit, Model, SolverOutput};
use crate::input::Input;
use crate::{Outcome, Settings, Status, Stop, StopCause};

/// The engine name of a result that another program computed.
pub const EXTERNAL_ENGINE_NAME: &str = "outside";

/// The maximum number of literals of a falsified clause that an error describes, to keep it on one line.
const MAX_DESCRIBED_LITERALS: usize = 4;

/// Parses `solver_output`, under its limits, as the answer to the formula that `settings` export for `problem`.
///
/// A model is decoded and verified. An `unsat` answer is passed on unverified, and its `reason` says so.
pub fn decode_model<P: Problem>(
    problem: &P,
    solver_output: &Input,
    settings: &Settings,
) -> Result<Outcome<P::Solution>, Stop> {
    let limits = &solver_output.limits;
    let (encoding, reduction) = build_exportable_reduction(problem, settings)?;
    let new_outcome = |status| Outcome { encoding: Some(encoding), ..Outcome::new(status, EXTERNAL_ENGINE_NAME) };
    let (mut source, variable_count) = (solver_output.open()?, reduction.variables().len());
    limits.check_memory(2 * variable_count as u64, "the model")?;
    let model = match SolverOutput::parse(&source.read_to_end()?, variable_count) {
        Ok(SolverOutput::Model(model)) => model,
        Ok(SolverOutput::Unsatisfiable) => {
            let reason = Some("reported by the external solver, and not verified".to_owned());
            return Ok(Outcome { reason, ..new_outcome(Status::Unsat) });
        }
        Ok(SolverOutput::Unknown) => return Ok(new_outcome(Status::Unknown).with_stop_cause(StopCause::Incomplete)),
        Err(error) => return Err(source.error_at(error.line.unwrap_or(0), error.cause)),
    };
    let reject_model = |cause: String| {
        solver_output
            .error(format!("the model is not a solution: {cause}; was the formula encoded with these options?"))
    };
    let solution = reduction.decode(&model);
    let objective = problem.verify_and_evaluate(&solution).map_err(|violation| reject_model(violation.0))?;

    // A decoder can ignore part of an invalid model, such as a second queen in a row, so the clauses
    // over the projection variables are evaluated too.
    let (mut poller, mut is_projected) = (limits.new_poller(), Model(vec![false; variable_count]));
    reduction.projection_variables().iter().for_each(|var| is_projected.0[var.index()] = true);
    let mut check_clause = |clause: &[Lit]| {
        if clause.iter().all(|lit| is_projected.is_true(lit.var().lit(true))) && !model.satisfies(clause) {
            let descriptions = clause.iter().filter_map(|lit| {
                Some(problem.describe_atom(reduction.variables().get_atom(lit.var())?, !lit.is_positive()))
            });
            return Err(reject_model(format!("it has {}", descriptions.take(MAX_DESCRIBED_LITERALS).join(" and "))));
        }
        poller.tick()
    };
    reduction.encode(&mut Encoder::new(&mut check_clause, variable_count, settings.style))?;
    Ok(Outcome { solution: Some(solution), objective, ..new_outcome(Status::Sat) })
}
