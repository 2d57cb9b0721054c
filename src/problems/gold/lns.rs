//! Large neighborhood search on the upper bound: each step solves one window optimally, with the other regions fixed.

use std::time::Duration;

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use reductio_encodings::graph::{Bfs, UNCOLORED};
use reductio_encodings::problems::gold::Gold;

use super::window::{Window, find_nearest};
use crate::portfolio::SearchContext;
use crate::search::core_guided::INCREMENTAL_SOLVER;
use crate::search::search_by_reduction;
use crate::{Rules, Stop, Task};

/// The window size, in regions, of the construction. With it, the result is within about 10% of the optimum.
const CONSTRUCTION_WINDOW_SIZE: usize = 140;
/// The initial and the maximum window size, in regions. It grows by an eighth whenever the search stalls.
const INITIAL_WINDOW_SIZE: usize = 100;
const MAX_WINDOW_SIZE: usize = 400;
/// The search has stalled after this many windows without an improvement, or after one pass over a smaller map.
const MAX_STALLED_WINDOWS: usize = 10;
/// A window is skipped if one of its cores takes this many conflicts.
const CONFLICT_LIMIT: u32 = 10_000;
/// With weights, a window is this many times smaller and takes about as long.
const WEIGHTED_SIZE_DIVISOR: usize = 2;
/// A weighted window is skipped after this time.
const WEIGHTED_TIMEOUT: Duration = Duration::from_millis(500);

/// A coloring, and the state of the search that improves it.
pub(super) struct LargeNeighborhoodSearch<'a> {
    map: &'a Gold,
    colors: Vec<usize>,
    rng: Pcg64Mcg,
    bfs: Bfs,
    window_size: usize,
    /// The number of regions reoptimized since the last improvement or change of `window_size`.
    stall_count: usize,
}

impl<'a> LargeNeighborhoodSearch<'a> {
    /// Constructs a coloring window by window along `order`, or adopts `fallback` if that fails.
    ///
    /// This is faster than repairing a poor coloring, because the uncolored side of each window is unconstrained.
    pub(super) fn new(
        map: &'a Gold,
        order: &[usize],
        fallback: &[usize],
        rng: Pcg64Mcg,
        context: &SearchContext<Vec<usize>>,
    ) -> Result<Self, Stop> {
        let divisor = if map.weights.is_some() { WEIGHTED_SIZE_DIVISOR } else { 1 };
        let (window_size, construction_size) = (
            context.threshold(INITIAL_WINDOW_SIZE / divisor).max(1),
            context.threshold(CONSTRUCTION_WINDOW_SIZE / divisor).max(2),
        );
        let mut lns = Self {
            map,
            colors: vec![UNCOLORED; map.graph.len()],
            rng,
            bfs: Bfs::new(map.graph.len()),
            window_size,
            stall_count: 0,
        };
        let mut pending = order.iter().rev().copied().collect_vec();
        let mut retries = 1 + map.graph.len() / construction_size;
        while let Some(center) = pending.pop() {
            if lns.colors[center] != UNCOLORED {
                continue;
            }
            let window = lns.select_window(center, construction_size);
            if let Some(best) = lns.solve_window(&window, context)? {
                // The outer half has shifted its gold to the uncolored side, so it is left to later windows.
                for (index, (&region, color)) in window.regions.iter().zip(best).enumerate() {
                    if index < construction_size / 2 || lns.colors[region] != UNCOLORED {
                        lns.colors[region] = color;
                    }
                }
            } else if retries > 0 {
                retries -= 1;
                window.regions.iter().for_each(|&region| lns.colors[region] = UNCOLORED);
                pending.extend(window.regions);
            } else {
                return Ok(Self { colors: fallback.to_vec(), ..lns });
            }
        }
        Ok(lns)
    }

    /// The current coloring.
    pub(super) fn colors(&self) -> &[usize] {
        &self.colors
    }

    /// The size, in regions, of the next window.
    pub(super) fn window_size(&self) -> usize {
        self.window_size
    }

    /// Reoptimizes one random window, and returns whether the objective decreased.
    ///
    /// An equally good coloring is also accepted, because it may let a later window improve.
    pub(super) fn reoptimize_window(&mut self, context: &SearchContext<Vec<usize>>) -> Result<bool, Stop> {
        let center = self.rng.random_range(0..self.map.graph.len());
        let window = self.select_window(center, self.window_size);
        let is_improved = self.solve_window(&window, context)?.is_some_and(|best| {
            let swap = |(&region, &color): (&usize, &usize)| std::mem::replace(&mut self.colors[region], color);
            let previous = window.regions.iter().zip(&best).map(swap).collect_vec();
            window.map.evaluate_objective(&previous) > window.map.evaluate_objective(&best)
        });
        self.stall_count = if is_improved { 0 } else { self.stall_count + self.window_size };
        if self.stall_count > self.map.graph.len().min(MAX_STALLED_WINDOWS * self.window_size) {
            (self.window_size, self.stall_count) = (MAX_WINDOW_SIZE.min(self.window_size + self.window_size / 8), 0);
        }
        Ok(is_improved)
    }

    fn select_window(&mut self, center: usize, size: usize) -> Window {
        let interior = find_nearest(&self.map.graph, center, size, &mut self.bfs);
        Window::new(self.map, interior, |region| self.colors[region] != UNCOLORED)
    }

    /// Returns optimal colors for `window`, by local index, that keep those of its boundary.
    fn solve_window(
        &mut self,
        window: &Window,
        context: &SearchContext<Vec<usize>>,
    ) -> Result<Option<Vec<usize>>, Stop> {
        if window.map.weights.is_some() {
            let mut problem = super::Gold::from(window.map.clone());
            let boundary = window.regions.iter().enumerate().skip(window.interior_len);
            problem
                .instance
                .restrictions
                .precolors
                .extend(boundary.map(|(index, &region)| (index, self.colors[region])));
            let outcome = context.solve_subproblem(&problem, Task::Solve, |context| {
                context.run_with_timeout(WEIGHTED_TIMEOUT, |context| {
                    search_by_reduction(&problem, INCREMENTAL_SOLVER, Some("turns"), context)
                })
            })?;
            return Ok(outcome.solution.filter(|_| outcome.status == crate::Status::Optimal));
        }
        window.with_solver(window.pack_wheels(&mut self.rng, &context.limits)?, context, |solver| {
            let mut boundary = window.regions.iter().enumerate().skip(window.interior_len);
            boundary.try_for_each(|(index, &region)| solver.fix_color(index, self.colors[region]))?;
            solver.optimize(CONFLICT_LIMIT)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::window::compute_sweep_order;
    use super::*;
    use crate::portfolio::Incumbent;
    use crate::problems::Listed;
    use crate::problems::gold::Gold;
    use crate::{Limits, Rules, Settings, Task};

    #[test]
    fn construction_is_proper_and_reoptimization_never_worsens() -> Result<(), Stop> {
        for name in ["map:400", "map:300,drop=0.6", "complete:4"] {
            let (gold, settings, incumbent) =
                (Gold::open(name, &Default::default())?, Settings::default(), Incumbent::default());
            let context = SearchContext::new(&gold, Task::Solve, &settings, &Limits::default(), &incumbent);
            let mut lns = LargeNeighborhoodSearch::new(
                &gold,
                &compute_sweep_order(&gold.graph, &context.limits)?,
                &[],
                context.new_rng(0),
                &context,
            )?;
            let initial_objective = gold.verify_and_evaluate(&lns.colors).expect(name);
            for _ in 0..6 {
                lns.reoptimize_window(&context)?;
            }
            assert!(gold.verify_and_evaluate(&lns.colors).expect(name) <= initial_objective, "{name}");
        }
        Ok(())
    }
}
