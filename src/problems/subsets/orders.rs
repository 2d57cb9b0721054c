//! Enumeration of subsets in binary or reflected Gray order, by a cursor and by backtracking.

use super::Subsets;
use crate::formula::Atom;
use crate::search::backtrack::Backtrack;
use crate::search::stream::Cursor;

pub(super) struct Subset {
    problem: Subsets,
    members: Vec<usize>,
}

impl Subset {
    pub(super) fn new_empty(problem: Subsets) -> Self {
        Self { problem, members: Vec::new() }
    }
}

impl Cursor for Subset {
    fn current(&self) -> &Vec<usize> {
        &self.members
    }

    fn advance(&mut self) -> bool {
        let members = &mut self.members;
        let (index, element) = if !self.problem.gray_order {
            // A binary increment clears the run of members 0, 1, 2, ... and inserts the next element.
            let run_length = members.iter().zip(0..).take_while(|&(&member, element)| member == element).count();
            members.drain(..run_length);
            (0, run_length)
        } else if members.len().is_multiple_of(2) {
            (0, 0)
        } else {
            (1, members[0] + 1)
        };
        if members.get(index) == Some(&element) {
            members.remove(index);
        } else {
            members.insert(index, element);
        }
        element < self.problem.size
    }
}

/// The members among the elements from `undecided_count` up. A choice decides the highest undecided element.
#[derive(Clone)]
pub(super) struct PartialSubset {
    problem: Subsets,
    undecided_count: usize,
    /// In descending order.
    members: Vec<usize>,
}

impl PartialSubset {
    pub(super) fn new(problem: Subsets) -> Self {
        Self { problem, undecided_count: problem.size, members: Vec::new() }
    }

    /// Whether `choice` includes the next element. Each member reverses the Gray order of the elements below it.
    fn is_included(&self, choice: usize) -> bool {
        (choice == 1) != (self.problem.gray_order && self.members.len() % 2 == 1)
    }
}

impl Backtrack for PartialSubset {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        if self.undecided_count == 0 { 0 } else { 2 }
    }

    fn is_consistent(&self, choice: usize) -> bool {
        let (minimum, maximum) = self.problem.member_counts().into_inner();
        let member_count = self.members.len() + usize::from(self.is_included(choice));
        member_count.max(minimum) <= maximum.min(member_count + self.undecided_count - 1)
    }

    fn apply(&mut self, choice: usize) {
        self.undecided_count -= 1;
        if self.is_included(choice) {
            self.members.push(self.undecided_count);
        }
    }

    fn undo(&mut self, _: usize) {
        self.members.pop_if(|member| *member == self.undecided_count);
        self.undecided_count += 1;
    }

    fn is_solution(&self) -> bool {
        self.undecided_count == 0 && self.problem.member_counts().contains(&self.members.len())
    }

    fn to_solution(&self) -> Vec<usize> {
        self.members.iter().rev().copied().collect()
    }

    fn get_atom(&self, choice: usize) -> Atom {
        Subsets::make_atom(self.undecided_count - 1, self.is_included(choice))
    }
}
