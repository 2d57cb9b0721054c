//! Counts the colorings of minimum weight: each state stores its minimum weight and the number of ties.

use num_bigint::BigUint;

use super::colorings::{BUDGETED_LABEL, Colorings};
use super::states::State;
use super::sweep::{Accumulator, Counter, Transitions, run_sweep};
use crate::{Limits, Stop, Value};

struct WeightMinimizer {
    current: Vec<Value>,
    next: Vec<Value>,
    ties: Counter,
}

impl<'a, S: State> Accumulator<S, Colorings<'a>> for WeightMinimizer {
    fn start_layer(&mut self, transitions: &Colorings<'a>) {
        Accumulator::<S, _>::start_layer(&mut self.ties, transitions);
        std::mem::swap(&mut self.current, &mut self.next);
        self.next.clear();
    }

    fn record_transitions(&mut self, transitions: &Colorings<'a>, len: usize, sources: &[(u32, u64)], targets: &[u32]) {
        self.next.resize(len, Value::MAX);
        self.ties.next.grow(len);
        for (&(source, label), &target) in sources.iter().zip(targets) {
            let (source, target) = (source as usize, target as usize);
            let weight = self.current[source] + if label == BUDGETED_LABEL { transitions.weight.into() } else { 0 };
            if weight < self.next[target] {
                self.next[target] = weight;
                self.ties.next.set_zero(target);
            }
            if weight == self.next[target] {
                let multiplicity = <Colorings as Transitions<S>>::get_multiplicity(label);
                self.ties.next.add(target, self.ties.current.get(source), multiplicity);
            }
        }
    }

    fn size_in_bytes(&self) -> usize {
        size_of::<Value>() * (self.current.capacity() + self.next.capacity())
            + Accumulator::<S, Colorings>::size_in_bytes(&self.ties)
    }
}

/// Counts the colorings whose budgeted color weighs `min_weight`. No coloring may weigh less.
pub(super) fn count_min_weight_colorings<S: State>(
    mut transitions: Colorings,
    min_weight: Value,
    limits: &Limits,
) -> Result<BigUint, Stop> {
    let mut minimizer = WeightMinimizer { current: Vec::new(), next: vec![0], ties: Counter::new() };
    let accepting = run_sweep::<S, _>(&mut transitions, &mut minimizer, limits)?.into_iter();
    let lightest = accepting.filter(|&state| minimizer.next[state] == min_weight);
    Ok(lightest.map(|state| minimizer.ties.next.to_biguint(state)).sum())
}
