//! Chronological backtracking: tries each value in the first blank cell.

use std::sync::Arc;

use reductio_encodings::problems::sudoku::Sudoku;

use crate::formula::Atom;
use crate::search::backtrack::Backtrack;

/// A grid whose blanks are filled in row-major order. Choice `i` is the value `i + 1`.
#[derive(Clone)]
pub(super) struct PartialGrid<'a> {
    sudoku: &'a Sudoku,
    grid: Vec<u8>,
    /// Each blank cell, with its row, column and box.
    blanks: Arc<[(usize, [usize; 3])]>,
    filled_count: usize,
    has_conflict: bool,
    /// The bit set of the values in each row, in each column and in each box.
    used_values: [Vec<u64>; 3],
}

impl<'a> PartialGrid<'a> {
    /// Creates the root state, which contains only the givens.
    pub(super) fn new(sudoku: &'a Sudoku) -> Self {
        let mut used_values = std::array::from_fn(|_| vec![0; sudoku.shape.side()]);
        let mut blanks = Vec::new();
        for (cell, &given) in sudoku.givens.iter().enumerate() {
            match given {
                0 => blanks.push((cell, sudoku.shape.get_units(cell))),
                _ => toggle_value(&mut used_values, sudoku.shape.get_units(cell), usize::from(given) - 1),
            }
        }
        let has_conflict = sudoku.find_conflict(&sudoku.givens).is_some();
        Self { sudoku, grid: sudoku.givens.clone(), blanks: blanks.into(), filled_count: 0, has_conflict, used_values }
    }

    /// Returns whether the row, the column and the box of the next blank already contain the value of `choice`.
    fn get_conflicts(&self, choice: usize) -> [bool; 3] {
        let (_, units) = self.blanks[self.filled_count];
        std::array::from_fn(|kind| self.used_values[kind][units[kind]] >> choice & 1 == 1)
    }
}

fn toggle_value(used_values: &mut [Vec<u64>; 3], units: [usize; 3], choice: usize) {
    for (used_values, unit) in used_values.iter_mut().zip(units) {
        used_values[unit] ^= 1 << choice;
    }
}

impl Backtrack for PartialGrid<'_> {
    type Solution = Vec<u8>;

    fn choice_count(&self) -> usize {
        if self.has_conflict || self.is_solution() { 0 } else { self.sudoku.shape.side() }
    }

    fn is_consistent(&self, choice: usize) -> bool {
        self.get_conflicts(choice) == [false; 3]
    }

    fn apply(&mut self, choice: usize) {
        let (cell, units) = self.blanks[self.filled_count];
        self.grid[cell] = choice as u8 + 1;
        toggle_value(&mut self.used_values, units, choice);
        self.filled_count += 1;
    }

    fn undo(&mut self, choice: usize) {
        self.filled_count -= 1;
        toggle_value(&mut self.used_values, self.blanks[self.filled_count].1, choice);
    }

    fn is_solution(&self) -> bool {
        !self.has_conflict && self.filled_count == self.blanks.len()
    }

    fn to_solution(&self) -> Vec<u8> {
        self.grid.clone()
    }

    fn get_atom(&self, choice: usize) -> Atom {
        self.sudoku.make_atom(self.blanks[self.filled_count].0, choice as u8 + 1)
    }

    fn explain_conflict(&self, choice: usize) -> String {
        let unit = match self.get_conflicts(choice) {
            [true, ..] => "row",
            [_, true, _] => "column",
            _ => "box",
        };
        format!("its {unit} already has {}", self.sudoku.symbols.format_value(choice as u8 + 1))
    }
}
