//! File formats for formulas and for solver output.

mod dimacs;
mod export;
pub mod flatzinc;
mod opb_model;
mod opb_reader;
mod opb_writer;
mod solver_output;

pub use dimacs::{DimacsFile, DimacsParser, push_clause};
pub use export::{Export, Format};
pub use opb_model::translate_opb;
pub use opb_reader::{OpbConstraint, OpbFile, OpbParser, OpbTerm};
pub use solver_output::SolverOutput;

/// A syntax error in a text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct ParseError {
    /// The line number, from 1, if the error has one.
    pub line: Option<u64>,
    /// The description.
    pub cause: String,
}

/// Quotes `text` for an error message, truncated if it is long.
pub fn quote_excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 40;
    let excerpt: String = text.chars().take(MAX_CHARACTERS).collect();
    format!("{excerpt:?}{}", if excerpt.len() < text.len() { "…" } else { "" })
}
