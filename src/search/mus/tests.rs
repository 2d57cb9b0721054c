use std::cell::{Cell, RefCell};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::formula::Model;
use crate::{Limits, Settings};

const VARIABLE_COUNT: usize = 6;

#[test]
fn subsets_are_unsatisfiable_and_minimal_by_brute_force() {
    let to_model = |bits: u32| Model((0..VARIABLE_COUNT).map(|index| bits >> index & 1 == 1).collect());
    let models: Vec<Model> = (0..1 << VARIABLE_COUNT).map(to_model).collect();
    let core_count = Cell::new(0);
    for seed in 0..200 {
        let settings = Settings { threshold_override: Some(seed), ..Settings::default() };
        let context = EngineContext::new(&settings, &Limits::default());
        let (mut rng, mut cnf) = (Pcg64Mcg::seed_from_u64(seed), Cnf::new(VARIABLE_COUNT));
        let is_unsatisfiable = |cnf: &Cnf, indices: &[usize]| {
            models.iter().all(|model| indices.iter().any(|&index| !model.satisfies(cnf.get(index))))
        };
        while !is_unsatisfiable(&cnf, &Vec::from_iter(0..cnf.len())) || rng.random_ratio(9, 10) {
            let len = if rng.random_ratio(1, 50) { rng.random_range(0..2) } else { rng.random_range(2..5) };
            cnf.push(&Vec::from_iter((0..len).map(|_| Lit::from_code(rng.random_range(0..2 * VARIABLE_COUNT)))));
        }
        let mus = RefCell::new(Vec::from_iter(0..cnf.len()));
        let check_core = |core: &[usize]| {
            assert!(is_unsatisfiable(&cnf, core), "seed {seed}");
            mus.replace(core.to_vec());
            core_count.set(core_count.get() + 1);
        };
        extract_mus(&cnf, &context, &check_core).unwrap();
        let mus = mus.take();
        assert!(mus.is_sorted() && is_unsatisfiable(&cnf, &mus), "seed {seed}");
        for index in 0..mus.len() {
            assert!(!is_unsatisfiable(&cnf, &[&mus[..index], &mus[index + 1..]].concat()), "seed {seed}");
        }
    }
    assert!(core_count.get() > 200);
}
