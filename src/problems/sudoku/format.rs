//! Formats a solution as text, JSON or a figure.

use itertools::Itertools;
use serde_json::Value as Json;

use super::read::Reader;
use super::{Layout, Sudoku, Symbols, board};
use crate::formula::Atom;
use crate::input::Input;
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::figure::Figure;
use crate::report::solution_format::from_json;
use crate::report::{SearchState, SolutionFormat};
use crate::{Error, Stop};

/// Returns the length in characters of the longest symbol.
fn get_symbol_width(sudoku: &Sudoku) -> usize {
    sudoku.symbols.format_value(sudoku.shape.side() as u8).len()
}

impl SolutionFormat for Sudoku {
    fn to_json(&self, grid: &Vec<u8>) -> Json {
        grid.chunks(self.shape.side()).collect()
    }

    fn parse_json(&self, json: &Json) -> Result<Vec<u8>, String> {
        let (rows, side): (Vec<Vec<u8>>, _) = (from_json(json)?, self.shape.side());
        match rows.iter().find_position(|row| row.len() != side) {
            Some((index, row)) => Err(format!("row {} has {} cells, not {side}", index + 1, row.len())),
            None => Ok(rows.concat()),
        }
    }

    fn write_line(&self, grid: &Vec<u8>, text: &mut String) {
        // Vectorized fast path for the format of large 9×9 batches.
        if let (Ok(values), Symbols::NumbersFrom(1), Layout::PACKED | Layout::Grid) =
            (<&[u8; 81]>::try_from(&grid[..]), &self.symbols, self.layout)
        {
            return text.push_str(str::from_utf8(&values.map(|value| b'0' | value)).expect("digits are ASCII"));
        }
        let default_separator = (get_symbol_width(self) > 1).then_some(' ');
        let [between_cells, between_rows] = match self.layout {
            Layout::Line { between_cells, between_rows } => {
                [between_cells.or(default_separator), between_rows.or(default_separator)]
            }
            Layout::Grid => [default_separator; 2],
        };
        for (cell, &value) in grid.iter().enumerate() {
            let separator = if cell % self.shape.side() == 0 { between_rows } else { between_cells };
            text.extend(separator.filter(|_| cell > 0));
            self.symbols.write(value, text);
        }
    }

    fn write_text(&self, grid: &Vec<u8>, text: &mut String) {
        if self.is_single_line() {
            return self.write_line(grid, text);
        }
        let (shape, width) = (self.shape, get_symbol_width(self));
        let format_segment = |values: &[u8]| {
            values.iter().map(|&value| format!("{:>width$}", self.symbols.format_value(value))).join(" ")
        };
        let format_row = |values: &[u8]| values.chunks(shape.box_width()).map(format_segment).join(" | ");
        let format_band = |values: &[u8]| values.chunks(shape.side()).map(format_row).join("\n");
        let horizontal_rule = vec!["-".repeat(shape.box_width() * (width + 1) - 1); shape.box_height()].join("-+-");
        let between_bands = if shape.box_height() > 1 { format!("\n{horizontal_rule}\n") } else { "\n".to_owned() };
        text.push_str(&grid.chunks(shape.box_height() * shape.side()).map(format_band).join(&between_bands));
    }

    fn parse_text(&self, text: &str) -> Result<Vec<u8>, String> {
        let read = || {
            let mut reader = Reader::like(Input::with_content("the solution", text).open()?, self);
            Ok((reader.read()?, reader.read()?))
        };
        match read() {
            Ok((Some(grid), None)) => Ok(grid.problem.givens),
            Ok((None, _)) => Err("no grid found".to_owned()),
            Ok(_) => Err("expected one grid, found several".to_owned()),
            Err(Stop::Failed(error)) => match *error {
                Error { kind: crate::ErrorKind::Input, cause, .. } => Err(cause),
                error => Err(error.to_string()),
            },
            Err(stop) => Err(stop.to_string()),
        }
    }

    fn is_single_line(&self) -> bool {
        self.layout != Layout::Grid
    }

    fn to_atoms(&self, grid: &Vec<u8>) -> Vec<Atom> {
        (0..grid.len()).filter(|&cell| self.givens[cell] == 0).map(|cell| self.make_atom(cell, grid[cell])).collect()
    }

    fn draw_atoms(&self, atoms: &[Atom]) -> Option<Figure> {
        Some(board::draw_atoms(self, atoms))
    }

    fn draw_state(&self, state: &SearchState) -> Option<Figure> {
        Some(board::draw_state(self, state))
    }

    fn diagnose(&self, source: &SolutionSource, grid: Option<&Vec<u8>>, diagnosis: &mut Diagnosis) {
        grid.into_iter().for_each(|grid| board::diagnose(self, source, grid, diagnosis));
    }
}
