//! Large neighborhood search (Shaw, CP 1998) with adaptive neighborhood sizes.
//!
//! A neighborhood assumes that one true cost literal becomes false, and then that part of the current model is
//! unchanged. An assumption that unit propagation refutes is skipped. Branch and bound searches the residual instance
//! for a model that costs no more, so the search also moves along plateaus.

use std::time::Duration;

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_pcg::Pcg64Mcg;

use super::bounds::{Bounds, Worker};
use super::branch_and_bound;
use super::subproblem::SubproblemBuilder;
use crate::formula::{Lit, Model, Var};
use crate::limits::LimitPoller;
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};
use crate::sat::propagation::{FlatLists, LBool, Trail};
use crate::{Stop, Value};

/// The conflict limit of a neighborhood.
const MAX_CONFLICTS: u64 = 100;
/// The factor by which a neighborhood grows after an exhausted search, and shrinks after an incomplete one.
const GROWTH_FACTOR: f64 = 1.15;
/// The literals that neighborhoods visit without progress while the strategy has its full weight: about 0.3 s.
const FULL_WEIGHT_LITERALS: f64 = 1.5e7;
/// The search of a neighborhood takes about as long as one pass over this many literals.
const SEARCH_LITERALS: usize = 50_000;
/// The share of the recent neighborhoods in the success rate of their kind.
const REWARD_DECAY: f64 = 0.05;

/// The strategy's weight, and its time between two checks, until another strategy has found a model.
const WAITING_WEIGHT: f64 = 0.05;
const WAITING_INTERVAL: Duration = Duration::from_micros(200);

/// The order in which variables are freed.
#[derive(Clone, Copy)]
enum Order {
    /// Breadth first along the clauses, from the seed.
    Distance,
    /// Runs of consecutive variables, which reductions number by their meaning.
    Blocks,
    Random,
}

/// The literals of the current model that may be assumed.
#[derive(Clone, Copy)]
enum Scope {
    Decisions,
    /// In a direct encoding, a false decision variable would restrict a freed integer.
    TrueDecisions,
    FalseTerms,
}

struct NeighborhoodKind {
    order: Order,
    scope: Scope,
    /// The fraction of the literals in the scope that are not assumed.
    free_fraction: f64,
    success_rate: f64,
}

struct Search<'a> {
    worker: &'a Worker<'a>,
    trail: Trail,
    occurrences: FlatLists<u32>,
    builder: SubproblemBuilder,
    poller: LimitPoller,
    rng: Pcg64Mcg,
    current: Model,
    cost: Value,
}

pub(super) fn search(worker: &Worker) -> SearchResult {
    let (instance, limits) = (worker.instance, &worker.context.limits);
    while worker.get_best_cost().is_none() {
        limits.set_strategy_weight(WAITING_WEIGHT);
        limits.check()?;
        std::thread::sleep(WAITING_INTERVAL);
    }
    limits.check_memory(64 * (instance.literal_count() + instance.variable_count) as u64, "the neighborhood search")?;
    let mut poller = limits.new_poller();
    let mut trail = Trail::from_clauses(instance.clauses.clone(), instance.variable_count, &mut poller)?;
    if !trail.propagate(&mut poller)? {
        return Ok(SearchStatus::Incomplete);
    }
    let occurrences = instance.clauses.build_occurrence_lists(instance.variable_count, &mut poller)?;
    let (builder, rng) = (SubproblemBuilder::new(instance), worker.context.new_rng(worker.index as u64));
    let mut search =
        Search { worker, trail, occurrences, builder, poller, rng, current: Model::default(), cost: Value::MAX };
    let orders = [Order::Distance, Order::Blocks, Order::Random];
    let mut kinds: Vec<_> = itertools::iproduct!(orders, [Scope::Decisions, Scope::TrueDecisions, Scope::FalseTerms])
        .map(|(order, scope)| NeighborhoodKind { order, scope, free_fraction: 0.15, success_rate: 0.3 })
        .collect();
    loop {
        if let Some((model, cost)) = worker.get_best().filter(|best| best.1 < search.cost) {
            (search.current, search.cost) = (model.resized(instance.variable_count), cost);
        }
        let mut draw = |kind: &NeighborhoodKind| (kind.success_rate + 0.02) / -search.rng.random::<f64>().ln();
        let draws = kinds.iter_mut().map(|kind| (draw(kind), kind));
        let (_, kind) = draws.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are several kinds");
        return_if_decided!(search.search_neighborhood(kind));
        worker.record_effort((instance.literal_count() + SEARCH_LITERALS) as f64 / FULL_WEIGHT_LITERALS, 0.1)?;
    }
}

impl Search<'_> {
    fn search_neighborhood(&mut self, kind: &mut NeighborhoodKind) -> SearchResult {
        let (instance, root_len) = (self.worker.instance, self.trail.lits().len());
        let true_terms: Vec<Lit> =
            instance.terms.iter().map(|term| term.0).filter(|&lit| self.current.is_true(lit)).collect();
        let Some(&seed) = true_terms.choose(&mut self.rng) else {
            return self.worker.submit_lower_bound(instance.base_cost);
        };
        let mut assumptions = self.list_assumptions(kind, seed.var());
        assumptions.drain(..((assumptions.len() as f64 * kind.free_fraction).ceil() as usize).min(assumptions.len()));
        self.assume_literals(std::iter::once(!seed).chain(assumptions.into_iter().rev()))?;

        let clauses = self.trail.collect_residual_clauses(&mut self.poller)?;
        let subproblem = self.builder.build_subproblem(clauses.iter());
        let mut model = self.current.clone();
        for var in instance.terms.iter().map(|term| term.0.var()) {
            model.0[var.index()] = self.builder.get_free_literal(var).is_positive();
        }
        self.trail.lits().iter().for_each(|lit| model.0[lit.var().index()] = lit.is_positive());
        self.trail.truncate(root_len);
        let fixed_cost = instance.evaluate_cost(&model);

        let bounds = Bounds::new(Some(self.cost - fixed_cost), &|_, _| Ok(SearchStatus::Incomplete));
        let worker = Worker::new(&subproblem.instance, &bounds, self.worker.context, 0, 0.0);
        let guide = subproblem.restrict_model(&self.current);
        let status = branch_and_bound::search_with_conflict_limit(&worker, Some(&guide), MAX_CONFLICTS)?;
        let factor = if status.is_decided() { GROWTH_FACTOR } else { 1.0 / GROWTH_FACTOR };
        // The odds change, so that the fraction can approach both 0 and 1.
        let odds = (kind.free_fraction / (1.0 - kind.free_fraction) * factor).clamp(1e-5, 1e3);
        kind.free_fraction = odds / (1.0 + odds);
        kind.success_rate *= 1.0 - REWARD_DECAY;
        let Some((best, cost)) = bounds.get_best() else { return Ok(SearchStatus::Incomplete) };
        kind.success_rate += REWARD_DECAY * if fixed_cost + cost < self.cost { 1.0 } else { 0.05 };
        subproblem.patch_model(&best, &mut model);
        (self.current, self.cost) = (model, fixed_cost + cost);
        self.worker.submit_model(&self.current)
    }

    /// Assigns each of `lits` that propagates without a conflict and keeps the cost within the current one.
    fn assume_literals(&mut self, lits: impl Iterator<Item = Lit>) -> Result<(), Stop> {
        let mut slack = self.cost - self.worker.instance.base_cost;
        for lit in lits {
            if self.trail.value(lit) == LBool::Undef {
                let start = self.trail.lits().len();
                self.trail.decide(lit);
                let is_consistent = self.trail.propagate(&mut self.poller)?;
                let cost: Value = self.trail.lits()[start..].iter().map(|&lit| self.builder.get_weight(lit)).sum();
                if is_consistent && cost <= slack {
                    slack -= cost;
                } else {
                    self.trail.undo_level();
                }
            }
        }
        Ok(())
    }

    /// The true literals in the scope of `kind`, in the order in which they are freed.
    fn list_assumptions(&mut self, kind: &NeighborhoodKind, seed: Var) -> Vec<Lit> {
        let instance = self.worker.instance;
        let decisions = instance.decision_variables.iter().map(|&var| self.current.true_literal(var));
        let mut lits: Vec<Lit> = match kind.scope {
            Scope::Decisions => decisions.collect(),
            Scope::TrueDecisions => decisions.filter(|lit| lit.is_positive()).collect(),
            Scope::FalseTerms => {
                instance.terms.iter().map(|term| !term.0).filter(|&lit| self.current.is_true(lit)).collect()
            }
        };
        match kind.order {
            Order::Random => lits.shuffle(&mut self.rng),
            Order::Blocks => {
                let free_count = lits.len() as f64 * kind.free_fraction;
                let block_len = (free_count / self.rng.random_range(1.0..8.0)).ceil() as usize + 1;
                let offset = self.rng.random_range(0..=lits.len());
                lits.rotate_left(offset);
                let mut blocks: Vec<&[Lit]> = lits.chunks(block_len).collect();
                blocks.shuffle(&mut self.rng);
                lits = blocks.concat();
            }
            Order::Distance => {
                let ranks = self.rank_by_distance(seed);
                lits.sort_unstable_by_key(|lit| ranks[lit.var().index()]);
            }
        }
        lits
    }

    /// The position of each variable in a randomized breadth-first search from `seed`.
    fn rank_by_distance(&mut self, seed: Var) -> Vec<u32> {
        let instance = self.worker.instance;
        let (mut ranks, mut is_visited) =
            (vec![u32::MAX; instance.variable_count], vec![false; instance.clauses.len()]);
        let mut queue = vec![seed];
        ranks[seed.index()] = 0;
        for position in 0.. {
            let (Some(&var), start) = (queue.get(position), queue.len()) else { break };
            for &clause in [true, false].iter().flat_map(|&value| &self.occurrences[var.lit(value).code()]) {
                if !std::mem::replace(&mut is_visited[clause as usize], true) {
                    let neighbors = instance.clauses[clause as usize].iter().map(|lit| lit.var());
                    queue.extend(neighbors.filter(|var| std::mem::replace(&mut ranks[var.index()], 0) == u32::MAX));
                }
            }
            queue[start..].shuffle(&mut self.rng);
        }
        queue.iter().zip(0..).for_each(|(var, rank)| ranks[var.index()] = rank);
        ranks
    }
}
