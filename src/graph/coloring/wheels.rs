//! Odd wheels of any size: a hub with an odd cycle among its neighbors. They need four colors.

use reductio_encodings::graph::Bfs;

use crate::Graph;

/// Returns the vertices of an odd wheel around `hub` that all satisfy `is_available`, if there is one.
pub fn find_odd_wheel(
    graph: &Graph,
    hub: usize,
    is_available: impl Fn(usize) -> bool,
    bfs: &mut Bfs,
) -> Option<Vec<usize>> {
    if !is_available(hub) {
        return None;
    }
    bfs.clear();
    // The parity of each reached vertex's depth, by rank.
    let mut is_odd = Vec::new();
    for root in graph.neighbors(hub).filter(|&root| is_available(root)) {
        is_odd.extend(bfs.push_root(root).then_some(false));
        while let Some(vertex) = bfs.pop() {
            let parity = is_odd[bfs.rank(vertex)? as usize];
            let (scanned, tested) =
                if graph.degree(vertex) < graph.degree(hub) { (vertex, hub) } else { (hub, vertex) };
            for next in graph.neighbors(scanned).filter(|&v| is_available(v) && graph.find_arc(tested, v).is_some()) {
                if bfs.push(next) {
                    is_odd.push(!parity);
                } else if is_odd[bfs.rank(next)? as usize] == parity {
                    let (left, right) = (bfs.build_path(vertex)?, bfs.build_path(next)?);
                    let shared_count = left.iter().zip(&right).take_while(|(a, b)| a == b).count();
                    return Some([&left[shared_count - 1..], &right[shared_count..], &[hub]].concat());
                }
            }
        }
    }
    None
}
