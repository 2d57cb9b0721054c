//! Reads a word list.

use std::path::Path;

use itertools::Itertools;
use reductio_encodings::problems::boggle::Lexicon;

use super::read::split_fields;
use crate::Stop;
use crate::input::{Input, quote_excerpt};

/// The standard paths of the system's word list.
const SYSTEM_DICTIONARIES: [&str; 2] = ["/usr/share/dict/words", "/usr/dict/words"];
/// The minimum length of a word, in letters, by the rules of the game.
const MIN_WORD_LEN: usize = 3;

/// Reads the file `path`, or the system's word list. Omits the entries that the game does not allow: short words,
/// phrases, words with characters other than letters, and proper nouns.
pub(super) fn read_dictionary(input: &Input, path: Option<&str>) -> Result<Lexicon, Stop> {
    let path = path.or_else(|| SYSTEM_DICTIONARIES.into_iter().find(|path| Path::new(path).is_file()));
    let path = path.ok_or_else(|| {
        Stop::usage(format!("no system word list found at {}", SYSTEM_DICTIONARIES[0])).with_hint("dict", "FILE")
    })?;
    let file = input.new_companion(path);
    let text = file.open()?.read_to_end()?;
    let mut words = parse_words(&text, &file)?;
    words.retain(|word| word.len() >= MIN_WORD_LEN);
    let is_lowercase = |word: &&str| !word.bytes().any(|letter| letter.is_ascii_uppercase());
    // A capital letter marks a proper noun only in a list that is mostly lowercase.
    if 2 * words.iter().copied().filter(is_lowercase).count() > words.len() {
        words.retain(is_lowercase);
    }
    let lexicon = Lexicon::new(words);
    if lexicon.is_empty() {
        return Err(file.error(format!("the file contains no word of {MIN_WORD_LEN} or more letters from A to Z")));
    }
    Ok(lexicon)
}

/// Yields the fields of `line`, except numbers such as a rank or a frequency.
fn split_words(line: &str) -> impl Iterator<Item = &str> {
    split_fields(line).filter(|field| !field.starts_with(|c: char| c.is_ascii_digit()))
}

/// Returns the words of `text`, which has one word per line or all words on one line.
fn parse_words<'t>(text: &'t str, file: &Input) -> Result<Vec<&'t str>, Stop> {
    if text.lines().next().is_some_and(|line| line.trim().parse::<usize>().is_ok()) && text.contains('/') {
        return Err(
            file.error_at(1, "Hunspell dictionaries are not supported: expand the affixes to one word per line")
        );
    }
    let (mut words, mut multiword_lines) = (Vec::new(), Vec::new());
    for (line_number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.starts_with('#')) {
        match split_words(line).at_most_one() {
            Ok(word) => words.extend(word),
            Err(_) => multiword_lines.push((line_number, line)),
        }
    }
    match multiword_lines[..] {
        [(_, line)] if words.is_empty() => Ok(split_words(line).collect()),
        // So many lines are not occasional phrases. They are either rows of words or words with definitions.
        [(line_number, line), ..] if multiword_lines.len() > words.len() => {
            Err(file.error_at(line_number, format!("expected one word per line, found {}", quote_excerpt(line))))
        }
        _ => Ok(words),
    }
}
