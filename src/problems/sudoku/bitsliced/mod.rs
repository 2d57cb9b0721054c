//! The bit-sliced 9×9 solver: hundreds of depth-first searches in lockstep, one in each bit (lane) of a SIMD vector.
//!
//! Each lane has a grid and its own stack. A round transposes the grids into bit planes, propagates and selects a
//! branching cell in all of them at once, and transposes back. Each lane then branches, backtracks or loads the next
//! puzzle. When no puzzle is pending, idle lanes take branches from the busy ones, so that a single large search also
//! fills the vector.

mod node;
mod planes;
mod propagation;

use fearless_simd::{Level, Simd, SimdBase, dispatch};
use reductio_encodings::Stop;

use crate::bits::iterate_set_bits;
pub(super) use node::Node;
use node::{CANDIDATE_BITS, WORD_COUNT};
use propagation::{CELL_BITS, Triads};

/// Propagation sweeps per round. Four reach the fixpoint in 90% of the lanes; the others continue in the next round.
const SWEEPS_PER_ROUND: usize = 4;

/// Returns the grid row and column of cell `cell` of box `box_index`.
const fn get_coordinates(box_index: usize, cell: usize) -> (usize, usize) {
    (box_index / 3 * 3 + cell / 3, box_index % 3 * 3 + cell % 3)
}

/// Receives the results of a search.
pub(super) trait SolutionVisitor {
    /// Receives a solution of the puzzle with index `puzzle`. Returns whether to continue searching that puzzle.
    fn visit_solution(&mut self, puzzle: usize, solution: &Node) -> bool;

    /// Called every few microseconds, and after the last solution. Returns whether to continue the search.
    fn end_round(&mut self) -> Result<bool, Stop>;
}

/// Searches each puzzle, given as 81 values, until it is exhausted or `visitor` stops it.
///
/// A puzzle is abandoned after `max_conflicts` conflicts without a solution. Returns the indices of those puzzles.
pub(super) fn search(
    level: Level,
    puzzles: &[&[u8]],
    max_conflicts: u64,
    visitor: &mut dyn SolutionVisitor,
) -> Result<Vec<usize>, Stop> {
    dispatch!(level, simd => LaneSolver::new(simd, puzzles.len(), max_conflicts).run(puzzles, visitor))
}

/// The state of the search of one puzzle.
#[derive(Clone, Copy)]
struct PuzzleState {
    /// The number of further conflicts after which the puzzle is abandoned.
    conflicts_left: u64,
    is_finished: bool,
}

struct LaneSolver<S: Simd> {
    simd: S,
    /// Between rounds, word `w` of lane `64 * e + k` is element `e` of `words[w][k]`.
    words: Vec<[S::u64s; 64]>,
    triads: Box<[[Triads<S::u64s>; 9]; 9]>,
    /// The mask of the lanes that hold a grid.
    busy_mask: S::u64s,
    idle_lanes: Vec<usize>,
    puzzle_by_lane: Vec<usize>,
    stacks: Vec<Vec<Node>>,
    states: Vec<PuzzleState>,
}

/// Lane masks that classify the busy lanes after a round. A lane in none of them has not reached its fixpoint.
struct RoundResult<P> {
    conflict: P,
    solved: P,
    needs_branch: P,
}

impl<S: Simd> LaneSolver<S> {
    const LANE_COUNT: usize = 64 * S::u64s::LEN;

    #[inline(always)]
    fn new(simd: S, puzzles: usize, max_conflicts: u64) -> Self {
        let zero = S::u64s::splat(simd, 0);
        Self {
            simd,
            words: vec![[zero; 64]; WORD_COUNT],
            triads: Box::new([[Triads::from_cells([zero; 9]); 9]; 9]),
            busy_mask: zero,
            idle_lanes: (0..Self::LANE_COUNT).rev().collect(),
            puzzle_by_lane: vec![0; Self::LANE_COUNT],
            stacks: vec![Vec::new(); Self::LANE_COUNT],
            states: vec![PuzzleState { conflicts_left: max_conflicts, is_finished: false }; puzzles],
        }
    }

    #[inline(always)]
    fn run(&mut self, puzzles: &[&[u8]], visitor: &mut dyn SolutionVisitor) -> Result<Vec<usize>, Stop> {
        let mut pending = puzzles.iter().enumerate();
        let mut abandoned = Vec::new();
        loop {
            while !self.idle_lanes.is_empty()
                && let Some((puzzle, givens)) = pending.next()
            {
                self.start_lane(puzzle, &Node::from_givens(givens));
            }
            if self.idle_lanes.len() == Self::LANE_COUNT {
                return Ok(abandoned);
            }
            let RoundResult { conflict, solved, needs_branch } = self.run_round();
            for lane in iterate_lanes(solved.as_slice()) {
                let puzzle = self.puzzle_by_lane[lane];
                if !self.states[puzzle].is_finished {
                    let is_finished = !visitor.visit_solution(puzzle, &self.get_node(lane));
                    self.states[puzzle] = PuzzleState { conflicts_left: u64::MAX, is_finished };
                }
                self.backtrack_lane(lane);
            }
            for lane in iterate_lanes(conflict.as_slice()) {
                let states = &mut self.states[self.puzzle_by_lane[lane]];
                states.conflicts_left = states.conflicts_left.saturating_sub(1);
                if states.conflicts_left == 0 && !states.is_finished {
                    states.is_finished = true;
                    abandoned.push(self.puzzle_by_lane[lane]);
                }
                self.backtrack_lane(lane);
            }
            for lane in iterate_lanes(needs_branch.as_slice()) {
                self.branch_lane(lane, pending.len() == 0);
            }
            if !visitor.end_round()? {
                return Ok(abandoned);
            }
        }
    }

    #[inline(always)]
    fn run_round(&mut self) -> RoundResult<S::u64s> {
        let zero = S::u64s::splat(self.simd, 0);
        self.transpose();
        let (candidates, branch_bits) = self.words.as_flattened_mut().split_at_mut(CANDIDATE_BITS);
        let grid = &mut candidates.as_chunks_mut().0.as_chunks_mut().0.as_chunks_mut().0[0];
        let result = propagation::propagate(zero, grid, &mut self.triads, SWEEPS_PER_ROUND);
        let (has_open_cell, cell) = propagation::select_branch_cell(zero, grid);
        branch_bits[..CELL_BITS].copy_from_slice(&cell);
        self.transpose();
        let consistent = self.busy_mask & !result.conflict;
        RoundResult {
            conflict: self.busy_mask & result.conflict,
            solved: consistent & !has_open_cell,
            needs_branch: consistent & has_open_cell & !result.changed,
        }
    }

    #[inline(always)]
    fn transpose(&mut self) {
        for word in &mut self.words {
            planes::transpose(self.simd, word);
        }
    }

    /// Continues `lane` with the first child. The second goes to an idle lane if `can_share`, and otherwise on the
    /// stack.
    #[inline(always)]
    fn branch_lane(&mut self, lane: usize, can_share: bool) {
        let puzzle = self.puzzle_by_lane[lane];
        if self.states[puzzle].is_finished {
            return self.backtrack_lane(lane);
        }
        let (first, second) = self.get_node(lane).split();
        self.set_node(lane, &first);
        if can_share && !self.idle_lanes.is_empty() {
            self.start_lane(puzzle, &second);
        } else {
            self.stacks[lane].push(second);
        }
    }

    /// Resumes the most recent untried branch of `lane`, or makes the lane idle.
    #[inline(always)]
    fn backtrack_lane(&mut self, lane: usize) {
        if self.states[self.puzzle_by_lane[lane]].is_finished {
            self.stacks[lane].clear();
        }
        if let Some(node) = self.stacks[lane].pop() {
            self.set_node(lane, &node);
        } else {
            self.busy_mask[lane / 64] ^= 1 << (lane % 64);
            self.idle_lanes.push(lane);
        }
    }

    /// Loads `node` into an idle lane.
    #[inline(always)]
    fn start_lane(&mut self, puzzle: usize, node: &Node) {
        let lane = self.idle_lanes.pop().expect("the caller checked that a lane is idle");
        self.busy_mask[lane / 64] ^= 1 << (lane % 64);
        self.puzzle_by_lane[lane] = puzzle;
        self.set_node(lane, node);
    }

    #[inline(always)]
    fn get_node(&self, lane: usize) -> Node {
        Node(std::array::from_fn(|word| self.words[word][lane % 64][lane / 64]))
    }

    #[inline(always)]
    fn set_node(&mut self, lane: usize, node: &Node) {
        for (words, &word) in self.words[..WORD_COUNT].iter_mut().zip(&node.0) {
            words[lane % 64][lane / 64] = word;
        }
    }
}

/// Returns the indices of the set bits of `plane`.
#[inline(always)]
fn iterate_lanes(plane: &[u64]) -> impl Iterator<Item = usize> {
    plane.iter().enumerate().flat_map(|(element, &bits)| iterate_set_bits(bits).map(move |bit| 64 * element + bit))
}
