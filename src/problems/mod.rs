//! The built-in problems. Each directory contains one problem's parser, backtracker, native algorithms
//! and solution format.

mod baselines;
pub mod boggle;
pub mod cnf;
pub mod color;
mod definition;
pub mod digits;
mod file_model;
pub mod flatzinc;
mod frontier_count;
pub mod gold;
pub mod hamilton;
pub mod knight;
pub mod longest_path;
pub mod minizinc;
pub mod model;
pub mod opb;
pub mod paths;
mod presented;
pub mod queens;
pub mod registry;
pub mod rooks;
pub mod schedule;
pub mod subsets;
pub mod sudoku;
pub mod tsp;
pub mod walks;
pub mod wcnf;

pub use definition::Inspection;
pub use presented::Presented;

use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::report::SolutionFormat;
use crate::{Problem, Stop};

/// Calls `visitor` for each built-in problem. The [`registry`] is built from this list.
pub fn visit_problems(visitor: &mut impl ProblemVisitor) {
    visitor.visit::<queens::Queens>();
    visitor.visit::<sudoku::Sudoku>();
    visitor.visit::<gold::Gold>();
    visitor.visit::<color::Color>();
    visitor.visit::<hamilton::HamiltonProblem>();
    visitor.visit::<cnf::Formula>();
    visitor.visit::<wcnf::MaxSat>();
    visitor.visit::<opb::PseudoBoolean>();
    visitor.visit::<flatzinc::FlatZinc>();
    visitor.visit::<minizinc::MiniZinc>();
    visitor.visit::<knight::Knight>();
    visitor.visit::<paths::PathsProblem>();
    visitor.visit::<longest_path::LongestPathProblem>();
    visitor.visit::<walks::Walks>();
    visitor.visit::<tsp::Tsp>();
    visitor.visit::<schedule::Schedule>();
    visitor.visit::<boggle::Boggle>();
    visitor.visit::<rooks::Rooks>();
    visitor.visit::<digits::Digits>();
    visitor.visit::<subsets::Subsets>();
}

/// An operation that is generic over the problem type.
pub trait ProblemVisitor {
    /// Applies the operation to `P`.
    fn visit<P: Listed>(&mut self);
}

/// A problem that has a name and can be read from an input.
pub trait Listed: Problem + SolutionFormat + 'static {
    /// The name on the command line.
    const NAME: &'static str;
    /// One line for the help.
    const ABOUT: &'static str;
    /// The input's placeholder in the help, and its description.
    const INPUT: [&'static str; 2];
    /// An input, with any options, for the examples in the help.
    const EXAMPLE: &'static str;
    /// The problem's own options.
    type Options: Options;

    /// The instances in `input`. There is at least one, or else an error.
    fn read(input: &Input, options: &Self::Options) -> Result<Instances<Self>, Stop>;

    /// The instance as it was read, for `inspect`.
    fn inspect(&self) -> Inspection;

    /// The first instance in the file or built-in input `name`.
    fn open(name: &str, options: &Self::Options) -> Result<Self, Stop> {
        let input = Input::new(name);
        let first = Self::read(&input, options)?.next();
        Ok(first.unwrap_or_else(|| Err(input.error("there is no instance")))?.problem)
    }
}

/// The options of a problem that has none.
#[derive(Clone, Debug, Default)]
pub struct NoOptions {}

impl Options for NoOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        Vec::new()
    }
}

/// One of the instances in an input.
pub struct Instance<P> {
    /// The instance.
    pub problem: P,
    /// Its title in the file.
    pub title: Option<String>,
}

impl<P> From<P> for Instance<P> {
    fn from(problem: P) -> Self {
        Self { problem, title: None }
    }
}

/// The instances in an input, parsed on demand. Callers stop at the first error.
pub type Instances<P> = Box<dyn Iterator<Item = Result<Instance<P>, Stop>> + Send>;

/// The instances of an input that contains only `problem`.
pub fn wrap_single_instance<P: Send + 'static>(problem: P) -> Result<Instances<P>, Stop> {
    Ok(Box::new(std::iter::once(Ok(problem.into()))))
}

/// Parses a square written as `ROW,COL`.
pub fn parse_square(text: &str) -> Result<(usize, usize), String> {
    let numbers =
        text.split_once(',').and_then(|(row, column)| row.trim().parse().ok().zip(column.trim().parse().ok()));
    numbers.ok_or_else(|| "expected ROW,COL, counted from 0, such as 0,3".to_owned())
}
