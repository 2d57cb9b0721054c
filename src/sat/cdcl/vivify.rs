//! Vivification of learned clauses (Piette, Hamadi and Saïs, ECAI 2008; Luo et al., IJCAI 2017).
//!
//! The negations of a clause's literals are decided one by one. If propagation reaches a conflict or makes a literal
//! true, the decisions that were needed for it form a clause that may be shorter.

use std::cmp::Reverse;

use itertools::Itertools;

use super::Cdcl;
use crate::Stop;
use crate::formula::Lit;
use crate::sat::propagation::{ClauseInfo, ClauseKind, ClauseRef, LBool, MAX_MIDDLE_TIER_GLUE};

/// Vivification takes at most this percentage of the propagation steps of the search.
const EFFORT_PERCENT: u64 = 20;

impl Cdcl {
    /// Starts and ends at level 0. It backtracks without the heuristics, so that the saved phases stay as they are.
    pub(super) fn vivify_learned_clauses(&mut self, search_steps: u64) -> Result<(), Stop> {
        let last_step = self.propagator.step_count() + search_steps * EFFORT_PERCENT / 100;
        let result = self.collect_candidates().into_iter().try_for_each(|(lits, clause)| {
            let can_continue = self.propagator.step_count() < last_step && !self.propagator.is_unsat();
            if can_continue { self.vivify_clause(clause, &lits) } else { Ok(()) }
        });
        self.propagator.backtrack(0);
        self.propagator.collect_garbage();
        result
    }

    /// The untried clauses of low glue. Their most frequent literals come first, so that neighbors share decisions.
    fn collect_candidates(&self) -> Vec<(Vec<Lit>, ClauseRef)> {
        let is_candidate = |&clause: &ClauseRef| {
            let info = self.propagator.arena().info(clause);
            info.kind == ClauseKind::Learned && !info.is_vivified && info.glue <= MAX_MIDDLE_TIER_GLUE
        };
        let clauses = self.propagator.iter_derived_clauses().filter(is_candidate);
        let mut candidates = clauses.map(|clause| (self.propagator.clause(clause).to_vec(), clause)).collect_vec();
        let mut counts = vec![0u32; 2 * self.propagator.variable_count()];
        candidates.iter().flat_map(|(lits, _)| lits).for_each(|lit| counts[lit.code()] += 1);
        let to_rank = |lit: &Lit| (Reverse(counts[lit.code()]), *lit);
        candidates.iter_mut().for_each(|(lits, _)| lits.sort_unstable_by_key(to_rank));
        candidates.sort_unstable_by(|a, b| a.0.iter().map(to_rank).cmp(b.0.iter().map(to_rank)));
        candidates
    }

    fn vivify_clause(&mut self, clause: ClauseRef, lits: &[Lit]) -> Result<(), Stop> {
        self.propagator.mark_vivified(clause);
        let shared_count =
            self.propagator.decisions().zip(lits).take_while(|&(decision, &lit)| decision == !lit).count();
        self.propagator.backtrack(shared_count);
        let Some(mut implied) = self.derive_subclause(lits)?.filter(|implied| implied.len() < lits.len()) else {
            return Ok(());
        };
        self.propagator.backtrack(0);
        let info = self.propagator.arena().info(clause);
        if !self.propagator.satisfies(&implied) {
            let glue = info.glue.min(implied.len().saturating_sub(1).min(u8::MAX.into()) as u8);
            self.log_lemma(&implied)?;
            self.insert_clause(&mut implied, ClauseInfo { glue, ..info })?;
        }
        self.log_units()?;
        self.log_deletion(lits)?;
        self.propagator.delete_clause(clause);
        self.propagator.propagate(&mut self.poller).map(drop)
    }

    /// A subset of `lits` that the clauses imply by unit propagation. It leaves the trail propagated, without conflict.
    fn derive_subclause(&mut self, lits: &[Lit]) -> Result<Option<Vec<Lit>>, Stop> {
        let negate_all = |decisions: Vec<Lit>| decisions.into_iter().map(|decision| !decision);
        for &lit in lits {
            match self.propagator.value(lit) {
                LBool::False => {}
                LBool::True => {
                    let decisions = self.analyzer.collect_decisions(&self.propagator, &[lit]);
                    return Ok(Some(negate_all(decisions).chain([lit]).collect()));
                }
                LBool::Undef => {
                    self.propagator.decide(!lit);
                    if let Some(conflict) = self.propagator.propagate(&mut self.poller)? {
                        let decisions =
                            self.analyzer.collect_decisions(&self.propagator, self.propagator.clause(conflict));
                        self.propagator.backtrack(self.propagator.decision_level() - 1);
                        return Ok(Some(negate_all(decisions).collect()));
                    }
                }
            }
        }
        Ok(None)
    }
}
