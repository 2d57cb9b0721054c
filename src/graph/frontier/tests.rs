//! Compares every query with brute force, on small random graphs.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::Value;

fn generate_graph(rng: &mut Pcg64Mcg, directed: bool) -> Graph {
    let (len, density, bipartite) = (rng.random_range(0..8), rng.random_range(0.1..1.0), rng.random_bool(0.3));
    let pairs = (0..len).cartesian_product(0..len).filter(|&(tail, head)| directed || tail < head);
    let edges =
        pairs.filter(|(tail, head)| (!bipartite || tail % 2 != head % 2) && rng.random_bool(density)).collect_vec();
    let graph = Graph::new(len as usize, &edges, directed);
    let table = (0..64).map(|_| rng.random_range(-2..4)).collect_vec();
    let weight = |(tail, head): (usize, usize)| {
        if directed { table[8 * tail + head] } else { table[8 * tail.min(head) + tail.max(head)] }
    };
    let weights = graph.arcs().map(weight).collect();
    graph.with_weights(weights)
}

fn enumerate_paths(graph: &Graph) -> Vec<Vec<usize>> {
    let mut paths = (0..graph.len()).map(|vertex| vec![vertex]).collect_vec();
    let mut next = 0;
    while let Some(path) = paths.get(next).cloned() {
        let successors = graph.neighbors(path[path.len() - 1]).filter(|vertex| !path.contains(vertex));
        paths.extend(successors.map(|vertex| [&path[..], &[vertex]].concat()));
        next += 1;
    }
    paths
}

/// Returns the count, after asserting that it does not depend on the state's integer type.
fn count_solutions(frontier: &Frontier, query: CountQuery) -> usize {
    let limits = Limits::default();
    assert_eq!(
        frontier.count_with_state_type::<u64>(frontier.to_transition_spec(query), &limits).unwrap(),
        frontier.count_with_state_type::<u128>(frontier.to_transition_spec(query), &limits).unwrap()
    );
    frontier.count(query, &limits).unwrap().try_into().unwrap()
}

#[test]
fn paths_and_cycles_match_brute_force() {
    for seed in 0..1500 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let graph = &generate_graph(rng, seed % 2 == 1);
        let frontier = &Frontier::new(graph, &Limits::default()).unwrap();
        let (len, paths) = (graph.len(), enumerate_paths(graph));

        let is_hamilton_cycle =
            |path: &&Vec<usize>| path.len() == len && path[0] == 0 && graph.find_arc(path[len - 1], 0).is_some();
        let cycles = paths.iter().filter(is_hamilton_cycle).count() / if graph.is_directed() { 1 } else { 2 };
        assert_eq!(count_solutions(frontier, CountQuery::HamiltonCycles), cycles, "seed {seed}");

        let mut end = || [None, (len > 0).then(|| rng.random_range(0..len))];
        for (from, to) in end().into_iter().cartesian_product(end()) {
            let has_endpoints = |path: &&Vec<usize>| {
                from.is_none_or(|from| path[0] == from) && to.is_none_or(|to| path.ends_with(&[to]))
            };
            let paths = paths.iter().filter(has_endpoints).collect_vec();
            assert_eq!(count_solutions(frontier, CountQuery::Paths { from, to }), paths.len(), "seed {seed}");
            let is_spanning = paths.iter().filter(|path| path.len() == len).count() + usize::from(len == 0);
            assert_eq!(count_solutions(frontier, CountQuery::HamiltonPaths { from, to }), is_spanning, "seed {seed}");

            let weight = |path: &Vec<usize>| {
                path.windows(2).map(|step| graph.weight(graph.find_arc(step[0], step[1]).unwrap())).sum::<Value>()
            };
            let best = paths.into_iter().max_set_by_key(|path| weight(path));
            match frontier.find_max_weight_paths(from, to, &Limits::default()).unwrap() {
                None => assert!(best.is_empty(), "seed {seed}"),
                Some(found) => {
                    assert!(best.contains(&&found.path), "seed {seed}");
                    assert_eq!((found.weight, found.count), (weight(&found.path), best.len().into()), "seed {seed}");
                }
            }
        }
    }
}

fn to_coloring_query(color_count: usize, budget: Option<ColorBudget>) -> CountQuery {
    use reductio_encodings::problems::color::ColorRestrictions;
    static UNRESTRICTED: ColorRestrictions =
        ColorRestrictions { precolors: std::collections::BTreeMap::new(), max_per_color: None };
    CountQuery::Colorings(ColoringSpec { color_count, restrictions: &UNRESTRICTED, budget })
}

#[test]
fn colorings_match_brute_force() {
    for seed in 0..200 {
        let graph = &generate_graph(&mut Pcg64Mcg::seed_from_u64(seed), false);
        let frontier = &Frontier::new(graph, &Limits::default()).unwrap();
        let all = (0..graph.len()).map(|_| 0..4).multi_cartesian_product();
        let proper = all.filter(|color| graph.edges().all(|(u, v)| color[u] != color[v])).collect_vec();
        for bound in 0..=4 {
            let within = proper.iter().filter(|colors| colors.iter().all(|&color| color < bound));
            assert_eq!(count_solutions(frontier, to_coloring_query(bound, None)), within.count(), "seed {seed}");
            let within_limit =
                proper.iter().filter(|colors| colors.iter().filter(|&&color| color == 3).count() <= bound);
            assert_eq!(
                count_solutions(
                    frontier,
                    to_coloring_query(
                        4,
                        Some(ColorBudget { weights: None, max_weight: bound as i128, is_minimum: false })
                    )
                ),
                within_limit.count(),
                "seed {seed}"
            );
        }
    }
}

/// Builds a square grid with permuted vertex indices.
fn build_permuted_grid(side: u32) -> Graph {
    let number = |row: u32, column: u32| (row * side + column) * 37 % (side * side);
    let steps = (0..side).cartesian_product(1..side);
    let edges = steps.flat_map(|(a, b)| [(number(a, b - 1), number(a, b)), (number(b - 1, a), number(b, a))]);
    Graph::new((side * side) as usize, &edges.collect_vec(), false)
}

#[test]
fn permuted_grid_gets_optimal_width() {
    assert_eq!(Frontier::new(&build_permuted_grid(12), &Limits::default()).unwrap().width(), 12);
}

#[test]
fn counts_exceed_machine_words() {
    let cycle = Graph::new(500, &(0..500).map(|vertex| (vertex, (vertex + 1) % 500)).collect_vec(), false);
    let frontier = Frontier::new(&cycle, &Limits::default()).unwrap();
    for colors in [3, usize::MAX] {
        let others = BigUint::from(colors - 1);
        assert_eq!(
            frontier.count(to_coloring_query(colors, None), &Limits::default()).unwrap(),
            others.pow(500) + others
        );
    }
}

#[test]
fn excessive_width_or_memory_is_a_limit_error() {
    let is_limit = |side, limits: &Limits| {
        let result =
            Frontier::new(&build_permuted_grid(side), limits).unwrap().count(CountQuery::HamiltonCycles, limits);
        matches!(result, Err(Stop::Failed(error)) if error.kind == crate::ErrorKind::Limit)
    };
    assert!(is_limit(60, &Limits::default()));
    assert!(is_limit(12, &Limits::new(Default::default(), Some(100_000))));
}
