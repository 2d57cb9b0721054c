//! Deletion of learned clauses by glue (Audemard and Simon, IJCAI 2009), in three tiers (Oh, SAT 2015).

use std::cmp::Reverse;

use super::{ClauseKind, ClauseRef, Propagator};
use crate::Stop;
use crate::formula::Lit;

/// Clauses of at most this glue are never deleted. The tier limits are those of CaDiCaL 2.
const MAX_CORE_GLUE: u8 = 2;
/// Clauses of at most this glue survive two reductions after a use, and the others one.
pub(crate) const MAX_MIDDLE_TIER_GLUE: u8 = 6;
/// The percentage of the unused clauses that a reduction deletes, as in CaDiCaL.
const DELETED_PERCENT: usize = 75;

impl Propagator {
    /// The clauses that are not original, including deleted ones.
    pub(crate) fn iter_derived_clauses(&self) -> impl Iterator<Item = ClauseRef> {
        let clauses = self.arena.iter_from(self.first_learned.unwrap_or(self.arena.end()));
        clauses.filter(|&clause| self.arena.info(clause).kind != ClauseKind::Original)
    }

    /// Records that a conflict analysis resolved on the learned `clause`, whose glue is now `glue`.
    pub(super) fn mark_used(&mut self, clause: ClauseRef, glue: usize) {
        self.arena.update_info(clause, |info| {
            info.glue = glue.min(info.glue.into()) as u8;
            info.lifetime = if info.glue <= MAX_MIDDLE_TIER_GLUE { 2 } else { 1 };
        });
    }

    pub(crate) fn mark_vivified(&mut self, clause: ClauseRef) {
        self.arena.update_info(clause, |info| info.is_vivified = true);
    }

    /// Deletes the least useful learned clauses that are not reasons, passes each to `on_delete`, and collects garbage.
    pub(crate) fn reduce_learned_clauses(
        &mut self,
        mut on_delete: impl FnMut(&[Lit]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (mut deleted, mut unused) = (Vec::new(), Vec::new());
        for clause in self.iter_derived_clauses().collect::<Vec<_>>() {
            let info = self.arena.info(clause);
            match info.kind {
                _ if self.is_reason(clause) => {}
                ClauseKind::ReasonOnly => deleted.push(clause),
                ClauseKind::Learned if info.lifetime > 0 => self.arena.update_info(clause, |info| info.lifetime -= 1),
                ClauseKind::Learned if info.glue > MAX_CORE_GLUE => unused.push(clause),
                _ => {}
            }
        }
        unused.sort_by_cached_key(|&clause| Reverse((self.arena.info(clause).glue, self.clause(clause).len())));
        deleted.extend(&unused[..unused.len() * DELETED_PERCENT / 100]);
        for clause in deleted {
            on_delete(self.clause(clause))?;
            self.delete_clause(clause);
        }
        self.collect_garbage();
        Ok(())
    }
}
