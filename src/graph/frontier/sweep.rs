//! The dynamic programming loop: processes one vertex per layer, and merges partial solutions with equal frontier
//! states.

use super::counts::Counts;
use super::states::{State, StateTable};
use crate::{Limits, Stop};

/// Successors buffered before the hash lookups: few enough to stay in the L1 cache.
const BATCH_SIZE: usize = 256;
/// State indices are 32-bit.
const MAX_STATES: usize = 4_000_000_000;

/// A problem as transitions between frontier states. The initial state is 0.
pub(super) trait Transitions<S: State> {
    /// The label of a transition.
    type Label: Copy;

    /// Prepares the next vertex, or returns false after the last.
    fn advance(&mut self) -> bool;

    /// Calls `emit` for every valid decision on the current vertex.
    fn emit_successors(&self, state: S, emit: impl FnMut(S, Self::Label));

    /// The number of distinct decisions that `label` represents.
    fn get_multiplicity(label: Self::Label) -> u64;

    /// Whether a state of the final layer represents solutions.
    fn is_accepting(&self, state: S) -> bool;
}

/// The values that the dynamic program stores for the states, by state index.
pub(super) trait Accumulator<S: State, T: Transitions<S>> {
    /// Makes the next layer the current one.
    fn start_layer(&mut self, transitions: &T);

    /// Records transitions from `sources` in the current layer to `targets` in the next, which now has `len` states.
    fn record_transitions(&mut self, transitions: &T, len: usize, sources: &[(u32, T::Label)], targets: &[u32]);

    fn size_in_bytes(&self) -> usize;
}

/// Returns the indices of the accepting states in the accumulator's next layer.
pub(super) fn run_sweep<S: State, T: Transitions<S>>(
    transitions: &mut T,
    accumulator: &mut impl Accumulator<S, T>,
    limits: &Limits,
) -> Result<Vec<usize>, Stop> {
    let mut current = vec![S::from(0)];
    let mut next = StateTable::new();
    let mut poller = limits.new_poller();
    let (mut successors, mut sources, mut targets) = (Vec::new(), Vec::new(), Vec::new());
    while !current.is_empty() && transitions.advance() {
        accumulator.start_layer(transitions);
        next.reset(current.len());
        for (source, &state) in current.iter().enumerate() {
            transitions.emit_successors(state, |state, label| {
                successors.push(state);
                sources.push((source as u32, label));
            });
            if successors.len() >= BATCH_SIZE || source % BATCH_SIZE == 0 || source + 1 == current.len() {
                let bytes = size_of::<S>() * current.capacity() + next.size_in_bytes() + accumulator.size_in_bytes();
                // Any of the arrays may double before the next check.
                limits.check_memory(2 * bytes as u64, "the frontier method")?;
                if next.list.len() > MAX_STATES {
                    return Err(Stop::limit(format!("the frontier method needs more than {MAX_STATES} states")));
                }
                next.insert_batch(&successors, &mut targets, &mut poller)?;
                accumulator.record_transitions(transitions, next.list.len(), &sources, &targets);
                successors.clear();
                sources.clear();
            }
        }
        std::mem::swap(&mut current, &mut next.list);
    }
    Ok((0..current.len()).filter(|&index| transitions.is_accepting(current[index])).collect())
}

/// Stores the number of partial solutions of each state.
pub(super) struct Counter {
    pub current: Counts,
    pub next: Counts,
}

impl Counter {
    pub(super) fn new() -> Self {
        Self { current: Counts::one(), next: Counts::one() }
    }
}

impl<S: State, T: Transitions<S>> Accumulator<S, T> for Counter {
    fn start_layer(&mut self, _: &T) {
        std::mem::swap(&mut self.current, &mut self.next);
        self.next.reset_like(&self.current);
    }

    fn record_transitions(&mut self, _: &T, len: usize, sources: &[(u32, T::Label)], targets: &[u32]) {
        self.next.grow(len);
        for (&(source, label), &target) in sources.iter().zip(targets) {
            self.next.add(target as usize, self.current.get(source as usize), T::get_multiplicity(label));
        }
    }

    fn size_in_bytes(&self) -> usize {
        self.current.size_in_bytes() + self.next.size_in_bytes()
    }
}
