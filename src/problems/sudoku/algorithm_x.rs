//! A complete search for any box shape: propagates naked and hidden singles, then branches on the constraint with the
//! fewest placements.
//!
//! This is Algorithm X (Knuth, "Dancing Links", 2000), with counters and a trail instead of linked lists.

use std::time::Duration;

use reductio_encodings::problems::sudoku::{ExactCover, Sudoku};

use crate::formula::Atom;
use crate::search::backtrack::Backtrack;
use crate::{Limits, Stop};

/// Added to the count of a covered constraint, which then exceeds the count of every uncovered one.
const COVERED_OFFSET: u8 = 128;

/// A partial solution at the fixpoint of singles propagation.
#[derive(Clone)]
pub(super) struct AlgorithmX<'a> {
    sudoku: &'a Sudoku,
    cover: &'a ExactCover,
    /// The number of remaining placements of each constraint, plus [`COVERED_OFFSET`] if it is covered.
    placement_counts: Vec<u8>,
    is_removed: Vec<bool>,
    removed_trail: Vec<u32>,
    assigned_trail: Vec<u32>,
    /// The propagation queue: constraints whose count has dropped to 1.
    unit_queue: Vec<u16>,
    /// The decision levels, starting with the root.
    levels: Vec<DecisionLevel>,
    /// In a metered strategy: its limits, and the effort to charge for each node.
    meter: Option<(&'a Limits, Duration)>,
}

#[derive(Clone, Copy)]
struct DecisionLevel {
    /// The lengths of the two trails at the start of this level.
    removed_trail: usize,
    assigned_trail: usize,
    /// The constraint to branch on, or `None` if the grid is complete or has a conflict.
    constraint: Option<usize>,
}

impl<'a> AlgorithmX<'a> {
    /// Creates the root state and propagates. `cover` must be the exact cover problem of `sudoku`.
    pub(super) fn new(sudoku: &'a Sudoku, cover: &'a ExactCover) -> Self {
        let placement_counts: Vec<u8> = cover.constraints.iter().map(|placements| placements.len() as u8).collect();
        let unit_queue = (0..placement_counts.len() as u16)
            .filter(|&constraint| placement_counts[usize::from(constraint)] == 1)
            .collect();
        let is_removed = vec![false; cover.placements.len()];
        let mut root = Self {
            sudoku,
            cover,
            placement_counts,
            is_removed,
            removed_trail: Vec::new(),
            assigned_trail: Vec::new(),
            unit_queue,
            levels: Vec::new(),
            meter: None,
        };
        let constraint =
            if !root.placement_counts.contains(&0) && root.propagate() { root.select_constraint() } else { None };
        root.levels.push(DecisionLevel { removed_trail: 0, assigned_trail: 0, constraint });
        root
    }

    /// Charges `node_effort` to `limits` for each node, so that a portfolio can suspend the search.
    pub(super) fn with_meter(self, limits: &'a Limits, node_effort: Duration) -> Self {
        Self { meter: Some((limits, node_effort)), ..self }
    }

    /// Returns the puzzle whose givens are the cells assigned so far.
    pub(super) fn to_puzzle(&self) -> Sudoku {
        Sudoku { givens: self.to_solution(), ..self.sudoku.clone() }
    }

    /// Searches depth first for up to `step_limit` steps. Returns `Some(true)` if the state is then a solution,
    /// `Some(false)` if the tree is exhausted, and `None` at the limit.
    pub(super) fn find_first_solution(&mut self, step_limit: u64) -> Option<bool> {
        // The choices from the root, followed by the next choice to try.
        let mut path = Vec::new();
        for _ in 0..step_limit {
            if self.is_solution() {
                return Some(true);
            }
            let next = path.pop().unwrap_or(0);
            if next < self.choice_count() {
                self.apply(next);
                path.extend([next, 0]);
            } else if let Some(last_choice) = path.last_mut() {
                self.undo(*last_choice);
                *last_choice += 1;
            } else {
                return Some(false);
            }
        }
        None
    }

    /// The constraint that this node branches on.
    fn branch_constraint(&self) -> Option<usize> {
        self.levels.last()?.constraint
    }

    /// Returns the `index`th remaining placement of `constraint`.
    fn get_remaining_placement(&self, constraint: usize, index: usize) -> u32 {
        let mut remaining =
            self.cover.constraints[constraint].iter().filter(|&&placement| !self.is_removed[placement as usize]);
        *remaining.nth(index).expect("index is below the constraint's placement count")
    }

    fn get_chosen_placement(&self, choice: usize) -> u32 {
        self.get_remaining_placement(self.branch_constraint().expect("the node has choices"), choice)
    }

    /// Removes `placement`. Returns false on a conflict: a constraint has no placement left.
    #[inline]
    fn remove_placement(&mut self, placement: u32) -> bool {
        self.is_removed[placement as usize] = true;
        self.removed_trail.push(placement);
        let mut is_consistent = true;
        for constraint in self.cover.placements[placement as usize].constraints {
            let placement_counts = &mut self.placement_counts[usize::from(constraint)];
            *placement_counts -= 1;
            is_consistent &= *placement_counts != 0;
            if *placement_counts == 1 {
                self.unit_queue.push(constraint);
            }
        }
        is_consistent
    }

    /// Assigns `placement` and removes the placements that share a constraint with it. Returns false on a conflict.
    fn assign_placement(&mut self, placement: u32) -> bool {
        let (cover, mut is_consistent) = (self.cover, true);
        self.assigned_trail.push(placement);
        for covered in cover.placements[placement as usize].constraints.map(usize::from) {
            self.placement_counts[covered] += COVERED_OFFSET;
            for &other in &cover.constraints[covered] {
                if other != placement && !self.is_removed[other as usize] {
                    is_consistent &= self.remove_placement(other);
                }
            }
        }
        is_consistent
    }

    /// Assigns singles until a fixpoint. Returns false on a conflict.
    fn propagate(&mut self) -> bool {
        while let Some(constraint) = self.unit_queue.pop().map(usize::from) {
            if self.placement_counts[constraint] == 1
                && !self.assign_placement(self.get_remaining_placement(constraint, 0))
            {
                return false;
            }
        }
        true
    }

    /// Returns the uncovered constraint with the fewest placements.
    fn select_constraint(&self) -> Option<usize> {
        let min_count = self.placement_counts.iter().copied().min().filter(|&min_count| min_count < COVERED_OFFSET)?;
        memchr::memchr(min_count, &self.placement_counts)
    }

    /// Assigns `placement` on a new decision level and propagates. Returns false on a conflict.
    fn decide(&mut self, placement: u32) -> bool {
        self.levels.push(DecisionLevel {
            removed_trail: self.removed_trail.len(),
            assigned_trail: self.assigned_trail.len(),
            constraint: None,
        });
        let is_consistent = self.assign_placement(placement) && self.propagate();
        self.unit_queue.clear();
        is_consistent
    }
}

/// Failed-literal probing. Returns `sudoku` with the implied cells filled in, or `None` if it is refuted.
///
/// A placement is removed if propagating it leads to a conflict. This subsumes locked candidates, pairs and most
/// chains, and so solves most puzzles designed for humans.
pub(super) fn probe_placements(sudoku: &Sudoku, limits: &Limits) -> Result<Option<Sudoku>, Stop> {
    let (cover, mut poller) = (ExactCover::new(sudoku), limits.new_poller());
    let mut state = AlgorithmX::new(sudoku, &cover);
    if state.choice_count() == 0 {
        return Ok(state.is_solution().then(|| state.to_puzzle()));
    }
    let placement_count = cover.placements.len();
    let mut probes_since_failure = 0;
    for placement in (0..placement_count).cycle() {
        probes_since_failure += 1;
        if probes_since_failure > placement_count {
            break;
        }
        if state.is_removed[placement]
            || state.placement_counts[usize::from(cover.placements[placement].constraints[0])] >= COVERED_OFFSET
        {
            continue;
        }
        let trail_length = state.removed_trail.len();
        let is_consistent = state.decide(placement as u32);
        poller.advance((state.removed_trail.len() - trail_length) as u64)?;
        state.undo(0);
        if !is_consistent {
            probes_since_failure = 0;
            if !(state.remove_placement(placement as u32) && state.propagate()) {
                return Ok(None);
            }
        }
    }
    Ok(Some(state.to_puzzle()))
}

impl Backtrack for AlgorithmX<'_> {
    type Solution = Vec<u8>;

    fn choice_count(&self) -> usize {
        self.branch_constraint().map_or(0, |constraint| self.placement_counts[constraint].into())
    }

    fn apply(&mut self, choice: usize) {
        if let Some((limits, node_effort)) = self.meter {
            // The driver polls the same limits, and propagates the error.
            _ = limits.charge_effort(node_effort);
        }
        if self.decide(self.get_chosen_placement(choice)) {
            let depth = self.levels.len() - 1;
            self.levels[depth].constraint = self.select_constraint();
        }
    }

    fn undo(&mut self, _choice: usize) {
        let level = self.levels.pop().expect("a choice was made");
        let constraints = |placement: u32| self.cover.placements[placement as usize].constraints.map(usize::from);
        for placement in self.removed_trail.drain(level.removed_trail..) {
            self.is_removed[placement as usize] = false;
            constraints(placement).into_iter().for_each(|constraint| self.placement_counts[constraint] += 1);
        }
        for constraint in self.assigned_trail.drain(level.assigned_trail..).flat_map(constraints) {
            self.placement_counts[constraint] -= COVERED_OFFSET;
        }
    }

    fn node_cost(&self) -> u64 {
        self.sudoku.shape.cell_count() as u64
    }

    fn is_solution(&self) -> bool {
        4 * self.assigned_trail.len() == self.placement_counts.len()
    }

    fn to_solution(&self) -> Vec<u8> {
        self.cover.build_grid(&self.sudoku.givens, self.assigned_trail.iter().map(|&placement| placement as usize))
    }

    fn get_atom(&self, choice: usize) -> Atom {
        let placement = self.cover.placements[self.get_chosen_placement(choice) as usize];
        self.sudoku.make_atom(placement.cell.into(), placement.value)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use reductio_encodings::problems::sudoku::Shape;

    use super::super::random::generate_puzzle;
    use super::*;
    use crate::{Engine, Settings};

    #[test]
    fn probing_preserves_the_solution_count() {
        let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let settings = Settings { threads: 1, ..Engine::Backtrack.into() };
        let count_solutions = |sudoku: &Sudoku| crate::count(sudoku, None, &settings).unwrap().count.unwrap();
        let mut stronger_than_singles_count = 0;
        for case in 0..3000 {
            let shape = [Shape::new(2, 3), Shape::new(1, 5), Shape::new(4, 2)][case % 3].unwrap();
            let mut sudoku = generate_puzzle(shape, shape.cell_count() * rng.random_range(30..50) / 100, &mut rng);
            if rng.random_bool(0.3) {
                sudoku.givens[rng.random_range(0..shape.cell_count())] = 1;
            }
            let probed = probe_placements(&sudoku, &Limits::default()).unwrap();
            assert_eq!(
                probed.as_ref().map(count_solutions).unwrap_or_default(),
                count_solutions(&sudoku),
                "{sudoku:?}"
            );
            let by_singles = AlgorithmX::new(&sudoku, &ExactCover::new(&sudoku)).to_puzzle();
            stronger_than_singles_count += usize::from(probed.is_some_and(|probed| probed != by_singles));
        }
        assert!(stronger_than_singles_count > 100);
    }
}
