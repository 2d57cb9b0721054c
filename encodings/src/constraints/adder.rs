//! Pseudo-Boolean constraints as a network of binary adders (Warners, IPL 1998; Eén and Sörensson, JSAT 2006).
//!
//! The adders of RustSAT need memory proportional to the bound, which may be 2^60.

use std::collections::VecDeque;

use itertools::Itertools;

use crate::Stop;
use crate::formula::{Encoder, Lit};

/// The bits of the weighted sum of `terms`, least significant first. `None` is a bit that is constant 0.
pub(crate) fn encode_binary_sum(
    terms: impl Iterator<Item = (Lit, u128)>,
    encoder: &mut Encoder,
) -> Result<Vec<Option<Lit>>, Stop> {
    let mut columns: Vec<Vec<Lit>> = Vec::new();
    for (lit, weight) in terms {
        let width = (u128::BITS - weight.leading_zeros()) as usize;
        columns.resize(columns.len().max(width), Vec::new());
        (0..width).filter(|position| weight >> position & 1 == 1).for_each(|position| columns[position].push(lit));
    }
    let (mut sum_bits, mut carries) = (Vec::new(), VecDeque::new());
    while sum_bits.len() < columns.len() || !carries.is_empty() {
        let mut bucket = std::mem::take(&mut carries);
        bucket.extend(columns.get(sum_bits.len()).into_iter().flatten());
        while bucket.len() > 1 {
            let inputs = bucket.drain(..bucket.len().min(3)).collect_vec();
            bucket.push_back(encoder.xor_gate(&inputs)?);
            carries.push_back(encoder.carry_gate(&inputs)?);
        }
        sum_bits.push(bucket.pop_front());
    }
    Ok(sum_bits)
}

/// Encodes that the weights of the true literals of `terms` sum to at most `bound`.
pub(super) fn encode_at_most(terms: &[(Lit, u64)], bound: u128, encoder: &mut Encoder) -> Result<(), Stop> {
    let mut sum_bits = encode_binary_sum(terms.iter().map(|&(lit, weight)| (lit, weight.into())), encoder)?;
    sum_bits.resize(u128::BITS as usize, None);
    // The sum exceeds the bound if it has a 1 where the bound has a 0, and every more significant 1 of the bound.
    let mut negated_prefix = Vec::new();
    for (position, bit) in sum_bits.into_iter().enumerate().rev() {
        match (bit, bound >> position & 1 == 1) {
            (Some(bit), true) => negated_prefix.push(!bit),
            (Some(bit), false) => encoder.at_least_one(negated_prefix.iter().copied().chain([!bit]))?,
            (None, true) => break,
            (None, false) => {}
        }
    }
    Ok(())
}
