//! A model as signed literals.

use reductio_encodings::problems::cnf::format_clause;
use serde_json::Value as Json;

use super::Formula;
use crate::formula::{Atom, Cnf, Lit, Model, SolverOutput, Var};
use crate::report::SolutionFormat;
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::solution_format::{from_json, push_numbers};

/// A `v` line ends once it is this long, so that it fits a terminal.
const MAX_LINE_LENGTH: usize = 68;

/// Appends the model as the `v` lines of the SAT Competition, without a final line end.
pub fn push_value_lines(model: &Model, text: &mut String) {
    let (mut digits, mut line_start) = (itoa::Buffer::new(), text.len());
    text.push('v');
    for number in model.true_literals().map(Lit::to_dimacs).chain([0]) {
        if text.len() - line_start > MAX_LINE_LENGTH {
            text.push_str("\nv");
            line_start = text.len();
        }
        text.extend([" ", digits.format(number)]);
    }
}

fn build_model(formula: &Formula, numbers: &[i64]) -> Result<Model, String> {
    let mut values = vec![None; formula.cnf.variable_count()];
    for &number in numbers {
        let index = (number.unsigned_abs() as usize).wrapping_sub(1);
        let value =
            values.get_mut(index).ok_or_else(|| format!("the formula has no variable {}", number.unsigned_abs()))?;
        if value.replace(number > 0) == Some(number < 0) {
            return Err(format!("variable {} is both true and false", index + 1));
        }
    }
    let assigned = values
        .into_iter()
        .zip(1..)
        .map(|(value, number): (_, u32)| value.ok_or_else(|| format!("variable {number} has no value")));
    assigned.collect::<Result<_, _>>().map(Model)
}

impl SolutionFormat for Formula {
    fn to_json(&self, model: &Model) -> Json {
        model.true_literals().map(Lit::to_dimacs).collect()
    }

    fn parse_json(&self, json: &Json) -> Result<Model, String> {
        build_model(self, &from_json::<Vec<i64>>(json)?)
    }

    fn write_line(&self, model: &Model, text: &mut String) {
        push_numbers(text, model.true_literals().map(Lit::to_dimacs));
    }

    fn write_text(&self, model: &Model, text: &mut String) {
        push_value_lines(model, text);
        let true_names = self.names.iter().filter(|(var, _)| model.is_true(var.lit(true)));
        true_names.for_each(|(_, name)| text.extend(["\nc true: ", name]));
    }

    fn parse_text(&self, text: &str) -> Result<Model, String> {
        match SolverOutput::parse(text, self.cnf.variable_count()) {
            Ok(SolverOutput::Model(model)) => Ok(model),
            _ if self.cnf.variable_count() == 0 && text.trim().is_empty() => Ok(Model::default()),
            Ok(_) => Err("the text has no model".to_owned()),
            Err(error) => Err(error.cause),
        }
    }

    fn get_clauses(&self) -> Option<&Cnf> {
        self.xors.is_empty().then_some(&self.cnf)
    }

    fn get_literal(&self, atom: Atom) -> Option<Lit> {
        [true, false]
            .map(|value| Var::new(atom.indices[0]).lit(value))
            .into_iter()
            .find(|&lit| Self::get_atom(lit) == atom)
    }

    fn diagnose(&self, _: &SolutionSource, model: Option<&Model>, diagnosis: &mut Diagnosis) {
        let Some(model) = model else { return };
        for (clause, number) in self.cnf.clauses().zip(1u64..).filter(|(clause, _)| !model.satisfies(clause)) {
            diagnosis.add_violation(None, format!("clause {number} ({}) is false", format_clause(clause)));
        }
        for (xor, number) in self.xors.clauses().zip(1u64..) {
            if xor.iter().filter(|&&lit| model.is_true(lit)).count() % 2 == 0 {
                diagnosis.add_violation(None, format!("XOR constraint {number} ({}) is false", format_clause(xor)));
            }
        }
    }
}
