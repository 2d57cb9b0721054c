//! Counters, kept separately for each engine because engines may run concurrently.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::limits::lock;

/// Identifies the engine and the encoding in a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EngineId {
    /// The engine's name.
    pub engine: &'static str,
    /// The encoding's name, if the engine searches a formula.
    pub encoding: Option<&'static str>,
}

impl EngineId {
    /// The problem's specialized algorithm.
    pub const NATIVE: Self = Self { engine: "native", encoding: None };
    /// The problem's textbook backtracker.
    pub const BACKTRACK: Self = Self { engine: "backtrack", encoding: None };
}

/// A handle to the counters of one search. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Statistics(Arc<Mutex<Vec<(&'static str, EngineStatistics)>>>);

/// The counters of one engine.
#[derive(Clone, Debug, Default)]
pub struct EngineStatistics {
    /// Named counters, in the order of their first update.
    pub counters: Vec<(&'static str, u64)>,
    /// The time spent generating clauses.
    pub encoding_time: Duration,
}

impl Statistics {
    /// A copy of the counters of the engine `id`.
    pub fn take_snapshot(&self, id: EngineId) -> EngineStatistics {
        self.with_engine(id, |statistics| statistics.clone())
    }

    pub(super) fn update_counter(&self, id: EngineId, name: &'static str, update: impl FnOnce(u64) -> u64) {
        self.with_engine(id, |statistics| {
            let value = get_or_insert_default(&mut statistics.counters, name);
            *value = update(*value);
        });
    }

    pub(super) fn add_encoding_time(&self, id: EngineId, time: Duration) {
        self.with_engine(id, |statistics| statistics.encoding_time += time);
    }

    fn with_engine<T>(&self, id: EngineId, action: impl FnOnce(&mut EngineStatistics) -> T) -> T {
        action(get_or_insert_default(&mut lock(&self.0), id.engine))
    }
}

fn get_or_insert_default<'a, T: Default>(entries: &'a mut Vec<(&'static str, T)>, key: &'static str) -> &'a mut T {
    match entries.iter().position(|entry| entry.0 == key) {
        Some(index) => &mut entries[index].1,
        None => &mut entries.push_mut((key, T::default())).1,
    }
}
