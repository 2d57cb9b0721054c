//! Converts an engine's events to the steps and the search tree of a [`Story`].

use itertools::Itertools;

use super::notation::{Notation, format_implication_graph, format_trail};
use super::trail::TrailEntry;
use super::{AtomChange, Node, NodeKind, Step, StepData, Story};
use crate::Value;
use crate::formula::{Atom, Cnf, Lit, Var, Variables};
use crate::job::TraceEvent;
use crate::report::{AtomRole, SolutionFormat};

/// A larger formula, in clauses or variables, is not shown: it is evaluated at every step.
const MAX_SHOWN_FORMULA_SIZE: usize = 2000;

/// A decision level. Level 0 is the root.
#[derive(Default)]
struct Level {
    node: usize,
    /// The text of its decision.
    decision: String,
    /// The atoms assigned at this level.
    atoms: Vec<Atom>,
    /// Whether this node or an ancestor is a dead end.
    is_below_dead_end: bool,
}

struct TraceFormatter<'a, P> {
    notation: Notation<'a, P>,
    /// The instance's clauses, if it is a formula that is shown.
    cnf: Option<&'a Cnf>,
    story: Story,
    levels: Vec<Level>,
    /// The changes since the last step.
    changes: Vec<AtomChange>,
    /// Negative or auxiliary literals that were propagated without a reason clause. They share one step.
    pending_literals: Vec<Lit>,
}

pub(super) fn format_events(problem: &impl SolutionFormat, events: &[TraceEvent], mut story: Story) -> Story {
    let (label, text) = ("start".to_owned(), "start: no variable is assigned".to_owned());
    story.nodes.push(Node { parent: None, label, text: "start".to_owned(), kind: NodeKind::Choice });
    let has_flips = events.iter().any(|event| matches!(event, TraceEvent::Flip { .. }));
    story.has_propagation = !has_flips && events.iter().any(|event| matches!(event, TraceEvent::Formula(_)));
    let cnf =
        problem.get_clauses().filter(|cnf| !has_flips && cnf.len().max(cnf.variable_count()) <= MAX_SHOWN_FORMULA_SIZE);
    // The backtracker records no variable table.
    let mut variables = Variables::default();
    let has_variables = cnf.is_some_and(|cnf| variables.family("x", [cnf.variable_count()]).is_ok());
    let mut formatter = TraceFormatter {
        notation: Notation { problem, variables: has_variables.then_some(&variables) },
        cnf,
        story,
        levels: vec![Level::default()],
        changes: Vec::new(),
        pending_literals: Vec::new(),
    };
    formatter.push_step("start", 0, text);
    formatter.story.formula = cnf.map(|cnf| {
        let names = (0..cnf.variable_count()).map(|index| formatter.notation.format_literal(Var::new(index).lit(true)));
        (cnf.clauses().map(<[Lit]>::to_vec).collect(), names.collect())
    });
    let mut has_formula = false;
    for (index, event) in events.iter().enumerate() {
        if let TraceEvent::Formula(variables) = event {
            formatter.flush_pending_literals();
            formatter.notation.variables = Some(variables);
            if std::mem::replace(&mut has_formula, true) {
                formatter.record_new_formula();
            }
        } else {
            formatter.format_event(event, events.get(index + 1));
        }
    }
    formatter.flush_pending_literals();
    formatter.story
}

impl<P: SolutionFormat> TraceFormatter<'_, P> {
    fn format_event(&mut self, event: &TraceEvent, next: Option<&TraceEvent>) {
        if let TraceEvent::Propagate(lit) = *event
            && self.cnf.is_none()
            && !(lit.is_positive() && self.notation.get_atom(lit).is_some())
        {
            return self.pending_literals.push(lit);
        }
        self.flush_pending_literals();
        match *event {
            TraceEvent::Formula(_) => {}
            TraceEvent::Choose(atom) => self.record_choice(atom),
            TraceEvent::Reject(atom, ref reason) => self.record_rejection(atom, reason),
            TraceEvent::DeadEnd(ref reason) => {
                self.add_child("dead end", NodeKind::DeadEnd, format!("dead end: {reason}"), String::new());
                self.current_level().is_below_dead_end = true;
            }
            TraceEvent::Decide(lit) => self.record_decision(lit, next),
            TraceEvent::Propagate(lit) => self.record_propagation("propagate", lit, None),
            TraceEvent::PropagateWithReason { lit, ref reason } => {
                self.record_propagation("propagate", lit, Some(reason));
            }
            TraceEvent::Pure(lit) => self.record_propagation("pure", lit, None),
            TraceEvent::Conflict(ref clause) => self.record_conflict(clause, next),
            TraceEvent::Learn(ref clause) => self.record_learned_clause(clause, next),
            TraceEvent::Restart => {
                let node = self.current_level().node;
                self.push_step("restart", node, "restart, with the learned clauses".to_owned());
            }
            TraceEvent::Backtrack(level) => self.backtrack_to(level),
            TraceEvent::Assignment(ref lits) => self.replace_assignment(lits),
            TraceEvent::Flip { lit, flips, unsatisfied } => self.record_flip(lit, flips, unsatisfied),
            TraceEvent::Solution(objective) => self.record_solution(objective),
        }
    }

    fn current_level(&mut self) -> &mut Level {
        self.levels.last_mut().expect("the root level is never undone")
    }

    fn decision_level(&self) -> usize {
        self.levels.len() - 1
    }

    fn last_step(&mut self) -> &mut Step {
        self.story.steps.last_mut().expect("the start step exists")
    }

    fn push_step(&mut self, event: &'static str, node: usize, text: String) -> &mut StepData {
        let (level, changes) = (self.decision_level(), std::mem::take(&mut self.changes));
        let data = StepData { trail_top: self.story.trail.stack.last().copied(), ..StepData::default() };
        self.story.steps.push(Step { event, text, node, level, changes, details: Vec::new(), data });
        &mut self.last_step().data
    }

    /// Adds a child to the current node, and a step for it.
    fn add_child(&mut self, event: &'static str, kind: NodeKind, text: String, label: String) -> usize {
        let (parent, node) = (self.current_level().node, self.story.nodes.len());
        self.story.nodes.push(Node { parent: Some(parent), label, text: text.clone(), kind });
        self.push_step(event, node, text);
        node
    }

    /// Appends `lit` to the trail at the current level, as part of the next step.
    fn push_trail_entry(&mut self, lit: Lit, is_decision: bool, reason: &[Lit]) {
        let entry = TrailEntry {
            lit,
            name: self.notation.format_literal(lit),
            level: self.decision_level(),
            is_decision,
            antecedents: self.story.trail.find_falsifying_entries(reason),
            previous: self.story.trail.stack.last().copied(),
            step: self.story.steps.len(),
        };
        self.story.trail.push(entry);
    }

    fn assign_atom(&mut self, atom: Atom, role: AtomRole) {
        self.current_level().atoms.push(atom);
        self.changes.push(AtomChange::Add(atom, role));
    }

    fn assign_literal(&mut self, lit: Lit, role: AtomRole, reason: &[Lit]) {
        self.push_trail_entry(lit, role == AtomRole::Decided, reason);
        if let Some(atom) = self.notation.get_atom(lit) {
            let false_role = if role == AtomRole::Decided { AtomRole::DecidedFalse } else { AtomRole::Eliminated };
            self.assign_atom(atom, if lit.is_positive() { role } else { false_role });
        }
    }

    /// Appends the formula under the current assignment to the last step, unless that step changed nothing.
    fn append_residual_formula(&mut self) {
        if let Some(cnf) = self.cnf
            && self.last_step().event != "reject"
        {
            let formula = self.notation.format_residual_formula(cnf, &self.story.trail);
            self.last_step().details.push(formula);
        }
    }

    /// Opens a decision level at a new child, and calls `assign` to assign the decision.
    fn push_level(&mut self, event: &'static str, decision: String, label: String, assign: impl FnOnce(&mut Self)) {
        self.append_residual_formula();
        let &mut Level { node: parent, is_below_dead_end, .. } = self.current_level();
        let text = format!("{event} {decision}");
        self.levels.push(Level { node: parent, decision, atoms: Vec::new(), is_below_dead_end });
        assign(self);
        let kind = if is_below_dead_end { NodeKind::Prunable } else { NodeKind::Choice };
        self.current_level().node = self.add_child(event, kind, text, label);
        // A decision is listed at the level at which it is made.
        self.last_step().level -= 1;
    }

    /// The tree label of `atom`, and its literal if the instance is a formula that is shown.
    fn format_atom_label(&self, atom: Atom) -> (String, Option<Lit>) {
        let problem = self.notation.problem;
        let lit = self.cnf.and_then(|_| problem.get_literal(atom));
        (lit.map_or_else(|| problem.format_variable_name(atom), |lit| self.notation.format_literal(lit)), lit)
    }

    fn record_choice(&mut self, atom: Atom) {
        let (label, lit) = self.format_atom_label(atom);
        self.push_level("try", self.notation.problem.describe_atom(atom, true), label, |formatter| {
            formatter.assign_atom(atom, AtomRole::Decided);
            lit.into_iter().for_each(|lit| formatter.push_trail_entry(lit, true, &[]));
        });
    }

    fn record_rejection(&mut self, atom: Atom, reason: &str) {
        let (label, lit) = self.format_atom_label(atom);
        self.append_residual_formula();
        self.changes.push(AtomChange::Add(atom, AtomRole::Rejected));
        let is_false = |&other: &Lit| Some(!other) == lit || self.story.trail.get_value(other) == Some(false);
        let clause = self.cnf.and_then(|cnf| cnf.clauses().find(|clause| clause.iter().all(is_false)));
        let reason = clause
            .map_or_else(|| reason.to_owned(), |clause| format!("{} is false", self.notation.format_clause(clause)));
        let text = format!("reject {}: {reason}", self.notation.problem.describe_atom(atom, true));
        self.add_child("reject", NodeKind::DeadEnd, text, label);
        self.last_step().data.literal = lit;
        self.changes.push(AtomChange::Remove(atom));
    }

    fn record_decision(&mut self, lit: Lit, next: Option<&TraceEvent>) {
        let (name, description) = (self.notation.format_literal(lit), self.notation.describe_literal(lit));
        let is_redundant = description.contains(name.trim_start_matches('¬'));
        let mut decision = if is_redundant { name.clone() } else { format!("{description}: {name}") };
        // An engine that does not report the conflicting clause does not report the preceding decision either.
        if matches!(next, Some(TraceEvent::Conflict(clause)) if clause.is_empty()) {
            decision += ", or a literal that implies it";
        }
        self.push_level("decide", decision, name, |formatter| formatter.assign_literal(lit, AtomRole::Decided, &[]));
        self.last_step().data.literal = Some(lit);
    }

    fn record_propagation(&mut self, event: &'static str, lit: Lit, reason: Option<&[Lit]>) {
        self.assign_literal(lit, AtomRole::Implied, reason.unwrap_or_default());
        let name = self.notation.format_literal(lit);
        let text = match reason {
            Some(reason) => format!("propagate {name} by {}", self.notation.format_clause(reason)),
            None if event == "pure" => format!("assign the pure literal {name}"),
            None if self.last_step().event == "undo" => format!("propagate {name}, as its negation is refuted"),
            None => format!("propagate {name}"),
        };
        let (node, clause_atoms) = (self.current_level().node, self.collect_atoms(reason.unwrap_or_default()));
        let data = self.push_step(event, node, text);
        (data.literal, data.clause, data.clause_atoms) = (Some(lit), reason.map(<[Lit]>::to_vec), clause_atoms);
    }

    fn collect_atoms(&self, lits: &[Lit]) -> Vec<Atom> {
        lits.iter().filter_map(|&lit| self.notation.get_atom(lit)).collect()
    }

    fn flush_pending_literals(&mut self) {
        match std::mem::take(&mut self.pending_literals)[..] {
            [] => {}
            [lit] => self.record_propagation("propagate", lit, None),
            ref lits => {
                lits.iter().for_each(|&lit| self.assign_literal(lit, AtomRole::Implied, &[]));
                let node = self.current_level().node;
                self.push_step("propagate", node, format!("propagate {}", self.notation.format_literals(lits, ", ")));
            }
        }
    }

    fn record_conflict(&mut self, clause: &[Lit], next: Option<&TraceEvent>) {
        let text = match clause {
            [] => "conflict".to_owned(),
            _ => format!("conflict: {} is false", self.notation.format_clause(clause)),
        };
        self.add_child("conflict", NodeKind::DeadEnd, text, String::new());
        let (trail, level) = (&self.story.trail, self.decision_level());
        let (conflict, mut details) = (trail.find_falsifying_entries(clause), Vec::new());
        if let Some(TraceEvent::Learn(learned)) = next
            && let Some(first_uip) = trail.find_first_uip(learned, level).filter(|_| !clause.is_empty())
        {
            details = format_trail(trail, level);
            details.extend(format_implication_graph(trail, &conflict, level, first_uip));
        }
        let clause_atoms = self.collect_atoms(clause);
        let step = self.last_step();
        step.details = details;
        (step.data.clause, step.data.clause_atoms) = (Some(clause.to_vec()), clause_atoms);
        step.data.conflict = conflict;
    }

    fn record_learned_clause(&mut self, clause: &[Lit], next: Option<&TraceEvent>) {
        let mut text = match clause {
            [] => "learn the empty clause: the formula is unsatisfiable".to_owned(),
            _ => format!("learn {}", self.notation.format_clause(clause)),
        };
        let (conflict, node) = (self.last_step().data.conflict.clone(), self.story.nodes.len() - 1);
        if self.last_step().event == "conflict" {
            self.story.nodes[node].text += &format!("; {text}");
        }
        let (trail, level) = (&self.story.trail, self.decision_level());
        let first_uip = trail.find_first_uip(clause, level).filter(|_| !conflict.is_empty());
        let falsifying = trail.find_falsifying_entries(clause);
        let backjump_level = match next {
            Some(&TraceEvent::Backtrack(level)) => level,
            _ => falsifying.iter().map(|&index| trail.entries[index].level).rfind(|&other| other < level).unwrap_or(0),
        };
        if let Some(first_uip) = first_uip {
            let conflict_side =
                trail.collect_ancestors(&conflict, level).into_iter().filter(|&index| index > first_uip);
            let sources = conflict_side.flat_map(|index| &trail.entries[index].antecedents).chain(&conflict);
            let cut = sources.filter(|&&index| index < first_uip).sorted().dedup();
            let (fixed, minimized): (Vec<_>, Vec<_>) = cut
                .filter(|index| falsifying.binary_search(index).is_err())
                .map(|&index| &trail.entries[index])
                .partition(|entry| entry.level == 0);
            text += ", the negation of the cut";
            for (entries, cause) in [(minimized, "removed by minimization"), (fixed, "false at level 0")] {
                let lits = entries.iter().map(|entry| !entry.lit).collect_vec();
                if !lits.is_empty() {
                    text += &format!("; {cause}: {}", self.notation.format_literals(&lits, ", "));
                }
            }
        }
        let data = self.push_step("learn", node, text);
        (data.clause, data.backjump_level) = (Some(clause.to_vec()), Some(backjump_level));
        (data.conflict, data.first_uip) = (conflict, first_uip);
    }

    fn record_solution(&mut self, objective: Option<Value>) {
        let (text, label) = match self.notation.problem.objective_spec().zip(objective) {
            Some((spec, value)) => {
                let value = spec.to_decimal(value);
                (format!("solution ({}: {value})", spec.measure), value.to_string())
            }
            None => ("solution".to_owned(), String::new()),
        };
        self.add_child("solution", NodeKind::Solution, text, label);
    }

    fn pop_levels(&mut self, level: usize) {
        self.story.trail.pop_levels(level);
        let undone = self.levels.drain(level..).rev().flat_map(|level| level.atoms.into_iter().rev());
        self.changes.extend(undone.map(AtomChange::Remove));
    }

    fn backtrack_to(&mut self, level: usize) {
        let current = self.decision_level();
        if level >= current {
            return;
        }
        let (event, text) = match current - level {
            _ if self.last_step().event == "learn" => (
                "backjump",
                format!("backjump from level {current} to level {level}, where the learned clause is unit"),
            ),
            1 => ("undo", format!("undo {}", self.levels[current].decision)),
            count => ("undo", format!("undo {count} decisions, back to level {level}")),
        };
        self.pop_levels(level + 1);
        let node = self.current_level().node;
        self.push_step(event, node, text);
    }

    /// Pops all levels. The new search becomes another subtree of the root.
    fn record_new_formula(&mut self) {
        self.pop_levels(0);
        self.levels.push(Level::default());
        let text = "restart on a new formula".to_owned();
        self.current_level().node = self.add_child("restart", NodeKind::Choice, text, "new formula".to_owned());
    }

    /// Replaces the true atoms. The step of the next flip carries the changes.
    fn replace_assignment(&mut self, lits: &[Lit]) {
        let previous = std::mem::take(&mut self.current_level().atoms);
        self.changes.extend(previous.into_iter().rev().map(AtomChange::Remove));
        for atom in self.collect_atoms(&lits.iter().copied().filter(|lit| lit.is_positive()).collect_vec()) {
            self.assign_atom(atom, AtomRole::Decided);
        }
    }

    /// Flips form a path in the tree, all at one decision level.
    fn record_flip(&mut self, lit: Option<Lit>, flips: u64, unsatisfied: usize) {
        if let Some(lit) = lit
            && let Some(atom) = self.notation.get_atom(lit)
        {
            self.current_level().atoms.retain(|&other| other != atom);
            self.changes.push(AtomChange::Remove(atom));
            if lit.is_positive() {
                self.assign_atom(atom, AtomRole::Decided);
            }
        }
        let action = lit.map_or_else(
            || "first assignment".to_owned(),
            |lit| format!("flip {flips}: {}", self.notation.describe_literal(lit)),
        );
        let text =
            format!("{action}; {unsatisfied} unsatisfied {}", if unsatisfied == 1 { "clause" } else { "clauses" });
        let node = self.add_child("flip", NodeKind::Choice, text, String::new());
        self.current_level().node = node;
        self.story.flip_samples.push((node, flips, unsatisfied));
    }
}
