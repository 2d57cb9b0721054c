//! Boards: figures of unit cells, addressed by row and column from the top left.

use super::{Color, Figure, Point, Shape, build_cross, estimate_text_width};
use crate::report::{AtomRole, SearchState};

/// On a board with a longer side, crowns, coordinates and marks in cells are too small to read.
pub(crate) const MAX_DETAILED_BOARD_SIDE: usize = 64;

impl Figure {
    /// A checkerboard. Its size in the SVG is independent of the number of cells.
    pub fn new_board(rows: usize, columns: usize) -> Self {
        let mut figure = Self::new(columns as f64, rows as f64);
        figure.add_shape(Shape::Checkerboard { rows, columns });
        figure
    }

    /// A grid, with thicker lines around boxes of `box_shape` = `[rows, columns]` cells.
    pub fn new_grid(rows: usize, columns: usize, box_shape: [usize; 2]) -> Self {
        let (width, height) = (columns as f64, rows as f64);
        let mut figure = Self::new(width, height);
        for ([box_height, box_width], line_width, color) in
            [([1, 1], 0.02, Color::GRAY), (box_shape, 0.06, Color::NEAR_BLACK)]
        {
            let horizontal = (0..=rows).step_by(box_height.max(1)).map(|y| vec![[0.0, y as f64], [width, y as f64]]);
            let vertical = (0..=columns).step_by(box_width.max(1)).map(|x| vec![[x as f64, 0.0], [x as f64, height]]);
            figure.add_lines(horizontal.chain(vertical).collect(), line_width, color);
        }
        figure
    }

    /// Numbers the rows and columns of a square board from `first_number`, in a margin.
    pub(crate) fn add_coordinates(&mut self, side: usize, first_number: usize) -> &mut Self {
        const MARGIN: f64 = 0.45;
        if side > MAX_DETAILED_BOARD_SIDE {
            return self;
        }
        (self.frame.corner, self.frame.size) = ([-MARGIN; 2], [side as f64 + MARGIN; 2]);
        for index in 0..side {
            let center = index as f64 + 0.5;
            for position in [[center, -0.6 * MARGIN], [-0.6 * MARGIN, center]] {
                self.add_label(position, 0.3, index + first_number, Color::NEAR_BLACK);
            }
        }
        self
    }

    /// Marks `cells`, given as `[row, column]`, as eliminated.
    pub(crate) fn add_eliminated_cells(&mut self, cells: impl Iterator<Item = [usize; 2]>) -> &mut Self {
        let crosses = cells.flat_map(|[row, column]| build_cross(Self::cell_center(row, column), 0.1));
        self.add_lines(crosses.collect(), 0.035, Color::GRAY)
    }

    /// Tints the cells of the clause of `state`, whose atoms are indexed by row and column, and adds the legend.
    pub(crate) fn add_state_background(&mut self, state: &SearchState) -> &mut Self {
        let tint = if state.is_conflict { Color::PALE_RED } else { Color::PALE_GOLD };
        for [row, column, _] in state.clause.iter().map(|atom| atom.indices) {
            self.fill_cell(row, column, tint);
        }
        self.add_legend_entry(Color::from_role(AtomRole::Decided), "decision");
        if state.has_propagation {
            self.add_legend_entry(Color::from_role(AtomRole::Implied), "implied");
            self.add_legend_entry(Color::PALE_GOLD, "reason");
        }
        self.add_legend_entry(Color::RED, "conflict")
    }

    /// The center of a cell.
    pub fn cell_center(row: usize, column: usize) -> Point {
        [column as f64 + 0.5, row as f64 + 0.5]
    }

    /// Fills the interior of a cell.
    pub fn fill_cell(&mut self, row: usize, column: usize, fill: Color) -> &mut Self {
        self.add_rectangle([column as f64 + 0.03, row as f64 + 0.03], [0.94; 2], fill)
    }

    /// Labels a cell, in the largest font size that fits.
    pub fn label_cell(&mut self, row: usize, column: usize, text: impl ToString, color: Color) -> &mut Self {
        let text = text.to_string();
        let size = (0.7 / estimate_text_width(&text)).min(0.6);
        self.add_label(Self::cell_center(row, column), size, text, color)
    }

    /// Draws a queen: a crown polygon, which needs no chess font, or a dot on a large board.
    pub fn add_queen(&mut self, row: usize, column: usize, color: Color) -> &mut Self {
        #[rustfmt::skip]
        const CROWN: [Point; 11] = [
            [-0.28, 0.33], [-0.25, 0.17], [-0.38, -0.24], [-0.15, -0.01], [-0.14, -0.34], [0.0, -0.04],
            [0.14, -0.34], [0.15, -0.01], [0.38, -0.24], [0.25, 0.17], [0.28, 0.33],
        ];
        let [x, y] = Self::cell_center(row, column);
        let side = self.frame.longer_side();
        if side > (MAX_DETAILED_BOARD_SIDE + 1) as f64 {
            return self.add_disc([x, y], (side / 800.0).max(0.5), color);
        }
        self.add_region(vec![CROWN.map(|[dx, dy]| [x + dx, y + dy]).to_vec()], color)
    }
}
