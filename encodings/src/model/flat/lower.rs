//! Translates the expression graph to flat constraints.
//!
//! Each function is made total. A separate Boolean says whether it is defined, and joins the conjunction of the
//! nearest enclosing constraint: the relational semantics of Frisch and Stuckey (CP 2009).

use std::sync::Arc;

use itertools::Itertools;

use super::{FlatModel, Kind, View};
use crate::model::graph::{ExpressionGraph, Node, Operand, new_overflow_error};
use crate::model::operator::{Operator, Relation};
use crate::model::{ConstraintModel, Domain};
use crate::{Error, Value};

/// A sum is copied into each of its users unless that copies more than this many terms.
const MAX_COPIED_TERMS: usize = 64;

/// The value of a node. Sums and disjunctions stay open, so that nested ones merge.
#[derive(Clone)]
enum Form {
    View(View),
    Sum(Vec<View>),
    Disjunction { items: Vec<View>, is_negated: bool },
}

#[derive(Clone)]
struct NodeState {
    use_count: u32,
    /// The value that the node has in every solution; for an integer, `true` means that it is defined.
    required_value: Option<bool>,
    form: Form,
    is_defined: View,
}

struct Lowering<'a> {
    graph: &'a ExpressionGraph,
    flat: &'a mut FlatModel,
    states: Vec<NodeState>,
    /// The arguments of each required `cumulative`.
    resources: Vec<Vec<View>>,
}

/// Fills `flat`, and returns the arguments of each `cumulative` that remains to be posted.
pub(super) fn lower_model(model: &ConstraintModel, flat: &mut FlatModel) -> Result<Vec<Vec<View>>, Error> {
    let graph = &*model.graph;
    for variable in &graph.variables {
        flat.new_variable(variable.domain.clone());
    }
    if flat.is_unsatisfiable {
        return Ok(Vec::new());
    }
    let state = NodeState { use_count: 0, required_value: None, form: Form::View(View::FALSE), is_defined: View::TRUE };
    let mut lowering = Lowering { graph, flat, states: vec![state; graph.nodes.len()], resources: Vec::new() };
    lowering.mark_nodes(model);
    for (index, node) in graph.nodes.iter().enumerate() {
        if lowering.states[index].use_count > 0 {
            lowering.lower_node(index, node)?;
        }
    }
    for constraint in &model.constraints {
        let root = lowering.get_view(constraint.root)?;
        lowering.flat.require(root);
    }
    if let Some((sense, objective)) = model.objective {
        let mut cost = Vec::new();
        lowering.append_terms(objective, sense.sign(), &mut cost)?;
        lowering.flat.cost = cost;
    }
    Ok(lowering.resources)
}

impl Lowering<'_> {
    /// Counts the uses of each node, and propagates the required values from the roots.
    fn mark_nodes(&mut self, model: &ConstraintModel) {
        let mark_operand = |states: &mut [NodeState], operand, required_value: Option<bool>| {
            if let Operand::Node(index) = operand {
                let state = &mut states[index as usize];
                state.use_count += 1;
                state.required_value = state.required_value.or(required_value);
            }
        };
        let require_defined = |operand| match operand {
            Operand::Node(index) if !self.graph.nodes[index as usize].operator.is_boolean() => Some(true),
            _ => None,
        };
        model.constraints.iter().for_each(|constraint| mark_operand(&mut self.states, constraint.root, Some(true)));
        if let Some((_, objective)) = model.objective {
            mark_operand(&mut self.states, objective, require_defined(objective));
        }
        for (index, node) in self.graph.nodes.iter().enumerate().rev() {
            let NodeState { use_count: 1.., required_value, .. } = self.states[index] else { continue };
            for (position, &argument) in node.arguments.iter().enumerate() {
                let argument_value = match (&node.operator, required_value) {
                    (Operator::Not, Some(value)) => Some(!value),
                    (Operator::And, Some(true)) | (Operator::Or, Some(false)) => required_value,
                    (Operator::Element, _) if position > 0 => None,
                    (_, Some(true)) => require_defined(argument),
                    _ => None,
                };
                mark_operand(&mut self.states, argument, argument_value);
            }
        }
    }

    fn lower_node(&mut self, index: usize, node: &Node) -> Result<(), Error> {
        let NodeState { required_value, use_count, .. } = self.states[index];
        let strict_count = if let Operator::Element = node.operator { 1 } else { node.arguments.len() };
        let conditions = node.arguments[..strict_count].iter().map(|&argument| self.get_definedness(argument));
        let mut conditions = conditions.filter(|&condition| condition != View::TRUE).collect_vec();
        let mut form = self.lower_operator(node, required_value == Some(true), &mut conditions)?;
        if !node.operator.is_boolean() {
            let is_defined = self.flat.reify_and(conditions);
            match required_value {
                Some(_) => self.flat.require(is_defined),
                None => self.states[index].is_defined = is_defined,
            }
        } else if required_value.is_some() || !conditions.is_empty() {
            conditions.push(self.close_form(form)?);
            let mut view = self.flat.reify_and(conditions);
            if let Some(value) = required_value {
                self.flat.require(if value { view } else { !view });
                view = View::constant(value.into());
            }
            form = Form::View(view);
        }
        let is_copied = match &form {
            Form::Sum(terms) => terms.len() * (use_count as usize - 1) <= MAX_COPIED_TERMS,
            _ => use_count == 1,
        };
        self.states[index].form = if is_copied { form } else { Form::View(self.close_form(form)?) };
        Ok(())
    }

    /// Appends to `conditions` what the operator itself needs to be defined.
    fn lower_operator(&mut self, node: &Node, is_required: bool, conditions: &mut Vec<View>) -> Result<Form, Error> {
        let Node { operator, arguments, .. } = node;
        let get_constant =
            |operand| Some(self.graph.get_bounds(operand)).filter(|(min, max)| min == max).map(|bounds| bounds.0);
        let mut terms = Vec::new();
        match operator {
            Operator::Add | Operator::Subtract | Operator::WeightedSum(_) => {
                for (position, &argument) in arguments.iter().enumerate() {
                    self.append_terms(argument, operator.get_coefficient(position).unwrap_or(1), &mut terms)?;
                }
                return Ok(Form::Sum(terms));
            }
            Operator::Multiply => {
                if let Some((position, factor)) =
                    (0..2).find_map(|position| Some((position, get_constant(arguments[position])?)))
                {
                    self.append_terms(arguments[1 - position], factor, &mut terms)?;
                    return Ok(Form::Sum(terms));
                }
            }
            Operator::Compare(relation) => {
                self.append_terms(arguments[0], 1, &mut terms)?;
                self.append_terms(arguments[1], -1, &mut terms)?;
                return Ok(Form::View(match relation {
                    Relation::Equal => self.flat.reify(Kind::Equal(0), terms),
                    Relation::NotEqual => !self.flat.reify(Kind::Equal(0), terms),
                    Relation::AtMost => self.flat.reify(Kind::AtMost(0), terms),
                    Relation::Less => self.flat.reify(Kind::AtMost(-1), terms),
                    Relation::Greater => !self.flat.reify(Kind::AtMost(0), terms),
                    Relation::AtLeast => !self.flat.reify(Kind::AtMost(-1), terms),
                }));
            }
            Operator::Not => {
                return Ok(match self.take_form(arguments[0]) {
                    Form::Disjunction { items, is_negated } => Form::Disjunction { items, is_negated: !is_negated },
                    form => Form::View(!self.close_form(form)?),
                });
            }
            Operator::And | Operator::Or => {
                let is_conjunction = matches!(operator, Operator::And);
                for &argument in arguments {
                    match self.take_form(argument) {
                        Form::Disjunction { items, is_negated } if is_negated == is_conjunction => {
                            merge_views(items, &mut terms)
                        }
                        form => {
                            terms.push(self.close_form(form).map(|view| if is_conjunction { !view } else { view })?)
                        }
                    }
                }
                return Ok(Form::Disjunction { items: terms, is_negated: is_conjunction });
            }
            _ => {}
        }
        let views: Vec<View> = arguments.iter().map(|&argument| self.get_view(argument)).try_collect()?;
        let mut add_condition = |flat: &mut FlatModel, view: View, domain: Domain| match is_required {
            true => flat.restrict_domain(view, &domain),
            false if domain.intervals().len() == 1 => conditions.push(flat.reify_within(view, domain.bounds())),
            false => conditions.push(flat.reify(Kind::Member(Arc::new(domain)), vec![view])),
        };
        Ok(Form::View(match operator {
            Operator::Minimum | Operator::Maximum | Operator::Element
                if views.len() <= usize::from(matches!(operator, Operator::Element)) =>
            {
                conditions.push(View::FALSE);
                View::constant(0)
            }
            Operator::Multiply => self.flat.define_product(views[0], views[1])?,
            Operator::Divide | Operator::Remainder => {
                let (min, max) = self.flat.get_bounds(views[1]);
                add_condition(self.flat, views[1], Domain::new(min, max).subtract(&[0].into()));
                self.flat.define_division(views[0], views[1], matches!(operator, Operator::Remainder))?
            }
            Operator::Power => self.flat.define_power(views[0], views[1], conditions)?,
            Operator::Abs => self.flat.define_abs(views[0]),
            Operator::Minimum => -self.flat.define_maximum(views.into_iter().map(|view| -view).collect()),
            Operator::Maximum => self.flat.define_maximum(views),
            Operator::Element => {
                add_condition(self.flat, views[0], Domain::new(0, views.len() as Value - 2));
                let are_defined = arguments[1..].iter().map(|&argument| self.get_definedness(argument)).collect_vec();
                conditions.push(self.flat.define_element(&are_defined, views[0]));
                self.flat.define_element(&views[1..], views[0])
            }
            Operator::Xor => self.flat.reify(Kind::Xor, views),
            Operator::Member(domain) => self.flat.reify(Kind::Member(Arc::clone(domain)), views),
            Operator::Cumulative if is_required => {
                self.resources.push(views);
                View::TRUE
            }
            _ if is_required && self.flat.try_post_global(operator, &views) => View::TRUE,
            _ => self.flat.decompose_global(operator, &views)?,
        }))
    }

    fn get_definedness(&self, operand: Operand) -> View {
        if let Operand::Node(index) = operand { self.states[index as usize].is_defined } else { View::TRUE }
    }

    /// The form of `operand`, which is moved if this is its only use.
    fn take_form(&mut self, operand: Operand) -> Form {
        match operand {
            Operand::Constant(index) => Form::View(View::constant(self.graph.constants[index as usize])),
            Operand::Variable(index) => Form::View(self.flat.resolve(View::new(index as usize))),
            Operand::Node(index) => match &mut self.states[index as usize] {
                NodeState { use_count: 1, form, .. } => std::mem::replace(form, Form::View(View::FALSE)),
                state => state.form.clone(),
            },
        }
    }

    fn close_form(&mut self, form: Form) -> Result<View, Error> {
        match form {
            Form::View(view) => Ok(view),
            Form::Sum(terms) => self.flat.define_sum(terms),
            Form::Disjunction { items, is_negated: false } => Ok(self.flat.reify_or(items)),
            Form::Disjunction { items, is_negated: true } => Ok(!self.flat.reify_or(items)),
        }
    }

    fn get_view(&mut self, operand: Operand) -> Result<View, Error> {
        let form = self.take_form(operand);
        let view = self.close_form(form)?;
        if let Operand::Node(index) = operand {
            self.states[index as usize].form = Form::View(view);
        }
        Ok(view)
    }

    /// Appends the terms of `factor` × `operand`.
    fn append_terms(&mut self, operand: Operand, factor: Value, terms: &mut Vec<View>) -> Result<(), Error> {
        let scale_term = |term: View| term.checked_mul(factor).ok_or_else(new_overflow_error);
        match self.take_form(operand) {
            Form::Sum(new_terms) if factor == 1 => merge_views(new_terms, terms),
            Form::Sum(new_terms) => merge_views(new_terms.into_iter().map(scale_term).try_collect()?, terms),
            form => terms.push(scale_term(self.close_form(form)?)?),
        }
        Ok(())
    }
}

/// Moves the shorter list into the longer, so that a chain of binary operations takes linear time.
fn merge_views(mut source: Vec<View>, target: &mut Vec<View>) {
    if source.len() > target.len() {
        std::mem::swap(&mut source, target);
    }
    target.append(&mut source);
}
