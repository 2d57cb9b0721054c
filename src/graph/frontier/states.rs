//! Frontier states packed into one integer, and the hash table of one layer's states.

use std::ops::{BitAnd, BitOr, Not, Shl, Shr};

use crate::Stop;
use crate::limits::LimitPoller;

/// An integer with one bit field for each frontier slot.
pub(super) trait State:
    Copy
    + Eq
    + From<u32>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn low_bits(self) -> u32;

    /// The high bits of the result depend on all bits of the state.
    fn hash(self) -> u64;

    #[inline]
    fn get(self, field: BitField) -> u32 {
        (self >> field.shift).low_bits() & field.mask
    }

    #[inline]
    fn with(self, field: BitField, value: u32) -> Self {
        self & !(Self::from(field.mask) << field.shift) | Self::from(value) << field.shift
    }
}

/// 2^64 over the golden ratio.
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

impl State for u64 {
    fn low_bits(self) -> u32 {
        self as u32
    }

    fn hash(self) -> u64 {
        let (low, high) = self.carrying_mul(HASH_MULTIPLIER, 0);
        (low ^ high).wrapping_mul(HASH_MULTIPLIER)
    }
}

impl State for u128 {
    fn low_bits(self) -> u32 {
        self as u32
    }

    fn hash(self) -> u64 {
        (self as u64 ^ ((self >> 64) as u64).hash()).hash()
    }
}

/// A bit field of a state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BitField {
    shift: u32,
    mask: u32,
}

/// The bit fields of a state: the frontier slots, followed by one counter.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    slot_count: u32,
    slot_bits: u32,
    counter_bits: u32,
}

impl Layout {
    /// A layout whose slots hold values up to `max_value`, and whose counter holds values up to `max_counter`.
    pub(super) fn new(slot_count: usize, max_value: usize, max_counter: usize) -> Self {
        let bits = |max_value: usize| max_value.max(1).ilog2() + 1;
        Self { slot_count: slot_count as u32, slot_bits: bits(max_value), counter_bits: bits(max_counter) }
    }

    pub(super) fn bits(self) -> u64 {
        u64::from(self.slot_count) * u64::from(self.slot_bits) + u64::from(self.counter_bits)
    }

    #[inline]
    pub(super) fn slot(self, slot: u32) -> BitField {
        BitField { shift: slot * self.slot_bits, mask: (1 << self.slot_bits) - 1 }
    }

    #[inline]
    pub(super) fn counter(self) -> BitField {
        BitField { shift: self.slot_count * self.slot_bits, mask: u32::MAX >> (32 - self.counter_bits) }
    }
}

/// Distinct states, indexed in insertion order. Successors of consecutive states are inserted close together, so arrays
/// with these indices are accessed almost sequentially.
pub(super) struct StateTable<S> {
    pub list: Vec<S>,
    /// Open addressing with linear probing. A bucket holds a state's index plus one, or 0 if it is empty.
    buckets: Vec<u32>,
}

/// With fewer buckets, mispredicted probes cost more than the cache misses saved.
const BUCKETS_PER_STATE: usize = 3;

impl<S: State> StateTable<S> {
    pub(super) fn new() -> Self {
        Self { list: Vec::new(), buckets: Vec::new() }
    }

    /// Clears the table and sizes it for about `expected_len` states.
    pub(super) fn reset(&mut self, expected_len: usize) {
        self.list.clear();
        self.buckets.clear();
        self.buckets.resize(BUCKETS_PER_STATE * expected_len, 0);
    }

    pub(super) fn size_in_bytes(&self) -> usize {
        size_of::<S>() * self.list.capacity() + size_of::<u32>() * self.buckets.capacity()
    }

    /// Stores the index of each state of `batch` in `indices`, inserting new states.
    pub(super) fn insert_batch(
        &mut self,
        batch: &[S],
        indices: &mut Vec<u32>,
        poller: &mut LimitPoller,
    ) -> Result<(), Stop> {
        poller.advance(1 + batch.len() as u64)?;
        let required_len = self.list.len() + batch.len();
        if 2 * required_len > self.buckets.len() {
            self.rehash(4 * required_len, poller)?;
        }
        // Prefetching every first probe overlaps the cache misses.
        std::hint::black_box(
            batch.iter().fold(0, |checksum, &state| checksum ^ self.buckets[self.get_home_bucket(state)]),
        );
        indices.clear();
        for &state in batch {
            let bucket = self.find_bucket(state);
            if self.buckets[bucket] == 0 {
                self.list.push(state);
                self.buckets[bucket] = self.list.len() as u32;
            }
            indices.push(self.buckets[bucket] - 1);
        }
        Ok(())
    }

    #[inline]
    fn get_home_bucket(&self, state: S) -> usize {
        state.hash().carrying_mul(self.buckets.len() as u64, 0).1 as usize
    }

    /// Returns the bucket that holds `state`, or the empty bucket in which to insert it.
    #[inline]
    fn find_bucket(&self, state: S) -> usize {
        let mut bucket = self.get_home_bucket(state);
        while self.buckets[bucket] != 0 && self.list[self.buckets[bucket] as usize - 1] != state {
            bucket = if bucket + 1 == self.buckets.len() { 0 } else { bucket + 1 };
        }
        bucket
    }

    #[cold]
    fn rehash(&mut self, bucket_count: usize, poller: &mut LimitPoller) -> Result<(), Stop> {
        self.buckets.clear();
        self.buckets.resize(bucket_count, 0);
        for (index, &state) in self.list.iter().enumerate() {
            poller.tick()?;
            let bucket = self.find_bucket(state);
            self.buckets[bucket] = index as u32 + 1;
        }
        Ok(())
    }
}

/// Allocates slots to vertices as they enter the frontier.
pub(super) struct SlotAllocator {
    by_vertex: Vec<Option<u8>>,
    used: u128,
}

impl SlotAllocator {
    pub(super) fn new(vertex_count: usize) -> Self {
        Self { by_vertex: vec![None; vertex_count], used: 0 }
    }

    /// Returns the slot of `vertex`, allocating the lowest free one if it has none.
    pub(super) fn allocate(&mut self, vertex: u32) -> u32 {
        let slot = *self.by_vertex[vertex as usize].get_or_insert(self.used.trailing_ones() as u8);
        self.used |= 1 << slot;
        slot.into()
    }

    /// Frees the slot of `vertex` and returns it.
    pub(super) fn release(&mut self, vertex: u32) -> Option<u32> {
        let slot = self.by_vertex[vertex as usize].take()?;
        self.used &= !(1 << slot);
        Some(slot.into())
    }

    /// The slots in use, ascending.
    pub(super) fn used(&self) -> impl Iterator<Item = u32> {
        (0..self.used.bit_width()).filter(|slot| self.used >> slot & 1 == 1)
    }
}
