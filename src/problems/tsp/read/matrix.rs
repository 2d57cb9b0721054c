//! Parses a distance matrix, with optional labels above its columns and before its rows.

use std::collections::HashMap;

use itertools::Itertools;

use super::points::is_coordinate_heading;
use super::{check_city_count, make_default_names};
use crate::Stop;
use crate::input::{
    FixedPoint, Input, InputSummary, MAX_TITLE_ROWS, NumberColumn, Row, Table, is_number, parse_number,
};
use crate::problems::tsp::{Distances, Tsp};

/// The position of a matrix in a table.
pub(super) struct MatrixLayout<'t> {
    /// The labels, if there are any.
    names: Option<Vec<&'t str>>,
    /// The row of each city.
    rows: Vec<Row<'t>>,
    /// The column of the distances to the first city.
    first_column: usize,
}

impl<'t> MatrixLayout<'t> {
    fn cell(&self, from: usize, to: usize) -> &'t str {
        self.rows[from].cell(self.first_column + to)
    }

    /// Whether the rows are as many as the columns, and the diagonal is constant.
    fn is_square(&self) -> bool {
        let (size, width) = (self.rows.len(), self.rows.iter().map(|row| row.len()).max().unwrap_or(0));
        let get_diagonal =
            |city| parse_number(self.cell(city, city)).map(|number| number.normalize()).unwrap_or_default();
        size > 1
            && width <= self.first_column + size
            && width + usize::from((0..size).all(|city| self.cell(city, city).is_empty())) >= self.first_column + size
            && (0..size).map(get_diagonal).all_equal()
    }
}

/// The layout, if `table` is a matrix. Fails if it is also a valid list of points.
pub(super) fn detect_layout<'t>(table: &'t Table) -> Result<Option<MatrixLayout<'t>>, Stop> {
    if let Some(layout) = (0..=MAX_TITLE_ROWS).find_map(|header_index| match_labels(table, header_index)) {
        return Ok(Some(layout));
    }
    let leading_rows = table.rows().take(MAX_TITLE_ROWS + 1);
    if leading_rows
        .clone()
        .any(|row| !row.has_number() && row.cells().filter(|cell| is_coordinate_heading(cell)).count() > 1)
    {
        return Ok(None);
    }
    let text_row_count = leading_rows.take_while(|row| !row.has_number()).count();
    // pandas labels the columns 0, 1, and so on.
    let is_numbered = |row: Row| row.cells().zip(0..).all(|(cell, number): (_, usize)| cell.parse() == Ok(number));
    let has_numbered_header = table
        .row(text_row_count)
        .is_some_and(|row| is_numbered(row) && text_row_count + 1 + row.len() == table.row_count());
    let first_row = text_row_count + usize::from(has_numbered_header);
    let rows = table.rows().skip(first_row).collect_vec();
    let row_labels = rows.iter().map(|row| row.cell(0));
    let has_row_labels = row_labels.clone().all(|label| label.contains(char::is_alphabetic) && !is_number(label))
        && row_labels.clone().all_unique();
    let header = first_row.checked_sub(1).and_then(|index| table.row(index));
    let column_labels = header.filter(|header| header.len() == rows.len() && header.cells().all_unique());
    // Column labels that differ from the row labels leave the columns' order unknown.
    if has_row_labels && header.is_some_and(|header| header.len() >= rows.len()) {
        return Ok(None);
    }
    let names =
        if has_row_labels { Some(row_labels.collect()) } else { column_labels.map(|header| header.cells().collect()) };
    let layout = MatrixLayout { names, rows, first_column: usize::from(has_row_labels) };
    if layout.is_square() { check_unambiguous(table, layout) } else { Ok(None) }
}

/// The layout, if the row `header_index` has the labels of the rows below it, in any order. The corner may be absent.
fn match_labels<'t>(table: &'t Table, header_index: usize) -> Option<MatrixLayout<'t>> {
    let (header, body) = (table.row(header_index)?, table.rows().skip(header_index + 1));
    let size = body.len();
    let is_data = |row: Row| row.len() >= size && row.cells().skip(1).all(is_number);
    if size < 2 || !(size..=size + 1).contains(&header.len()) || table.rows().take(header_index).any(is_data) {
        return None;
    }
    // Numeric labels need a corner that is no number: else they are the first row and column of a symmetric matrix.
    if header.cells().all(is_number) && body.clone().all(|row| row.len() <= header.len()) {
        return None;
    }
    let names = header.cells().skip(header.len() - size).collect_vec();
    let mut rows_by_name: HashMap<_, _> =
        body.filter(|row| row.len() <= size + 1).map(|row| (row.cell(0), row)).collect();
    let rows = names.iter().map(|name| rows_by_name.remove(name)).collect::<Option<_>>()?;
    Some(MatrixLayout { names: Some(names), rows, first_column: 1 })
}

/// Decides between a small matrix without labels along both sides, and points of the same shape.
fn check_unambiguous<'t>(table: &Table, layout: MatrixLayout<'t>) -> Result<Option<MatrixLayout<'t>>, Stop> {
    let size = layout.rows.len();
    let is_symmetric = (0..size).array_combinations().all(|[from, to]| layout.cell(from, to) == layout.cell(to, from));
    let first_cells = layout.rows.iter().map(|row| row.cell(0).parse::<usize>().ok()).sorted().collect_vec();
    let is_numbered = (0..2).any(|start| first_cells.iter().copied().eq((start..start + size).map(Some)));
    let fits_points = size == 2 || size == 3 && (is_numbered || layout.first_column == 1);
    let has_zero_diagonal = parse_number(layout.cell(0, 0)).is_none_or(|number| number.mantissa == 0);
    if !fits_points {
        Ok(Some(layout))
    } else if has_zero_diagonal && (is_symmetric || size == 3) {
        let cause = "the table is either a distance matrix or a list of points; label a matrix's rows and columns";
        Err(table.input.error_at(layout.rows[0].line, cause).with_hint("columns", "[NAME,]X,Y[,Z] for points"))
    } else {
        Ok(None)
    }
}

pub(super) fn parse_matrix(table: &Table, layout: &MatrixLayout) -> Result<(Tsp, InputSummary), Stop> {
    let (input, size) = (table.input, check_city_count(layout.rows.len())?);
    let pairs = || (0..size).array_combinations();
    // An empty triangle mirrors the other one.
    let has_upper = pairs().any(|[low, high]| !layout.cell(low, high).is_empty());
    let has_lower = pairs().any(|[low, high]| !layout.cell(high, low).is_empty()) || !has_upper;
    let positions =
        (0..size).cartesian_product(0..size).filter(|(from, to)| if from < to { has_upper } else { has_lower });
    let cells =
        positions.map(|(from, to)| MatrixCell { from, to, line: layout.rows[from].line, text: layout.cell(from, to) });
    let (entries, scale) = build_matrix(input, size, cells, has_upper != has_lower)?;
    let directed = pairs().any(|[low, high]| entries[low * size + high] != entries[high * size + low]);
    if directed
        && (pairs().all(|[low, high]| entries[low * size + high] == 0)
            || pairs().all(|[low, high]| entries[high * size + low] == 0))
    {
        let cause =
            "one triangle is all zeros, which are either distances or padding; leave it empty, or use TSPLIB's ATSP";
        return Err(input.error_at(layout.rows[0].line, cause));
    }
    let names = layout
        .names
        .as_ref()
        .map_or_else(|| make_default_names(size), |names| names.iter().map(|&name| name.to_owned()).collect());
    let mut tsp = Tsp::new(names, Distances::Matrix { entries, directed });
    tsp.scale = scale;
    Ok((tsp, InputSummary::new("matrix").with_property("symmetric", !directed)))
}

/// An unparsed distance.
pub(super) struct MatrixCell<'t> {
    pub from: usize,
    pub to: usize,
    pub line: u64,
    pub text: &'t str,
}

/// The row-major matrix of `cells` and its scale. The diagonal is ignored. With `mirror`, a cell also sets its transpose.
pub(super) fn build_matrix<'t>(
    input: &Input,
    size: usize,
    cells: impl Iterator<Item = MatrixCell<'t>> + Clone,
    mirror: bool,
) -> Result<(Vec<i64>, u32), Stop> {
    input.limits.check_memory(8 * (size * size) as u64, "the matrix")?;
    let cells = cells.filter(|cell| cell.from != cell.to);
    let (mut entries, mut poller) = (vec![0; size * size], input.limits.new_poller());
    let mut set_entry = |cell: &MatrixCell, distance: i64| {
        entries[cell.from * size + cell.to] = distance;
        if mirror {
            entries[cell.to * size + cell.from] = distance;
        }
        poller.tick()
    };
    // Large matrices consist of integers, which need no common scale and thus no buffer.
    let parse_integer =
        |text: &str| text.parse().ok().filter(|value| (-Tsp::MAX_DISTANCE..=Tsp::MAX_DISTANCE).contains(value));
    let mut remaining = cells.clone().peekable();
    while let Some(distance) = remaining.peek().and_then(|cell| parse_integer(cell.text)) {
        set_entry(&remaining.next().expect("the cell was peeked"), distance)?;
    }
    if remaining.peek().is_none() {
        return Ok((entries, 0));
    }
    let mut distances = NumberColumn::new(input, "distance");
    cells.clone().try_for_each(|cell| distances.push(cell.text, cell.line).map(drop))?;
    let FixedPoint { values, scale } = distances.into_fixed_point(Tsp::MAX_DISTANCE.into())?;
    cells.zip(values).try_for_each(|(cell, distance)| set_entry(&cell, distance as i64))?;
    Ok((entries, scale))
}
