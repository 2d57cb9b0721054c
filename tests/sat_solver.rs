//! The public incremental solver, against brute force and under limits.

use std::time::Duration;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::formula::Lit;
use reductio::{CancellationToken, Engine, ErrorKind, SatResult, SatSolver, Settings, Shard};

const VARIABLE_COUNT: i32 = 8;

fn list_complete_engines() -> impl Iterator<Item = Engine> {
    Engine::BUILT_IN
        .iter()
        .filter(|engine| !matches!(engine, Engine::Walksat | Engine::Backtrack | Engine::Native))
        .cloned()
}

fn count_true(assignment: u32, lits: &[i32]) -> usize {
    lits.iter().filter(|&&lit| (assignment >> (lit.abs() - 1) & 1 == 1) == (lit > 0)).count()
}

/// The highest variable grows with each call, so new variables follow the auxiliary ones of earlier constraints.
#[test]
fn call_sequences_match_brute_force() {
    let (mut sat_count, mut unsat_count) = (0, 0);
    for (engine, seed) in list_complete_engines().cartesian_product(0..40) {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut solver = SatSolver::with_settings(&Settings { threads: 1, ..engine.clone().into() }).unwrap();
        let mut models: Vec<u32> = (0..1 << VARIABLE_COUNT).collect();
        for call in 0..16 {
            let (max_variable, length) = (VARIABLE_COUNT.min(4 + call), rng.random_range(1..=7usize));
            let lits: Vec<i32> =
                (0..length).map(|_| rng.random_range(1..=max_variable) * if rng.random() { 1 } else { -1 }).collect();
            let bound = (length / 2 + rng.random_range(0..3usize)).saturating_sub(1);
            let (result, range) = match rng.random_range(0..10) {
                0 => (solver.add_clause(&lits), 1..=length),
                1 => (solver.add_at_most(&lits, bound), 0..=bound),
                2 => (solver.add_at_least(&lits, bound), bound..=length),
                3 => (solver.add_exactly(&lits, bound), bound..=bound),
                _ => {
                    let assumptions = &lits[..length / 2];
                    if solver.solve_with_assumptions(assumptions).unwrap() == SatResult::Sat(()) {
                        let values = &solver.model().unwrap().0;
                        let model = values.iter().rev().fold(0, |bits, &value| bits << 1 | u32::from(value));
                        assert_eq!((values.len(), solver.core()), (solver.variable_count(), None));
                        assert!(models.contains(&model), "{engine}, seed {seed}");
                        assert!(assumptions.iter().all(|lit| solver.get_value(lit) == Some(true)));
                        sat_count += 1;
                    } else {
                        let core: Vec<i32> = solver.core().unwrap().iter().map(|lit| lit.to_dimacs()).collect();
                        assert!(core.iter().all(|lit| assumptions.contains(lit)) && solver.model().is_none());
                        assert!(models.iter().all(|&model| count_true(model, &core) < core.len()), "{engine}, {seed}");
                        unsat_count += 1;
                    }
                    continue;
                }
            };
            result.unwrap();
            assert!(solver.model().is_none());
            models.retain(|&model| range.contains(&count_true(model, &lits)));
        }
    }
    assert!(sat_count > 300 && unsat_count > 300, "{sat_count} sat, {unsat_count} unsat");
}

#[test]
fn exactly_3_of_10_has_120_models() {
    let mut solver = SatSolver::new();
    let lits = solver.new_literals(10).unwrap();
    solver.add_exactly(&lits, 3).unwrap();
    let mut model_count = 0;
    while solver.solve().unwrap() == SatResult::Sat(()) {
        let blocking_clause: Vec<Lit> = solver.model().unwrap().true_literals().map(|lit| !lit).collect();
        solver.add_clause(blocking_clause).unwrap();
        model_count += 1;
    }
    assert_eq!((model_count, solver.core()), (120, Some(&[][..])));
}

/// Adds a pigeonhole formula that is unsatisfiable, and intractable, under the returned assumption.
fn add_guarded_pigeonhole(solver: &mut SatSolver) -> Lit {
    let (hole_count, selector) = (14, solver.new_literal().unwrap());
    let rows: Vec<Vec<Lit>> = (0..=hole_count).map(|_| solver.new_literals(hole_count).unwrap()).collect();
    rows.iter().for_each(|row| solver.add_clause(row.iter().copied().chain([!selector])).unwrap());
    (0..hole_count).for_each(|hole| solver.add_at_most(rows.iter().map(|row| row[hole]), 1).unwrap());
    selector
}

#[test]
fn solver_remains_usable_after_a_timeout() {
    for engine in list_complete_engines() {
        let settings = Settings { timeout: Some(Duration::from_millis(200)), threads: 1, ..engine.clone().into() };
        let mut solver = SatSolver::with_settings(&settings).unwrap();
        let selector = add_guarded_pigeonhole(&mut solver);
        assert_eq!(solver.solve_with_assumptions([selector]).unwrap(), SatResult::Unknown, "{engine}");
        assert!(solver.model().is_none() && solver.core().is_none());
        // A loaded machine may exceed the timeout on the easy call too.
        let mut results = (0..50).map(|_| solver.solve_with_assumptions([!selector]).unwrap());
        assert_eq!(results.find(|&result| result != SatResult::Unknown), Some(SatResult::Sat(())), "{engine}");
    }
}

#[test]
fn cancellation_stops_a_running_call() {
    for engine in list_complete_engines() {
        let token = CancellationToken::default();
        let settings = Settings { cancellation: Some(token.clone()), threads: 1, ..engine.into() };
        let mut solver = SatSolver::with_settings(&settings).unwrap();
        let selector = add_guarded_pigeonhole(&mut solver);
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(20));
            token.cancel();
        });
        assert_eq!(solver.solve_with_assumptions([selector]).unwrap(), SatResult::Unknown);
    }
}

#[test]
fn exceeding_the_memory_limit_is_an_error_on_every_later_call() {
    let mut solver = SatSolver::with_settings(&Settings { max_memory: Some(1 << 20), ..Settings::default() }).unwrap();
    assert_eq!(solver.add_clause([1_000_000]).unwrap_err().kind, ErrorKind::Limit);
    assert_eq!(solver.add_exactly(1..=1000, 500).unwrap_err().kind, ErrorKind::Limit);
    assert_eq!(solver.add_clause([1]).unwrap_err().kind, ErrorKind::Limit);
    assert_eq!(solver.solve().unwrap_err().kind, ErrorKind::Limit);
}

#[test]
fn invalid_literals_and_settings_are_errors() {
    let mut solver = SatSolver::new();
    assert_eq!(solver.add_clause([1, 0]).unwrap_err().kind, ErrorKind::Usage);
    for lit in [i32::MAX, i32::MIN] {
        assert_eq!(solver.add_clause([lit]).unwrap_err().kind, ErrorKind::Limit);
    }
    assert_eq!(solver.new_literals(usize::MAX).unwrap_err().kind, ErrorKind::Limit);
    assert_eq!((solver.solve().unwrap(), solver.variable_count()), (SatResult::Sat(()), 0));
    assert_eq!((solver.get_value(0), solver.get_value(1)), (None, None));
    for settings in
        [Engine::Native.into(), Settings { shard: Some(Shard { index: 0, count: 2 }), ..Settings::default() }]
    {
        assert_eq!(SatSolver::with_settings(&settings).err().unwrap().kind, ErrorKind::Usage);
    }
}
