//! Each strategy alone, against brute force.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::formula::{Cnf, Lit, Var};
use crate::limits::Limits;
use crate::{Settings, Stop};

const CASE_COUNT: u64 = 400;

/// Clauses, soft clauses with and without converse clauses, an implication chain, and repeated objective variables.
fn generate_instance(rng: &mut Pcg64Mcg) -> Instance<'static> {
    let base_count = rng.random_range(1..=9);
    let (mut cnf, mut terms) = (Cnf::new(base_count), Vec::new());
    let max_weight = [1, 6, 1000, u64::MAX][rng.random_range(0..4)];
    let is_negative = rng.random_bool(0.3);
    let generate_clause = |rng: &mut Pcg64Mcg| -> Vec<Lit> {
        let len = if is_negative { 2 } else { rng.random_range(1..=4).max(rng.random_range(1..=3)) };
        (0..len).map(|_| Var::new(rng.random_range(0..base_count)).lit(!is_negative && rng.random())).collect()
    };
    (0..rng.random_range(0..=3 * base_count)).for_each(|_| cnf.push(&generate_clause(rng)));
    let is_chain = !is_negative && rng.random_bool(0.2);
    for index in 0..base_count {
        let lit = Var::new(index).lit(is_chain || (!is_negative && rng.random()));
        terms.push((lit, rng.random_range(0..=max_weight)));
        if is_chain && index > 0 {
            cnf.push(&[!lit, Var::new(index - 1).lit(true)]);
        }
    }
    if !is_negative {
        terms.extend(generate_clause(rng).into_iter().map(|lit| (lit, rng.random_range(0..=max_weight))));
        for index in base_count..rng.random_range(base_count..=11) {
            let (clause, relaxation) = (generate_clause(rng), Var::new(index).lit(rng.random()));
            cnf.push(&[&clause[..], &[relaxation]].concat());
            clause.iter().filter(|_| rng.random()).for_each(|&lit| cnf.push(&[!relaxation, !lit]));
            terms.push((relaxation, rng.random_range(1..=max_weight)));
        }
    }
    let mut instance = Instance {
        variable_count: cnf.variable_count(),
        clauses: FlatLists::from_cnf(&cnf, &mut Limits::default().new_poller()).unwrap(),
        decision_variables: (0..base_count).map(Var::new).collect(),
        ..Instance::default()
    };
    instance.set_objective(&terms);
    instance
}

fn is_model(instance: &Instance, model: &Model) -> bool {
    instance.clauses.iter().all(|clause| model.satisfies(clause))
}

/// The models, by increasing cost.
fn list_models(instance: &Instance) -> Vec<Model> {
    let to_model = |bits: u32| Model((0..instance.variable_count).map(|index| bits >> index & 1 == 1).collect());
    let mut models: Vec<_> =
        (0..1 << instance.variable_count).map(to_model).filter(|model| is_model(instance, model)).collect();
    models.sort_by_cached_key(|model| instance.evaluate_cost(model));
    models
}

/// Checks every report and status of `search`, and returns the number of cases that it decided. A heuristic starts
/// from the worst model, and is stopped when it reports an optimal one.
fn count_decided_cases(is_heuristic: bool, search: impl Fn(Instance, &Bounds, &EngineContext) -> SearchResult) -> u64 {
    let mut decided_count = 0;
    for seed in 0..CASE_COUNT {
        let generate = || generate_instance(&mut Pcg64Mcg::seed_from_u64(seed));
        let instance = generate();
        let models = list_models(&instance);
        let optimum = models.first().map(|model| instance.evaluate_cost(model));
        let max_cost = optimum.filter(|_| seed % 3 == 0 && !is_heuristic).map(|cost| cost - Value::from(seed % 2));
        let on_progress = |progress: Progress, _: &EngineContext| {
            match progress {
                Progress::LowerBound(bound) => assert!(optimum.is_none_or(|cost| bound <= cost), "seed {seed}"),
                Progress::Model(model, cost) => {
                    assert!(is_model(&instance, model) && instance.evaluate_cost(model) == cost, "seed {seed}");
                    if is_heuristic && Some(cost) == optimum {
                        return Ok(SearchStatus::Solved);
                    }
                }
            }
            Ok(SearchStatus::Incomplete)
        };
        let bounds = Bounds::new(max_cost, &on_progress);
        let settings = Settings { seed, threshold_override: Some(seed), ..Settings::default() };
        let timeout = Duration::from_secs(if is_heuristic { 1 } else { 60 });
        let context = EngineContext::new(&settings, &Limits::default().with_timeout(Instant::now(), Some(timeout)));
        let initial = models.last().filter(|_| is_heuristic || seed % 5 == 0);
        let status = match initial.map(|model| bounds.report_model(model, instance.evaluate_cost(model), &context)) {
            None if is_heuristic => Ok(SearchStatus::Solved),
            None | Some(Ok(SearchStatus::Incomplete)) => search(generate(), &bounds, &context),
            Some(status) => status,
        };
        match status {
            Ok(SearchStatus::Exhausted) => {
                assert!(!is_heuristic, "seed {seed}");
                let is_within_bound = |&cost: &Value| max_cost.is_none_or(|max_cost| cost <= max_cost);
                assert_eq!(
                    bounds.get_best_cost().filter(is_within_bound),
                    optimum.filter(is_within_bound),
                    "seed {seed}"
                );
                decided_count += 1;
            }
            Ok(SearchStatus::Solved) => decided_count += 1,
            Ok(SearchStatus::Incomplete) | Err(Stop::Timeout) => {}
            Err(stop) => panic!("seed {seed}: {stop:?}"),
        }
    }
    decided_count
}

fn count_cases_of_strategy(is_heuristic: bool, search: fn(&Worker) -> SearchResult) -> u64 {
    count_decided_cases(is_heuristic, |instance, bounds, context| {
        search(&Worker::new(&instance, bounds, context, 0, 1.0))
    })
}

#[test]
fn core_guided_search_matches_brute_force() {
    assert_eq!(count_cases_of_strategy(false, cores::search), CASE_COUNT);
}

#[test]
fn linear_search_matches_brute_force() {
    assert_eq!(count_cases_of_strategy(false, linear_search::search), CASE_COUNT);
}

#[test]
fn branch_and_bound_matches_brute_force() {
    assert_eq!(count_cases_of_strategy(false, branch_and_bound::search), CASE_COUNT);
}

#[test]
fn russian_doll_search_matches_brute_force() {
    // A quarter of the cases have weights beyond 64 bits.
    assert!(count_cases_of_strategy(false, russian_doll::search) >= CASE_COUNT * 2 / 3);
}

#[test]
fn branch_and_cut_matches_brute_force() {
    // A quarter of the cases have weights beyond the range of floating point.
    assert!(count_cases_of_strategy(false, branch_and_cut::search) >= CASE_COUNT * 2 / 3);
}

#[test]
fn branch_and_cut_matches_brute_force_on_knapsack_rows() {
    const VARIABLE_COUNT: usize = 10;
    for seed in 0..CASE_COUNT / 4 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut generate_terms = |len| -> Vec<(Lit, u64)> {
            (0..len)
                .map(|_| (Lit::from_code(rng.random_range(0..2 * VARIABLE_COUNT)), rng.random_range(1..30)))
                .collect()
        };
        let (terms, rows) = (generate_terms(15), [3, 6, 8, 12].map(&mut generate_terms));
        let sum_weights = |terms: &[(Lit, u64)], model: &Model| -> Value {
            terms.iter().filter(|term| model.is_true(term.0)).map(|term| Value::from(term.1)).sum()
        };
        let get_bound = |row: &[(Lit, u64)]| 6 * row.len() as Value;
        let models = list_models(&Instance { variable_count: VARIABLE_COUNT, ..Instance::default() });
        let feasible = models.iter().filter(|model| rows.iter().all(|row| sum_weights(row, model) <= get_bound(row)));
        let optimum = feasible.map(|model| sum_weights(&terms, model)).min();

        let context = EngineContext::new(&Settings::default(), &Limits::default());
        let encode =
            |encoder: &mut Encoder| rows.iter().try_for_each(|row| encoder.weighted_at_most(row, get_bound(row)));
        let cnf = crate::sat::build_cnf(VARIABLE_COUNT, &context, &encode).unwrap();
        let mut instance = Instance {
            variable_count: cnf.variable_count(),
            clauses: FlatLists::from_cnf(&cnf, &mut context.limits.new_poller()).unwrap(),
            source: Some(Source { encode: &encode, variable_count: VARIABLE_COUNT, terms: &terms }),
            ..Instance::default()
        };
        instance.set_objective(&terms);
        let bounds = Bounds::new(None, &|_, _| Ok(SearchStatus::Incomplete));
        let status = branch_and_cut::search(&Worker::new(&instance, &bounds, &context, 0, 1.0)).unwrap();
        assert_eq!((status, bounds.get_best_cost()), (SearchStatus::Exhausted, optimum), "seed {seed}");
    }
}

#[test]
fn branch_and_cut_matches_brute_force_on_recovered_cardinality_constraints() {
    const VARIABLE_COUNT: usize = 10;
    let mut relaxation_count = 0;
    for seed in 0..CASE_COUNT / 4 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let terms: Vec<_> =
            (0..VARIABLE_COUNT).map(|index| (Var::new(index).lit(rng.random()), rng.random_range(1..9))).collect();
        let groups = [(); 4].map(|()| {
            let lits: Vec<Lit> = terms.iter().map(|term| term.0.with_polarity(rng.random_bool(0.2))).collect();
            let lits: Vec<Lit> = lits.into_iter().filter(|_| rng.random_bool(0.7)).collect();
            (lits, rng.random_range(2..5))
        });
        let context = EngineContext::new(&Settings::default(), &Limits::default());
        let encode =
            |encoder: &mut Encoder| groups.iter().try_for_each(|(lits, bound)| encoder.at_most(lits, *bound as Value));
        let cnf = crate::sat::build_cnf(VARIABLE_COUNT, &context, &encode).unwrap();
        let clauses = FlatLists::from_cnf(&cnf, &mut context.limits.new_poller()).unwrap();
        let mut instance = Instance { variable_count: cnf.variable_count(), clauses, ..Instance::default() };
        instance.set_objective(&terms);
        let models = list_models(&Instance { variable_count: VARIABLE_COUNT, ..Instance::default() });
        let count_true = |lits: &[Lit], model: &Model| lits.iter().filter(|&&lit| model.is_true(lit)).count();
        let feasible =
            models.iter().filter(|model| groups.iter().all(|(lits, bound)| count_true(lits, model) <= *bound));
        let optimum = feasible.map(|model| instance.evaluate_cost(model)).min();

        relaxation_count += u64::from(rows::Program::new(&instance, &context).unwrap().is_relaxation);
        let bounds = Bounds::new(None, &|_, _| Ok(SearchStatus::Incomplete));
        let status = branch_and_cut::search(&Worker::new(&instance, &bounds, &context, 0, 1.0)).unwrap();
        assert_eq!((status, bounds.get_best_cost()), (SearchStatus::Exhausted, optimum), "seed {seed}");
    }
    assert!(relaxation_count > CASE_COUNT / 8);
}

#[test]
fn local_search_reaches_the_optimum() {
    assert!(count_cases_of_strategy(true, local_search::search) >= CASE_COUNT * 99 / 100);
}

#[test]
fn neighborhood_search_reaches_the_optimum() {
    assert!(count_cases_of_strategy(true, lns::search) >= CASE_COUNT * 99 / 100);
}

#[test]
fn simplification_and_decomposition_match_brute_force() {
    let decided_count = count_decided_cases(false, |instance, bounds, context| {
        search_instance(instance, bounds, context, &|instance, bounds, _| {
            cores::search(&Worker::new(instance, bounds, context, 0, 1.0))
        })
    });
    assert_eq!(decided_count, CASE_COUNT);
}
