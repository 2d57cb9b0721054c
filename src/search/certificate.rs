//! Optimality certificates: the formula that asks for a better solution, and its DRAT refutation.

use std::sync::Arc;

use super::{Problem, run_task, with_export};
use crate::formula::Format;
use crate::job::Proof;
use crate::portfolio::Incumbent;
use crate::sat::SatEngine;
use crate::{Engine, Error, Limits, Settings, Status, Stop, Task, Value};

/// The destinations of a certificate.
pub struct CertificateOutput<'a> {
    /// The start of the formula's title comment.
    pub subject: &'a str,
    /// Receives the DIMACS text in blocks.
    pub formula: &'a mut dyn FnMut(&[u8]) -> Result<(), Stop>,
    /// Receives the refutation.
    pub proof: Arc<Proof>,
}

/// Writes the formula for an objective value one unit better than `optimum`, and refutes it.
///
/// The engine of `settings` is used if it is complete and writes proofs, and otherwise `auto`.
/// The output is a certificate only if this returns `Ok(true)`. `Ok(false)` means that `problem` cannot express
/// the better bound, such as a negative number of colors.
pub fn certify_optimum<P: Problem>(
    problem: &P,
    optimum: Value,
    settings: &Settings,
    limits: &Limits,
    output: CertificateOutput,
) -> Result<bool, Stop> {
    let improved = problem.objective_spec().and_then(|spec| problem.with_bound(optimum - spec.sense.sign()));
    let Some(improved) = improved else { return Ok(false) };
    let can_prove =
        SatEngine::from_engine(&settings.engine).is_ok_and(|engine| engine.writes_proofs && engine.is_complete);
    let engine = if can_prove { settings.engine.clone() } else { Engine::Auto };
    let encoding = settings.encoding.clone().or(P::CERTIFICATE_ENCODING.map(str::to_owned));
    let settings = Settings { engine, encoding, proof: Some(output.proof), ..settings.clone() };
    with_export(&improved, Format::Cnf, &settings, Some(output.subject), |export| {
        let size = export.measure_size(&mut || limits.check())?;
        export.write(size, &mut |block| limits.check().and_then(|()| (output.formula)(block)))
    })?;
    let refutation = run_task(&improved, Task::Solve, &settings, limits, &Incumbent::default(), None)?;
    let engine = refutation.engine;
    match refutation.status {
        Status::Unsat => Ok(true),
        Status::Sat => {
            Err(Error::verification_failed(format!("engine {engine} found a solution better than the optimum")).into())
        }
        _ => limits.check().and(Err(Stop::limit(format!("engine {engine} stopped without a refutation")))),
    }
}
