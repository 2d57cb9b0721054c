//! The look-ahead at one node: failed literals, necessary assignments, double look-ahead and autarkies.
//!
//! The techniques are those of Heule and van Maaren, "Look-ahead based SAT solvers" (Handbook of Satisfiability, 2009),
//! with all probes of a node propagated in parallel.

use std::mem;

use super::lanes::{self, LANE_COUNT, Lanes};
use super::residual::Residual;
use super::weights::LiteralWeights;
use crate::Stop;
use crate::formula::{Lit, Var};
use crate::limits::LimitPoller;

/// Probing ends after this many passes without a new implication; more cost as much as they saved on random 3-SAT.
const MAX_IDLE_PASSES: usize = 3;
/// The same within a double look-ahead, which starts from propagated lanes.
const MAX_IDLE_DOUBLE_PASSES: usize = 2;
/// The decay per node of the double look-ahead trigger (Heule and van Maaren, SAT 2007). Tuned with the pass limits.
const TRIGGER_DECAY: f32 = 0.99;
/// The score of each literal that a probe implies. It breaks ties where no clause is shortened.
const IMPLIED_SCORE: f32 = 0.01;

/// An implied literal, with the justification that a DRAT proof needs.
#[derive(Clone, Copy)]
pub(super) struct Implication {
    pub lit: Lit,
    /// A variable whose two values both imply `lit`. If `None`, the negation of `lit` is a failed literal.
    pub case_variable: Option<Var>,
    /// The first-level probe of a double look-ahead. The implication holds only under it.
    pub outer_probe: Option<Lit>,
}

/// The probes of the current node.
#[derive(Clone)]
pub(super) struct Probes {
    candidates: Vec<Var>,
    /// By literal code, the lanes in which the literal is true. An implied literal is true in all.
    true_lanes: Vec<Lanes>,
    /// The first-level `true_lanes` during a double look-ahead.
    saved_lanes: Vec<Lanes>,
    failed: Lanes,
    /// How much each lane's probe constrains the formula.
    scores: [f32; LANE_COUNT],
    /// The score of the last probe whose double look-ahead found no conflict.
    double_trigger: f32,
    implications: Vec<Implication>,
}

impl Probes {
    /// The maximum number of variables that a node probes.
    pub(super) const MAX_CANDIDATES: usize = LANE_COUNT / 2;

    pub(super) fn new(variable_count: usize) -> Self {
        Self {
            candidates: Vec::new(),
            true_lanes: vec![Lanes::NONE; 2 * variable_count],
            saved_lanes: vec![Lanes::NONE; 2 * variable_count],
            failed: Lanes::NONE,
            scores: [0.0; LANE_COUNT],
            double_trigger: 0.0,
            implications: Vec::new(),
        }
    }

    /// Probes both values of the `candidates`. If the node is refuted, the implications propagate to a conflict.
    pub(super) fn probe_candidates(
        &mut self,
        candidates: impl Iterator<Item = Var>,
        residual: &Residual,
        weights: &LiteralWeights,
        poller: &mut LimitPoller,
    ) -> Result<&[Implication], Stop> {
        self.candidates.clear();
        self.candidates.extend(candidates);
        self.implications.clear();
        self.failed = !self.active_lanes().fold(Lanes::NONE, |used, lane| used | Lanes::singleton(lane));
        residual.lits().for_each(|lit| self.true_lanes[lit.code()] = Lanes::NONE);
        for lane in self.active_lanes() {
            let probe = self.get_probe(lane);
            self.true_lanes[probe.code()] = Lanes::singleton(lane);
        }
        if self.propagate_probes(residual, None, MAX_IDLE_PASSES, poller)? {
            self.compute_scores(residual, weights);
            self.run_double_lookahead(residual, poller)?;
        }
        Ok(&self.implications)
    }

    fn active_lanes(&self) -> std::ops::Range<usize> {
        0..2 * self.candidates.len()
    }

    fn get_probe(&self, lane: usize) -> Lit {
        self.candidates[lane / 2].lit(lane.is_multiple_of(2))
    }

    fn record_implication(&mut self, implication: Implication) {
        self.true_lanes[implication.lit.code()] = Lanes::ALL;
        self.implications.push(implication);
    }

    /// Propagates, and assigns each implied literal in all lanes. Returns false if both values of a variable fail.
    fn propagate_probes(
        &mut self,
        residual: &Residual,
        outer_probe: Option<Lit>,
        max_idle_passes: usize,
        poller: &mut LimitPoller,
    ) -> Result<bool, Stop> {
        let mut idle_passes = 0;
        while idle_passes < max_idle_passes {
            poller.advance(residual.size() as u64)?;
            lanes::propagate_clauses(&mut self.true_lanes, residual);
            let previous_len = self.implications.len();
            let newly_failed = lanes::find_conflicts(&self.true_lanes, residual) & !self.failed;
            self.failed |= newly_failed;
            for lane in newly_failed.iter() {
                let lit = !self.get_probe(lane);
                if Some(!lit) != outer_probe && self.true_lanes[lit.code()] != Lanes::ALL {
                    self.record_implication(Implication { lit, case_variable: None, outer_probe });
                }
                if self.failed.contains(lane ^ 1) {
                    return Ok(false);
                }
            }
            idle_passes += 1;
            if idle_passes == max_idle_passes {
                self.find_necessary_assignments(residual, outer_probe);
            }
            if self.implications.len() > previous_len {
                idle_passes = 0;
            }
        }
        Ok(true)
    }

    /// Records the literals that both values of some variable imply.
    fn find_necessary_assignments(&mut self, residual: &Residual, outer_probe: Option<Lit>) {
        residual.lits().for_each(|lit| {
            let lanes = self.true_lanes[lit.code()];
            if let Some(lane) = (lanes & !self.failed).find_full_pairs().iter().next()
                && lanes != Lanes::ALL
            {
                self.record_implication(Implication {
                    lit,
                    case_variable: Some(self.candidates[lane / 2]),
                    outer_probe,
                });
            }
        });
    }

    fn compute_scores(&mut self, residual: &Residual, weights: &LiteralWeights) {
        self.scores = [0.0; LANE_COUNT];
        residual.lits().for_each(|lit| {
            let lanes = self.true_lanes[lit.code()];
            if lanes != Lanes::ALL {
                let weight = IMPLIED_SCORE + weights.get_reduction_weight(lit);
                (lanes & !self.failed).iter().for_each(|lane| self.scores[lane] += weight);
            }
        });
    }

    /// Assumes the highest-scoring probes in sequence and looks ahead again, until one is not refuted.
    fn run_double_lookahead(&mut self, residual: &Residual, poller: &mut LimitPoller) -> Result<(), Stop> {
        self.double_trigger *= TRIGGER_DECAY;
        while let Some(lane) = (!self.failed)
            .iter()
            .filter(|&lane| self.scores[lane] > self.double_trigger && !self.failed.contains(lane ^ 1))
            .max_by_key(|&lane| self.scores[lane].to_bits())
        {
            let (probe, failed, previous_len) = (self.get_probe(lane), self.failed, self.implications.len());
            mem::swap(&mut self.true_lanes, &mut self.saved_lanes);
            residual.lits().for_each(|lit| {
                let lanes = self.saved_lanes[lit.code()];
                self.true_lanes[lit.code()] = if lanes.contains(lane) { Lanes::ALL } else { lanes };
            });
            let is_consistent = self.propagate_probes(residual, Some(probe), MAX_IDLE_DOUBLE_PASSES, poller)?;
            mem::swap(&mut self.true_lanes, &mut self.saved_lanes);
            self.failed = failed;
            if is_consistent {
                self.implications.truncate(previous_len);
                self.double_trigger = self.scores[lane];
                break;
            }
            self.failed |= Lanes::singleton(lane);
            self.record_implication(Implication { lit: !probe, case_variable: None, outer_probe: None });
            if !self.propagate_probes(residual, None, MAX_IDLE_DOUBLE_PASSES, poller)? {
                break;
            }
        }
        Ok(())
    }

    /// An autarky: literals that satisfy every clause that they shorten. Assigning them preserves satisfiability.
    ///
    /// It is the union of all autarky lanes, in which the lowest lane decides a variable with conflicting values.
    pub(super) fn find_autarky(&self, residual: &Residual) -> Option<impl Iterator<Item = Lit>> {
        let autarky_lanes = if self.implications.is_empty() {
            lanes::find_autarkies(&self.true_lanes, residual, !self.failed)
        } else {
            Lanes::NONE
        };
        let value = move |&var: &Var| {
            let [positive, negative] = [true, false].map(|value| self.true_lanes[var.lit(value).code()]);
            ((positive | negative) & autarky_lanes).iter().next().map(|lane| var.lit(positive.contains(lane)))
        };
        (autarky_lanes != Lanes::NONE).then(|| residual.vars().iter().filter_map(value))
    }

    /// The unassigned candidate with the largest product of scores, with its lower-scoring value.
    pub(super) fn pick_branch_literal(&self, is_unassigned: impl Fn(Var) -> bool) -> Option<Lit> {
        let unassigned = self.active_lanes().step_by(2).filter(|&lane| is_unassigned(self.candidates[lane / 2]));
        let lane = unassigned.max_by_key(|&lane| (self.scores[lane] * self.scores[lane + 1]).to_bits())?;
        Some(self.get_probe(lane + usize::from(self.scores[lane] > self.scores[lane + 1])))
    }
}
