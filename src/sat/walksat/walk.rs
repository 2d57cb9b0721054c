//! The state of a local search: a complete assignment with incrementally updated break counts.
//!
//! Each clause stores the number of its true literals and the sum of their variables, which identifies the critical
//! variable of a clause with one true literal (Balint, Biere, Fröhlich and Schöning, SAT 2014). Falsified clauses are
//! in a FIFO queue. That needs no more flips than random selection, and allows prefetching.

use std::collections::VecDeque;

use crate::Stop;
use crate::formula::{Lit, Model, Var};
use crate::job::TraceEvent;
use crate::limits::LimitPoller;
use crate::sat::propagation::{FlatLists, allocate_table};

/// From this formula size on, the tables exceed a 1 MB cache and prefetching is faster.
const MIN_PREFETCH_LITERALS: usize = 200_000;

/// The number of a clause's true literals in the low half, and the sum of their variables in the high half.
type ClauseState = u64;

/// The contribution of a true literal of `var` to a clause state.
#[inline]
fn get_state_increment(var: Var) -> ClauseState {
    (var.index() as ClauseState) << 32 | 1
}

#[inline]
fn get_true_count(state: ClauseState) -> u32 {
    state as u32
}

/// The variable of the only true literal.
#[inline]
fn get_critical_variable(state: ClauseState) -> u32 {
    (state >> 32) as u32
}

pub(super) struct WalkState<'a> {
    clauses: &'a FlatLists<Lit>,
    occurrences: &'a FlatLists<u32>,
    model: Model,
    clause_states: Vec<ClauseState>,
    /// For each variable, the number of clauses that flipping it would falsify.
    break_counts: Vec<u32>,
    /// Every falsified clause, and some that have been satisfied since. None occurs twice, because the flip that
    /// satisfied it can be reverted only for a clause that was enqueued later.
    queue: VecDeque<u32>,
    falsified_count: usize,
    /// Scratch space for one flip.
    critical: Vec<u32>,
}

impl<'a> WalkState<'a> {
    pub(super) fn new(
        clauses: &'a FlatLists<Lit>,
        occurrences: &'a FlatLists<u32>,
        model: Model,
        poller: &mut LimitPoller,
    ) -> Result<Self, Stop> {
        let (mut clause_states, mut break_counts) =
            (allocate_table(0, clauses.len()), allocate_table(0, model.0.len()));
        let mut queue = VecDeque::new();
        for ((clause, state), index) in clauses.iter().zip(&mut clause_states).zip(0..) {
            poller.advance(clause.len() as u64)?;
            *state = clause
                .iter()
                .map(|&lit| get_state_increment(lit.var()) * ClauseState::from(model.is_true(lit)))
                .fold(0, ClauseState::wrapping_add);
            match get_true_count(*state) {
                0 => queue.push_back(index),
                1 => break_counts[get_critical_variable(*state) as usize] += 1,
                _ => {}
            }
        }
        let critical = vec![0; occurrences.iter().map(<[u32]>::len).max().unwrap_or(0)];
        Ok(Self {
            clauses,
            occurrences,
            model,
            clause_states,
            break_counts,
            falsified_count: queue.len(),
            queue,
            critical,
        })
    }

    pub(super) fn into_model(self) -> Model {
        self.model
    }

    /// The whole assignment, for a trace.
    pub(super) fn to_trace_event(&self) -> TraceEvent {
        TraceEvent::Assignment(self.model.true_literals().filter(|lit| lit.is_positive()).collect())
    }

    pub(super) fn falsified_count(&self) -> usize {
        self.falsified_count
    }

    /// The number of clauses that flipping the false literal `lit` would falsify.
    #[inline]
    pub(super) fn get_break_count(&self, lit: Lit) -> usize {
        self.break_counts[lit.var().index()] as usize
    }

    /// The number of clauses that would gain a second true literal.
    #[inline]
    pub(super) fn count_second_level_makes(&self, lit: Lit) -> usize {
        self.occurrences[lit.code()]
            .iter()
            .filter(|&&clause| get_true_count(self.clause_states[clause as usize]) == 1)
            .count()
    }

    /// The oldest falsified clause. One of its literals must be flipped next.
    #[inline]
    pub(super) fn pop_falsified_clause(&mut self) -> Option<&'a [Lit]> {
        loop {
            let clause = self.queue.pop_front()? as usize;
            if self.clauses.items.len() >= MIN_PREFETCH_LITERALS {
                self.prefetch_upcoming();
            }
            if self.clause_states[clause] == 0 {
                return Some(&self.clauses[clause]);
            }
        }
    }

    /// Each stage reads what the stage before it fetched a few flips ago.
    #[inline]
    fn prefetch_upcoming(&self) {
        let upcoming = |distance: usize| self.queue.get(distance).map(|&clause| clause as usize);
        if let Some(clause) = upcoming(7) {
            prefetch(&self.clauses.bounds, clause);
            prefetch(&self.clause_states, clause);
        }
        if let Some(clause) = upcoming(5) {
            prefetch(&self.clauses.items, self.clauses.bounds[clause] as usize);
        }
        for lit in upcoming(3).map_or(&[][..], |clause| &self.clauses[clause]) {
            prefetch(&self.break_counts, lit.var().index());
            prefetch(&self.occurrences.bounds, lit.code());
        }
        for lit in upcoming(1).map_or(&[][..], |clause| &self.clauses[clause]) {
            let start = self.occurrences.bounds[lit.var().lit(true).code()] as usize;
            prefetch(&self.occurrences.items, start);
            prefetch(&self.occurrences.items, start + 16);
        }
    }

    /// Makes the false literal `lit` true. Returns the step count.
    ///
    /// Whether a clause is critical is unpredictable, so the critical clauses are first collected without a branch.
    #[inline]
    pub(super) fn flip(&mut self, lit: Lit) -> usize {
        let increment = get_state_increment(lit.var());
        let (gaining, losing) = (&self.occurrences[lit.code()], &self.occurrences[(!lit).code()]);
        let (clause_states, critical, break_counts) =
            (&mut self.clause_states[..], &mut self.critical[..], &mut self.break_counts[..]);
        self.model.0[lit.var().index()] = lit.is_positive();

        let (mut noncritical_count, mut make_count) = (0, 0);
        for &clause in gaining {
            let state = clause_states[clause as usize];
            clause_states[clause as usize] = state.wrapping_add(increment);
            critical[noncritical_count] = get_critical_variable(state);
            noncritical_count += usize::from(get_true_count(state) == 1);
            make_count += u32::from(state == 0);
        }
        critical[..noncritical_count].iter().for_each(|&var| break_counts[var as usize] -= 1);

        let mut weakened_count = 0;
        for &clause in losing {
            let state = clause_states[clause as usize].wrapping_sub(increment);
            clause_states[clause as usize] = state;
            critical[weakened_count] = clause;
            weakened_count += usize::from(get_true_count(state) <= 1);
        }
        let mut break_count = 0;
        for position in 0..weakened_count {
            let clause = critical[position];
            let state = clause_states[clause as usize];
            break_counts[get_critical_variable(state) as usize] += u32::from(state != 0);
            critical[break_count] = clause;
            break_count += usize::from(state == 0);
        }
        critical[..break_count].iter().for_each(|&clause| self.queue.push_back(clause));

        break_counts[lit.var().index()] = make_count;
        self.falsified_count = self.falsified_count + break_count - make_count as usize;
        gaining.len() + losing.len()
    }
}

#[inline]
fn prefetch<T>(table: &[T], index: usize) {
    let address = table.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, whatever the address, and every x86-64 has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
