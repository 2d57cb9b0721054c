//! Describes how a file was interpreted.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// The format, selected columns and sizes of a parsed file: the JSON field `input`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InputSummary {
    /// The format's name, such as `edges` or `tsplib`.
    pub format: String,
    /// The columns used, in the order of the option `columns`: each a heading, or a number from 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// Named sizes and other properties, such as `vertices` and `edges`.
    #[serde(flatten)]
    pub properties: serde_json::Map<String, Json>,
}

impl InputSummary {
    /// A summary without columns or sizes.
    pub fn new(format: impl Into<String>) -> Self {
        Self { format: format.into(), columns: Vec::new(), properties: serde_json::Map::new() }
    }

    /// Sets the columns used.
    #[must_use]
    pub fn with_columns(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Adds a size. `name` is a plural noun in snake case.
    #[must_use]
    pub fn with_size(self, name: &str, size: usize) -> Self {
        self.with_property(name, size)
    }

    /// Adds any other property of the interpretation, such as a metric or a tolerance.
    #[must_use]
    pub fn with_property(mut self, name: &str, value: impl Into<Json>) -> Self {
        self.properties.insert(name.to_owned(), value.into());
        self
    }
}

impl fmt::Display for InputSummary {
    /// Formats one line, such as `edges; columns: from, to; vertices: 3; edges: 2`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.format)?;
        if !self.columns.is_empty() {
            write!(
                f,
                "; columns: {}",
                self.columns.iter().map(|column| column.split_whitespace().join(" ")).join(", ")
            )?;
        }
        self.properties.iter().try_for_each(|(name, value)| match value {
            Json::String(text) => write!(f, "; {}: {text}", name.replace('_', " ")),
            _ => write!(f, "; {}: {value}", name.replace('_', " ")),
        })
    }
}
