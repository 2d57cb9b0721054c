//! Graph traversals of the path problems: topological sorting and shortest paths.

use reductio_encodings::graph::Bfs;

use super::Paths;
use crate::Graph;

/// A topological order by Kahn's algorithm, or `None` if the graph has a cycle.
pub(in crate::problems) fn find_topological_order(graph: &Graph) -> Option<Vec<usize>> {
    let mut in_degrees = vec![0_u32; graph.len()];
    graph.arcs().for_each(|(_, head)| in_degrees[head] += 1);
    let mut order: Vec<_> = (0..graph.len()).filter(|&vertex| in_degrees[vertex] == 0).collect();
    for index in 0..graph.len() {
        for head in graph.neighbors(*order.get(index)?) {
            in_degrees[head] -= 1;
            if in_degrees[head] == 0 {
                order.push(head);
            }
        }
    }
    Some(order)
}

/// A solution with the fewest edges, if there is a solution.
pub(in crate::problems) fn find_shortest_path(paths: &Paths) -> Option<Vec<usize>> {
    let (Some(from), Some(to)) = (paths.from, paths.to) else {
        return paths.from.or(paths.to).or((!paths.graph.is_empty()).then_some(0)).map(|vertex| vec![vertex]);
    };
    let mut bfs = Bfs::new(paths.graph.len());
    bfs.restart(from);
    while !bfs.is_reached(to) {
        let vertex = bfs.pop()?;
        bfs.extend(paths.graph.neighbors(vertex));
    }
    bfs.build_path(to)
}
