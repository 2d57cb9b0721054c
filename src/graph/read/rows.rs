//! Converts table rows to edges. An edge list is an adjacency list with one neighbor per row.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::Stop;
use crate::graph::builder::{Direction, GraphBuilder};
use crate::input::{Row, Table, is_number, quote_excerpt};

const LIST_SEPARATORS: [char; 3] = [',', ';', '|'];
/// Values that stand for "no neighbor".
const NULL_VALUES: [&str; 14] =
    ["", "-", "–", "—", "none", "None", "NONE", "(none)", "null", "NULL", "n/a", "N/A", "nan", "NaN"];

/// The meaning of a table's columns.
#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub from: usize,
    pub to: usize,
    pub weight: Option<usize>,
    /// A column whose values are `directed` and `undirected`.
    pub direction: Option<usize>,
    /// Columns with display names for the identifiers in `from` and `to`.
    pub from_label: Option<usize>,
    pub to_label: Option<usize>,
    /// Whether a `to` cell may hold several names.
    pub has_list_cells: bool,
    /// Whether all cells after `to` are neighbors too.
    pub has_trailing_neighbors: bool,
    /// Whether a row lists all neighbors of its vertex.
    pub is_adjacency_list: bool,
}

impl Layout {
    pub(super) fn new(from: usize, to: usize) -> Self {
        Self { from, to, ..Self::default() }
    }

    fn get_neighbor_cells<'t>(&self, row: Row<'t>) -> impl Iterator<Item = &'t str> + use<'t> {
        let end = if self.has_trailing_neighbors { row.len() } else { self.to + 1 };
        (self.to..end).map(move |column| row.cell(column))
    }
}

/// Removes the quotes around a name, including Python's.
fn unquote(name: &str) -> &str {
    name.strip_circumfix('\'', '\'').or_else(|| name.strip_circumfix('"', '"')).unwrap_or(name)
}

/// Splits a list cell at the `separators` outside double quotes, ignoring enclosing brackets.
pub(super) fn split_list<'t>(cell: &'t str, separators: &[char]) -> impl Iterator<Item = &'t str> {
    let list = cell.strip_circumfix('[', ']').or_else(|| cell.strip_circumfix('{', '}')).unwrap_or(cell);
    let mut is_quoted = false;
    let items = list.split(move |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && separators.contains(&c)
    });
    items.map(|item| unquote(item.trim())).filter(|item| !item.is_empty())
}

/// The separators within list cells: those of `,;|` that no vertex name contains, or else spaces.
fn find_list_separators(table: &Table, layout: &Layout, keys: &FxHashSet<&str>) -> Result<Vec<char>, Stop> {
    let cells = table.rows().flat_map(|row| layout.get_neighbor_cells(row).map(move |cell| (row.line, cell)));
    let cells = cells.filter(|(_, cell)| !keys.contains(cell)).collect_vec();
    let is_unused = |separator: &char| !keys.iter().any(|key| key.contains(*separator));
    let mut separators = LIST_SEPARATORS.into_iter().chain(['\t']).filter(is_unused).collect_vec();
    if separators.is_empty() || !is_unused(&' ') || cells.iter().any(|(_, cell)| cell.contains(&separators[..])) {
        return Ok(separators);
    }
    let spaced = cells.iter().filter(|(_, cell)| split_list(cell, &[' ']).nth(1).is_some()).collect_vec();
    let get_words = || spaced.iter().flat_map(|(_, cell)| split_list(cell, &[' ']));
    let is_code = |word: &str| word.len() == 1 || word.contains(char::is_numeric) || !word.contains(char::is_lowercase);
    if get_words().all(|word| keys.contains(word) || is_code(word))
        || (layout.is_adjacency_list && get_words().any(|word| keys.contains(word)))
    {
        separators.push(' ');
    } else if let (true, Some((line, cell))) = (layout.is_adjacency_list, spaced.first()) {
        let cause = format!(
            "{} is either one name or several; separate neighbors by commas, or end a single one with a comma",
            quote_excerpt(cell)
        );
        return Err(table.input.error_at(*line, cause));
    }
    Ok(separators)
}

/// Whether `item`, which starts no row, is a weight, a name with a weight, or a list with another separator.
fn is_malformed_item(item: &str, keys: &FxHashSet<&str>, has_numeric_keys: bool) -> bool {
    let stem = item.trim_end_matches(|c: char| c.is_ascii_digit() || ".)]".contains(c));
    let name = stem.trim_end_matches([' ', '(', '[', ':', '=']);
    (is_number(item) && !has_numeric_keys)
        || (name.len() < stem.len() && keys.contains(name))
        || item.split([' ', '/', ',']).filter(|word| !word.is_empty()).all(|word| keys.contains(word))
}

/// Adds the vertices and edges of the data rows.
pub(super) fn parse_rows(table: &Table, layout: &Layout, builder: &mut GraphBuilder) -> Result<(), Stop> {
    let input = table.input;
    let get_keys = || table.rows().map(|row| unquote(row.cell(layout.from))).filter(|key| !key.is_empty());
    let keys: FxHashSet<&str> = if layout.has_list_cells { get_keys().collect() } else { FxHashSet::default() };
    let has_numeric_keys = keys.iter().any(|key| is_number(key));
    let separators = if layout.has_list_cells { find_list_separators(table, layout, &keys)? } else { Vec::new() };
    let (header, mut previous_vertex, mut has_merged_cells) = (table.header(), None, false);
    if layout.is_adjacency_list {
        builder.expect_symmetry();
    }

    for row in table.rows() {
        builder.poll()?;
        if let Some(header) = header {
            if header.cells().eq(row.cells()) {
                continue;
            } else if row.len() > header.len() && !layout.has_trailing_neighbors {
                let cause = "the row has more cells than the header; quote a value that contains the separator";
                return Err(input.error_at(row.line, cause));
            }
        }
        let (key, old_vertex_count, old_edge_count) =
            (unquote(row.cell(layout.from)), builder.vertex_count(), builder.edges().len());
        // MergedResult spreadsheet cells name each vertex once, and leave the cells below it empty.
        has_merged_cells = has_merged_cells
            || (key.is_empty() && (layout.to_label.is_some() || (header.is_some() && get_keys().all_unique())));
        let vertex = match previous_vertex {
            _ if !key.is_empty() => builder.intern_vertex(key),
            Some(vertex) if has_merged_cells => vertex,
            _ => return Err(input.error_at(row.line, format!("the vertex in column {} is missing", layout.from + 1))),
        };
        previous_vertex = Some(vertex);
        if let Some(column) = layout.from_label {
            builder.set_vertex_label(vertex, row.cell(column));
        }
        let direction = match layout.direction.map(|column| row.cell(column)) {
            Some(cell) if cell.eq_ignore_ascii_case("directed") => Direction::Directed,
            Some(cell) if cell.eq_ignore_ascii_case("undirected") => Direction::Undirected,
            _ => Direction::Unspecified,
        };

        let mut add_neighbor = |name: &str| {
            if NULL_VALUES.contains(&name) {
                return Ok(());
            } else if layout.has_list_cells && !keys.contains(name) && is_malformed_item(name, &keys, has_numeric_keys)
            {
                let cause = format!(
                    "expected the name of one neighbor, not {}; write weighted edges as `FROM TO WEIGHT` rows",
                    quote_excerpt(name)
                );
                return Err(input.error_at(row.line, cause));
            }
            let neighbor = builder.intern_vertex(name);
            if let Some(column) = layout.to_label {
                builder.set_vertex_label(neighbor, row.cell(column));
            }
            builder.add_edge(vertex, neighbor, direction, row.line)?;
            layout.weight.map_or(Ok(()), |column| builder.set_last_weight(row.cell(column), row.line))
        };
        for cell in layout.get_neighbor_cells(row) {
            match layout.has_list_cells && !keys.contains(cell) {
                true => split_list(cell, &separators).try_for_each(&mut add_neighbor)?,
                false => add_neighbor(unquote(cell))?,
            }
        }
        // In an edge list, a row without a neighbor declares a new vertex.
        let may_be_isolated =
            layout.is_adjacency_list || layout.has_list_cells || builder.vertex_count() > old_vertex_count;
        let has_weight = layout.weight.is_some_and(|column| !row.cell(column).is_empty());
        if builder.edges().len() == old_edge_count && (has_weight || !may_be_isolated) {
            return Err(input.error_at(row.line, "the edge has a missing endpoint"));
        }
    }
    Ok(())
}

/// Fails on a row of one cell that is probably an edge with another separator, or a footnote.
pub(super) fn check_single_cells(table: &Table, layout: &Layout) -> Result<(), Stop> {
    const SEPARATORS: [char; 9] = [' ', '\t', ',', ';', '|', ':', '-', '>', '/'];
    let suspects = table.rows().filter(|row| row.len() == 1 && row.cell(0).contains(SEPARATORS)).collect_vec();
    if suspects.is_empty() {
        return Ok(());
    }
    let mut names = FxHashSet::default();
    for row in table.rows().filter(|row| row.len() > 1) {
        names.insert(row.cell(layout.from));
        for cell in layout.get_neighbor_cells(row) {
            names.extend(split_list(cell, if layout.has_list_cells { &LIST_SEPARATORS } else { &[] }));
        }
    }
    let used_separators = SEPARATORS.into_iter().filter(|&c| names.iter().any(|name| name.contains(c))).collect_vec();
    for row in suspects.into_iter().filter(|row| !names.contains(row.cell(0))) {
        let cell = row.cell(0);
        let is_edge = cell.split(SEPARATORS).filter(|part| names.contains(part)).count() > 1;
        if is_edge || cell.contains(|c| c != '-' && SEPARATORS.contains(&c) && !used_separators.contains(&c)) {
            let cause = format!(
                "{} is an isolated vertex, a comment without #, or a row with another separator",
                quote_excerpt(cell)
            );
            let format = if layout.is_adjacency_list { "adjacency" } else { "edges" };
            return Err(table
                .input
                .error_at(row.line, cause)
                .with_hint("graph_format", format!("{format} if it is a vertex")));
        }
    }
    Ok(())
}
