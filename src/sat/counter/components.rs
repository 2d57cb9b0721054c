//! Splits the residual formula into connected components, and builds their cache keys.
//!
//! A variable outside the support whose resolvents are all tautologies is first eliminated with its clauses. This
//! removes pure literals, and the gates of a circuit that no constraint depends on any longer.

use std::ops::Range;

use num_bigint::BigInt;
use num_traits::One;

use crate::Stop;
use crate::formula::{Lit, Var};
use crate::limits::LimitPoller;
use crate::sat::preprocess::{CountingFormula, Role};
use crate::sat::propagation::{Assignment, FlatLists, LBool};

/// The label of a variable or clause that is not in the residual formula, and of one that is in no component yet.
const ABSENT: u32 = 0;
const UNVISITED: u32 = 1;
/// A variable is kept if it has more pairs of clauses than this to test for tautologies.
const MAX_TESTED_PAIRS: usize = 64;

/// The clauses of a formula, with their occurrence lists.
pub(super) struct ClauseIndex {
    /// The clauses of three literals or more.
    long_clauses: FlatLists<Lit>,
    /// By literal code: its long clauses.
    occurrences: FlatLists<u32>,
    /// By literal code: the other literal of each of its binary clauses.
    partners: FlatLists<Lit>,
}

impl ClauseIndex {
    pub(super) fn new(formula: &CountingFormula, poller: &mut LimitPoller) -> Result<Self, Stop> {
        let (clauses, mut long_clauses) = (&formula.clauses, FlatLists::default());
        clauses.iter().filter(|clause| clause.len() > 2).for_each(|clause| long_clauses.push(clause.iter().copied()));
        let pairs = || clauses.iter().filter_map(<[Lit]>::as_array).flat_map(|&[a, b]| [(a.code(), b), (b.code(), a)]);
        Ok(Self {
            occurrences: long_clauses.build_occurrence_lists(formula.variable_count(), poller)?,
            partners: FlatLists::from_entries(2 * formula.variable_count(), Lit::from_code(0), pairs, poller)?,
            long_clauses,
        })
    }
}

/// The concatenated lists of both literals of `var`.
#[inline]
fn get_variable_list<T>(lists: &FlatLists<T>, var: Var) -> &[T] {
    &lists.items[lists.bounds[2 * var.index()] as usize..lists.bounds[2 * var.index() + 2] as usize]
}

/// A connected component of the residual formula, as ranges of the stacks of its [`ComponentAnalyzer`].
#[derive(Clone, Default)]
pub(super) struct Component {
    pub vars: Range<usize>,
    clauses: Range<usize>,
    /// Whether it contains a variable of the support.
    pub is_projected: bool,
}

/// The heights of the stacks of a [`ComponentAnalyzer`].
#[derive(Clone, Copy, Default)]
pub(super) struct StackHeights(usize, usize);

pub(super) struct ComponentAnalyzer<'a> {
    formula: &'a CountingFormula,
    index: &'a ClauseIndex,
    /// The variables of each unfinished component, ascending.
    var_stack: Vec<Var>,
    /// Its long clauses, ascending: twice the index, plus 1 if the clause has a false literal.
    clause_stack: Vec<u32>,
    /// [`ABSENT`] between splits. During one, the label of a component is 2 plus its index.
    var_labels: Vec<u32>,
    clause_labels: Vec<u32>,
    is_reduced: Vec<bool>,
    /// The variables to test for elimination.
    candidates: Vec<Var>,
    /// Whether a variable is outside the support and not in `candidates`.
    is_eligible: Vec<bool>,
    can_eliminate: bool,
    queue: Vec<Var>,
    /// By label: the next free position on each stack.
    cursors: Vec<(usize, usize)>,
    scores: Vec<f32>,
    key: Vec<u8>,
    /// The number of visited list items.
    pub item_count: u64,
}

impl<'a> ComponentAnalyzer<'a> {
    pub(super) fn new(formula: &'a CountingFormula, index: &'a ClauseIndex) -> Self {
        let (variable_count, clause_count) = (formula.variable_count(), index.long_clauses.len());
        let is_eligible: Vec<bool> = formula.roles.iter().map(|&role| role != Role::Support).collect();
        Self {
            formula,
            index,
            var_stack: (0..variable_count).map(Var::new).collect(),
            clause_stack: (0..clause_count as u32).map(|clause| 2 * clause).collect(),
            var_labels: vec![ABSENT; variable_count],
            clause_labels: vec![ABSENT; clause_count],
            is_reduced: vec![false; clause_count],
            candidates: Vec::new(),
            can_eliminate: is_eligible.contains(&true),
            is_eligible,
            queue: vec![Var::new(0); variable_count + 1],
            cursors: Vec::new(),
            scores: vec![0.0; variable_count],
            key: Vec::new(),
            item_count: 0,
        }
    }

    /// The whole formula.
    pub(super) fn get_root(&self) -> Component {
        Component { vars: 0..self.var_labels.len(), clauses: 0..self.clause_labels.len(), is_projected: true }
    }

    pub(super) fn get_variables(&self, component: &Component) -> &[Var] {
        &self.var_stack[component.vars.clone()]
    }

    pub(super) fn get_heights(&self) -> StackHeights {
        StackHeights(self.var_stack.len(), self.clause_stack.len())
    }

    /// Frees the components that were created since the stacks had these heights.
    pub(super) fn truncate_stacks(&mut self, StackHeights(var_count, clause_count): StackHeights) {
        self.var_stack.truncate(var_count);
        self.clause_stack.truncate(clause_count);
    }

    pub(super) fn estimate_memory(&self) -> u64 {
        4 * (self.var_stack.capacity() + self.clause_stack.capacity()) as u64
    }

    /// Appends the components of `parent` under `assignment` to `components`. Returns the product of the weights of its
    /// assigned and its unconstrained variables.
    pub(super) fn split_component(
        &mut self,
        parent: &Component,
        assignment: &Assignment,
        components: &mut Vec<Component>,
    ) -> BigInt {
        self.item_count += 3 * (parent.vars.len() + parent.clauses.len()) as u64;
        let (mut product, mut free_count) = (self.mark_residual_formula(parent, assignment), 0usize);
        while let Some(var) = self.candidates.pop() {
            if self.var_labels[var.index()] == UNVISITED && self.has_only_tautological_resolvents(var) {
                self.var_labels[var.index()] = ABSENT;
                self.remove_clauses(var.lit(true));
                self.remove_clauses(var.lit(false));
            }
            self.is_eligible[var.index()] = true;
        }
        let is_unvisited = |var: &&Var| self.var_labels[var.index()] == UNVISITED;
        let mut unvisited_count = self.var_stack[parent.vars.clone()].iter().filter(is_unvisited).count();
        let (first_index, mut ends) = (components.len(), (self.var_stack.len(), self.clause_stack.len()));
        self.cursors.clear();
        self.cursors.extend([(0, 0); 2]);
        for position in parent.vars.clone() {
            let seed = self.var_stack[position];
            if self.var_labels[seed.index()] != UNVISITED {
                continue;
            }
            let (var_count, clause_count) = self.label_component(seed, self.cursors.len() as u32, unvisited_count);
            unvisited_count -= var_count;
            let is_projected =
                self.queue[..var_count].iter().any(|var| self.formula.roles[var.index()] == Role::Support);
            if var_count > 1 {
                self.cursors.push(ends);
                let (vars, clauses) = (ends.0..ends.0 + var_count, ends.1..ends.1 + clause_count);
                ends = (vars.end, clauses.end);
                components.push(Component { vars, clauses, is_projected });
            } else {
                self.var_labels[seed.index()] = ABSENT;
                match &self.formula.weights[seed.index()] {
                    Some(pair) => product *= &pair[0] + &pair[1],
                    None => free_count += usize::from(is_projected),
                }
            }
        }
        let clause_end = self.distribute_items(parent, ends);
        if let [.., last] = &mut components[first_index..] {
            last.clauses.end = clause_end;
        }
        product << free_count
    }

    /// Labels the unassigned variables and the unsatisfied clauses. Returns the weight of the assigned literals.
    fn mark_residual_formula(&mut self, parent: &Component, assignment: &Assignment) -> BigInt {
        for &entry in &self.clause_stack[parent.clauses.clone()] {
            self.clause_labels[entry as usize / 2] = UNVISITED;
            self.is_reduced[entry as usize / 2] = entry % 2 == 1;
        }
        let mut product = BigInt::one();
        for position in parent.vars.clone() {
            let var = self.var_stack[position];
            match assignment.value(var.lit(true)) {
                LBool::Undef => self.var_labels[var.index()] = UNVISITED,
                value => {
                    let lit = var.lit(value == LBool::True);
                    if let Some(weight) = self.formula.get_weight(lit) {
                        product *= weight;
                    }
                    self.remove_clauses(lit);
                    for &clause in &self.index.occurrences[(!lit).code()] {
                        self.is_reduced[clause as usize] = true;
                    }
                }
            }
        }
        product
    }

    /// Removes the clauses of `lit` from the residual formula. Their variables become candidates for elimination.
    #[inline]
    fn remove_clauses(&mut self, lit: Lit) {
        let (index, clauses) = (self.index, &self.index.occurrences[lit.code()]);
        self.item_count += 2 * clauses.len() as u64;
        if !self.can_eliminate {
            return clauses.iter().for_each(|&clause| self.clause_labels[clause as usize] = ABSENT);
        }
        self.add_candidates(&index.partners[lit.code()]);
        for &clause in clauses {
            if std::mem::replace(&mut self.clause_labels[clause as usize], ABSENT) == UNVISITED {
                self.add_candidates(&index.long_clauses[clause as usize]);
            }
        }
    }

    #[inline]
    fn add_candidates(&mut self, lits: &[Lit]) {
        self.item_count += lits.len() as u64;
        for lit in lits {
            if std::mem::take(&mut self.is_eligible[lit.var().index()]) {
                self.candidates.push(lit.var());
            }
        }
    }

    fn has_only_tautological_resolvents(&mut self, var: Var) -> bool {
        self.item_count += 20;
        let iter_clauses = |lit: Lit| {
            let partners = self.index.partners[lit.code()].iter();
            let long_clauses = self.index.occurrences[lit.code()].iter().map(|&clause| clause as usize);
            let long_clauses = long_clauses.filter(|&clause| self.clause_labels[clause] == UNVISITED);
            (partners.filter(|partner| self.var_labels[partner.var().index()] == UNVISITED).map(std::slice::from_ref))
                .chain(long_clauses.map(|clause| &self.index.long_clauses[clause]))
        };
        let mut pair_count = 0;
        iter_clauses(var.lit(true)).all(|first| {
            iter_clauses(var.lit(false)).all(|second| {
                pair_count += 1;
                pair_count <= MAX_TESTED_PAIRS && first.iter().any(|&lit| lit.var() != var && second.contains(&!lit))
            })
        })
    }

    /// Labels the component of `seed` by breadth-first search, and returns its numbers of variables and labeled clauses.
    /// The search ends once it has all `unvisited_count` variables, so the last component may have unlabeled clauses.
    fn label_component(&mut self, seed: Var, label: u32, unvisited_count: usize) -> (usize, usize) {
        let Self { index, var_labels, clause_labels, queue, .. } = self;
        (queue[0], var_labels[seed.index()]) = (seed, label);
        let (mut next, mut len, mut clause_count, mut item_count) = (0, 1, 0, 0);
        while next < len && len < unvisited_count {
            let var = queue[next];
            next += 1;
            // Whether a variable is new is unpredictable, so this does not branch on it.
            let mut visit_variables = |lits: &[Lit]| {
                item_count += lits.len();
                for lit in lits {
                    let var_label = &mut var_labels[lit.var().index()];
                    let is_new = *var_label == UNVISITED;
                    *var_label = std::hint::select_unpredictable(is_new, label, *var_label);
                    queue[len] = lit.var();
                    len += usize::from(is_new);
                }
            };
            visit_variables(get_variable_list(&index.partners, var));
            let clauses = get_variable_list(&index.occurrences, var);
            for &clause in clauses {
                if clause_labels[clause as usize] == UNVISITED {
                    clause_labels[clause as usize] = label;
                    clause_count += 1;
                    visit_variables(&index.long_clauses[clause as usize]);
                }
            }
            item_count += 8 + clauses.len();
        }
        self.item_count += item_count as u64;
        (len, clause_count)
    }

    /// Copies the variables and clauses of `parent` to the components of their labels, in order, and clears the labels.
    /// `ends` are the stack heights without the unlabeled clauses. Returns the height of the clause stack.
    fn distribute_items(&mut self, parent: &Component, ends: (usize, usize)) -> usize {
        let Self { var_stack, clause_stack, cursors, .. } = self;
        let (last_label, clause_capacity) = (cursors.len() - 1, clause_stack.len() + parent.clauses.len());
        var_stack.resize(ends.0 + 1, Var::new(0));
        clause_stack.resize(clause_capacity + 1, 0);
        // Absent items are written to the spare last slot, which saves an unpredictable branch.
        cursors[ABSENT as usize] = (ends.0, clause_capacity);
        for position in parent.vars.clone() {
            let var = var_stack[position];
            let label = std::mem::take(&mut self.var_labels[var.index()]);
            let cursor = &mut cursors[label as usize].0;
            var_stack[*cursor] = var;
            *cursor += usize::from(label != ABSENT);
        }
        for position in parent.clauses.clone() {
            let clause = clause_stack[position] / 2;
            let label = std::mem::take(&mut self.clause_labels[clause as usize]);
            let cursor =
                &mut cursors[std::hint::select_unpredictable(label == UNVISITED, last_label, label as usize)].1;
            clause_stack[*cursor] = 2 * clause + u32::from(self.is_reduced[clause as usize]);
            *cursor += usize::from(label != ABSENT);
        }
        let clause_end = cursors[last_label].1.max(ends.1);
        var_stack.truncate(ends.0);
        clause_stack.truncate(clause_end);
        clause_end
    }

    /// The cache key of `component`. Its variables determine its clauses that have no false literal.
    pub(super) fn build_key(&mut self, component: &Component) -> &[u8] {
        self.item_count += (40 + component.vars.len() + component.clauses.len()) as u64;
        self.key.clear();
        push_deltas(&mut self.key, self.var_stack[component.vars.clone()].iter().map(|var| var.index() as u32));
        self.key.push(0);
        let reduced = self.clause_stack[component.clauses.clone()].iter().filter(|&&entry| entry % 2 == 1);
        push_deltas(&mut self.key, reduced.map(|entry| entry / 2));
        &self.key
    }

    /// The variables of `component` that may be decided.
    pub(super) fn iter_candidates(&self, component: &Component) -> impl Iterator<Item = Var> + use<'_, 'a> {
        let min_role = if component.is_projected { Role::Defined } else { Role::Existential };
        self.get_variables(component).iter().copied().filter(move |var| self.formula.roles[var.index()] >= min_role)
    }

    /// The [candidates](ComponentAnalyzer::iter_candidates) with their occurrences. A binary clause counts 1, and a
    /// long clause `weigh_clause` of it.
    pub(super) fn score_candidates(
        &mut self,
        component: &Component,
        assignment: &Assignment,
        weigh_clause: impl Fn(&[Lit]) -> f32,
    ) -> impl Iterator<Item = (Var, f32)> {
        self.item_count += (8 * component.vars.len() + 6 * component.clauses.len()) as u64;
        self.var_stack[component.vars.clone()].iter().for_each(|var| self.scores[var.index()] = 0.0);
        for &entry in &self.clause_stack[component.clauses.clone()] {
            let clause = &self.index.long_clauses[entry as usize / 2];
            let weight = weigh_clause(clause);
            clause.iter().for_each(|lit| self.scores[lit.var().index()] += weight);
        }
        let analyzer = &*self;
        analyzer.iter_candidates(component).map(move |var| {
            let binary_count = assignment.iter_unassigned(get_variable_list(&analyzer.index.partners, var)).count();
            (var, analyzer.scores[var.index()] + binary_count as f32)
        })
    }
}

/// Appends the differences of the ascending `numbers` in LEB128. None is 0, so a zero byte can terminate the list.
fn push_deltas(key: &mut Vec<u8>, numbers: impl Iterator<Item = u32>) {
    let mut previous = u32::MAX;
    for number in numbers {
        let mut delta = number.wrapping_sub(previous);
        previous = number;
        while delta >= 0x80 {
            key.push(delta as u8 | 0x80);
            delta >>= 7;
        }
        key.push(delta as u8);
    }
}
