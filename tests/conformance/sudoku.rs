use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use reductio::problems::Listed;
use reductio::problems::sudoku::{Shape, Sudoku, SudokuOptions};

use crate::{Rng, Sample, assert_conformance};

impl Sample for Sudoku {
    fn generate_random(rng: &mut Rng) -> Self {
        let &[rows, columns] = [[2, 2], [2, 2], [1, 4], [4, 1], [2, 3], [3, 2], [3, 3]].choose(rng).unwrap();
        let (side, seed) = (rows * columns, rng.random::<u32>());
        let options = SudokuOptions { shape: Shape::new(rows, columns), ..SudokuOptions::default() };
        let mut sudoku = Self::open(&format!("random:{side},given=100,seed={seed}"), &options).unwrap();
        // Blanking most occurrences of a few values leaves several solutions.
        let (max_blanked_value, probability) =
            (if side == 4 { rng.random_range(0..=4) } else { 2 }, rng.random_range(0.6..0.9));
        sudoku
            .givens
            .iter_mut()
            .filter(|given| **given <= max_blanked_value && rng.random_bool(probability))
            .for_each(|given| *given = 0);
        if rng.random_bool(0.3) {
            sudoku.givens[rng.random_range(0..side * side)] = rng.random_range(1..=side as u8);
        }
        sudoku
    }

    /// Returns every grid in which each row is completed with its missing values.
    fn list_candidates(&self) -> Vec<Vec<u8>> {
        let side = self.shape.side();
        let complete_row = |row: &[u8]| {
            let missing = (1..=side as u8).filter(|value| !row.contains(value));
            let permutations = missing.permutations(row.iter().filter(|&&given| given == 0).count());
            let fill = |mut order: Vec<u8>| {
                row.iter().map(|&given| if given == 0 { order.remove(0) } else { given }).collect_vec()
            };
            permutations.map(fill).collect_vec()
        };
        self.givens.chunks(side).map(complete_row).multi_cartesian_product().map(|rows| rows.concat()).collect()
    }
}

#[test]
fn sudoku() {
    assert_conformance::<Sudoku>();
}
