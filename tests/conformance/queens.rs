use rand::RngExt;
use reductio::problems::queens::Queens;

use crate::{Rng, Sample, assert_conformance, list_tuples};

impl Sample for Queens {
    fn generate_random(rng: &mut Rng) -> Self {
        let size = rng.random_range(0..=6);
        let placed =
            (0..rng.random_range(0..=size.min(2))).map(|_| (rng.random_range(0..size), rng.random_range(0..size)));
        Self { size, placed: placed.collect() }
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        list_tuples(self.size, self.size)
    }
}

#[test]
fn queens() {
    assert_conformance::<Queens>();
}
