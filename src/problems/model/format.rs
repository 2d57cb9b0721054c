//! A solution as a JSON object from each declared name to its value or array. The text forms are that JSON too.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde_json::{Map, Value as Json};

use super::{Assignment, ConstraintModel};
use crate::input::quote_excerpt;
use crate::report::SolutionFormat;

/// The name of each declaration. A repeated name gets the suffix `#` and the index of its declaration.
fn list_keys(model: &ConstraintModel) -> Vec<String> {
    let (mut used, mut keys) = (FxHashSet::default(), Vec::new());
    for (index, declaration) in model.declarations().iter().enumerate() {
        let mut key = declaration.name.to_string();
        while !used.insert(key.clone()) {
            key = format!("{key}#{index}");
        }
        keys.push(key);
    }
    keys
}

impl SolutionFormat for ConstraintModel {
    fn to_json(&self, solution: &Assignment) -> Json {
        let to_json = |index: usize| match solution.values()[index] {
            value if self.is_boolean(self.get_variable(index)) => Json::from(value == 1),
            value => Json::from(value),
        };
        let values = self.declarations().iter().map(|declaration| match declaration.is_array {
            true => declaration.indices.clone().map(to_json).collect(),
            false => to_json(declaration.indices.start),
        });
        Json::Object(list_keys(self).into_iter().zip(values).collect())
    }

    fn parse_json(&self, json: &Json) -> Result<Assignment, String> {
        let mut fields: Map<String, Json> = json.as_object().ok_or("expected an object of variable values")?.clone();
        let mut values = Vec::new();
        for (key, declaration) in list_keys(self).into_iter().zip(self.declarations()) {
            let field = fields.swap_remove(&key).ok_or_else(|| format!("{} has no value", quote_excerpt(&key)))?;
            let items = if declaration.is_array {
                field.as_array().map(Vec::as_slice)
            } else {
                Some(std::slice::from_ref(&field))
            };
            let parse_value = |item: &Json| item.as_i64().or(item.as_bool().map(i64::from));
            let items = items.and_then(|items| items.iter().map(parse_value).collect::<Option<Vec<i64>>>());
            let expected = declaration.indices.len();
            let items = items.filter(|items| items.len() == expected);
            values
                .extend(items.ok_or_else(|| {
                    format!("{}: expected {expected} integer or Boolean values", quote_excerpt(&key))
                })?);
        }
        match fields.keys().next() {
            Some(key) => Err(format!("unknown variable {}", quote_excerpt(key))),
            None => Ok(self.new_assignment(values)),
        }
    }

    fn write_line(&self, solution: &Assignment, text: &mut String) {
        text.push_str(&self.to_json(solution).to_string());
    }

    /// One field of the JSON object on each line.
    fn write_text(&self, solution: &Assignment, text: &mut String) {
        let json = self.to_json(solution);
        let fields = json.as_object().into_iter().flatten();
        text.push_str(&fields.map(|(key, value)| format!("{}: {value}", Json::from(key.as_str()))).join("\n"));
    }

    fn parse_text(&self, text: &str) -> Result<Assignment, String> {
        let object = match text.trim_start().starts_with('{') {
            true => text.to_owned(),
            false => format!("{{{}}}", text.lines().filter(|line| !line.trim().is_empty()).join(",\n")),
        };
        self.parse_json(&serde_json::from_str(&object).map_err(|error| error.to_string())?)
    }
}
