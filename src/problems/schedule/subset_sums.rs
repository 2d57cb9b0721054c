//! Sorted lists of subset sums.

use itertools::Itertools;

use crate::{Limits, Stop, Value};

/// The sum of each subset of at most 32 lengths, with its bit mask, in increasing order.
pub(super) fn list_sums<T>(lengths: impl IntoIterator<Item = T>) -> Vec<(T, u32)>
where
    T: Copy + Ord + Default + std::ops::Add<Output = T>,
{
    lengths.into_iter().enumerate().fold(vec![(T::default(), 0)], |sums, (job, length)| {
        let extended = sums.iter().map(|&(sum, mask)| (sum + length, mask | 1 << job));
        sums.iter().copied().merge(extended).collect()
    })
}

/// The maximum number of jobs for which the subset counts of each half fit 64 bits.
pub(super) const MAX_COUNTED_JOBS: usize = 126;
/// The maximum number of distinct sums of one half in a count: about 50 jobs of any length, in 2 GB.
const MAX_SUMS: usize = 1 << 25;

/// The number of subsets whose sum is from `min_sum` to `max_sum`, by meeting in the middle
/// (Horowitz and Sahni, 1974).
pub(super) fn count_subsets(lengths: &[u64], min_sum: Value, max_sum: Value, limits: &Limits) -> Result<u128, Stop> {
    let (left, right) = lengths.split_at(lengths.len() / 2);
    let (left, right) = (count_by_sum(left, limits)?, count_by_sum(right, limits)?);
    let count_up_to = |limit: Value| {
        let (mut right_count, mut unvisited, mut pair_count) = (0, right.iter().peekable(), 0);
        for &(sum, multiplicity) in left.iter().rev() {
            right_count +=
                unvisited.peeking_take_while(|other| sum + other.0 <= limit).map(|other| other.1).sum::<u64>();
            pair_count += u128::from(multiplicity) * u128::from(right_count);
        }
        pair_count
    };
    Ok(count_up_to(max_sum).saturating_sub(count_up_to(min_sum - 1)))
}

/// Each distinct subset sum, in increasing order, with its multiplicity.
fn count_by_sum(lengths: &[u64], limits: &Limits) -> Result<Vec<(Value, u64)>, Stop> {
    let (mut sums, mut poller) = (vec![(0, 1)], limits.new_poller());
    for &length in lengths {
        if 2 * sums.len() > MAX_SUMS {
            let cause = format!("half of the jobs have more than {MAX_SUMS} distinct subset sums");
            return Err(Stop::limit(cause).with_hint("engine", "backtrack"));
        }
        limits.check_memory((5 * size_of_val(&sums[..])) as u64, "counting the schedules")?;
        let mut merged: Vec<(Value, u64)> = Vec::with_capacity(2 * sums.len());
        for (sum, multiplicity) in sums
            .iter()
            .copied()
            .merge(sums.iter().map(|&(sum, multiplicity)| (sum + Value::from(length), multiplicity)))
        {
            poller.tick()?;
            match merged.last_mut() {
                Some(last) if last.0 == sum => last.1 += multiplicity,
                _ => merged.push((sum, multiplicity)),
            }
        }
        sums = merged;
    }
    Ok(sums)
}
