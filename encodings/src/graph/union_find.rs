//! Disjoint sets.

/// A partition of `0..len` into disjoint sets.
///
/// Uses path halving without union by rank, so that the caller chooses each set's root. An operation takes amortized
/// logarithmic time.
#[derive(Clone, Debug)]
pub struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    /// Creates `len` singleton sets.
    pub fn new(len: usize) -> Self {
        Self { parents: (0..len as u32).collect() }
    }

    /// Returns the representative of the set that contains `element`.
    #[inline]
    pub fn find_root(&mut self, mut element: usize) -> usize {
        while self.parents[element] as usize != element {
            self.parents[element] = self.parents[self.parents[element] as usize];
            element = self.parents[element] as usize;
        }
        element
    }

    /// Merges the set of `source` into the set of `target`, which keeps its root. Returns whether they were distinct.
    #[inline]
    pub fn union(&mut self, target: usize, source: usize) -> bool {
        let (target_root, source_root) = (self.find_root(target), self.find_root(source));
        self.parents[source_root] = target_root as u32;
        target_root != source_root
    }
}
