//! The built-in SAT engines against brute force, CDCL and a proof checker.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use num_bigint::BigUint;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::constraints::AmoEncoding;
use reductio::formula::{Cnf, Lit, Model, Var};
use reductio::job::{Branching, WalkRule};
use reductio::job::{Proof, Trace, TraceEvent};
use reductio::limits::Limits;
use reductio::problems::cnf::Formula;
use reductio::problems::queens::Queens;
use reductio::sat::lookahead;
use reductio::{Engine, Outcome, Settings, Shard, Status};

const BRANCHINGS: [Branching; 5] =
    [Branching::First, Branching::Dlis, Branching::Moms, Branching::JeroslowWang, Branching::FailFirst];

fn create_settings(engine: Engine) -> Settings {
    Settings { threads: 1, ..engine.into() }
}

fn create_dpll_settings(branching: Branching) -> Settings {
    let mut settings = create_settings(Engine::Dpll);
    settings.engine_options.branching = Some(branching);
    settings
}

fn create_walksat_settings(rule: WalkRule) -> Settings {
    let mut settings = create_settings(Engine::Walksat);
    settings.engine_options.walk_rule = Some(rule);
    settings
}

fn create_formula<C: AsRef<[i32]>>(variable_count: usize, clauses: impl IntoIterator<Item = C>) -> Formula {
    let mut cnf = Cnf::new(variable_count);
    for clause in clauses {
        cnf.push(&clause.as_ref().iter().map(|&number| Lit::from_dimacs(number)).collect::<Vec<_>>());
    }
    cnf.into()
}

/// Clause lengths are drawn from `lengths`. A clause may have duplicate or complementary literals.
fn generate_random_formula(variable_count: usize, clauses: usize, lengths: &[usize], seed: u64) -> Formula {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let mut cnf = Cnf::new(variable_count);
    for _ in 0..clauses {
        let length = lengths[rng.random_range(0..lengths.len())];
        cnf.push(&(0..length).map(|_| Lit::from_code(rng.random_range(0..2 * variable_count))).collect::<Vec<_>>());
    }
    cnf.into()
}

/// Formulas small enough for brute force, from empty to overconstrained. Every second one has a projection.
fn generate_small_formulas() -> impl Iterator<Item = Formula> {
    (0..600).map(|seed| {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let variable_count = rng.random_range(1..=11);
        let lengths: &[usize] = [&[3][..], &[2], &[1, 2, 2, 3, 3, 4], &[2, 3, 5, 7], &[4, 5]][seed as usize % 5];
        let mut formula = generate_random_formula(
            variable_count,
            rng.random_range(0..=variable_count * lengths[0].pow(2)),
            lengths,
            seed,
        );
        formula.projection =
            (seed % 2 == 1).then(|| (0..variable_count).filter(|_| rng.random()).map(Var::new).collect());
        formula
    })
}

/// Formulas near the threshold, most with more variables than one look-ahead probes.
fn generate_medium_formulas() -> impl Iterator<Item = Formula> {
    let shapes: [(usize, usize, &[usize]); 5] = [
        (120, 525, &[3]),
        (200, 440, &[2, 3]),
        (40, 430, &[4]),
        (110, 480, &[2, 3, 3, 4, 6]),
        (25, 690, &[5, 5, 5, 5, 14]),
    ];
    (0..60).map(move |seed| {
        let (variable_count, clauses, lengths) = shapes[seed % shapes.len()];
        generate_random_formula(variable_count, clauses, lengths, seed as u64)
    })
}

fn generate_pigeonhole(holes: i32) -> Formula {
    let get_variable = move |pigeon: i32, hole: i32| pigeon * holes + hole + 1;
    let pigeon_clauses = (0..=holes).map(|pigeon| (0..holes).map(|hole| get_variable(pigeon, hole)).collect());
    let pairs = (0..=holes).flat_map(|second| (0..second).map(move |first| (first, second)));
    let hole_clauses =
        pairs.flat_map(|(a, b)| (0..holes).map(move |hole| vec![-get_variable(a, hole), -get_variable(b, hole)]));
    create_formula(0, pigeon_clauses.chain(hole_clauses))
}

/// Pairs of variables that differ. No literal is pure.
fn generate_xor_pairs(pairs: i32) -> Formula {
    create_formula(0, (0..pairs).flat_map(|pair| [[2 * pair + 1, 2 * pair + 2], [-2 * pair - 1, -2 * pair - 2]]))
}

fn iter_assignments(variable_count: usize) -> impl Iterator<Item = Model> {
    (0..1u32 << variable_count).map(move |bits| Model((0..variable_count).map(|var| bits >> var & 1 == 1).collect()))
}

fn project_model(formula: &Formula, model: &Model) -> Vec<Lit> {
    formula.projection.as_ref().map_or_else(
        || model.true_literals().collect(),
        |shown| shown.iter().map(|&var| model.true_literal(var)).collect(),
    )
}

fn enumerate_by_brute_force(formula: &Formula) -> BTreeSet<Vec<Lit>> {
    let models = iter_assignments(formula.cnf.variable_count())
        .filter(|model| formula.cnf.clauses().all(|clause| model.satisfies(clause)));
    models.map(|model| project_model(formula, &model)).collect()
}

/// The library verifies each model, so a status of `sat` needs no further check.
fn solve_status(formula: &Formula, settings: &Settings) -> Status {
    reductio::solve(formula, settings).unwrap().status
}

fn count_models(formula: &Formula, settings: &Settings) -> BigUint {
    let outcome = reductio::count(formula, None, settings).unwrap();
    assert_eq!(outcome.status, Status::Complete);
    outcome.count.unwrap()
}

fn get_statistic<S>(outcome: &Outcome<S>, name: &str) -> u64 {
    outcome.stats.iter().find(|(key, _)| *key == name).unwrap().1
}

#[test]
fn complete_engines_agree_with_brute_force() {
    for formula in generate_small_formulas() {
        let expected = if enumerate_by_brute_force(&formula).is_empty() { Status::Unsat } else { Status::Sat };
        for settings in BRANCHINGS
            .map(create_dpll_settings)
            .into_iter()
            .chain([Engine::Lookahead, Engine::Auto].map(create_settings))
        {
            assert_eq!(solve_status(&formula, &settings), expected, "{settings:?} {formula:?}");
        }
    }
}

#[test]
fn lists_and_counts_agree_with_brute_force() {
    for (formula, branching) in generate_small_formulas().zip(BRANCHINGS.into_iter().flat_map(|rule| [rule; 7]).cycle())
    {
        let expected = enumerate_by_brute_force(&formula);
        for settings in [create_dpll_settings(branching), create_settings(Engine::Auto)] {
            let mut listed = Vec::new();
            let visit = |model: &Model| {
                listed.push(project_model(&formula, model));
                ControlFlow::Continue(())
            };
            reductio::list(&formula, &settings, visit).unwrap();
            listed.sort();
            assert!(listed.iter().eq(&expected), "{formula:?}");
            assert_eq!(count_models(&formula, &settings), expected.len().into(), "{formula:?}");
        }
    }
}

#[test]
fn counter_agrees_with_enumeration() {
    for seed in 0..40 {
        let mut formula = generate_random_formula(26 + seed % 5, [45, 70][seed % 2], &[2, 3, 3, 4], seed as u64);
        formula.projection = (seed % 4 < 2).then(|| (4..20).map(Var::new).collect());
        let listed = reductio::list(&formula, &create_settings(Engine::Dpll), |_| ControlFlow::Continue(())).unwrap();
        assert_eq!(Some(count_models(&formula, &create_settings(Engine::Dpll))), listed.count, "seed {seed}");
    }
}

#[test]
fn count_is_unaffected_by_restarts_and_cache_evictions() {
    let settings = create_settings(Engine::Dpll);
    for memory in [None, Some(600_000)] {
        let (limits, incumbent) = (Limits::new(Arc::default(), memory), Default::default());
        let task = reductio::Task::Count { limit: None };
        let outcome = reductio::search::run_task(&Queens::new(10), task, &settings, &limits, &incumbent, None).unwrap();
        assert_eq!(outcome.count, Some(724u32.into()));
        assert!(get_statistic(&outcome, "decisions") > 3000, "the counter must restart");
    }
}

#[test]
fn counts_are_exact_at_any_size() {
    // Bit strings without two zeros in a row are counted by Fibonacci's numbers.
    let length = 20_000;
    let fibonacci = (0..length).fold((BigUint::from(1u32), BigUint::from(2u32)), |(a, b), _| (b.clone(), a + b)).0;
    let chain = create_formula(length as usize + 70, (1..length).map(|var| [var, var + 1]));
    assert_eq!(count_models(&chain, &create_settings(Engine::Dpll)), fibonacci << 70);
}

/// Whether each lemma of `proof` has the RUP property, up to the empty clause.
fn is_rup_refutation(cnf: &Cnf, proof: &str) -> bool {
    let normalize = |clause: &[Lit]| clause.iter().copied().collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>();
    let mut clauses: Vec<Vec<Lit>> = cnf.clauses().map(normalize).collect();
    for line in proof.lines() {
        let numbers = line.split(' ').filter_map(|word| word.parse().ok()).filter(|&number| number != 0);
        let lemma = normalize(&numbers.map(Lit::from_dimacs).collect::<Vec<_>>());
        if line.starts_with('d') {
            clauses.swap_remove(clauses.iter().rposition(|clause| *clause == lemma).unwrap());
            continue;
        }
        let mut is_false = vec![false; 2 * cnf.variable_count()];
        lemma.iter().for_each(|lit| is_false[lit.code()] = true);
        'propagation: loop {
            let mut progress = false;
            for clause in &clauses {
                let mut remaining = clause.iter().copied().filter(|lit| !is_false[lit.code()]);
                match (remaining.next(), remaining.next()) {
                    (None, _) => break 'propagation,
                    (Some(unit), None) => progress |= !std::mem::replace(&mut is_false[(!unit).code()], true),
                    _ => {}
                }
            }
            if !progress {
                return false;
            }
        }
        if lemma.is_empty() {
            return true;
        }
        clauses.push(lemma);
    }
    false
}

#[test]
fn refutations_have_valid_proofs_and_agree_with_cdcl() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("proof");
    let mut refutation_count = 0;
    for formula in generate_medium_formulas().chain(generate_small_formulas().take(100)).chain([generate_pigeonhole(5)])
    {
        let expected = solve_status(&formula, &create_settings(Engine::Varisat));
        for engine in [Engine::Dpll, Engine::Lookahead] {
            let proof = Some(Arc::new(Proof::new("proof", File::create(&path).unwrap())));
            assert_eq!(
                solve_status(&formula, &Settings { proof, ..create_settings(engine.clone()) }),
                expected,
                "{engine}"
            );
            if expected == Status::Unsat {
                assert!(is_rup_refutation(&formula.cnf, &fs::read_to_string(&path).unwrap()), "{engine} {formula:?}");
                refutation_count += 1;
            }
        }
    }
    assert!(refutation_count > 60);
    assert!(!is_rup_refutation(&generate_pigeonhole(5).cnf, "0\n"));
}

#[test]
fn parallel_lookahead_and_auto_agree_with_sequential_lookahead() {
    for formula in (0..8).map(|seed| generate_random_formula(200, 865, &[3], seed)).chain([generate_pigeonhole(7)]) {
        let expected = solve_status(&formula, &create_settings(Engine::Lookahead));
        for (engine, threads) in [(Engine::Lookahead, 3), (Engine::Auto, 1), (Engine::Auto, 2)] {
            assert_eq!(solve_status(&formula, &Settings { threads, ..create_settings(engine) }), expected);
        }
    }
}

#[test]
fn auto_agrees_with_brute_force_on_every_branch() {
    for (formula, seed) in generate_small_formulas().take(200).zip(0..) {
        let expected_count = enumerate_by_brute_force(&formula).len();
        let expected = if expected_count == 0 { Status::Unsat } else { Status::Sat };
        let mut settings =
            Settings { threads: 1 + seed as usize % 3, threshold_override: Some(seed), ..Settings::default() };
        settings.engine_options.flips = Some(1000);
        assert_eq!(solve_status(&formula, &settings), expected, "seed {seed}");
        assert_eq!(count_models(&formula, &settings), expected_count.into(), "seed {seed}");
    }
}

#[test]
fn cubes_partition_the_assignments_over_projection_variables() {
    for (formula, cube_count) in
        generate_small_formulas().take(200).zip([1, 2, 3, 7, 16, 100, 5000].into_iter().cycle())
    {
        let variable_count = formula.cnf.variable_count();
        let shown = formula.projection.clone().unwrap_or_else(|| (0..variable_count).map(Var::new).collect());
        let cubes = lookahead::generate_cubes(&formula.cnf, &shown, cube_count, &Limits::default()).unwrap();
        assert_eq!(cubes.len(), cube_count.min(1 << shown.len()));
        assert!(cubes.iter().flatten().all(|lit| shown.contains(&lit.var())));
        for model in iter_assignments(variable_count) {
            assert_eq!(cubes.iter().filter(|cube| cube.iter().all(|&lit| model.is_true(lit))).count(), 1);
        }
    }
}

#[test]
fn every_model_belongs_to_exactly_one_shard() {
    for (seed, count) in (0..24).zip([2, 5, 16, 37].into_iter().cycle()) {
        let formula = generate_random_formula(40, 130 + seed as usize, &[3], seed);
        let shown: Vec<Var> = (0..40).map(Var::new).collect();
        let get_cubes =
            |index| lookahead::generate_shard_cubes(&formula.cnf, &shown, Shard { index, count }, &Limits::default());
        let cubes: Vec<_> = (0..count).flat_map(|index| get_cubes(index).unwrap()).collect();
        let listed = reductio::list(&formula, &create_settings(Engine::Dpll), |model| {
            assert_eq!(
                cubes.iter().filter(|cube| cube.iter().all(|&lit| model.is_true(lit))).count(),
                1,
                "seed {seed}"
            );
            ControlFlow::Continue(())
        });
        assert_eq!(listed.unwrap().status, Status::Complete);
    }
}

#[test]
fn shards_of_a_refutation_are_balanced() {
    let formula = generate_random_formula(230, 1020, &[3], 1);
    let conflicts = [0, 1, 2, 3].map(|index| {
        let settings = Settings { shard: Some(Shard { index, count: 4 }), ..create_settings(Engine::Lookahead) };
        let outcome = reductio::solve(&formula, &settings).unwrap();
        assert_eq!(outcome.status, Status::Partial);
        get_statistic(&outcome, "conflicts")
    });
    assert!(conflicts.iter().all(|&count| 2 * count < conflicts.iter().sum()), "{conflicts:?}");
}

#[test]
fn walksat_finds_models_and_reports_unknown_at_the_flip_limit() {
    let mut unknown_count = 0;
    for formula in generate_small_formulas().take(300) {
        let satisfiable = !enumerate_by_brute_force(&formula).is_empty();
        for mut settings in [WalkRule::Classic, WalkRule::Probsat].map(create_walksat_settings) {
            settings.engine_options.flips = Some(20_000);
            let status = solve_status(&formula, &settings);
            assert_eq!(status == Status::Sat, satisfiable, "{settings:?} {formula:?}");
            unknown_count += usize::from(status == Status::Unknown);
        }
    }
    assert!(unknown_count > 50);
    for threads in [1, 2] {
        assert_eq!(
            solve_status(&generate_pigeonhole(3), &Settings { threads, ..create_settings(Engine::Walksat) }),
            Status::Unknown
        );
    }
}

#[test]
fn walksat_solves_each_clause_length_and_queens() {
    for (variable_count, clauses, length) in
        [(20_000, 78_000, 3), (500, 4400, 4), (300, 5400, 5), (200, 7000, 6), (100, 7000, 7)]
    {
        for rule in [WalkRule::Classic, WalkRule::Probsat] {
            assert_eq!(
                solve_status(
                    &generate_random_formula(variable_count, clauses, &[length], 1),
                    &create_walksat_settings(rule)
                ),
                Status::Sat,
                "{length} {rule:?}"
            );
        }
    }
    for amo in [
        AmoEncoding::Pairwise,
        AmoEncoding::Sequential,
        AmoEncoding::Product,
        AmoEncoding::Bitwise,
        AmoEncoding::Bimander,
    ] {
        let mut settings = create_settings(Engine::Walksat);
        (settings.style.amo, settings.engine_options.flips) = (Some(amo), Some(100_000));
        assert_eq!(reductio::solve(&Queens::new(40), &settings).unwrap().status, Status::Sat, "{amo:?}");
    }
}

#[test]
fn walksat_variable_elimination_preserves_satisfiability() {
    for seed in 0..300 {
        let formula = generate_random_formula(12, 14 + seed % 12, &[2, 2, 2, 2, 2, 2, 3], seed as u64);
        let mut settings = create_settings(Engine::Walksat);
        settings.engine_options.flips = Some(5000);
        assert_eq!(
            solve_status(&formula, &settings) == Status::Sat,
            solve_status(&formula, &create_settings(Engine::Dpll)) == Status::Sat,
            "{formula:?}"
        );
    }
}

#[test]
fn lookahead_solves_queens_with_few_decisions() {
    let outcome = reductio::solve(&Queens::new(30), &create_settings(Engine::Lookahead)).unwrap();
    assert!(outcome.status == Status::Sat && get_statistic(&outcome, "decisions") < 1000);
}

#[test]
fn degenerate_formulas_are_decided() {
    let cases: [(usize, &[&[i32]], Status); 6] = [
        (0, &[], Status::Sat),
        (3, &[], Status::Sat),
        (0, &[&[]], Status::Unsat),
        (2, &[&[1, 2], &[]], Status::Unsat),
        (2, &[&[1, -1], &[2, 2, 2], &[-2, 1, -2]], Status::Sat),
        (1, &[&[1, 1], &[-1, -1, -1]], Status::Unsat),
    ];
    for (variable_count, clauses, expected) in cases {
        let formula = create_formula(variable_count, clauses);
        for engine in [Engine::Dpll, Engine::Lookahead, Engine::Walksat, Engine::Auto] {
            assert_eq!(solve_status(&formula, &create_settings(engine)), expected, "{clauses:?}");
        }
        assert_eq!(
            count_models(&formula, &create_settings(Engine::Dpll)),
            enumerate_by_brute_force(&formula).len().into()
        );
    }
}

#[test]
fn deep_search_does_not_overflow_the_stack() {
    let outcome = reductio::solve(&generate_xor_pairs(60_000), &create_settings(Engine::Dpll)).unwrap();
    assert_eq!((outcome.status, get_statistic(&outcome, "decisions")), (Status::Sat, 60_000));
}

#[test]
fn autarkies_need_no_decision() {
    let outcome = reductio::solve(&generate_xor_pairs(500), &create_settings(Engine::Lookahead)).unwrap();
    assert_eq!((outcome.status, get_statistic(&outcome, "decisions")), (Status::Sat, 0));
}

#[test]
fn timeout_yields_unknown() {
    let hard = generate_random_formula(900, 4200, &[3], 0);
    for engine in [Engine::Dpll, Engine::Lookahead, Engine::Walksat, Engine::Auto] {
        let settings = Settings { timeout: Some(Duration::from_millis(30)), threads: 2, ..create_settings(engine) };
        assert_eq!(solve_status(&hard, &settings), Status::Unknown);
    }
    let settings = Settings { timeout: Some(Duration::from_millis(30)), ..create_settings(Engine::Dpll) };
    assert_eq!(reductio::count(&hard, None, &settings).unwrap().status, Status::Unknown);
}

#[test]
fn same_seed_reproduces_the_run() {
    let formula = generate_random_formula(200, 800, &[3], 2);
    let run = |engine, seed| {
        let outcome = reductio::solve(&formula, &Settings { seed, ..create_settings(engine) }).unwrap();
        (outcome.solution, outcome.stats)
    };
    for engine in [Engine::Dpll, Engine::Lookahead, Engine::Walksat] {
        assert_eq!(run(engine.clone(), 5), run(engine, 5));
    }
    assert_ne!(run(Engine::Walksat, 5), run(Engine::Walksat, 6));
}

fn solve_with_trace(formula: &Formula, settings: Settings) -> (Outcome<Model>, Vec<TraceEvent>) {
    let trace = Arc::new(Trace::new(100_000, false));
    let outcome = reductio::solve(formula, &Settings { trace: Some(trace.clone()), ..settings }).unwrap();
    (outcome, trace.steps().split_off(1))
}

#[test]
fn dpll_trace_records_each_event() {
    let formula = create_formula(4, [[1, 2], [-1, 2], [-1, -2], [3, 4], [1, -2]]);
    let (outcome, events) = solve_with_trace(&formula, create_dpll_settings(Branching::First));
    assert_eq!(
        format!("{events:?}"),
        "[Pure(3), Decide(1), PropagateWithReason { lit: 2, reason: [-1, 2] }, Conflict([-1, -2]), Backtrack(0), \
         Propagate(-1), PropagateWithReason { lit: 2, reason: [1, 2] }, Conflict([1, -2])]"
    );
    assert_eq!((get_statistic(&outcome, "decisions"), get_statistic(&outcome, "conflicts")), (1, 2));
}

#[test]
fn pure_literal_elimination_reaches_a_fixpoint() {
    let (_, events) = solve_with_trace(
        &create_formula(4, [[1, 2], [-2, 3], [-3, 4], [-4, 3]]),
        create_dpll_settings(Branching::First),
    );
    assert_eq!(format!("{:?}", &events[..2]), "[Pure(1), Pure(-2)]");
}

#[test]
fn listing_does_not_branch_on_auxiliary_variables_that_are_pure() {
    let unrelated = (1..=12).map(|pair| vec![2 * pair, 2 * pair + 1]);
    let clauses_refuting_x1 = [[30, 31], [30, -31], [-30, 31], [-30, -31]].map(|[a, b]| vec![-1, a, b]);
    let formula =
        Formula { projection: Some(vec![Var::new(0)]), ..create_formula(0, unrelated.chain(clauses_refuting_x1)) };
    let outcome =
        reductio::list(&formula, &create_dpll_settings(Branching::First), |_| ControlFlow::Continue(())).unwrap();
    assert_eq!((get_statistic(&outcome, "decisions"), outcome.count), (2, Some(1u32.into())));
}

#[test]
fn walksat_trace_counts_falsified_clauses() {
    let formula = generate_random_formula(300, 1200, &[3], 3);
    let (outcome, events) = solve_with_trace(&formula, create_settings(Engine::Walksat));
    let (mut model, mut recorded_flips) = (Model::default(), 0);
    for event in events {
        match event {
            TraceEvent::Assignment(true_lits) => {
                model.0 = (0..300).map(|var| true_lits.contains(&Var::new(var).lit(true))).collect()
            }
            TraceEvent::Flip { lit, flips, unsatisfied } => {
                lit.into_iter().for_each(|lit| model.0[lit.var().index()] = lit.is_positive());
                assert_eq!(formula.cnf.clauses().filter(|clause| !model.satisfies(clause)).count(), unsatisfied);
                recorded_flips = flips;
            }
            _ => {}
        }
    }
    assert!(recorded_flips > 1100, "the trace must omit some flips");
    assert_eq!((recorded_flips, Some(&model)), (get_statistic(&outcome, "flips"), outcome.solution.as_ref()));
}
