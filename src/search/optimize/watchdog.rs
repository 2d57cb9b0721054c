//! An incremental upper bound on a weighted sum: the dynamic polynomial watchdog (Paxian, Reimer and Becker, SAT 2018).
//!
//! Each bit position of the weights has a unary count of its literals, a *tare* variable, and half of the count of the
//! position below. The top count is then the sum plus the tares, divided by the top position's weight. Assumptions on
//! the tares shift any bound to a multiple of that weight.

use crate::formula::{Encoder, Lit};
use crate::{Stop, Value};

/// Terms in which each literal is implied by the next, such as the order encoding of an integer.
pub(super) type Chain = Vec<(Lit, Value)>;

pub(super) struct Watchdog {
    tares: Vec<Lit>,
    /// Output `i` is true if the top count exceeds `i`.
    outputs: Vec<Lit>,
}

impl Watchdog {
    /// Encodes the sum of `chains` for bounds up to `max_bound`.
    pub(super) fn new(chains: &[Chain], max_bound: Value, encoder: &mut Encoder) -> Result<Self, Stop> {
        let tares = encoder.new_literals(find_top_position(chains))?;
        let outputs = build_counts(chains, max_bound, &tares, &mut |left, right, len| {
            let outputs = encoder.new_literals(len)?;
            for left_count in 0..=left.len().min(len) {
                for right_count in usize::from(left_count == 0)..=right.len().min(len - left_count) {
                    let inputs = left[..left_count].last().into_iter().chain(right[..right_count].last());
                    encoder.at_least_one(inputs.map(|&lit| !lit).chain([outputs[left_count + right_count - 1]]))?;
                }
            }
            Ok(outputs)
        })?;
        Ok(Self { tares, outputs })
    }

    /// An upper bound on the number of clauses that [`Watchdog::new`] adds.
    pub(super) fn estimate_clause_count(chains: &[Chain], max_bound: Value) -> Result<usize, Stop> {
        let (mut clause_count, placeholder) = (0, Lit::from_code(0));
        build_counts(chains, max_bound, &vec![placeholder; find_top_position(chains)], &mut |left, right, len| {
            clause_count += ((left.len() + 1) * (right.len() + 1)).min((len + 2) * (len + 1) / 2);
            Ok(vec![placeholder; len])
        })?;
        Ok(clause_count)
    }

    /// The literal that bounds the top count for a sum of at most `bound`. It also holds for every lower bound.
    pub(super) fn get_top_literal(&self, bound: Value) -> Option<Lit> {
        Some(!*self.outputs.get(usize::try_from(bound >> self.tares.len()).ok()?)?)
    }

    /// The assumptions that restrict the sum to at most `bound`, which must not be negative.
    pub(super) fn build_assumptions(&self, bound: Value) -> Vec<Lit> {
        let tares =
            self.tares.iter().enumerate().map(|(position, tare)| tare.with_polarity(bound >> position & 1 == 0));
        self.get_top_literal(bound).into_iter().chain(tares.rev()).collect()
    }
}

/// Returns the first `len` outputs of the sum of two unary counts.
type MergeFn<'a> = &'a mut dyn FnMut(&[Lit], &[Lit], usize) -> Result<Vec<Lit>, Stop>;

fn find_top_position(chains: &[Chain]) -> usize {
    chains.iter().flatten().map(|term| term.1).max().and_then(Value::checked_ilog2).unwrap_or(0) as usize
}

/// Returns the top count.
fn build_counts(chains: &[Chain], max_bound: Value, tares: &[Lit], merge: MergeFn) -> Result<Vec<Lit>, Stop> {
    let mut count = Vec::new();
    for position in 0..=tares.len() {
        let max_len = ((max_bound >> tares.len()) + 1) << (tares.len() - position);
        let max_len = usize::try_from(max_len).unwrap_or(usize::MAX);
        // A subsequence of a chain is a unary count already.
        let select =
            |chain: &Chain| chain.iter().filter(|term| term.1 >> position & 1 == 1).map(|term| term.0).collect();
        let mut leaves: Vec<Vec<Lit>> = chains.iter().map(select).collect();
        leaves.extend(tares.get(position).map(|&tare| vec![tare]));
        leaves.retain(|leaf| !leaf.is_empty());
        let carries = count.into_iter().skip(1).step_by(2).collect();
        count = sum_counts(&[sum_counts(&leaves, max_len, merge)?, carries], max_len, merge)?;
    }
    Ok(count)
}

fn sum_counts(counts: &[Vec<Lit>], max_len: usize, merge: MergeFn) -> Result<Vec<Lit>, Stop> {
    if counts.len() < 2 {
        return Ok(counts.iter().flatten().copied().take(max_len).collect());
    }
    let (left, right) = counts.split_at(counts.len() / 2);
    let (left, right) = (sum_counts(left, max_len, merge)?, sum_counts(right, max_len, merge)?);
    if left.is_empty() || right.is_empty() {
        return Ok([left, right].concat());
    }
    merge(&left, &right, max_len.min(left.len() + right.len()))
}
