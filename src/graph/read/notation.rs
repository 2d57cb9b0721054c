//! Lists with an operator in each line: `A -> B`, `A-B`, `A: B, C`, and NetworkX's `A B {'weight': 2}`.
//!
//! Each is translated, line for line, to a table with the columns from, to, weight and direction.

use itertools::Itertools;

use super::header::WEIGHT_WORDS;
use super::rows::Layout;
use super::tokens::get_content_lines;
use crate::Stop;
use crate::input::{Input, is_comment, is_number, quote_excerpt};

/// Lines that determine the notation. A later line in another notation is an error.
const SAMPLE_LINES: usize = 200;
/// Edge operators with their directions. An operator precedes those that it contains.
const OPERATORS: [(&str, &str); 11] = [
    ("<->", "undirected"),
    ("↔", "undirected"),
    ("-->", "directed"),
    ("->", "directed"),
    ("=>", "directed"),
    ("→", "directed"),
    ("<-", "reversed"),
    ("--", ""),
    (" - ", ""),
    (" – ", ""),
    (" — ", ""),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Notation {
    NetworkX,
    Arrow,
    Colon,
    Hyphen,
}

/// The cells from, to, weight and direction.
type Cells<'t> = [&'t str; 4];

impl Notation {
    /// The cells of a line in this notation. `from` is empty if the line has the notation's mark but is malformed.
    fn split_line(self, line: &str) -> Option<Cells<'_>> {
        let line = line.split(" # ").next()?.trim();
        match self {
            Self::NetworkX => split_networkx_line(line),
            Self::Arrow => OPERATORS.into_iter().find_map(|(operator, direction)| {
                let (left, right) = split_at_operator(line.trim_end_matches([';', ',']), operator)?;
                match direction {
                    _ if OPERATORS.iter().any(|(other, _)| right.contains(other)) => Some([""; 4]),
                    "reversed" => Some([right, left, "", "directed"]),
                    _ => Some([left, right, "", direction]),
                }
            }),
            Self::Colon => {
                let (key, list) = split_at_operator(line, ":").or_else(|| split_at_operator(line, " ="))?;
                // `chr1:5 chr2:7` and `9:00,9:30` are edges between names with colons.
                let is_name = list.contains(':') && !line.contains(": ");
                (!is_name).then_some([key, list, "", ""])
            }
            Self::Hyphen => {
                let (edge, weight) = line.split_once([' ', '\t', ',', ';', '|', ':']).unwrap_or((line, ""));
                let (from, to) = edge.split(['-', '–']).collect_tuple()?;
                let is_edge = !from.is_empty() && !to.is_empty() && (weight.is_empty() || is_number(weight.trim()));
                is_edge.then_some([from, to, weight.trim(), ""])
            }
        }
    }
}

/// Splits at the first `operator`, unless it is quoted or is inside a table cell.
fn split_at_operator<'t>(line: &'t str, operator: &str) -> Option<(&'t str, &'t str)> {
    let name_len = line.strip_prefix('"').and_then(|rest| rest.find('"')).map_or(0, |index| index + 2);
    let (left, right) = line[name_len..].split_once(operator)?;
    let is_in_cell = left.trim().contains([',', ';', '\t', '|', '"', ':']) || (name_len > 0 && !left.trim().is_empty());
    (!is_in_cell && name_len + left.len() > 0).then(|| (line[..name_len + left.len()].trim(), right.trim()))
}

/// Splits `U V {DATA}`, where a vertex may be a tuple, or `(..) (..) [WEIGHT]`.
fn split_networkx_line(line: &str) -> Option<Cells<'_>> {
    let with_data = line.strip_suffix('}').and_then(|line| line.split_once('{')).filter(|(edge, data)| {
        edge.ends_with([' ', '\t', ',', ';'])
            && !edge.trim_end().ends_with([':', '=', '>'])
            && (data.is_empty() || data.contains(':'))
    });
    let (edge, data) = with_data.or_else(|| (line.starts_with('(') && line.contains(") (")).then_some((line, "")))?;
    let separators = if edge.ends_with([',', ';', '\t']) { &[',', ';', '\t'][..] } else { &[' ', '\t'] };
    let mut depth = 0;
    let tokens = edge.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && separators.contains(&c)
    });
    let get_attribute = |key: &str| {
        let (_, rest) = data.split_once(&format!("'{key}':")).or_else(|| data.split_once(&format!("\"{key}\":")))?;
        // NumPy 2 prints `np.float64(8.0)`.
        Some(rest.split(',').next()?.rsplit('(').next()?.trim_matches([' ', ')', '\'', '"']))
    };
    let weight = if data.is_empty() { None } else { WEIGHT_WORDS.into_iter().find_map(get_attribute) };
    Some(match tokens.filter(|token| !token.is_empty()).collect_vec()[..] {
        [from, to] => [from, to, weight.unwrap_or_default(), ""],
        [from, to, weight] if with_data.is_none() && is_number(weight) => [from, to, weight, ""],
        _ => [""; 4],
    })
}

/// Splits `B 5`, `B: 5`, `B = 5` or `B (5)` into a name and a weight.
fn split_weight(text: &str) -> Option<(&str, &str)> {
    let (name, weight) = text.trim_end_matches([')', ']']).rsplit_once([' ', '\t', ':', '=', '(', '['])?;
    let name = name.trim_end_matches([' ', '\t', ':', '=']);
    (is_number(weight) && !name.is_empty() && !name.contains([',', ';'])).then_some((name, weight))
}

/// Translates `text` to CSV with the same line numbers, if most lines with several tokens have one notation.
pub(super) fn translate_to_table(text: &str, input: &Input) -> Result<Option<(String, Layout)>, Stop> {
    let is_compound =
        |line: &&str| line.trim().split('"').step_by(2).any(|part| part.contains(|c: char| !c.is_alphanumeric()));
    let lines = get_content_lines(text).map(|(_, line)| line);
    let sample = lines.take(50 * SAMPLE_LINES).filter(is_compound).take(SAMPLE_LINES).collect_vec();
    let is_used = |notation: &Notation| {
        // The last line, which is no title, breaks a tie.
        let votes = sample.iter().chain(sample.last()).filter(|line| notation.split_line(line).is_some());
        // Two arrows suffice, as isolated vertices with compound names may be the majority.
        let has_arrow = |line: &&&str| *notation == Notation::Arrow && (line.contains("->") || line.contains("--"));
        2 * votes.clone().count() > sample.len() + 1 || votes.filter(has_arrow).count() > 1
    };
    let Some(notation) =
        [Notation::NetworkX, Notation::Arrow, Notation::Colon, Notation::Hyphen].into_iter().find(is_used)
    else {
        return Ok(None);
    };
    // In `Room 1 -> Room 2` the number is part of the name.
    let mut edges = sample.iter().filter_map(|line| notation.split_line(line));
    let has_weight_suffixes = notation == Notation::Arrow
        && edges.all(|[from, to, ..]| split_weight(to).is_some() && split_weight(from).is_none());

    let (mut table, mut has_weights, mut poller) =
        (String::with_capacity(2 * text.len()), false, input.limits.new_poller());
    for (line, content) in (1..).zip(text.lines()) {
        poller.tick()?;
        if !is_comment(content) && !content.trim().is_empty() {
            let mut cells = notation.split_line(content).unwrap_or([content.trim(), "", "", ""]);
            if cells[0].is_empty() {
                return Err(input
                    .error_at(line, format!("expected one edge with two endpoints, not {}", quote_excerpt(content))));
            }
            if let Some((name, weight)) = split_weight(cells[1]).filter(|_| has_weight_suffixes) {
                (cells[1], cells[2]) = (name, weight);
            }
            has_weights |= !cells[2].is_empty();
            for cell in cells {
                table.extend(["\"", &cell.replace('"', "\"\""), "\","]);
            }
        }
        table.push('\n');
    }
    let layout = Layout {
        weight: has_weights.then_some(2),
        direction: Some(3),
        has_list_cells: matches!(notation, Notation::Colon | Notation::Arrow) && !has_weights,
        is_adjacency_list: notation == Notation::Colon,
        ..Layout::new(0, 1)
    };
    Ok(Some((table, layout)))
}
