//! Turns termination signals into an interrupt, so that the run reports its incumbent and removes its files.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::TERM_SIGNALS;

use crate::Limits;

/// Installs the signal handlers, and returns limits that expire on SIGINT, SIGTERM, SIGQUIT, SIGHUP or SIGXCPU.
pub(super) fn install_handlers(max_memory: Option<u64>) -> io::Result<Limits> {
    let interrupt = Arc::new(AtomicBool::new(false));
    let signals = TERM_SIGNALS.to_vec();
    #[cfg(unix)]
    let signals = unix::install_handlers(signals)?;
    for signal in signals {
        signal_hook::flag::register(signal, Arc::clone(&interrupt))?;
    }
    Ok(Limits::new(interrupt, max_memory))
}

#[cfg(unix)]
mod unix {
    use std::io;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    use signal_hook::low_level::{exit, register};

    use crate::cli::exit::ExitStatus;

    /// The seconds from the first signal to a forced exit, which ends a run that is blocked on a full pipe.
    /// It is long enough to print the largest solution.
    const FORCED_EXIT_SECONDS: u32 = 3;

    /// Adds the Unix termination signals to `signals`, and makes each of them schedule the forced exit.
    pub(super) fn install_handlers(mut signals: Vec<i32>) -> io::Result<Vec<i32>> {
        static IS_ALARM_SET: AtomicBool = AtomicBool::new(false);

        signals.push(libc::SIGXCPU);
        // `nohup` starts the process with SIGHUP ignored.
        signals.extend((!is_ignored(libc::SIGHUP)).then_some(libc::SIGHUP));
        // SAFETY: atomics, `alarm` and `_exit` are async-signal-safe, and no closure can panic.
        unsafe {
            for &signal in &signals {
                // SIGXCPU repeats every second, and must not postpone the alarm.
                register(signal, || _ = (!IS_ALARM_SET.swap(true, Relaxed)).then(|| libc::alarm(FORCED_EXIT_SECONDS)))?;
            }
            register(libc::SIGALRM, || exit(ExitStatus::Unknown.code().into()))?;
            // With a handler, exceeding the file size limit is a write error instead of a core dump.
            register(libc::SIGXFSZ, || ())?;
        }
        Ok(signals)
    }

    fn is_ignored(signal: i32) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and with a null action the call only writes to `current`.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
        }
    }
}
