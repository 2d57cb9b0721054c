//! An instance without relaxation variables, for the strategies that evaluate soft clauses directly.

use super::instance::Instance;
use crate::formula::{Lit, Model};
use crate::limits::Limits;
use crate::sat::propagation::FlatLists;
use crate::{Stop, Value};

/// Hard and soft clauses. The cost of an assignment is `base_cost` plus the weights of its falsified soft clauses.
pub(super) struct WeightedClauses {
    /// The hard clauses, followed by the soft clauses.
    pub clauses: FlatLists<Lit>,
    pub hard_count: usize,
    /// The weight of each soft clause.
    pub weights: Vec<Value>,
    /// The relaxation literals, each with the index of its soft clause.
    relaxations: Vec<(Lit, usize)>,
}

impl WeightedClauses {
    /// Replaces each cost literal `r` that occurs only in one clause `C ∨ r`, and in clauses `¬r ∨ ¬l` for literals
    /// `l` of `C`, by the soft clause `C`. Every other cost literal becomes a soft unit clause.
    pub(super) fn new(instance: &Instance, limits: &Limits) -> Result<Self, Stop> {
        let (source, poller) = (&instance.clauses, &mut limits.new_poller());
        let occurrences = source.build_occurrence_lists(instance.variable_count, poller)?;
        let (mut is_dropped, mut is_removed) = (vec![false; source.len()], vec![false; instance.variable_count]);
        let (mut is_retained, mut marks) =
            (vec![false; instance.variable_count], vec![None; 2 * instance.variable_count]);
        let mut definitions = vec![None; instance.terms.len()];
        let mut order: Vec<usize> = (0..instance.terms.len()).collect();
        // Relaxation variables usually follow the variables of their clauses.
        order.sort_by_key(|&index| std::cmp::Reverse(instance.terms[index].0));
        for index in order {
            let lit = instance.terms[index].0;
            let [clause_index] = occurrences[lit.code()] else { continue };
            let (clause, converses) = (&source[clause_index as usize], &occurrences[(!lit).code()]);
            if is_retained[lit.var().index()] || is_dropped[clause_index as usize] || clause.len() < 2 {
                continue;
            }
            poller.advance((clause.len() + converses.len()) as u64)?;
            clause.iter().for_each(|&member| marks[(!member).code()] = Some(lit));
            let is_converse =
                |clause: &[Lit]| clause.len() == 2 && clause.iter().all(|member| marks[member.code()] == Some(lit));
            if clause.iter().all(|member| !is_removed[member.var().index()])
                && converses.iter().all(|&converse| is_converse(&source[converse as usize]))
            {
                clause.iter().for_each(|member| is_retained[member.var().index()] = true);
                converses.iter().chain([&clause_index]).for_each(|&dropped| is_dropped[dropped as usize] = true);
                (is_removed[lit.var().index()], definitions[index]) = (true, Some(clause));
            }
        }
        let (mut clauses, mut relaxations) = (FlatLists::default(), Vec::new());
        source.iter().zip(is_dropped).filter(|entry| !entry.1).for_each(|entry| clauses.push(entry.0.iter().copied()));
        let hard_count = clauses.len();
        for (&(lit, _), definition) in instance.terms.iter().zip(definitions) {
            relaxations.extend(definition.map(|_| (lit, clauses.len())));
            clauses.push(definition.unwrap_or(&[!lit]).iter().copied().filter(|&member| member != lit));
        }
        Ok(Self { clauses, hard_count, weights: instance.terms.iter().map(|term| term.1).collect(), relaxations })
    }

    /// The model of the instance that corresponds to `values`, which satisfy the hard clauses.
    pub(super) fn build_model(&self, values: &[bool]) -> Model {
        let mut model = Model(values.to_vec());
        for &(lit, clause) in &self.relaxations {
            model.0[lit.var().index()] = model.satisfies(&self.clauses[clause]) != lit.is_positive();
        }
        model
    }
}
