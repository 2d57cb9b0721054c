//! Boggle: find the words spelled by paths of adjacent cubes, using no cube twice in a word.

mod lexicon;

use std::sync::Arc;

use itertools::Itertools;
pub use lexicon::{Cube, GAP, Lexicon, QU, Trie, TrieNode, to_letters};

use crate::formula::{Atom, Encoder, Family, Model, Variables};
use crate::{Reduction, Rules, Stop, Violation, require};

/// A board and the words to look for.
#[derive(Clone, Debug)]
pub struct Boggle {
    /// The cubes, row by row: at least one, and at most [`Boggle::MAX_CELLS`].
    pub cubes: Vec<Cube>,
    /// The length of a row.
    pub column_count: usize,
    /// The dictionary.
    pub lexicon: Arc<Lexicon>,
    /// Whether the task is to find a path for the lexicon's only word, instead of all words on the board.
    pub is_single_word: bool,
}

/// Words, each with a path that spells it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WordPaths {
    /// The word indices, in ascending order.
    pub words: Vec<u32>,
    /// The concatenated paths of the words.
    pub cells: Vec<u16>,
    /// Whether these are all the words on the board, rather than one entry of a list.
    pub is_complete: bool,
}

impl WordPaths {
    /// One word with the path `cells`.
    pub fn from_word(word: u32, cells: Vec<u16>) -> Self {
        Self { words: vec![word], cells, is_complete: false }
    }

    /// Yields each word with its path. `self` must be verified.
    pub fn iter_paths<'a>(&'a self, lexicon: &'a Lexicon) -> impl Iterator<Item = (u32, &'a [u16])> {
        let mut rest = &self.cells[..];
        self.words.iter().filter_map(move |&word| Some((word, rest.split_off(..lexicon.cubes(word).len())?)))
    }
}

impl Boggle {
    /// The maximum number of cells of a board.
    pub const MAX_CELLS: usize = u16::MAX as usize;

    /// Asks which words of `lexicon` are on the board.
    pub fn new(cubes: Vec<Cube>, column_count: usize, lexicon: Arc<Lexicon>) -> Self {
        Self { cubes, column_count, lexicon, is_single_word: false }
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.cubes.len() / self.column_count
    }

    /// The cells adjacent to `cell` horizontally, vertically or diagonally.
    pub fn neighbors(&self, cell: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let clamp_range = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
        let columns = self.column_count;
        let block =
            clamp_range(cell / columns, self.row_count()).cartesian_product(clamp_range(cell % columns, columns));
        block.map(move |(row, column)| row * columns + column).filter(move |&other| other != cell)
    }

    /// The total score of the verified `solution`.
    pub fn compute_score(&self, solution: &WordPaths) -> u64 {
        solution.words.iter().map(|&word| self.lexicon.points(word)).sum()
    }
}

impl Rules for Boggle {
    type Solution = WordPaths;

    /// Checks each listed word. Only a search can show that none is missing.
    fn verify(&self, solution: &WordPaths) -> Result<(), Violation> {
        let lexicon = &*self.lexicon;
        require!(!self.is_single_word || !solution.words.is_empty(), "the word has no path");
        require!(solution.words.is_sorted_by(|a, b| a < b), "the words are not distinct and sorted");
        require!(
            solution.words.last().is_none_or(|&word| (word as usize) < lexicon.len()),
            "a word is not in the dictionary"
        );
        // For each cell: its cube, row and column, and the latest word that used it.
        let mut cells = Vec::with_capacity(self.cubes.len());
        for (cubes, row) in self.cubes.chunks(self.column_count).zip(0u16..) {
            cells.extend(cubes.iter().zip(0u16..).map(|(&cube, column)| (cube, row, column, u32::MAX)));
        }
        let mut path = solution.cells.iter();
        for &word in &solution.words {
            let mut previous = None;
            for &expected in lexicon.cubes(word) {
                let cell =
                    path.next().and_then(|&cell| cells.get_mut(usize::from(cell))).filter(|cell| cell.0 == expected);
                let Some(&mut (_, row, column, ref mut last_word)) = cell else {
                    return Err(Violation(format!("the path of {:?} does not spell it", lexicon.format_word(word))));
                };
                require!(
                    std::mem::replace(last_word, word) != word,
                    "{:?} uses a cube twice",
                    lexicon.format_word(word)
                );
                let (last_row, last_column) = previous.replace((row, column)).unwrap_or((row, column));
                let is_adjacent = row.abs_diff(last_row) | column.abs_diff(last_column) <= 1;
                require!(is_adjacent, "{:?} has consecutive cubes that are not adjacent", lexicon.format_word(word));
            }
        }
        require!(path.next().is_none(), "a path is longer than its word");
        Ok(())
    }

    fn describe_atom(&self, atom: Atom, holds: bool) -> String {
        let [position, row, column] = atom.indices;
        let face: String = to_letters(&self.cubes[row * self.column_count + column..][..1]).collect();
        let not = if holds { "" } else { "not " };
        format!("cube {} is {not}the {} in row {row}, column {column}", position + 1, face.to_uppercase())
    }
}

/// The reduction that asks whether one word has a path.
pub struct BoggleEncoding<'a> {
    boggle: &'a Boggle,
    variables: Variables,
    at: Family<1>,
    /// For each variable, a position in the word and a cell with the matching cube.
    pairs: Vec<(usize, usize)>,
}

impl<'a> BoggleEncoding<'a> {
    /// Declares the variables `at(position, row, column)`.
    pub fn new(boggle: &'a Boggle) -> Result<Self, Stop> {
        if !boggle.is_single_word {
            return Err(Stop::usage("the encoding requires a single word")
                .with_hint("word", "WORD")
                .with_hint("engine", "native"));
        }
        let word = boggle.lexicon.cubes(0);
        let pairs = (0..word.len()).cartesian_product(0..boggle.cubes.len());
        let pairs = pairs.filter(|&(position, cell)| word[position] == boggle.cubes[cell]).collect_vec();
        let mut variables = Variables::default();
        let at = variables.sparse_family(
            "at",
            pairs.iter().map(|&(position, cell)| [position, cell / boggle.column_count, cell % boggle.column_count]),
        )?;
        Ok(Self { boggle, variables, at, pairs })
    }
}

impl Reduction for BoggleEncoding<'_> {
    type Solution = WordPaths;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let (positions, cells) = (0..self.boggle.lexicon.cubes(0).len(), 0..self.boggle.cubes.len());
        let at = |position, cell| self.pairs.binary_search(&(position, cell)).ok().map(|index| self.at.at([index]));
        for position in positions.clone() {
            encoder.exactly_one(cells.clone().filter_map(|cell| at(position, cell)))?;
        }
        for cell in cells {
            encoder.at_most_one(positions.clone().filter_map(|position| at(position, cell)))?;
        }
        for (&(position, cell), here) in self.pairs.iter().zip(self.at.all()).filter(|(pair, _)| pair.0 > 0) {
            let predecessors = self.boggle.neighbors(cell).filter_map(|other| at(position - 1, other));
            encoder.at_least_one([!here].into_iter().chain(predecessors))?;
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> WordPaths {
        let selected = self.pairs.iter().zip(self.at.all()).filter(|&(_, at)| model.is_true(at));
        WordPaths::from_word(0, selected.map(|(&(_, cell), _)| cell as u16).collect())
    }
}
