//! Self-avoiding walks on the square lattice.

mod backtrack;
mod count;
mod format;
mod pivot;

use reductio_encodings::problems::walks::StepEncoding;
pub use reductio_encodings::problems::walks::{Point, Walks};

use super::{Inspection, Instances, Listed, NoOptions, wrap_single_instance};
use crate::input::Input;
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::Reduced;
use crate::{Problem, Stop, Task};

/// Maximum number of steps. Verification, which cannot be interrupted, then takes a tenth of a second.
const MAX_STEPS: usize = 1_000_000;

impl Listed for Walks {
    const NAME: &'static str = "walks";
    const ABOUT: &'static str = "Find, list or count self-avoiding walks of N steps on the square lattice";
    const INPUT: [&'static str; 2] = ["N", "The number of steps"];
    const EXAMPLE: &'static str = "10";
    type Options = NoOptions;

    fn read(input: &Input, _: &NoOptions) -> Result<Instances<Self>, Stop> {
        wrap_single_instance(Self { step_count: input.number("steps", MAX_STEPS)? })
    }

    fn inspect(&self) -> Inspection {
        Inspection::default().with_field("steps", self.step_count)
    }
}

impl Problem for Walks {
    const ENCODINGS: &'static [&'static str] = &["steps"];

    fn reduction(&self, _: &str) -> Result<Reduced<'_, Vec<Point>>, Stop> {
        Ok(Box::new(StepEncoding::new(self)?))
    }

    fn search_backtrack(&self, context: &SearchContext<Vec<Point>>) -> SearchResult {
        crate::search::backtrack::search_as_engine(backtrack::PartialWalk::new(self), context)
    }

    fn search_native(&self, context: &SearchContext<Vec<Point>>) -> SearchResult {
        match context.task {
            Task::Solve => pivot::sample_walk(self, context),
            Task::Count { .. } if self.step_count <= context.threshold(count::MAX_STEPS) => {
                count::count_walks(self.step_count, context)
            }
            _ => crate::search::backtrack::search_tree(backtrack::PartialWalk::new(self), context),
        }
    }

    fn search_auto(&self, context: &SearchContext<Vec<Point>>) -> SearchResult {
        match context.task {
            Task::List { .. } => self.search_backtrack(context),
            _ => context.run_as_engine(EngineId::NATIVE, |context| self.search_native(context)),
        }
    }
}
