//! The result of a search.

use std::fmt;
use std::time::Duration;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::formula::Rational;
use crate::{Stop, Value};

/// The status of a finished search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A solution exists.
    Sat,
    /// It is proved that no solution exists.
    Unsat,
    /// The solution is proved optimal.
    Optimal,
    /// The count or the list is complete.
    Complete,
    /// A shard finished without deciding the whole instance, or a count reached its limit.
    Partial,
    /// The search stopped early; see [`Outcome::stop_cause`].
    Unknown,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a search stopped without deciding its task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopCause {
    /// The timeout expired.
    Timeout,
    /// The search was canceled.
    Interrupted,
    /// An incomplete engine reached its own limit, such as the number of flips.
    Incomplete,
}

impl From<&Stop> for StopCause {
    fn from(stop: &Stop) -> Self {
        if matches!(stop, Stop::Timeout) { Self::Timeout } else { Self::Interrupted }
    }
}

impl fmt::Display for StopCause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Timeout => "time limit reached",
            Self::Interrupted => "interrupted",
            Self::Incomplete => "gave up",
        })
    }
}

/// The result of a search whose solutions have type `S`.
#[derive(Clone, Debug)]
pub struct Outcome<S> {
    /// The status.
    pub status: Status,
    /// The best solution found, verified.
    pub solution: Option<S>,
    /// Its objective value, if there is an objective.
    pub objective: Option<Value>,
    /// The proven bound: no solution has a better objective value.
    pub bound: Option<Value>,
    /// The solutions counted or listed: a lower bound unless the status is complete.
    pub count: Option<BigUint>,
    /// The sum of the solutions' weights, which replaces `count` for a weighted formula. It is a lower bound unless the
    /// status is complete. If a weight is negative, only a complete count has it.
    pub weighted_count: Option<Rational>,
    /// A description of why no solution exists or why the search stopped, if one is available.
    pub reason: Option<String>,
    /// Why the status is [`Status::Unknown`].
    pub stop_cause: Option<StopCause>,
    /// The name of the engine that produced the result.
    pub engine: &'static str,
    /// The name of the encoding that it searched.
    pub encoding: Option<&'static str>,
    /// That engine's counters.
    pub stats: Vec<(&'static str, u64)>,
    /// The time that it spent generating clauses.
    pub encoding_time: Duration,
}

impl<S> Outcome<S> {
    /// The same outcome with the status [`Status::Unknown`], because of `cause`.
    #[must_use]
    pub fn with_stop_cause(self, cause: StopCause) -> Self {
        Self { status: Status::Unknown, reason: Some(cause.to_string()), stop_cause: Some(cause), ..self }
    }

    /// An outcome with only a status and an engine name.
    pub fn new(status: Status, engine: &'static str) -> Self {
        Self {
            status,
            solution: None,
            objective: None,
            bound: None,
            count: None,
            weighted_count: None,
            reason: None,
            stop_cause: None,
            engine,
            encoding: None,
            stats: Vec::new(),
            encoding_time: Duration::ZERO,
        }
    }
}
