//! An instance on a subset of the variables of another, renumbered from 0.

use super::instance::Instance;
use crate::Value;
use crate::formula::{Lit, Model, Var};
use crate::sat::propagation::new_variable_mask;

pub(super) struct Subproblem {
    pub instance: Instance<'static>,
    /// For each variable of `instance`, the variable of the parent.
    variables: Vec<Var>,
}

impl Subproblem {
    /// The values of this instance's variables in `model`, a model of the parent.
    pub(super) fn restrict_model(&self, model: &Model) -> Model {
        Model(self.variables.iter().map(|var| model.is_true(var.lit(true))).collect())
    }

    /// Copies the values of `model`, a model of this instance, into `parent_model`.
    pub(super) fn patch_model(&self, model: &Model, parent_model: &mut Model) {
        self.variables.iter().zip(&model.0).for_each(|(var, &value)| parent_model.0[var.index()] = value);
    }
}

/// Builds subproblems of one instance, each in time that depends only on its own size.
pub(super) struct SubproblemBuilder {
    /// The weight of each literal of the parent.
    weights: Vec<Value>,
    is_decision_variable: Vec<bool>,
    local_variables: Vec<Option<Var>>,
}

impl SubproblemBuilder {
    pub(super) fn new(parent: &Instance) -> Self {
        let mut weights = vec![0; 2 * parent.variable_count];
        parent.terms.iter().for_each(|&(lit, weight)| weights[lit.code()] = weight);
        let is_decision_variable = new_variable_mask(parent.decision_variables.iter().copied(), parent.variable_count);
        Self { weights, is_decision_variable, local_variables: vec![None; parent.variable_count] }
    }

    pub(super) fn get_weight(&self, lit: Lit) -> Value {
        self.weights[lit.code()]
    }

    /// The literal of `var` that has no cost.
    pub(super) fn get_free_literal(&self, var: Var) -> Lit {
        var.lit(self.weights[var.lit(false).code()] > 0)
    }

    /// The instance with `clauses`, and the terms on their variables.
    pub(super) fn build_subproblem<'c>(&mut self, clauses: impl Iterator<Item = &'c [Lit]> + Clone) -> Subproblem {
        let mut variables: Vec<Var> = clauses.clone().flatten().map(|lit| lit.var()).collect();
        variables.retain(|&var| self.local_variables[var.index()].replace(var).is_none());
        variables.sort_unstable();
        let mut instance = Instance { variable_count: variables.len(), ..Instance::default() };
        for (local, &var) in (0..).map(Var::new).zip(&variables) {
            self.local_variables[var.index()] = Some(local);
            let lit = !self.get_free_literal(var);
            if self.weights[lit.code()] > 0 {
                instance.terms.push((local.lit(lit.is_positive()), self.weights[lit.code()]));
            }
            if self.is_decision_variable[var.index()] {
                instance.decision_variables.push(local);
            }
        }
        let to_local = |lit: &Lit| Some(self.local_variables[lit.var().index()]?.lit(lit.is_positive()));
        clauses.for_each(|clause| instance.clauses.push(clause.iter().filter_map(to_local)));
        variables.iter().for_each(|var| self.local_variables[var.index()] = None);
        Subproblem { instance, variables }
    }
}
