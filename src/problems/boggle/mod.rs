//! Boggle.

mod backtrack;
mod branchless;
mod dictionary;
mod format;
mod read;

use std::cell::RefCell;
use std::sync::Arc;

use reductio_encodings::problems::boggle::{self, BoggleEncoding, Cube, to_letters};
pub use reductio_encodings::problems::boggle::{Lexicon, WordPaths};

use self::backtrack::{FoundWords, PathBacktracker};
use self::branchless::BranchlessSearch;
pub use self::read::BoardFormat;
use super::{Inspection, Instances, Listed, Presented};
use crate::input::options::{OptionSpec, Options};
use crate::input::{Input, InputSummary, quote_excerpt};
use crate::job::EngineId;
use crate::limits::lock;
use crate::portfolio::{SearchContext, SearchResult, SearchStatus, return_if_decided, return_unless_exhausted};
use crate::search::Reduced;
use crate::{Problem, Stop, Task};

/// A board and a dictionary, with the output options.
pub type Boggle = Presented<boggle::Boggle, OutputOptions>;

impl Boggle {
    /// Asks which words of `lexicon` are on the board whose rows of `column_count` cubes are `cubes`.
    pub fn new(cubes: Vec<Cube>, column_count: usize, lexicon: Arc<Lexicon>) -> Self {
        boggle::Boggle::new(cubes, column_count, lexicon).into()
    }
}

/// How a solution is printed.
#[derive(Clone, Copy, Debug, Default)]
pub struct OutputOptions {
    /// Whether each word is printed with its path. A single word always is.
    show_paths: bool,
    /// Whether the board was written on one line, as its result then is.
    is_one_line: bool,
}

/// The options of `boggle`.
#[derive(Clone, Debug, Default)]
pub struct BoggleOptions {
    /// The path of the dictionary, or `None` for the system's word list.
    pub dict: Option<String>,
    /// The only word to search for.
    pub word: Option<String>,
    /// Whether to print the path of each word.
    pub paths: bool,
    /// The format of the file, or `None` to detect it.
    pub board_format: Option<BoardFormat>,
}

impl Options for BoggleOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let dict_help = "The dictionary, one word per line [default: the system's word list]";
        let format_help = "The format of the file [default: detected]";
        vec![
            OptionSpec::optional("dict", "FILE", dict_help, &mut self.dict),
            OptionSpec::optional("word", "WORD", "Search for this word only, without a dictionary", &mut self.word),
            OptionSpec::flag("paths", "Show the path of each word", &mut self.paths),
            OptionSpec::choice("board_format", "FORMAT", format_help, BoardFormat::CHOICES, &mut self.board_format),
        ]
    }
}

impl Listed for Boggle {
    const NAME: &'static str = "boggle";
    const ABOUT: &'static str = "Find the words on a Boggle board";
    const INPUT: [&'static str; 2] = ["FILE", "Boards as grids or one per line, or random:RxC[,boards=N][,seed=S]"];
    const EXAMPLE: &'static str = "random:5x5 --word tea";
    type Options = BoggleOptions;

    fn read(input: &Input, options: &BoggleOptions) -> Result<Instances<Self>, Stop> {
        let boards = read::Boards::open(input, options.board_format)?;
        let lexicon = match &options.word {
            None => dictionary::read_dictionary(input, options.dict.as_deref())?,
            Some(word) => Some(Lexicon::new([word.trim()])).filter(|lexicon| !lexicon.is_empty()).ok_or_else(|| {
                let word = quote_excerpt(word);
                Stop::usage(format!("invalid word {word}: expected the letters A to Z, with a U after each Q"))
            })?,
        };
        if let Some(format) = boards.format() {
            input.record_summary(InputSummary::new(format.name()).with_size("dictionary_words", lexicon.len()));
        }
        let (lexicon, is_single_word, show_paths) = (Arc::new(lexicon), options.word.is_some(), options.paths);
        Ok(Box::new(boards.map(move |board| {
            let read::Board { cubes, column_count, is_one_line } = board?;
            let instance = boggle::Boggle { cubes, column_count, lexicon: lexicon.clone(), is_single_word };
            Ok(Self { instance, presentation: OutputOptions { show_paths, is_one_line } }.into())
        })))
    }

    fn inspect(&self) -> Inspection {
        let format_row = |row: &[Cube]| row.chunks(1).map(|cube| to_letters(cube).collect()).collect();
        let rows: Vec<Vec<String>> = self.cubes.chunks(self.column_count).map(format_row).collect();
        Inspection::default()
            .with_field("rows", rows)
            .with_field("word", self.is_single_word.then(|| self.lexicon.format_word(0)))
            .with_field("dictionary_words", (!self.is_single_word).then(|| self.lexicon.len()))
    }
}

impl Problem for Boggle {
    fn reduction(&self, _: &str) -> Result<Reduced<'_, WordPaths>, Stop> {
        Ok(Box::new(BoggleEncoding::new(self)?))
    }

    fn search_backtrack(&self, context: &SearchContext<WordPaths>) -> SearchResult {
        context.run_as_engine(EngineId::BACKTRACK, |context| search_depth_first(self, context))
    }

    fn search_native(&self, context: &SearchContext<WordPaths>) -> SearchResult {
        thread_local!(static SEARCH: RefCell<BranchlessSearch> = BranchlessSearch::new(fearless_simd::Level::new()).into());
        if !self.is_single_word
            && self.cubes.len() <= context.threshold(branchless::MAX_CELLS)
            && let Some(solution) = SEARCH.with_borrow_mut(|search| search.find_words(self))
        {
            return context.run_unpartitioned(|context| report_words(self, &solution, context));
        }
        search_depth_first(self, context)
    }

    fn search_auto(&self, context: &SearchContext<WordPaths>) -> SearchResult {
        match self.is_single_word {
            true => self.search_backtrack(context),
            false => context.run_as_engine(EngineId::NATIVE, |context| self.search_native(context)),
        }
    }
}

/// Runs the depth-first search as the calling engine.
fn search_depth_first(board: &Boggle, context: &SearchContext<WordPaths>) -> SearchResult {
    let adjacency = backtrack::build_adjacency(board);
    if board.is_single_word {
        return crate::search::backtrack::search_tree(PathBacktracker::new(board, &adjacency, None), context);
    }
    context.run_unpartitioned(|context| {
        let (found_words, mut solution) =
            (FoundWords::default(), WordPaths { is_complete: true, ..WordPaths::default() });
        return_unless_exhausted!(crate::search::backtrack::search_tree(
            PathBacktracker::new(board, &adjacency, Some(&found_words)),
            context
        ));
        for (&word, path) in lock(&found_words).iter() {
            solution.words.push(word);
            solution.cells.extend(path);
        }
        report_words(board, &solution, context)
    })
}

/// Reports all words of the board: as one solution for the task `solve`, and otherwise as one solution each.
fn report_words(board: &Boggle, solution: &WordPaths, context: &SearchContext<WordPaths>) -> SearchResult {
    if context.task == Task::Solve {
        return context.report_solution(solution);
    }
    for (word, path) in solution.iter_paths(&board.lexicon) {
        return_if_decided!(context.report_solution(&WordPaths::from_word(word, path.into())));
    }
    Ok(SearchStatus::Exhausted)
}
