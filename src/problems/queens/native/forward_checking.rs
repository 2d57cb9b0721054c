//! Backtracking with forward checking, which branches on the row or column with the fewest safe squares (minimum
//! remaining values).
//!
//! It suits densely pre-placed boards, where most squares are attacked and domains become empty early.

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use super::residual_board::ResidualBoard;
use crate::Stop;
use crate::formula::Atom;
use crate::portfolio::{SearchContext, SearchResult};
use crate::problems::queens::Queens;
use crate::search::backtrack::{self, Backtrack};

/// Maximum number of free rows. Each thread stores one byte per free square: 100 MB at this size.
const MAX_ROWS: usize = 10_000;

const ROW: usize = 0;
const COLUMN: usize = 1;
/// Added to the safe-square count of a line that has a queen, so that the line is never selected.
const FILLED_OFFSET: u32 = 1 << 30;

/// The search state. Row and column indices refer to the free rows and columns of the residual board.
#[derive(Clone)]
struct ForwardChecker<'a> {
    residual: &'a ResidualBoard,
    /// For each column of the full board, its index among the free columns.
    column_indices: &'a [Option<u32>],
    /// A fixed pseudorandom permutation of the line indices, repeated twice. A regular value order concentrates queens
    /// on some diagonals, which causes conflicts that are detected only deep in the tree.
    value_order: &'a [usize],
    /// The number of queens that attack each square.
    attack_counts: Vec<u8>,
    /// The number of safe squares in each row and in each column.
    safe_counts: [Vec<u32>; 2],
    queens: Vec<[usize; 2]>,
    /// The `(direction, index)` of the line that each level branches on.
    branch_lines: Vec<(usize, usize)>,
}

/// Runs a complete search over the completions of `residual`, for any task.
pub(super) fn search(residual: &ResidualBoard, context: &SearchContext<Vec<usize>>) -> SearchResult {
    let row_count = residual.rows.len();
    if row_count > MAX_ROWS {
        return Err(Stop::limit(format!(
            "{row_count} empty rows exceed the limit of {MAX_ROWS} for the complete search"
        )));
    }
    let mut column_indices = vec![None; residual.size];
    residual.columns.iter().zip(0..).for_each(|(&column, index)| column_indices[column] = Some(index));
    let value_order =
        (0..row_count).sorted_by_key(|&line| xxh3_64(&(line as u64).to_le_bytes())).collect_vec().repeat(2);
    let mut root = ForwardChecker {
        residual,
        column_indices: &column_indices,
        value_order: &value_order,
        attack_counts: vec![0; row_count * row_count],
        safe_counts: [ROW, COLUMN].map(|_| vec![row_count as u32; row_count]),
        queens: Vec::new(),
        branch_lines: Vec::new(),
    };
    for row in 0..row_count {
        context.limits.check()?;
        let is_attacked = |&column: &usize| !residual.is_safe(residual.rows[row], residual.columns[column]);
        (0..row_count).filter(is_attacked).for_each(|column| root.update_square::<true>(row, column));
    }
    root.branch_lines.push(root.select_branch_line());
    backtrack::search_tree(root, context)
}

impl ForwardChecker<'_> {
    fn row_count(&self) -> usize {
        self.residual.rows.len()
    }

    fn select_branch_line(&self) -> (usize, usize) {
        let minimum = self.safe_counts.each_ref().map(|safe_counts| safe_counts.iter().copied().min());
        let direction = if minimum[COLUMN] < minimum[ROW] { COLUMN } else { ROW };
        (
            direction,
            self.safe_counts[direction]
                .iter()
                .position(|&safe_counts| Some(safe_counts) == minimum[direction])
                .unwrap_or(0),
        )
    }

    fn get_square(&self, choice: usize) -> [usize; 2] {
        let (direction, line) = self.branch_lines[self.queens.len()];
        let cross_index = self.value_order[self.value_order[line] + choice];
        if direction == ROW { [line, cross_index] } else { [cross_index, line] }
    }

    fn to_board_square(&self, [row, column]: [usize; 2]) -> (usize, usize) {
        (self.residual.rows[row], self.residual.columns[column])
    }

    /// Adds or removes one attacker of a square.
    #[inline]
    fn update_square<const ADD: bool>(&mut self, row: usize, column: usize) {
        let index = row * self.row_count() + column;
        let attack_counts = &mut self.attack_counts[index];
        *attack_counts = if ADD { *attack_counts + 1 } else { *attack_counts - 1 };
        let changed = u32::from(*attack_counts == u8::from(ADD));
        for (safe_counts, line) in self.safe_counts.iter_mut().zip([row, column]) {
            safe_counts[line] = if ADD { safe_counts[line] - changed } else { safe_counts[line] + changed };
        }
    }

    /// Adds or removes the attacks of `queen` on its own row and on the rows without a queen.
    fn update_attacks<const ADD: bool>(&mut self, queen: [usize; 2]) {
        let (board_row, board_column) = self.to_board_square(queen);
        for line in 0..self.row_count() {
            self.update_square::<ADD>(queen[ROW], line);
            if self.safe_counts[ROW][line] < FILLED_OFFSET / 2 {
                self.update_square::<ADD>(line, queen[COLUMN]);
                let distance = self.residual.rows[line].abs_diff(board_row);
                for column in [board_column.wrapping_sub(distance), board_column + distance] {
                    if let Some(&Some(column)) = self.column_indices.get(column) {
                        self.update_square::<ADD>(line, column as usize);
                    }
                }
            }
        }
    }
}

impl Backtrack for ForwardChecker<'_> {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        let (direction, line) = self.branch_lines[self.queens.len()];
        if self.is_solution() || self.safe_counts[direction][line] == 0 { 0 } else { self.row_count() }
    }

    fn is_consistent(&self, choice: usize) -> bool {
        let [row, column] = self.get_square(choice);
        self.attack_counts[row * self.row_count() + column] == 0
    }

    fn apply(&mut self, choice: usize) {
        let queen = self.get_square(choice);
        self.safe_counts.iter_mut().zip(queen).for_each(|(safe_counts, line)| safe_counts[line] += FILLED_OFFSET);
        self.update_attacks::<true>(queen);
        self.queens.push(queen);
        self.branch_lines.push(self.select_branch_line());
    }

    fn undo(&mut self, choice: usize) {
        self.branch_lines.pop();
        self.queens.pop();
        let queen = self.get_square(choice);
        self.update_attacks::<false>(queen);
        self.safe_counts.iter_mut().zip(queen).for_each(|(safe_counts, line)| safe_counts[line] -= FILLED_OFFSET);
    }

    fn is_solution(&self) -> bool {
        self.queens.len() == self.row_count()
    }

    fn to_solution(&self) -> Vec<usize> {
        self.residual.build_solution(self.queens.iter().map(|&queen| self.to_board_square(queen)))
    }

    fn get_atom(&self, choice: usize) -> Atom {
        let (row, column) = self.to_board_square(self.get_square(choice));
        Queens::make_atom(row, column)
    }
}
