//! Pseudo-Boolean constraints: bounds on weighted sums.
//!
//! RustSAT's generalized totalizer (Joshi, Martins and Manquinho, CP 2015) propagates well but grows
//! with the number of distinct sums. Binary adders stay small for any weights.

use itertools::Itertools;
use rustsat::encodings::pb::{BoundUpper, GeneralizedTotalizer};

use super::adder;
use super::rustsat_adapter::{self, from_rustsat, to_rustsat};
use crate::formula::{Encoder, Lit};
use crate::{Stop, Value};

/// The totalizer has at most about terms × bound² clauses; above this estimate, adders are used.
const MAX_TOTALIZER_CLAUSES: Value = 4_000_000;

/// Encodes that the weights of the true literals of `terms` sum to at most `bound`.
pub(crate) fn encode_weighted_at_most(terms: &[(Lit, u64)], bound: Value, encoder: &mut Encoder) -> Result<(), Stop> {
    if bound < 0 {
        return encoder.clause(&[]);
    }
    let mut remaining = Vec::new();
    for &(lit, weight) in terms.iter().filter(|&&(_, weight)| weight > 0) {
        if Value::from(weight) > bound {
            encoder.clause(&[!lit])?;
        } else {
            remaining.push((lit, weight));
        }
    }
    let total: Value = remaining.iter().map(|&(_, weight)| Value::from(weight)).sum();
    if total <= bound {
        return Ok(());
    }
    if let Ok(weight) = remaining.iter().map(|&(_, weight)| weight).all_equal_value() {
        let lits: Vec<Lit> = remaining.iter().map(|&(lit, _)| lit).collect();
        return encoder.at_most(&lits, bound / Value::from(weight));
    }
    if encoder.try_add_linear(remaining.iter().copied(), bound)? {
        return Ok(());
    }
    if bound.saturating_mul(bound).saturating_mul(remaining.len() as Value) > MAX_TOTALIZER_CLAUSES {
        return adder::encode_at_most(&remaining, bound as u128, encoder);
    }
    // RustSAT keeps one weight for each literal, so repeated literals are merged first.
    remaining.sort_unstable();
    let merged = remaining
        .chunk_by(|a, b| a.0 == b.0)
        .map(|repeats| (to_rustsat(repeats[0].0), repeats.iter().map(|&(_, weight)| weight as usize).sum::<usize>()));
    let (mut sum, bound) = (GeneralizedTotalizer::from_iter(merged), bound as usize);
    rustsat_adapter::run_rustsat_encoding(encoder, |clauses, variables| {
        sum.encode_ub(bound..=bound, clauses, variables)
    })?;
    let assumptions = sum.enforce_ub(bound).expect("this bound was just encoded");
    assumptions.into_iter().try_for_each(|lit| encoder.clause(&[from_rustsat(lit)]))
}
