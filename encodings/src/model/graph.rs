//! The variables and expressions of a model, as a directed acyclic graph in topological order.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Domain;
use super::expression::{Expression, Operation};
use super::operator::Operator;
use crate::{Error, ErrorKind, Value};

/// No expression may exceed 2 to this power in magnitude, which leaves room for the encoders' arithmetic in `i128`.
pub(super) const MAX_MAGNITUDE_BITS: u32 = 120;

/// The minimum and the maximum of a value.
pub(super) type Bounds = (Value, Value);

/// An index into one of the tables of an [`ExpressionGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Constant(u32),
    Variable(u32),
    Node(u32),
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub operator: Operator,
    pub arguments: Box<[Operand]>,
    pub bounds: Bounds,
}

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub domain: Domain,
    pub is_boolean: bool,
    pub is_hidden: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ExpressionGraph {
    pub variables: Vec<Variable>,
    pub constants: Vec<Value>,
    /// A node's arguments precede it.
    pub nodes: Vec<Node>,
    /// The node of each inserted operation that has other owners, by address. The `Arc` keeps the address in use.
    shared_nodes: FxHashMap<usize, (Arc<Operation>, u32)>,
}

impl ExpressionGraph {
    pub(super) fn get_bounds(&self, operand: Operand) -> Bounds {
        match operand {
            Operand::Constant(index) => (self.constants[index as usize], self.constants[index as usize]),
            Operand::Variable(index) => self.variables[index as usize].domain.bounds(),
            Operand::Node(index) => self.nodes[index as usize].bounds,
        }
    }

    /// The sorted indices of the variables and of the nodes on which `root` depends.
    pub(super) fn collect_descendants(&self, root: Operand) -> (Vec<u32>, Vec<u32>) {
        let (mut variables, mut nodes, mut pending) = (Vec::new(), FxHashSet::default(), vec![root]);
        while let Some(operand) = pending.pop() {
            match operand {
                Operand::Variable(index) => variables.push(index),
                Operand::Node(index) if nodes.insert(index) => pending.extend(&self.nodes[index as usize].arguments),
                _ => {}
            }
        }
        (variables.into_iter().sorted_unstable().dedup().collect(), nodes.into_iter().sorted_unstable().collect())
    }

    /// Adds the nodes of `root`, whose variables must belong to the model `model_id`.
    pub(super) fn insert(&mut self, root: &Expression, model_id: u32) -> Result<Operand, Error> {
        // Each open operation, with the number of operands that precede its own.
        let (mut open, mut operands) = (Vec::<(&Arc<Operation>, usize)>::new(), Vec::new());
        let mut next = root;
        loop {
            match next {
                Expression::Constant(value) => {
                    check_magnitude(Some((*value, *value)))?;
                    operands.push(Operand::Constant(self.constants.len() as u32));
                    self.constants.push(*value);
                }
                Expression::Variable(variable) => {
                    if variable.model_id != model_id || variable.index() >= self.variables.len() {
                        return Err(Error::usage("the expression has a variable of another model"));
                    }
                    operands.push(Operand::Variable(variable.index));
                }
                Expression::Operation(operation) => match self.shared_nodes.get(&Arc::as_ptr(operation).addr()) {
                    Some(&(_, index)) => operands.push(Operand::Node(index)),
                    None => open.push((operation, operands.len())),
                },
            }
            next = loop {
                let Some(&(operation, start)) = open.last() else { return Ok(operands[0]) };
                if let Some(argument) = operation.arguments.get(operands.len() - start) {
                    break argument;
                }
                let (operator, arguments) = (operation.operator.clone(), operands.drain(start..).collect::<Box<_>>());
                if let Operator::Invalid(cause) = &operator {
                    return Err(Error::usage(&**cause));
                }
                let bounds = compute_bounds(&operator, arguments.iter().map(|&argument| self.get_bounds(argument)));
                let index = self.nodes.len() as u32;
                self.nodes.push(Node { operator, arguments, bounds: check_magnitude(bounds)? });
                if Arc::strong_count(operation) > 1 {
                    self.shared_nodes.insert(Arc::as_ptr(operation).addr(), (Arc::clone(operation), index));
                }
                operands.push(Operand::Node(index));
                open.pop();
            };
        }
    }
}

pub(super) fn new_overflow_error() -> Error {
    Error::new(
        ErrorKind::Limit,
        format!("integer overflow: an expression can exceed 2^{MAX_MAGNITUDE_BITS} in magnitude"),
    )
}

/// Returns `bounds` unless they overflowed or exceed the limit.
pub(super) fn check_magnitude(bounds: Option<Bounds>) -> Result<Bounds, Error> {
    let is_in_range = |value: Value| value.unsigned_abs() <= 1 << MAX_MAGNITUDE_BITS;
    bounds.filter(|&(min, max)| is_in_range(min) && is_in_range(max)).ok_or_else(new_overflow_error)
}

pub(super) fn multiply_bounds(left: Bounds, right: Bounds) -> Option<Bounds> {
    let (a, b) = (left.0.checked_mul(right.0)?, left.0.checked_mul(right.1)?);
    let (c, d) = (left.1.checked_mul(right.0)?, left.1.checked_mul(right.1)?);
    Some((a.min(b).min(c).min(d), a.max(b).max(c).max(d)))
}

/// Bounds on the defined values of `operator`, or `None` on overflow.
pub(super) fn compute_bounds(operator: &Operator, mut arguments: impl Iterator<Item = Bounds>) -> Option<Bounds> {
    let get_magnitude = |(min, max): Bounds| max.max(-min);
    Some(match operator {
        Operator::Add | Operator::Subtract | Operator::WeightedSum(_) => {
            return arguments.enumerate().try_fold((0, 0), |(min, max): Bounds, (index, bounds)| {
                let coefficient = operator.get_coefficient(index)?;
                let term = multiply_bounds(bounds, (coefficient, coefficient))?;
                Some((min.checked_add(term.0)?, max.checked_add(term.1)?))
            });
        }
        Operator::Multiply => multiply_bounds(arguments.next()?, arguments.next()?)?,
        Operator::Divide | Operator::Remainder => {
            let (dividend, divisor) = (arguments.next()?, arguments.next()?);
            let (min, max) = (dividend.0.min(0), dividend.1.max(0));
            let limit = (get_magnitude(divisor) - 1).max(0);
            match operator {
                Operator::Remainder => (min.max(-limit), max.min(limit)),
                _ if divisor.0 >= 0 => (min / divisor.0.max(1), max / divisor.0.max(1)),
                _ => (-get_magnitude(dividend), get_magnitude(dividend)),
            }
        }
        Operator::Power => {
            let (base, exponent) = (arguments.next()?, arguments.next()?);
            let max = match get_magnitude(base) {
                ..=1 => 1,
                magnitude => magnitude.checked_pow(exponent.1.max(0).try_into().ok()?)?,
            };
            (if base.0 < 0 { -max } else { 0 }, max)
        }
        Operator::Abs => (0, get_magnitude(arguments.next()?)),
        Operator::Minimum => arguments.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap_or_default(),
        Operator::Maximum => arguments.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1))).unwrap_or_default(),
        Operator::Element => arguments.skip(1).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default(),
        _ => (0, 1),
    })
}
