//! Converts a path, standard input or a built-in name to lines, tables and numbers, with located errors.

mod built_in;
mod compression;
mod number;
pub mod options;
mod source;
mod summary;
mod table;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, Mutex};

pub use built_in::BuiltIn;
use itertools::Itertools;
pub(crate) use number::{FixedPoint, NumberColumn, is_number, parse_number};
pub use source::{Source, quote_excerpt};
pub use summary::InputSummary;
pub(crate) use table::{MAX_TITLE_ROWS, Row, Separator, Table, is_comment, normalize_heading};
use xxhash_rust::xxh3::Xxh3;

use crate::limits::Limits;
use crate::limits::lock;
use crate::{Error, Stop};

/// A problem's input. Clones share the warnings and the summary.
#[derive(Clone)]
pub struct Input {
    name: String,
    text: Option<Arc<[u8]>>,
    /// The limits on reading and parsing.
    pub limits: Limits,
    warnings: Arc<Mutex<Vec<String>>>,
    summary: Arc<Mutex<Option<InputSummary>>>,
    digest: Option<Arc<Mutex<Xxh3>>>,
}

impl Input {
    /// A path, `-` for standard input, or a built-in name. A file of that name wins.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: None,
            limits: Limits::default(),
            warnings: Arc::default(),
            summary: Arc::default(),
            digest: None,
        }
    }

    /// A file called `name` whose content is already in memory.
    pub fn with_content(name: impl Into<String>, content: impl AsRef<[u8]>) -> Self {
        Self { text: Some(content.as_ref().into()), ..Self::new(name) }
    }

    /// The same input, read under `limits`.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The same input, which also keeps a [digest](Input::digest) of what is read from it.
    pub fn with_digest(self) -> Self {
        Self { digest: Some(Arc::default()), ..self }
    }

    /// Another file that the same instance needs, under the same limits, warnings and digest.
    pub fn new_companion(&self, path: impl Into<String>) -> Self {
        Self { name: path.into(), text: None, ..self.clone() }
    }

    /// The name as the user gave it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the input is text to be read, rather than a built-in name.
    pub fn is_file(&self) -> bool {
        self.text.is_some() || self.name == "-" || Path::new(&self.name).metadata().is_ok_and(|file| !file.is_dir())
    }

    /// The name read as `NAME[:MAIN][,key=value...]`, unless it is a file or does not start with one of `names`.
    pub fn parse_built_in(&self, names: &[&'static str]) -> Option<BuiltIn<'_>> {
        if self.is_file() { None } else { BuiltIn::parse(self, names) }
    }

    /// The input as a number of `unit`, such as "queens", up to `max`.
    pub fn number(&self, unit: &str, max: usize) -> Result<usize, Stop> {
        match u128::from_str(self.name.trim()) {
            Ok(number) if number <= max as u128 => Ok(number as usize),
            Ok(number) => Err(Stop::limit(format!("{number} {unit} exceed the limit of {max}"))),
            Err(_) => Err(self.error(format!("expected the number of {unit}"))),
        }
    }

    /// Opens the text, decompressing it and converting it from UTF-16 if necessary.
    pub fn open(&self) -> Result<Source, Stop> {
        let to_error = |cause| Error::io(self.display_name(), cause);
        let bytes: Box<dyn Read + Send> = match &self.text {
            Some(text) => Box::new(io::Cursor::new(text.clone())),
            None if self.name == "-" => Box::new(io::stdin()),
            None => Box::new(File::open(&self.name).map_err(to_error)?),
        };
        Ok(Source::new(self.clone(), bytes).map_err(to_error)?)
    }

    /// As [`Input::open`], but a missing file's message also suggests the problem's built-in `names`.
    pub fn open_or_suggest(&self, names: &[&str]) -> Result<Source, Stop> {
        if self.is_file() || self.name.contains(['/', '\\']) {
            return self.open();
        }
        let stem = self.name.split([':', ',']).next().unwrap_or_default();
        Err(self.error(format!(
            "no such file, and {}",
            describe_unknown_name("built-in input", stem, names.iter().copied())
        )))
    }

    /// An error about the input as a whole.
    pub fn error(&self, cause: impl Into<String>) -> Stop {
        self.error_at(0, cause)
    }

    /// An error in line `line`, from 1. Line 0 stands for the whole input.
    pub fn error_at(&self, line: u64, cause: impl Into<String>) -> Stop {
        Error::input(self.display_name(), (line > 0).then_some(line), cause).into()
    }

    /// Records how the file was interpreted, replacing any earlier summary.
    pub fn record_summary(&self, summary: InputSummary) {
        *lock(&self.summary) = Some(summary);
    }

    /// The last summary that was recorded. A built-in name has none.
    pub fn summary(&self) -> Option<InputSummary> {
        lock(&self.summary).clone()
    }

    fn display_name(&self) -> &str {
        if self.name == "-" { "standard input" } else { &self.name }
    }

    /// Records a warning for the user. Duplicates are omitted.
    pub fn warn(&self, warning: impl AsRef<str>) {
        let (warning, mut warnings) = (format!("{}: {}", self.display_name(), warning.as_ref()), lock(&self.warnings));
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// The warnings so far.
    pub fn warnings(&self) -> Vec<String> {
        lock(&self.warnings).clone()
    }

    /// A hash of the lines read so far, or of a built-in name, if [`Input::with_digest`] was called.
    pub fn digest(&self) -> Option<u128> {
        let mut digest = lock(self.digest.as_ref()?).clone();
        if !self.is_file() {
            digest.update(self.name.as_bytes());
        }
        Some(digest.digest128())
    }
}

/// Formats the error that `name` is an unknown `kind`, with the most similar of `known` and the list of all.
pub fn describe_unknown_name<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    /// The Jaro similarity above which a name is suggested. clap uses the same value.
    const MIN_SIMILARITY: f64 = 0.7;
    let known: Vec<&str> = known.into_iter().collect();
    let similarity = |other: &str| strsim::jaro(&name.to_lowercase(), &other.to_lowercase());
    let nearest = known
        .iter()
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
        .filter(|best| similarity(best) > MIN_SIMILARITY);
    let suggestion = nearest.map(|nearest| format!("did you mean {nearest:?}? ")).unwrap_or_default();
    format!("there is no {kind} {name:?}; {suggestion}(choices: {})", known.iter().join(", "))
}
