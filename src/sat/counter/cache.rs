//! The component cache, in bounded memory.
//!
//! Keys are compared in full, so a hash collision causes a miss and never a wrong count. When the newer of two
//! generations is full, the older is evicted.

use std::sync::Mutex;

use num_bigint::{BigInt, BigUint, Sign};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::limits::lock;

/// Entries are spread over this many partitions, which bounds the pause for rehashing and the contention of threads.
const PARTITION_COUNT: usize = 64;
/// The size of a hash table entry at the minimum load factor.
const ENTRY_BYTES: usize = 56;

/// The offsets of a key and of the following count in [`Generation::bytes`].
#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    key_end: u32,
    end: u32,
    sign: Sign,
}

#[derive(Default)]
struct Generation {
    table: FxHashMap<u64, Entry>,
    bytes: Vec<u8>,
}

impl Generation {
    fn used_bytes(&self) -> usize {
        ENTRY_BYTES * self.table.len() + self.bytes.len()
    }
}

/// The newer and the older generation. The alignment keeps two locks out of one cache line.
#[derive(Default)]
#[repr(align(128))]
struct Partition(Mutex<[Generation; 2]>);

pub(super) struct ComponentCache {
    partitions: Vec<Partition>,
    generation_bytes: usize,
}

impl ComponentCache {
    pub(super) fn new(capacity_bytes: usize) -> Self {
        let partitions = std::iter::repeat_with(Partition::default).take(PARTITION_COUNT).collect();
        Self { partitions, generation_bytes: capacity_bytes / (2 * PARTITION_COUNT) }
    }

    pub(super) fn get(&self, key: &[u8]) -> Option<BigInt> {
        let hash = xxh3_64(key);
        lock(&self.partitions[hash as usize % PARTITION_COUNT].0).iter().find_map(|Generation { table, bytes }| {
            let entry = table.get(&hash)?;
            let (stored, count) =
                bytes[entry.start as usize..entry.end as usize].split_at((entry.key_end - entry.start) as usize);
            (stored == key).then(|| BigInt::from_biguint(entry.sign, BigUint::from_bytes_le(count)))
        })
    }

    pub(super) fn insert(&self, key: &[u8], count: &BigInt) {
        let hash = xxh3_64(key);
        let [newer, older] = &mut *lock(&self.partitions[hash as usize % PARTITION_COUNT].0);
        if newer.used_bytes() >= self.generation_bytes {
            *older = std::mem::take(newer);
        }
        let Generation { table, bytes } = newer;
        let start = bytes.len() as u32;
        bytes.extend_from_slice(key);
        count.iter_u32_digits().for_each(|digit| bytes.extend_from_slice(&digit.to_le_bytes()));
        table.insert(
            hash,
            Entry { start, key_end: start + key.len() as u32, end: bytes.len() as u32, sign: count.sign() },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retains_recent_entries_within_capacity() {
        let cache = ComponentCache::new(100_000);
        let count = |key: u32| BigInt::from(i64::from(key) - 49_975) << (key % 100);
        (0..50_000u32).for_each(|key| cache.insert(&key.to_le_bytes(), &count(key)));
        let sizes = cache
            .partitions
            .iter()
            .map(|partition| lock(&partition.0).iter().map(Generation::used_bytes).sum::<usize>());
        assert!(sizes.sum::<usize>() < 110_000);
        assert_eq!(cache.get(&0u32.to_le_bytes()), None);
        (49_950..50_000u32).for_each(|key| assert_eq!(cache.get(&key.to_le_bytes()), Some(count(key))));
    }
}
