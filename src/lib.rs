//! Combinatorial search by reduction to SAT.
//!
//! State a problem once, then [`solve`], [`count`] or [`list`] it with any [`Engine`].
//!
//! ```
//! use reductio::problems::queens::Queens;
//! use reductio::{Engine, Settings, Status};
//!
//! let outcome = reductio::solve(&Queens::new(8), &Settings::from(Engine::Varisat))?;
//! assert_eq!(outcome.status, Status::Sat);
//!
//! let outcome = reductio::count(&Queens::new(8), None, &Settings::default())?;
//! assert_eq!(outcome.count, Some(92u32.into()));
//! # Ok::<(), reductio::Error>(())
//! ```
//!
//! The built-in problems are in [`problems`]. To add your own, implement [`Rules`] and [`Problem`].

mod bits;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod compare;
pub mod graph;
pub mod input;
pub mod job;
#[doc(hidden)]
pub mod limits;
mod portfolio;
pub mod problems;
pub mod report;
#[doc(hidden)]
pub mod sat;
pub mod search;

pub use job::{Engine, Outcome, Settings, Shard, Status, StopCause, Task};
#[doc(inline)]
pub use limits::{CancellationToken, Limits};
pub use problems::model::{self, ConstraintModel};
pub use reductio_encodings::{
    Decimal, Error, ErrorKind, Graph, LinearObjective, ObjectiveSpec, OptionHint, Reduction, RefinementMode, Rules,
    Sense, Stop, Value, Violation, constraints, require,
};
#[doc(inline)]
pub use sat::{SatResult, SatSolver};
pub use search::{Problem, count, export, list, solve};

/// Literals, clauses, models, named variables, the encoder, and the file formats of formulas.
pub mod formula {
    pub use reductio_encodings::formats::*;
    pub use reductio_encodings::formula::*;
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/modeling.md")]
struct ModelingManual;
