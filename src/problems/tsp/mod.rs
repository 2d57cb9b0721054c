//! The traveling salesman problem.

mod backtrack;
mod branch_and_cut;
mod cuts;
mod format;
mod greedy;
mod lin_kernighan;
mod native;
mod network;
mod one_tree;
mod read;
mod relaxation;
mod separation;
mod support;

use itertools::Itertools;
use reductio_encodings::problems::tsp::TourEncoding;
pub use reductio_encodings::problems::tsp::{Distances, Metric, Tsp};

use super::baselines::run_with_baselines;
use super::{Inspection, Instances, Listed, wrap_single_instance};
use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::{Purpose, Reduced};
use crate::{Decimal, Problem, Stop, Task, Value};

/// Up to this many cities, trying all orders counts tours faster than linear programs do.
const BACKTRACKED_CITIES: usize = 14;
/// Above this many cities, neither the backtracker nor a formula finishes on any instance that branch and cut does not.
const MAX_BASELINE_CITIES: usize = 60;

/// The options of `tsp`.
#[derive(Clone, Debug, Default)]
pub struct TspOptions {
    /// The upper bound on the tour length.
    pub at_most: Option<Decimal>,
    /// The columns `[NAME,]X,Y[,Z]` of a table of points, by heading or by number from 1.
    pub columns: Vec<String>,
}

impl Options for TspOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        vec![
            OptionSpec::optional(
                "at_most",
                "K",
                "Decide whether there is a tour of length at most K",
                &mut self.at_most,
            ),
            OptionSpec::list(
                "columns",
                "[NAME,]X,Y[,Z]",
                "The columns of a table of points, by heading or by number from 1",
                &mut self.columns,
            ),
        ]
    }
}

impl Listed for Tsp {
    const NAME: &'static str = "tsp";
    const ABOUT: &'static str = "Find the shortest tour through all cities";
    const INPUT: [&'static str; 2] =
        ["FILE", "A TSPLIB file, a table of points, a distance matrix, random:N or asymmetric:N, each with [,seed=S]"];
    const EXAMPLE: &'static str = "random:8";
    type Options = TspOptions;

    fn read(input: &Input, options: &TspOptions) -> Result<Instances<Self>, Stop> {
        let mut tsp = read::read_instance(input, &options.columns)?;
        let to_units = |bound: Decimal| {
            bound.floor(tsp.scale).ok_or_else(|| Stop::usage(format!("the bound {bound} has too many digits")))
        };
        tsp.at_most = options.at_most.map(to_units).transpose()?;
        wrap_single_instance(tsp)
    }

    fn inspect(&self) -> Inspection {
        let (cities, has_matrix) = (0..self.city_count(), matches!(*self.distances, Distances::Matrix { .. }));
        let get_distance = |from, to| Inspection::to_number(Decimal::new(self.distance(from, to).into(), self.scale));
        let get_row = |from| cities.clone().map(|to| get_distance(from, to)).collect_vec();
        let fixed_edges = self.fixed_edges.iter().map(|&(from, to)| [&self.names[from], &self.names[to]]);
        Inspection::default()
            .with_field("symmetric", self.is_symmetric())
            .with_field("cities", &*self.names)
            .with_field("positions", self.positions.as_deref())
            .with_field("distances", has_matrix.then(|| cities.clone().map(get_row).collect_vec()))
            .with_field("fixed_edges", fixed_edges.collect_vec())
    }
}

impl Problem for Tsp {
    const ENCODINGS: &'static [&'static str] = &["counters", "cutsets"];

    fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        Ok(Box::new(if encoding == "cutsets" {
            TourEncoding::with_cut_sets(self)?
        } else {
            TourEncoding::with_counters(self)?
        }))
    }

    fn default_encoding(&self, purpose: Purpose) -> &'static str {
        if purpose == Purpose::Solve { "cutsets" } else { "counters" }
    }

    fn with_bound(&self, bound: Value) -> Option<Self> {
        let mut bounded = self.clone();
        bounded.at_most = Some(bound);
        Some(bounded)
    }

    fn search_backtrack(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        context.run_as_engine(EngineId::BACKTRACK, |context| backtrack::search(self, context))
    }

    fn search_native(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        native::run(self, context)
    }

    fn search_auto(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        if context.task != Task::Solve && self.city_count() <= context.threshold(BACKTRACKED_CITIES) {
            return self.search_backtrack(context);
        }
        let run_native = |context: &SearchContext<Vec<usize>>| {
            context.run_as_engine(EngineId::NATIVE, |context| self.search_native(context))
        };
        match self.city_count() {
            count @ ..=MAX_BASELINE_CITIES => run_with_baselines(self, count.pow(3), context, run_native),
            _ => run_native(context),
        }
    }
}

/// A tour from city 0 as it is shown: a symmetric one goes to the earlier of city 0's neighbors first.
fn orient_tour(tsp: &Tsp, mut tour: Vec<usize>) -> Vec<usize> {
    if tsp.is_symmetric() && tour.get(1) > tour.last() {
        tour[1..].reverse();
    }
    tour
}
