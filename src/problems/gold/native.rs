//! The native engine: a portfolio of core-guided searches on the `turns` encoding and a large neighborhood search.
//!
//! In each round, a core-guided search improves its [core clusters](super::clusters) by local search, and then
//! searches the whole map from those cores. It ends with an optimal coloring, so the upper bound matters only if it
//! stalls or the map is too large for a proof. Only then does it charge effort to the scheduler, which lets the
//! [large neighborhood search](super::lns) run. The unit of effort is one region that the latter reoptimizes.

use std::time::Duration;

use rand_pcg::Pcg64Mcg;

use super::clusters::{CoreClusters, Move};
use super::lns::LargeNeighborhoodSearch;
use super::presolve::Residual;
use super::window::{Window, WindowSolver, compute_sweep_order};
use super::{Gold, capacity};
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, Strategy, return_if_decided};
use crate::problems::baselines::run_with_baselines;
use crate::sat::SatResult;
use crate::search::core_guided::{INCREMENTAL_SOLVER, OllStep};
use crate::search::search_by_reduction;
use crate::{Engine, Error, Graph, Problem, Stop, Value};

/// The window sizes, in regions, for rebuilding clusters.
const REBUILD_WINDOW_SIZES: [usize; 5] = [60, 85, 120, 165, 230];
/// After the first round, the clusters are too large for this many of those sizes.
const SMALL_WINDOW_COUNT: usize = 3;
/// A window size is skipped unless the map is this many times larger.
const MIN_WINDOWS_PER_PASS: usize = 3;
/// The first round makes (number of wheels)² / this many passes over the map. The time for a proof grows so steeply
/// that larger maps benefit from more passes. At 500 regions, half or twice as many perform about equally.
const SQUARED_WHEELS_PER_PASS: usize = 1200;
/// From this many disjoint wheels, about 1400 regions, a proof is infeasible and both bounds get equal time.
const LARGE_MAP_WHEEL_COUNT: usize = 150;
/// The passes that each round adds, and those of the first round on a large map.
const PASS_INCREMENT: usize = 2;
/// The window sizes, in regions, for merging clusters on a large map.
const MERGE_WINDOW_SIZES: [usize; 4] = [230, 320, 450, 640];
/// The conflict limit of one SAT call on the whole map.
const CONFLICT_LIMIT: u32 = 4000;
/// The SAT calls that one core may take in the first round: about 15 s. Each round doubles them.
const INITIAL_MAX_CALLS_PER_CORE: u64 = 100;
/// The search has stalled after this many SAT calls without a core.
const STALL_CALL_COUNT: u64 = 10;
/// From then on, each call without a core lets this many regions be reoptimized, which is a tenth of the time.
const LNS_REGIONS_PER_CALL: usize = 100;
/// The typical time to reoptimize one region.
const LNS_TIME_PER_REGION: Duration = Duration::from_micros(150);
/// The maximum number of core-guided searches, each with its own thread and random stream.
const MAX_CORE_SEARCHES: usize = 2;
/// With weights, the time share of the large neighborhood search, and its delay, within which most maps are solved.
const WEIGHTED_LNS_WEIGHT: f64 = 0.3;
const WEIGHTED_LNS_DELAY: Duration = Duration::from_millis(200);

pub(super) fn solve(problem: &Gold, context: &SearchContext<Vec<usize>>) -> SearchResult {
    if let Some(reason) = problem.find_trivial_conflict(&context.limits) {
        return context.report_unsat(reason);
    } else if let Some(max_per_color) = problem.restrictions.max_per_color {
        return capacity::solve(problem, max_per_color, context);
    }
    let mut residual = match Residual::new(problem, context)? {
        SatResult::Sat(residual) => residual,
        SatResult::Unsat => return Ok(SearchStatus::Exhausted),
        SatResult::Unknown => return Ok(SearchStatus::Incomplete),
    };
    return_if_decided!(residual.remove_small_components(context));
    let residual = &residual;
    let order = &compute_sweep_order(&residual.map.graph, &context.limits)?;
    let lns = |context: &SearchContext<Vec<usize>>| lower_upper_bound(residual, order, context);
    // The `assignment` encoding has two clauses for each arc and seven for each region.
    let clause_count = 2 * problem.graph.arc_count() + 7 * problem.graph.len();
    if problem.weights.is_some() {
        // Weighted cores overlap, so they do not form clusters.
        let maxsat = |context: &SearchContext<Vec<usize>>| {
            search_by_reduction(problem, INCREMENTAL_SOLVER, Some("turns"), context)
        };
        if context.settings.engine != Engine::Auto {
            return maxsat(context);
        }
        let lns =
            Strategy::timed(WEIGHTED_LNS_WEIGHT, lns).with_delay(WEIGHTED_LNS_DELAY.mul_f64(context.threshold(1.0)));
        return run_with_baselines(problem, clause_count, context, |context| {
            context.run_portfolio([Strategy::timed(1.0, maxsat), lns])
        });
    }
    let whole_map = &Window::new(&residual.map, order, |_| false);
    run_with_baselines(problem, clause_count, context, |context| {
        let core_searches = (0..context.threads.min(MAX_CORE_SEARCHES)).map(|stream| {
            Strategy::metered(1.0, move |context| {
                CoreSearch { residual, whole_map, has_stalled: false, rng: context.new_rng(stream as u64), context }
                    .run()
            })
        });
        context.run_portfolio(core_searches.chain([Strategy::metered(1.0, lns)]))
    })
}

fn charge_regions(region_count: usize, context: &SearchContext<Vec<usize>>) -> Result<(), Stop> {
    context.limits.charge_effort(LNS_TIME_PER_REGION.mul_f64(region_count as f64))
}

/// Runs the large neighborhood search on `residual`, starting with a construction along `order`.
fn lower_upper_bound(residual: &Residual, order: &[usize], context: &SearchContext<Vec<usize>>) -> SearchResult {
    let rng = context.new_rng(MAX_CORE_SEARCHES as u64);
    let mut lns = LargeNeighborhoodSearch::new(&residual.map, order, &residual.get_initial_colors(), rng, context)?;
    return_if_decided!(residual.report_colors(lns.colors(), context));
    // The construction replaces the first allotment on a large map.
    charge_regions(compute_lns_allotment(&residual.map.graph, PASS_INCREMENT), context)?;
    loop {
        let window_size = lns.window_size();
        if lns.reoptimize_window(context)? {
            return_if_decided!(residual.report_colors(lns.colors(), context));
        }
        charge_regions(window_size, context)?;
    }
}

/// Returns the number of regions whose reoptimization takes about as long as `pass_count` passes of cluster moves.
fn compute_lns_allotment(map: &Graph, pass_count: usize) -> usize {
    pass_count * map.len() / 4
}

/// One core-guided search of the residual map.
struct CoreSearch<'a> {
    residual: &'a Residual<'a>,
    whole_map: &'a Window,
    /// Whether the search has stalled, or is expected to because the map is large.
    has_stalled: bool,
    rng: Pcg64Mcg,
    context: &'a SearchContext<'a, Vec<usize>>,
}

impl CoreSearch<'_> {
    fn run(mut self) -> SearchResult {
        let (map, whole_map, context) = (&self.residual.map.graph, self.whole_map, self.context);
        let mut clusters =
            CoreClusters::new(&self.residual.map, whole_map, &whole_map.pack_wheels(&mut self.rng, &context.limits)?);
        let wheel_count = clusters.lower_bound();
        return_if_decided!(self.residual.report_bound(wheel_count as Value, context));
        let is_large = wheel_count >= context.threshold(LARGE_MAP_WHEEL_COUNT);
        self.has_stalled = is_large;
        let mut pass_count = match is_large {
            true => PASS_INCREMENT,
            false => wheel_count.pow(2) / context.threshold(SQUARED_WHEELS_PER_PASS).max(1),
        };
        let (mut sizes, mut limit_factor) = (&REBUILD_WINDOW_SIZES[..], 1_u32);
        loop {
            for &size in sizes {
                if is_large {
                    charge_regions(compute_lns_allotment(map, pass_count), context)?;
                }
                return_if_decided!(self.run_passes(&mut clusters, size, pass_count, Move::Rebuild));
            }
            // MergedResult clusters are too large to rebuild, so the next round starts from the unmerged ones.
            let mut merged = clusters.clone();
            if is_large {
                let merge = Move::Merge { conflict_limit: limit_factor.saturating_mul(CONFLICT_LIMIT / 2) };
                for size in MERGE_WINDOW_SIZES {
                    return_if_decided!(self.run_passes(&mut merged, size, pass_count, merge));
                    charge_regions(compute_lns_allotment(map, pass_count), context)?;
                }
            }
            let max_calls = u64::from(limit_factor) * if is_large { 1 } else { INITIAL_MAX_CALLS_PER_CORE };
            let cores = merged.collect_cores(whole_map);
            return_if_decided!(
                whole_map.with_solver(cores, context, |solver| self.search_whole_map(solver, max_calls))
            );
            sizes = &REBUILD_WINDOW_SIZES[SMALL_WINDOW_COUNT..];
            (pass_count, limit_factor) = (pass_count + PASS_INCREMENT, limit_factor.saturating_mul(2));
        }
    }

    /// Applies `kind` to enough random windows of `size` regions to cover the map `pass_count` times.
    fn run_passes(&mut self, clusters: &mut CoreClusters, size: usize, pass_count: usize, kind: Move) -> SearchResult {
        let size = self.context.threshold(size).max(1);
        let windows_per_pass = self.residual.map.graph.len() / size;
        if windows_per_pass >= self.context.threshold(MIN_WINDOWS_PER_PASS) {
            for _ in 0..pass_count * windows_per_pass {
                clusters.apply_move(size, kind, &mut self.rng, self.context)?;
                return_if_decided!(self.residual.report_bound(clusters.lower_bound() as Value, self.context));
            }
        }
        Ok(SearchStatus::Incomplete)
    }

    /// Extracts cores until the task is decided, or `max_calls` consecutive SAT calls find none.
    fn search_whole_map(&mut self, solver: &mut WindowSolver, max_calls: u64) -> SearchResult {
        let mut call_count = 0;
        while call_count < max_calls {
            match solver.probe(CONFLICT_LIMIT)? {
                OllStep::Solution(window_colors) => {
                    let mut colors = window_colors.clone();
                    self.whole_map
                        .regions
                        .iter()
                        .zip(window_colors)
                        .for_each(|(&region, color)| colors[region] = color);
                    return self.context.report_solution(&self.residual.extend(&colors));
                }
                OllStep::Infeasible => {
                    return Err(
                        Error::verification_failed("the solver refuted a map that has a verified coloring").into()
                    );
                }
                OllStep::Core => {
                    return_if_decided!(self.residual.report_bound(solver.cores.lower_bound(), self.context));
                    call_count = 0;
                }
                OllStep::Unknown => {
                    call_count += 1;
                    self.has_stalled |= call_count >= STALL_CALL_COUNT;
                    if self.has_stalled {
                        charge_regions(LNS_REGIONS_PER_CALL, self.context)?;
                    }
                }
            }
        }
        Ok(SearchStatus::Incomplete)
    }
}
