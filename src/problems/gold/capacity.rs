//! The native engine for a map with a capacity for each color.

use itertools::Itertools;
use reductio_encodings::problems::gold::{COLORS, GOLD};

use super::Gold;
use super::presolve::Residual;
use crate::Value;
use crate::graph::coloring::balance_classes;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::problems::baselines::run_with_baselines;
use crate::problems::color::capacity::solve_from_relaxation;
use crate::sat::SatResult;

/// Solves `problem`, whose colors have room for `capacity` regions each.
pub(super) fn solve(problem: &Gold, capacity: usize, context: &SearchContext<Vec<usize>>) -> SearchResult {
    // The regions for which the plain colors have no room are gold.
    let region_count = problem.graph.len();
    let weights = (0..region_count).map(|region| Value::from(problem.get_weight(region)));
    let overflow_count = region_count.saturating_sub(capacity.saturating_mul(GOLD));
    return_if_decided!(context.report_bound(weights.k_smallest(overflow_count).sum()));

    let mut relaxed = problem.clone();
    relaxed.instance.restrictions.max_per_color = None;
    let report_balanced = |mut colors: Vec<usize>, context: &SearchContext<Vec<usize>>| {
        let (graph, restrictions, rng) = (&problem.graph, &problem.restrictions, &mut context.new_rng(0));
        let get_cost = |region, color| if color == GOLD { problem.get_weight(region) } else { 0 };
        // The first pass leaves the gold regions unchanged.
        balance_classes(graph, restrictions, &mut colors, GOLD, |_, _| 0, rng, &context.limits)?;
        match balance_classes(graph, restrictions, &mut colors, COLORS.len(), get_cost, rng, &context.limits)? {
            true => context.report_if_improving(&colors),
            false => Ok(SearchStatus::Incomplete),
        }
    };
    match Residual::new(&relaxed, context)? {
        SatResult::Sat(residual) => {
            return_if_decided!(report_balanced(residual.extend(&residual.get_initial_colors()), context));
        }
        SatResult::Unsat => return Ok(SearchStatus::Exhausted),
        SatResult::Unknown => {}
    }
    run_with_baselines(problem, region_count.saturating_mul(region_count), context, |context| {
        solve_from_relaxation(problem, &relaxed, "turns", report_balanced, context)
    })
}
