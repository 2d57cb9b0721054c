//! Attaches output-only data to an instance, so that the encodings crate holds none.

use std::ops::Deref;

use crate::formula::Atom;
use crate::{ObjectiveSpec, Rules, Value, Violation};

/// An instance with data that affects only its output, such as a drawing. It dereferences to the instance.
#[derive(Clone, Debug)]
pub struct Presented<R, P> {
    /// The instance.
    pub instance: R,
    pub(crate) presentation: P,
}

impl<R, P: Clone> Presented<R, P> {
    /// Returns `instance` with the same presentation.
    pub(crate) fn with_instance(&self, instance: R) -> Self {
        Self { instance, presentation: self.presentation.clone() }
    }
}

impl<R, P: Default> From<R> for Presented<R, P> {
    fn from(instance: R) -> Self {
        Self { instance, presentation: P::default() }
    }
}

impl<R, P> Deref for Presented<R, P> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.instance
    }
}

impl<R: Rules, P: Send + Sync> Rules for Presented<R, P> {
    type Solution = R::Solution;

    fn verify(&self, solution: &R::Solution) -> Result<(), Violation> {
        self.instance.verify(solution)
    }

    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        self.instance.objective_spec()
    }

    fn evaluate_objective(&self, solution: &R::Solution) -> Value {
        self.instance.evaluate_objective(solution)
    }

    fn describe_atom(&self, atom: Atom, holds: bool) -> String {
        self.instance.describe_atom(atom, holds)
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        self.instance.format_variable_name(atom)
    }
}
