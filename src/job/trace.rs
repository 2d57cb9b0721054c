//! A record of a search's steps.

use std::sync::Mutex;

use crate::formula::{Atom, Lit, Variables};
use crate::limits::lock;
use crate::{Stop, Value};

/// One event in a search. A choice or a decision opens a level, counted from 1.
#[derive(Clone, Debug)]
pub enum TraceEvent {
    /// A SAT engine starts on a new formula. The variable table names the literals of the following events.
    Formula(Variables),
    /// The backtracker makes a choice.
    Choose(Atom),
    /// The backtracker rejects a choice, for this reason. No level opens.
    Reject(Atom, String),
    /// The subtree of the current node has no solution, or no better one, for this reason.
    DeadEnd(String),
    /// A SAT engine decides a literal.
    Decide(Lit),
    /// A literal is implied, without a known reason clause: a root-level unit, a flipped decision, or a library's
    /// propagation.
    Propagate(Lit),
    /// Unit propagation assigns a literal.
    PropagateWithReason {
        /// The literal that became true.
        lit: Lit,
        /// The clause that became unit, including `lit`.
        reason: Vec<Lit>,
    },
    /// A literal is set because its negation is in no unsatisfied clause.
    Pure(Lit),
    /// A clause is false. Its literals are given if the engine knows them.
    Conflict(Vec<Lit>),
    /// CDCL learns a clause. The following [`TraceEvent::Backtrack`] is its backjump.
    Learn(Vec<Lit>),
    /// CDCL restarts. A [`TraceEvent::Backtrack`] follows.
    Restart,
    /// Every level above this one is undone.
    Backtrack(usize),
    /// A local search's true variables, before its first flip and after flips that are not recorded.
    Assignment(Vec<Lit>),
    /// A local search flips a variable so that `lit` holds. With none, it has just started.
    Flip {
        /// The literal that became true.
        lit: Option<Lit>,
        /// The flips so far.
        flips: u64,
        /// The clauses that are now false.
        unsatisfied: usize,
    },
    /// A solution was verified, with its value if there is an objective.
    Solution(Option<Value>),
}

/// Collects events, and cancels the search when its capacity is reached.
#[derive(Debug)]
pub struct Trace {
    steps: Mutex<Vec<TraceEvent>>,
    capacity: usize,
    /// Whether the backtracker also explores below the choices that it would reject.
    pub unpruned: bool,
}

impl Trace {
    /// An empty trace for at most `capacity` events.
    pub fn new(capacity: usize, unpruned: bool) -> Self {
        Self { steps: Mutex::default(), capacity, unpruned }
    }

    /// Appends an event, or cancels the search if the trace is full.
    pub fn record(&self, event: TraceEvent) -> Result<(), Stop> {
        let mut steps = lock(&self.steps);
        if steps.len() >= self.capacity {
            return Err(Stop::Canceled);
        }
        steps.push(event);
        Ok(())
    }

    /// Whether the capacity is reached.
    pub fn is_full(&self) -> bool {
        lock(&self.steps).len() >= self.capacity
    }

    /// The events so far.
    pub fn steps(&self) -> Vec<TraceEvent> {
        lock(&self.steps).clone()
    }
}
