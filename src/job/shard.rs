//! The assignment of partitions to shards.

use std::str::FromStr;

const MAX_SHARD_COUNT: usize = 100_000;

/// One of several disjoint parts of a search space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// The shard's index, from 0. The text form `I/N` counts from 1.
    pub index: usize,
    /// The number of shards.
    pub count: usize,
}

impl Shard {
    /// The indices in `0..partition_count` that belong to this shard.
    ///
    /// The assignment is round-robin with a pseudorandom rotation in each round, so that a periodic pattern of hard
    /// partitions is not assigned to one shard.
    pub(crate) fn select_partitions(self, partition_count: usize) -> impl Iterator<Item = usize> {
        let assigned = (0..partition_count.div_ceil(self.count)).map(move |round| {
            let rotation = xxhash_rust::xxh3::xxh3_64(&(round as u64).to_le_bytes()) % self.count as u64;
            round * self.count + (self.index + if round == 0 { 0 } else { rotation as usize }) % self.count
        });
        assigned.filter(move |&partition| partition < partition_count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').and_then(|(number, count)| number.parse::<usize>().ok().zip(count.parse().ok())) {
            Some((number, count)) if (1..=count).contains(&number) && count <= MAX_SHARD_COUNT => {
                Ok(Self { index: number - 1, count })
            }
            _ => Err(format!("expected I/N with 1 ≤ I ≤ N ≤ {MAX_SHARD_COUNT}, such as 3/16")),
        }
    }
}
