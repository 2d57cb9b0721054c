//! A CDCL solver for many similar queries: does the current partial assignment extend to a model?
//!
//! The caller owns the decision levels that exist at a call, and the solver never backjumps below them. It keeps its
//! last model, the *witness*, and first tries to repair it: it decides only literals of clauses that the witness
//! falsifies once it agrees with the trail. Most queries therefore take time proportional to the difference between
//! two models, instead of the size of the formula.

use std::ops::Deref;

use super::SatResult;
use super::cdcl::Vsids;
use super::propagation::{Assignment, ClauseRef, ConflictAnalyzer, FlatLists, LBool, Propagator};
use crate::Stop;
use crate::formula::{Lit, Var};
use crate::job::EngineContext;
use crate::limits::LimitPoller;

/// After this many conflicts in one call, VSIDS replaces the repair of the witness.
const MAX_REPAIR_CONFLICTS: u64 = 8;
/// The first interval between restarts, which grows by a tenth each time, and MiniSat's decay of activity.
const RESTART_CONFLICTS: u64 = 50;
const VSIDS_DECAY: f64 = 0.95;
/// The interval between two reductions of the learned clauses is this many times the root of their number so far.
const REDUCTION_CONFLICTS: u64 = 1000;

/// A total assignment, with a lazy search for the clauses that it falsifies.
///
/// Binary clauses are not tracked: the witness changes only at a fixpoint of propagation, which keeps them satisfied.
struct Witness {
    values: Vec<bool>,
    long_clauses: FlatLists<Lit>,
    /// Each long clause is in `unchecked`, or in the list of one of its true literals.
    satisfied: Vec<Vec<u32>>,
    unchecked: Vec<u32>,
    /// The variables flipped since the witness was last a model.
    flipped: Vec<Var>,
    step_count: u64,
}

impl Witness {
    fn flip_variable(&mut self, var: Var) {
        self.unchecked.append(&mut self.satisfied[var.lit(self.values[var.index()]).code()]);
        self.values[var.index()] ^= true;
    }

    fn assign_literals(&mut self, lits: &[Lit]) {
        for lit in lits {
            if self.values[lit.var().index()] != lit.is_positive() {
                self.flip_variable(lit.var());
                self.flipped.push(lit.var());
            }
        }
    }

    fn find_falsified_clause(&mut self) -> Option<&[Lit]> {
        while let Some(&index) = self.unchecked.last() {
            self.step_count += 1;
            let is_true = |lit: &&Lit| self.values[lit.var().index()] == lit.is_positive();
            match self.long_clauses[index as usize].iter().find(is_true) {
                Some(lit) => self.satisfied[lit.code()].push(index),
                None => return Some(&self.long_clauses[index as usize]),
            }
            self.unchecked.pop();
        }
        None
    }
}

/// The solver. It dereferences to the current [`Assignment`].
pub(super) struct SatOracle {
    propagator: Propagator,
    analyzer: ConflictAnalyzer,
    vsids: Vsids,
    saved_phases: Vec<bool>,
    witness: Witness,
    has_witness: bool,
    /// The length of the prefix of the trail with which the witness is known to agree.
    agreeing_len: usize,
    /// For each variable, its recent occurrences in learned clauses.
    conflict_scores: Vec<f32>,
    conflict_count: u64,
    reduction_count: u64,
    next_reduction: u64,
    reduction_conflicts: u64,
    max_repair_conflicts: u64,
    pub poller: LimitPoller,
}

impl Deref for SatOracle {
    type Target = Assignment;

    #[inline]
    fn deref(&self) -> &Assignment {
        &self.propagator
    }
}

impl SatOracle {
    /// Loads `clauses`, each of which has at least two literals, on distinct variables.
    pub(super) fn new(clauses: &FlatLists<Lit>, variable_count: usize, context: &EngineContext) -> Result<Self, Stop> {
        let (mut poller, mut long_clauses) = (context.limits.new_poller(), FlatLists::default());
        clauses.iter().filter(|clause| clause.len() > 2).for_each(|clause| long_clauses.push(clause.iter().copied()));
        let witness = Witness {
            values: vec![false; variable_count],
            satisfied: vec![Vec::new(); 2 * variable_count],
            unchecked: (0..long_clauses.len() as u32).collect(),
            long_clauses,
            flipped: Vec::new(),
            step_count: 0,
        };
        Ok(Self {
            propagator: Propagator::from_clauses(clauses, variable_count, &mut poller)?,
            analyzer: ConflictAnalyzer::default(),
            vsids: Vsids::new(variable_count),
            saved_phases: vec![false; variable_count],
            witness,
            has_witness: false,
            agreeing_len: 0,
            conflict_scores: vec![0.0; variable_count],
            conflict_count: 0,
            reduction_count: 0,
            next_reduction: context.threshold(REDUCTION_CONFLICTS),
            reduction_conflicts: context.threshold(REDUCTION_CONFLICTS),
            max_repair_conflicts: context.threshold(MAX_REPAIR_CONFLICTS),
            poller,
        })
    }

    /// A deterministic measure of the time so far. A step takes about 10 ns.
    pub(super) fn step_count(&self) -> u64 {
        self.propagator.step_count() + self.witness.step_count
    }

    pub(super) fn conflict_count(&self) -> u64 {
        self.conflict_count
    }

    /// The literal of `var` in the last model.
    pub(super) fn get_witness_literal(&self, var: Var) -> Lit {
        var.lit(self.witness.values[var.index()])
    }

    /// The number of learned clauses that contained `var`, as reduced by [`SatOracle::halve_conflict_scores`].
    pub(super) fn get_conflict_score(&self, var: Var) -> f32 {
        self.conflict_scores[var.index()]
    }

    pub(super) fn halve_conflict_scores(&mut self) {
        self.conflict_scores.iter_mut().for_each(|score| *score = (*score / 2.0).max(f32::EPSILON));
    }

    /// Starts a decision level with the unassigned `lit`, and propagates. Returns the falsified clause, if any.
    pub(super) fn decide(&mut self, lit: Lit) -> Result<Option<ClauseRef>, Stop> {
        self.propagator.decide(lit);
        self.propagator.propagate(&mut self.poller)
    }

    /// The number of literals that deciding `lit` would assign, or `None` if that leads to a conflict.
    pub(super) fn probe_literal(&mut self, lit: Lit) -> Result<Option<usize>, Stop> {
        let (level, trail_len) = (self.decision_level(), self.lits().len());
        let implied_count = self.decide(lit)?.is_none().then(|| self.lits().len() - trail_len);
        self.propagator.backtrack(level);
        Ok(implied_count)
    }

    /// Makes `lit` true, at a new level if it is unassigned. Returns false if propagation refutes it.
    pub(super) fn assume(&mut self, lit: Lit) -> Result<bool, Stop> {
        match self.value(lit) {
            LBool::Undef => Ok(self.decide(lit)?.is_none()),
            value => Ok(value == LBool::True),
        }
    }

    /// Assigns the unassigned `lit` at level 0. Every model must satisfy it, and a witness must exist.
    pub(super) fn add_implied_unit(&mut self, lit: Lit) -> Result<(), Stop> {
        self.propagator.assign(lit, None);
        self.propagator.propagate(&mut self.poller).map(drop)
    }

    pub(super) fn backtrack(&mut self, level: usize) {
        let end = self.get_level_end(level);
        for &lit in &self.propagator.lits()[end..] {
            self.saved_phases[lit.var().index()] = lit.is_positive();
            self.vsids.insert(lit.var());
        }
        self.agreeing_len = self.agreeing_len.min(end);
        self.propagator.backtrack(level);
    }

    /// Stores the first-UIP clause of `conflict`.
    pub(super) fn learn_clause(&mut self, conflict: ClauseRef) -> Result<ClauseRef, Stop> {
        self.conflict_count += 1;
        self.analyzer.analyze(&mut self.propagator, conflict);
        self.witness.step_count += 2 * self.analyzer.variables.len() as u64;
        self.vsids.bump_variables(&self.analyzer.variables, VSIDS_DECAY);
        self.analyzer.clause.iter().for_each(|lit| self.conflict_scores[lit.var().index()] += 1.0);
        self.propagator.add_learned_clause(&self.analyzer.clause, self.analyzer.glue)
    }

    /// Decides whether the current, conflict-free assignment extends to a model, until the step count is `step_limit`.
    ///
    /// The decision level is unchanged, but may have gained implied literals. After `Unsat` the caller must undo it.
    /// After any other result than `Sat`, the witness is that of before the call.
    pub(super) fn solve(&mut self, step_limit: u64) -> Result<SatResult, Stop> {
        let (base_level, agreeing_len) = (self.decision_level(), self.agreeing_len);
        let result = self.search(base_level, step_limit)?;
        self.backtrack(base_level);
        if result == SatResult::Sat(()) {
            self.has_witness = true;
            self.witness.flipped.clear();
        } else {
            while let Some(var) = self.witness.flipped.pop() {
                self.witness.flip_variable(var);
            }
            self.agreeing_len = agreeing_len;
        }
        Ok(result)
    }

    fn search(&mut self, base_level: usize, step_limit: u64) -> Result<SatResult, Stop> {
        let repair_end = self.conflict_count + if self.has_witness { self.max_repair_conflicts } else { 0 };
        let (start_count, mut next_restart) = (self.conflict_count, self.conflict_count + RESTART_CONFLICTS);
        loop {
            if let Some(conflict) = self.propagator.propagate(&mut self.poller)? {
                if self.decision_level() == 0 {
                    return Ok(SatResult::Unsat);
                }
                let learned = self.learn_clause(conflict)?;
                if self.decision_level() == base_level {
                    return Ok(SatResult::Unsat);
                }
                self.backtrack(self.analyzer.backjump_level.max(base_level));
                self.propagator.assign(self.analyzer.clause[0], Some(learned));
                continue;
            }
            if self.conflict_count > self.next_reduction {
                self.propagator.reduce_learned_clauses(|_| Ok(()))?;
                self.reduction_count += 1;
                self.next_reduction = self.conflict_count + self.reduction_conflicts * self.reduction_count.isqrt();
            }
            if self.conflict_count >= next_restart {
                next_restart = self.conflict_count + RESTART_CONFLICTS + (self.conflict_count - start_count) / 10;
                self.backtrack(base_level);
                if self.step_count() >= step_limit {
                    return Ok(SatResult::Unknown);
                }
            }
            let is_repairing = self.conflict_count < repair_end;
            match if is_repairing { self.pick_repairing_literal() } else { self.pick_active_literal() } {
                Some(lit) => self.propagator.decide(lit),
                None => {
                    self.update_witness();
                    return Ok(SatResult::Sat(()));
                }
            }
        }
    }

    fn update_witness(&mut self) {
        self.witness.assign_literals(&self.propagator.lits()[self.agreeing_len..]);
        self.agreeing_len = self.lits().len();
    }

    /// The most active unassigned literal of a clause that the updated witness falsifies.
    fn pick_repairing_literal(&mut self) -> Option<Lit> {
        self.update_witness();
        let unassigned = self.propagator.iter_unassigned(self.witness.find_falsified_clause()?);
        let selected = unassigned.max_by(|a, b| self.vsids.activity(a.var()).total_cmp(&self.vsids.activity(b.var())));
        Some(selected.expect("propagation leaves two unassigned literals in an unsatisfied clause"))
    }

    fn pick_active_literal(&mut self) -> Option<Lit> {
        let var = self.vsids.find_most_active(|var| self.propagator.is_unassigned(var))?;
        self.witness.step_count += 4;
        Some(var.lit(self.saved_phases[var.index()]))
    }
}
