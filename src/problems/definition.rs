//! The description of an instance that `inspect` prints.

use itertools::Itertools;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::{Decimal, Graph, Value};

/// An instance as it was read: named JSON fields, from which the text form is derived.
#[derive(Debug, Default)]
pub struct Inspection {
    fields: Vec<(&'static str, Box<RawValue>)>,
}

impl Inspection {
    /// The fields `directed`, `vertices` (names) and `edges` (`[from, to]`) of an unweighted graph.
    pub fn from_graph(graph: &Graph) -> Self {
        let edges = graph.edges().map(|(tail, head)| (graph.name(tail), graph.name(head))).collect_vec();
        Self::from_vertices(graph).with_field("edges", edges)
    }

    /// As [`Inspection::from_graph`], with edges `[from, to, weight]` if `graph` is weighted.
    /// `to_decimal` converts a stored weight to the input's unit.
    pub fn from_weighted_graph(graph: &Graph, to_decimal: impl Fn(Value) -> Decimal) -> Self {
        if !graph.is_weighted() {
            return Self::from_graph(graph);
        }
        let edges = graph.arcs().enumerate().filter(|(_, (tail, head))| graph.is_directed() || tail < head).map(
            |(arc, (tail, head))| (graph.name(tail), graph.name(head), Self::to_number(to_decimal(graph.weight(arc)))),
        );
        Self::from_vertices(graph).with_field("edges", edges.collect_vec())
    }

    fn from_vertices(graph: &Graph) -> Self {
        let names = (0..graph.len()).map(|vertex| graph.name(vertex)).collect_vec();
        Self::default().with_field("directed", graph.is_directed()).with_field("vertices", names)
    }

    /// Appends the field `name`, unless `value` serializes as `null`. The text form prints an array of
    /// scalars on one line, and an array of arrays as one row a line.
    #[must_use]
    pub fn with_field(mut self, name: &'static str, value: impl Serialize) -> Self {
        let value = to_raw_value(&value).expect("an inspection field has only string keys");
        if value.get() != "null" {
            self.fields.push((name, value));
        }
        self
    }

    /// `decimal` as an exact JSON number, for use in a field.
    pub fn to_number(decimal: Decimal) -> Box<RawValue> {
        RawValue::from_string(decimal.to_string()).expect("a decimal is a valid JSON number")
    }

    /// The name and JSON value of each field.
    fn fields(&self) -> impl Iterator<Item = (&'static str, &RawValue)> {
        self.fields.iter().map(|(name, value)| (*name, &**value))
    }

    /// Appends the text form.
    pub fn write_text(&self, text: &mut String) {
        for (name, value) in self.fields() {
            match split_array(value) {
                None => text.push_str(&format!("{name}: {}\n", format_row(value))),
                Some(rows) if rows.iter().any(|row| row.get().starts_with(['[', '{'])) => {
                    text.push_str(&format!("{name} ({}):\n", rows.len()));
                    text.extend(rows.into_iter().map(|row| format!("  {}\n", format_row(row))));
                }
                Some(items) if items.is_empty() => text.push_str(&format!("{name} (0):\n")),
                Some(items) => text.push_str(&format!("{name} ({}): {}\n", items.len(), format_row(value))),
            }
        }
    }
}

impl Serialize for Inspection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields())
    }
}

fn split_array(value: &RawValue) -> Option<Vec<&RawValue>> {
    value.get().starts_with('[').then(|| serde_json::from_str(value.get()).expect("a raw value is valid JSON"))
}

/// The items of `value`, separated by spaces. A string keeps its quotes unless it is a single word.
fn format_row(value: &RawValue) -> String {
    let is_word = |word: &&str| !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || c == '\\');
    let items = split_array(value).unwrap_or_else(|| vec![value]).into_iter().map(RawValue::get);
    items.map(|json| json.strip_circumfix('"', '"').filter(is_word).unwrap_or(json)).join(" ")
}
