//! The [`Propagator`] of a search without clause learning, whose heuristics read the clauses by index.

use std::ops::Deref;

use super::{Assignment, ClauseRef, FlatLists, LBool, Propagator};
use crate::Stop;
use crate::formula::{Cnf, Lit, Var};
use crate::limits::LimitPoller;

#[derive(Clone, Copy)]
enum Conflict {
    Clause(ClauseRef),
    /// An assigned literal was already false.
    Literal(Lit),
    /// The formula has an empty clause or two contradictory unit clauses.
    Empty,
}

/// A fixed formula under a partial assignment. It dereferences to the [`Assignment`].
#[derive(Clone)]
pub(crate) struct Trail {
    clauses: FlatLists<Lit>,
    propagator: Propagator,
    conflict: Option<Conflict>,
}

impl Deref for Trail {
    type Target = Assignment;

    #[inline]
    fn deref(&self) -> &Assignment {
        &self.propagator
    }
}

impl Trail {
    /// Assigns the unit clauses of `cnf` without propagating them.
    pub(crate) fn new(cnf: &Cnf, poller: &mut LimitPoller) -> Result<Self, Stop> {
        Self::from_clauses(FlatLists::from_cnf(cnf, poller)?, cnf.variable_count(), poller)
    }

    /// As [`Trail::new`], for clauses in which no variable occurs twice.
    pub(crate) fn from_clauses(
        clauses: FlatLists<Lit>,
        variable_count: usize,
        poller: &mut LimitPoller,
    ) -> Result<Self, Stop> {
        let mut propagator = Propagator::from_clauses(&clauses, variable_count, poller)?;
        propagator.assignment.add_false_literal();
        let conflict = propagator.is_unsat().then(|| {
            let mut units = clauses.iter().filter_map(|clause| clause.as_array().map(|&[unit]| unit));
            units.find(|&unit| propagator.value(unit) == LBool::False).map_or(Conflict::Empty, Conflict::Literal)
        });
        Ok(Self { clauses, propagator, conflict })
    }

    pub(crate) fn clauses(&self) -> &FlatLists<Lit> {
        &self.clauses
    }

    /// A constant false literal that does not occur in the formula, for padding short clauses.
    pub(crate) fn false_literal(&self) -> Lit {
        Lit::from_code(2 * self.variable_count())
    }

    /// The falsified clause, if there is a conflict.
    pub(crate) fn conflict_clause(&self) -> Option<&[Lit]> {
        Some(match self.conflict.as_ref()? {
            Conflict::Clause(clause) => self.propagator.clause(*clause),
            Conflict::Literal(lit) => std::slice::from_ref(lit),
            Conflict::Empty => &[],
        })
    }

    /// The clause by which propagation assigned `var`. It is empty if `var` was assigned directly.
    pub(crate) fn get_reason_clause(&self, var: Var) -> &[Lit] {
        self.reason(var).map_or(&[], |clause| self.propagator.clause(clause))
    }

    /// Assigns `lit` at the current decision level. If it is false, records a conflict.
    #[inline]
    pub(crate) fn assign(&mut self, lit: Lit) {
        match self.value(lit) {
            LBool::True => {}
            LBool::False => self.conflict = Some(Conflict::Literal(lit)),
            LBool::Undef => self.propagator.assign(lit, None),
        }
    }

    /// Starts a decision level with the unassigned `lit`. All earlier literals must have been propagated.
    pub(crate) fn decide(&mut self, lit: Lit) {
        debug_assert!(self.conflict.is_none());
        self.propagator.decide(lit);
    }

    /// Backtracks one decision level and returns its decision, or `None` at the root.
    pub(crate) fn undo_level(&mut self) -> Option<Lit> {
        let decision = self.decisions().next_back()?;
        self.truncate(self.get_level_end(self.decision_level() - 1));
        Some(decision)
    }

    /// Keeps the first `len` literals, which must have been propagated without conflict.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.propagator.assignment.truncate(len);
        self.conflict = None;
    }

    /// Runs unit propagation to a fixpoint. Returns false on a conflict.
    pub(crate) fn propagate(&mut self, poller: &mut LimitPoller) -> Result<bool, Stop> {
        if self.conflict.is_none() {
            self.conflict = self.propagator.propagate(poller)?.map(Conflict::Clause);
        }
        Ok(self.conflict.is_none())
    }

    /// The unsatisfied clauses, without their false literals.
    pub(crate) fn collect_residual_clauses(&self, poller: &mut LimitPoller) -> Result<FlatLists<Lit>, Stop> {
        let mut residual = FlatLists::default();
        for clause in self.clauses.iter() {
            poller.advance(clause.len() as u64)?;
            if !self.satisfies(clause) {
                residual.push(self.iter_unassigned(clause));
            }
        }
        Ok(residual)
    }
}
