//! Linear constraints as adder networks and comparators.

use itertools::{EitherOrBoth, Itertools};

use super::gates::{FALSE, ModelEncoder, TRUE};
use super::linear::Conditions;
use super::literals::to_constant_bits;
use crate::constraints::encode_binary_sum;
use crate::formula::Lit;
use crate::model::flat::View;
use crate::{Stop, Value};

impl ModelEncoder<'_, '_> {
    pub(super) fn encode_binary_linear(
        &mut self,
        conditions: Conditions,
        terms: &[View],
        mut bound: Value,
    ) -> Result<(), Stop> {
        let mut weighted_bits = Vec::new();
        for &term in terms {
            let (constant, mut bits) = self.get_weighted_bits(term)?;
            bound -= constant;
            // A pseudo-Boolean sum propagates best against a constant, so its literals stay on the left.
            if let [(lit, weight @ ..0)] = bits[..] {
                (bits[0], bound) = ((!lit, -weight), bound - weight);
            }
            weighted_bits.extend(bits);
        }
        self.encode_weighted_bits(conditions, &weighted_bits, bound)
    }

    /// Compares the weighted sum of `terms` with `bound`. The terms of negative weight are summed on the right.
    pub(super) fn encode_weighted_bits(
        &mut self,
        conditions: Conditions,
        terms: &[(Lit, Value)],
        bound: Value,
    ) -> Result<(), Stop> {
        let [left, right] = [1, -1].map(|sign: Value| {
            let side = terms.iter().copied().chain([(TRUE, -bound)]).filter(|&(_, weight)| weight.signum() == sign);
            side.map(|(lit, weight)| (lit, weight.unsigned_abs())).collect_vec()
        });
        let (left, right) = (self.get_binary_sum(left)?, self.get_binary_sum(right)?);
        let Conditions { at_most, at_least, greater, not_equal } = conditions;
        if at_most == at_least {
            for (a, b) in align_bits(&left, &right) {
                self.add_clause([!at_most, !a, b])?;
                self.add_clause([!at_most, a, !b])?;
            }
        } else {
            self.encode_bits_at_most(at_most, &left, &right)?;
            self.encode_bits_at_most(at_least, &right, &left)?;
        }
        self.encode_bits_less(greater, &right, &left)?;
        if not_equal != FALSE {
            let mut differences = vec![!not_equal];
            for (a, b) in align_bits(&left, &right) {
                let (a, b) = (a.min(b), a.max(b));
                differences.push(if b.var() == TRUE.var() {
                    a.with_polarity(b == FALSE)
                } else {
                    self.encoder.xor_gate(&[a, b])?
                });
            }
            self.add_clause(differences)?;
        }
        Ok(())
    }

    /// The bits of the weighted sum of `terms`.
    fn get_binary_sum(&mut self, mut terms: Vec<(Lit, u128)>) -> Result<Vec<Lit>, Stop> {
        let constant: u128 = terms.iter().filter(|&&(lit, _)| lit == TRUE).map(|&(_, weight)| weight).sum();
        terms.retain(|(lit, _)| lit.var() != TRUE.var());
        if terms.is_empty() {
            return Ok(to_constant_bits(constant as Value));
        }
        if !self.binary_sums.contains_key(&terms) {
            let bits = encode_binary_sum(terms.iter().copied(), self.encoder)?;
            self.binary_sums.insert(terms.clone(), bits.into_iter().map(|bit| bit.unwrap_or(FALSE)).collect());
        }
        // The constant is added last, with gates that are shared between different constants.
        let (bits, mut sum, mut carry) = (self.binary_sums[&terms].clone(), Vec::new(), FALSE);
        for (bit, constant_bit) in align_bits(&bits, &to_constant_bits(constant as Value)) {
            let (both, neither) = (self.get_and(bit, carry)?, self.get_and(!bit, !carry)?);
            sum.push(self.get_and(!both, !neither)?.with_polarity(constant_bit == FALSE));
            carry = if constant_bit == TRUE { !neither } else { both };
        }
        sum.push(carry);
        Ok(sum)
    }

    /// `condition` implies `left` < `right`, as unsigned numbers.
    pub(super) fn encode_bits_less(&mut self, condition: Lit, left: &[Lit], right: &[Lit]) -> Result<(), Stop> {
        self.encode_bits_at_most(condition, &[&[TRUE], left].concat(), &[&[FALSE], right].concat())
    }

    /// `condition` implies `left` ≤ `right`, as unsigned numbers.
    pub(super) fn encode_bits_at_most(&mut self, condition: Lit, left: &[Lit], right: &[Lit]) -> Result<(), Stop> {
        // The literals of which one is true unless the more significant bits are equal.
        let mut exemptions = vec![!condition];
        for (position, (a, b)) in align_bits(left, right).into_iter().enumerate().rev() {
            if exemptions.contains(&TRUE) {
                break;
            }
            self.add_clause(exemptions.iter().copied().chain([!a, b]))?;
            if a.var() == TRUE.var() || b.var() == TRUE.var() || position == 0 {
                exemptions.extend(if a == TRUE || b == FALSE { None } else { Some(if a == FALSE { b } else { !a }) });
            } else {
                let is_tied = self.encoder.new_literal()?;
                self.add_clause(exemptions.iter().copied().chain([!a, is_tied]))?;
                self.add_clause(exemptions.iter().copied().chain([b, is_tied]))?;
                exemptions = vec![!is_tied];
            }
        }
        Ok(())
    }
}

/// The pairs of bits of equal significance.
fn align_bits(left: &[Lit], right: &[Lit]) -> Vec<(Lit, Lit)> {
    left.iter()
        .copied()
        .zip_longest(right.iter().copied())
        .map(|pair: EitherOrBoth<Lit>| pair.or(FALSE, FALSE))
        .collect()
}
