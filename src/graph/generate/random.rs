//! Seeded random graphs.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::generated::GeneratedGraph;
use crate::graph::geometry::Geometry;

/// The Erdős–Rényi graph G(n, p). Sampling the geometric gaps between edges takes
/// linear time (Batagelj and Brandes).
pub(super) fn generate_gnp<E>(
    vertex_count: u32,
    p: f64,
    rng: &mut Pcg64Mcg,
    mut poll: impl FnMut() -> Result<(), E>,
) -> Result<GeneratedGraph, E> {
    let mut edges = Vec::new();
    let (mut u, mut v) = (0u64, 1);
    while p > 0.0 && v < vertex_count {
        poll()?;
        u = u.saturating_add(((1.0 - rng.random::<f64>()).ln() / (-p).ln_1p()) as u64);
        while v < vertex_count && u >= u64::from(v) {
            u -= u64::from(v);
            v += 1;
        }
        if v < vertex_count {
            edges.push((u as u32, v));
            u += 1;
        }
    }
    Ok(GeneratedGraph::new(vertex_count as usize, edges, Geometry::None))
}

/// A uniformly random cubic graph on an even number of vertices, at least 4. The configuration model
/// is sampled until it has no self-loop or parallel edge, which takes about seven attempts.
pub(super) fn generate_cubic<E>(
    vertex_count: u32,
    rng: &mut Pcg64Mcg,
    mut poll: impl FnMut() -> Result<(), E>,
) -> Result<GeneratedGraph, E> {
    let mut stubs: Vec<u32> = (0..vertex_count).flat_map(|v| [v; 3]).collect();
    loop {
        stubs.shuffle(rng);
        let mut neighbors = vec![[u32::MAX; 3]; vertex_count as usize];
        let mut edges = Vec::new();
        for &[u, v] in stubs.as_chunks().0 {
            poll()?;
            let seen = &mut neighbors[u.min(v) as usize];
            if u == v || seen.contains(&u.max(v)) {
                break;
            }
            *seen = [u.max(v), seen[0], seen[1]];
            edges.push((u, v));
        }
        if 2 * edges.len() == stubs.len() {
            return Ok(GeneratedGraph::new(vertex_count as usize, edges, Geometry::None));
        }
    }
}
