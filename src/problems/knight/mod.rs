//! Knight's tours, solved by the engines of `hamilton` on the knight graph.

mod format;
mod obstructions;

pub use reductio_encodings::problems::knight::Knight;

use super::hamilton::{self, native};
use super::paths::PathContext;
use super::paths::backtrack::PartialPath;
use super::{Inspection, Instances, Listed, parse_square, wrap_single_instance};
use crate::input::options::{OptionSpec, Options};
use crate::input::{Input, InputSummary};
use crate::portfolio::SearchResult;
use crate::search::{Purpose, Reduced};
use crate::{Limits, Problem, Stop};

/// Maximum number of squares of a board.
const MAX_SQUARES: usize = 100_000_000;
/// Peak memory for each square while the knight graph is built.
const BYTES_PER_SQUARE: u64 = 80;

/// The options of `knight`.
#[derive(Clone, Debug, Default)]

pub struct KnightOptions {
    /// Whether the tour must end one move from its start.
    pub closed: bool,
    /// The row and column of the required first square, from 0.
    pub from: Option<(usize, usize)>,
}

impl Options for KnightOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        vec![
            OptionSpec::flag("closed", "End one knight's move from the start", &mut self.closed),
            OptionSpec::new("from", "ROW,COL", "Start on this square, counted from 0", |text| {
                parse_square(text).map(|square| self.from = Some(square))
            }),
        ]
    }
}

impl Listed for Knight {
    const NAME: &'static str = "knight";
    const ABOUT: &'static str = "Move a knight so that it visits every square once";
    const INPUT: [&'static str; 2] = ["RxC", "The rows and columns of the board; one number for a square board"];
    const EXAMPLE: &'static str = "5x6 --closed";
    type Options = KnightOptions;

    fn read(input: &Input, options: &KnightOptions) -> Result<Instances<Self>, Stop> {
        let text = if input.is_file() { input.open()?.read_to_end()? } else { input.name().to_owned() };
        let (row_count, column_count) = text.split_once(['x', 'X', '×']).unwrap_or((&text, &text));
        let parse_side = |text: &str| text.trim().parse::<u128>().ok().filter(|&side| side > 0);
        let Some((row_count, column_count)) = parse_side(row_count).zip(parse_side(column_count)) else {
            return Err(input.error("expected a board as ROWSxCOLUMNS, each at least 1, such as 8x8"));
        };
        if row_count.saturating_mul(column_count) > MAX_SQUARES as u128 {
            return Err(Stop::limit(format!(
                "a {row_count}x{column_count} board exceeds the limit of {MAX_SQUARES} squares"
            )));
        }
        let (row_count, column_count) = (row_count as usize, column_count as usize);
        if let Some((row, column)) = options.from.filter(|&(row, column)| row >= row_count || column >= column_count) {
            return Err(input
                .error(format!("the start square {row},{column} is off the board"))
                .with_hint("from", format!("0,0 to {},{}", row_count - 1, column_count - 1)));
        }
        let knight = Self::new(
            row_count,
            column_count,
            options.closed,
            options.from.map(|(row, column)| row * column_count + column),
        );
        input.limits.check_memory((row_count * column_count) as u64 * BYTES_PER_SQUARE, "the board")?;
        if input.is_file() {
            input.record_summary(
                InputSummary::new("board").with_size("rows", row_count).with_size("columns", column_count),
            );
        }
        wrap_single_instance(knight)
    }

    fn inspect(&self) -> Inspection {
        Inspection::default()
            .with_field("rows", self.size().0)
            .with_field("columns", self.size().1)
            .with_field("closed", self.is_closed())
            .with_field("from", self.start().map(|square| self.get_coordinates(square)))
    }
}

impl Problem for Knight {
    const ENCODINGS: &'static [&'static str] = hamilton::ENCODINGS;

    fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Vec<usize>>, Stop> {
        hamilton::build_encoding(self.hamilton(), encoding)
    }

    fn default_encoding(&self, purpose: Purpose) -> &'static str {
        hamilton::select_encoding(purpose)
    }

    fn search_backtrack(&self, context: &PathContext) -> SearchResult {
        crate::search::backtrack::search_as_engine(PartialPath::new(self.hamilton()), context)
    }

    fn search_native(&self, context: &PathContext) -> SearchResult {
        match obstructions::find_obstruction(self) {
            Some(reason) => context.report_unsat(reason),
            None => native::run_native(self.hamilton(), &|square| format!("({})", self.format_square(square)), context),
        }
    }

    fn search_auto(&self, context: &PathContext) -> SearchResult {
        match obstructions::find_obstruction(self) {
            Some(reason) => context.report_unsat(reason),
            None => {
                native::run_auto(self, self.hamilton(), &|square| format!("({})", self.format_square(square)), context)
            }
        }
    }

    fn find_trivial_conflict(&self, _: &Limits) -> Option<String> {
        Some(
            obstructions::find_obstruction(self)
                .unwrap_or("the board is too small: an exhaustive search finds no tour")
                .to_owned(),
        )
    }
}
