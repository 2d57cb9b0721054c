//! The clauses of a proof at its current step, and the search for the hints of a lemma.
//!
//! Between steps, level 0 is propagated and each of its literals has a unit clause, so no hint needs their reasons.

use rustc_hash::FxHashMap;

use crate::Stop;
use crate::formula::{Cnf, Lit};
use crate::limits::{LimitPoller, Limits};
use crate::sat::propagation::{ClauseInfo, ClauseKind, ClauseRef, LBool, Propagator, normalize_clause};

/// Deleted clauses are freed, and their deletion is written, once they are more than one in this many.
const CLAUSES_PER_PENDING_DELETION: usize = 16;

/// The number of a clause: its position in the formula, from 1, or a higher one for a lemma.
pub(super) type ClauseId = i64;

/// Receives the steps of an LRAT proof. The last one is the empty clause.
pub(super) trait StepSink {
    /// Returns the next unused identifier. A negated hint starts the hints for one RAT candidate.
    fn add_lemma(&mut self, lits: &[Lit], hints: &[ClauseId]) -> Result<ClauseId, Stop>;

    fn delete_clauses(&mut self, ids: &[ClauseId]) -> Result<(), Stop>;
}

pub(super) struct ProofDatabase<'a> {
    propagator: Propagator,
    /// The stored clauses, in ascending order of both members.
    ids: Vec<(ClauseRef, ClauseId)>,
    /// The clauses that the DRAT proof has not deleted, by their sorted literals.
    ids_by_content: FxHashMap<Box<[Lit]>, Vec<ClauseId>>,
    /// By variable index: the unit clause of a literal of level 0.
    unit_ids: Vec<ClauseId>,
    /// The number of literals of level 0 that have a unit clause.
    unit_count: usize,
    /// The clauses of each literal, including freed clauses. It is built for the first lemma that needs the RAT rule.
    occurrences: Option<FxHashMap<Lit, Vec<ClauseId>>>,
    pending_deletions: Vec<ClauseId>,
    /// By variable index; all false between calls.
    is_seen: Vec<bool>,
    is_refuted: bool,
    sink: &'a mut dyn StepSink,
    poller: LimitPoller,
}

impl<'a> ProofDatabase<'a> {
    pub(super) fn new(cnf: &Cnf, sink: &'a mut dyn StepSink, limits: &Limits) -> Result<Self, Stop> {
        let mut database = Self {
            propagator: Propagator::new(0),
            ids: Vec::new(),
            ids_by_content: FxHashMap::default(),
            unit_ids: Vec::new(),
            unit_count: 0,
            occurrences: None,
            pending_deletions: Vec::new(),
            is_seen: Vec::new(),
            is_refuted: false,
            sink,
            poller: limits.new_poller(),
        };
        // The identifiers must ascend, so all of the formula is stored before any lemma.
        let mut deduplicated = Vec::new();
        for (clause, id) in cnf.clauses().zip(1..) {
            let mut lits = clause.to_vec();
            match normalize_clause(&mut lits) {
                true if lits.len() == clause.len() => _ = database.store_clause(lits, id)?,
                is_needed => deduplicated.push((is_needed.then_some(lits), id)),
            }
        }
        let short_clauses = database.ids.iter().filter(|(clause, _)| database.propagator.clause(*clause).len() < 2);
        for clause in short_clauses.map(|&(clause, _)| clause).collect::<Vec<_>>() {
            database.propagate_new_clause(clause)?;
        }
        // Checkers differ on repeated literals, so such a clause is replaced.
        for (lits, id) in deduplicated {
            if !database.is_refuted {
                lits.map_or(Ok(()), |lits| database.insert_lemma(lits, &[id]))?;
            }
            if !database.is_refuted {
                database.sink.delete_clauses(&[id])?;
            }
        }
        Ok(database)
    }

    pub(super) fn is_refuted(&self) -> bool {
        self.is_refuted
    }

    /// Returns false if `lits` has neither the RUP property nor the RAT property on its first literal.
    pub(super) fn add_lemma(&mut self, mut lits: Vec<Lit>) -> Result<bool, Stop> {
        let pivot = lits.first().copied();
        self.declare_variables(&lits);
        if !normalize_clause(&mut lits) {
            return Ok(true);
        }
        let hints = match (self.find_rup_hints(&lits)?, pivot) {
            (None, Some(pivot)) => {
                lits.sort_by_key(|&lit| lit != pivot);
                self.find_rat_hints(&lits)?
            }
            (hints, _) => hints,
        };
        hints.map_or(Ok(false), |hints| self.insert_lemma(lits, &hints).map(|()| true))
    }

    /// As in drat-trim, the deletion of a unit clause or of an absent clause has no effect.
    pub(super) fn delete_clause(&mut self, mut lits: Vec<Lit>) -> Result<(), Stop> {
        normalize_clause(&mut lits);
        let Some(ids) = self.ids_by_content.get_mut(&lits[..]).filter(|_| lits.len() > 1) else { return Ok(()) };
        let id = ids.pop().expect("an empty list is removed");
        if ids.is_empty() {
            self.ids_by_content.remove(&lits[..]);
        }
        self.propagator.delete_clause(self.find_clause(id).expect("a listed clause is stored"));
        self.pending_deletions.push(id);
        if self.pending_deletions.len() * CLAUSES_PER_PENDING_DELETION > self.ids.len() {
            self.collect_garbage()?;
        }
        Ok(())
    }

    fn collect_garbage(&mut self) -> Result<(), Stop> {
        self.ids.retain(|&(clause, _)| !self.propagator.arena().is_deleted(clause));
        self.propagator.collect_garbage();
        let clauses = self.propagator.arena().iter_from(ClauseRef::FIRST);
        self.ids.iter_mut().zip(clauses).for_each(|(entry, clause)| entry.0 = clause);
        self.sink.delete_clauses(&std::mem::take(&mut self.pending_deletions))
    }

    fn find_clause(&self, id: ClauseId) -> Option<ClauseRef> {
        self.ids.binary_search_by_key(&id, |entry| entry.1).ok().map(|index| self.ids[index].0)
    }

    fn get_id(&self, clause: ClauseRef) -> ClauseId {
        self.ids[self.ids.partition_point(|entry| entry.0 < clause)].1
    }

    fn declare_variables(&mut self, lits: &[Lit]) {
        let variable_count = lits.iter().map(|lit| lit.var().index() + 1).fold(self.is_seen.len(), usize::max);
        self.propagator.reserve_variables(variable_count);
        self.unit_ids.resize(variable_count, 0);
        self.is_seen.resize(variable_count, false);
    }

    fn insert_lemma(&mut self, lits: Vec<Lit>, hints: &[ClauseId]) -> Result<(), Stop> {
        let id = self.sink.add_lemma(&lits, hints)?;
        self.is_refuted = lits.is_empty();
        let clause = self.store_clause(lits, id)?;
        self.propagate_new_clause(clause)
    }

    fn store_clause(&mut self, mut lits: Vec<Lit>, id: ClauseId) -> Result<ClauseRef, Stop> {
        self.poller.advance(1 + lits.len() as u64)?;
        self.declare_variables(&lits);
        itertools::partition(&mut lits, |&lit| self.propagator.value(lit) != LBool::False);
        let clause = self.propagator.store_clause(&lits, ClauseInfo::new(ClauseKind::Original, 0))?;
        self.ids.push((clause, id));
        if let Some(occurrences) = &mut self.occurrences {
            lits.iter().for_each(|&lit| occurrences.entry(lit).or_default().push(id));
        }
        lits.sort_unstable();
        self.ids_by_content.entry(lits.into()).or_default().push(id);
        Ok(clause)
    }

    /// Propagates level 0 from `clause`, and writes the resulting unit clauses, or the empty clause.
    fn propagate_new_clause(&mut self, clause: ClauseRef) -> Result<(), Stop> {
        let lits = self.propagator.clause(clause);
        if self.is_refuted || self.propagator.satisfies(lits) {
            return Ok(());
        }
        let conflict = match self.propagator.iter_unassigned(lits).take(2).count() {
            0 => Some(clause),
            1 => {
                self.propagator.assign(lits[0], Some(clause));
                self.propagator.propagate(&mut self.poller)?
            }
            _ => None,
        };
        while let Some(&unit) = self.propagator.lits().get(self.unit_count) {
            let reason = self.propagator.reason(unit.var()).expect("every literal of level 0 is implied");
            self.unit_ids[unit.var().index()] = match self.propagator.clause(reason).len() {
                1 => self.get_id(reason),
                _ => self.write_root_lemma(&[unit], reason)?,
            };
            self.unit_count += 1;
        }
        if let Some(conflict) = conflict {
            self.write_root_lemma(&[], conflict)?;
            self.is_refuted = true;
        }
        Ok(())
    }

    /// Derives `lits` from `clause`, whose other literals are false at level 0.
    fn write_root_lemma(&mut self, lits: &[Lit], clause: ClauseRef) -> Result<ClauseId, Stop> {
        let false_lits = self.propagator.clause(clause).iter().filter(|lit| !lits.contains(lit));
        let hints: Vec<_> =
            false_lits.map(|lit| self.unit_ids[lit.var().index()]).chain([self.get_id(clause)]).collect();
        let id = self.sink.add_lemma(lits, &hints)?;
        self.store_clause(lits.to_vec(), id).map(|_| id)
    }

    /// The hints by which the negation of `lits` propagates to a conflict, if it does.
    fn find_rup_hints(&mut self, lits: &[Lit]) -> Result<Option<Vec<ClauseId>>, Stop> {
        if let Some(lit) = lits.iter().find(|&&lit| self.propagator.value(lit) == LBool::True) {
            return Ok(Some(vec![self.unit_ids[lit.var().index()]]));
        }
        for &lit in lits {
            match self.propagator.decision_level() {
                _ if !self.propagator.is_unassigned(lit.var()) => {}
                0 => self.propagator.decide(!lit),
                _ => self.propagator.assign(!lit, None),
            }
        }
        let hints = self.propagator.propagate(&mut self.poller)?.map(|conflict| self.collect_hints(lits, conflict));
        self.propagator.backtrack(0);
        Ok(hints)
    }

    /// The ancestors of `conflict` in the implication graph, in propagation order, without the negations of `lits`.
    fn collect_hints(&mut self, lits: &[Lit], conflict: ClauseRef) -> Vec<ClauseId> {
        let (mut seen_lits, mut unit_hints, mut hints) = (lits.to_vec(), Vec::new(), Vec::new());
        lits.iter().for_each(|lit| self.is_seen[lit.var().index()] = true);
        let mut trail = self.propagator.lits()[self.unit_count..].iter().rev();
        let mut next = Some(conflict);
        while let Some(clause) = next {
            hints.push(self.get_id(clause));
            for &lit in self.propagator.clause(clause) {
                if !std::mem::replace(&mut self.is_seen[lit.var().index()], true) {
                    seen_lits.push(lit);
                    if self.propagator.level(lit.var()) == 0 {
                        unit_hints.push(self.unit_ids[lit.var().index()]);
                    }
                }
            }
            next = trail.find(|lit| self.is_seen[lit.var().index()]).and_then(|lit| self.propagator.reason(lit.var()));
        }
        seen_lits.iter().for_each(|lit| self.is_seen[lit.var().index()] = false);
        unit_hints.into_iter().chain(hints.into_iter().rev()).collect()
    }

    /// The hints for each resolvent of `lits` on its first literal, if all have the RUP property.
    fn find_rat_hints(&mut self, lits: &[Lit]) -> Result<Option<Vec<ClauseId>>, Stop> {
        let occurrences = self.occurrences.get_or_insert_with(|| {
            let mut occurrences = FxHashMap::<Lit, Vec<ClauseId>>::default();
            for &(clause, id) in &self.ids {
                self.propagator.clause(clause).iter().for_each(|&lit| occurrences.entry(lit).or_default().push(id));
            }
            occurrences
        });
        let candidates = occurrences.get(&!lits[0]).cloned().unwrap_or_default();
        let is_pending =
            |&id: &ClauseId| self.find_clause(id).is_some_and(|clause| self.propagator.arena().is_deleted(clause));
        if candidates.iter().any(is_pending) {
            self.collect_garbage()?;
        }
        let mut hints = Vec::new();
        for id in candidates {
            let Some(clause) = self.find_clause(id) else { continue };
            let others = self.propagator.clause(clause).iter().filter(|&&lit| lit != !lits[0]);
            let mut resolvent: Vec<Lit> = lits.iter().chain(others).copied().collect();
            hints.push(-id);
            if normalize_clause(&mut resolvent) {
                let Some(resolvent_hints) = self.find_rup_hints(&resolvent)? else { return Ok(None) };
                hints.extend(resolvent_hints);
            }
        }
        Ok(Some(hints))
    }
}
