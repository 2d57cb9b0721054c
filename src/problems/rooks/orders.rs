//! Enumeration of permutations in lexicographic or swap order, by a cursor and by backtracking.

use super::Rooks;
use crate::formula::Atom;
use crate::search::backtrack::Backtrack;
use crate::search::stream::Cursor;

pub(super) struct Permutation {
    columns: Vec<usize>,
    /// In swap order, the index with which each index is currently swapped. `None` in lexicographic order.
    swap_targets: Option<Vec<usize>>,
}

impl Permutation {
    pub(super) fn new_identity(rooks: Rooks) -> Self {
        let columns: Vec<usize> = (0..rooks.size).collect();
        Self { swap_targets: rooks.swap_order.then(|| columns.clone()), columns }
    }
}

impl Cursor for Permutation {
    fn current(&self) -> &Vec<usize> {
        &self.columns
    }

    fn advance(&mut self) -> bool {
        let columns = &mut self.columns[..];
        let Some(swap_targets) = &mut self.swap_targets else { return next_lexicographic(columns) };
        swap_targets.iter_mut().enumerate().rev().any(|(position, target)| {
            columns.swap(position, *target);
            *target = if *target + 1 < columns.len() { *target + 1 } else { position };
            columns.swap(position, *target);
            *target != position
        })
    }
}

/// Knuth's Algorithm L (TAOCP 7.2.1.2).
fn next_lexicographic(columns: &mut [usize]) -> bool {
    let Some(pivot) = columns.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    let successor_index = columns.iter().rposition(|&column| column > columns[pivot]).unwrap_or(pivot);
    columns.swap(pivot, successor_index);
    columns[pivot + 1..].reverse();
    true
}

/// The columns of the first `depth` rows, followed by the free columns. A choice is an index among the free columns.
#[derive(Clone)]
pub(super) struct PartialPermutation {
    swap_order: bool,
    columns: Vec<usize>,
    depth: usize,
}

impl PartialPermutation {
    pub(super) fn new(rooks: Rooks) -> Self {
        Self { swap_order: rooks.swap_order, columns: (0..rooks.size).collect(), depth: 0 }
    }
}

impl Backtrack for PartialPermutation {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        self.columns.len() - self.depth
    }

    fn apply(&mut self, choice: usize) {
        let free_columns = &mut self.columns[self.depth..=self.depth + choice];
        // Rotating keeps the free columns sorted, which makes the order lexicographic.
        if self.swap_order {
            free_columns.swap(0, choice)
        } else {
            free_columns.rotate_right(1)
        }
        self.depth += 1;
    }

    fn undo(&mut self, choice: usize) {
        self.depth -= 1;
        let free_columns = &mut self.columns[self.depth..=self.depth + choice];
        if self.swap_order { free_columns.swap(0, choice) } else { free_columns.rotate_left(1) }
    }

    fn is_solution(&self) -> bool {
        self.choice_count() == 0
    }

    fn to_solution(&self) -> Vec<usize> {
        self.columns.clone()
    }

    fn get_atom(&self, choice: usize) -> Atom {
        Rooks::make_atom(self.depth, self.columns[self.depth + choice])
    }
}
