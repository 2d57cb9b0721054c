//! The software and the hardware that a comparison ran on, where the system reports them.

use std::env::consts::{ARCH, OS};
use std::fs;

use crate::Settings;

pub(super) fn describe_versions() -> String {
    let build = if cfg!(debug_assertions) { " (debug build)" } else { "" };
    let versions = format!("reductio {}{build}, varisat 0.2", env!("CARGO_PKG_VERSION"));
    #[cfg(feature = "cadical")]
    let versions = format!("{versions}, CaDiCaL {}", cadical_sys::CaDiCal::version());
    versions
}

pub(super) fn describe_hardware() -> String {
    let processor = read_field("/proc/cpuinfo", "model name");
    let memory = read_bytes_field("/proc/meminfo", "MemTotal").map(|bytes| format!("{:.1} GB", bytes as f64 / 1e9));
    let parts =
        [processor, Some(format!("{} cores", Settings::available_threads())), memory, Some(format!("{OS} on {ARCH}"))];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The peak resident memory in bytes of this process, or of a child process if that is greater. Linux only.
pub fn measure_peak_memory() -> Option<u64> {
    // Unlike `getrusage`, this excludes the memory of the process before its `exec`.
    let peak_bytes = read_bytes_field("/proc/self/status", "VmHWM")?;
    #[cfg(target_os = "linux")]
    // SAFETY: zeros are a valid `rusage`, and the call writes only to it.
    let peak_bytes = unsafe {
        let mut children: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut children);
        peak_bytes.max((children.ru_maxrss as u64) << 10)
    };
    Some(peak_bytes)
}

fn read_field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    Some(text.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim().to_owned())
}

fn read_bytes_field(file: &str, name: &str) -> Option<u64> {
    read_field(file, name)?.strip_suffix(" kB")?.parse::<u64>().ok().map(|kib| kib << 10)
}
