//! Branch and bound with clause learning: MaxCDCL (Li, Xu, Coll, Manyà, Habet and He, CP 2021).
//!
//! At a node, a look-ahead assumes cost literals false and finds disjoint cores by unit propagation. If they raise the
//! cost above the cutoff, the assignments on which they depend form a *soft conflict*, which is analyzed like a
//! falsified clause. The cutoff never increases, so every learned clause remains valid.

use super::at_most_one::GroupedObjective;
use super::bounds::Worker;
use crate::formula::{Lit, Model, Var};
use crate::limits::LimitPoller;
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};
use crate::sat::cdcl::Vsids;
use crate::sat::propagation::{ClauseInfo, ClauseKind, ClauseRef, ConflictAnalyzer, Propagator, SearchCounters};
use crate::{Stop, Value};

/// The conflicts between two restarts, at which the cutoff is read.
const RESTART_CONFLICTS: u64 = 200;
/// The restarts between two reductions of the learned clauses.
const RESTARTS_PER_REDUCTION: u64 = 8;
const ACTIVITY_DECAY: f64 = 0.95;
/// A node at which a look-ahead is not expected to succeed has one with this period, to update the expectation.
const LOOKAHEAD_SAMPLING_PERIOD: u64 = 16;
/// Cost literals are fixed at a node only while their reasons have at most this many literals in total.
const MAX_REASON_LITERALS: usize = 4000;
/// The propagation steps without progress that the strategy gets at its full weight: about 0.3 s.
const FULL_WEIGHT_STEPS: f64 = 3e7;

struct Solver<'a> {
    worker: &'a Worker<'a>,
    objective: &'a GroupedObjective,
    propagator: Propagator,
    analyzer: ConflictAnalyzer,
    activities: Vsids,
    phases: Model,
    poller: LimitPoller,
    counters: SearchCounters,
    cutoff: Value,
    /// The weight of each literal.
    weights: Vec<Value>,
    /// The part of each weight that no core of the current look-ahead has used.
    residuals: Vec<Value>,
    /// The cost literals in look-ahead order. The members of recent cores are first and adjacent.
    order: Vec<Lit>,
    /// The true cost literals among the first `scanned_len` literals of the trail, and the cost that they give.
    true_terms: Vec<Lit>,
    scanned_len: usize,
    cost: Value,
    /// The false literals on which the cores of the current look-ahead depend.
    explanation: Vec<Lit>,
    is_marked: Vec<bool>,
    /// A look-ahead is expected to succeed if the slack is at most this.
    expected_gain: f64,
}

pub(super) fn search(worker: &Worker) -> SearchResult {
    search_with_conflict_limit(worker, None, u64::MAX)
}

/// Searches for up to `max_conflicts`, starting from the phases of `guide`.
pub(super) fn search_with_conflict_limit(worker: &Worker, guide: Option<&Model>, max_conflicts: u64) -> SearchResult {
    let (instance, limits) = (worker.instance, &worker.context.limits);
    limits.check_memory(32 * (instance.literal_count() + 6 * instance.variable_count) as u64, "branch and bound")?;
    let (objective, mut poller) = (instance.get_grouped_objective(limits)?, limits.new_poller());
    let mut propagator = Propagator::from_clauses(&instance.clauses, objective.variable_count, &mut poller)?;
    for clause in objective.build_definitions().iter() {
        propagator.add_clause(clause, ClauseInfo::new(ClauseKind::Original, 0))?;
    }
    let mut weights = vec![0; 2 * objective.variable_count];
    let mut phases = objective.extend_model(guide.unwrap_or(&Model::default()));
    for &(lit, weight) in &objective.terms {
        weights[lit.code()] = weight;
        if guide.is_none() {
            phases.0[lit.var().index()] = !lit.is_positive();
        }
    }
    let mut order: Vec<Lit> = objective.terms.iter().map(|term| term.0).collect();
    order.sort_by_key(|lit| -weights[lit.code()]);
    let mut solver = Solver {
        worker,
        objective,
        propagator,
        analyzer: ConflictAnalyzer::default(),
        activities: Vsids::new(objective.variable_count),
        phases,
        poller,
        counters: SearchCounters::new(worker.context),
        cutoff: worker.get_cutoff(),
        residuals: weights.clone(),
        weights,
        order,
        true_terms: Vec::new(),
        scanned_len: 0,
        cost: objective.base_cost,
        explanation: Vec::new(),
        is_marked: vec![false; objective.variable_count],
        expected_gain: 0.0,
    };
    for restart in 1.. {
        let start_steps = solver.propagator.step_count();
        return_if_decided!(solver.search_until(max_conflicts.min(restart * RESTART_CONFLICTS)));
        if solver.counters.conflicts >= max_conflicts {
            break;
        }
        solver.backtrack(0);
        solver.cutoff = worker.get_cutoff();
        if restart % worker.context.threshold(RESTARTS_PER_REDUCTION).max(1) == 0 {
            solver.propagator.reduce_learned_clauses(|_| Ok(()))?;
        }
        if max_conflicts == u64::MAX {
            worker.record_effort((solver.propagator.step_count() - start_steps) as f64 / FULL_WEIGHT_STEPS, 0.4)?;
        }
    }
    Ok(SearchStatus::Incomplete)
}

impl Solver<'_> {
    /// Searches until the total number of conflicts is `conflict_count`.
    fn search_until(&mut self, conflict_count: u64) -> SearchResult {
        while self.counters.conflicts < conflict_count {
            if self.propagator.is_unsat() {
                return Ok(SearchStatus::Exhausted);
            } else if let Some(conflict) = self.propagator.propagate(&mut self.poller)? {
                return_if_decided!(self.learn_clause(conflict));
                continue;
            }
            let assigned_count = self.propagator.lits().len();
            let is_pruned = self.apply_bound()?;
            if is_pruned && self.explanation.is_empty() {
                return Ok(SearchStatus::Exhausted);
            } else if is_pruned {
                let conflict = self.store_explanation()?;
                return_if_decided!(self.learn_clause(conflict));
            } else if self.propagator.lits().len() > assigned_count {
                continue;
            } else if let Some(var) = self.activities.find_most_active(|var| self.propagator.is_unassigned(var)) {
                self.counters.decisions += 1;
                self.propagator.decide(self.phases.true_literal(var));
            } else {
                return_if_decided!(self.worker.submit_model(&self.propagator.to_model()));
                self.cutoff = self.worker.get_cutoff();
            }
        }
        Ok(SearchStatus::Incomplete)
    }

    fn store_explanation(&mut self) -> Result<ClauseRef, Stop> {
        self.propagator.store_clause(&self.explanation, ClauseInfo::new(ClauseKind::ReasonOnly, 0))
    }

    fn learn_clause(&mut self, conflict: ClauseRef) -> SearchResult {
        self.counters.conflicts += 1;
        self.analyzer.analyze(&mut self.propagator, conflict);
        let Some(&asserted) = self.analyzer.clause.first() else { return Ok(SearchStatus::Exhausted) };
        self.activities.bump_variables(&self.analyzer.variables, ACTIVITY_DECAY);
        self.backtrack(self.analyzer.backjump_level);
        let reason = self.propagator.add_learned_clause(&self.analyzer.clause, self.analyzer.glue)?;
        self.propagator.assign(asserted, Some(reason));
        Ok(SearchStatus::Incomplete)
    }

    fn backtrack(&mut self, level: usize) {
        let len = self.propagator.get_level_end(level);
        for &lit in &self.propagator.lits()[len..] {
            self.phases.0[lit.var().index()] = lit.is_positive();
            self.activities.insert(lit.var());
        }
        while let Some(lit) = self.true_terms.pop_if(|lit| self.propagator.level(lit.var()) > level) {
            self.cost -= self.weights[lit.code()];
        }
        self.scanned_len = self.scanned_len.min(len);
        self.propagator.backtrack(level);
    }

    /// Returns true, with the soft conflict in `self.explanation`, if the node cannot meet the cutoff. Otherwise sets
    /// to false the cost literals that would exceed it.
    fn apply_bound(&mut self) -> Result<bool, Stop> {
        for &lit in self.propagator.lits()[self.scanned_len..].iter().filter(|lit| self.weights[lit.code()] > 0) {
            self.true_terms.push(lit);
            self.cost += self.weights[lit.code()];
        }
        self.scanned_len = self.propagator.lits().len();
        self.explanation.clear();
        self.poller.tick()?;
        let mut slack = self.cutoff - self.cost;
        let is_sampled = self.counters.decisions.is_multiple_of(LOOKAHEAD_SAMPLING_PERIOD);
        let mut members = Vec::new();
        if (0..Value::MAX / 4).contains(&slack) && (slack as f64 <= self.expected_gain || is_sampled) {
            let gain = self.find_cores(slack, &mut members)?;
            let target = 1.2 * gain as f64;
            self.expected_gain =
                if gain > slack { self.expected_gain.max(target) } else { 0.9 * self.expected_gain + 0.1 * target };
            slack -= gain;
            if slack >= 0 {
                self.harden_terms(slack)?;
            }
            members.iter().for_each(|lit| self.residuals[lit.code()] = self.weights[lit.code()]);
            self.move_to_front(members);
        }
        if slack < 0 {
            self.explain_cost(-slack - 1);
        }
        Ok(slack < 0)
    }

    /// Adds the true cost literals to the explanation, except for late ones with a total weight of up to `excess`.
    fn explain_cost(&mut self, mut excess: Value) {
        for &lit in self.true_terms.iter().rev().take_while(|lit| self.propagator.level(lit.var()) > 0) {
            if self.weights[lit.code()] <= excess {
                excess -= self.weights[lit.code()];
            } else {
                self.explanation.push(!lit);
            }
        }
        self.explanation.sort_unstable();
        self.explanation.dedup();
    }

    fn harden_terms(&mut self, slack: Value) -> Result<(), Stop> {
        let is_forced = |lit: &Lit| self.residuals[lit.code()] > slack && self.propagator.is_unassigned(lit.var());
        let forced: Vec<Lit> = self.objective.terms.iter().map(|term| term.0).filter(is_forced).collect();
        if !forced.is_empty() {
            self.explain_cost(0);
            self.explanation.insert(0, forced[0]);
            for &lit in forced.iter().take(MAX_REASON_LITERALS / self.explanation.len()) {
                self.explanation[0] = !lit;
                let reason = self.store_explanation()?;
                self.propagator.assign(!lit, Some(reason));
            }
        }
        Ok(())
    }

    fn move_to_front(&mut self, mut lits: Vec<Lit>) {
        lits.extend(&self.order);
        lits.retain(|lit| !std::mem::replace(&mut self.is_marked[lit.var().index()], true));
        lits.iter().for_each(|lit| self.is_marked[lit.var().index()] = false);
        self.order = lits;
    }

    /// The look-ahead. Returns the total weight of the cores, which it stops collecting above `slack`, and appends
    /// their literals to `members`.
    fn find_cores(&mut self, slack: Value, members: &mut Vec<Lit>) -> Result<Value, Stop> {
        let node_level = self.propagator.decision_level();
        // For each level of the look-ahead, the index of its assumption in `self.order`.
        let mut assumed_indices = Vec::new();
        let (mut gain, mut index) = (0, 0);
        while index < self.order.len() && gain <= slack {
            let lit = self.order[index];
            index += 1;
            if self.residuals[lit.code()] == 0 || !self.propagator.is_unassigned(lit.var()) {
                continue;
            }
            let start = self.propagator.lits().len();
            assumed_indices.push(index - 1);
            self.propagator.decide(!lit);
            let conflict = self.propagator.propagate(&mut self.poller)?;
            loop {
                let core_start = members.len();
                let violated = self.propagator.lits()[start..].iter().find(|lit| self.residuals[lit.code()] > 0);
                let roots = match (conflict, violated) {
                    (Some(clause), _) => self.propagator.clause(clause).to_vec(),
                    (None, Some(&violated)) => vec![*members.push_mut(violated)],
                    (None, None) => break,
                };
                let assumptions_start = members.len();
                self.trace_core(roots, node_level, members);
                let weight = members[core_start..].iter().map(|lit| self.residuals[lit.code()]).min();
                let weight = weight.expect("a look-ahead conflict depends on an assumption");
                members[core_start..].iter().for_each(|lit| self.residuals[lit.code()] -= weight);
                gain += weight;
                let used_up = members[assumptions_start..].iter().filter(|lit| self.residuals[lit.code()] == 0);
                if let Some(level) = used_up.map(|lit| self.propagator.level(lit.var())).min() {
                    self.propagator.backtrack(level - 1);
                    index = assumed_indices[level - 1 - node_level];
                    assumed_indices.truncate(level - 1 - node_level);
                    break;
                }
            }
        }
        self.propagator.backtrack(node_level);
        Ok(gain)
    }

    /// Appends to `members` the cost literals whose assumptions imply the values of `lits`, and to the explanation the
    /// literals of the node that take part.
    fn trace_core(&mut self, mut lits: Vec<Lit>, node_level: usize, members: &mut Vec<Lit>) {
        let mut visited: Vec<Var> = Vec::new();
        let first_member = members.len();
        while let Some(lit) = lits.pop() {
            let (var, level) = (lit.var(), self.propagator.level(lit.var()));
            if level == 0 || std::mem::replace(&mut self.is_marked[var.index()], true) {
                continue;
            }
            visited.push(var);
            match self.propagator.reason(var) {
                _ if level <= node_level => self.explanation.push(lit),
                Some(reason) => lits.extend(self.propagator.clause(reason)),
                None => members.push(!self.propagator.lits()[self.propagator.get_level_end(level - 1)]),
            }
        }
        members[first_member..].sort_unstable_by_key(|lit| self.propagator.level(lit.var()));
        visited.iter().for_each(|var| self.is_marked[var.index()] = false);
    }
}
