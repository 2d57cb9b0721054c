//! Frontier-based search: counts paths, cycles and colorings by dynamic programming over a path decomposition.
//!
//! The vertices are processed in order. Partial solutions that agree on the frontier between processed and unprocessed
//! vertices have the same completions, so one state with a count represents them all. Time is linear in the size of the
//! graph, and exponential only in the frontier width.

mod colorings;
mod counts;
mod max_weight;
mod min_weight;
mod order;
mod simpath;
mod states;
mod sweep;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use num_bigint::BigUint;

pub use colorings::{ColorBudget, ColoringSpec};
use colorings::{Colorings, Palette};
pub use max_weight::MaxWeightPaths;
use order::Order;
use simpath::{PathSpec, SimpathTransitions};
use states::State;
use sweep::{Counter, Transitions, run_sweep};

use crate::{Graph, Limits, Stop};

/// What to count. A path is a sequence of vertices, and a cycle is a set of edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CountQuery<'q> {
    /// Simple paths, including those of a single vertex.
    Paths {
        /// The first vertex, if fixed.
        from: Option<usize>,
        /// The last vertex, if fixed.
        to: Option<usize>,
    },
    /// Paths through every vertex.
    HamiltonPaths {
        /// The first vertex, if fixed.
        from: Option<usize>,
        /// The last vertex, if fixed.
        to: Option<usize>,
    },
    /// Cycles through every vertex.
    HamiltonCycles,
    /// Proper colorings with labeled colors.
    Colorings(ColoringSpec<'q>),
}

/// A graph with a vertex order for the dynamic program.
pub struct Frontier<'a> {
    graph: &'a Graph,
    /// The underlying undirected graph.
    undirected: Cow<'a, Graph>,
    order: Order,
}

enum TransitionSpec<'q> {
    Paths(PathSpec),
    Colorings(Palette<'q>),
}

impl<'a> Frontier<'a> {
    /// Chooses the vertex order, which depends only on `graph`, in a small fraction of the predicted running time.
    pub fn new(graph: &'a Graph, limits: &Limits) -> Result<Self, Stop> {
        let undirected = graph.to_undirected();
        let order = Order::choose(&undirected, limits)?;
        Ok(Self { graph, undirected, order })
    }

    /// The maximum frontier size: N for an N×N grid.
    pub fn width(&self) -> usize {
        self.order.width
    }

    /// An estimate of the running time. For paths with fixed endpoints in a grid, 10⁹ is about one second.
    pub fn predicted_work(&self) -> f64 {
        self.order.work
    }

    /// Returns the exact count, or a limit error if the memory limit or the 128 bits of a state do not suffice.
    pub fn count(&self, query: CountQuery, limits: &Limits) -> Result<BigUint, Stop> {
        let transition_spec = self.to_transition_spec(query);
        let edge_set_count = match self.count_state_bits(&transition_spec)? {
            ..=u64::BITS => self.count_with_state_type::<u64>(transition_spec, limits)?,
            _ => self.count_with_state_type::<u128>(transition_spec, limits)?,
        };
        let (graph, len) = (self.graph, self.graph.len());
        Ok(match query {
            CountQuery::HamiltonPaths { .. } if len <= 1 => 1u32.into(),
            CountQuery::HamiltonPaths { from, to } => edge_set_count * self.count_directions(from, to),
            CountQuery::Paths { from, to } => {
                edge_set_count * self.count_directions(from, to) + self.count_single_vertex_paths(from, to)
            }
            CountQuery::HamiltonCycles if len == 2 => (graph.is_directed() && graph.arc_count() == 2).into(),
            _ => edge_set_count,
        })
    }

    /// Returns the maximum-weight simple paths from `from` to `to`, if there is any path.
    pub fn find_max_weight_paths(
        &self,
        from: Option<usize>,
        to: Option<usize>,
        limits: &Limits,
    ) -> Result<Option<MaxWeightPaths>, Stop> {
        let spec = specify_paths(false, from, to);
        let graph = self.graph;
        let with_edges = match self.count_state_bits(&TransitionSpec::Paths(spec))? {
            ..=u64::BITS => max_weight::maximize_weight(
                graph,
                [from, to],
                SimpathTransitions::<u64>::new(self, spec, limits)?,
                limits,
            )?,
            _ => max_weight::maximize_weight(
                graph,
                [from, to],
                SimpathTransitions::<u128>::new(self, spec, limits)?,
                limits,
            )?,
        };
        let with_edges =
            with_edges.map(|best| MaxWeightPaths { count: best.count * self.count_directions(from, to), ..best });
        let single_vertex_count = self.count_single_vertex_paths(from, to);
        Ok(match with_edges {
            Some(best) if best.weight == 0 => Some(MaxWeightPaths { count: best.count + single_vertex_count, ..best }),
            Some(best) if best.weight > 0 => Some(best),
            _ if single_vertex_count > 0 => Some(MaxWeightPaths {
                weight: 0,
                path: vec![from.or(to).unwrap_or(0)],
                count: single_vertex_count.into(),
            }),
            _ => with_edges,
        })
    }

    /// Fails with a limit error if the states of `query` need more than 128 bits.
    pub fn check_width(&self, query: CountQuery) -> Result<(), Stop> {
        self.count_state_bits(&self.to_transition_spec(query)).map(drop)
    }

    fn to_transition_spec<'q>(&self, query: CountQuery<'q>) -> TransitionSpec<'q> {
        match query {
            CountQuery::Paths { from, to } => TransitionSpec::Paths(specify_paths(false, from, to)),
            CountQuery::HamiltonPaths { from, to } => TransitionSpec::Paths(specify_paths(true, from, to)),
            CountQuery::HamiltonCycles => {
                TransitionSpec::Paths(PathSpec { is_cycle: true, is_spanning: true, ends: [None; 2] })
            }
            CountQuery::Colorings(spec) => TransitionSpec::Colorings(Palette::new(spec, &self.order)),
        }
    }

    fn count_state_bits(&self, transition_spec: &TransitionSpec) -> Result<u32, Stop> {
        let layout = match transition_spec {
            TransitionSpec::Paths(_) => Some(simpath::compute_layout(self.graph, &self.order)),
            TransitionSpec::Colorings(palette) => palette.compute_layout(&self.order),
        };
        layout.and_then(|layout| u32::try_from(layout.bits()).ok()).filter(|&bits| bits <= u128::BITS).ok_or_else(
            || {
                let width = self.width();
                Stop::limit(format!(
                    "the graph is too wide for the frontier method: the best order found has width {width}"
                ))
            },
        )
    }

    fn count_with_state_type<S: State>(
        &self,
        transition_spec: TransitionSpec,
        limits: &Limits,
    ) -> Result<BigUint, Stop> {
        match transition_spec {
            TransitionSpec::Paths(spec) => count_solutions(SimpathTransitions::<S>::new(self, spec, limits)?, limits),
            TransitionSpec::Colorings(palette) => {
                let transitions = Colorings::new(&self.undirected, &self.order, &palette);
                match palette.min_weight {
                    Some(weight) => min_weight::count_min_weight_colorings::<S>(transitions, weight, limits),
                    None => count_solutions::<S>(transitions, limits),
                }
            }
        }
    }

    /// The number of paths that each generated edge set represents.
    fn count_directions(&self, from: Option<usize>, to: Option<usize>) -> u32 {
        if self.graph.is_directed() || from.or(to).is_some() { 1 } else { 2 }
    }

    /// The number of paths without edges, which the transitions do not generate.
    fn count_single_vertex_paths(&self, from: Option<usize>, to: Option<usize>) -> usize {
        match (from, to) {
            (None, None) => self.graph.len(),
            (Some(from), Some(to)) => usize::from(from == to),
            _ => 1,
        }
    }
}

fn specify_paths(is_spanning: bool, from: Option<usize>, to: Option<usize>) -> PathSpec {
    PathSpec { is_cycle: false, is_spanning, ends: [from, to].map(|end| end.map(|end| end as u32)) }
}

fn count_solutions<S: State>(mut transitions: impl Transitions<S>, limits: &Limits) -> Result<BigUint, Stop> {
    let mut counter = Counter::new();
    let accepting = run_sweep(&mut transitions, &mut counter, limits)?;
    Ok(accepting.into_iter().map(|state| counter.next.to_biguint(state)).sum())
}
