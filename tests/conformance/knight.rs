use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use reductio::problems::knight::Knight;

use crate::hamilton::canonicalize;
use crate::{Rng, Sample, assert_conformance};

impl Sample for Knight {
    fn generate_random(rng: &mut Rng) -> Self {
        let &(row_count, column_count) =
            [(1, 1), (1, 2), (2, 3), (3, 3), (3, 4), (3, 4), (4, 3), (4, 3)].choose(rng).unwrap();
        let from = rng.random_bool(0.5).then(|| rng.random_range(0..row_count * column_count));
        Self::new(row_count, column_count, rng.random_bool(0.2), from)
    }

    /// Every self-avoiding knight walk that is as long as the board has squares.
    fn list_candidates(&self) -> Vec<Vec<usize>> {
        let square_count = self.size().0 * self.size().1;
        let is_move = |from, to| {
            let (from, to) = (self.get_coordinates(from), self.get_coordinates(to));
            from.0.abs_diff(to.0).pow(2) + from.1.abs_diff(to.1).pow(2) == 5
        };
        let extend_walks = |walks: Vec<Vec<usize>>, _| {
            let steps = walks.iter().cartesian_product(0..square_count);
            let steps =
                steps.filter(|(walk, to)| !walk.contains(to) && walk.last().is_none_or(|&from| is_move(from, *to)));
            steps.map(|(walk, to)| [&walk[..], &[to]].concat()).collect()
        };
        (0..square_count).fold(vec![Vec::new()], extend_walks)
    }

    fn to_canonical_key(&self, tour: &Vec<usize>) -> String {
        format!("{:?}", canonicalize(self.hamilton(), tour))
    }
}

#[test]
fn knight() {
    assert_conformance::<Knight>();
}
