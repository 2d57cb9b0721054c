//! Benchmarks several solvers on the same instances, cross-checks their results, and ranks them.
//!
//! ```
//! use reductio::compare::Campaign;
//! use reductio::problems::{Listed, queens::Queens};
//! use reductio::Engine;
//!
//! let campaign = Campaign::new("queens", &["2..8"], [Engine::Backtrack, Engine::Varisat])?;
//! let comparison = campaign.run(|input| Queens::open(input, &Default::default()));
//! assert_eq!(comparison.records().count(), 14);
//! assert!(comparison.faults().is_empty());
//! println!("{}", comparison.markdown());
//! # Ok::<(), reductio::Error>(())
//! ```

mod agreement;
mod campaign;
mod charts;
mod concurrent;
pub(crate) mod csv_row;
mod curves;
mod inputs;
mod journal;
mod machine;
mod page;
mod record;
mod runner;
mod score;
mod sweep;
mod tables;

pub use agreement::Disagreement;
pub use campaign::{Campaign, Solver, Trial};
pub use charts::{Chart, PlotOptions};
pub use inputs::Instance;
pub use journal::JournalFormat;
pub use machine::measure_peak_memory;
pub use record::{Abort, Measurement, RunKey, RunRecord};
pub use score::{Comparison, RunSet, SolverScore};
pub use sweep::SweepPoint;
pub use tables::Table;
