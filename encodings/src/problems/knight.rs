//! Knight's tours: a knight visits every square of a board exactly once.
//!
//! A tour is a Hamilton path of the knight graph, and uses the encodings of that problem.

use std::sync::OnceLock;

use itertools::Itertools;

use super::hamilton::{Hamilton, HamiltonInstance, Shape};
use super::paths::{describe_path_atom, find_unvisited_vertex, format_path_variable};
use crate::formula::Atom;
use crate::{Graph, Rules, Violation, require};

/// A board and the kind of tour. Squares are indexed in row-major order, from 0.
#[derive(Clone, Debug)]
pub struct Knight {
    row_count: usize,
    column_count: usize,
    is_closed: bool,
    from: Option<usize>,
    hamilton: OnceLock<HamiltonInstance>,
}

impl Knight {
    /// If `is_closed`, the tour ends one move from its start. `from` is the index of the required first square.
    pub fn new(row_count: usize, column_count: usize, is_closed: bool, from: Option<usize>) -> Self {
        Self { row_count, column_count, is_closed, from, hamilton: OnceLock::new() }
    }

    /// The numbers of rows and of columns.
    pub fn size(&self) -> (usize, usize) {
        (self.row_count, self.column_count)
    }

    /// Whether the tour must end a move away from its start.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// The required first square, if any.
    pub fn start(&self) -> Option<usize> {
        self.from
    }

    /// The row and column of `square`.
    pub fn get_coordinates(&self, square: usize) -> (usize, usize) {
        (square / self.column_count, square % self.column_count)
    }

    /// `square` as `ROW,COL`.
    pub fn format_square(&self, square: usize) -> String {
        let (row, column) = self.get_coordinates(square);
        format!("{row},{column}")
    }

    /// The equivalent instance on the knight graph, which is built on the first call.
    pub fn hamilton(&self) -> &HamiltonInstance {
        self.hamilton.get_or_init(|| {
            let mut moves = Vec::with_capacity(4 * self.row_count * self.column_count);
            for (row, column) in (0..self.row_count).cartesian_product(0..self.column_count) {
                for (row_offset, column_offset) in [(1, -2), (1, 2), (2, -1), (2, 1)] {
                    let target = (row + row_offset, column.wrapping_add_signed(column_offset));
                    if target.0 < self.row_count && target.1 < self.column_count {
                        moves.push((
                            (row * self.column_count + column) as u32,
                            (target.0 * self.column_count + target.1) as u32,
                        ));
                    }
                }
            }
            let from = self.from;
            let shape = if self.is_closed { Shape::Cycle { from } } else { Shape::Path { from, to: None } };
            Hamilton { graph: Graph::new(self.row_count * self.column_count, &moves, false), shape }.into()
        })
    }

    fn verify_move(&self, from: usize, to: usize) -> Result<(), Violation> {
        let (a, b) = (self.get_coordinates(from), self.get_coordinates(to));
        require!(
            a.0.abs_diff(b.0) * a.1.abs_diff(b.1) == 2,
            "there is no knight's move from {} to {}",
            self.format_square(from),
            self.format_square(to)
        );
        Ok(())
    }
}

impl Rules for Knight {
    /// A permutation of the squares, in tour order.
    type Solution = Vec<usize>;

    fn verify(&self, tour: &Vec<usize>) -> Result<(), Violation> {
        let square_count = self.row_count * self.column_count;
        let mut visited = vec![false; square_count];
        for (index, &square) in tour.iter().enumerate() {
            require!(square < square_count, "position {} of the tour is not a square of the board", index + 1);
            require!(
                !std::mem::replace(&mut visited[square], true),
                "square {} is visited twice",
                self.format_square(square)
            );
        }
        tour.iter().tuple_windows().try_for_each(|(&from, &to)| self.verify_move(from, to))?;
        require!(
            tour.len() == square_count,
            "square {} is never visited",
            self.format_square(find_unvisited_vertex(square_count, tour))
        );
        if let Some(from) = self.from {
            require!(tour.first() == Some(&from), "the tour does not start on square {}", self.format_square(from));
        }
        if self.is_closed {
            require!(square_count >= 3, "a closed tour needs at least 3 squares");
            self.verify_move(tour[square_count - 1], tour[0])?;
        }
        Ok(())
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        describe_path_atom(atom, is_true, |square| self.format_square(square))
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        format_path_variable(atom, |square| self.format_square(square))
    }
}
