//! Reductions of combinatorial problems to CNF.
//!
//! This crate is pure: it has no solver, no threads and no terminal. A problem states its
//! [`Rules`], and each of its [`Reduction`]s streams clauses into a [`formula::ClauseSink`].
//!
//! ```
//! use reductio_encodings::formula::{Cnf, Encoder, Style};
//! use reductio_encodings::problems::queens::{Queens, Squares};
//! use reductio_encodings::Reduction;
//!
//! let queens = Queens::new(4);
//! let reduction = Squares::new(&queens)?;
//! let mut cnf = Cnf::new(reduction.variables().len());
//! reduction.encode(&mut Encoder::new(&mut cnf, 16, Style::default()))?;
//! assert_eq!(cnf.len(), 84);
//! # Ok::<(), reductio_encodings::Stop>(())
//! ```

pub mod constraints;
mod decimal;
mod error;
pub mod formats;
pub mod formula;
pub mod graph;
pub mod model;
pub mod problems;
mod reduction;
mod rules;

pub use decimal::{Decimal, Value};
pub use error::{Error, ErrorKind, OptionHint, Stop};
pub use graph::Graph;
pub use reduction::{LinearObjective, Reduction, RefinementMode, encode_with_bound};
pub use rules::{ObjectiveSpec, Rules, Sense, Violation};
