//! The core-guided strategy: stratified OLL on the grouped objective, with hardening against the shared incumbent and
//! core exhaustion (Ansótegui, Bonet, Gabàs and Levy, CP 2013).

use super::bounds::Worker;
use super::oracle::Oracle;
use crate::Value;
use crate::formula::{Lit, Model};
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};
use crate::search::EncodedSolver;
use crate::search::core_guided::{OllState, OllStep};

/// The conflicts between two looks at the shared bounds.
const CALL_CONFLICTS: u32 = 5000;
/// The calls without a result that the strategy gets at its full weight.
const FULL_WEIGHT_CALLS: f64 = 4.0;
/// The conflict limit for raising the bound of a new totalizer.
const EXHAUSTION_CONFLICTS: u32 = 500;
/// A failed exhaustion costs a whole model. This many failures are permitted at first, and again for each success.
const EXHAUSTION_FAILURES: u32 = 4;
/// A call takes time linear in its assumptions. After this many cores under the same long list, it is split.
const CORES_BEFORE_SPLIT: usize = 16;
/// The parts of a split list have this many assumptions per square root of the variable count, which balances the
/// time of the cores against that of one model for each part.
const PART_LEN_FACTOR: usize = 2;

struct CoreSearch<'a> {
    worker: &'a Worker<'a>,
    solver: EncodedSolver<'a, Model>,
    cores: OllState,
    base_cost: Value,
    /// The stratum: lighter soft literals are not assumed.
    min_weight: Value,
    remaining_exhaustion_failures: u32,
}

pub(super) fn search(worker: &Worker) -> SearchResult {
    let oracle = Oracle::new(worker)?;
    let base_cost = oracle.objective.base_cost;
    return_if_decided!(worker.submit_lower_bound(base_cost));
    let (solver, cores) = (oracle.load_solver(worker)?, OllState::from_terms(oracle.objective.terms.iter().copied()));
    let (min_weight, remaining_exhaustion_failures) = (Value::MAX, EXHAUSTION_FAILURES);
    let mut search = CoreSearch { worker, solver, cores, base_cost, min_weight, remaining_exhaustion_failures };
    if worker.get_best_cost().is_none() {
        return_if_decided!(search.extract_cores(Vec::new()));
    }
    loop {
        search.cores.harden(worker.get_cutoff() - base_cost, &mut search.solver.session)?;
        let core_count = search.cores.history().len();
        let assumptions = search.cores.build_assumptions(|soft| soft.weight >= search.min_weight);
        let lighter_weight = search.cores.find_max_weight_below(search.min_weight);
        if !assumptions.is_empty() || lighter_weight.is_none() {
            return_if_decided!(search.extract_cores(assumptions));
        }
        // New totalizer outputs are assumed only in the next round (weight-aware core extraction).
        if search.cores.history().len() == core_count {
            // Without a lighter literal, the last model costs the lower bound.
            let Some(weight) = lighter_weight else { return Ok(SearchStatus::Exhausted) };
            search.min_weight = weight / 2 + 1;
        }
    }
}

impl CoreSearch<'_> {
    /// Relaxes cores among `assumptions` until the remaining ones are satisfiable.
    fn extract_cores(&mut self, mut assumptions: Vec<Lit>) -> SearchResult {
        let context = self.worker.context;
        let mut part_len = (context.threshold(PART_LEN_FACTOR) * self.solver.session.size().variables.isqrt()).max(1);
        let (mut core_count, split_interval) = (0, context.threshold(CORES_BEFORE_SPLIT).max(1));
        loop {
            assumptions.retain(|&lit| self.cores.get_weight(!lit) >= self.min_weight);
            match self.cores.solve_assuming(&mut self.solver, assumptions.clone(), Some(CALL_CONFLICTS))? {
                OllStep::Solution(model) => return self.worker.submit_model(&model),
                OllStep::Infeasible => return Ok(SearchStatus::Exhausted),
                OllStep::Unknown => {
                    self.worker.record_effort(1.0 / FULL_WEIGHT_CALLS, 0.3)?;
                    return_if_decided!(self.submit_lower_bound());
                    continue;
                }
                OllStep::Core => return_if_decided!(self.exhaust_last_core()),
            }
            core_count += 1;
            if core_count % split_interval == 0 && assumptions.len() > 2 * part_len {
                let mut by_variable = assumptions.clone();
                by_variable.sort_unstable();
                for part in by_variable.chunks(part_len) {
                    return_if_decided!(self.extract_cores(part.to_vec()));
                }
                part_len *= 4;
            }
        }
    }

    /// Raises the bound of the newest totalizer while its output is a core by itself.
    fn exhaust_last_core(&mut self) -> SearchResult {
        while let Some(output) = self.cores.last_output().filter(|_| self.remaining_exhaustion_failures > 0) {
            return_if_decided!(self.submit_lower_bound());
            match self.cores.solve_assuming(&mut self.solver, vec![!output], Some(EXHAUSTION_CONFLICTS))? {
                OllStep::Core => {
                    self.remaining_exhaustion_failures += EXHAUSTION_FAILURES;
                    continue;
                }
                OllStep::Infeasible => return Ok(SearchStatus::Exhausted),
                OllStep::Solution(model) => return_if_decided!(self.worker.submit_model(&model)),
                OllStep::Unknown => {}
            }
            self.remaining_exhaustion_failures -= 1;
            break;
        }
        self.worker.record_effort(0.02, 0.3)?;
        self.submit_lower_bound()
    }

    fn submit_lower_bound(&self) -> SearchResult {
        self.worker.submit_lower_bound(self.base_cost + self.cores.lower_bound())
    }
}
