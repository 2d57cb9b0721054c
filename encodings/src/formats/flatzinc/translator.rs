//! Translates a parsed file to a constraint model, with one constraint for each constraint item.

use super::{Argument, Call, FlatZincFile, SearchDomains, Type};
use crate::formats::{ParseError, quote_excerpt};
use crate::model::{BoolExpr, BoolVar, ConstraintModel, Domain, IntExpr, IntVar};
use crate::{Error, Sense};

/// The maximum total number of possible elements of all set variables, each of which is a Boolean variable.
pub(super) const MAX_SET_ELEMENTS: u128 = 1 << 22;

/// The model's variables for one FlatZinc variable.
#[derive(Clone, Debug)]
pub enum Binding {
    /// A Boolean variable.
    Bool(BoolVar),
    /// An integer variable.
    Int(IntVar),
    /// Each possible element of a set, in increasing order, with its membership variable.
    Set(Vec<(i64, BoolVar)>),
}

impl Binding {
    fn list_variables(&self) -> Vec<IntVar> {
        match self {
            Self::Bool(variable) => vec![variable.into()],
            Self::Int(variable) => vec![*variable],
            Self::Set(elements) => elements.iter().map(|(_, variable)| variable.into()).collect(),
        }
    }
}

/// Returns the model of `file`, projected on its outputs, and the binding of each variable.
/// It calls `should_stop` before each item, and returns `None` once that is true.
pub fn translate_flatzinc(
    file: &FlatZincFile,
    domains: &SearchDomains,
    mut should_stop: impl FnMut() -> bool,
) -> Result<Option<(ConstraintModel, Vec<Binding>)>, ParseError> {
    let to_file_error = |error: Error| ParseError { line: None, cause: error.cause };
    let mut model = ConstraintModel::new();
    let set_variables = file.variables.iter().filter(|variable| variable.kind == Type::Set);
    if set_variables.map(|variable| variable.domain.len()).sum::<u128>() > MAX_SET_ELEMENTS {
        let cause = format!("the set variables exceed the limit of {MAX_SET_ELEMENTS} possible elements in total");
        return Err(ParseError { line: None, cause });
    }
    let mut bindings = Vec::with_capacity(file.variables.len());
    for (index, variable) in file.variables.iter().enumerate() {
        if should_stop() {
            return Ok(None);
        }
        let name = &*variable.name;
        bindings.push(match variable.kind {
            Type::Bool => Binding::Bool(model.new_bool(name)),
            Type::Int => Binding::Int(model.new_int_in(name, domains.restrict_domain(index, &variable.domain))),
            Type::Set => {
                let declare = |element| (element as i64, model.new_bool(&format!("{name}{{{element}}}")));
                Binding::Set(variable.domain.values().map(declare).collect())
            }
        });
    }
    let translator = Translator { file, bindings: &bindings };
    for call in &file.constraints {
        if should_stop() {
            return Ok(None);
        }
        let result =
            translator.translate_call(call).and_then(|constraint| model.add(constraint).map_err(|error| error.cause));
        let locate =
            |cause| ParseError { line: Some(call.line), cause: format!("constraint {}: {cause}", call.predicate) };
        result.map_err(locate)?;
    }
    if let Some((sense, operand)) = &file.objective {
        let objective = translator.to_int(operand).map_err(|cause| ParseError { line: None, cause })?;
        let result = if *sense == Sense::Minimize { model.minimize(objective) } else { model.maximize(objective) };
        result.map_err(to_file_error)?;
    }
    let list_variables = |index: usize| bindings[index].list_variables();
    let outputs = file.outputs.iter().flat_map(|output| output.value.iter_variables());
    model.project(outputs.flat_map(list_variables)).map_err(to_file_error)?;
    model
        .set_decision_variables(file.search_variables.iter().copied().flat_map(list_variables))
        .map_err(to_file_error)?;
    Ok(Some((model, bindings)))
}

/// Converts arguments to expressions. An error is the description of an invalid argument.
pub(super) struct Translator<'a> {
    pub file: &'a FlatZincFile,
    pub bindings: &'a [Binding],
}

/// The expression of a call, or `None` if the predicate or its number of arguments is unknown.
pub(super) type Translation = Result<Option<BoolExpr>, String>;

impl Translator<'_> {
    /// Translates any predicate, its reification `_reif`, or its half reification `_imp`.
    fn translate_call(&self, Call { predicate, arguments, .. }: &Call) -> Result<BoolExpr, String> {
        let is_gate = matches!(
            (&**predicate, arguments.len()),
            ("bool_and" | "bool_or" | "bool_xor", 3) | ("array_bool_and" | "array_bool_or", 2)
        );
        let reified = predicate.strip_suffix("_reif").or(is_gate.then_some(predicate));
        let translation = match (reified.or(predicate.strip_suffix("_imp")), &**arguments) {
            (Some(base), [operands @ .., control]) => {
                let control = self.to_bool(control)?;
                let reify =
                    |condition| if reified.is_some() { control.iff(condition) } else { control.implies(condition) };
                self.translate_predicate(base, operands)?.map(reify)
            }
            _ => self.translate_predicate(predicate, arguments)?,
        };
        translation.ok_or_else(|| match predicate.contains("float") {
            true => "the type float is unsupported".to_owned(),
            false => format!(
                "no such predicate with {} arguments; compile the model for the solver reductio",
                arguments.len()
            ),
        })
    }

    fn translate_predicate(&self, predicate: &str, arguments: &[Argument]) -> Translation {
        match predicate.strip_prefix("reductio_") {
            Some(global) => self.translate_global(global, arguments),
            None if predicate.contains("set_") => self.translate_set_builtin(predicate, arguments),
            None => self.translate_builtin(predicate, arguments),
        }
    }

    pub(super) fn format_type_error(&self, expected: &str, argument: &Argument) -> String {
        format!("expected {expected}, found {}", quote_excerpt(&self.file.format_argument(argument)))
    }

    pub(super) fn to_bool(&self, argument: &Argument) -> Result<BoolExpr, String> {
        match *argument {
            Argument::Bool(value) => Ok(value.into()),
            Argument::Variable(index) if let Binding::Bool(variable) = self.bindings[index] => Ok(variable.into()),
            _ => Err(self.format_type_error("a Boolean", argument)),
        }
    }

    /// A Boolean is accepted as 0 or 1.
    pub(super) fn to_int(&self, argument: &Argument) -> Result<IntExpr, String> {
        match *argument {
            Argument::Int(value) => Ok(value.into()),
            Argument::Variable(index) if let Binding::Int(variable) = self.bindings[index] => Ok(variable.into()),
            _ => self.to_bool(argument).map(Into::into).map_err(|_| self.format_type_error("an integer", argument)),
        }
    }

    pub(super) fn to_constant(&self, argument: &Argument) -> Result<i64, String> {
        match *argument {
            Argument::Int(value) => Ok(value),
            Argument::Bool(value) => Ok(value.into()),
            _ => Err(self.format_type_error("an integer constant", argument)),
        }
    }

    pub(super) fn to_constant_set(&self, argument: &Argument) -> Result<Domain, String> {
        let Argument::Set(set) = argument else { return Err(self.format_type_error("a set constant", argument)) };
        Ok(Domain::clone(set))
    }

    pub(super) fn to_array<T>(
        &self,
        argument: &Argument,
        convert: impl Fn(&Self, &Argument) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let Argument::Array(items) = argument else { return Err(self.format_type_error("an array", argument)) };
        items.iter().map(|item| convert(self, item)).collect()
    }

    pub(super) fn to_ints(&self, argument: &Argument) -> Result<Vec<IntExpr>, String> {
        self.to_array(argument, Self::to_int)
    }
}

/// Pairs the items of two array arguments, which must have equal lengths.
pub(super) fn zip_arrays<A, B>(left: Vec<A>, right: Vec<B>) -> Result<impl Iterator<Item = (A, B)>, String> {
    if left.len() != right.len() {
        return Err(format!("the arrays have different lengths, {} and {}", left.len(), right.len()));
    }
    Ok(left.into_iter().zip(right))
}
