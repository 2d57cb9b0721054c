use rand::RngExt;
use reductio::formula::{Cnf, Lit, Model};
use reductio::problems::cnf::Formula;
use reductio::problems::wcnf::{MaxSat, SoftClauses};

use crate::{Rng, Sample, assert_conformance, list_tuples};

/// Clauses that may be empty, repeat a literal or are tautologies.
fn random_cnf(rng: &mut Rng, variables: usize, clauses: usize) -> Cnf {
    let mut cnf = Cnf::new(variables);
    for _ in 0..rng.random_range(0..=clauses) {
        let len = if variables == 0 || rng.random_bool(0.01) {
            0
        } else {
            rng.random_range(1..=4).max(rng.random_range(1..=3))
        };
        cnf.push(&(0..len).map(|_| Lit::from_code(rng.random_range(0..2 * variables))).collect::<Vec<_>>());
    }
    cnf
}

fn list_assignments(variables: usize) -> Vec<Model> {
    list_tuples(variables, 2).into_iter().map(|bits| Model(bits.into_iter().map(|bit| bit == 1).collect())).collect()
}

impl Sample for Formula {
    fn generate_random(rng: &mut Rng) -> Self {
        let variables = rng.random_range(0..=8);
        random_cnf(rng, variables, 4 * variables + 1).into()
    }

    fn supports_native(&self, _: reductio::Task) -> bool {
        false
    }

    fn list_candidates(&self) -> Vec<Model> {
        list_assignments(self.cnf.variable_count())
    }
}

#[test]
fn cnf_matches_brute_force() {
    assert_conformance::<Formula>();
}

impl Sample for MaxSat {
    fn generate_random(rng: &mut Rng) -> Self {
        let variables = rng.random_range(0..=6);
        let clauses = random_cnf(rng, variables, 20);
        let max_weight: i128 = [1, 5, 1 << 40][rng.random_range(0..3)];
        let min_weight = if rng.random_bool(0.3) { -max_weight } else { 0 };
        let weights = (0..clauses.len()).map(|_| rng.random_range(min_weight..=max_weight)).collect();
        let at_most = rng.random_bool(0.3).then(|| rng.random_range(-1..=3 * max_weight));
        Self {
            hard: random_cnf(rng, variables, variables).into(),
            soft: SoftClauses { clauses, weights, scale: 0 }.into(),
            at_most,
        }
    }

    fn supports_native(&self, _: reductio::Task) -> bool {
        false
    }

    fn list_candidates(&self) -> Vec<Model> {
        self.hard.list_candidates()
    }
}

#[test]
fn wcnf_matches_brute_force() {
    assert_conformance::<MaxSat>();
}
