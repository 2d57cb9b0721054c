//! The textbook backtracker: extends a path by an adjacent cube while it spells a prefix of some word.

use std::collections::BTreeMap;
use std::sync::Mutex;

use reductio_encodings::problems::boggle::{Boggle, Trie, WordPaths, to_letters};

use crate::formula::Atom;
use crate::limits::lock;
use crate::search::backtrack::Backtrack;

/// For each word found, its lexicographically smallest path.
pub(super) type FoundWords = Mutex<BTreeMap<u32, Vec<u16>>>;

/// A path on the board.
#[derive(Clone)]
pub(super) struct PathBacktracker<'a> {
    board: &'a Boggle,
    trie: &'a Trie,
    adjacency: &'a [Vec<u16>],
    /// Collects the words. If it is `None`, each path of a word is a solution.
    found_words: Option<&'a FoundWords>,
    cells: Vec<u16>,
    /// The trie node at each length, or `None` once the path violates a constraint.
    prefixes: Vec<Option<u32>>,
}

/// Returns the adjacency lists of the cells.
pub(super) fn build_adjacency(board: &Boggle) -> Vec<Vec<u16>> {
    (0..board.cubes.len()).map(|cell| board.neighbors(cell).map(|other| other as u16).collect()).collect()
}

impl<'a> PathBacktracker<'a> {
    pub(super) fn new(board: &'a Boggle, adjacency: &'a [Vec<u16>], found_words: Option<&'a FoundWords>) -> Self {
        Self {
            board,
            trie: board.lexicon.trie(),
            adjacency,
            found_words,
            cells: Vec::new(),
            prefixes: vec![Some(Trie::ROOT)],
        }
    }

    fn get_cell(&self, choice: usize) -> u16 {
        self.cells.last().map_or(choice as u16, |&last| self.adjacency[usize::from(last)][choice])
    }

    fn extend_prefix(&self, cell: u16) -> Option<u32> {
        let prefix = self.trie.find_child(self.prefixes[self.cells.len()]?, self.board.cubes[usize::from(cell)]);
        prefix.filter(|_| !self.cells.contains(&cell))
    }

    fn get_word(&self) -> Option<u32> {
        self.trie.get_word(self.prefixes[self.cells.len()]?)
    }
}

impl Backtrack for PathBacktracker<'_> {
    type Solution = WordPaths;

    fn choice_count(&self) -> usize {
        match self.cells.last() {
            None => self.adjacency.len(),
            Some(_) if self.cells.len() == self.adjacency.len() => 0,
            Some(_) if self.board.is_single_word && self.cells.len() == self.board.lexicon.cubes(0).len() => 0,
            Some(&last) => self.adjacency[usize::from(last)].len(),
        }
    }

    fn is_consistent(&self, choice: usize) -> bool {
        self.extend_prefix(self.get_cell(choice)).is_some()
    }

    fn apply(&mut self, choice: usize) {
        let cell = self.get_cell(choice);
        self.prefixes.push(self.extend_prefix(cell));
        self.cells.push(cell);
        if let Some((found_words, word)) = self.found_words.zip(self.get_word()) {
            let mut found_words = lock(found_words);
            let path = found_words.entry(word).or_default();
            if path.is_empty() || self.cells < *path {
                path.clone_from(&self.cells);
            }
        }
    }

    fn undo(&mut self, _choice: usize) {
        self.cells.pop();
        self.prefixes.pop();
    }

    fn is_solution(&self) -> bool {
        self.found_words.is_none() && self.get_word().is_some()
    }

    fn to_solution(&self) -> WordPaths {
        WordPaths::from_word(self.get_word().unwrap_or(u32::MAX), self.cells.clone())
    }

    fn get_atom(&self, choice: usize) -> Atom {
        let (cell, columns) = (usize::from(self.get_cell(choice)), self.board.column_count);
        Atom::new("at", &[self.cells.len(), cell / columns, cell % columns])
    }

    fn explain_conflict(&self, choice: usize) -> String {
        let cell = self.get_cell(choice);
        if self.cells.contains(&cell) {
            return "that cube is already used".to_owned();
        }
        let cubes: Vec<_> = self.cells.iter().chain([&cell]).map(|&cell| self.board.cubes[usize::from(cell)]).collect();
        format!("no word starts with {}", to_letters(&cubes).collect::<String>().to_uppercase())
    }
}
