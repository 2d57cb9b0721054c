//! Groups of threads that are canceled together.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Limits;
use crate::Stop;

/// Locks `mutex` and ignores poisoning: the panic is reported when its thread is joined.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `worker` on `thread_count` threads, including this one. The first `Err` cancels the others.
pub fn run_threads(
    thread_count: usize,
    limits: &Limits,
    worker: &(dyn Fn(&Limits) -> Result<(), Stop> + Sync),
) -> Result<(), Stop> {
    run_threads_until(thread_count, limits, &|limits| worker(limits).map(|()| None::<()>)).map(drop)
}

/// As [`run_threads`], but the first `Some` also cancels the others. The result is the first `Some` or `Err`, unless
/// a later worker fails.
pub fn run_threads_until<T: Send>(
    thread_count: usize,
    limits: &Limits,
    worker: &(dyn Fn(&Limits) -> Result<Option<T>, Stop> + Sync),
) -> Result<Option<T>, Stop> {
    if thread_count < 2 {
        return if thread_count == 0 { Ok(None) } else { worker(limits) };
    }
    let limits = limits.new_child();
    let first_result = Mutex::new(None);
    let run_worker = || {
        let _guard = CancelOnPanic(&limits);
        let Some(result) = worker(&limits).transpose() else { return };
        let mut first_result = lock(&first_result);
        let is_failure = |result: &Result<T, Stop>| matches!(result, Err(Stop::Failed(_)));
        if first_result.as_ref().is_none_or(|first| is_failure(&result) && !is_failure(first)) {
            *first_result = Some(result);
        }
        limits.cancel();
    };
    std::thread::scope(|scope| {
        for _ in 1..thread_count {
            // Workers share one queue, so a thread that the system refuses costs only speed.
            if std::thread::Builder::new().spawn_scoped(scope, run_worker).is_err() {
                break;
            }
        }
        run_worker();
    });
    first_result.into_inner().unwrap_or_else(PoisonError::into_inner).transpose()
}

struct CancelOnPanic<'a>(&'a Limits);

impl Drop for CancelOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.cancel();
        }
    }
}
