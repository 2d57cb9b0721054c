//! Streams one column of a table of puzzles.

use std::collections::VecDeque;

use super::line::parse_puzzle;
use crate::Stop;
use crate::input::{MAX_TITLE_ROWS, Separator, Source, Table};

/// The amount of text that is parsed at a time, which keeps memory constant.
const CHUNK_BYTES: usize = 1 << 18;
/// The maximum size of a chunk that an open quote extends.
const MAX_CHUNK_BYTES: usize = 1 << 24;

pub(super) struct ColumnReader {
    selector: String,
    /// The separator and the selected column, which the first chunk determines.
    layout: Option<(Separator, usize)>,
    /// The unread cells of the current chunk, with their line numbers.
    cells: VecDeque<(u64, String)>,
}

impl ColumnReader {
    pub(super) fn new(selector: String) -> Self {
        Self { selector, layout: None, cells: VecDeque::new() }
    }

    pub(super) fn selector(&self) -> &str {
        &self.selector
    }

    /// The next cell of the column and its line number, or `None` at the end of `source`.
    pub(super) fn read_cell(&mut self, source: &mut Source) -> Result<Option<(u64, String)>, Stop> {
        while self.cells.is_empty() && !source.peek()?.is_empty() {
            self.read_chunk(source)?;
        }
        Ok(self.cells.pop_front())
    }

    fn read_chunk(&mut self, source: &mut Source) -> Result<(), Stop> {
        let (first_line, mut text, mut is_quoted) = (source.line_number() + 1, String::new(), false);
        while text.len() < if is_quoted { MAX_CHUNK_BYTES } else { CHUNK_BYTES }
            && let Some(line) = source.next_line()?
        {
            is_quoted ^= line.matches('"').count() % 2 == 1;
            text.extend([line, "\n"]);
        }
        let separator = self.layout.map_or_else(|| Separator::detect(&text), |(separator, _)| separator);
        let mut table = Table::parse_chunk(source.input(), &text, separator, first_line)?;
        if self.layout.is_none() {
            // The header is the last row above the first puzzle.
            let is_puzzle = |cell: &str| parse_puzzle(cell).is_ok();
            let first_puzzle_row = table.rows().take(MAX_TITLE_ROWS + 2).position(|row| row.cells().any(is_puzzle));
            if let Some(index) = first_puzzle_row.and_then(|index| index.checked_sub(1)) {
                table.set_header(index);
            }
            self.layout = Some((separator, table.select_column(&self.selector)?));
        }
        let column = self.layout.map_or(0, |(_, column)| column);
        self.cells.extend(table.rows().map(|row| (row.line, row.cell(column).to_owned())));
        Ok(())
    }
}
