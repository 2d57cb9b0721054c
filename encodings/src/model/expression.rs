//! Variables and expressions, with their operators. Every operation takes constant time.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Sub};
use std::sync::Arc;

use super::Domain;
use super::operator::{Operator, Relation};
use crate::Value;

/// An integer variable of one [`ConstraintModel`](super::ConstraintModel).
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub struct IntVar {
    pub(super) model_id: u32,
    pub(super) index: u32,
}

impl IntVar {
    /// The index among all variables of the model, in the order of declaration.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// A Boolean variable. In arithmetic it is 0 or 1.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub struct BoolVar(pub(super) IntVar);

impl From<BoolVar> for IntVar {
    fn from(variable: BoolVar) -> Self {
        variable.0
    }
}

impl From<&BoolVar> for IntVar {
    fn from(variable: &BoolVar) -> Self {
        variable.0
    }
}

impl From<&IntVar> for IntVar {
    fn from(variable: &IntVar) -> Self {
        *variable
    }
}

#[derive(Clone, Debug)]
pub(super) enum Expression {
    Constant(Value),
    Variable(IntVar),
    Operation(Arc<Operation>),
}

#[derive(Debug)]
pub(super) struct Operation {
    pub operator: Operator,
    pub arguments: Vec<Expression>,
}

impl Drop for Operation {
    /// Iterative, because a sum that was built term by term is as deep as it is long.
    fn drop(&mut self) {
        let mut pending = std::mem::take(&mut self.arguments);
        while let Some(argument) = pending.pop() {
            if let Expression::Operation(operation) = argument
                && let Some(mut operation) = Arc::into_inner(operation)
            {
                pending.append(&mut operation.arguments);
            }
        }
    }
}

impl Expression {
    pub(super) fn new(operator: Operator, arguments: Vec<Self>) -> Self {
        Self::Operation(Arc::new(Operation { operator, arguments }))
    }
}

/// An integer expression. Clones share their value, and a model encodes it once.
///
/// `/` and `%` truncate toward zero, as in Rust and FlatZinc. A division by zero or an index out of range is
/// *undefined*, which makes the nearest enclosing comparison or constraint false.
#[derive(Clone, Debug)]
#[must_use]
pub struct IntExpr(pub(super) Expression);

/// A Boolean expression. Every constraint is one, so it can be negated, combined, or summed as 0 or 1.
#[derive(Clone, Debug)]
#[must_use = "a constraint has no effect until it is added to a model"]
pub struct BoolExpr(pub(super) Expression);

/// Implements `From` for a type and for references to it.
macro_rules! implement_from {
    ($target:ident: $($source:ty),+ => |$value:ident| $expression:expr) => {$(
        impl From<$source> for $target {
            fn from($value: $source) -> Self {
                Self($expression)
            }
        }

        impl From<&$source> for $target {
            fn from(value: &$source) -> Self {
                <$source>::clone(value).into()
            }
        }
    )+};
}

implement_from!(IntExpr: bool, i32, u32, i64, u64, usize => |value| Expression::Constant(value as Value));
implement_from!(IntExpr: Value => |value| Expression::Constant(value));
implement_from!(IntExpr: IntVar => |variable| Expression::Variable(variable));
implement_from!(IntExpr: BoolVar => |variable| Expression::Variable(variable.0));
implement_from!(IntExpr: BoolExpr => |expression| expression.0);
implement_from!(BoolExpr: bool => |value| Expression::Constant(value.into()));
implement_from!(BoolExpr: BoolVar => |variable| Expression::Variable(variable.0));

impl From<&IntExpr> for IntExpr {
    fn from(expression: &IntExpr) -> Self {
        expression.clone()
    }
}

impl From<&BoolExpr> for BoolExpr {
    fn from(expression: &BoolExpr) -> Self {
        expression.clone()
    }
}

fn apply_to_pair(operator: Operator, left: impl Into<IntExpr>, right: impl Into<IntExpr>) -> Expression {
    Expression::new(operator, vec![left.into().0, right.into().0])
}

/// Implements the arithmetic operators. The bound on the right operand is given with each type.
macro_rules! implement_arithmetic {
    ([$($generics:tt)*] $left:ty, $right:ty) => {
        implement_arithmetic!([$($generics)*] $left, $right, Add, add, Operator::Add);
        implement_arithmetic!([$($generics)*] $left, $right, Sub, sub, Operator::Subtract);
        implement_arithmetic!([$($generics)*] $left, $right, Mul, mul, Operator::Multiply);
        implement_arithmetic!([$($generics)*] $left, $right, Div, div, Operator::Divide);
        implement_arithmetic!([$($generics)*] $left, $right, Rem, rem, Operator::Remainder);
    };
    ([$($generics:tt)*] $left:ty, $right:ty, $trait:ident, $method:ident, $operator:expr) => {
        impl<$($generics)*> $trait<$right> for $left {
            type Output = IntExpr;

            fn $method(self, right: $right) -> IntExpr {
                IntExpr(apply_to_pair($operator, self, right))
            }
        }
    };
    ($($type:ty),+) => {$(
        implement_arithmetic!([T: Into<IntExpr>] $type, T);
        implement_arithmetic!([] i64, $type);

        impl Neg for $type {
            type Output = IntExpr;

            fn neg(self) -> IntExpr {
                IntExpr(apply_to_pair(Operator::Subtract, 0, self))
            }
        }
    )+};
}

implement_arithmetic!(IntVar, &IntVar, IntExpr, &IntExpr, BoolVar, &BoolVar, BoolExpr, &BoolExpr);

macro_rules! implement_logic {
    ($type:ty, $trait:ident, $method:ident, $operator:expr) => {
        impl<T: Into<BoolExpr>> $trait<T> for $type {
            type Output = BoolExpr;

            fn $method(self, right: T) -> BoolExpr {
                BoolExpr(apply_to_pair($operator, self, right.into()))
            }
        }
    };
    ($($type:ty),+) => {$(
        implement_logic!($type, BitAnd, bitand, Operator::And);
        implement_logic!($type, BitOr, bitor, Operator::Or);
        implement_logic!($type, BitXor, bitxor, Operator::Xor);

        impl Not for $type {
            type Output = BoolExpr;

            fn not(self) -> BoolExpr {
                BoolExpr(Expression::new(Operator::Not, vec![BoolExpr::from(self).0]))
            }
        }
    )+};
}

implement_logic!(BoolVar, &BoolVar, BoolExpr, &BoolExpr);

/// Implements the methods of integers, with the given kind of receiver.
macro_rules! implement_integer_methods {
    ($type:ty, $receiver:ty) => {
        impl $type {
            /// `self` = `other`.
            pub fn equals(self: $receiver, other: impl Into<IntExpr>) -> BoolExpr {
                BoolExpr(apply_to_pair(Operator::Compare(Relation::Equal), self, other))
            }

            /// `self` ≠ `other`.
            pub fn not_equals(self: $receiver, other: impl Into<IntExpr>) -> BoolExpr {
                BoolExpr(apply_to_pair(Operator::Compare(Relation::NotEqual), self, other))
            }

            /// `self` ≤ `other`.
            pub fn at_most(self: $receiver, other: impl Into<IntExpr>) -> BoolExpr {
                BoolExpr(apply_to_pair(Operator::Compare(Relation::AtMost), self, other))
            }

            /// `self` ≥ `other`.
            pub fn at_least(self: $receiver, other: impl Into<IntExpr>) -> BoolExpr {
                BoolExpr(apply_to_pair(Operator::Compare(Relation::AtLeast), self, other))
            }

            /// `self` < `other`.
            pub fn less_than(self: $receiver, other: impl Into<IntExpr>) -> BoolExpr {
                BoolExpr(apply_to_pair(Operator::Compare(Relation::Less), self, other))
            }

            /// `self` > `other`.
            pub fn greater_than(self: $receiver, other: impl Into<IntExpr>) -> BoolExpr {
                BoolExpr(apply_to_pair(Operator::Compare(Relation::Greater), self, other))
            }

            /// `self` is one of `values`.
            pub fn is_in(self: $receiver, values: impl Into<Domain>) -> BoolExpr {
                BoolExpr(Expression::new(Operator::Member(Arc::new(values.into())), vec![IntExpr::from(self).0]))
            }

            /// The absolute value.
            pub fn abs(self: $receiver) -> IntExpr {
                IntExpr(Expression::new(Operator::Abs, vec![IntExpr::from(self).0]))
            }

            /// `self` to the power `exponent`. For a negative `exponent` it is `1 / self.pow(-exponent)`.
            pub fn pow(self: $receiver, exponent: impl Into<IntExpr>) -> IntExpr {
                IntExpr(apply_to_pair(Operator::Power, self, exponent))
            }
        }
    };
}

implement_integer_methods!(IntVar, Self);
implement_integer_methods!(IntExpr, &Self);

macro_rules! implement_boolean_methods {
    ($type:ty, $receiver:ty) => {
        impl $type {
            /// If `self` is true, so is `other`.
            pub fn implies(self: $receiver, other: impl Into<BoolExpr>) -> BoolExpr {
                !self | other
            }

            /// `self` is true if and only if `other` is: reification.
            pub fn iff(self: $receiver, other: impl Into<BoolExpr>) -> BoolExpr {
                BoolExpr(apply_to_pair(Operator::Compare(Relation::Equal), self, other.into()))
            }
        }
    };
}

implement_boolean_methods!(BoolVar, Self);
implement_boolean_methods!(BoolExpr, &Self);
