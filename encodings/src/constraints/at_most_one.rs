//! At-most-one encodings.

use crate::Stop;
use crate::formula::{Encoder, Lit};

/// The base case of the recursive encodings: up to this size, pairwise needs the fewest clauses.
const MAX_PAIRWISE_SIZE: usize = 4;
/// The group size that Klieber and Kwon found best.
const COMMANDER_GROUP_SIZE: usize = 3;

/// An at-most-one encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AmoEncoding {
    /// A clause for each pair.
    Pairwise,
    /// A sequential counter (Sinz, CP 2005).
    Sequential,
    /// A tree of group commanders (Klieber and Kwon, CFV 2007).
    Commander,
    /// One row and one column of a square (Chen, ModRef 2010).
    Product,
    /// The true literal's index, in binary (Frisch and others, JAR 2005).
    Bitwise,
    /// Pairs, with the pair's index in binary (Nguyen and Mai, SoICT 2015).
    Bimander,
}

impl AmoEncoding {
    /// Every encoding.
    pub const ALL: [Self; 6] =
        [Self::Pairwise, Self::Sequential, Self::Commander, Self::Product, Self::Bitwise, Self::Bimander];

    /// The encoding's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pairwise => "pairwise",
            Self::Sequential => "sequential",
            Self::Commander => "commander",
            Self::Product => "product",
            Self::Bitwise => "bitwise",
            Self::Bimander => "bimander",
        }
    }

    /// Encodes that at most one of `lits` is true.
    pub fn encode(self, lits: &[Lit], encoder: &mut Encoder) -> Result<(), Stop> {
        match self {
            Self::Pairwise => encode_pairwise(lits, encoder),
            Self::Sequential => encode_sequential(lits, encoder),
            Self::Commander => encode_commander(lits, encoder),
            Self::Product => encode_product(lits, encoder),
            Self::Bitwise => encode_bimander(lits, 1, encoder),
            Self::Bimander => encode_bimander(lits, 2, encoder),
        }
    }
}

fn encode_pairwise(lits: &[Lit], encoder: &mut Encoder) -> Result<(), Stop> {
    for (index, &first) in lits.iter().enumerate() {
        for &second in &lits[index + 1..] {
            encoder.clause(&[!first, !second])?;
        }
    }
    Ok(())
}

fn encode_sequential(lits: &[Lit], encoder: &mut Encoder) -> Result<(), Stop> {
    let mut previous_prefix: Option<Lit> = None;
    for pair in lits.windows(2) {
        let prefix = encoder.new_literal()?;
        encoder.clause(&[!pair[0], prefix])?;
        if let Some(previous) = previous_prefix.replace(prefix) {
            encoder.clause(&[!previous, prefix])?;
        }
        encoder.clause(&[!prefix, !pair[1]])?;
    }
    Ok(())
}

fn encode_commander(lits: &[Lit], encoder: &mut Encoder) -> Result<(), Stop> {
    if lits.len() <= MAX_PAIRWISE_SIZE {
        return encode_pairwise(lits, encoder);
    }
    let commanders = encoder.new_literals(lits.len().div_ceil(COMMANDER_GROUP_SIZE))?;
    for (group, &commander) in lits.chunks(COMMANDER_GROUP_SIZE).zip(&commanders) {
        encode_pairwise(group, encoder)?;
        group.iter().try_for_each(|&lit| encoder.clause(&[!lit, commander]))?;
        encoder.at_least_one(group.iter().copied().chain([!commander]))?;
    }
    encode_commander(&commanders, encoder)
}

fn encode_product(lits: &[Lit], encoder: &mut Encoder) -> Result<(), Stop> {
    if lits.len() <= MAX_PAIRWISE_SIZE {
        return encode_pairwise(lits, encoder);
    }
    let columns = encoder.new_literals(lits.len().isqrt())?;
    let rows = encoder.new_literals(lits.len().div_ceil(columns.len()))?;
    for (row_literals, &row) in lits.chunks(columns.len()).zip(&rows) {
        for (&lit, &column) in row_literals.iter().zip(&columns) {
            encoder.clause(&[!lit, row])?;
            encoder.clause(&[!lit, column])?;
        }
    }
    encode_product(&rows, encoder)?;
    encode_product(&columns, encoder)
}

/// Pairwise within each group; a true literal implies its group's index in binary. Group size 1 is the bitwise encoding.
fn encode_bimander(lits: &[Lit], group_size: usize, encoder: &mut Encoder) -> Result<(), Stop> {
    let groups = lits.chunks(group_size);
    let bits = encoder.new_literals(groups.len().next_power_of_two().ilog2() as usize)?;
    for (group_index, group) in groups.enumerate() {
        encode_pairwise(group, encoder)?;
        for &lit in group {
            for (position, bit) in bits.iter().enumerate() {
                encoder.clause(&[!lit, bit.with_polarity(group_index >> position & 1 == 1)])?;
            }
        }
    }
    Ok(())
}
