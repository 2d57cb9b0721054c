//! How a search ended.

use crate::Stop;

/// The status of a search that was neither interrupted nor failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum SearchStatus {
    /// A proof that every solution within the objective cutoff was reported. It yields `unsat`, `optimal` or `complete`.
    Exhausted,
    /// The reported solutions, bounds or counts decide the task. Only the context's `report_*` methods create it.
    Solved,
    /// No claim. Another strategy may continue.
    Incomplete,
}

/// The result of a strategy. Errors, timeouts and cancellation are in `Err`.
pub(crate) type SearchResult = Result<SearchStatus, Stop>;

impl SearchStatus {
    /// Whether the status is `Exhausted` or `Solved`.
    pub fn is_decided(self) -> bool {
        self != Self::Incomplete
    }

    /// `Solved` if `self` is, else `Exhausted`: the status after reporting the last solution of a complete search.
    pub fn or_exhausted(self) -> Self {
        if self == Self::Solved { self } else { Self::Exhausted }
    }
}

/// Returns a [`SearchResult`] from the enclosing function unless it is `Ok(Incomplete)`.
macro_rules! return_if_decided {
    ($result:expr) => {
        match $result? {
            $crate::portfolio::SearchStatus::Incomplete => {}
            status => return Ok(status),
        }
    };
}

/// Returns the [`SearchResult`] of a subtree or partition from the enclosing function unless it is `Ok(Exhausted)`.
macro_rules! return_unless_exhausted {
    ($result:expr) => {
        match $result? {
            $crate::portfolio::SearchStatus::Exhausted => {}
            status => return Ok(status),
        }
    };
}

pub(crate) use {return_if_decided, return_unless_exhausted};
