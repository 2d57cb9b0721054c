//! Min-conflicts local search on permutations, after Sosič and Gu.
//!
//! The queens always form a permutation, so conflicts occur only on diagonals. A randomized greedy placement leaves few
//! attacked queens, which then swap columns with other queens.

use std::collections::BTreeSet;

use rand::{Rng, RngExt};

use super::residual_board::ResidualBoard;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus};
use crate::{Limits, Stop};

/// Maximum number of random columns tried for each initial placement. An empty board needs three on average.
const MAX_PLACEMENT_ATTEMPTS: usize = 128;
/// A swap that adds one conflict is accepted with probability `1 / UPHILL_ODDS`. A lower probability stalls on small
/// boards, and a higher one prevents convergence on densely pre-placed boards.
const UPHILL_ODDS: u32 = 3000;
/// Maximum number of attempted swaps per free row: about half a millisecond.
const MAX_SWAPS_PER_ROW: u64 = 20_000;

struct PermutationBoard<'a> {
    residual: &'a ResidualBoard,
    /// The column of each free row.
    columns: Vec<usize>,
    /// The number of queens on each diagonal.
    queen_counts: Vec<u32>,
}

impl PermutationBoard<'_> {
    fn get_diagonals(&self, queen: usize) -> [usize; 2] {
        self.residual.get_diagonals(self.residual.rows[queen], self.columns[queen])
    }

    /// Returns the number of queens on the two diagonals of `queen`, which counts twice itself while on the board.
    fn count_diagonal_queens(&self, queen: usize) -> u32 {
        self.get_diagonals(queen).iter().map(|&diagonal| self.queen_counts[diagonal]).sum()
    }

    fn is_attacked(&self, queen: usize) -> bool {
        self.count_diagonal_queens(queen) > 2
    }

    /// Adds `queen` to the board and returns the number of conflicts added.
    fn add_queen(&mut self, queen: usize) -> u32 {
        let conflicts = self.count_diagonal_queens(queen);
        self.get_diagonals(queen).iter().for_each(|&diagonal| self.queen_counts[diagonal] += 1);
        conflicts
    }

    /// Removes `queen` from the board and returns the number of conflicts removed.
    fn remove_queen(&mut self, queen: usize) -> u32 {
        self.get_diagonals(queen).iter().for_each(|&diagonal| self.queen_counts[diagonal] -= 1);
        self.count_diagonal_queens(queen)
    }

    /// Swaps the columns of queens `a` and `b`, and returns the net increase in conflicts, or 0.
    fn swap_queens(&mut self, a: usize, b: usize) -> u32 {
        let removed = self.remove_queen(a) + self.remove_queen(b);
        self.columns.swap(a, b);
        (self.add_queen(a) + self.add_queen(b)).saturating_sub(removed)
    }
}

/// Reports either `solution_count` distinct solutions or none. `residual` must have at least two free rows.
pub(super) fn search(
    residual: &ResidualBoard,
    solution_count: u64,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    context.limits.check_memory(solution_count.saturating_mul(8 * residual.size as u64), "the local search")?;
    let (rng, mut solutions) = (&mut context.new_rng(0), BTreeSet::new());
    let max_swaps = context.threshold(MAX_SWAPS_PER_ROW) * residual.rows.len() as u64;
    while (solutions.len() as u64) < solution_count {
        // A duplicate suggests that there are few solutions, which the complete search should enumerate.
        if !find_solution(residual, max_swaps, rng, &context.limits)?.is_some_and(|solution| solutions.insert(solution))
        {
            return Ok(SearchStatus::Incomplete);
        }
    }
    context.report_solutions(&Vec::from_iter(solutions))
}

/// Returns a solution, or `None` if conflicts remain after `max_swaps` attempted swaps.
fn find_solution(
    residual: &ResidualBoard,
    max_swaps: u64,
    rng: &mut impl Rng,
    limits: &Limits,
) -> Result<Option<Vec<usize>>, Stop> {
    let queen_counts = residual.is_occupied.iter().map(|&is_occupied| is_occupied.into()).collect();
    let mut board = PermutationBoard { residual, columns: residual.columns.clone(), queen_counts };
    let (mut poller, row_count) = (limits.new_poller(), residual.rows.len());

    // Invariant: of every two conflicting queens, at least one is in `candidates`.
    let mut candidates = Vec::new();
    for queen in 0..row_count {
        poller.tick()?;
        for _ in 0..MAX_PLACEMENT_ATTEMPTS {
            board.columns.swap(queen, rng.random_range(queen..row_count));
            if board.count_diagonal_queens(queen) == 0 {
                break;
            }
        }
        if board.add_queen(queen) > 0 {
            candidates.push(queen);
        }
    }
    let mut is_candidate = vec![false; row_count];
    candidates.iter().for_each(|&queen| is_candidate[queen] = true);

    for _ in 0..max_swaps {
        poller.tick()?;
        if candidates.is_empty() {
            return Ok(Some(residual.build_solution(residual.rows.iter().copied().zip(board.columns))));
        }
        let index = rng.random_range(0..candidates.len());
        let queen = candidates[index];
        if !board.is_attacked(queen) {
            is_candidate[candidates.swap_remove(index)] = false;
            continue;
        }
        let other = (queen + rng.random_range(1..row_count)) % row_count;
        if !is_acceptable(board.swap_queens(queen, other), rng) {
            board.swap_queens(queen, other);
        } else if !std::mem::replace(&mut is_candidate[other], true) {
            candidates.push(other);
        }
    }
    Ok(None)
}

fn is_acceptable(added_conflicts: u32, rng: &mut impl Rng) -> bool {
    added_conflicts == 0 || (added_conflicts == 1 && rng.random_ratio(1, UPHILL_ODDS))
}
