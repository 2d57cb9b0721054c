//! The counter against brute force.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::Settings;
use crate::formula::{Encoder, Model, Style};
use crate::limits::Limits;

const CASE_COUNT: u64 = 1200;

struct Case {
    cnf: Cnf,
    projection: Vec<Var>,
    weights: Vec<(Var, [BigInt; 2])>,
}

/// Random clauses over inputs and planted gates, with a random projection and weights.
fn generate_case(seed: u64) -> Case {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let (input_count, gate_count) = (rng.random_range(1..=9), rng.random_range(0..=4));
    let pick_literals = |rng: &mut Pcg64Mcg, len: usize, variable_count: usize| {
        (0..len).map(|_| Lit::from_code(rng.random_range(0..2 * variable_count))).collect_vec()
    };
    let (mut cnf, variable_count) = (Cnf::new(input_count), input_count + gate_count);
    let mut encoder = Encoder::new(&mut cnf, input_count, Style::default());
    for defined_count in input_count..variable_count {
        let len = rng.random_range(1..=3);
        let inputs = pick_literals(&mut rng, len, defined_count);
        if rng.random() { encoder.and_gate(&inputs) } else { encoder.xor_gate(&inputs) }.unwrap();
    }
    let min_len = rng.random_range(2..=4);
    for _ in 0..rng.random_range(0..=variable_count << (min_len - 1)) {
        let len = min_len + rng.random_range(0..=1);
        cnf.push(&pick_literals(&mut rng, len, variable_count));
    }
    let projected_probability = [0.3, 0.7, 1.0][seed as usize % 3];
    let projection = (0..variable_count).map(Var::new).filter(|_| rng.random_bool(projected_probability)).collect_vec();
    let (weighted_probability, min_weight) = [(0.0, 0), (0.0, 0), (0.5, 1), (0.4, 0), (0.7, -3)][seed as usize % 5];
    let mut weights = Vec::new();
    for &var in &projection {
        if rng.random_bool(weighted_probability) {
            weights.push((var, [(); 2].map(|()| rng.random_range(min_weight..6).into())));
        }
    }
    Case { cnf, projection, weights }
}

fn count_by_brute_force(Case { cnf, projection, weights }: &Case) -> BigInt {
    let (mut model, mut projected) = (Model(vec![false; cnf.variable_count()]), BTreeSet::new());
    for bits in 0..1u32 << cnf.variable_count() {
        model.0.iter_mut().enumerate().for_each(|(index, value)| *value = bits >> index & 1 == 1);
        if cnf.clauses().all(|clause| model.satisfies(clause)) {
            projected.insert(bits & projection.iter().map(|var| 1 << var.index()).sum::<u32>());
        }
    }
    let weigh = |bits: u32| weights.iter().map(move |(var, pair)| &pair[(!bits >> var.index() & 1) as usize]);
    projected.into_iter().map(|bits| weigh(bits).product::<BigInt>()).sum()
}

#[test]
fn every_combination_of_techniques_matches_brute_force() {
    for seed in 0..CASE_COUNT {
        let case = generate_case(seed);
        let (expected, has_negative_weight) = (count_by_brute_force(&case), seed % 5 == 4);
        let request = CountRequest { cnf: &case.cnf, projection: &case.projection, cube: &[], weights: &case.weights };
        for variant in 0..8 {
            let techniques =
                Techniques { learning: variant & 1 != 0, preprocessing: variant & 2 != 0, enumeration: variant == 7 };
            let threads = if (seed + variant) % 16 == 0 { 3 } else { 1 };
            let settings = Settings { threshold_override: Some(8 * seed + variant), threads, ..Settings::default() };
            let total = Mutex::new(BigInt::ZERO);
            let add_summand = |summand: BigInt| {
                assert!(
                    has_negative_weight || summand >= BigInt::ZERO,
                    "a lower bound exceeded the count, seed {seed}"
                );
                *lock(&total) += summand;
                Ok(ControlFlow::Continue(()))
            };
            let context = EngineContext::new(&settings, &Limits::default());
            assert!(count_with_techniques(&request, techniques, &context, &add_summand).unwrap().is_continue());
            assert_eq!(*lock(&total), expected, "seed {seed}, variant {variant}");
        }
    }
}

#[test]
fn preprocessing_removes_a_circuit_and_keeps_its_count() {
    let mut cnf = Cnf::new(40);
    let mut encoder = Encoder::new(&mut cnf, 40, Style::default());
    let mut output = Var::new(0).lit(true);
    for index in 1..40 {
        let inputs = [!output, Var::new(index).lit(true)];
        output = if index % 2 == 0 { encoder.and_gate(&inputs) } else { encoder.xor_gate(&inputs) }.unwrap();
    }
    let context = EngineContext::new(&Settings::default(), &Limits::default());
    let projection = (0..cnf.variable_count()).map(Var::new).collect_vec();
    let mut formula = CountingFormula::new(&cnf, &projection, &[], &[], &context).unwrap();
    simplify_formula(&mut formula, 1_000_000, &context).unwrap();
    assert!(formula.variable_count() < 79);
    let result = run_race(formula, Techniques::default(), &context, &|_| Ok(false), &|_, _, _| Ok(None)).unwrap();
    assert!(matches!(result, RaceResult::Counted(count) if count == BigInt::from(1) << 40));
}
