//! Graph layout by stress minimization, for graphs without geometry.
//!
//! Each connected component is laid out so that Euclidean distances approximate graph distances. Stochastic gradient
//! descent minimizes the stress, one vertex pair at a time (Zheng, Pawar and Goodman, "Graph Drawing by Stochastic
//! Gradient Descent"). A large component uses only its edges and the distances to some pivots. The components are then
//! packed in rows.

use std::f64::consts::TAU;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio_encodings::graph::Bfs;

use crate::Graph;
use crate::graph::geometry::{Point, distance, interpolate};
use crate::report::figure::Frame;

/// The stress terms in one iteration. With [`ITERATION_COUNT`], about half a second of work.
const MAX_TERMS: usize = 500_000;
/// The paper's own schedule has 30.
const ITERATION_COUNT: i32 = 30;
/// With fewer pivots a layout folds over itself. A component too large for them gets a grid layout.
const MIN_PIVOTS: usize = 10;
/// A dense component up to this size gets a circular layout.
const MAX_CIRCULAR_VERTICES: usize = 40;

/// A position for each vertex. Vertices end up about one unit apart or more.
pub(super) fn compute_layout(graph: &Graph) -> Vec<Point> {
    let vertex_count = graph.len();
    let mut adjacency = vec![Vec::new(); vertex_count];
    for (u, v) in graph.edges() {
        adjacency[u].push(v);
        adjacency[v].push(u);
    }

    let mut rng = Pcg64Mcg::seed_from_u64(0);
    let mut local_indices = vec![usize::MAX; vertex_count];
    let mut bfs = Bfs::new(vertex_count);
    let mut components = Vec::new();
    for root in 0..vertex_count {
        if local_indices[root] == usize::MAX {
            let members = bfs.run(root, |v| adjacency[v].iter().copied()).to_vec();
            for (index, &v) in members.iter().enumerate() {
                local_indices[v] = index;
            }
            let renumbered = |&v: &usize| adjacency[v].iter().map(|&w| local_indices[w]).collect_vec();
            let points =
                lay_out_component(&members.iter().map(renumbered).collect_vec(), MAX_TERMS / vertex_count, &mut rng);
            components.push((Frame::from_points(points.iter().copied()).with_margin(0.75), members, points));
        }
    }

    components.sort_by(|a, b| b.0.size[1].total_cmp(&a.0.size[1]));
    let area: f64 = components.iter().map(|(frame, ..)| frame.size[0] * frame.size[1]).sum();
    let width = components.iter().map(|(frame, ..)| frame.size[0]).fold(1.3 * area.sqrt(), f64::max);
    let mut positions = vec![[0.0; 2]; vertex_count];
    let (mut x, mut y, mut row_height) = (0.0, 0.0, 0.0f64);
    for (frame, members, points) in components {
        if x + frame.size[0] > width {
            (x, y, row_height) = (0.0, y + row_height, 0.0);
        }
        for (v, point) in members.into_iter().zip(points) {
            positions[v] = [x + point[0] - frame.corner[0], y + point[1] - frame.corner[1]];
        }
        x += frame.size[0];
        row_height = row_height.max(frame.size[1]);
    }
    positions
}

fn lay_out_component(adjacency: &[Vec<usize>], pivot_count: usize, rng: &mut Pcg64Mcg) -> Vec<Point> {
    let vertex_count = adjacency.len();
    let arcs: usize = adjacency.iter().map(Vec::len).sum();
    if vertex_count <= 2 || pivot_count < MIN_PIVOTS || arcs > 2 * MAX_TERMS {
        let width = (vertex_count as f64).sqrt().ceil() as usize;
        let column = |v: usize| if (v / width).is_multiple_of(2) { v % width } else { width - 1 - v % width };
        return (0..vertex_count).map(|v| [column(v) as f64, (v / width) as f64].map(|c| 1.3 * c)).collect();
    }
    if vertex_count <= MAX_CIRCULAR_VERTICES && arcs > vertex_count * (vertex_count - 1) / 2 && arcs >= 3 * vertex_count
    {
        let radius = (1.3 * vertex_count as f64 / TAU).max(1.1);
        let direction = |v: usize| (TAU * v as f64 / vertex_count as f64).sin_cos();
        return (0..vertex_count).map(direction).map(|(sin, cos)| [radius * sin, -radius * cos]).collect();
    }
    let mut points = minimize_stress(vertex_count, build_terms(adjacency, pivot_count.min(vertex_count)), rng);
    align_principal_axis(&mut points);
    remove_overlaps(&mut points);
    points
}

/// Moves `vertex` toward the distance `length` from `anchor`.
struct StressTerm {
    vertex: usize,
    anchor: usize,
    length: f64,
    weight: f64,
}

/// Terms for the edges and the pivots, which are chosen by farthest-first traversal.
fn build_terms(adjacency: &[Vec<usize>], pivot_count: usize) -> Vec<StressTerm> {
    let vertex_count = adjacency.len();
    let along_edge = |vertex| move |&anchor| StressTerm { vertex, anchor, length: 1.0, weight: 1.0 };
    let mut terms = (0..vertex_count).flat_map(|v| adjacency[v].iter().map(along_edge(v))).collect_vec();
    let mut pivot_distances = vec![usize::MAX; vertex_count];
    let mut bfs = Bfs::new(vertex_count);
    for _ in 0..pivot_count {
        let anchor = pivot_distances.iter().position_max().unwrap_or_default();
        bfs.run(anchor, |v| adjacency[v].iter().copied());
        let depths = bfs.compute_depths();
        for &vertex in bfs.reached() {
            let depth = depths[vertex] as usize;
            pivot_distances[vertex] = pivot_distances[vertex].min(depth);
            if depth > 1 {
                // A distant pivot represents the vertices around it.
                let length = depth as f64;
                let represented_count = (vertex_count as f64 / pivot_count as f64).min(length);
                terms.push(StressTerm { vertex, anchor, length, weight: represented_count / (length * length) });
            }
        }
    }
    terms
}

fn minimize_stress(vertex_count: usize, mut terms: Vec<StressTerm>, rng: &mut Pcg64Mcg) -> Vec<Point> {
    let mut points = (0..vertex_count).map(|_| [rng.random(), rng.random()]).collect_vec();
    // The step size decays from one that satisfies even the term of least weight in one move.
    let first = 1.0 / terms.iter().map(|term| term.weight).fold(1.0, f64::min);
    let decay = (0.02 / first).powf(1.0 / f64::from(ITERATION_COUNT - 1));
    terms.shuffle(rng);
    for iteration in 0..ITERATION_COUNT {
        let step = first * decay.powi(iteration);
        for term in &terms {
            let (point, anchor) = (points[term.vertex], points[term.anchor]);
            let excess = 1.0 - term.length / distance(point, anchor).max(1e-9);
            points[term.vertex] = interpolate(point, anchor, 0.5 * (step * term.weight).min(1.0) * excess);
        }
    }
    points
}

/// Rotates the points so that their principal axis is horizontal, and scales them up if they are too dense.
fn align_principal_axis(points: &mut [Point]) {
    let vertex_count = points.len() as f64;
    let mean = [0, 1].map(|i| points.iter().map(|p| p[i]).sum::<f64>() / vertex_count);
    let moment =
        |i: usize, j: usize| points.iter().map(|p| (p[i] - mean[i]) * (p[j] - mean[j])).sum::<f64>() / vertex_count;
    let (xx, xy, yy) = (moment(0, 0), moment(0, 1), moment(1, 1));
    let (sin, cos) = (0.5 * (2.0 * xy).atan2(xx - yy)).sin_cos();
    // A uniform disc has an area of τ times its second moment. Each vertex needs 2.5 square units.
    let scale = (2.5 * vertex_count / (TAU * (xx + yy))).sqrt().max(if points.len() < 20 { 1.7 } else { 1.25 });
    for [x, y] in points {
        (*x, *y) = (scale * (*x * cos + *y * sin), scale * (*y * cos - *x * sin));
    }
}

/// Pushes apart points that are under a unit from each other.
fn remove_overlaps(points: &mut [Point]) {
    /// Larger graphs are drawn as dots, which may touch.
    const MAX_POINTS: usize = 3000;
    if points.len() > MAX_POINTS {
        return;
    }
    let mut order = (0..points.len()).collect_vec();
    for _ in 0..ITERATION_COUNT {
        order.sort_by(|&a, &b| points[a][0].total_cmp(&points[b][0]));
        for (index, &a) in order.iter().enumerate() {
            for &b in &order[index + 1..] {
                let (p, q) = (points[a], points[b]);
                if q[0] - p[0] >= 1.0 {
                    break;
                }
                let displacement = 0.5 * (1.0 - 1.0 / distance(p, q).clamp(1e-9, 1.0));
                (points[a], points[b]) = (interpolate(p, q, displacement), interpolate(q, p, displacement));
            }
        }
    }
}
