//! The operators of expressions, and the layout of their arguments.

use std::sync::Arc;

use super::{Automaton, Domain};
use crate::Value;

/// The number of arguments of one activity: start, duration, demand and presence.
pub(super) const ACTIVITY_ARITY: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Equal,
    NotEqual,
    AtMost,
    AtLeast,
    Less,
    Greater,
}

#[derive(Clone, Debug)]
pub(super) enum Operator {
    /// The sum of any number of arguments.
    Add,
    Subtract,
    /// One coefficient for each argument.
    WeightedSum(Arc<[Value]>),
    Multiply,
    Divide,
    Remainder,
    Power,
    Abs,
    Minimum,
    Maximum,
    /// The index, then the array.
    Element,
    Not,
    And,
    Or,
    Xor,
    Compare(Relation),
    Member(Arc<Domain>),
    /// The values that may repeat.
    AllDifferent(Option<Arc<Domain>>),
    /// The allowed rows, concatenated. There is at least one argument.
    Table(Arc<[i64]>),
    Regular(Arc<Automaton>),
    Circuit,
    Subcircuit,
    /// Two arrays of equal length.
    Inverse,
    /// The counted items, then one count for each of these values.
    GlobalCardinality(Arc<[i64]>),
    /// Two arrays of equal length.
    Lexicographic {
        is_strict: bool,
    },
    /// Activities.
    Disjunctive {
        is_strict: bool,
    },
    /// The capacity, then activities.
    Cumulative,
    /// A constraint with invalid arguments, and the cause that `ConstraintModel::add` reports.
    Invalid(Arc<str>),
}

impl Operator {
    /// Whether the result is 0 or 1, and never undefined.
    pub(super) fn is_boolean(&self) -> bool {
        use Operator::*;
        !matches!(
            self,
            Add | Subtract | WeightedSum(_) | Multiply | Divide | Remainder | Power | Abs | Minimum | Maximum | Element
        )
    }

    /// The coefficient of argument `index`, if the operator is a sum.
    pub(super) fn get_coefficient(&self, index: usize) -> Option<Value> {
        match self {
            Self::Add => Some(1),
            Self::Subtract => Some(if index == 0 { 1 } else { -1 }),
            Self::WeightedSum(coefficients) => Some(coefficients[index]),
            _ => None,
        }
    }
}
