//! The value that a decision gives its variable.
//!
//! Phase saving (Pipatsrisawat and Darwiche, SAT 2007) repeats the variable's last value, so that a backjump or a
//! restart does not lose solved parts of the formula. The stable mode instead aims for the longest trail without a
//! conflict, and periodic resets diversify the search (target phases and rephasing; Biere and Fleury, POS 2020).

use super::restart::Mode;
use crate::formula::{Lit, Var};

/// The values of the longest conflict-free trail since the last reset.
#[derive(Default)]
struct LongestTrail {
    /// By variable index.
    values: Vec<Option<bool>>,
    len: usize,
}

impl LongestTrail {
    fn update(&mut self, trail: &[Lit]) {
        if trail.len() > self.len {
            self.len = trail.len();
            trail.iter().for_each(|lit| self.values[lit.var().index()] = Some(lit.is_positive()));
        }
    }
}

/// Each table is indexed by variable.
#[derive(Default)]
pub(super) struct Phases {
    /// The caller's choices, which override the others.
    forced: Vec<Option<bool>>,
    saved: Vec<Option<bool>>,
    /// It is reset by every rephasing.
    target: LongestTrail,
    /// It is reset when a rephasing has restored it.
    best: LongestTrail,
    rephase_count: usize,
}

impl Phases {
    pub(super) fn reserve_variables(&mut self, variable_count: usize) {
        for table in [&mut self.forced, &mut self.saved, &mut self.target.values, &mut self.best.values] {
            table.resize(variable_count, None);
        }
    }

    pub(super) fn force_phase(&mut self, lit: Lit) {
        self.forced[lit.var().index()] = Some(lit.is_positive());
    }

    #[inline]
    pub(super) fn save_phase(&mut self, lit: Lit) {
        self.saved[lit.var().index()] = Some(lit.is_positive());
    }

    pub(super) fn record_conflict_free_trail(&mut self, trail: &[Lit]) {
        self.target.update(trail);
        self.best.update(trail);
    }

    /// The preferred literal of `var`, if it has one.
    pub(super) fn get_literal(&self, var: Var, mode: Mode) -> Option<Lit> {
        let target = self.target.values[var.index()].filter(|_| mode == Mode::Stable);
        self.forced[var.index()].or(target).or(self.saved[var.index()]).map(|value| var.lit(value))
    }

    /// Resets the saved phases, in turn to the best trail, all true, the best trail and all false.
    pub(super) fn rephase(&mut self) {
        if self.rephase_count.is_multiple_of(2) {
            self.saved.iter_mut().zip(&self.best.values).for_each(|(saved, best)| *saved = best.or(*saved));
            self.best.len = 0;
        } else {
            self.saved.fill(Some(self.rephase_count % 4 == 1));
        }
        self.rephase_count += 1;
        self.target.values.fill(None);
        self.target.len = 0;
    }
}
