//! Differently configured CaDiCaL instances that race on each call and share short clauses (Hamadi, Jabbour and Sais,
//! "ManySAT", JSAT 2009).
//!
//! The primary instance runs on the caller's thread, and decides easy calls alone. The others have threads of their own,
//! which start with the first hard call. Only the primary checks the caller's limits, and it then cancels the others.

mod exchange;
mod worker;

use std::sync::Arc;

use exchange::{Exchange, SharingSolver};
use worker::{Answer, Call, Worker};

use super::Cadical;
use crate::Stop;
use crate::formula::{ClauseSink, Cnf, FormulaSize, Lit, Model};
use crate::job::EngineContext;
use crate::limits::Limits;
use crate::sat::{SatResult, Solver, check_solver_memory};

/// The conflicts of a call before the other instances join: some tens of milliseconds, which amortize waking them.
const SOLO_CONFLICTS: u32 = 1000;
/// More instances would add little but memory traffic.
const MAX_INSTANCES: usize = 32;
/// The memory of an instance with its learned clauses, as a multiple of that of the formula.
const MEMORY_FACTOR: usize = 3;

/// A solver for all threads of `context`. The primary instance has CaDiCaL's `options`. A proof or a trace describes
/// one search, and so gets one instance.
pub(crate) fn create_solver(context: &EngineContext, options: &[(&str, i32)]) -> Box<dyn Solver> {
    let primary = Cadical::new(context, options);
    if context.threads < 2 || context.proof().is_some() || context.trace().is_some() {
        return Box::new(primary);
    }
    let exchange = Arc::new(Exchange::default());
    Box::new(ParallelSolver {
        context: context.clone(),
        primary: SharingSolver::new(primary, exchange.clone()),
        exchange,
        workers: None,
        new_clauses: Cnf::new(0),
        new_phases: Vec::new(),
        max_conflicts: None,
        has_decision_limit: false,
        worker_answer: None,
    })
}

struct ParallelSolver {
    context: EngineContext,
    primary: SharingSolver,
    exchange: Arc<Exchange>,
    /// `None` until the first hard call.
    workers: Option<Vec<Worker>>,
    /// The changes that the workers have yet to receive.
    new_clauses: Cnf,
    new_phases: Vec<Lit>,
    max_conflicts: Option<u32>,
    has_decision_limit: bool,
    /// The answer of the last call, unless the primary instance gave it.
    worker_answer: Option<Answer>,
}

impl ParallelSolver {
    /// Starts as many workers as there are threads and memory for.
    fn spawn_workers(&self) -> Vec<Worker> {
        let size = self.new_clauses.size();
        let has_memory = |&index: &usize| {
            let factor = MEMORY_FACTOR * (index + 2);
            let [clauses, literals] = [size.clauses, size.literals].map(|count| count * factor as u64);
            check_solver_memory(
                FormulaSize { variables: size.variables * factor, clauses, literals },
                &self.context.limits,
            )
            .is_ok()
        };
        let indices = (0..self.context.threads.min(MAX_INSTANCES) - 1).take_while(has_memory);
        indices.map_while(|index| Worker::spawn(index, &self.context, self.exchange.clone())).collect()
    }

    fn solve_in_parallel(&mut self, assumptions: &[Lit], max_conflicts: Option<u32>) -> Result<SatResult, Stop> {
        let workers = self.workers.take().unwrap_or_else(|| self.spawn_workers());
        let workers = self.workers.insert(workers);
        let no_clauses = Cnf::new(self.new_clauses.variable_count());
        let clauses = std::mem::replace(&mut self.new_clauses, no_clauses);
        let call =
            Arc::new(Call::new(clauses, std::mem::take(&mut self.new_phases), assumptions, &self.context.limits));
        workers.iter().for_each(|worker| worker.submit(call.clone()));
        self.primary.solver.set_limits(&call.primary_limits);
        let result = self.primary.solve_in_rounds(assumptions, max_conflicts);
        call.cancel_workers();
        self.primary.solver.set_limits(&self.context.limits);
        match (result, call.take_answer()) {
            (Err(Stop::Canceled) | Ok(SatResult::Unknown), Some(answer)) => {
                Ok(if let Answer::Model(_) = self.worker_answer.insert(answer) {
                    SatResult::Sat(())
                } else {
                    SatResult::Unsat
                })
            }
            (result, _) => result,
        }
    }
}

impl ClauseSink for ParallelSolver {
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self.new_clauses.add_clause(lits)?;
        self.primary.solver.add_clause(lits)
    }
}

impl Solver for ParallelSolver {
    fn reserve_variables(&mut self, variable_count: usize) {
        self.new_clauses.reserve_variables(variable_count);
    }

    fn solve(&mut self, assumptions: &[Lit]) -> Result<SatResult, Stop> {
        self.worker_answer = None;
        assumptions.iter().for_each(|lit| self.new_clauses.reserve_variables(lit.var().index() + 1));
        let (max_conflicts, solo_conflicts) = (self.max_conflicts.take(), self.context.threshold(SOLO_CONFLICTS));
        let is_solo =
            std::mem::take(&mut self.has_decision_limit) || max_conflicts.is_some_and(|max| max <= solo_conflicts);
        if let Some(limit) = if is_solo { max_conflicts } else { Some(solo_conflicts) } {
            self.primary.solver.limit_conflicts(limit);
        }
        match self.primary.solver.solve(assumptions)? {
            SatResult::Unknown if !is_solo => {
                self.solve_in_parallel(assumptions, max_conflicts.map(|max| max - solo_conflicts))
            }
            result => Ok(result),
        }
    }

    fn get_model(&mut self, variable_count: usize) -> Model {
        match &self.worker_answer {
            Some(Answer::Model(model)) => model.resized(variable_count),
            _ => self.primary.solver.get_model(variable_count),
        }
    }

    fn get_core(&mut self, assumptions: &[Lit]) -> Result<Vec<Lit>, Stop> {
        match &self.worker_answer {
            Some(Answer::Core(core)) => Ok(core.clone()),
            _ => self.primary.solver.get_core(assumptions),
        }
    }

    fn set_limits(&mut self, limits: &Limits) {
        self.context.limits = limits.clone();
        self.primary.solver.set_limits(limits);
    }

    fn limit_conflicts(&mut self, max_conflicts: u32) {
        self.max_conflicts = Some(max_conflicts);
    }

    fn limit_decisions(&mut self, max_decisions: u32) {
        self.has_decision_limit = true;
        self.primary.solver.limit_decisions(max_decisions);
    }

    fn set_phase(&mut self, lit: Lit) {
        // Only the last phase of a variable matters, so the backlog of many easy calls need not grow.
        if self.new_phases.len() > 2 * self.new_clauses.variable_count() {
            self.new_phases.reverse();
            self.new_phases.sort_by_key(|lit| lit.var());
            self.new_phases.dedup_by_key(|lit| lit.var());
        }
        self.new_phases.push(lit);
        self.primary.solver.set_phase(lit);
    }
}
