//! Model-based tests: random call sequences on every [`Solver`], checked against brute force.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::Settings;
use crate::job::Proof;

const VARIABLE_COUNT: usize = 9;
const CALL_COUNT: usize = 70;

fn generate_literals(rng: &mut Pcg64Mcg, max_count: usize) -> Vec<Lit> {
    let count = if rng.random_ratio(1, 60) { 0 } else { rng.random_range(1..=max_count).max(rng.random_range(1..=3)) };
    (0..count).map(|_| Lit::from_code(rng.random_range(0..2 * VARIABLE_COUNT))).collect()
}

/// Returns the numbers of `Sat` and `Unsat` results.
fn run_call_sequence(settings: &Settings, seed: u64) -> (usize, usize) {
    let engine = match settings.engine {
        Engine::Auto => SatEngine::PARALLEL_CDCL,
        _ => SatEngine::from_engine(&settings.engine).unwrap(),
    };
    let (mut rng, limits) = (Pcg64Mcg::seed_from_u64(seed), Limits::default());
    let mut solver = SolverSession::new(engine, 0, &EngineContext::new(settings, &limits));
    let to_model = |bits: u32| Model((0..VARIABLE_COUNT).map(|index| bits >> index & 1 == 1).collect());
    let mut models: Vec<Model> = (0..1 << VARIABLE_COUNT).map(to_model).collect();
    let (mut sat_count, mut unsat_count, mut is_limited) = (0, 0, false);
    for call in 0..CALL_COUNT {
        let label = format!("engine {}, seed {seed}, call {call}", engine.name);
        let lits = generate_literals(&mut rng, 5);
        match rng.random_range(0..16) {
            0..=6 => {
                solver.add_clause(&lits).unwrap();
                models.retain(|model| model.satisfies(&lits));
            }
            7 => lits.iter().for_each(|&lit| solver.set_phase(lit)),
            8 => solver.reserve_variables(rng.random_range(0..=VARIABLE_COUNT)),
            9 => {
                solver.limit_conflicts(rng.random_range(0..3));
                solver.limit_decisions(rng.random_range(0..5));
                is_limited = true;
            }
            10 => {
                let canceled = limits.new_child();
                canceled.cancel();
                solver.set_limits(&canceled);
                assert!(matches!(solver.solve(&lits), Err(Stop::Canceled)), "{label}");
                solver.set_limits(&limits);
            }
            kind => {
                let assumptions = if kind == 11 { &[] } else { &lits[..] };
                let implies = |model: &Model, cube: &[Lit]| cube.iter().all(|&lit| model.is_true(lit));
                match solver.solve(assumptions).unwrap() {
                    SatResult::Sat(()) => {
                        let model = solver.get_model(VARIABLE_COUNT);
                        assert!(models.contains(&model) && implies(&model, assumptions), "{label}");
                        sat_count += 1;
                    }
                    SatResult::Unsat => {
                        let core = solver.get_core(assumptions).unwrap();
                        assert!(core.iter().all(|lit| assumptions.contains(lit)), "{label}");
                        assert!(!models.iter().any(|model| implies(model, &core)), "{label}");
                        unsat_count += 1;
                    }
                    SatResult::Unknown => assert!(is_limited || !engine.is_complete, "{label}"),
                }
                is_limited = false;
            }
        }
    }
    (sat_count, unsat_count)
}

fn check_call_sequences(configure: impl Fn(&mut Settings, u64)) {
    for engine in Engine::BUILT_IN.iter().filter(|engine| SatEngine::from_engine(engine).is_ok()) {
        let (mut sat_count, mut unsat_count) = (0, 0);
        for seed in 0..60 {
            let mut settings = Settings { threads: 1, seed, ..engine.clone().into() };
            settings.engine_options.flips = Some(500);
            configure(&mut settings, seed);
            let counts = run_call_sequence(&settings, seed);
            (sat_count, unsat_count) = (sat_count + counts.0, unsat_count + counts.1);
        }
        assert!(sat_count > 100 && unsat_count > 100, "{engine}: {sat_count} sat, {unsat_count} unsat");
    }
}

#[test]
fn call_sequences_match_brute_force() {
    check_call_sequences(|_, _| {});
}

#[test]
fn call_sequences_match_brute_force_with_a_proof_attached() {
    check_call_sequences(|settings, _| settings.proof = Some(Arc::new(Proof::new("proof", std::io::sink()))));
}

#[test]
fn call_sequences_match_brute_force_on_parallel_code_paths() {
    check_call_sequences(|settings, seed| (settings.threads, settings.threshold_override) = (2, Some(seed)));
}
