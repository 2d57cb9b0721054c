//! The translation of a problem to CNF, and of a model to a solution.

use crate::formula::{Encoder, Lit, Model, Var, Variables};
use crate::{ObjectiveSpec, Stop, Value};

/// An objective as a weighted sum of the problem's literals.
///
/// The *cost* of a model is the sum of the weights of its true literals. The objective value is `offset` plus the cost
/// when minimizing, and `offset` minus the cost when maximizing. It must equal [`Rules::evaluate_objective`](crate::Rules::evaluate_objective).
#[derive(Clone, Debug, Default)]
pub struct LinearObjective {
    /// The objective value at cost 0.
    pub offset: Value,
    /// Each literal with its weight.
    pub terms: Vec<(Lit, u64)>,
}

/// Which solutions [`Reduction::refine`] may return for a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefinementMode {
    /// Any solution, so the model may be repaired.
    AllowRepair,
    /// Only the solution that the model decodes to, as counting and optimization require.
    ExactModel,
}

/// One encoding of an instance as clauses.
///
/// Each solution must correspond to exactly one assignment of the [projection
/// variables](Reduction::projection_variables), unless the encoder requests symmetry breaking. This keeps counts exact.
pub trait Reduction: Send + Sync {
    /// The type that a model decodes to.
    type Solution;

    /// The problem's variables. Auxiliary variables are numbered after them.
    fn variables(&self) -> &Variables;

    /// Adds the clauses, which must be the same on every call.
    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop>;

    /// Decodes the values of the problem's variables. It must terminate without a panic on any assignment.
    fn decode(&self, model: &Model) -> Self::Solution;

    /// The objective, if it is linear. [`encode_with_bound`] then encodes its bound; otherwise [`Reduction::encode`]
    /// must.
    fn linear_objective(&self) -> Option<LinearObjective> {
        None
    }

    /// The variables on which models are projected when they are counted or listed.
    fn projection_variables(&self) -> Vec<Var> {
        (0..self.variables().len()).map(Var::new).collect()
    }

    /// Whether [`Reduction::refine`] adds clauses during the search (CEGAR). A lazy reduction cannot be exported.
    fn is_lazy(&self) -> bool {
        false
    }

    /// Returns a solution, or else adds clauses that exclude `model` and no solution.
    fn refine(
        &self,
        model: &Model,
        _mode: RefinementMode,
        _encoder: &mut Encoder,
    ) -> Result<Option<Self::Solution>, Stop> {
        Ok(Some(self.decode(model)))
    }
}

/// Encodes `reduction`, and the bound of `spec` on its linear objective.
pub fn encode_with_bound<S>(
    reduction: &dyn Reduction<Solution = S>,
    spec: Option<ObjectiveSpec>,
    encoder: &mut Encoder,
) -> Result<(), Stop> {
    reduction.encode(encoder)?;
    if let Some(ObjectiveSpec { bound: Some(bound), sense, .. }) = spec
        && let Some(objective) = reduction.linear_objective()
    {
        let max_cost = bound.saturating_sub(objective.offset).saturating_mul(sense.sign());
        encoder.weighted_at_most(&objective.terms, max_cost)?;
    }
    Ok(())
}
