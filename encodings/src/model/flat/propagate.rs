//! The simplification of one constraint during presolve. Each method returns whether the constraint is now entailed.

use std::sync::Arc;

use itertools::Itertools;

use super::{Constraint, FlatModel, Kind, View, compute_gcd};
use crate::model::Domain;
use crate::model::graph::{multiply_bounds, new_overflow_error};
use crate::{Error, Value};

/// A variable is replaced by a view only if the view's factor is at most this, so that coefficients stay small.
const MAX_ALIAS_SCALE: Value = 1 << 32;
/// The values of a sum or a product are enumerated if its operands have at most this many combinations.
const MAX_ENUMERATED_COMBINATIONS: u64 = 1024;

impl FlatModel {
    /// Resolves the views, and gives a sum coprime coefficients of which the first is positive.
    pub(super) fn normalize_constraint(&self, constraint: &mut Constraint) -> Result<(), Error> {
        let Constraint { kind, result, arguments, .. } = constraint;
        *result = self.resolve(*result);
        let is_equality = matches!(kind, Kind::Equal(_));
        let (Kind::AtMost(bound) | Kind::Equal(bound)) = kind else {
            arguments.iter_mut().for_each(|argument| *argument = self.resolve(*argument));
            return Ok(());
        };
        *bound = bound.checked_sub(self.normalize_sum(arguments)?).ok_or_else(new_overflow_error)?;
        let divisor = arguments.iter().fold(0, |divisor, term| compute_gcd(divisor, term.scale));
        if divisor > 1 {
            if is_equality && *bound % divisor != 0 {
                (*bound, *arguments) = (1, Vec::new());
                return Ok(());
            }
            arguments.iter_mut().for_each(|term| term.scale /= divisor);
            *bound = bound.div_euclid(divisor);
        }
        if arguments.first().is_some_and(|term| term.scale.is_negative()) {
            arguments.iter_mut().for_each(|term| *term = -*term);
            (*bound, *result) = if is_equality { (-*bound, *result) } else { (-*bound - 1, !*result) };
        }
        Ok(())
    }

    pub(super) fn simplify_constraint(&mut self, constraint: &mut Constraint) -> Result<bool, Error> {
        self.normalize_constraint(constraint)?;
        let Constraint { kind, result, arguments, .. } = constraint;
        let result = *result;
        let new_equality = |left: View, right: View| Constraint::new(Kind::Equal(0), View::TRUE, vec![left, -right]);
        *constraint = match (&*kind, &arguments[..]) {
            (Kind::Or, &[item]) => new_equality(result, item),
            (Kind::Or, _) => {
                let is_entailed = self.simplify_or(result, arguments);
                if is_entailed || arguments.len() != 1 {
                    return Ok(is_entailed);
                }
                new_equality(result, arguments[0])
            }
            (&Kind::AtMost(bound) | &Kind::Equal(bound), &[term]) => {
                let min = if let Kind::Equal(_) = kind { bound } else { self.get_bounds(term).0 };
                Constraint::new(Kind::Member(Arc::new(Domain::new(min, bound))), result, vec![term])
            }
            (&Kind::AtMost(bound), terms) => return Ok(self.simplify_inequality(result, terms, bound)),
            (&Kind::Equal(bound), terms) => return Ok(self.simplify_equality(result, terms, bound)),
            (Kind::Member(set), &[item]) => {
                if let Some(value) = item.to_constant() {
                    return Ok(self.fix_result(result, set.contains(value)));
                }
                let (variable, domain) = (View::new(item.variable()), &self.domains[item.variable()]);
                let members = domain.intersect(&item.invert_domain(set));
                let (min, max) = domain.bounds();
                match result.to_constant() {
                    _ if members.is_empty() || members == *domain => {
                        return Ok(self.fix_result(result, !members.is_empty()));
                    }
                    Some(0) => self.remove_values(variable, &members),
                    Some(_) => self.restrict_domain(variable, &members),
                    None if max - min == 1 => {
                        *constraint =
                            new_equality(result, if members.contains(max) { variable + -min } else { -variable + max });
                        return self.simplify_constraint(constraint);
                    }
                    None => {
                        (*kind, arguments[0]) = (Kind::Member(Arc::new(members)), variable);
                        return Ok(false);
                    }
                }
                return Ok(true);
            }
            (Kind::Xor, items) if items.iter().filter(|item| !item.is_constant()).count() <= 1 => {
                let is_odd = items.iter().filter(|&&item| item == View::TRUE).count() % 2 == 1;
                let item = items.iter().copied().find(|item| !item.is_constant()).unwrap_or(View::FALSE);
                new_equality(result, if is_odd { !item } else { item })
            }
            (Kind::Maximum, _) => {
                self.propagate_maximum(result, arguments);
                let [item] = arguments[..] else { return Ok(false) };
                new_equality(result, item)
            }
            (Kind::Product, &[left, right]) => {
                let (constant, other) = if left.is_constant() { (left, right) } else { (right, left) };
                let Some(factor) = constant.to_constant() else {
                    self.propagate_product(result, left, right);
                    return Ok(false);
                };
                new_equality(result, other.checked_mul(factor).ok_or_else(new_overflow_error)?)
            }
            (Kind::Element, &[index, ref array @ ..]) => {
                let Some(item) = self.propagate_element(result, index, array) else { return Ok(false) };
                new_equality(result, item)
            }
            (Kind::AllDifferent(exceptions), _) => {
                let fixed = arguments.extract_if(.., |item| item.is_constant()).map(|item| item.offset);
                let fixed =
                    fixed.filter(|&value| !exceptions.as_ref().is_some_and(|set| set.contains(value))).collect_vec();
                if !fixed.is_empty() {
                    let forbidden: Domain = fixed.iter().copied().collect();
                    self.is_unsatisfiable |= forbidden.len() < fixed.len() as u128;
                    arguments.iter().for_each(|&item| self.remove_values(item, &forbidden));
                }
                return Ok(arguments.len() <= 1);
            }
            (Kind::Table(rows), items) => {
                let is_possible =
                    |row: &&[i64]| items.iter().zip(*row).all(|(&item, &cell)| self.can_equal(item, cell.into()));
                let possible = rows.chunks(items.len()).filter(is_possible).collect_vec();
                for (column, &item) in items.iter().enumerate() {
                    self.restrict_domain(item, &possible.iter().map(|row| row[column]).collect());
                }
                return Ok(items.iter().filter(|item| !item.is_constant()).count() <= 1);
            }
            _ => return Ok(false),
        };
        self.simplify_constraint(constraint)
    }

    fn fix_result(&mut self, result: View, value: bool) -> bool {
        self.require(if value { result } else { !result });
        true
    }

    fn simplify_or(&mut self, result: View, items: &mut Vec<View>) -> bool {
        items.retain(|&item| item != View::FALSE);
        items.sort_unstable();
        items.dedup();
        // Two different Boolean views of one variable are complementary.
        let is_tautology = items.array_windows().any(|&[first, second]| first == !second);
        if is_tautology || items.last().is_none_or(|&last| last == View::TRUE) {
            return self.fix_result(result, !items.is_empty());
        } else if result == View::FALSE {
            items.iter().for_each(|&item| self.require(!item));
        }
        result == View::FALSE
    }

    fn simplify_inequality(&mut self, result: View, terms: &[View], bound: Value) -> bool {
        let (min, max) = self.get_sum_bounds(terms);
        match result.to_constant() {
            _ if max <= bound || min > bound => return self.fix_result(result, max <= bound),
            Some(0) => self.propagate_slack(terms, -1, max - bound - 1),
            Some(_) => self.propagate_slack(terms, 1, bound - min),
            None => {}
        }
        false
    }

    /// No term, multiplied by `sign`, may exceed its minimum by more than `slack`.
    fn propagate_slack(&mut self, terms: &[View], sign: Value, slack: Value) {
        for term in terms.iter().map(|&term| if sign > 0 { term } else { -term }) {
            let (min, max) = self.get_bounds(term);
            if max - min > slack {
                self.restrict_bounds(term, (min, min + slack));
            }
        }
    }

    fn simplify_equality(&mut self, result: View, terms: &[View], bound: Value) -> bool {
        let (min, max) = self.get_sum_bounds(terms);
        if bound < min || bound > max || min == max {
            return self.fix_result(result, min == bound && max == bound);
        } else if result != View::TRUE {
            return false;
        }
        if let &[first, second] = terms {
            // The later variable is replaced if possible, so that definitions keep preceding their uses.
            for (replaced, other) in [(second, first), (first, second)] {
                if replaced.scale.abs() == 1 && other.scale.abs() <= MAX_ALIAS_SCALE {
                    self.replace_variable(replaced.variable(), (-other + bound) * replaced.scale);
                    return true;
                }
            }
        }
        self.propagate_slack(terms, 1, bound - min);
        let max = self.get_sum_bounds(terms).1;
        self.propagate_slack(terms, -1, max - bound);
        if let Some(largest) = terms.iter().copied().max_by_key(|&term| self.get_size(term)) {
            let others = terms.iter().copied().filter(|&term| term != largest);
            self.restrict_to_combinations(largest, others, bound, |remainder, value| remainder - value);
        }
        false
    }

    /// Restricts `result` to the folds of `operands` from `initial`, if they are few enough to leave gaps.
    fn restrict_to_combinations(
        &mut self,
        result: View,
        operands: impl Iterator<Item = View> + Clone,
        initial: Value,
        combine: fn(Value, Value) -> Value,
    ) {
        let count = operands.clone().map(|operand| self.get_size(operand)).fold(1, u64::saturating_mul);
        if count <= MAX_ENUMERATED_COMBINATIONS && count / 2 < self.get_size(result) {
            let values = operands.fold(vec![initial], |values, operand| {
                values.into_iter().cartesian_product(self.list_values(operand)).map(|(a, b)| combine(a, b)).collect()
            });
            self.restrict_domain(result, &values.into_iter().collect());
        }
    }

    fn propagate_maximum(&mut self, result: View, items: &mut Vec<View>) {
        let Some(leader) = items.iter().copied().max_by_key(|&item| self.get_bounds(item).0) else { return };
        let min = self.get_bounds(leader).0;
        items.retain(|&item| item == leader || self.get_bounds(item).1 > min);
        items.sort_unstable();
        items.dedup();
        let max = items.iter().map(|&item| self.get_bounds(item).1).max().unwrap_or(min);
        self.restrict_bounds(result, (min, max));
        let max = self.get_bounds(result).1;
        items.iter().for_each(|&item| self.restrict_bounds(item, (Value::MIN, max)));
    }

    fn propagate_product(&mut self, result: View, left: View, right: View) {
        if let Some((min, max)) = multiply_bounds(self.get_bounds(left), self.get_bounds(right)) {
            self.restrict_bounds(result, (if left == right { min.max(0) } else { min }, max));
            self.restrict_to_combinations(result, [left, right].into_iter(), 1, |a, b| a * b);
        }
        let (min, max) = self.get_bounds(result);
        let magnitude = max.max(-min);
        for (factor, other) in [(left, right), (right, left)] {
            let limit = match self.get_bounds(other) {
                _ if left == right => magnitude.isqrt(),
                (other_min @ 1.., _) => magnitude / other_min,
                _ if min > 0 || max < 0 => magnitude,
                _ => continue,
            };
            self.restrict_bounds(factor, (-limit, limit));
        }
    }

    /// Returns the item of `array` if every remaining index selects the same one.
    fn propagate_element(&mut self, result: View, index: View, array: &[View]) -> Option<View> {
        self.restrict_bounds(index, (0, array.len() as Value - 1));
        if self.is_unsatisfiable {
            return None;
        }
        let (mut indices, (min, max)) = (self.list_values(index), self.get_bounds(result));
        let index_count = indices.len();
        indices.retain(|&position| match (array[position as usize], result.to_constant()) {
            (item, Some(value)) => self.can_equal(item, value),
            (item, None) if item.is_constant() => self.can_equal(result, item.offset),
            (item, None) => self.get_bounds(item).0 <= max && min <= self.get_bounds(item).1,
        });
        if indices.len() < index_count {
            self.restrict_domain(index, &indices.iter().copied().collect());
        }
        let items = indices.iter().map(|&position| array[position as usize]);
        self.restrict_domain(result, &Domain::from_intervals(items.clone().map(|item| self.get_bounds(item))));
        items.clone().all_equal_value().ok()
    }
}
