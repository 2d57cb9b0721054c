//! Sudoku as an exact cover problem, simplified by the givens.

use super::Sudoku;

/// The placements that no given excludes, and the constraints that no given satisfies.
///
/// A solution is a set of placements that covers each constraint exactly once. In Knuth's terms these are the options
/// and the items. There are four kinds of constraint: each cell has a value, and each row, column and box has each
/// value.
#[derive(Clone, Debug, Default)]
pub struct ExactCover {
    /// The placements, ordered by cell and then by value.
    pub placements: Vec<Placement>,
    /// The placements that cover each constraint. If two givens conflict, there is a single, empty constraint.
    pub constraints: Vec<Vec<u32>>,
}

/// The assignment of a value to a cell.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// The cell's index in row-major order.
    pub cell: u16,
    /// The value, from 1.
    pub value: u8,
    /// The constraint of each kind that this placement covers.
    pub constraints: [u16; 4],
}

impl ExactCover {
    /// Creates the exact cover problem for the blank cells of `sudoku`.
    pub fn new(sudoku: &Sudoku) -> Self {
        let (shape, givens) = (sudoku.shape, &sudoku.givens);
        let (side, cell_count) = (shape.side(), shape.cell_count());
        let get_constraints = |cell: usize| {
            let [row, column, box_index] = shape.get_units(cell);
            move |value: u8| {
                let get_unit_constraint =
                    |kind: usize, unit: usize| kind * cell_count + unit * side + usize::from(value) - 1;
                [cell, get_unit_constraint(1, row), get_unit_constraint(2, column), get_unit_constraint(3, box_index)]
            }
        };
        let mut is_covered = vec![false; 4 * cell_count];
        for (cell, &value) in givens.iter().enumerate().filter(|&(_, &value)| value != 0) {
            for constraint in get_constraints(cell)(value) {
                if std::mem::replace(&mut is_covered[constraint], true) {
                    return Self { placements: Vec::new(), constraints: vec![Vec::new()] };
                }
            }
        }

        let mut cover = Self::default();
        let mut compact_index = vec![0; 4 * cell_count];
        for constraint in (0..4 * cell_count).filter(|&constraint| !is_covered[constraint]) {
            compact_index[constraint] = cover.constraints.len() as u16;
            cover.constraints.push(Vec::new());
        }
        for cell in (0..cell_count).filter(|&cell| !is_covered[cell]) {
            let get_constraints = get_constraints(cell);
            for value in (1..=side as u8)
                .filter(|&value| get_constraints(value).iter().all(|&constraint| !is_covered[constraint]))
            {
                let constraints = get_constraints(value).map(|constraint| compact_index[constraint]);
                for constraint in constraints {
                    cover.constraints[usize::from(constraint)].push(cover.placements.len() as u32);
                }
                cover.placements.push(Placement { cell: cell as u16, value, constraints });
            }
        }
        cover
    }

    /// Returns `givens` with the `selected` placements filled in.
    pub fn build_grid(&self, givens: &[u8], selected: impl IntoIterator<Item = usize>) -> Vec<u8> {
        let mut grid = givens.to_vec();
        for Placement { cell, value, .. } in selected.into_iter().map(|index| self.placements[index]) {
            grid[usize::from(cell)] = value;
        }
        grid
    }
}
