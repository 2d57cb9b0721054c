//! Incremental encoding into a solver, subject to the limits.

use std::ops::{Deref, DerefMut};
use std::time::Instant;

use super::one_shot::OneShotAdapter;
use super::{Interface, SatEngine, Solver};
use crate::Stop;
use crate::formula::{ClauseSink, Cnf, Encoder, FormulaSize, Lit};
use crate::job::EngineContext;
use crate::limits::{LimitPoller, Limits};

/// The bytes that a CDCL solver uses per variable, clause and literal, from CaDiCaL's peak memory on queens.
const SOLVER_BYTES: [u64; 3] = [250, 70, 6];
/// A formula with this many variables is first measured in a dry run, so that an oversized one is refused early.
const MIN_DRY_RUN_VARIABLES: usize = 20_000;
/// The memory estimate is checked once per this many clauses.
const MEMORY_CHECK_INTERVAL_CLAUSES: u64 = 1 << 16;

/// A deterministic function that emits clauses.
type EncodeFn<'a> = &'a dyn Fn(&mut Encoder) -> Result<(), Stop>;

/// A solver and the size of its formula. It dereferences to the [`Solver`].
pub struct SolverSession {
    solver: Box<dyn Solver>,
    context: EngineContext,
    poller: LimitPoller,
    size: FormulaSize,
}

impl SolverSession {
    /// Creates an instance of `engine` with `variable_count` variables and no clauses.
    pub fn new(engine: &SatEngine, variable_count: usize, context: &EngineContext) -> Self {
        let solver = match engine.interface {
            Interface::Incremental(create) => create(context),
            Interface::OneShot(solve) => Box::new(OneShotAdapter::new(solve, context)),
        };
        Self {
            solver,
            context: context.clone(),
            poller: context.limits.new_poller(),
            size: FormulaSize { variables: variable_count, ..FormulaSize::default() },
        }
    }

    /// The formula's size so far.
    pub fn size(&self) -> FormulaSize {
        self.size
    }

    /// Encodes the initial formula, unless it would exceed the memory limit, and records the encoding time.
    pub fn load(&mut self, encode: EncodeFn) -> Result<(), Stop> {
        load_with_dry_run(self.size.variables, &self.context.clone(), encode, || self.encode(encode))
    }

    /// Adds clauses and auxiliary variables.
    pub fn encode<R>(&mut self, encode: impl FnOnce(&mut Encoder) -> Result<R, Stop>) -> Result<R, Stop> {
        let variable_count = self.size.variables;
        let mut checker = LimitChecker { size: &mut self.size, poller: &mut self.poller, limits: &self.context.limits };
        let mut sink = |lits: &[Lit]| checker.count_clause(lits).and_then(|()| self.solver.add_clause(lits));
        let mut encoder = Encoder::new(&mut sink, variable_count, self.context.style);
        let result = encode(&mut encoder);
        self.size.variables = encoder.size().variables;
        self.solver.reserve_variables(self.size.variables);
        record_size(self.size, &self.context);
        result
    }
}

impl Deref for SolverSession {
    type Target = dyn Solver;

    fn deref(&self) -> &Self::Target {
        &*self.solver
    }
}

impl DerefMut for SolverSession {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.solver
    }
}

/// As [`SolverSession::load`], but into a [`Cnf`].
pub(crate) fn build_cnf(variable_count: usize, context: &EngineContext, encode: EncodeFn) -> Result<Cnf, Stop> {
    let mut cnf = Cnf::new(variable_count);
    load_with_dry_run(variable_count, context, encode, || {
        let size = encode_with_limits(variable_count, context, encode, &mut cnf)?;
        cnf.reserve_variables(size.variables);
        record_size(size, context);
        Ok(())
    })?;
    Ok(cnf)
}

/// Fails if a solver's estimated memory for a formula of this `size` exceeds the limit.
pub(crate) fn check_solver_memory(size: FormulaSize, limits: &Limits) -> Result<(), Stop> {
    let counts = [size.variables as u64, size.clauses, size.literals];
    limits.check_memory(counts.iter().zip(SOLVER_BYTES).map(|(count, bytes)| count * bytes).sum(), "the formula")
}

fn load_with_dry_run(
    variable_count: usize,
    context: &EngineContext,
    encode: EncodeFn,
    load: impl FnOnce() -> Result<(), Stop>,
) -> Result<(), Stop> {
    let start = Instant::now();
    let dry_run = match variable_count >= MIN_DRY_RUN_VARIABLES {
        true => encode_with_limits(variable_count, context, encode, &mut |_: &[Lit]| Ok(())).map(drop),
        false => Ok(()),
    };
    let result = dry_run.and_then(|()| load());
    context.add_encoding_time(start.elapsed());
    result
}

/// Runs `encode` into `sink`, subject to the limits.
fn encode_with_limits(
    variable_count: usize,
    context: &EngineContext,
    encode: EncodeFn,
    sink: &mut impl ClauseSink,
) -> Result<FormulaSize, Stop> {
    let (mut size, mut poller) =
        (FormulaSize { variables: variable_count, ..FormulaSize::default() }, context.limits.new_poller());
    let mut checker = LimitChecker { size: &mut size, poller: &mut poller, limits: &context.limits };
    let mut sink = |lits: &[Lit]| checker.count_clause(lits).and_then(|()| sink.add_clause(lits));
    let mut encoder = Encoder::new(&mut sink, variable_count, context.style);
    encode(&mut encoder)?;
    check_solver_memory(encoder.size(), &context.limits).map(|()| encoder.size())
}

fn record_size(size: FormulaSize, context: &EngineContext) {
    context.raise_statistic("variables", size.variables as u64);
    context.raise_statistic("clauses", size.clauses);
}

/// Checks the limits while clauses are emitted.
struct LimitChecker<'a> {
    size: &'a mut FormulaSize,
    poller: &'a mut LimitPoller,
    limits: &'a Limits,
}

impl LimitChecker<'_> {
    #[inline]
    fn count_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        if self.size.clauses.is_multiple_of(MEMORY_CHECK_INTERVAL_CLAUSES) {
            check_solver_memory(*self.size, self.limits)?;
        }
        self.size.clauses += 1;
        self.size.literals += lits.len() as u64;
        self.poller.tick()
    }
}
