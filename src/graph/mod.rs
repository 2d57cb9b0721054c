//! Graph formats and generators, and the algorithms that several graph problems share.

mod borders;
mod builder;
pub mod clique;
pub mod coloring;
pub mod connectivity;
pub mod cuts;
pub mod frontier;
mod generate;
pub mod geometry;
pub mod input;
mod read;
mod vertex_names;
