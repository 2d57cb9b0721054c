//! The native engine: quick upper and lower bounds, then a portfolio of CDCL and tabu search to close the gap.

use std::time::Duration;

use itertools::Itertools;
use rand_pcg::Pcg64Mcg;
use reductio_encodings::graph::Bfs;
use reductio_encodings::problems::color::{ColorEncoding, ColorRepresentation, VertexOrder};

use super::Color;
use super::capacity::solve_from_relaxation;
use super::conflict::{describe_clique, find_restriction_conflict};
use crate::graph::coloring::{
    Kernel, PrecolorContraction, TabuSearch, balance_classes, color_greedily, color_with_kempe_chains,
    compute_mycielski_bound, compute_span, find_odd_wheel, max_cardinality_order, run_dsatur,
};
use crate::graph::{clique, cuts};
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, Strategy, return_if_decided};
use crate::problems::baselines::run_with_baselines;
use crate::sat::{SatEngine, SatResult};
use crate::search::EncodedSolver;
use crate::{Graph, RefinementMode, Stop, Value};

/// Steps of one clique search: a small fraction of the CDCL time on a graph that exhausts them.
const CLIQUE_EFFORT: u64 = 5_000_000;
/// The Mycielski bound takes at least quadratic time, so it is skipped above this many vertices.
const MAX_MYCIELSKI_VERTICES: usize = 1500;
/// The maximum number of k-cliques, per vertex, that get redundant clauses. More would slow the solver down.
const MAX_CLIQUES_PER_VERTEX: usize = 2;
/// The number of colors for which Kempe chains are tried, since they are designed for planar graphs.
const KEMPE_COLOR_COUNT: usize = 4;
/// The conflict limit of the first SAT call. It grows by half each time that it is reached.
const INITIAL_CONFLICT_LIMIT: u32 = 500;
/// The typical time of one conflict, and the tabu search steps that take as long.
const TIME_PER_CONFLICT: Duration = Duration::from_micros(16);
const TABU_STEPS_PER_CONFLICT: u64 = 8000;
/// Tabu search steps before the portfolio starts. They take about as long as encoding the formula.
const INITIAL_TABU_STEPS_PER_ARC: u64 = 400;
/// The typical time of one step of the clique search, and its share of the portfolio until it is exhaustive.
const TIME_PER_CLIQUE_STEP: Duration = Duration::from_nanos(10);
const CLIQUE_WEIGHT: f64 = 0.05;
/// The time to encode one clause. It is charged in advance for a formula that is large enough to matter.
const TIME_PER_CLAUSE: Duration = Duration::from_nanos(200);
const MIN_CHARGED_CLAUSES: usize = 2_000_000;

pub(super) fn solve(problem: &Color, context: &SearchContext<Vec<usize>>) -> SearchResult {
    let (restrictions, max_colors, limits) = (&problem.restrictions, problem.color_count, &context.limits);
    if let Some(reason) = find_restriction_conflict(&problem.graph, restrictions, max_colors, "vertices") {
        return context.report_unsat(reason);
    }
    return_if_decided!(context.report_bound(restrictions.get_precolor_span() as Value));
    let contraction = &PrecolorContraction::new(&problem.graph, &restrictions.precolors);
    let graph = &*contraction.graph;
    let initial = run_dsatur(graph, limits)?;
    if let Some(capacity) = restrictions.max_per_color {
        return solve_with_capacity(problem, capacity, contraction.expand(initial), context);
    }
    return_if_decided!(context.report_if_improving(&contraction.expand(initial.clone())));
    let upper_bound = compute_span(&initial);
    let target_size = max_colors.map_or(upper_bound, |max_colors| max_colors + 1);
    let clique = clique::find_largest(graph, target_size, context.threshold(CLIQUE_EFFORT), limits)?;
    if restrictions.is_empty() && max_colors.is_some_and(|max_colors| clique.len() > max_colors.max(1)) {
        return context.report_unsat(describe_clique(graph, &clique, "vertices"));
    }
    // DSATUR uses a third color only if there is an odd cycle.
    return_if_decided!(context.report_bound(clique.len().max(upper_bound.min(3)) as Value));
    if clique.len() == 3 {
        let mut bfs = Bfs::new(graph.len());
        for hub in 0..graph.len() {
            limits.check()?;
            if find_odd_wheel(graph, hub, |_| true, &mut bfs).is_some() {
                return_if_decided!(context.report_bound(4));
                break;
            }
        }
    }
    if (get_min_color_count(context)..upper_bound).contains(&KEMPE_COLOR_COUNT)
        && let Some(colors) = color_with_kempe_chains(
            &problem.graph,
            KEMPE_COLOR_COUNT,
            &restrictions.precolors,
            &mut context.new_rng(0),
            limits,
        )?
    {
        return_if_decided!(context.report_if_improving(&colors));
    }
    if graph.len() <= context.threshold(MAX_MYCIELSKI_VERTICES) {
        return_if_decided!(context.report_bound(compute_mycielski_bound(graph, limits)? as Value));
    }

    run_with_baselines(problem, graph.arc_count() / 2 * upper_bound, context, |context| {
        let mut descent = TabuDescent { contraction, initial: &initial, state: None };
        return_if_decided!(
            descent.run(context.threshold(INITIAL_TABU_STEPS_PER_ARC) * graph.arc_count() as u64, context)
        );
        context.run_portfolio([
            Strategy::metered(1.0, |context| raise_lower_bound(contraction, context)),
            Strategy::metered(1.0, move |context| {
                loop {
                    return_if_decided!(
                        descent.run(u64::from(INITIAL_CONFLICT_LIMIT) * TABU_STEPS_PER_CONFLICT, context)
                    );
                    context.limits.charge_effort(TIME_PER_CONFLICT * INITIAL_CONFLICT_LIMIT)?;
                }
            }),
            Strategy::metered(CLIQUE_WEIGHT, |context| resume_clique_search(graph, clique, context)),
        ])
    })
}

/// Solves `problem`, whose colors have room for `capacity` vertices each. `initial` is a coloring that ignores this.
fn solve_with_capacity(
    problem: &Color,
    capacity: usize,
    initial: Vec<usize>,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    let (graph, restrictions) = (&problem.graph, &problem.restrictions);
    return_if_decided!(context.report_bound(graph.len().div_ceil(capacity.max(1)) as Value));
    let greedy = color_greedily(graph, restrictions);
    return_if_decided!(context.report_if_improving(&greedy));
    let report_balanced = |mut colors: Vec<usize>, context: &SearchContext<Vec<usize>>| {
        let min_count = get_min_color_count(context).max(compute_span(&colors));
        for color_count in min_count..=context.objective_cutoff().unwrap_or(0) as usize {
            let rng = &mut context.new_rng(0);
            if balance_classes(graph, restrictions, &mut colors, color_count, |_, _| 0, rng, &context.limits)? {
                return context.report_if_improving(&colors);
            }
        }
        Ok(SearchStatus::Incomplete)
    };
    return_if_decided!(report_balanced(initial, context));
    let mut relaxed = problem.clone();
    relaxed.instance.restrictions.max_per_color = None;
    let clause_count = (graph.arc_count() / 2 + graph.len() * capacity.min(graph.len())) * compute_span(&greedy);
    run_with_baselines(problem, clause_count, context, |context| {
        solve_from_relaxation(problem, &relaxed, "assignment", report_balanced, context)
    })
}

/// Searches for a clique larger than `best`, with doubling effort, until the search is exhaustive.
fn resume_clique_search(graph: &Graph, mut best: Vec<usize>, context: &SearchContext<Vec<usize>>) -> SearchResult {
    let (limits, mut effort) = (&context.limits, CLIQUE_EFFORT);
    loop {
        effort *= 2;
        limits.charge_effort(TIME_PER_CLIQUE_STEP.mul_f64(effort as f64))?;
        let order = clique::compute_degeneracy_order(graph, limits)?;
        let target_size = context.objective_cutoff().map_or(usize::MAX, |cutoff| cutoff as usize + 1);
        let is_exhaustive = clique::improve_clique(graph, &order, &mut best, target_size, effort, limits)?;
        return_if_decided!(context.report_bound(best.len() as Value));
        if is_exhaustive {
            return Ok(SearchStatus::Incomplete);
        }
    }
}

/// Returns the smallest number of colors to try: the instance's bound, or else the proved lower bound.
fn get_min_color_count(context: &SearchContext<Vec<usize>>) -> usize {
    context.objective_spec().and_then(|spec| spec.bound).or(context.best_bound()).unwrap_or(0) as usize
}

/// Decides k-colorability with CDCL for increasing k, starting at the lower bound.
fn raise_lower_bound(contraction: &PrecolorContraction, context: &SearchContext<Vec<usize>>) -> SearchResult {
    let (graph, limits) = (&*contraction.graph, &context.limits);
    let mut conflict_limit = INITIAL_CONFLICT_LIMIT;
    loop {
        let color_count = get_min_color_count(context);
        let clause_count = graph.arc_count() / 2 * color_count;
        if clause_count >= MIN_CHARGED_CLAUSES {
            limits.charge_effort(TIME_PER_CLAUSE.mul_f64(clause_count as f64))?;
        }
        let kernel = Kernel::remove_dominated(graph, color_count, limits)?;
        let decide = |block: &Graph| decide_colorability(block, color_count, &mut conflict_limit, context);
        if let Some(colors) = color_by_blocks(&kernel.graph, color_count, decide, context)? {
            return context.report_solution(&contraction.expand(kernel.extend(&colors)));
        }
        return_if_decided!(context.report_bound(color_count as Value + 1));
    }
}

/// Colors each block of `graph` with `color_count` colors, greedily or else by `decide`, and permutes the colors to
/// agree at the cut vertices. Each block thus has its own symmetry breaking.
fn color_by_blocks(
    graph: &Graph,
    color_count: usize,
    mut decide: impl FnMut(&Graph) -> Result<Option<Vec<usize>>, Stop>,
    context: &SearchContext<Vec<usize>>,
) -> Result<Option<Vec<usize>>, Stop> {
    let blocks = cuts::find_blocks(graph, &context.limits)?;
    if blocks.len() <= 1 {
        return decide(graph);
    }
    // A small block is refuted sooner than a large one is colored.
    let mut block_colors = vec![Vec::new(); blocks.len()];
    for index in (0..blocks.len()).sorted_by_key(|&index| blocks[index].len()) {
        let block = graph.induce_subgraph(&blocks[index]);
        block_colors[index] = run_dsatur(&block, &context.limits)?;
        if compute_span(&block_colors[index]) > color_count {
            let Some(colors) = decide(&block)? else { return Ok(None) };
            block_colors[index] = colors;
        }
    }
    let mut coloring = vec![0; graph.len()];
    for (block, colors) in blocks.iter().zip(&block_colors).rev() {
        let pair = [coloring[block[block.len() - 1]], colors[block.len() - 1]];
        for (&vertex, &color) in block.iter().zip(colors) {
            coloring[vertex] = if pair.contains(&color) { color ^ pair[0] ^ pair[1] } else { color };
        }
    }
    Ok(Some(coloring))
}

/// Returns a coloring with `color_count` colors if there is one, by CDCL calls with a growing `conflict_limit`.
fn decide_colorability(
    graph: &Graph,
    color_count: usize,
    conflict_limit: &mut u32,
    context: &SearchContext<Vec<usize>>,
) -> Result<Option<Vec<usize>>, Stop> {
    let limits = &context.limits;
    let clique = clique::find_largest(graph, color_count, CLIQUE_EFFORT, limits)?;
    let encoding = ColorEncoding::new(graph, color_count, ColorRepresentation::Assignment)?
        .with_vertex_order(VertexOrder::new(|| max_cardinality_order(graph, &clique)));
    let mut solver = EncodedSolver::new(&encoding, None, SatEngine::CDCL, &context.with_symmetry_breaking())?;
    if clique.len() == color_count {
        let max_count = MAX_CLIQUES_PER_VERTEX * graph.len();
        for clique in clique::find_maximal(graph, color_count, max_count, CLIQUE_EFFORT, limits)? {
            // A clique of `color_count` vertices contains every color.
            for color in 0..color_count {
                let literals = clique.iter().flat_map(|&vertex| encoding.color_literals(vertex, color));
                solver.session.encode(|encoder| encoder.at_least_one(literals))?;
            }
        }
    }
    loop {
        solver.session.limit_conflicts(*conflict_limit);
        match solver.find_solution(&[], RefinementMode::AllowRepair)? {
            SatResult::Sat(colors) => return Ok(Some(colors)),
            SatResult::Unsat => return Ok(None),
            SatResult::Unknown => *conflict_limit = conflict_limit.saturating_add(*conflict_limit / 2),
        }
        limits.charge_effort(TIME_PER_CONFLICT * *conflict_limit)?;
    }
}

/// Repeatedly searches for a coloring with one color fewer than the incumbent.
struct TabuDescent<'a> {
    contraction: &'a PrecolorContraction<'a>,
    initial: &'a Vec<usize>,
    /// The search for the current number of colors, once it has started.
    state: Option<(Kernel<'a>, TabuSearch, Pcg64Mcg)>,
}

impl TabuDescent<'_> {
    /// Continues until `max_steps` steps have brought no improvement.
    fn run(&mut self, max_steps: u64, context: &SearchContext<Vec<usize>>) -> SearchResult {
        loop {
            let (kernel, tabu, rng) = match &mut self.state {
                Some(state) => state,
                empty => {
                    let color_count = context.objective_cutoff().expect("there is a bound or an incumbent") as usize;
                    let kernel = Kernel::remove_low_degree(&self.contraction.graph, color_count, &context.limits)?;
                    let incumbent = context.best_solution().map(|colors| self.contraction.contract(colors));
                    let start = kernel.restrict(incumbent.as_ref().unwrap_or(self.initial));
                    let tabu = TabuSearch::new(&kernel.graph, color_count, start, &context.limits)?;
                    empty.insert((kernel, tabu, context.new_rng(color_count as u64)))
                }
            };
            let Some(colors) = tabu.run(&kernel.graph, max_steps, rng, &context.limits)? else {
                return Ok(SearchStatus::Incomplete);
            };
            return_if_decided!(context.report_if_improving(&self.contraction.expand(kernel.extend(colors))));
            self.state = None;
        }
    }
}
