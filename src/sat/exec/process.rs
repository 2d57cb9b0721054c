//! A child process whose process group is killed when it exits, when it is dropped and when its parent dies.
//!
//! The group is signaled only before its leader is reaped. Afterwards the system may reuse the ID.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use crate::{Error, Stop};

/// The poll interval is the elapsed time divided by this, so it adds about 3% to a short run.
const POLL_INTERVAL_DIVISOR: u32 = 32;
const MIN_POLL_INTERVAL: Duration = Duration::from_micros(50);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(5);
/// The time from SIGTERM to SIGKILL: enough to remove temporary files.
const KILL_TIMEOUT: Duration = Duration::from_millis(150);
/// The maximum length of an excerpt in an error message.
const MAX_EXCERPT_CHARS: usize = 400;

/// How a running child is terminated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// By SIGKILL.
    Kill,
    /// By SIGTERM, and by SIGKILL after a short timeout.
    Graceful,
}

/// A child process that leads its own process group.
pub struct Child {
    process: std::process::Child,
    termination: Termination,
    /// Whether the process ID may have been released.
    is_reaped: bool,
}

impl Child {
    /// Starts `command`. On Linux the child is also terminated if the calling thread dies.
    pub fn spawn(command: &mut Command, termination: Termination) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        #[cfg(target_os = "linux")]
        // SAFETY: between fork and exec the closure makes one system call, and takes no lock.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(command, move || {
                libc::prctl(libc::PR_SET_PDEATHSIG, termination.to_signal() as libc::c_ulong);
                Ok(())
            });
        }
        Ok(Self { process: command.spawn()?, termination, is_reaped: false })
    }

    /// Waits until the child exits or `poll` fails. After an exit, the rest of the process group is killed.
    pub fn wait(&mut self, mut poll: impl FnMut() -> Result<(), Stop>) -> Result<ExitStatus, Stop> {
        let to_error = |cause| Error::io("a child process", cause);
        let start = Instant::now();
        while !self.is_reaped && !self.has_exited().map_err(to_error)? {
            poll()?;
            std::thread::sleep((start.elapsed() / POLL_INTERVAL_DIVISOR).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL));
        }
        Ok(self.kill_and_reap().map_err(to_error)?)
    }

    fn kill_and_reap(&mut self) -> io::Result<ExitStatus> {
        if !self.is_reaped {
            self.signal_group(Termination::Kill);
            // The child may have left its group.
            _ = self.process.kill();
            self.is_reaped = true;
        }
        self.process.wait()
    }

    /// Checks for an exit without reaping the child.
    #[cfg(unix)]
    fn has_exited(&mut self) -> io::Result<bool> {
        // SAFETY: all zeros is a valid `siginfo_t`.
        let mut info: libc::siginfo_t = unsafe { std::mem::zeroed() };
        let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        // SAFETY: `info` is valid for writes during the call.
        if unsafe { libc::waitid(libc::P_PID, self.process.id() as libc::id_t, &mut info, options) } != 0 {
            // The system has reaped the child, as it does if the host ignores SIGCHLD.
            self.is_reaped = true;
            return Err(io::Error::last_os_error());
        }
        Ok(info.si_signo == libc::SIGCHLD)
    }

    #[cfg(not(unix))]
    fn has_exited(&mut self) -> io::Result<bool> {
        Ok(self.process.try_wait()?.is_some())
    }

    #[cfg(unix)]
    fn signal_group(&mut self, termination: Termination) {
        debug_assert!(!self.is_reaped);
        // SAFETY: the call takes no pointer. The unreaped leader reserves the group's ID.
        unsafe { libc::killpg(self.process.id() as libc::pid_t, termination.to_signal()) };
    }

    #[cfg(not(unix))]
    fn signal_group(&mut self, _: Ending) {
        _ = self.process.kill();
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.is_reaped && self.termination == Termination::Graceful {
            self.signal_group(Termination::Graceful);
            let start = Instant::now();
            _ = self.wait(|| if start.elapsed() < KILL_TIMEOUT { Ok(()) } else { Err(Stop::Timeout) });
        }
        _ = self.kill_and_reap();
    }
}

#[cfg(unix)]
impl Termination {
    fn to_signal(self) -> libc::c_int {
        if self == Self::Graceful { libc::SIGTERM } else { libc::SIGKILL }
    }
}

/// The text of an output file, or an empty string if the process did not create it.
pub fn read_output(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}

/// The last non-empty line of `text`, truncated for an error message.
pub fn find_last_line(text: &str) -> Option<String> {
    let line = text.lines().map(str::trim).rfind(|line| !line.is_empty())?;
    Some(line.chars().take(MAX_EXCERPT_CHARS).collect())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn wait_kills_the_process_group_before_it_reaps_the_leader() {
        for termination in [Termination::Kill, Termination::Graceful] {
            let (reader, writer) = io::pipe().unwrap();
            let mut command = Command::new("sh");
            command.args(["-c", "(sleep 20; echo survived) & exit 7"]).stdout(writer);
            let mut child = Child::spawn(&mut command, termination).unwrap();
            drop(command);
            assert_eq!(child.wait(|| Ok(())).unwrap().code(), Some(7));
            assert_eq!(io::read_to_string(reader).unwrap(), "");
            // `signal_group` asserts that neither a second wait nor the drop signals the released ID.
            assert_eq!(child.wait(|| Ok(())).unwrap().code(), Some(7));
        }
    }
}
