//! What the problems have in common that read a [`ConstraintModel`] from a file.

use std::sync::Arc;

use itertools::Itertools;
use reductio_encodings::formats::ParseError;

use super::Presented;
use super::model::{Assignment, ConstraintModel, IntVar};
use crate::input::Input;
use crate::portfolio::{Incumbent, SearchContext, SearchResult};
use crate::search::{Purpose, Reduced, run_task};
use crate::{Limits, Problem, Settings, Status, Stop, Task, Value};

/// A model with the file from which it was translated.
pub(super) type FileModel<S> = Presented<ConstraintModel, Arc<S>>;

/// A parsed file whose constraints are those of its model, in order.
pub trait ModelSource: Send + Sync {
    /// The line number and the text of constraint `index`.
    fn format_constraint(&self, index: usize) -> (u64, String);

    /// Whether the domains are independent of the constraints, as an explanation requires.
    fn has_declared_domains(&self) -> bool {
        true
    }

    /// [`Problem::describe_restriction`].
    fn describe_restriction(&self, _objective_bound: Option<Value>) -> Option<String> {
        None
    }
}

impl<S: ModelSource> Problem for FileModel<S> {
    const ENCODINGS: &'static [&'static str] = ConstraintModel::ENCODINGS;

    fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Assignment>, Stop> {
        self.instance.reduction(encoding)
    }

    fn default_encoding(&self, purpose: Purpose) -> &'static str {
        self.instance.default_encoding(purpose)
    }

    fn with_bound(&self, bound: Value) -> Option<Self> {
        self.instance.with_bound(bound).map(|model| self.with_instance(model))
    }

    fn search_backtrack(&self, context: &SearchContext<Assignment>) -> SearchResult {
        self.instance.search_backtrack(context)
    }

    fn search_auto(&self, context: &SearchContext<Assignment>) -> SearchResult {
        self.instance.search_auto(context)
    }

    fn describe_restriction(&self, objective_bound: Option<Value>) -> Option<String> {
        self.presentation.describe_restriction(objective_bound)
    }

    fn group_count(&self) -> usize {
        if self.presentation.has_declared_domains() { self.instance.group_count() } else { 0 }
    }

    fn restrict_to_groups(&self, groups: &[usize]) -> Option<Self> {
        let model = self.instance.restrict_to_groups(groups).filter(|_| self.presentation.has_declared_domains());
        model.map(|model| self.with_instance(model))
    }

    fn format_group_name(&self, group: usize) -> String {
        /// Longer constraints are abbreviated, to keep each on one line.
        const MAX_CHARACTERS: usize = 100;
        let (line, text) = self.presentation.format_constraint(group);
        let excerpt: String = text.chars().take(MAX_CHARACTERS).collect();
        format!("line {line}: {excerpt}{}", if excerpt.len() < text.len() { "…" } else { "" })
    }
}

/// Runs a `step` of reading `input`. The step polls its argument, and returns `None` once that reports a limit.
pub(super) fn run_reading_step<T>(
    input: &Input,
    step: impl FnOnce(&mut dyn FnMut() -> bool) -> Result<Option<T>, ParseError>,
) -> Result<T, Stop> {
    let (mut poller, mut stop) = (input.limits.new_poller(), None);
    let result = step(&mut || poller.tick().map_err(|cause| stop = Some(cause)).is_err());
    result.map_err(|error| locate_error(input, error))?.ok_or_else(|| stop.expect("a step stops only at a limit"))
}

pub(super) fn locate_error(input: &Input, error: ParseError) -> Stop {
    input.error_at(error.line.unwrap_or(0), error.cause)
}

/// Extends the `values` of the output variables to every variable of `model`, with the best objective value.
pub(super) fn complete_assignment(
    model: &ConstraintModel,
    values: Vec<(IntVar, i64)>,
    limits: &Limits,
) -> Result<Assignment, String> {
    let values = values.into_iter().sorted_by_key(|&(variable, value)| (variable.index(), value)).dedup().collect_vec();
    if let Some(((variable, _), _)) = values.iter().tuple_windows().find(|(first, second)| first.0 == second.0) {
        return Err(format!("{} has two different values", model.format_name(*variable)));
    }
    if values.len() == model.variable_count() {
        return Ok(model.new_assignment(values.into_iter().map(|(_, value)| value).collect()));
    }
    let mut fixed = model.clone();
    fixed.set_objective_bound(None);
    for (variable, value) in values {
        fixed.add(variable.equals(value)).map_err(|error| error.cause)?;
    }
    let settings = Settings { threads: 1, ..Settings::default() };
    let outcome = run_task(&fixed, Task::Solve, &settings, limits, &Incumbent::default(), None);
    match outcome.map(|outcome| (outcome.status, outcome.solution)).map_err(|error| error.cause)? {
        (Status::Sat | Status::Optimal, Some(solution)) => Ok(solution),
        (Status::Unsat, _) => Err("no values of the other variables satisfy the constraints".to_owned()),
        _ => Err("the search for the values of the other variables was stopped".to_owned()),
    }
}
