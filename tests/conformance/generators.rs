use itertools::Itertools;
use rand::RngExt;
use reductio::problems::digits::Digits;
use reductio::problems::rooks::Rooks;
use reductio::problems::subsets::Subsets;

use crate::{Rng, Sample, assert_conformance, list_tuples};

impl Sample for Digits {
    fn generate_random(rng: &mut Rng) -> Self {
        Self { len: rng.random_range(0..=4), base: rng.random_range(0..=3) }
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        list_tuples(self.len, self.base + 1)
    }
}

impl Sample for Rooks {
    fn generate_random(rng: &mut Rng) -> Self {
        Self { size: rng.random_range(0..=5), swap_order: rng.random() }
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        list_tuples(self.size, self.size + 1)
    }
}

impl Sample for Subsets {
    fn generate_random(rng: &mut Rng) -> Self {
        let [at_least, at_most] = [(); 2].map(|()| rng.random_bool(0.4).then(|| rng.random_range(0..=5)));
        Self { size: rng.random_range(0..=6), gray_order: rng.random(), moves: false, at_least, at_most }
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        (0..=self.size).powerset().collect()
    }
}

#[test]
fn digits() {
    assert_conformance::<Digits>();
}

#[test]
fn rooks() {
    assert_conformance::<Rooks>();
}

#[test]
fn subsets() {
    assert_conformance::<Subsets>();
}
