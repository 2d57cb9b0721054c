//! Evaluation under a partial assignment, by interval arithmetic, for backtracking.

use itertools::Itertools;

use super::display::Predicate;
use super::evaluate::evaluate_node;
use super::graph::{Bounds, Node, Operand, compute_bounds};
use super::operator::{Operator, Relation};
use super::{ConstraintModel, Domain, IntVar};
use crate::Value;
use crate::formula::Atom;

#[derive(Clone, Copy)]
enum PartialValue {
    /// The value in every completion; `None` if it is undefined.
    Exact(Option<Value>),
    /// Bounds on the defined values, and whether every completion defines one.
    Within { bounds: Bounds, is_total: bool },
}

impl PartialValue {
    fn bounds(self) -> Bounds {
        match self {
            Self::Exact(value) => (value.unwrap_or(0), value.unwrap_or(0)),
            Self::Within { bounds, .. } => bounds,
        }
    }

    fn is_total(self) -> bool {
        matches!(self, Self::Exact(Some(_)) | Self::Within { is_total: true, .. })
    }

    fn to_exact(self) -> Option<Option<Value>> {
        if let Self::Exact(value) = self { Some(value) } else { None }
    }
}

/// Evaluates the constraints and the objective of a model on narrowed domains, which must not be empty.
#[doc(hidden)]
#[derive(Clone)]
pub struct PartialEvaluator<'a> {
    model: &'a ConstraintModel,
    /// The nodes of each constraint, and then of the objective.
    descendants: std::sync::Arc<Vec<Vec<u32>>>,
    node_values: Vec<PartialValue>,
    buffer: Vec<Value>,
}

impl<'a> PartialEvaluator<'a> {
    /// An evaluator for `model`.
    pub fn new(model: &'a ConstraintModel) -> Self {
        let roots =
            model.constraints.iter().map(|constraint| constraint.root).chain(model.objective.map(|(_, root)| root));
        let descendants = roots.map(|root| model.graph.collect_descendants(root).1).collect_vec().into();
        Self {
            model,
            descendants,
            node_values: vec![PartialValue::Exact(None); model.graph.nodes.len()],
            buffer: Vec::new(),
        }
    }

    /// The atom that narrows `variable` to `min` and `max`, which are equal or else a lower or upper half of its domain.
    pub fn new_atom(variable: IntVar, (min, max): (Value, Value), is_upper_half: bool) -> Atom {
        let (predicate, value) = match is_upper_half {
            _ if min == max => (Predicate::Equal, min),
            true => (Predicate::Greater, min - 1),
            false => (Predicate::AtMost, max),
        };
        Atom::new(predicate.family(), &predicate.to_indices(variable.index(), value))
    }

    /// Whether constraint `index` is a conjunction of constraints on pairs of its arguments.
    pub fn is_pairwise(&self, index: usize) -> bool {
        let Operand::Node(root) = self.model.constraints[index].root else { return false };
        matches!(self.model.graph.nodes[root as usize].operator, Operator::AllDifferent(_))
    }

    /// Whether constraint `index` is certainly false. The answer is exact if all its variables are fixed.
    pub fn is_violated(&mut self, index: usize, domains: &[Domain]) -> bool {
        self.evaluate(index, self.model.constraints[index].root, domains).bounds().1 == 0
    }

    /// Bounds on the objective, or `None` if it is certainly undefined or there is none.
    pub fn bound_objective(&mut self, domains: &[Domain]) -> Option<(Value, Value)> {
        match self.evaluate(self.model.constraints.len(), self.model.objective?.1, domains) {
            PartialValue::Exact(None) => None,
            value => Some(value.bounds()),
        }
    }

    fn evaluate(&mut self, index: usize, root: Operand, domains: &[Domain]) -> PartialValue {
        let graph = &self.model.graph;
        let get_value = |operand, node_values: &[PartialValue]| match operand {
            Operand::Constant(index) => PartialValue::Exact(Some(graph.constants[index as usize])),
            Operand::Node(index) => node_values[index as usize],
            Operand::Variable(index) => match domains[index as usize].bounds() {
                (min, max) if min == max => PartialValue::Exact(Some(min)),
                bounds => PartialValue::Within { bounds, is_total: true },
            },
        };
        for &node_index in &self.descendants[index] {
            let (node, get_value) =
                (&graph.nodes[node_index as usize], |operand| get_value(operand, &self.node_values));
            self.node_values[node_index as usize] =
                match node.arguments.iter().all(|&argument| get_value(argument).to_exact().is_some()) {
                    true => PartialValue::Exact(evaluate_node(
                        node,
                        |argument| get_value(argument).to_exact()?,
                        &mut self.buffer,
                    )),
                    false => evaluate_partially(node, node.arguments.iter().map(|&argument| get_value(argument))),
                };
        }
        get_value(root, &self.node_values)
    }
}

fn evaluate_partially(node: &Node, arguments: impl Iterator<Item = PartialValue> + Clone) -> PartialValue {
    let (is_total, mut bounds) =
        (arguments.clone().all(PartialValue::is_total), arguments.clone().map(PartialValue::bounds));
    let truth = match &node.operator {
        Operator::And | Operator::Or => {
            let dominant = Value::from(matches!(node.operator, Operator::Or));
            bounds.contains(&(dominant, dominant)).then_some(dominant == 1)
        }
        Operator::Compare(relation) => {
            let Some((left, right)) = bounds.next_tuple() else { unreachable!("a comparison has two arguments") };
            let (min, max) = (left.0 - right.1, left.1 - right.0);
            // The differences that satisfy the relation, or violate it if it is negated.
            let (low, high, is_negated) = match relation {
                Relation::Equal | Relation::NotEqual => (0, 0, *relation == Relation::NotEqual),
                Relation::AtMost | Relation::Greater => (Value::MIN, 0, *relation == Relation::Greater),
                Relation::AtLeast | Relation::Less => (0, Value::MAX, *relation == Relation::Less),
            };
            let is_inside = low <= min && max <= high;
            (is_inside || max < low || min > high)
                .then_some(is_inside != is_negated)
                .filter(|&holds| !holds || is_total)
        }
        Operator::AllDifferent(exceptions) => {
            let fixed = arguments.filter_map(|argument| argument.to_exact()?);
            let mut fixed = fixed.filter(|&value| !exceptions.as_ref().is_some_and(|set| set.contains(value)));
            (!fixed.all_unique()).then_some(false)
        }
        operator if operator.is_boolean() => None,
        operator => {
            let is_partial =
                matches!(operator, Operator::Divide | Operator::Remainder | Operator::Power | Operator::Element);
            return PartialValue::Within {
                bounds: compute_bounds(operator, bounds).unwrap_or(node.bounds),
                is_total: is_total && !is_partial,
            };
        }
    };
    truth.map_or(PartialValue::Within { bounds: (0, 1), is_total: true }, |holds| {
        PartialValue::Exact(Some(holds.into()))
    })
}
