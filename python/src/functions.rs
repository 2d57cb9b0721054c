//! The global constraints and the functions of several expressions.

use pyo3::prelude::*;
use pyo3::types::{PyRange, PyRangeMethods};
use reductio::Value;
use reductio::model::{self, Automaton, Domain};

use crate::expression::{Bool, BoolExpr, Int, IntExpr, wrap_bool};

type Constraint = PyResult<Py<BoolExpr>>;

/// An argument that is any iterable, including a generator.
pub struct Items<T>(pub Vec<T>);

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Items<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        object.try_iter()?.map(|item| item?.extract().map_err(Into::into)).collect::<PyResult<_>>().map(Self)
    }
}

impl<T> AsRef<[T]> for Items<T> {
    fn as_ref(&self) -> &[T] {
        &self.0
    }
}

/// The set of `values`. A `range` of step 1 is not enumerated.
pub fn extract_domain(values: &Bound<PyAny>) -> PyResult<Domain> {
    match values.cast::<PyRange>() {
        Ok(range) if range.step()? == 1 => Ok(Domain::new(range.start()? as Value, range.stop()? as Value - 1)),
        _ => Ok(values.extract::<Items<i64>>()?.0.into_iter().collect()),
    }
}

macro_rules! export_integer_functions {
    ($($(#[$doc:meta])* $name:ident = $function:ident;)+) => {$(
        $(#[$doc])*
        #[pyfunction]
        pub fn $name(items: Items<Int>) -> IntExpr {
            model::$function(items.0).into()
        }
    )+};
}

macro_rules! export_constraints {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $item:ty),+) = $function:ident;)+) => {$(
        $(#[$doc])*
        #[pyfunction]
        pub fn $name(py: Python, $($argument: Items<$item>),+) -> Constraint {
            wrap_bool(py, model::$function($($argument.0),+))
        }
    )+};
}

export_integer_functions! {
    /// The sum of `items`. It equals the built-in `sum`, and is faster.
    sum_of = sum;
    /// The smallest of `items`.
    minimum = minimum;
    /// The largest of `items`.
    maximum = maximum;
}

export_constraints! {
    /// Every one of `items` is true.
    all_of(items: Bool) = all;
    /// At least one of `items` is true: a clause.
    any_of(items: Bool) = any;
    /// An odd number of `items` are true.
    xor(items: Bool) = xor;
    /// At most one of `items` is true.
    at_most_one(items: Bool) = at_most_one;
    /// Exactly one of `items` is true.
    exactly_one(items: Bool) = exactly_one;
    /// The arcs from each `i` to `successors[i]` form one cycle through all nodes.
    circuit(successors: Int) = circuit;
    /// As `circuit`, over the nodes that are not their own successors.
    subcircuit(successors: Int) = subcircuit;
    /// `forward[i] == j` if and only if `backward[j] == i`.
    inverse(forward: Int, backward: Int) = inverse;
    /// `left` precedes `right` in lexicographic order.
    lex_less(left: Int, right: Int) = lex_less;
    /// `left` equals `right`, or precedes it in lexicographic order.
    lex_less_equal(left: Int, right: Int) = lex_less_equal;
}

/// The sum of `coefficient * item` over the pairs `terms`.
#[pyfunction]
pub fn weighted_sum(terms: Items<(Value, Int)>) -> IntExpr {
    model::weighted_sum(terms.0).into()
}

/// `array[index]`, for an index from 0. An index out of range makes the enclosing comparison false.
#[pyfunction]
pub fn element(array: Items<Int>, index: Int) -> IntExpr {
    model::element(array.0, index).into()
}

/// `if_true` if `condition` is true, else `if_false`.
#[pyfunction]
pub fn if_then_else(condition: Bool, if_true: Int, if_false: Int) -> IntExpr {
    model::if_then_else(condition, if_true, if_false).into()
}

/// No two of `items` are equal, unless their value is in `exceptions`.
#[pyfunction]
#[pyo3(signature = (items, exceptions = None))]
pub fn all_different(py: Python, items: Items<Int>, exceptions: Option<&Bound<PyAny>>) -> Constraint {
    match exceptions {
        Some(exceptions) => wrap_bool(py, model::all_different_except(items.0, extract_domain(exceptions)?)),
        None => wrap_bool(py, model::all_different(items.0)),
    }
}

/// The values of `items` are one of `rows`. Negate it with `~` to forbid the rows.
#[pyfunction]
pub fn table(py: Python, items: Items<Int>, rows: Items<Items<i64>>) -> Constraint {
    wrap_bool(py, model::table(items.0, rows.0))
}

/// The automaton accepts the sequence `items`. Each transition is (state, symbol, next state).
#[pyfunction]
pub fn regular(
    py: Python,
    items: Items<Int>,
    start: usize,
    transitions: Items<(usize, i64, usize)>,
    accepting: Items<usize>,
) -> Constraint {
    wrap_bool(py, model::regular(items.0, &Automaton { start, transitions: transitions.0, accepting: accepting.0 }))
}

/// For each value and count in the dictionary `counts`, exactly that many of `items` have that value.
#[pyfunction]
pub fn global_cardinality(py: Python, items: Items<Int>, counts: &Bound<PyAny>) -> Constraint {
    let counts: Items<(i64, Int)> = counts.call_method0("items")?.extract()?;
    wrap_bool(py, model::global_cardinality(items.0, counts.0))
}

/// A task that uses `demand` of a resource from `start` until just before `start + duration`, if `presence` is true.
#[pyclass(module = "reductio", frozen, from_py_object)]
#[derive(Clone)]
pub struct Activity(model::Activity);

#[pymethods]
impl Activity {
    #[new]
    #[pyo3(signature = (start, duration, demand = Int(1.into()), presence = Bool(true.into())))]
    fn new(start: Int, duration: Int, demand: Int, presence: Bool) -> Self {
        Self(model::Activity::new(start, duration).with_demand(demand).with_presence(presence))
    }
}

/// No two `activities` overlap.
#[pyfunction]
pub fn disjunctive(py: Python, activities: Items<Activity>) -> Constraint {
    wrap_bool(py, model::disjunctive(activities.0.into_iter().map(|activity| activity.0)))
}

/// At every time, the demands of the running `activities` sum to at most `capacity`.
#[pyfunction]
pub fn cumulative(py: Python, activities: Items<Activity>, capacity: Int) -> Constraint {
    wrap_bool(py, model::cumulative(activities.0.into_iter().map(|activity| activity.0), capacity))
}
