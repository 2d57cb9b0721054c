//! Parses a stream of puzzles. The grammar is in `docs/problems/sudoku.md`.
//!
//! Lines are buffered only until they form a grid, so a list may be of any length.

mod block;
mod column;
mod line;
mod symbols;

use std::collections::VecDeque;

use reductio_encodings::problems::sudoku::{Layout, SIDES, Shape, Sudoku, Symbols};

use crate::Stop;
use crate::input::{InputSummary, Source};
use crate::problems::Instance;
use block::Block;
use column::ColumnReader;
use line::{Cell, Line, Row, get_side};

/// The maximum line length: a 49×49 puzzle with wide gaps, and a note.
const MAX_LINE_BYTES: usize = 1 << 16;

/// The puzzles of a text, in order.
pub(super) struct Reader {
    source: Source,
    /// The shape that the options specify.
    shape: Option<Shape>,
    /// The symbols, where they are known and not to be inferred.
    symbols: Option<Symbols>,
    /// The reader of the selected column, if the input is a table of puzzles.
    column: Option<ColumnReader>,
    has_summary: bool,
    block: Block,
    title: Option<String>,
    /// The shape that the latest title named.
    title_shape: Option<Shape>,
    /// Whether lone numbers count the puzzles, rather than give their sides.
    is_numbered: bool,
    /// The number of cells in a line, once such lines have turned out to be whole puzzles.
    list_line_length: Option<usize>,
    pending: VecDeque<Instance<Sudoku>>,
}

impl Reader {
    /// Reads `source`. Without a `shape`, each puzzle's own is inferred.
    pub(super) fn new(source: Source, shape: Option<Shape>) -> Self {
        let (block, pending) = Default::default();
        Self {
            source,
            shape,
            symbols: None,
            column: None,
            has_summary: false,
            block,
            title: None,
            title_shape: None,
            is_numbered: false,
            list_line_length: None,
            pending,
        }
    }

    /// Reads grids with the shape and symbols of `sudoku`, such as its solutions.
    pub(super) fn like(source: Source, sudoku: &Sudoku) -> Self {
        Self { symbols: Some(sudoku.symbols.clone()), ..Self::new(source, Some(sudoku.shape)) }
    }

    /// Reads only the table column that `selector` names, by heading or by number from 1.
    pub(super) fn with_column(self, selector: Option<String>) -> Self {
        Self { column: selector.map(ColumnReader::new), ..self }
    }

    /// The next puzzle, or `None` at the end of the text.
    #[inline]
    pub(super) fn read(&mut self) -> Result<Option<Instance<Sudoku>>, Stop> {
        if self.has_summary && self.column.is_none() { self.read_lines() } else { self.read_with_summary() }
    }

    /// The summary describes the first puzzle: a stream's length is unknown until its results are printed.
    #[cold]
    fn read_with_summary(&mut self) -> Result<Option<Instance<Sudoku>>, Stop> {
        let instance = if self.column.is_some() { self.read_column()? } else { self.read_lines()? };
        if let Some(Instance { problem, .. }) = instance.as_ref().filter(|_| !self.has_summary) {
            let summary = InputSummary::new(if problem.layout == Layout::Grid { "grid" } else { "lines" })
                .with_columns(self.column.as_ref().map(ColumnReader::selector))
                .with_size("side", problem.shape.side());
            self.source.input().record_summary(summary);
            self.has_summary = true;
        }
        Ok(instance)
    }

    fn read_column(&mut self) -> Result<Option<Instance<Sudoku>>, Stop> {
        let column = self.column.as_mut().expect("a column is selected");
        let Some((line, cell)) = column.read_cell(&mut self.source)? else { return Ok(None) };
        let row = line::parse_puzzle(&cell).map_err(|cause| self.source.error_at(line, cause))?;
        self.emit_line(line, &row)?;
        Ok(self.pending.pop_front())
    }

    fn read_lines(&mut self) -> Result<Option<Instance<Sudoku>>, Stop> {
        while self.pending.is_empty() {
            let side = self.side();
            let Some(text) = self.source.next_line()? else {
                self.finish_block()?;
                break;
            };
            if self.block.is_empty()
                && self.symbols.is_none()
                && self.shape.is_none_or(|shape| shape == Shape::CLASSIC)
                && let Some(givens) = parse_classic_line(text.as_bytes())
            {
                return Ok(Some(Sudoku { layout: Layout::PACKED, ..Sudoku::new(Shape::CLASSIC, givens) }.into()));
            }
            let line = if text.len() <= MAX_LINE_BYTES {
                line::classify_line(text, side)
            } else {
                Err(format!("the line exceeds the limit of {MAX_LINE_BYTES} bytes"))
            };
            match line.map_err(|cause| self.source.error(cause))? {
                Line::Ignored => {}
                Line::Title(title) => {
                    self.finish_block()?;
                    (self.title_shape, self.title) = (line::find_shape(&title), Some(title));
                }
                Line::Number(number) => self.push_number(number)?,
                Line::Row(row) => self.push_small_numbers(row)?,
                Line::SeveralPuzzles => {
                    return Err(self
                        .source
                        .error("the line has several puzzles")
                        .with_hint("columns", "HEADING or NUMBER"));
                }
            }
        }
        Ok(self.pending.pop_front())
    }

    /// The number of cells that the next row should have, if it is known.
    fn side(&self) -> Option<usize> {
        self.shape.map(Shape::side).or(self.block.width()).or(self.block.declared_side.map(|(side, _)| side))
    }

    fn push_number(&mut self, number: usize) -> Result<(), Stop> {
        self.finish_block()?;
        self.is_numbered |= number < *SIDES.start();
        if !self.is_numbered && SIDES.contains(&number) {
            self.block.declared_side = Some((number, self.source.line_number()));
        }
        Ok(())
    }

    fn push_small_numbers(&mut self, row: Row) -> Result<(), Stop> {
        let (line, length) = (self.source.line_number(), row.cells.len());
        if row.filler_cell().is_none() {
            self.block.drop_title_unless_width(length);
            let is_whole_puzzle = get_side(length).is_some_and(|side| {
                length > *SIDES.end()
                    || self.list_line_length == Some(length)
                    || self.side() == Some(side) && !self.block.has_rows()
            });
            if is_whole_puzzle || self.block.width().is_some_and(|width| width != length) {
                if !is_whole_puzzle && !self.block.may_be_list(self.shape) {
                    return Err(self.source.error(format!(
                        "expected {} cells, as in the rows above, but found {length}",
                        self.block.width().unwrap_or(0)
                    )));
                }
                self.finish_rows()?;
            }
            if is_whole_puzzle {
                self.block = Block::default();
                return self.emit_line(line, &row);
            }
            self.check_width(&row)?;
        }
        self.block.push(line, row);
        match self.block.is_full() {
            true if self.block.may_be_list(self.shape) && self.block.is_puzzle_list() => self.finish_rows(),
            true => self.emit_grid(),
            false => Ok(()),
        }
    }

    /// Fails on a row whose width fits no grid, or differs from the declared side.
    fn check_width(&self, row: &Row) -> Result<(), Stop> {
        let length = row.cells.len();
        let cause = match (self.shape, self.block.declared_side) {
            _ if row.may_be_title => return Ok(()),
            (Some(shape), _) if shape.side() != length => {
                format!(
                    "found {length} cells, but boxes of {shape} need {} in a row or {} on one line",
                    shape.side(),
                    shape.cell_count()
                )
            }
            _ if !SIDES.contains(&length) => {
                let (min_side, max_side) = SIDES.into_inner();
                format!(
                    "found {length} cells, but a row has {min_side} to {max_side}, and a whole puzzle the square of that"
                )
            }
            (_, Some((side, line))) if side != length && get_side(length).is_none() => {
                format!("found {length} cells, but line {line} gives the side as {side}")
            }
            _ => return Ok(()),
        };
        Err(self.source.error(cause))
    }

    /// At a title or the end of the text, no puzzle may be unfinished.
    fn finish_block(&mut self) -> Result<(), Stop> {
        self.block.drop_title_unless_width(0);
        self.finish_rows()
    }

    /// Emits rows that form no grid as a list of small puzzles, or fails.
    fn finish_rows(&mut self) -> Result<(), Stop> {
        let block = std::mem::take(&mut self.block);
        let (Some(width), Some((first, _))) = (block.width(), block.rows().next()) else { return Ok(()) };
        let height = block.rows().count();
        if !block.may_be_list(self.shape) || height > 1 && !block.has_few_symbols() {
            let is_padded = block.rows().all(|(_, row)| row.cells.last() == Some(&Cell::EMPTY));
            let cause = format!("the grid that starts here has {width} columns, but ends after {height} of its rows");
            let error = self.source.error_at(*first, cause);
            return Err(if is_padded { error.with_hint("box", "RxC if the empty columns are padding") } else { error });
        }
        self.list_line_length = Some(width);
        block.rows().try_for_each(|(line, row)| self.emit_line(*line, row))
    }

    fn emit_line(&mut self, line: u64, row: &Row) -> Result<(), Stop> {
        let side = row.cells.len().isqrt();
        let between_rows = row.separator.or((row.group_size == Some(side)).then_some(' '));
        let layout = Layout::Line { between_cells: row.separator, between_rows };
        self.emit_puzzle(&[(line, row)], side, None, layout)
    }

    fn emit_grid(&mut self) -> Result<(), Stop> {
        let block = std::mem::take(&mut self.block);
        let rows: Vec<_> = block.rows().map(|(line, row)| (*line, row)).collect();
        if let Some((side, line)) = block.declared_side.filter(|&(side, _)| side != rows.len()) {
            return Err(self
                .source
                .error_at(line, format!("the side is given as {side}, but the grid has {} rows", rows.len())));
        }
        if rows[0].1.filler_cell().is_some() && self.is_row_next(rows.len())? {
            let cause = "this empty row may be the grid's first or stand above it; write blanks as 0 or .";
            return Err(self.source.error_at(rows[0].0, cause));
        }
        let is_numbering = |cells: &mut dyn Iterator<Item = Cell>| {
            let numbers: Vec<_> = cells.collect();
            (0..2).any(|start| numbers.iter().copied().eq((start..).map(Cell::Number).take(numbers.len())))
        };
        let top = &rows[0].1.cells;
        let has_row_labels = top[0] == Cell::EMPTY
            && is_numbering(&mut top[1..].iter().copied())
            && is_numbering(&mut rows[1..].iter().map(|(_, row)| row.cells[0]));
        let has_column_labels =
            rows[0].1.separator.is_some() && top[0] == Cell::Number(0) && is_numbering(&mut top.iter().copied());
        if has_row_labels || has_column_labels && self.is_row_next(rows.len())? {
            let cause =
                "this row is either the grid's first or the numbers of its columns; delete row and column labels";
            return Err(self.source.error_at(rows[0].0, cause));
        }
        self.emit_puzzle(&rows, rows.len(), block.infer_shape_from_bars(), Layout::Grid)
    }

    fn is_row_next(&mut self, side: usize) -> Result<bool, Stop> {
        let next = self.source.peek()?.split(['\n', '\r']).next().filter(|text| text.len() <= MAX_LINE_BYTES);
        let line = line::classify_line(next.unwrap_or_default(), Some(side));
        Ok(matches!(line, Ok(Line::Row(row)) if row.cells.len() == side && !row.may_be_title))
    }

    fn emit_puzzle(
        &mut self,
        rows: &[(u64, &Row)],
        side: usize,
        drawn_shape: Option<Shape>,
        layout: Layout,
    ) -> Result<(), Stop> {
        let shape = self
            .shape
            .or(self.title_shape.filter(|shape| shape.side() == side))
            .or(drawn_shape)
            .or(Shape::from_side(side));
        let Some(shape) = shape.filter(|shape| shape.side() == side) else {
            let requested = self.shape.map_or_else(String::new, |shape| format!(" boxes of {shape}"));
            return Err(self.source.error_at(rows[0].0, format!("a {side}×{side} grid cannot have{requested}")));
        };
        let cells: Vec<_> = rows.iter().flat_map(|(_, row)| &row.cells).copied().collect();
        let symbols = self.symbols.clone().unwrap_or_else(|| symbols::infer_symbols(&cells, side));
        let mut givens = Vec::with_capacity(cells.len());
        for (line, row) in rows {
            for &cell in &row.cells {
                givens.push(
                    symbols::get_value(cell, &symbols, side).map_err(|cause| self.source.error_at(*line, cause))?,
                );
            }
        }
        // Above a list of lines, a title is the list's header.
        let title = self.title.take().filter(|_| layout == Layout::Grid);
        self.pending.push_back(Instance { problem: Sudoku { shape, givens, symbols, layout }, title });
        Ok(())
    }
}

/// The values of a line that starts with 81 digits, with either dots or zeros for blanks.
///
/// This is the form of every long list. The loops have no early exit, so they become vector code.
#[inline]
fn parse_classic_line(line: &[u8]) -> Option<Vec<u8>> {
    let (cells, note) = line.split_first_chunk::<81>()?;
    let count = |is: fn(u8) -> bool| cells.iter().map(|&byte| u8::from(is(byte))).sum::<u8>();
    let blanks = count(|byte| byte == b'.').max(count(|byte| byte == b'0'));
    let is_plain = blanks + count(|byte| matches!(byte, b'1'..=b'9')) == 81
        && note.first().is_none_or(|next| b" \t:;,#".contains(next))
        && (note.len() <= 81 || blanks > 0 && !has_unsolved_grid(note));
    is_plain.then(|| cells.map(|byte| byte.saturating_sub(b'0')).to_vec())
}

/// Whether the rest of a line has a field of 81 bytes with a blank. Usually it has only the solution.
fn has_unsolved_grid(note: &[u8]) -> bool {
    let has_blank = |bytes: &[u8]| memchr::memchr2(b'.', b'0', bytes).is_some();
    has_blank(note) && note.split(|byte| b" \t:;,\"".contains(byte)).any(|field| field.len() == 81 && has_blank(field))
}
