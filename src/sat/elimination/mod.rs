//! Bounded variable elimination (Eén and Biere, SAT 2005).
//!
//! A variable is replaced by the resolvents of its clauses if that does not enlarge the formula. The result is
//! equivalent to the formula with the eliminated variables existentially quantified, so it has the same projected
//! models, and a clause that was learned on the remaining variables stays valid.

mod database;
mod stack;
mod subsumption;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use database::ClauseDatabase;
pub(crate) use stack::EliminationStack;

use super::propagation::{ClauseRef, FlatLists, LBool};
use crate::Stop;
use crate::formula::{Lit, Var};
use crate::job::Proof;
use crate::limits::LimitPoller;

/// A variable is kept if a resolvent would be longer than this, as in Kissat.
const MAX_RESOLVENT_LITERALS: usize = 100;
/// A variable is kept if it has more pairs of clauses to resolve.
const MAX_CLAUSE_PAIRS: u64 = 20_000;
/// The effort of one call is limited to this many steps per literal of the formula, plus [`MIN_STEPS`].
const STEPS_PER_LITERAL: u64 = 60;
const MIN_STEPS: u64 = 20_000_000;

/// Simplifies `clauses` by unit propagation, subsumption, self-subsuming resolution and variable elimination.
///
/// No variable may occur twice in a clause, and `is_frozen` has one entry for each variable. An elimination may add
/// `max_growth` more clauses than it removes. The result has a unit clause for each fixed variable, or is the empty
/// clause. `stack` receives the removed clauses only if the call succeeds.
pub(crate) fn eliminate_variables(
    clauses: &FlatLists<Lit>,
    is_frozen: &[bool],
    max_growth: usize,
    stack: &mut EliminationStack,
    proof: Option<&Proof>,
    poller: &mut LimitPoller,
) -> Result<FlatLists<Lit>, Stop> {
    let max_steps = MIN_STEPS + STEPS_PER_LITERAL * clauses.items.len() as u64;
    let mut eliminator = Eliminator {
        database: ClauseDatabase::new(clauses, is_frozen.len(), max_steps, proof, poller)?,
        max_growth,
        stack: EliminationStack::default(),
        resolvents: FlatLists::default(),
    };
    eliminator.database.subsume_with_new_clauses()?;
    while eliminator.run_round(is_frozen)? {}
    stack.append(eliminator.stack);
    Ok(eliminator.database.into_clauses())
}

struct Eliminator<'a> {
    database: ClauseDatabase<'a>,
    max_growth: usize,
    stack: EliminationStack,
    resolvents: FlatLists<Lit>,
}

/// The clauses that contain one literal of the pivot variable. The first `gate_count` belong to its definition.
struct PivotClauses {
    lit: Lit,
    clauses: Vec<ClauseRef>,
    gate_count: usize,
}

impl Eliminator<'_> {
    /// Tries the variables that lost a clause since the last round, the cheapest first. Returns false if there are none.
    fn run_round(&mut self, is_frozen: &[bool]) -> Result<bool, Stop> {
        let candidates = self.database.take_touched_variables().into_iter().filter(|var| !is_frozen[var.index()]);
        let mut queue: BinaryHeap<_> = candidates.map(|var| Reverse((self.count_clause_pairs(var), var))).collect();
        let has_candidates = !queue.is_empty();
        while let Some(Reverse((queued_count, var))) = queue.pop() {
            let pair_count = self.count_clause_pairs(var);
            if !self.database.can_continue() {
                return Ok(false);
            } else if pair_count > queued_count {
                queue.push(Reverse((pair_count, var)));
            } else if pair_count <= MAX_CLAUSE_PAIRS {
                self.try_eliminate(var)?;
            }
        }
        Ok(has_candidates)
    }

    fn count_clause_pairs(&self, var: Var) -> u64 {
        [true, false].map(|value| self.database.occurrence_count(var.lit(value)) as u64).iter().product()
    }

    fn try_eliminate(&mut self, var: Var) -> Result<(), Stop> {
        let [mut positive, mut negative] = [true, false].map(|value| {
            let lit = var.lit(value);
            PivotClauses { lit, clauses: self.database.collect_clauses(lit), gate_count: 0 }
        });
        if positive.clauses.is_empty() && negative.clauses.is_empty() {
            return Ok(());
        }
        if !self.find_and_gate(&mut positive, &mut negative) {
            self.find_and_gate(&mut negative, &mut positive);
        }
        if !self.collect_resolvents(&positive, &negative)? {
            return Ok(());
        }
        self.resolvents.iter().try_for_each(|resolvent| self.database.add_derived_clause(resolvent))?;
        self.stack
            .push(var, positive.clauses.iter().chain(&negative.clauses).map(|&clause| self.database.clause(clause)));
        positive.clauses.iter().chain(&negative.clauses).try_for_each(|&clause| self.database.delete_clause(clause))?;
        self.database.subsume_with_new_clauses()
    }

    /// Finds a definition `output.lit = a ∧ b ∧ …`: the clause `output.lit ∨ ¬a ∨ ¬b ∨ …`, and a binary clause in
    /// `negated` for each input. Moves these clauses to the front.
    fn find_and_gate(&mut self, output: &mut PivotClauses, negated: &mut PivotClauses) -> bool {
        let database = &mut self.database;
        let get_input = |lits: &[Lit]| lits.as_array().map(|&[a, b]| if a == negated.lit { b } else { a });
        let inputs: Vec<Lit> =
            negated.clauses.iter().filter_map(|&clause| get_input(database.clause(clause))).collect();
        if inputs.is_empty() {
            return false;
        }
        database.marks.set(&inputs);
        let is_gate =
            |lits: &[Lit]| lits.iter().all(|&lit| lit == output.lit || database.marks.get(lit) == LBool::False);
        let gate_index = output.clauses.iter().position(|&clause| is_gate(database.clause(clause)));
        database.marks.clear(&inputs);
        let Some(gate_index) = gate_index else { return false };
        output.clauses.swap(0, gate_index);
        output.gate_count = 1;
        let gate = database.clause(output.clauses[0]);
        negated.gate_count = itertools::partition(&mut negated.clauses, |&clause| {
            get_input(database.clause(clause)).is_some_and(|input| gate.contains(&!input))
        });
        true
    }

    /// Fills `self.resolvents`. Returns false as soon as they exceed a limit.
    fn collect_resolvents(&mut self, positive: &PivotClauses, negative: &PivotClauses) -> Result<bool, Stop> {
        let max_count = positive.clauses.len() + negative.clauses.len() + self.max_growth;
        let Self { database, resolvents, .. } = self;
        resolvents.clear();
        for (index, &first) in positive.clauses.iter().enumerate() {
            // With a definition, only the resolvents of a gate clause and another clause are needed.
            let partners = match positive.gate_count {
                0 => &negative.clauses[..],
                gate_count if index < gate_count => &negative.clauses[negative.gate_count..],
                _ => &negative.clauses[..negative.gate_count],
            };
            let (first, mut step_count) = (&database.arena[first], 0);
            database.marks.set(first);
            let is_within_limits = partners.iter().all(|&second| {
                step_count += database.arena[second].len();
                let others = database.arena[second].iter().copied().filter(|&lit| lit != negative.lit);
                if others.clone().any(|lit| database.marks.get(lit) == LBool::False) {
                    return true;
                }
                let new_lits = others.filter(|&lit| database.marks.get(lit) == LBool::Undef);
                resolvents.push(first.iter().copied().filter(|&lit| lit != positive.lit).chain(new_lits));
                resolvents.len() <= max_count && resolvents[resolvents.len() - 1].len() <= MAX_RESOLVENT_LITERALS
            });
            database.marks.clear(first);
            step_count += first.len();
            database.charge_steps(step_count)?;
            if !is_within_limits {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
