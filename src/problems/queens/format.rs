//! Formats a solution as a text board, a list of columns or a figure.

use serde_json::Value as Json;

use super::{Queens, board};
use crate::formula::Atom;
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::figure::Figure;
use crate::report::solution_format::{from_json, parse_numbers, push_small_numbers};
use crate::report::{SearchState, SolutionFormat};

/// Maximum size that is printed as a board, which then fits an 80-column terminal.
const MAX_TEXT_BOARD_SIZE: usize = 40;

impl SolutionFormat for Queens {
    fn to_json(&self, columns: &Vec<usize>) -> Json {
        columns.as_slice().into()
    }

    fn parse_json(&self, json: &Json) -> Result<Vec<usize>, String> {
        from_json(json)
    }

    fn write_line(&self, columns: &Vec<usize>, text: &mut String) {
        push_small_numbers(text, columns);
    }

    fn write_text(&self, columns: &Vec<usize>, text: &mut String) {
        if self.size > MAX_TEXT_BOARD_SIZE {
            return self.write_line(columns, text);
        }
        let format_row = |&queen_column: &usize| {
            (0..self.size).map(|column| if column == queen_column { "Q" } else { "." }).collect::<Vec<_>>().join(" ")
        };
        text.push_str(&columns.iter().map(format_row).collect::<Vec<_>>().join("\n"));
    }

    fn parse_text(&self, text: &str) -> Result<Vec<usize>, String> {
        if !board::is_board(text) {
            return parse_numbers(text);
        }
        let rows = text.lines().filter(|line| !line.trim().is_empty()).enumerate().map(|(row, line)| {
            match board::parse_board_row(line)[..] {
                [column] => Ok(column),
                ref queens => Err(format!("row {row} has {} queens, not one", queens.len())),
            }
        });
        rows.collect()
    }

    fn to_atoms(&self, columns: &Vec<usize>) -> Vec<Atom> {
        columns.iter().enumerate().map(|(row, &column)| Self::make_atom(row, column)).collect()
    }

    fn draw_atoms(&self, atoms: &[Atom]) -> Option<Figure> {
        Some(board::draw_placement(self, atoms.iter().map(|atom| [atom.indices[0], atom.indices[1]])))
    }

    fn draw_state(&self, state: &SearchState) -> Option<Figure> {
        Some(board::draw_state(self, state))
    }

    fn diagnose(&self, source: &SolutionSource, columns: Option<&Vec<usize>>, diagnosis: &mut Diagnosis) {
        board::diagnose(self, source, columns, diagnosis);
    }
}
