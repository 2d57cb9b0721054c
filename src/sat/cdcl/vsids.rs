//! The branching heuristic VSIDS (Moskewicz et al., DAC 2001), in MiniSat's exponential form.
//!
//! Each conflict adds an increment to the activity of its variables. The increment grows geometrically, which is the
//! same as letting all earlier activity decay.

use crate::formula::Var;

/// All activities are scaled down when the increment exceeds this, long before a float overflows.
const MAX_INCREMENT: f64 = 1e150;
/// The position of a variable that is not in the heap.
const ABSENT: u32 = u32::MAX;

/// A priority queue of variables by activity. Of variables that were in no conflict, the lowest comes first.
pub(crate) struct Vsids {
    /// By variable index.
    activities: Vec<f64>,
    /// A binary max-heap. It holds every unassigned variable, and may hold assigned ones.
    heap: Vec<Var>,
    /// By variable index: the position in `heap`.
    positions: Vec<u32>,
    increment: f64,
}

impl Vsids {
    pub(crate) fn new(variable_count: usize) -> Self {
        let mut vsids = Self { activities: Vec::new(), heap: Vec::new(), positions: Vec::new(), increment: 1.0 };
        vsids.reserve_variables(variable_count);
        vsids
    }

    /// Inserts new variables until there are `variable_count`.
    pub(crate) fn reserve_variables(&mut self, variable_count: usize) {
        for index in self.activities.len()..variable_count {
            self.activities.push(index as f64 * -1e-12);
            self.positions.push(ABSENT);
            self.insert(Var::new(index));
        }
    }

    #[inline]
    pub(crate) fn activity(&self, var: Var) -> f64 {
        self.activities[var.index()]
    }

    /// Raises the activity of the `variables` of a conflict, then multiplies all activities by `decay`.
    pub(crate) fn bump_variables(&mut self, variables: &[Var], decay: f64) {
        for &var in variables {
            self.activities[var.index()] += self.increment;
            if self.positions[var.index()] != ABSENT {
                self.sift_up(var, self.positions[var.index()] as usize);
            }
        }
        self.increment /= decay;
        if self.increment > MAX_INCREMENT {
            self.activities.iter_mut().for_each(|activity| *activity /= self.increment);
            self.increment = 1.0;
        }
    }

    /// Makes `var` a candidate again.
    #[inline]
    pub(crate) fn insert(&mut self, var: Var) {
        if self.positions[var.index()] == ABSENT {
            self.heap.push(var);
            self.sift_up(var, self.heap.len() - 1);
        }
    }

    /// The most active variable that satisfies `is_candidate`. More active ones leave the heap.
    pub(crate) fn find_most_active(&mut self, is_candidate: impl Fn(Var) -> bool) -> Option<Var> {
        loop {
            let top = *self.heap.first()?;
            if is_candidate(top) {
                return Some(top);
            }
            self.positions[top.index()] = ABSENT;
            if let Some(last) = self.heap.pop().filter(|&last| last != top) {
                self.sift_down(last, 0);
            }
        }
    }

    fn sift_up(&mut self, var: Var, mut position: usize) {
        while position > 0 && self.activity(self.heap[(position - 1) / 2]) < self.activity(var) {
            self.store(self.heap[(position - 1) / 2], position);
            position = (position - 1) / 2;
        }
        self.store(var, position);
    }

    fn sift_down(&mut self, var: Var, mut position: usize) {
        while let Some(&left) = self.heap.get(2 * position + 1) {
            let right = self.heap.get(2 * position + 2).copied().unwrap_or(left);
            let child_position = 2 * position + 1 + usize::from(self.activity(right) > self.activity(left));
            if self.activity(self.heap[child_position]) <= self.activity(var) {
                break;
            }
            self.store(self.heap[child_position], position);
            position = child_position;
        }
        self.store(var, position);
    }

    #[inline]
    fn store(&mut self, var: Var, position: usize) {
        self.heap[position] = var;
        self.positions[var.index()] = position as u32;
    }
}
