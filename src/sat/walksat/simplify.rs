//! Preprocessing for local search: unit propagation, and elimination of the variables that occur only in binary
//! clauses.
//!
//! Most at-most-one encodings connect their literals through such auxiliary variables. Moving the true literal of a
//! constraint then takes several non-improving flips, which local search rarely finds. Elimination by resolution
//! restores the pairwise encoding.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use crate::Stop;
use crate::formula::{Cnf, Lit, Model, Var};
use crate::limits::{LimitPoller, Limits};
use crate::sat::propagation::{FlatLists, Trail, new_variable_mask};

/// Elimination is skipped if it yields more clauses than this: about 500 MB, or 215 queens.
const MAX_RESOLVENT_CLAUSES: usize = 1 << 24;
const CLAUSE_BYTES: u64 = 32;
/// It is also skipped if it traverses more implications than this per allowed clause.
const MAX_STEPS_PER_CLAUSE: usize = 8;

pub(super) struct SimplifiedFormula {
    pub clauses: FlatLists<Lit>,
    pub occurrences: FlatLists<u32>,
    /// The original formula after propagation, or `None` if no simplification applied.
    original: Option<Trail>,
}

impl SimplifiedFormula {
    /// Returns `None` if unit propagation refutes `cnf` under `cube`.
    pub(super) fn new(cnf: &Cnf, cube: &[Lit], limits: &Limits) -> Result<Option<Self>, Stop> {
        let poller = &mut limits.new_poller();
        let (mut clauses, mut original) = (FlatLists::from_cnf(cnf, poller)?, None);
        if !cube.is_empty() || clauses.iter().any(|clause| clause.len() <= 2) {
            let mut trail = Trail::from_clauses(clauses, cnf.variable_count(), poller)?;
            cube.iter().for_each(|&lit| trail.assign(lit));
            if !trail.propagate(poller)? {
                return Ok(None);
            }
            let residual = trail.collect_residual_clauses(poller)?;
            clauses = eliminate_binary_variables(&residual, cnf.variable_count(), limits)?.unwrap_or(residual);
            original = Some(trail);
        }
        Ok(Some(Self { occurrences: clauses.build_occurrence_lists(cnf.variable_count(), poller)?, clauses, original }))
    }

    pub(super) fn variable_count(&self) -> usize {
        self.occurrences.len() / 2
    }

    /// The numbers of positive and negative occurrences of `var`.
    fn count_occurrences(&self, var: Var) -> [usize; 2] {
        [true, false].map(|value| self.occurrences[var.lit(value).code()].len())
    }

    /// Assigns each variable its more frequent polarity, or a random one on a tie.
    pub(super) fn create_initial_assignment(&self, rng: &mut Pcg64Mcg) -> Model {
        let value = |var: Var| match self.count_occurrences(var) {
            [0, 0] => self.original.as_ref().is_some_and(|trail| trail.satisfies(&[var.lit(true)])),
            [positive, negative] if positive == negative => rng.random(),
            [positive, negative] => positive > negative,
        };
        Model((0..self.variable_count()).map(Var::new).map(value).collect())
    }

    /// Assigns the eliminated variables. Only binary clauses remain, so any value that propagates without conflict is
    /// safe. Returns `None` if those clauses are unsatisfiable.
    pub(super) fn extend_model(mut self, model: Model, poller: &mut LimitPoller) -> Result<Option<Model>, Stop> {
        let Some(mut trail) = self.original.take() else { return Ok(Some(model)) };
        model
            .true_literals()
            .filter(|lit| self.count_occurrences(lit.var()) != [0, 0])
            .for_each(|lit| trail.assign(lit));
        for var in (0..self.variable_count()).map(Var::new) {
            if trail.propagate(poller)? && trail.is_unassigned(var) {
                trail.decide(var.lit(false));
                if !trail.propagate(poller)? {
                    trail.undo_level();
                    trail.assign(var.lit(true));
                }
            }
        }
        // Local search does not detect a contradiction among the eliminated variables.
        Ok(trail.propagate(poller)?.then(|| trail.to_model()))
    }
}

/// Replaces each implication chain through binary-only variables by one clause. Returns `None` if no variable or every
/// variable is binary-only, or if a size limit is exceeded.
fn eliminate_binary_variables(
    clauses: &FlatLists<Lit>,
    variable_count: usize,
    limits: &Limits,
) -> Result<Option<FlatLists<Lit>>, Stop> {
    let poller = &mut limits.new_poller();
    let mut resolved = FlatLists::default();
    clauses.iter().filter(|clause| clause.len() > 2).for_each(|clause| resolved.push(clause.iter().copied()));
    let is_retained = new_variable_mask(resolved.items.iter().map(|lit| lit.var()), variable_count);
    if resolved.items.is_empty() || clauses.items.iter().all(|lit| is_retained[lit.var().index()]) {
        return Ok(None);
    }
    let binaries = || clauses.iter().filter(|clause| clause.len() == 2);
    let edges = || binaries().flat_map(|pair| [((!pair[0]).code(), pair[1]), ((!pair[1]).code(), pair[0])]);
    let implication_graph = FlatLists::from_entries(2 * variable_count, Lit::from_code(0), edges, poller)?;
    let max_clauses = MAX_RESOLVENT_CLAUSES.min((limits.max_memory() / 4 / CLAUSE_BYTES) as usize);
    let (mut reached_from, mut stack, mut steps) = (vec![None; 2 * variable_count], Vec::new(), 0);
    for source in (0..2 * variable_count).map(Lit::from_code).filter(|lit| is_retained[lit.var().index()]) {
        reached_from[source.code()] = Some(source);
        stack.push(source);
        while let Some(lit) = stack.pop() {
            steps += implication_graph[lit.code()].len();
            poller.advance(1 + implication_graph[lit.code()].len() as u64)?;
            for &next in &implication_graph[lit.code()] {
                if reached_from[next.code()].replace(source) == Some(source) {
                    continue;
                }
                // Each binary resolvent is reached from both of its literals, and is added from only one.
                if !is_retained[next.var().index()] {
                    stack.push(next);
                } else if next == !source {
                    resolved.push([next]);
                } else if next > !source {
                    resolved.push([!source, next]);
                }
            }
        }
        if resolved.len() > max_clauses || steps > MAX_STEPS_PER_CLAUSE * max_clauses {
            return Ok(None);
        }
    }
    Ok(Some(resolved))
}
