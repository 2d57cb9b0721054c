//! The interface between a problem and the engines.

use super::optimize;
use crate::formula::Cnf;
use crate::input::describe_unknown_name;
use crate::limits::Limits;
use crate::portfolio::{SearchContext, SearchResult};
use crate::{Reduction, Rules, Settings, Stop, Task, Value};

/// A boxed reduction that borrows its instance.
pub type Reduced<'a, S> = Box<dyn Reduction<Solution = S> + 'a>;

/// The use of a formula, which determines the default encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Solving or optimization.
    Solve,
    /// Counting or listing.
    Enumerate,
    /// A file, a proof, a local search or a shard, none of which permits lazy clauses.
    Export,
}

/// The result for one instance of [`Problem::search_batch`].
pub struct BatchResult<S> {
    /// The number of solutions, up to the task's limit; 0 or 1 when solving.
    pub count: u64,
    /// A solution, if the task is to solve and one exists.
    pub solution: Option<S>,
}

/// An instance with its encodings and search algorithms. Only [`Problem::reduction`] is required.
pub trait Problem: Rules + Sized {
    /// The names of the encodings.
    const ENCODINGS: &'static [&'static str] = &["direct"];

    /// Whether [`Problem::search_auto`] writes a requested proof. If not, CDCL replaces it for that request.
    #[doc(hidden)]
    const AUTO_PROVES: bool = false;

    /// The encoding of an optimality certificate if the settings name none, instead of the default for an export.
    #[doc(hidden)]
    const CERTIFICATE_ENCODING: Option<&'static str> = None;

    /// Builds the reduction named `encoding`, which is one of [`Problem::ENCODINGS`].
    fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Self::Solution>, Stop>;

    /// The encoding to use for `purpose` if the settings name none.
    fn default_encoding(&self, _purpose: Purpose) -> &'static str {
        Self::ENCODINGS[0]
    }

    /// The same instance with `bound` in its [objective](Rules::objective_spec). A problem with an objective must
    /// implement either this or [`Reduction::linear_objective`].
    fn with_bound(&self, _bound: Value) -> Option<Self> {
        None
    }

    /// The engine `backtrack`: `backtrack::search_as_engine(State::new(self), context)`.
    #[doc(hidden)]
    fn search_backtrack(&self, _: &SearchContext<Self::Solution>) -> SearchResult {
        Err(Stop::usage("this problem has no backtracker").with_hint("engine", "dpll"))
    }

    /// The engine `native`. It returns a usage error for a task that it does not support.
    #[doc(hidden)]
    fn search_native(&self, _: &SearchContext<Self::Solution>) -> SearchResult {
        Err(Stop::usage("this problem has no native algorithm").with_hint("engine", "auto"))
    }

    /// The engine `auto`. For a [shard](SearchContext::shard), its choice must not depend on the machine.
    #[doc(hidden)]
    fn search_auto(&self, context: &SearchContext<Self::Solution>) -> SearchResult {
        optimize::search(self, None, context)
    }

    /// Solves or counts many small instances without an objective, faster than [`Problem::search_native`] would one
    /// by one. Instances whose entry is `None` or missing are searched individually.
    #[doc(hidden)]
    fn search_batch(_instances: &[Self], _task: Task, _limits: &Limits) -> Vec<Option<BatchResult<Self::Solution>>> {
        Vec::new()
    }

    /// Describes a directly visible cause of unsatisfiability, such as two equal givens in a row, if one is found
    /// within `limits`. It is called only for an instance that is proved unsatisfiable.
    fn find_trivial_conflict(&self, _limits: &Limits) -> Option<String> {
        None
    }

    /// Describes the solutions that the instance omits, such as those outside an artificial domain, if any of them may
    /// have an objective of `objective_bound` or better. An exhausted search is then not a proof.
    #[doc(hidden)]
    fn describe_restriction(&self, _objective_bound: Option<Value>) -> Option<String> {
        None
    }

    /// The number of constraint groups, such as givens or regions, from which a minimal unsatisfiable subset (MUS)
    /// is drawn.
    fn group_count(&self) -> usize {
        0
    }

    /// The instance with only the constraint groups in `groups`, which is sorted. Removing a group must preserve
    /// satisfiability.
    fn restrict_to_groups(&self, _groups: &[usize]) -> Option<Self> {
        None
    }

    /// The clauses of the instance, if constraint group `i` is exactly clause `i`. A MUS is then found much faster.
    #[doc(hidden)]
    fn group_clauses(&self) -> Option<&Cnf> {
        None
    }

    /// The name of constraint group `group` in an explanation.
    fn format_group_name(&self, group: usize) -> String {
        format!("group {group}")
    }
}

/// The name of the encoding that `settings` request, or the default for `purpose`. Case and a plural `s` are ignored.
pub fn select_encoding<P: Problem>(problem: &P, settings: &Settings, purpose: Purpose) -> Result<&'static str, Stop> {
    let Some(requested) = &settings.encoding else { return Ok(problem.default_encoding(purpose)) };
    let normalize = |name: &str| name.strip_suffix(['s', 'S']).unwrap_or(name).to_ascii_lowercase();
    let names = P::ENCODINGS.iter().copied();
    let selected = names.clone().find(|name| normalize(name) == normalize(requested));
    selected.ok_or_else(|| Stop::usage(describe_unknown_name("encoding", requested, names)))
}

/// The name and the reduction that `settings` request. Fails if the reduction is lazy.
pub fn build_exportable_reduction<'p, P: Problem>(
    problem: &'p P,
    settings: &Settings,
) -> Result<(&'static str, Reduced<'p, P::Solution>), Stop> {
    let name = select_encoding(problem, settings, Purpose::Export)?;
    let reduction = problem.reduction(name)?;
    if reduction.is_lazy() {
        return Err(Stop::usage(format!("the {name} encoding adds clauses during the search"))
            .with_hint("encoding", problem.default_encoding(Purpose::Export)));
    }
    Ok((name, reduction))
}

/// The error for a problem whose objective cannot be bounded.
pub(super) fn missing_bound_error() -> Stop {
    Stop::usage("a problem with an objective must implement Reduction::linear_objective or Problem::with_bound")
}
