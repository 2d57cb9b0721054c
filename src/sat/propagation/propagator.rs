//! Unit propagation on two watched literals (Moskewicz et al., DAC 2001), over a set of clauses that may change.
//!
//! A clause watches its first two literals. After a propagation without conflict, a watched literal is false only if
//! the clause is satisfied. Backtracking preserves this invariant without visiting any clause.

use std::ops::{Deref, Range};

use super::{Assignment, ClauseArena, ClauseInfo, ClauseKind, ClauseRef, FlatLists, LBool, ListPool};
use crate::Stop;
use crate::formula::Lit;
use crate::limits::LimitPoller;

/// An entry in the watch list of a literal.
#[derive(Clone, Copy)]
struct Watch {
    /// Another literal of the clause. While it is true, the clause need not be visited.
    blocker: Lit,
    /// The position of the clause, with the bit [`Watch::BINARY`].
    tagged_position: u32,
}

impl Watch {
    /// Marks a binary clause. Its blocker is its other literal, so it is never visited.
    const BINARY: u32 = 1 << 31;

    #[inline]
    fn new(clause: ClauseRef, blocker: Lit, is_binary: bool) -> Self {
        Self { blocker, tagged_position: clause.position() as u32 | if is_binary { Self::BINARY } else { 0 } }
    }

    #[inline]
    fn is_binary(self) -> bool {
        self.tagged_position & Self::BINARY != 0
    }

    #[inline]
    fn clause(self) -> ClauseRef {
        ClauseRef::from_position((self.tagged_position & !Self::BINARY) as usize)
    }
}

/// Clauses with their watch lists. It dereferences to the [`Assignment`].
#[derive(Clone)]
pub(crate) struct Propagator {
    pub(super) assignment: Assignment,
    pub(super) arena: ClauseArena,
    /// By literal code: the clauses to visit when the literal becomes false.
    watches: ListPool<Watch>,
    /// Scratch space for the watches whose clauses must be visited.
    unblocked: Vec<Watch>,
    is_unsat: bool,
    /// The first clause that is deleted and still watched.
    first_deleted: Option<ClauseRef>,
    /// No clause before this one is learned.
    pub(super) first_learned: Option<ClauseRef>,
    step_count: u64,
}

impl Deref for Propagator {
    type Target = Assignment;

    #[inline]
    fn deref(&self) -> &Assignment {
        &self.assignment
    }
}

impl Propagator {
    /// A propagator without clauses.
    pub(crate) fn new(variable_count: usize) -> Self {
        Self::with_capacity(ClauseArena::default(), &vec![0; 2 * variable_count])
    }

    fn with_capacity(arena: ClauseArena, watch_capacities: &[u32]) -> Self {
        let filler = Watch::new(ClauseRef::FIRST, Lit::from_code(0), false);
        Self {
            assignment: Assignment::new(watch_capacities.len() / 2),
            arena,
            watches: ListPool::with_capacities(watch_capacities, filler),
            unblocked: Vec::new(),
            is_unsat: false,
            first_deleted: None,
            first_learned: None,
            step_count: 0,
        }
    }

    /// Loads `clauses`, in none of which a variable occurs twice. Unit clauses are assigned, but not propagated.
    pub(crate) fn from_clauses(
        clauses: &FlatLists<Lit>,
        variable_count: usize,
        poller: &mut LimitPoller,
    ) -> Result<Self, Stop> {
        let arena = ClauseArena::with_capacity(clauses.len(), clauses.items.len());
        let mut propagator = Self::with_capacity(arena, &clauses.count_occurrences(variable_count, poller)?);
        for clause in clauses.iter() {
            poller.tick()?;
            propagator.add_clause(clause, ClauseInfo::new(ClauseKind::Original, 0))?;
        }
        Ok(propagator)
    }

    /// Raises the number of variables to at least `variable_count`.
    pub(crate) fn reserve_variables(&mut self, variable_count: usize) {
        if variable_count > self.variable_count() {
            self.assignment.grow(variable_count);
            self.watches.grow(2 * variable_count);
        }
    }

    pub(crate) fn arena(&self) -> &ClauseArena {
        &self.arena
    }

    /// The literals of `clause`. Propagation reorders them.
    #[inline]
    pub(crate) fn clause(&self, clause: ClauseRef) -> &[Lit] {
        &self.arena[clause]
    }

    /// Whether an added clause was empty or false, or propagation at level 0 found a conflict.
    pub(crate) fn is_unsat(&self) -> bool {
        self.is_unsat
    }

    /// A deterministic measure of the propagation time so far, in visited literals, watches and clauses.
    pub(crate) fn step_count(&self) -> u64 {
        self.step_count
    }

    /// Continues the step count of `previous`, which this propagator replaces.
    pub(crate) fn with_step_count_of(self, previous: &Self) -> Self {
        Self { step_count: previous.step_count, ..self }
    }

    /// Adds a clause at level 0. No variable may occur twice in `lits`, and neither of the first two literals of a
    /// longer clause may be false and already propagated. A unit clause is assigned instead of stored.
    #[inline]
    pub(crate) fn add_clause(&mut self, lits: &[Lit], info: ClauseInfo) -> Result<Option<ClauseRef>, Stop> {
        debug_assert_eq!(self.decision_level(), 0);
        match *lits {
            [] => self.is_unsat = true,
            [unit] if self.is_unassigned(unit.var()) => self.assign(unit, None),
            [unit] => self.is_unsat |= self.value(unit) == LBool::False,
            _ => return self.store_clause(lits, info).map(Some),
        }
        Ok(None)
    }

    /// Stores and watches a clause without assigning anything. Its first two literals must be those that backtracking
    /// unassigns first.
    #[inline]
    pub(crate) fn store_clause(&mut self, lits: &[Lit], info: ClauseInfo) -> Result<ClauseRef, Stop> {
        let clause = self.arena.push(lits, info)?;
        if info.kind != ClauseKind::Original {
            self.first_learned.get_or_insert(clause);
        }
        add_watches(&mut self.watches, &self.arena, clause);
        Ok(clause)
    }

    /// Stores the clause of a conflict analysis. A unit clause gets no watches, but can be a reason above level 0.
    pub(crate) fn add_learned_clause(&mut self, lits: &[Lit], glue: usize) -> Result<ClauseRef, Stop> {
        let kind = if lits.len() < 2 { ClauseKind::ReasonOnly } else { ClauseKind::Learned };
        self.store_clause(lits, ClauseInfo::new(kind, glue))
    }

    /// Assigns the unassigned `lit` at the current decision level. It must be among the first two literals of `reason`.
    #[inline]
    pub(crate) fn assign(&mut self, lit: Lit, reason: Option<ClauseRef>) {
        self.assignment.push(lit, reason);
    }

    /// Starts a decision level with the unassigned `lit`. All earlier literals must have been propagated.
    pub(crate) fn decide(&mut self, lit: Lit) {
        self.assignment.start_level();
        self.assign(lit, None);
    }

    /// Unassigns the literals above `level`.
    pub(crate) fn backtrack(&mut self, level: usize) {
        self.assignment.truncate(self.get_level_end(level));
    }

    /// Runs unit propagation to a fixpoint or to a conflict, and returns the falsified clause.
    pub(crate) fn propagate(&mut self, poller: &mut LimitPoller) -> Result<Option<ClauseRef>, Stop> {
        while let Some(lit) = self.assignment.dequeue() {
            let start_count = self.step_count;
            if let Some(conflict) = self.visit_watches(!lit) {
                self.is_unsat |= self.decision_level() == 0;
                return Ok(Some(conflict));
            }
            poller.advance(self.step_count - start_count)?;
        }
        Ok(None)
    }

    /// Finds a new watch, a unit or a conflict in each clause that watches `falsified`.
    #[inline]
    fn visit_watches(&mut self, falsified: Lit) -> Option<ClauseRef> {
        let range = self.watches.range(falsified.code());
        let (mut kept_end, unblocked_count) = self.separate_unblocked_watches(range.clone());
        // Eight watches share a cache line.
        self.step_count += (2 + range.len() / 8 + unblocked_count) as u64;
        let Self { assignment, arena, watches, unblocked, .. } = self;
        let mut conflict = None;
        for mut watch in unblocked[..unblocked_count].iter().copied() {
            if conflict.is_none() && !watch.is_binary() {
                let [first, second, unwatched @ ..] = arena.lits_mut(watch.clause()) else { unreachable!() };
                watch.blocker = Lit::from_code(first.code() ^ second.code() ^ falsified.code());
                if assignment.value(watch.blocker) != LBool::True
                    && let Some(replacement) = unwatched.iter_mut().find(|lit| assignment.value(**lit) != LBool::False)
                {
                    if assignment.value(*replacement) == LBool::Undef {
                        watches.push(replacement.code(), watch);
                        (*first, *second, *replacement) = (watch.blocker, *replacement, falsified);
                        continue;
                    }
                    watch.blocker = *replacement;
                }
            }
            watches.items[kept_end] = watch;
            kept_end += 1;
            // The blocker is now true, or else the only literal that may not be false.
            match assignment.value(watch.blocker) {
                LBool::Undef if conflict.is_none() => assignment.push(watch.blocker, Some(watch.clause())),
                LBool::False if conflict.is_none() => conflict = Some(watch.clause()),
                _ => {}
            }
        }
        watches.remove_range(falsified.code(), kept_end..range.end);
        conflict
    }

    /// Moves the watches in `range` whose blocker is not true to `self.unblocked`, and prefetches their clauses. Returns
    /// the end of the remaining watches, and the number of moved ones.
    ///
    /// This pass has no unpredictable branch, and lets the cache misses of the clauses overlap.
    #[inline]
    fn separate_unblocked_watches(&mut self, range: Range<usize>) -> (usize, usize) {
        if self.unblocked.len() < range.len() {
            self.unblocked.resize(range.len(), self.watches.items[range.start]);
        }
        let (list, unblocked) = (&mut self.watches.items[range.clone()], &mut self.unblocked[..range.len()]);
        let mut blocked_count = 0;
        for index in 0..list.len() {
            let watch = list[index];
            (list[blocked_count], unblocked[index - blocked_count]) = (watch, watch);
            blocked_count += usize::from(self.assignment.value(watch.blocker) == LBool::True);
        }
        let unblocked = &unblocked[..list.len() - blocked_count];
        unblocked
            .iter()
            .for_each(|watch| self.arena.prefetch(if watch.is_binary() { 0 } else { watch.tagged_position as usize }));
        (range.start + blocked_count, unblocked.len())
    }

    /// Whether `clause` is the reason of a literal above level 0. Conflict analysis reads no other reasons.
    pub(crate) fn is_reason(&self, clause: ClauseRef) -> bool {
        self.find_implied_variable(clause, self.clause(clause)).is_some_and(|var| self.level(var) > 0)
    }

    /// Deletes a clause that is not a [reason](Propagator::is_reason). It may propagate until the next
    /// [`Propagator::collect_garbage`].
    pub(crate) fn delete_clause(&mut self, clause: ClauseRef) {
        debug_assert!(!self.is_reason(clause));
        self.arena.mark_deleted(clause);
        self.first_deleted = Some(self.first_deleted.map_or(clause, |first| first.min(clause)));
    }

    /// Frees the deleted clauses. It invalidates every [`ClauseRef`] but the reasons.
    pub(crate) fn collect_garbage(&mut self) {
        let Some(first) = self.first_deleted.take() else { return };
        let Self { assignment, arena, watches, .. } = self;
        (0..2 * assignment.variable_count()).for_each(|code| watches.retain(code, |watch| watch.clause() < first));
        for clause in arena.iter_from(first).filter(|&clause| arena.is_deleted(clause)) {
            if let Some(var) = assignment.find_implied_variable(clause, &arena[clause]) {
                assignment.set_reason(var, None);
            }
        }
        self.first_learned = self.first_learned.filter(|&clause| clause < first);
        arena.compact(first, |arena, old, new| {
            if let Some(var) = assignment.find_implied_variable(old, &arena[new]) {
                assignment.set_reason(var, Some(new));
            }
            if arena.info(new).kind != ClauseKind::Original {
                self.first_learned.get_or_insert(new);
            }
            add_watches(watches, arena, new);
        });
    }
}

#[inline]
fn add_watches(watches: &mut ListPool<Watch>, arena: &ClauseArena, clause: ClauseRef) {
    if let [first, second, ref unwatched @ ..] = arena[clause]
        && arena.info(clause).kind != ClauseKind::ReasonOnly
    {
        watches.push(first.code(), Watch::new(clause, second, unwatched.is_empty()));
        watches.push(second.code(), Watch::new(clause, first, unwatched.is_empty()));
    }
}
