//! The adjacency matrix of a small graph, with one bit per entry.
//!
//! Rows are raw words in one allocation, because the clique search builds a matrix for every vertex.

/// A symmetric square bit matrix. A vertex set has the format of a row.
pub(super) struct BitMatrix {
    len: usize,
    words_per_row: usize,
    words: Vec<u64>,
}

impl BitMatrix {
    /// Creates the matrix of `len` vertices without edges.
    pub(super) fn new(len: usize) -> Self {
        let words_per_row = len.div_ceil(64);
        Self { len, words_per_row, words: vec![0; len * words_per_row] }
    }

    /// Adds an edge.
    #[inline]
    pub(super) fn add_edge(&mut self, u: usize, v: usize) {
        self.words[u * self.words_per_row + v / 64] |= 1 << (v % 64);
        self.words[v * self.words_per_row + u / 64] |= 1 << (u % 64);
    }

    /// The neighbors of `vertex`.
    #[inline]
    pub(super) fn row(&self, vertex: usize) -> &[u64] {
        &self.words[vertex * self.words_per_row..][..self.words_per_row]
    }

    /// Returns the set of all vertices.
    pub(super) fn build_full_set(&self) -> Vec<u64> {
        (0..self.words_per_row).map(|word| u64::MAX >> (64 - (self.len - 64 * word).min(64))).collect()
    }

    /// Returns the smallest vertex in `set`.
    #[inline]
    pub(super) fn find_first(set: &[u64]) -> Option<usize> {
        let word = set.iter().position(|&word| word != 0)?;
        Some(64 * word + set[word].trailing_zeros() as usize)
    }
}
