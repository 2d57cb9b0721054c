//! Results as text, JSON and pictures.

pub mod diagnosis;
pub mod drawing;
pub mod figure;
pub mod merge;
pub mod plot;
mod record;
mod search_state;
pub mod solution_format;
pub mod trace;

pub use record::{ExactNumber, Record, Seconds, ShardMetadata, is_summary};
pub use search_state::{AtomRole, SearchState};
pub use solution_format::SolutionFormat;
