//! The grammars of tables without a header, and the choice between them.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::letters::is_grid_cell;
use super::matrix::Matrix;
use super::metis;
use super::options::GraphFormat;
use super::rows::split_list;
use super::tokens::{describe_count_mismatch, has_extension, is_integer};
use crate::Stop;
use crate::graph::builder::{GraphBuilder, Reading};
use crate::input::{MAX_TITLE_ROWS, Row, Separator, Table, is_number, quote_excerpt};

/// A first row `N M` with at least this `M`, which exceeds every vertex and counts the other rows, is no coincidence.
const MIN_CERTAIN_EDGE_COUNT: usize = 100;
/// The maximum length of a code such as `NA` or `USA`, in characters.
const MAX_CODE_LEN: usize = 3;

/// A name's pattern: its text without digits, its length if it is a code, or `None` for any other word.
fn get_name_pattern(name: &str) -> Option<(&str, usize)> {
    let (stem, len) = (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.chars().count());
    if stem.len() < name.len() { Some((stem, 0)) } else { (len <= MAX_CODE_LEN).then_some(("", len)) }
}

/// Counts the leading rows that cannot be data. Fails on one that may be data or a title.
///
/// The first `name_column_count` cells of a row hold names. A row that shares a name with another row is data.
pub(super) fn count_titles(table: &Table, name_column_count: usize, list_separators: &[char]) -> Result<usize, Stop> {
    fn get_names<'t>(row: Row<'t>, count: usize, separators: &[char]) -> impl Iterator<Item = &'t str> {
        let neighbors = row.cells().take(count).skip(1).flat_map(|cell| split_list(cell, separators));
        split_list(row.cell(0), &[]).chain(neighbors)
    }
    let rows = table.rows();
    let get_body = |index: usize| rows.clone().skip(index);
    let is_unconnected = |(index, row): &(usize, Row)| {
        let is_word = |name: &&str| !is_number(name);
        let names = get_names(*row, name_column_count, list_separators).filter(is_word).collect_vec();
        let mut other_names = get_body(index + 1).flat_map(|row| get_names(row, name_column_count, list_separators));
        !names.is_empty() && !is_number(row.cell(0)) && !other_names.any(|name| names.contains(&name))
    };
    let candidates = rows
        .clone()
        .enumerate()
        .take(MAX_TITLE_ROWS.min(rows.len().saturating_sub(2)))
        .take_while(is_unconnected)
        .collect_vec();
    // pandas numbers unnamed columns from 0.
    let is_pandas_header =
        |row: Row| row.len() > 1 && row.cells().zip(0..).all(|(cell, index): (_, usize)| cell.parse() == Ok(index));
    if table.row_count() > 1
        && table.row(0).is_some_and(is_pandas_header)
        && get_body(1).all(|row| !is_number(row.cell(0)) && !is_number(row.cell(1)))
    {
        return Ok(1);
    } else if candidates.is_empty() {
        return Ok(0);
    }
    let body = get_body(candidates.len());
    let patterns: FxHashSet<_> =
        body.clone().flat_map(|row| get_names(row, 2, list_separators)).map(get_name_pattern).collect();
    let edge_rows = body.clone().filter(|row| row.len() > 1);
    let has_repeated_keys = !edge_rows.clone().map(|row| row.cell(0)).all_unique();
    let width = edge_rows.clone().map(Row::len).all_equal_value().ok();
    let has_weights = width == Some(3) && edge_rows.clone().all(|row| is_number(row.cell(2)));

    let mut title_count = 0;
    for &(index, row) in &candidates {
        let is_foreign = |name| !patterns.contains(&get_name_pattern(name));
        let has_foreign_name = get_names(row, 2, list_separators).any(is_foreign);
        let has_wrong_shape = row.len() > 1
            && ((has_weights && !is_number(row.cell(2)))
                || (has_repeated_keys && width.is_some_and(|width| width != row.len())));
        let is_set_apart = table.row(index + 1).is_some_and(|next| next.line > row.line + 1);
        let has_free_text = get_names(row, 2, list_separators).any(|name| get_name_pattern(name).is_none());
        if index == title_count
            && (has_wrong_shape || (has_foreign_name && patterns.len() == 1 && !patterns.contains(&None)))
        {
            title_count += 1;
        } else if index == title_count
            && (has_foreign_name || has_free_text)
            && (is_set_apart || (row.len() > 1 && candidates.len() == 1 && body.len() > 2))
        {
            let cause = format!(
                "{} shares no name with another row, so it is either data or a heading; start a heading with #",
                quote_excerpt(&row.cells().join(" "))
            );
            return Err(table
                .input
                .error_at(row.line, cause)
                .with_hint("graph_format", "edges or adjacency if it is data"));
        }
    }
    for row in table.rows().take(title_count) {
        table.input.warn(format!("line {}: {} is a heading", row.line, quote_excerpt(&row.cells().join(" "))));
    }
    Ok(title_count)
}

/// The first row that is not `FROM TO`, `FROM TO WEIGHT` like the others, or a single vertex.
pub(super) fn find_invalid_edge_row<'t>(table: &'t Table) -> Option<Row<'t>> {
    let width = table.rows().map(Row::len).find(|&len| len > 1)?;
    table
        .rows()
        .find(|row| row.len() > 1 && (row.len() != width || width > 3 || (width == 3 && !is_number(row.cell(2)))))
}

/// The vertex count and optional edge count above an edge list of numbers.
pub(super) struct Counts {
    pub row_count: usize,
    pub vertices: Range<usize>,
    /// The cause, if the edge count is not that of the rows.
    pub mismatch: Option<String>,
    /// Whether the counts cannot be read as edges or vertices.
    is_certain: bool,
    /// Whether reading the count as a vertex gives the same graph.
    is_redundant: bool,
}

impl Counts {
    /// The counts, if all other rows are edges between the vertices that they declare.
    pub(super) fn find(table: &Table) -> Option<Self> {
        let parse_row =
            |index| table.row(index)?.cells().map(|cell| cell.parse::<usize>().ok()).collect::<Option<Vec<_>>>();
        let (vertex_count, declared_count, row_count) = match (&parse_row(0)?[..], parse_row(1).as_deref()) {
            (&[vertices], Some(&[edges])) => (vertices, Some(edges), 2),
            (&[vertices], _) => (vertices, None, 1),
            (&[vertices, edges], _) => (vertices, Some(edges), 1),
            _ => return None,
        };
        let parse_edge = |row: Row| {
            let [tail, head] =
                [0, 1].map(|column| row.cell(column).parse::<usize>().ok().filter(|&vertex| vertex <= vertex_count));
            tail.zip(head).filter(|_| row.len() <= 3)
        };
        let edges: FxHashSet<_> = table.rows().skip(row_count).map(parse_edge).collect::<Option<_>>()?;
        let used: FxHashSet<usize> = edges.iter().flat_map(|&(tail, head)| [tail, head]).collect();
        let first = usize::from(!used.contains(&0));
        if first == 0 && used.contains(&vertex_count) {
            return None;
        }
        let edge_count = table.row_count() - row_count;
        let is_doubled =
            |count| edge_count / 2 == count && edges.iter().all(|&(tail, head)| edges.contains(&(head, tail)));
        let mismatch = declared_count.filter(|&count| count != edge_count && !is_doubled(count));
        let is_weighted = table.row(row_count).is_some_and(|row| row.len() == 3);
        let is_certain = declared_count.is_some_and(|count| {
            is_weighted
                || (count > vertex_count.saturating_add(1) && count >= MIN_CERTAIN_EDGE_COUNT)
                || (row_count == 2 && (count >= vertex_count || used.contains(&count) || used.contains(&vertex_count)))
        });
        Some(Self {
            row_count,
            vertices: first..vertex_count.checked_add(first)?,
            mismatch: mismatch.map(|count| describe_count_mismatch(count, edge_count)),
            is_certain,
            is_redundant: declared_count.is_none()
                && first == 1
                && (1..vertex_count).all(|vertex| used.contains(&vertex)),
        })
    }
}

/// Whether each vertex starts at most one row, and no row repeats a name or contains a weight.
fn is_adjacency_list(table: &Table) -> bool {
    let get_keys = || table.rows().map(|row| row.cell(0));
    let has_integer_keys = get_keys().any(is_integer);
    let is_name = |cell: &str| if is_integer(cell) { has_integer_keys } else { !is_number(cell) };
    table.row_count() > 1
        && table.rows().any(|row| row.len() > 2)
        && get_keys().all_unique()
        && table.rows().all(|row| row.cells().all(is_name) && row.cells().filter(|cell| !cell.is_empty()).all_unique())
}

/// Whether the rows are strings of grid cells, or equally many single grid cells.
fn is_letter_grid(table: &Table) -> bool {
    let get_cells = || table.rows().flat_map(Row::cells);
    let Ok(width) = table.rows().map(Row::len).all_equal_value() else { return false };
    if width == 2
        || !get_cells().all(|cell| cell.chars().all(is_grid_cell) && (width == 1 || cell.chars().count() == 1))
    {
        return false;
    }
    // Separated digits are a map only if they form areas, unlike a matrix or a table of numbers.
    let get_vertical_pairs =
        || table.rows().tuple_windows().flat_map(|(above, below)| above.cells().zip(below.cells()));
    let has_areas = || {
        let horizontal_pairs = table.rows().flat_map(|row| row.cells().tuple_windows());
        3 * horizontal_pairs.chain(get_vertical_pairs()).filter(|(a, b)| a == b).count() >= 2 * get_cells().count()
    };
    width == 1 || !get_cells().all(is_integer) || (get_cells().any(|cell| cell > "1") && has_areas())
}

/// Fails if the cells seem to be split at the wrong separator, as in `A B,C` or `Data Mining/Optics`.
fn check_separator(table: &Table) -> Result<(), Stop> {
    let suspect = if table.separator == Separator::Whitespace {
        let has_slash = |row: &Row| row.cells().any(|cell| cell.contains('/'));
        table.row(0).filter(|_| table.rows().all(|row| has_slash(&row)) && !table.rows().map(Row::len).all_equal())
    } else {
        const LIST_SEPARATORS: [char; 3] = [' ', ',', ';'];
        let is_compound = |cell: &&str| cell.contains(LIST_SEPARATORS) && !is_number(cell);
        let mut rows =
            table.rows().filter(|row| row.len() > 1 && row.cells().any(|cell| is_compound(&cell))).peekable();
        if rows.peek().is_none() {
            return Ok(());
        }
        let names: FxHashSet<&str> = table.rows().flat_map(Row::cells).collect();
        let is_list = |cell: &str| split_list(cell, &LIST_SEPARATORS).all(|part| names.contains(part));
        rows.find(|row| row.cells().filter(is_compound).any(is_list))
    };
    suspect.map_or(Ok(()), |row| {
        let error =
            table.input.error_at(row.line, "the row seems to mix separators; use one of tab, comma or semicolon");
        Err(error.with_hint("columns", "1,2").with_hint("graph_format", "edges or adjacency"))
    })
}

/// The only format whose grammar `table` satisfies. `text` is its source.
pub(super) fn detect_format(table: &Table, text: &str) -> Result<GraphFormat, Stop> {
    use GraphFormat::{Adjacency, CountedEdges, Edges, Letters, Metis};
    let input = table.input;
    let first_row = table.row(0).ok_or_else(|| input.error("the file contains no graph"))?;
    check_separator(table)?;
    let invalid_edge_row = find_invalid_edge_row(table);
    let mut is_edges = invalid_edge_row.is_none() && table.rows().any(|row| row.len() > 1);
    let mut is_adjacency = is_adjacency_list(table);
    let mut is_letters = !is_edges && is_letter_grid(table);
    let is_metis = metis::parse(text, &mut GraphBuilder::new(input, Reading::default())).is_ok();
    if is_metis && (has_extension(input, "graph") || has_extension(input, "metis")) {
        return Ok(Metis);
    }

    let matrix = Matrix::find_unlabeled(table).filter(|matrix| matrix.size() > 2);
    let is_binary = matrix.as_ref().is_some_and(Matrix::is_binary);
    let matrix =
        matrix.filter(|matrix| is_binary || matrix.has_zero_diagonal() || (matrix.size() > 3 && matrix.is_symmetric()));
    if let Some(matrix) = &matrix {
        is_edges &= !is_binary && !matrix.is_symmetric();
        is_letters &=
            first_row.len() == 1 && table.row_count() == matrix.size() || !(is_binary || matrix.has_zero_diagonal());
    }

    let counts = Counts::find(table).filter(|counts| !counts.is_redundant && !is_letters);
    let is_counted = counts
        .as_ref()
        .is_some_and(|counts| counts.mismatch.is_none() || (counts.is_certain && !is_metis && !is_adjacency));
    is_edges &= !counts.as_ref().is_some_and(|counts| counts.is_certain);

    if is_adjacency {
        let endpoints: FxHashSet<&str> = table.rows().flat_map(|row| [row.cell(0), row.cell(1)]).collect();
        let keys: FxHashSet<&str> = table.rows().map(|row| row.cell(0)).collect();
        let width = table.rows().map(Row::len).max().unwrap_or(0);
        let get_last_cells = || table.rows().filter(|row| row.len() == width).map(|row| row.cell(width - 1));
        is_letters &= !table.rows().flat_map(Row::cells).all(|cell| keys.contains(cell));
        is_adjacency = !is_edges || get_last_cells().all(|cell| endpoints.contains(cell));
        let is_column =
            get_last_cells().count() == table.row_count() || (width == 3 && get_last_cells().all(is_number));
        if !is_edges
            && !is_letters
            && !is_counted
            && !is_metis
            && matrix.is_none()
            && is_column
            && !get_last_cells().any(|cell| endpoints.contains(cell))
        {
            let error =
                input.error_at(first_row.line, format!("column {width} holds either neighbors or an edge attribute"));
            return Err(error.with_hint("graph_format", "adjacency").with_hint("columns", "1,2"));
        }
    }

    let readings = [
        (is_edges, Edges),
        (is_counted, CountedEdges),
        (is_adjacency, Adjacency),
        (matrix.is_some(), GraphFormat::Matrix),
        (is_letters, Letters),
        (is_metis, Metis),
    ];
    match readings.into_iter().filter_map(|(is_valid, format)| is_valid.then_some(format)).collect_vec()[..] {
        [format] => Ok(format),
        [] => {
            let (row, cause) = match invalid_edge_row {
                Some(row) => (
                    row,
                    "this row is not `FROM TO` or `FROM TO WEIGHT` like the others, and the file is no adjacency list or square matrix; quote names that contain spaces",
                ),
                None => (first_row, "no row has two cells; separate names by spaces, tabs, commas or semicolons"),
            };
            Err(input
                .error_at(row.line, cause)
                .with_hint("columns", "1,2")
                .with_hint("graph_format", "adjacency, matrix or letters"))
        }
        ref formats => {
            let descriptions = formats.iter().map(|format| format.description()).join("; or ");
            let error =
                input.error_at(first_row.line, format!("the file has {} readings: {descriptions}", formats.len()));
            Err(error.with_hint("graph_format", formats.iter().map(|format| format.name()).join(" or ")))
        }
    }
}
