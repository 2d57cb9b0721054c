//! The subproblem that remains after the pre-placed queens.

use itertools::Itertools;

/// The free rows and columns of a board, and its occupied diagonals.
pub(crate) struct ResidualBoard {
    pub size: usize,
    pub placed: Vec<(usize, usize)>,
    /// The rows without a queen, in ascending order.
    pub rows: Vec<usize>,
    /// The columns without a queen, in ascending order.
    pub columns: Vec<usize>,
    /// Whether each diagonal has a pre-placed queen, indexed by [`ResidualBoard::get_diagonals`].
    pub is_occupied: Vec<bool>,
}

impl ResidualBoard {
    /// Returns the unsat reason as an error if two of the queens in `placed` attack each other.
    pub(crate) fn new(size: usize, placed: &[(usize, usize)]) -> Result<Self, String> {
        let placed = placed.iter().copied().sorted().dedup().collect_vec();
        let mut board =
            Self { size, placed, rows: Vec::new(), columns: Vec::new(), is_occupied: vec![false; 4 * size] };
        let (mut rows, mut columns) = (vec![false; size], vec![false; size]);
        for &(row, column) in &board.placed {
            if rows[row] || columns[column] || !board.is_safe(row, column) {
                let attacks = |&&(other_row, other_column): &&(usize, usize)| {
                    other_row == row
                        || other_column == column
                        || other_row.abs_diff(row) == other_column.abs_diff(column)
                };
                let (other_row, other_column) = board.placed.iter().find(attacks).unwrap_or(&board.placed[0]);
                return Err(format!(
                    "the queen in row {other_row}, column {other_column} attacks the one in row {row}, column {column}"
                ));
            }
            (rows[row], columns[column]) = (true, true);
            for diagonal in board.get_diagonals(row, column) {
                board.is_occupied[diagonal] = true;
            }
        }
        board.rows = (0..size).filter(|&row| !rows[row]).collect();
        board.columns = (0..size).filter(|&column| !columns[column]).collect();
        Ok(board)
    }

    /// Returns the solution that consists of the pre-placed queens and the squares `queens`.
    pub(crate) fn build_solution(&self, queens: impl IntoIterator<Item = (usize, usize)>) -> Vec<usize> {
        let mut columns = vec![0; self.size];
        self.placed.iter().copied().chain(queens).for_each(|(row, column)| columns[row] = column);
        columns
    }

    /// Returns the indices of the anti-diagonal and the diagonal through a square.
    pub(crate) fn get_diagonals(&self, row: usize, column: usize) -> [usize; 2] {
        [row + column, 3 * self.size + row - column]
    }

    /// Whether no pre-placed queen attacks the square diagonally.
    pub(crate) fn is_safe(&self, row: usize, column: usize) -> bool {
        self.get_diagonals(row, column).iter().all(|&diagonal| !self.is_occupied[diagonal])
    }
}
