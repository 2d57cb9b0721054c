//! The class `ConstraintModel`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use reductio::formula::MAX_VARIABLES;
use reductio::model::IntVar;
use reductio::{Stop, Value};

use crate::errors::to_exception;
use crate::expression::{Bool, BoolExpr, Int, IntExpr, wrap_variable};
use crate::functions::{Items, extract_domain};
use crate::instance::Instance;

/// Integer and Boolean variables, constraints on them, and an optional objective.
#[pyclass(module = "reductio")]
pub struct ConstraintModel(reductio::ConstraintModel);

fn wrap_int(variable: IntVar) -> IntExpr {
    IntExpr { expression: variable.into(), variable: Some(variable) }
}

fn to_variables(items: Items<PyRef<IntExpr>>) -> PyResult<Vec<IntVar>> {
    let variables = items.0.iter().map(|item| item.variable).collect::<Option<_>>();
    variables.ok_or_else(|| PyTypeError::new_err("expected variables, found an expression"))
}

fn check_array_length(count: usize) -> PyResult<usize> {
    let create_error = || Stop::limit(format!("an array of {count} variables exceeds the limit of {MAX_VARIABLES}"));
    if count <= MAX_VARIABLES { Ok(count) } else { Err(to_exception(create_error())) }
}

#[pymethods]
impl ConstraintModel {
    #[new]
    fn new() -> Self {
        Self(reductio::ConstraintModel::new())
    }

    /// Declares a variable from `minimum` to `maximum`, inclusive.
    fn new_int(&mut self, name: &str, minimum: i64, maximum: i64) -> IntExpr {
        wrap_int(self.0.new_int(name, minimum, maximum))
    }

    /// Declares a variable that takes one of `values`.
    fn new_int_in(&mut self, name: &str, values: &Bound<PyAny>) -> PyResult<IntExpr> {
        Ok(wrap_int(self.0.new_int_in(name, extract_domain(values)?)))
    }

    /// Declares an array of `count` variables from `minimum` to `maximum`, inclusive.
    fn new_ints(&mut self, name: &str, count: usize, minimum: i64, maximum: i64) -> PyResult<Vec<IntExpr>> {
        Ok(self.0.new_ints(name, check_array_length(count)?, minimum, maximum).into_iter().map(wrap_int).collect())
    }

    /// Declares a Boolean variable.
    fn new_bool(&mut self, py: Python, name: &str) -> PyResult<Py<BoolExpr>> {
        let variable = self.0.new_bool(name);
        wrap_variable(py, variable.into(), Some(variable.into()))
    }

    /// Declares an array of `count` Boolean variables.
    fn new_bools(&mut self, py: Python, name: &str, count: usize) -> PyResult<Vec<Py<BoolExpr>>> {
        let variables = self.0.new_bools(name, check_array_length(count)?).into_iter();
        variables.map(|variable| wrap_variable(py, variable.into(), Some(variable.into()))).collect()
    }

    /// Adds `constraint`. Explanations call it `name`.
    #[pyo3(signature = (constraint, name = None))]
    fn add(&mut self, constraint: Bool, name: Option<&str>) -> PyResult<()> {
        match name {
            Some(name) => self.0.add_named(name, constraint),
            None => self.0.add(constraint),
        }
        .map_err(to_exception)
    }

    /// Sets the objective to the least value of `objective`.
    fn minimize(&mut self, objective: Int) -> PyResult<()> {
        self.0.minimize(objective).map_err(to_exception)
    }

    /// Sets the objective to the greatest value of `objective`.
    fn maximize(&mut self, objective: Int) -> PyResult<()> {
        self.0.maximize(objective).map_err(to_exception)
    }

    /// Accepts every solution whose objective is at least as good as `bound`, instead of only the optimal ones.
    fn set_objective_bound(&mut self, bound: Option<Value>) {
        self.0.set_objective_bound(bound);
    }

    /// Counts and lists only the values of `variables`, of those declared so far.
    fn project(&mut self, variables: Items<PyRef<IntExpr>>) -> PyResult<()> {
        self.0.project(to_variables(variables)?).map_err(to_exception)
    }

    /// Makes solutions that differ only in `variables` count as one.
    fn hide(&mut self, variables: Items<PyRef<IntExpr>>) -> PyResult<()> {
        self.0.hide(to_variables(variables)?).map_err(to_exception)
    }

    /// A copy of the model in its current state, for a search.
    #[getter]
    fn _instance(&self) -> Instance {
        Instance::from_model(self.0.clone())
    }

    fn __repr__(&self) -> String {
        format!("<ConstraintModel: {} variables, {} constraints>", self.0.variable_count(), self.0.constraint_count())
    }
}
