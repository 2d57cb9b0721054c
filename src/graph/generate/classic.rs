//! Deterministic graph families.

use std::f64::consts::TAU;

use super::generated::GeneratedGraph;
use crate::graph::geometry::{Geometry, Point};

/// The distance between neighbors in a picture, in which a vertex occupies one unit.
const VERTEX_SPACING: f64 = 1.2;

fn build_with_layout(edges: impl Iterator<Item = (u32, u32)>, points: Vec<Point>) -> GeneratedGraph {
    GeneratedGraph::new(points.len(), edges.collect(), Geometry::Points(points))
}

/// The corners of a regular polygon, clockwise from the top, with at least this radius.
fn get_polygon_corners(vertex_count: u32, radius: f64) -> impl Iterator<Item = Point> {
    let radius = radius.max(VERTEX_SPACING * f64::from(vertex_count) / TAU);
    (0..vertex_count)
        .map(move |i| (TAU * f64::from(i) / f64::from(vertex_count)).sin_cos())
        .map(move |(sin, cos)| [radius * sin, -radius * cos])
}

fn get_cycle_edges(vertex_count: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..vertex_count).map(move |v| (v, (v + 1) % vertex_count))
}

pub(super) fn generate_grid(rows: u32, columns: u32) -> GeneratedGraph {
    let cells = 0..rows * columns;
    let horizontal_edges = cells.clone().filter(|v| v % columns + 1 < columns).map(|v| (v, v + 1));
    let vertical_edges = (columns..rows * columns).map(|v| (v - columns, v));
    build_with_layout(
        horizontal_edges.chain(vertical_edges),
        cells.map(|v| [v % columns, v / columns].map(|c| VERTEX_SPACING * f64::from(c))).collect(),
    )
}

pub(super) fn generate_complete(vertex_count: u32) -> GeneratedGraph {
    build_with_layout(
        (0..vertex_count).flat_map(|v| (0..v).map(move |u| (u, v))),
        get_polygon_corners(vertex_count, VERTEX_SPACING).collect(),
    )
}

pub(super) fn generate_cycle(vertex_count: u32) -> GeneratedGraph {
    build_with_layout(get_cycle_edges(vertex_count), get_polygon_corners(vertex_count, VERTEX_SPACING).collect())
}

/// A cycle of `rim_size` vertices, and a hub, which is the last vertex.
pub(super) fn generate_wheel(rim_size: u32) -> GeneratedGraph {
    build_with_layout(
        get_cycle_edges(rim_size).chain((0..rim_size).map(|v| (v, rim_size))),
        get_polygon_corners(rim_size, VERTEX_SPACING).chain([[0.0; 2]]).collect(),
    )
}

/// An outer cycle, with spokes to inner vertices that are joined in steps of two. With five
/// spokes this is Petersen's graph, and with ten the dodecahedron.
pub(super) fn generate_generalized_petersen(spokes: u32) -> GeneratedGraph {
    let inner = (0..spokes).flat_map(|v| [(v, spokes + v), (spokes + v, spokes + (v + 2) % spokes)]);
    let radius = 0.25 * f64::from(spokes);
    build_with_layout(
        get_cycle_edges(spokes).chain(inner),
        get_polygon_corners(spokes, radius + VERTEX_SPACING).chain(get_polygon_corners(spokes, radius)).collect(),
    )
}

/// McGregor's map of order `n`, at least 3 (Knuth, TAOCP 7.2.2.2). Region (j, k) is named `j_k`.
pub(super) fn generate_mcgregor(n: u32) -> GeneratedGraph {
    let regions = || (0..=n).flat_map(|j| (0..n).map(move |k| (j, k)));
    let mut edges = Vec::new();
    let mut add_edge = |(j, k): (u32, u32), (l, m): (u32, u32)| edges.push((j * n + k, l * n + m));
    (n / 2..n).for_each(|i| add_edge((1, 0), (n, i)));
    (1..=n / 2).for_each(|i| add_edge((0, 0), (n, i)));
    add_edge((0, 0), (1, 0));
    for (j, k) in regions().filter(|&region| region != (1, 0)) {
        let is_last = k == n - 1;
        let neighbors = [
            (j < n && !is_last).then(|| (j + 1, k + 1)),
            (j < n && j != k).then(|| (j + 1, k)),
            (!is_last && j != k + 1).then(|| (j, k + 1)),
            (j == 0).then(|| (n, n - 1)),
            (j == k && !is_last).then(|| (n - j, 0)),
            (j == k && j > 0).then(|| (n + 1 - j, 0)),
            (is_last && 0 < j && j < k).then(|| (n - j, n - j - 1)),
            (is_last && 0 < j && j < n).then(|| (n + 1 - j, n - j)),
        ];
        neighbors.into_iter().flatten().for_each(|neighbor| add_edge((j, k), neighbor));
    }
    GeneratedGraph::from_names(regions().map(|(j, k)| format!("{j}_{k}")).collect(), edges, Geometry::None)
}
