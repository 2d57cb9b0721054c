//! When to restart. The search alternates between two modes (Oh, SAT 2015).
//!
//! The focused mode suits unsatisfiable formulas. It restarts as soon as recent clauses have a higher glue than usual
//! (Audemard and Simon, CP 2012; Biere and Fröhlich, POS 2015). The stable mode suits satisfiable formulas. It restarts
//! rarely, by the Luby sequence (Luby, Sinclair and Zuckerman, 1993).

/// The windows of the two moving averages of the glue, in conflicts. These four constants are those of CaDiCaL.
const FAST_WINDOW_CONFLICTS: u64 = 33;
const SLOW_WINDOW_CONFLICTS: u64 = 100_000;
/// The focused mode restarts when the fast average exceeds the slow one by this factor.
const GLUE_MARGIN: f64 = 1.1;
/// The unit of the Luby sequence, and the length of the first focused mode.
const UNIT_CONFLICTS: u64 = 1024;
/// The least distance between two restarts.
const MIN_INTERVAL_CONFLICTS: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Focused,
    Stable,
}

pub(super) struct RestartPolicy {
    mode: Mode,
    conflict_count: u64,
    last_restart: u64,
    unit_conflicts: u64,
    fast_glue: f64,
    slow_glue: f64,
    /// The state of the Luby sequence in Knuth's "reluctant doubling" form. The second number is the current term.
    luby_state: (u64, u64),
    switch_count: u64,
    /// The propagation steps of the first mode, and the step count at which the current mode ends.
    unit_steps: u64,
    next_switch_step: u64,
}

impl RestartPolicy {
    /// `scale` maps the default of a threshold to the value to use.
    pub(super) fn new(scale: impl Fn(u64) -> u64) -> Self {
        Self {
            mode: Mode::Focused,
            conflict_count: 0,
            last_restart: 0,
            unit_conflicts: scale(UNIT_CONFLICTS).max(1),
            fast_glue: 0.0,
            slow_glue: 0.0,
            luby_state: (1, 1),
            switch_count: 0,
            unit_steps: 0,
            next_switch_step: 0,
        }
    }

    pub(super) fn mode(&self) -> Mode {
        self.mode
    }

    pub(super) fn record_conflict(&mut self, glue: usize) {
        self.conflict_count += 1;
        let windows = [(&mut self.fast_glue, FAST_WINDOW_CONFLICTS), (&mut self.slow_glue, SLOW_WINDOW_CONFLICTS)];
        for (average, window) in windows {
            *average += (glue as f64 - *average) / self.conflict_count.min(window) as f64;
        }
    }

    /// Without learning a restart loses all progress, so the intervals double, which keeps the search complete.
    pub(super) fn is_restart_due(&self, is_learning: bool) -> bool {
        let interval = self.conflict_count - self.last_restart;
        match self.mode {
            _ if !is_learning => interval >= self.unit_conflicts.max(self.last_restart),
            Mode::Focused => interval >= MIN_INTERVAL_CONFLICTS && self.fast_glue > GLUE_MARGIN * self.slow_glue,
            Mode::Stable => interval >= self.unit_conflicts * self.luby_state.1,
        }
    }

    pub(super) fn record_restart(&mut self) {
        self.last_restart = self.conflict_count;
        if self.mode == Mode::Stable {
            let (index, term) = self.luby_state;
            self.luby_state = if index.isolate_lowest_one() == term { (index + 1, 1) } else { (index, 2 * term) };
        }
    }

    /// Switches the mode if it is due at `step_count`. Both modes get the same steps, in quadratically growing turns.
    pub(super) fn update_mode(&mut self, step_count: u64) {
        if self.conflict_count < self.unit_conflicts || step_count < self.next_switch_step {
            return;
        }
        if self.switch_count == 0 {
            self.unit_steps = step_count;
        }
        self.switch_count += 1;
        self.next_switch_step = step_count + self.unit_steps * (self.switch_count / 2 + 1).pow(2);
        self.mode = if self.mode == Mode::Focused { Mode::Stable } else { Mode::Focused };
        self.luby_state = (1, 1);
    }
}
