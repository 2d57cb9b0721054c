//! Sudoku of any box shape, from 4×4 to 49×49.

mod algorithm_x;
mod backtrack;
mod batch;
mod belief_propagation;
mod bitsliced;
mod board;
mod format;
mod random;
mod read;
mod strategy;

use reductio_encodings::problems::sudoku::{FullEncoding, ReducedEncoding};
pub use reductio_encodings::problems::sudoku::{Layout, Shape, Sudoku, Symbols};

use super::{Inspection, Instances, Listed};
use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::{BatchResult, Reduced};
use crate::{Limits, Problem, Rules, Stop, Task};
use read::Reader;

/// The options of `sudoku`.
#[derive(Clone, Debug, Default)]
pub struct SudokuOptions {
    /// The box shape: by default the one drawn in the file, or else the most nearly square one.
    pub shape: Option<Shape>,
    /// The column of a table that holds the puzzles, by heading or by number from 1.
    pub columns: Option<String>,
}

impl Options for SudokuOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let columns_help = "The column of a table that holds the puzzles, by heading or by number from 1";
        let box_help = "The rows and columns of a box [default: as drawn in the file, or else nearly square and wide]";
        vec![
            OptionSpec::optional("box", "RxC", box_help, &mut self.shape),
            OptionSpec::optional("columns", "PUZZLE", columns_help, &mut self.columns),
        ]
    }
}

impl Listed for Sudoku {
    const NAME: &'static str = "sudoku";
    const ABOUT: &'static str = "Fill a grid so that each row, column and box holds every value once";
    const INPUT: [&'static str; 2] =
        ["FILE", "Grids, or puzzles one a line; or random:SIDE[,given=PERCENT][,count=N][,seed=N]"];
    const EXAMPLE: &'static str = "random:9";
    type Options = SudokuOptions;

    fn read(input: &Input, options: &SudokuOptions) -> Result<Instances<Self>, Stop> {
        if let Some(name) = input.parse_built_in(&[random::NAME]) {
            if options.columns.is_some() {
                return Err(Stop::usage("a generated puzzle has no table columns to select"));
            }
            return random::generate_instances(input, &name, options.shape);
        }
        let mut reader =
            Reader::new(input.open_or_suggest(&[random::NAME])?, options.shape).with_column(options.columns.clone());
        let first = reader.read()?.ok_or_else(|| input.error("there is no puzzle in it"))?;
        Ok(Box::new(std::iter::once(Ok(first)).chain(std::iter::from_fn(move || reader.read().transpose()))))
    }

    fn inspect(&self) -> Inspection {
        let rows: Vec<&[u8]> = self.givens.chunks(self.shape.side()).collect();
        let inspection = Inspection::default().with_field("side", self.shape.side());
        inspection.with_field("box", self.shape.to_string()).with_field("givens", rows)
    }
}

fn given_cells(sudoku: &Sudoku) -> impl Iterator<Item = usize> {
    (0..sudoku.givens.len()).filter(|&cell| sudoku.givens[cell] != 0)
}

impl Problem for Sudoku {
    const ENCODINGS: &'static [&'static str] = &["reduced", "extended", "minimal"];

    fn reduction(&self, encoding: &str) -> Result<Reduced<'_, Vec<u8>>, Stop> {
        Ok(match encoding {
            "minimal" => Box::new(FullEncoding::minimal(self)?),
            "extended" => Box::new(FullEncoding::extended(self)?),
            _ => Box::new(ReducedEncoding::new(self)?),
        })
    }

    fn search_backtrack(&self, context: &SearchContext<Vec<u8>>) -> SearchResult {
        crate::search::backtrack::search_as_engine(backtrack::PartialGrid::new(self), context)
    }

    fn search_native(&self, context: &SearchContext<Vec<u8>>) -> SearchResult {
        strategy::search_native(self, context)
    }

    fn search_batch(puzzles: &[Self], task: Task, limits: &Limits) -> Vec<Option<BatchResult<Vec<u8>>>> {
        batch::search_batch(fearless_simd::Level::new(), puzzles, task, limits)
    }

    fn search_auto(&self, context: &SearchContext<Vec<u8>>) -> SearchResult {
        context.run_as_engine(EngineId::NATIVE, |context| strategy::search_auto(self, context))
    }

    fn find_trivial_conflict(&self, _limits: &Limits) -> Option<String> {
        self.find_conflict(&self.givens)
    }

    fn group_count(&self) -> usize {
        given_cells(self).count()
    }

    fn restrict_to_groups(&self, groups: &[usize]) -> Option<Self> {
        let (cells, mut givens): (Vec<usize>, _) = (given_cells(self).collect(), vec![0; self.givens.len()]);
        groups.iter().for_each(|&group| givens[cells[group]] = self.givens[cells[group]]);
        Some(Self { givens, ..self.clone() })
    }

    fn format_group_name(&self, group: usize) -> String {
        let cell = given_cells(self).nth(group).expect("each group is a given");
        self.describe_atom(self.make_atom(cell, self.givens[cell]), true)
    }
}
