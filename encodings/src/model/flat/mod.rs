//! The flat form of a model: primitive constraints `result = f(arguments)` over affine views of variables.
//!
//! The declared variables keep their indices, and auxiliary ones follow. A Boolean is a view with values in {0, 1}.
//! The passes run in this order: `lower` (with `decompose` and `scheduling`), `presolve`, `objective`, `polarity`.

mod builder;
mod decompose;
mod lower;
mod objective;
mod polarity;
mod presolve;
mod propagate;
mod scheduling;
mod view;

use std::sync::Arc;

pub(super) use view::{View, compute_gcd};

use super::graph::Bounds;
use super::{Automaton, ConstraintModel, Domain};
use crate::{Error, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Or,
    /// The sum of the arguments is at most the value.
    AtMost(Value),
    /// The sum of the arguments equals the value.
    Equal(Value),
    Member(Arc<Domain>),
    /// An odd number of the arguments are true.
    Xor,
    Maximum,
    Product,
    /// The index, which the constraint keeps in range, then the array.
    Element,
    // The result of each remaining kind is true.
    AllDifferent(Option<Arc<Domain>>),
    Table(Arc<[i64]>),
    Regular(Arc<Automaton>),
    /// The successors are a permutation, whose cycles of length at least 2 number at most one.
    SingleCycle,
}

impl Kind {
    /// Whether the two directions of the constraint can be encoded separately.
    pub(super) fn is_reifiable(&self) -> bool {
        matches!(self, Self::Or | Self::AtMost(_) | Self::Equal(_) | Self::Member(_))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub kind: Kind,
    pub result: View,
    pub arguments: Vec<View>,
    /// For a reifiable kind: whether a true `result` implies the relation.
    pub if_true: bool,
    /// For a reifiable kind: whether a false `result` implies the negated relation.
    pub if_false: bool,
}

impl Constraint {
    pub(super) fn new(kind: Kind, result: View, arguments: Vec<View>) -> Self {
        Self { kind, result, arguments, if_true: true, if_false: true }
    }

    /// The result and the arguments that are not constant.
    pub(super) fn iter_views(&self) -> impl Iterator<Item = View> {
        self.arguments.iter().copied().chain([self.result]).filter(|view| !view.is_constant())
    }
}

#[derive(Debug, Default)]
pub(super) struct FlatModel {
    /// Never empty: see `is_unsatisfiable`.
    pub domains: Vec<Domain>,
    /// For each variable, a view that equals it: the variable itself unless it has been replaced.
    aliases: Vec<View>,
    /// For each variable, the value of `clock` after its last change.
    change_times: Vec<u32>,
    clock: u32,
    pub constraints: Vec<Constraint>,
    /// The terms of the objective, negated if it is maximized.
    pub cost: Vec<View>,
    /// Variables that occur nowhere else, each with the terms of its value. Those may use later entries.
    pub eliminated: Vec<(usize, Vec<View>)>,
    /// Whether a domain became empty. The other fields are then meaningless.
    pub is_unsatisfiable: bool,
}

impl FlatModel {
    /// Flattens and simplifies `model`. Unless `preserves_counts`, it may eliminate projected variables.
    pub(super) fn new(model: &ConstraintModel, preserves_counts: bool) -> Result<Self, Error> {
        let mut flat = Self::default();
        let resources = lower::lower_model(model, &mut flat)?;
        flat.presolve()?;
        if !resources.is_empty() && !flat.is_unsatisfiable {
            // The decomposition depends on the bounds that presolve has found.
            resources.iter().try_for_each(|arguments| flat.post_cumulative(arguments))?;
            flat.presolve()?;
        }
        if !flat.is_unsatisfiable {
            let is_projected = flat.mark_representatives(model, |index| !model.graph.variables[index].is_hidden);
            flat.expand_objective(|variable| !(preserves_counts && is_projected[variable]))?;
            flat.apply_half_reification(&flat.mark_representatives(model, |_| true));
        }
        Ok(flat)
    }

    /// For each variable, whether a declared variable that satisfies `is_selected` is a view of it.
    pub(super) fn mark_representatives(
        &self,
        model: &ConstraintModel,
        is_selected: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let mut is_marked = vec![false; self.domains.len()];
        let views = (0..model.variable_count()).filter(|&index| is_selected(index)).map(View::new);
        for view in views.map(|view| self.resolve(view)).filter(|view| !view.is_constant()) {
            is_marked[view.variable()] = true;
        }
        is_marked
    }

    /// `view` in terms of a variable that is neither replaced nor fixed, or as a constant.
    pub(super) fn resolve(&self, mut view: View) -> View {
        while !view.is_constant() {
            let alias = self.aliases[view.variable()];
            if alias.variable() == view.variable() {
                let (min, max) = self.domains[view.variable()].bounds();
                return if min == max { View::constant(view.apply(min)) } else { view };
            }
            view = alias * view.scale + view.offset;
        }
        view
    }

    pub(super) fn get_bounds(&self, view: View) -> Bounds {
        if view.is_constant() {
            return (view.offset, view.offset);
        }
        let (min, max) = self.domains[view.variable()].bounds();
        if view.scale > 0 { (view.apply(min), view.apply(max)) } else { (view.apply(max), view.apply(min)) }
    }

    /// The bounds of the sum of `terms`.
    pub(super) fn get_sum_bounds(&self, terms: &[View]) -> Bounds {
        terms.iter().map(|&term| self.get_bounds(term)).fold((0, 0), |sum, term| (sum.0 + term.0, sum.1 + term.1))
    }

    /// The number of values of `view`.
    pub(super) fn get_size(&self, view: View) -> u64 {
        if view.is_constant() { 1 } else { self.domains[view.variable()].len().try_into().unwrap_or(u64::MAX) }
    }

    pub(super) fn can_equal(&self, view: View, value: Value) -> bool {
        match view.is_constant() {
            true => view.offset == value,
            false => view.invert(value).is_some_and(|value| self.domains[view.variable()].contains(value)),
        }
    }

    /// The largest value of `view` that is at most `value`. `view` must not be constant, and must have one.
    pub(super) fn find_at_most(&self, view: View, value: Value) -> Value {
        let (domain, (min, max)) = (&self.domains[view.variable()], view.invert_bounds((value, value)));
        let member = if view.scale.is_positive() { domain.find_at_most(max) } else { domain.find_at_least(min) };
        view.apply(member.expect("value is at least the minimum of view"))
    }

    /// The values of `view` in increasing order.
    pub(super) fn list_values(&self, view: View) -> Vec<Value> {
        if view.is_constant() {
            return vec![view.offset];
        }
        let values = self.domains[view.variable()].values().map(|value| view.apply(value));
        if view.scale > 0 { values.collect() } else { values.rev().collect() }
    }
}
