//! Windows: induced subgraphs of a map, solved as instances of their own.

use itertools::Itertools;
use rand::Rng;
use reductio_encodings::graph::Bfs;
use reductio_encodings::problems::color::VertexOrder;
use reductio_encodings::problems::gold::{GOLD, Gold, GoldEncoding, find_odd_wheels};

use super::packing;
use crate::graph::coloring::max_cardinality_order;
use crate::portfolio::SearchContext;
use crate::search::EncodedSolver;
use crate::search::core_guided::{INCREMENTAL_SOLVER, OllState, OllStep, SoftLiteralId};
use crate::{Graph, Limits, LinearObjective, Stop};

/// Builds the `assignment` encoding of `map`, with the vertex order for symmetry breaking.
pub(super) fn build_encoding(map: &Gold) -> Result<GoldEncoding<'_>, Stop> {
    Ok(GoldEncoding::new(map)?.with_vertex_order(VertexOrder::new(|| max_cardinality_order(&map.graph, &[]))))
}

/// Returns the `size` regions nearest to `center` in breadth-first order, or its whole component if that is smaller.
pub(super) fn find_nearest<'b>(graph: &Graph, center: usize, size: usize, bfs: &'b mut Bfs) -> &'b [usize] {
    bfs.restart(center);
    while bfs.reached().len() < size
        && let Some(region) = bfs.pop()
    {
        bfs.extend(graph.neighbors(region));
    }
    &bfs.reached()[..size.min(bfs.reached().len())]
}

/// Returns all regions, each component in breadth-first order from a pseudo-peripheral region.
pub(super) fn compute_sweep_order(graph: &Graph, limits: &Limits) -> Result<Vec<usize>, Stop> {
    let (mut order, mut component) = (Bfs::new(graph.len()), Bfs::new(graph.len()));
    for region in 0..graph.len() {
        if !order.is_reached(region) {
            limits.check()?;
            let farthest = component.run(region, |v| graph.neighbors(v)).last().copied().unwrap_or(region);
            order.visit_component(farthest, |v| graph.neighbors(v));
        }
    }
    Ok(order.reached().to_vec())
}

/// Returns all regions, ordered by recursive bisection along the sweep order, so that each half of a half is compact.
pub(super) fn compute_bisection_order(graph: &Graph) -> Result<Vec<usize>, Stop> {
    let mut order = compute_sweep_order(graph, &Limits::default())?;
    if order.len() > 3 {
        let (first, second) = order.split_at_mut(graph.len() / 2);
        for half in [first, second] {
            half.sort_unstable();
            let half_order = compute_bisection_order(&graph.induce_subgraph(half))?;
            half.copy_from_slice(&half_order.into_iter().map(|index| half[index]).collect_vec());
        }
    }
    Ok(order)
}

/// The *interior* regions, which count in the objective, followed by *boundary* regions, which do not.
pub(super) struct Window {
    /// For each local index, the region's index in the map.
    pub regions: Vec<usize>,
    /// The number of interior regions.
    pub interior_len: usize,
    /// The induced instance.
    pub map: Gold,
}

impl Window {
    /// Creates the window of `interior`, whose boundary is the neighbors that satisfy `is_boundary`.
    pub(super) fn new(map: &Gold, interior: &[usize], is_boundary: impl Fn(usize) -> bool) -> Self {
        let boundary =
            interior.iter().flat_map(|&region| map.graph.neighbors(region)).filter(|&region| is_boundary(region));
        let regions = interior.iter().copied().chain(boundary).unique().collect_vec();
        Self { map: map.restrict_to(&regions), regions, interior_len: interior.len() }
    }

    /// Returns disjoint odd wheels in the interior, as cores.
    pub(super) fn pack_wheels(&self, rng: &mut impl Rng, limits: &Limits) -> Result<Vec<Vec<SoftLiteralId>>, Stop> {
        let mut poller = limits.new_poller();
        let interior =
            find_odd_wheels(&self.map.graph).filter(|wheel| wheel.iter().all(|&index| index < self.interior_len));
        let wheels: Vec<_> = interior.map(|wheel| poller.tick().map(|()| wheel)).try_collect()?;
        let packed = packing::pack_disjoint(&wheels, self.interior_len, rng, limits)?;
        Ok(packed.into_iter().map(|wheel| wheel.iter().copied().map(SoftLiteralId::Term).collect()).collect())
    }

    /// Calls `body` with a solver for the window in which `initial_cores` are already relaxed. It ignores
    /// weights.
    pub(super) fn with_solver<T>(
        &self,
        initial_cores: Vec<Vec<SoftLiteralId>>,
        context: &SearchContext<Vec<usize>>,
        body: impl FnOnce(&mut WindowSolver) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let encoding = build_encoding(&self.map)?.with_turns();
        let mut solver = EncodedSolver::new(&encoding, None, INCREMENTAL_SOLVER, context)?;
        let terms = (0..self.interior_len).map(|index| (encoding.get_literal(index, GOLD), 1)).collect();
        let mut cores = OllState::new(&LinearObjective { offset: 0, terms });
        initial_cores.into_iter().try_for_each(|core| cores.assume_core(core, &mut solver.session))?;
        body(&mut WindowSolver { encoding: &encoding, solver, cores })
    }
}

/// A core-guided search of a window, in local indices.
pub(super) struct WindowSolver<'a, 'g> {
    encoding: &'a GoldEncoding<'g>,
    solver: EncodedSolver<'a, Vec<usize>>,
    pub cores: OllState,
}

impl WindowSolver<'_, '_> {
    /// Permanently assigns `color` to the region at `index`.
    pub(super) fn fix_color(&mut self, index: usize, color: usize) -> Result<(), Stop> {
        self.solver.session.encode(|encoder| encoder.clause(&[self.encoding.get_literal(index, color)]))
    }

    /// Searches for a coloring that meets the lower bound, or else for another core.
    pub(super) fn probe(&mut self, conflict_limit: u32) -> Result<OllStep<Vec<usize>>, Stop> {
        self.cores.solve_and_relax(&mut self.solver, |_| true, Some(conflict_limit))
    }

    /// Extracts cores until it finds an optimal coloring. Returns `None` if there is none, or if one SAT call reaches
    /// `conflict_limit`.
    pub(super) fn optimize(&mut self, conflict_limit: u32) -> Result<Option<Vec<usize>>, Stop> {
        loop {
            match self.probe(conflict_limit)? {
                OllStep::Core => {}
                OllStep::Solution(colors) => return Ok(Some(colors)),
                OllStep::Infeasible | OllStep::Unknown => return Ok(None),
            }
        }
    }
}
