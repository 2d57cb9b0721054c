//! At-most-one detection (Ignatiev, Morgado and Marques-Silva, JSAT 2019).
//!
//! If at most one of the cost literals l₁, …, lₖ with weights w₁ ≥ … ≥ wₖ is false, their cost is w₂ + … + wₖ plus the
//! sum over j of (wⱼ − wⱼ₊₁)·[l₁ ∧ … ∧ lⱼ], where wₖ₊₁ = 0. This replaces k − 1 cores and their totalizers.

use std::cmp::Reverse;

use super::instance::Instance;
use crate::formula::{Lit, Model, Var};
use crate::limits::Limits;
use crate::sat::propagation::{FlatLists, Trail};
use crate::{Stop, Value};

/// Probing stops after this many propagated literals, about 30 ms.
const MAX_PROBED_LITERALS: usize = 1_000_000;

/// An objective that equals that of an [`Instance`] on every model.
pub(super) struct GroupedObjective {
    pub base_cost: Value,
    pub terms: Vec<(Lit, Value)>,
    /// The two inputs of each new variable, which is their conjunction. The variables follow those of the instance.
    conjunctions: Vec<[Lit; 2]>,
    /// The number of variables, including the new ones.
    pub variable_count: usize,
}

impl GroupedObjective {
    /// The clauses that define the new variables.
    pub(super) fn build_definitions(&self) -> FlatLists<Lit> {
        let mut clauses = FlatLists::default();
        for (index, &[left, right]) in (self.variable_count - self.conjunctions.len()..).zip(&self.conjunctions) {
            let output = Var::new(index).lit(true);
            clauses.push([!left, !right, output]);
            clauses.push([left, !output]);
            clauses.push([right, !output]);
        }
        clauses
    }

    /// `model` with the values of the new variables.
    pub(super) fn extend_model(&self, model: &Model) -> Model {
        let mut model = model.resized(self.variable_count - self.conjunctions.len());
        for inputs in &self.conjunctions {
            model.0.push(inputs.iter().all(|&input| model.is_true(input)));
        }
        model
    }

    /// Adds `members`, of which at most one is false, in the order of decreasing weight.
    fn add_group(&mut self, members: &[(Lit, Value)]) {
        let mut prefix = members[0].0;
        for (index, &(lit, weight)) in members.iter().enumerate() {
            if index > 0 {
                self.base_cost += weight;
                self.conjunctions.push([prefix, lit]);
                prefix = Var::new(self.variable_count).lit(true);
                self.variable_count += 1;
            }
            let step = weight - members.get(index + 1).map_or(0, |next| next.1);
            if step > 0 {
                self.terms.push((prefix, step));
            }
        }
    }
}

impl Instance<'_> {
    /// The objective with its at-most-one groups replaced.
    pub(super) fn get_grouped_objective(&self, limits: &Limits) -> Result<&GroupedObjective, Stop> {
        // `get_or_init` must not run the probing: a strategy can be suspended there, and would block the others.
        if let Some(objective) = self.grouped_objective.get() {
            return Ok(objective);
        }
        let objective = self.group_terms(&self.find_exclusions(limits)?, limits)?;
        Ok(self.grouped_objective.get_or_init(|| objective))
    }

    /// For each term, the sorted indices of the terms that unit propagation forbids to be false together with it.
    fn find_exclusions(&self, limits: &Limits) -> Result<Vec<Vec<u32>>, Stop> {
        let poller = &mut limits.new_poller();
        let mut term_indices = vec![None; 2 * self.variable_count];
        self.terms.iter().zip(0u32..).for_each(|(term, index)| term_indices[term.0.code()] = Some(index));
        let mut neighbors = vec![Vec::new(); self.terms.len()];
        let mut trail = Trail::from_clauses(self.clauses.clone(), self.variable_count, poller)?;
        if !trail.propagate(poller)? {
            return Ok(neighbors);
        }
        let (root_len, mut probed_count) = (trail.lits().len(), 0);
        for (&(lit, _), index) in self.terms.iter().zip(0u32..) {
            if trail.is_unassigned(lit.var()) && probed_count < MAX_PROBED_LITERALS {
                trail.decide(!lit);
                if trail.propagate(poller)? {
                    for other in trail.lits()[root_len..].iter().filter_map(|lit| term_indices[lit.code()]) {
                        neighbors[index as usize].push(other);
                        neighbors[other as usize].push(index);
                    }
                }
                probed_count += trail.lits().len() - root_len;
                trail.undo_level();
            }
        }
        for list in &mut neighbors {
            list.sort_unstable();
            list.dedup();
        }
        Ok(neighbors)
    }

    /// Partitions the terms greedily into cliques of `neighbors`.
    fn group_terms(&self, neighbors: &[Vec<u32>], limits: &Limits) -> Result<GroupedObjective, Stop> {
        let (base_cost, variable_count, mut poller) = (self.base_cost, self.variable_count, limits.new_poller());
        let mut objective = GroupedObjective { base_cost, terms: Vec::new(), conjunctions: Vec::new(), variable_count };
        let mut order: Vec<usize> = (0..self.terms.len()).filter(|&index| !neighbors[index].is_empty()).collect();
        order.sort_by_key(|&index| (Reverse(self.terms[index].1), neighbors[index].len()));
        let (mut is_grouped, mut is_candidate) = (vec![false; self.terms.len()], vec![false; self.terms.len()]);
        for first in order {
            if is_grouped[first] {
                continue;
            }
            let mut members = vec![first];
            let mut candidates: Vec<usize> = neighbors[first].iter().map(|&index| index as usize).collect();
            candidates.retain(|&index| !is_grouped[index]);
            // A candidate with many neighbors among the others leaves the most room for further members.
            candidates.iter().for_each(|&index| is_candidate[index] = true);
            poller.advance(candidates.iter().map(|&index| neighbors[index].len() as u64).sum())?;
            candidates.sort_by_cached_key(|&index| {
                (self.terms[index].1, neighbors[index].iter().filter(|&&other| is_candidate[other as usize]).count())
            });
            candidates.iter().for_each(|&index| is_candidate[index] = false);
            while let Some(next) = candidates.pop() {
                members.push(next);
                candidates.retain(|&index| neighbors[next].binary_search(&(index as u32)).is_ok());
            }
            if members.len() > 1 {
                members.iter().for_each(|&index| is_grouped[index] = true);
                members.sort_by_key(|&index| Reverse(self.terms[index].1));
                objective.add_group(&members.iter().map(|&index| self.terms[index]).collect::<Vec<_>>());
            }
        }
        objective.terms.extend(self.terms.iter().zip(is_grouped).filter(|entry| !entry.1).map(|entry| entry.0));
        Ok(objective)
    }
}
