//! A [`PartialPath`] with a lookahead that prunes and orders the choices at each node.

use super::backtrack::PartialPath;
use crate::Value;
use crate::formula::Atom;
use crate::search::backtrack::Backtrack;

/// Prunes and orders the choices of a partial path.
pub(in crate::problems) trait Lookahead: Clone + Sync {
    /// Filters and sorts `choices`, the consistent choices of `path`, most promising first.
    /// Returns an upper bound on the weight that the rest of the path can add, if there is an objective.
    fn refine_choices(&mut self, path: &PartialPath, choices: &mut Vec<usize>) -> Option<Value>;
}

#[derive(Clone)]
struct Level {
    choices: Vec<usize>,
    weight: Value,
    remaining_bound: Option<Value>,
}

/// A choice is an index into the list that the lookahead produced.
#[derive(Clone)]
pub(in crate::problems) struct GuidedPath<'a, L> {
    path: PartialPath<'a>,
    lookahead: L,
    levels: Vec<Level>,
}

impl<'a, L: Lookahead> GuidedPath<'a, L> {
    pub(crate) fn new(path: PartialPath<'a>, lookahead: L) -> Self {
        let mut root = Self { path, lookahead, levels: Vec::new() };
        root.push_level(0);
        root
    }

    fn push_level(&mut self, weight: Value) {
        let mut choices = self.path.iter_consistent_choices().collect();
        let remaining_bound = self.lookahead.refine_choices(&self.path, &mut choices);
        self.levels.push(Level { choices, weight, remaining_bound });
    }

    fn current_level(&self) -> &Level {
        &self.levels[self.levels.len() - 1]
    }
}

impl<L: Lookahead> Backtrack for GuidedPath<'_, L> {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        self.current_level().choices.len()
    }

    fn apply(&mut self, index: usize) {
        let choice = self.current_level().choices[index];
        let weight = self.current_level().weight + self.path.get_choice_weight(choice);
        self.path.apply(choice);
        self.push_level(weight);
    }

    fn undo(&mut self, index: usize) {
        self.levels.pop();
        self.path.undo(self.current_level().choices[index]);
    }

    fn is_solution(&self) -> bool {
        self.path.is_solution()
    }

    fn to_solution(&self) -> Vec<usize> {
        self.path.to_solution()
    }

    fn objective_bound(&self) -> Option<Value> {
        Some(self.current_level().weight + self.current_level().remaining_bound?)
    }

    fn node_cost(&self) -> u64 {
        1 + self.path.graph().arc_count() as u64 / 16
    }

    fn get_atom(&self, index: usize) -> Atom {
        self.path.get_atom(self.current_level().choices[index])
    }
}
