//! Core-guided optimization: OLL with incremental totalizers (Morgado, Dodaro and Marques-Silva, CP 2014).
//!
//! A *soft literal* costs its weight if it is true. The solver assumes that all active soft literals are false. Each
//! unsat core raises the lower bound, and is relaxed by a totalizer whose output "at least two are true" becomes a new
//! soft literal.
//!
//! Invariant: the cost of every solution equals [`Cores::lower_bound`], plus the weights of its true active soft
//! literals, plus those of the higher totalizer outputs, which are activated on demand.

use std::collections::BTreeMap;

use super::EncodedSolver;
use crate::constraints::Totalizer;
use crate::formula::Lit;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided};
use crate::sat::{SatEngine, SatResult, SolverSession};
use crate::{Error, LinearObjective, RefinementMode, Stop, Value};

/// The conflict limit and the decision limit for removing one literal from a core. Refutations come early, and
/// continuing to a model doubles the time on maps.
const MINIMIZATION_LIMIT: u32 = 10;
/// The maximum number of solver calls for the minimization of one core.
const MAX_MINIMIZATION_CALLS: usize = 1000;

/// The strongest solver of this build, configured for many short calls that share most assumptions.
/// On maps this nearly halves the time.
#[cfg(feature = "cadical")]
pub(crate) const INCREMENTAL_SOLVER: &SatEngine = &SatEngine {
    interface: crate::sat::Interface::Incremental(|context| {
        let disabled = "lucky inprocessing stabilize rephase chrono shrink bumpreason eagersubsume profile phase";
        let tuned = [("ilb", 2), ("restartint", 50), ("reduceinit", 1000), ("reduceint", 75)];
        let options = disabled.split(' ').map(|name| (name, 0)).chain(tuned);
        Box::new(crate::sat::cadical::Cadical::new(context, &options.collect::<Vec<_>>()))
    }),
    ..*SatEngine::CDCL
};
/// The strongest solver of this build.
#[cfg(not(feature = "cadical"))]
pub const INCREMENTAL_SOLVER: &SatEngine = SatEngine::CDCL;

/// The data of an active soft literal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SoftLiteral {
    pub(super) weight: Value,
    id: SoftLiteralId,
    /// The index of one of the objective terms below this literal.
    representative_term: usize,
    /// The number of objective terms below this literal.
    term_count: usize,
    /// The number of cores that were relaxed before its activation.
    generation: usize,
}

/// Identifies a soft literal in any solver that has relaxed the same cores.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SoftLiteralId {
    /// The objective term with this index.
    Term(usize),
    /// The totalizer output "more than `count` literals of core `core_index` are true".
    TotalizerOutput {
        /// The index of the core.
        core_index: usize,
        /// The number of its true literals that the lower bound already includes.
        count: usize,
    },
}

/// The result of one solver call under the assumptions.
pub(crate) enum OllStep<S> {
    /// A solution in which all assumed soft literals are false.
    Solution(S),
    /// A core was relaxed, which raised the lower bound.
    Core,
    /// The hard clauses are unsatisfiable.
    Infeasible,
    /// The conflict limit was reached.
    Unknown,
}

/// An objective, reformulated by the cores found so far.
#[derive(Default)]
pub(crate) struct OllState {
    objective_literals: Vec<Lit>,
    active: BTreeMap<Lit, SoftLiteral>,
    history: Vec<Vec<SoftLiteralId>>,
    /// One totalizer for each core of `history`.
    totalizers: Vec<Totalizer>,
    /// The totalizer output that was activated last by the newest core.
    last_output: Option<Lit>,
    lower_bound: Value,
}

impl OllState {
    /// The formulation without cores.
    pub(crate) fn new(objective: &LinearObjective) -> Self {
        Self::from_terms(objective.terms.iter().map(|&(lit, weight)| (lit, weight.into())))
    }

    pub(super) fn from_terms(terms: impl Iterator<Item = (Lit, Value)> + Clone) -> Self {
        let objective_literals = terms.clone().map(|(lit, _)| lit).collect();
        let mut cores = Self { objective_literals, ..Self::default() };
        for (index, (lit, weight)) in terms.enumerate().filter(|(_, term)| term.1 > 0) {
            let id = SoftLiteralId::Term(index);
            cores.activate(lit, SoftLiteral { weight, id, representative_term: index, term_count: 1, generation: 0 });
        }
        cores
    }

    /// The proven lower bound on the cost.
    pub(crate) fn lower_bound(&self) -> Value {
        self.lower_bound
    }

    /// The cores so far, in order.
    pub(crate) fn history(&self) -> &[Vec<SoftLiteralId>] {
        &self.history
    }

    pub(super) fn last_output(&self) -> Option<Lit> {
        self.last_output
    }

    /// The residual weight of `lit`, which is 0 unless it is an active soft literal.
    pub(super) fn get_weight(&self, lit: Lit) -> Value {
        self.active.get(&lit).map_or(0, |soft| soft.weight)
    }

    pub(super) fn find_max_weight_below(&self, limit: Value) -> Option<Value> {
        self.active.values().map(|soft| soft.weight).filter(|&weight| weight < limit).max()
    }

    fn activate(&mut self, lit: Lit, soft: SoftLiteral) {
        self.active.entry(lit).and_modify(|existing| existing.weight += soft.weight).or_insert(soft);
    }

    /// Relaxes `core` without checking that it is unsatisfiable. `core` must be non-empty and contain only active soft
    /// literals.
    pub(crate) fn assume_core(&mut self, core: Vec<SoftLiteralId>, session: &mut SolverSession) -> Result<(), Stop> {
        let get_literal = |id| match id {
            SoftLiteralId::Term(index) => Ok(self.objective_literals[index]),
            SoftLiteralId::TotalizerOutput { core_index, count } => {
                let output = session.encode(|encoder| self.totalizers[core_index].encode_exceeds(count, encoder))?;
                Ok(output.expect("the totalizer output is active"))
            }
        };
        let core = core.into_iter().map(get_literal).collect::<Result<_, Stop>>()?;
        self.relax_core(core, session)
    }

    fn relax_core(&mut self, core: Vec<Lit>, session: &mut SolverSession) -> Result<(), Stop> {
        let members: Vec<SoftLiteral> = core.iter().map(|lit| self.active[lit]).collect();
        let weight = members.iter().map(|member| member.weight).min().expect("a core is not empty");
        self.lower_bound += weight;
        self.last_output = None;
        for (lit, member) in core.iter().zip(&members) {
            _ = match member.weight - weight {
                0 => self.active.remove(lit),
                residual => self.active.insert(*lit, SoftLiteral { weight: residual, ..*member }),
            };
        }
        session.encode(|encoder| encoder.clause(&core))?;

        let term_count = members.iter().fold(0, |total, member| member.term_count.saturating_add(total));
        let id = SoftLiteralId::TotalizerOutput { core_index: self.totalizers.len(), count: 0 };
        let first_output = SoftLiteral { id, term_count, ..members[members.len() / 2] };
        self.history.push(members.iter().map(|member| member.id).collect());
        self.totalizers.push(Totalizer::new(&core));
        for output in members.into_iter().chain([first_output]) {
            if let SoftLiteralId::TotalizerOutput { core_index, count } = output.id
                && let Some(lit) =
                    session.encode(|encoder| self.totalizers[core_index].encode_exceeds(count + 1, encoder))?
            {
                let id = SoftLiteralId::TotalizerOutput { core_index, count: count + 1 };
                self.activate(lit, SoftLiteral { weight, id, generation: self.totalizers.len(), ..output });
                self.last_output = Some(lit);
            }
        }
        Ok(())
    }

    /// Solves, within `conflict_limit`, under the assumption that the active soft literals that satisfy `is_assumed`
    /// are false, and relaxes the core if there is one.
    pub(crate) fn solve_and_relax<S>(
        &mut self,
        solver: &mut EncodedSolver<S>,
        is_assumed: impl Fn(&SoftLiteral) -> bool,
        conflict_limit: Option<u32>,
    ) -> Result<OllStep<S>, Stop> {
        self.solve_assuming(solver, self.build_assumptions(is_assumed), conflict_limit)
    }

    /// As [`OllState::solve_and_relax`], for `assumptions` that are negations of active soft literals.
    pub(super) fn solve_assuming<S>(
        &mut self,
        solver: &mut EncodedSolver<S>,
        mut assumptions: Vec<Lit>,
        conflict_limit: Option<u32>,
    ) -> Result<OllStep<S>, Stop> {
        conflict_limit.into_iter().for_each(|conflicts| solver.session.limit_conflicts(conflicts));
        match solver.find_solution(&assumptions, RefinementMode::ExactModel)? {
            SatResult::Sat(solution) => return Ok(OllStep::Solution(solution)),
            SatResult::Unsat => retain_core(&mut assumptions, &[], &mut solver.session)?,
            SatResult::Unknown => return Ok(OllStep::Unknown),
        }
        let mut core: Vec<Lit> = minimize_core(assumptions, &mut solver.session)?.into_iter().map(|lit| !lit).collect();
        if core.is_empty() {
            return Ok(OllStep::Infeasible);
        }
        // Terms that are adjacent in the objective then share the low nodes of the totalizer.
        core.sort_by_key(|lit| self.active[lit].representative_term);
        self.relax_core(core, &mut solver.session).map(|()| OllStep::Core)
    }

    /// The negated soft literals that satisfy `is_assumed`, by decreasing weight and then increasing term count.
    pub(super) fn build_assumptions(&self, is_assumed: impl Fn(&SoftLiteral) -> bool) -> Vec<Lit> {
        let assumed = self.active.iter().filter(|(_, soft)| is_assumed(soft));
        let mut ranked: Vec<_> = assumed.map(|(&lit, soft)| (-soft.weight, soft.term_count, !lit)).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, _, assumption)| assumption).collect()
    }

    /// Hardening: sets to false each soft literal that would raise the cost above `max_cost`.
    pub(super) fn harden(&mut self, max_cost: Value, session: &mut SolverSession) -> Result<(), Stop> {
        let slack = max_cost - self.lower_bound;
        let mut hardened = self.active.extract_if(.., |_, soft| soft.weight > slack);
        session.encode(|encoder| hardened.try_for_each(|(lit, _)| encoder.clause(&[!lit])))
    }
}

/// Retains the `candidates` that are in the core of the last call, whose assumptions were `necessary` and `candidates`.
fn retain_core(candidates: &mut Vec<Lit>, necessary: &[Lit], session: &mut SolverSession) -> Result<(), Stop> {
    let mut core = session.get_core(&[necessary, candidates].concat())?;
    core.sort_unstable();
    candidates.retain(|lit| core.binary_search(lit).is_ok());
    Ok(())
}

/// Deletion-based core minimization, from the last assumption to the first, with a small limit on each call.
fn minimize_core(mut candidates: Vec<Lit>, session: &mut SolverSession) -> Result<Vec<Lit>, Stop> {
    let mut necessary = Vec::new();
    for _ in 0..MAX_MINIMIZATION_CALLS {
        let Some(candidate) = candidates.pop() else { break };
        if necessary.is_empty() && candidates.is_empty() {
            return Ok(vec![candidate]);
        }
        session.limit_conflicts(MINIMIZATION_LIMIT);
        session.limit_decisions(MINIMIZATION_LIMIT);
        match session.solve(&[&necessary[..], &candidates].concat())? {
            SatResult::Unsat => retain_core(&mut candidates, &necessary, session)?,
            SatResult::Sat(()) | SatResult::Unknown => necessary.push(candidate),
        }
    }
    Ok([necessary, candidates].concat())
}

/// Finds a solution of `solver` that minimizes `objective`, and proves it optimal.
pub(crate) fn optimize<S: Clone + Send + Sync + 'static>(
    solver: &mut EncodedSolver<S>,
    objective: &LinearObjective,
    context: &SearchContext<S>,
) -> SearchResult {
    let sign = context.objective_spec().map_or(1, |spec| spec.sense.sign());
    let get_best_cost = || context.best_objective().map(|best| (best - objective.offset) * sign);
    let mut oll = StratifiedOll::new(objective);
    loop {
        match oll.solve_next(solver)? {
            OllStep::Infeasible => return Ok(SearchStatus::Exhausted),
            OllStep::Unknown => return Ok(SearchStatus::Incomplete),
            OllStep::Core => {
                // After hardening, the lower bound holds only for solutions that improve on the incumbent.
                let cost = oll.cores.lower_bound.min(get_best_cost().unwrap_or(Value::MAX));
                return_if_decided!(context.report_bound(objective.offset + sign * cost));
            }
            OllStep::Solution(solution) => {
                return_if_decided!(context.report_solution(&solution));
                let best_cost = get_best_cost().expect("a solution was reported");
                if oll.is_optimal && best_cost > oll.cores.lower_bound {
                    let cause = format!(
                        "the linear objective understates the cost: it is {} for a solution whose verified cost is at \
                         least {best_cost}",
                        oll.cores.lower_bound
                    );
                    return Err(Error::verification_failed(cause).into());
                } else if oll.is_optimal {
                    return Ok(SearchStatus::Exhausted);
                }
                oll.cores.harden(best_cost - 1, &mut solver.session)?;
            }
        }
    }
}

/// Restricts `solver` to its optimal solutions, and returns their cost, or `None` if that is undecided.
///
/// The cores enforce that cost with far better propagation than one constraint on the whole objective.
pub(super) fn restrict_to_optimal<S>(
    solver: &mut EncodedSolver<S>,
    objective: &LinearObjective,
) -> Result<Option<Value>, Stop> {
    let mut oll = StratifiedOll::new(objective);
    while !oll.is_optimal {
        if let OllStep::Infeasible | OllStep::Unknown = oll.solve_next(solver)? {
            return Ok(None);
        }
    }
    let cost = oll.cores.lower_bound;
    oll.cores.harden(cost, &mut solver.session).map(|()| Some(cost))
}

/// OLL with stratification and weight-aware core extraction (Berg and Järvisalo, CP 2017): heavy literals are assumed
/// first, and new totalizer outputs only after the older literals yield no more cores. Both keep the weights from
/// fragmenting, and produce intermediate solutions.
struct StratifiedOll {
    cores: OllState,
    min_weight: Value,
    max_generation: usize,
    /// Whether the last solution falsifies every active soft literal, so that its cost is the lower bound.
    is_optimal: bool,
}

impl StratifiedOll {
    fn new(objective: &LinearObjective) -> Self {
        Self { cores: OllState::new(objective), min_weight: Value::MAX, max_generation: 0, is_optimal: false }
    }

    /// Solves the current stratum, and advances to the next if it is satisfiable.
    fn solve_next<S>(&mut self, solver: &mut EncodedSolver<S>) -> Result<OllStep<S>, Stop> {
        let (min_weight, max_generation) = (self.min_weight, self.max_generation);
        let is_assumed = |soft: &SoftLiteral| soft.weight >= min_weight && soft.generation <= max_generation;
        let result = self.cores.solve_and_relax(solver, is_assumed, None)?;
        if let OllStep::Solution(_) = result {
            match self.cores.active.values().filter(|soft| !is_assumed(soft)).map(|soft| soft.weight).max() {
                None => self.is_optimal = true,
                Some(max_weight) if max_weight < min_weight => self.min_weight = max_weight / 2 + 1,
                Some(_) => {}
            }
            self.max_generation = self.cores.totalizers.len();
        }
        Ok(result)
    }
}
