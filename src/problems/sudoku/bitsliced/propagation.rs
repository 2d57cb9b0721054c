//! Branchless constraint propagation and branching-cell selection, in all lanes at once.
//!
//! A sweep applies naked singles, hidden singles and locked candidates to each box. Boxes interact through *triads*,
//! the three cells that a box shares with a row or a column: a digit remains a candidate in a triad only if the other
//! two boxes of the band or stack can place it in the other two lines.

// Counted loops over small arrays unroll; the closures of iterators and `array::map` would not be
// inlined into the function that enables the vector instructions.
#![allow(clippy::needless_range_loop)]

use super::planes::{Plane, count_ones, full_adder, majority, select};

/// Whether each digit is a candidate, indexed by box, cell within the box and digit.
pub(super) type Candidates<P> = [[[P; 9]; 9]; 9];

/// Whether a digit is a candidate in each row and in each column of a box.
#[derive(Clone, Copy)]
pub(super) struct Triads<P> {
    rows: [P; 3],
    columns: [P; 3],
}

impl<P: Plane> Triads<P> {
    /// Computes the triads of a digit from its candidate bits in the nine cells of a box.
    #[inline(always)]
    pub(super) fn from_cells([a, b, c, d, e, f, g, h, i]: [P; 9]) -> Self {
        Self { rows: [a | b | c, d | e | f, g | h | i], columns: [a | d | g, b | e | h, c | f | i] }
    }
}

/// Lane masks with the result of propagation.
pub(super) struct PropagationResult<P> {
    /// A cell has no candidate, or a digit has no cell in some box.
    pub conflict: P,
    /// The last sweep changed a triad, so the fixpoint may not have been reached.
    pub changed: P,
}

/// Runs `sweep_count` sweeps. `triads`, indexed by box and digit, is scratch space.
///
/// A lane with no conflict and no cell with two candidates is solved: each box then contains each digit, and the last
/// box of each band and stack has been checked against the other two.
#[inline(always)]
pub(super) fn propagate<P: Plane>(
    zero: P,
    grid: &mut Candidates<P>,
    triads: &mut [[Triads<P>; 9]; 9],
    sweep_count: usize,
) -> PropagationResult<P> {
    for box_index in 0..9 {
        for digit in 0..9 {
            let mut positions = [zero; 9];
            for cell in 0..9 {
                positions[cell] = grid[box_index][cell][digit];
            }
            triads[box_index][digit] = Triads::from_cells(positions);
        }
    }
    let mut result = PropagationResult { conflict: zero, changed: zero };
    for _ in 0..sweep_count {
        result.changed = zero;
        for box_index in 0..9 {
            propagate_box(zero, box_index, &mut grid[box_index], triads, &mut result);
        }
    }
    result
}

/// Returns the lines available to a digit if each of the two other boxes, with triads `a` and `b`, uses a different
/// one.
#[inline(always)]
fn get_available_lines<P: Plane>(a: &[P; 3], b: &[P; 3]) -> [P; 3] {
    [(a[1] & b[2]) | (a[2] & b[1]), (a[0] & b[2]) | (a[2] & b[0]), (a[0] & b[1]) | (a[1] & b[0])]
}

/// Removes from one box the candidates that its band, its stack and its own singles exclude.
#[inline(always)]
fn propagate_box<P: Plane>(
    zero: P,
    box_index: usize,
    cells: &mut [[P; 9]; 9],
    triads: &mut [[Triads<P>; 9]; 9],
    result: &mut PropagationResult<P>,
) {
    let band_boxes =
        [&triads[box_index / 3 * 3 + (box_index + 1) % 3], &triads[box_index / 3 * 3 + (box_index + 2) % 3]];
    let stack_boxes = [&triads[(box_index + 3) % 9], &triads[(box_index + 6) % 9]];

    // Hidden singles: a digit with one candidate cell is assigned to that cell.
    let (mut is_hidden_single, mut has_hidden_single) = ([zero; 9], [zero; 9]);
    for digit in 0..9 {
        let rows = get_available_lines(&band_boxes[0][digit].rows, &band_boxes[1][digit].rows);
        let columns = get_available_lines(&stack_boxes[0][digit].columns, &stack_boxes[1][digit].columns);
        let mut positions = [zero; 9];
        for cell in 0..9 {
            positions[cell] = cells[cell][digit] & rows[cell / 3] & columns[cell % 3] & !has_hidden_single[cell];
            cells[cell][digit] = positions[cell];
        }
        let lines = Triads::from_cells(positions);
        is_hidden_single[digit] = !(majority(lines.rows) | majority(lines.columns));
        for cell in 0..9 {
            has_hidden_single[cell] |= positions[cell] & is_hidden_single[digit];
        }
    }

    // Naked singles: the only candidate of a cell is removed from the later cells.
    let (mut has_multiple, mut is_assigned) = ([zero; 9], [zero; 9]);
    for cell in 0..9 {
        let mut digits = cells[cell];
        let (mut at_least_one, mut at_least_two) = (zero, zero);
        for digit in 0..9 {
            digits[digit] &= (!has_hidden_single[cell] | is_hidden_single[digit]) & !is_assigned[digit];
            at_least_two |= at_least_one & digits[digit];
            at_least_one |= digits[digit];
        }
        for digit in 0..9 {
            is_assigned[digit] |= digits[digit] & !at_least_two;
        }
        (cells[cell], has_multiple[cell]) = (digits, at_least_two);
        result.conflict |= !at_least_one;
    }

    // Remove the assigned digits from the earlier cells too, and update the triads for the other boxes.
    for digit in 0..9 {
        let mut positions = [zero; 9];
        for cell in 0..9 {
            positions[cell] = cells[cell][digit] & !(has_multiple[cell] & is_assigned[digit]);
            cells[cell][digit] = positions[cell];
        }
        let (new, old) = (Triads::from_cells(positions), &mut triads[box_index][digit]);
        result.conflict |= !(new.rows[0] | new.rows[1] | new.rows[2]);
        for line in 0..3 {
            result.changed |= (new.rows[line] ^ old.rows[line]) | (new.columns[line] ^ old.columns[line]);
        }
        *old = new;
    }
}

/// The number of bits in a cell index.
pub(super) const CELL_BITS: usize = 7;

/// Returns the mask of the lanes with an unsolved cell, and the index `9 * box + cell` of the branching cell.
///
/// That is a cell with the fewest candidates, with ties broken by the most unsolved cells in its row and column. The
/// tie-break saves a third of the decisions on the hardest benchmark sets.
#[inline(always)]
pub(super) fn select_branch_cell<P: Plane>(zero: P, grid: &Candidates<P>) -> (P, [P; CELL_BITS]) {
    let (mut open_by_row, mut open_by_column) = ([[zero; 9]; 9], [[zero; 9]; 9]);
    for box_index in 0..9 {
        for cell in 0..9 {
            let (row, column) = super::get_coordinates(box_index, cell);
            let [_, twos, fours, eights] = count_ones(grid[box_index][cell]);
            open_by_row[row][column] = twos | fours | eights;
            open_by_column[column][row] = twos | fours | eights;
        }
    }
    let (mut row_counts, mut column_counts) = ([[zero; 4]; 9], [[zero; 4]; 9]);
    for line in 0..9 {
        (row_counts[line], column_counts[line]) = (count_ones(open_by_row[line]), count_ones(open_by_column[line]));
    }

    // Score bits, least significant first: five for unsolved neighbors, four for the complemented candidate count, one
    // for unsolved.
    let (mut best_score, mut best_index) = ([zero; 10], [zero; CELL_BITS]);
    let constant = [zero, !zero];
    for box_index in 0..9 {
        for cell in 0..9 {
            let (row, column) = super::get_coordinates(box_index, cell);
            let candidates = count_ones(grid[box_index][cell]);
            let mut score = [zero; 10];
            for bit in 0..4 {
                (score[bit], score[bit + 1]) =
                    full_adder([row_counts[row][bit], column_counts[column][bit], score[bit]]);
                score[5 + bit] = !candidates[bit];
            }
            score[9] = open_by_row[row][column];
            let mut is_better = zero;
            for bit in 0..10 {
                is_better = majority([score[bit], !best_score[bit], is_better]);
            }
            for bit in 0..10 {
                best_score[bit] = select(is_better, score[bit], best_score[bit]);
            }
            for bit in 0..CELL_BITS {
                best_index[bit] = select(is_better, constant[(9 * box_index + cell) >> bit & 1], best_index[bit]);
            }
        }
    }
    (best_score[9], best_index)
}
