//! The 48 contiguous United States and the District of Columbia.
//!
//! `usa.txt` is a sketch map, with a line for each postal code: the corners of its outline in
//! degrees west and north, and `+` before a second part. The District is enlarged to be
//! visible. The borders are derived from the outlines, as for any other map.

use super::generated::GeneratedGraph;
use crate::graph::borders::find_exact_borders;
use crate::graph::geometry::Geometry;
use crate::graph::geometry::Outline;

pub(super) fn generate_usa() -> GeneratedGraph {
    let parse_point = |pair: &str| {
        let (west, north) = pair.split_once(',')?;
        Some([-west.parse::<f64>().ok()?, north.parse().ok()?])
    };
    let parse_state = |line: &str| {
        let (code, parts) = line.split_at(2);
        (code.to_owned(), parts.split('+').map(|part| part.split(' ').filter_map(parse_point).collect()).collect())
    };
    let (names, outlines): (Vec<String>, Vec<Outline>) = include_str!("usa.txt").lines().map(parse_state).unzip();
    let edges = find_exact_borders(&outlines);
    GeneratedGraph::from_names(names, edges, Geometry::Map(outlines))
}
