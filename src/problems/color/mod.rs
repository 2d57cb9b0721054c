//! Graph coloring and the chromatic number. `gold` shares the backtracker, the engine selection and the format.

pub(super) mod auto;
pub(super) mod backtrack;
pub(super) mod capacity;
pub(super) mod classes;
pub(super) mod conflict;
pub(super) mod entries;
mod format;
mod native;
pub(super) mod options;
mod variants;

pub use reductio_encodings::problems::color::ColorRestrictions;
use reductio_encodings::problems::color::{self, ColorEncoding, ColorRepresentation, VertexOrder};

use self::backtrack::Palette;
pub use self::options::RestrictionOptions;
use super::{Inspection, Instances, Listed, Presented};
use crate::graph::coloring::{color_greedily, compute_span, max_cardinality_order};
use crate::graph::frontier::{ColoringSpec, CountQuery};
use crate::graph::input::{GraphOptions, Reading};
use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::limits::Limits;
use crate::portfolio::{SearchContext, SearchResult};
use crate::report::drawing::Drawing;
use crate::search::Reduced;
use crate::{Graph, Problem, Stop, Task, Value};

/// A graph to color, with its drawing.
pub type Color = Presented<color::Color, Drawing>;

impl Color {
    /// Asks whether `graph` is `color_count`-colorable, or with `None` for its chromatic number.
    pub fn new(graph: Graph, color_count: Option<usize>) -> Self {
        color::Color::new(graph, color_count).into()
    }

    fn get_palette(&self) -> Palette<'_> {
        let sufficient_count = self.graph.len().max(self.restrictions.get_precolor_span());
        Palette {
            plain_count: self.color_count.unwrap_or(sufficient_count),
            has_gold: false,
            weights: None,
            restrictions: &self.restrictions,
        }
    }

    /// The equivalent frontier count, if the number of colors is given.
    fn to_count_query(&self) -> Option<CountQuery<'_>> {
        Some(CountQuery::Colorings(ColoringSpec {
            color_count: self.color_count?,
            restrictions: &self.restrictions,
            budget: None,
        }))
    }
}

/// The options of `color`.
#[derive(Clone, Debug, Default)]
pub struct ColorOptions {
    /// The number of available colors, or `None` to minimize it.
    pub colors: Option<u32>,
    /// The precolors and the capacity of a color.
    pub restrictions: RestrictionOptions,
    /// How to read the graph.
    pub graph: GraphOptions,
}

impl Options for ColorOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let help = "Decide whether K colors suffice, instead of minimizing";
        let mut specs = vec![OptionSpec::optional("colors", "K", help, &mut self.colors).with_aliases(&["colours"])];
        specs.extend(self.restrictions.list_options());
        specs.extend(self.graph.list_options());
        specs
    }
}

impl Listed for Color {
    const NAME: &'static str = "color";
    const ABOUT: &'static str = "Color a graph with the fewest colors, so that neighbors differ";
    const INPUT: [&'static str; 2] = ["GRAPH", "A graph or map file, or a built-in name such as petersen or random:50"];
    const EXAMPLE: &'static str = "petersen --colors 3";
    type Options = ColorOptions;

    fn read(input: &Input, options: &ColorOptions) -> Result<Instances<Self>, Stop> {
        let color_count = options.colors.map(|count| count as usize);
        let (source, restrictions) = (input.clone(), options.restrictions.clone());
        Ok(Box::new(options.graph.read(input, Reading::default())?.map(move |parsed| {
            let parsed = parsed?;
            let restrictions = restrictions.resolve(&parsed.graph, &format::COLOR_NAMES, &source)?;
            Ok(Self {
                instance: color::Color { restrictions, ..color::Color::new(parsed.graph, color_count) },
                presentation: Drawing::new(parsed.geometry, parsed.scale),
            }
            .into())
        })))
    }

    fn inspect(&self) -> Inspection {
        options::inspect_restricted(&self.graph, &self.restrictions, &format::COLOR_NAMES)
            .with_field("colors", self.color_count)
    }
}

impl Problem for Color {
    const ENCODINGS: &'static [&'static str] = &["assignment", "partial-order", "binary"];

    fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        let representation = match encoding {
            "partial-order" => ColorRepresentation::PartialOrder,
            "binary" => ColorRepresentation::Binary,
            _ => ColorRepresentation::Assignment,
        };
        let graph = &*self.graph;
        let encoding = match self.color_count {
            Some(color_count) => ColorEncoding::new(graph, color_count, representation)?,
            None => {
                ColorEncoding::new(graph, compute_span(&color_greedily(graph, &self.restrictions)), representation)?
                    .with_objective()?
            }
        };
        let encoding = encoding.with_restrictions(self.restrictions.clone());
        Ok(Box::new(encoding.with_vertex_order(VertexOrder::new(|| max_cardinality_order(graph, &[])))))
    }

    fn with_bound(&self, bound: Value) -> Option<Self> {
        Some(self.with_instance(color::Color { color_count: Some(bound.try_into().ok()?), ..self.instance.clone() }))
    }

    fn search_backtrack(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        backtrack::search(&self.graph, self.get_palette(), context)
    }

    fn search_native(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        match (context.task, self.to_count_query()) {
            (Task::Solve, _) => context.run_unpartitioned(|context| native::solve(self, context)),
            (Task::Count { .. }, Some(query)) => auto::count_natively(&self.graph, self.get_palette(), query, context),
            _ => Err(auto::unsupported_list_error()),
        }
    }

    fn search_auto(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        auto::search(self, &self.graph, self.get_palette(), self.to_count_query(), "assignment", context)
    }

    fn find_trivial_conflict(&self, limits: &Limits) -> Option<String> {
        conflict::find_restriction_conflict(&self.graph, &self.restrictions, self.color_count, "vertices").or_else(
            || {
                let color_count = self.color_count.filter(|&count| count > 0)?;
                conflict::find_oversized_clique(&self.graph, color_count, "vertices", limits).ok()?
            },
        )
    }

    fn group_count(&self) -> usize {
        self.graph.len()
    }

    fn restrict_to_groups(&self, vertices: &[usize]) -> Option<Self> {
        let restrictions = self.restrictions.restrict_to(vertices);
        Some(
            color::Color { restrictions, ..color::Color::new(self.graph.induce_subgraph(vertices), self.color_count) }
                .into(),
        )
    }

    fn format_group_name(&self, vertex: usize) -> String {
        self.graph.name(vertex)
    }
}
