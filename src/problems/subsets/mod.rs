//! Subsets, in binary and in reflected Gray order.

mod orders;

use std::fmt;

use itertools::{EitherOrBoth, Itertools};
use num_bigint::BigUint;
use orders::{PartialSubset, Subset};
pub use reductio_encodings::problems::subsets::Subsets;
use reductio_encodings::problems::subsets::SubsetsEncoding;
use serde_json::Value as Json;

use super::{Inspection, Instances, Listed, wrap_single_instance};
use crate::input::Input;
use crate::input::options::{Choice, OptionSpec, Options};
use crate::portfolio::{SearchContext, SearchResult, SearchStatus};
use crate::report::SolutionFormat;
use crate::report::solution_format::{TransitionFormatter, from_json, parse_numbers, push_small_numbers};
use crate::search::{Reduced, backtrack, stream};
use crate::{Limits, Problem, Stop, Task};

/// Maximum number of elements. The number of subsets still prints instantly.
const MAX_SIZE: usize = 1_000_000;

/// Returns every subset of `0..size` as its members in ascending order. Element 0 changes fastest.
///
/// ```
/// let subsets: Vec<_> = reductio::problems::subsets::subsets(2, true).collect();
/// assert_eq!(subsets, [vec![], vec![0], vec![0, 1], vec![1]]);
/// ```
pub fn subsets(size: usize, gray_order: bool) -> impl Iterator<Item = Vec<usize>> {
    stream::iterate(Some(Subset::new_empty(Subsets { size, gray_order, ..Subsets::default() })))
}

/// Returns the changes that lead from the empty set through every subset of `0..size`, in reflected Gray order.
///
/// ```
/// use reductio::problems::subsets::{Move, moves};
///
/// assert_eq!(moves(2).collect::<Vec<_>>(), [Move::Enter(0), Move::Enter(1), Move::Exit(0)]);
/// ```
pub fn moves(size: usize) -> impl Iterator<Item = Move> {
    subsets(size, true).tuple_windows().filter_map(|(previous, next)| diff_subsets(&previous, &next).next())
}

/// One change to a subset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// The element is inserted.
    Enter(usize),
    /// The element is removed.
    Exit(usize),
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Enter(element) => write!(f, "enter {element}"),
            Self::Exit(element) => write!(f, "exit {element}"),
        }
    }
}

fn diff_subsets<'a>(previous: &'a [usize], next: &'a [usize]) -> impl Iterator<Item = Move> + 'a {
    previous.iter().merge_join_by(next, Ord::cmp).filter_map(|element| match element {
        EitherOrBoth::Left(&removed) => Some(Move::Exit(removed)),
        EitherOrBoth::Right(&inserted) => Some(Move::Enter(inserted)),
        EitherOrBoth::Both(..) => None,
    })
}

/// The options of `subsets`.
#[derive(Clone, Debug, Default)]
pub struct SubsetsOptions {
    /// The enumeration order of `auto`, `native` and `backtrack`: by default binary, or Gray if `moves` is set.
    pub order: Option<Order>,
    /// Whether a listing prints the changes between consecutive subsets instead of their members.
    pub moves: bool,
    /// The minimum number of members.
    pub at_least: Option<usize>,
    /// The maximum number of members.
    pub at_most: Option<usize>,
}

impl Options for SubsetsOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        const ORDERS: &[Choice<Order>] = &[
            ("binary", Order::Binary, "Counting in binary"),
            ("gray", Order::Gray, "The reflected Gray code: one element changes at a time"),
        ];
        let order_help = "The order of a list by auto, native or backtrack [default: binary; gray when listing moves]";
        let moves_help =
            "List the elements that enter and exit between consecutive subsets, starting from the empty set";
        vec![
            OptionSpec::choice("order", "ORDER", order_help, ORDERS, &mut self.order),
            OptionSpec::flag("moves", moves_help, &mut self.moves),
            OptionSpec::optional("at_least", "K", "Only subsets with at least K members", &mut self.at_least),
            OptionSpec::optional("at_most", "K", "Only subsets with at most K members", &mut self.at_most),
        ]
    }
}

/// An order of subsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Counting in binary
    Binary,
    /// The reflected Gray code: one element changes at a time
    Gray,
}

impl Listed for Subsets {
    const NAME: &'static str = "subsets";
    const ABOUT: &'static str = "The subsets of N elements";
    const INPUT: [&'static str; 2] = ["N", "The number of elements"];
    const EXAMPLE: &'static str = "4 --order gray";
    type Options = SubsetsOptions;

    fn read(input: &Input, options: &SubsetsOptions) -> Result<Instances<Self>, Stop> {
        let &SubsetsOptions { order, moves, at_least, at_most } = options;
        let gray_order = order.map_or(moves, |order| order == Order::Gray);
        wrap_single_instance(Self { size: input.number("elements", MAX_SIZE)?, gray_order, moves, at_least, at_most })
    }

    fn inspect(&self) -> Inspection {
        let order = if self.gray_order { "gray" } else { "binary" };
        let inspection = Inspection::default().with_field("size", self.size).with_field("order", order);
        inspection.with_field("at_least", self.at_least).with_field("at_most", self.at_most)
    }
}

impl Problem for Subsets {
    fn reduction(&self, _: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        Ok(Box::new(SubsetsEncoding::new(*self)?))
    }

    fn search_backtrack(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        backtrack::search_as_engine(PartialSubset::new(*self), context)
    }

    fn search_native(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        if self.member_counts() != (0..=self.size) {
            return match context.task {
                Task::Count { .. } => {
                    context.report_count(count_subsets(self, &context.limits)?).map(SearchStatus::or_exhausted)
                }
                _ => backtrack::search_tree(PartialSubset::new(*self), context),
            };
        }
        stream::search_by_generation(
            Some(Subset::new_empty(*self)),
            || BigUint::from(1u32) << self.size,
            PartialSubset::new(*self),
            context,
        )
    }

    fn search_auto(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        self.search_native(context)
    }
}

/// The sum of the binomial coefficients for the permitted numbers of members.
fn count_subsets(subsets: &Subsets, limits: &Limits) -> Result<BigUint, Stop> {
    let (mut total, mut binomial) = (BigUint::ZERO, BigUint::from(1u32));
    for member_count in 0..=*subsets.member_counts().end() {
        limits.check()?;
        if subsets.member_counts().contains(&member_count) {
            total += &binomial;
        }
        binomial = binomial * (subsets.size - member_count) / (member_count + 1);
    }
    Ok(total)
}

impl SolutionFormat for Subsets {
    fn to_json(&self, members: &Vec<usize>) -> Json {
        members.as_slice().into()
    }

    fn parse_json(&self, json: &Json) -> Result<Vec<usize>, String> {
        from_json(json).map(|members: Vec<usize>| members.into_iter().sorted().collect())
    }

    fn write_line(&self, members: &Vec<usize>, text: &mut String) {
        push_small_numbers(text, members);
    }

    fn write_text(&self, members: &Vec<usize>, text: &mut String) {
        text.push_str(&format!("{{{}}}", members.iter().format(", ")));
    }

    fn parse_text(&self, text: &str) -> Result<Vec<usize>, String> {
        parse_numbers(text).map(|members: Vec<usize>| members.into_iter().sorted().collect())
    }

    fn transition_formatter(&self) -> Option<TransitionFormatter<Vec<usize>>> {
        self.moves.then_some(|previous, next| diff_subsets(previous.map_or(&[], Vec::as_slice), next).join(", "))
    }
}
