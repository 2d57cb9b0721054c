//! Extraction of a minimal unsatisfiable subset (MUS) of clauses, on an incremental solver.
//!
//! Each clause has a selector literal that is assumed. One candidate at a time is left out. If the rest is
//! unsatisfiable, every candidate outside the unsat core is dropped too (clause-set refinement). Otherwise the candidate
//! is necessary, and rotating the model finds more necessary clauses without a solver call (Belov, Lynce and
//! Marques-Silva, AI Communications 2012).

mod rotation;
#[cfg(test)]
mod tests;

use rotation::ModelRotator;
use rustc_hash::FxHashMap;

use super::explain::CoreListener;
use crate::Stop;
use crate::formula::{Cnf, Lit, Var};
use crate::job::EngineContext;
use crate::sat::{SatResult, SolverSession, cdcl, find_proof_core};

/// A new solver is loaded once the core has shrunk to this percentage of the loaded clauses.
const RELOAD_PERCENT: usize = 50;
/// Up to this many selectors cost less than a separate refutation.
const MAX_UNTRIMMED_CLAUSES: usize = 1000;
/// Trimming repeats while it leaves at most this percentage of the clauses.
const RETRIM_PERCENT: usize = 90;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Membership {
    Candidate,
    /// The clause is in every unsatisfiable subset of the current core.
    Necessary,
    Removed,
}

/// Passes each smaller unsatisfiable subset of the unsatisfiable `cnf` to `on_core`. The last one is minimal.
pub(super) fn extract_mus(cnf: &Cnf, context: &EngineContext, on_core: CoreListener) -> Result<(), Stop> {
    let trimmed = trim_by_proofs(cnf, context, on_core)?;
    let mut core: Vec<(usize, Membership)> = trimmed.into_iter().map(|index| (index, Membership::Candidate)).collect();
    while core.iter().any(|&(_, membership)| membership == Membership::Candidate) {
        let mut extractor = Extractor::new(cnf, &core, context)?;
        extractor.shrink_core(on_core)?;
        core = extractor.iter_core().collect();
    }
    Ok(())
}

/// Keeps the clauses that a refutation uses, repeatedly (Zhang and Malik, SAT 2003). This needs no selectors, which on
/// a large formula lengthen the learned clauses and slow down the solver many times over.
fn trim_by_proofs(cnf: &Cnf, context: &EngineContext, on_core: CoreListener) -> Result<Vec<usize>, Stop> {
    let mut core: Vec<usize> = (0..cnf.len()).collect();
    while core.len() > context.threshold(MAX_UNTRIMMED_CLAUSES) {
        let previous_len = core.len();
        core = find_proof_core(&renumber_variables(cnf, &core, context)?, context)?
            .into_iter()
            .map(|index| core[index])
            .collect();
        on_core(&core);
        if 100 * core.len() > RETRIM_PERCENT * previous_len {
            break;
        }
    }
    Ok(core)
}

/// A core in a solver. Its clauses and variables are renumbered without gaps.
struct Extractor {
    clauses: Cnf,
    /// For each of `clauses`, its index in the input.
    input_indices: Vec<usize>,
    memberships: Vec<Membership>,
    /// The indices of the candidates, in ascending order.
    candidates: Vec<usize>,
    solver: SolverSession,
    rotator: ModelRotator,
}

impl Extractor {
    fn new(cnf: &Cnf, core: &[(usize, Membership)], context: &EngineContext) -> Result<Self, Stop> {
        let (input_indices, memberships): (Vec<_>, Vec<_>) = core.iter().copied().unzip();
        let clauses = renumber_variables(cnf, &input_indices, context)?;
        let variable_count = clauses.variable_count();
        // With thousands of assumptions on each call, it was up to four times faster than CaDiCaL.
        let mut solver = SolverSession::new(&cdcl::ENGINE, variable_count + clauses.len(), context);
        solver.encode(|encoder| {
            clauses.clauses().zip(&memberships).enumerate().try_for_each(|(index, (lits, &membership))| {
                let guard = (membership == Membership::Candidate).then_some(!get_selector(&clauses, index));
                encoder.clause(&[lits, guard.as_slice()].concat())
            })
        })?;
        let candidates = (0..clauses.len()).filter(|&index| memberships[index] == Membership::Candidate).collect();
        let rotator = ModelRotator::new(&clauses, context)?;
        Ok(Self { clauses, input_indices, memberships, candidates, solver, rotator })
    }

    /// The input index and the membership of each clause that is not removed.
    fn iter_core(&self) -> impl Iterator<Item = (usize, Membership)> {
        let entries = self.input_indices.iter().copied().zip(self.memberships.iter().copied());
        entries.filter(|&(_, membership)| membership != Membership::Removed)
    }

    /// Decides candidates until none is left or a reload is due. It starts from the end, which favors early clauses.
    fn shrink_core(&mut self, on_core: CoreListener) -> Result<(), Stop> {
        while let Some(candidate) = self.candidates.pop() {
            let mut assumptions: Vec<Lit> =
                self.candidates.iter().map(|&index| get_selector(&self.clauses, index)).collect();
            assumptions.insert(0, !get_selector(&self.clauses, candidate));
            match self.solver.solve(&assumptions)? {
                SatResult::Sat(()) => {
                    let model = self.solver.get_model(self.clauses.variable_count());
                    for index in self.rotator.find_necessary_clauses(candidate, model, &self.memberships)? {
                        self.set_membership(index, Membership::Necessary)?;
                    }
                }
                SatResult::Unsat => {
                    let core = self.solver.get_core(&assumptions)?;
                    self.refine_core(candidate, &core)?;
                    let core: Vec<usize> = self.iter_core().map(|(index, _)| index).collect();
                    on_core(&core);
                    if 100 * core.len() <= RELOAD_PERCENT * self.clauses.len() {
                        return Ok(());
                    }
                }
                SatResult::Unknown => return Err(Stop::limit("a subset of the clauses could not be decided")),
            }
            self.candidates.retain(|&index| self.memberships[index] == Membership::Candidate);
        }
        Ok(())
    }

    /// Removes `candidate`, and every other candidate whose selector is not in `core`.
    fn refine_core(&mut self, candidate: usize, core: &[Lit]) -> Result<(), Stop> {
        let mut is_in_core = vec![false; self.clauses.len()];
        core.iter().for_each(|lit| is_in_core[lit.var().index() - self.clauses.variable_count()] = true);
        let removed: Vec<usize> = self.candidates.iter().copied().filter(|&index| !is_in_core[index]).collect();
        removed.into_iter().chain([candidate]).try_for_each(|index| self.set_membership(index, Membership::Removed))
    }

    /// Fixes the selector, so that the solver can simplify the clause or delete it.
    fn set_membership(&mut self, index: usize, membership: Membership) -> Result<(), Stop> {
        self.memberships[index] = membership;
        self.solver.add_clause(&[get_selector(&self.clauses, index).with_polarity(membership == Membership::Necessary)])
    }
}

fn get_selector(clauses: &Cnf, index: usize) -> Lit {
    Var::new(clauses.variable_count() + index).lit(true)
}

/// The clauses of `cnf` at `indices`, with their variables numbered in the order of their first occurrence.
fn renumber_variables(cnf: &Cnf, indices: &[usize], context: &EngineContext) -> Result<Cnf, Stop> {
    let (mut clauses, mut numbers, mut poller) = (Cnf::new(0), FxHashMap::default(), context.limits.new_poller());
    for &index in indices {
        poller.tick()?;
        let renumber = |lit: &Lit| {
            let next = Var::new(numbers.len());
            numbers.entry(lit.var()).or_insert(next).lit(lit.is_positive())
        };
        clauses.push(&cnf.get(index).iter().map(renumber).collect::<Vec<_>>());
    }
    clauses.reserve_variables(numbers.len());
    Ok(clauses)
}
