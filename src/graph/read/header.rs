//! Derives the meaning of a table's columns from its header, or from the option `columns`.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::rows::{Layout, split_list};
use super::tokens::is_integer;
use crate::Stop;
use crate::input::{MAX_TITLE_ROWS, Row, Separator, Table, is_number, normalize_heading};

/// Headings of an edge's endpoints, in order of precedence.
const ENDPOINT_HEADINGS: [(&[&str], &[&str]); 7] = [
    (&["source", "src"], &["target", "tgt", "dst", "dest", "destination", "sink"]),
    (&["from"], &["to"]),
    (&["origin", "orig", "start"], &["destination", "dest", "end", "target"]),
    (&["tail"], &["head"]),
    (&["parent"], &["child"]),
    (&["u"], &["v"]),
    (&["source", "from"], &["to", "target", "destination"]),
];
/// Words for a vertex, which may qualify another heading or be numbered, as in `node1` and `node2`.
const VERTEX_WORDS: &[&str] = &[
    "node",
    "vertex",
    "region",
    "state",
    "country",
    "countries",
    "county",
    "province",
    "district",
    "area",
    "city",
    "town",
    "place",
    "station",
    "name",
    "label",
    "code",
    "id",
    "v",
];
const NEIGHBOR_WORDS: &[&str] =
    &["neighbor", "neighbour", "neighboring", "neighbouring", "adjacent", "adjacency", "border", "bordering"];
pub(super) const WEIGHT_WORDS: [&str; 8] = ["weight", "w", "cost", "length", "distance", "dist", "miles", "km"];
/// Last words of the headings of numeric columns that hold no weights.
const IDENTIFIER_WORDS: [&str; 7] = ["id", "index", "key", "no", "code", "label", "unnamed"];

/// The words of `heading` in lower case: `FromNodeID_2` has `from`, `node`, `id` and `2`.
fn split_words(heading: &str) -> Vec<String> {
    let is_same_word = |a: &char, b: &char| {
        (a.is_numeric() && b.is_numeric())
            || (a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()))
    };
    let characters = heading.chars().collect_vec();
    let words = characters.chunk_by(is_same_word).filter(|word| word[0].is_alphanumeric());
    words.map(|word| word.iter().collect::<String>().to_lowercase()).collect()
}

/// Whether `word` or its singular is in `vocabulary`.
fn is_among(word: &str, vocabulary: &[&str]) -> bool {
    vocabulary.contains(&word)
        || (word.len() > 2 && word.strip_suffix('s').is_some_and(|stem| vocabulary.contains(&stem)))
}

/// The columns whose heading has a word of `vocabulary` and otherwise only vertex words, which are returned too.
fn find_columns<'h>(headings: &'h [Vec<String>], vocabulary: &[&str]) -> Vec<(usize, Vec<&'h String>)> {
    let get_qualifiers = |(column, words): (usize, &'h Vec<String>)| {
        let is_ordinal = |word: &str| vocabulary == NEIGHBOR_WORDS && is_integer(word);
        let qualifiers = words.iter().filter(|word| !is_among(word, vocabulary) && !is_ordinal(word)).collect_vec();
        let is_match = words.iter().any(|word| is_among(word, vocabulary));
        (is_match && qualifiers.iter().all(|word| is_among(word, VERTEX_WORDS))).then_some((column, qualifiers))
    };
    headings.iter().enumerate().filter_map(get_qualifiers).collect()
}

/// The endpoint columns that `cells` name, if they are a header.
fn match_header<'t>(cells: impl Iterator<Item = &'t str>) -> Option<Layout> {
    let headings = cells.map(split_words).collect_vec();
    let find_endpoints = |(sources, targets): (&[&str], &[&str])| {
        let pairs = find_columns(&headings, sources).into_iter().cartesian_product(find_columns(&headings, targets));
        // `source_id` pairs with `target_id`, not with `target_name`.
        let ((from, _), (to, _)) = pairs.filter(|(from, to)| from.0 != to.0).min_by_key(|(from, to)| from.1 != to.1)?;
        Some(Layout::new(from, to))
    };
    let find_neighbors = || {
        let columns = find_columns(&headings, NEIGHBOR_WORDS);
        let (to, qualifiers) =
            columns.first().filter(|(to, _)| *to > 0 || !find_columns(&headings, VERTEX_WORDS).is_empty())?;
        let continues_list = |column| headings[column] == [""; 0] || columns.contains(&(column, qualifiers.clone()));
        let has_trailing_neighbors = (to + 1..headings.len()).all(continues_list);
        let layout = Layout::new(usize::from(*to == 0), *to);
        (headings.len() > 1).then_some(Layout {
            has_trailing_neighbors,
            has_list_cells: true,
            is_adjacency_list: true,
            ..layout
        })
    };
    let find_numbered = |suffixes: [&str; 2]| {
        let is_numbered = |words: &Vec<String>| matches!(&words[..], [noun, suffix] if is_among(noun, VERTEX_WORDS) && suffixes.contains(&&**suffix));
        headings.iter().position(is_numbered)
    };
    let find_pair = || {
        let (from, to) = (find_numbered(["1", "a"])?, find_numbered(["2", "b"])?);
        (headings[from][0] == headings[to][0]).then(|| Layout::new(from, to))
    };
    ENDPOINT_HEADINGS.into_iter().find_map(find_endpoints).or_else(find_neighbors).or_else(find_pair)
}

/// Whether a cell is one of the headings in `columns`.
fn has_selected_heading<'t>(mut cells: impl Iterator<Item = &'t str>, columns: &[String]) -> bool {
    cells.any(|cell| {
        columns.iter().any(|name| !is_integer(name.trim()) && normalize_heading(name) == normalize_heading(cell))
    })
}

/// The line number of a header that is written as the last comment above the data, as in GeoNames.
pub(super) fn find_commented_header(table: &Table, columns: &[String]) -> Option<u64> {
    let first_row = table
        .row(0)
        .filter(|row| !has_selected_heading(row.cells(), columns) && match_header(row.cells()).is_none())?;
    let (line, comment) = table.comments().iter().take_while(|(line, _)| *line < first_row.line).last()?;
    let comment = comment.strip_prefix(['#', '%'])?;
    let cells = match table.separator {
        Separator::Delimiter(delimiter) => comment.split(delimiter as char).map(str::trim).collect_vec(),
        Separator::Whitespace => comment.split_whitespace().collect_vec(),
    };
    let is_header = has_selected_heading(cells.iter().copied(), columns)
        || (cells.len() > 2 && match_header(cells.iter().copied()).is_some());
    // A sentence about the file does not have the width of the data.
    let width = table.rows().map(Row::len).max()?;
    (is_header && (width == cells.len() || (width < cells.len() && table.separator == Separator::Delimiter(b'\t'))))
        .then_some(*line)
}

/// Whether the first line is a header such as `from,to`. An operator in a later cell is then part of a name.
pub(super) fn starts_with_delimited_header(text: &str) -> bool {
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    first_line.contains([',', ';', '\t']) && match_header(first_line.split([',', ';', '\t'])).is_some()
}

/// Finds the header and marks it in `table`. Returns the layout if its headings are known.
pub(super) fn find_header(table: &mut Table, columns: &[String]) -> Option<Layout> {
    let get_candidates = || table.rows().enumerate().take(MAX_TITLE_ROWS + 1);
    let selected = get_candidates().max_by_key(|(index, row)| {
        let is_selected = |name: &&String| has_selected_heading(row.cells(), std::slice::from_ref(name));
        (columns.iter().filter(is_selected).count(), std::cmp::Reverse(*index))
    });
    if let Some((index, _)) = selected.filter(|(_, row)| has_selected_heading(row.cells(), columns)) {
        table.set_header(index);
        return None;
    }
    let (index, layout) = get_candidates().find_map(|(index, row)| {
        let layout = match_header(row.cells())?;
        let headings = [layout.from, layout.to].map(|column| row.cell(column));
        let is_standard =
            [["source", "target"], ["from", "to"]].iter().any(|pair| headings.map(normalize_heading) == *pair);
        // `v1 v2` is an edge if other vertices are named `v3` and `v4`.
        let stems = headings.map(|heading| heading.trim_end_matches(char::is_numeric));
        let body = table.rows().skip(index + 1).filter(|other| !other.cells().eq(row.cells()));
        let mut names = body.clone().flat_map(|other| [other.cell(layout.from), other.cell(layout.to)]);
        let is_data = !is_standard && names.any(|name| stems.contains(&name.trim_end_matches(char::is_numeric)));
        let is_edge = |above: Row| {
            let mut names = body.clone().flat_map(Row::cells);
            above.len() == row.len()
                && (!is_standard || names.any(|name| !name.is_empty() && name == above.cell(layout.from)))
        };
        (!is_data && !table.rows().take(index).any(is_edge)).then_some((index, layout))
    })?;
    table.set_header(index);
    Some(layout)
}

/// Adds what a known header leaves to the data: the key column of a neighbor table, and the weight column.
pub(super) fn complete_layout(table: &Table, mut layout: Layout, is_weighted: bool) -> Result<Layout, Stop> {
    let Some(header) = table.header() else { return Ok(layout) };
    if layout.is_adjacency_list {
        let neighbors: FxHashSet<&str> =
            table.rows().flat_map(|row| split_list(row.cell(layout.to), &[',', ';', '|'])).collect();
        let count_matches = |column: usize| table.rows().filter(|row| neighbors.contains(row.cell(column))).count();
        // A row index matches numeric names by accident.
        let is_key = |&column: &usize| column != layout.to && (layout.to == 1 || !header.cell(column).is_empty());
        let end = if layout.has_trailing_neighbors { layout.to } else { header.len() };
        layout.from = (0..end).rev().filter(is_key).max_by_key(|&column| count_matches(column)).unwrap_or(layout.from);
    }
    layout.direction = header.find_headings(&["type"]).pop();
    if !is_weighted || layout.has_trailing_neighbors {
        return Ok(layout);
    }

    let headings = header.cells().map(split_words).collect_vec();
    let select = |test: &dyn Fn(usize) -> bool| {
        Some(
            (0..headings.len())
                .filter(|&column| column != layout.from && column != layout.to && test(column))
                .collect_vec(),
        )
        .filter(|columns| !columns.is_empty())
    };
    let is_numeric = |column: usize| {
        let starts_with_digit = |row: Row| {
            row.cell(column).trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(char::is_numeric)
        };
        let is_identifier =
            headings[column].is_empty() || headings[column].iter().any(|word| IDENTIFIER_WORDS.contains(&&**word));
        // In a table of neighbor lists, numbers describe the vertex.
        let is_vertex_attribute = layout.is_adjacency_list
            && (column < layout.to || table.rows().map(|row| row.cell(layout.from)).all_unique());
        !is_identifier && !is_vertex_attribute && table.rows().any(starts_with_digit)
    };
    let candidates = select(&|column| headings[column] == ["weight"])
        .or_else(|| select(&|column| headings[column].iter().any(|word| WEIGHT_WORDS.contains(&&**word))))
        .or_else(|| select(&is_numeric));
    match candidates.as_deref() {
        None => Ok(layout),
        Some(&[column]) => Ok(Layout { weight: Some(column), ..layout }),
        Some(columns) => {
            let cause = format!(
                "the weight could be in column {}",
                columns.iter().map(|&column| table.describe_column(column)).join(" or ")
            );
            let example = [layout.from, layout.to, columns[0]].map(|column| table.describe_column(column)).join(",");
            Err(table.input.error_at(header.line, cause).with_hint("columns", example))
        }
    }
}

/// The layout that the option `columns` selects.
pub(super) fn select_layout(table: &mut Table, columns: &[String]) -> Result<Layout, Stop> {
    // Words above a column of numbers are a header, in any language.
    if let (None, Some(first_row), 3..) = (table.header(), table.row(0), table.row_count())
        && !first_row.has_number()
        && (0..first_row.len()).any(|column| table.rows().skip(1).all(|row| is_number(row.cell(column))))
    {
        table.set_header(0);
    }
    let selected: Vec<usize> = columns.iter().map(|selector| table.select_column(selector)).try_collect()?;
    match selected[..] {
        [from, to] if from != to => {
            Ok(Layout { has_list_cells: table.rows().map(|row| row.cell(from)).all_unique(), ..Layout::new(from, to) })
        }
        [from, to, weight] if selected.iter().all_unique() => {
            Ok(Layout { weight: Some(weight), ..Layout::new(from, to) })
        }
        _ => Err(table.input.error("expected two or three different columns").with_hint("columns", "FROM,TO[,WEIGHT]")),
    }
}

/// Recognizes the US Census layout: a name and its code, then a neighbor's name and code.
pub(super) fn find_census_layout(table: &mut Table) -> Option<Layout> {
    let is_record = |row: Row| {
        row.len() == 4
            && is_integer(row.cell(3))
            && !is_number(row.cell(2))
            && (row.cell(1).is_empty() || is_integer(row.cell(1)))
    };
    let header_len = usize::from(!table.row(0)?.has_number());
    let first_record = table.row(header_len)?;
    if !is_integer(first_record.cell(1))
        || is_number(first_record.cell(0))
        || !table.rows().skip(header_len).all(is_record)
    {
        return None;
    }
    table.skip_rows(header_len);
    Some(Layout { from_label: Some(0), to_label: Some(2), is_adjacency_list: true, ..Layout::new(1, 3) })
}
