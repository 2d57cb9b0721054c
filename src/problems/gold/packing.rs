//! Packs disjoint odd wheels by simulated annealing. Each contains a gold region, so they are the initial cores.
//!
//! They provide most of the lower bound, and each one leaves fewer large cores to find.

use itertools::Itertools;
use rand::{Rng, RngExt};

use crate::{Limits, Stop};

/// Annealing steps per wheel. They take less time than encoding its clauses.
const STEPS_PER_WHEEL: usize = 100;
/// A wheel's score is this value minus its size. It is twice the typical size, in regions.
const WHEEL_REWARD: f64 = 14.0;
/// The initial and the final temperature, in regions.
const TEMPERATURES: [f64; 2] = [1.6, 0.1];

/// Selects many pairwise disjoint `wheels`, preferring small ones. Their regions are below `region_count`.
pub(super) fn pack_disjoint<'a>(
    wheels: &'a [Vec<usize>],
    region_count: usize,
    rng: &mut impl Rng,
    limits: &Limits,
) -> Result<Vec<&'a [usize]>, Stop> {
    let mut owners: Vec<Option<usize>> = vec![None; region_count];
    let (step_count, mut poller) = (STEPS_PER_WHEEL * wheels.len(), limits.new_poller());
    let score = |wheel: usize| WHEEL_REWARD - wheels[wheel].len() as f64;
    for step in 0..step_count {
        poller.tick()?;
        let wheel = rng.random_range(0..wheels.len());
        // A move may replace at most one wheel.
        let mut overlapping = wheels[wheel].iter().filter_map(|&region| owners[region]);
        let replaced = overlapping.next();
        if overlapping.any(|other| Some(other) != replaced) {
            continue;
        }
        let [initial, last] = TEMPERATURES;
        let temperature = initial + (last - initial) * step as f64 / step_count as f64;
        let gain = score(wheel) - replaced.map_or(0.0, score);
        if gain >= 0.0 || rng.random_bool((gain / temperature).exp()) {
            replaced.iter().flat_map(|&replaced| &wheels[replaced]).for_each(|&region| owners[region] = None);
            wheels[wheel].iter().for_each(|&region| owners[region] = Some(wheel));
        }
    }
    Ok(owners.into_iter().flatten().unique().map(|wheel| &wheels[wheel][..]).collect())
}
