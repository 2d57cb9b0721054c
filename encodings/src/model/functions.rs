//! Constraints and integer functions over arrays. Indices start at 0.

use std::sync::Arc;

use itertools::Itertools;

use super::expression::Expression;
use super::operator::Operator;
use super::{BoolExpr, Domain, IntExpr};
use crate::Value;

/// A sequence of integer variables, expressions or constants, by value or by reference.
pub trait IntArray: IntoIterator<Item: Into<IntExpr>> {}
impl<T: IntoIterator<Item: Into<IntExpr>>> IntArray for T {}

/// A sequence of Boolean variables, expressions or constants, by value or by reference.
pub trait BoolArray: IntoIterator<Item: Into<BoolExpr>> {}
impl<T: IntoIterator<Item: Into<BoolExpr>>> BoolArray for T {}

fn collect_integers(items: impl IntArray) -> Vec<Expression> {
    items.into_iter().map(|item| item.into().0).collect()
}

fn collect_booleans(items: impl BoolArray) -> Vec<Expression> {
    items.into_iter().map(|item| item.into().0).collect()
}

fn new_constraint(operator: Operator, arguments: Vec<Expression>) -> BoolExpr {
    BoolExpr(Expression::new(operator, arguments))
}

fn new_invalid_constraint(cause: String) -> BoolExpr {
    new_constraint(Operator::Invalid(cause.into()), Vec::new())
}

/// The sum of `items`.
pub fn sum(items: impl IntArray) -> IntExpr {
    IntExpr(Expression::new(Operator::Add, collect_integers(items)))
}

/// The sum of coefficient × item over `terms`.
pub fn weighted_sum(terms: impl IntoIterator<Item = (impl Into<Value>, impl Into<IntExpr>)>) -> IntExpr {
    let (coefficients, items): (Vec<Value>, _) =
        terms.into_iter().map(|(coefficient, item)| (coefficient.into(), item.into().0)).unzip();
    IntExpr(Expression::new(Operator::WeightedSum(coefficients.into()), items))
}

/// The smallest of `items`; undefined if there is none.
pub fn minimum(items: impl IntArray) -> IntExpr {
    IntExpr(Expression::new(Operator::Minimum, collect_integers(items)))
}

/// The largest of `items`; undefined if there is none.
pub fn maximum(items: impl IntArray) -> IntExpr {
    IntExpr(Expression::new(Operator::Maximum, collect_integers(items)))
}

/// `array[index]`; undefined if `index` is out of range.
pub fn element(array: impl IntArray, index: impl Into<IntExpr>) -> IntExpr {
    let arguments = [index.into()].into_iter().chain(array.into_iter().map(Into::into));
    IntExpr(Expression::new(Operator::Element, collect_integers(arguments)))
}

/// `if_true` if `condition` holds, else `if_false`.
pub fn if_then_else(
    condition: impl Into<BoolExpr>,
    if_true: impl Into<IntExpr>,
    if_false: impl Into<IntExpr>,
) -> IntExpr {
    element([if_false.into(), if_true.into()], condition.into())
}

/// Every one of `items` is true.
pub fn all(items: impl BoolArray) -> BoolExpr {
    new_constraint(Operator::And, collect_booleans(items))
}

/// At least one of `items` is true: a clause.
pub fn any(items: impl BoolArray) -> BoolExpr {
    new_constraint(Operator::Or, collect_booleans(items))
}

/// An odd number of `items` are true.
pub fn xor(items: impl BoolArray) -> BoolExpr {
    new_constraint(Operator::Xor, collect_booleans(items))
}

/// At most one of `items` is true. For other cardinality constraints, compare their [`sum`].
pub fn at_most_one(items: impl BoolArray) -> BoolExpr {
    sum(items.into_iter().map(Into::<BoolExpr>::into)).at_most(1)
}

/// Exactly one of `items` is true.
pub fn exactly_one(items: impl BoolArray) -> BoolExpr {
    sum(items.into_iter().map(Into::<BoolExpr>::into)).equals(1)
}

/// No two of `items` are equal.
pub fn all_different(items: impl IntArray) -> BoolExpr {
    new_constraint(Operator::AllDifferent(None), collect_integers(items))
}

/// No two of `items` are equal, unless their value is in `exceptions`.
pub fn all_different_except(items: impl IntArray, exceptions: impl Into<Domain>) -> BoolExpr {
    new_constraint(Operator::AllDifferent(Some(Arc::new(exceptions.into()))), collect_integers(items))
}

/// The values of `items` are one of `rows`. Negate it to forbid the rows.
pub fn table(items: impl IntArray, rows: impl IntoIterator<Item = impl AsRef<[i64]>>) -> BoolExpr {
    let (items, mut values, mut has_row) = (collect_integers(items), Vec::new(), false);
    for (index, row) in rows.into_iter().enumerate() {
        let (length, expected) = (row.as_ref().len(), items.len());
        if length != expected {
            return new_invalid_constraint(format!("table row {index} has {length} values; expected {expected}"));
        }
        values.extend_from_slice(row.as_ref());
        has_row = true;
    }
    if items.is_empty() { has_row.into() } else { new_constraint(Operator::Table(values.into()), items) }
}

/// A finite automaton, which may be nondeterministic. States are arbitrary numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Automaton {
    /// The initial state.
    pub start: usize,
    /// Each transition as (state, symbol, next state). A missing transition rejects.
    pub transitions: Vec<(usize, i64, usize)>,
    /// The accepting states.
    pub accepting: Vec<usize>,
}

/// `automaton` accepts the sequence `items`.
pub fn regular(items: impl IntArray, automaton: &Automaton) -> BoolExpr {
    let transitions = automaton.transitions.iter().copied().sorted_unstable().dedup().collect();
    let accepting = automaton.accepting.iter().copied().sorted_unstable().dedup().collect();
    let sorted = Automaton { start: automaton.start, transitions, accepting };
    new_constraint(Operator::Regular(Arc::new(sorted)), collect_integers(items))
}

/// The arcs from each `i` to `successors[i]` form one cycle through all nodes. A single node is its own successor.
pub fn circuit(successors: impl IntArray) -> BoolExpr {
    new_constraint(Operator::Circuit, collect_integers(successors))
}

/// As [`circuit`], over the nodes that are not their own successors, if there are any.
pub fn subcircuit(successors: impl IntArray) -> BoolExpr {
    new_constraint(Operator::Subcircuit, collect_integers(successors))
}

/// `forward` and `backward` are inverse permutations: `forward[i] = j` if and only if `backward[j] = i`.
pub fn inverse(forward: impl IntArray, backward: impl IntArray) -> BoolExpr {
    let (forward, backward) = (collect_integers(forward), collect_integers(backward));
    if forward.len() != backward.len() {
        let cause = format!("inverse requires arrays of equal length, not {} and {}", forward.len(), backward.len());
        return new_invalid_constraint(cause);
    }
    new_constraint(Operator::Inverse, [forward, backward].concat())
}

/// For each (value, count) in `counts`, exactly count of `items` have that value. Other values are unconstrained.
pub fn global_cardinality(
    items: impl IntArray,
    counts: impl IntoIterator<Item = (i64, impl Into<IntExpr>)>,
) -> BoolExpr {
    let (values, counts): (Vec<i64>, Vec<_>) = counts.into_iter().map(|(value, count)| (value, count.into().0)).unzip();
    new_constraint(Operator::GlobalCardinality(values.into()), [collect_integers(items), counts].concat())
}

/// `left` precedes `right` in lexicographic order. A proper prefix precedes the longer array.
pub fn lex_less(left: impl IntArray, right: impl IntArray) -> BoolExpr {
    compare_lexicographically(collect_integers(left), collect_integers(right), true)
}

/// `left` equals `right`, or precedes it in lexicographic order.
pub fn lex_less_equal(left: impl IntArray, right: impl IntArray) -> BoolExpr {
    compare_lexicographically(collect_integers(left), collect_integers(right), false)
}

fn compare_lexicographically(left: Vec<Expression>, right: Vec<Expression>, is_strict: bool) -> BoolExpr {
    let is_strict = if left.len() == right.len() { is_strict } else { left.len() > right.len() };
    let length = left.len().min(right.len());
    new_constraint(Operator::Lexicographic { is_strict }, [&left[..length], &right[..length]].concat())
}

/// A task that uses a resource from `start` until just before `start + duration`.
///
/// The duration and the demand of a present activity must not be negative, or its constraint is false.
#[derive(Clone, Debug)]
#[must_use]
pub struct Activity {
    start: IntExpr,
    duration: IntExpr,
    demand: IntExpr,
    presence: BoolExpr,
}

impl Activity {
    /// A mandatory activity with demand 1.
    pub fn new(start: impl Into<IntExpr>, duration: impl Into<IntExpr>) -> Self {
        Self { start: start.into(), duration: duration.into(), demand: 1.into(), presence: true.into() }
    }

    /// Sets the amount of a [`cumulative`] resource that the activity uses.
    pub fn with_demand(self, demand: impl Into<IntExpr>) -> Self {
        Self { demand: demand.into(), ..self }
    }

    /// Makes the activity optional: it is ignored unless `presence` is true.
    pub fn with_presence(self, presence: impl Into<BoolExpr>) -> Self {
        Self { presence: presence.into(), ..self }
    }
}

fn collect_activities(activities: impl IntoIterator<Item = Activity>) -> Vec<Expression> {
    let list_arguments = |Activity { start, duration, demand, presence }| [start.0, duration.0, demand.0, presence.0];
    activities.into_iter().flat_map(list_arguments).collect()
}

/// No two `activities` overlap. One of duration 0 may start at any time.
pub fn disjunctive(activities: impl IntoIterator<Item = Activity>) -> BoolExpr {
    new_constraint(Operator::Disjunctive { is_strict: false }, collect_activities(activities))
}

/// As [`disjunctive`], but an activity of duration 0 must not start strictly inside another.
pub fn disjunctive_strict(activities: impl IntoIterator<Item = Activity>) -> BoolExpr {
    new_constraint(Operator::Disjunctive { is_strict: true }, collect_activities(activities))
}

/// At every time, the demands of the running `activities` sum to at most `capacity`.
pub fn cumulative(activities: impl IntoIterator<Item = Activity>, capacity: impl Into<IntExpr>) -> BoolExpr {
    new_constraint(Operator::Cumulative, [vec![capacity.into().0], collect_activities(activities)].concat())
}
