//! One resumable search over decisions and components.
//!
//! A search that learns asks the [`SatOracle`] at each branch, and enters only satisfiable ones. A learned clause
//! could otherwise prune a component because a sibling is unsatisfiable, and the wrong count would be cached (Sang et
//! al., SAT 2004). It also means that a component without a projected variable counts 1 with no further work.

use std::cmp::Reverse;
use std::sync::Mutex;

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::cache::ComponentCache;
use super::components::{ClauseIndex, Component, ComponentAnalyzer, StackHeights};
use crate::Stop;
use crate::formula::{Lit, Var};
use crate::job::EngineContext;
use crate::limits::lock;
use crate::sat::SatResult;
use crate::sat::oracle::SatOracle;
use crate::sat::preprocess::CountingFormula;
use crate::sat::propagation::SearchCounters;

/// Probing more variables saved no time on random or planning formulas.
const MAX_PROBED_VARIABLES: usize = 20;
/// The conflict scores are halved once in this many decisions, as in sharpSAT.
const DECAY_DECISIONS: u64 = 128;
/// Threads agree on their decisions, and differ in the first branch, down to this depth.
const MAX_COORDINATED_DEPTH: usize = 14;
/// The analyzer visits about this many list items in the time of one step of the oracle.
const ITEMS_PER_STEP: u64 = 6;

/// The branching heuristic within a component.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heuristic {
    /// The variable of the highest rank. A static order maximizes cache hits.
    StaticOrder,
    /// Failed literal probing, which detects conflicts early.
    Probing,
    /// Occurrences plus recent conflicts (Sang, Beame and Kautz, SAT 2005), with a bonus for a high rank.
    Vsads,
}

/// What all searches of one formula share.
pub(super) struct SharedState {
    pub formula: CountingFormula,
    pub index: ClauseIndex,
    /// The position of each variable in an elimination order.
    pub ranks: Vec<u32>,
    /// The score that [`Heuristic::Vsads`] adds for each unit of rank.
    pub rank_bonus: f32,
    pub cache: ComponentCache,
    /// The decision that the first thread made in a component near the root, by the hash of its key.
    pub decisions: Mutex<FxHashMap<u64, Var>>,
}

/// A stack frame: a component that is being counted.
struct Frame {
    component: Component,
    /// The decision of the current branch. The root has none.
    decision: Option<Lit>,
    /// The count of the first branch, once it is known.
    first_count: Option<BigInt>,
    /// The product of the counts of the current branch's finished subcomponents, or `None` before its expansion.
    product: Option<BigInt>,
    /// The index of the branch's first unfinished subcomponent in [`Search::pending`].
    pending_start: usize,
    heights: StackHeights,
}

pub(super) struct Search<'a> {
    shared: &'a SharedState,
    heuristic: Heuristic,
    is_learning: bool,
    /// The index of this search's thread, if there are several.
    thread_index: Option<usize>,
    oracle: SatOracle,
    analyzer: ComponentAnalyzer<'a>,
    frames: Vec<Frame>,
    pending: Vec<Component>,
    counters: SearchCounters,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        shared: &'a SharedState,
        (heuristic, is_learning): (Heuristic, bool),
        thread_index: Option<usize>,
        context: &EngineContext,
    ) -> Result<Self, Stop> {
        let mut search = Self {
            shared,
            heuristic,
            is_learning,
            thread_index,
            oracle: SatOracle::new(&shared.formula.clauses, shared.formula.variable_count(), context)?,
            analyzer: ComponentAnalyzer::new(&shared.formula, &shared.index),
            frames: Vec::new(),
            pending: Vec::new(),
            counters: SearchCounters::new(context),
        };
        search.push_frame(search.analyzer.get_root(), None);
        Ok(search)
    }

    pub(super) fn step_count(&self) -> u64 {
        self.oracle.step_count() + self.analyzer.item_count / ITEMS_PER_STEP
    }

    /// The memory of the unfinished components, in bytes.
    pub(super) fn estimate_memory(&self) -> u64 {
        self.analyzer.estimate_memory()
    }

    /// The count of the finished branches: a lower bound if no weight is negative.
    pub(super) fn compute_lower_bound(&self) -> BigInt {
        let (mut bound, mut pending_end) = (BigInt::one(), self.pending.len());
        for frame in self.frames.iter().rev() {
            let is_known_satisfiable = self.is_learning || frame.pending_start == pending_end;
            let product = frame.product.as_ref().filter(|_| is_known_satisfiable);
            bound = product.map(|product| product * bound).unwrap_or_default();
            bound += frame.first_count.as_ref().unwrap_or(&BigInt::ZERO);
            if self.is_learning && frame.decision.is_some() && bound.is_zero() {
                bound.set_one();
            }
            pending_end = frame.pending_start;
        }
        bound
    }

    /// Continues for about `max_steps`. Returns the count, without the formula's multiplier, once it is known.
    pub(super) fn run_steps(&mut self, max_steps: u64) -> Result<Option<BigInt>, Stop> {
        let step_limit = self.step_count() + max_steps;
        let oracle_step_limit = self.oracle.step_count() + max_steps;
        while self.step_count() < step_limit {
            let frame = self.frames.last_mut().expect("the root frame remains until the end");
            let Some(product) = &frame.product else {
                self.expand_branch(oracle_step_limit)?;
                continue;
            };
            if product.is_zero() {
                self.pending.truncate(frame.pending_start);
            }
            if self.pending.len() > frame.pending_start
                && let Some(component) = self.pending.pop()
            {
                let decision = self.pick_branch_literal(&component)?;
                self.push_frame(component, Some(decision));
            } else if let Some(count) = self.finish_branch()? {
                return Ok(Some(count));
            }
        }
        Ok(None)
    }

    fn push_frame(&mut self, component: Component, decision: Option<Lit>) {
        let (pending_start, heights) = (self.pending.len(), self.analyzer.get_heights());
        self.frames.push(Frame { component, decision, first_count: None, product: None, pending_start, heights });
    }

    /// Makes the top frame's decision, and splits its component. Cache misses become pending. If the oracle reaches
    /// `step_limit`, the frame is unchanged.
    fn expand_branch(&mut self, step_limit: u64) -> Result<(), Stop> {
        let Self { oracle, analyzer, pending, frames, .. } = self;
        let (level, conflict_count) = (oracle.decision_level(), oracle.conflict_count());
        let frame = frames.last_mut().expect("there is a frame to expand");
        let result = match frame.decision.map_or(Ok(None), |decision| oracle.decide(decision))? {
            Some(conflict) if self.is_learning => oracle.learn_clause(conflict).map(|_| SatResult::Unsat)?,
            Some(_) => SatResult::Unsat,
            None if self.is_learning => oracle.solve(step_limit)?,
            None => SatResult::Sat(()),
        };
        self.counters.conflicts +=
            (oracle.conflict_count() - conflict_count).max(u64::from(result == SatResult::Unsat));
        match result {
            SatResult::Unknown => oracle.backtrack(level),
            SatResult::Unsat => frame.product = Some(BigInt::ZERO),
            SatResult::Sat(()) => {
                let item_count = analyzer.item_count;
                let mut product = analyzer.split_component(&frame.component, oracle, pending);
                let is_finished = |component: &mut Component| {
                    (self.is_learning && !component.is_projected)
                        || self.shared.cache.get(analyzer.build_key(component)).map(|count| product *= count).is_some()
                };
                pending.extract_if(frame.pending_start.., is_finished).for_each(drop);
                // The smallest component is counted first: if it is unsatisfiable, the others are skipped.
                pending[frame.pending_start..].sort_unstable_by_key(|component| Reverse(component.vars.len()));
                oracle.poller.advance(analyzer.item_count - item_count + product.bits() / 64)?;
                frame.product = Some(product);
            }
        }
        Ok(())
    }

    /// Moves on to the top frame's second branch, or to its parent. Returns the count of the root.
    fn finish_branch(&mut self) -> Result<Option<BigInt>, Stop> {
        let mut frame = self.frames.pop().expect("there is a frame to finish");
        let count = frame.product.take().expect("the branch is expanded");
        let (Some(decision), Some(parent)) = (frame.decision, self.frames.last_mut()) else { return Ok(Some(count)) };
        self.oracle.backtrack(self.oracle.decision_level() - 1);
        self.analyzer.truncate_stacks(frame.heights);
        if frame.first_count.is_none() && (frame.component.is_projected || count.is_zero()) {
            self.frames.push(Frame { decision: Some(!decision), first_count: Some(count), ..frame });
            return Ok(None);
        }
        let total = count + frame.first_count.unwrap_or_default();
        self.shared.cache.insert(self.analyzer.build_key(&frame.component), &total);
        let product = parent.product.as_mut().expect("a parent is expanded");
        *product *= total;
        self.oracle.poller.advance(product.bits() / 64).map(|()| None)
    }

    fn pick_branch_literal(&mut self, component: &Component) -> Result<Lit, Stop> {
        self.counters.decisions += 1;
        let (var, depth) = (self.pick_variable(component)?, self.frames.len() - 1);
        let Some(thread_index) = self.thread_index.filter(|_| depth < MAX_COORDINATED_DEPTH) else {
            // The witness's branch needs no SAT call.
            return Ok(if self.is_learning { self.oracle.get_witness_literal(var) } else { var.lit(true) });
        };
        // Threads search the same tree in different orders, and find each other's subtrees in the cache.
        let hash = xxh3_64_with_seed(self.analyzer.build_key(component), self.heuristic as u64);
        let agreed = *lock(&self.shared.decisions).entry(hash).or_insert(var);
        let var = self.analyzer.iter_candidates(component).find(|&candidate| candidate == agreed).unwrap_or(var);
        // Any two threads differ in the parity of about half of the masks.
        let mask = if depth < 4 { 1 << depth | 1 } else { hash as usize | 1 };
        Ok(var.lit((thread_index & mask).count_ones().is_multiple_of(2)))
    }

    fn pick_variable(&mut self, component: &Component) -> Result<Var, Stop> {
        let (oracle, analyzer) = (&mut self.oracle, &mut self.analyzer);
        let SharedState { ranks, rank_bonus, .. } = self.shared;
        let selected = match self.heuristic {
            Heuristic::StaticOrder => analyzer.iter_candidates(component).max_by_key(|var| ranks[var.index()]),
            Heuristic::Probing => {
                let weigh_clause =
                    |clause: &[Lit]| 4.0 / (1u64 << oracle.iter_unassigned(clause).count().min(63)) as f32;
                let scored = analyzer.score_candidates(component, oracle, weigh_clause);
                let best = scored.map(|(var, score)| (score.to_bits(), var)).k_largest(MAX_PROBED_VARIABLES);
                probe_candidates(oracle, best.map(|(_, var)| var))?
            }
            Heuristic::Vsads => {
                if self.counters.decisions.is_multiple_of(DECAY_DECISIONS + ranks.len() as u64 / 16) {
                    oracle.halve_conflict_scores();
                }
                let get_bonus = |var: Var| oracle.get_conflict_score(var) + rank_bonus * ranks[var.index()] as f32;
                let scored = analyzer.score_candidates(component, oracle, |_| 1.0);
                scored.max_by_key(|&(var, score)| (score + get_bonus(var)).to_bits()).map(|(var, _)| var)
            }
        };
        Ok(selected.expect("every component has a candidate variable"))
    }
}

/// A candidate with a failed literal, or else the one with the largest product of implied literal counts.
fn probe_candidates(oracle: &mut SatOracle, candidates: impl Iterator<Item = Var>) -> Result<Option<Var>, Stop> {
    let mut best = (0, None);
    for var in candidates {
        let mut implied_product = 1;
        for value in [true, false] {
            let Some(implied_count) = oracle.probe_literal(var.lit(value))? else { return Ok(Some(var)) };
            implied_product *= implied_count;
        }
        if implied_product > best.0 {
            best = (implied_product, Some(var));
        }
    }
    Ok(best.1)
}
