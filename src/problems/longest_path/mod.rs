//! The longest simple path.

mod acyclic;
mod backtrack;
mod block_bound;
mod branch_and_cut;
mod greedy;
mod native;
mod relaxation;
mod separation;
#[cfg(test)]
mod tests;

pub use reductio_encodings::problems::longest_path::LongestPath;

use super::paths::{
    ARC_ENCODINGS, DrawnInstance, PathContext, PathInput, Paths, PathsOptions, build_arc_encoding, explain_unreachable,
    inspect_endpoints, select_arc_encoding,
};
use super::{Inspection, Instances, Listed};
use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::portfolio::SearchResult;
use crate::search::{Purpose, Reduced};
use crate::{Decimal, Limits, Problem, Stop, Value};

/// Maximum number of digits of a weight at the common scale. The weight of any path then fits a [`Value`].
const MAX_WEIGHT_DIGITS: u32 = 27;

/// The longest path problem.
pub type LongestPathProblem = DrawnInstance<LongestPath>;

/// The options of `longest-path`.
#[derive(Clone, Debug, Default)]
pub struct LongestPathOptions {
    /// A lower bound on the weight, which makes this a decision problem.
    pub at_least: Option<Decimal>,
    /// The endpoints, and how to read the graph.
    pub paths: PathsOptions,
}

impl Options for LongestPathOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let help = "Accept any path of at least this weight, instead of maximizing";
        let mut specs = vec![OptionSpec::optional("at_least", "K", help, &mut self.at_least)];
        specs.extend(self.paths.list_options());
        specs
    }
}

impl Listed for LongestPathProblem {
    const NAME: &'static str = "longest-path";
    const ABOUT: &'static str = "Find the simple path of maximum weight";
    const INPUT: [&'static str; 2] =
        ["GRAPH", "A graph file, with or without weights, or a built-in graph such as usa"];
    const EXAMPLE: &'static str = "usa --from CA --to NY";
    type Options = LongestPathOptions;

    fn read(input: &Input, options: &LongestPathOptions) -> Result<Instances<Self>, Stop> {
        let at_least = options.at_least;
        options.paths.read_instances(input, true, move |PathInput { graph, from, to, scale, .. }| {
            let is_in_range = |weight: &Value| weight.unsigned_abs() < 10_u128.pow(MAX_WEIGHT_DIGITS);
            let new_range_error = |subject| {
                Stop::limit(format!("{subject} has more than {MAX_WEIGHT_DIGITS} digits at {scale} decimal places"))
            };
            if !(0..graph.arc_count()).all(|arc| is_in_range(&graph.weight(arc))) {
                return Err(new_range_error("a weight"));
            }
            let scale_bound = |bound: Decimal| {
                bound.ceil(scale).filter(is_in_range).ok_or_else(|| new_range_error("the lower bound"))
            };
            Ok(LongestPath {
                paths: Paths { graph, from, to },
                scale,
                at_least: at_least.map(scale_bound).transpose()?,
            })
        })
    }

    fn inspect(&self) -> Inspection {
        let LongestPath { paths, scale, .. } = &self.instance;
        inspect_endpoints(Inspection::from_weighted_graph(&paths.graph, |weight| Decimal::new(weight, *scale)), paths)
    }
}

impl Problem for LongestPathProblem {
    const ENCODINGS: &'static [&'static str] = ARC_ENCODINGS;

    fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        build_arc_encoding(&self.instance, encoding)
    }

    fn default_encoding(&self, purpose: Purpose) -> &'static str {
        select_arc_encoding(purpose)
    }

    fn with_bound(&self, bound: Value) -> Option<Self> {
        Some(self.with_instance(LongestPath { at_least: Some(bound), ..self.instance.clone() }))
    }

    fn search_backtrack(&self, context: &PathContext) -> SearchResult {
        crate::search::backtrack::search_as_engine(backtrack::BoundedPath::new(&self.instance.paths), context)
    }

    fn search_native(&self, context: &PathContext) -> SearchResult {
        native::run_native(&self.instance.paths, context)
    }

    fn search_auto(&self, context: &PathContext) -> SearchResult {
        native::run_auto(self, context)
    }

    fn find_trivial_conflict(&self, _: &Limits) -> Option<String> {
        explain_unreachable(&self.instance.paths)
    }
}
