//! The `native` engine: upper bounds from Lin-Kernighan, lower bounds from 1-trees and branch and cut.

use itertools::Itertools;
use rand::RngExt;

use super::lin_kernighan::LinKernighan;
use super::network::{Edge, MAX_COST_MATRIX_NODES, Network, make_edge};
use super::one_tree::{STEPS_PER_ROUND, SubgradientAscent};
use super::{Tsp, backtrack, branch_and_cut, greedy};
use crate::portfolio::{SearchContext, SearchResult, Strategy, return_if_decided};
use crate::{Stop, Task};

/// Minimum number of cities for branch and cut, which needs a pair of cities to be the smaller side of a cut. Smaller
/// instances have at most six tours.
const MIN_CITIES: usize = 5;
/// Maximum number of nodes for the LP. The basis inverse and its saved copy then take about 100 MB.
const MAX_LP_NODES: usize = 2000;
/// From this many nodes the root LP takes seconds, so a 1-tree bound is computed first.
const MIN_ONE_TREE_NODES: usize = 600;
/// Rounds of subgradient ascent before the LP: the two short ones.
const ONE_TREE_ROUNDS_BEFORE_LP: usize = 2;
/// Minimum number of nodes for a parallel local search. Smaller instances are solved before it could help.
const MIN_PARALLEL_NODES: usize = 150;
/// Maximum number of kicks per node before the lower bound is computed.
const INITIAL_KICKS_PER_NODE: usize = 4;

/// Runs the `native` engine.
pub(super) fn run(tsp: &Tsp, context: &SearchContext<Vec<usize>>) -> SearchResult {
    if tsp.city_count() < MIN_CITIES {
        return backtrack::search(tsp, context);
    }
    let Some(network) = &Network::new(tsp, context.threshold(MAX_COST_MATRIX_NODES)) else {
        return context.report_unsat("a city has more fixed edges than a tour can use");
    };
    let node_count = network.node_count;
    if context.task != Task::Solve && node_count > MAX_LP_NODES {
        return Err(Stop::limit(format!(
            "counting tours is limited to {MAX_LP_NODES} cities, or half as many if the instance is asymmetric"
        )));
    }
    let neighbors = greedy::build_candidate_lists(network, &context.limits)?;
    let mut edges = greedy::sort_candidate_edges(network, &neighbors);
    let Some(nodes) = greedy::build_tour(network, &edges, &context.limits)? else {
        return context.report_unsat("the fixed edges contain a subtour");
    };
    let mut search = LinKernighan::new(network, &neighbors, nodes, context.new_rng(0).random());
    return_if_decided!(search.improve_tour(get_initial_kick_count(node_count), context));
    edges.extend(search.nodes().iter().circular_tuple_windows().map(|(&u, &v)| make_edge(u, v)));

    let new_local_search =
        |stream: u64| LinKernighan::new(network, &neighbors, search.nodes().to_vec(), context.new_rng(stream).random());
    context.run_unpartitioned(|context| {
        // Neither strategy charges effort, so the second starts only on a spare thread.
        let mut strategies =
            vec![Strategy::metered(1.0, |context| run_bounding(network, &edges, new_local_search(1), context))];
        if context.task == Task::Solve && node_count >= context.threshold(MIN_PARALLEL_NODES) {
            strategies.push(Strategy::metered(1.0, |context| run_local_search(new_local_search(2), context)));
        }
        context.run_portfolio(strategies)
    })
}

/// Small instances are solved too quickly for many kicks to help, and those too large for the LP need a bound early.
fn get_initial_kick_count(node_count: usize) -> usize {
    if node_count > MAX_LP_NODES { 0 } else { (node_count * node_count / 200).min(INITIAL_KICKS_PER_NODE * node_count) }
}

/// Computes 1-tree bounds if the instance is large, and then runs branch and cut if the LP fits, or else local search.
fn run_bounding(
    network: &Network,
    edges: &[Edge],
    mut local_search: LinKernighan,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    let (node_count, fits_lp) = (network.node_count, network.node_count <= MAX_LP_NODES);
    if context.task == Task::Solve && node_count >= context.threshold(MIN_ONE_TREE_NODES) {
        let mut ascent = SubgradientAscent::new(network, edges);
        let round_count = if fits_lp { ONE_TREE_ROUNDS_BEFORE_LP } else { STEPS_PER_ROUND.len() };
        for &step_count in &STEPS_PER_ROUND[..round_count] {
            let upper_bound = network.get_cycle_length(local_search.nodes());
            return_if_decided!(context.report_bound(ascent.run_round(step_count, upper_bound, &context.limits)?));
            return_if_decided!(local_search.improve_tour(node_count, context));
        }
    }
    if fits_lp { branch_and_cut::search(network, edges, context) } else { run_local_search(local_search, context) }
}

/// Runs chained Lin-Kernighan until a tour decides the task or a limit stops it.
fn run_local_search(mut search: LinKernighan, context: &SearchContext<Vec<usize>>) -> SearchResult {
    loop {
        return_if_decided!(search.improve_tour(search.nodes().len(), context));
    }
}

#[cfg(test)]
mod tests {
    use super::super::TspOptions;
    use super::*;
    use crate::problems::Listed;
    use crate::{Engine, Settings, Status};

    #[test]
    fn every_threshold_choice_matches_backtracking() -> Result<(), Stop> {
        let reference = Settings { threads: 1, ..Engine::Backtrack.into() };
        for (family, seed) in ["random", "asymmetric"].into_iter().cartesian_product(0..24) {
            let mut tsp = Tsp::open(&format!("{family}:{},seed={seed}", 5 + seed % 5), &TspOptions::default())?;
            tsp.fixed_edges.extend((seed % 3 == 0).then_some((0, 3)));
            let threads = 1 + seed as usize % 2;
            let settings = Settings { threads, threshold_override: Some(seed), ..Engine::Native.into() };
            let optimum = crate::solve(&tsp, &reference)?.objective;
            let outcome = crate::solve(&tsp, &settings)?;
            assert_eq!((outcome.status, outcome.objective), (Status::Optimal, optimum), "{family}, seed {seed}");

            tsp.at_most = optimum.map(|length| length - 1);
            assert_eq!(crate::solve(&tsp, &settings)?.status, Status::Unsat, "{family}, seed {seed}");

            tsp.at_most = optimum.map(|length| length * 11 / 10);
            let expected = crate::count(&tsp, None, &reference)?.count;
            assert_eq!(crate::count(&tsp, None, &settings)?.count, expected, "{family}, seed {seed}");
        }
        Ok(())
    }
}
