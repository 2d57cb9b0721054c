//! Reads the formats that have no signature: edge lists, adjacency lists, matrices, letter grids and METIS.

use itertools::Itertools;

use super::header::{
    complete_layout, find_census_layout, find_commented_header, find_header, select_layout,
    starts_with_delimited_header,
};
use super::headerless::{Counts, count_titles, detect_format, find_invalid_edge_row};
use super::matrix::Matrix;
use super::notation::translate_to_table;
use super::options::{GraphFormat, GraphOptions};
use super::rows::{Layout, check_single_cells, parse_rows};
use super::{letters, metis};
use crate::Stop;
use crate::graph::builder::GraphBuilder;
use crate::input::{Separator, Table};

/// Parses `text`, and returns its format.
pub(super) fn parse(text: &str, options: &GraphOptions, builder: &mut GraphBuilder) -> Result<GraphFormat, Stop> {
    use GraphFormat::{Adjacency, CountedEdges, Edges, Letters, Metis};
    let input = builder.input();
    let may_be_list = matches!(options.graph_format, None | Some(Edges | Adjacency));
    if may_be_list
        && options.columns.is_empty()
        && !starts_with_delimited_header(text)
        && let Some((text, layout)) = translate_to_table(text, input)?
    {
        let mut table = Table::parse_with(input, &text, Separator::Delimiter(b','))?;
        if find_header(&mut table, &[]).is_none() && options.graph_format.is_none() {
            table.skip_rows(count_titles(&table, 2, if layout.has_list_cells { &[',', ';', ' '] } else { &[] })?);
            check_list_terminators(&table, &layout)?;
        }
        return parse_list(&table, layout, options, builder);
    }

    let mut table = Table::parse(input, text)?;
    if options.columns.is_empty()
        && matches!(options.graph_format, None | Some(GraphFormat::Matrix))
        && let Some(matrix) = Matrix::find_labeled(&table)
    {
        return matrix.parse(builder).map(|()| GraphFormat::Matrix);
    }
    if may_be_list && let Some(layout) = find_layout(&mut table, text, options, builder.reading().weighted)? {
        let columns = [Some(layout.from), Some(layout.to), layout.weight];
        builder
            .set_summary_columns(columns.into_iter().flatten().map(|column| table.describe_column(column)).collect());
        return parse_list(&table, layout, options, builder);
    }

    let format = match options.graph_format {
        Some(format) => format,
        None => {
            if table.rows().any(|row| row.len() > 1)
                && Matrix::find_unlabeled(&table).is_none_or(|matrix| matrix.size() < 3 || !matrix.has_zero_diagonal())
            {
                table.skip_rows(count_titles(&table, usize::MAX, &[])?);
            }
            detect_format(&table, text)?
        }
    };
    match format {
        Edges | CountedEdges => {
            if format == CountedEdges {
                declare_vertices(&mut table, builder)?;
            }
            if let Some(row) = find_invalid_edge_row(&table) {
                let error =
                    input.error_at(row.line, "expected `FROM TO` in every row, or `FROM TO WEIGHT` in every row");
                return Err(error.with_hint("columns", "1,2"));
            }
            let weight = table.rows().any(|row| row.len() == 3).then_some(2);
            // `A B`, `B`, `C A` is an adjacency list with the same meaning.
            let is_adjacency_list = weight.is_none()
                && table.rows().any(|row| row.len() == 1)
                && table.rows().map(|row| row.cell(0)).all_unique();
            parse_list(&table, Layout { weight, is_adjacency_list, ..Layout::new(0, 1) }, options, builder)?;
        }
        Adjacency => {
            let layout = Layout { has_trailing_neighbors: true, is_adjacency_list: true, ..Layout::new(0, 1) };
            parse_list(&table, layout, options, builder)?;
        }
        Letters => letters::parse(text, false, builder)?,
        Metis => metis::parse(text, builder)?,
        _ => {
            let cause = format!("expected a square matrix in the {} rows", table.row_count());
            let line = table.row(0).map_or(0, |row| row.line);
            Matrix::find_unlabeled(&table).ok_or_else(|| input.error_at(line, cause))?.parse(builder)?;
        }
    }
    Ok(format)
}

/// The layout that the options, the header or the Census grammar determine. Marks the header in `table`.
fn find_layout(
    table: &mut Table,
    text: &str,
    options: &GraphOptions,
    is_weighted: bool,
) -> Result<Option<Layout>, Stop> {
    if let Some(header_line) = find_commented_header(table, &options.columns) {
        let uncomment = |(line, content): (u64, &'_ str)| {
            if line == header_line { content.trim_start()[1..].to_owned() } else { content.to_owned() }
        };
        *table = Table::parse_with(table.input, &(1..).zip(text.lines()).map(uncomment).join("\n"), table.separator)?;
    }
    match find_header(table, &options.columns) {
        _ if !options.columns.is_empty() => select_layout(table, &options.columns).map(Some),
        Some(layout)
            if options.graph_format == Some(GraphFormat::Adjacency)
                && table.header().is_some_and(|header| header.len() == 2) =>
        {
            Ok(Some(Layout {
                has_list_cells: true,
                has_trailing_neighbors: layout.to == 1,
                is_adjacency_list: true,
                ..layout
            }))
        }
        Some(layout) => complete_layout(table, layout, is_weighted).map(Some),
        None if options.graph_format.is_none() => Ok(find_census_layout(table)),
        None => Ok(None),
    }
}

fn parse_list(
    table: &Table,
    mut layout: Layout,
    options: &GraphOptions,
    builder: &mut GraphBuilder,
) -> Result<GraphFormat, Stop> {
    if let Some(field) = &options.name_field {
        layout.from_label = Some(table.select_column(field)?);
    }
    if options.graph_format.is_none() && options.columns.is_empty() {
        check_single_cells(table, &layout)?;
    }
    parse_rows(table, &layout, builder)?;
    Ok(if layout.is_adjacency_list { GraphFormat::Adjacency } else { GraphFormat::Edges })
}

/// Adds the vertices that the leading counts declare, and skips the counts.
fn declare_vertices(table: &mut Table, builder: &mut GraphBuilder) -> Result<(), Stop> {
    let (input, line) = (table.input, table.row(0).map_or(0, |row| row.line));
    let cause = "expected the vertex count N and the edge count, then edges between vertices 1 to N or 0 to N - 1";
    let counts = Counts::find(table).ok_or_else(|| input.error_at(line, cause))?;
    if let Some(cause) = counts.mismatch {
        return Err(input.error_at(line, cause).with_hint("graph_format", "edges if the row is data"));
    }
    builder.check_size(counts.vertices.len(), 0)?;
    for vertex in counts.vertices {
        builder.poll()?;
        builder.intern_vertex(&vertex.to_string());
    }
    table.skip_rows(counts.row_count);
    Ok(())
}

/// Fails on a vertex count above lists such as `1: 2 3`, or a terminator after each, as in CNFgen's kthlist.
fn check_list_terminators(table: &Table, layout: &Layout) -> Result<(), Stop> {
    let Some(first_row) = table.row(0).filter(|_| layout.is_adjacency_list) else { return Ok(()) };
    let is_terminator =
        |token: &str| table.rows().all(|row| row.cell(0) != token && row.cell(1).rsplit(' ').next() == Some(token));
    let is_count = first_row.len() == 1 && first_row.cell(0).parse() == Ok(table.row_count() - 1);
    if is_count || is_terminator("0") || is_terminator("-1") {
        let cause = "the lists seem to have a vertex count or terminators, as in the kthlist format; remove them";
        return Err(table
            .input
            .error_at(first_row.line, cause)
            .with_hint("graph_format", "adjacency if they are vertices"));
    }
    Ok(())
}
