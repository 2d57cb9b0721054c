//! The state that search strategies share, and the ways to run several of them.
//!
//! A *strategy* is a function from a [`SearchContext`] to a [`SearchResult`]. It reports solutions, counts and bounds
//! to the context, which verifies them and stores them in the [`Incumbent`]. Each `report_*` method returns
//! [`SearchStatus::Solved`] once the task is decided and [`SearchStatus::Incomplete`] until then, so a strategy
//! wraps the call in [`return_if_decided!`], or returns its result. Only an explicit [`SearchStatus::Exhausted`]
//! claims that the search space holds no further solution.
//!
//! | Method of the context | Runs |
//! | --- | --- |
//! | [`run_portfolio`](SearchContext::run_portfolio) | Several strategies concurrently, on any number of threads |
//! | [`run_sequentially`](SearchContext::run_sequentially) | Each strategy after the previous one is incomplete |
//! | [`run_partitioned`](SearchContext::run_partitioned) | Disjoint partitions, across threads and shards |
//! | [`solve_subproblem`](SearchContext::solve_subproblem) | A strategy on another instance or task |

mod composition;
mod context;
mod incumbent;
mod partition;
mod scheduler;
mod status;

pub(crate) use composition::StrategyFn;
pub(crate) use context::SolutionSink;
pub(crate) use context::{CutoffCache, SearchContext};
pub(crate) use incumbent::Incumbent;
pub(crate) use partition::WorkQueue;
pub(crate) use scheduler::Strategy;
pub(crate) use status::{SearchResult, SearchStatus};
pub(crate) use status::{return_if_decided, return_unless_exhausted};
