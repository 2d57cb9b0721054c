//! Simple paths, and the backtracker, solution format and options that all path problems share.

pub(super) mod backtrack;
pub(super) mod format;
pub(super) mod guided;
mod native;
mod problem;
pub(super) mod traversal;
pub(super) mod violations;

pub(super) use problem::PathInput;
pub use problem::{DrawnInstance, PathDrawing, PathsOptions};
use reductio_encodings::problems::paths::{ArcEncoding, SubtourElimination};
pub use reductio_encodings::problems::paths::{PathInstance, Paths};

use self::backtrack::PartialPath;
use super::{Inspection, Instances, Listed};
use crate::input::Input;
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::{Purpose, Reduced};
use crate::{Limits, Problem, Stop};

/// The problem of finding, counting or listing the simple paths of a graph.
///
/// ```
/// use reductio::problems::paths::{Paths, PathsProblem};
/// use reductio::{Graph, Settings};
///
/// let graph = Graph::new(4, &[(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)], false);
/// let problem = PathsProblem::from(Paths { graph, from: Some(0), to: Some(2) });
/// assert_eq!(reductio::count(&problem, None, &Settings::default())?.count, Some(3u32.into()));
/// # Ok::<(), reductio::Error>(())
/// ```
pub type PathsProblem = DrawnInstance<Paths>;

/// The search context of a path problem.
pub(super) type PathContext<'a> = SearchContext<'a, Vec<usize>>;

/// The names of the arc encodings.
pub(super) const ARC_ENCODINGS: &[&str] = &["cutset", "counter"];

/// The arc encoding of `instance` that `encoding`, one of [`ARC_ENCODINGS`], names.
pub(super) fn build_arc_encoding<'a>(
    instance: &'a impl PathInstance,
    encoding: &str,
) -> Result<Reduced<'a, Vec<usize>>, Stop> {
    let elimination = if encoding == "cutset" { SubtourElimination::CutSet } else { SubtourElimination::Counter };
    Ok(Box::new(ArcEncoding::new(instance, elimination)?))
}

/// The default among [`ARC_ENCODINGS`].
pub(super) fn select_arc_encoding(purpose: Purpose) -> &'static str {
    if purpose == Purpose::Export { "counter" } else { "cutset" }
}

impl Listed for PathsProblem {
    const NAME: &'static str = "paths";
    const ABOUT: &'static str = "Find, list or count the simple paths of a graph";
    const INPUT: [&'static str; 2] = ["GRAPH", "A graph file, or a built-in graph such as usa or grid:4x6"];
    const EXAMPLE: &'static str = "grid:4x4 --from 1 --to 16";
    type Options = PathsOptions;

    fn read(input: &Input, options: &PathsOptions) -> Result<Instances<Self>, Stop> {
        options.read_instances(input, false, |PathInput { graph, from, to, .. }| Ok(Paths { graph, from, to }))
    }

    fn inspect(&self) -> Inspection {
        inspect_endpoints(Inspection::from_graph(&self.instance.graph), &self.instance)
    }
}

/// Appends the fields `from` and `to` to `inspection`, where `paths` sets them.
pub(super) fn inspect_endpoints(inspection: Inspection, Paths { graph, from, to }: &Paths) -> Inspection {
    let [from, to] = [from, to].map(|endpoint| endpoint.map(|vertex| graph.name(vertex)));
    inspection.with_field("from", from).with_field("to", to)
}

impl Problem for PathsProblem {
    const ENCODINGS: &'static [&'static str] = ARC_ENCODINGS;

    fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        build_arc_encoding(&self.instance, encoding)
    }

    fn default_encoding(&self, purpose: Purpose) -> &'static str {
        select_arc_encoding(purpose)
    }

    fn search_backtrack(&self, context: &PathContext) -> SearchResult {
        crate::search::backtrack::search_as_engine(PartialPath::new(&self.instance), context)
    }

    fn search_native(&self, context: &PathContext) -> SearchResult {
        native::run_native(&self.instance, context)
    }

    fn search_auto(&self, context: &PathContext) -> SearchResult {
        context.run_as_engine(EngineId::NATIVE, |context| self.search_native(context))
    }

    fn find_trivial_conflict(&self, _: &Limits) -> Option<String> {
        explain_unreachable(&self.instance)
    }
}

/// The reason why `paths` has no solution, or `None` if it has one.
pub(super) fn explain_unreachable(paths: &Paths) -> Option<String> {
    traversal::find_shortest_path(paths).is_none().then(|| match paths.from.zip(paths.to) {
        Some((from, to)) => format!("{} cannot be reached from {}", paths.graph.name(to), paths.graph.name(from)),
        None => "the graph has no vertex".to_owned(),
    })
}
