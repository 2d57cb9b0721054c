use std::ops::ControlFlow;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use reductio::model::*;
use reductio::{Engine, Problem, Rules, Settings};

use crate::{Rng, Sample, assert_conformance};

/// The number of kinds of constraint in [`Generator::generate_constraint`].
const CONSTRAINT_KIND_COUNT: usize = 24;
const MAX_CANDIDATE_COUNT: u128 = 3000;

struct Generator<'a> {
    rng: &'a mut Rng,
    model: ConstraintModel,
    integers: Vec<IntVar>,
    booleans: Vec<BoolVar>,
    /// Earlier subexpressions, which are reused at random.
    shared_integers: Vec<IntExpr>,
    shared_booleans: Vec<BoolExpr>,
}

impl Generator<'_> {
    fn generate_constant(&mut self) -> i64 {
        self.rng.random_range(-1..=4)
    }

    fn generate_coefficient(&mut self) -> i128 {
        let max = *[1, 1, 3, 3, 20, 1000, 1 << 70].choose(self.rng).unwrap();
        self.rng.random_range(-max..=max)
    }

    fn generate_array(&mut self, length: usize, depth: usize) -> Vec<IntExpr> {
        let offset: usize = self.rng.random_range(0..10);
        let generate_item = |index: usize| match self.integers.get((offset + index) % self.integers.len().max(1)) {
            Some(variable) if self.rng.random_bool(0.75) => variable.into(),
            _ => self.generate_integer(depth),
        };
        (0..length).map(generate_item).collect()
    }

    fn generate_integer(&mut self, depth: usize) -> IntExpr {
        if depth == 0 || self.rng.random_bool(0.4) {
            let variable = self.integers.choose(self.rng).map(IntExpr::from);
            let variable = variable.unwrap_or_else(|| self.booleans.choose(self.rng).unwrap().into());
            return match self.rng.random_range(0..10) {
                0 | 1 => self.generate_constant().into(),
                2 => self.shared_integers.choose(self.rng).cloned().unwrap_or(variable),
                3 => self.generate_constant() - variable,
                _ => variable,
            };
        }
        let (left, right) = (self.generate_integer(depth - 1), self.generate_integer(depth - 1));
        let length = self.rng.random_range(0..5);
        let expression = match self.rng.random_range(0..14) {
            0 => left + right,
            1 => left - self.generate_constant() * right,
            2 | 3 => left * right,
            4 => left / right,
            5 => left % right,
            6 => left.pow(right),
            7 => left.abs(),
            8 => minimum(self.generate_array(length, depth - 1)),
            9 => maximum(self.generate_array(length, depth - 1)),
            10 => element(self.generate_array(length, depth - 1), left),
            11 => element((0..length).map(|_| self.generate_constant()).collect_vec(), left),
            12 => if_then_else(self.generate_boolean(depth - 1), left, right),
            _ => self.generate_boolean(depth - 1).into(),
        };
        self.shared_integers.push(expression.clone());
        expression
    }

    fn generate_sum(&mut self, depth: usize) -> IntExpr {
        let is_weighted = self.rng.random();
        let variables = self.model.variables().filter(|_| self.rng.random_bool(0.8)).map(IntExpr::from).collect_vec();
        let items = [variables, (0..self.rng.random_range(0..3)).map(|_| self.generate_integer(depth)).collect()];
        let weigh = |item| (if is_weighted { self.generate_coefficient() } else { 1 }, item);
        weighted_sum(items.concat().into_iter().map(weigh).collect_vec())
    }

    fn generate_boolean(&mut self, depth: usize) -> BoolExpr {
        let kind = self.rng.random_range(0..2 * CONSTRAINT_KIND_COUNT);
        let expression = match self.booleans.choose(self.rng) {
            Some(variable) if self.rng.random() => variable.into(),
            _ if kind == 0 && !self.shared_booleans.is_empty() => self.shared_booleans.choose(self.rng).unwrap().into(),
            _ if depth > 0 && kind < CONSTRAINT_KIND_COUNT => self.generate_constraint(kind, depth - 1),
            _ => self.generate_constraint(kind % 3, 0),
        };
        self.shared_booleans.push(expression.clone());
        if self.rng.random() { expression } else { !expression }
    }

    fn generate_comparison(&mut self, left: IntExpr, right: IntExpr) -> BoolExpr {
        match self.rng.random_range(0..7) {
            0 | 1 => left.equals(right),
            2 => left.not_equals(right),
            3 => left.at_most(right),
            4 => left.at_least(right),
            5 => left.less_than(right),
            _ => left.greater_than(right),
        }
    }

    fn generate_activities(&mut self, length: usize, depth: usize) -> Vec<Activity> {
        let starts = self.generate_array(length, depth);
        let generate_activity = |start| {
            let [duration, demand] = [(); 2].map(|()| match self.rng.random_bool(0.7) {
                true => self.rng.random_range(0..4).into(),
                false => self.generate_integer(0),
            });
            let presence = if self.rng.random_bool(0.7) { true.into() } else { self.generate_boolean(0) };
            Activity::new(start, duration).with_demand(demand).with_presence(presence)
        };
        starts.into_iter().map(generate_activity).collect()
    }

    fn generate_constraint(&mut self, kind: usize, depth: usize) -> BoolExpr {
        let length = self.rng.random_range(0..=self.integers.len().max(2)).max(self.rng.random_range(0..=4));
        let items = self.generate_array(length, depth);
        let values = (0..self.rng.random_range(0..5)).map(|_| self.generate_constant()).collect_vec();
        match kind {
            0 | 1 => {
                let (left, right) = (self.generate_integer(depth), self.generate_integer(depth * kind));
                self.generate_comparison(left, right)
            }
            2 => self.generate_integer(depth).is_in(Domain::from_iter(values)),
            3..=5 => {
                // The bound is the sum's value under some assignment, so that equalities have solutions.
                let total = self.generate_sum(depth);
                let domains = self.model.variables().map(|variable| self.model.get_domain(variable));
                let values = domains.map(|domain| *domain.values().collect_vec().choose(self.rng).unwrap() as i64);
                let bound = self.model.evaluate(&total, &self.model.new_assignment(values.collect()));
                self.generate_comparison(total, bound.ok().flatten().unwrap_or(0).into())
            }
            6..=11 => {
                let booleans = (0..length.max(2)).map(|_| self.generate_boolean(depth)).collect_vec();
                match kind {
                    6 => any(booleans),
                    7 => all(&booleans[1..]),
                    8 => xor(booleans),
                    9 => booleans[0].iff(&booleans[1]),
                    10 => booleans[0].implies(&booleans[1]),
                    _ => [at_most_one(&booleans), exactly_one(&booleans)].choose(self.rng).unwrap().clone(),
                }
            }
            12 => all_different(items),
            13 => all_different_except(items, Domain::from_iter(values)),
            14 => {
                let rows = (0..self.rng.random_range(0..40))
                    .map(|_| (0..length).map(|_| self.generate_constant()).collect_vec());
                table(items, rows.collect_vec())
            }
            15 => {
                let transitions = (0..3).cartesian_product(-1..4).cartesian_product(0..3);
                let transitions = transitions
                    .filter(|_| self.rng.random_bool(0.3))
                    .map(|((from, symbol), to)| (from, symbol, to))
                    .collect();
                regular(
                    items,
                    &Automaton { start: 0, transitions, accepting: (0..3).filter(|_| self.rng.random()).collect() },
                )
            }
            16 => circuit(items),
            17 => subcircuit(items),
            18 => inverse(&items[..length / 2], &items[length / 2..length / 2 * 2]),
            19 => global_cardinality(
                items,
                values.into_iter().map(|value| (value, self.generate_integer(0))).collect_vec(),
            ),
            20 => {
                let (left, right) = items.split_at(self.rng.random_range(length / 2..=length.div_ceil(2)));
                if self.rng.random() { lex_less(left, right) } else { lex_less_equal(left, right) }
            }
            21 => disjunctive(self.generate_activities(length, depth)),
            22 => disjunctive_strict(self.generate_activities(length, depth)),
            _ => cumulative(self.generate_activities(length, depth), self.generate_integer(0) + 1),
        }
    }
}

/// A random model whose first constraint has the given `kind`.
fn generate_model(rng: &mut Rng, kind: usize) -> ConstraintModel {
    let (mut model, mut integers, mut booleans, mut candidate_count) =
        (ConstraintModel::new(), Vec::new(), Vec::new(), 1);
    let boolean_probability = *[0.0, 0.2, 0.2, 0.9].choose(rng).unwrap();
    let is_irregular = rng.random();
    for index in 0..rng.random_range(1..12) {
        let domain = match rng.random_range(0..8) {
            _ if rng.random_bool(boolean_probability) => None,
            0 | 1 if is_irregular => Some((0..4).map(|_| rng.random_range(-6..=9)).collect()),
            2 if is_irregular => Some((rng.random_range(-5..=0)..=rng.random_range(0..=12)).into()),
            3 if is_irregular => Some((0..3).map(|_| rng.random_range(-40..=40)).collect()),
            _ => Some(Domain::new(0, rng.random_range(2..=4))),
        };
        candidate_count *= domain.as_ref().map_or(2, Domain::len);
        match domain {
            _ if candidate_count > MAX_CANDIDATE_COUNT => break,
            Some(domain) => integers.push(model.new_int_in(&format!("x{index}"), domain)),
            None => booleans.push(model.new_bool(&format!("b{index}"))),
        }
    }
    let mut generator =
        Generator { rng, model, integers, booleans, shared_integers: Vec::new(), shared_booleans: Vec::new() };
    for index in 0..*[1, 1, 2, 3].choose(generator.rng).unwrap() {
        let kind = if index == 0 { kind } else { generator.rng.random_range(0..12) };
        let depth = generator.rng.random_range(0..3);
        let constraint = generator.generate_constraint(kind, depth);
        let constraint = match generator.rng.random_range(0..8) {
            0 => !constraint,
            1 => generator.generate_boolean(0).iff(constraint),
            2 => generator.generate_boolean(0) | constraint,
            _ => constraint,
        };
        skip_overflow(generator.model.add(constraint));
    }
    let objective = match generator.rng.random_range(0..3) {
        0 => generator.generate_sum(1),
        1 => generator.generate_integer(2),
        _ => {
            let (total, terms) = (generator.generate_integer(0), generator.generate_array(3, 0));
            skip_overflow(generator.model.add(total.equals(sum(terms)) | generator.rng.random_bool(0.7)));
            total
        }
    };
    let Generator { rng, mut model, .. } = generator;
    match rng.random_range(0..4) {
        0 => skip_overflow(model.minimize(objective)),
        1 => skip_overflow(model.maximize(objective)),
        _ => {}
    }
    model.set_objective_bound(rng.random_bool(0.2).then(|| rng.random_range(-2..8)));
    if rng.random_bool(0.4) {
        model.hide(model.variables().filter(|_| rng.random()).collect_vec()).unwrap();
    }
    model
}

/// A random power or product may exceed the limit on magnitudes, in which case the model does without it.
fn skip_overflow(result: Result<(), reductio::Error>) {
    assert!(result.err().is_none_or(|error| error.kind == reductio::ErrorKind::Limit));
}

impl Sample for ConstraintModel {
    fn generate_random(rng: &mut Rng) -> Self {
        let kind = rng.random_range(0..CONSTRAINT_KIND_COUNT);
        generate_model(rng, kind)
    }

    fn supports_native(&self, _: reductio::Task) -> bool {
        false
    }

    /// The best solution for each assignment of the projected variables.
    fn list_candidates(&self) -> Vec<Assignment> {
        let domains = self.variables().map(|variable| self.get_domain(variable).values().map(|value| value as i64));
        let assignments = domains.multi_cartesian_product().map(|values| self.new_assignment(values));
        let sign = self.objective_spec().map_or(0, |spec| spec.sense.sign());
        let solutions = assignments.filter(|assignment| self.verify_and_evaluate(assignment).is_ok());
        let sorted = solutions.sorted_by_cached_key(|solution| sign * self.evaluate_objective(solution));
        sorted.unique_by(|solution| self.to_canonical_key(solution)).collect()
    }

    fn to_canonical_key(&self, solution: &Assignment) -> String {
        self.variables().filter(|&variable| !self.is_hidden(variable)).map(|variable| solution[variable]).join(" ")
    }
}

#[test]
fn model() {
    assert_conformance::<ConstraintModel>();
}

#[test]
fn model_constraints_match_brute_force_under_each_encoding() {
    let round_count = std::env::var("REDUCTIO_CASES").map_or(8, |count| count.parse().unwrap());
    for seed in 0..round_count * CONSTRAINT_KIND_COUNT {
        let model = generate_model(&mut Rng::seed_from_u64(seed as u64), seed % CONSTRAINT_KIND_COUNT);
        let candidates = model.list_candidates();
        let is_optimizing = model.objective_spec().is_some_and(|spec| spec.bound.is_none());
        let optimum = candidates.first().filter(|_| is_optimizing).map(|best| model.evaluate_objective(best));
        let optimal = candidates
            .iter()
            .filter(|solution| optimum.is_none_or(|value| model.evaluate_objective(solution) == value));
        let expected = optimal.map(|solution| model.to_canonical_key(solution)).sorted().collect_vec();
        for encoding in ConstraintModel::ENCODINGS {
            let describe_case = || {
                let domains = model.variables().map(|variable| model.get_domain(variable)).join(" ");
                let constraints = (0..model.constraint_count()).map(|index| model.format_constraint(index)).join("\n");
                format!(
                    "seed {seed}, encoding {encoding}, domains {domains}, {:?}\n{constraints}",
                    model.objective_spec()
                )
            };
            let settings = Settings { encoding: Some((*encoding).to_owned()), threads: 1, ..Engine::Varisat.into() };
            let mut listed = Vec::new();
            let outcome = reductio::list(&model, &settings, |solution| {
                listed.push(model.to_canonical_key(solution));
                ControlFlow::Continue(())
            });
            match outcome {
                // A product of large values has too many for a forced unary encoding.
                Err(error) if error.hints.iter().any(|hint| hint.option == "encoding") => continue,
                Err(error) => panic!("{error}: {}", describe_case()),
                Ok(outcome) => assert_eq!(outcome.objective.filter(|_| is_optimizing), optimum, "{}", describe_case()),
            }
            listed.sort();
            assert!(listed == expected, "{} solutions, expected {}: {}", listed.len(), expected.len(), describe_case());
        }
    }
}
