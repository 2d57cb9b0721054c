//! A monitor thread that shows progress, flushes output, enforces the memory limit, and ends the
//! process on time if the work does not react to its limits.

use std::io::IsTerminal;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::ProgressBar;

use super::exit::ExitStatus;
use super::output;
use crate::limits::{lock, memory};
use crate::{Limits, Stop};

/// Short enough that streamed output appears immediate.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The time that the work has to stop by itself. With two polls, the total stays below 0.2 s.
const GRACE_PERIOD: Duration = Duration::from_millis(80);
/// Work that is shorter than this shows no progress line, to avoid flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);
/// Without a terminal, progress is printed as a note after this time, and then whenever the time has quadrupled.
const NOTE_DELAY: Duration = Duration::from_secs(5);
/// In bytes: enough to format a result, and small under an address-space limit.
const STACK_SIZE: usize = 1 << 20;

/// Prints the result of work that was stopped, and returns the exit status.
pub(super) type StopHandler<'a> = &'a (dyn Fn(Stop) -> Result<ExitStatus> + Sync);

/// The state of the work.
pub(super) struct Progress {
    /// The text of the progress line.
    pub text: String,
    /// Whether the work has a result to show but no timeout, so that the user should learn how to stop it.
    pub is_open_ended: bool,
}

impl From<String> for Progress {
    fn from(text: String) -> Self {
        Self { text, is_open_ended: false }
    }
}

/// Runs `work`. If it overruns `limits`, calls `handle_stop` and exits the process with its status.
pub(super) fn supervise<T, P: Into<Progress>>(
    limits: &Limits,
    format_progress: &(impl Fn() -> P + Sync),
    handle_stop: StopHandler,
    work: impl FnOnce() -> T,
) -> T {
    let completion = Completion::default();
    std::thread::scope(|scope| {
        // If the thread cannot be spawned, the work still obeys its limits, only less promptly.
        _ = std::thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn_scoped(scope, || monitor_work(&completion, limits, &|| format_progress().into(), handle_stop));
        let _guard = CompletionGuard(&completion);
        work()
    })
}

/// As [`supervise`], for work without a partial result. `phase` is the text of the progress line.
pub(super) fn supervise_phase<T>(limits: &Limits, phase: &str, work: impl FnOnce() -> T) -> T {
    supervise(limits, &|| phase.to_owned(), &|stop| Err(stop.into()), work)
}

#[derive(Default)]
struct Completion {
    is_finished: Mutex<bool>,
    condvar: Condvar,
}

struct CompletionGuard<'a>(&'a Completion);

impl Drop for CompletionGuard<'_> {
    fn drop(&mut self) {
        *lock(&self.0.is_finished) = true;
        self.0.condvar.notify_one();
    }
}

fn monitor_work(
    completion: &Completion,
    limits: &Limits,
    format_progress: &dyn Fn() -> Progress,
    handle_stop: StopHandler,
) {
    let start = Instant::now();
    let (mut expiry_time, mut note_time) = (None, NOTE_DELAY);
    let mut spinner: Option<ProgressBar> = None;
    // Holding this lock during `handle_stop` prevents the work from printing a second result.
    let mut is_finished = lock(&completion.is_finished);
    let stop = loop {
        let wait_result = completion.condvar.wait_timeout_while(is_finished, POLL_INTERVAL, |finished| !*finished);
        is_finished = wait_result.unwrap_or_else(PoisonError::into_inner).0;
        if *is_finished {
            break None;
        }
        let check_memory = || limits.check_memory(memory::get_resident_bytes().unwrap_or(0), "the process");
        match (output::try_flush().and_then(|()| check_memory()), limits.check()) {
            (Err(failure), _) => break Some(failure),
            (_, Err(stop)) if expiry_time.get_or_insert_with(Instant::now).elapsed() >= GRACE_PERIOD => {
                break Some(stop);
            }
            _ => {}
        }
        if output::is_streaming_to_terminal() {
            spinner.take().inspect(ProgressBar::finish_and_clear);
        } else if start.elapsed() >= PROGRESS_DELAY && std::io::stderr().is_terminal() {
            let Progress { text, is_open_ended } = format_progress();
            let advice = if is_open_ended { "; Ctrl-C stops and prints the best" } else { "" };
            let message = format!("{:.1} s  {text}{advice}", start.elapsed().as_secs_f64());
            spinner.get_or_insert_with(ProgressBar::new_spinner).set_message(message);
        } else if start.elapsed() >= note_time {
            if let Progress { text, is_open_ended: true } = format_progress() {
                let advice = "Ctrl-C or --timeout stops the search and prints the best solution";
                output::print_diagnostic(&format!("note: {} s, {text}; {advice}", note_time.as_secs()));
            }
            note_time *= 4;
        }
    };
    spinner.inspect(ProgressBar::finish_and_clear);
    match stop {
        None => {}
        Some(failure @ Stop::Failed(_)) => {
            // The delay lets the work kill an external solver.
            limits.cancel();
            std::thread::sleep(POLL_INTERVAL * 2);
            ExitStatus::exit_immediately(Err(failure.into()))
        }
        Some(stop) => ExitStatus::exit_immediately(handle_stop(stop)),
    }
}
