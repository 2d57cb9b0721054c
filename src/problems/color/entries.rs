//! Parses a stored coloring into entries with line numbers, and lists their violations.
//!
//! The text is a list of color classes (`red: CA, UT; blue: NV`), a list of vertices (`CA: red`), or a table with two
//! columns in either order.

use itertools::Itertools;
use reductio_encodings::graph::UNCOLORED;
use reductio_encodings::problems::color::has_color;
use serde_json::Value as Json;

use super::classes::{ColorNames, split_token};
use crate::Graph;
use crate::input::{Input, MAX_TITLE_ROWS, Table, quote_excerpt};
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::drawing::Drawing;
use crate::report::figure::Figure;
use crate::report::{AtomRole, SearchState};

/// Table cells that only join a vertex and its color.
const CONNECTORS: [&str; 4] = ["", ":", "=", "->"];

/// A vertex name and a color, in either order.
struct Pair {
    line: usize,
    words: [String; 2],
}

/// The colors of a candidate, and the line of each.
pub(super) struct ParsedColoring {
    pub colors: Vec<usize>,
    lines: Vec<Option<usize>>,
}

impl ColorNames {
    /// Parses `text`, or else `json`. Parse errors, and vertices that are colored twice, go to `diagnosis`.
    pub(super) fn parse_coloring(
        &self,
        graph: &Graph,
        source: &SolutionSource,
        diagnosis: &mut Diagnosis,
    ) -> ParsedColoring {
        let find_vertex = graph.build_name_lookup();
        let pairs = match source.json {
            Some(json) => self.split_json(json, source).map(|pairs| (pairs, Some(0))),
            None if self.starts_with_statement(source.text, &find_vertex) => split_statements(source),
            None => self.split_table(source, &find_vertex).map(|pairs| (pairs, None)),
        };
        let (pairs, vertex_index) = pairs.unwrap_or_else(|(line, cause)| {
            diagnosis.add_parse_error(Some(line), cause);
            (Vec::new(), None)
        });
        // If names and colors are both numbers, the vertices are the column with more distinct values.
        let score_order = |&index: &usize| {
            let parsed = pairs.iter().filter(|pair| self.parse_color(&pair.words[1 - index]).is_ok());
            let vertices = parsed.clone().filter_map(|pair| find_vertex(&pair.words[index]));
            (vertices.clone().count(), vertices.unique().count(), parsed.count())
        };
        let vertex_index = vertex_index.or_else(|| [1, 0].into_iter().max_by_key(score_order)).unwrap_or(0);

        let mut coloring = ParsedColoring { colors: vec![UNCOLORED; graph.len()], lines: vec![None; graph.len()] };
        for Pair { line, words } in &pairs {
            let (name, noun) = (&words[vertex_index], self.vertex_noun);
            let vertex = find_vertex(name).ok_or_else(|| format!("unknown {noun} {}", quote_excerpt(name)));
            match self.parse_color(&words[1 - vertex_index]).and_then(|color| Ok((vertex?, color))) {
                Err(cause) => diagnosis.add_parse_error(Some(*line), cause),
                Ok((vertex, _)) if coloring.lines[vertex].is_some() => {
                    diagnosis.add_violation(Some(*line), format!("{noun} {} is colored twice", quote_excerpt(name)));
                }
                Ok((vertex, color)) => (coloring.colors[vertex], coloring.lines[vertex]) = (color, Some(*line)),
            }
        }
        // The vertices of one class repeat the error of its color.
        diagnosis.parse_errors.dedup_by(|a, b| a.message == b.message && a.line == b.line);
        coloring
    }

    /// Whether `text` starts with a vertex or a color and a colon.
    fn starts_with_statement(&self, text: &str, find_vertex: impl Fn(&str) -> Option<usize>) -> bool {
        let Ok((heading, rest)) = split_token(text.trim_start()) else { return false };
        // Several items follow a color, even a misspelled one.
        let has_items = || rest.lines().next().is_some_and(|line| line.contains(','));
        rest.starts_with(':') && (find_vertex(&heading).is_some() || self.parse_color(&heading).is_ok() || has_items())
    }

    fn split_json(&self, json: &Json, source: &SolutionSource) -> Result<Vec<Pair>, (usize, String)> {
        let format_error =
            || (source.first_line, format!("expected an object from each {} to its color", self.vertex_noun));
        let pairs = json.as_object().ok_or_else(format_error)?.iter().map(|(name, color)| {
            let color = color.as_str().map_or_else(|| color.to_string(), str::to_owned);
            Pair { line: source.get_json_line(name), words: [name.clone(), color] }
        });
        Ok(pairs.collect())
    }

    /// The rows of a table, without the title and header rows, in which no cell is a vertex or a color.
    fn split_table(
        &self,
        source: &SolutionSource,
        find_vertex: impl Fn(&str) -> Option<usize>,
    ) -> Result<Vec<Pair>, (usize, String)> {
        let input = Input::with_content("the solution", "");
        let table = Table::parse(&input, source.text).map_err(|error| (source.first_line, error.to_string()))?;
        let is_known = |cell: &str| find_vertex(cell).is_some() || self.parse_color(cell).is_ok();
        let rows = table.rows().map(|row| {
            let cells = row.cells().filter(|cell| !CONNECTORS.contains(cell));
            let cells = cells.map(|cell| if is_known(cell) { cell } else { cell.trim_end_matches(':') });
            (source.first_line + row.line as usize - 1, cells.collect_vec())
        });
        let mut rows = rows.collect_vec();
        let header_count =
            rows.iter().take(MAX_TITLE_ROWS + 1).position(|(_, cells)| cells.iter().any(|cell| is_known(cell)));
        let split_row = |(line, cells): (usize, Vec<&str>)| {
            // White space also separates the words of a name.
            let mut splits = (1..cells.len()).map(|index| [cells[..index].join(" "), cells[index..].join(" ")]);
            let words = splits.find(|words| cells.len() == 2 || words.iter().all(|word| is_known(word)));
            let cause = || {
                let (noun, color) = (self.vertex_noun, (self.heading)(0));
                format!(
                    "expected a {noun} and its color, such as \"NAME: {color}\" or \"{color}: NAME, NAME\", found {}",
                    quote_excerpt(&cells.join(" "))
                )
            };
            words.map(|words| Pair { line, words }).ok_or_else(|| (line, cause()))
        };
        rows.drain(header_count.unwrap_or(0)..).map(split_row).collect()
    }

    /// Lists the violations of the candidate in `source`, and returns its colors. Colors from `color_count` on are
    /// not available.
    pub(crate) fn diagnose(
        &self,
        graph: &Graph,
        color_count: Option<usize>,
        source: &SolutionSource,
        diagnosis: &mut Diagnosis,
    ) -> Vec<Option<usize>> {
        let ParsedColoring { colors, lines } = self.parse_coloring(graph, source, diagnosis);
        let colors = colors.into_iter().map(|color| (color != UNCOLORED).then_some(color)).collect_vec();
        for (vertex, &color) in colors.iter().enumerate() {
            let cause = match (color, color_count) {
                (None, _) => "has no color".to_owned(),
                (Some(color), Some(count)) if color >= count => {
                    format!("has color {}, but the last color is {count}", color + 1)
                }
                _ => continue,
            };
            diagnosis.add_violation(lines[vertex], format!("{} {} {cause}", self.vertex_noun, graph.name(vertex)));
        }
        for (u, v) in find_conflicting_edges(graph, &colors) {
            let color = colors[u].map(self.heading).unwrap_or_default();
            let verb = if color.starts_with("color") { "both have" } else { "are both" };
            let message = format!("the neighbors {} and {} {verb} {color}", graph.name(u), graph.name(v));
            diagnosis.add_violation(lines[u].max(lines[v]), message);
        }
        colors
    }
}

/// The edges whose endpoints have the same color.
pub(in crate::problems) fn find_conflicting_edges(
    graph: &Graph,
    colors: &[Option<usize>],
) -> impl Iterator<Item = (usize, usize)> {
    graph.edges().filter(|&(u, v)| colors[u].is_some() && colors[u] == colors[v])
}

/// Marks the vertices whose color is a decision, if the engine also implies colors.
pub(in crate::problems) fn mark_decisions(drawing: &Drawing, figure: &mut Figure, state: &SearchState) {
    if state.has_propagation {
        let decisions =
            state.iter_atoms(AtomRole::Decided).filter(|&atom| atom == has_color(atom.indices[0], atom.indices[1]));
        drawing.mark_decisions(figure, decisions.map(|atom| atom.indices[0]));
    }
}

/// Splits statements `HEADING: ITEM, ITEM` into pairs. Also returns the index of the vertex in a pair, if a heading
/// with several items determines it.
fn split_statements(source: &SolutionSource) -> Result<(Vec<Pair>, Option<usize>), (usize, String)> {
    let (mut pairs, mut heading, mut item_count, mut vertex_index) = (Vec::new(), String::new(), 0, None);
    for (line, mut rest) in source.iter_lines() {
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
            if rest.is_empty() {
                break;
            }
            let word;
            (word, rest) = split_token(rest).map_err(|cause| (line, cause))?;
            if let Some(items) = rest.strip_prefix(':') {
                (heading, item_count, rest) = (word.into_owned(), 0, items);
            } else {
                item_count += 1;
                vertex_index = vertex_index.or((item_count > 1).then_some(1));
                pairs.push(Pair { line, words: [heading.clone(), word.into_owned()] });
            }
        }
    }
    Ok((pairs, vertex_index))
}
