//! Presolve: domain changes, aliases, the propagation loop and common subexpression elimination.
//!
//! Every step preserves the set of solutions. The loop may stop before its fixpoint, so no later pass relies on one.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{Constraint, FlatModel, Kind, View};
use crate::model::Domain;
use crate::model::graph::Bounds;
use crate::{Error, Value};

/// Bounds can converge by 1 in each sweep, as for x < y < x. The limit keeps presolve linear.
const MAX_SWEEPS: usize = 24;
/// Each round merges one more level of nested common subexpressions.
const MAX_MERGE_ROUNDS: usize = 3;

impl FlatModel {
    /// Applies `narrow` to the domain of the variable of `view`, which is resolved and not constant.
    fn update_domain(&mut self, view: View, narrow: impl FnOnce(&Domain) -> Domain) {
        let domain = narrow(&self.domains[view.variable()]);
        if domain.is_empty() {
            self.is_unsatisfiable = true;
        } else if domain != self.domains[view.variable()] {
            self.domains[view.variable()] = domain;
            self.record_change(view.variable());
        }
    }

    fn record_change(&mut self, variable: usize) {
        self.clock += 1;
        self.change_times[variable] = self.clock;
    }

    pub(super) fn restrict_bounds(&mut self, view: View, (min, max): Bounds) {
        let view = self.resolve(view);
        let bounds = self.get_bounds(view);
        if min <= bounds.0 && bounds.1 <= max {
        } else if view.is_constant() {
            self.is_unsatisfiable = true;
        } else {
            let (min, max) = view.invert_bounds((min, max));
            self.update_domain(view, |domain| domain.intersect(&Domain::new(min, max)));
        }
    }

    pub(super) fn restrict_domain(&mut self, view: View, allowed: &Domain) {
        let view = self.resolve(view);
        match view.to_constant() {
            Some(value) => self.is_unsatisfiable |= !allowed.contains(value),
            None => self.update_domain(view, |domain| domain.intersect(&view.invert_domain(allowed))),
        }
    }

    pub(super) fn remove_values(&mut self, view: View, forbidden: &Domain) {
        let view = self.resolve(view);
        match view.to_constant() {
            Some(value) => self.is_unsatisfiable |= forbidden.contains(value),
            None => self.update_domain(view, |domain| domain.subtract(&view.invert_domain(forbidden))),
        }
    }

    pub(super) fn remove_value(&mut self, view: View, value: Value) {
        self.remove_values(view, &Domain::new(value, value));
    }

    /// Replaces `variable` by `view`, whose variable is another one. Neither may be replaced already.
    pub(super) fn replace_variable(&mut self, variable: usize, view: View) {
        let domain = self.domains[variable].clone();
        self.restrict_domain(view, &domain);
        self.aliases[variable] = view;
        self.record_change(variable);
    }

    /// Afterward, each view in a constraint is resolved, and each sum is normalized.
    pub(super) fn presolve(&mut self) -> Result<(), Error> {
        let constraints = std::mem::take(&mut self.constraints);
        // Each constraint with the time at which its last simplification started.
        let mut entries: Vec<(Constraint, Option<u32>)> =
            constraints.into_iter().map(|constraint| (constraint, None)).collect();
        for round in 0..=MAX_MERGE_ROUNDS {
            self.propagate_constraints(&mut entries)?;
            if self.is_unsatisfiable {
                return Ok(());
            } else if round == MAX_MERGE_ROUNDS || !merge_duplicates(&mut entries) {
                break;
            }
        }
        for (mut constraint, time) in entries {
            if self.is_stale(&constraint, time) {
                self.normalize_constraint(&mut constraint)?;
            }
            self.constraints.push(constraint);
        }
        Ok(())
    }

    fn is_stale(&self, constraint: &Constraint, time: Option<u32>) -> bool {
        time.is_none_or(|time| constraint.iter_views().any(|view| self.change_times[view.variable()] > time))
    }

    /// Sweeps backward and forward in turn: required values flow from users to definitions, and bounds the other way.
    fn propagate_constraints(&mut self, entries: &mut Vec<(Constraint, Option<u32>)>) -> Result<(), Error> {
        let mut is_entailed = vec![false; entries.len()];
        for sweep in 0..MAX_SWEEPS {
            let start_time = self.clock;
            for step in 0..entries.len() {
                let index = if sweep % 2 == 0 { entries.len() - 1 - step } else { step };
                let (constraint, time) = &mut entries[index];
                if !is_entailed[index] && !self.is_unsatisfiable && self.is_stale(constraint, *time) {
                    *time = Some(self.clock);
                    is_entailed[index] = self.simplify_constraint(constraint)?;
                }
            }
            if self.clock == start_time {
                break;
            }
            self.compress_aliases();
        }
        let mut is_entailed = is_entailed.into_iter();
        entries.retain(|_| is_entailed.next() == Some(false));
        Ok(())
    }

    /// Points each alias at its representative, so that long chains are followed once.
    fn compress_aliases(&mut self) {
        let mut path = Vec::new();
        for mut variable in 0..self.aliases.len() {
            while !self.aliases[variable].is_constant() && self.aliases[variable].variable() != variable {
                path.push(variable);
                variable = self.aliases[variable].variable();
            }
            while let Some(variable) = path.pop() {
                self.aliases[variable] = self.resolve(self.aliases[variable]);
            }
        }
    }
}

/// Replaces each constraint that repeats an earlier function by the equality of their results. Returns whether any did.
fn merge_duplicates(entries: &mut [(Constraint, Option<u32>)]) -> bool {
    let (mut results, mut duplicates) = (FxHashMap::default(), Vec::new());
    results.reserve(entries.len());
    for (index, (constraint, _)) in entries.iter().enumerate() {
        if constraint.kind.is_reifiable() || !constraint.result.is_constant() {
            match results.entry((&constraint.kind, &constraint.arguments)) {
                Entry::Occupied(entry) => duplicates.push((index, *entry.get())),
                Entry::Vacant(entry) => _ = entry.insert(constraint.result),
            }
        }
    }
    for &(index, result) in &duplicates {
        entries[index] = (Constraint::new(Kind::Equal(0), View::TRUE, vec![entries[index].0.result, -result]), None);
    }
    !duplicates.is_empty()
}
