//! Classifies one line of a sudoku file, and splits it into cells.

use std::borrow::Cow;

use itertools::Itertools;
use reductio_encodings::problems::sudoku::{SIDES, Shape};

use crate::input::quote_excerpt;

/// The characters that stand for a blank. A zero may too; the whole grid decides that.
const BLANKS: [char; 6] = ['.', '_', '-', '*', '?', '·'];

/// The characters that end a field, which may be empty.
const DELIMITERS: [char; 5] = [',', ';', '\t', '|', '│'];

/// A cell's token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cell {
    /// One of [`BLANKS`], or a space for an empty field.
    Blank(char),
    Number(u8),
    /// An ASCII letter.
    Letter(u8),
}

impl Cell {
    /// An empty field.
    pub(super) const EMPTY: Self = Self::Blank(' ');
}

/// A line that may be a row of a grid, or a whole puzzle.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub cells: Vec<Cell>,
    /// The separator of the cells, if there is one.
    pub separator: Option<char>,
    /// The number of cells in each group, where the cells come in equal groups.
    pub group_size: Option<usize>,
    /// Whether bars separate the groups.
    pub has_bars: bool,
    /// Whether the letters could also be the words of a title.
    pub may_be_title: bool,
}

impl Row {
    /// The blank of a row that has nothing else and could also be a rule or a spreadsheet's empty row.
    pub(super) fn filler_cell(&self) -> Option<Cell> {
        self.cells
            .iter()
            .copied()
            .all_equal_value()
            .ok()
            .filter(|cell| matches!(cell, Cell::Blank(blank) if *blank != '.'))
    }
}

/// The kinds of line.
pub(super) enum Line {
    /// A comment, a rule or white space.
    Ignored,
    Title(String),
    /// A number on its own.
    Number(usize),
    Row(Row),
    /// Several fields that are unsolved puzzles.
    SeveralPuzzles,
}

fn is_cell_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || BLANKS.contains(&character)
}

fn is_bar(character: char) -> bool {
    matches!(character, '|' | '!' | '│' | '┃' | '║')
}

/// Whether rules are drawn with `character`.
fn is_rule_character(character: char) -> bool {
    matches!(character, '-' | '=' | '+' | '_' | '~' | '─'..='╿')
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || is_bar(character) || ",;:/\"'[](){}".contains(character)
}

fn split_words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// The side of the grid that has `cells` cells.
pub(super) fn get_side(cells: usize) -> Option<usize> {
    Some(cells.isqrt()).filter(|side| side * side == cells && SIDES.contains(side))
}

/// The shape that a title such as `Clue 30, 3x4` names.
pub(super) fn find_shape(title: &str) -> Option<Shape> {
    split_words(title).find_map(|word| word.parse().ok())
}

/// Classifies a line. `side` is the number of cells that a row should have, if that is known.
pub(super) fn classify_line(text: &str, side: Option<usize>) -> Result<Line, String> {
    let text = text.split('#').next().unwrap_or_default();
    if let Some(row) = parse_aligned_row(text, side) {
        return Ok(Line::Row(row));
    }
    let text = text.trim_matches([' ', '\r']);
    // Data frames write whole numbers as `7.0` once a column has a gap.
    let has_floats = text.contains([',', ';', '\t']) && split_words(text).all(|word| word.ends_with(".0"));
    let text = &*if has_floats { Cow::Owned(text.replace(".0", "")) } else { Cow::Borrowed(text) };
    let count = |is: fn(char) -> bool| text.chars().filter(|&character| is(character)).count();
    let is_mixed = !text.chars().filter(|&character| !is_separator(character)).all_equal();
    if count(char::is_alphanumeric) == 0 && is_mixed && text.contains(is_rule_character) {
        return Ok(Line::Ignored);
    }

    if let Some(word) = find_puzzle_word(text)? {
        let PuzzleWord::Unique(puzzle) = word else { return Ok(Line::SeveralPuzzles) };
        let cells = puzzle.chars().map(parse_character).try_collect()?;
        return Ok(Line::Row(Row { cells, separator: None, group_size: None, has_bars: false, may_be_title: false }));
    }

    // Prose has words, is a third letters or more, and has few dots and nothing as long as a puzzle.
    let letters = count(char::is_alphabetic);
    let has_pair = |is: fn(char, char) -> bool| text.chars().tuple_windows().any(|(first, second)| is(first, second));
    let may_be_title = has_pair(|first, second| first.is_alphabetic() && second.is_alphabetic())
        && 3 * letters >= count(is_cell_character)
        && 4 * count(|character| character == '.') <= letters
        && split_words(text).all(|word| word.len() <= *SIDES.end() || !word.chars().all(is_cell_character));
    let is_capitalized = has_pair(|first, second| first.is_uppercase() && second.is_lowercase() && second != 'x');
    let title = Line::Title(text.trim_matches(is_separator).replace(char::is_control, " "));
    if may_be_title && is_capitalized || text.len() == "2x3".len() && find_shape(text).is_some() {
        return Ok(title);
    }
    if let Ok(Ok(number)) = split_words(text).exactly_one().map(str::parse)
        && split_words(text).all(|word| word.len() < *SIDES.start())
        && !text.contains(DELIMITERS)
    {
        return Ok(Line::Number(number));
    }
    match parse_row(text, side) {
        Ok(row) if row.cells.is_empty() => Ok(Line::Ignored),
        Ok(row) => Ok(Line::Row(Row { may_be_title, ..row })),
        Err(_) if may_be_title => Ok(title),
        Err(_) if count(char::is_alphanumeric) + count(|character| character == '.') == 0 => Ok(Line::Ignored),
        Err(cause) => Err(cause),
    }
}

/// Parses a table cell that holds a whole puzzle.
pub(super) fn parse_puzzle(text: &str) -> Result<Row, String> {
    match classify_line(&text.replace('\n', " "), None)? {
        Line::Row(row) if get_side(row.cells.len()).is_some() && !row.may_be_title => Ok(row),
        _ => Err(format!("expected a puzzle, found {}", quote_excerpt(text))),
    }
}

enum PuzzleWord<'a> {
    Unique(&'a str),
    Ambiguous,
}

/// The puzzle among the words of a line. The other words are notes, such as a rating or the solution.
fn find_puzzle_word(text: &str) -> Result<Option<PuzzleWord<'_>>, String> {
    let is_puzzle = |&(index, word): &(usize, &str)| {
        get_side(word.len()).is_some()
            && (index == 0 || word.len() > *SIDES.end())
            && word.chars().all(is_cell_character)
    };
    let mut candidates =
        split_words(text).enumerate().filter(is_puzzle).map(|(_, word)| word).max_set_by_key(|word| word.len());
    let Some(&first) = candidates.first() else { return Ok(None) };
    if split_words(text).filter(|word| word.len() == first.len()).count() == first.len() {
        // The words are the rows of one puzzle.
        return Ok(None);
    }
    // A solution has no blank, and no more zeros than a zero-based grid has rows.
    candidates.retain(|word| {
        word.contains(BLANKS)
            || word.contains('x')
            || word.matches('0').count() > if word.len() > 81 { word.len().isqrt() } else { 0 }
    });
    match candidates[..] {
        [] => Ok(Some(PuzzleWord::Unique(first))),
        [puzzle] if is_candidate_grid(puzzle) => {
            Err("unsupported format: pencil marks, with one character for each candidate".to_owned())
        }
        [puzzle] => Ok(Some(PuzzleWord::Unique(puzzle))),
        _ => Ok(Some(PuzzleWord::Ambiguous)),
    }
}

/// Whether `word` lists n candidates for each of n² cells. For n = 9 it has the length of a 27×27 puzzle.
fn is_candidate_grid(word: &str) -> bool {
    let is_in_position =
        |(byte, digit): (u8, u8)| byte == digit || !matches!(byte, b'1'..=b'9') && !byte.is_ascii_alphabetic();
    [4, 9].into_iter().any(|side: u8| {
        word.len() == usize::from(side).pow(3)
            && word.bytes().zip((b'1'..=b'0' + side).cycle()).all(is_in_position)
            && word
                .as_bytes()
                .chunks(side.into())
                .all(|candidates| candidates.iter().any(|byte| matches!(byte, b'1'..=b'9')))
    })
}

/// Parses a row whose blanks are spaces, between bars that separate boxes of equal width: `| 9     |   4 7 |       |`.
fn parse_aligned_row(text: &str, side: Option<usize>) -> Option<Row> {
    if !text.contains(is_bar) || !text.chars().all(|c| c == ' ' || c.is_ascii_alphanumeric() || is_bar(c)) {
        return None;
    }
    let mut boxes = text.split(is_bar).map(str::to_owned).collect_vec();
    let width = boxes.get(1).filter(|_| boxes.len() > 2)?.len();
    if boxes[0].trim().is_empty() && boxes[0].len() + 1 < width {
        // The outer bars are the grid's border.
        boxes.remove(0);
        boxes.pop_if(|last| last.trim().is_empty())?;
    } else {
        let last = boxes.pop()?;
        boxes[0] = format!("{:>width$}", boxes[0].trim_start());
        boxes.push(format!("{:width$}", last.trim_end()));
    }
    // The cells are either packed, in a 9×9 grid, or each between two spaces.
    let is_packed = width == 3 && boxes.len() == 3;
    let is_padded = |text: &String| width % 2 == 1 && text.bytes().step_by(2).all(|byte| byte == b' ');
    let group_size = if is_packed { width } else { width / 2 };
    if !boxes.iter().all(|text| text.len() == width && (is_packed || is_padded(text)))
        || group_size < 2
        || group_size.abs_diff(boxes.len()) > 1
        || side.is_some_and(|side| side != group_size * boxes.len())
    {
        return None;
    }
    let characters =
        boxes.iter().flat_map(|text| text.chars().skip(usize::from(!is_packed)).step_by(2 - usize::from(is_packed)));
    let cells: Vec<_> = characters
        .map(|c| if c == ' ' { Some(Cell::EMPTY) } else { parse_character(c).ok() })
        .collect::<Option<_>>()?;
    let separator = (!is_packed).then_some(' ');
    cells.contains(&Cell::EMPTY).then_some(Row {
        cells,
        separator,
        group_size: Some(group_size),
        has_bars: true,
        may_be_title: false,
    })
}

/// Splits a line into cells: its characters, its fields or its words.
fn parse_row(text: &str, side: Option<usize>) -> Result<Row, String> {
    let lengths = || split_words(text).map(|word| word.chars().count());
    let fields = split_fields(text, side);
    let position_count = fields.as_ref().map_or_else(|| lengths().count(), |(_, fields)| fields.len());
    // A word is a group of cells if it is too long for a number. Two digits need a row of ten positions.
    let is_packed = lengths().any(|length| length > if position_count < 10 { 1 } else { 2 })
        && (fields.is_none() || lengths().all_equal());
    let size = |part: &str| {
        if is_packed { part.chars().filter(|&c| !is_separator(c)).count() } else { split_words(part).count() }
    };
    let has_bars = text.contains(is_bar);
    let parts = text.split(if has_bars { is_bar } else { is_separator }).map(size).filter(|&size| size > 0);
    let group_size = parts.clone().all_equal_value().ok().filter(|&size| size > 1 && parts.count() > 1);

    let (cells, separator, group_size) = match fields {
        _ if is_packed => {
            (split_words(text).flat_map(str::chars).map(parse_character).try_collect()?, None, group_size)
        }
        Some((delimiter, fields)) => (fields.into_iter().map(parse_word).try_collect()?, Some(delimiter), None),
        None => (split_words(text).map(parse_word).try_collect()?, Some(' '), group_size),
    };
    Ok(Row { cells, separator, group_size, has_bars, may_be_title: false })
}

/// The delimiter and the fields of a line that has one cell, or none, between every two delimiters.
fn split_fields(text: &str, side: Option<usize>) -> Option<(char, Vec<&str>)> {
    let delimiter = DELIMITERS.into_iter().find(|&delimiter| text.contains(delimiter))?;
    let mut fields: Vec<&str> = text
        .split(delimiter)
        .map(|field| split_words(field).at_most_one().ok().map(Option::unwrap_or_default))
        .collect::<Option<_>>()?;
    let has_explicit_blank = fields.iter().any(|field| *field == "0" || field.starts_with(BLANKS));
    if Some(fields.len()) == side && !(has_explicit_blank && fields.contains(&"")) {
        return Some((delimiter, fields));
    }
    if has_explicit_blank || text.ends_with("],") {
        fields.retain(|field| !field.is_empty());
    } else if let ["", inner @ .., ""] = &fields[..]
        && is_bar(delimiter)
        && side.map_or_else(|| text.contains(' ') || !inner.contains(&""), |side| inner.len() == side)
    {
        // The outer bars are the grid's border.
        fields = inner.to_vec();
    } else if let Some(side) = side
        && fields.iter().skip(side).all(|field| field.is_empty())
    {
        fields.truncate(side);
    }
    (fields.len() >= *SIDES.start()).then_some((delimiter, fields))
}

fn parse_character(character: char) -> Result<Cell, String> {
    match character {
        '0'..='9' => Ok(Cell::Number(character as u8 - b'0')),
        'a'..='z' | 'A'..='Z' => Ok(Cell::Letter(character as u8)),
        _ if BLANKS.contains(&character) => Ok(Cell::Blank(character)),
        _ => Err(format!("{character:?} is no digit, letter or blank")),
    }
}

fn parse_word(word: &str) -> Result<Cell, String> {
    match word.chars().dedup().at_most_one() {
        Ok(None) => Ok(Cell::EMPTY),
        Ok(Some(character)) if word.chars().count() == 1 || BLANKS.contains(&character) => parse_character(character),
        _ if word.bytes().all(|byte| byte.is_ascii_digit()) => {
            word.parse().map(Cell::Number).map_err(|_| format!("{} is too large", quote_excerpt(word)))
        }
        _ => Err(format!("{} is no number, letter or blank", quote_excerpt(word))),
    }
}
