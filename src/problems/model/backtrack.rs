//! Backtracking with forward checking and the smallest domain first (Haralick and Elliott, AIJ 1980).
//!
//! It works on the constraints as stated, without presolve. A large domain is bisected instead of enumerated.

use std::sync::OnceLock;

use itertools::Itertools;

use super::{Assignment, ConstraintModel, Domain, PartialEvaluator};
use crate::formula::Atom;
use crate::limits::Limits;
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::backtrack::{self, Backtrack};
use crate::{Rules, Sense, Stop, Task, Value};

/// Larger domains are bisected, and are not filtered value by value.
const MAX_ENUMERATED_VALUES: u128 = 1024;

pub(super) fn search_with_forward_checking(
    model: &ConstraintModel,
    context: &SearchContext<Assignment>,
) -> SearchResult {
    let scopes = (0..model.constraint_count()).map(|index| {
        context.limits.check()?;
        Ok::<Vec<_>, Stop>(
            model.list_constraint_variables(index).into_iter().map(|variable| variable.index()).collect(),
        )
    });
    let scopes: Vec<Vec<usize>> = scopes.try_collect()?;
    let mut occurrences = vec![Vec::new(); model.variable_count()];
    for (constraint, scope) in scopes.iter().enumerate() {
        scope.iter().for_each(|&variable| occurrences[variable].push(constraint));
    }
    let shared = SharedData {
        model,
        scopes,
        occurrences,
        max_enumerated_values: context.threshold(MAX_ENUMERATED_VALUES as u64).max(2).into(),
        defers_hidden: context.task != Task::Solve,
        limits: &context.limits,
        interruption: OnceLock::new(),
    };
    let status = backtrack::search_as_engine(ForwardChecker::new(&shared), context)?;
    shared.interruption.into_inner().map_or(Ok(status), Err)
}

struct SharedData<'a> {
    model: &'a ConstraintModel,
    /// The variables of each constraint.
    scopes: Vec<Vec<usize>>,
    /// The constraints of each variable.
    occurrences: Vec<Vec<usize>>,
    max_enumerated_values: u128,
    /// Whether the tree has only the projected variables, so that it has one leaf for each projected solution.
    defers_hidden: bool,
    limits: &'a Limits,
    /// The limit that cut a node's work short, after which the search proves nothing.
    interruption: OnceLock<Stop>,
}

#[derive(Clone)]
struct Node {
    /// The variable to branch on, unless all are assigned or a constraint has failed.
    variable: Option<usize>,
    is_failed: bool,
    objective_bound: Option<Value>,
    /// The length of the trail before the node's changes.
    trail_length: usize,
}

#[derive(Clone)]
struct ForwardChecker<'a> {
    shared: &'a SharedData<'a>,
    evaluator: PartialEvaluator<'a>,
    domains: Vec<Domain>,
    is_assigned: Vec<bool>,
    /// Each changed variable with its previous domain.
    trail: Vec<(usize, Domain)>,
    /// The path from the root.
    nodes: Vec<Node>,
    /// The solution at the current node.
    solution: Option<Assignment>,
}

impl<'a> ForwardChecker<'a> {
    fn new(shared: &'a SharedData<'a>) -> Self {
        let model = shared.model;
        let mut checker = Self {
            shared,
            evaluator: PartialEvaluator::new(model),
            domains: model.variables().map(|variable| model.get_domain(variable).clone()).collect(),
            is_assigned: vec![false; model.variable_count()],
            trail: Vec::new(),
            nodes: Vec::new(),
            solution: None,
        };
        let is_consistent = !checker.domains.iter().any(Domain::is_empty)
            && (0..model.constraint_count()).all(|constraint| checker.check_forward(constraint));
        checker.push_node(is_consistent, 0, shared.defers_hidden);
        checker.solution = checker.find_best_completion();
        checker
    }

    fn get_node(&self) -> &Node {
        self.nodes.last().expect("the root is never removed")
    }

    /// Whether a limit has been reached, which is then recorded.
    fn is_interrupted(&self) -> bool {
        self.shared.limits.check().map_err(|stop| self.shared.interruption.set(stop)).is_err()
    }

    fn push_node(&mut self, is_consistent: bool, trail_length: usize, defers_hidden: bool) {
        let model = self.shared.model;
        let sense = model.objective_spec().map(|spec| spec.sense).filter(|_| is_consistent);
        let objective_bound = sense.and_then(|sense| {
            self.evaluator
                .bound_objective(&self.domains)
                .map(|(min, max)| if sense == Sense::Minimize { min } else { max })
        });
        let is_failed = !is_consistent || sense.is_some() && objective_bound.is_none();
        let is_open = |&index: &usize| {
            !(is_failed || self.is_assigned[index] || defers_hidden && model.is_hidden(model.get_variable(index)))
        };
        let variable = (0..self.domains.len()).filter(is_open).min_by_key(|&index| self.domains[index].len());
        self.nodes.push(Node { variable, is_failed, objective_bound, trail_length });
    }

    /// The values that `choice` leaves for `variable`.
    fn get_branch(&self, variable: usize, choice: usize) -> Domain {
        let domain = &self.domains[variable];
        if domain.len() <= self.shared.max_enumerated_values {
            return domain.values().nth(choice).into_iter().collect();
        }
        let (min, max) = domain.bounds();
        let middle = min + (max - min) / 2;
        domain.intersect(&if choice == 0 { Domain::new(min, middle) } else { Domain::new(middle + 1, max) })
    }

    fn push_choice(&mut self, choice: usize, defers_hidden: bool) {
        let (shared, trail_length) = (self.shared, self.trail.len());
        let variable = self.get_node().variable.expect("a node with choices has a variable");
        let branch = self.get_branch(variable, choice);
        self.is_assigned[variable] = branch.len() == 1;
        self.trail.push((variable, std::mem::replace(&mut self.domains[variable], branch)));
        let is_consistent = shared.occurrences[variable].iter().all(|&constraint| self.check_forward(constraint));
        self.push_node(is_consistent, trail_length, defers_hidden);
    }

    fn pop_choice(&mut self) {
        let trail_length = self.nodes.pop().map_or(0, |node| node.trail_length);
        for (variable, domain) in self.trail.drain(trail_length..).rev() {
            (self.domains[variable], self.is_assigned[variable]) = (domain, false);
        }
    }

    /// Removes the values that violate `constraint` from its last unassigned variable, or from each if it is pairwise.
    /// Returns whether it can still hold.
    fn check_forward(&mut self, constraint: usize) -> bool {
        if self.evaluator.is_violated(constraint, &self.domains) {
            return false;
        }
        let unassigned = self.shared.scopes[constraint]
            .iter()
            .copied()
            .filter(|&variable| !self.is_assigned[variable])
            .collect_vec();
        if unassigned.len() > 1 && !self.evaluator.is_pairwise(constraint) {
            return true;
        }
        for variable in unassigned {
            if !(2..=self.shared.max_enumerated_values).contains(&self.domains[variable].len()) {
                continue;
            } else if self.is_interrupted() {
                return false;
            }
            let previous = self.domains[variable].clone();
            let is_supported = |&value: &Value| {
                self.domains[variable] = Domain::new(value, value);
                !self.evaluator.is_violated(constraint, &self.domains)
            };
            self.domains[variable] = previous.values().filter(is_supported).collect();
            if self.domains[variable] != previous {
                self.trail.push((variable, previous));
            }
            if self.domains[variable].is_empty() {
                return false;
            }
        }
        true
    }

    /// At a leaf of the tree, the solution with the best values of the deferred variables, by a nested search.
    fn find_best_completion(&mut self) -> Option<Assignment> {
        let &Node { variable: None, is_failed: false, .. } = self.get_node() else { return None };
        let sign = self.shared.model.objective_spec().map_or(0, |spec| spec.sense.sign());
        let (mut best, mut next_choices) = (None::<(Value, Assignment)>, vec![0]);
        self.push_node(true, self.trail.len(), false);
        while let Some(choice) = next_choices.pop() {
            let &Node { variable, is_failed, objective_bound, .. } = self.get_node();
            let cost = sign * objective_bound.unwrap_or(0);
            let is_improving = !is_failed && best.as_ref().is_none_or(|(best_cost, _)| cost < *best_cost);
            if is_improving && variable.is_none() {
                let values = self.domains.iter().map(|domain| domain.bounds().0 as i64).collect();
                best = Some((cost, self.shared.model.new_assignment(values)));
            }
            if is_improving && choice < self.choice_count() && !self.is_interrupted() {
                next_choices.extend([choice + 1, 0]);
                self.push_choice(choice, false);
            } else {
                self.pop_choice();
            }
        }
        best.map(|(_, solution)| solution)
    }
}

impl Backtrack for ForwardChecker<'_> {
    type Solution = Assignment;

    fn choice_count(&self) -> usize {
        let size = self.get_node().variable.map_or(0, |variable| self.domains[variable].len());
        if size <= self.shared.max_enumerated_values { size as usize } else { 2 }
    }

    fn apply(&mut self, choice: usize) {
        self.push_choice(choice, self.shared.defers_hidden);
        self.solution = self.find_best_completion();
    }

    fn undo(&mut self, _: usize) {
        self.pop_choice();
        self.solution = None;
    }

    fn is_solution(&self) -> bool {
        self.solution.is_some()
    }

    fn to_solution(&self) -> Assignment {
        self.solution.clone().expect("the node is a solution")
    }

    fn objective_bound(&self) -> Option<Value> {
        self.get_node().objective_bound
    }

    fn node_cost(&self) -> u64 {
        (self.domains.len() + self.shared.scopes.len()) as u64
    }

    fn get_atom(&self, choice: usize) -> Atom {
        let variable = self.get_node().variable.expect("a node with choices has a variable");
        let (min, max) = self.get_branch(variable, choice).bounds();
        PartialEvaluator::new_atom(self.shared.model.get_variable(variable), (min, max), choice > 0)
    }
}
