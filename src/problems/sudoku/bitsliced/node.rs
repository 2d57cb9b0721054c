//! A search node: the candidates of one grid as a packed bit string, as stored on a lane's stack.

use super::propagation::CELL_BITS;

/// The number of 64-bit words in a node.
pub(super) const WORD_COUNT: usize = 12;

/// The number of candidate bits. The index of the branching cell follows them.
pub(super) const CANDIDATE_BITS: usize = 729;

/// Maps a cell's index in box-major order to its index in row-major order.
const ROW_MAJOR_INDEX: [u8; 81] = {
    let mut indices = [0; 81];
    let mut cell = 0;
    while cell < 81 {
        let (row, column) = super::get_coordinates(cell / 9, cell % 9);
        indices[cell] = (9 * row + column) as u8;
        cell += 1;
    }
    indices
};

/// Nine candidate bits for each cell, in box-major order.
#[derive(Clone, Copy)]
pub(crate) struct Node(pub [u64; WORD_COUNT]);

impl Node {
    /// Creates the root node from 81 values in row-major order, with 0 for a blank.
    #[inline]
    pub(crate) fn from_givens(givens: &[u8]) -> Self {
        const CANDIDATE_MASKS: [u16; 16] = [511, 1, 2, 4, 8, 16, 32, 64, 128, 256, 0, 0, 0, 0, 0, 0];
        let (givens, mut node) = (&givens[..81], Self([0; WORD_COUNT]));
        for (box_index, indices) in ROW_MAJOR_INDEX.as_chunks::<9>().0.iter().enumerate() {
            let digits = |index: &u8| u128::from(CANDIDATE_MASKS[usize::from(givens[usize::from(*index)] & 15)]);
            let bits = indices.iter().rfold(0, |bits, index| bits << 9 | digits(index));
            node.toggle_bits(81 * box_index, bits as u64);
            node.toggle_bits(81 * box_index + 64, (bits >> 64) as u64);
        }
        node
    }

    /// Returns the values of a solved grid, in row-major order.
    pub(crate) fn decode_values(&self) -> [u8; 81] {
        let mut values = [0; 81];
        for (box_index, indices) in ROW_MAJOR_INDEX.as_chunks::<9>().0.iter().enumerate() {
            let bits = u128::from(self.get_bits(81 * box_index)) | u128::from(self.get_bits(81 * box_index + 64)) << 64;
            for (cell, &index) in indices.iter().enumerate() {
                values[usize::from(index)] = ((bits >> (9 * cell)) as u32).trailing_zeros() as u8 + 1;
            }
        }
        values
    }

    /// Returns the two children: one assigns the smallest candidate of the branching cell, and the other removes it.
    #[inline]
    pub(crate) fn split(self) -> (Self, Self) {
        let offset = 9 * (self.get_bits(CANDIDATE_BITS) as usize % (1 << CELL_BITS));
        let digits = self.get_bits(offset) & 511;
        let others = digits & digits.wrapping_sub(1);
        let (mut assigned, mut excluded) = (self, self);
        assigned.toggle_bits(offset, others);
        excluded.toggle_bits(offset, digits ^ others);
        (assigned, excluded)
    }

    /// Returns the 64 bits that start at `offset`. Bits past the end of the node are unspecified.
    #[inline]
    fn get_bits(&self, offset: usize) -> u64 {
        let (low, high) = (self.0[offset / 64], self.0[(offset / 64 + 1) % WORD_COUNT]);
        ((u128::from(low) | u128::from(high) << 64) >> (offset % 64)) as u64
    }

    /// XORs `bits` into the node at `offset`. No set bit may lie past the end of the node.
    #[inline]
    fn toggle_bits(&mut self, offset: usize, bits: u64) {
        let shifted = u128::from(bits) << (offset % 64);
        self.0[offset / 64] ^= shifted as u64;
        self.0[(offset / 64 + 1) % WORD_COUNT] ^= (shifted >> 64) as u64;
    }
}
