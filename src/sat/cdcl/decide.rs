//! The choice of the next decision: an assumption, else one of the user's decisions, else the heuristic's choice.

use super::Cdcl;
use crate::Stop;
use crate::formula::{Lit, Var};
use crate::job::Branching;
use crate::limits::LimitPoller;
use crate::sat::dpll::branching::{Brancher, Cursor, find_fixed_decision};
use crate::sat::propagation::{Assignment, ClauseKind, FlatLists, LBool, Propagator};

pub(super) enum Decision {
    Assign(Lit),
    /// The earlier assumptions imply the negation of this one.
    FalseAssumption(Lit),
    AllAssigned,
}

/// The literals that hold for one call. They are the first decisions.
#[derive(Default)]
pub(super) struct Assumptions {
    lits: Vec<Lit>,
    /// The assumptions before this index are true.
    next_index: usize,
    /// For each decision level of an assumption, its index.
    decided_indices: Vec<usize>,
}

impl Assumptions {
    pub(super) fn new(lits: &[Lit]) -> Self {
        Self { lits: lits.to_vec(), ..Self::default() }
    }

    fn pick_decision(&mut self, assignment: &Assignment) -> Option<Decision> {
        self.next_index += self.lits[self.next_index..].iter().take_while(|&&lit| assignment.satisfies(&[lit])).count();
        let lit = *self.lits.get(self.next_index)?;
        if assignment.value(lit) == LBool::False {
            return Some(Decision::FalseAssumption(lit));
        }
        self.decided_indices.push(self.next_index);
        Some(Decision::Assign(lit))
    }

    pub(super) fn backtrack(&mut self, level: usize) {
        self.next_index = self.decided_indices.get(level).copied().unwrap_or(self.next_index);
        self.decided_indices.truncate(level);
    }
}

/// One of the heuristics of `dpll`, which score the original clauses.
pub(super) struct ClauseBrancher {
    clauses: FlatLists<Lit>,
    brancher: Brancher,
    /// The brancher's cursor before each of its decisions, with the decision level at that time.
    cursors: Vec<(usize, Cursor)>,
}

impl ClauseBrancher {
    fn new(heuristic: Branching, propagator: &Propagator) -> Self {
        let mut clauses = FlatLists::default();
        for clause in propagator.arena().iter_kind(ClauseKind::Original) {
            clauses.push(propagator.clause(clause).iter().copied());
        }
        let brancher = Brancher::new(Some(heuristic), &clauses, propagator.variable_count());
        Self { clauses, brancher, cursors: Vec::new() }
    }

    fn select_literal(&mut self, assignment: &Assignment, poller: &mut LimitPoller) -> Result<Option<Lit>, Stop> {
        self.cursors.push((assignment.decision_level(), self.brancher.cursor));
        self.brancher.select_literal(&self.clauses, assignment, |_| true, poller)
    }

    pub(super) fn backtrack(&mut self, level: usize) {
        while let Some((_, cursor)) = self.cursors.pop_if(|(cursor_level, _)| *cursor_level >= level) {
            self.brancher.cursor = cursor;
        }
    }
}

impl Cdcl {
    pub(super) fn pick_decision(&mut self) -> Result<Decision, Stop> {
        if let Some(decision) = self.assumptions.pick_decision(&self.propagator) {
            return Ok(decision);
        }
        let lit = match find_fixed_decision(&self.context, &self.propagator) {
            Some(lit) => Some(lit),
            None => self.pick_branch_literal()?,
        };
        self.counters.decisions += u64::from(lit.is_some());
        Ok(lit.map_or(Decision::AllAssigned, Decision::Assign))
    }

    /// The heuristic's variable, with its preferred phase if it has one.
    fn pick_branch_literal(&mut self) -> Result<Option<Lit>, Stop> {
        let mut lit = None;
        if self.techniques.branching != Branching::Vsids {
            let create_brancher = || ClauseBrancher::new(self.techniques.branching, &self.propagator);
            let brancher = self.clause_brancher.get_or_insert_with(create_brancher);
            lit = brancher.select_literal(&self.propagator, &mut self.poller)?;
        }
        let lit = lit.or_else(|| self.find_most_active().map(|var| var.lit(false)));
        Ok(lit.map(|lit| self.phases.get_literal(lit.var(), self.restart_policy.mode()).unwrap_or(lit)))
    }

    fn find_most_active(&mut self) -> Option<Var> {
        self.vsids.find_most_active(|var| self.propagator.is_unassigned(var) && !self.eliminated.is_eliminated(var))
    }

    /// The number of decisions that the search would repeat after a restart (van der Tak, Ramos and Heule, 2011).
    pub(super) fn count_reusable_levels(&mut self) -> usize {
        let assumption_count = self.assumptions.decided_indices.len();
        let is_predictable = self.techniques.branching == Branching::Vsids && self.techniques.phase_saving;
        let Some(next) = self.find_most_active().filter(|_| is_predictable && self.context.trace().is_none()) else {
            return assumption_count;
        };
        let is_repeated = |decision: &Lit| self.vsids.activity(decision.var()) > self.vsids.activity(next);
        assumption_count + self.propagator.decisions().skip(assumption_count).take_while(is_repeated).count()
    }
}
