//! Seeded random puzzles: a shuffled solution grid with some of its cells blanked.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use reductio_encodings::problems::sudoku::{Layout, SIDES, Shape, Sudoku};

use crate::Stop;
use crate::input::{BuiltIn, Input};
use crate::problems::Instances;

/// The family's built-in name.
pub(super) const NAME: &str = "random";

/// The default percentage of given cells: near the hardness peak of 25×25 grids.
const DEFAULT_GIVEN_PERCENT: f64 = 45.0;

/// Cycle switches per cell. Each moves at least four values, so every cell changes many times.
const SWITCHES_PER_CELL: usize = 4;

/// Generates the puzzles of `random:SIDE[,given=PERCENT][,count=N][,seed=N]`. Several are written one per line.
pub(super) fn generate_instances(
    input: &Input,
    name: &BuiltIn,
    shape: Option<Shape>,
) -> Result<Instances<Sudoku>, Stop> {
    name.check_parameters(&["given", "count", "seed"])?;
    let (side, given_percent, count) = (
        name.parse_argument("random:9")?,
        name.parse_parameter("given", DEFAULT_GIVEN_PERCENT)?,
        name.parse_parameter("count", 1u64)?,
    );
    let shape = match shape.or(Shape::from_side(side)) {
        Some(shape) if shape.side() == side => shape,
        Some(shape) => return Err(input.error(format!("a {side}×{side} grid cannot have boxes of {shape}"))),
        None => return Err(input.error(format!("the side must be from {} to {}", SIDES.start(), SIDES.end()))),
    };
    if !(0.0..=100.0).contains(&given_percent) || count == 0 {
        return Err(input.error("given is a percentage from 0 to 100, and count is at least 1"));
    }
    let given_count = (given_percent / 100.0 * shape.cell_count() as f64).round() as usize;
    let (layout, mut rng) = (if count > 1 { Layout::PACKED } else { Layout::Grid }, name.new_rng()?);
    Ok(Box::new((0..count).map(move |_| Ok(Sudoku { layout, ..generate_puzzle(shape, given_count, &mut rng) }.into()))))
}

/// Generates a puzzle with `given_count` givens. It has at least one solution, and often several.
pub(super) fn generate_puzzle(shape: Shape, given_count: usize, rng: &mut impl Rng) -> Sudoku {
    let side = shape.side();
    let mut values: Vec<u8> = (1..=side as u8).collect();
    values.shuffle(rng);
    let shift = |row: usize| row % shape.box_height() * shape.box_width() + row / shape.box_height();
    let mut grid: Vec<u8> = (0..shape.cell_count()).map(|cell| values[(shift(cell / side) + cell) % side]).collect();
    for _ in 0..SWITCHES_PER_CELL * shape.cell_count() {
        // Select two rows of a band or two columns of a stack. If a box is a single line, any two lines are valid.
        let (group_size, line_stride, cell_stride) =
            if rng.random() { (shape.box_height(), side, 1) } else { (shape.box_width(), 1, side) };
        let group_size = if shape.box_height().min(shape.box_width()) == 1 { side } else { group_size };
        let first = rng.random_range(0..side);
        let second = first / group_size * group_size + rng.random_range(0..group_size);
        switch_cycle(
            &mut grid,
            side,
            [first * line_stride, second * line_stride],
            cell_stride,
            rng.random_range(0..side),
        );
    }
    let mut cells: Vec<usize> = (0..shape.cell_count()).collect();
    cells.shuffle(rng);
    cells.iter().skip(given_count).for_each(|&cell| grid[cell] = 0);
    Sudoku::new(shape, grid)
}

/// A cycle switch: swaps the values of two lines at `index`, and then at each duplicate in the first line until there
/// is none. The lines begin at the cells `starts` and advance by `cell_stride`.
fn switch_cycle(grid: &mut [u8], side: usize, starts: [usize; 2], cell_stride: usize, index: usize) {
    let mut next = Some(index);
    while let Some(index) = next {
        let [first_cell, second_cell] = starts.map(|start| start + index * cell_stride);
        grid.swap(first_cell, second_cell);
        next = (0..side).find(|&other| other != index && grid[starts[0] + other * cell_stride] == grid[first_cell]);
    }
}
