//! SAT engines. They depend on an [`EngineContext`] and on no problem.

#[cfg(feature = "cadical")]
pub(crate) mod cadical;
pub(crate) mod cdcl;
pub(crate) mod counter;
pub(crate) mod dpll;
mod elimination;
pub mod exec;
pub mod lookahead;
mod lrat;
mod one_shot;
mod oracle;
mod preprocess;
pub(crate) mod propagation;
mod sat_solver;
mod session;
#[cfg(test)]
mod tests;
mod varisat;
pub(crate) mod walksat;

use std::ops::ControlFlow;

pub use lrat::convert_to_lrat;
pub(crate) use lrat::find_proof_core;
pub use sat_solver::{IntoLit, SatSolver};
pub use session::SolverSession;
pub(crate) use session::{build_cnf, check_solver_memory};

use crate::formula::{ClauseSink, Cnf, Lit, Model, Var};
use crate::job::EngineContext;
use crate::limits::Limits;
use crate::{Engine, Stop};

/// The answer of a SAT engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum SatResult<T = ()> {
    /// The formula is satisfiable.
    Sat(T),
    /// The formula is unsatisfiable.
    Unsat,
    /// The engine reached a limit before it decided the formula.
    Unknown,
}

impl<T> SatResult<T> {
    /// Applies `convert` to the value of `Sat`.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> SatResult<U> {
        match self {
            Self::Sat(value) => SatResult::Sat(convert(value)),
            Self::Unsat => SatResult::Unsat,
            Self::Unknown => SatResult::Unknown,
        }
    }
}

/// An incremental solver: clauses may be added between calls, also after an interrupted call.
pub trait Solver: ClauseSink {
    /// Declares `variable_count` variables, including those that occur in no clause.
    fn reserve_variables(&mut self, _variable_count: usize) {}

    /// Solves under `assumptions`. The result is `Unknown` at a conflict, decision or flip limit.
    fn solve(&mut self, assumptions: &[Lit]) -> Result<SatResult, Stop>;

    /// The first `variable_count` values of the model. It must directly follow a `Sat` result.
    fn get_model(&mut self, variable_count: usize) -> Model;

    /// An unsat core: a subset of `assumptions` that is unsatisfiable with the clauses. It must directly follow an
    /// `Unsat` result for the same `assumptions`.
    fn get_core(&mut self, assumptions: &[Lit]) -> Result<Vec<Lit>, Stop> {
        Ok(assumptions.to_vec())
    }

    /// Replaces the timeout, cancellation and memory limit of later calls.
    fn set_limits(&mut self, limits: &Limits);

    /// Limits the conflicts of the next call. A solver may ignore the limit.
    fn limit_conflicts(&mut self, _max_conflicts: u32) {}

    /// Limits the decisions of the next call. A solver may ignore the limit.
    fn limit_decisions(&mut self, _max_decisions: u32) {}

    /// Makes `lit` the preferred phase of its variable. A solver may ignore it.
    fn set_phase(&mut self, _lit: Lit) {}
}

/// Creates an incremental solver.
pub type CreateFn = fn(&EngineContext) -> Box<dyn Solver>;

/// Solves a formula under a cube.
pub type SolveFn = fn(&Cnf, &[Lit], &EngineContext) -> Result<SatResult<Model>, Stop>;

/// Receives the models of an enumeration, and ends it with `Break`.
pub type ModelVisitor<'a> = &'a mut dyn FnMut(&Model) -> Result<ControlFlow<()>, Stop>;

/// Visits one model of a formula and a cube for each assignment to the projection variables that extends to one.
/// Returns `Continue` if all were visited.
pub type EnumerateFn = fn(&Cnf, &[Var], &[Lit], &EngineContext, ModelVisitor) -> Result<ControlFlow<()>, Stop>;

/// How an engine is called.
#[derive(Clone, Copy)]
pub enum Interface {
    /// It retains learned clauses between calls, and computes unsat cores.
    Incremental(CreateFn),
    /// It has no state between calls.
    OneShot(SolveFn),
}

/// A SAT engine and its capabilities.
#[derive(Clone, Copy)]
pub struct SatEngine {
    /// The name, as in [`Engine::name`].
    pub name: &'static str,
    /// How it is called.
    pub interface: Interface,
    /// Whether it decides every formula, given enough time.
    pub is_complete: bool,
    /// Whether it writes DRAT to [`EngineContext::proof`].
    pub writes_proofs: bool,
    /// Model enumeration without blocking clauses.
    pub enumerate: Option<EnumerateFn>,
    /// Model counting without enumeration.
    pub count: Option<counter::CountFn>,
}

impl SatEngine {
    /// The strongest CDCL solver in this build.
    #[cfg(feature = "cadical")]
    pub const CDCL: &Self = &cadical::ENGINE;
    /// The strongest CDCL solver in this build.
    #[cfg(not(feature = "cadical"))]
    pub const CDCL: &Self = &varisat::ENGINE;

    /// [`SatEngine::CDCL`] on all threads of its context, which share learned clauses. It is not deterministic.
    #[cfg(feature = "cadical")]
    pub const PARALLEL_CDCL: &Self = &Self {
        interface: Interface::Incremental(|context| cadical::parallel::create_solver(context, &[])),
        ..*Self::CDCL
    };
    /// [`SatEngine::CDCL`]: only CaDiCaL shares learned clauses between threads.
    #[cfg(not(feature = "cadical"))]
    pub const PARALLEL_CDCL: &Self = Self::CDCL;

    /// A complete engine that writes proofs, without enumeration or counting of its own.
    const fn new(name: &'static str, interface: Interface) -> Self {
        Self { name, interface, is_complete: true, writes_proofs: true, enumerate: None, count: None }
    }

    /// The SAT engine that `engine` selects.
    pub fn from_engine(engine: &Engine) -> Result<&'static Self, Stop> {
        match engine {
            Engine::Auto => Ok(Self::CDCL),
            Engine::Varisat => Ok(&varisat::ENGINE),
            Engine::Cadical if cfg!(feature = "cadical") => Ok(Self::CDCL),
            Engine::Cadical => Err(Stop::usage("this build has no CaDiCaL").with_hint("engine", "varisat")),
            Engine::Cdcl => Ok(&cdcl::ENGINE),
            Engine::Dpll => Ok(&dpll::ENGINE),
            Engine::Lookahead => Ok(&lookahead::ENGINE),
            Engine::Walksat => Ok(&walksat::ENGINE),
            Engine::Exec(_) => Ok(&exec::ENGINE),
            Engine::Backtrack | Engine::Native => Err(Stop::usage(format!("{engine} works without a formula"))
                .with_hint("engine", format!("{} or dpll", Self::CDCL.name))),
        }
    }
}
