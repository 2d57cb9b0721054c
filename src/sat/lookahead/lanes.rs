//! Bit-parallel unit propagation for 128 probes.
//!
//! Each probe has a lane: one bit in every literal's word, set if the probe implies that literal. A clause then
//! propagates in all lanes with a few ANDs and ORs, and a pass over the clauses has no branch to mispredict.

use std::array;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use super::residual::Residual;
use crate::formula::Lit;

/// One SSE2 or NEON register. With 256 lanes the tree shrinks by a tenth, and AVX2 passes take a third longer.
const WORD_COUNT: usize = 2;
pub(super) const LANE_COUNT: usize = 64 * WORD_COUNT;

/// A set of lanes. Lanes `2i` and `2i + 1` probe the two values of one variable.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(16))]
pub(super) struct Lanes([u64; WORD_COUNT]);

impl Lanes {
    pub(super) const NONE: Self = Self([0; WORD_COUNT]);
    pub(super) const ALL: Self = Self([!0; WORD_COUNT]);

    pub(super) fn singleton(lane: usize) -> Self {
        Self(array::from_fn(|word| u64::from(word == lane / 64) << (lane % 64)))
    }

    #[inline]
    pub(super) fn contains(self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    /// The even lane of each variable for which both lanes are in the set.
    #[inline]
    pub(super) fn find_full_pairs(self) -> Self {
        Self(self.0.map(|word| word & word >> 1 & 0x5555_5555_5555_5555))
    }

    #[inline]
    pub(super) fn iter(self) -> impl Iterator<Item = usize> {
        let mut remaining = u128::from(self.0[1]) << 64 | u128::from(self.0[0]);
        std::iter::from_fn(move || {
            let lane = remaining.trailing_zeros() as usize;
            (remaining != 0).then(|| {
                remaining &= remaining - 1;
                lane
            })
        })
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Lanes {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Lanes {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Lanes {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// Propagates every clause once. `true_lanes` holds, by literal code, the lanes in which the literal is true.
pub(super) fn propagate_clauses(true_lanes: &mut [Lanes], residual: &Residual) {
    residual.binaries().iter().for_each(|&clause| propagate_binary_clause(true_lanes, clause));
    for &[a, b, c] in residual.ternaries() {
        let [not_a, not_b, not_c] = [true_lanes[(!a).code()], true_lanes[(!b).code()], true_lanes[(!c).code()]];
        true_lanes[a.code()] |= not_b & not_c;
        true_lanes[b.code()] |= not_a & not_c;
        true_lanes[c.code()] |= not_a & not_b;
    }
    residual.long_clauses().for_each(|clause| propagate_long_clause(true_lanes, clause));
    // Binary clauses propagate the most. A reverse pass follows the chains that the forward pass missed.
    residual.binaries().iter().rev().for_each(|&clause| propagate_binary_clause(true_lanes, clause));
}

#[inline]
fn propagate_binary_clause(true_lanes: &mut [Lanes], [a, b]: [Lit; 2]) {
    let [not_a, not_b] = [true_lanes[(!a).code()], true_lanes[(!b).code()]];
    true_lanes[a.code()] |= not_b;
    true_lanes[b.code()] |= not_a;
}

#[inline]
fn propagate_long_clause(true_lanes: &mut [Lanes], clause: &[Lit]) {
    let (mut all_false, mut all_but_one_false) = (Lanes::ALL, Lanes::ALL);
    for &lit in clause {
        let falsified = true_lanes[(!lit).code()];
        all_but_one_false = all_but_one_false & falsified | all_false;
        all_false = all_false & falsified;
    }
    if all_but_one_false != Lanes::NONE {
        for &lit in clause {
            true_lanes[lit.code()] |= all_but_one_false & !true_lanes[(!lit).code()] | all_false;
        }
    }
}

/// The lanes in which some variable is both true and false.
pub(super) fn find_conflicts(true_lanes: &[Lanes], residual: &Residual) -> Lanes {
    let both = residual.vars().iter().map(|var| true_lanes[var.lit(true).code()] & true_lanes[var.lit(false).code()]);
    both.fold(Lanes::NONE, Lanes::bitor)
}

/// The subset of `lanes` whose assignments satisfy every clause that they shorten.
pub(super) fn find_autarkies(true_lanes: &[Lanes], residual: &Residual, mut lanes: Lanes) -> Lanes {
    let ternaries = residual.ternaries().iter().map(|clause| &clause[..]);
    let binaries = residual.binaries().iter().map(|clause| &clause[..]);
    for clause in ternaries.chain(residual.long_clauses()).chain(binaries) {
        let shortened = clause.iter().fold(Lanes::NONE, |any, &lit| any | true_lanes[(!lit).code()]);
        let satisfied = clause.iter().fold(Lanes::NONE, |any, &lit| any | true_lanes[lit.code()]);
        lanes = lanes & (satisfied | !shortened);
        if lanes == Lanes::NONE {
            break;
        }
    }
    lanes
}
