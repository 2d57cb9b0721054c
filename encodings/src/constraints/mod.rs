//! CNF encodings of at-most-one, cardinality, pseudo-Boolean and parity constraints, and of gates.
//!
//! Reductions use them through the [`Encoder`](crate::formula::Encoder).

mod adder;
mod at_most_one;
mod cardinality;
mod gates;
mod rustsat_adapter;
mod totalizer;
mod weighted;

pub(crate) use adder::encode_binary_sum;
pub use at_most_one::AmoEncoding;
pub use cardinality::CardinalityEncoding;
pub use totalizer::Totalizer;
pub(crate) use weighted::encode_weighted_at_most;
