//! Finds the faces around a region from the graph alone, without an embedding.
//!
//! A *face* is any cycle of three or four regions, and a *ring* is a cyclic sequence of faces that covers all neighbors
//! of its center. The graph need not be planar.

use crate::Graph;

/// The maximum degree of a ring's center. About 1% of the regions of a Voronoi map exceed it.
pub(super) const MAX_RING_SIZE: usize = 9;
/// Maximum backtracking steps for one ring. A planar map needs about one per neighbor.
const MAX_SEARCH_STEPS: u32 = 200;
/// Maximum candidates for the opposite corner of a face, which bounds the cost of high-degree vertices.
const MAX_OPPOSITE_CANDIDATES: usize = 32;

/// A face at a ring's center. It lies between the borders with `left` and with `right`.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub left: usize,
    pub right: usize,
    /// The corner opposite the center, unless the face is a triangle.
    pub opposite: Option<usize>,
}

/// Returns a ring around `center`, in which each face's `left` is the previous face's `right`.
pub(super) fn find_ring(graph: &Graph, center: usize) -> Option<Vec<Face>> {
    let neighbors: Vec<usize> = graph.neighbors(center).take(MAX_RING_SIZE + 1).collect();
    if !(3..=MAX_RING_SIZE).contains(&neighbors.len()) {
        return None;
    }
    let find_triangle = |left, right| graph.find_arc(left, right).map(|_| Face { left, right, opposite: None });
    let find_quadrilateral = |left: usize, right: usize| {
        let (low_degree, high_degree) =
            if graph.degree(left) < graph.degree(right) { (left, right) } else { (right, left) };
        let is_opposite = |&opposite: &usize| {
            opposite != center && graph.find_arc(opposite, high_degree).is_some() && !neighbors.contains(&opposite)
        };
        let opposite = graph.neighbors(low_degree).take(MAX_OPPOSITE_CANDIDATES).find(is_opposite)?;
        Some(Face { left, right, opposite: Some(opposite) })
    };
    let search_ring = |find_face: &dyn Fn(usize, usize) -> Option<Face>| {
        let mut faces = Vec::new();
        extend_ring(&neighbors, find_face, &mut faces, &mut MAX_SEARCH_STEPS.clone()).then_some(faces)
    };
    search_ring(&find_triangle)
        .or_else(|| search_ring(&|left, right| find_triangle(left, right).or_else(|| find_quadrilateral(left, right))))
}

/// Extends `faces` to a cycle through all `neighbors`. The recursion depth is at most [`MAX_RING_SIZE`].
fn extend_ring(
    neighbors: &[usize],
    find_face: &dyn Fn(usize, usize) -> Option<Face>,
    faces: &mut Vec<Face>,
    steps: &mut u32,
) -> bool {
    let left = faces.last().map_or(neighbors[0], |last| last.right);
    if faces.len() + 1 == neighbors.len() {
        faces.extend(find_face(left, neighbors[0]));
        return faces.len() == neighbors.len();
    }
    for &right in &neighbors[1..] {
        if *steps > 0
            && faces.iter().all(|earlier| earlier.right != right)
            && let Some(next) = find_face(left, right)
        {
            *steps -= 1;
            faces.push(next);
            if extend_ring(neighbors, find_face, faces, steps) {
                return true;
            }
            faces.pop();
        }
    }
    false
}

/// Whether the ring's neighbors form an odd cycle, which with the center needs all four colors.
pub(super) fn is_odd_wheel(ring: &[Face]) -> bool {
    ring.len() % 2 == 1 && ring.iter().all(|face| face.opposite.is_none())
}

/// Yields each odd wheel: a region with its neighbors, if those form an odd cycle. One region of it must be gold.
pub fn find_odd_wheels(graph: &Graph) -> impl Iterator<Item = Vec<usize>> {
    let centers = (0..graph.len()).filter(|&center| find_ring(graph, center).is_some_and(|ring| is_odd_wheel(&ring)));
    centers.map(|center| graph.neighbors(center).chain([center]).collect())
}
