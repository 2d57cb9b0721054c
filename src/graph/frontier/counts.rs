//! A flat array of exact counts, one for each state of a layer. All entries widen when one overflows.

use num_bigint::BigUint;

/// Unsigned integers of `stride` 64-bit limbs each, least significant limb first.
pub(super) struct Counts {
    limbs: Vec<u64>,
    stride: usize,
}

impl Counts {
    /// The single count 1.
    pub(super) fn one() -> Self {
        Self { limbs: vec![1], stride: 1 }
    }

    /// Clears the array and adopts the stride of `source`.
    pub(super) fn reset_like(&mut self, source: &Counts) {
        self.limbs.clear();
        self.stride = source.stride;
    }

    pub(super) fn get(&self, index: usize) -> &[u64] {
        &self.limbs[index * self.stride..][..self.stride]
    }

    pub(super) fn to_biguint(&self, index: usize) -> BigUint {
        BigUint::from_bytes_le(&self.get(index).iter().flat_map(|limb| limb.to_le_bytes()).collect::<Vec<_>>())
    }

    pub(super) fn set_zero(&mut self, index: usize) {
        self.limbs[index * self.stride..][..self.stride].fill(0);
    }

    pub(super) fn size_in_bytes(&self) -> usize {
        size_of::<u64>() * self.limbs.capacity()
    }

    /// Appends zeros until there are `len` counts.
    pub(super) fn grow(&mut self, len: usize) {
        self.limbs.resize(len * self.stride, 0);
    }

    /// Adds `factor` times `term`, which has no more limbs than these counts.
    #[inline]
    pub(super) fn add(&mut self, index: usize, term: &[u64], factor: u64) {
        let (low, high) = self.limbs[index * self.stride..][..self.stride].split_at_mut(term.len());
        let mut carry = 0;
        for (sum, &limb) in low.iter_mut().zip(term) {
            (*sum, carry) = limb.carrying_mul_add(factor, *sum, carry);
        }
        if carry != 0 {
            for sum in high {
                (*sum, carry) = carry.carrying_mul_add(1, *sum, 0);
            }
            if carry != 0 {
                self.widen(index, carry);
            }
        }
    }

    /// Adds one limb to every count. It is `top` for the count at `index`, and otherwise zero.
    #[cold]
    fn widen(&mut self, index: usize, top: u64) {
        let (len, old_stride) = (self.limbs.len() / self.stride, self.stride);
        self.stride += 1;
        self.grow(len);
        for count in (0..len).rev() {
            self.limbs.copy_within(count * old_stride..(count + 1) * old_stride, count * self.stride);
            self.limbs[count * self.stride + old_stride] = if count == index { top } else { 0 };
        }
    }
}
