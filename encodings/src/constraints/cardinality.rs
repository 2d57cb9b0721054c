//! At-most-k encodings.

use super::Totalizer;
use crate::Stop;
use crate::formula::{Encoder, Lit};

/// A cardinality encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardinalityEncoding {
    /// A sequential counter in unary (Sinz, CP 2005).
    Sequential,
    /// A tree of unary sums (Bailleux and Boufkhad, CP 2003).
    Totalizer,
    /// Batcher's odd-even merge sort (Eén and Sörensson, JSAT 2006).
    Sorting,
}

impl CardinalityEncoding {
    /// Every encoding.
    pub const ALL: [Self; 3] = [Self::Sequential, Self::Totalizer, Self::Sorting];

    /// The encoding's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sequential => "sequential",
            Self::Totalizer => "totalizer",
            Self::Sorting => "sorting",
        }
    }

    /// Encodes that at most `bound` of `lits` are true, where `0 < bound < lits.len()`.
    pub(crate) fn encode(self, lits: &[Lit], bound: usize, encoder: &mut Encoder) -> Result<(), Stop> {
        let exceeds_bound = match self {
            Self::Sequential => return encode_sequential_counter(lits, bound, encoder),
            Self::Totalizer => Totalizer::new(lits).encode_exceeds(bound, encoder)?,
            Self::Sorting => Some(encode_sorting_network(lits, encoder)?[bound]),
        };
        exceeds_bound.map_or(Ok(()), |exceeds_bound| encoder.clause(&[!exceeds_bound]))
    }
}

fn encode_sequential_counter(lits: &[Lit], bound: usize, encoder: &mut Encoder) -> Result<(), Stop> {
    // `register[j]` is true if more than j of the earlier literals are.
    let mut register: Vec<Lit> = Vec::new();
    for (index, &lit) in lits.iter().enumerate() {
        if let Some(&at_bound) = register.get(bound - 1) {
            encoder.clause(&[!lit, !at_bound])?;
        }
        if index + 1 < lits.len() {
            let next_register = encoder.new_literals(bound.min(index + 1))?;
            encoder.clause(&[!lit, next_register[0]])?;
            for (j, &count_exceeds) in register.iter().enumerate() {
                encoder.clause(&[!count_exceeds, next_register[j]])?;
                if let Some(&next) = next_register.get(j + 1) {
                    encoder.clause(&[!lit, !count_exceeds, next])?;
                }
            }
            register = next_register;
        }
    }
    Ok(())
}

/// Returns the outputs: output j is true if more than j of `lits` are.
fn encode_sorting_network(lits: &[Lit], encoder: &mut Encoder) -> Result<Vec<Lit>, Stop> {
    let mut wires = lits.to_vec();
    let len = wires.len();
    for merge_size in (0..).map(|level| 1 << level).take_while(|&merge_size| merge_size < len) {
        for distance in std::iter::successors(Some(merge_size), |&distance| (distance > 1).then_some(distance / 2)) {
            for start in (distance % merge_size..len - distance).step_by(2 * distance) {
                for upper in start..(start + distance).min(len - distance) {
                    if upper / (2 * merge_size) == (upper + distance) / (2 * merge_size) {
                        (wires[upper], wires[upper + distance]) =
                            encode_comparator(wires[upper], wires[upper + distance], encoder)?;
                    }
                }
            }
        }
    }
    Ok(wires)
}

/// Returns the maximum and the minimum of `a` and `b`. An upper bound needs only the implications from inputs to outputs.
fn encode_comparator(a: Lit, b: Lit, encoder: &mut Encoder) -> Result<(Lit, Lit), Stop> {
    let (maximum, minimum) = (encoder.new_literal()?, encoder.new_literal()?);
    encoder.clause(&[!a, maximum])?;
    encoder.clause(&[!b, maximum])?;
    encoder.clause(&[!a, !b, minimum])?;
    Ok((maximum, minimum))
}
