//! Chronological backtracking: one queen per row, from the top row down.

use super::Queens;
use crate::formula::Atom;
use crate::search::backtrack::Backtrack;

/// The queens of the first rows. A choice is the column of the queen in the next row.
#[derive(Clone)]
pub(super) struct PartialBoard<'a> {
    queens: &'a Queens,
    columns: Vec<usize>,
    /// The number of queens on each [line](PartialBoard::get_lines), including the pre-placed ones.
    queen_counts: Vec<u32>,
    /// The column of the pre-placed queen of each row.
    placed: Vec<Option<usize>>,
    /// Whether two queens are pre-placed in one row.
    has_row_conflict: bool,
}

impl<'a> PartialBoard<'a> {
    pub(super) fn new(queens: &'a Queens) -> Self {
        let (queen_counts, placed) = (vec![0; 5 * queens.size], vec![None; queens.size]);
        let mut board = Self { queens, columns: Vec::new(), queen_counts, placed, has_row_conflict: false };
        for &(row, column) in &queens.placed {
            match board.placed[row].replace(column) {
                None => board.get_lines(row, column).into_iter().for_each(|line| board.queen_counts[line] += 1),
                Some(other) => board.has_row_conflict |= other != column,
            }
        }
        board
    }

    /// Returns the indices in `queen_counts` of the column and the two diagonals of a square.
    #[inline]
    fn get_lines(&self, row: usize, column: usize) -> [usize; 3] {
        [column, self.queens.size + row + column, 4 * self.queens.size + row - column]
    }
}

impl Backtrack for PartialBoard<'_> {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        if self.is_solution() || self.has_row_conflict { 0 } else { self.queens.size }
    }

    #[inline]
    fn is_consistent(&self, column: usize) -> bool {
        let row = self.columns.len();
        let count: u32 = self.get_lines(row, column).into_iter().map(|line| self.queen_counts[line]).sum();
        // A pre-placed queen is already counted once on each of its three lines.
        self.placed[row].map_or(count == 0, |placed| placed == column && count == 3)
    }

    #[inline]
    fn apply(&mut self, column: usize) {
        if self.placed[self.columns.len()].is_none() {
            self.get_lines(self.columns.len(), column).into_iter().for_each(|line| self.queen_counts[line] += 1);
        }
        self.columns.push(column);
    }

    #[inline]
    fn undo(&mut self, column: usize) {
        self.columns.pop();
        if self.placed[self.columns.len()].is_none() {
            self.get_lines(self.columns.len(), column).into_iter().for_each(|line| self.queen_counts[line] -= 1);
        }
    }

    fn is_solution(&self) -> bool {
        self.columns.len() == self.queens.size
    }

    fn to_solution(&self) -> Vec<usize> {
        self.columns.clone()
    }

    fn get_atom(&self, column: usize) -> Atom {
        Queens::make_atom(self.columns.len(), column)
    }

    fn explain_conflict(&self, column: usize) -> String {
        let row = self.columns.len();
        let other_queens = self.columns.iter().copied().enumerate().chain(self.queens.placed.iter().copied());
        let mut attackers = other_queens
            .filter(|&(other_row, other_column)| (other_row, other_column) != (row, column))
            .filter_map(|(other_row, other_column)| match () {
                _ if other_row == row => Some(format!("this row's queen is placed in column {other_column}")),
                _ if other_column == column => Some(format!("same column as the queen in row {other_row}")),
                _ => (other_row.abs_diff(row) == other_column.abs_diff(column))
                    .then(|| format!("same diagonal as the queen in row {other_row}")),
            });
        attackers.next().unwrap_or_default()
    }
}
