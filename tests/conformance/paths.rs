use itertools::Itertools;
use rand::RngExt;
use reductio::problems::longest_path::{LongestPath, LongestPathProblem};
use reductio::problems::paths::{Paths, PathsProblem};
use reductio::problems::walks::{Point, Walks};

use crate::{Rng, Sample, assert_conformance, generate_graph, list_tuples};

fn generate_paths(rng: &mut Rng) -> Paths {
    let directed = rng.random();
    let graph = generate_graph(rng, 6, directed);
    let [from, to] = [(); 2].map(|()| (!graph.is_empty() && rng.random()).then(|| rng.random_range(0..graph.len())));
    Paths { graph, from, to }
}

/// Every sequence of distinct numbers below `len`.
fn list_arrangements(len: usize) -> Vec<Vec<usize>> {
    (0..=len).flat_map(|size| (0..len).permutations(size)).collect()
}

impl Sample for PathsProblem {
    fn generate_random(rng: &mut Rng) -> Self {
        generate_paths(rng).into()
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        list_arrangements(self.instance.graph.len())
    }
}

impl Sample for LongestPathProblem {
    fn generate_random(rng: &mut Rng) -> Self {
        let mut paths = generate_paths(rng);
        if rng.random() {
            let (graph, weight_matrix) = (&paths.graph, (0..36).map(|_| rng.random_range(-3..8)).collect_vec());
            let ends = graph.arcs().map(|(u, v)| if graph.is_directed() { (u, v) } else { (u.min(v), u.max(v)) });
            let weights = ends.map(|(u, v)| weight_matrix[6 * u + v]).collect();
            paths.graph = paths.graph.with_weights(weights);
        }
        LongestPath { paths, scale: 0, at_least: rng.random_bool(0.4).then(|| rng.random_range(-2..10)) }.into()
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        list_arrangements(self.instance.paths.graph.len())
    }
}

impl Sample for Walks {
    fn generate_random(rng: &mut Rng) -> Self {
        Self { step_count: rng.random_range(0..=5) }
    }

    fn list_candidates(&self) -> Vec<Vec<Point>> {
        let points = |directions: Vec<usize>| {
            let moves = directions.into_iter().map(|direction| [[0, 1], [0, -1], [1, 0], [-1, 0]][direction]);
            let later_points = moves.scan([0, 0], |point, [dx, dy]| {
                *point = [point[0] + dx, point[1] + dy];
                Some(*point)
            });
            [[0, 0]].into_iter().chain(later_points).collect()
        };
        list_tuples(self.step_count, 4).into_iter().map(points).collect()
    }
}

#[test]
fn paths() {
    assert_conformance::<PathsProblem>();
}

#[test]
fn longest_path() {
    assert_conformance::<LongestPathProblem>();
}

#[test]
fn walks() {
    assert_conformance::<Walks>();
}
