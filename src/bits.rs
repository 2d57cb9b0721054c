//! Iteration over the set bits of a word, for kernels that keep their bit sets in raw words.

/// Returns the indices of the set bits of `word`, in ascending order.
// Always inlined, so that it is compiled with the caller's target features.
#[inline(always)]
pub(crate) fn iterate_set_bits(word: u64) -> impl Iterator<Item = usize> {
    let suffixes = std::iter::successors(Some(word), |bits| Some(bits & bits.wrapping_sub(1)));
    suffixes.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
}
