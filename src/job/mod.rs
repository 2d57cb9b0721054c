//! The description of a search: its task, settings and outcome, and its proof, trace and statistics outputs.

mod context;
mod engine;
mod engine_options;
mod outcome;
mod proof;
mod settings;
mod shard;
mod statistics;
mod trace;

pub use context::EngineContext;
pub use engine::Engine;
pub use engine_options::{Branching, EngineOptions, WalkRule};
pub use outcome::{Outcome, Status, StopCause};
pub use proof::Proof;
pub use settings::{Settings, Task};
pub use shard::Shard;
pub use statistics::{EngineId, Statistics};
pub use trace::{Trace, TraceEvent};
