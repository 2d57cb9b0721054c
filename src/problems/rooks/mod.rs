//! Permutations, as rooks on a board.

mod orders;

use itertools::Itertools;
use num_bigint::BigUint;
use orders::{PartialPermutation, Permutation};
pub use reductio_encodings::problems::rooks::Rooks;
use reductio_encodings::problems::rooks::RooksEncoding;

use super::{Inspection, Instances, Listed, wrap_single_instance};
use crate::formula::Atom;
use crate::input::Input;
use crate::input::options::{Choice, OptionSpec, Options};
use crate::portfolio::{SearchContext, SearchResult};
use crate::report::figure::{Color, Figure};
use crate::report::solution_format::{SolutionFormat, impl_number_row_format};
use crate::search::{Reduced, backtrack, stream};
use crate::{Problem, Stop};

/// Maximum board size. Its factorial still prints instantly.
const MAX_SIZE: usize = 100_000;

/// Returns every permutation of `0..size`, in lexicographic order or in swap order.
///
/// ```
/// use reductio::problems::rooks::{Rooks, permutations};
///
/// let last = permutations(Rooks { size: 3, swap_order: true }).last();
/// assert_eq!(last, Some(vec![2, 0, 1]));
/// ```
pub fn permutations(rooks: Rooks) -> impl Iterator<Item = Vec<usize>> {
    stream::iterate(Some(Permutation::new_identity(rooks)))
}

/// The options of `rooks`.
#[derive(Clone, Debug, Default)]
pub struct RooksOptions {
    /// The enumeration order of `auto`, `native` and `backtrack`, by default lexicographic.
    pub order: Option<Order>,
}

impl Options for RooksOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        const ORDERS: &[Choice<Order>] = &[
            ("lexicographic", Order::Lexicographic, "Lexicographic order"),
            ("swap", Order::Swap, "Swap each later element to the front, recurse, and swap back"),
        ];
        let help = "The order of a list by auto, native or backtrack [default: lexicographic]";
        vec![
            OptionSpec::choice("order", "ORDER", help, ORDERS, &mut self.order)
                .with_choice_aliases(&[("lex", "lexicographic")]),
        ]
    }
}

/// An order of permutations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Lexicographic order
    Lexicographic,
    /// Swap each later element to the front, recurse, and swap back
    Swap,
}

impl Listed for Rooks {
    const NAME: &'static str = "rooks";
    const ABOUT: &'static str = "Place N rooks so that none attacks another: permutations";
    const INPUT: [&'static str; 2] = ["N", "The side of the board"];
    const EXAMPLE: &'static str = "4 --order swap";
    type Options = RooksOptions;

    fn read(input: &Input, options: &RooksOptions) -> Result<Instances<Self>, Stop> {
        wrap_single_instance(Self {
            size: input.number("rooks", MAX_SIZE)?,
            swap_order: options.order == Some(Order::Swap),
        })
    }

    fn inspect(&self) -> Inspection {
        let order = if self.swap_order { "swap" } else { "lexicographic" };
        Inspection::default().with_field("size", self.size).with_field("order", order)
    }
}

impl Problem for Rooks {
    fn reduction(&self, _: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        Ok(Box::new(RooksEncoding::new(*self)?))
    }

    fn search_backtrack(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        backtrack::search_as_engine(PartialPermutation::new(*self), context)
    }

    fn search_native(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        let factorial = || (1..=self.size).map(BigUint::from).tree_reduce(|a, b| a * b).unwrap_or(1u32.into());
        stream::search_by_generation(
            Some(Permutation::new_identity(*self)),
            factorial,
            PartialPermutation::new(*self),
            context,
        )
    }

    fn search_auto(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        self.search_native(context)
    }
}

impl SolutionFormat for Rooks {
    impl_number_row_format!();

    fn to_atoms(&self, columns: &Vec<usize>) -> Vec<Atom> {
        columns.iter().enumerate().map(|(row, &column)| Self::make_atom(row, column)).collect()
    }

    fn draw_atoms(&self, atoms: &[Atom]) -> Option<Figure> {
        let mut board = Figure::new_board(self.size, self.size);
        for atom in atoms {
            board.label_cell(atom.indices[0], atom.indices[1], '♜', Color::NEAR_BLACK);
        }
        Some(board)
    }
}
