use rand::RngExt;
use reductio::problems::boggle::{Boggle, Lexicon, WordPaths};

use crate::{Rng, Sample, assert_conformance, list_tuples};

/// Every engine can search for a single word. The search for all words has its own tests.
impl Sample for Boggle {
    fn generate_random(rng: &mut Rng) -> Self {
        let (rows, columns) = (rng.random_range(1..=3), rng.random_range(1..=3));
        let cubes = (0..rows * columns).map(|_| b"aaabbq"[rng.random_range(0..6)] - b'a').collect();
        let word: String =
            (0..rng.random_range(1..=4)).map(|_| ["a", "a", "b", "qu"][rng.random_range(0..4)]).collect();
        let mut board = Self::new(cubes, columns, Lexicon::new([&*word]).into());
        board.instance.is_single_word = true;
        board
    }

    fn list_candidates(&self) -> Vec<WordPaths> {
        let paths = list_tuples(self.lexicon.cubes(0).len(), self.cubes.len()).into_iter();
        paths.map(|path| WordPaths::from_word(0, path.into_iter().map(|cell| cell as u16).collect())).collect()
    }
}

#[test]
fn boggle() {
    assert_conformance::<Boggle>();
}
