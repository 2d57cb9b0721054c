use itertools::Itertools;
use rand::RngExt;
use reductio::problems::hamilton::{Hamilton, HamiltonInstance, HamiltonProblem, Shape};
use reductio::problems::paths::PathInstance;

use crate::{Rng, Sample, assert_conformance, generate_graph};

/// Rotates a cycle to its start and, if it is undirected, orients it toward the smaller neighbor.
pub fn canonicalize(hamilton: &HamiltonInstance, path: &[usize]) -> Vec<usize> {
    let mut path = path.to_vec();
    if hamilton.is_cycle() {
        let start = path.iter().position(|&vertex| hamilton.can_start(vertex));
        path.rotate_left(start.unwrap_or(0));
        if !hamilton.graph.is_directed() && path.get(1) > path.last() {
            path[1..].reverse();
        }
    }
    path
}

impl Sample for HamiltonProblem {
    fn generate_random(rng: &mut Rng) -> Self {
        let directed = rng.random();
        let graph = generate_graph(rng, 6, directed);
        let [from, to] =
            [(); 2].map(|()| (!graph.is_empty() && rng.random_bool(0.3)).then(|| rng.random_range(0..graph.len())));
        let fixed_probability = if rng.random() { 0.0 } else { 0.15 };
        let fixed_edges = graph
            .edges()
            .filter(|_| rng.random_bool(fixed_probability))
            .map(|(u, v)| (u as u32, v as u32))
            .collect_vec();
        let shape = if rng.random() { Shape::Cycle { from } } else { Shape::Path { from, to } };
        HamiltonInstance::from(Hamilton { graph, shape }).with_fixed_edges(&fixed_edges).unwrap().into()
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        let len = self.instance.graph.len();
        (0..len).permutations(len).filter(|path| *path == canonicalize(&self.instance, path)).collect()
    }

    fn to_canonical_key(&self, path: &Vec<usize>) -> String {
        format!("{:?}", canonicalize(&self.instance, path))
    }
}

#[test]
fn hamilton() {
    assert_conformance::<HamiltonProblem>();
}
