//! The steps of the native engine before its main search: trivial bounds, kernelization and components.

use itertools::Itertools;
use reductio_encodings::graph::Bfs;
use reductio_encodings::problems::gold::{self, COLORS, GOLD};

use super::window::build_encoding;
use crate::graph::coloring::{Kernel, color_with_kempe_chains, find_odd_wheel};
use crate::graph::connectivity::find_components;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::sat::{SatEngine, SatResult};
use crate::search::EncodedSolver;
use crate::{Limits, Problem, RefinementMode, Status, Stop, Task, Value};

/// A component of up to this many regions is solved on its own, in under a second. Larger ones stay together, so that
/// all of them have good bounds at a timeout.
const MAX_SEPARATE_COMPONENT_SIZE: usize = 400;

/// The part of a map that remains to be solved, with a coloring of the rest.
pub(super) struct Residual<'a> {
    /// The remaining regions.
    pub map: gold::Gold,
    kernel: Kernel<'a>,
    /// For each region of `map`, its index in the kernel.
    regions: Vec<usize>,
    /// A coloring of the kernel, which is optimal outside `map`.
    kernel_colors: Vec<usize>,
    /// The objective value outside `map`.
    offset: Value,
}

impl<'a> Residual<'a> {
    /// Removes the regions with fewer than three neighbors, and finds any coloring of the others.
    pub(super) fn new(map: &'a gold::Gold, context: &SearchContext<Vec<usize>>) -> Result<SatResult<Self>, Stop> {
        let is_precolored = |region| map.restrictions.precolors.contains_key(&region);
        let kernel = Kernel::remove_low_degree_except(&map.graph, GOLD, &is_precolored, &context.limits)?;
        let map = gold::Gold { at_most: None, ..map.restrict_to(kernel.kept()) };
        let regions = (0..map.graph.len()).collect();
        Ok(match find_initial_coloring(&map, context)? {
            SatResult::Sat(kernel_colors) => SatResult::Sat(Self { map, kernel, regions, kernel_colors, offset: 0 }),
            SatResult::Unsat => SatResult::Unsat,
            SatResult::Unknown => SatResult::Unknown,
        })
    }

    /// The initial coloring of the remaining regions.
    pub(super) fn get_initial_colors(&self) -> Vec<usize> {
        self.regions.iter().map(|&region| self.kernel_colors[region]).collect()
    }

    /// Extends `colors` of the remaining regions to the original map.
    pub(super) fn extend(&self, colors: &[usize]) -> Vec<usize> {
        let mut kernel_colors = self.kernel_colors.clone();
        self.regions.iter().zip(colors).for_each(|(&region, &color)| kernel_colors[region] = color);
        self.kernel.extend(&kernel_colors)
    }

    /// Reports `colors` of the remaining regions if they improve on the incumbent.
    pub(super) fn report_colors(&self, colors: &[usize], context: &SearchContext<Vec<usize>>) -> SearchResult {
        context.report_if_improving(&self.extend(colors))
    }

    /// Reports a lower bound for the remaining regions.
    pub(super) fn report_bound(&self, bound: Value, context: &SearchContext<Vec<usize>>) -> SearchResult {
        context.report_bound(self.offset + bound)
    }

    /// Reports the initial coloring and a greedy bound, and then solves and removes the small components.
    pub(super) fn remove_small_components(&mut self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        return_if_decided!(self.report_bound(0, context));
        return_if_decided!(self.report_colors(&self.kernel_colors, context));
        return_if_decided!(self.report_bound(compute_wheel_bound(&self.map, &context.limits)?, context));
        let mut components = find_components(&self.map.graph, &context.limits)?;
        components.sort_by_key(Vec::len);
        components.pop();
        components.retain(|component| component.len() <= context.threshold(MAX_SEPARATE_COMPONENT_SIZE));
        if components.is_empty() {
            return Ok(SearchStatus::Incomplete);
        }
        let mut is_solved = vec![false; self.regions.len()];
        for component in components {
            let part = super::Gold::from(self.map.restrict_to(&component));
            let outcome = context.solve_subproblem(&part, Task::Solve, |context| part.search_native(context))?;
            if let (Status::Optimal, Some(colors), Some(optimum)) =
                (outcome.status, outcome.solution, outcome.objective)
            {
                for (region, color) in component.into_iter().zip(colors) {
                    (self.kernel_colors[region], is_solved[region]) = (color, true);
                }
                self.offset += optimum;
            }
        }
        self.regions.retain(|&region| !is_solved[region]);
        self.map = self.map.restrict_to(&self.regions);
        return_if_decided!(self.report_colors(&self.get_initial_colors(), context));
        self.report_bound(compute_wheel_bound(&self.map, &context.limits)?, context)
    }
}

/// Finds any four-coloring, with Kempe chains or else with CDCL. Without precolors, its lightest class is gold.
fn find_initial_coloring(map: &gold::Gold, context: &SearchContext<Vec<usize>>) -> Result<SatResult<Vec<usize>>, Stop> {
    let (precolors, mut rng) = (&map.restrictions.precolors, context.new_rng(0));
    let Some(mut colors) = color_with_kempe_chains(&map.graph, COLORS.len(), precolors, &mut rng, &context.limits)?
    else {
        return EncodedSolver::new(&build_encoding(map)?, None, SatEngine::CDCL, &context.with_symmetry_breaking())?
            .find_solution(&[], RefinementMode::AllowRepair);
    };
    let mut class_weights = [0; COLORS.len()];
    colors.iter().enumerate().for_each(|(region, &color)| class_weights[color] += Value::from(map.get_weight(region)));
    if let Some(lightest) = class_weights.iter().position_min().filter(|_| precolors.is_empty()) {
        colors.iter_mut().filter(|color| [lightest, GOLD].contains(color)).for_each(|color| *color ^= lightest ^ GOLD);
    }
    Ok(SatResult::Sat(colors))
}

/// A lower bound by the local ratio technique (Bar-Yehuda and Even, 1985): each odd wheel contains a gold region, so
/// it adds its minimum weight, which is then subtracted from its regions.
fn compute_wheel_bound(map: &gold::Gold, limits: &Limits) -> Result<Value, Stop> {
    let mut weights = (0..map.graph.len()).map(|region| map.get_weight(region)).collect_vec();
    let (mut bound, mut bfs, mut poller) = (0, Bfs::new(weights.len()), limits.new_poller());
    for (&region, _) in map.restrictions.precolors.iter().filter(|&(_, &color)| color == GOLD) {
        bound += Value::from(std::mem::take(&mut weights[region]));
    }
    for hub in 0..weights.len() {
        poller.advance(1 + map.graph.degree(hub) as u64)?;
        if let Some(wheel) = find_odd_wheel(&map.graph, hub, |region| weights[region] > 0, &mut bfs) {
            let min_weight = wheel.iter().map(|&region| weights[region]).min().unwrap_or(0);
            wheel.iter().for_each(|&region| weights[region] -= min_weight);
            bound += Value::from(min_weight);
        }
    }
    Ok(bound)
}
