//! Parses stored solutions, in the text or JSON form of a result, and verifies them.

use std::collections::HashMap;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::problem::{AnySolution, DynProblem};
use crate::Value;
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::{ExactNumber, is_summary};

/// The prefix and suffix of the heading above each of several text results.
pub const HEADING_MARKERS: [&str; 2] = ["== ", " =="];

/// The unparsed text of one solution in a file.
#[derive(Debug)]
pub struct StoredSolution<'a> {
    text: &'a str,
    is_json: bool,
    /// The line on which it starts, from 1.
    pub line: usize,
}

/// A solution that passed the verifier.
pub struct CheckedSolution {
    /// The solution.
    pub solution: Box<AnySolution>,
    /// Its objective value, if there is an objective.
    pub objective: Option<Value>,
}

/// The fields of a result record that a check uses.
#[derive(Deserialize)]
struct StoredRecord {
    solution: Option<Json>,
    objective: Option<ExactNumber>,
    status: Option<String>,
}

impl StoredSolution<'_> {
    /// Parses the solution and verifies it against `problem`, including any objective value that it states.
    /// If `needs_figure` is set, the diagnosis of a rejected solution has a picture.
    pub fn check(&self, problem: &dyn DynProblem, needs_figure: bool) -> Result<CheckedSolution, Box<Diagnosis>> {
        let mut diagnosis = Box::new(Diagnosis { needs_figure, ..Diagnosis::default() });
        let is_object = self.is_json && self.text.starts_with('{');
        let record = is_object.then(|| serde_json::from_str::<StoredRecord>(self.text).ok()).flatten();
        let (stated_objective, text) =
            (record.as_ref().and_then(|record| record.objective), blank_summaries(self.text));
        let json = match self.extract_json(record) {
            Ok(json) => json,
            Err((line, cause)) => {
                diagnosis.add_parse_error(Some(line), cause);
                return Err(diagnosis);
            }
        };
        let parsed =
            json.as_ref().map_or_else(|| problem.parse_text(text.trim_matches('\n')), |json| problem.parse_json(json));
        let (solution, cause) = match parsed {
            Ok(solution) => match verify_solution(problem, &*solution, stated_objective) {
                Ok(objective) => return Ok(CheckedSolution { solution, objective }),
                Err(cause) => (Some(solution), cause),
            },
            Err(cause) => (None, cause),
        };
        let source = SolutionSource {
            text: &text,
            json: json.as_ref(),
            first_line: self.line,
            json_lines: self.locate_json_entries(),
        };
        problem.diagnose(&source, solution.as_deref(), &mut diagnosis);
        if !diagnosis.parse_errors.is_empty() {
            (diagnosis.violations, diagnosis.figure) = (Vec::new(), None);
        } else if diagnosis.violations.is_empty() && solution.is_some() {
            diagnosis.add_violation(None, cause);
        } else if diagnosis.violations.is_empty() {
            diagnosis.add_parse_error(None, cause);
        }
        diagnosis.violations.sort_by_key(|violation| violation.line.unwrap_or(usize::MAX));
        Err(diagnosis)
    }

    /// The solution if it is JSON, or the line and cause of an error in the enclosing format.
    fn extract_json(&self, record: Option<StoredRecord>) -> Result<Option<Json>, (usize, String)> {
        let format_missing = |status: &str| (self.line, format!("the result is {status}, with no solution to check"));
        match record {
            Some(StoredRecord { solution: Some(solution), .. }) => Ok(Some(solution)),
            Some(StoredRecord { status: Some(status), .. }) => Err(format_missing(&status)),
            _ if self.is_json
                || self.text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) =>
            {
                serde_json::from_str(self.text)
                    .map(Some)
                    .map_err(|error| (self.line + error.line().saturating_sub(1), format!("invalid JSON: {error}")))
            }
            _ => {
                let lines = self.text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("input: "));
                match lines.exactly_one() {
                    Ok(line) if line.trim_start().starts_with("unsat") => Err(format_missing("unsat")),
                    _ => Ok(None),
                }
            }
        }
    }

    /// The line of each entry of a JSON solution, by its key or array index.
    fn locate_json_entries(&self) -> HashMap<String, usize> {
        fn split_entries(text: &str) -> HashMap<String, &RawValue> {
            serde_json::from_str(text).unwrap_or_else(|_| {
                let elements: Vec<&RawValue> = serde_json::from_str(text).unwrap_or_default();
                elements.into_iter().enumerate().map(|(index, element)| (index.to_string(), element)).collect()
            })
        }
        let entries = split_entries(self.text);
        let entries = entries.get("solution").map(|solution| split_entries(solution.get())).unwrap_or(entries);
        let line_ends = self.text.match_indices('\n').map(|(_, line_end)| line_end.as_ptr()).collect_vec();
        let get_line = |value: &RawValue| self.line + line_ends.partition_point(|&end| end < value.get().as_ptr());
        entries.into_iter().map(|(key, value)| (key, get_line(value))).collect()
    }
}

/// Verifies `solution` and its `stated` objective value, and returns its actual objective value.
fn verify_solution(
    problem: &dyn DynProblem,
    solution: &AnySolution,
    stated: Option<ExactNumber>,
) -> Result<Option<Value>, String> {
    let objective = problem.verify_and_evaluate(solution).map_err(|violation| violation.0)?;
    if let (Some(spec), Some(value), Some(ExactNumber(stated))) = (problem.objective_spec(), objective, stated)
        && [stated.floor(spec.scale), stated.ceil(spec.scale)] != [Some(value); 2]
    {
        let (measure, actual) = (spec.measure, spec.to_decimal(value));
        return Err(format!("the record claims {measure} = {stated}, but the solution has {actual}"));
    }
    Ok(objective)
}

/// `text` with empty lines for its summary lines, and for the description of the input that precedes one.
fn blank_summaries(text: &str) -> String {
    let mut lines: Vec<&str> = Vec::new();
    for line in text.lines() {
        let is_blanked = is_summary(line);
        if let Some(previous) = lines.last_mut().filter(|previous| is_blanked && previous.starts_with("input: ")) {
            *previous = "";
        }
        lines.push(if is_blanked { "" } else { line });
    }
    lines.join("\n")
}

/// Splits `text` into JSON values, into lines if `is_one_per_line` is set, or else at the headings of text results.
pub fn split_stored_solutions(text: &str, is_one_per_line: bool) -> Vec<StoredSolution<'_>> {
    let values: Result<Vec<&RawValue>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let values = values.ok().filter(|_| text.trim_start().starts_with(['{', '[']));
    // Text such as `[0, 0] [1, 2]` is a sequence of JSON values too, but it is one solution.
    let values = values.filter(|values| values.len() == 1 || values.iter().all(|value| value.get().starts_with('{')));
    let get_offset = |slice: &str| slice.as_ptr().addr() - text.as_ptr().addr();
    let slices: Vec<&str> = match &values {
        Some(values) => values.iter().map(|value| value.get()).collect(),
        None if is_one_per_line => {
            text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')).collect()
        }
        None => {
            let [prefix, suffix] = HEADING_MARKERS;
            let headings: Vec<&str> =
                text.lines().filter(|line| line.starts_with(prefix) && line.ends_with(suffix)).collect();
            let ends = headings.iter().skip(1).map(|heading| get_offset(heading)).chain([text.len()]);
            let bodies =
                headings.iter().zip(ends).map(|(heading, end)| &text[get_offset(heading) + heading.len()..end]);
            if headings.is_empty() { vec![text] } else { bodies.collect() }
        }
    };
    let (mut offset, mut line) = (0, 1);
    let locate_slice = |slice| {
        let previous_offset = std::mem::replace(&mut offset, get_offset(slice));
        line += text[previous_offset..offset].matches('\n').count();
        StoredSolution { text: slice, is_json: values.is_some(), line }
    };
    slices.into_iter().map(locate_slice).collect()
}
