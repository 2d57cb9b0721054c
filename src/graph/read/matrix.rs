//! A square adjacency matrix, with optional vertex names above it, to its left, or both.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Stop;
use crate::graph::builder::{Direction, GraphBuilder};
use crate::input::{MAX_TITLE_ROWS, Row, Table, is_number, parse_number, quote_excerpt};

/// Entries for an absent edge, besides zero.
const ABSENT_MARKS: [&str; 8] = ["", "0", "-", ".", "inf", "infinity", "∞", "false"];
/// Entries for an edge of weight 1.
const PRESENT_MARKS: [&str; 4] = ["1", "x", "✓", "true"];

/// The weight of an entry's edge, or `Ok(None)` if there is no edge.
fn parse_entry(entry: &str) -> Result<Option<&str>, ()> {
    let is_among = |marks: &[&str]| marks.iter().any(|mark| mark.eq_ignore_ascii_case(entry));
    match entry {
        _ if is_among(&ABSENT_MARKS) => Ok(None),
        _ if is_among(&PRESENT_MARKS) => Ok(Some("1")),
        _ if is_number(entry) => Ok(parse_number(entry).is_none_or(|value| value.mantissa != 0).then_some(entry)),
        _ => Err(()),
    }
}

/// The location of a matrix in a table.
pub(super) struct Matrix<'t> {
    /// The rows of entries, in the order of the columns.
    rows: Vec<Row<'t>>,
    /// Empty if the vertices are numbered from 1.
    names: Vec<&'t str>,
    /// The column of each row's first entry.
    offset: usize,
    /// Whether each row is one string of digits.
    is_packed: bool,
}

impl<'t> Matrix<'t> {
    /// Finds a matrix whose row names are its column names, below any titles.
    pub(super) fn find_labeled(table: &'t Table) -> Option<Self> {
        let find_at = |(index, header): (usize, Row<'t>), corner_len: usize| {
            let (size, body) = (header.len() - corner_len, table.rows().skip(index + 1));
            if size < 2 || size != body.len() || (corner_len == 1 && is_number(header.cell(0))) {
                return None;
            }
            // Two numbers above two weighted edges are counts.
            if size == 2 && corner_len == 0 && header.has_number() {
                return None;
            }
            let names = header.cells().skip(corner_len).collect_vec();
            let mut rows_by_name: FxHashMap<_, _> = body.map(|row| (row.cell(0), row)).collect();
            let rows: Vec<_> = names.iter().map(|name| rows_by_name.remove(name)).collect::<Option<_>>()?;
            // The adjacency list of a star has the same margins, but names in place of entries.
            let is_full = rows.iter().all(|row| row.len() == size + 1);
            let has_entry =
                rows.iter().any(|row| row.cells().skip(1).any(|cell| !cell.is_empty() && parse_entry(cell).is_ok()));
            let is_matrix = header.cell(0).is_empty() || (has_entry && (is_full || !header.has_number()));
            is_matrix.then_some(Self { rows, names, offset: 1, is_packed: false })
        };
        let mut headers = table.rows().enumerate().take(MAX_TITLE_ROWS + 1);
        headers.find_map(|header| find_at(header, 1).or_else(|| find_at(header, 0)))
    }

    /// Finds a matrix with names on at most one side, below any titles or a row that holds its size.
    pub(super) fn find_unlabeled(table: &'t Table) -> Option<Self> {
        let last_row = table.rows().next_back()?;
        let is_packed = last_row.len() == 1 && last_row.cell(0).bytes().all(|byte| matches!(byte, b'0' | b'1'));
        let offset = usize::from(parse_entry(last_row.cell(0)).is_err());
        let size = if is_packed { last_row.cell(0).len() } else { last_row.len() - offset };
        let preamble_len = table.row_count().checked_sub(size).filter(|&len| size > 0 && len <= MAX_TITLE_ROWS)?;
        let (mut preamble, rows) =
            (table.rows().take(preamble_len).collect_vec(), table.rows().skip(preamble_len).collect_vec());
        let is_header = |row: &mut Row| {
            let counts_from = |first: usize| row.cells().zip(first..).all(|(cell, number)| cell.parse() == Ok(number));
            offset == 0 && row.len() == size && (!row.has_number() || counts_from(0) || counts_from(1))
        };
        let names = match preamble.pop_if(is_header) {
            Some(header) => header.cells().collect(),
            None => rows.iter().filter(|_| offset == 1).map(|row| row.cell(0)).collect_vec(),
        };
        let is_title = |row: &Row| !is_number(row.cell(0)) && (offset == 0 || !row.has_number());
        let is_size = |row: &Row| row.len() <= 2 && row.cells().all(|cell| cell.parse() == Ok(size));
        let is_square = rows.iter().all(|row| row.len() == last_row.len() && (!is_packed || row.cell(0).len() == size));
        let is_valid =
            is_square && names.iter().all_unique() && preamble.iter().all(|row| is_title(row) || is_size(row));
        is_valid.then_some(Self { rows, names, offset, is_packed })
    }

    pub(super) fn size(&self) -> usize {
        self.rows.len()
    }

    fn get_entry(&self, row: usize, column: usize) -> &'t str {
        match self.is_packed {
            true => self.rows[row].cell(0).get(column..=column).unwrap_or("?"),
            false => self.rows[row].cell(self.offset + column),
        }
    }

    fn get_positions(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.size()).cartesian_product(0..self.size())
    }

    /// Whether every entry is 0 or 1.
    pub(super) fn is_binary(&self) -> bool {
        let is_one = |weight: &str| parse_number(weight).is_some_and(|value| value.to_f64() == 1.0);
        self.get_positions()
            .all(|(row, column)| parse_entry(self.get_entry(row, column)).is_ok_and(|weight| weight.is_none_or(is_one)))
    }

    pub(super) fn has_zero_diagonal(&self) -> bool {
        (0..self.size()).all(|index| parse_entry(self.get_entry(index, index)) == Ok(None))
    }

    pub(super) fn is_symmetric(&self) -> bool {
        self.get_positions().all(|(row, column)| self.get_entry(row, column) == self.get_entry(column, row))
    }

    pub(super) fn parse(&self, builder: &mut GraphBuilder) -> Result<(), Stop> {
        let (input, size) = (builder.input(), self.size());
        if let Some(row) = self.rows.iter().find(|row| row.len() > self.offset + size) {
            return Err(
                input.error_at(row.line, format!("expected {size} matrix entries, not {}", row.len() - self.offset))
            );
        }
        match self.names.is_empty() {
            true => builder.set_vertex_count(size)?,
            false => builder.set_vertex_names(self.names.iter().map(|&name| name.to_owned()).collect())?,
        }
        builder.expect_symmetry();
        for (row, column) in self.get_positions() {
            builder.poll()?;
            let (entry, line) = (self.get_entry(row, column), self.rows[row].line);
            let fail = |()| input.error_at(line, format!("expected a matrix entry, not {}", quote_excerpt(entry)));
            if let Some(weight) = parse_entry(entry).map_err(fail)? {
                builder.add_edge(row as u32, column as u32, Direction::Unspecified, line)?;
                builder.set_last_weight(weight, line)?;
            }
        }
        Ok(())
    }
}
