//! One run of one solver on one instance: the result record of its search, and the campaign's own fields.

use std::time::Duration;

use itertools::Itertools;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize, Serializer, ser};
use serde_json::{Map, Value as Json};

use crate::Status;
use crate::report::{ExactNumber, Record, Seconds};

/// The statistics that have a column in CSV and in tables, in column order.
pub(super) const STATISTIC_COLUMNS: [&str; 6] = ["variables", "clauses", "decisions", "conflicts", "flips", "nodes"];

/// Why a run produced no search result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Abort {
    /// It was not started, because the solver timed out on a smaller size.
    Skipped,
    /// Its process overran the timeout and was killed.
    Killed,
    /// The solver does not support the task.
    Refused,
    /// It crashed, or its input was invalid or exceeded a limit.
    Failed,
    /// Its result failed verification.
    Wrong,
}

impl Abort {
    /// The value of the field `status`.
    pub(super) fn status_name(self) -> &'static str {
        match self {
            Self::Skipped | Self::Refused => "skipped",
            Self::Killed => "unknown",
            Self::Failed | Self::Wrong => "error",
        }
    }

    /// Whether it is reported in the field `failure`.
    pub(super) fn is_failure(self) -> bool {
        !matches!(self, Self::Skipped | Self::Killed)
    }
}

/// With the problem and the instance, this identifies a run within a campaign.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunKey {
    /// The solver's name.
    pub solver: String,
    /// The engine's seed.
    pub seed: u64,
    /// The repetition, from 1.
    pub repeat: u32,
    /// The verb, timeout and options that all runs of the campaign share.
    pub setup: String,
}

/// The outcome of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    /// The result, without its solution. After an abort, its status is `unknown` and it has only a reason.
    pub result: Record,
    /// Set if the run produced no search result.
    pub abort: Option<Abort>,
    /// The peak resident memory, if the run had its own process.
    pub peak_bytes: Option<u64>,
}

/// A run with its outcome: one line of JSON, or one row of CSV.
#[derive(Clone, Debug, PartialEq)]
pub struct RunRecord {
    /// The run.
    pub key: RunKey,
    /// Its outcome.
    pub measurement: Measurement,
}

impl Serialize for RunRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a, R> {
            #[serde(flatten)]
            result: R,
            #[serde(flatten)]
            key: &'a RunKey,
            #[serde(skip_serializing_if = "Option::is_none")]
            peak_bytes: Option<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            failure: Option<Abort>,
        }

        let (key, &Measurement { ref result, abort, peak_bytes }) = (&self.key, &self.measurement);
        let failure = abort.filter(|abort| abort.is_failure());
        let Some(abort) = abort else { return Fields { result, key, peak_bytes, failure }.serialize(serializer) };
        let mut result: Map<String, Json> =
            serde_json::to_value(result).and_then(serde_json::from_value).map_err(ser::Error::custom)?;
        result.insert("status".to_owned(), abort.status_name().into());
        result.shift_remove("seconds");
        Fields { result, key, peak_bytes, failure }.serialize(serializer)
    }
}

impl From<Record> for Measurement {
    fn from(result: Record) -> Self {
        Self { result, abort: None, peak_bytes: None }
    }
}

impl Measurement {
    /// Parses a result record, with the campaign's fields `peak_bytes` and `failure` if it has them.
    pub fn parse_json(line: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct RunFields {
            status: String,
            seconds: Option<IgnoredAny>,
            failure: Option<Abort>,
            peak_bytes: Option<u64>,
        }

        let RunFields { status, seconds, failure, peak_bytes } = serde_json::from_str(line)?;
        let implied_abort = [Abort::Skipped, Abort::Killed].into_iter().find(|abort| abort.status_name() == status);
        let abort = failure.or(implied_abort.filter(|_| seconds.is_none()));
        if abort.is_none() {
            return Ok(Self { result: serde_json::from_str(line)?, abort, peak_bytes });
        }
        let mut result: Map<String, Json> = serde_json::from_str(line)?;
        result.insert("status".to_owned(), serde_json::to_value(Status::Unknown)?);
        result.insert("seconds".to_owned(), serde_json::to_value(Seconds::default())?);
        Ok(Self { result: serde_json::from_value(result.into())?, abort, peak_bytes })
    }

    /// Whether the run completed its task.
    pub fn is_solved(&self) -> bool {
        self.result.status != Status::Unknown
    }

    /// Whether the instance has a solution, if the run has shown that.
    pub(super) fn has_solutions(&self) -> Option<bool> {
        let Record { status, count, objective, .. } = &self.result;
        match status {
            _ if count.as_ref().is_some_and(|count| count != "0") || objective.is_some() => Some(true),
            Status::Sat => Some(true),
            Status::Unsat | Status::Complete => Some(false),
            _ => None,
        }
    }

    /// What the run claims, as text that is equal for equal claims.
    pub(super) fn format_claim(&self) -> String {
        let Record { status, sense, objective, bound, count, .. } = &self.result;
        let format_value =
            |label, value: &Option<ExactNumber>| Some(format!("{label} {}", value.filter(|_| sense.is_some())?.0));
        let format_count = |label| count.as_ref().map(|count| format!("{label} {count}"));
        let parts = match status {
            Status::Sat | Status::Unsat => vec![Some(status.to_string())],
            Status::Optimal | Status::Complete => vec![format_value("optimum", objective), format_count("count")],
            _ => vec![format_value("best", objective), format_value("bound", bound), format_count("count at least")],
        };
        parts.into_iter().flatten().join(", ")
    }

    /// The total time in seconds, or infinity if the run is unsolved.
    pub(super) fn solve_time(&self) -> f64 {
        if self.is_solved() { self.result.seconds.total } else { f64::INFINITY }
    }

    /// Whether the run was unsolved after `timeout`, as opposed to failing or giving up earlier.
    /// This uses only fields that every stored record has, in CSV too.
    pub(super) fn is_timeout(&self, timeout: Duration) -> bool {
        match self.abort {
            Some(abort) => abort == Abort::Killed,
            None => !self.is_solved() && self.result.seconds.total >= timeout.as_secs_f64(),
        }
    }

    /// Whether the field `status` is `name` because of an abort.
    pub(super) fn has_abort_status(&self, name: &str) -> bool {
        self.abort.is_some_and(|abort| abort.status_name() == name)
    }
}
