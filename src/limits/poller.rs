//! Amortized limit checks for hot loops.

use std::time::{Duration, Instant};

use super::Limits;
use crate::Stop;

/// The target time between checks: prompt, and without measurable cost.
const POLL_INTERVAL: Duration = Duration::from_micros(200);
/// The number of steps before the first check.
const INITIAL_STRIDE: u64 = 16;
/// The maximum number of steps between checks, in case steps suddenly become slower.
const MAX_STRIDE: u64 = 4096;

/// Checks [`Limits`] once per stride of steps, and adapts the stride to the duration of a step.
pub struct LimitPoller {
    limits: Limits,
    stride: u64,
    remaining_steps: u64,
    last_poll: Option<Instant>,
}

impl LimitPoller {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, stride: INITIAL_STRIDE, remaining_steps: INITIAL_STRIDE, last_poll: None }
    }

    /// Counts one step.
    #[inline]
    pub fn tick(&mut self) -> Result<(), Stop> {
        self.advance(1)
    }

    /// Counts `step_count` steps.
    #[inline]
    pub fn advance(&mut self, step_count: u64) -> Result<(), Stop> {
        self.remaining_steps = self.remaining_steps.saturating_sub(step_count);
        if self.remaining_steps == 0 { self.poll() } else { Ok(()) }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Stop> {
        let now = Instant::now();
        let is_early = self.last_poll.replace(now).is_none_or(|last_poll| now - last_poll < POLL_INTERVAL);
        self.stride = if is_early { (self.stride * 2).min(MAX_STRIDE) } else { self.stride.div_ceil(2) };
        self.remaining_steps = self.stride;
        self.limits.check()
    }
}
