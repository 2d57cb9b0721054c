//! A tour is a Hamilton cycle of the complete graph, with a weight on each arc.

use itertools::Itertools;

use super::Tsp;
use crate::formula::{Encoder, Lit, Model, Var, Variables};
use crate::problems::hamilton::{Hamilton, HamiltonInstance, Shape};
use crate::problems::paths::{ArcEncoding, SubtourElimination};
use crate::{Graph, LinearObjective, Reduction, RefinementMode, Stop, Value};

/// A formula has a variable for every pair of cities, and is intractable long before this number.
const MAX_CITIES: usize = 1000;

/// A reduction of Hamilton cycles, with the fixed edges and the tour's length.
pub struct TourEncoding<'a> {
    tsp: &'a Tsp,
    cycle: Box<dyn Reduction<Solution = Vec<usize>> + 'a>,
    /// Each arc, with the literal that selects it.
    arcs: Vec<(usize, usize, Lit)>,
}

impl<'a> TourEncoding<'a> {
    /// Eliminates subtours with a counter at each city.
    pub fn with_counters(tsp: &'a Tsp) -> Result<Self, Stop> {
        Ok(Self::new(tsp, Box::new(ArcEncoding::new(get_complete_graph(tsp)?, SubtourElimination::Counter)?)))
    }

    /// Eliminates each subtour lazily, when a model contains it.
    pub fn with_cut_sets(tsp: &'a Tsp) -> Result<Self, Stop> {
        Ok(Self::new(tsp, Box::new(ArcEncoding::new(get_complete_graph(tsp)?, SubtourElimination::CutSet)?)))
    }

    fn new(tsp: &'a Tsp, cycle: Box<dyn Reduction<Solution = Vec<usize>> + 'a>) -> Self {
        // The cycle is encoded as a path from city 0, whose last city implies the closing arc.
        let to_arc = |var: Var| match cycle.variables().get_atom(var).map(|atom| (atom.family, atom.indices))? {
            ("arc", [from, to, _]) if to != 0 => Some((from, to, var.lit(true))),
            ("last", [from, ..]) if from != 0 => Some((from, 0, var.lit(true))),
            _ => None,
        };
        let arcs = (0..cycle.variables().len()).map(Var::new).filter_map(to_arc).collect();
        Self { tsp, cycle, arcs }
    }
}

fn get_complete_graph(tsp: &Tsp) -> Result<&HamiltonInstance, Stop> {
    let cities = tsp.city_count();
    if cities > MAX_CITIES {
        let cause = format!("{cities} cities exceed the limit of {MAX_CITIES} for a formula");
        return Err(Stop::limit(cause).with_hint("engine", "native"));
    }
    Ok(tsp.cycle.get_or_init(|| {
        let arcs = (0..cities as u32).cartesian_product(0..cities as u32).collect_vec();
        // Two cities share one edge, and one city has none, yet both have a tour.
        let shape = if cities < 2 { Shape::Path { from: None, to: None } } else { Shape::Cycle { from: None } };
        Hamilton { graph: Graph::new(cities, &arcs, !tsp.is_symmetric() || cities < 3), shape }.into()
    }))
}

impl Reduction for TourEncoding<'_> {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        self.cycle.variables()
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        self.cycle.encode(encoder)?;
        for &edge in &self.tsp.fixed_edges {
            let is_fixed = |from, to| (from, to) == edge || (self.tsp.is_symmetric() && (to, from) == edge);
            encoder.at_least_one(self.arcs.iter().filter(|arc| is_fixed(arc.0, arc.1)).map(|arc| arc.2))?;
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        self.cycle.decode(model)
    }

    /// Row and column reduction (Little et al., 1963): every tour leaves and enters each city once, so the minimum
    /// cost of each row, and then of each column, is a constant. The terms are the reduced costs.
    fn linear_objective(&self) -> Option<LinearObjective> {
        let mut reduced_costs = self.arcs.iter().map(|&(from, to, _)| self.tsp.distance(from, to)).collect_vec();
        let mut offset = 0;
        for is_outgoing in [true, false] {
            let cities = self.arcs.iter().map(|&(from, to, _)| if is_outgoing { from } else { to });
            let min_costs = cities.clone().zip(reduced_costs.iter().copied()).into_grouping_map().min();
            reduced_costs.iter_mut().zip(cities).for_each(|(cost, city)| *cost -= min_costs[&city]);
            offset += min_costs.into_values().map(Value::from).sum::<Value>();
        }
        let terms = self.arcs.iter().zip(reduced_costs).filter(|(_, cost)| *cost > 0);
        Some(LinearObjective { offset, terms: terms.map(|(arc, cost)| (arc.2, cost as u64)).collect() })
    }

    fn is_lazy(&self) -> bool {
        self.cycle.is_lazy()
    }

    fn refine(&self, model: &Model, _: RefinementMode, encoder: &mut Encoder) -> Result<Option<Vec<usize>>, Stop> {
        self.cycle.refine(model, RefinementMode::ExactModel, encoder)
    }
}
