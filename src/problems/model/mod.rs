//! Your own problem, as integer and Boolean variables with constraints. See [`ConstraintModel`].

mod backtrack;
mod format;

use std::ops::Index;

pub use reductio_encodings::model::*;

use crate::input::describe_unknown_name;
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::Reduced;
use crate::{Outcome, Problem, Stop, Value};

impl Problem for ConstraintModel {
    const ENCODINGS: &'static [&'static str] = &IntegerEncoding::NAMES;

    fn reduction(&self, name: &str) -> Result<Reduced<'_, Assignment>, Stop> {
        let new_error = || Stop::usage(describe_unknown_name("encoding", name, IntegerEncoding::NAMES));
        Ok(Box::new(ModelEncoding::new(self, IntegerEncoding::from_name(name).ok_or_else(new_error)?)?))
    }

    fn with_bound(&self, bound: Value) -> Option<Self> {
        let mut model = self.clone();
        model.set_objective_bound(Some(bound));
        Some(model)
    }

    fn search_backtrack(&self, context: &SearchContext<Assignment>) -> SearchResult {
        backtrack::search_with_forward_checking(self, context)
    }

    fn group_count(&self) -> usize {
        self.constraint_count()
    }

    fn restrict_to_groups(&self, groups: &[usize]) -> Option<Self> {
        Some(self.select_constraints(groups))
    }

    fn format_group_name(&self, group: usize) -> String {
        self.format_constraint(group)
    }
}

/// The value of a variable in the solution.
///
/// # Panics
/// If there is no solution, or the variable belongs to another model.
impl<V> Index<V> for Outcome<Assignment>
where
    Assignment: Index<V>,
{
    type Output = <Assignment as Index<V>>::Output;

    #[track_caller]
    fn index(&self, variable: V) -> &Self::Output {
        let Some(solution) = &self.solution else { panic!("there is no solution: the status is {}", self.status) };
        &solution[variable]
    }
}
