//! The solution format of a tour: a board of move numbers, a list of squares, and a drawing.

use itertools::Itertools;
use serde_json::Value as Json;

use super::Knight;
use crate::formula::Atom;
use crate::problems::paths::format::{collect_segments, path_to_atoms, strip_repeated_start};
use crate::problems::paths::violations::RouteRules;
use crate::report::SolutionFormat;
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::figure::{Color, Figure};
use crate::report::solution_format::{from_json, parse_numbers};

/// The square indices of `coordinates`, which are (row, column) pairs.
fn coordinates_to_tour(knight: &Knight, coordinates: Vec<(usize, usize)>) -> Result<Vec<usize>, String> {
    let (row_count, column_count) = knight.size();
    let square = |(row, column)| match row < row_count && column < column_count {
        true => Ok(row * column_count + column),
        false => Err(format!("square {row},{column} is off the board")),
    };
    Ok(strip_repeated_start(coordinates.into_iter().map(square).try_collect()?, knight.is_closed()))
}

/// The tour on a board of move `numbers`, which start at 1 or at 0.
fn move_numbers_to_tour(numbers: &[usize]) -> Result<Vec<usize>, String> {
    let first = usize::from(!numbers.contains(&0));
    let mut tour = vec![None; numbers.len()];
    for (square, &number) in numbers.iter().enumerate() {
        let entry = tour
            .get_mut(number - first)
            .ok_or_else(|| format!("move number {number} exceeds the number of squares"))?;
        if entry.replace(square).is_some() {
            return Err(format!("two squares have the number {number}"));
        }
    }
    Ok(tour.into_iter().flatten().collect())
}

fn get_center(knight: &Knight, square: usize) -> [f64; 2] {
    let (row, column) = knight.get_coordinates(square);
    Figure::cell_center(row, column)
}

impl SolutionFormat for Knight {
    fn to_json(&self, tour: &Vec<usize>) -> Json {
        tour.iter().map(|&square| <[usize; 2]>::from(self.get_coordinates(square))).collect()
    }

    fn parse_json(&self, json: &Json) -> Result<Vec<usize>, String> {
        coordinates_to_tour(self, from_json(json)?)
    }

    fn write_line(&self, tour: &Vec<usize>, text: &mut String) {
        let mut digits = itoa::Buffer::new();
        for (index, (row, column)) in tour.iter().map(|&square| self.get_coordinates(square)).enumerate() {
            text.extend((index > 0).then_some(' '));
            text.extend([digits.format(row), ","]);
            text.push_str(digits.format(column));
        }
    }

    fn write_text(&self, tour: &Vec<usize>, text: &mut String) {
        let mut numbers = vec![0; tour.len()];
        tour.iter().zip(1u32..).for_each(|(&square, number)| numbers[square] = number);
        let (width, mut digits) = (tour.len().to_string().len(), itoa::Buffer::new());
        for (square, number) in numbers.into_iter().enumerate() {
            let number = digits.format(number);
            text.extend((square > 0).then_some(if square % self.size().1 == 0 { '\n' } else { ' ' }));
            text.extend(std::iter::repeat_n(' ', width - number.len()));
            text.push_str(number);
        }
    }

    fn parse_text(&self, text: &str) -> Result<Vec<usize>, String> {
        let ((row_count, column_count), numbers) = (self.size(), parse_numbers(text)?);
        let is_board = text.lines().filter(|line| !line.trim().is_empty()).count() == row_count;
        if numbers.len() == row_count * column_count && (is_board || !text.contains(',')) {
            move_numbers_to_tour(&numbers)
        } else if numbers.len().is_multiple_of(2)
            && (text.contains(',') || numbers.len() >= 2 * row_count * column_count)
        {
            coordinates_to_tour(self, numbers.into_iter().tuples().collect())
        } else {
            Err(format!(
                "expected a board of {} move numbers or a list of ROW,COL, not {} numbers",
                row_count * column_count,
                numbers.len()
            ))
        }
    }

    fn to_atoms(&self, tour: &Vec<usize>) -> Vec<Atom> {
        path_to_atoms(tour)
    }

    fn draw_atoms(&self, atoms: &[Atom]) -> Option<Figure> {
        let mut board = Figure::new_board(self.size().0, self.size().1);
        for (from, to) in collect_segments(atoms) {
            board.add_line(vec![get_center(self, from), get_center(self, to)], 0.07, Color::BLUE);
            board.add_disc(get_center(self, to), 0.12, Color::BLUE);
        }
        Some(board)
    }

    fn draw_solution(&self, tour: &Vec<usize>) -> Option<Figure> {
        let mut board = Figure::new_board(self.size().0, self.size().1);
        board.add_route(&tour.iter().map(|&square| get_center(self, square)).collect_vec(), self.is_closed());
        Some(board)
    }

    fn diagnose(&self, source: &SolutionSource, tour: Option<&Vec<usize>>, diagnosis: &mut Diagnosis) {
        let (Some(tour), (row_count, column_count)) = (tour, self.size()) else { return };
        let rules = RouteRules {
            vertex_count: row_count * column_count,
            is_spanning: true,
            is_cycle: self.is_closed(),
            format_vertex: &|square| self.format_square(square),
            vertex_prefix: "square ",
            step_noun: "knight's move",
            has_step: &|from, to| {
                let (from, to) = (self.get_coordinates(from), self.get_coordinates(to));
                from.0.abs_diff(to.0) * from.1.abs_diff(to.1) == 2
            },
            can_start: &|square| self.start().is_none_or(|start| start == square),
            can_end: &|_| true,
        };
        let is_board = source.json.is_none()
            && tour.len() == rules.vertex_count
            && parse_numbers::<usize>(source.text).is_ok_and(|numbers| numbers.len() == tour.len());
        let lines = source.locate_items(tour.len());
        let lines = if is_board { tour.iter().map(|&square| lines[square]).collect() } else { lines };
        let steps = rules.list_violations(tour, &lines, diagnosis);
        diagnosis.set_figure(|| {
            let mut board = self.draw_solution(tour)?;
            for (from, to) in steps {
                board.add_violation_marker(get_center(self, from), get_center(self, to));
            }
            Some(board)
        });
    }
}
