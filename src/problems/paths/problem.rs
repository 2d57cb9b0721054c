//! The problem type and the options that `hamilton`, `paths` and `longest-path` share.

use super::PathInstance;
use crate::graph::input::{GraphInput, GraphOptions, Reading};
use crate::input::options::{OptionSpec, Options};
use crate::input::{Input, quote_excerpt};
use crate::problems::{Instances, Presented};
use crate::report::drawing::Drawing;
use crate::{Graph, Stop};

/// An instance of a path problem, with the geometry for drawing its graph.
pub type DrawnInstance<I> = Presented<I, PathDrawing>;

/// The drawing of a path problem. Being a type of its own, it lets all path problems share one solution format.
#[derive(Clone, Debug, Default)]
pub struct PathDrawing(pub(super) Drawing);

/// The options of `paths`, which the other path problems extend.
#[derive(Clone, Debug, Default)]
pub struct PathsOptions {
    /// The name of the required first vertex.
    pub from: Option<String>,
    /// The name of the required last vertex.
    pub to: Option<String>,
    /// Whether each listed edge is an arc, even in a format without directions.
    pub directed: bool,
    /// How to read the graph.
    pub graph: GraphOptions,
}

impl Options for PathsOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let mut specs = vec![
            OptionSpec::optional("from", "V", "Start at this vertex", &mut self.from),
            OptionSpec::optional("to", "V", "End at this vertex", &mut self.to),
            OptionSpec::flag("directed", "Read each listed edge as an arc from its first vertex", &mut self.directed),
        ];
        specs.extend(self.graph.list_options());
        specs
    }
}

/// One graph of an input, with the endpoint options resolved to vertices.
pub(in crate::problems) struct PathInput {
    pub graph: Graph,
    pub from: Option<usize>,
    pub to: Option<usize>,
    /// Weights are in units of 10<sup>−`scale`</sup>.
    pub scale: u32,
    /// The edges that a solution must use. Empty unless the instance type is spanning.
    pub fixed_edges: Vec<(u32, u32)>,
}

impl PathsOptions {
    /// Applies `build_instance` to each graph of `input`. Weights are read only if `weighted`.
    pub(in crate::problems) fn read_instances<I: PathInstance + 'static>(
        &self,
        input: &Input,
        weighted: bool,
        build_instance: impl Fn(PathInput) -> Result<I, Stop> + Send + 'static,
    ) -> Result<Instances<DrawnInstance<I>>, Stop> {
        let graphs = self.graph.read(input, Reading { directed: self.directed, weighted, supports_arcs: true })?;
        let (input, options) = (input.clone(), self.clone());
        Ok(Box::new(graphs.map(move |graph_input| {
            let GraphInput { graph, scale, geometry, fixed_edges, .. } = graph_input?;
if !I::IS_SPANNING && !fixed_edges.is_empty() {
    return Err(input.error("only the problem hamilton supports fixed edges; remove the FIXED_EDGES_SECTION to use the graph alone"));
}
            let from = resolve_endpoint(&graph, "from", options.from.as_deref(), &input)?;
            let to = resolve_endpoint(&graph, "to", options.to.as_deref(), &input)?;
            Ok(DrawnInstance {
                instance: build_instance(PathInput { graph, from, to, scale, fixed_edges })?,
                presentation: PathDrawing(Drawing::new(geometry, scale)),
            }
            .into())
        })))
    }
}

/// The vertex called `name`, which is the value of `option`.
fn resolve_endpoint(
    graph: &Graph,
    option: &'static str,
    name: Option<&str>,
    input: &Input,
) -> Result<Option<usize>, Stop> {
    let Some(name) = name else { return Ok(None) };
    graph.build_name_lookup()(name).map(Some).ok_or_else(|| {
        let error = input.error(format!("the endpoint {} is not a vertex of the graph", quote_excerpt(name)));
        match (0..graph.len()).map(|vertex| graph.name(vertex)).find(|other| other.eq_ignore_ascii_case(name)) {
            Some(similar_name) => error.with_hint(option, quote_excerpt(&similar_name)),
            None => error.with_hint(option, "with the name of a vertex"),
        }
    })
}
