//! Clauses with full occurrence lists, under the values of the unit clauses.

use std::collections::VecDeque;

use crate::Stop;
use crate::formula::{Lit, Var};
use crate::job::Proof;
use crate::limits::LimitPoller;
use crate::sat::propagation::{ClauseArena, ClauseInfo, ClauseKind, ClauseRef, FlatLists, LBool, ListPool};

/// An entry in the occurrence list of a literal.
#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub clause: ClauseRef,
    pub signature: u32,
}

/// A Bloom filter of the variables of `lits`, which rules out most subsumptions without visiting the clause.
pub(super) fn compute_signature(lits: &[Lit]) -> u32 {
    lits.iter().fold(0, |signature, lit| signature | 1 << (lit.var().index() % 32))
}

/// A set of literals, as a partial assignment.
pub(super) struct LiteralMarks(Vec<LBool>);

impl LiteralMarks {
    #[inline]
    pub(super) fn get(&self, lit: Lit) -> LBool {
        self.0[lit.code()]
    }

    pub(super) fn set(&mut self, lits: &[Lit]) {
        lits.iter().for_each(|&lit| (self.0[lit.code()], self.0[(!lit).code()]) = (LBool::True, LBool::False));
    }

    pub(super) fn clear(&mut self, lits: &[Lit]) {
        lits.iter().for_each(|&lit| (self.0[lit.code()], self.0[(!lit).code()]) = (LBool::Undef, LBool::Undef));
    }
}

pub(super) struct ClauseDatabase<'a> {
    pub arena: ClauseArena,
    /// By literal code. The lists may still contain deleted clauses, which the counts exclude.
    pub occurrences: ListPool<Occurrence>,
    occurrence_counts: Vec<u32>,
    /// Scratch space; empty between operations.
    pub marks: LiteralMarks,
    /// The first clause that was not yet tried as a subsuming clause.
    pub next_subsuming: ClauseRef,
    values: LiteralMarks,
    units: Vec<Lit>,
    unpropagated_units: VecDeque<Lit>,
    is_unsat: bool,
    /// The variables that lost a clause, each once.
    touched_variables: Vec<Var>,
    is_touched: Vec<bool>,
    remaining_steps: u64,
    scratch_clause: Vec<Lit>,
    proof: Option<&'a Proof>,
    poller: &'a mut LimitPoller,
}

impl<'a> ClauseDatabase<'a> {
    pub(super) fn new(
        clauses: &FlatLists<Lit>,
        variable_count: usize,
        max_steps: u64,
        proof: Option<&'a Proof>,
        poller: &'a mut LimitPoller,
    ) -> Result<Self, Stop> {
        let filler = Occurrence { clause: ClauseRef::FIRST, signature: 0 };
        let new_marks = || LiteralMarks(vec![LBool::Undef; 2 * variable_count]);
        let mut database = Self {
            arena: ClauseArena::with_capacity(clauses.len(), clauses.items.len()),
            occurrences: ListPool::with_capacities(&clauses.count_occurrences(variable_count, poller)?, filler),
            occurrence_counts: vec![0; 2 * variable_count],
            marks: new_marks(),
            next_subsuming: ClauseRef::FIRST,
            values: new_marks(),
            units: Vec::new(),
            unpropagated_units: VecDeque::new(),
            is_unsat: false,
            touched_variables: (0..variable_count).map(Var::new).collect(),
            is_touched: vec![true; variable_count],
            remaining_steps: max_steps,
            scratch_clause: Vec::new(),
            proof,
            poller,
        };
        clauses.iter().try_for_each(|clause| database.insert_clause(clause))?;
        Ok(database)
    }

    pub(super) fn clause(&self, clause: ClauseRef) -> &[Lit] {
        &self.arena[clause]
    }

    pub(super) fn occurrence_count(&self, lit: Lit) -> usize {
        self.occurrence_counts[lit.code()] as usize
    }

    /// The clauses that contain `lit`.
    pub(super) fn collect_clauses(&mut self, lit: Lit) -> Vec<ClauseRef> {
        if self.occurrences[lit.code()].len() > self.occurrence_count(lit) {
            self.occurrences.retain(lit.code(), |occurrence| !self.arena.is_deleted(occurrence.clause));
        }
        self.occurrences[lit.code()].iter().map(|occurrence| occurrence.clause).collect()
    }

    pub(super) fn take_touched_variables(&mut self) -> Vec<Var> {
        self.touched_variables.iter().for_each(|var| self.is_touched[var.index()] = false);
        std::mem::take(&mut self.touched_variables)
    }

    pub(super) fn charge_steps(&mut self, step_count: usize) -> Result<(), Stop> {
        self.remaining_steps = self.remaining_steps.saturating_sub(step_count as u64);
        self.poller.advance(step_count as u64)
    }

    /// Whether steps remain and the formula is not refuted.
    pub(super) fn can_continue(&self) -> bool {
        self.remaining_steps > 0 && !self.is_unsat
    }

    /// Adds a clause that follows from the others by unit propagation.
    pub(super) fn add_derived_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self.proof.filter(|_| !lits.is_empty()).map_or(Ok(()), |proof| proof.add(lits))?;
        self.insert_clause(lits)
    }

    fn insert_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        match *lits {
            [] => self.is_unsat = true,
            [unit] if self.values.get(unit) == LBool::Undef => {
                self.values.set(lits);
                self.units.push(unit);
                self.unpropagated_units.push_back(unit);
            }
            [unit] => self.is_unsat |= self.values.get(unit) == LBool::False,
            _ => {
                let clause = self.arena.push(lits, ClauseInfo::new(ClauseKind::Original, 0))?;
                let occurrence = Occurrence { clause, signature: compute_signature(lits) };
                for lit in lits {
                    self.occurrences.push(lit.code(), occurrence);
                    self.occurrence_counts[lit.code()] += 1;
                }
            }
        }
        self.charge_steps(lits.len())
    }

    pub(super) fn delete_clause(&mut self, clause: ClauseRef) -> Result<(), Stop> {
        self.arena.mark_deleted(clause);
        for lit in &self.arena[clause] {
            self.occurrence_counts[lit.code()] -= 1;
            if !std::mem::replace(&mut self.is_touched[lit.var().index()], true) {
                self.touched_variables.push(lit.var());
            }
        }
        self.proof.map_or(Ok(()), |proof| proof.delete(&self.arena[clause]))
    }

    /// Replaces `clause` by a copy without `removed` and without false literals.
    pub(super) fn strengthen_clause(&mut self, clause: ClauseRef, removed: Lit) -> Result<(), Stop> {
        let mut lits = std::mem::take(&mut self.scratch_clause);
        self.arena[clause].clone_into(&mut lits);
        lits.retain(|&lit| lit != removed && self.values.get(lit) != LBool::False);
        if lits.iter().all(|&lit| self.values.get(lit) == LBool::Undef) {
            self.add_derived_clause(&lits)?;
        }
        self.scratch_clause = lits;
        self.delete_clause(clause)
    }

    /// Removes the fixed variables from all clauses.
    pub(super) fn propagate_units(&mut self) -> Result<(), Stop> {
        while !self.is_unsat
            && let Some(unit) = self.unpropagated_units.pop_front()
        {
            self.collect_clauses(unit).into_iter().try_for_each(|clause| self.delete_clause(clause))?;
            self.collect_clauses(!unit).into_iter().try_for_each(|clause| self.strengthen_clause(clause, !unit))?;
        }
        Ok(())
    }

    pub(super) fn into_clauses(self) -> FlatLists<Lit> {
        let mut clauses = FlatLists::default();
        if self.is_unsat {
            clauses.push([]);
        } else {
            self.units.iter().for_each(|&unit| clauses.push([unit]));
            self.arena
                .iter_kind(ClauseKind::Original)
                .for_each(|clause| clauses.push(self.arena[clause].iter().copied()));
        }
        clauses
    }
}
