//! Branching heuristics: the choice of the decision literal.

use crate::Stop;
use crate::formula::{Lit, Var};
use crate::job::{Branching, EngineContext};
use crate::limits::LimitPoller;
use crate::sat::propagation::{Assignment, FlatLists};

/// A heuristic scans the whole formula if it has at most this many clauses.
const MAX_FULL_SCAN_CLAUSES: usize = 50_000;
/// Otherwise it scans this many from the first unsatisfied clause, so that a decision takes bounded time.
const SCAN_WINDOW_CLAUSES: usize = 2000;

/// The start index of each scan. All earlier entries are satisfied or assigned in the whole subtree.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    clause: usize,
    positive_clause: usize,
    projection: usize,
}

pub(crate) struct Brancher {
    pub cursor: Cursor,
    heuristic: Branching,
    /// The indices of the clauses without a negative literal: the at-least-one constraints of an encoding.
    positive_clauses: Vec<u32>,
    /// By literal code; all 0 between calls.
    scores: Vec<f32>,
    scored_literals: Vec<Lit>,
}

impl Brancher {
    /// If `heuristic` is `None` or VSIDS, selects one by the fraction of binary clauses.
    pub(crate) fn new(heuristic: Option<Branching>, clauses: &FlatLists<Lit>, variable_count: usize) -> Self {
        let default_heuristic = if clauses.is_mostly_binary() { Branching::FailFirst } else { Branching::JeroslowWang };
        let positive = clauses.iter().zip(0..).filter(|(clause, _)| clause.iter().all(|lit| lit.is_positive()));
        Self {
            cursor: Cursor::default(),
            heuristic: heuristic.filter(|&heuristic| heuristic != Branching::Vsids).unwrap_or(default_heuristic),
            positive_clauses: positive.map(|(_, index)| index).collect(),
            scores: vec![0.0; 2 * variable_count],
            scored_literals: Vec::new(),
        }
    }

    /// The first unassigned variable of `projection`.
    pub(crate) fn find_unassigned(&mut self, projection: &[Var], trail: &Assignment) -> Option<Var> {
        self.cursor.projection +=
            projection[self.cursor.projection..].iter().take_while(|&&var| !trail.is_unassigned(var)).count();
        projection.get(self.cursor.projection).copied()
    }

    /// An unassigned literal of an unsatisfied clause, whose variable satisfies `is_candidate`. If all variables are
    /// candidates, `None` means that every clause is satisfied.
    pub(crate) fn select_literal(
        &mut self,
        clauses: &FlatLists<Lit>,
        trail: &Assignment,
        is_candidate: impl Fn(Var) -> bool,
        poller: &mut LimitPoller,
    ) -> Result<Option<Lit>, Stop> {
        let first_candidate = |clause| trail.iter_unassigned(clause).filter(|lit| is_candidate(lit.var())).min();
        if self.heuristic == Branching::FailFirst {
            let positive_clause = |index: usize| &clauses[self.positive_clauses[index] as usize];
            let mut shortest = (usize::MAX, None);
            for clause in scan_unsatisfied(
                positive_clause,
                self.positive_clauses.len(),
                &mut self.cursor.positive_clause,
                trail,
                poller,
            )? {
                let unassigned_count = trail.iter_unassigned(clause).count();
                if unassigned_count < shortest.0
                    && let Some(lit) = first_candidate(clause)
                {
                    shortest = (unassigned_count, Some(lit));
                }
                if shortest.0 == 2 {
                    break;
                }
            }
            if shortest.1.is_some() {
                return Ok(shortest.1);
            }
        }
        let mut unsatisfied =
            scan_unsatisfied(|index| &clauses[index], clauses.len(), &mut self.cursor.clause, trail, poller)?;
        if self.heuristic == Branching::First {
            return Ok(unsatisfied.find_map(first_candidate));
        }
        let length = |clause| trail.iter_unassigned(clause).count();
        let shortest = (self.heuristic == Branching::Moms).then(|| unsatisfied.clone().map(length).min()).flatten();
        for clause in unsatisfied {
            let weight = match self.heuristic {
                Branching::Dlis => 1.0,
                Branching::Moms if Some(length(clause)) == shortest => 1.0,
                Branching::Moms => continue,
                _ => 1.0 / (1u64 << length(clause).min(63)) as f32,
            };
            for lit in trail.iter_unassigned(clause).filter(|lit| is_candidate(lit.var())) {
                if self.scores[lit.code()] == 0.0 {
                    self.scored_literals.push(lit);
                }
                self.scores[lit.code()] += weight;
            }
        }
        let best = self.scored_literals.iter().copied().max_by_key(|&lit| {
            let (score, negation_score) = (self.scores[lit.code()], self.scores[(!lit).code()]);
            let variable_score = match self.heuristic {
                Branching::Dlis => score,
                Branching::Moms => (score + 1.0) * (negation_score + 1.0),
                _ => score + negation_score,
            };
            // The bit patterns of positive floats have the same order as the values.
            (variable_score.to_bits(), score.to_bits(), std::cmp::Reverse(lit))
        });
        self.scored_literals.drain(..).for_each(|lit| self.scores[lit.code()] = 0.0);
        Ok(best)
    }
}

/// The first literal of the user's fixed decision order whose variable is unassigned.
#[inline]
pub(crate) fn find_fixed_decision(context: &EngineContext, trail: &Assignment) -> Option<Lit> {
    let is_open = |lit: &Lit| lit.var().index() < trail.variable_count() && trail.is_unassigned(lit.var());
    context.settings.engine_options.decisions.iter().copied().find(is_open)
}

/// Advances `cursor` to the first unsatisfied one of `len` clauses. Returns the unsatisfied clauses in the scan window.
fn scan_unsatisfied<'a, F: Fn(usize) -> &'a [Lit] + Clone>(
    clause: F,
    len: usize,
    cursor: &mut usize,
    trail: &'a Assignment,
    poller: &mut LimitPoller,
) -> Result<impl Iterator<Item = &'a [Lit]> + Clone + use<'a, F>, Stop> {
    while *cursor < len && trail.satisfies(clause(*cursor)) {
        *cursor += 1;
        poller.tick()?;
    }
    let end = if len <= MAX_FULL_SCAN_CLAUSES { len } else { len.min(*cursor + SCAN_WINDOW_CLAUSES) };
    poller.advance((end - *cursor) as u64)?;
    Ok((*cursor..end).map(clause).filter(|clause| !trail.satisfies(clause)))
}
