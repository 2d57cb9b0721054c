//! Compares every engine, encoding, thread count and shard with brute force, on seeded random instances.
//!
//! A problem joins by implementing [`Sample`]. `REDUCTIO_CASES=1000 cargo test --test conformance`
//! is the long mode, with that many instances of each problem.

mod suite;

mod boggle;
mod cnf;
mod color;
mod generators;
mod gold;
mod hamilton;
mod knight;
mod model;
mod paths;
mod queens;
mod schedule;
mod sudoku;
mod tsp;

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg as Rng;
use reductio::report::SolutionFormat;
use reductio::{Graph, Problem, Task};
use suite::assert_conformance;

/// A problem with a random instance generator and a brute-force enumerator.
trait Sample: Problem + SolutionFormat + std::fmt::Debug {
    /// A random instance, with random options, that has at most some thousands of candidates.
    fn generate_random(rng: &mut Rng) -> Self;

    /// Every candidate solution, valid or not, each in one representation.
    fn list_candidates(&self) -> Vec<Self::Solution>;

    /// Whether the engine `native` is documented to support `task`. If so, a usage error is a failure.
    fn supports_native(&self, _task: Task) -> bool {
        true
    }

    /// The canonical form of `solution`, which all its representations share.
    fn to_canonical_key(&self, solution: &Self::Solution) -> String {
        self.to_json(solution).to_string()
    }
}

/// Every sequence of `len` numbers below `base`.
fn list_tuples(len: usize, base: usize) -> Vec<Vec<usize>> {
    (0..len).map(|_| 0..base).multi_cartesian_product().collect()
}

/// A graph of random density on at most `max_vertices` vertices.
fn generate_graph(rng: &mut Rng, max_vertices: u32, directed: bool) -> Graph {
    let (len, density) =
        (rng.random_range(0..=max_vertices).max(rng.random_range(0..=max_vertices)), rng.random_range(0.1..1.0));
    let pairs = (0..len).cartesian_product(0..len).filter(|&(tail, head)| directed || tail < head);
    Graph::new(len as usize, &pairs.filter(|_| rng.random_bool(density)).collect_vec(), directed)
}
