//! Chronological backtracking over the variables in order, without the unit propagation that `dpll` adds.

use reductio_encodings::problems::cnf::format_clause;
use reductio_encodings::problems::wcnf::SoftClauses;

use super::Formula;
use crate::Value;
use crate::formula::{Atom, Cnf, Lit, Model, Var};
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::backtrack::{Backtrack, search_as_engine};

/// Searches the models of `hard`, with branch and bound on the falsified weight of `soft`.
pub(in crate::problems) fn search_assignments(
    hard: &Cnf,
    soft: &SoftClauses,
    context: &SearchContext<Model>,
) -> SearchResult {
    context.limits.check_memory(64 * (hard.variable_count() + hard.len()) as u64, "the search")?;
    let mut clauses_by_depth = vec![Vec::new(); hard.variable_count() + 1];
    let soft_clauses = soft.iter().map(|(clause, weight)| (clause, Some(weight)));
    for (clause, weight) in hard.clauses().map(|clause| (clause, None)).chain(soft_clauses) {
        clauses_by_depth[clause.iter().map(|lit| lit.var().index() + 1).max().unwrap_or(0)].push((clause, weight));
    }
    let empty_clause_weights = clauses_by_depth[0].iter().filter_map(|&(_, weight)| weight);
    let lower_bounds = vec![soft.min_cost() + empty_clause_weights.map(|weight| weight.max(0)).sum::<Value>()];
    let has_empty_clause = clauses_by_depth[0].iter().any(|(_, weight)| weight.is_none());
    let root = PartialAssignment {
        clauses_by_depth: &clauses_by_depth,
        values: Model::default(),
        lower_bounds,
        has_empty_clause,
    };
    search_as_engine(root, context)
}

/// A clause with its weight, or with `None` if it is hard.
type WeightedClause<'a> = (&'a [Lit], Option<Value>);

/// The values of the first variables. Choice 0 sets the next variable to false, and choice 1 to true.
#[derive(Clone)]
struct PartialAssignment<'a> {
    /// At index d, the clauses whose last variable is assigned at depth d.
    clauses_by_depth: &'a [Vec<WeightedClause<'a>>],
    values: Model,
    /// The lower bound on the cost at each depth so far.
    lower_bounds: Vec<Value>,
    has_empty_clause: bool,
}

impl PartialAssignment<'_> {
    /// The clauses that `choice` fully assigns, each with whether it is satisfied.
    fn evaluate_clauses(&self, choice: usize) -> impl Iterator<Item = (WeightedClause<'_>, bool)> {
        let decision = Var::new(self.values.0.len()).lit(choice == 1);
        let is_true =
            move |&lit: &Lit| if lit.var() == decision.var() { lit == decision } else { self.values.is_true(lit) };
        self.clauses_by_depth[decision.var().index() + 1]
            .iter()
            .map(move |&clause| (clause, clause.0.iter().any(is_true)))
    }

    fn find_conflict(&self, choice: usize) -> Option<&[Lit]> {
        let mut clauses = self.evaluate_clauses(choice);
        clauses.find_map(|((clause, weight), is_satisfied)| (weight.is_none() && !is_satisfied).then_some(clause))
    }
}

impl Backtrack for PartialAssignment<'_> {
    type Solution = Model;

    fn choice_count(&self) -> usize {
        if self.has_empty_clause || self.is_solution() { 0 } else { 2 }
    }

    fn is_consistent(&self, choice: usize) -> bool {
        self.find_conflict(choice).is_none()
    }

    fn apply(&mut self, choice: usize) {
        // The bound assumes that each clause of negative weight is falsified, until it is satisfied.
        let increases = self.evaluate_clauses(choice).filter_map(|((_, weight), is_satisfied)| {
            weight.map(|weight| if is_satisfied { -weight } else { weight }.max(0))
        });
        let lower_bound = self.lower_bounds[self.values.0.len()] + increases.sum::<Value>();
        self.lower_bounds.push(lower_bound);
        self.values.0.push(choice == 1);
    }

    fn undo(&mut self, _: usize) {
        self.lower_bounds.pop();
        self.values.0.pop();
    }

    fn is_solution(&self) -> bool {
        !self.has_empty_clause && self.values.0.len() + 1 == self.clauses_by_depth.len()
    }

    fn to_solution(&self) -> Model {
        self.values.clone()
    }

    fn objective_bound(&self) -> Option<Value> {
        self.lower_bounds.last().copied()
    }

    fn get_atom(&self, choice: usize) -> Atom {
        Formula::get_atom(Var::new(self.values.0.len()).lit(choice == 1))
    }

    fn explain_conflict(&self, choice: usize) -> String {
        self.find_conflict(choice)
            .map(|clause| format!("the clause ({}) is false", format_clause(clause)))
            .unwrap_or_default()
    }
}
