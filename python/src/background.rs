//! Runs work on another thread, so that the calling thread can release the GIL and still handle Ctrl-C.

use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use reductio::{CancellationToken, Stop};

use crate::errors::{InternalError, to_exception};

/// The time between two checks for Python signals.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The stack size of a worker: that of the main thread on Linux.
const STACK_BYTES: usize = 8 << 20;

/// The receiving end of a worker's results. Dropping it cancels the worker, without waiting for it.
pub struct Results<T> {
    receiver: Mutex<Receiver<T>>,
    cancellation: CancellationToken,
}

impl<T> Drop for Results<T> {
    fn drop(&mut self) {
        self.cancellation.cancel();
    }
}

impl<T: Send + 'static> Results<T> {
    /// Starts `worker`, which obeys `cancellation` and blocks while one of its results is unread.
    pub fn spawn(
        cancellation: CancellationToken,
        worker: impl FnOnce(SyncSender<T>) + Send + 'static,
    ) -> PyResult<Self> {
        let (sender, receiver) = sync_channel(1);
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || worker(sender))?;
        Ok(Self { receiver: receiver.into(), cancellation })
    }

    /// Waits for the next result without the GIL. A worker that ends without one has panicked.
    pub fn receive(&self, py: Python) -> PyResult<T> {
        loop {
            match py.detach(|| self.receiver.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(POLL_INTERVAL))
            {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Err(InternalError::new_err("the search panicked")),
            }
        }
    }
}

/// Runs `work`, which obeys `cancellation`, and returns its result.
pub fn run_interruptibly<T: Send + 'static>(
    py: Python,
    cancellation: Option<CancellationToken>,
    work: impl FnOnce() -> Result<T, Stop> + Send + 'static,
) -> PyResult<T> {
    Results::spawn(cancellation.unwrap_or_default(), |sender| _ = sender.send(work()))?
        .receive(py)?
        .map_err(to_exception)
}
