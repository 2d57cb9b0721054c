//! Compares each pruning rule and each stage of the native engine with the Held–Karp dynamic program.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::alternating::{find_two_factor, violates_hall_condition};
use super::backtrack::PrunedPathSearch;
use super::branch_decomposition::build_decomposition;
use super::cycle_reduction::CycleReduction;
use super::dynamic_programming::{TableResult, compute_tables};
use super::obstructions::ObstructionCheck;
use super::patching::Patcher;
use super::two_factor::TwoFactor;
use super::{Hamilton, HamiltonInstance, HamiltonProblem, Shape, kernel, native};
use crate::portfolio::{Incumbent, SearchContext, StrategyFn};
use crate::problems::paths::PathInstance;
use crate::problems::paths::backtrack::PartialPath;
use crate::search::backtrack;
use crate::{Engine, Graph, Limits, Rules, Settings, Stop, Task};

/// Random graphs near the Hamiltonicity threshold: bipartite, with hubs, in two clusters, or uniform.
fn generate_instances(case_count: u64, max_vertex_count: u32) -> impl Iterator<Item = HamiltonInstance> {
    (0..case_count).map(move |seed| {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let (vertex_count, is_directed, kind) =
            (rng.random_range(3..=max_vertex_count), rng.random_bool(0.3), rng.random_range(0..5));
        let (density, split) =
            (rng.random_range(2.0..6.0) / f64::from(vertex_count), vertex_count / 2 + rng.random_range(0..2));
        let edge_probability = |u: u32, v: u32| match kind {
            0 if (u < split) == (v < split) => 0.0,
            1 if (u < split) != (v < split) => density / 3.0,
            0 | 1 => 2.0 * density,
            2 if u.min(v) < 3 => 0.9,
            2 => density / 3.0,
            _ => density,
        };
        let pairs = (0..vertex_count).cartesian_product(0..vertex_count).filter(|&(u, v)| is_directed || u < v);
        let edges = pairs.filter(|&(u, v)| rng.random_bool(edge_probability(u, v).min(1.0))).collect_vec();
        let [from, to] = [(); 2].map(|()| rng.random_bool(0.4).then(|| rng.random_range(0..vertex_count as usize)));
        let shape = if rng.random() { Shape::Cycle { from } } else { Shape::Path { from, to } };
        Hamilton { graph: Graph::new(vertex_count as usize, &edges, is_directed), shape }.into()
    })
}

/// Whether a path from one of `firsts` to one of `lasts` visits every vertex.
fn has_path(graph: &Graph, firsts: &[usize], lasts: &[usize]) -> bool {
    // For each vertex set, the mask of the vertices where a path through exactly that set can end.
    let mut end_masks = vec![0usize; 1 << graph.len()];
    firsts.iter().for_each(|&first| end_masks[1 << first] = 1 << first);
    for set in 0..end_masks.len() {
        let reachable = end_masks[set];
        let tails = (0..graph.len()).filter(|tail| reachable >> tail & 1 == 1);
        for head in tails.flat_map(|tail| graph.neighbors(tail)).filter(|head| set >> head & 1 == 0) {
            end_masks[set | 1 << head] |= 1 << head;
        }
    }
    lasts.iter().any(|last| end_masks[end_masks.len() - 1] >> last & 1 == 1)
}

fn is_solvable(instance: &HamiltonInstance) -> bool {
    let vertices = 0..instance.graph.len();
    let firsts = vertices.clone().filter(|&vertex| instance.can_start(vertex)).collect_vec();
    has_path(&instance.graph, &firsts, &vertices.filter(|&vertex| instance.can_end(vertex)).collect_vec())
}

fn with_context<T>(
    instance: &HamiltonInstance,
    task: Task,
    strategy: impl FnOnce(&SearchContext<Vec<usize>>) -> T,
) -> T {
    let settings = Settings { threads: 1, ..Settings::default() };
    strategy(&SearchContext::new(instance, task, &settings, &Limits::default(), &Incumbent::default()))
}

#[track_caller]
fn assert_correct_result(instance: &HamiltonInstance, reduction: &CycleReduction, cycle: Option<TwoFactor>) {
    assert_eq!(cycle.is_some(), is_solvable(instance), "{instance:?}");
    assert_eq!(cycle.map_or(Ok(()), |cycle| instance.verify(&reduction.decode_cycle(&cycle))), Ok(()), "{instance:?}");
}

/// The instances that pass the first checks, and so reach the later stages.
fn generate_unobstructed(case_count: u64, max_vertex_count: u32) -> impl Iterator<Item = HamiltonInstance> {
    generate_instances(case_count, max_vertex_count).filter(|instance| {
        ObstructionCheck::new(instance, &|vertex| vertex.to_string(), &Limits::default())
            .find_endpoint_obstruction()
            .is_ok_and(|found| found.is_none())
    })
}

#[test]
fn obstructions_are_sound_and_restricted_endpoints_keep_a_solution() -> Result<(), Stop> {
    let (limits, mut refutation_counts) = (Limits::default(), [0; 3]);
    for instance in generate_instances(20_000, 10) {
        let mut check = ObstructionCheck::new(&instance, &|vertex| vertex.to_string(), &limits);
        let (solvable, is_not_tough) = (is_solvable(&instance), check.find_toughness_violation()?.is_some());
        let obstructed = check.find_endpoint_obstruction()?.is_some();
        let (firsts, lasts) = (&check.endpoints.firsts, &check.endpoints.lasts);
        let violates_hall = !obstructed
            && violates_hall_condition(CycleReduction::with_endpoints(&instance, &check.endpoints).graph(), &limits)?;
        assert!(!solvable || !(obstructed || is_not_tough || violates_hall), "{instance:?}");
        assert!(!solvable || has_path(&instance.graph, firsts, lasts), "{instance:?}");
        refutation_counts
            .iter_mut()
            .zip([obstructed, is_not_tough && !obstructed, violates_hall])
            .for_each(|(sum, is_refuted)| *sum += u32::from(is_refuted));
    }
    assert!(
        refutation_counts.iter().all(|&case_count| case_count > 100),
        "each rule is exercised: {refutation_counts:?}"
    );
    Ok(())
}

#[test]
fn patching_solves_most_satisfiable_instances() -> Result<(), Stop> {
    let (limits, mut solvable, mut found) = (Limits::default(), 0, 0);
    for instance in generate_unobstructed(5000, 12) {
        let reduction = CycleReduction::new(&instance);
        solvable += u32::from(is_solvable(&instance));
        let Ok(mut cycles) = find_two_factor(reduction.graph(), &limits)? else { continue };
        if Patcher::new(reduction.graph(), Pcg64Mcg::seed_from_u64(0), &limits).patch_cycles(&mut cycles, 30)?.len()
            == 1
        {
            assert_correct_result(&instance, &reduction, Some(cycles));
            found += 1;
        }
    }
    assert!(10 * found > 9 * solvable, "{found} of {solvable}");
    Ok(())
}

/// Truncates the decomposition at random, so that the kernel gets anything from single edges to large tables.
#[test]
fn tables_and_kernel_agree_with_held_karp() -> Result<(), Stop> {
    let (rng, mut result_counts) = (&mut Pcg64Mcg::seed_from_u64(1), [0; 4]);
    for instance in generate_unobstructed(6000, 12) {
        let reduction = CycleReduction::new(&instance);
        let graph = reduction.graph();
        for is_truncated in [false, true] {
            let mut subgraphs = build_decomposition(graph, &Limits::default())?;
            subgraphs.truncate(if is_truncated {
                rng.random_range(graph.arc_count() / 2..=subgraphs.len())
            } else {
                subgraphs.len()
            });
            let (result_index, cycle) =
                with_context(&instance, Task::Solve, |context| match compute_tables(graph, subgraphs, context)? {
                    TableResult::Cycle(cycle) => Ok((0, Some(cycle))),
                    TableResult::NoCycle => Ok((1, None)),
                    TableResult::Partial(tables) => {
                        let (mut patcher, is_patched) =
                            (Patcher::new(graph, context.new_rng(0), &context.limits), rng.random_bool(0.3));
                        let patch = |factor: &mut TwoFactor| {
                            if is_patched { patcher.patch_cycles(factor, 1) } else { Ok(factor.collect_cycles()) }
                        };
                        kernel::solve_kernel(graph, &tables, context, patch)
                            .map(|cycle| (2 + usize::from(cycle.is_none()), cycle))
                    }
                })?;
            assert_correct_result(&instance, &reduction, cycle);
            result_counts[result_index] += 1;
        }
    }
    assert!(result_counts.iter().all(|&case_count| case_count > 100), "each result is exercised: {result_counts:?}");
    Ok(())
}

#[test]
fn auto_and_native_agree_with_held_karp_with_any_thresholds() {
    for (instance, seed) in generate_unobstructed(1500, 11).zip(0..) {
        let expected = is_solvable(&instance);
        let problem = HamiltonProblem::from(instance);
        for engine in [Engine::Auto, Engine::Native] {
            let settings = Settings { threads: 1, threshold_override: Some(seed), ..engine.into() };
            assert_eq!(crate::solve(&problem, &settings).unwrap().solution.is_some(), expected, "seed {seed}");
            let count = crate::count(&problem, Some(1), &settings).unwrap().count;
            assert_eq!(count, Some(u32::from(expected).into()), "seed {seed}");
        }
    }
}

#[test]
fn pruning_preserves_the_solution_count() {
    for instance in generate_instances(3000, 9) {
        let count_solutions = |strategy: StrategyFn<Vec<usize>>| {
            with_context(&instance, Task::Count { limit: None }, |context| {
                context.build_outcome(strategy(context)).unwrap().count
            })
        };
        let expected = count_solutions(&|context| backtrack::search_tree(PartialPath::new(&instance), context));
        let outcome = with_context(&instance, Task::Solve, |context| {
            context.build_outcome(native::run_native(&instance, &|_| String::new(), context))
        });
        for hint in [Vec::new(), outcome.unwrap().solution.unwrap_or_default()] {
            assert_eq!(
                count_solutions(&|context| backtrack::search_tree(PrunedPathSearch::new(&instance, &hint), context)),
                expected,
                "{instance:?}"
            );
        }
    }
}
