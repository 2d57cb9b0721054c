//! Hamilton paths and cycles.

mod alternating;
mod backtrack;
mod branch_decomposition;
mod cycle_reduction;
mod dynamic_programming;
mod kernel;
mod merge;
pub(super) mod native;
mod obstructions;
mod patching;
mod table;
#[cfg(test)]
mod tests;
mod two_factor;

use reductio_encodings::problems::hamilton::PositionEncoding;
pub use reductio_encodings::problems::hamilton::{Hamilton, HamiltonInstance, Shape};

use self::merge::MergeEncoding;
use super::paths::backtrack::PartialPath;
use super::paths::{
    DrawnInstance, PathContext, PathInput, PathInstance, PathsOptions, build_arc_encoding, select_arc_encoding,
};
use super::{Inspection, Instances, Listed};
use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::portfolio::SearchResult;
use crate::search::{Purpose, Reduced};
use crate::{Limits, Problem, Stop};

/// Formats a vertex for a message.
type VertexFormatter<'a> = &'a (dyn Fn(usize) -> String + Sync);

/// The Hamilton path or cycle problem.
///
/// ```
/// use reductio::problems::hamilton::{Hamilton, HamiltonProblem, Shape};
/// use reductio::{Graph, Settings};
///
/// let graph = Graph::new(4, &[(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)], false);
/// let problem = HamiltonProblem::from(Hamilton { graph, shape: Shape::Cycle { from: None } });
/// assert_eq!(reductio::solve(&problem, &Settings::default())?.solution, Some(vec![0, 1, 2, 3]));
/// # Ok::<(), reductio::Error>(())
/// ```
pub type HamiltonProblem = DrawnInstance<HamiltonInstance>;

impl From<Hamilton> for HamiltonProblem {
    fn from(hamilton: Hamilton) -> Self {
        HamiltonInstance::from(hamilton).into()
    }
}

/// The options of `hamilton`.
#[derive(Clone, Debug, Default)]
pub struct HamiltonOptions {
    /// Whether to find a cycle instead of a path.
    pub cycle: bool,
    /// The endpoints, and how to read the graph.
    pub paths: PathsOptions,
}

impl Options for HamiltonOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let mut specs = vec![OptionSpec::flag("cycle", "Find a cycle instead of a path", &mut self.cycle)];
        specs.extend(self.paths.list_options());
        specs
    }
}

impl Listed for HamiltonProblem {
    const NAME: &'static str = "hamilton";
    const ABOUT: &'static str = "Find a path or a cycle that visits every vertex once";
    const INPUT: [&'static str; 2] = ["GRAPH", "A graph file, or a built-in graph such as usa or grid:4x6"];
    const EXAMPLE: &'static str = "grid:4x4 --cycle";
    type Options = HamiltonOptions;

    fn read(input: &Input, &HamiltonOptions { cycle, ref paths }: &HamiltonOptions) -> Result<Instances<Self>, Stop> {
        if cycle && paths.from.as_ref().zip(paths.to.as_ref()).is_some_and(|(from, to)| from != to) {
            return Err(Stop::usage("a cycle ends where it starts, but two different endpoints are set")
                .with_hint("from", "alone"));
        }
        let source = input.clone();
        paths.read_instances(input, false, move |PathInput { graph, from, to, fixed_edges, .. }| {
            let shape = if cycle { Shape::Cycle { from: from.or(to) } } else { Shape::Path { from, to } };
            let instance = HamiltonInstance::from(Hamilton { graph, shape });
            instance.with_fixed_edges(&fixed_edges).map_err(|violation| source.error(violation.0))
        })
    }

    fn inspect(&self) -> Inspection {
        let (instance, graph) = (&self.instance, &self.instance.graph);
        let (from, to) = match instance.shape {
            Shape::Path { from, to } => (from, to),
            Shape::Cycle { from } => (from, None),
        };
        let fixed_edges = instance.iter_fixed_edges().map(|(tail, head)| [graph.name(tail), graph.name(head)]);
        Inspection::from_graph(graph)
            .with_field("fixed_edges", instance.fixed_subgraph().map(|_| fixed_edges.collect::<Vec<_>>()))
            .with_field("cycle", instance.is_cycle())
            .with_field("from", from.map(|vertex| graph.name(vertex)))
            .with_field("to", to.map(|vertex| graph.name(vertex)))
    }
}

/// The names of the encodings of a [`HamiltonInstance`].
pub(super) const ENCODINGS: &[&str] = &["merge", "cutset", "counter", "position"];

/// The encoding of `instance` that `encoding`, one of [`ENCODINGS`], names.
pub(super) fn build_encoding<'a>(
    instance: &'a HamiltonInstance,
    encoding: &str,
) -> Result<Reduced<'a, Vec<usize>>, Stop> {
    match encoding {
        "merge" => Ok(Box::new(MergeEncoding::new(instance)?)),
        "position" => Ok(Box::new(PositionEncoding::new(instance)?)),
        _ => build_arc_encoding(instance, encoding),
    }
}

/// The default among [`ENCODINGS`].
pub(super) fn select_encoding(purpose: Purpose) -> &'static str {
    if purpose == Purpose::Solve { "merge" } else { select_arc_encoding(purpose) }
}

impl Problem for HamiltonProblem {
    const ENCODINGS: &'static [&'static str] = ENCODINGS;

    fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        build_encoding(&self.instance, encoding)
    }

    fn default_encoding(&self, purpose: Purpose) -> &'static str {
        select_encoding(purpose)
    }

    fn search_backtrack(&self, context: &PathContext) -> SearchResult {
        crate::search::backtrack::search_as_engine(PartialPath::new(&self.instance), context)
    }

    fn search_native(&self, context: &PathContext) -> SearchResult {
        native::run_native(&self.instance, &|vertex| self.instance.graph.name(vertex), context)
    }

    fn search_auto(&self, context: &PathContext) -> SearchResult {
        native::run_auto(self, &self.instance, &|vertex| self.instance.graph.name(vertex), context)
    }

    fn find_trivial_conflict(&self, limits: &Limits) -> Option<String> {
        obstructions::find_obstruction(&self.instance, &|vertex| self.instance.graph.name(vertex), limits).ok()?
    }
}
