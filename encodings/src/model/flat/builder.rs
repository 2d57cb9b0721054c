//! Adds variables and primitive constraints to a flat model. Each function returns the view of its result.

use std::sync::Arc;

use itertools::Itertools;

use super::{Constraint, FlatModel, Kind, View};
use crate::model::Domain;
use crate::model::graph::{Bounds, check_magnitude, multiply_bounds, new_overflow_error};
use crate::{Error, Value};

/// The magnitudes of the terms of a sum total at most this, so that partial sums and slacks fit an `i128`.
const MAX_SUM_MAGNITUDE: Value = 1 << 124;

impl FlatModel {
    pub(super) fn new_variable(&mut self, domain: Domain) -> View {
        let view = View::new(self.domains.len());
        self.is_unsatisfiable |= domain.is_empty();
        self.domains.push(if domain.is_empty() { Domain::new(0, 0) } else { domain });
        self.aliases.push(view);
        self.change_times.push(0);
        view
    }

    fn define_variable(&mut self, kind: Kind, arguments: Vec<View>, (min, max): Bounds) -> View {
        let result = self.new_variable(Domain::new(min, max));
        self.constraints.push(Constraint::new(kind, result, arguments));
        result
    }

    pub(super) fn reify(&mut self, kind: Kind, arguments: Vec<View>) -> View {
        self.define_variable(kind, arguments, (0, 1))
    }

    pub(super) fn post(&mut self, kind: Kind, arguments: Vec<View>) {
        self.constraints.push(Constraint::new(kind, View::TRUE, arguments));
    }

    pub(super) fn require(&mut self, condition: View) {
        self.restrict_bounds(condition, (1, 1));
    }

    pub(super) fn reify_or(&mut self, mut items: Vec<View>) -> View {
        items.retain(|&item| item != View::FALSE);
        match items[..] {
            [] => View::FALSE,
            [item] => item,
            _ if items.contains(&View::TRUE) => View::TRUE,
            _ => self.reify(Kind::Or, items),
        }
    }

    pub(super) fn reify_and(&mut self, mut items: Vec<View>) -> View {
        items.iter_mut().for_each(|item| *item = !*item);
        !self.reify_or(items)
    }

    /// `left` ≤ `right`.
    pub(super) fn reify_at_most(&mut self, left: View, right: View) -> View {
        let (min, max) = self.get_sum_bounds(&[left, -right]);
        if max <= 0 || min > 0 {
            View::constant((max <= 0).into())
        } else {
            self.reify(Kind::AtMost(0), vec![left, -right])
        }
    }

    pub(super) fn reify_equal(&mut self, left: View, right: View) -> View {
        match right.to_constant() {
            Some(value) if !self.can_equal(left, value) => View::FALSE,
            Some(_) if left.is_constant() => View::TRUE,
            _ => self.reify(Kind::Equal(0), vec![left, -right]),
        }
    }

    pub(super) fn reify_within(&mut self, view: View, (min, max): Bounds) -> View {
        let bounds = self.get_bounds(view);
        if min <= bounds.0 && bounds.1 <= max {
            return View::TRUE;
        }
        self.reify(Kind::Member(Arc::new(Domain::new(min, max))), vec![view])
    }

    /// Rewrites `terms` as one view without an offset for each variable, in order, and returns the constant term.
    pub(super) fn normalize_sum(&self, terms: &mut Vec<View>) -> Result<Value, Error> {
        let (mut constant, mut magnitude): (Value, Value) = (0, 0);
        for term in terms.iter_mut() {
            *term = self.resolve(*term);
            let (min, max) = if term.is_constant() { (0, 0) } else { self.domains[term.variable()].bounds() };
            let term_magnitude = term.scale.abs().saturating_mul(max.max(-min)).saturating_add(term.offset.abs());
            magnitude = magnitude.saturating_add(term_magnitude);
            if magnitude > MAX_SUM_MAGNITUDE {
                return Err(new_overflow_error());
            }
            constant += term.offset;
            term.offset = 0;
        }
        terms.sort_unstable_by_key(|term| term.variable());
        terms.dedup_by(|next, previous| {
            let is_repeated = next.variable() == previous.variable();
            if is_repeated {
                previous.scale += next.scale;
            }
            is_repeated
        });
        terms.retain(|term| { term.scale } != 0);
        Ok(constant)
    }

    pub(super) fn define_sum(&mut self, mut terms: Vec<View>) -> Result<View, Error> {
        let constant = self.normalize_sum(&mut terms)?;
        if terms.len() <= 1 {
            return Ok(terms.first().map_or(View::constant(constant), |&term| term + constant));
        }
        let divisor = terms.iter().fold(0, |divisor, term| super::compute_gcd(divisor, term.scale));
        let (min, max) = self.get_sum_bounds(&terms);
        let total = self.new_variable(Domain::new(min / divisor, max / divisor)) * divisor;
        terms.push(-total);
        self.post(Kind::Equal(0), terms);
        Ok(total + constant)
    }

    pub(super) fn define_product(&mut self, left: View, right: View) -> Result<View, Error> {
        let bounds = check_magnitude(multiply_bounds(self.get_bounds(left), self.get_bounds(right)))?;
        match (left.to_constant(), right.to_constant()) {
            (Some(factor), _) => right.checked_mul(factor).ok_or_else(new_overflow_error),
            (_, Some(factor)) => left.checked_mul(factor).ok_or_else(new_overflow_error),
            _ => Ok(self.define_variable(Kind::Product, vec![left, right], bounds)),
        }
    }

    /// `items` must not be empty.
    pub(super) fn define_maximum(&mut self, items: Vec<View>) -> View {
        let bounds = items.iter().map(|&item| self.get_bounds(item)).reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)));
        self.define_variable(Kind::Maximum, items, bounds.unwrap_or_default())
    }

    pub(super) fn define_abs(&mut self, view: View) -> View {
        match self.get_bounds(view) {
            (0.., _) => view,
            (_, ..=0) => -view,
            (min, max) => self.define_variable(Kind::Maximum, vec![view, -view], (0, max.max(-min))),
        }
    }

    /// The value within `min` and `max` that is nearest to `view`.
    pub(super) fn define_clamped(&mut self, mut view: View, (min, max): Bounds) -> View {
        if self.get_bounds(view).0 < min {
            view = self.define_maximum(vec![view, View::constant(min)]);
        }
        if self.get_bounds(view).1 > max {
            view = -self.define_maximum(vec![-view, View::constant(-max)]);
        }
        view
    }

    /// `array[index]`, with `index` clamped to the range of `array`, which must not be empty.
    pub(super) fn define_element(&mut self, array: &[View], index: View) -> View {
        let index = self.define_clamped(index, (0, array.len() as Value - 1));
        if let Ok(&item) = array.iter().all_equal_value() {
            return item;
        }
        let bounds = array.iter().map(|&item| self.get_bounds(item)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.define_variable(Kind::Element, [&[index], array].concat(), bounds.unwrap_or_default())
    }
}
