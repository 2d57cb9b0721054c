//! Local search with dynamic clause weights: NuWLS (Chu, Cai and Luo, AAAI 2023).
//!
//! It flips the best of a sample of the variables that lower the falsified dynamic weight. In a local optimum it raises
//! the weights of the falsified hard clauses, and those of soft clauses if the cost is not an improvement. Restarts
//! vary the weighting scheme.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::bounds::Worker;
use super::soft_clauses::WeightedClauses;
use crate::formula::Var;
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};
use crate::sat::propagation::FlatLists;
use crate::{Stop, Value};

/// The dynamic weight of a soft clause of average weight grows in steps of this size.
const WEIGHT_UNIT: i64 = 1024;
/// The clause visits without progress that the strategy gets at its full weight: about 0.1 s.
const FULL_WEIGHT_STEPS: f64 = 2e7;
/// The clause visits between two reports, at least.
const REPORT_STEPS: u64 = 20_000;
/// The first restarts follow this many flips per variable without an improvement. The number doubles with each cycle.
const STALLED_FLIPS_PER_VARIABLE: u64 = 10;

#[derive(Clone, Copy)]
struct Scheme {
    /// The increment of a hard clause's weight, in units.
    hard_increment: i64,
    /// The maximum weight of a soft clause, in increments, if only the falsified ones are raised. With `None`, all are
    /// raised together (Zheng, Chen, Li and He, IJCAI 2024).
    soft_limit: Option<i64>,
    sample_len: usize,
}

const SCHEMES: [Scheme; 5] = [
    Scheme { hard_increment: 1, soft_limit: Some(50), sample_len: 50 },
    Scheme { hard_increment: 1, soft_limit: None, sample_len: 50 },
    Scheme { hard_increment: 3, soft_limit: Some(2), sample_len: 15 },
    Scheme { hard_increment: 20, soft_limit: None, sample_len: 90 },
    Scheme { hard_increment: 1, soft_limit: Some(500), sample_len: 25 },
];

/// A set of indices with constant-time insertion, removal and sampling.
struct IndexSet {
    members: Vec<u32>,
    positions: Vec<u32>,
}

impl IndexSet {
    const ABSENT: u32 = u32::MAX;

    fn new(capacity: usize) -> Self {
        Self { members: Vec::new(), positions: vec![Self::ABSENT; capacity] }
    }

    #[inline]
    fn set_membership(&mut self, index: usize, is_member: bool) {
        let position = self.positions[index];
        if is_member && position == Self::ABSENT {
            self.positions[index] = self.members.len() as u32;
            self.members.push(index as u32);
        } else if !is_member && position != Self::ABSENT {
            self.positions[self.members[self.members.len() - 1] as usize] = position;
            self.members.swap_remove(position as usize);
            self.positions[index] = Self::ABSENT;
        }
    }

    fn sample(&self, rng: &mut Pcg64Mcg) -> usize {
        self.members[((u64::from(rng.random::<u32>()) * self.members.len() as u64) >> 32) as usize] as usize
    }
}

#[derive(Clone, Copy, Default)]
struct ClauseState {
    weight: i64,
    true_count: u32,
    /// The XOR of the variables of the true literals.
    true_variables: u32,
}

struct Walk<'a> {
    formula: &'a WeightedClauses,
    occurrences: &'a FlatLists<u32>,
    scheme: Scheme,
    /// For each soft clause, the increment of its dynamic weight.
    increments: &'a [i64],
    /// A soft clause of at least this weight is treated as hard.
    hard_weight: Value,
    values: Vec<bool>,
    states: Vec<ClauseState>,
    /// The decrease of the falsified dynamic weight if a variable is flipped.
    scores: Vec<i64>,
    flip_times: Vec<u64>,
    improving: IndexSet,
    /// The falsified clauses that are treated as hard, and the others.
    falsified: [IndexSet; 2],
    cost: Value,
    flip_count: u64,
    step_count: u64,
}

pub(super) fn search(worker: &Worker) -> SearchResult {
    search_with_step_limit(worker, u64::MAX)
}

/// Searches for about `max_steps` clause visits.
pub(super) fn search_with_step_limit(worker: &Worker, mut max_steps: u64) -> SearchResult {
    let (instance, limits) = (worker.instance, &worker.context.limits);
    limits.check_memory(48 * (instance.literal_count() + instance.variable_count) as u64, "the local search")?;
    let formula = WeightedClauses::new(instance, limits)?;
    if formula.clauses.iter().any(<[_]>::is_empty) {
        return Ok(SearchStatus::Incomplete);
    }
    let occurrences = formula.clauses.build_occurrence_lists(instance.variable_count, &mut limits.new_poller())?;
    let mut rng = worker.context.new_rng(worker.index as u64);
    for restart in worker.index.. {
        let best = worker.get_best();
        let hard_weight = best.as_ref().map_or(Value::MAX, |best| best.1 - instance.base_cost + 1);
        let soft_weights = formula.weights.iter().filter(|&&weight| weight < hard_weight);
        let unit = WEIGHT_UNIT as f64 * soft_weights.clone().count() as f64 / soft_weights.sum::<Value>().max(1) as f64;
        let increments: Vec<i64> =
            formula.weights.iter().map(|&weight| (weight as f64 * unit).clamp(1.0, 1e9) as i64).collect();
        let values = match best.filter(|_| restart % 3 != 2) {
            Some((model, _)) => model.resized(instance.variable_count).0,
            None => build_greedy_values(&formula, &occurrences, &mut rng),
        };
        let scheme = SCHEMES[restart % SCHEMES.len()];
        let mut walk = Walk::new(&formula, &occurrences, scheme, &increments, hard_weight, values);
        let cycle = (restart / SCHEMES.len()).min(10);
        let max_stalled_flips = (STALLED_FLIPS_PER_VARIABLE * (instance.variable_count as u64 + 10).min(5000)) << cycle;
        let status = walk.run(worker, &mut rng, max_stalled_flips, max_steps);
        worker.context.add_statistic("flips", walk.flip_count);
        return_if_decided!(status);
        max_steps = max_steps.saturating_sub(walk.step_count + 1);
        if max_steps == 0 || walk.falsified.iter().all(|set| set.members.is_empty()) {
            break;
        }
    }
    Ok(SearchStatus::Incomplete)
}

/// Gives each variable a random value, biased toward its more frequent literal.
fn build_greedy_values(formula: &WeightedClauses, occurrences: &FlatLists<u32>, rng: &mut Pcg64Mcg) -> Vec<bool> {
    let mut values: Vec<bool> = (0..occurrences.len() / 2)
        .map(|index| {
            let [positive, negative] =
                [true, false].map(|value| occurrences[Var::new(index).lit(value).code()].len().pow(2));
            rng.random_range(0..=positive + negative) < positive
        })
        .collect();
    for clause in formula.clauses.iter().take(formula.hard_count).filter(|clause| clause.len() == 1) {
        values[clause[0].var().index()] = clause[0].is_positive();
    }
    values
}

impl<'a> Walk<'a> {
    fn new(
        formula: &'a WeightedClauses,
        occurrences: &'a FlatLists<u32>,
        scheme: Scheme,
        increments: &'a [i64],
        hard_weight: Value,
        values: Vec<bool>,
    ) -> Self {
        let (variable_count, clause_count) = (values.len(), formula.clauses.len());
        let mut walk = Self {
            formula,
            occurrences,
            scheme,
            increments,
            hard_weight,
            values,
            states: vec![ClauseState::default(); clause_count],
            scores: vec![0; variable_count],
            flip_times: vec![0; variable_count],
            improving: IndexSet::new(variable_count),
            falsified: [IndexSet::new(clause_count), IndexSet::new(clause_count)],
            cost: 0,
            flip_count: 0,
            step_count: formula.clauses.items.len() as u64,
        };
        for (index, clause) in formula.clauses.iter().enumerate() {
            for lit in clause.iter().filter(|lit| walk.values[lit.var().index()] == lit.is_positive()) {
                walk.states[index].true_count += 1;
                walk.states[index].true_variables ^= lit.var().index() as u32;
            }
            if walk.states[index].true_count == 0 {
                walk.set_falsified(index, true);
            }
            walk.add_weight(index, walk.get_soft_increment(index).unwrap_or(WEIGHT_UNIT));
        }
        walk
    }

    /// Flips until `max_stalled_flips` in a row do not improve the best cost of this walk, or for `max_steps`.
    fn run(&mut self, worker: &Worker, rng: &mut Pcg64Mcg, max_stalled_flips: u64, max_steps: u64) -> SearchResult {
        let (mut best_cost, mut last_improvement, mut recorded_steps) = (Value::MAX, 0, 0);
        // A report takes linear time, so only the last model of a descent is kept, and only that of a batch is reported.
        let report_steps = REPORT_STEPS.max(self.formula.clauses.items.len() as u64);
        let mut poller = worker.context.limits.new_poller();
        loop {
            let (mut unreported, batch_end) = (None, max_steps.min(self.step_count + report_steps));
            let mut is_finished = false;
            while !is_finished && self.step_count <= batch_end {
                poller.tick()?;
                let next = self.pick_improving_variable(rng);
                if self.falsified[0].members.is_empty() && self.cost < best_cost && !self.is_descent_step(next) {
                    (best_cost, last_improvement) = (self.cost, self.flip_count);
                    self.values.clone_into(unreported.get_or_insert_default());
                    self.step_count += self.values.len() as u64 / 64;
                }
                match next.or_else(|| self.escape_local_optimum(rng, best_cost)) {
                    Some(variable) => self.flip_variable(variable),
                    None => is_finished = true,
                }
            }
            if let Some(values) = unreported {
                return_if_decided!(worker.submit_model(&self.formula.build_model(&values)));
            }
            self.record_steps(worker, &mut recorded_steps)?;
            if is_finished || self.flip_count - last_improvement > max_stalled_flips || self.step_count >= max_steps {
                return Ok(SearchStatus::Incomplete);
            }
        }
    }

    fn record_steps(&self, worker: &Worker, recorded_steps: &mut u64) -> Result<(), Stop> {
        let step_count = self.step_count - std::mem::replace(recorded_steps, self.step_count);
        worker.record_effort(step_count as f64 / FULL_WEIGHT_STEPS, 0.1)
    }

    /// Whether flipping `variable` falsifies no clause, so that the next assignment is at least as good.
    fn is_descent_step(&self, variable: Option<usize>) -> bool {
        variable.is_some_and(|index| {
            let clauses = &self.occurrences[Var::new(index).lit(self.values[index]).code()];
            clauses.iter().all(|&clause| self.states[clause as usize].true_count > 1)
        })
    }

    /// The increment of `clause`, or `None` if it is treated as hard.
    #[inline]
    fn get_soft_increment(&self, clause: usize) -> Option<i64> {
        let index = clause.checked_sub(self.formula.hard_count)?;
        (self.formula.weights[index] < self.hard_weight).then(|| self.increments[index])
    }

    fn find_best_variable(&self, variables: impl Iterator<Item = usize>) -> Option<usize> {
        variables.max_by_key(|&index| (self.scores[index], std::cmp::Reverse(self.flip_times[index])))
    }

    fn pick_improving_variable(&mut self, rng: &mut Pcg64Mcg) -> Option<usize> {
        self.step_count += self.improving.members.len().min(self.scheme.sample_len) as u64 + 4;
        if self.improving.members.len() <= self.scheme.sample_len {
            return self.find_best_variable(self.improving.members.iter().map(|&index| index as usize));
        }
        self.find_best_variable((0..self.scheme.sample_len).map(|_| self.improving.sample(rng)))
    }

    /// Raises weights, and returns a variable of a falsified clause if there is one.
    fn escape_local_optimum(&mut self, rng: &mut Pcg64Mcg, best_cost: Value) -> Option<usize> {
        for position in 0..self.falsified[0].members.len() {
            self.add_weight(self.falsified[0].members[position] as usize, self.scheme.hard_increment * WEIGHT_UNIT);
        }
        match self.scheme.soft_limit {
            _ if self.cost < best_cost => {}
            Some(limit) => {
                for position in 0..self.falsified[1].members.len() {
                    let clause = self.falsified[1].members[position] as usize;
                    let increment = self.increments[clause - self.formula.hard_count];
                    self.add_weight(clause, increment.min(limit * increment - self.states[clause].weight));
                }
            }
            None => {
                for clause in self.formula.hard_count..self.formula.clauses.len() {
                    self.add_weight(clause, self.get_soft_increment(clause).unwrap_or(0));
                }
            }
        }
        let clause = &self.formula.clauses[self.falsified.iter().find(|set| !set.members.is_empty())?.sample(rng)];
        if rng.random_ratio(1, 32) {
            return Some(clause[rng.random_range(0..clause.len())].var().index());
        }
        self.find_best_variable(clause.iter().map(|lit| lit.var().index()))
    }

    #[inline]
    fn add_weight(&mut self, clause: usize, amount: i64) {
        self.step_count += 1;
        let state = &mut self.states[clause];
        state.weight += amount;
        match (state.true_count, state.true_variables) {
            _ if amount == 0 => {}
            (0, _) => self.add_to_scores(clause, amount),
            (1, variable) => self.add_to_score(variable as usize, -amount),
            _ => {}
        }
    }

    #[inline]
    fn add_to_score(&mut self, variable: usize, amount: i64) {
        self.scores[variable] += amount;
        self.improving.set_membership(variable, self.scores[variable] > 0);
    }

    #[inline]
    fn add_to_scores(&mut self, clause: usize, amount: i64) {
        let lits = &self.formula.clauses[clause];
        self.step_count += lits.len() as u64;
        lits.iter().for_each(|lit| self.add_to_score(lit.var().index(), amount));
    }

    #[inline]
    fn set_falsified(&mut self, clause: usize, is_falsified: bool) {
        let is_soft = self.get_soft_increment(clause).is_some();
        self.falsified[usize::from(is_soft)].set_membership(clause, is_falsified);
        if is_soft {
            let weight = self.formula.weights[clause - self.formula.hard_count];
            self.cost += if is_falsified { weight } else { -weight };
        }
    }

    fn flip_variable(&mut self, variable: usize) {
        self.flip_count += 1;
        self.flip_times[variable] = self.flip_count;
        self.values[variable] ^= true;
        let (lit, occurrences) = (Var::new(variable).lit(self.values[variable]), self.occurrences);
        for (clauses, is_gain) in [(&occurrences[lit.code()], true), (&occurrences[(!lit).code()], false)] {
            self.step_count += clauses.len() as u64;
            for &clause in clauses {
                let state = &mut self.states[clause as usize];
                let previous = *state;
                state.true_variables ^= variable as u32;
                state.true_count = if is_gain { state.true_count + 1 } else { state.true_count - 1 };
                // The state of the clause without the flipped literal, and the change of a score that counts it.
                let (others, weight) = if is_gain { (previous, state.weight) } else { (*state, -state.weight) };
                if others.true_count == 0 {
                    self.set_falsified(clause as usize, !is_gain);
                    self.add_to_scores(clause as usize, -weight);
                    self.add_to_score(variable, -weight);
                } else if others.true_count == 1 {
                    self.add_to_score(others.true_variables as usize, weight);
                }
            }
        }
    }
}
