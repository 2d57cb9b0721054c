//! Cut vertices and vertex cuts of an undirected graph.

use itertools::Itertools;
use reductio_encodings::graph::UnionFind;

use crate::{Graph, Limits, Stop};

/// A leaf of the block-cut tree: a biconnected component with exactly one cut vertex.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeafBlock {
    /// The cut vertex.
    pub cut_vertex: usize,
    /// The other vertices of the block.
    pub vertices: Vec<usize>,
}

/// Returns the blocks (biconnected components) with an edge, by Hopcroft and Tarjan's depth-first search. Only the last
/// vertex of a block can be in a later block.
pub fn find_blocks(graph: &Graph, limits: &Limits) -> Result<Vec<Vec<usize>>, Stop> {
    let mut poller = limits.new_poller();
    // Preorder numbers start at 1; 0 means unvisited.
    let (mut preorder, mut visited_count) = (vec![0u32; graph.len()], 0);
    // Each stack frame holds a vertex, the index of its next neighbor and its low-link value.
    let mut stack: Vec<(u32, u32, u32)> = Vec::new();
    let (mut unassigned, mut blocks, mut roots) = (Vec::new(), Vec::new(), 0..graph.len());
    loop {
        let Some((vertex, next, low)) = stack.last_mut() else {
            let Some(root) = roots.find(|&root| preorder[root] == 0) else { return Ok(blocks) };
            visited_count += 1;
            preorder[root] = visited_count;
            stack.push((root as u32, 0, visited_count));
            continue;
        };
        poller.tick()?;
        if let Some(&head) = graph.adjacency_list(*vertex as usize).get(*next as usize) {
            *next += 1;
            if preorder[head as usize] == 0 {
                visited_count += 1;
                preorder[head as usize] = visited_count;
                stack.push((head, 0, visited_count));
                unassigned.push(head);
            } else {
                *low = preorder[head as usize].min(*low);
            }
            continue;
        }
        let (vertex, low) = (*vertex, *low);
        stack.pop();
        let Some((parent, _, parent_low)) = stack.last_mut() else { continue };
        *parent_low = low.min(*parent_low);
        if low >= preorder[*parent as usize] {
            let block_start = unassigned.partition_point(|&other| preorder[other as usize] < preorder[vertex as usize]);
            blocks.push(unassigned.drain(block_start..).chain([*parent]).map(|member| member as usize).collect());
        }
    }
}

/// Returns the leaf blocks of a connected graph with at least one edge: none, or at least two.
pub fn find_leaf_blocks(graph: &Graph, limits: &Limits) -> Result<Vec<LeafBlock>, Stop> {
    let (blocks, mut block_counts) = (find_blocks(graph, limits)?, vec![0u8; graph.len()]);
    blocks.iter().flatten().for_each(|&vertex| block_counts[vertex] = block_counts[vertex].saturating_add(1));
    let leaves = blocks.iter().filter_map(|block| {
        let block = block.iter().copied();
        let joint = block.clone().filter(|&vertex| block_counts[vertex] > 1).exactly_one().ok()?;
        Some(LeafBlock { cut_vertex: joint, vertices: block.filter(|&vertex| vertex != joint).collect() })
    });
    Ok(leaves.collect())
}

/// Returns, for each `k`, the number of components after removing the first `k` vertices of the permutation `order`.
pub fn count_components_after_removal(graph: &Graph, order: &[usize], limits: &Limits) -> Result<Vec<usize>, Stop> {
    // The vertices are inserted in reverse order, since union-find cannot split a set.
    let (mut components, mut is_present) = (UnionFind::new(graph.len()), vec![false; graph.len()]);
    let (mut counts, mut poller) = (vec![0; order.len() + 1], limits.new_poller());
    for (index, &vertex) in order.iter().enumerate().rev() {
        poller.tick()?;
        is_present[vertex] = true;
        let merged = graph.neighbors(vertex).filter(|&other| is_present[other] && components.union(other, vertex));
        counts[index] = counts[index + 1] + 1 - merged.count();
    }
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two triangles joined by the path 2–3–4, with a leaf on 3.
    fn build_barbell() -> Graph {
        Graph::new(8, &[(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5), (5, 6), (6, 4), (3, 7)], false)
    }

    #[test]
    fn finds_only_leaf_blocks() -> Result<(), Stop> {
        let blocks = find_leaf_blocks(&build_barbell(), &Limits::default())?;
        let blocks = blocks.into_iter().map(|block| (block.cut_vertex, block.vertices)).sorted().collect_vec();
        assert_eq!(blocks, [(2, vec![1, 0]), (3, vec![7]), (4, vec![5, 6])]);
        assert_eq!(find_leaf_blocks(&Graph::new(3, &[(0, 1), (1, 2), (2, 0)], false), &Limits::default())?, []);
        Ok(())
    }

    #[test]
    fn counts_components_after_each_removal() -> Result<(), Stop> {
        let counts = count_components_after_removal(&build_barbell(), &[3, 2, 7, 0, 1, 4, 5, 6], &Limits::default())?;
        assert_eq!(counts, [1, 3, 3, 2, 2, 1, 1, 1, 0]);
        Ok(())
    }
}
