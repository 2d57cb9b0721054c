//! Errors, and the other reasons for which work ends early.

use std::{fmt, io};

use itertools::Itertools;

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is malformed or ambiguous.
    Input,
    /// The input exceeds a stated limit on size or memory.
    Limit,
    /// A read or a write failed.
    Io(io::ErrorKind),
    /// The combination of problem, task and settings is invalid.
    Usage,
    /// An external solver failed.
    ExternalSolver,
    /// An engine's answer failed verification, or engines disagree.
    VerificationFailed,
}

/// An option that resolves an [`Error`]. Each front end spells the option in its own syntax.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionHint {
    /// The option's name in snake case, such as `graph_format`.
    pub option: &'static str,
    /// The suggested values, such as `edges or matrix`. Empty for a Boolean option.
    pub values: String,
}

/// A failure to report to the user.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    /// The category.
    pub kind: ErrorKind,
    /// The path or built-in name of the input or output concerned.
    pub file: Option<String>,
    /// The line number in `file`, from 1.
    pub line: Option<u64>,
    /// The description, without the location and the hints.
    pub cause: String,
    /// Alternative options that resolve the error.
    pub hints: Vec<OptionHint>,
}

impl Error {
    /// An error without a location or hints.
    pub fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self { kind, file: None, line: None, cause: cause.into(), hints: Vec::new() }
    }

    /// An [`ErrorKind::Input`] error at `line` of `file`.
    pub fn input(file: impl ToString, line: Option<u64>, cause: impl Into<String>) -> Self {
        Self { file: Some(file.to_string()), line, ..Self::new(ErrorKind::Input, cause) }
    }

    /// An [`ErrorKind::Io`] error on `file`.
    pub fn io(file: impl ToString, cause: io::Error) -> Self {
        Self { file: Some(file.to_string()), ..Self::new(ErrorKind::Io(cause.kind()), cause.to_string()) }
    }

    /// An [`ErrorKind::Usage`] error.
    pub fn usage(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, cause)
    }

    /// An [`ErrorKind::ExternalSolver`] error.
    pub fn external_solver(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::ExternalSolver, cause)
    }

    /// An [`ErrorKind::VerificationFailed`] error.
    pub fn verification_failed(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::VerificationFailed, cause)
    }

    /// Adds the hint to set `option` to one of `values`.
    #[must_use]
    pub fn with_hint(mut self, option: &'static str, values: impl Into<String>) -> Self {
        self.hints.push(OptionHint { option, values: values.into() });
        self
    }

    /// Formats the message, with each hint spelled by `format_hint`.
    pub fn format_with(&self, format_hint: impl Fn(&OptionHint) -> String) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let location = self.file.as_ref().map(|file| format!("{file}{line}: ")).unwrap_or_default();
        let separator = if self.hints.is_empty() { "" } else { "; use " };
        format!("{location}{}{separator}{}", self.cause, self.hints.iter().map(format_hint).join(", or "))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.format_with(|OptionHint { option, values }| match values.is_empty() {
            true => format!("the option {option}"),
            false => format!("{option} = {values}"),
        }))
    }
}

impl std::error::Error for Error {}

/// An interruption or a failure of a parser, an encoder or a search.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    /// The timeout expired.
    #[error("time limit reached")]
    Timeout,
    /// The user requested cancellation, by a signal or a cancellation token.
    #[error("interrupted")]
    Interrupted,
    /// Another thread of the same search finished or failed.
    #[error("canceled")]
    Canceled,
    /// The work failed.
    #[error(transparent)]
    Failed(Box<Error>),
}

impl Stop {
    /// An [`ErrorKind::Usage`] failure.
    pub fn usage(cause: impl Into<String>) -> Self {
        Error::usage(cause).into()
    }

    /// An [`ErrorKind::Limit`] failure.
    pub fn limit(cause: impl Into<String>) -> Self {
        Error::new(ErrorKind::Limit, cause).into()
    }

    /// Applies [`Error::with_hint`] to a failure. An interruption is unchanged.
    #[must_use]
    pub fn with_hint(self, option: &'static str, values: impl Into<String>) -> Self {
        match self {
            Self::Failed(error) => error.with_hint(option, values).into(),
            interruption => interruption,
        }
    }

    /// The category of a failure, or `None` for an interruption.
    pub fn error_kind(&self) -> Option<ErrorKind> {
        if let Self::Failed(error) = self { Some(error.kind) } else { None }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}
