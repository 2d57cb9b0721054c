//! Reconstructs a SAT engine's trail and implication graph from its events.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formula::{Lit, Var};

/// One assignment. Entries are never removed, so an entry and its predecessors are the trail at that time.
#[derive(Debug)]
pub(super) struct TrailEntry {
    pub lit: Lit,
    /// The literal's short name.
    pub name: String,
    pub level: usize,
    pub is_decision: bool,
    /// The entries that falsify the other literals of the reason clause.
    pub antecedents: Vec<usize>,
    /// The entry before this one on the trail.
    pub previous: Option<usize>,
    /// The step that made the assignment.
    pub step: usize,
}

/// Every assignment of a search, with the current trail.
#[derive(Debug, Default)]
pub(super) struct TrailHistory {
    pub entries: Vec<TrailEntry>,
    /// The entries on the trail, in order.
    pub stack: Vec<usize>,
    entry_by_variable: FxHashMap<Var, usize>,
}

impl TrailHistory {
    pub(super) fn push(&mut self, entry: TrailEntry) {
        self.entry_by_variable.insert(entry.lit.var(), self.entries.len());
        self.stack.push(self.entries.len());
        self.entries.push(entry);
    }

    /// Unassigns the literals of `level` and above.
    pub(super) fn pop_levels(&mut self, level: usize) {
        while let Some(index) = self.stack.pop_if(|index| self.entries[*index].level >= level) {
            self.entry_by_variable.remove(&self.entries[index].lit.var());
        }
    }

    /// The value of `lit`, if it is assigned.
    pub(super) fn get_value(&self, lit: Lit) -> Option<bool> {
        self.entry_by_variable.get(&lit.var()).map(|&index| self.entries[index].lit == lit)
    }

    /// The entries that falsify literals of `clause`, in trail order.
    pub(super) fn find_falsifying_entries(&self, clause: &[Lit]) -> Vec<usize> {
        let false_lits = clause.iter().filter(|&&lit| self.get_value(lit) == Some(false));
        let mut entries: Vec<usize> = false_lits.map(|lit| self.entry_by_variable[&lit.var()]).collect();
        entries.sort_unstable();
        entries.dedup();
        entries
    }

    /// The entries of `level`, in trail order.
    pub(super) fn get_level(&self, level: usize) -> &[usize] {
        let find_start = |level| self.stack.partition_point(|&index| self.entries[index].level < level);
        &self.stack[find_start(level)..find_start(level + 1)]
    }

    /// The entries of `level` that are in `roots` or imply one of them, in trail order.
    pub(super) fn collect_ancestors(&self, roots: &[usize], level: usize) -> Vec<usize> {
        let mut reached: FxHashSet<usize> = roots.iter().copied().collect();
        let mut ancestors = Vec::new();
        for &index in self.get_level(level).iter().rev() {
            if reached.contains(&index) {
                reached.extend(&self.entries[index].antecedents);
                ancestors.push(index);
            }
        }
        ancestors.reverse();
        ancestors
    }

    /// The first unique implication point: the only entry of the conflict `level` that falsifies a literal of the
    /// `learned` clause. The ancestors of the conflict that follow it on the trail are the conflict side of the cut.
    pub(super) fn find_first_uip(&self, learned: &[Lit], level: usize) -> Option<usize> {
        self.find_falsifying_entries(learned).pop().filter(|&index| level > 0 && self.entries[index].level == level)
    }
}
