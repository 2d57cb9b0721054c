//! A minimization problem in normal form: hard clauses, and a positive weight on each cost literal.

use std::sync::OnceLock;

use super::at_most_one::GroupedObjective;
use crate::formula::{Encoder, Lit, Model, Var};
use crate::limits::Limits;
use crate::sat::propagation::{FlatLists, LBool, Trail};
use crate::{Stop, Value};

/// Adds clauses that exclude a model which is not a solution. Returns whether the model is a solution.
pub(super) type RefineFn<'a> = &'a (dyn Fn(&Model, &mut Encoder) -> Result<bool, Stop> + Sync);

/// The reduction behind an instance, which can be encoded again into a sink that supports linear constraints.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub encode: &'a (dyn Fn(&mut Encoder) -> Result<(), Stop> + Sync),
    /// The number of the reduction's own variables.
    pub variable_count: usize,
    pub terms: &'a [(Lit, u64)],
}

/// The cost of a model is `base_cost` plus the weights of its true `terms`.
#[derive(Default)]
pub(super) struct Instance<'a> {
    pub variable_count: usize,
    /// No clause has a variable twice.
    pub clauses: FlatLists<Lit>,
    /// No variable occurs twice.
    pub terms: Vec<(Lit, Value)>,
    pub base_cost: Value,
    /// The variables that determine a solution.
    pub decision_variables: Vec<Var>,
    /// The refinement of a lazy reduction, whose `clauses` are only a relaxation.
    pub refine: Option<RefineFn<'a>>,
    pub source: Option<Source<'a>>,
    pub grouped_objective: OnceLock<GroupedObjective>,
}

impl Instance<'_> {
    /// Sets the objective to the sum of `terms`, which may repeat variables.
    pub(super) fn set_objective(&mut self, terms: &[(Lit, u64)]) {
        let mut weights = vec![0; 2 * self.variable_count];
        terms.iter().for_each(|&(lit, weight)| weights[lit.code()] += Value::from(weight));
        for &(lit, _) in terms {
            let [own, opposite] = [lit, !lit].map(|lit| std::mem::take(&mut weights[lit.code()]));
            self.base_cost += own.min(opposite);
            if own != opposite {
                self.terms.push((lit.with_polarity(own > opposite), (own - opposite).abs()));
            }
        }
    }

    pub(super) fn evaluate_cost(&self, model: &Model) -> Value {
        self.base_cost + sum_true_weights(&self.terms, model)
    }

    pub(super) fn literal_count(&self) -> usize {
        self.clauses.items.len()
    }

    /// Fixes the cost literals that exceed `max_cost`, and applies unit propagation. Returns `None` on a conflict.
    /// The fixed literals become unit clauses, so the models within `max_cost` and their costs are unchanged.
    pub(super) fn into_simplified(self, max_cost: Value, limits: &Limits) -> Result<Option<Self>, Stop> {
        let poller = &mut limits.new_poller();
        let Self { variable_count, clauses, mut terms, mut base_cost, mut decision_variables, refine, source, .. } =
            self;
        let mut trail = Trail::from_clauses(clauses, variable_count, poller)?;
        terms.iter().filter(|term| base_cost + term.1 > max_cost).for_each(|&(lit, _)| trail.assign(!lit));
        if !trail.propagate(poller)? {
            return Ok(None);
        }
        let mut clauses = trail.collect_residual_clauses(poller)?;
        trail.lits().iter().for_each(|&lit| clauses.push([lit]));
        base_cost += terms.iter().filter(|term| trail.value(term.0) == LBool::True).map(|term| term.1).sum::<Value>();
        terms.retain(|term| trail.is_unassigned(term.0.var()));
        decision_variables.retain(|&var| trail.is_unassigned(var));
        Ok(Some(Self {
            variable_count,
            clauses,
            terms,
            base_cost,
            decision_variables,
            refine,
            source,
            ..Self::default()
        }))
    }
}

/// The total weight of the `terms` that are true in `model`.
pub(super) fn sum_true_weights(terms: &[(Lit, Value)], model: &Model) -> Value {
    terms.iter().filter(|term| model.is_true(term.0)).map(|term| term.1).sum()
}
