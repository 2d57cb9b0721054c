//! Four-coloring of a map in red, white, blue and gold, minimizing the number or the weight of the gold regions.

mod rings;
mod turns;

use std::sync::Arc;

pub use rings::find_odd_wheels;

use super::color::{ColorRestrictions, VertexOrder, encode_value_precedence, find_conflict};
use crate::formula::{Atom, Encoder, Family, Lit, Model, Variables};
use crate::{Graph, LinearObjective, ObjectiveSpec, Reduction, Rules, Stop, Value, Violation, require};

/// The color names, by index.
pub const COLORS: [&str; 4] = ["red", "white", "blue", "gold"];
/// The index of gold. The *plain* colors are those below it.
pub const GOLD: usize = 3;

/// The number of regions under value precedence. Two plain colors nearly always occur among them.
const PRECEDENCE_REGION_COUNT: usize = 8;

/// An instance of four-coloring with the fewest gold regions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gold {
    /// The undirected graph of regions and borders.
    pub graph: Arc<Graph>,
    /// The maximum number or weight of the gold regions, or `None` to minimize it.
    pub at_most: Option<Value>,
    /// The precolored regions and the capacity of a color.
    pub restrictions: ColorRestrictions,
    /// The weight of each region, or `None` if each weighs 1.
    pub weights: Option<Arc<[u64]>>,
    /// Weights are in units of 10<sup>−`scale`</sup>.
    pub scale: u32,
}

impl Gold {
    /// Asks whether `graph` has a coloring with `at_most` gold regions, or with `None` for the minimum.
    pub fn new(graph: Graph, at_most: Option<Value>) -> Self {
        Self { graph: Arc::new(graph), at_most, restrictions: ColorRestrictions::default(), weights: None, scale: 0 }
    }

    /// The cost of coloring `region` gold.
    #[inline]
    pub fn get_weight(&self, region: usize) -> u64 {
        self.weights.as_ref().map_or(1, |weights| weights[region])
    }

    /// The instance on the subgraph whose region `i` is `regions[i]`.
    pub fn restrict_to(&self, regions: &[usize]) -> Self {
        Self {
            graph: Arc::new(self.graph.induce_subgraph(regions)),
            restrictions: self.restrictions.restrict_to(regions),
            weights: self.weights.as_ref().map(|weights| regions.iter().map(|&region| weights[region]).collect()),
            ..*self
        }
    }
}

impl Rules for Gold {
    /// For each region, an index into [`COLORS`].
    type Solution = Vec<usize>;

    fn verify(&self, colors: &Vec<usize>) -> Result<(), Violation> {
        let graph = &self.graph;
        require!(colors.len() == graph.len(), "expected colors for {} regions, found {}", graph.len(), colors.len());
        for (region, &color) in colors.iter().enumerate() {
            require!(color < COLORS.len(), "region {} has no color", graph.name(region));
        }
        self.restrictions.verify(graph, colors, |color| COLORS[color].to_owned())?;
        find_conflict(graph, colors).map_or(Ok(()), |(u, v)| {
            let (color, u, v) = (COLORS[colors[u]], graph.name(u), graph.name(v));
            Err(Violation(format!("the neighbors {u} and {v} are both {color}")))
        })
    }

    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        let measure = if self.weights.is_some() { "gold weight" } else { "gold regions" };
        Some(ObjectiveSpec { scale: self.scale, ..ObjectiveSpec::minimize(measure, self.at_most) })
    }

    fn evaluate_objective(&self, colors: &Vec<usize>) -> Value {
        (0..colors.len())
            .filter(|&region| colors[region] == GOLD)
            .map(|region| Value::from(self.get_weight(region)))
            .sum()
    }

    fn describe_atom(&self, atom: Atom, holds: bool) -> String {
        let [region, color, _] = atom.indices;
        format!("{} is {}{}", self.graph.name(region), if holds { "" } else { "not " }, COLORS[color])
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        let [region, color, _] = atom.indices;
        format!("{}({})", COLORS[color], self.graph.name(region))
    }
}

/// The reduction with one variable for each region and color.
pub struct GoldEncoding<'a> {
    instance: &'a Gold,
    variables: Variables,
    color: Family<2>,
    with_turns: bool,
    /// The regions in the order of the objective's terms.
    objective_order: Vec<usize>,
    vertex_order: VertexOrder<'a>,
}

impl<'a> GoldEncoding<'a> {
    /// Declares the variables `color(region, color)`.
    pub fn new(instance: &'a Gold) -> Result<Self, Stop> {
        let (graph, mut variables) = (&instance.graph, Variables::default());
        let color = variables.family("color", [graph.len(), COLORS.len()])?;
        Ok(Self {
            instance,
            variables,
            color,
            with_turns: false,
            objective_order: (0..graph.len()).collect(),
            vertex_order: VertexOrder::new(|| 0..graph.len()),
        })
    }

    /// Adds the redundant constraints on the ring of neighbors around each region.
    pub fn with_turns(self) -> Self {
        Self { with_turns: true, ..self }
    }

    /// Sums the objective over `objective_order`, which holds each region that counts, once.
    pub fn with_objective_order(self, objective_order: Vec<usize>) -> Self {
        Self { objective_order, ..self }
    }

    /// Sets the order for symmetry breaking, which is strongest if the order starts with a clique.
    pub fn with_vertex_order(self, vertex_order: VertexOrder<'a>) -> Self {
        Self { vertex_order, ..self }
    }

    /// Returns the literal that `region` has `color`.
    pub fn get_literal(&self, region: usize, color: usize) -> Lit {
        self.color.at([region, color])
    }
}

impl Reduction for GoldEncoding<'_> {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let Gold { graph, restrictions, .. } = self.instance;
        for region in 0..graph.len() {
            encoder.exactly_one(self.color.row(region))?;
        }
        for (u, v) in graph.edges() {
            (0..COLORS.len())
                .try_for_each(|color| encoder.clause(&[!self.get_literal(u, color), !self.get_literal(v, color)]))?;
        }
        if self.with_turns {
            turns::encode_turns(graph, self.color, encoder)?;
        }
        for (&region, &color) in &restrictions.precolors {
            encoder.clause(&[self.get_literal(region, color)])?;
        }
        if let Some(max_count) = restrictions.max_per_color {
            for color in 0..COLORS.len() {
                encoder.at_most(&self.color.column(color).collect::<Vec<_>>(), max_count as Value)?;
            }
        }
        if encoder.should_break_symmetry() && restrictions.precolors.values().all(|&color| color == GOLD) {
            let regions = self.vertex_order.iter().take(PRECEDENCE_REGION_COUNT);
            encode_value_precedence(
                regions,
                0..GOLD,
                |region, color| [self.get_literal(region, color)].into_iter(),
                encoder,
            )?;
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        (0..self.instance.graph.len()).map(|region| model.find_first_true(self.color.row(region))).collect()
    }

    fn linear_objective(&self) -> Option<LinearObjective> {
        let to_term = |&region: &usize| (self.get_literal(region, GOLD), self.instance.get_weight(region));
        Some(LinearObjective { offset: 0, terms: self.objective_order.iter().map(to_term).collect() })
    }
}
