//! Reads and generates boards.

use std::collections::VecDeque;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;
use reductio_encodings::problems::boggle::{Boggle, Cube, GAP, QU};

use crate::Stop;
use crate::input::options::Choice;
use crate::input::{BuiltIn, Input, Source, quote_excerpt};

const FAMILIES: &[&str] = &["random"];
/// A random cube is drawn uniformly from this multiset, which follows English letter frequencies.
const LETTER_DISTRIBUTION: &[u8] =
    b"aaaaaaaabbcccddddeeeeeeeeeeeeffgghhhhiiiiiiijkllllmmmnnnnnnnoooooooppqrrrrrrsssssssttttttttuuuvwwxyyz";
/// The minimum number of cubes of a one-line board without a slash or colon, for format detection.
const MIN_ONE_LINE_CELLS: usize = 9;

/// Yields the non-empty fields of `line`.
pub(super) fn split_fields(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split([' ', '\t', ',', ';', '|', '"', '\u{a0}']).filter(|field| !field.is_empty())
}

/// The layout of a file of boards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoardFormat {
    /// One row per line.
    Grid,
    /// One board per line.
    List,
}

impl BoardFormat {
    pub(super) const CHOICES: &[Choice<Self>] =
        &[(Self::Grid.name(), Self::Grid, "One row per line"), (Self::List.name(), Self::List, "One board per line")];

    pub(super) const fn name(self) -> &'static str {
        match self {
            Self::Grid => "grid",
            Self::List => "list",
        }
    }
}

/// The cubes of a board, row by row.
pub(super) struct Board {
    pub cubes: Vec<Cube>,
    pub column_count: usize,
    pub is_one_line: bool,
}

/// The boards of an input.
pub(super) enum Boards {
    File(BoardReader),
    Random { row_count: usize, column_count: usize, remaining_count: u64, rng: Pcg64Mcg },
}

impl Boards {
    pub(super) fn open(input: &Input, format: Option<BoardFormat>) -> Result<Self, Stop> {
        match input.parse_built_in(FAMILIES) {
            Some(family) => Self::new_random(&family, input),
            None => BoardReader::open(input, format).map(Self::File),
        }
    }

    /// The format of the file, or `None` for generated boards.
    pub(super) fn format(&self) -> Option<BoardFormat> {
        match self {
            Self::File(reader) => Some(reader.format),
            Self::Random { .. } => None,
        }
    }

    fn new_random(family: &BuiltIn, input: &Input) -> Result<Self, Stop> {
        family.check_parameters(&["boards", "seed"])?;
        let size = if family.has_argument() {
            parse_size(&family.parse_argument::<String>("random:4x4")?)
        } else {
            Some((4, 4))
        };
        let (row_count, column_count) = size.ok_or_else(|| input.error("expected a name such as random:4x4"))?;
        check_cell_count(row_count.saturating_mul(column_count))?;
        let remaining_count = family.parse_parameter("boards", std::num::NonZeroU64::MIN)?.get();
        Ok(Self::Random { row_count, column_count, remaining_count, rng: family.new_rng()? })
    }
}

impl Iterator for Boards {
    type Item = Result<Board, Stop>;

    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::File(file) => file.read_board().transpose(),
            Self::Random { row_count, column_count, remaining_count, rng } => {
                *remaining_count = remaining_count.checked_sub(1)?;
                let cubes = (0..*row_count * *column_count)
                    .filter_map(|_| LETTER_DISTRIBUTION.choose(rng))
                    .map(|letter| letter - b'a');
                Some(Ok(Board { cubes: cubes.collect(), column_count: *column_count, is_one_line: false }))
            }
        }
    }
}

fn check_cell_count(cell_count: usize) -> Result<(), Stop> {
    let max_cells = Boggle::MAX_CELLS;
    if cell_count > max_cells {
        Err(Stop::limit(format!("a board of {cell_count} cells exceeds the limit of {max_cells}")))
    } else {
        Ok(())
    }
}

/// Parses `4 4` or `4x4`.
fn parse_size(line: &str) -> Option<(usize, usize)> {
    let numbers = split_fields(line).flat_map(|field| field.split(['x', 'X'])).filter(|number| !number.is_empty());
    let (row_count, column_count) =
        numbers.map(|number| number.parse().ok().filter(|&number| number > 0)).collect_tuple()?;
    row_count.zip(column_count)
}

fn is_blank(line: &str) -> bool {
    line.starts_with('#') || split_fields(line).next().is_none()
}

/// A reader of a file of boards.
pub(super) struct BoardReader {
    source: Source,
    format: BoardFormat,
    /// The lines that format detection has read ahead, with their numbers.
    lookahead: VecDeque<(u64, String)>,
    /// The current line and its number.
    line: String,
    line_number: u64,
}

impl BoardReader {
    fn open(input: &Input, format: Option<BoardFormat>) -> Result<Self, Stop> {
        let mut source = input.open_or_suggest(FAMILIES)?;
        let first_line = loop {
            match source.next_line()? {
                None => return Err(input.error("the file contains no board")),
                Some(line) if is_blank(line) => {}
                Some(line) => break line.to_owned(),
            }
        };
        let mut lookahead = VecDeque::from([(source.line_number(), first_line)]);
        let format = format.map_or_else(|| detect_format(&mut source, &mut lookahead), Ok)?;
        Ok(Self { source, format, lookahead, line: String::new(), line_number: 0 })
    }

    /// Moves to the next line. Returns false at the end of the file.
    fn advance(&mut self) -> Result<bool, Stop> {
        if let Some(buffered) = self.lookahead.pop_front() {
            (self.line_number, self.line) = buffered;
            return Ok(true);
        }
        let Some(line) = self.source.next_line()? else { return Ok(false) };
        line.clone_into(&mut self.line);
        self.line_number = self.source.line_number();
        Ok(true)
    }

    fn locate_error(&self, cause: String) -> Stop {
        self.source.error_at(self.line_number, cause)
    }

    fn read_board(&mut self) -> Result<Option<Board>, Stop> {
        if self.format == BoardFormat::Grid {
            return self.read_grid();
        }
        while self.advance()? {
            if !is_blank(&self.line) {
                return parse_one_line_board(&self.line).map(Some).map_err(|cause| self.locate_error(cause));
            }
        }
        Ok(None)
    }

    fn read_grid(&mut self) -> Result<Option<Board>, Stop> {
        let (mut cubes, mut declared_size, mut row_count) = (Vec::new(), None, 0);
        while self.advance()? {
            let line = &self.line;
            if is_blank(line) {
                if row_count > 0 && declared_size.is_none() && !line.starts_with('#') {
                    break;
                }
                continue;
            }
            if let Some(size) = parse_size(line).filter(|_| row_count == 0 && declared_size.is_none()) {
                check_cell_count(size.0.saturating_mul(size.1))?;
                declared_size = Some(size);
                continue;
            }
            let column_count = declared_size.map(|size| size.1).or(cubes.len().checked_div(row_count));
            cubes.extend(parse_row(line, column_count).map_err(|cause| self.locate_error(cause))?);
            check_cell_count(cubes.len())?;
            row_count += 1;
            if declared_size.is_some_and(|size| size.0 == row_count) {
                break;
            }
        }
        if let Some((expected, _)) = declared_size.filter(|size| size.0 != row_count) {
            return Err(self.locate_error(format!("the board ends after {row_count} of its {expected} rows")));
        }
        Ok(cubes.len().checked_div(row_count).map(|column_count| Board { cubes, column_count, is_one_line: false }))
    }
}

/// Detects the format from the first line, which is in `lookahead`, and appends any further lines that it reads.
/// Fails if the first paragraph is both a list of boards and one square grid.
fn detect_format(source: &mut Source, lookahead: &mut VecDeque<(u64, String)>) -> Result<BoardFormat, Stop> {
    let (first_line_number, first_line) = &lookahead[0];
    let first_line_number = *first_line_number;
    let side = match parse_one_line_board(first_line) {
        Ok(_) if first_line.contains(['/', ':']) => return Ok(BoardFormat::List),
        Ok(board) if board.cubes.len() >= MIN_ONE_LINE_CELLS => board.cubes.len(),
        _ => return Ok(BoardFormat::Grid),
    };
    while lookahead.len() <= side.min(Boggle::MAX_CELLS.isqrt())
        && let Some(line) = source.next_line()?.map(str::to_owned)
    {
        if !line.starts_with('#') {
            lookahead.push_back((source.line_number(), line));
        }
    }
    let rows = lookahead.iter().map(|(_, line)| line).take_while(|line| !is_blank(line)).collect_vec();
    if rows.len() == side
        && side * side <= Boggle::MAX_CELLS
        && rows.iter().all(|row| parse_row(row, Some(side)).is_ok())
    {
        let cause = format!("ambiguous format: either a list of {side} boards or one {side}×{side} grid");
        return Err(source.error_at(first_line_number, cause).with_hint("board_format", "list or grid"));
    }
    Ok(BoardFormat::List)
}

/// Parses a one-line board. A comment may follow after a colon, a space or a field separator.
fn parse_one_line_board(line: &str) -> Result<Board, String> {
    let line = line.trim_matches([' ', '\t', '"']);
    let letters = &line[..line.bytes().position(|byte| b": \t,;\"".contains(&byte)).unwrap_or(line.len())];
    let next_field = split_fields(&line[letters.len()..]).next().map(|field| field.trim_end_matches(':'));
    let is_row = |field: &str| field.len() == letters.len() && parse_cubes(field, |_| true).is_ok();
    if next_field.is_some_and(is_row) {
        return Err("the second field is ambiguous: separate rows with slashes, or start a comment with a colon".into());
    }
    if letters.contains('/') {
        let mut rows = letters.split('/');
        let mut cubes = parse_row(rows.next().unwrap_or_default(), None)?;
        let column_count = cubes.len();
        rows.try_for_each(|next| parse_row(next, Some(column_count)).map(|next| cubes.extend(next)))?;
        let is_in_range = (1..=Boggle::MAX_CELLS).contains(&cubes.len());
        return is_in_range
            .then_some(Board { cubes, column_count, is_one_line: true })
            .ok_or_else(|| format!("a board has from 1 to {} cells", Boggle::MAX_CELLS));
    }
    // A square, or a board one cell wider than it is high.
    let column_count = |cell_count: usize| {
        [cell_count.isqrt(), cell_count.isqrt() + 1]
            .into_iter()
            .find(|&column_count| column_count * cell_count.isqrt() == cell_count)
    };
    let cubes = parse_cubes(letters, |cell_count| column_count(cell_count).is_some())?;
    match column_count(cubes.len()).filter(|_| (4..=Boggle::MAX_CELLS).contains(&cubes.len())) {
        Some(column_count) => Ok(Board { cubes, column_count, is_one_line: true }),
        None => Err(format!(
            "{} cubes do not form a square board: separate its rows with slashes, as in abc/def",
            cubes.len()
        )),
    }
}

/// Parses a row, with or without separators between its cubes.
fn parse_row(line: &str, column_count: Option<usize>) -> Result<Vec<Cube>, String> {
    let cubes = match split_fields(line).exactly_one() {
        Ok(letters) => {
            parse_cubes(letters, |cell_count| column_count.is_none_or(|column_count| column_count == cell_count))?
        }
        Err(faces) => {
            let cube = |face| {
                parse_cubes(face, |cell_count| cell_count == 1)?
                    .into_iter()
                    .exactly_one()
                    .map_err(|_| format!("{} is not one cube", quote_excerpt(face)))
            };
            faces.map(cube).collect::<Result<_, _>>()?
        }
    };
    match column_count.filter(|&column_count| column_count != cubes.len()) {
        Some(column_count) => Err(format!("expected {column_count} cubes in the row, found {}", cubes.len())),
        None => Ok(cubes),
    }
}

/// Parses cubes without separators. A U after a Q is a cube of its own if the resulting length satisfies
/// `is_valid_len`, unless the two are written `Qu`.
fn parse_cubes(letters: &str, is_valid_len: impl Fn(usize) -> bool) -> Result<Vec<Cube>, String> {
    if let Some(character) = letters.chars().find(|&character| !character.is_ascii_alphabetic() && character != '.') {
        return Err(format!("invalid character {character:?}: expected a letter from A to Z, or a period for a gap"));
    }
    let cube = |letter: u8| if letter == b'.' { GAP } else { letter.to_ascii_lowercase() - b'a' };
    let mut cubes: Vec<Cube> = letters.bytes().map(cube).collect();
    if cubes.contains(&QU) && (letters.contains("Qu") || !is_valid_len(cubes.len())) {
        let mut previous = GAP;
        let only_marked = letters.contains("Qu");
        let mut letters = letters.bytes();
        cubes.retain(|&cube| {
            let is_u = letters.next().is_some_and(|letter| letter == b'u' || (letter == b'U' && !only_marked));
            !(std::mem::replace(&mut previous, cube) == QU && is_u)
        });
    }
    Ok(cubes)
}
