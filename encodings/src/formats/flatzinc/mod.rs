//! FlatZinc, the output format of the MiniZinc compiler: its syntax tree, its parser, and its translation to a
//! [`ConstraintModel`](crate::model::ConstraintModel).
//!
//! The parser is our own because `flatzinc-serde` 0.6 reports no line numbers and cannot be interrupted.

mod bounds;
mod builtins;
mod globals;
mod lexer;
mod output_model;
mod parser;
mod sets;
mod translator;

use std::sync::Arc;

pub use bounds::SearchDomains;
pub use output_model::resolve_output_names;
pub use parser::{parse_assignments, parse_flatzinc};
pub use translator::{Binding, translate_flatzinc};

use crate::Sense;
use crate::model::Domain;

/// A parsed file, with every identifier resolved.
#[derive(Clone, Debug, Default)]
pub struct FlatZincFile {
    /// The variables, in order of declaration.
    pub variables: Vec<Variable>,
    /// The constraints, including those that declarations imply.
    pub constraints: Vec<Call>,
    /// The declarations that are annotated for output.
    pub outputs: Vec<Output>,
    /// The direction and the operand of the objective.
    pub objective: Option<(Sense, Argument)>,
    /// The sorted indices of the variables that the search annotations name.
    pub search_variables: Vec<usize>,
}

/// A decision variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The identifier.
    pub name: Box<str>,
    /// The type.
    pub kind: Type,
    /// The values of an integer or a Boolean, or the possible elements of a set.
    pub domain: Arc<Domain>,
}

/// The type of a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// `bool`.
    Bool,
    /// `int`.
    Int,
    /// `set of int`.
    Set,
}

/// A constant, a variable, or an array of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// A Boolean constant.
    Bool(bool),
    /// An integer constant.
    Int(i64),
    /// A set constant.
    Set(Arc<Domain>),
    /// An index into [`FlatZincFile::variables`].
    Variable(usize),
    /// An array, whose elements are not arrays.
    Array(Arc<[Argument]>),
}

impl Argument {
    /// The indices of the variables in the argument.
    pub fn iter_variables(&self) -> impl Iterator<Item = usize> {
        self.as_slice().iter().filter_map(|item| if let Self::Variable(index) = item { Some(*index) } else { None })
    }

    /// The elements of an array, or else the scalar itself.
    pub fn as_slice(&self) -> &[Self] {
        if let Self::Array(elements) = self { elements } else { std::slice::from_ref(self) }
    }
}

/// A constraint item.
#[derive(Clone, Debug)]
pub struct Call {
    /// The name of the predicate.
    pub predicate: Arc<str>,
    /// Its arguments.
    pub arguments: Box<[Argument]>,
    /// The name that the MiniZinc model gave to the constraint.
    pub label: Option<Box<str>>,
    /// The line number, from 1.
    pub line: u64,
}

/// A variable or an array that solutions show.
#[derive(Clone, Debug)]
pub struct Output {
    /// The identifier.
    pub name: String,
    /// The declared value.
    pub value: Argument,
    /// The first and the last index of each dimension. Empty for a scalar.
    pub index_ranges: Vec<(i64, i64)>,
}

impl FlatZincFile {
    /// The type of `argument`, or `None` for an array.
    pub fn get_type(&self, argument: &Argument) -> Option<Type> {
        match argument {
            Argument::Bool(_) => Some(Type::Bool),
            Argument::Int(_) => Some(Type::Int),
            Argument::Set(_) => Some(Type::Set),
            Argument::Variable(index) => Some(self.variables[*index].kind),
            Argument::Array(_) => None,
        }
    }

    /// `argument` in FlatZinc syntax.
    pub fn format_argument(&self, argument: &Argument) -> String {
        match argument {
            Argument::Bool(value) => value.to_string(),
            Argument::Int(value) => value.to_string(),
            Argument::Set(set) => set.to_string(),
            Argument::Variable(index) => self.variables[*index].name.to_string(),
            Argument::Array(elements) => format!("[{}]", self.format_list(elements)),
        }
    }

    /// `call` in FlatZinc syntax, after its label if it has one.
    pub fn format_call(&self, call: &Call) -> String {
        let label = call.label.as_ref().map(|label| format!("{label}: ")).unwrap_or_default();
        format!("{label}{}({})", call.predicate, self.format_list(&call.arguments))
    }

    fn format_list(&self, arguments: &[Argument]) -> String {
        arguments.iter().map(|argument| self.format_argument(argument)).collect::<Vec<_>>().join(", ")
    }
}
