//! Incremental runs under every combination of switches, on formulas that are large enough for inprocessing.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::formula::{Cnf, Var};
use crate::sat::{SolverSession, lookahead};
use crate::{Engine, Settings};

const VARIABLE_COUNT: usize = 45;

fn generate_literals(rng: &mut Pcg64Mcg, count: usize) -> Vec<Lit> {
    (0..count).map(|_| Lit::from_code(rng.random_range(0..2 * VARIABLE_COUNT))).collect()
}

/// Random clauses, and AND gates on new variables for the elimination to remove.
pub(in crate::sat) fn generate_clauses(rng: &mut Pcg64Mcg, cnf: &mut Cnf, count: usize) {
    cnf.reserve_variables(VARIABLE_COUNT);
    for _ in 0..count {
        let mut clause = generate_literals(rng, 3);
        if rng.random_ratio(1, 5) {
            let (output, inputs) = (Var::new(cnf.variable_count()).lit(rng.random()), generate_literals(rng, 2));
            cnf.reserve_variables(cnf.variable_count() + 1);
            cnf.push(&[output, !inputs[0], !inputs[1]]);
            inputs.iter().for_each(|&input| cnf.push(&[!output, input]));
            clause[0] = output.with_polarity(rng.random());
        }
        cnf.push(&clause);
    }
}

pub(in crate::sat) fn create_settings(seed: u64) -> Settings {
    let mut settings = Settings { threads: 1, threshold_override: Some(seed), ..Engine::Cdcl.into() };
    let options = &mut settings.engine_options;
    [options.learning, options.restarts, options.phase_saving] = [1, 2, 4].map(|bit| Some(seed & bit == 0));
    options.branching = [None, None, Some(Branching::First), Some(Branching::FailFirst), None][seed as usize % 5];
    settings
}

/// Adds clauses and solves under random assumptions in turn. Returns the numbers of `Sat` and `Unsat` results.
fn check_incremental_calls(solver: &mut dyn Solver, seed: u64) -> [usize; 2] {
    let context = EngineContext::new(&Settings { threads: 1, ..Settings::default() }, &Limits::default());
    let (mut rng, mut cnf, mut counts) = (Pcg64Mcg::seed_from_u64(seed), Cnf::new(0), [0; 2]);
    for clause_count in [130, 15, 15, 0, 15, 0, 15] {
        let added_count = cnf.len();
        generate_clauses(&mut rng, &mut cnf, clause_count);
        cnf.clauses().skip(added_count).for_each(|clause| solver.add_clause(clause).unwrap());
        let assumption_count = rng.random_range(0..4);
        let assumptions = generate_literals(&mut rng, assumption_count);
        if solver.solve(&assumptions).unwrap() == SatResult::Sat(()) {
            let model = solver.get_model(cnf.variable_count());
            assert!(cnf.clauses().all(|clause| model.satisfies(clause)), "seed {seed}");
            assert!(assumptions.iter().all(|&lit| model.is_true(lit)), "seed {seed}");
            counts[0] += 1;
        } else {
            let core = solver.get_core(&assumptions).unwrap();
            assert_eq!(lookahead::solve(&cnf, &core, &context).unwrap(), SatResult::Unsat, "seed {seed}");
            counts[1] += 1;
        }
    }
    counts
}

#[test]
fn incremental_results_match_lookahead_under_all_switches() {
    let mut totals = [0; 3];
    for seed in 0..120 {
        let mut solver = Cdcl::new(&EngineContext::new(&create_settings(seed), &Limits::default()));
        let [sat_count, unsat_count] = check_incremental_calls(&mut solver, seed);
        let eliminated = (0..VARIABLE_COUNT).filter(|&index| solver.eliminated.is_eliminated(Var::new(index)));
        totals = [totals[0] + sat_count, totals[1] + unsat_count, totals[2] + eliminated.count()];
    }
    assert!(totals.iter().all(|&total| total > 20), "sat, unsat, eliminated: {totals:?}");
}

#[test]
fn incremental_results_of_parallel_cdcl_match_lookahead() {
    let mut totals = [0; 2];
    for seed in 0..40 {
        // Eight threads have every configuration.
        let settings =
            Settings { threads: [2, 8][seed as usize % 2], threshold_override: Some(seed), ..Settings::default() };
        let context = EngineContext::new(&settings, &Limits::default());
        let counts = check_incremental_calls(&mut *SolverSession::new(SatEngine::PARALLEL_CDCL, 0, &context), seed);
        totals = [totals[0] + counts[0], totals[1] + counts[1]];
    }
    assert!(totals.iter().all(|&total| total > 20), "sat, unsat: {totals:?}");
}
