//! Finite-domain constraint models: variables, expressions, the verifier and the encodings.

mod display;
mod domain;
mod encoding;
mod evaluate;
mod expression;
mod flat;
mod functions;
mod graph;
mod operator;
mod partial;

use std::ops::{Index, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

pub use domain::Domain;
pub use encoding::{IntegerEncoding, ModelEncoding};
use evaluate::Evaluation;
pub use expression::{BoolExpr, BoolVar, IntExpr, IntVar};
pub use functions::*;
use graph::{ExpressionGraph, Operand, Variable};
use itertools::Itertools;
pub use partial::PartialEvaluator;

use crate::formula::Atom;
use crate::{Error, ObjectiveSpec, Rules, Sense, Value, Violation, require};

/// A value for each variable of a [`ConstraintModel`]. It is indexed by variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assignment {
    model_id: u32,
    values: Vec<i64>,
}

impl Assignment {
    /// The value of each variable, by [`IntVar::index`]. A Boolean is 0 or 1.
    pub fn values(&self) -> &[i64] {
        &self.values
    }

    /// The value of `variable`, or `None` if it belongs to another model.
    pub fn get(&self, variable: impl Into<IntVar>) -> Option<i64> {
        let variable = variable.into();
        self.values.get(variable.index()).copied().filter(|_| variable.model_id == self.model_id)
    }
}

impl Index<IntVar> for Assignment {
    type Output = i64;

    fn index(&self, variable: IntVar) -> &i64 {
        assert!(self.get(variable).is_some(), "the variable belongs to another model");
        &self.values[variable.index()]
    }
}

impl Index<BoolVar> for Assignment {
    type Output = bool;

    fn index(&self, variable: BoolVar) -> &bool {
        if self[variable.0] == 0 { &false } else { &true }
    }
}

/// A named variable or array of variables.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// The name as declared.
    pub name: Box<str>,
    /// The [indices](IntVar::index) of the variables.
    pub indices: Range<usize>,
    /// Whether it is an array, of any length.
    pub is_array: bool,
}

#[derive(Clone, Debug)]
struct Constraint {
    root: Operand,
    name: Option<Arc<str>>,
    /// The position in the original model, from 1.
    number: usize,
}

/// Integer and Boolean variables, constraints on them, and an optional objective.
///
/// ```
/// use reductio_encodings::Rules;
/// use reductio_encodings::model::{ConstraintModel, all_different};
///
/// let mut model = ConstraintModel::new();
/// let digits = model.new_ints("digit", 3, 1, 9);
/// model.add(all_different(&digits))?;
/// model.add((digits[0] + 2 * digits[1]).equals(digits[2]))?;
/// assert!(model.verify(&model.new_assignment(vec![1, 3, 7])).is_ok());
/// assert!(model.verify(&model.new_assignment(vec![1, 1, 3])).is_err());
/// # Ok::<(), reductio_encodings::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ConstraintModel {
    /// Shared by clones, which accept the same variables.
    id: u32,
    graph: Arc<ExpressionGraph>,
    declarations: Arc<Vec<Declaration>>,
    constraints: Vec<Constraint>,
    objective: Option<(Sense, Operand)>,
    objective_bound: Option<Value>,
    decision_variables: Vec<IntVar>,
    hints: Vec<(IntVar, i64)>,
}

impl Default for ConstraintModel {
    fn default() -> Self {
        Self::new()
    }
}

impl ConstraintModel {
    /// A model without variables.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            graph: Arc::default(),
            declarations: Arc::default(),
            constraints: Vec::new(),
            objective: None,
            objective_bound: None,
            decision_variables: Vec::new(),
            hints: Vec::new(),
        }
    }

    /// Declares a variable from `min` to `max`, inclusive. An empty domain makes the model unsatisfiable.
    pub fn new_int(&mut self, name: &str, min: i64, max: i64) -> IntVar {
        self.new_int_in(name, min..=max)
    }

    /// Declares a variable that takes one of the values of `domain` that fit an `i64`.
    pub fn new_int_in(&mut self, name: &str, domain: impl Into<Domain>) -> IntVar {
        let indices = self.declare_variables(name, None, domain.into(), false);
        self.get_variable(indices.start)
    }

    /// Declares the array `name[0]` to `name[count - 1]` of variables from `min` to `max`, inclusive.
    pub fn new_ints(&mut self, name: &str, count: usize, min: i64, max: i64) -> Vec<IntVar> {
        let indices = self.declare_variables(name, Some(count), (min..=max).into(), false);
        indices.map(|index| self.get_variable(index)).collect()
    }

    /// Declares a Boolean variable.
    pub fn new_bool(&mut self, name: &str) -> BoolVar {
        let indices = self.declare_variables(name, None, Domain::new(0, 1), true);
        BoolVar(self.get_variable(indices.start))
    }

    /// Declares an array of `count` Boolean variables.
    pub fn new_bools(&mut self, name: &str, count: usize) -> Vec<BoolVar> {
        let indices = self.declare_variables(name, Some(count), Domain::new(0, 1), true);
        indices.map(|index| BoolVar(self.get_variable(index))).collect()
    }

    fn declare_variables(
        &mut self,
        name: &str,
        count: Option<usize>,
        domain: Domain,
        is_boolean: bool,
    ) -> Range<usize> {
        let variables = &mut Arc::make_mut(&mut self.graph).variables;
        let indices = variables.len()..variables.len() + count.unwrap_or(1);
        let domain = domain.intersect(&(i64::MIN..=i64::MAX).into());
        variables.resize(indices.end, Variable { domain, is_boolean, is_hidden: false });
        let declaration = Declaration { name: name.into(), indices: indices.clone(), is_array: count.is_some() };
        Arc::make_mut(&mut self.declarations).push(declaration);
        indices
    }

    /// Adds `constraint`. Fails if it has a variable of another model, has invalid arguments, or can overflow.
    pub fn add(&mut self, constraint: impl Into<BoolExpr>) -> Result<(), Error> {
        let root = Arc::make_mut(&mut self.graph).insert(&constraint.into().0, self.id)?;
        let number = self.constraints.last().map_or(1, |last| last.number + 1);
        self.constraints.push(Constraint { root, name: None, number });
        Ok(())
    }

    /// As [`ConstraintModel::add`], with the `name` that explanations and violations use.
    pub fn add_named(&mut self, name: &str, constraint: impl Into<BoolExpr>) -> Result<(), Error> {
        self.add(constraint).map_err(|error| Error::new(error.kind, format!("{name}: {}", error.cause)))?;
        self.constraints.last_mut().expect("a constraint was just added").name = Some(name.into());
        Ok(())
    }

    /// Sets the objective, which must be defined in every solution.
    pub fn minimize(&mut self, objective: impl Into<IntExpr>) -> Result<(), Error> {
        self.set_objective(Sense::Minimize, objective.into())
    }

    /// As [`ConstraintModel::minimize`], for the largest value.
    pub fn maximize(&mut self, objective: impl Into<IntExpr>) -> Result<(), Error> {
        self.set_objective(Sense::Maximize, objective.into())
    }

    fn set_objective(&mut self, sense: Sense, objective: IntExpr) -> Result<(), Error> {
        self.objective = Some((sense, Arc::make_mut(&mut self.graph).insert(&objective.0, self.id)?));
        Ok(())
    }

    /// Accepts every solution whose objective is at least as good as `bound`, instead of only the optimal ones.
    pub fn set_objective_bound(&mut self, bound: Option<Value>) {
        self.objective_bound = bound;
    }

    /// Removes `variables` from the projection: solutions that differ only in hidden variables count as one.
    pub fn hide(&mut self, variables: impl IntoIterator<Item: Into<IntVar>>) -> Result<(), Error> {
        for variable in self.collect_own_variables(variables)? {
            Arc::make_mut(&mut self.graph).variables[variable.index()].is_hidden = true;
        }
        Ok(())
    }

    /// Hides exactly the variables, of those declared so far, that are not in `variables`.
    pub fn project(&mut self, variables: impl IntoIterator<Item: Into<IntVar>>) -> Result<(), Error> {
        let projected = self.collect_own_variables(variables)?;
        let variables = &mut Arc::make_mut(&mut self.graph).variables;
        variables.iter_mut().for_each(|variable| variable.is_hidden = true);
        projected.iter().for_each(|variable| variables[variable.index()].is_hidden = false);
        Ok(())
    }

    /// Names the variables whose values determine the others, as advice for the search.
    pub fn set_decision_variables(&mut self, variables: impl IntoIterator<Item: Into<IntVar>>) -> Result<(), Error> {
        self.decision_variables = self.collect_own_variables(variables)?;
        Ok(())
    }

    /// Advises the search to try `value` first for `variable`.
    pub fn add_hint(&mut self, variable: impl Into<IntVar>, value: i64) -> Result<(), Error> {
        self.hints.push((self.collect_own_variables([variable])?[0], value));
        Ok(())
    }

    fn collect_own_variables(&self, variables: impl IntoIterator<Item: Into<IntVar>>) -> Result<Vec<IntVar>, Error> {
        let variables = variables.into_iter().map(Into::<IntVar>::into).collect_vec();
        match variables.iter().all(|variable| variable.model_id == self.id && variable.index() < self.variable_count())
        {
            true => Ok(variables),
            false => Err(Error::usage("the variable belongs to another model")),
        }
    }

    /// The variables of [`ConstraintModel::set_decision_variables`].
    pub fn decision_variables(&self) -> &[IntVar] {
        &self.decision_variables
    }

    /// The arguments of each [`ConstraintModel::add_hint`].
    pub fn hints(&self) -> &[(IntVar, i64)] {
        &self.hints
    }

    /// The number of variables, including hidden ones.
    pub fn variable_count(&self) -> usize {
        self.graph.variables.len()
    }

    /// The number of constraints.
    pub fn constraint_count(&self) -> usize {
        self.constraints.len()
    }

    /// The named variables and arrays.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// Every variable. A Boolean one appears as an integer.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = IntVar> + Clone + use<> {
        let model_id = self.id;
        (0..self.variable_count() as u32).map(move |index| IntVar { model_id, index })
    }

    /// The variable with this [index](IntVar::index).
    pub fn get_variable(&self, index: usize) -> IntVar {
        assert!(index < self.variable_count(), "variable index {index} is out of bounds");
        IntVar { model_id: self.id, index: index as u32 }
    }

    /// The declared domain of `variable`.
    pub fn get_domain(&self, variable: IntVar) -> &Domain {
        &self.graph.variables[variable.index()].domain
    }

    /// Whether `variable` was declared Boolean.
    pub fn is_boolean(&self, variable: IntVar) -> bool {
        self.graph.variables[variable.index()].is_boolean
    }

    /// Whether `variable` is outside the projection.
    pub fn is_hidden(&self, variable: IntVar) -> bool {
        self.graph.variables[variable.index()].is_hidden
    }

    /// The name of `variable`, such as `column[3]`.
    pub fn format_name(&self, variable: IntVar) -> String {
        let position = self.declarations.partition_point(|declaration| declaration.indices.end <= variable.index());
        let Declaration { name, indices, is_array } = &self.declarations[position];
        if *is_array { format!("{name}[{}]", variable.index() - indices.start) } else { name.to_string() }
    }

    /// The variables of constraint `index`, sorted.
    pub fn list_constraint_variables(&self, index: usize) -> Vec<IntVar> {
        let (variables, _) = self.graph.collect_descendants(self.constraints[index].root);
        variables.into_iter().map(|index| self.get_variable(index as usize)).collect()
    }

    /// The model with only the constraints at the sorted `indices`.
    #[must_use]
    pub fn select_constraints(&self, indices: &[usize]) -> Self {
        Self { constraints: indices.iter().map(|&index| self.constraints[index].clone()).collect(), ..self.clone() }
    }

    /// The candidate solution with these `values`, by [`IntVar::index`].
    pub fn new_assignment(&self, values: Vec<i64>) -> Assignment {
        Assignment { model_id: self.id, values }
    }

    /// The value of `expression` in the verified `solution`, or `None` if it is undefined. A Boolean is 0 or 1.
    pub fn evaluate(&self, expression: impl Into<IntExpr>, solution: &Assignment) -> Result<Option<Value>, Error> {
        self.verify_domains(solution).map_err(|violation| Error::usage(violation.0))?;
        let mut graph = ExpressionGraph::default();
        graph.variables.clone_from(&self.graph.variables);
        let root = graph.insert(&expression.into().0, self.id)?;
        Ok(Evaluation::new(&graph, &solution.values).get_value(root))
    }

    fn verify_domains(&self, solution: &Assignment) -> Result<(), Violation> {
        let (count, expected) = (solution.values.len(), self.variable_count());
        require!(solution.model_id == self.id, "the solution belongs to another model");
        require!(count == expected, "the solution has {count} values; expected {expected}");
        for (variable, &value) in self.variables().zip(&solution.values) {
            let domain = self.get_domain(variable);
            require!(domain.contains(value.into()), "{} = {value} is not in {domain}", self.format_name(variable));
        }
        Ok(())
    }
}

impl Rules for ConstraintModel {
    type Solution = Assignment;

    fn verify(&self, solution: &Assignment) -> Result<(), Violation> {
        self.verify_domains(solution)?;
        let evaluation = Evaluation::new(&self.graph, &solution.values);
        for (index, constraint) in self.constraints.iter().enumerate() {
            require!(evaluation.get_value(constraint.root) == Some(1), "{} is violated", self.format_constraint(index));
        }
        let is_defined = self.objective.is_none_or(|(_, objective)| evaluation.get_value(objective).is_some());
        require!(is_defined, "the objective is undefined");
        Ok(())
    }

    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        self.objective.map(|(sense, _)| match sense {
            Sense::Minimize => ObjectiveSpec::minimize("objective", self.objective_bound),
            Sense::Maximize => ObjectiveSpec::maximize("objective", self.objective_bound),
        })
    }

    fn evaluate_objective(&self, solution: &Assignment) -> Value {
        match self.objective {
            None => 0,
            Some((_, Operand::Variable(index))) => solution.values[index as usize].into(),
            Some((_, root)) => Evaluation::new(&self.graph, &solution.values).get_value(root).unwrap_or_default(),
        }
    }

    fn describe_atom(&self, atom: Atom, value: bool) -> String {
        self.format_atom(atom, value, " ")
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        self.format_atom(atom, true, "")
    }
}
