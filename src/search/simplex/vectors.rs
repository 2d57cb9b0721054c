//! Sparse and dense vector operations for the simplex method.

/// Entries of at most this magnitude are treated as round-off error and dropped.
const DROP_TOLERANCE: f64 = 1e-10;

/// The `(index, value)` pairs of the nonzero entries of a vector.
pub(crate) type SparseVector = Vec<(usize, f64)>;

pub(crate) fn make_negated_unit_vector(index: usize, dimension: usize) -> Vec<f64> {
    let mut unit = vec![0.0; dimension];
    unit[index] = -1.0;
    unit
}

/// Returns the nonzero entries of `dense`. The loop is branchless because the sparsity pattern is unpredictable.
pub(crate) fn to_sparse(dense: &[f64]) -> SparseVector {
    let (mut entries, mut count) = (vec![(0, 0.0); dense.len()], 0);
    for (index, &entry) in dense.iter().enumerate() {
        entries[count] = (index, entry);
        count += usize::from(entry.abs() > DROP_TOLERANCE);
    }
    entries.truncate(count);
    entries
}

pub(crate) fn sparse_dot(entries: &SparseVector, dense: &[f64]) -> f64 {
    entries.iter().map(|&(index, entry)| entry * dense[index]).sum()
}

/// Returns the dot product of `a` and `b`. Eight independent accumulators let the compiler vectorize it.
pub(crate) fn dense_dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// Removes each `items[i]` for which `keep[i]` is false.
pub(crate) fn retain_by_mask<T>(items: &mut Vec<T>, keep: &[bool]) {
    let mut keep = keep.iter();
    items.retain(|_| keep.next() == Some(&true));
}

/// Removes the entries whose index is false in `keep`, renumbers the others consecutively, and returns the map from old
/// to new indices.
pub(crate) fn compact_indices(vectors: &mut [SparseVector], keep: &[bool]) -> Vec<usize> {
    let new_indices: Vec<usize> =
        keep.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + usize::from(kept)))).collect();
    for entries in vectors {
        entries.retain_mut(|(index, _)| keep[std::mem::replace(index, new_indices[*index])]);
    }
    new_indices
}
