//! The meaning of each operator, independent of every encoding.

use itertools::Itertools;

use super::Automaton;
use super::graph::{ExpressionGraph, Node, Operand};
use super::operator::{ACTIVITY_ARITY, Operator, Relation};
use crate::Value;

/// The value of every node of a graph, or `None` where it is undefined.
pub(super) struct Evaluation<'a> {
    graph: &'a ExpressionGraph,
    variable_values: &'a [i64],
    node_values: Vec<Option<Value>>,
}

impl<'a> Evaluation<'a> {
    /// `variable_values` must be within the variables' domains, which rules out overflow.
    pub(super) fn new(graph: &'a ExpressionGraph, variable_values: &'a [i64]) -> Self {
        let mut evaluation = Self { graph, variable_values, node_values: Vec::with_capacity(graph.nodes.len()) };
        let mut buffer = Vec::new();
        for node in &graph.nodes {
            let value = evaluate_node(node, |operand| evaluation.get_value(operand), &mut buffer);
            evaluation.node_values.push(value);
        }
        evaluation
    }

    pub(super) fn get_value(&self, operand: Operand) -> Option<Value> {
        match operand {
            Operand::Constant(index) => Some(self.graph.constants[index as usize]),
            Operand::Variable(index) => Some(self.variable_values[index as usize].into()),
            Operand::Node(index) => self.node_values[index as usize],
        }
    }
}

/// The value of `node`, or `None` if it is undefined. `buffer` is scratch space.
pub(super) fn evaluate_node(
    node: &Node,
    get_value: impl Fn(Operand) -> Option<Value>,
    buffer: &mut Vec<Value>,
) -> Option<Value> {
    if let Operator::Element = node.operator {
        let index = usize::try_from(get_value(node.arguments[0])?).ok()?;
        return get_value(*node.arguments[1..].get(index)?);
    }
    buffer.clear();
    buffer.extend(node.arguments.iter().map_while(|&argument| get_value(argument)));
    let is_defined = buffer.len() == node.arguments.len();
    if node.operator.is_boolean() {
        Some((is_defined && evaluate_constraint(&node.operator, buffer)).into())
    } else {
        is_defined.then(|| evaluate_function(&node.operator, buffer))?
    }
}

fn evaluate_function(operator: &Operator, values: &[Value]) -> Option<Value> {
    match operator {
        Operator::Multiply => Some(values[0] * values[1]),
        Operator::Divide => values[0].checked_div(values[1]),
        Operator::Remainder => values[0].checked_rem(values[1]),
        Operator::Power => evaluate_power(values[0], values[1]),
        Operator::Abs => Some(values[0].abs()),
        Operator::Minimum => values.iter().copied().min(),
        Operator::Maximum => values.iter().copied().max(),
        _ => values.iter().enumerate().map(|(index, value)| Some(operator.get_coefficient(index)? * value)).sum(),
    }
}

fn evaluate_power(base: Value, exponent: Value) -> Option<Value> {
    match (base, exponent) {
        (_, 0) | (1, _) => Some(1),
        (-1, _) => Some(if exponent % 2 == 0 { 1 } else { -1 }),
        (0, ..0) => None,
        (0, _) | (_, ..0) => Some(0),
        _ => base.checked_pow(exponent.try_into().ok()?),
    }
}

fn evaluate_constraint(operator: &Operator, values: &[Value]) -> bool {
    let (first_half, second_half) = values.split_at(values.len() / 2);
    match operator {
        Operator::Not => values[0] == 0,
        Operator::And => !values.contains(&0),
        Operator::Or => values.contains(&1),
        Operator::Xor => values.iter().sum::<Value>() % 2 == 1,
        Operator::Compare(Relation::Equal) => values[0] == values[1],
        Operator::Compare(Relation::NotEqual) => values[0] != values[1],
        Operator::Compare(Relation::AtMost) => values[0] <= values[1],
        Operator::Compare(Relation::AtLeast) => values[0] >= values[1],
        Operator::Compare(Relation::Less) => values[0] < values[1],
        Operator::Compare(Relation::Greater) => values[0] > values[1],
        Operator::Member(domain) => domain.contains(values[0]),
        Operator::AllDifferent(exceptions) => {
            values.iter().filter(|&&value| !exceptions.as_ref().is_some_and(|set| set.contains(value))).all_unique()
        }
        Operator::Table(rows) => {
            rows.chunks(values.len()).any(|row| row.iter().zip(values).all(|(&cell, &value)| value == cell.into()))
        }
        Operator::Regular(automaton) => is_accepted(automaton, values),
        Operator::Circuit => is_single_cycle(values, |_| true),
        Operator::Subcircuit => is_single_cycle(values, |node| values[node] != node as Value),
        Operator::Inverse => (0..)
            .zip(first_half)
            .all(|(index, &image)| usize::try_from(image).is_ok_and(|image| second_half.get(image) == Some(&index))),
        Operator::GlobalCardinality(counted) => {
            let (items, counts) = values.split_at(values.len() - counted.len());
            let actual = items.iter().copied().counts();
            counted
                .iter()
                .zip(counts)
                .all(|(&value, &count)| *actual.get(&value.into()).unwrap_or(&0) as Value == count)
        }
        Operator::Lexicographic { is_strict } => first_half < second_half || (!is_strict && first_half == second_half),
        Operator::Disjunctive { is_strict } => list_present_activities(values).is_some_and(|activities| {
            let spans = activities.iter().filter(|&&[start, end, _]| *is_strict || start < end).sorted();
            spans.tuple_windows().all(|([_, end, _], [next_start, ..])| end <= next_start)
        }),
        Operator::Cumulative => list_present_activities(&values[1..]).is_some_and(|activities| {
            // At equal times, the releases sort first.
            let events = activities.iter().flat_map(|&[start, end, demand]| [(start, demand), (end, -demand)]).sorted();
            let mut load = 0;
            values[0] >= 0
                && events.into_iter().all(|(_, change)| {
                    load += change;
                    load <= values[0]
                })
        }),
        _ => unreachable!("{operator:?} is not a constraint"),
    }
}

fn is_accepted(automaton: &Automaton, symbols: &[Value]) -> bool {
    let mut states = vec![automaton.start];
    for &symbol in symbols {
        let transitions = states.iter().flat_map(|&state| automaton.get_transitions_from(state));
        let next_states = transitions.filter(|transition| symbol == transition.1.into()).map(|transition| transition.2);
        states = next_states.sorted_unstable().dedup().collect();
    }
    states.iter().any(|state| automaton.accepting.binary_search(state).is_ok())
}

impl Automaton {
    /// Requires sorted transitions, as `regular` stores them.
    pub(super) fn get_transitions_from(&self, state: usize) -> &[(usize, i64, usize)] {
        let start = self.transitions.partition_point(|transition| transition.0 < state);
        &self.transitions[start..self.transitions.partition_point(|transition| transition.0 <= state)]
    }
}

/// Whether the nodes that satisfy `is_member` form one cycle.
fn is_single_cycle(successors: &[Value], is_member: impl Fn(usize) -> bool) -> bool {
    let members = (0..successors.len()).filter(|&node| is_member(node)).collect_vec();
    let Some(&first) = members.first() else { return true };
    let get_successor = |&node: &usize| usize::try_from(successors[node]).ok().filter(|&next| next < successors.len());
    let mut walk = std::iter::successors(Some(first), get_successor).skip(1).take(members.len());
    walk.position(|node| node == first) == Some(members.len() - 1)
}

/// The start, end and demand of each present activity, or `None` if a duration or demand is negative.
fn list_present_activities(values: &[Value]) -> Option<Vec<[Value; 3]>> {
    let present = values.as_chunks::<ACTIVITY_ARITY>().0.iter().filter(|&&[.., presence]| presence == 1);
    present
        .map(|&[start, duration, demand, _]| {
            (duration >= 0 && demand >= 0).then_some([start, start + duration, demand])
        })
        .collect()
}
