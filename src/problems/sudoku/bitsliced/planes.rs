//! Bit planes: vectors that hold one bit of each of many grids.
//!
//! A bitwise instruction on planes performs the same logical operation in every grid, so a number is an array of
//! planes, least significant first, and arithmetic is a Boolean circuit. Every function here must be inlined into the
//! function that enables the vector instructions.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not};

use fearless_simd::{Simd, SimdBase};

/// The bitwise operations that the circuits require of a vector.
pub(super) trait Plane:
    Copy
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + BitAndAssign
    + BitOrAssign
{
}

impl<P> Plane for P where
    P: Copy
        + Not<Output = P>
        + BitAnd<Output = P>
        + BitOr<Output = P>
        + BitXor<Output = P>
        + BitAndAssign
        + BitOrAssign
{
}

/// Returns the lanes in which at least two of the three planes are set.
#[inline(always)]
pub(super) fn majority<P: Plane>([a, b, c]: [P; 3]) -> P {
    (a & b) | (c & (a | b))
}

/// Returns `if_set` in the lanes where `condition` is set, and `if_clear` in the others.
#[inline(always)]
pub(super) fn select<P: Plane>(condition: P, if_set: P, if_clear: P) -> P {
    (condition & if_set) | (!condition & if_clear)
}

/// Returns the sum and the carry of three bits.
#[inline(always)]
pub(super) fn full_adder<P: Plane>([a, b, c]: [P; 3]) -> (P, P) {
    (a ^ b ^ c, majority([a, b, c]))
}

/// Returns the number of set planes among nine, as a 4-bit number.
#[inline(always)]
pub(super) fn count_ones<P: Plane>([a, b, c, d, e, f, g, h, i]: [P; 9]) -> [P; 4] {
    let (first, second, third) = (full_adder([a, b, c]), full_adder([d, e, f]), full_adder([g, h, i]));
    let (ones, carry) = full_adder([first.0, second.0, third.0]);
    let (twos, fours) = full_adder([first.1, second.1, third.1]);
    [ones, twos ^ carry, fours ^ (twos & carry), fours & twos & carry]
}

/// Transposes the 64×64 bit matrix that each 64-bit element of the vectors forms.
///
/// This turns a word of each of 64 grids into 64 planes, and back. It swaps ever smaller blocks
/// (Warren, *Hacker's Delight*, 7-3), three sizes at a time so that eight rows stay in registers.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, rows: &mut [S::u64s; 64]) {
    for first in 0..8 {
        let mut row_group = [rows[first]; 8];
        for k in 1..8 {
            row_group[k] = rows[first + 8 * k];
        }
        swap_blocks::<S, 4, 32>(simd, &mut row_group);
        swap_blocks::<S, 2, 16>(simd, &mut row_group);
        swap_blocks::<S, 1, 8>(simd, &mut row_group);
        for k in 0..8 {
            rows[first + 8 * k] = row_group[k];
        }
    }
    for row_group in rows.as_chunks_mut().0 {
        swap_blocks::<S, 4, 4>(simd, row_group);
        swap_blocks::<S, 2, 2>(simd, row_group);
        swap_blocks::<S, 1, 1>(simd, row_group);
    }
}

/// Between rows at distance `ROW_DISTANCE`, swaps the high `BITS`-bit blocks of one with the low blocks of the other.
#[inline(always)]
fn swap_blocks<S: Simd, const ROW_DISTANCE: usize, const BITS: u32>(simd: S, rows: &mut [S::u64s; 8]) {
    let low_mask = S::u64s::splat(simd, const { u64::MAX / ((1 << BITS) + 1) });
    for pair in 0..4 {
        let upper = pair / ROW_DISTANCE * 2 * ROW_DISTANCE + pair % ROW_DISTANCE;
        let (a, b) = (rows[upper], rows[upper + ROW_DISTANCE]);
        rows[upper] = select(low_mask, a, b << BITS);
        rows[upper + ROW_DISTANCE] = select(low_mask, a >> BITS, b);
    }
}
