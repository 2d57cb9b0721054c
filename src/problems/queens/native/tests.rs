//! Tests each algorithm against chronological backtracking.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::portfolio::Incumbent;
use crate::{Engine, Limits, Outcome, Rules, Settings, Status};

fn run_search(
    queens: &Queens,
    task: Task,
    search: impl FnOnce(&SearchContext<Vec<usize>>) -> SearchResult,
) -> Outcome<Vec<usize>> {
    let (settings, incumbent) = (Settings { threads: 1, ..Engine::Native.into() }, Incumbent::default());
    let context = SearchContext::new(queens, task, &settings, &Limits::default(), &incumbent);
    context.build_outcome(search(&context)).unwrap()
}

/// Returns an instance with up to `placed_count` random queens that do not attack each other.
fn generate_board(size: usize, placed_count: usize, rng: &mut Pcg64Mcg) -> Queens {
    let mut queens = Queens::new(size);
    for _ in 0..placed_count {
        queens.placed.push((rng.random_range(0..size), rng.random_range(0..size)));
        if ResidualBoard::new(size, &queens.placed).is_err() {
            queens.placed.pop();
        }
    }
    queens
}

#[test]
fn every_counter_matches_the_backtracker() {
    let rng = &mut Pcg64Mcg::seed_from_u64(0);
    let empty = (0..=11).map(Queens::new).collect_vec();
    for queens in empty.into_iter().chain((0..360).map(|case| generate_board(1 + case % 12, 1 + case / 12 % 6, rng))) {
        let task = Task::Count { limit: None };
        let residual = ResidualBoard::new(queens.size, &queens.placed).unwrap();
        let expected = run_search(&queens, task, |context| queens.search_backtrack(context)).count;
        assert_eq!(
            run_search(&queens, task, |context| forward_checking::search(&residual, context)).count,
            expected,
            "{queens:?}"
        );
        let counter = MeetInTheMiddle::new(&residual).unwrap();
        for instruction_set in InstructionSet::detect_all() {
            assert_eq!(
                run_search(&queens, task, |context| counter.count_solutions(instruction_set, context)).count,
                expected,
                "{queens:?} {instruction_set:?}"
            );
        }
    }
}

#[test]
fn closed_form_solution_is_valid_for_every_size() {
    (4..200).for_each(|size| Queens::new(size).verify(&construct_solution(size)).unwrap());
}

#[test]
fn local_search_completes_a_subset_of_a_solution() {
    let rng = &mut Pcg64Mcg::seed_from_u64(0);
    let solve_locally = |queens: &Queens| {
        let residual = ResidualBoard::new(queens.size, &queens.placed).unwrap();
        run_search(queens, Task::Solve, |context| local_search::search(&residual, 1, context))
    };
    for (size, placed_count) in [(20, 0), (100, 50), (1000, 800), (20_000, 19_000)] {
        let mut placed = solve_locally(&Queens::new(size)).solution.unwrap().into_iter().enumerate().collect_vec();
        placed.shuffle(rng);
        placed.truncate(placed_count);
        assert_eq!(solve_locally(&Queens { size, placed }).status, Status::Sat, "{placed_count} of {size}");
    }
    assert_eq!(solve_locally(&Queens::new(3)).status, Status::Unknown);
}

#[test]
fn every_threshold_choice_matches_backtracking() -> Result<(), crate::Stop> {
    let rng = &mut Pcg64Mcg::seed_from_u64(0);
    let reference = Settings { threads: 1, ..Engine::Backtrack.into() };
    for seed in 0..120 {
        let queens = generate_board(rng.random_range(1..=8), rng.random_range(0..=3), rng);
        let settings = Settings { threads: 1, threshold_override: Some(seed), ..Engine::Native.into() };
        assert_eq!(crate::solve(&queens, &settings)?.status, crate::solve(&queens, &reference)?.status, "{queens:?}");
        for limit in [None, Some(2)] {
            let expected = crate::count(&queens, limit, &reference)?.count;
            assert_eq!(crate::count(&queens, limit, &settings)?.count, expected, "{queens:?}, seed {seed}");
        }
    }
    Ok(())
}
