//! Draws a grid with its candidates and conflicts, and lists the violations of a candidate solution.

use itertools::Itertools;

use super::{Sudoku, given_cells};
use crate::formula::Atom;
use crate::report::diagnosis::{Diagnosis, SolutionSource, find_equal_key_pairs};
use crate::report::figure::{Color, Figure};
use crate::report::{AtomRole, SearchState};

/// In a grid with a longer side, candidates are too small to read.
const MAX_CANDIDATE_GRID_SIDE: usize = 16;
const UNIT_NAMES: [&str; 3] = ["row", "column", "box"];

/// The pairs of cells with equal values in one unit. Each pair occurs once, with the kind of its first common unit.
fn find_duplicates(sudoku: &Sudoku, grid: &[u8]) -> impl Iterator<Item = (usize, [usize; 2])> + use<> {
    let shape = sudoku.shape;
    let keys = grid.iter().positions(|&value| value != 0).flat_map(|cell| {
        shape.get_units(cell).into_iter().enumerate().map(move |(kind, unit)| ((kind, unit, grid[cell]), cell))
    });
    find_equal_key_pairs(keys).into_iter().map(|((kind, ..), cells)| (kind, cells)).unique_by(|pair| pair.1)
}

/// An empty grid with the givens shaded.
fn new_figure(sudoku: &Sudoku) -> Figure {
    let (shape, side) = (sudoku.shape, sudoku.shape.side());
    let mut figure = Figure::new_grid(side, side, [shape.box_height(), shape.box_width()]);
    for cell in given_cells(sudoku) {
        figure.fill_cell(cell / side, cell % side, Color::LIGHT_GRAY.mix_with(Color::WHITE, 0.4));
    }
    figure.add_coordinates(side, 1);
    figure
}

/// Draws the values of `grid`, and tints the cells that are duplicates.
fn add_values(sudoku: &Sudoku, figure: &mut Figure, grid: &[u8], get_color: impl Fn(usize) -> Color) {
    let side = sudoku.shape.side();
    for cell in find_duplicates(sudoku, grid).flat_map(|(_, cells)| cells).unique() {
        figure.fill_cell(cell / side, cell % side, Color::PALE_RED);
    }
    for cell in grid.iter().positions(|&value| value != 0) {
        let color = if sudoku.givens[cell] == grid[cell] { Color::NEAR_BLACK } else { get_color(cell) };
        figure.label_cell(cell / side, cell % side, sudoku.symbols.format_value(grid[cell]), color);
    }
}

/// The givens, with the first of `atoms` for each blank.
fn fill_grid(sudoku: &Sudoku, atoms: &[Atom]) -> Vec<u8> {
    let mut grid = sudoku.givens.clone();
    for [row, column, value] in atoms.iter().map(|atom| atom.indices) {
        let cell = &mut grid[row * sudoku.shape.side() + column];
        *cell = if *cell == 0 { value as u8 + 1 } else { *cell };
    }
    grid
}

pub(super) fn draw_atoms(sudoku: &Sudoku, atoms: &[Atom]) -> Figure {
    let mut figure = new_figure(sudoku);
    add_values(sudoku, &mut figure, &fill_grid(sudoku, atoms), |_| Color::BLUE);
    figure
}

pub(super) fn draw_state(sudoku: &Sudoku, state: &SearchState) -> Figure {
    let (shape, side) = (sudoku.shape, sudoku.shape.side());
    let (mut figure, grid) = (new_figure(sudoku), fill_grid(sudoku, &state.collect_true_atoms()));
    let (mut roles, mut eliminated) = (vec![AtomRole::Decided; grid.len()], vec![0u64; grid.len()]);
    for &(Atom { indices: [row, column, value], .. }, role) in &state.atoms {
        match role {
            AtomRole::Eliminated | AtomRole::DecidedFalse => eliminated[row * side + column] |= 1 << value,
            _ => roles[row * side + column] = role,
        }
    }
    figure.add_state_background(state);
    add_values(sudoku, &mut figure, &grid, |cell| Color::from_role(roles[cell]));
    if side > MAX_CANDIDATE_GRID_SIDE {
        return figure;
    }
    let mut used_values = [0; 3].map(|_| vec![0u64; side]);
    // An encoding may have no variables for the values that the givens exclude.
    let excludes_peers = |&cell: &usize| match state.has_propagation {
        true => sudoku.givens[cell] != 0,
        false => grid[cell] != 0 && roles[cell] != AtomRole::Rejected,
    };
    for cell in (0..grid.len()).filter(excludes_peers) {
        used_values.iter_mut().zip(shape.get_units(cell)).for_each(|(used, unit)| used[unit] |= 1 << (grid[cell] - 1));
    }
    let (width, height) = (shape.box_width(), shape.box_height());
    let size = 0.8 / width.max(height).max(3) as f64;
    let get_center = |cell: usize, value: usize| {
        let get_offset = |index: usize, count: usize| 0.08 + 0.84 * (index as f64 + 0.5) / count as f64;
        [
            (cell % side) as f64 + get_offset(value % width, width),
            (cell / side) as f64 + get_offset(value / width, height),
        ]
    };
    for [row, column, value] in state.iter_atoms(AtomRole::DecidedFalse).map(|atom| atom.indices) {
        if grid[row * side + column] == 0 {
            let color = Color::from_role(AtomRole::DecidedFalse);
            figure.add_cross(get_center(row * side + column, value), 0.3 * size, 0.04, color);
        }
    }
    for cell in grid.iter().positions(|&value| value == 0) {
        let excluded =
            used_values.iter().zip(shape.get_units(cell)).fold(eliminated[cell], |all, (used, unit)| all | used[unit]);
        for value in (0..side).filter(|value| excluded >> value & 1 == 0) {
            let center = get_center(cell, value);
            figure.add_label(
                center,
                size,
                sudoku.symbols.format_value(value as u8 + 1),
                Color::GRAY.mix_with(Color::NEAR_BLACK, 0.4),
            );
        }
    }
    figure
}

pub(super) fn diagnose(sudoku: &Sudoku, source: &SolutionSource, grid: &[u8], diagnosis: &mut Diagnosis) {
    let side = sudoku.shape.side();
    if grid.len() != sudoku.givens.len() {
        return;
    }
    let grid = grid.iter().map(|&value| if usize::from(value) <= side { value } else { 0 }).collect_vec();
    let (lines, mut invalid_cells) = (source.locate_items(side), Vec::new());
    let format_cell = |cell: usize| format!("row {}, column {}", cell / side + 1, cell % side + 1);
    for (cell, (&value, &given)) in grid.iter().zip(&sudoku.givens).enumerate() {
        let cause = if value == 0 {
            format!("has no value from 1 to {side}")
        } else if given != 0 && given != value {
            let [value, given] = [value, given].map(|value| sudoku.symbols.format_value(value));
            format!("has the value {value}, but its given is {given}")
        } else {
            continue;
        };
        invalid_cells.push(cell);
        diagnosis.add_violation(Some(lines[cell / side]), format!("{} {cause}", format_cell(cell)));
    }
    for (kind, cells) in find_duplicates(sudoku, &grid) {
        let (symbol, unit) = (sudoku.symbols.format_value(grid[cells[0]]), sudoku.shape.get_units(cells[0])[kind] + 1);
        let [first, second] = cells.map(format_cell);
        let message = format!("{symbol} occurs twice in {} {unit}: at {first} and at {second}", UNIT_NAMES[kind]);
        diagnosis.add_violation(Some(lines[cells[1] / side]), message);
    }
    diagnosis.set_figure(|| {
        let mut figure = new_figure(sudoku);
        invalid_cells.iter().for_each(|cell| _ = figure.fill_cell(cell / side, cell % side, Color::PALE_RED));
        add_values(sudoku, &mut figure, &grid, |_| Color::BLUE);
        Some(figure)
    });
}
