//! The parse errors and violations of a rejected solution, each with its line.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value as Json;

use super::figure::Figure;

/// The maximum number of messages for one solution. The pairs of N elements in conflict grow as N².
pub const MAX_MESSAGES: usize = 10_000;

/// A solution as it is stored in a file. Lines are numbered from 1 within that file.
#[derive(Debug)]
pub struct SolutionSource<'a> {
    /// The text, with any summary lines blanked.
    pub text: &'a str,
    /// The solution, if it is stored as JSON.
    pub json: Option<&'a Json>,
    /// The line on which `text` starts.
    pub first_line: usize,
    /// The line of each entry of `json`, by its key or array index.
    pub(crate) json_lines: HashMap<String, usize>,
}

impl<'a> SolutionSource<'a> {
    /// A source that starts on line 1.
    pub fn new(text: &'a str, json: Option<&'a Json>) -> Self {
        Self { text, json, first_line: 1, json_lines: HashMap::new() }
    }

    /// The lines of the text that are not blank, with their numbers.
    pub fn iter_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (self.first_line..).zip(self.text.lines()).filter(|(_, line)| !line.trim().is_empty())
    }

    /// The line of the JSON entry with `key`.
    pub fn get_json_line(&self, key: &str) -> usize {
        self.json_lines.get(key).copied().unwrap_or(self.first_line)
    }

    /// The line of each of `count` consecutive items, which are JSON entries, lines or words. A last item may repeat
    /// the first. In any other layout, each item has the first line.
    pub fn locate_items(&self, count: usize) -> Vec<usize> {
        if self.json.is_some() {
            return (0..count).map(|index| self.get_json_line(&index.to_string())).collect();
        }
        let separators: [fn(char) -> bool; 3] = [|_| false, char::is_whitespace, |c| c.is_whitespace() || c == ','];
        let layouts = separators.into_iter().map(|is_separator| {
            let words =
                self.iter_lines().flat_map(|(number, line)| line.split(is_separator).map(move |word| (number, word)));
            words.filter(|(_, word)| word.contains(char::is_alphanumeric)).map(|(number, _)| number).collect_vec()
        });
        let best = layouts.filter(|lines| (count..=count + 1).contains(&lines.len())).min_by_key(Vec::len);
        best.unwrap_or_else(|| vec![self.iter_lines().next().map_or(self.first_line, |(number, _)| number); count])
    }
}

/// A parse error or a violated constraint.
#[derive(Clone, Debug, serde::Serialize)]
pub struct LocatedMessage {
    /// The line of the entry at fault, or `None` for a missing entry or the solution as a whole.
    pub line: Option<usize>,
    /// The description.
    pub message: String,
}

/// The reasons for which a solution is rejected.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The entries that cannot be parsed. If there are any, the constraints are not checked.
    pub parse_errors: Vec<LocatedMessage>,
    /// The violated constraints, at most [`MAX_MESSAGES`].
    pub violations: Vec<LocatedMessage>,
    /// The picture of the candidate, with its violations marked.
    pub figure: Option<Figure>,
    pub(crate) needs_figure: bool,
}

impl Diagnosis {
    /// Adds a parse error at `line`.
    pub fn add_parse_error(&mut self, line: Option<usize>, message: String) {
        if self.parse_errors.len() < MAX_MESSAGES {
            self.parse_errors.push(LocatedMessage { line, message });
        }
    }

    /// Adds a violation at `line`.
    pub fn add_violation(&mut self, line: Option<usize>, message: String) {
        if self.violations.len() < MAX_MESSAGES {
            self.violations.push(LocatedMessage { line, message });
        }
    }

    /// Calls `draw` if a picture was requested.
    pub fn set_figure(&mut self, draw: impl FnOnce() -> Option<Figure>) {
        self.figure = self.needs_figure.then(draw).flatten();
    }
}

/// The first [`MAX_MESSAGES`] pairs of `items` with equal keys, as the key and the two values in ascending order.
pub(crate) fn find_equal_key_pairs<K: Ord + Copy>(items: impl Iterator<Item = (K, usize)>) -> Vec<(K, [usize; 2])> {
    let items = items.sorted_unstable().collect_vec();
    let pairs = items.chunk_by(|a, b| a.0 == b.0).flat_map(|group| group.iter().array_combinations());
    pairs.map(|[a, b]| (a.0, [a.1, b.1])).take(MAX_MESSAGES).collect()
}
