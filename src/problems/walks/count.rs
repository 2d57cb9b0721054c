//! Counts walks on a small occupancy grid, modulo the eight symmetries of the lattice.
//!
//! Every walk except the four straight ones is a rotation or reflection of one that starts east and first turns north.
//! The last two steps are counted from the free neighbors, without recursion.

use reductio_encodings::problems::walks::Point;

use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided, return_unless_exhausted};

/// Maximum number of steps that fit the grid. Counting that many would take centuries.
pub(super) const MAX_STEPS: usize = 62;
const GRID_SIDE: usize = 128;
const CELL_COUNT: usize = GRID_SIDE * GRID_SIDE;
const ORIGIN: usize = CELL_COUNT / 2 + GRID_SIDE / 2;
/// East, north, west and south, modulo the number of cells.
const MOVES: [usize; 4] = [1, GRID_SIDE, CELL_COUNT - 1, CELL_COUNT - GRID_SIDE];
/// A subtree of this depth takes about a millisecond, and is counted without polling the limits.
const UNPOLLED_STEPS: usize = 13;

/// Counts the walks of `step_count` steps, which is at most [`MAX_STEPS`].
pub(super) fn count_walks(step_count: usize, context: &SearchContext<Vec<Point>>) -> SearchResult {
    // Only the first shard counts the straight walks.
    return_if_decided!(context.report_count(if step_count == 0 { 1u32 } else { 4 }));
    let prefixes = build_prefixes(step_count, context.target_partition_count());
    context.run_partitioned(prefixes.len(), |context, queue| {
        let mut grid = FreeCells([1; CELL_COUNT]);
        while let Some(partition) = queue.take()? {
            let prefix = &prefixes[partition];
            prefix.iter().for_each(|&cell| grid.0[cell] = 0);
            let remaining_steps = step_count + 1 - prefix.len();
            return_unless_exhausted!(grid.report_subtree(prefix[prefix.len() - 1], remaining_steps, context));
            prefix.iter().for_each(|&cell| grid.0[cell] = 1);
        }
        Ok(SearchStatus::Exhausted)
    })
}

fn get_neighbors(cell: usize) -> [usize; 4] {
    MOVES.map(|offset| (cell + offset) % CELL_COUNT)
}

/// Prefixes that partition the walks which start east and first turn north: about `target_count`, if so many exist.
fn build_prefixes(step_count: usize, target_count: usize) -> Vec<Vec<usize>> {
    let build_first_turn = |straight_length: usize| {
        (ORIGIN..=ORIGIN + straight_length).chain([ORIGIN + straight_length + GRID_SIDE]).collect()
    };
    let mut prefixes: Vec<Vec<usize>> = (1..step_count).map(build_first_turn).collect();
    for len in 1..=step_count {
        if prefixes.len() >= target_count {
            break;
        }
        let shortest: Vec<_> = prefixes.extract_if(.., |prefix| prefix.len() == len).collect();
        for prefix in shortest {
            let extensions = get_neighbors(prefix[len - 1]).into_iter().filter(|cell| !prefix.contains(cell));
            prefixes.extend(extensions.map(|cell| [&prefix[..], &[cell]].concat()));
        }
    }
    prefixes
}

/// 1 for each unvisited cell, else 0.
struct FreeCells([u8; CELL_COUNT]);

impl FreeCells {
    /// Reports eight times the number of continuations of `remaining_steps` steps from `cell`.
    fn report_subtree(
        &mut self,
        cell: usize,
        remaining_steps: usize,
        context: &SearchContext<Vec<Point>>,
    ) -> SearchResult {
        if remaining_steps <= context.threshold(UNPOLLED_STEPS) {
            context.limits.check()?;
            return context.report_count(8 * self.count_subtree(cell, remaining_steps)).map(SearchStatus::or_exhausted);
        }
        for next in get_neighbors(cell) {
            if std::mem::take(&mut self.0[next]) == 1 {
                return_unless_exhausted!(self.report_subtree(next, remaining_steps - 1, context));
                self.0[next] = 1;
            }
        }
        Ok(SearchStatus::Exhausted)
    }

    fn count_subtree(&mut self, cell: usize, remaining_steps: usize) -> u64 {
        let count_free_neighbors = |cell: usize| get_neighbors(cell).iter().map(|&next| self.0[next]).sum::<u8>();
        match remaining_steps {
            0 => 1,
            2 => get_neighbors(cell).iter().map(|&next| u64::from(self.0[next] * count_free_neighbors(next))).sum(),
            _ => {
                let mut walk_count = 0;
                for next in get_neighbors(cell) {
                    if std::mem::take(&mut self.0[next]) == 1 {
                        walk_count += self.count_subtree(next, remaining_steps - 1);
                        self.0[next] = 1;
                    }
                }
                walk_count
            }
        }
    }
}
