//! Cut selection for one round of the cutting-plane loop, from the separation routines and a cut pool.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use super::cuts::{self, Cut, MAX_TIGHTENING_SLACK, MIN_VIOLATION};
use super::relaxation::Relaxation;

use crate::{Limits, Stop};

/// Combs are separated only below this many violated subtours; above it, the LP solution is about to change too much.
const MAX_SUBTOURS_FOR_COMBS: usize = 10;
/// Maximum number of cuts in the pool. Scanning it takes about a millisecond.
const POOL_CAPACITY: usize = 3000;
/// Number of nearly violated pool cuts that a round tightens, in about a millisecond.
const TIGHTENED_CUTS_PER_ROUND: usize = 120;
/// Number of contracted graphs that a round searches for blossoms. Values from 4 to 8 performed equally.
const CONTRACTION_ROUNDS: usize = 6;
/// A round adds up to one cut per this many nodes. Half as many cuts took 20% longer.
const NODES_PER_CUT: usize = 8;
/// Lower limit of that quota, for small instances.
const MIN_CUT_QUOTA: usize = 30;

pub(super) struct Separator {
    /// The most recently selected cuts, oldest first.
    pool: IndexSet<Rc<Cut>>,
    rng: Pcg64Mcg,
}

impl Separator {
    pub(super) fn new(rng: Pcg64Mcg) -> Self {
        Self { pool: IndexSet::new(), rng }
    }

    /// Returns the most violated cuts that are not in `relaxation`. If `is_stalled`, separates only subtours.
    pub(super) fn separate_cuts(
        &mut self,
        relaxation: &Relaxation,
        is_stalled: bool,
        limits: &Limits,
    ) -> Result<Vec<Rc<Cut>>, Stop> {
        let support = relaxation.build_support_graph();
        let mut in_set = vec![false; support.vertex_count()];
        let mut candidates = cuts::separate_subtours(&support, limits)?.into_iter().map(Rc::new).collect_vec();
        if !is_stalled && candidates.len() < MAX_SUBTOURS_FOR_COMBS {
            self.pool.drain(..self.pool.len().saturating_sub(POOL_CAPACITY));
            let nearly_violated = self.pool.iter().map(|cut| (cut.get_slack(&support, &mut in_set), cut));
            let nearly_violated = nearly_violated.filter(|(slack, _)| *slack < MAX_TIGHTENING_SLACK).collect_vec();
            candidates.extend(
                nearly_violated.iter().filter(|(slack, _)| *slack < -MIN_VIOLATION).map(|&(_, cut)| cut.clone()),
            );
            for (_, cut) in nearly_violated.sample(&mut self.rng, TIGHTENED_CUTS_PER_ROUND) {
                candidates.extend(cut.tighten_comb(&support, &mut self.rng).map(Rc::new));
            }
            candidates.extend(
                cuts::separate_combs(&support, CONTRACTION_ROUNDS, &mut self.rng, limits)?.into_iter().map(Rc::new),
            );
        }
        // Rank by efficacy: the violation divided by an estimate of the row's norm.
        let scored = candidates.into_iter().sorted_unstable().dedup().filter_map(|cut| {
            let slack = cut.get_slack(&support, &mut in_set);
            let is_new = || relaxation.cuts().all(|other| *other != cut);
            (slack < -MIN_VIOLATION / 2.0 && is_new())
                .then(|| (slack / (cut.get_crossing_bounds().0 as f64).sqrt(), cut))
        });
        let quota = (support.vertex_count() / NODES_PER_CUT).max(MIN_CUT_QUOTA);
        let selected = scored.sorted_by(|a, b| a.0.total_cmp(&b.0)).take(quota).map(|(_, cut)| cut).collect_vec();
        self.pool.extend(selected.iter().cloned());
        Ok(selected)
    }
}
