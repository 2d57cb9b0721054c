//! Map coloring with the fewest gold regions.

mod capacity;
mod clusters;
mod format;
mod lns;
mod native;
mod packing;
mod presolve;
mod weights;
mod window;

use reductio_encodings::problems::gold::{self, COLORS, GOLD};

use self::window::{build_encoding, compute_bisection_order};
use super::color::backtrack::{self, Palette};
use super::color::options::inspect_restricted;
use super::color::{RestrictionOptions, auto, conflict};
use super::{Inspection, Instances, Listed, Presented};
use crate::graph::frontier::{ColorBudget, ColoringSpec, CountQuery};
use crate::graph::input::{GraphOptions, Reading};
use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::limits::Limits;
use crate::portfolio::{SearchContext, SearchResult};
use crate::report::drawing::Drawing;
use crate::search::Reduced;
use crate::{Decimal, Graph, Problem, Stop, Task, Value};

/// A map to color, with its drawing.
pub type Gold = Presented<gold::Gold, Drawing>;

impl Gold {
    /// Asks whether `graph` has a coloring with `at_most` gold regions, or with `None` for the minimum.
    pub fn new(graph: Graph, at_most: Option<Value>) -> Self {
        gold::Gold::new(graph, at_most).into()
    }

    fn get_palette(&self) -> Palette<'_> {
        Palette {
            plain_count: GOLD,
            has_gold: true,
            weights: self.weights.as_deref(),
            restrictions: &self.restrictions,
        }
    }

    /// The equivalent frontier count, if the objective has a bound that is not negative.
    fn to_count_query(&self, context: &SearchContext<Vec<usize>>) -> Option<CountQuery<'_>> {
        let max_weight = self.at_most.filter(|&bound| bound >= 0)?;
        let is_minimum = context.best_bound() == Some(max_weight);
        let budget = Some(ColorBudget { weights: self.weights.as_deref(), max_weight, is_minimum });
        Some(CountQuery::Colorings(ColoringSpec {
            color_count: COLORS.len(),
            restrictions: &self.restrictions,
            budget,
        }))
    }
}

/// The options of `gold`.
#[derive(Clone, Debug, Default)]
pub struct GoldOptions {
    /// The maximum number or weight of the gold regions, or `None` to minimize it.
    pub at_most: Option<Decimal>,
    /// The precolors and the capacity of a color.
    pub restrictions: RestrictionOptions,
    /// The path of a table of region names and weights.
    pub weights: Option<String>,
    /// The property of the map, or with `weights` the column of that table, that holds the weights.
    pub weight_field: Option<String>,
    /// How to read the map.
    pub graph: GraphOptions,
}

impl Options for GoldOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let help = "Decide whether K gold regions, or a gold weight of K, suffice, instead of minimizing";
        let mut specs = vec![OptionSpec::optional("at_most", "K", help, &mut self.at_most)];
        specs.extend(self.restrictions.list_options());
        let help = "Minimize the weight of the gold regions, from a table of names and weights";
        specs.push(OptionSpec::optional("weights", "FILE", help, &mut self.weights));
        let help = "Take the weights from this property of the map, or from this column of the table of weights";
        specs.push(OptionSpec::optional("weight_field", "PROPERTY", help, &mut self.weight_field));
        specs.extend(self.graph.list_options());
        specs
    }
}

impl Listed for Gold {
    const NAME: &'static str = "gold";
    const ABOUT: &'static str = "Color a map red, white, blue and gold, with the least gold";
    const INPUT: [&'static str; 2] = ["GRAPH", "A map or graph file, or a built-in name such as usa or map:200"];
    const EXAMPLE: &'static str = "usa --at-most 2";
    type Options = GoldOptions;

    fn read(input: &Input, options: &GoldOptions) -> Result<Instances<Self>, Stop> {
        let mut graph_options = options.graph.clone();
        graph_options.weight_field = options.weight_field.clone().filter(|_| options.weights.is_none());
        let graphs = graph_options.read(input, Reading::default())?;
        let (input, options) = (input.clone(), options.clone());
        Ok(Box::new(graphs.map(move |parsed| {
            let parsed = parsed?;
            let instance = options.build_instance(parsed.graph, &parsed.vertex_weights, &input)?;
            Ok(Self { instance, presentation: Drawing::new(parsed.geometry, parsed.scale) }.into())
        })))
    }

    fn inspect(&self) -> Inspection {
        let to_number = |value| Inspection::to_number(Decimal::new(value, self.scale));
        let weights = self.weights.as_ref().map(|weights| weights.iter().map(|&weight| to_number(weight.into())));
        inspect_restricted(&self.graph, &self.restrictions, &format::COLOR_NAMES)
            .with_field("weights", weights.map(Vec::from_iter))
            .with_field("at_most", self.at_most.map(to_number))
    }
}

impl GoldOptions {
    /// Applies the options to `graph`, which is from `input` and has the texts `field_weights` in its weight field.
    fn build_instance(&self, graph: Graph, field_weights: &[String], input: &Input) -> Result<gold::Gold, Stop> {
        let weights = match (&self.weights, self.weight_field.as_deref()) {
            (Some(path), column) => Some(weights::read_weights(&graph, &input.new_companion(path), column)?),
            (None, Some(_)) => {
                Some(weights::parse_weights(&graph, field_weights.iter().map(|text| (&**text, 0)), input)?)
            }
            (None, None) => None,
        };
        let scale = weights.as_ref().map_or(0, |weights| weights.scale);
        let to_units = |bound: Decimal| {
            let units = bound.floor(scale).filter(|&units| units >= 0);
            units.ok_or_else(|| Stop::usage(format!("the bound {bound} is negative or has too many digits")))
        };
        Ok(gold::Gold {
            restrictions: self.restrictions.resolve(&graph, &format::COLOR_NAMES, input)?,
            weights: weights.map(|weights| weights.values.into_iter().map(|weight| weight as u64).collect()),
            scale,
            ..gold::Gold::new(graph, self.at_most.map(to_units).transpose()?)
        })
    }
}

impl Problem for Gold {
    const ENCODINGS: &'static [&'static str] = &["assignment", "turns", "bisection"];
    const CERTIFICATE_ENCODING: Option<&'static str> = Some("bisection");

    fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        let assignment = build_encoding(self)?;
        Ok(Box::new(match encoding {
            "turns" => assignment.with_turns(),
            "bisection" => assignment.with_turns().with_objective_order(compute_bisection_order(&self.graph)?),
            _ => assignment,
        }))
    }

    fn with_bound(&self, bound: Value) -> Option<Self> {
        Some(self.with_instance(gold::Gold { at_most: Some(bound), ..self.instance.clone() }))
    }

    fn search_backtrack(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        backtrack::search(&self.graph, self.get_palette(), context)
    }

    fn search_native(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        match (context.task, self.to_count_query(context)) {
            (Task::Solve, _) => context.run_unpartitioned(|context| native::solve(self, context)),
            (Task::Count { .. }, Some(query)) => auto::count_natively(&self.graph, self.get_palette(), query, context),
            (Task::Count { .. }, None) => self.search_backtrack(context),
            _ => Err(auto::unsupported_list_error()),
        }
    }

    fn search_auto(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        auto::search(self, &self.graph, self.get_palette(), self.to_count_query(context), "turns", context)
    }

    fn find_trivial_conflict(&self, limits: &Limits) -> Option<String> {
        conflict::find_restriction_conflict(&self.graph, &self.restrictions, Some(COLORS.len()), "regions")
            .or_else(|| conflict::find_oversized_clique(&self.graph, COLORS.len(), "regions", limits).ok()?)
    }

    fn group_count(&self) -> usize {
        self.graph.len()
    }

    fn restrict_to_groups(&self, regions: &[usize]) -> Option<Self> {
        Some(self.instance.restrict_to(regions).into())
    }

    fn format_group_name(&self, region: usize) -> String {
        self.graph.name(region)
    }
}
