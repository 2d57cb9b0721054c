//! The public incremental SAT solver.

use rustc_hash::FxHashSet;

use super::{SatEngine, SatResult, SolverSession, check_solver_memory};
use crate::formula::{Encoder, FormulaSize, Lit, MAX_VARIABLES, Model, Var};
use crate::job::EngineContext;
use crate::limits::Limits;
use crate::{CancellationToken, Error, Settings, Stop, Value};

/// A literal argument of [`SatSolver`]: a [`Lit`], a nonzero DIMACS integer, or a reference to either.
pub trait IntoLit {
    /// Converts to a literal. Fails for the integer 0.
    fn into_lit(self) -> Result<Lit, Error>;
}

impl IntoLit for Lit {
    fn into_lit(self) -> Result<Lit, Error> {
        Ok(self)
    }
}

impl IntoLit for i32 {
    fn into_lit(self) -> Result<Lit, Error> {
        match self {
            0 => Err(Error::usage("invalid literal 0: DIMACS variables are numbered from 1")),
            _ => Ok(Lit::from_dimacs(self)),
        }
    }
}

impl<T: IntoLit + Copy> IntoLit for &T {
    fn into_lit(self) -> Result<Lit, Error> {
        (*self).into_lit()
    }
}

/// An incremental SAT solver with cardinality constraints, assumptions and unsat cores.
///
/// ```
/// use reductio::{SatResult, SatSolver};
///
/// let mut solver = SatSolver::new();
/// solver.add_exactly(1..=10, 3)?;
/// assert_eq!(solver.solve()?, SatResult::Sat(()));
/// assert_eq!((1..=10).filter(|&variable| solver.get_value(variable) == Some(true)).count(), 3);
///
/// solver.add_clause([-1, -2])?;
/// assert_eq!(solver.solve_with_assumptions([1, 2])?, SatResult::Unsat);
/// let core: Vec<i32> = solver.core().unwrap().iter().map(|lit| lit.to_dimacs()).collect();
/// assert_eq!(core, [1, 2]);
/// # Ok::<(), reductio::Error>(())
/// ```
///
/// A literal is a DIMACS integer or a [`Lit`], and declares its variable when first used. The auxiliary variables of
/// cardinality constraints are numbered separately, so they neither collide with later variables nor appear in a model.
pub struct SatSolver {
    session: SolverSession,
    settings: Settings,
    /// For each of the user's variables, its positive literal in `session`.
    internal_lits: Vec<Lit>,
    model: Option<Model>,
    core: Option<Vec<Lit>>,
    /// The error that left a constraint partly encoded. Every later call returns it.
    encoding_error: Option<Error>,
}

impl Default for SatSolver {
    fn default() -> Self {
        Self::new()
    }
}

impl SatSolver {
    /// An empty solver that uses the strongest CDCL engine of this build, without limits.
    pub fn new() -> Self {
        Self::with_settings(&Settings::default()).expect("the default settings are valid")
    }

    /// An empty solver with the engine, constraint encodings, seed and limits of `settings`. The timeout applies to
    /// each solve call separately.
    ///
    /// Fails if the engine is not a SAT engine, or if `settings` has an encoding, a shard, a proof or a trace.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use reductio::{CancellationToken, Engine, SatResult, SatSolver, Settings};
    ///
    /// let token = CancellationToken::default();
    /// let mut settings = Settings::from(Engine::Varisat);
    /// settings.timeout = Some(Duration::from_secs(10));
    /// settings.max_memory = Some(1 << 30);
    /// settings.cancellation = Some(token.clone());
    ///
    /// let mut solver = SatSolver::with_settings(&settings)?;
    /// let lits = solver.new_literals(5)?;
    /// solver.add_at_least(&lits, 4)?;
    /// assert_eq!(solver.solve_with_assumptions([!lits[0]])?, SatResult::Sat(()));
    /// assert_eq!(solver.model().unwrap().0, [false, true, true, true, true]);
    ///
    /// token.cancel(); // Usually from another thread.
    /// assert_eq!(solver.solve()?, SatResult::Unknown);
    /// # Ok::<(), reductio::Error>(())
    /// ```
    pub fn with_settings(settings: &Settings) -> Result<Self, Error> {
        let unsupported = [
            ("encoding", settings.encoding.is_some()),
            ("shard", settings.shard.is_some()),
            ("proof", settings.proof.is_some()),
            ("trace", settings.trace.is_some()),
        ];
        if let Some((name, _)) = unsupported.iter().find(|(_, is_set)| *is_set) {
            return Err(Error::usage(format!("SatSolver does not support the setting {name}")));
        }
        let engine = SatEngine::from_engine(&settings.engine).map_err(into_error)?;
        let context = EngineContext::new(settings, &create_encoding_limits(settings));
        Ok(Self {
            session: SolverSession::new(engine, 0, &context),
            settings: settings.clone(),
            internal_lits: Vec::new(),
            model: None,
            core: None,
            encoding_error: None,
        })
    }

    /// Replaces the cancellation token for the following calls. A canceled token would stop each of them.
    pub fn set_cancellation(&mut self, token: CancellationToken) {
        self.settings.cancellation = Some(token);
    }

    /// The number of declared variables: the highest DIMACS number so far.
    pub fn variable_count(&self) -> usize {
        self.internal_lits.len()
    }

    /// Declares a variable, and returns its positive literal.
    pub fn new_literal(&mut self) -> Result<Lit, Error> {
        Ok(self.new_literals(1)?[0])
    }

    /// Declares `count` variables, and returns their positive literals.
    pub fn new_literals(&mut self, count: usize) -> Result<Vec<Lit>, Error> {
        let first_index = self.variable_count();
        self.declare_variables(first_index.saturating_add(count))?;
        Ok((first_index..self.variable_count()).map(|index| Var::new(index).lit(true)).collect())
    }

    /// Requires that at least one of `lits` is true.
    pub fn add_clause(&mut self, lits: impl IntoIterator<Item: IntoLit>) -> Result<(), Error> {
        self.add_constraint(lits, |encoder, lits| encoder.clause(lits))
    }

    /// Requires that at most `count` of `lits` are true. A repeated literal counts each time.
    pub fn add_at_most(&mut self, lits: impl IntoIterator<Item: IntoLit>, count: usize) -> Result<(), Error> {
        self.add_constraint(lits, |encoder, lits| encode_at_most(encoder, lits, count))
    }

    /// Requires that at least `count` of `lits` are true. A repeated literal counts each time.
    pub fn add_at_least(&mut self, lits: impl IntoIterator<Item: IntoLit>, count: usize) -> Result<(), Error> {
        self.add_constraint(lits, |encoder, lits| encode_at_least(encoder, lits, count))
    }

    /// Requires that exactly `count` of `lits` are true. A repeated literal counts each time.
    pub fn add_exactly(&mut self, lits: impl IntoIterator<Item: IntoLit>, count: usize) -> Result<(), Error> {
        self.add_constraint(lits, |encoder, lits| {
            encode_at_most(encoder, lits, count)?;
            encode_at_least(encoder, lits, count)
        })
    }

    /// Solves without assumptions.
    pub fn solve(&mut self) -> Result<SatResult, Error> {
        self.solve_with_assumptions::<Lit>([])
    }

    /// Solves under `assumptions`, which hold for this call only.
    ///
    /// The result is `Unknown` after a timeout, a cancellation or a local search's flip limit, and the solver remains
    /// usable. Exceeding the memory limit is an error.
    pub fn solve_with_assumptions<L: IntoLit>(
        &mut self,
        assumptions: impl IntoIterator<Item = L>,
    ) -> Result<SatResult, Error> {
        (self.model, self.core) = (None, None);
        let assumptions = self.import_literals(assumptions)?;
        self.session.set_limits(&self.settings.start_limits());
        match self.run_solver(assumptions) {
            Ok(result) => Ok(result),
            Err(Stop::Failed(error)) => Err(*error),
            Err(_) => Ok(SatResult::Unknown),
        }
    }

    /// The model, if the last solve call returned `Sat` and no constraint was added since.
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    /// The value of `lit` in the [model](SatSolver::model), or `None` if there is no model or it lacks the variable.
    pub fn get_value(&self, lit: impl IntoLit) -> Option<bool> {
        let lit = lit.into_lit().ok()?;
        Some(*self.model()?.0.get(lit.var().index())? == lit.is_positive())
    }

    /// An unsat core, if the last solve call returned `Unsat`: a subset of its assumptions, in their order, that is
    /// unsatisfiable with the constraints. It need not be minimal. Engines other than CDCL return all assumptions.
    pub fn core(&self) -> Option<&[Lit]> {
        self.core.as_deref()
    }

    fn run_solver(&mut self, mut assumptions: Vec<Lit>) -> Result<SatResult, Stop> {
        let internal_assumptions = self.to_internal(&assumptions);
        let result = self.session.solve(&internal_assumptions)?;
        match result {
            SatResult::Sat(()) => {
                let variable_count = self.internal_lits.last().map_or(0, |lit| lit.var().index() + 1);
                let model = self.session.get_model(variable_count);
                self.model = Some(Model(self.internal_lits.iter().map(|&lit| model.is_true(lit)).collect()));
            }
            SatResult::Unsat => {
                let mut core: FxHashSet<Lit> = self.session.get_core(&internal_assumptions)?.into_iter().collect();
                let mut internal_lits = internal_assumptions.iter();
                assumptions.retain(|_| internal_lits.next().is_some_and(|lit| core.remove(lit)));
                self.core = Some(assumptions);
            }
            SatResult::Unknown => {}
        }
        Ok(result)
    }

    fn add_constraint(
        &mut self,
        lits: impl IntoIterator<Item: IntoLit>,
        encode: impl FnOnce(&mut Encoder, &[Lit]) -> Result<(), Stop>,
    ) -> Result<(), Error> {
        let lits = self.import_literals(lits)?;
        let lits = self.to_internal(&lits);
        self.model = None;
        self.encoding_error = self.session.encode(|encoder| encode(encoder, &lits)).err().map(into_error);
        self.encoding_error.clone().map_or(Ok(()), Err)
    }

    /// Validates `lits`, and declares their variables.
    fn import_literals(&mut self, lits: impl IntoIterator<Item: IntoLit>) -> Result<Vec<Lit>, Error> {
        self.encoding_error.clone().map_or(Ok(()), Err)?;
        let lits: Vec<Lit> = lits.into_iter().map(IntoLit::into_lit).collect::<Result<_, _>>()?;
        self.declare_variables(lits.iter().map(|lit| lit.var().index() + 1).max().unwrap_or(0))?;
        Ok(lits)
    }

    /// Raises the number of declared variables to at least `variable_count`.
    fn declare_variables(&mut self, variable_count: usize) -> Result<(), Error> {
        if variable_count <= self.variable_count() {
            return Ok(());
        }
        if variable_count > MAX_VARIABLES {
            let cause = format!("variable {variable_count} exceeds the limit of {MAX_VARIABLES} variables");
            return Err(into_error(Stop::limit(cause)));
        }
        let new_count = variable_count - self.variable_count();
        let size = FormulaSize { variables: self.session.size().variables + new_count, ..self.session.size() };
        check_solver_memory(size, &create_encoding_limits(&self.settings)).map_err(into_error)?;
        self.internal_lits.extend(self.session.encode(|encoder| encoder.new_literals(new_count)).map_err(into_error)?);
        Ok(())
    }

    fn to_internal(&self, lits: &[Lit]) -> Vec<Lit> {
        lits.iter().map(|lit| self.internal_lits[lit.var().index()].with_polarity(lit.is_positive())).collect()
    }
}

/// Encoding has only the memory limit: an interruption would leave a constraint incomplete.
fn create_encoding_limits(settings: &Settings) -> Limits {
    Limits::new(Default::default(), settings.max_memory)
}

fn into_error(stop: Stop) -> Error {
    match stop {
        Stop::Failed(error) => *error,
        _ => unreachable!("the encoding limits have no timeout and no cancellation"),
    }
}

fn encode_at_most(encoder: &mut Encoder, lits: &[Lit], count: usize) -> Result<(), Stop> {
    if count == 1 { encoder.at_most_one(lits.iter().copied()) } else { encoder.at_most(lits, count as Value) }
}

fn encode_at_least(encoder: &mut Encoder, lits: &[Lit], count: usize) -> Result<(), Stop> {
    if count == 1 { encoder.clause(lits) } else { encoder.at_least(lits, count as Value) }
}
