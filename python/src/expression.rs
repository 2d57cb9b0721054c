//! Expressions, with Python's operators.

use pyo3::basic::CompareOp;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBool;
use reductio::Value;
use reductio::model::{self, IntVar};

/// An integer variable or expression. Comparisons give a `BoolExpr`. `//` and `%` round down, as for `int`.
#[pyclass(module = "reductio", frozen, subclass)]
pub struct IntExpr {
    pub expression: model::IntExpr,
    pub variable: Option<IntVar>,
}

/// A Boolean variable, expression or constraint. Combine them with `&`, `|`, `^` and `~`. In arithmetic it is 0 or 1.
#[pyclass(module = "reductio", frozen, extends = IntExpr)]
pub struct BoolExpr(model::BoolExpr);

/// An argument that is an `IntExpr` or an integer.
pub struct Int(pub model::IntExpr);

/// An argument that is a `BoolExpr` or a `bool`.
pub struct Bool(pub model::BoolExpr);

impl<'py> FromPyObject<'_, 'py> for Int {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.cast::<IntExpr>() {
            Ok(expression) => Ok(Self(expression.get().expression.clone())),
            Err(_) => {
                object.extract::<i64>().map(Value::from).or_else(|_| object.extract()).map(|value| Self(value.into()))
            }
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Bool {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(expression) = object.cast::<BoolExpr>() {
            Ok(Self(expression.get().0.clone()))
        } else if let Ok(value) = object.cast::<PyBool>() {
            Ok(Self(value.is_true().into()))
        } else {
            Err(PyTypeError::new_err(format!("expected a BoolExpr or a bool, found {}", object.get_type().name()?)))
        }
    }
}

impl From<Int> for model::IntExpr {
    fn from(argument: Int) -> Self {
        argument.0
    }
}

impl From<Bool> for model::BoolExpr {
    fn from(argument: Bool) -> Self {
        argument.0
    }
}

impl From<model::IntExpr> for IntExpr {
    fn from(expression: model::IntExpr) -> Self {
        Self { expression, variable: None }
    }
}

/// The Python object for `expression`, which is `variable` if that is given.
pub fn wrap_variable(py: Python, expression: model::BoolExpr, variable: Option<IntVar>) -> PyResult<Py<BoolExpr>> {
    let base = IntExpr { expression: expression.clone().into(), variable };
    Py::new(py, PyClassInitializer::from(base).add_subclass(BoolExpr(expression)))
}

pub fn wrap_bool(py: Python, expression: model::BoolExpr) -> PyResult<Py<BoolExpr>> {
    wrap_variable(py, expression, None)
}

/// Python's `dividend % divisor`, which has the sign of the divisor. The model's remainder has that of the dividend.
fn floor_modulo(dividend: &model::IntExpr, divisor: &model::IntExpr) -> model::IntExpr {
    (dividend % divisor + divisor) % divisor
}

fn floor_divide(dividend: &model::IntExpr, divisor: &model::IntExpr) -> model::IntExpr {
    (dividend - floor_modulo(dividend, divisor)) / divisor
}

#[pymethods]
impl IntExpr {
    /// The constraint that the value is one of `values`.
    fn is_in(&self, py: Python, values: &Bound<PyAny>) -> PyResult<Py<BoolExpr>> {
        wrap_bool(py, self.expression.is_in(crate::functions::extract_domain(values)?))
    }

    // An operand of another type must raise: `NotImplemented` would make `==` the constant `False`.
    fn __richcmp__(&self, other: &Bound<PyAny>, operator: CompareOp) -> PyResult<Py<BoolExpr>> {
        let (left, Int(right)) = (&self.expression, other.extract()?);
        let comparison = match operator {
            CompareOp::Eq => left.equals(right),
            CompareOp::Ne => left.not_equals(right),
            CompareOp::Le => left.at_most(right),
            CompareOp::Ge => left.at_least(right),
            CompareOp::Lt => left.less_than(right),
            CompareOp::Gt => left.greater_than(right),
        };
        wrap_bool(other.py(), comparison)
    }

    fn __bool__(&self) -> PyResult<bool> {
        Err(PyTypeError::new_err(
            "an expression has no truth value; use &, | and ~ instead of and, or and not, write a < b < c as \
             (a < b) & (b < c), and use reductio.minimum, maximum, all_of and any_of",
        ))
    }

    fn __hash__(this: &Bound<Self>) -> usize {
        this.as_ptr().addr()
    }

    fn __repr__(&self) -> String {
        self.variable.map_or_else(|| "<expression>".to_owned(), |variable| format!("<variable {}>", variable.index()))
    }

    fn __add__(&self, other: Int) -> Self {
        (&self.expression + other).into()
    }

    fn __radd__(&self, other: Int) -> Self {
        (other.0 + &self.expression).into()
    }

    fn __sub__(&self, other: Int) -> Self {
        (&self.expression - other).into()
    }

    fn __rsub__(&self, other: Int) -> Self {
        (other.0 - &self.expression).into()
    }

    fn __mul__(&self, other: Int) -> Self {
        (&self.expression * other).into()
    }

    fn __rmul__(&self, other: Int) -> Self {
        (other.0 * &self.expression).into()
    }

    fn __floordiv__(&self, other: Int) -> Self {
        floor_divide(&self.expression, &other.0).into()
    }

    fn __rfloordiv__(&self, other: Int) -> Self {
        floor_divide(&other.0, &self.expression).into()
    }

    fn __mod__(&self, other: Int) -> Self {
        floor_modulo(&self.expression, &other.0).into()
    }

    fn __rmod__(&self, other: Int) -> Self {
        floor_modulo(&other.0, &self.expression).into()
    }

    fn __pow__(&self, exponent: Int, modulus: Option<Int>) -> Self {
        let power = self.expression.pow(exponent);
        modulus.map_or_else(|| power.clone(), |modulus| floor_modulo(&power, &modulus.0)).into()
    }

    fn __neg__(&self) -> Self {
        (-&self.expression).into()
    }

    fn __abs__(&self) -> Self {
        self.expression.abs().into()
    }
}

#[pymethods]
impl BoolExpr {
    /// The constraint that `other` is true if this expression is.
    fn implies(&self, py: Python, other: Bool) -> PyResult<Py<Self>> {
        wrap_bool(py, self.0.implies(other))
    }

    /// The constraint that this expression and `other` have the same truth value.
    fn iff(&self, py: Python, other: Bool) -> PyResult<Py<Self>> {
        wrap_bool(py, self.0.iff(other))
    }

    fn __and__(&self, py: Python, other: Bool) -> PyResult<Py<Self>> {
        wrap_bool(py, &self.0 & other)
    }

    fn __rand__(&self, py: Python, other: Bool) -> PyResult<Py<Self>> {
        self.__and__(py, other)
    }

    fn __or__(&self, py: Python, other: Bool) -> PyResult<Py<Self>> {
        wrap_bool(py, &self.0 | other)
    }

    fn __ror__(&self, py: Python, other: Bool) -> PyResult<Py<Self>> {
        self.__or__(py, other)
    }

    fn __xor__(&self, py: Python, other: Bool) -> PyResult<Py<Self>> {
        wrap_bool(py, &self.0 ^ other)
    }

    fn __rxor__(&self, py: Python, other: Bool) -> PyResult<Py<Self>> {
        self.__xor__(py, other)
    }

    fn __invert__(&self, py: Python) -> PyResult<Py<Self>> {
        wrap_bool(py, !&self.0)
    }
}
