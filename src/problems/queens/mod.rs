//! N queens.

mod backtrack;
mod board;
mod format;
mod native;

pub use reductio_encodings::problems::queens::Queens;
use reductio_encodings::problems::queens::Squares;

use super::{Inspection, Instances, Listed, wrap_single_instance};
use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::Reduced;
use crate::{Limits, Problem, Rules, Stop};

/// Maximum board size.
const MAX_SIZE: usize = 100_000_000;

/// The options of `queens`.
#[derive(Clone, Debug, Default)]
pub struct QueensOptions {
    /// The (row, column) of each pre-placed queen, counted from 0.
    pub place: Vec<(usize, usize)>,
}

impl Options for QueensOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let help = "A queen that is already on the board, counted from 0; may be repeated";
        let add_queen = |text: &str| super::parse_square(text).map(|square| self.place.push(square));
        vec![OptionSpec::new("place", "ROW,COL", help, add_queen).repeated()]
    }
}

impl Listed for Queens {
    const NAME: &'static str = "queens";
    const ABOUT: &'static str = "Place N queens so that none attacks another";
    const INPUT: [&'static str; 2] = ["N", "The side of the board"];
    const EXAMPLE: &'static str = "8 --place 0,3";
    type Options = QueensOptions;

    fn read(input: &Input, options: &QueensOptions) -> Result<Instances<Self>, Stop> {
        let size = input.number("queens", MAX_SIZE)?;
        if let Some((row, column)) = options.place.iter().find(|&&(row, column)| row.max(column) >= size) {
            let cause = format!("the queen at {row},{column} is off the board");
            return Err(input.error(cause).with_hint("place", format!("with a row and a column below {size}")));
        }
        input.limits.check_memory(32 * size as u64, "the board")?;
        wrap_single_instance(Self { size, placed: options.place.clone() })
    }

    fn inspect(&self) -> Inspection {
        Inspection::default().with_field("size", self.size).with_field("placed", &self.placed)
    }
}

impl Problem for Queens {
    fn reduction(&self, _: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        Ok(Box::new(Squares::new(self)?))
    }

    fn search_backtrack(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        crate::search::backtrack::search_as_engine(backtrack::PartialBoard::new(self), context)
    }

    fn search_native(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        native::search_native(self, context)
    }

    fn search_auto(&self, context: &SearchContext<Vec<usize>>) -> SearchResult {
        native::search_auto(self, context)
    }

    fn find_trivial_conflict(&self, _limits: &Limits) -> Option<String> {
        native::ResidualBoard::new(self.size, &self.placed).err()
    }

    fn group_count(&self) -> usize {
        self.placed.len()
    }

    fn restrict_to_groups(&self, groups: &[usize]) -> Option<Self> {
        Some(Self { size: self.size, placed: groups.iter().map(|&group| self.placed[group]).collect() })
    }

    fn format_group_name(&self, group: usize) -> String {
        let (row, column) = self.placed[group];
        self.describe_atom(Self::make_atom(row, column), true)
    }
}
