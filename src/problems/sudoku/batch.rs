//! Drivers for the bit-sliced 9×9 solver: a batch of puzzles, or one large count.

use std::collections::VecDeque;

use fearless_simd::Level;
use reductio_encodings::problems::sudoku::{ExactCover, Shape, Sudoku};

use super::algorithm_x::AlgorithmX;
use super::bitsliced::{self, Node, SolutionVisitor};
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::search::BatchResult;
use crate::search::backtrack::Backtrack;
use crate::{Limits, Stop, Task};

/// Maximum number of conflicts before a puzzle's first solution, after which it leaves the batch. The hardest published
/// puzzles need fewer than 2,000; some sparse unsatisfiable ones need hundreds of millions.
const MAX_BATCH_CONFLICTS: u64 = 20_000;

/// Maximum number of solutions counted within a batch. A puzzle with more is counted separately, on all threads.
const MAX_BATCH_SOLUTIONS: u64 = 100_000;

/// Searches the 9×9 puzzles among `puzzles` together. A result is `None`, or missing, if the puzzle needs its own
/// search.
pub(super) fn search_batch(
    level: Level,
    puzzles: &[Sudoku],
    task: Task,
    limits: &Limits,
) -> Vec<Option<BatchResult<Vec<u8>>>> {
    let limit = if task == Task::Solve { 1 } else { task.limit().unwrap_or(u64::MAX) };
    let indices: Vec<usize> = (0..puzzles.len()).filter(|&index| puzzles[index].shape == Shape::CLASSIC).collect();
    let grids: Vec<&[u8]> = indices.iter().map(|&index| &puzzles[index].givens[..]).collect();
    let results = indices.iter().map(|_| BatchResult { count: 0, solution: None }).collect();
    let mut collector =
        BatchCollector { results, limit: limit.min(MAX_BATCH_SOLUTIONS), keeps_solutions: task == Task::Solve, limits };
    if grids.is_empty() {
        return Vec::new();
    }
    let Ok(abandoned) = bitsliced::search(level, &grids, MAX_BATCH_CONFLICTS, &mut collector) else {
        return Vec::new();
    };

    let mut results: Vec<_> = puzzles.iter().map(|_| None).collect();
    for (&index, result) in indices.iter().zip(collector.results) {
        // Conflicting givens are left to the single-puzzle search, which reports them as the reason.
        let is_final = match result.count {
            0 => task != Task::Solve || puzzles[index].find_conflict(&puzzles[index].givens).is_none(),
            count => count == limit || count < MAX_BATCH_SOLUTIONS,
        };
        results[index] = is_final.then_some(result);
    }
    abandoned.into_iter().for_each(|grid| results[indices[grid]] = None);
    results
}

struct BatchCollector<'a> {
    results: Vec<BatchResult<Vec<u8>>>,
    limit: u64,
    keeps_solutions: bool,
    limits: &'a Limits,
}

impl SolutionVisitor for BatchCollector<'_> {
    fn visit_solution(&mut self, puzzle: usize, solution: &Node) -> bool {
        let result = &mut self.results[puzzle];
        result.count += 1;
        result.solution = self.keeps_solutions.then(|| solution.decode_values().to_vec());
        result.count < self.limit
    }

    fn end_round(&mut self) -> Result<bool, Stop> {
        self.limits.check().map(|()| true)
    }
}

/// Counts the solutions of one 9×9 puzzle, on all threads of `context`.
pub(super) fn count_solutions(sudoku: &Sudoku, context: &SearchContext<Vec<u8>>) -> SearchResult {
    let subproblems = split_puzzle(sudoku, context)?;
    context.run_partitioned(subproblems.len(), |context, queue| {
        while let Some(index) = queue.take()? {
            bitsliced::search(
                Level::new(),
                &[&subproblems[index].givens],
                u64::MAX,
                &mut CountingVisitor { context, pending_count: 0 },
            )?;
            return_if_decided!(Ok::<_, Stop>(context.status()));
        }
        Ok(SearchStatus::Exhausted)
    })
}

/// Partitions the solutions into the target number of subproblems, by expanding the search tree level by level.
fn split_puzzle(sudoku: &Sudoku, context: &SearchContext<Vec<u8>>) -> Result<Vec<Sudoku>, Stop> {
    let (mut frontier, mut solved_leaves) = (VecDeque::from([sudoku.clone()]), Vec::new());
    while frontier.len() + solved_leaves.len() < context.target_partition_count()
        && let Some(subproblem) = frontier.pop_front()
    {
        context.limits.check()?;
        let cover = ExactCover::new(&subproblem);
        let mut node = AlgorithmX::new(&subproblem, &cover);
        solved_leaves.extend(node.is_solution().then(|| node.to_puzzle()));
        for choice in 0..node.choice_count() {
            node.apply(choice);
            frontier.extend((node.is_solution() || node.choice_count() > 0).then(|| node.to_puzzle()));
            node.undo(choice);
        }
    }
    Ok(frontier.into_iter().chain(solved_leaves).collect())
}

struct CountingVisitor<'j, 'a> {
    context: &'j SearchContext<'a, Vec<u8>>,
    pending_count: u64,
}

impl SolutionVisitor for CountingVisitor<'_, '_> {
    fn visit_solution(&mut self, _puzzle: usize, _solution: &Node) -> bool {
        self.pending_count += 1;
        true
    }

    fn end_round(&mut self) -> Result<bool, Stop> {
        let status = self.context.report_count(std::mem::take(&mut self.pending_count))?;
        if status.is_decided() {
            return Ok(false);
        }
        self.context.limits.check().map(|()| true)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::{RngExt, SeedableRng};

    use super::super::random::generate_puzzle;
    use super::*;
    use crate::{Engine, Rules, Settings};

    /// Returns the portable SIMD level and each level that this processor supports.
    fn detect_levels() -> Vec<Level> {
        let levels = [Level::baseline(), Level::new()].into_iter();
        #[cfg(target_arch = "x86_64")]
        let levels =
            levels.chain(Level::new().as_avx2().map(Level::Avx2)).chain(Level::new().as_sse4_2().map(Level::Sse4_2));
        levels.collect()
    }

    #[test]
    fn every_simd_level_matches_backtracking() {
        const LIMIT: u64 = 50;
        let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        // More puzzles than lanes. Changing a cell makes some unsatisfiable, with or without conflicting givens.
        let puzzles = (0..1200).map(|_| {
            let mut sudoku =
                generate_puzzle(Shape::CLASSIC, rng.random_range(28..=81).min(rng.random_range(28..=81)), &mut rng);
            for _ in 0..rng.random_range(0..2) {
                sudoku.givens[rng.random_range(0..81)] = rng.random_range(1..=9);
            }
            sudoku
        });
        let puzzles = puzzles.collect_vec();
        let settings = Settings { threads: 1, ..Engine::Backtrack.into() };
        let expected =
            puzzles.iter().map(|sudoku| crate::count(sudoku, Some(LIMIT), &settings).unwrap().count).collect_vec();
        for level in detect_levels() {
            let counts = search_batch(level, &puzzles, Task::Count { limit: Some(LIMIT) }, &Limits::default());
            assert_eq!(
                counts.into_iter().map(|result| Some(result?.count.into())).collect_vec(),
                expected,
                "{level:?}"
            );
            let solved = search_batch(level, &puzzles, Task::Solve, &Limits::default());
            for ((sudoku, result), count) in puzzles.iter().zip_eq(solved).zip(&expected) {
                assert_eq!(result.is_none(), sudoku.find_conflict(&sudoku.givens).is_some());
                let verification = result.and_then(|result| result.solution).map(|grid| sudoku.verify(&grid));
                assert_eq!(verification, (*count != Some(0u32.into())).then_some(Ok(())));
            }
        }
    }
}
