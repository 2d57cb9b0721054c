//! Delivery of concurrent results in sequence order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Limits, lock};
use crate::Stop;

/// The number of pending results at which producers block. It bounds the memory use.
const MAX_PENDING: usize = 64;
/// The time between the limit checks of a blocked thread.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Delivers the results with sequence numbers 0, 1, 2, … in that order, whichever thread finishes first.
pub struct ReorderBuffer<T> {
    next_number: AtomicUsize,
    pending: Mutex<BTreeMap<usize, T>>,
    advanced: Condvar,
}

impl<T> Default for ReorderBuffer<T> {
    fn default() -> Self {
        Self { next_number: AtomicUsize::new(0), pending: Mutex::default(), advanced: Condvar::new() }
    }
}

impl<T> ReorderBuffer<T> {
    /// Whether every result before `sequence_number` has been delivered.
    #[inline]
    pub fn is_next(&self, sequence_number: usize) -> bool {
        self.next_number.load(Ordering::Acquire) == sequence_number
    }

    /// Blocks until `sequence_number` [is next](ReorderBuffer::is_next).
    pub fn wait_until_next(&self, sequence_number: usize, limits: &Limits) -> Result<(), Stop> {
        self.wait_for_capacity(sequence_number, 0, limits).map(drop)
    }

    /// Stores `result`, and passes every result that is now in sequence to `deliver`.
    pub fn finish(
        &self,
        sequence_number: usize,
        result: T,
        limits: &Limits,
        mut deliver: impl FnMut(T) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut pending = self.wait_for_capacity(sequence_number, MAX_PENDING, limits)?;
        pending.insert(sequence_number, result);
        while let Some(result) = pending.remove(&self.next_number.load(Ordering::Acquire)) {
            deliver(result)?;
            self.next_number.fetch_add(1, Ordering::Release);
            self.advanced.notify_all();
        }
        Ok(())
    }

    /// Blocks until `sequence_number` is next or fewer than `capacity` results are pending.
    fn wait_for_capacity(
        &self,
        sequence_number: usize,
        capacity: usize,
        limits: &Limits,
    ) -> Result<MutexGuard<'_, BTreeMap<usize, T>>, Stop> {
        let mut pending = lock(&self.pending);
        while !self.is_next(sequence_number) && pending.len() >= capacity {
            limits.check()?;
            pending = self.advanced.wait_timeout(pending, POLL_INTERVAL).unwrap_or_else(PoisonError::into_inner).0;
        }
        Ok(pending)
    }
}
