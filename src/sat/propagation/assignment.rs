//! A partial assignment: the trail of true literals, with the decision level and the reason of each.

use super::{ClauseRef, allocate_table};
use crate::formula::{Lit, Model, Var};

/// The value of a literal under a partial assignment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LBool {
    Undef,
    True,
    False,
}

/// A node of the implication graph. It is meaningful only while its variable is assigned.
#[derive(Clone, Copy, Default)]
struct Implication {
    level: u32,
    reason: Option<ClauseRef>,
}

#[derive(Clone)]
pub(crate) struct Assignment {
    /// By literal code.
    values: Vec<LBool>,
    /// By variable index.
    implications: Vec<Implication>,
    /// The trail: the true literals in assignment order.
    lits: Vec<Lit>,
    /// The index of each decision in `lits`.
    level_starts: Vec<usize>,
    /// The index in `lits` of the next literal to propagate.
    queue_head: usize,
}

impl Assignment {
    pub(super) fn new(variable_count: usize) -> Self {
        Self {
            values: allocate_table(LBool::Undef, 2 * variable_count),
            implications: allocate_table(Implication::default(), variable_count),
            lits: Vec::new(),
            level_starts: Vec::new(),
            queue_head: 0,
        }
    }

    pub(super) fn grow(&mut self, variable_count: usize) {
        self.values.resize(2 * variable_count, LBool::Undef);
        self.implications.resize(variable_count, Implication::default());
    }

    /// Makes the literal with code `2 * variable_count` false, for an assignment that will not grow.
    pub(super) fn add_false_literal(&mut self) {
        self.values.push(LBool::False);
    }

    pub(crate) fn variable_count(&self) -> usize {
        self.implications.len()
    }

    #[inline]
    pub(crate) fn value(&self, lit: Lit) -> LBool {
        self.values[lit.code()]
    }

    #[inline]
    pub(crate) fn is_unassigned(&self, var: Var) -> bool {
        self.value(var.lit(true)) == LBool::Undef
    }

    /// The decision level of the assigned `var`.
    #[inline]
    pub(crate) fn level(&self, var: Var) -> usize {
        self.implications[var.index()].level as usize
    }

    /// The clause that implied the assigned `var`. A decision has none.
    #[inline]
    pub(crate) fn reason(&self, var: Var) -> Option<ClauseRef> {
        self.implications[var.index()].reason
    }

    pub(super) fn set_reason(&mut self, var: Var, reason: Option<ClauseRef>) {
        self.implications[var.index()].reason = reason;
    }

    /// The variable whose reason is `clause`, which has the literals `lits`. The implied literal is among the first two.
    pub(super) fn find_implied_variable(&self, clause: ClauseRef, lits: &[Lit]) -> Option<Var> {
        let is_implied = |lit: &&Lit| self.value(**lit) == LBool::True && self.reason(lit.var()) == Some(clause);
        lits.iter().take(2).find(is_implied).map(|lit| lit.var())
    }

    #[inline]
    pub(crate) fn satisfies(&self, clause: &[Lit]) -> bool {
        clause.iter().any(|&lit| self.value(lit) == LBool::True)
    }

    /// The unassigned literals of `clause`.
    pub(crate) fn iter_unassigned<'a>(&'a self, clause: &'a [Lit]) -> impl Iterator<Item = Lit> + Clone {
        clause.iter().copied().filter(|&lit| self.value(lit) == LBool::Undef)
    }

    /// The trail.
    #[inline]
    pub(crate) fn lits(&self) -> &[Lit] {
        &self.lits
    }

    /// The number of decisions.
    #[inline]
    pub(crate) fn decision_level(&self) -> usize {
        self.level_starts.len()
    }

    /// The number of literals that are assigned at `level` or below.
    #[inline]
    pub(crate) fn get_level_end(&self, level: usize) -> usize {
        self.level_starts.get(level).copied().unwrap_or(self.lits.len())
    }

    pub(crate) fn decisions(&self) -> impl DoubleEndedIterator<Item = Lit> {
        self.level_starts.iter().map(|&position| self.lits[position])
    }

    /// The assignment, with unassigned variables false.
    pub(crate) fn to_model(&self) -> Model {
        Model(self.values.as_chunks().0.iter().map(|&[positive, _]| positive == LBool::True).collect())
    }

    /// Assigns the unassigned `lit` at the current decision level.
    #[inline]
    pub(super) fn push(&mut self, lit: Lit, reason: Option<ClauseRef>) {
        debug_assert!(self.is_unassigned(lit.var()));
        self.values[lit.code()] = LBool::True;
        self.values[(!lit).code()] = LBool::False;
        self.implications[lit.var().index()] = Implication { level: self.level_starts.len() as u32, reason };
        self.lits.push(lit);
    }

    pub(super) fn start_level(&mut self) {
        debug_assert_eq!(self.queue_head, self.lits.len());
        self.level_starts.push(self.lits.len());
    }

    /// The next literal to propagate.
    #[inline]
    pub(super) fn dequeue(&mut self) -> Option<Lit> {
        self.lits.get(self.queue_head).copied().inspect(|_| self.queue_head += 1)
    }

    pub(super) fn truncate(&mut self, len: usize) {
        for lit in self.lits.drain(len..) {
            self.values[lit.code()] = LBool::Undef;
            self.values[(!lit).code()] = LBool::Undef;
        }
        self.level_starts.truncate(self.level_starts.partition_point(|&start| start < len));
        self.queue_head = self.queue_head.min(len);
    }
}
