//! The text of variables, constraints and atoms.

use itertools::Itertools;

use super::ConstraintModel;
use super::graph::Operand;
use super::operator::{ACTIVITY_ARITY, Operator, Relation};
use crate::Value;
use crate::formula::Atom;

/// The text of a constraint is abbreviated from about this many bytes, to keep it on one line.
const MAX_CONSTRAINT_BYTES: usize = 100;

/// What a propositional variable states about an integer variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Predicate {
    /// It equals the value.
    Equal,
    /// It is at most the value.
    AtMost,
    /// It exceeds the value.
    Greater,
    /// This bit of the variable minus the value is set.
    Bit(u32),
}

impl Predicate {
    pub(super) fn family(self) -> &'static str {
        match self {
            Self::Equal => "equal",
            Self::AtMost => "at_most",
            Self::Greater => "greater",
            Self::Bit(_) => "bit",
        }
    }

    /// The indices of the atom, each of at most 32 bits.
    pub(super) fn to_indices(self, variable: usize, value: Value) -> [usize; 4] {
        let position = if let Self::Bit(position) = self { position } else { 0 };
        [variable, (value >> 32) as u32 as usize, value as u32 as usize, position as usize]
    }
}

impl ConstraintModel {
    /// The name of constraint `index`, or else its number from 1 and its text.
    pub fn format_constraint(&self, index: usize) -> String {
        let constraint = &self.constraints[index];
        if let Some(name) = &constraint.name {
            return name.to_string();
        }
        let mut text = String::new();
        self.write_operand(constraint.root, 0, 0, &mut text);
        format!("constraint {} ({text})", constraint.number)
    }

    /// Describes the assignment of `is_true` to `atom`, such as `x<=3`, with `space` around the operator.
    pub(super) fn format_atom(&self, atom: Atom, is_true: bool, space: &str) -> String {
        let negation = if is_true { "" } else { "not " };
        let Some([index, high, low, position]) = atom.iter_indices().collect_array() else {
            return format!("{negation}{atom}");
        };
        let value = ((high as u64) << 32 | low as u64) as i64;
        let variable = self.variables().nth(index);
        let name = variable.map_or_else(|| format!("auxiliary{index}"), |variable| self.format_name(variable));
        let symbol = match (atom.family, is_true) {
            ("bit", _) if value == 0 => return format!("{negation}bit({name},{position})"),
            ("bit", _) => return format!("{negation}bit({name}{:+},{position})", -Value::from(value)),
            ("equal", _) if variable.is_some_and(|variable| self.is_boolean(variable)) => {
                return if is_true == (value == 1) { name } else { format!("not {name}") };
            }
            ("equal", true) => "=",
            ("equal", false) => "!=",
            ("at_most", true) | ("greater", false) => "<=",
            _ => ">",
        };
        format!("{name}{space}{symbol}{space}{value}")
    }

    /// Appends `operand`, in parentheses if its operator binds less tightly than `min_precedence`.
    fn write_operand(&self, operand: Operand, min_precedence: u8, depth: usize, text: &mut String) {
        let node = match operand {
            Operand::Constant(index) => return text.push_str(&self.graph.constants[index as usize].to_string()),
            Operand::Variable(index) => return text.push_str(&self.format_name(self.get_variable(index as usize))),
            Operand::Node(_) if text.len() + 4 * depth > MAX_CONSTRAINT_BYTES => return text.push_str("..."),
            Operand::Node(index) => &self.graph.nodes[index as usize],
        };
        let (symbol, precedence) = get_notation(&node.operator);
        let is_infix = precedence > 0 && node.arguments.len() > 1;
        let is_enclosed = !is_infix || precedence < min_precedence;
        if !is_infix {
            text.push_str(get_function_name(&node.operator).unwrap_or(symbol));
        }
        text.push_str(if is_enclosed { "(" } else { "" });
        // An activity is shown by its start.
        let (offset, stride) = match node.operator {
            Operator::Disjunctive { .. } => (0, ACTIVITY_ARITY),
            Operator::Cumulative => (1, ACTIVITY_ARITY),
            _ => (0, 1),
        };
        for (index, &argument) in node.arguments.iter().skip(offset).step_by(stride).enumerate() {
            if index > 0 {
                text.push_str(if is_infix { symbol } else { ", " });
            }
            if text.len() > MAX_CONSTRAINT_BYTES {
                text.push_str("...");
                break;
            }
            let mut argument_precedence = if is_infix { precedence + u8::from(index > 0) } else { 0 };
            if let Operator::WeightedSum(coefficients) = &node.operator {
                text.push_str(&format!("{} * ", coefficients[index]));
                argument_precedence = u8::MAX;
            }
            self.write_operand(argument, argument_precedence, depth + 1, text);
        }
        if let Operator::Member(domain) = &node.operator {
            text.extend(format!(", {domain}").chars().take(MAX_CONSTRAINT_BYTES));
        }
        text.push_str(if is_enclosed { ")" } else { "" });
    }
}

/// The name of an infix operator that has fewer than two arguments.
fn get_function_name(operator: &Operator) -> Option<&'static str> {
    match operator {
        Operator::Add | Operator::WeightedSum(_) => Some("sum"),
        Operator::And => Some("all"),
        Operator::Or => Some("any"),
        _ => None,
    }
}

/// An infix symbol with its precedence, or a function name with 0.
fn get_notation(operator: &Operator) -> (&'static str, u8) {
    match operator {
        Operator::Or => (" or ", 1),
        Operator::And => (" and ", 2),
        Operator::Compare(Relation::Equal) => (" = ", 3),
        Operator::Compare(Relation::NotEqual) => (" != ", 3),
        Operator::Compare(Relation::AtMost) => (" <= ", 3),
        Operator::Compare(Relation::AtLeast) => (" >= ", 3),
        Operator::Compare(Relation::Less) => (" < ", 3),
        Operator::Compare(Relation::Greater) => (" > ", 3),
        Operator::Add | Operator::WeightedSum(_) => (" + ", 4),
        Operator::Subtract => (" - ", 4),
        Operator::Multiply => (" * ", 5),
        Operator::Divide => (" / ", 5),
        Operator::Remainder => (" % ", 5),
        Operator::Power => ("pow", 0),
        Operator::Abs => ("abs", 0),
        Operator::Minimum => ("minimum", 0),
        Operator::Maximum => ("maximum", 0),
        Operator::Element => ("element", 0),
        Operator::Not => ("not", 0),
        Operator::Xor => ("xor", 0),
        Operator::Member(_) => ("is_in", 0),
        Operator::AllDifferent(None) => ("all_different", 0),
        Operator::AllDifferent(Some(_)) => ("all_different_except", 0),
        Operator::Table(_) => ("table", 0),
        Operator::Regular(_) => ("regular", 0),
        Operator::Circuit => ("circuit", 0),
        Operator::Subcircuit => ("subcircuit", 0),
        Operator::Inverse => ("inverse", 0),
        Operator::GlobalCardinality(_) => ("global_cardinality", 0),
        Operator::Lexicographic { is_strict: true } => ("lex_less", 0),
        Operator::Lexicographic { is_strict: false } => ("lex_less_equal", 0),
        Operator::Disjunctive { .. } => ("disjunctive", 0),
        Operator::Cumulative => ("cumulative", 0),
        Operator::Invalid(_) => ("invalid", 0),
    }
}
