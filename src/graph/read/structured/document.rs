//! The text of a file, with line numbers for its slices and on-demand parsing of its JSON values.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt;

use itertools::Itertools;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::Stop;
use crate::input::{Input, quote_excerpt};
use crate::limits::LimitPoller;

/// The deepest nesting of lists, subgraphs or geometry collections. Real files have fewer than ten levels.
const MAX_NESTING_DEPTH: usize = 64;

pub(super) struct Document<'a> {
    pub text: &'a str,
    pub input: &'a Input,
    /// The last byte offset looked up, and its line. Lookups in file order take linear time in total.
    cursor: Cell<(usize, u64)>,
    poller: RefCell<LimitPoller>,
}

impl<'a> Document<'a> {
    pub(super) fn new(text: &'a str, input: &'a Input) -> Self {
        Self { text, input, cursor: Cell::new((0, 1)), poller: RefCell::new(input.limits.new_poller()) }
    }

    /// Counts one step of work, and checks the limits at intervals.
    pub(super) fn poll(&self) -> Result<(), Stop> {
        self.poller.borrow_mut().tick()
    }

    /// The line number of a byte offset.
    pub(super) fn find_line_at(&self, offset: usize) -> u64 {
        let offset = offset.min(self.text.len());
        let (previous_offset, previous_line) = self.cursor.get();
        let between = &self.text.as_bytes()[offset.min(previous_offset)..offset.max(previous_offset)];
        let line_count = memchr::memchr_iter(b'\n', between).count() as u64;
        let line = if offset < previous_offset { previous_line - line_count } else { previous_line + line_count };
        self.cursor.set((offset, line));
        line
    }

    /// The line on which `slice`, a part of the text, starts.
    pub(super) fn find_line(&self, slice: &str) -> u64 {
        self.find_line_at(slice.as_ptr().addr() - self.text.as_ptr().addr())
    }

    pub(super) fn error_at(&self, slice: &str, cause: impl Into<String>) -> Stop {
        self.input.error_at(self.find_line(slice), cause)
    }

    /// The error that `expected` should have stood at the start of `slice`.
    pub(super) fn error_expected(&self, slice: &str, expected: &str) -> Stop {
        let found = slice.lines().next().map_or("the end of the file".to_owned(), quote_excerpt);
        self.error_at(slice, format!("expected {expected}, not {found}"))
    }

    pub(super) fn check_depth(&self, slice: &str, depth: usize) -> Result<(), Stop> {
        if depth > MAX_NESTING_DEPTH {
            return Err(self.error_at(slice, format!("the nesting exceeds the limit of {MAX_NESTING_DEPTH} levels")));
        }
        Ok(())
    }

    /// Deserializes `slice`, a part of the text.
    pub(super) fn parse_json<T: Deserialize<'a>>(&self, slice: &'a str) -> Result<T, Stop> {
        self.poll()?;
        serde_json::from_str(slice).map_err(|error| {
            let line = self.find_line(slice) + error.line().saturating_sub(1) as u64;
            // The position in the message is relative to the slice.
            let position = format!(" at line {} column {}", error.line(), error.column());
            let message = error.to_string();
            let problem = if error.is_data() { "unexpected JSON value" } else { "invalid JSON" };
            self.input.error_at(line, format!("{problem}: {}", message.strip_suffix(&position).unwrap_or(&message)))
        })
    }

    pub(super) fn parse_array(&self, value: &'a RawValue) -> Result<Vec<&'a RawValue>, Stop> {
        self.parse_json(value.get())
    }

    pub(super) fn parse_object(&self, value: &'a RawValue) -> Result<Object<'a>, Stop> {
        self.parse_json(value.get())
    }

    /// The content of a string, nothing for `null`, and the compact JSON of any other value.
    pub(super) fn parse_text(&self, value: &'a RawValue) -> Result<Cow<'a, str>, Stop> {
        let json = value.get();
        Ok(match json.as_bytes()[0] {
            b'"' if !json.contains('\\') => json[1..json.len() - 1].into(),
            b'"' => self.parse_json::<String>(json)?.into(),
            b'n' => "".into(),
            b'[' | b'{' => self.parse_json::<serde_json::Value>(json)?.to_string().into(),
            _ => json.into(),
        })
    }
}

pub(super) fn is_array(value: &RawValue) -> bool {
    value.get().starts_with('[')
}

pub(super) fn is_object(value: &RawValue) -> bool {
    value.get().starts_with('{')
}

/// The members of a JSON object in file order, including those with a repeated key.
pub(super) struct Object<'a>(pub Vec<(String, &'a RawValue)>);

impl<'a> Object<'a> {
    /// The member `key`, unless it is missing or `null`. Fails if it is repeated.
    pub(super) fn find(&self, key: &str, document: &Document) -> Result<Option<&'a RawValue>, Stop> {
        let values = self.0.iter().filter(|(name, _)| name == key).map(|&(_, value)| value);
        match values.at_most_one() {
            Ok(value) => Ok(value.filter(|value| value.get() != "null")),
            Err(values) => Err(document.error_at(
                values.last().expect("there are at least two values").get(),
                format!("the member {key:?} occurs twice"),
            )),
        }
    }
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        struct ObjectVisitor;

        impl<'a> Visitor<'a> for ObjectVisitor {
            type Value = Object<'a>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'a>>(self, mut access: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| access.next_entry().transpose()).collect::<Result<_, _>>().map(Object)
            }
        }
        deserializer.deserialize_map(ObjectVisitor)
    }
}
