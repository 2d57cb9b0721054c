//! A board's words as a list, as a score and as a picture.

use std::collections::BTreeSet;

use itertools::Itertools;
use reductio_encodings::problems::boggle::{GAP, QU, to_letters};
use serde_json::Value as Json;

use super::{Boggle, WordPaths};
use crate::formula::Atom;
use crate::input::quote_excerpt;
use crate::report::SolutionFormat;
use crate::report::figure::{Color, Figure};
use crate::report::solution_format::{from_json, parse_numbers, push_numbers};
use crate::{Engine, Settings};

/// The words of the text are wrapped at this column.
const TEXT_WIDTH: usize = 80;
/// The prefix of the last line of the text.
const SCORE_PREFIX: &str = "score: ";

impl Boggle {
    fn shows_paths(&self) -> bool {
        self.presentation.show_paths || self.is_single_word
    }
}

fn to_coordinates(board: &Boggle, cell: u16) -> [usize; 2] {
    [usize::from(cell) / board.column_count, usize::from(cell) % board.column_count]
}

/// Formats a word, with its path if paths are shown.
fn format_entry(board: &Boggle, (word, path): (u32, &[u16])) -> String {
    let coordinates = path
        .iter()
        .filter(|_| board.shows_paths())
        .map(|&cell| format!("({})", to_coordinates(board, cell).iter().format(",")));
    std::iter::once(board.lexicon.format_word(word)).chain(coordinates).join(" ")
}

/// Finds all words. A claimed solution has no paths and may omit a word, so it is compared with this result.
fn find_all_words(board: &Boggle) -> Result<WordPaths, String> {
    let outcome = crate::solve(board, &Settings::from(Engine::Native)).map_err(|error| error.to_string())?;
    Ok(outcome.solution.unwrap_or_default())
}

fn parse_words<'w>(board: &Boggle, words: impl Iterator<Item = &'w str>) -> Result<WordPaths, String> {
    let (solution, mut claimed) = (find_all_words(board)?, BTreeSet::new());
    for text in words {
        let word =
            board.lexicon.find_word(text).ok_or_else(|| format!("{} is not in the dictionary", quote_excerpt(text)))?;
        if solution.words.binary_search(&word).is_err() {
            return Err(format!("{} has no path on the board", quote_excerpt(text)));
        } else if !claimed.insert(word) {
            return Err(format!("{} is listed twice", quote_excerpt(text)));
        }
    }
    match solution.words.iter().find(|word| !claimed.contains(word)) {
        Some(&missing) => Err(format!("{:?} is on the board, but is missing", board.lexicon.format_word(missing))),
        None => Ok(solution),
    }
}

/// Parses the coordinates that follow the single word.
fn parse_path(board: &Boggle, coordinates: &str) -> Result<WordPaths, String> {
    let cell = |pair: &[usize]| match *pair {
        [row, column] if row < board.row_count() && column < board.column_count => {
            Ok((row * board.column_count + column) as u16)
        }
        _ => Err("the path leaves the board".to_owned()),
    };
    Ok(WordPaths::from_word(0, parse_numbers(coordinates)?.chunks(2).map(cell).collect::<Result<_, _>>()?))
}

impl SolutionFormat for Boggle {
    fn to_json(&self, solution: &WordPaths) -> Json {
        solution.words.iter().map(|&word| self.lexicon.format_word(word)).collect()
    }

    fn parse_json(&self, json: &Json) -> Result<WordPaths, String> {
        parse_words(self, from_json::<Vec<String>>(json)?.iter().map(String::as_str))
    }

    /// One word, or else the board and its score, as lists of boards are published.
    fn write_line(&self, solution: &WordPaths, text: &mut String) {
        if !solution.is_complete {
            return text.extend(solution.iter_paths(&self.lexicon).map(|word_path| format_entry(self, word_path)));
        }
        let is_shape_implicit = self.column_count.checked_sub(self.row_count()).is_some_and(|excess| excess <= 1);
        for (row, cubes) in self.cubes.chunks(self.column_count).enumerate() {
            text.extend((row > 0 && !is_shape_implicit).then_some('/'));
            text.extend(cubes.iter().map(|&cube| if cube == GAP { '.' } else { char::from((b'a' + cube) & 0x7f) }));
        }
        text.push_str(": ");
        push_numbers(text, [self.compute_score(solution)]);
    }

    fn write_text(&self, solution: &WordPaths, text: &mut String) {
        let mut lines: Vec<String> = Vec::new();
        for entry in solution.iter_paths(&self.lexicon).map(|word_path| format_entry(self, word_path)) {
            match lines.last_mut().filter(|line| !self.shows_paths() && line.len() + entry.len() < TEXT_WIDTH) {
                Some(line) => line.extend([" ", &entry]),
                None => lines.push(entry),
            }
        }
        let words = solution.words.len();
        lines.push(format!(
            "{SCORE_PREFIX}{} from {words} word{}",
            self.compute_score(solution),
            if words == 1 { "" } else { "s" }
        ));
        text.push_str(&lines.join("\n"));
    }

    fn parse_text(&self, text: &str) -> Result<WordPaths, String> {
        let (scores, lines): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| line.contains(": "));
        let words = lines.iter().flat_map(|line| line.split([' ', '\t', ',', '(', ')']));
        let words = words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()));
        let solution = match (lines.first().and_then(|line| line.split_once('(')), &scores[..]) {
            (Some((_, coordinates)), _) if self.is_single_word => {
                parse_words(self, words).and(parse_path(self, coordinates))?
            }
            (None, [score]) if lines.is_empty() && !score.starts_with(SCORE_PREFIX) => find_all_words(self)?,
            _ => parse_words(self, words)?,
        };
        let score = self.compute_score(&solution).to_string();
        match scores.iter().filter_map(|line| line.split_whitespace().nth(1)).find(|claimed| *claimed != score) {
            Some(claimed) => Err(format!("the score is {score}, not {}", quote_excerpt(claimed))),
            None => Ok(solution),
        }
    }

    fn is_single_line(&self) -> bool {
        self.presentation.is_one_line && !self.shows_paths()
    }

    fn extra_fields(&self, solution: &WordPaths) -> Vec<(&'static str, Json)> {
        let path = |(word, path): (u32, &[u16])| {
            (self.lexicon.format_word(word), path.iter().map(|&cell| to_coordinates(self, cell)).collect::<Json>())
        };
        let paths = self.shows_paths().then(|| ("paths", solution.iter_paths(&self.lexicon).map(path).collect()));
        [("score", self.compute_score(solution).into())].into_iter().chain(paths).collect()
    }

    /// The path of the longest word.
    fn to_atoms(&self, solution: &WordPaths) -> Vec<Atom> {
        let path =
            solution.iter_paths(&self.lexicon).map(|(_, path)| path).max_by_key(|path| path.len()).unwrap_or_default();
        let atom = |(position, &cell)| {
            Atom::new("at", &[position, to_coordinates(self, cell)[0], to_coordinates(self, cell)[1]])
        };
        path.iter().enumerate().map(atom).collect()
    }

    fn draw_atoms(&self, atoms: &[Atom]) -> Option<Figure> {
        let mut figure = Figure::new_grid(self.row_count(), self.column_count, [self.row_count(), self.column_count]);
        let path = atoms.iter().map(|atom| atom.indices).sorted().collect_vec();
        for &[position, row, column] in &path {
            figure.fill_cell(
                row,
                column,
                if position == 0 { Color::GREEN } else { Color::GOLD }.mix_with(Color::WHITE, 0.6),
            );
        }
        let centers = path.iter().map(|&[_, row, column]| Figure::cell_center(row, column));
        figure.add_line(centers.collect(), 0.1, Color::BLUE.mix_with(Color::WHITE, 0.5));
        for (cell, &cube) in self.cubes.iter().enumerate() {
            let (row, column) = (cell / self.column_count, cell % self.column_count);
            match cube {
                GAP => figure.fill_cell(row, column, Color::GRAY),
                QU => figure.label_cell(row, column, "Qu", Color::NEAR_BLACK),
                _ => figure.label_cell(row, column, char::from(b'A' + cube), Color::NEAR_BLACK),
            };
        }
        let spelled = path.iter().map(|&[_, row, column]| self.cubes[row * self.column_count + column]).collect_vec();
        figure.set_caption(to_letters(&spelled).collect::<String>().to_uppercase());
        Some(figure)
    }
}
