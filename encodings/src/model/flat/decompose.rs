//! Decompositions of division, powers and global constraints into primitive constraints.
//!
//! A global constraint that must hold may have a stronger encoding of its own. The decomposition is fully reified.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{FlatModel, Kind, View};
use crate::model::graph::compute_bounds;
use crate::model::operator::Operator;
use crate::model::{Automaton, Domain};
use crate::{Error, ErrorKind, Value};

/// Division of a variable by a constant is tabulated up to this range, which gives domain consistency in linear size.
const MAX_TABULATED_RANGE: Value = 2000;
/// A decomposition has at most this many parts, such as pairs of items. Each takes about 1 kB during presolve.
const MAX_PART_COUNT: usize = 4_000_000;

/// Refuses a decomposition into `part_count` parts, before any is built, if it exceeds the limit.
pub(super) fn check_part_count(part_count: usize) -> Result<(), Error> {
    if part_count > MAX_PART_COUNT {
        let cause = format!("a global constraint decomposes into {part_count} parts; the limit is {MAX_PART_COUNT}");
        return Err(Error::new(ErrorKind::Limit, cause));
    }
    Ok(())
}

impl FlatModel {
    /// The truncated quotient or the remainder. A `divisor` of 0 is treated as 1.
    pub(super) fn define_division(&mut self, dividend: View, divisor: View, is_remainder: bool) -> Result<View, Error> {
        let is_zero = self.reify_equal(divisor, View::constant(0));
        let divisor = self.define_sum(vec![divisor, is_zero])?;
        let (min, max) = self.get_bounds(dividend);
        if let Some(divisor) = divisor.to_constant().filter(|_| max - min < MAX_TABULATED_RANGE) {
            let results = (min..=max).map(|value| if is_remainder { value % divisor } else { value / divisor });
            return Ok(self.define_element(&results.map(View::constant).collect_vec(), dividend + -min));
        }
        let bounds = [(min, max), self.get_bounds(divisor)];
        let [quotient, remainder] = [Operator::Divide, Operator::Remainder].map(|operator| {
            let (min, max) = compute_bounds(&operator, bounds.into_iter()).expect("a quotient cannot overflow");
            self.new_variable(Domain::new(min, max))
        });
        let product = self.define_product(quotient, divisor)?;
        self.post(Kind::Equal(0), vec![product, remainder, -dividend]);
        let terms = vec![self.define_abs(remainder), -self.define_abs(divisor)];
        self.post(Kind::AtMost(-1), terms);
        for sign in [1, -1] {
            let [is_dividend_positive, is_remainder_positive] =
                [dividend, remainder].map(|view| self.reify_at_most(View::constant(1), view * sign));
            self.post(Kind::Or, vec![is_dividend_positive, !is_remainder_positive]);
        }
        Ok(if is_remainder { remainder } else { quotient })
    }

    /// Appends to `conditions` that `base` is not 0 if `exponent` is negative.
    pub(super) fn define_power(
        &mut self,
        base: View,
        exponent: View,
        conditions: &mut Vec<View>,
    ) -> Result<View, Error> {
        let ((min_base, max_base), (min_exponent, max_exponent)) = (self.get_bounds(base), self.get_bounds(exponent));
        let last_exponent = if min_base < -1 || max_base > 1 { max_exponent.max(0) } else { 0 };
        // The powers for the exponents below 0, from 0 to `last_exponent`, and above it.
        let mut powers = vec![View::constant(0), View::constant(1)];
        for _ in 0..last_exponent {
            powers.push(self.define_product(powers[powers.len() - 1], base)?);
        }
        if min_exponent < 0 || max_exponent > last_exponent {
            let (unit, parity) =
                (self.define_clamped(base, (-1, 1)), self.define_division(exponent, View::constant(2), true)?);
            let (magnitude, is_odd) = (self.define_abs(unit), self.define_abs(parity));
            let (unit_power, is_unit) =
                (self.define_element(&[magnitude, unit], is_odd), self.reify_within(base, (-1, 1)));
            powers[0] = self.define_product(unit_power, is_unit)?;
            powers.push(unit_power);
            let alternatives = vec![self.reify_at_most(View::constant(0), exponent), magnitude];
            conditions.push(self.reify_or(alternatives));
        }
        let exponent = self
            .resolve(exponent)
            .to_constant()
            .map(|value| value.clamp(-1, powers.len() as Value - 2))
            .ok_or(exponent);
        Ok(match exponent {
            Ok(value) => powers[(value + 1) as usize],
            Err(view) => self.define_element(&powers, view + 1),
        })
    }

    /// Posts the global constraint `operator`, and returns whether it has a flat form.
    pub(super) fn try_post_global(&mut self, operator: &Operator, items: &[View]) -> bool {
        let kind = match operator {
            Operator::AllDifferent(exceptions) => Kind::AllDifferent(exceptions.clone()),
            Operator::Table(rows) => Kind::Table(Arc::clone(rows)),
            Operator::Regular(automaton) => Kind::Regular(Arc::clone(automaton)),
            Operator::Circuit | Operator::Subcircuit => {
                for (node, &successor) in (0..).zip(items) {
                    self.restrict_bounds(successor, (0, items.len() as Value - 1));
                    if matches!(operator, Operator::Circuit) && items.len() > 1 {
                        self.remove_value(successor, node);
                    }
                }
                self.post(Kind::AllDifferent(None), items.to_vec());
                Kind::SingleCycle
            }
            _ => return false,
        };
        self.post(kind, items.to_vec());
        true
    }

    /// A Boolean that is true if and only if the global constraint `operator` holds.
    pub(super) fn decompose_global(&mut self, operator: &Operator, items: &[View]) -> Result<View, Error> {
        let (first_half, second_half) = items.split_at(items.len() / 2);
        let mut conjuncts = Vec::new();
        check_part_count(match operator {
            Operator::AllDifferent(_) | Operator::Circuit | Operator::Subcircuit => items.len().pow(2),
            Operator::Inverse => first_half.len().pow(2),
            Operator::Table(rows) => rows.len(),
            Operator::Regular(automaton) => items.len() * automaton.transitions.len(),
            Operator::GlobalCardinality(values) => (items.len() - values.len()) * values.len(),
            _ => 0,
        })?;
        match operator {
            Operator::AllDifferent(exceptions) => {
                for (index, &item) in items.iter().enumerate() {
                    let is_exempt =
                        exceptions.clone().map_or(View::FALSE, |set| self.reify(Kind::Member(set), vec![item]));
                    for &other in &items[..index] {
                        let alternatives = vec![is_exempt, !self.reify_equal(item, other)];
                        conjuncts.push(self.reify_or(alternatives));
                    }
                }
            }
            Operator::Table(rows) => {
                let mut matches = Vec::new();
                for row in rows.chunks(items.len()) {
                    let cells = items
                        .iter()
                        .zip(row)
                        .map(|(&item, &cell)| self.reify_equal(item, View::constant(cell.into())))
                        .collect();
                    matches.push(self.reify_and(cells));
                }
                conjuncts.push(self.reify_or(matches));
            }
            Operator::Regular(automaton) => conjuncts.push(self.decompose_regular(automaton, items)),
            Operator::Circuit | Operator::Subcircuit => {
                conjuncts.extend(items.iter().map(|&item| self.reify_within(item, (0, items.len() as Value - 1))));
                conjuncts.push(self.decompose_global(&Operator::AllDifferent(None), items)?);
                self.decompose_circuit(items, matches!(operator, Operator::Subcircuit), &mut conjuncts);
            }
            Operator::Inverse => {
                conjuncts.extend(items.iter().map(|&item| self.reify_within(item, (0, first_half.len() as Value - 1))));
                for ((index, &forward), (image, &backward)) in
                    (0..).zip(first_half).cartesian_product((0..).zip(second_half))
                {
                    let is_forward = self.reify_equal(forward, View::constant(image));
                    let is_backward = self.reify_equal(backward, View::constant(index));
                    conjuncts.push(self.reify_equal(is_forward, is_backward));
                }
            }
            Operator::GlobalCardinality(values) => {
                let (items, counts) = items.split_at(items.len() - values.len());
                for (&value, &count) in values.iter().zip(counts) {
                    let matches = items.iter().map(|&item| self.reify_equal(item, View::constant(value.into())));
                    let terms = matches.chain([-count]).collect();
                    conjuncts.push(self.reify(Kind::Equal(0), terms));
                }
                // Redundant: the counts of values that cover every domain sum to the number of items.
                let covered: Domain = values.iter().copied().collect();
                let is_covered = |&item: &View| {
                    self.get_size(item) <= values.len() as u64
                        && self.list_values(item).into_iter().all(|value| covered.contains(value))
                };
                if covered.len() == values.len() as u128 && items.iter().all(is_covered) {
                    conjuncts.push(self.reify(Kind::Equal(items.len() as Value), counts.to_vec()));
                }
            }
            Operator::Lexicographic { is_strict } => {
                let mut is_suffix_ordered = View::constant((!is_strict).into());
                for (&left, &right) in first_half.iter().zip(second_half).rev() {
                    let alternatives = vec![self.reify_at_most(left + 1, right), is_suffix_ordered];
                    let parts = vec![self.reify_at_most(left, right), self.reify_or(alternatives)];
                    is_suffix_ordered = self.reify_and(parts);
                }
                conjuncts.push(is_suffix_ordered);
            }
            Operator::Disjunctive { is_strict } => self.decompose_disjunctive(items, *is_strict, &mut conjuncts)?,
            Operator::Cumulative => self.decompose_cumulative(items, false, &mut conjuncts)?,
            _ => unreachable!("{operator:?} is not a global constraint"),
        }
        Ok(self.reify_and(conjuncts))
    }

    /// Tracks which states are reachable after each prefix of `items`.
    fn decompose_regular(&mut self, automaton: &Automaton, items: &[View]) -> View {
        let mut states = BTreeMap::from([(automaton.start, View::TRUE)]);
        for &item in items {
            let mut arrivals = BTreeMap::<usize, Vec<View>>::new();
            for (&state, &is_reached) in &states {
                for &(_, symbol, next_state) in automaton.get_transitions_from(state) {
                    let parts = vec![is_reached, self.reify_equal(item, View::constant(symbol.into()))];
                    arrivals.entry(next_state).or_default().push(self.reify_and(parts));
                }
            }
            states = arrivals.into_iter().map(|(state, transitions)| (state, self.reify_or(transitions))).collect();
        }
        self.reify_or(automaton.accepting.iter().filter_map(|state| states.get(state).copied()).collect())
    }

    /// In a permutation, the walk from the first member of the cycle must visit every member.
    fn decompose_circuit(&mut self, successors: &[View], allows_loops: bool, conjuncts: &mut Vec<View>) {
        let (mut are_loops, mut position) = (vec![View::FALSE; successors.len()], View::constant(0));
        for (node, &successor) in successors.iter().enumerate().filter(|_| allows_loops).rev() {
            are_loops[node] = self.reify_equal(successor, View::constant(node as Value));
            position = self.define_element(&[View::constant(node as Value), position], are_loops[node]);
        }
        let mut alternatives = are_loops.into_iter().map(|is_loop| vec![is_loop]).collect_vec();
        for _ in successors {
            position = self.define_element(successors, position);
            for (node, visits) in (0..).zip(&mut alternatives) {
                visits.push(self.reify_equal(position, View::constant(node)));
            }
        }
        conjuncts.extend(alternatives.into_iter().map(|visits| self.reify_or(visits)));
    }
}
