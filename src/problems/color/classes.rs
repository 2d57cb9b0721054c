//! The text and JSON formats of a coloring, for any naming of the colors.
//!
//! The text lists each color class: `red: CA, UT; blue: NV`. A name that contains a delimiter is written as a JSON
//! string.

use std::borrow::Cow;

use itertools::Itertools;
use reductio_encodings::problems::color::has_color;
use serde_json::Value as Json;

use crate::Graph;
use crate::formula::Atom;
use crate::input::quote_excerpt;
use crate::report::diagnosis::{Diagnosis, SolutionSource};

/// The column at which text is wrapped.
const TEXT_WIDTH: usize = 80;
/// The characters that end an unquoted name.
const DELIMITERS: [char; 4] = [',', ';', ':', '\n'];

/// A problem's names for its colors.
pub(in crate::problems) struct ColorNames {
    /// The noun for a vertex in messages.
    pub vertex_noun: &'static str,
    /// Formats a color for text.
    pub heading: fn(usize) -> String,
    /// Formats a color for JSON.
    pub json: fn(usize) -> Json,
    /// Parses either form, trimmed and in lower case.
    pub parse: fn(&str) -> Option<usize>,
    /// The valid colors, for error messages.
    pub expected: &'static str,
}

impl ColorNames {
    /// An object from each vertex's name to its color.
    pub(crate) fn to_json(&self, graph: &Graph, colors: &[usize]) -> Json {
        colors.iter().enumerate().map(|(vertex, &color)| (graph.name(vertex), (self.json)(color))).collect()
    }

    pub(crate) fn parse_json(&self, graph: &Graph, json: &Json) -> Result<Vec<usize>, String> {
        self.parse_source(graph, &SolutionSource::new("", Some(json)))
    }

    /// Appends the color classes on one line, or else each on its own wrapped lines.
    pub(crate) fn write_text(&self, graph: &Graph, colors: &[usize], one_line: bool, text: &mut String) {
        let by_color = (0..colors.len()).sorted_by_key(|&vertex| colors[vertex]).collect_vec();
        for (index, class) in by_color.chunk_by(|&u, &v| colors[u] == colors[v]).enumerate() {
            text.push_str(if index == 0 {
                ""
            } else if one_line {
                "; "
            } else {
                "\n"
            });
            let heading = format!("{}:", (self.heading)(colors[class[0]]));
            text.push_str(&heading);
            let mut column = heading.len();
            for (position, &vertex) in class.iter().enumerate() {
                let name = quote_name(graph.name(vertex));
                let width = name.chars().count() + 2;
                text.push_str(if position == 0 { "" } else { "," });
                if !one_line && position > 0 && column + width > TEXT_WIDTH {
                    text.push('\n');
                    text.extend(std::iter::repeat_n(' ', heading.len()));
                    column = heading.len();
                }
                text.extend([" ", &name]);
                column += width;
            }
        }
    }

    pub(crate) fn parse_text(&self, graph: &Graph, text: &str) -> Result<Vec<usize>, String> {
        self.parse_source(graph, &SolutionSource::new(text, None))
    }

    /// Returns the coloring or its first error. The verifier reports any missing vertex.
    fn parse_source(&self, graph: &Graph, source: &SolutionSource) -> Result<Vec<usize>, String> {
        let mut diagnosis = Diagnosis::default();
        let colors = self.parse_coloring(graph, source, &mut diagnosis).colors;
        diagnosis
            .parse_errors
            .into_iter()
            .chain(diagnosis.violations)
            .next()
            .map_or(Ok(colors), |error| Err(error.message))
    }

    pub(super) fn parse_color(&self, word: &str) -> Result<usize, String> {
        (self.parse)(&word.trim().to_lowercase())
            .ok_or_else(|| format!("{} is not a color; expected {}", quote_excerpt(word), self.expected))
    }
}

/// Quotes `name` if it would otherwise be misparsed.
pub(super) fn quote_name(name: String) -> String {
    let is_special = |c: char| DELIMITERS.contains(&c) || c == '"' || c.is_control();
    let is_plain = !name.is_empty() && name.trim() == name && !name.contains(is_special);
    if is_plain { name } else { Json::from(name).to_string() }
}

/// Splits the first name or color from `text`.
pub(super) fn split_token(text: &str) -> Result<(Cow<'_, str>, &str), String> {
    if !text.starts_with('"') {
        let (word, rest) = text.split_at(text.find(DELIMITERS).unwrap_or(text.len()));
        return Ok((word.trim_end().into(), rest));
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let word = strings
        .next()
        .and_then(Result::ok)
        .ok_or_else(|| format!("{} is not a valid JSON string", quote_excerpt(text)))?;
    Ok((word.into(), &text[strings.byte_offset()..]))
}

/// Returns the atoms of a coloring.
pub(in crate::problems) fn to_atoms(colors: &[usize]) -> Vec<Atom> {
    colors.iter().enumerate().map(|(vertex, &color)| has_color(vertex, color)).collect()
}

/// Returns the color of each vertex according to the last of `atoms` that assigns one.
pub(in crate::problems) fn collect_colors(graph: &Graph, atoms: &[Atom]) -> Vec<Option<usize>> {
    let mut colors = vec![None; graph.len()];
    for atom in atoms.iter().filter(|atom| **atom == has_color(atom.indices[0], atom.indices[1])) {
        colors[atom.indices[0]] = Some(atom.indices[1]);
    }
    colors
}
