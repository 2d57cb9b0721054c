//! The lines that have been read since the last puzzle, and which of them are rows.
//!
//! A line of dashes, or of empty fields, is a row only in a grid that writes its blanks that way.
//! Elsewhere it is a rule, or a spreadsheet's padding.

use itertools::Itertools;
use reductio_encodings::problems::sudoku::{SIDES, Shape};

use super::line::{Cell, Row, get_side};

/// The maximum number of buffered lines: twice the largest grid with a rule above each row.
const MAX_LINES: usize = 4 * *SIDES.end();

/// Candidate rows, each with its line number.
#[derive(Default)]
pub(super) struct Block {
    lines: Vec<(u64, Row)>,
    /// A side that an earlier line declared, with that line's number.
    pub declared_side: Option<(usize, u64)>,
}

impl Block {
    /// Whether nothing is buffered.
    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.declared_side.is_none()
    }

    /// Adds a line. Rows must be equally wide.
    pub(super) fn push(&mut self, line: u64, row: Row) {
        if self.lines.len() < MAX_LINES || row.filler_cell().is_none() {
            self.lines.push((line, row));
        }
    }

    fn certain_rows(&self) -> impl Iterator<Item = &Row> {
        self.lines.iter().map(|(_, row)| row).filter(|row| row.filler_cell().is_none())
    }

    /// Whether some line is certainly a row.
    pub(super) fn has_rows(&self) -> bool {
        self.width().is_some()
    }

    /// The number of cells in a row.
    pub(super) fn width(&self) -> Option<usize> {
        self.certain_rows().next().map(|row| row.cells.len())
    }

    /// The lines that are rows.
    pub(super) fn rows(&self) -> impl Iterator<Item = &(u64, Row)> {
        let width = self.width();
        let blank = self.certain_rows().flat_map(|row| &row.cells).copied().find(|cell| matches!(cell, Cell::Blank(_)));
        self.lines.iter().filter(move |(_, row)| {
            Some(row.cells.len()) == width && row.filler_cell().is_none_or(|filler_cell| Some(filler_cell) == blank)
        })
    }

    /// Whether there are as many rows as columns.
    pub(super) fn is_full(&self) -> bool {
        self.width() == Some(self.rows().count())
    }

    /// Discards a single row that may be a title, unless its width is `length`, that of the next row.
    pub(super) fn drop_title_unless_width(&mut self, length: usize) {
        if self.certain_rows().exactly_one().is_ok_and(|row| row.may_be_title && row.cells.len() != length) {
            self.lines.retain(|(_, row)| row.filler_cell().is_some());
        }
    }

    /// Whether each row is as long as a whole small puzzle, and no `shape` says that it is a row.
    pub(super) fn may_be_list(&self, shape: Option<Shape>) -> bool {
        shape.is_none()
            && self.width().is_some_and(|width| {
                get_side(width).is_some() && self.declared_side.is_none_or(|(side, _)| side != width)
            })
    }

    /// Whether there are no more symbols than a puzzle as long as a row has.
    pub(super) fn has_few_symbols(&self) -> bool {
        let symbols = self.certain_rows().flat_map(list_givens).unique().count();
        self.width().is_some_and(|width| symbols <= width.isqrt())
    }

    /// Distinguishes 16 puzzles of 4×4 from one of 16×16: they have few symbols, and repeat them within a line.
    pub(super) fn is_puzzle_list(&self) -> bool {
        self.has_few_symbols() && !self.certain_rows().all(|row| list_givens(row).all_unique())
    }

    /// The box shape that the bars in the rows delimit.
    pub(super) fn infer_shape_from_bars(&self) -> Option<Shape> {
        let columns =
            self.certain_rows().map(|row| row.group_size.filter(|_| row.has_bars)).all_equal_value().ok()??;
        Shape::new(self.width()? / columns, columns)
    }
}

fn list_givens(row: &Row) -> impl Iterator<Item = Cell> {
    row.cells.iter().copied().filter(|cell| !matches!(cell, Cell::Blank(_) | Cell::Number(0)))
}
