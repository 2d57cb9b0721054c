//! The encodings of maximum, product and element.

use itertools::Itertools;

use super::gates::{FALSE, ModelEncoder, TRUE};
use super::linear::Conditions;
use crate::formula::Lit;
use crate::model::flat::View;
use crate::model::graph::{check_magnitude, multiply_bounds};
use crate::{Stop, Value};

/// The redundant clauses of an element constraint on variables have at most this many literals in all.
const MAX_REDUNDANT_ELEMENT_LITERALS: u64 = 20_000;

impl ModelEncoder<'_, '_> {
    pub(super) fn encode_maximum(&mut self, result: View, items: &[View]) -> Result<(), Stop> {
        items.iter().try_for_each(|&item| self.encode_implied_at_most(TRUE, &[item, -result], 0))?;
        let clause_count = self.flat.get_size(result).saturating_mul(2 * items.len() as u64);
        if self.is_binary(result) || !self.is_affordable(clause_count, items) {
            let selectors = self.encoder.new_literals(items.len())?;
            self.encoder.clause(&selectors)?;
            return items
                .iter()
                .zip(selectors)
                .try_for_each(|(&item, selector)| self.encode_equality(selector, FALSE, &[result, -item], 0));
        }
        for value in self.flat.list_values(result) {
            let clause: Vec<Lit> = items.iter().map(|&item| self.get_at_least(item, value)).try_collect()?;
            let is_reached = self.get_at_least(result, value)?;
            self.add_clause(clause.into_iter().chain([!is_reached]))?;
        }
        Ok(())
    }

    pub(super) fn encode_product(&mut self, result: View, left: View, right: View) -> Result<(), Stop> {
        check_magnitude(multiply_bounds(self.flat.get_bounds(left), self.flat.get_bounds(right)))?;
        let [small, large] =
            if self.flat.get_size(left) <= self.flat.get_size(right) { [left, right] } else { [right, left] };
        let (small_size, large_size) = (self.flat.get_size(small), self.flat.get_size(large));
        let is_unary = !self.is_binary(small) && !self.is_binary(large);
        if is_unary && small.variable() == large.variable() && !small.is_constant() {
            for value in self.flat.list_values(View::new(small.variable())) {
                let is_equal = self.get_equal(small, small.apply(value))?;
                let is_product = self.get_equal(result, small.apply(value) * large.apply(value))?;
                self.add_clause([!is_equal, is_product])?;
            }
            return Ok(());
        } else if small_size > 2
            && !(is_unary
                && self.is_affordable(small_size.saturating_mul(large_size).saturating_mul(2), &[left, right]))
        {
            return self.encode_multiplier(result, left, right);
        }
        for value in self.flat.list_values(small) {
            let is_equal = self.get_equal(small, value)?;
            self.encode_equality(is_equal, FALSE, &[result, large * -value], 0)?;
        }
        // Redundant: a product of nonnegative factors is bounded by the extreme values of the smaller one.
        let (min, max) = self.flat.get_bounds(small);
        if is_unary && !self.is_binary(result) && self.flat.get_bounds(large).0 >= 0 {
            self.encode_implied_at_most(TRUE, &[result, large * -max], 0)?;
            self.encode_implied_at_most(TRUE, &[-result, large * min], 0)?;
        }
        Ok(())
    }

    /// Sums the partial products of the bits.
    fn encode_multiplier(&mut self, result: View, left: View, right: View) -> Result<(), Stop> {
        let [left, right, result] = [left, right, -result].map(|view| {
            self.get_weighted_bits(view)
                .map(|(constant, bits)| bits.into_iter().chain([(TRUE, constant)]).collect_vec())
        });
        let (right, mut terms) = (right?, result?);
        for (a, left_weight) in left? {
            for &(b, right_weight) in &right {
                terms.push((self.get_and(a, b)?, left_weight * right_weight));
            }
        }
        self.encode_weighted_bits(Conditions::new_equality(TRUE, FALSE), &terms, 0)
    }

    pub(super) fn encode_element(&mut self, result: View, index: View, array: &[View]) -> Result<(), Stop> {
        let (is_nonnegative, is_in_range) =
            (self.get_at_least(index, 0)?, self.get_at_most(index, array.len() as Value - 1)?);
        self.add_clause([is_nonnegative])?;
        self.add_clause([is_in_range])?;
        let mut choices = Vec::new();
        for (position, &item) in (0..).zip(array) {
            choices.push((item, self.get_equal(index, position)?));
        }
        choices.retain(|&(_, is_selected)| is_selected != FALSE);
        for &(item, is_selected) in &choices {
            self.encode_equality(is_selected, FALSE, &[result, -item], 0)?;
        }
        if self.is_binary(result) {
            return Ok(());
        }
        // Redundant: each value of the result needs an item that has it.
        let (constants, variables): (Vec<(View, Lit)>, Vec<_>) =
            choices.into_iter().partition(|(item, _)| item.is_constant());
        if self.flat.get_size(result).saturating_mul(variables.len() as u64) > MAX_REDUNDANT_ELEMENT_LITERALS
            || variables.iter().any(|&(item, _)| self.is_binary(item))
        {
            return Ok(());
        }
        let supports = constants.iter().map(|&(item, is_selected)| (item.offset, is_selected)).into_group_map();
        for value in self.flat.list_values(result) {
            let mut clause = supports.get(&value).cloned().unwrap_or_default();
            let candidates = variables.iter().filter(|&&(item, _)| self.flat.can_equal(item, value)).collect_vec();
            if variables.is_empty()
                || self.is_direct(result)
                || self.flat.get_size(result) == 2
                || candidates.len() < variables.len()
            {
                let is_result = self.get_equal(result, value)?;
                clause.push(!is_result);
                self.add_clause(clause.iter().copied().chain(candidates.iter().map(|&&(_, is_selected)| is_selected)))?;
            }
            if !variables.is_empty() {
                // The result lies between the smallest and the largest item.
                for sign in [1, -1] {
                    let items = constants.iter().chain(&variables).map(|&(item, _)| item);
                    let mut clause: Vec<Lit> =
                        items.map(|item| self.get_at_most(item * sign, value * sign)).try_collect()?;
                    clause.push(!self.get_at_most(result * sign, value * sign)?);
                    self.add_clause(clause)?;
                }
            }
        }
        Ok(())
    }
}
