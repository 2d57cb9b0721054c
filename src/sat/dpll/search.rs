//! The Davis-Putnam-Logemann-Loveland search (CACM 1962): unit propagation, pure literal elimination, decisions and
//! chronological backtracking.
//!
//! When a decision is refuted, its negation is implied by the earlier decisions and is assigned at their level. The
//! trail alone therefore represents the remaining search space, and there is no recursion.

use super::branching::{Brancher, Cursor, find_fixed_decision};
use super::pure::PureLiterals;
use crate::Stop;
use crate::formula::{Cnf, Lit, Model, Var};
use crate::job::{Branching, Engine, EngineContext, TraceEvent};
use crate::limits::LimitPoller;
use crate::sat::propagation::{DratWriter, SearchCounters, Trail, new_variable_mask};

pub(super) struct Search<'a> {
    context: &'a EngineContext,
    poller: LimitPoller,
    counters: SearchCounters,
    trail: Trail,
    brancher: Brancher,
    /// The brancher's cursor at each decision.
    cursors: Vec<Cursor>,
    /// `None` if every variable is projected.
    pure: Option<PureLiterals>,
    /// The variables that distinguish models. They are decided before all others.
    projection: &'a [Var],
    is_projected: Vec<bool>,
    proof: Option<DratWriter<'a>>,
    /// The number of trail literals that the trace has recorded.
    traced_len: usize,
}

impl<'a> Search<'a> {
    /// A search for one model or, with a `projection`, for one model of each assignment to those variables.
    pub(super) fn new(
        cnf: &Cnf,
        projection: Option<&'a [Var]>,
        cube: &'a [Lit],
        context: &'a EngineContext,
    ) -> Result<Self, Stop> {
        if context.settings.engine == Engine::Dpll
            && context.settings.engine_options.branching == Some(Branching::Vsids)
        {
            return Err(Stop::usage("vsids scores variables by conflict analysis, which dpll lacks")
                .with_hint("engine", "cdcl"));
        }
        let mut poller = context.limits.new_poller();
        let mut trail = Trail::new(cnf, &mut poller)?;
        let unit_count = trail.lits().len();
        if let Some(trace) = context.trace() {
            trail
                .lits()
                .iter()
                .try_for_each(|&lit| trace.record(TraceEvent::PropagateWithReason { lit, reason: vec![lit] }))?;
        }
        cube.iter().for_each(|&lit| trail.assign(lit));
        let is_projected = new_variable_mask(projection.unwrap_or_default().iter().copied(), cnf.variable_count());
        Ok(Self {
            context,
            counters: SearchCounters::new(context),
            brancher: Brancher::new(context.settings.engine_options.branching, trail.clauses(), cnf.variable_count()),
            cursors: Vec::new(),
            pure: is_projected.contains(&false).then(|| PureLiterals::new(&trail, &mut poller)).transpose()?,
            is_projected,
            projection: projection.unwrap_or_default(),
            proof: context.proof().filter(|_| projection.is_none()).map(|proof| DratWriter::new(proof, cube)),
            traced_len: unit_count,
            trail,
            poller,
        })
    }

    /// Continues the search. Returns the next model, or `None` if the search space is exhausted.
    pub(super) fn find_next_model(&mut self) -> Result<Option<Model>, Stop> {
        loop {
            let is_consistent = self.trail.propagate(&mut self.poller)?;
            self.trace_assignments(TraceEvent::Propagate)?;
            if !is_consistent {
                self.counters.conflicts += 1;
                self.record_event(|trail| TraceEvent::Conflict(trail.conflict_clause().unwrap_or_default().to_vec()))?;
                if let Some(proof) = &mut self.proof {
                    proof.add_conflict_lemma(&self.trail)?;
                }
                if !self.flip_last_decision()? {
                    return Ok(None);
                }
                continue;
            }
            // The user's decisions take precedence over pure literals.
            if let Some(pure) = &mut self.pure
                && find_fixed_decision(self.context, &self.trail).is_none()
            {
                pure.assign_pure_literals(&mut self.trail, &self.is_projected, &mut self.poller)?;
                self.trace_assignments(TraceEvent::Pure)?;
            }
            let Some(decision) = self.pick_branch_literal()? else { return Ok(Some(self.trail.to_model())) };
            self.counters.decisions += 1;
            self.cursors.push(self.brancher.cursor);
            self.trail.decide(decision);
            self.trace_assignments(TraceEvent::Decide)?;
        }
    }

    /// Backtracks from the last model to a branch that differs on a projected variable. Returns false if none remains.
    pub(super) fn skip_model(&mut self) -> Result<bool, Stop> {
        while self.trail.decisions().next_back().is_some_and(|lit| !self.is_projected[lit.var().index()]) {
            self.backtrack();
        }
        self.flip_last_decision()
    }

    /// The next decision, or `None` if every clause is satisfied and every projected variable is assigned.
    fn pick_branch_literal(&mut self) -> Result<Option<Lit>, Stop> {
        let unassigned = self.brancher.find_unassigned(self.projection, &self.trail);
        let is_permitted = |lit: &Lit| unassigned.is_none() || self.is_projected[lit.var().index()];
        if let Some(lit) = find_fixed_decision(self.context, &self.trail).filter(is_permitted) {
            return Ok(Some(lit));
        }
        let Some(unassigned) = unassigned else {
            return self.brancher.select_literal(self.trail.clauses(), &self.trail, |_| true, &mut self.poller);
        };
        let best = self.brancher.select_literal(
            self.trail.clauses(),
            &self.trail,
            |var| self.is_projected[var.index()],
            &mut self.poller,
        )?;
        Ok(best.or(Some(unassigned.lit(true))))
    }

    /// Replaces the last decision by its negation. Returns false at the root.
    fn flip_last_decision(&mut self) -> Result<bool, Stop> {
        let Some(decision) = self.backtrack() else { return Ok(false) };
        self.record_event(|trail| TraceEvent::Backtrack(trail.decision_level()))?;
        self.trail.assign(!decision);
        Ok(true)
    }

    fn backtrack(&mut self) -> Option<Lit> {
        self.brancher.cursor = self.cursors.pop()?;
        let decision = self.trail.undo_level();
        self.traced_len = self.trail.lits().len();
        if let Some(pure) = &mut self.pure {
            pure.backtrack(&self.trail);
        }
        decision
    }

    fn record_event(&self, to_event: impl FnOnce(&Trail) -> TraceEvent) -> Result<(), Stop> {
        self.context.trace().map_or(Ok(()), |trace| trace.record(to_event(&self.trail)))
    }

    /// Records an event for each literal that was assigned since the last call.
    fn trace_assignments(&mut self, to_event: fn(Lit) -> TraceEvent) -> Result<(), Stop> {
        let assigned = &self.trail.lits()[self.traced_len..];
        self.traced_len += assigned.len();
        let Some(trace) = self.context.trace() else { return Ok(()) };
        assigned.iter().try_for_each(|&lit| {
            trace.record(match self.trail.get_reason_clause(lit.var()) {
                [] => to_event(lit),
                reason => TraceEvent::PropagateWithReason { lit, reason: reason.to_vec() },
            })
        })
    }
}
