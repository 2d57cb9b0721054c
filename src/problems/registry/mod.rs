//! The built-in problems by name, with their types erased.
//!
//! A front end finds a [`ProblemType`], sets the options of its [`InstanceReader`], and reads
//! [`DynProblem`]s from an input. No code outside this module is generic over the built-in problems.
//!
//! ```
//! use reductio::input::Input;
//! use reductio::problems::registry::find_problem_type;
//! use reductio::{Limits, Settings, Task};
//!
//! let mut reader = find_problem_type("color")?.new_reader();
//! reader.set_option("colors", "3")?;
//! let instance = reader.read(&Input::new("petersen"))?.read_next()?.unwrap();
//! let search = instance.problem.new_search();
//! let outcome = search.run(Task::Count { limit: None }, &Settings::default(), &Limits::default(), None)?;
//! assert_eq!(outcome.count, Some(120u32.into()));
//! # Ok::<(), reductio::Stop>(())
//! ```

mod check;
mod problem;
mod reader;

use std::sync::LazyLock;

pub use check::{CheckedSolution, HEADING_MARKERS, StoredSolution, split_stored_solutions};
pub use problem::{AnySolution, DynExport, DynListener, DynOutcome, DynProblem, DynSearch, SolutionSlice};
pub use reader::{BatchItem, DynInstance, InstanceBatch, InstanceReader, InstanceStream};

use super::{Listed, ProblemVisitor, visit_problems};
use crate::Error;
use crate::input::describe_unknown_name;

/// The constants of a [`Listed`] problem, and the constructor of its reader.
#[derive(Debug)]
pub struct ProblemType {
    /// [`Listed::NAME`].
    pub name: &'static str,
    /// [`Listed::ABOUT`].
    pub about: &'static str,
    /// [`Listed::INPUT`].
    pub input: [&'static str; 2],
    /// [`Listed::EXAMPLE`].
    pub example: &'static str,
    /// [`Problem::ENCODINGS`](crate::Problem::ENCODINGS).
    pub encodings: &'static [&'static str],
    new_reader: fn() -> Box<dyn InstanceReader>,
}

impl ProblemType {
    /// A reader with the problem's default options.
    pub fn new_reader(&self) -> Box<dyn InstanceReader> {
        (self.new_reader)()
    }
}

impl ProblemVisitor for Vec<ProblemType> {
    fn visit<P: Listed>(&mut self) {
        self.push(ProblemType {
            name: P::NAME,
            about: P::ABOUT,
            input: P::INPUT,
            example: P::EXAMPLE,
            encodings: P::ENCODINGS,
            new_reader: reader::new_reader::<P>,
        });
    }
}

/// Every built-in problem, in help order.
pub fn list_problem_types() -> &'static [ProblemType] {
    static PROBLEM_TYPES: LazyLock<Vec<ProblemType>> = LazyLock::new(|| {
        let mut problem_types = Vec::new();
        visit_problems(&mut problem_types);
        problem_types
    });
    &PROBLEM_TYPES
}

/// The built-in problem called `name`.
pub fn find_problem_type(name: &str) -> Result<&'static ProblemType, Error> {
    let problem_types = list_problem_types().iter();
    problem_types.clone().find(|problem_type| problem_type.name == name).ok_or_else(|| {
        Error::usage(describe_unknown_name("problem", name, problem_types.map(|problem_type| problem_type.name)))
    })
}
