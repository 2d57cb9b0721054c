//! Reads the weights of the regions. The grammar is in `docs/problems/gold.md`.

use itertools::Itertools;

use crate::input::{FixedPoint, Input, NumberColumn, Row, Table, is_number, quote_excerpt};
use crate::{Graph, Stop, Value};

/// The maximum weight in its smallest unit, so that the total of a million regions fits 64 bits.
const MAX_WEIGHT: Value = 1_000_000_000_000;
/// Headings that name the weight if several columns hold numbers.
const WEIGHT_HEADINGS: &[&str] = &["weight", "weights"];

/// Parses `cells`, the text and the line in `input` of each region's weight.
pub(super) fn parse_weights<'a>(
    graph: &Graph,
    cells: impl Iterator<Item = (&'a str, u64)>,
    input: &Input,
) -> Result<FixedPoint, Stop> {
    let mut weights = NumberColumn::new(input, "weight");
    for (region, (text, line)) in cells.enumerate() {
        let new_error =
            |cause: &str| input.error_at(line, format!("region {} {cause}", quote_excerpt(&graph.name(region))));
        if text.is_empty() {
            return Err(new_error("has no weight"));
        } else if !is_number(text) {
            return Err(new_error(&format!("has the weight {}, which is not a number", quote_excerpt(text))));
        } else if weights.push(text, line)? < 0 {
            return Err(new_error(&format!("has the negative weight {text}")));
        }
    }
    weights.into_fixed_point(MAX_WEIGHT)
}

/// Reads a table with a row for each region of `graph`. `weight_field` selects the column of the weights.
pub(super) fn read_weights(graph: &Graph, input: &Input, weight_field: Option<&str>) -> Result<FixedPoint, Stop> {
    let mut table = Table::parse(input, &input.open()?.read_to_end()?)?;
    let find_region = graph.build_name_lookup();
    let is_heading_row = |row: &Row| !row.has_number() && row.cells().all(|cell| find_region(cell).is_none());
    if let Some(index) = table.rows().take_while(is_heading_row).count().checked_sub(1) {
        table.set_header(index);
    }
    table.join_name_words();
    let column_count = table.rows().map(Row::len).max().unwrap_or(0);
    let selected_column = weight_field.map(|field| table.select_column(field)).transpose()?;
    // The names are in the first of the columns that name the most regions.
    let count_regions = |&column: &usize| table.rows().filter_map(|row| find_region(row.cell(column))).unique().count();
    let other_columns = (0..column_count).filter(|&column| Some(column) != selected_column);
    let name_column = other_columns.rev().max_by_key(count_regions).ok_or_else(|| input.error("no weights found"))?;
    let weight_column = selected_column.map_or_else(|| infer_weight_column(&table, name_column, column_count), Ok)?;
    if let Some(header) = table.header().filter(|header| header.len() > 1) {
        table.check_width(header.len())?;
    }

    let (mut cells, mut unknown_rows) = (vec![None; graph.len()], Vec::new());
    for row in table.rows() {
        let name = row.cell(name_column);
        let Some(region) = find_region(name) else {
            unknown_rows.push(format!("{} in line {}", quote_excerpt(name), row.line));
            continue;
        };
        if let Some((_, line)) = cells[region].replace((row.cell(weight_column), row.line)) {
            return Err(input.error_at(row.line, format!("region {} is also in line {line}", quote_excerpt(name))));
        }
    }
    let unknown_summary =
        unknown_rows.first().map(|first| format!("{} rows name no region, such as {first}", unknown_rows.len()));
    if let Some(region) = cells.iter().position(Option::is_none) {
        let suffix = unknown_summary.map(|summary| format!(" ({summary})")).unwrap_or_default();
        return Err(input.error(format!("region {} has no row{suffix}", quote_excerpt(&graph.name(region)))));
    }
    if let Some(summary) = unknown_summary {
        input.warn(format!("{summary}; their weights are ignored"));
    }
    parse_weights(graph, cells.into_iter().flatten(), input)
}

/// The column with the heading `weight`, or else the only one with numbers besides `name_column`.
fn infer_weight_column(table: &Table, name_column: usize, column_count: usize) -> Result<usize, Stop> {
    let mut candidates = table.header().map(|header| header.find_headings(WEIGHT_HEADINGS)).unwrap_or_default();
    if candidates.is_empty() {
        let is_index = |column| table.header().is_some_and(|header| header.len() > 1 && header.cell(column).is_empty());
        let has_numbers = |column| table.rows().any(|row| is_number(row.cell(column)));
        candidates.extend(
            (0..column_count).filter(|&column| column != name_column && !is_index(column) && has_numbers(column)),
        );
    }
    match candidates[..] {
        [column] => Ok(column),
        [] => Err(table.input.error("expected a column of region names and a column of weights")),
        _ => {
            let columns = candidates.iter().map(|&column| table.describe_column(column)).join(" or ");
            Err(table
                .input
                .error(format!("the weights may be in column {columns}"))
                .with_hint("weight_field", "COLUMN"))
        }
    }
}
