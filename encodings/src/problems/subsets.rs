//! The subsets of a set of N elements.

use std::ops::RangeInclusive;

use crate::formula::{Atom, Encoder, Family, Model, Variables};
use crate::{Reduction, Rules, Stop, Value, Violation, require};

/// The subsets of `0..size`, optionally under a cardinality constraint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subsets {
    /// The number of elements.
    pub size: usize,
    /// Whether to list in reflected Gray order, rather than by counting in binary.
    pub gray_order: bool,
    /// Whether a listing prints the changes between consecutive subsets instead of their members.
    pub moves: bool,
    /// The minimum number of members.
    pub at_least: Option<usize>,
    /// The maximum number of members.
    pub at_most: Option<usize>,
}

impl Subsets {
    /// The permitted numbers of members.
    pub fn member_counts(&self) -> RangeInclusive<usize> {
        self.at_least.unwrap_or(0)..=self.at_most.unwrap_or(self.size).min(self.size)
    }

    /// Returns the atom "`element` is a member" or, if `is_member` is false, its opposite.
    pub fn make_atom(element: usize, is_member: bool) -> Atom {
        Atom::new(if is_member { "member" } else { "outside" }, &[element])
    }
}

impl Rules for Subsets {
    /// The members, in ascending order.
    type Solution = Vec<usize>;

    fn verify(&self, members: &Vec<usize>) -> Result<(), Violation> {
        for pair in members.windows(2) {
            require!(pair[0] < pair[1], "{} is repeated or out of order", pair[1]);
        }
        if let Some(&last) = members.last() {
            require!(
                last < self.size,
                "element {last} is out of range: there are {} elements, numbered from 0",
                self.size
            );
        }
        let (member_count, (minimum, maximum)) = (members.len(), self.member_counts().into_inner());
        require!(member_count >= minimum, "the subset has {member_count} members, but the minimum is {minimum}");
        require!(member_count <= maximum, "the subset has {member_count} members, but the maximum is {maximum}");
        Ok(())
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        format!("{} is {}", atom.indices[0], if is_true == (atom.family == "member") { "in" } else { "out" })
    }
}

/// The direct encoding: one variable for each element, and the cardinality constraints.
pub struct SubsetsEncoding {
    subsets: Subsets,
    variables: Variables,
    member: Family<1>,
}

impl SubsetsEncoding {
    /// Declares the variables `member(element)`.
    pub fn new(subsets: Subsets) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        let member = variables.family("member", [subsets.size])?;
        Ok(Self { subsets, variables, member })
    }
}

impl Reduction for SubsetsEncoding {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let members: Vec<_> = self.member.all().collect();
        match self.subsets.at_most {
            Some(1) if encoder.has_amo_encoding() => encoder.at_most_one(members.iter().copied())?,
            Some(bound) => encoder.at_most(&members, bound as Value)?,
            None => {}
        }
        self.subsets.at_least.map_or(Ok(()), |bound| encoder.at_least(&members, bound as Value))
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        self.member.all().enumerate().filter(|&(_, member)| model.is_true(member)).map(|(element, _)| element).collect()
    }
}
