//! Exit codes and error messages.

use std::io;

use super::declared::format_flag_name;
use super::{output, output_file};
use crate::{Error, ErrorKind, OptionHint, Status, Stop};

/// The exit status of the process. For several results, the greatest status applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ExitStatus {
    Success,
    Unknown,
    Failure,
    Usage,
    VerificationFailed,
    /// The SAT Competition's code 10.
    Satisfiable,
    /// The SAT Competition's code 20.
    Unsatisfiable,
}

impl From<Status> for ExitStatus {
    fn from(status: Status) -> Self {
        if status == Status::Unknown { Self::Unknown } else { Self::Success }
    }
}

impl ExitStatus {
    pub(super) fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failure => 1,
            Self::Usage => 2,
            Self::Unknown => 3,
            Self::VerificationFailed => 4,
            Self::Satisfiable => 10,
            Self::Unsatisfiable => 20,
        }
    }

    /// Flushes standard output, prints any error, and returns the status for `result`.
    pub(super) fn finish_run(result: anyhow::Result<Self>) -> Self {
        let flush_result = output::flush();
        let error = match result.and_then(|status| Ok(flush_result.map(|()| status)?)) {
            Ok(status) => return status,
            Err(error) => error,
        };
        if let Some(usage_error) = error.downcast_ref::<clap::Error>() {
            output::print_diagnostic(usage_error.to_string().trim_end());
            return Self::Usage;
        }
        let library_error: Option<&Error> = match error.downcast_ref() {
            Some(Stop::Failed(error)) => Some(error),
            Some(stop) => {
                output::print_diagnostic(&format!("stopped: {stop}"));
                return Self::Unknown;
            }
            None => error.downcast_ref(),
        };
        let status = match library_error.map(|error| error.kind) {
            // The consumer closed the pipe, as `head` does.
            Some(ErrorKind::Io(io::ErrorKind::BrokenPipe)) => return Self::Success,
            Some(ErrorKind::Usage) => Self::Usage,
            Some(ErrorKind::VerificationFailed) => Self::VerificationFailed,
            _ => Self::Failure,
        };
        let message = library_error.map_or_else(|| format!("{error:#}"), |error| error.format_with(format_hint));
        output::print_diagnostic(&format!("error: {message}"));
        status
    }

    /// As [`ExitStatus::finish_run`], then exits without waiting for other threads.
    pub(super) fn exit_immediately(result: anyhow::Result<Self>) -> ! {
        output_file::remove_temporary_files();
        std::process::exit(Self::finish_run(result).code().into())
    }
}

fn format_hint(hint: &OptionHint) -> String {
    format!("--{} {}", format_flag_name(hint.option), hint.values).trim_end().to_owned()
}
