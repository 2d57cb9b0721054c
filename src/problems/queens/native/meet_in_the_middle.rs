//! Meet-in-the-middle counting, after the idea of Evgeny Kluev's N-Queens-Count-Sol.
//!
//! Fix the set of rows whose queen is in the west half. The two halves then interact only through diagonals, so a
//! placement in one half reduces to a set of diagonals, and the solutions are the disjoint pairs. Each half is joined
//! in the same way from a north and a south quadrant.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::disjoint_pairs::{InstructionSet, PairCounter, SetList};
use super::residual_board::ResidualBoard;
use crate::Stop;
use crate::bits::iterate_set_bits;
use crate::limits::LimitPoller;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided, return_unless_exhausted};

/// Maximum number of free rows. Above it, the diagonals of a quadrant may not fit a word, and the placements of one
/// half take gigabytes.
pub(super) const MAX_ROWS: usize = 26;
/// Tile sizes: the number of north row sets, and of south row sets, per partition. Larger tiles recompute fewer
/// quadrants, so a smaller size is used only to obtain enough partitions.
const TILE_SIZES: [usize; 3] = [8, 4, 2];
/// Fraction of the target partition count that suffices, because tiles are more uniform than backtracking subtrees.
const MIN_PARTITION_RATIO: f64 = 0.125;

/// A counting problem, reduced by symmetry to a weighted sum over boards.
pub(super) struct MeetInTheMiddle {
    boards: Vec<SplitBoard>,
}

/// One partition of the count. Its quadrants are computed once and reused for every pair from `north` and `south`.
struct Tile {
    board: usize,
    north: Vec<u32>,
    south: Vec<u32>,
}

impl MeetInTheMiddle {
    /// Returns `None` if the board is too large for this algorithm.
    pub(super) fn new(residual: &ResidualBoard) -> Option<Self> {
        let size = residual.size;
        if residual.rows.len() > MAX_ROWS {
            return None;
        }
        let middle = size / 2;
        let boards = if !residual.placed.is_empty() {
            vec![SplitBoard::new(residual, 1, false, false)?]
        } else if size.is_multiple_of(2) {
            vec![SplitBoard::new(residual, 1, true, true)?]
        } else {
            // Placing the middle column's queen first leaves halves of equal width and preserves the reflections.
            let build_board = |row| {
                let multiplicity = if row == middle { 1 } else { 2 };
                SplitBoard::new(&ResidualBoard::new(size, &[(row, middle)]).ok()?, multiplicity, row == middle, true)
            };
            (0..=middle).map(build_board).collect::<Option<_>>()?
        };
        Some(Self { boards })
    }

    /// Splits the count into independent tiles. The result is the same on every machine.
    fn build_tiles(&self, target_count: usize) -> Vec<Tile> {
        let mut tiles = Vec::new();
        for tile_size in TILE_SIZES {
            tiles =
                self.boards.iter().enumerate().flat_map(|(index, board)| board.build_tiles(index, tile_size)).collect();
            if tiles.len() as f64 >= MIN_PARTITION_RATIO * target_count as f64 {
                break;
            }
        }
        tiles
    }

    /// Counts all solutions, on all threads of `context`.
    pub(super) fn count_solutions(
        &self,
        instruction_set: InstructionSet,
        context: &SearchContext<Vec<usize>>,
    ) -> SearchResult {
        let tiles = self.build_tiles(context.target_partition_count());
        context.run_partitioned(tiles.len(), |context, queue| {
            let mut buffers = (PairCounter::new(), Default::default());
            while let Some(index) = queue.take()? {
                return_unless_exhausted!(self.count_tile(&tiles[index], instruction_set, &mut buffers, context));
            }
            Ok(SearchStatus::Exhausted)
        })
    }

    /// Adds the weighted number of solutions in `tile` to the count.
    fn count_tile(
        &self,
        tile: &Tile,
        instruction_set: InstructionSet,
        (counter, halves): &mut (PairCounter, [SetList; 2]),
        context: &SearchContext<Vec<usize>>,
    ) -> SearchResult {
        let (board, poller) = (&self.boards[tile.board], &mut context.limits.new_poller());
        let enumerate_quadrants = |side: usize, west_rows: u32, poller: &mut LimitPoller| -> Result<_, Stop> {
            let ([west, east], east_rows) = (&board.quadrants[side], board.get_row_mask(side) ^ west_rows);
            let mut placements = |quadrant: &Quadrant, rows| {
                quadrant.enumerate_placements(rows, board.shared_count, instruction_set, poller)
            };
            Ok([placements(west, west_rows)?, placements(east, east_rows)?])
        };
        let south_sets: Vec<_> =
            tile.south.iter().map(|&rows| enumerate_quadrants(SOUTH, rows, poller)).try_collect()?;
        for &north_rows in &tile.north {
            let north = enumerate_quadrants(NORTH, north_rows, poller)?;
            for (&south_rows, south) in tile.south.iter().zip(&south_sets) {
                let weight = board.get_weight(north_rows, south_rows);
                if weight == 0 {
                    continue;
                }
                for ((half, north), south) in halves.iter_mut().zip(&north).zip(south) {
                    half.clear();
                    // Complementing reverses the order of the column sets.
                    for (north, south) in north.groups().zip(south.groups().rev()) {
                        poller.advance(north.len() as u64)?;
                        half.join(instruction_set, north, south);
                    }
                }
                let [west, east] = &*halves;
                let pair_count = counter.count_pairs(
                    instruction_set,
                    board.shared_count,
                    west.as_slice(),
                    east.as_slice(),
                    poller,
                )?;
                return_if_decided!(context.report_count(weight * pair_count));
            }
        }
        Ok(SearchStatus::Exhausted)
    }
}

const NORTH: usize = 0;
const SOUTH: usize = 1;

/// The free squares of a board, split into four quadrants.
struct SplitBoard {
    /// Indexed by north or south, then by west or east.
    quadrants: [[Quadrant; 2]; 2],
    /// The number of diagonals that cross more than one quadrant. They have the lowest bit indices.
    shared_count: usize,
    /// The number of solutions of the original instance that each solution of this board represents.
    multiplicity: u64,
    /// Whether the board is symmetric under top-bottom reflection, and under left-right reflection.
    is_row_symmetric: bool,
    is_column_symmetric: bool,
}

impl SplitBoard {
    fn new(
        residual: &ResidualBoard,
        multiplicity: u64,
        is_row_symmetric: bool,
        is_column_symmetric: bool,
    ) -> Option<Self> {
        let (north, south) = residual.rows.split_at(residual.rows.len() / 2);
        let (west, east) = residual.columns.split_at(residual.columns.len() / 2);
        // Rows are indexed from the edge inward, so that reflection swaps the two row sets.
        let rows = [north.to_vec(), south.iter().rev().copied().collect()];
        let columns = [west, east];

        let mut squares = BTreeMap::<usize, [[usize; 2]; 2]>::new();
        for (side, half) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            for &row in &rows[side] {
                for &column in columns[half].iter().filter(|&&column| residual.is_safe(row, column)) {
                    for diagonal in residual.get_diagonals(row, column) {
                        squares.entry(diagonal).or_default()[side][half] += 1;
                    }
                }
            }
        }
        let (mut shared, local): (Vec<_>, Vec<_>) = squares
            .into_iter()
            .partition(|(_, squares)| squares.as_flattened().iter().filter(|&&count| count > 0).count() > 1);
        // Order the diagonals by how often the two halves conflict on them, most often first.
        shared.sort_by_key(|(_, [north, south])| Reverse((north[0] + south[0]) * (north[1] + south[1])));

        let quadrant = |side: usize, half: usize| {
            let local = local.iter().filter(|(_, squares)| squares[side][half] > 1);
            let diagonals: Vec<usize> = shared.iter().chain(local).map(|&(diagonal, _)| diagonal).collect();
            (diagonals.len() < 64).then(|| Quadrant::new(residual, &rows[side], columns[half], &diagonals))
        };
        let quadrants = [[quadrant(0, 0)?, quadrant(0, 1)?], [quadrant(1, 0)?, quadrant(1, 1)?]];
        Some(Self { quadrants, shared_count: shared.len(), multiplicity, is_row_symmetric, is_column_symmetric })
    }

    fn get_row_mask(&self, side: usize) -> u32 {
        (1 << self.quadrants[side][0].squares.len()) - 1
    }

    /// Returns the number of solutions that one with these west rows represents: 0 unless it is the canonical
    /// reflection.
    fn get_weight(&self, north: u32, south: u32) -> u64 {
        let original = (north, south);
        let (east_north, east_south) = (self.get_row_mask(NORTH) ^ north, self.get_row_mask(SOUTH) ^ south);
        let images = [
            Some(original),
            self.is_row_symmetric.then_some((south, north)),
            self.is_column_symmetric.then_some((east_north, east_south)),
            (self.is_row_symmetric && self.is_column_symmetric).then_some((east_south, east_north)),
        ];
        let images = || images.into_iter().flatten();
        let rank = |(north, south): (u32, u32)| (north.count_ones(), north, south);
        if images().any(|image| rank(image) < rank(original)) {
            return 0;
        }
        self.multiplicity * (images().count() / images().filter(|&image| image == original).count()) as u64
    }

    fn build_tiles(&self, board: usize, tile_size: usize) -> Vec<Tile> {
        let west_columns = self.quadrants[NORTH][0].columns as u32;
        let mut tiles = Vec::new();
        for north_count in 0..=west_columns {
            let north_sets: Vec<_> = iterate_subsets(self.get_row_mask(NORTH), north_count).collect();
            let south_sets: Vec<_> = iterate_subsets(self.get_row_mask(SOUTH), west_columns - north_count).collect();
            for north in north_sets.chunks(tile_size) {
                for south in south_sets.chunks(tile_size) {
                    if north.iter().any(|&north| south.iter().any(|&south| self.get_weight(north, south) > 0)) {
                        tiles.push(Tile { board, north: north.to_vec(), south: south.to_vec() });
                    }
                }
            }
        }
        tiles
    }
}

/// Returns the subsets of the low-bit mask `all` that have `size` members, in ascending order.
fn iterate_subsets(all: u32, size: u32) -> impl Iterator<Item = u32> {
    (0..=all).filter(move |set| set.count_ones() == size)
}

struct Quadrant {
    columns: usize,
    /// By row and column: the diagonal mask of each safe square.
    squares: Vec<Vec<Option<u64>>>,
}

/// The placements in a quadrant, grouped by their column set, in ascending order of that set.
#[derive(Default)]
struct Placements {
    diagonals: SetList,
    offsets: Vec<usize>,
}

impl Placements {
    fn groups(&self) -> impl DoubleEndedIterator<Item = &[u64]> {
        self.offsets.windows(2).map(|offsets| &self.diagonals.as_slice()[offsets[0]..offsets[1]])
    }
}

impl Quadrant {
    fn new(residual: &ResidualBoard, rows: &[usize], columns: &[usize], diagonals: &[usize]) -> Self {
        let square = |row, column| {
            let indices = residual
                .get_diagonals(row, column)
                .map(|original| diagonals.iter().position(|&other| other == original));
            residual.is_safe(row, column).then(|| indices.iter().flatten().map(|index| 1 << index).sum())
        };
        let squares = rows.iter().map(|&row| columns.iter().map(|&column| square(row, column)).collect()).collect();
        Self { columns: columns.len(), squares }
    }

    /// Returns every placement of one queen in each of `rows`, as its set of occupied shared diagonals.
    fn enumerate_placements(
        &self,
        rows: u32,
        shared_count: usize,
        instruction_set: InstructionSet,
        poller: &mut LimitPoller,
    ) -> Result<Placements, Stop> {
        let all_columns = (1 << self.columns) - 1;
        let mut current = Placements { diagonals: SetList::default(), offsets: vec![0, 1] };
        current.diagonals.join(instruction_set, &[0], &[0]);
        let mut next = Placements::default();
        let mut group_of = vec![0; 1 << self.columns];
        for (placed_count, row) in iterate_set_bits(rows.into()).enumerate() {
            poller.advance(current.diagonals.as_slice().len() as u64)?;
            next.diagonals.clear();
            next.offsets = vec![0];
            for (group, columns) in iterate_subsets(all_columns, placed_count as u32 + 1).enumerate() {
                group_of[columns as usize] = group;
                for column in iterate_set_bits(columns.into()) {
                    let Some(square) = self.squares[row][column] else { continue };
                    let previous = group_of[columns as usize ^ (1 << column)];
                    let previous =
                        &current.diagonals.as_slice()[current.offsets[previous]..current.offsets[previous + 1]];
                    next.diagonals.join(instruction_set, &[square], previous);
                }
                next.offsets.push(next.diagonals.as_slice().len());
            }
            std::mem::swap(&mut current, &mut next);
        }
        current.diagonals.intersect((1 << shared_count) - 1);
        Ok(current)
    }
}
