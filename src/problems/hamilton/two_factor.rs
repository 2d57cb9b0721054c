//! 2-factors (covers of the vertices by disjoint cycles), and the merging of their cycles by 2-opt moves.

use crate::{Graph, Stop};

const NONE: u32 = u32::MAX;

/// A set of undirected edges with degree at most 2. It is complete, a 2-factor, when every vertex has degree 2.
#[derive(Clone, Debug)]
pub(super) struct TwoFactor {
    /// The neighbors of each vertex in the set. [`NONE`] fills the unused entries, which come last.
    mates: Vec<[u32; 2]>,
}

impl TwoFactor {
    /// The set of `edges` on `vertex_count` vertices.
    pub(super) fn from_edges(vertex_count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut factor = Self { mates: vec![[NONE; 2]; vertex_count] };
        edges.into_iter().for_each(|(u, v)| factor.add_edge(u, v));
        factor
    }

    /// The neighbors of `vertex` in the set.
    #[inline]
    pub(super) fn iter_mates(&self, vertex: usize) -> impl Iterator<Item = usize> + use<> {
        self.mates[vertex].into_iter().filter(|&mate| mate != NONE).map(|mate| mate as usize)
    }

    /// Whether `vertex` has degree 2.
    #[inline]
    pub(super) fn is_saturated(&self, vertex: usize) -> bool {
        self.mates[vertex][1] != NONE
    }

    /// Whether the edge is in the set.
    #[inline]
    pub(super) fn contains_edge(&self, u: usize, v: usize) -> bool {
        self.mates[u].contains(&(v as u32))
    }

    /// Adds an edge between two unsaturated vertices.
    #[inline]
    pub(super) fn add_edge(&mut self, u: usize, v: usize) {
        for (vertex, mate) in [(u, v), (v, u)] {
            debug_assert!(!self.is_saturated(vertex));
            self.mates[vertex] = [mate as u32, self.mates[vertex][0]];
        }
    }

    /// Removes an edge of the set.
    #[inline]
    pub(super) fn remove_edge(&mut self, u: usize, v: usize) {
        for (vertex, mate) in [(u, v), (v, u)] {
            self.mates[vertex] = [self.get_other_mate(vertex, mate) as u32, NONE];
        }
    }

    /// The neighbor of `vertex` in the set that is not `mate`.
    #[inline]
    pub(super) fn get_other_mate(&self, vertex: usize, mate: usize) -> usize {
        let [a, b] = self.mates[vertex];
        (a ^ b ^ mate as u32) as usize
    }

    /// The vertices of the cycle or path from `start`, continuing with the mate `first_step` if that is set.
    pub(super) fn iter_cycle(&self, start: usize, first_step: Option<usize>) -> impl Iterator<Item = usize> {
        let second = first_step.unwrap_or(self.mates[start][0] as usize);
        let step = move |&(vertex, next): &(usize, usize)| {
            (next != start && next != NONE as usize).then(|| (next, self.get_other_mate(next, vertex)))
        };
        std::iter::successors(Some((start, second)), step).map(|(vertex, _)| vertex)
    }

    /// The vertices of each cycle of a complete 2-factor.
    pub(super) fn collect_cycles(&self) -> Vec<Vec<usize>> {
        let mut visited = vec![false; self.mates.len()];
        let collect_new_cycle = |start: usize| {
            (!visited[start]).then(|| self.iter_cycle(start, None).inspect(|&vertex| visited[vertex] = true).collect())
        };
        (0..self.mates.len()).filter_map(collect_new_cycle).collect()
    }

    /// Merges two cycles of a complete 2-factor wherever their edges a–b and c–d can be replaced by a–c and b–d.
    /// Returns the vertices of each remaining cycle, unordered.
    ///
    /// Each cycle absorbs all that it can before the next is started, so every edge is examined once.
    pub(super) fn merge_cycles(
        &mut self,
        graph: &Graph,
        poll: &mut impl FnMut() -> Result<(), Stop>,
    ) -> Result<Vec<Vec<usize>>, Stop> {
        let mut is_merged = vec![false; graph.len()];
        let mut merged = Vec::new();
        for start in 0..graph.len() {
            if is_merged[start] {
                continue;
            }
            let mut members = Vec::new();
            members.extend(self.iter_cycle(start, None).inspect(|&vertex| is_merged[vertex] = true));
            let mut index = 0;
            while let Some(&a) = members.get(index) {
                poll()?;
                index += 1;
                for c in graph.neighbors(a) {
                    if !is_merged[c]
                        && let Some((b, d)) = self.find_two_opt_move(graph, a, c)
                    {
                        members.extend(self.iter_cycle(c, None).inspect(|&vertex| is_merged[vertex] = true));
                        self.remove_edge(a, b);
                        self.remove_edge(c, d);
                        self.add_edge(a, c);
                        self.add_edge(b, d);
                    }
                }
            }
            merged.push(members);
        }
        Ok(merged)
    }

    /// A mate of `a` and a mate of `c` that are adjacent in `graph`.
    fn find_two_opt_move(&self, graph: &Graph, a: usize, c: usize) -> Option<(usize, usize)> {
        self.iter_mates(a)
            .flat_map(|b| self.iter_mates(c).map(move |d| (b, d)))
            .find(|&(b, d)| graph.find_arc(b, d).is_some())
    }
}
