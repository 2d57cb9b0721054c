//! Half reification (Plaisted and Greenbaum, JSC 1986; Feydy, Somogyi and Stuckey, CP 2011).
//!
//! An auxiliary Boolean keeps only the directions of its definition that its uses need. Declared variables keep both,
//! so their solutions, and therefore counts, are unchanged.

use super::{Constraint, FlatModel, Kind, View};

/// How often a variable occurs where a larger value helps to satisfy a constraint, and where a smaller one does.
#[derive(Clone, Copy, Default)]
struct Occurrences {
    positive: u32,
    negative: u32,
}

struct OccurrenceTable(Vec<Occurrences>);

impl OccurrenceTable {
    fn add_view(&mut self, view: View, is_positive: bool, is_negative: bool) {
        if let Some(occurrences) = self.0.get_mut(view.variable()) {
            let (is_positive, is_negative) =
                if view.scale.is_positive() { (is_positive, is_negative) } else { (is_negative, is_positive) };
            occurrences.positive += u32::from(is_positive);
            occurrences.negative += u32::from(is_negative);
        }
    }

    fn add_arguments(&mut self, constraint: &Constraint) {
        let (is_positive, is_negative) = match constraint.kind {
            Kind::Or => (constraint.if_true, constraint.if_false),
            Kind::AtMost(_) => (constraint.if_false, constraint.if_true),
            _ => (true, true),
        };
        constraint.arguments.iter().for_each(|&argument| self.add_view(argument, is_positive, is_negative));
    }
}

impl FlatModel {
    pub(super) fn apply_half_reification(&mut self, is_declared: &[bool]) {
        let mut table = OccurrenceTable(vec![Occurrences::default(); self.domains.len()]);
        let mut definitions = vec![None; self.domains.len()];
        let exact_terms = self.cost.iter().chain(self.eliminated.iter().flat_map(|(_, terms)| terms));
        exact_terms.for_each(|&term| table.add_view(term, true, true));
        for (index, constraint) in self.constraints.iter_mut().enumerate() {
            let (result, variable) = (constraint.result, constraint.result.variable());
            if constraint.kind.is_reifiable() {
                // Arguments with smaller indices keep the definitions acyclic.
                let is_acyclic = constraint
                    .arguments
                    .iter()
                    .all(|argument| argument.is_constant() || argument.variable() < variable);
                if let Some(value) = result.to_constant() {
                    (constraint.if_true, constraint.if_false) = (value == 1, value == 0);
                } else if is_acyclic && !is_declared[variable] && definitions[variable].is_none() {
                    definitions[variable] = Some(index);
                    continue;
                }
            }
            table.add_view(result, true, true);
            table.add_arguments(constraint);
        }
        for (variable, &index) in definitions.iter().enumerate().rev() {
            let (Some(index), Occurrences { positive, negative }) = (index, table.0[variable]) else { continue };
            let constraint = &mut self.constraints[index];
            (constraint.if_true, constraint.if_false) = if constraint.result.scale.is_positive() {
                (positive > 0, negative > 0)
            } else {
                (negative > 0, positive > 0)
            };
            if positive + negative > 0 {
                table.add_arguments(constraint);
            }
        }
        self.inline_implications(&definitions, table);
        self.constraints.retain(|constraint| constraint.if_true || constraint.if_false);
    }

    /// Turns `a ∨ b` and `b → C` into `¬a → C`, if `b` occurs nowhere else.
    fn inline_implications(&mut self, definitions: &[Option<usize>], mut table: OccurrenceTable) {
        for index in 0..self.constraints.len() {
            let clause = &self.constraints[index];
            let (Kind::Or, View::TRUE, &[first, second]) = (&clause.kind, clause.result, &clause.arguments[..]) else {
                continue;
            };
            for (item, other) in [(second, first), (first, second)] {
                let Some(&Some(definition)) = definitions.get(item.variable()) else { continue };
                let Occurrences { positive, negative } = table.0[item.variable()];
                let constraint = &mut self.constraints[definition];
                // The literal of a unary constraint is free.
                if positive + negative == 1 && !other.is_constant() && !matches!(constraint.kind, Kind::Member(_)) {
                    constraint.result = if constraint.result == item { !other } else { other };
                    table.add_view(other, true, true);
                    self.constraints[index].if_true = false;
                    break;
                }
            }
        }
    }
}
