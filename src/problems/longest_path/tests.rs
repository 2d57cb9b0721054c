//! Compares the block bound with textbook branch and bound, on graphs larger than those of the conformance suite.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::portfolio::{Incumbent, SearchContext};
use crate::{Engine, Graph, Limits, Settings, Task};

/// A sparse graph, so that it has several blocks. It is often bipartite or unweighted.
fn generate_instance(rng: &mut Pcg64Mcg) -> LongestPathProblem {
    let (vertex_count, is_directed, is_bipartite) =
        (rng.random_range(1..14), rng.random_bool(0.4), rng.random_bool(0.5));
    let pairs = (0..rng.random_range(0..=3 * vertex_count))
        .map(|_| (rng.random_range(0..vertex_count), rng.random_range(0..vertex_count)));
    let edges = pairs.filter(|(tail, head)| !is_bipartite || tail % 2 != head % 2).collect_vec();
    let mut graph = Graph::new(vertex_count as usize, &edges, is_directed);
    if rng.random() {
        let weight_matrix = (0..256).map(|_| rng.random_range(-2..9)).collect_vec();
        let matrix_indices =
            graph.arcs().map(|(tail, head)| if is_directed || tail < head { (tail, head) } else { (head, tail) });
        let weights = matrix_indices.map(|(tail, head)| weight_matrix[16 * tail + head]).collect();
        graph = graph.with_weights(weights);
    }
    let [from, to] = [(); 2].map(|()| rng.random_bool(0.5).then(|| rng.random_range(0..graph.len())));
    LongestPath { paths: Paths { graph, from, to }, scale: 0, at_least: None }.into()
}

#[test]
fn branch_and_bound_keeps_every_optimal_path() {
    let settings = |engine: Engine| Settings { threads: 1, ..engine.into() };
    for seed in 0..4000 {
        let problem = generate_instance(&mut Pcg64Mcg::seed_from_u64(seed));
        let expected = crate::count(&problem, None, &settings(Engine::Backtrack)).unwrap();
        let native = crate::count(&problem, None, &settings(Engine::Native)).unwrap();
        assert_eq!((native.bound, &native.count), (expected.bound, &expected.count), "seed {seed}");

        let search = |problem: &LongestPathProblem, task| {
            let (settings, incumbent) = (settings(Engine::Native), Incumbent::default());
            let context = SearchContext::new(problem, task, &settings, &Limits::default(), &incumbent);
            context.build_outcome(native::run_branch_and_bound(&problem.instance.paths, &context)).unwrap()
        };
        assert_eq!(search(&problem, Task::Solve).objective, expected.bound, "seed {seed}");
        let bounded = problem.with_bound(expected.bound.unwrap_or(0)).unwrap();
        assert_eq!(search(&bounded, Task::Count { limit: None }).count, expected.count, "seed {seed}");
    }
}

#[test]
fn branch_and_cut_and_the_forest_method_match_backtracking() {
    let settings = Settings { threads: 1, ..Engine::Backtrack.into() };
    for seed in 0..1500 {
        let mut problem = generate_instance(&mut Pcg64Mcg::seed_from_u64(seed));
        // These weights exceed the precision of the LP.
        if seed % 5 == 0 {
            let graph = &problem.instance.paths.graph;
            let weights =
                graph.arcs().enumerate().map(|(arc, (u, v))| (graph.weight(arc) << 70) + (u * v % 7) as Value);
            problem.instance.paths.graph = graph.clone().with_weights(weights.collect());
        }
        let search = |problem: &LongestPathProblem, task| {
            let incumbent = Incumbent::default();
            let context = SearchContext::new(problem, task, &settings, &Limits::default(), &incumbent);
            context.build_outcome(branch_and_cut::search(&problem.instance.paths, &context)).unwrap()
        };
        let optimum = crate::solve(&problem, &settings).unwrap().objective;
        assert_eq!(search(&problem, Task::Solve).objective, optimum, "seed {seed}");
        assert_eq!(crate::solve(&problem, &Engine::Native.into()).unwrap().objective, optimum, "seed {seed}");
        let bounded = problem.with_bound(optimum.unwrap_or(0) - Value::from(seed % 2)).unwrap();
        let expected_count = crate::count(&bounded, None, &settings).unwrap().count;
        assert_eq!(search(&bounded, Task::Count { limit: None }).count, expected_count, "seed {seed}");
    }
}

#[test]
fn auto_finds_the_optimum_with_any_thresholds() {
    for seed in 0..300 {
        let problem = generate_instance(&mut Pcg64Mcg::seed_from_u64(seed));
        let expected = crate::solve(&problem, &Engine::Backtrack.into()).unwrap();
        let settings =
            Settings { threads: 1 + seed as usize % 3, threshold_override: Some(seed), ..Settings::default() };
        let outcome = crate::solve(&problem, &settings).unwrap();
        assert_eq!((outcome.status, outcome.objective), (expected.status, expected.objective), "seed {seed}");
    }
}
