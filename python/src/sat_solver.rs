//! The class `SatSolver`.
//!
//! A Rust `SatSolver` cannot move between threads, so a worker owns it. Constraints are queued and sent with the next
//! call that needs an answer.

use std::sync::mpsc::{Sender, channel};

use pyo3::prelude::*;
use reductio::formula::{Lit, MAX_VARIABLES};
use reductio::{CancellationToken, Error, SatResult, Stop};

use crate::background::Results;
use crate::errors::{InternalError, to_exception};
use crate::functions::Items;
use crate::settings::build_settings;

enum Constraint {
    Clause(Vec<i32>),
    AtMost(Vec<i32>, usize),
    AtLeast(Vec<i32>, usize),
    Exactly(Vec<i32>, usize),
}

struct Request {
    constraints: Vec<Constraint>,
    variable_count: usize,
    assumptions: Vec<i32>,
    cancellation: CancellationToken,
}

/// The model or the core, as DIMACS literals. Both are `None` at a timeout.
#[derive(Default)]
struct Answer {
    model: Option<Vec<i32>>,
    core: Option<Vec<i32>>,
}

/// An incremental SAT solver on DIMACS literals. It takes the search options `engine`, `timeout` (for each call),
/// `max_memory`, `seed`, `amo` and `card`.
#[pyclass(module = "reductio")]
pub struct SatSolver {
    requests: Sender<Request>,
    answers: Results<Result<Answer, Error>>,
    /// The number of requests whose answer is unread, because the call was interrupted.
    pending_count: usize,
    constraints: Vec<Constraint>,
    /// The largest variable so far.
    #[pyo3(get)]
    variable_count: usize,
    last_answer: Answer,
}

fn answer_request(solver: &mut reductio::SatSolver, request: Request) -> Result<Answer, Error> {
    solver.new_literals(request.variable_count.saturating_sub(solver.variable_count()))?;
    request.constraints.into_iter().try_for_each(|constraint| match constraint {
        Constraint::Clause(lits) => solver.add_clause(lits),
        Constraint::AtMost(lits, count) => solver.add_at_most(lits, count),
        Constraint::AtLeast(lits, count) => solver.add_at_least(lits, count),
        Constraint::Exactly(lits, count) => solver.add_exactly(lits, count),
    })?;
    solver.set_cancellation(request.cancellation);
    if solver.solve_with_assumptions(request.assumptions)? == SatResult::Unknown {
        return Ok(Answer::default());
    }
    Ok(Answer {
        model: solver.model().map(|model| model.true_literals().map(Lit::to_dimacs).collect()),
        core: solver.core().map(|core| core.iter().copied().map(Lit::to_dimacs).collect()),
    })
}

impl SatSolver {
    /// Validates `literals`, and declares their variables.
    fn declare_literals(&mut self, literals: Items<i32>) -> PyResult<Vec<i32>> {
        let max_variable = literals.0.iter().map(|literal| literal.unsigned_abs() as usize).max().unwrap_or(0);
        if literals.0.contains(&0) || max_variable > MAX_VARIABLES {
            return Err(to_exception(Stop::usage(format!(
                "a literal must be between 1 and {MAX_VARIABLES}, or its negation"
            ))));
        }
        self.variable_count = self.variable_count.max(max_variable);
        Ok(literals.0)
    }

    fn queue_constraint(&mut self, literals: Items<i32>, build: impl FnOnce(Vec<i32>) -> Constraint) -> PyResult<()> {
        self.declare_literals(literals).map(|lits| self.constraints.push(build(lits)))
    }
}

#[pymethods]
impl SatSolver {
    #[new]
    #[pyo3(signature = (**options))]
    fn new(py: Python, options: Option<&Bound<PyAny>>) -> PyResult<Self> {
        let format_options =
            |options| py.import("reductio._options")?.call_method1("format_options", (options,))?.extract();
        let settings = build_settings(&options.map_or_else(|| Ok(Vec::new()), format_options)?)?;
        let (requests, receiver) = channel();
        let answers = Results::spawn(CancellationToken::default(), move |sender| {
            let solver = reductio::SatSolver::with_settings(&settings);
            _ = sender.send(solver.as_ref().map(|_| Answer::default()).map_err(Error::clone));
            let Ok(mut solver) = solver else { return };
            _ = receiver.iter().try_for_each(|request| sender.send(answer_request(&mut solver, request)));
        })?;
        let last_answer = answers.receive(py)?.map_err(to_exception)?;
        Ok(Self { requests, answers, pending_count: 0, constraints: Vec::new(), variable_count: 0, last_answer })
    }

    /// Declares a variable, and returns its number.
    fn new_variable(&mut self) -> usize {
        self.variable_count += 1;
        self.variable_count
    }

    /// Requires at least one of `literals` to be true.
    fn add_clause(&mut self, literals: Items<i32>) -> PyResult<()> {
        self.queue_constraint(literals, Constraint::Clause)
    }

    /// Requires at most `count` of `literals` to be true.
    fn add_at_most(&mut self, literals: Items<i32>, count: usize) -> PyResult<()> {
        self.queue_constraint(literals, |lits| Constraint::AtMost(lits, count))
    }

    /// Requires at least `count` of `literals` to be true.
    fn add_at_least(&mut self, literals: Items<i32>, count: usize) -> PyResult<()> {
        self.queue_constraint(literals, |lits| Constraint::AtLeast(lits, count))
    }

    /// Requires exactly `count` of `literals` to be true.
    fn add_exactly(&mut self, literals: Items<i32>, count: usize) -> PyResult<()> {
        self.queue_constraint(literals, |lits| Constraint::Exactly(lits, count))
    }

    /// Returns whether the constraints and `assumptions` are satisfiable. Raises `TimeoutError` if that is undecided.
    #[pyo3(signature = (assumptions = Items(Vec::new())))]
    fn solve(&mut self, py: Python, assumptions: Items<i32>) -> PyResult<bool> {
        self.last_answer = Answer::default();
        let (assumptions, cancellation) = (self.declare_literals(assumptions)?, CancellationToken::default());
        let (constraints, variable_count) = (std::mem::take(&mut self.constraints), self.variable_count);
        let request = Request { constraints, variable_count, assumptions, cancellation: cancellation.clone() };
        self.requests.send(request).map_err(|_| InternalError::new_err("the solver panicked"))?;
        self.pending_count += 1;
        let mut answer = Ok(Answer::default());
        while self.pending_count > 0 {
            answer = self.answers.receive(py).inspect_err(|_| cancellation.cancel())?;
            self.pending_count -= 1;
        }
        self.last_answer = answer.map_err(to_exception)?;
        match self.last_answer {
            Answer { model: None, core: None } => Err(to_exception(Stop::Timeout)),
            Answer { ref model, .. } => Ok(model.is_some()),
        }
    }

    /// After a satisfiable call, the true literal of each variable; otherwise `None`.
    #[getter]
    fn model(&self) -> Option<Vec<i32>> {
        self.last_answer.model.clone()
    }

    /// After an unsatisfiable call, the assumptions of an unsat core; otherwise `None`.
    #[getter]
    fn core(&self) -> Option<Vec<i32>> {
        self.last_answer.core.clone()
    }
}
