use itertools::Itertools;
use rand::RngExt;
use reductio::problems::tsp::{Distances, Tsp};

use crate::{Rng, Sample, assert_conformance};

impl Sample for Tsp {
    fn generate_random(rng: &mut Rng) -> Self {
        let (cities, directed, range) = (rng.random_range(1..=6), rng.random_bool(0.5), rng.random_range(1..30));
        let mut entries = (0..cities * cities).map(|_| rng.random_range(-2..range)).collect_vec();
        for [a, b] in (0..cities).array_combinations().filter(|_| !directed) {
            entries[b * cities + a] = entries[a * cities + b];
        }
        let names = (0..cities).map(|city| format!("city {city}")).collect();
        let mut tsp = Self::new(names, Distances::Matrix { entries, directed });
        let pairs = (0..rng.random_range(-4..5)).map(|_| (rng.random_range(0..cities), rng.random_range(0..cities)));
        tsp.fixed_edges = pairs.filter(|(a, b)| a != b).collect();
        tsp.at_most = rng.random_bool(0.5).then(|| rng.random_range(-3..3 * range).into());
        tsp
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        let tours = (1..self.city_count()).permutations(self.city_count() - 1);
        let canonical_tours = tours.filter(|rest| !self.is_symmetric() || rest.first() <= rest.last());
        canonical_tours.map(|rest| [vec![0], rest].concat()).collect()
    }
}

#[test]
fn tsp() {
    assert_conformance::<Tsp>();
}
