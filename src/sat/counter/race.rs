//! Alternates the searches of one formula, on each thread.
//!
//! No branching heuristic suits all formulas. All searches approach the same count from below, so the one with the
//! highest lower bound after equally many steps is taken to be the fastest, and gets most of the steps.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use num_bigint::BigInt;
use num_traits::Zero;

use super::cache::ComponentCache;
use super::components::ClauseIndex;
use super::enumeration::Enumeration;
use super::search::{Heuristic, Search, SharedState};
use super::{Techniques, order};
use crate::Stop;
use crate::job::EngineContext;
use crate::sat::preprocess::{CountingFormula, Role};

/// Maximum size of the component cache. It is also limited to a quarter of the memory limit.
const MAX_CACHE_BYTES: u64 = 2 << 30;
/// The steps of the leading search in the first round, about 3 ms, and in the longest rounds.
const MIN_ROUND_STEPS: u64 = 300_000;
const MAX_ROUND_STEPS: u64 = 6_000_000;
/// The leading search gets this many times the steps of each other search.
const LEADER_WEIGHT: u64 = 10;
/// With existential variables no heuristic is expected to lead, so all get the same steps in this many rounds.
const TRIAL_ROUNDS: usize = 3;
/// A search can take the lead after this many steps, about 10 ms, so that its first descents do not decide.
const MIN_CHALLENGER_STEPS: u64 = 1_000_000;
/// The score of the highest rank in [`Heuristic::Vsads`], in occurrences.
const MAX_RANK_BONUS: f32 = 100.0;
/// Enumeration joins after this time, and then gets this fraction of the time of the searches.
const ENUMERATION_DELAY: Duration = Duration::from_millis(50);
const ENUMERATION_SHARE: f64 = 0.5;

/// Receives a lower bound on the count, including the formula's multiplier, and returns whether to stop.
pub(super) type BoundVisitor<'a> = &'a (dyn Fn(BigInt) -> Result<bool, Stop> + Sync);

/// Why a race ended.
pub(super) enum RaceResult {
    Counted(BigInt),
    /// The [`BoundVisitor`] stopped it.
    Stopped,
    /// The checkpoint returned a formula that is to replace the current one.
    Replaced(CountingFormula),
}

/// The first thread calls it after each round with its total steps. It may return a simpler formula.
pub(super) type Checkpoint<'a> =
    &'a (dyn Fn(&CountingFormula, u64, &EngineContext) -> Result<Option<CountingFormula>, Stop> + Sync);

pub(super) fn run_race(
    formula: CountingFormula,
    techniques: Techniques,
    context: &EngineContext,
    visit_bound: BoundVisitor,
    checkpoint: Checkpoint,
) -> Result<RaceResult, Stop> {
    if formula.variable_count() == 0 || formula.multiplier.is_zero() {
        return Ok(RaceResult::Counted(formula.multiplier));
    }
    let mut poller = context.limits.new_poller();
    let is_decidable: Vec<bool> = formula.roles.iter().map(|&role| role != Role::Existential).collect();
    let narrow_ranks = order::compute_ranks(&formula.clauses, &is_decidable, &mut poller)?;
    let is_quantified = formula.has_role(Role::Existential) && formula.has_role(Role::Support);
    let mut strategies = vec![(Heuristic::StaticOrder, false), (Heuristic::Probing, false)];
    if narrow_ranks.is_none() && !formula.clauses.is_mostly_binary() {
        strategies.reverse();
    }
    if techniques.learning && is_quantified {
        strategies = vec![(Heuristic::Vsads, true), (Heuristic::StaticOrder, true), (Heuristic::Probing, true)];
    } else if techniques.learning {
        strategies.push((Heuristic::Vsads, true));
    }
    let trial_rounds = if techniques.learning && is_quantified { TRIAL_ROUNDS } else { 0 };
    let variable_count = formula.variable_count();
    let shared = SharedState {
        index: ClauseIndex::new(&formula, &mut poller)?,
        rank_bonus: if narrow_ranks.is_some() { MAX_RANK_BONUS / variable_count as f32 } else { 0.0 },
        ranks: narrow_ranks.unwrap_or_else(|| (0..variable_count as u32).rev().collect()),
        cache: ComponentCache::new(MAX_CACHE_BYTES.min(context.limits.max_memory() / 4) as usize),
        decisions: Mutex::default(),
        formula,
    };
    let (race, thread_count) =
        (Race { shared: &shared, techniques, strategies, trial_rounds, visit_bound, checkpoint }, context.threads);
    let result = context.run_parallel_until(thread_count, |context, take_index| {
        take_index().map(|index| race.run_thread((thread_count > 1).then_some(index), context)).transpose()
    })?;
    Ok(result.expect("a thread returns only with a result"))
}

struct Race<'a> {
    shared: &'a SharedState,
    techniques: Techniques,
    /// The heuristics, each with whether it learns clauses. The first leads initially.
    strategies: Vec<(Heuristic, bool)>,
    trial_rounds: usize,
    visit_bound: BoundVisitor<'a>,
    checkpoint: Checkpoint<'a>,
}

impl Race<'_> {
    fn run_thread(&self, thread_index: Option<usize>, context: &EngineContext) -> Result<RaceResult, Stop> {
        let (formula, is_first_thread) = (&self.shared.formula, thread_index.unwrap_or(0) == 0);
        let (start, has_lower_bounds) = (Instant::now(), !formula.has_negative_weight());
        let max_stack_bytes =
            context.limits.max_memory() / (4 * self.strategies.len() * context.settings.threads.max(1)) as u64;
        let mut enumeration = Enumeration::new(formula, context);
        // Each search, created at its first turn, with its history. The leader is first.
        let (mut searches, mut unstarted): (Vec<(Search, BoundHistory)>, _) = (Vec::new(), self.strategies.iter());
        let mut round_steps = context.threshold(MIN_ROUND_STEPS).max(1);
        let mut total_steps = 0;
        for round in 0.. {
            let round_start = Instant::now();
            for position in 0..self.strategies.len() {
                if position == searches.len() {
                    let Some(&strategy) = unstarted.next() else { break };
                    searches.push((Search::new(self.shared, strategy, thread_index, context)?, BoundHistory::new()));
                }
                let (search, history) = &mut searches[position];
                let steps = if position == 0 || round < self.trial_rounds {
                    round_steps
                } else {
                    round_steps.div_ceil(LEADER_WEIGHT)
                };
                total_steps += steps;
                if let Some(count) = search.run_steps(steps)? {
                    return Ok(RaceResult::Counted(count * &formula.multiplier));
                }
                let bound = search.compute_lower_bound();
                if has_lower_bounds && (self.visit_bound)((&bound).max(&enumeration.count) * &formula.multiplier)? {
                    return Ok(RaceResult::Stopped);
                }
                history.push((search.step_count(), approximate_log2(&bound)));
            }
            let enumeration_time = round_start.elapsed().mul_f64(ENUMERATION_SHARE);
            if self.techniques.enumeration
                && is_first_thread
                && start.elapsed() >= ENUMERATION_DELAY * context.threshold(1)
                && enumeration.run_for(enumeration_time, context)?
            {
                return Ok(RaceResult::Counted(enumeration.count * &formula.multiplier));
            }
            for position in 1..searches.len() {
                if has_higher_bound(&searches[position].1, &searches[0].1, context.threshold(MIN_CHALLENGER_STEPS)) {
                    searches.swap(0, position);
                }
            }
            let mut position = 0..;
            searches.retain(|(search, _)| position.next() == Some(0) || search.estimate_memory() <= max_stack_bytes);
            context.limits.check_memory(2 * searches[0].0.estimate_memory(), "the model counter")?;
            if is_first_thread && let Some(simpler) = (self.checkpoint)(formula, total_steps, context)? {
                return Ok(RaceResult::Replaced(simpler));
            }
            round_steps = (round_steps + round_steps.div_ceil(4)).min(MAX_ROUND_STEPS);
        }
        unreachable!("the rounds end only with a result")
    }
}

/// The step count of a search after each of its turns, with the binary logarithm of its lower bound.
type BoundHistory = Vec<(u64, f64)>;

/// Whether `challenger` had the higher bound at the highest step count that both have reached.
fn has_higher_bound(challenger: &BoundHistory, leader: &BoundHistory, min_steps: u64) -> bool {
    let (Some(&(challenger_steps, _)), Some(&(leader_steps, _))) = (challenger.last(), leader.last()) else {
        return false;
    };
    let step_count = challenger_steps.min(leader_steps);
    let get_bound = |history: &BoundHistory| history[history.partition_point(|&(steps, _)| steps < step_count)].1;
    step_count >= min_steps && get_bound(challenger) > get_bound(leader)
}

fn approximate_log2(number: &BigInt) -> f64 {
    let shift = number.bits().saturating_sub(u64::BITS.into());
    let leading_bits = (number.magnitude() >> shift).iter_u64_digits().next().unwrap_or(0);
    shift as f64 + (leading_bits as f64).log2()
}
