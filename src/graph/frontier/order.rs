//! Chooses the vertex order of the dynamic program.
//!
//! The frontier is the set of unprocessed vertices with a processed neighbor. The work is exponential in its size, so
//! several orders are generated and improved, for a small fraction of the work that the best one predicts. The result
//! depends only on the graph.

use std::collections::BinaryHeap;

use reductio_encodings::graph::Bfs;

use crate::graph::connectivity::search_from;
use crate::{Graph, Limits, Stop};

/// The *load* of a frontier vertex, by its number of processed neighbors: its contribution to the logarithm of the
/// state count, in fifths of a bit. After one neighbor it is unused or either end of a fragment; after two it can also
/// be interior.
const LOAD: [u32; 3] = [0, 8, 10];
/// The powers of the fifth root of two, as literals so that every platform rounds identically.
const FIFTH_ROOT_POWERS: [f64; 5] = [1.0, 1.1487, 1.3195, 1.5157, 1.7411];
/// Local search cannot make an order above this width, in vertices, feasible.
const MAX_IMPROVABLE_WIDTH: usize = 48;
/// Up to this width, the order of the input is not compared with the orders for trees and hubs.
const MAX_TRIVIAL_WIDTH: usize = 4;
/// Neighbor visits to spend per unit of predicted work, and their maximum (about 0.2 s).
const EFFORT_PER_WORK: f64 = 0.02;
const MAX_EFFORT: f64 = 1e8;
/// The cost of building and evaluating an order, in neighbor visits per vertex and arc.
const EFFORT_PER_ORDER: f64 = 20.0;
/// Sifting continues while a pass saves this fraction of the work.
const MIN_RELATIVE_SAVING: f64 = 0.02;
/// The number of mutually distant start and end vertices: enough for the corners of a grid.
const LANDMARK_COUNT: usize = 4;

/// A vertex order and its cost.
pub(super) struct Order {
    pub vertices: Vec<u32>,
    /// The maximum frontier size.
    pub width: usize,
    /// The inverse of `vertices`.
    pub positions: Vec<u32>,
    /// The load of the frontier before each vertex, and after the last.
    loads: Vec<u32>,
    /// An estimate of the total number of states.
    pub work: f64,
}

fn get_load(processed_neighbor_count: usize) -> u32 {
    LOAD[processed_neighbor_count.min(LOAD.len() - 1)]
}

fn estimate_states(load: u32) -> f64 {
    const BIAS: u32 = 1023;
    let power_of_two = f64::from_bits(u64::from(BIAS + (load / 5).min(BIAS / 2)) << 52);
    FIFTH_ROOT_POWERS[load as usize % 5] * power_of_two
}

impl Order {
    /// Chooses an order for an undirected graph.
    pub(super) fn choose(graph: &Graph, limits: &Limits) -> Result<Self, Stop> {
        let vertex_count = graph.len() as u64;
        let mut best = Self::evaluate(graph, (0..vertex_count as u32).collect(), limits)?;
        // The other orders are wide on a tree and around a few vertices of high degree.
        if best.width > MAX_TRIVIAL_WIDTH {
            let min_degree_vertex = (0..graph.len()).min_by_key(|&vertex| graph.degree(vertex)).unwrap_or(0);
            for vertices in [build_postorder(graph), build_greedy_order(graph, min_degree_vertex as u32, true, limits)?]
            {
                let order = Self::evaluate(graph, vertices, limits)?;
                if order.work < best.work {
                    best = order;
                }
            }
        }
        let mut effort = 0.0;
        let mut landmarks = Landmarks::default();
        let pair_count = LANDMARK_COUNT * LANDMARK_COUNT;
        for attempt in 0..if vertex_count > 0 { pair_count + graph.len() } else { 0 } {
            let max_effort = (EFFORT_PER_WORK * best.work).min(MAX_EFFORT) - effort;
            if max_effort <= 0.0 || (attempt > 0 && best.width > MAX_IMPROVABLE_WIDTH) {
                break;
            }
            effort += EFFORT_PER_ORDER * (graph.len() + graph.arc_count()) as f64;
            let vertices = match attempt.checked_sub(pair_count) {
                None => landmarks.build_order(graph, attempt / LANDMARK_COUNT, attempt % LANDMARK_COUNT, limits)?,
                Some(0) => best.vertices.clone(),
                // A large prime stride spreads the starts over the graph.
                Some(round) => build_greedy_order(
                    graph,
                    (round as u64 * 2_654_435_761 % vertex_count) as u32,
                    round % 2 == 0,
                    limits,
                )?,
            };
            let mut order = Self::evaluate(graph, vertices, limits)?;
            if attempt >= pair_count && order.width <= MAX_IMPROVABLE_WIDTH {
                effort += order.sift(graph, max_effort, limits)?;
                order = Self::evaluate(graph, order.vertices, limits)?;
            }
            if order.work < best.work {
                best = order;
            }
        }
        Ok(best)
    }

    fn evaluate(graph: &Graph, vertices: Vec<u32>, limits: &Limits) -> Result<Self, Stop> {
        let mut poller = limits.new_poller();
        let mut positions = vec![0; vertices.len()];
        for (position, &vertex) in vertices.iter().enumerate() {
            positions[vertex as usize] = position as u32;
        }
        let mut processed = vec![0; vertices.len()];
        let mut loads = vec![0];
        let (mut size, mut width) = (0, 0);
        for (position, &vertex) in vertices.iter().enumerate() {
            poller.tick()?;
            let mut total = loads[position] - get_load(processed[vertex as usize]);
            size -= usize::from(processed[vertex as usize] > 0);
            for &next in graph
                .adjacency_list(vertex as usize)
                .iter()
                .filter(|&&next| positions[next as usize] as usize > position)
            {
                let processed = &mut processed[next as usize];
                size += usize::from(*processed == 0);
                total += get_load(*processed + 1) - get_load(*processed);
                *processed += 1;
            }
            width = width.max(size);
            loads.push(total);
        }
        let work = loads.iter().map(|&load| estimate_states(load)).sum();
        Ok(Self { vertices, width, positions, loads, work })
    }

    /// Moves each vertex to the best nearby position, as sifting does for decision diagrams (Rudell, 1993), until a
    /// pass saves less than `MIN_RELATIVE_SAVING`. Returns the effort spent, and leaves `width` and `work` stale.
    fn sift(&mut self, graph: &Graph, max_effort: f64, limits: &Limits) -> Result<f64, Stop> {
        let radius = 3 * self.width;
        let mut effort = 0.0;
        loop {
            let work: f64 = self.loads.iter().map(|&load| estimate_states(load)).sum();
            let mut saved = 0.0;
            for vertex in 0..self.vertices.len() {
                limits.check()?;
                if effort > max_effort {
                    return Ok(effort);
                }
                let initial_position = self.positions[vertex] as usize;
                let mut best = (0.0, initial_position);
                for end in
                    [initial_position.saturating_sub(radius), (initial_position + radius).min(self.vertices.len() - 1)]
                {
                    let mut gain = 0.0;
                    while self.positions[vertex] as usize != end {
                        gain += self.move_one_step(graph, vertex, end, &mut effort);
                        // Accepting ties lets the search cross plateaus.
                        if gain >= best.0 {
                            best = (gain, self.positions[vertex] as usize);
                        }
                    }
                    while self.positions[vertex] as usize != initial_position {
                        self.move_one_step(graph, vertex, initial_position, &mut effort);
                    }
                }
                while self.positions[vertex] as usize != best.1 {
                    self.move_one_step(graph, vertex, best.1, &mut effort);
                }
                saved += best.0;
            }
            if saved < MIN_RELATIVE_SAVING * work {
                return Ok(effort);
            }
        }
    }

    /// Moves `vertex` one position toward `target`, and returns the work saved.
    fn move_one_step(&mut self, graph: &Graph, vertex: usize, target: usize, effort: &mut f64) -> f64 {
        let position = self.positions[vertex] as usize;
        let first = if target < position { position - 1 } else { position };
        self.vertices.swap(first, first + 1);
        for position in [first, first + 1] {
            self.positions[self.vertices[position] as usize] = position as u32;
        }
        let mut processed = |vertex: u32| {
            let neighbors = graph.adjacency_list(vertex as usize);
            *effort += neighbors.len() as f64;
            neighbors.iter().filter(|&&other| (self.positions[other as usize] as usize) < first).count()
        };
        let moved = self.vertices[first];
        let mut total = self.loads[first] - get_load(processed(moved));
        for &next in
            graph.adjacency_list(moved as usize).iter().filter(|&&next| self.positions[next as usize] as usize > first)
        {
            let processed = processed(next);
            total += get_load(processed + 1) - get_load(processed);
        }
        estimate_states(std::mem::replace(&mut self.loads[first + 1], total)) - estimate_states(total)
    }
}

/// Mutually distant vertices, each with its distances to all vertices.
#[derive(Default)]
struct Landmarks(Vec<(u32, Vec<u32>)>);

impl Landmarks {
    /// Sorts the vertices from landmark `from` toward landmark `to`, which orders a grid row by row. If the two are
    /// equal, the order is greedy.
    fn build_order(&mut self, graph: &Graph, from: usize, to: usize, limits: &Limits) -> Result<Vec<u32>, Stop> {
        let mut vertices: Vec<u32> = (0..graph.len() as u32).collect();
        while self.0.len() <= from.max(to) {
            let seed = if self.0.is_empty() { vec![(0, compute_distances(graph, 0, limits)?)] } else { Vec::new() };
            let distance_key = |&vertex: &u32| {
                let nearest = self.0.iter().chain(&seed).map(|(_, distances)| distances[vertex as usize]).min();
                (nearest, std::cmp::Reverse(graph.degree(vertex as usize)))
            };
            let farthest = vertices.iter().copied().max_by_key(distance_key).unwrap_or_default();
            self.0.push((farthest, compute_distances(graph, farthest, limits)?));
        }
        let ((start, near), (_, far)) = (&self.0[from], &self.0[to]);
        if from == to {
            return build_greedy_order(graph, *start, true, limits);
        }
        vertices.sort_by_cached_key(|&v| (i64::from(near[v as usize]) - i64::from(far[v as usize]), near[v as usize]));
        Ok(vertices)
    }
}

fn compute_distances(graph: &Graph, start: u32, limits: &Limits) -> Result<Vec<u32>, Stop> {
    Ok(search_from(graph, start as usize, limits)?.compute_depths())
}

/// The postorder of a spanning forest that visits the largest subtree first. Its width is logarithmic on a forest.
fn build_postorder(graph: &Graph) -> Vec<u32> {
    let mut bfs = Bfs::new(graph.len());
    (0..graph.len()).for_each(|root| _ = bfs.visit_component(root, |vertex| graph.neighbors(vertex)));
    let mut sizes = vec![1_u32; graph.len()];
    for &vertex in bfs.reached().iter().rev() {
        bfs.parent(vertex).into_iter().for_each(|parent| sizes[parent] += sizes[vertex]);
    }
    // This is the preorder that visits the smallest subtree first, reversed.
    let mut stack: Vec<usize> = (0..graph.len()).filter(|&vertex| bfs.parent(vertex).is_none()).collect();
    let mut order = Vec::with_capacity(graph.len());
    while let Some(vertex) = stack.pop() {
        order.push(vertex as u32);
        let first_child = stack.len();
        stack.extend(graph.neighbors(vertex).filter(|&child| bfs.parent(child) == Some(vertex)));
        stack[first_child..].sort_by_key(|&child| std::cmp::Reverse(sizes[child]));
    }
    order.reverse();
    order
}

/// Repeatedly selects the vertex that enlarges the frontier least. If `is_depth_first`, which suits trees, ties go to
/// the vertex whose gain changed last, and otherwise to the one whose gain changed first.
fn build_greedy_order(graph: &Graph, start: u32, is_depth_first: bool, limits: &Limits) -> Result<Vec<u32>, Stop> {
    let vertex_count = graph.len();
    let mut poller = limits.new_poller();
    // For each vertex, the decrease in frontier size if it is selected.
    let mut gains: Vec<i64> = (0..vertex_count as u32).map(|vertex| -(graph.degree(vertex as usize) as i64)).collect();
    let (mut reached, mut processed) = (vec![false; vertex_count], vec![false; vertex_count]);
    let mut order = Vec::with_capacity(vertex_count);
    let mut candidates = BinaryHeap::new();
    for root in std::iter::once(start).chain(0..vertex_count as u32) {
        candidates.push((0, 0, root));
        while let Some((_, _, vertex)) = candidates.pop() {
            if std::mem::replace(&mut processed[vertex as usize], true) {
                continue;
            }
            order.push(vertex);
            let time = if is_depth_first { order.len() as i64 } else { -(order.len() as i64) };
            for &new in graph.adjacency_list(vertex as usize).iter().chain([&vertex]) {
                if std::mem::replace(&mut reached[new as usize], true) {
                    continue;
                }
                for &other in graph.adjacency_list(new as usize).iter().chain([&new]) {
                    poller.tick()?;
                    gains[other as usize] += 1;
                    if !processed[other as usize] {
                        candidates.push((gains[other as usize], time, other));
                    }
                }
            }
        }
    }
    Ok(order)
}
