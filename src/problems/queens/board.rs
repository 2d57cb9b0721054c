//! Draws a board with its attacks, and lists the violations of a candidate placement.

use itertools::{Itertools, iproduct};

use super::Queens;
use crate::report::diagnosis::{Diagnosis, SolutionSource, find_equal_key_pairs};
use crate::report::figure::{Color, Figure, MAX_DETAILED_BOARD_SIDE};
use crate::report::{AtomRole, SearchState};

/// A `[row, column]`.
type Square = [usize; 2];

const LINE_NAMES: [&str; 4] = ["row", "column", "diagonal", "diagonal"];

/// The kind and index of each line through a square.
fn get_lines([row, column]: Square) -> impl Iterator<Item = (usize, usize)> {
    [row, column, row + column, row.wrapping_sub(column)].into_iter().enumerate()
}

/// The pairs of indices of `squares` that share a line, with the kind of that line.
fn find_attacks(squares: &[Square]) -> impl Iterator<Item = (usize, [usize; 2])> + use<> {
    let lines =
        squares.iter().enumerate().flat_map(|(index, &square)| get_lines(square).map(move |line| (line, index)));
    find_equal_key_pairs(lines).into_iter().map(|((kind, _), pair)| (kind, pair))
}

/// Draws `pieces` and the pre-placed queens on `board`, with a line for each attack.
fn add_pieces(
    queens: &Queens,
    mut board: Figure,
    pieces: impl Iterator<Item = (Square, Color)>,
    placed: Color,
) -> Figure {
    let placed = queens.placed.iter().map(|&(row, column)| ([row, column], placed));
    let (squares, colors): (Vec<_>, Vec<_>) = placed.chain(pieces).unique_by(|piece| piece.0).unzip();
    for (_, pair) in find_attacks(&squares) {
        let ends = pair.map(|index| squares[index]);
        ends.iter().for_each(|&[row, column]| _ = board.fill_cell(row, column, Color::PALE_RED));
        board.add_line(ends.map(|[row, column]| Figure::cell_center(row, column)).to_vec(), 0.07, Color::RED);
    }
    for ([row, column], color) in squares.into_iter().zip(colors) {
        board.add_queen(row, column, color);
    }
    board.add_coordinates(queens.size, 0);
    board
}

pub(super) fn draw_placement(queens: &Queens, squares: impl Iterator<Item = Square>) -> Figure {
    let board = Figure::new_board(queens.size, queens.size);
    add_pieces(queens, board, squares.map(|square| (square, Color::NEAR_BLACK)), Color::BLUE)
}

pub(super) fn draw_state(queens: &Queens, state: &SearchState) -> Figure {
    let squares = state.atoms.iter().map(|&(atom, role)| ([atom.indices[0], atom.indices[1]], role));
    let (eliminated, pieces): (Vec<_>, Vec<_>) = squares.partition(|entry| entry.1.is_false());
    let mut board = Figure::new_board(queens.size, queens.size);
    board.add_state_background(state);
    if state.has_propagation {
        board.add_eliminated_cells(eliminated.iter().map(|entry| entry.0));
        for [row, column, _] in state.iter_atoms(AtomRole::DecidedFalse).map(|atom| atom.indices) {
            board.add_cross(Figure::cell_center(row, column), 0.2, 0.1, Color::from_role(AtomRole::DecidedFalse));
        }
    } else if queens.size <= MAX_DETAILED_BOARD_SIDE {
        let accepted = pieces.iter().filter(|entry| entry.1 != AtomRole::Rejected).map(|entry| entry.0);
        let attackers = accepted.chain(queens.placed.iter().map(|&square| square.into()));
        let attacked_lines: rustc_hash::FxHashSet<_> = attackers.flat_map(get_lines).collect();
        let all_squares = iproduct!(0..queens.size, 0..queens.size).map(Square::from);
        board.add_eliminated_cells(
            all_squares.filter(|&square| get_lines(square).any(|line| attacked_lines.contains(&line))),
        );
    }
    add_pieces(
        queens,
        board,
        pieces.into_iter().map(|(square, role)| (square, Color::from_role(role))),
        Color::NEAR_BLACK,
    )
}

/// Whether `text` is a board rather than a list of columns.
pub(super) fn is_board(text: &str) -> bool {
    text.contains(['Q', 'q', '.'])
}

/// The columns of the queens in one row of a text board.
pub(super) fn parse_board_row(line: &str) -> Vec<usize> {
    line.chars()
        .filter(|square| !square.is_whitespace())
        .positions(|square| square.eq_ignore_ascii_case(&'Q'))
        .collect()
}

pub(super) fn diagnose(
    queens: &Queens,
    source: &SolutionSource,
    columns: Option<&Vec<usize>>,
    diagnosis: &mut Diagnosis,
) {
    let rows: Vec<(usize, Vec<usize>)> = match columns {
        _ if source.json.is_none() && is_board(source.text) && source.text.contains(['Q', 'q']) => {
            source.iter_lines().map(|(number, line)| (number, parse_board_row(line))).collect()
        }
        Some(columns) => source.locate_items(columns.len()).into_iter().zip(columns.iter().map(|&c| vec![c])).collect(),
        None => return,
    };
    let (size, mut squares) = (queens.size, Vec::new());
    if rows.len() != size {
        diagnosis.add_violation(None, format!("the solution has {} rows, but the board has {size}", rows.len()));
    }
    for (row, (line, columns)) in rows.iter().enumerate().take(size) {
        if columns.is_empty() {
            diagnosis.add_violation(Some(*line), format!("row {row} has no queen"));
        }
        for &column in columns {
            match column < size {
                true => squares.push([row, column]),
                false => diagnosis
                    .add_violation(Some(*line), format!("row {row} has a queen off the board, in column {column}")),
            }
        }
    }
    for (kind, pair) in find_attacks(&squares) {
        let [[first_row, first_column], [row, column]] = pair.map(|index| squares[index]);
        let message = match LINE_NAMES[kind] {
            "row" => format!("the queens in columns {first_column} and {column} share row {row}"),
            name => format!("the queens in rows {first_row} and {row} share a {name}"),
        };
        diagnosis.add_violation(Some(rows[row].0), message);
    }
    for &(row, column) in queens.placed.iter().filter(|&&square| squares.binary_search(&square.into()).is_err()) {
        let message = format!("the queen placed in row {row}, column {column} is missing");
        diagnosis.add_violation(rows.get(row).map(|entry| entry.0), message);
    }
    diagnosis.set_figure(|| Some(draw_placement(queens, squares.into_iter())));
}
