//! The definition of a problem, independent of any encoding or engine.

use num_bigint::BigInt;

use crate::formula::{Atom, Weights};
use crate::{Decimal, Value};

/// A description of the constraint that a candidate solution violates.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Violation(pub String);

/// Returns a [`Violation`] with a formatted message unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Violation(format!($($message)+)));
        }
    };
}

/// The direction of optimization.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// Smaller values are better.
    Minimize,
    /// Larger values are better.
    Maximize,
}

impl Sense {
    /// The factor between an objective value and its cost, for which smaller is better.
    pub fn sign(self) -> Value {
        match self {
            Self::Minimize => 1,
            Self::Maximize => -1,
        }
    }
}

/// The objective of an optimization problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectiveSpec {
    /// The name of the measured quantity, such as `gold regions`.
    pub measure: &'static str,
    /// The direction of optimization.
    pub sense: Sense,
    /// Objective values are in units of 10<sup>−`scale`</sup>.
    pub scale: u32,
    /// The worst permitted value. It turns the optimization problem into a decision problem.
    pub bound: Option<Value>,
    /// The name of the option that sets `bound`, for hints.
    pub bound_option: &'static str,
}

impl ObjectiveSpec {
    /// Minimizes the integer `measure`, or requires it to be at most `bound`.
    pub fn minimize(measure: &'static str, bound: Option<Value>) -> Self {
        Self { measure, sense: Sense::Minimize, scale: 0, bound, bound_option: "at_most" }
    }

    /// Maximizes the integer `measure`, or requires it to be at least `bound`.
    pub fn maximize(measure: &'static str, bound: Option<Value>) -> Self {
        Self { measure, sense: Sense::Maximize, scale: 0, bound, bound_option: "at_least" }
    }

    /// Whether `value` satisfies the bound.
    pub fn is_within_bound(&self, value: Value) -> bool {
        self.bound.is_none_or(|bound| if self.sense == Sense::Minimize { value <= bound } else { value >= bound })
    }

    /// `value` in the units of the input.
    pub fn to_decimal(&self, value: Value) -> Decimal {
        Decimal::new(value, self.scale)
    }
}

/// An instance of a problem with its verifier, which must not depend on any encoding.
pub trait Rules: Send + Sync {
    /// The type of a candidate solution.
    type Solution: Clone + Send + Sync + 'static;

    /// Returns the first constraint that `solution` violates. It must not panic on any candidate.
    fn verify(&self, solution: &Self::Solution) -> Result<(), Violation>;

    /// The objective, if the problem has one.
    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        None
    }

    /// The objective value of a verified solution.
    fn evaluate_objective(&self, _solution: &Self::Solution) -> Value {
        0
    }

    /// Describes the assignment of `value` to `atom` for a trace, such as "queen in row 2, column 1".
    fn describe_atom(&self, atom: Atom, value: bool) -> String {
        format!("{}{}", if value { "" } else { "not " }, self.format_variable_name(atom))
    }

    /// The name of the variable of `atom` in an exported formula, such as `queen(2,1)`.
    fn format_variable_name(&self, atom: Atom) -> String {
        atom.to_string()
    }

    /// The weights of the projection variables, if a count is the sum of the solutions' weights.
    #[doc(hidden)]
    fn literal_weights(&self) -> Option<&Weights> {
        None
    }

    /// The weight of `solution`, as a multiple of [`Weights::unit`].
    #[doc(hidden)]
    fn weigh_solution(&self, _solution: &Self::Solution) -> BigInt {
        1.into()
    }

    /// Verifies `solution` and the objective's bound, and returns the objective value if there is an objective.
    fn verify_and_evaluate(&self, solution: &Self::Solution) -> Result<Option<Value>, Violation> {
        self.verify_with_spec(solution, self.objective_spec())
    }

    /// As [`Rules::verify_and_evaluate`], with the bound of `spec`.
    #[doc(hidden)]
    fn verify_with_spec(
        &self,
        solution: &Self::Solution,
        spec: Option<ObjectiveSpec>,
    ) -> Result<Option<Value>, Violation> {
        self.verify(solution)?;
        let Some(spec) = spec else { return Ok(None) };
        let value = self.evaluate_objective(solution);
        let bound = spec.to_decimal(spec.bound.unwrap_or_default());
        require!(
            spec.is_within_bound(value),
            "{}: {}, which violates the bound {bound}",
            spec.measure,
            spec.to_decimal(value)
        );
        Ok(Some(value))
    }
}
