//! A CaDiCaL instance on a thread of its own, which follows the hard calls of the primary instance.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use super::exchange::{Exchange, SharingSolver};
use crate::formula::{ClauseSink, Cnf, Lit, Model};
use crate::job::EngineContext;
use crate::limits::{Limits, lock};
use crate::sat::cadical::Cadical;
use crate::sat::{SatResult, Solver};
use crate::{Settings, Stop};

/// CaDiCaL's options for successive workers. Its stable mode suits satisfiable formulas, and the other mode the rest.
const CONFIGURATIONS: [&[(&str, i32)]; 6] = [
    &[("stabilizeonly", 1), ("phase", 0)],
    &[("stabilize", 0), ("walk", 0)],
    &[("stabilizeonly", 1), ("elim", 0), ("target", 2)],
    &[("stabilize", 0), ("phase", 0), ("reverse", 1), ("restartint", 50)],
    &[("shuffle", 1), ("shufflerandom", 1), ("target", 2)],
    &[("stabilizeonly", 1), ("reverse", 1), ("scorefactor", 990), ("chrono", 0)],
];
/// The stack size of a worker: that of the main thread on Linux.
const STACK_BYTES: usize = 8 << 20;

pub(super) enum Answer {
    Model(Model),
    Core(Vec<Lit>),
}

/// A solve call, with the changes since the previous one.
pub(super) struct Call {
    clauses: Cnf,
    phases: Vec<Lit>,
    assumptions: Vec<Lit>,
    /// A child of the caller's limits, which the first worker with an answer cancels.
    pub primary_limits: Limits,
    /// They have no parent, because a check of the caller's limits may suspend the caller's thread.
    worker_limits: Limits,
    answer: Mutex<Option<Answer>>,
}

impl Call {
    pub(super) fn new(clauses: Cnf, phases: Vec<Lit>, assumptions: &[Lit], limits: &Limits) -> Self {
        let (primary_limits, worker_limits) = (limits.new_child(), Limits::default());
        Self { clauses, phases, assumptions: assumptions.to_vec(), primary_limits, worker_limits, answer: None.into() }
    }

    pub(super) fn cancel_workers(&self) {
        self.worker_limits.cancel();
    }

    pub(super) fn take_answer(&self) -> Option<Answer> {
        lock(&self.answer).take()
    }
}

/// Dropping it ends and joins the thread.
pub(super) struct Worker {
    /// `None` wakes the thread to end it.
    calls: Sender<Option<Arc<Call>>>,
    /// Canceled to interrupt the loading of clauses.
    lifetime: Limits,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    /// Returns `None` if the system refuses a thread.
    pub(super) fn spawn(index: usize, context: &EngineContext, exchange: Arc<Exchange>) -> Option<Self> {
        let ((calls, receiver), lifetime) = (channel(), Limits::default());
        let settings =
            Settings { seed: context.settings.seed.wrapping_add(1 + index as u64), ..(*context.settings).clone() };
        let context = EngineContext { settings: settings.into(), limits: lifetime.clone(), ..context.clone() };
        let body = move || {
            let solver = Cadical::new(&context, CONFIGURATIONS[index % CONFIGURATIONS.len()]);
            // The only error is the cancellation of `lifetime`.
            _ = serve_calls(&mut SharingSolver::new(solver, exchange), &receiver, &context.limits);
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(body).ok()?;
        Some(Self { calls, lifetime, thread: Some(thread) })
    }

    pub(super) fn submit(&self, call: Arc<Call>) {
        // The thread has ended only if it panicked, which `drop` reports.
        _ = self.calls.send(Some(call));
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.lifetime.cancel();
        _ = self.calls.send(None);
        if let Some(Err(panic)) = self.thread.take().map(JoinHandle::join)
            && !std::thread::panicking()
        {
            std::panic::resume_unwind(panic);
        }
    }
}

fn serve_calls(
    instance: &mut SharingSolver,
    calls: &Receiver<Option<Arc<Call>>>,
    lifetime: &Limits,
) -> Result<(), Stop> {
    let mut poller = lifetime.new_poller();
    while let Ok(Some(call)) = calls.recv() {
        call.clauses
            .clauses()
            .try_for_each(|clause| poller.tick().and_then(|()| instance.solver.add_clause(clause)))?;
        call.phases.iter().for_each(|&lit| instance.solver.set_phase(lit));
        instance.solver.set_limits(&call.worker_limits);
        let answer = match instance.solve_in_rounds(&call.assumptions, None) {
            Ok(SatResult::Sat(())) => Answer::Model(instance.solver.get_model(call.clauses.variable_count())),
            Ok(SatResult::Unsat) => Answer::Core(instance.solver.get_core(&call.assumptions)?),
            Ok(SatResult::Unknown) | Err(_) => continue,
        };
        lock(&call.answer).get_or_insert(answer);
        call.cancel_workers();
        call.primary_limits.cancel();
    }
    Ok(())
}
