use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Bfs, Graph, UnionFind};

fn generate_graph(seed: u64, directed: bool) -> Graph {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let len = rng.random_range(1..12);
    let edges: Vec<_> =
        (0..rng.random_range(0..2 * len)).map(|_| (rng.random_range(0..len), rng.random_range(0..len))).collect();
    Graph::new(len as usize, &edges, directed)
}

/// Bellman-Ford with unit weights.
fn compute_distances(graph: &Graph, root: usize) -> Vec<u32> {
    let mut distances = vec![u32::MAX; graph.len()];
    distances[root] = 0;
    for (tail, head) in (0..graph.len()).flat_map(|_| graph.arcs()) {
        distances[head] = distances[head].min(distances[tail].saturating_add(1));
    }
    distances
}

#[test]
fn new_drops_self_loops_and_duplicate_edges() {
    let graph = Graph::new(4, &[(2, 0), (0, 2), (1, 1), (0, 1)], false);
    assert_eq!(graph.arcs().collect::<Vec<_>>(), [(0, 1), (0, 2), (1, 0), (2, 0)]);
    assert_eq!(graph.build_name_lookup()("4"), Some(3));
    assert_eq!(graph.build_name_lookup()("5"), None);
}

#[test]
fn induced_subgraph_keeps_names_and_weights() {
    let graph = Graph::new(3, &[(0, 1), (1, 2), (2, 0)], true).with_weights(vec![5, 6, 7]);
    let subgraph = graph.induce_subgraph(&[2, 0]);
    assert_eq!(subgraph.arcs().collect::<Vec<_>>(), [(0, 1)]);
    assert_eq!((subgraph.name(0), subgraph.weight(0)), ("3".to_owned(), 7));
}

#[test]
fn reused_bfs_finds_shortest_paths() {
    for graph in (0..100).map(|seed| generate_graph(seed, true)) {
        let mut bfs = Bfs::new(graph.len());
        for root in 0..graph.len() {
            let expected = compute_distances(&graph, root);
            assert!(bfs.run(root, |vertex| graph.neighbors(vertex)).is_sorted_by_key(|&vertex| expected[vertex]));
            assert_eq!(bfs.compute_depths(), expected);
            for (target, &distance) in expected.iter().enumerate() {
                let path = bfs.build_path(target);
                assert_eq!(path.as_ref().map_or(u32::MAX, |path| path.len() as u32 - 1), distance);
                assert!(path.is_none_or(|path| path.is_sorted_by(|&u, &v| graph.find_arc(u, v).is_some())));
            }
        }
    }
}

#[test]
fn union_find_and_bfs_find_the_same_components() {
    for graph in (0..100).map(|seed| generate_graph(seed, false)) {
        let (mut sets, mut bfs) = (UnionFind::new(graph.len()), Bfs::new(graph.len()));
        let merge_count = graph.edges().filter(|&(u, v)| sets.union(u, v)).count();
        let mut component_count = 0;
        for root in 0..graph.len() {
            let component = bfs.visit_component(root, |vertex| graph.neighbors(vertex));
            assert!(component.iter().all(|&vertex| sets.find_root(vertex) == sets.find_root(root)));
            component_count += usize::from(!component.is_empty());
        }
        assert_eq!(component_count + merge_count, graph.len());
    }
}

#[test]
fn union_keeps_the_root_of_the_target() {
    let mut sets = UnionFind::new(4);
    assert!(sets.union(0, 1) && sets.union(2, 3) && sets.union(3, 1) && !sets.union(0, 2));
    assert_eq!([0, 1, 2, 3].map(|element| sets.find_root(element)), [2; 4]);
}
