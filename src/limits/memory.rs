//! The memory limit and the memory use of the process.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::lock;

/// The minimum time between two reads of the resident size, each of which takes about 10 µs.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(20);

/// The minimum of the machine's memory, the control group's limit and the process's resource limits, in bytes.
pub(super) fn get_system_limit() -> u64 {
    static LIMIT: OnceLock<u64> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let machine = read_field("/proc/meminfo", "MemTotal:").map(|kib| kib << 10);
        let process = ["Max address space", "Max data size"].map(|label| read_field("/proc/self/limits", label));
        [machine, read_cgroup_limit()].into_iter().chain(process).flatten().min().unwrap_or(u64::MAX)
    })
}

/// The resident size of the process in bytes, if the system reports it.
pub fn get_resident_bytes() -> Option<u64> {
    read_field("/proc/self/status", "VmRSS:").map(|kib| kib << 10)
}

/// Measures resident memory relative to its creation, because the host program's memory is not the search's.
pub(super) struct ResidentMonitor {
    baseline: u64,
    /// The time and the growth of the last sample.
    last_sample: Mutex<(Instant, u64)>,
}

impl ResidentMonitor {
    pub(super) fn new() -> Self {
        Self { baseline: get_resident_bytes().unwrap_or(0), last_sample: Mutex::new((Instant::now(), 0)) }
    }

    /// The growth in bytes, at most [`SAMPLE_INTERVAL`] ago.
    pub(super) fn sample_growth(&self) -> u64 {
        let mut sample = lock(&self.last_sample);
        if sample.0.elapsed() >= SAMPLE_INTERVAL {
            *sample = (Instant::now(), get_resident_bytes().unwrap_or(0).saturating_sub(self.baseline));
        }
        sample.1
    }
}

/// The lowest limit of the process's control group and its ancestors, in cgroup version 1 or 2.
fn read_cgroup_limit() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let directories =
        groups.lines().filter_map(|line| line.split_once(":/")).flat_map(|(_, path)| Path::new(path).ancestors());
    let files = directories.flat_map(|directory| {
        let root = Path::new("/sys/fs/cgroup");
        [root.join(directory).join("memory.max"), root.join("memory").join(directory).join("memory.limit_in_bytes")]
    });
    files.filter_map(|file| read_field(file, "")).min()
}

/// Parses the number that follows `label` at the start of a line of `file`.
fn read_field(file: impl AsRef<Path>, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
