//! Compares each bound and kernelization with brute force, on seeded random graphs.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::graph::clique;
use crate::{Graph, Limits, Stop};

fn generate_graphs() -> impl Iterator<Item = Graph> {
    (0..2000).map(Pcg64Mcg::seed_from_u64).map(|mut rng| {
        let (len, density) = (rng.random_range(0..=10), rng.random_range(0.1..0.9));
        let edges =
            (0..len).array_combinations().map(|[u, v]| (u, v)).filter(|_| rng.random_bool(density)).collect_vec();
        Graph::new(len as usize, &edges, false)
    })
}

fn is_proper(graph: &Graph, colors: &[usize]) -> bool {
    graph.edges().all(|(u, v)| colors[u] != colors[v])
}

fn is_clique(graph: &Graph, vertices: &[usize]) -> bool {
    vertices.iter().array_combinations().all(|[&u, &v]| graph.find_arc(u, v).is_some())
}

fn find_optimal_coloring(graph: &Graph) -> Vec<usize> {
    fn extend(graph: &Graph, colors: &mut Vec<usize>, max_colors: usize) -> bool {
        let vertex = colors.len();
        vertex == graph.len()
            || (0..max_colors.min(compute_span(colors) + 1)).any(|color| {
                colors.truncate(vertex);
                colors.push(color);
                graph.neighbors(vertex).all(|v| v > vertex || colors[v] != color) && extend(graph, colors, max_colors)
            })
    }
    let attempt = |max_colors| {
        let mut colors = Vec::new();
        extend(graph, &mut colors, max_colors).then_some(colors)
    };
    (0..).find_map(attempt).unwrap()
}

/// Applies Mycielski's construction.
fn build_mycielskian(graph: &Graph) -> Graph {
    let len = graph.len() as u32;
    let arcs = graph.arcs().flat_map(|(u, v)| [(u as u32, v as u32), (u as u32, len + v as u32)]);
    Graph::new(2 * graph.len() + 1, &arcs.chain((len..2 * len).map(|shadow| (shadow, 2 * len))).collect_vec(), false)
}

#[test]
fn cliques_match_brute_force() -> Result<(), Stop> {
    for graph in generate_graphs() {
        let all = (0..graph.len()).powerset().filter(|set| is_clique(&graph, set)).max_set_by_key(Vec::len);
        let largest = clique::find_largest(&graph, usize::MAX, 1 << 20, &Limits::default())?;
        assert!(is_clique(&graph, &largest) && largest.len() == all[0].len(), "{graph:?}");
        if !graph.is_empty() {
            let mut found = clique::find_maximal(&graph, largest.len(), usize::MAX, 1 << 20, &Limits::default())?;
            found.iter_mut().for_each(|clique| clique.sort());
            assert_eq!(found.into_iter().sorted().collect_vec(), all, "{graph:?}");
        }
    }
    Ok(())
}

#[test]
fn bounds_enclose_the_chromatic_number() -> Result<(), Stop> {
    let (limits, mut rng) = (Limits::default(), Pcg64Mcg::seed_from_u64(0));
    for graph in generate_graphs() {
        let (chromatic_number, greedy) = (compute_span(&find_optimal_coloring(&graph)), run_dsatur(&graph, &limits)?);
        assert!(
            is_proper(&graph, &greedy) && (chromatic_number > 2 || compute_span(&greedy) == chromatic_number),
            "{graph:?}"
        );
        assert!(compute_mycielski_bound(&graph, &limits)? <= chromatic_number, "{graph:?}");
        assert!(compute_mycielski_bound(&build_mycielskian(&graph), &limits)? <= chromatic_number + 1, "{graph:?}");

        let colors = chromatic_number.max(2);
        let mut tabu = TabuSearch::new(&graph, colors, vec![colors; graph.len()], &limits)?;
        let found = tabu.run(&graph, 1 << 24, &mut rng, &limits)?.map(<[usize]>::to_vec);
        for found in [found, color_with_kempe_chains(&graph, colors + 1, &Default::default(), &mut rng, &limits)?] {
            assert!(
                found.is_some_and(|found| is_proper(&graph, &found) && compute_span(&found) <= colors + 1),
                "{graph:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn mycielski_graphs_reach_their_chromatic_number() -> Result<(), Stop> {
    let mut graph = Graph::new(2, &[(0, 1)], false);
    for chromatic_number in 3..=8 {
        graph = build_mycielskian(&graph);
        assert_eq!(compute_mycielski_bound(&graph, &Limits::default())?, chromatic_number);
    }
    Ok(())
}

#[test]
fn kernel_colorings_extend_to_the_original_graph() -> Result<(), Stop> {
    for (graph, colors) in generate_graphs().cartesian_product(0..6) {
        for reduce in [Kernel::remove_low_degree, Kernel::remove_dominated] {
            let kernel = reduce(&graph, colors, &Limits::default())?;
            let kernel_coloring = find_optimal_coloring(&kernel.graph);
            let extended = kernel.extend(&kernel_coloring);
            assert!(
                is_proper(&graph, &extended) && compute_span(&extended) <= colors.max(compute_span(&kernel_coloring)),
                "{graph:?}"
            );
            assert_eq!(kernel.restrict(&extended), kernel_coloring);
        }
    }
    Ok(())
}
