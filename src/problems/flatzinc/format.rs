//! The values of the output variables, as JSON and in the output format of a FlatZinc solver.

use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;
use reductio_encodings::formats::flatzinc::{Argument, Binding, Output, Type, parse_assignments};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::FlatZincSource;
use crate::input::quote_excerpt;
use crate::problems::file_model::{FileModel, complete_assignment};
use crate::problems::model::{Assignment, Domain, IntVar};
use crate::report::SolutionFormat;

impl<const IS_COMPILED: bool> FileModel<FlatZincSource<IS_COMPILED>> {
    /// The value of a scalar in `solution`. A set is the sorted array of its elements.
    fn evaluate_scalar(&self, argument: &Argument, solution: &Assignment) -> Json {
        match argument {
            Argument::Bool(value) => (*value).into(),
            Argument::Int(value) => (*value).into(),
            Argument::Set(set) => set.values().map(|value| value as i64).collect(),
            Argument::Variable(index) => match &self.presentation.bindings[*index] {
                Binding::Bool(variable) => solution[*variable].into(),
                Binding::Int(variable) => solution[*variable].into(),
                Binding::Set(elements) => {
                    elements.iter().filter(|(_, is_member)| solution[*is_member]).map(|(value, _)| *value).collect()
                }
            },
            Argument::Array(_) => unreachable!("an array contains only scalars"),
        }
    }

    /// `items` as nested arrays, one level for each of `index_ranges`.
    fn evaluate_array(&self, items: &[Argument], index_ranges: &[(i64, i64)], solution: &Assignment) -> Json {
        let [(first, last), inner_ranges @ ..] = index_ranges else { return self.evaluate_scalar(&items[0], solution) };
        let row_length = items.len().checked_div((last - first + 1) as usize).unwrap_or(0);
        items.chunks(row_length.max(1)).map(|row| self.evaluate_array(row, inner_ranges, solution)).collect()
    }

    fn write_assignments(&self, solution: &Assignment, separator: char, text: &mut String) {
        let format_scalar = |argument| match self.evaluate_scalar(argument, solution) {
            Json::Array(elements) => format!("{{{}}}", elements.iter().format(", ")),
            value => value.to_string(),
        };
        for (index, Output { name, value, index_ranges }) in self.presentation.file.outputs.iter().enumerate() {
            text.extend((index > 0).then_some(separator));
            let items = value.as_slice().iter().map(format_scalar).format(", ");
            let ranges =
                index_ranges.iter().format_with("", |(first, last), write| write(&format_args!("{first}..{last}, ")));
            match index_ranges.len() {
                0 => write!(text, "{name} = {items};"),
                dimension_count => write!(text, "{name} = array{dimension_count}d({ranges}[{items}]);"),
            }
            .expect("writing to a string cannot fail");
        }
    }

    /// Appends to `fixed` the values that make `declared` equal to the constant `given`. Returns whether any do.
    fn match_scalar(&self, declared: &Argument, given: &Argument, fixed: &mut Vec<(IntVar, i64)>) -> bool {
        let Argument::Variable(index) = *declared else { return declared == given };
        match (&self.presentation.bindings[index], given) {
            (Binding::Bool(variable), Argument::Bool(value)) => fixed.push((variable.into(), (*value).into())),
            (Binding::Int(variable), Argument::Int(value)) => fixed.push((*variable, *value)),
            (Binding::Set(elements), Argument::Set(set)) => {
                fixed.extend(
                    elements.iter().map(|(value, is_member)| (is_member.into(), set.contains((*value).into()).into())),
                );
                return set.subtract(&self.presentation.file.variables[index].domain).is_empty();
            }
            _ => return false,
        }
        true
    }

    /// The best solution whose outputs have the `values` that `list_scalars` converts.
    fn build_solution<T>(
        &self,
        mut values: FxHashMap<&str, T>,
        list_scalars: impl Fn(&Output, T) -> Option<Vec<Argument>>,
    ) -> Result<Assignment, String> {
        let mut fixed = Vec::new();
        for output @ Output { name, value: declared, .. } in &self.presentation.file.outputs {
            let given = values.remove(name.as_str()).ok_or_else(|| format!("{name} has no value"))?;
            let given = list_scalars(output, given).filter(|given| given.len() == declared.as_slice().len());
            let given = given.ok_or_else(|| format!("the value of {name} has the wrong type or length"))?;
            if !declared
                .as_slice()
                .iter()
                .zip(&given)
                .all(|(declared, given)| self.match_scalar(declared, given, &mut fixed))
            {
                return Err(format!("the value of {name} is outside its domain"));
            }
        }
        match values.keys().min() {
            Some(name) => Err(format!("{} is not an output variable", quote_excerpt(name))),
            None => complete_assignment(self, fixed, &self.presentation.limits),
        }
    }
}

/// The constant that `json` denotes, if it has the type `kind`.
fn parse_scalar(json: &Json, kind: Option<Type>) -> Option<Argument> {
    Some(match kind? {
        Type::Bool => Argument::Bool(json.as_bool()?),
        Type::Int => Argument::Int(json.as_i64()?),
        Type::Set => Argument::Set(Arc::new(json.as_array()?.iter().map(Json::as_i64).collect::<Option<Domain>>()?)),
    })
}

impl<const IS_COMPILED: bool> SolutionFormat for FileModel<FlatZincSource<IS_COMPILED>> {
    fn to_json(&self, solution: &Assignment) -> Json {
        let evaluate = |output: &Output| self.evaluate_array(output.value.as_slice(), &output.index_ranges, solution);
        self.presentation.file.outputs.iter().map(|output| (output.name.clone(), evaluate(output))).collect()
    }

    fn parse_json(&self, json: &Json) -> Result<Assignment, String> {
        let fields = json.as_object().ok_or("expected an object from output variables to values")?;
        self.build_solution(fields.iter().map(|(name, value)| (name.as_str(), value)).collect(), |output, json| {
            let mut items = vec![json];
            for _ in &output.index_ranges {
                let rows: Vec<&Vec<Json>> = items.into_iter().map(Json::as_array).collect::<Option<_>>()?;
                items = rows.iter().map(|row| row.len()).all_equal().then(|| rows.into_iter().flatten().collect())?;
            }
            let kind = output.value.as_slice().first().and_then(|first| self.presentation.file.get_type(first));
            items.into_iter().map(|item| parse_scalar(item, kind)).collect()
        })
    }

    fn write_line(&self, solution: &Assignment, text: &mut String) {
        self.write_assignments(solution, ' ', text);
    }

    fn write_text(&self, solution: &Assignment, text: &mut String) {
        self.write_assignments(solution, '\n', text);
    }

    /// Of several solutions that the line `----------` separates, it reads the last, which is the best.
    fn parse_text(&self, text: &str) -> Result<Assignment, String> {
        let last = text.rsplit("----------").nth(1).unwrap_or(text);
        let assignments = parse_assignments(last).map_err(|error| error.cause)?;
        if let Some(name) = assignments.iter().map(|(name, _)| name).duplicates().next() {
            return Err(format!("{} has two values", quote_excerpt(name)));
        }
        self.build_solution(assignments.into_iter().collect(), |_, value| Some(value.as_slice().to_vec()))
    }
}
