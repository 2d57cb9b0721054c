//! Expands the objective through the linear equalities that define its variables, so that unsat cores see its terms.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Constraint, FlatModel, Kind, View};
use crate::model::graph::new_overflow_error;
use crate::{Error, Value};

impl FlatModel {
    /// Normalizes `cost`, with the constant as its last term. An expanded variable that no other constraint uses is
    /// eliminated if it satisfies `is_eliminable`.
    pub(super) fn expand_objective(&mut self, is_eliminable: impl Fn(usize) -> bool) -> Result<(), Error> {
        let mut cost = std::mem::take(&mut self.cost);
        let mut constant = self.normalize_sum(&mut cost)?;
        let (mut definitions, mut use_counts) =
            (vec![None::<(usize, View)>; self.domains.len()], vec![0u32; self.domains.len()]);
        for (index, constraint) in self.constraints.iter().enumerate().filter(|_| !cost.is_empty()) {
            constraint.iter_views().for_each(|view| use_counts[view.variable()] += 1);
            if let Some(total) = self.find_total(constraint) {
                definitions[total.variable()].get_or_insert((index, total));
            }
        }
        let mut is_expanded = vec![false; self.domains.len()];
        let mut coefficients: FxHashMap<usize, Value> = cost.iter().map(|term| (term.variable(), term.scale)).collect();
        let mut queue: VecDeque<usize> = cost.iter().map(|term| term.variable()).collect();
        while let Some(variable) = queue.pop_front() {
            let Some((index, total)) = definitions[variable].take() else { continue };
            let Constraint { kind: Kind::Equal(bound), arguments, .. } = &self.constraints[index] else { continue };
            // No expanded variable may return to the objective.
            if arguments.iter().any(|term| is_expanded[term.variable()]) {
                continue;
            }
            let others = arguments.iter().filter(|&&term| term != total).map(|&term| -term);
            let value: Vec<View> = others.chain([View::constant(*bound)]).map(|term| term * total.scale).collect();
            let factor = coefficients.remove(&variable).unwrap_or(0);
            for term in &value {
                let term = term.checked_mul(factor).ok_or_else(new_overflow_error)?;
                constant = constant.checked_add(term.offset).ok_or_else(new_overflow_error)?;
                if !term.is_constant() {
                    let coefficient = coefficients.entry(term.variable()).or_default();
                    *coefficient = coefficient.checked_add(term.scale).ok_or_else(new_overflow_error)?;
                    queue.push_back(term.variable());
                }
            }
            is_expanded[variable] = true;
            if use_counts[variable] == 1 && is_eliminable(variable) && self.domains[variable].intervals().len() == 1 {
                self.eliminate_variable(variable, index, value, &mut use_counts)?;
            }
        }
        let terms = coefficients.into_iter().map(|(variable, coefficient)| View::new(variable) * coefficient);
        let mut cost = terms.chain([View::constant(constant)]).collect();
        let constant = self.normalize_sum(&mut cost)?;
        cost.push(View::constant(constant));
        self.cost = cost;
        Ok(())
    }

    /// The term of a required equality that has a unit coefficient and the widest range, which is taken as its total.
    fn find_total(&self, constraint: &Constraint) -> Option<View> {
        if !matches!(constraint.kind, Kind::Equal(_)) || constraint.result != View::TRUE {
            return None;
        }
        let get_span = |&term: &View| self.get_bounds(term).1 - self.get_bounds(term).0;
        let is_negative = |term: &&View| term.scale.is_negative();
        let negative_count = constraint.arguments.iter().filter(is_negative).count();
        // A term that alone has its sign is the total of the others, even if its declared domain is narrow.
        let widest = constraint.arguments.iter().copied().max_by_key(|term| {
            let same_sign_count =
                if is_negative(&term) { negative_count } else { constraint.arguments.len() - negative_count };
            (same_sign_count == 1 && term.scale.abs() == 1, get_span(term))
        })?;
        (widest.scale.abs() == 1 && self.get_size(widest) > 2).then_some(widest)
    }

    /// Replaces the equality at `index`, which gives `variable` its `value`, by the bounds of `variable`.
    fn eliminate_variable(
        &mut self,
        variable: usize,
        index: usize,
        value: Vec<View>,
        use_counts: &mut [u32],
    ) -> Result<(), Error> {
        let ((min, max), (sum_min, sum_max)) = (self.domains[variable].bounds(), self.get_sum_bounds(&value));
        self.constraints[index].iter_views().for_each(|view| use_counts[view.variable()] -= 1);
        self.constraints[index] = Constraint::new(Kind::AtMost(0), View::TRUE, Vec::new());
        for (is_needed, bound, result) in [(sum_max > max, max, View::TRUE), (sum_min < min, min - 1, View::FALSE)] {
            if is_needed {
                let mut constraint = Constraint::new(Kind::AtMost(bound), result, value.clone());
                self.normalize_constraint(&mut constraint)?;
                constraint.iter_views().for_each(|view| use_counts[view.variable()] += 1);
                self.constraints.push(constraint);
            }
        }
        self.eliminated.push((variable, value));
        Ok(())
    }
}
