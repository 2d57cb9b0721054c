//! Two SIMD kernels on lists of 64-bit sets: joining the disjoint pairs of two lists, and counting them.
//!
//! Counting uses the method of the Four Russians. A block of 512 sets is transposed, and for each value of each 6-bit
//! digit a table stores which of the 512 sets are disjoint from it. One set is then tested against the whole block with
//! a few lookups in the L1 cache.

use crate::Stop;
use crate::limits::LimitPoller;

/// Number of 64-bit words in the widest vector.
const LANES: usize = 8;
const BLOCK_SIZE: usize = 64 * LANES;
/// Bits per table lookup. With six, the tables for 20 queens fit a 32 KiB cache.
const DIGIT_BITS: usize = 6;
const MAX_DIGITS: usize = 64_usize.div_ceil(DIGIT_BITS);
/// Number of sets filtered at a time: few enough not to evict the tables from the cache.
const BATCH_SIZE: usize = 512;

/// An instruction set for the kernels. Only [`InstructionSet::detect_all`] creates one, so the processor supports it.
#[derive(Clone, Copy, Debug)]
pub(super) struct InstructionSet(Level);

#[derive(Clone, Copy, Debug)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl InstructionSet {
    /// Returns the instruction sets that this processor supports, slowest first.
    pub(super) fn detect_all() -> Vec<Self> {
        #[cfg_attr(not(target_arch = "x86_64"), expect(unused_mut))]
        let mut levels = vec![Self(Level::Portable)];
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt") {
            levels.push(Self(Level::Avx2));
            if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vpopcntdq") {
                levels.push(Self(Level::Avx512));
            }
        }
        levels
    }

    pub(super) fn detect_fastest() -> Self {
        Self::detect_all().pop().unwrap_or(Self(Level::Portable))
    }
}

/// A growable list of sets. Its storage extends past its length, so a kernel can write unconditionally and then advance
/// the length without a branch.
#[derive(Default)]
pub(super) struct SetList {
    storage: Vec<u64>,
    len: usize,
}

impl SetList {
    pub(super) fn as_slice(&self) -> &[u64] {
        &self.storage[..self.len]
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Intersects every set with `mask`.
    pub(super) fn intersect(&mut self, mask: u64) {
        self.storage[..self.len].iter_mut().for_each(|set| *set &= mask);
    }

    /// Returns spare capacity for `additional` sets plus one vector.
    #[inline(always)]
    fn reserve(&mut self, additional: usize) -> &mut [u64] {
        let end = self.len + additional + LANES;
        if end > self.storage.len() {
            self.storage.resize(end + end / 4, 0);
        }
        &mut self.storage[self.len..end]
    }

    /// Appends the union of every disjoint pair from `left` and `right`.
    pub(super) fn join(&mut self, instruction_set: InstructionSet, left: &[u64], right: &[u64]) {
        let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
        let spare = self.reserve(short.len() * long.len());
        self.len += match instruction_set.0 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: an `InstructionSet` exists only if the processor supports it.
            Level::Avx512 => unsafe { avx512::join(short, long, spare) },
            _ => short.iter().fold(0, |len, &set| len + filter_disjoint(long, set, set, &mut spare[len..])),
        };
    }
}

/// Writes the union of `added` with each set that is disjoint from `excluded` to `out`, and returns the number written.
#[inline(always)]
fn filter_disjoint(sets: &[u64], excluded: u64, added: u64, out: &mut [u64]) -> usize {
    let mut len = 0;
    for &set in sets {
        out[len] = set | added;
        len += usize::from(set & excluded == 0);
    }
    len
}

/// One bit for each set of a block.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct BlockMask([u64; LANES]);

impl BlockMask {
    #[inline(always)]
    fn zip(self, other: BlockMask, combine: impl Fn(u64, u64) -> u64) -> BlockMask {
        BlockMask(std::array::from_fn(|lane| combine(self.0[lane], other.0[lane])))
    }
}

/// Adds the population count of each lane of `bits` to that lane of `sums`.
#[inline(always)]
fn add_popcounts(sums: BlockMask, bits: BlockMask) -> BlockMask {
    sums.zip(bits, |sum, bits| sum.wrapping_add(u64::from(bits.count_ones())))
}

type Table = [BlockMask; 1 << DIGIT_BITS];

/// Counts disjoint pairs, reusing its buffers between calls.
pub(super) struct PairCounter {
    sorted: Vec<u64>,
    tables: Box<[Table; MAX_DIGITS]>,
}

impl PairCounter {
    pub(super) fn new() -> Self {
        Self { sorted: Vec::new(), tables: Box::new([[BlockMask([0; LANES]); 1 << DIGIT_BITS]; MAX_DIGITS]) }
    }

    /// Returns the number of disjoint pairs from `left` and `right`, whose members must be below `universe_size`. It is
    /// fastest if the most frequent members have the lowest indices.
    pub(super) fn count_pairs(
        &mut self,
        instruction_set: InstructionSet,
        universe_size: usize,
        left: &[u64],
        right: &[u64],
        poller: &mut LimitPoller,
    ) -> Result<u64, Stop> {
        let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
        sort_by_low_members(short, &mut self.sorted);
        let mut pair_count = 0;
        for block in self.sorted.chunks(BLOCK_SIZE) {
            poller.advance(long.len() as u64)?;
            let tables = &mut *self.tables;
            pair_count += match instruction_set.0 {
                #[cfg(target_arch = "x86_64")]
                // SAFETY: an `InstructionSet` exists only if the processor supports it.
                Level::Avx512 => unsafe { avx512::count_block(tables, universe_size, block, long) },
                #[cfg(target_arch = "x86_64")]
                // SAFETY: as above.
                Level::Avx2 => unsafe { count_block_avx2(tables, universe_size, block, long) },
                Level::Portable => count_block(tables, universe_size, block, long, filter_disjoint, add_popcounts),
            };
        }
        Ok(pair_count)
    }
}

/// Counting sort by the low byte, so that the sets of a block have common members. The keys are in Gray-code order, so
/// a block that spans two keys loses only one common member.
fn sort_by_low_members(sets: &[u64], sorted: &mut Vec<u64>) {
    const KEY_BITS: u32 = 8;
    let mut offsets = [0; 1 << KEY_BITS];
    for &set in sets {
        offsets[usize::from(set as u8)] += 1;
    }
    let mut start = 0;
    for rank in 0..=u8::MAX {
        let key = (rank ^ (rank >> 1)).reverse_bits();
        start += std::mem::replace(&mut offsets[usize::from(key)], start);
    }
    sorted.resize(sets.len(), 0);
    for &set in sets {
        let offset = &mut offsets[usize::from(set as u8)];
        sorted[*offset] = set;
        *offset += 1;
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi2,popcnt")]
fn count_block_avx2(tables: &mut [Table; MAX_DIGITS], universe_size: usize, block: &[u64], others: &[u64]) -> u64 {
    count_block(tables, universe_size, block, others, filter_disjoint, add_popcounts)
}

/// Returns the number of disjoint pairs from `block` and `others`.
#[inline(always)]
fn count_block(
    tables: &mut [Table; MAX_DIGITS],
    universe_size: usize,
    block: &[u64],
    others: &[u64],
    filter_disjoint: impl Fn(&[u64], u64, u64, &mut [u64]) -> usize,
    add_popcounts: impl Fn(BlockMask, BlockMask) -> BlockMask,
) -> u64 {
    // The lookups are unrolled for a few table counts only; an unused table costs little.
    let digit_count = match universe_size.div_ceil(DIGIT_BITS) {
        ..=5 => 5,
        digit_count @ 6..=8 => digit_count,
        _ => MAX_DIGITS,
    };
    build_tables(block, &mut tables[..digit_count]);
    let common_members = block.iter().fold(u64::MAX, |common_members, set| common_members & set);
    let mut candidates = [0; BATCH_SIZE + LANES];
    let mut pair_count = BlockMask([0; LANES]);
    for batch in others.chunks(BATCH_SIZE) {
        let len = filter_disjoint(batch, common_members, 0, &mut candidates);
        let sets = &candidates[..len];
        pair_count = match digit_count {
            5 => count_by_lookup::<5>(tables, sets, pair_count, &add_popcounts),
            6 => count_by_lookup::<6>(tables, sets, pair_count, &add_popcounts),
            7 => count_by_lookup::<7>(tables, sets, pair_count, &add_popcounts),
            8 => count_by_lookup::<8>(tables, sets, pair_count, &add_popcounts),
            _ => count_by_lookup::<MAX_DIGITS>(tables, sets, pair_count, &add_popcounts),
        };
    }
    pair_count.0.iter().sum()
}

#[inline(always)]
fn count_by_lookup<const DIGITS: usize>(
    tables: &[Table; MAX_DIGITS],
    sets: &[u64],
    mut pair_count: BlockMask,
    add_popcounts: impl Fn(BlockMask, BlockMask) -> BlockMask,
) -> BlockMask {
    for &set in sets {
        let mut disjoint = BlockMask([u64::MAX; LANES]);
        for (digit, table) in tables[..DIGITS].iter().enumerate() {
            disjoint = disjoint.zip(table[(set >> (DIGIT_BITS * digit)) as usize % table.len()], |a, b| a & b);
        }
        pair_count = add_popcounts(pair_count, disjoint);
    }
    pair_count
}

/// Sets `tables[d][value]` to the sets of `block` that are disjoint from `value << (DIGIT_BITS * d)`.
#[inline(always)]
fn build_tables(block: &[u64], tables: &mut [Table]) {
    let mut member_masks = [0; BLOCK_SIZE];
    member_masks[..block.len()].copy_from_slice(block);
    transpose(&mut member_masks);
    let member_masks = member_masks.as_chunks::<LANES>().0;
    let all_sets = BlockMask(std::array::from_fn(|lane| {
        let sets = (block.len() + LANES - 1 - lane) / LANES;
        u64::MAX.unbounded_shr(64 - sets as u32)
    }));
    for (table, member_masks) in tables.iter_mut().zip(member_masks.chunks(DIGIT_BITS)) {
        table[0] = all_sets;
        for (bit, &member_mask) in member_masks.iter().enumerate() {
            for value in 0..1 << bit {
                table[value + (1 << bit)] = table[value].zip(BlockMask(member_mask), |a, b| a & !b);
            }
        }
    }
}

/// Transposes a 64 by 64 bit matrix in each lane (Warren, Hacker's Delight, 7-3).
#[inline(always)]
fn transpose(words: &mut [u64; BLOCK_SIZE]) {
    #[inline(always)]
    fn swap_blocks<const DISTANCE: usize>(words: &mut [u64; BLOCK_SIZE]) {
        let low = u64::MAX / ((1 << DISTANCE) + 1);
        for group in words.chunks_exact_mut(2 * DISTANCE * LANES) {
            let (upper, lower) = group.split_at_mut(DISTANCE * LANES);
            for (a, b) in upper.iter_mut().zip(lower) {
                (*a, *b) = ((*a & low) | ((*b & low) << DISTANCE), ((*a >> DISTANCE) & low) | (*b & !low));
            }
        }
    }
    swap_blocks::<32>(words);
    swap_blocks::<16>(words);
    swap_blocks::<8>(words);
    swap_blocks::<4>(words);
    swap_blocks::<2>(words);
    swap_blocks::<1>(words);
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use super::{BlockMask, LANES, MAX_DIGITS, Table};
    use std::arch::x86_64::*;
    use std::mem::transmute;

    #[target_feature(enable = "avx512f,avx512vpopcntdq,bmi2,popcnt")]
    pub(super) fn count_block(
        tables: &mut [Table; MAX_DIGITS],
        universe_size: usize,
        block: &[u64],
        others: &[u64],
    ) -> u64 {
        let filter_disjoint =
            |sets: &[u64], excluded, added, out: &mut [u64]| filter_disjoint(sets, excluded, added, out);
        super::count_block(tables, universe_size, block, others, filter_disjoint, |sums, bits| {
            add_popcounts(sums, bits)
        })
    }

    /// The AVX-512 version of [`super::add_popcounts`]. Without it, the compiler turns the lookups into slow gathers.
    #[inline]
    #[target_feature(enable = "avx512f,avx512vpopcntdq")]
    fn add_popcounts(sums: BlockMask, bits: BlockMask) -> BlockMask {
        // SAFETY: both types are 64 bytes, and every bit pattern is valid in each.
        unsafe {
            let [sums, bits] = transmute::<[BlockMask; 2], [__m512i; 2]>([sums, bits]);
            transmute::<__m512i, BlockMask>(_mm512_add_epi64(sums, _mm512_popcnt_epi64(bits)))
        }
    }

    #[target_feature(enable = "avx512f,bmi2,popcnt")]
    pub(super) fn join(short: &[u64], long: &[u64], out: &mut [u64]) -> usize {
        short.iter().fold(0, |len, &set| len + filter_disjoint(long, set, set, &mut out[len..]))
    }

    /// The AVX-512 version of [`super::filter_disjoint`].
    #[inline]
    #[target_feature(enable = "avx512f,bmi2,popcnt")]
    fn filter_disjoint(sets: &[u64], excluded: u64, added: u64, out: &mut [u64]) -> usize {
        assert!(out.len() >= sets.len() + LANES);
        let (excluded, added) = (_mm512_set1_epi64(excluded as i64), _mm512_set1_epi64(added as i64));
        let mut len = 0;
        let mut append = |chunk: &[u64]| {
            let load_mask = _bzhi_u32(u32::MAX, chunk.len() as u32) as u8;
            // SAFETY: the mask reads only the chunk's own lanes.
            let chunk = unsafe { _mm512_maskz_loadu_epi64(load_mask, chunk.as_ptr().cast()) };
            let keep_mask = _mm512_mask_testn_epi64_mask(load_mask, chunk, excluded);
            let packed = _mm512_maskz_compress_epi64(keep_mask, _mm512_or_si512(chunk, added));
            // SAFETY: `len` is at most the number of sets, and `out` is a vector longer than that.
            unsafe { _mm512_storeu_si512(out.as_mut_ptr().add(len).cast(), packed) };
            len += keep_mask.count_ones() as usize;
        };
        let (chunks, rest) = sets.as_chunks::<LANES>();
        chunks.iter().for_each(|chunk| append(chunk));
        append(rest);
        len
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn every_instruction_set_matches_the_scalar_reference() {
        let rng = &mut rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let sizes = [(0, 9), (1, 1), (7, 8), (511, 513), (512, 600), (1100, 1300)];
        for (universe_size, (left, right)) in [3, 30, 36, 41, 48, 63].into_iter().cartesian_product(sizes) {
            let mut sets = |len| {
                (0..len).map(|_| (0..5).fold(0, |set, _| set | 1 << rng.random_range(0..universe_size))).collect_vec()
            };
            let (left, right): (Vec<u64>, Vec<u64>) = (sets(left), sets(right));
            let disjoint = left.iter().cartesian_product(&right).filter(|&(a, b)| a & b == 0);
            let (pair_count, checksum) =
                disjoint.fold((0, 0), |(pair_count, sum), (a, b)| (pair_count + 1, (a | b).wrapping_add(sum)));
            for instruction_set in InstructionSet::detect_all() {
                let mut joined = SetList::default();
                joined.join(instruction_set, &left, &right);
                let sum = joined.as_slice().iter().fold(0, |sum, set| set.wrapping_add(sum));
                assert_eq!((joined.as_slice().len() as u64, sum), (pair_count, checksum), "{instruction_set:?}");
                let counted = PairCounter::new().count_pairs(
                    instruction_set,
                    universe_size,
                    &left,
                    &right,
                    &mut crate::Limits::default().new_poller(),
                );
                assert_eq!(counted.unwrap(), pair_count, "{instruction_set:?}");
            }
        }
    }
}
