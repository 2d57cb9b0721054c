//! Fill a grid so that each row, each column and each box holds every value once.

mod exact_cover;
mod shape;
mod symbols;

use itertools::{Itertools, iproduct};

use crate::formula::{Atom, Encoder, Family, Model, Variables};
use crate::{Reduction, Rules, Stop, Violation, require};
pub use exact_cover::{ExactCover, Placement};
use shape::UNIT_NAMES;
pub use shape::{SIDES, Shape};
pub use symbols::{Layout, Symbols};

/// A sudoku instance. Messages number its rows, columns and boxes from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sudoku {
    /// The shape of a box.
    pub shape: Shape,
    /// One value per cell in row-major order: from 1 to the side, or 0 for a blank.
    pub givens: Vec<u8>,
    /// The symbols that represent the values.
    pub symbols: Symbols,
    /// The text layout of the cells.
    pub layout: Layout,
}

impl Sudoku {
    /// Creates a puzzle that is written as a grid of numbers from 1.
    pub fn new(shape: Shape, givens: Vec<u8>) -> Self {
        Self { shape, givens, symbols: Symbols::NumbersFrom(1), layout: Layout::Grid }
    }

    /// Returns the atom "`cell` has `value`". Its indices are the row, the column and the value, each from 0.
    pub fn make_atom(&self, cell: usize, value: u8) -> Atom {
        let [row, column, _] = self.shape.get_units(cell);
        Atom::new("value", &[row, column, usize::from(value) - 1])
    }

    /// Describes two cells of `grid` that have the same value in one unit (row, column or box), if there are any.
    pub fn find_conflict(&self, grid: &[u8]) -> Option<String> {
        if !has_duplicate(self.shape, grid) {
            return None;
        }
        let filled =
            (0..grid.len()).filter(|&cell| grid[cell] != 0).map(|cell| (grid[cell], self.shape.get_units(cell)));
        filled.sorted().array_combinations().find_map(|[(value, first), (other, second)]| {
            let kind = (0..3).find(|&kind| value == other && first[kind] == second[kind])?;
            let [first_location, second_location] =
                [first, second].map(|[row, column, _]| format!("row {}, column {}", row + 1, column + 1));
            let (symbol, unit) = (self.symbols.format_value(value), UNIT_NAMES[kind]);
            Some(format!(
                "{symbol} occurs twice in {unit} {}: at {first_location} and at {second_location}",
                first[kind] + 1
            ))
        })
    }
}

/// Whether a unit contains a value twice, in which case the sum of its value bits exceeds their union.
#[inline]
fn has_duplicate(shape: Shape, grid: &[u8]) -> bool {
    #[inline(always)]
    fn scan_units(height: usize, width: usize, grid: &[u8], columns: &mut [u64]) -> bool {
        let side = height * width;
        let mut sum = 0;
        let mut unions = [0; 2];
        for band in grid[..side * side].chunks_exact(height * side) {
            let mut boxes = [0; *SIDES.end()];
            for line in 0..height {
                let mut row = 0;
                for (box_index, box_bits) in boxes[..height].iter_mut().enumerate() {
                    for column in box_index * width..(box_index + 1) * width {
                        let bit = 1 << (band[line * side + column] % 64) >> 1;
                        sum += bit;
                        row |= bit;
                        *box_bits |= bit;
                        columns[column] |= bit;
                    }
                }
                unions[0] += row;
            }
            unions[1] += boxes[..height].iter().sum::<u64>();
        }
        unions != [sum; 2] || columns.iter().sum::<u64>() != sum
    }
    // Large batches are 9×9, and constant bounds let the compiler unroll the loops.
    match shape {
        Shape::CLASSIC => scan_units(3, 3, grid, &mut [0; 9]),
        _ => scan_units(shape.box_height(), shape.box_width(), grid, &mut [0; *SIDES.end()]),
    }
}

impl Rules for Sudoku {
    /// The value of each cell, in row-major order.
    type Solution = Vec<u8>;

    fn verify(&self, grid: &Vec<u8>) -> Result<(), Violation> {
        let (side, cells) = (self.shape.side(), self.shape.cell_count());
        require!(grid.len() == cells, "the grid has {} cells, but the puzzle has {cells}", grid.len());
        let is_invalid =
            |(&value, &given): (&u8, &u8)| (value.wrapping_sub(1) >= side as u8) | (given != 0) & (given != value);
        // The fold has no early exit, so it compiles to a few vector instructions.
        if grid.iter().zip(&self.givens).fold(false, |any, pair| any | is_invalid(pair))
            && let Some(cell) = grid.iter().zip(&self.givens).position(is_invalid)
        {
            let location = format!("row {}, column {}", cell / side + 1, cell % side + 1);
            require!((1..=side).contains(&grid[cell].into()), "{location} has no value from 1 to {side}");
            let [value, given] = [grid[cell], self.givens[cell]].map(|value| self.symbols.format_value(value));
            return Err(Violation(format!("{location} has the value {value}, but its given is {given}")));
        }
        self.find_conflict(grid).map_or(Ok(()), |conflict| Err(Violation(conflict)))
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        let [row, column, value] = atom.indices.map(|index| index + 1);
        format!(
            "{}{} in row {row}, column {column}",
            if is_true { "" } else { "no " },
            self.symbols.format_value(value as u8)
        )
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        Atom::new(atom.family, &atom.indices.map(|index| index + 1)).to_string()
    }
}

/// The minimal and extended encodings, with one variable for each cell and value.
///
/// Both are from Lynce and Ouaknine, "Sudoku as a SAT Problem" (2006).
pub struct FullEncoding<'a> {
    sudoku: &'a Sudoku,
    is_extended: bool,
    variables: Variables,
    value: Family<3>,
}

impl<'a> FullEncoding<'a> {
    /// Each cell has at least one value, and each unit has each value at most once.
    pub fn minimal(sudoku: &'a Sudoku) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        let value = variables.family("value", [sudoku.shape.side(); 3])?;
        Ok(Self { sudoku, is_extended: false, variables, value })
    }

    /// Adds the redundant constraints: each cell has at most one value, and each unit has each value at least once.
    pub fn extended(sudoku: &'a Sudoku) -> Result<Self, Stop> {
        Ok(Self { is_extended: true, ..Self::minimal(sudoku)? })
    }
}

impl Reduction for FullEncoding<'_> {
    type Solution = Vec<u8>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let (shape, side) = (self.sudoku.shape, self.sudoku.shape.side());
        let has_value = |cell: usize, value: usize| self.value.at([cell / side, cell % side, value]);
        for (cell, &given) in self.sudoku.givens.iter().enumerate().filter(|&(_, &given)| given != 0) {
            encoder.clause(&[has_value(cell, usize::from(given) - 1)])?;
        }
        for cell in 0..shape.cell_count() {
            let values = (0..side).map(|value| has_value(cell, value));
            if self.is_extended { encoder.exactly_one(values)? } else { encoder.at_least_one(values)? }
        }
        for (kind, unit) in iproduct!(0..UNIT_NAMES.len(), 0..side) {
            let cells = (0..shape.cell_count()).filter(|&cell| shape.get_units(cell)[kind] == unit).collect_vec();
            for value in 0..side {
                let literals = cells.iter().map(|&cell| has_value(cell, value));
                if self.is_extended { encoder.exactly_one(literals)? } else { encoder.at_most_one(literals)? }
            }
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Vec<u8> {
        let side = self.sudoku.shape.side();
        let decode_cell =
            |(row, column)| model.find_first_true((0..side).map(|value| self.value.at([row, column, value])));
        iproduct!(0..side, 0..side).map(|cell| decode_cell(cell) as u8 + 1).collect()
    }
}

/// The extended encoding without the variables and clauses that the givens determine.
///
/// After Kwon and Jain, "Optimized CNF Encoding for Sudoku Puzzles" (2006).
pub struct ReducedEncoding<'a> {
    sudoku: &'a Sudoku,
    cover: ExactCover,
    variables: Variables,
    selected: Family<1>,
}

impl<'a> ReducedEncoding<'a> {
    /// Declares a variable for each value of a blank cell that no given excludes.
    pub fn new(sudoku: &'a Sudoku) -> Result<Self, Stop> {
        let (cover, mut variables) = (ExactCover::new(sudoku), Variables::default());
        let atoms =
            cover.placements.iter().map(|placement| sudoku.make_atom(placement.cell.into(), placement.value).indices);
        let selected = variables.sparse_family("value", atoms)?;
        Ok(Self { sudoku, cover, variables, selected })
    }
}

impl Reduction for ReducedEncoding<'_> {
    type Solution = Vec<u8>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        for placements in &self.cover.constraints {
            encoder.exactly_one(placements.iter().map(|&placement| self.selected.at([placement as usize])))?;
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Vec<u8> {
        self.cover.build_grid(&self.sudoku.givens, self.selected.all().positions(|selected| model.is_true(selected)))
    }
}
