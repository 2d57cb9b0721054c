//! The residual formula at a node, partitioned by clause length.

use crate::Stop;
use crate::formula::{Lit, Var};
use crate::limits::LimitPoller;
use crate::sat::propagation::{FlatLists, LBool, Trail};

/// The numbers of unsatisfied short clauses, unsatisfied long clauses and unassigned variables.
///
/// These form a prefix of their tables. A node only permutes its parent's prefixes, so backtracking only restores the
/// three lengths.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    short_count: usize,
    long_count: usize,
    variable_count: usize,
}

/// The unsatisfied clauses, without their false literals.
#[derive(Clone)]
pub(super) struct Residual {
    pub extent: Extent,
    /// The formula's clauses of two and three literals, padded to three.
    short_clauses: Vec<[Lit; 3]>,
    /// The indices of its other clauses.
    long_indices: Vec<u32>,
    vars: Vec<Var>,
    binaries: Buffer<[Lit; 2]>,
    ternaries: Buffer<[Lit; 3]>,
    long_clauses: FlatLists<Lit>,
}

/// A vector with spare capacity, so that a conditional push needs no branch.
#[derive(Clone)]
struct Buffer<T> {
    slots: Vec<T>,
    len: usize,
}

impl<T> Buffer<T> {
    #[inline]
    fn push_if(&mut self, condition: bool, item: T) {
        self.slots[self.len] = item;
        self.len += usize::from(condition);
    }
}

/// Moves the items that satisfy `predicate` to the front, without a branch, and returns their count.
#[inline]
fn partition<T: Copy>(items: &mut [T], mut predicate: impl FnMut(T) -> bool) -> usize {
    let mut kept_count = 0;
    for position in 0..items.len() {
        let item = items[position];
        items.swap(position, kept_count);
        kept_count += usize::from(predicate(item));
    }
    kept_count
}

impl Residual {
    pub(super) fn new(trail: &Trail, poller: &mut LimitPoller) -> Result<Self, Stop> {
        let (mut short_clauses, mut long_indices) = (Vec::new(), Vec::new());
        let false_literal = trail.false_literal();
        for (clause, index) in trail.clauses().iter().zip(0..) {
            poller.tick()?;
            match *clause {
                [] | [_] => {}
                [a, b] => short_clauses.push([a, b, false_literal]),
                [a, b, c] => short_clauses.push([a, b, c]),
                _ => long_indices.push(index),
            }
        }
        let capacity = short_clauses.len() + long_indices.len() + 1;
        Ok(Self {
            extent: Extent {
                short_count: short_clauses.len(),
                long_count: long_indices.len(),
                variable_count: trail.variable_count(),
            },
            short_clauses,
            long_indices,
            vars: (0..trail.variable_count()).map(Var::new).collect(),
            binaries: Buffer { slots: vec![[false_literal; 2]; capacity], len: 0 },
            ternaries: Buffer { slots: vec![[false_literal; 3]; capacity], len: 0 },
            long_clauses: FlatLists::default(),
        })
    }

    /// Synchronizes with `trail`, which must be propagated, so that every unsatisfied clause has two unassigned
    /// literals.
    pub(super) fn update(&mut self, trail: &Trail) {
        let Self { extent, binaries, ternaries, long_clauses, .. } = self;
        (binaries.len, ternaries.len) = (0, 0);
        long_clauses.clear();
        extent.variable_count = partition(&mut self.vars[..extent.variable_count], |var| trail.is_unassigned(var));
        extent.short_count = partition(&mut self.short_clauses[..extent.short_count], |clause| {
            let [a, b, c] = clause.map(|lit| trail.value(lit) as usize);
            let value_bits = a | b | c;
            let pair = [clause[usize::from(a != 0)], clause[2 - usize::from(c != 0)]];
            binaries.push_if(value_bits == LBool::False as usize, pair);
            ternaries.push_if(value_bits == LBool::Undef as usize, clause);
            value_bits & LBool::True as usize == 0
        });
        extent.long_count = partition(&mut self.long_indices[..extent.long_count], |index| {
            let clause = &trail.clauses()[index as usize];
            if clause.iter().fold(false, |satisfied, &lit| satisfied | (trail.value(lit) == LBool::True)) {
                return false;
            }
            let start = long_clauses.items.len();
            long_clauses.items.extend_from_slice(clause);
            let unassigned_count = partition(&mut long_clauses.items[start..], |lit| trail.value(lit) == LBool::Undef);
            let lits = &long_clauses.items[start..];
            binaries.push_if(unassigned_count == 2, [lits[0], lits[1]]);
            ternaries.push_if(unassigned_count == 3, [lits[0], lits[1], lits[2]]);
            long_clauses.items.truncate(if unassigned_count > 3 { start + unassigned_count } else { start });
            if unassigned_count > 3 {
                long_clauses.push([]);
            }
            true
        });
    }

    /// The unassigned variables.
    pub(super) fn vars(&self) -> &[Var] {
        &self.vars[..self.extent.variable_count]
    }

    /// Both literals of each unassigned variable.
    pub(super) fn lits(&self) -> impl Iterator<Item = Lit> {
        self.vars().iter().flat_map(|var| [var.lit(true), var.lit(false)])
    }

    pub(super) fn binaries(&self) -> &[[Lit; 2]] {
        &self.binaries.slots[..self.binaries.len]
    }

    pub(super) fn ternaries(&self) -> &[[Lit; 3]] {
        &self.ternaries.slots[..self.ternaries.len]
    }

    /// The clauses with four literals or more.
    pub(super) fn long_clauses(&self) -> impl Iterator<Item = &[Lit]> {
        self.long_clauses.iter()
    }

    pub(super) fn is_satisfied(&self) -> bool {
        self.extent.short_count + self.extent.long_count == 0
    }

    /// The step count of one pass over the formula.
    pub(super) fn size(&self) -> usize {
        self.extent.variable_count + self.binaries.len + self.ternaries.len + self.long_clauses.items.len()
    }

    /// The base-2 logarithm of the expected model count of a random formula with these clause lengths.
    pub(super) fn estimate_log_model_count(&self) -> f64 {
        // A clause of k literals admits 1 - 2^-k of the assignments. The factors are -log2 of that; 1.5 / 2^k for large
        // k.
        let long_term: f64 = self.long_clauses().map(|clause| 1.5 / f64::from(1u32 << clause.len().min(31))).sum();
        self.extent.variable_count as f64
            - 0.415 * self.binaries.len as f64
            - 0.193 * self.ternaries.len as f64
            - long_term
    }
}
