//! The text of literals, clauses, trails, implication graphs and residual formulas.

use itertools::Itertools;

use super::trail::TrailHistory;
use crate::Rules;
use crate::formula::{Atom, Cnf, Lit, Variables};

// These limits keep the text of a step independent of the size of the formula.
const MAX_LISTED_LITERALS: usize = 12;
const MAX_LISTED_CLAUSES: usize = 12;
const MAX_LISTED_LEVELS: usize = 12;
const MAX_LISTED_IMPLICATIONS: usize = 24;

/// Names literals by a problem's variable table.
pub(super) struct Notation<'a, P> {
    pub problem: &'a P,
    /// The table of the current formula. It is `None` for the backtracker.
    pub variables: Option<&'a Variables>,
}

impl<P: Rules> Notation<'_, P> {
    /// The atom of the variable of `lit`, unless it is auxiliary.
    pub(super) fn get_atom(&self, lit: Lit) -> Option<Atom> {
        self.variables?.get_atom(lit.var())
    }

    /// The name of `lit`, with the variable name that `encode` writes.
    pub(super) fn format_literal(&self, lit: Lit) -> String {
        let sign = if lit.is_positive() { "" } else { "¬" };
        match self.get_atom(lit) {
            Some(atom) => format!("{sign}{}", self.problem.format_variable_name(atom)),
            None => format!("{sign}aux{}", lit.var().index() + 1),
        }
    }

    /// `lit` in the problem's terms.
    pub(super) fn describe_literal(&self, lit: Lit) -> String {
        match self.get_atom(lit) {
            Some(atom) => self.problem.describe_atom(atom, lit.is_positive()),
            None => self.format_literal(lit),
        }
    }

    /// The names of `lits`, with the problem's own variables before the auxiliary ones.
    pub(super) fn format_literals(&self, lits: &[Lit], separator: &str) -> String {
        let names = lits.iter().sorted().map(|&lit| self.format_literal(lit));
        join_truncated(names, separator)
    }

    pub(super) fn format_clause(&self, clause: &[Lit]) -> String {
        format!("({})", self.format_literals(clause, " ∨ "))
    }

    /// The clauses of `cnf` that `trail` does not satisfy, without their false literals.
    pub(super) fn format_residual_formula(&self, cnf: &Cnf, trail: &TrailHistory) -> String {
        let unsatisfied = cnf.clauses().filter(|clause| clause.iter().all(|&lit| trail.get_value(lit) != Some(true)));
        let mut residual = unsatisfied.map(|clause| {
            self.format_clause(&clause.iter().copied().filter(|&lit| trail.get_value(lit).is_none()).collect_vec())
        });
        match residual.by_ref().take(MAX_LISTED_CLAUSES).join(" ∧ ") {
            listed if listed.is_empty() => "formula: every clause is satisfied".to_owned(),
            listed => format!("formula: {listed}{}", if residual.next().is_some() { " ∧ …" } else { "" }),
        }
    }
}

fn join_truncated(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let omitted = items.len().checked_sub(MAX_LISTED_LITERALS).filter(|&count| count > 0);
    items.take(MAX_LISTED_LITERALS).chain(omitted.map(|count| format!("{count} more"))).join(separator)
}

/// A line for each of the last decision levels up to `current_level`. A decision is in brackets.
pub(super) fn format_trail(trail: &TrailHistory, current_level: usize) -> Vec<String> {
    let first_level = (current_level + 1).saturating_sub(MAX_LISTED_LEVELS);
    let mut lines = vec!["trail".to_owned()];
    lines.extend((first_level > 0).then(|| format!("  levels below {first_level} are omitted")));
    for level in (first_level..=current_level).filter(|&level| !trail.get_level(level).is_empty()) {
        let entries = trail.get_level(level).iter().map(|&index| &trail.entries[index]);
        let names =
            entries.map(|entry| if entry.is_decision { format!("[{}]", entry.name) } else { entry.name.clone() });
        lines.push(format!("  level {level}: {}", join_truncated(names, ", ")));
    }
    lines
}

/// A line for each implication at `level` that leads to the conflict of the entries `conflict`.
pub(super) fn format_implication_graph(
    trail: &TrailHistory,
    conflict: &[usize],
    level: usize,
    first_uip: usize,
) -> Vec<String> {
    let format_vertex = |&index: &usize| format!("{}@{}", trail.entries[index].name, trail.entries[index].level);
    let format_sources = |sources: &[usize]| join_truncated(sources.iter().map(format_vertex), ", ");
    let ancestors = trail.collect_ancestors(conflict, level);
    let (reason_side, conflict_side) = ancestors.split_at(ancestors.partition_point(|&index| index <= first_uip));
    let format_side = |side: &[usize]| {
        let implied = side.iter().filter(|&&index| !trail.entries[index].antecedents.is_empty()).collect_vec();
        let omitted_count = implied.len().saturating_sub(MAX_LISTED_IMPLICATIONS);
        let lines = implied[omitted_count..].iter().map(|&index| {
            format!("  {} → {}", format_sources(&trail.entries[*index].antecedents), format_vertex(index))
        });
        let note = (omitted_count > 0).then(|| format!("  earlier implications omitted: {omitted_count}"));
        note.into_iter().chain(lines).collect_vec()
    };
    let mut lines = vec!["implication graph".to_owned()];
    lines.extend(format_side(reason_side));
    lines.push(format!("  ---- cut after the first UIP, {} ----", format_vertex(&first_uip)));
    lines.extend(format_side(conflict_side));
    lines.push(format!("  {} → conflict", format_sources(conflict)));
    lines
}
