//! The core of the built-in engines: clause storage, the trail, unit propagation, conflict analysis, DRAT logging and
//! search counters.

mod analysis;
mod arena;
mod assignment;
mod drat;
mod lists;
mod pool;
mod propagator;
mod reduction;
mod trail;

pub(crate) use analysis::ConflictAnalyzer;
pub(crate) use arena::{ClauseArena, ClauseInfo, ClauseKind, ClauseRef};
pub(crate) use assignment::{Assignment, LBool};
pub(crate) use drat::DratWriter;
pub(crate) use lists::{FlatLists, allocate_table, normalize_clause};
pub(crate) use pool::ListPool;
pub(crate) use propagator::Propagator;
pub(crate) use reduction::MAX_MIDDLE_TIER_GLUE;
pub(crate) use trail::Trail;

use crate::formula::Var;
use crate::job::EngineContext;

/// The counters of a tree search. Dropping them adds them to the statistics, on every exit path.
pub(crate) struct SearchCounters {
    context: EngineContext,
    pub decisions: u64,
    pub conflicts: u64,
}

impl SearchCounters {
    pub(crate) fn new(context: &EngineContext) -> Self {
        Self { context: context.clone(), decisions: 0, conflicts: 0 }
    }
}

impl Drop for SearchCounters {
    fn drop(&mut self) {
        self.context.add_statistic("decisions", self.decisions);
        self.context.add_statistic("conflicts", self.conflicts);
    }
}

/// For each of `variable_count` variables, whether it is in `vars`.
pub(crate) fn new_variable_mask(vars: impl IntoIterator<Item = Var>, variable_count: usize) -> Vec<bool> {
    let mut mask = vec![false; variable_count];
    vars.into_iter().for_each(|var| mask[var.index()] = true);
    mask
}
