//! Bounds on the chromatic number: heuristic colorings from above, and subgraph structure from below.
//!
//! A coloring is a vector with a zero-based color for each vertex.

mod balance;
mod dsatur;
mod greedy;
mod kempe;
mod kernelization;
mod mycielski;
mod precoloring;
mod tabu;
#[cfg(test)]
mod tests;
mod wheels;

pub use balance::balance_classes;
pub use dsatur::run_dsatur;
pub use greedy::{color_greedily, compute_span, find_free_color, max_cardinality_order};
pub use kempe::color_with_kempe_chains;
pub use kernelization::Kernel;
pub use mycielski::compute_mycielski_bound;
pub use precoloring::PrecolorContraction;
pub use tabu::TabuSearch;
pub use wheels::find_odd_wheel;
