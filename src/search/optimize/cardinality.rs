//! Recovers the cardinality constraints on cost variables that a formula encodes with auxiliary variables.
//!
//! Without the cost variables, each encoded constraint is a small connected component in which every input has one
//! polarity. Branch and bound proves how many of these inputs can be true, so the result is valid for any encoding.

use itertools::Itertools;
use reductio_encodings::graph::UnionFind;
use rustc_hash::FxHashMap;

use super::bounds::{Bounds, Worker};
use super::branch_and_bound;
use super::instance::Instance;
use super::rows::Row;
use super::subproblem::SubproblemBuilder;
use crate::formula::Lit;
use crate::job::EngineContext;
use crate::portfolio::SearchStatus;
use crate::sat::propagation::new_variable_mask;
use crate::{Stop, Value};

/// The maximum size of a component: about that of a sequential counter for 30 of 100 inputs.
const MAX_COMPONENT_CLAUSES: usize = 6000;
/// The conflict limit for each distinct component.
const MAX_CONFLICTS: u64 = 5000;

/// Returns rows on the cost variables that every model satisfies, one for each component and for each other clause, or
/// `None` if some component does not look like a cardinality constraint.
pub(super) fn recover_rows(instance: &Instance, context: &EngineContext) -> Result<Option<Vec<Row>>, Stop> {
    let is_input = new_variable_mask(instance.terms.iter().map(|term| term.0.var()), instance.variable_count);
    let find_auxiliary = |clause: &[Lit]| clause.iter().map(|lit| lit.var().index()).find(|&index| !is_input[index]);
    let (mut sets, mut rows) = (UnionFind::new(instance.variable_count), Vec::new());
    for clause in instance.clauses.iter() {
        let Some(first) = find_auxiliary(clause) else {
            rows.push(Row::new_cardinality(clause.iter().map(|&lit| !lit), clause.len() as Value - 1));
            continue;
        };
        let auxiliaries = clause.iter().map(|lit| lit.var().index()).filter(|&index| !is_input[index]);
        auxiliaries.for_each(|index| _ = sets.union(first, index));
    }
    let keyed = instance.clauses.iter().filter_map(|clause| Some((sets.find_root(find_auxiliary(clause)?), clause)));
    let keyed = keyed.sorted_by_key(|entry| entry.0).collect_vec();
    let mut components = Vec::new();
    for group in keyed.chunk_by(|a, b| a.0 == b.0) {
        let lits = group.iter().flat_map(|entry| entry.1).copied().filter(|lit| is_input[lit.var().index()]);
        let inputs = lits.sorted_unstable().dedup().collect_vec();
        if group.len() > MAX_COMPONENT_CLAUSES || inputs.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Ok(None);
        }
        components.extend((!inputs.is_empty()).then_some((group, inputs)));
    }
    let (mut builder, mut minima, mut has_cardinality) =
        (SubproblemBuilder::new(instance), FxHashMap::default(), false);
    for (group, inputs) in components {
        context.limits.check()?;
        let mut component = builder.build_subproblem(group.iter().map(|entry| entry.1)).instance;
        // The terms and the inputs are both ordered by variable.
        for (term, input) in component.terms.iter_mut().zip(&inputs) {
            *term = (term.0.var().lit(input.is_positive()), 1);
        }
        let key = (component.clauses.items.clone(), component.clauses.bounds.clone(), component.terms.clone());
        let minimum = match minima.get(&key) {
            Some(&minimum) => minimum,
            None => {
                let bounds = Bounds::new(None, &|_, _| Ok(SearchStatus::Incomplete));
                let worker = Worker::new(&component, &bounds, context, 0, 0.0);
                let status = branch_and_bound::search_with_conflict_limit(&worker, None, MAX_CONFLICTS)?;
                *minima.entry(key).or_insert(bounds.get_best_cost().filter(|_| status.is_decided()).unwrap_or(0))
            }
        };
        has_cardinality |= minimum > 1;
        rows.push(Row::new_cardinality(inputs.iter().map(|&lit| !lit), inputs.len() as Value - minimum));
    }
    Ok(has_cardinality.then_some(rows))
}
