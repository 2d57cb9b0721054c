//! Which symbols a grid uses, and the value of each.

use itertools::Itertools;
use reductio_encodings::problems::sudoku::Symbols;

use super::line::Cell;

const DIGITS_THEN_LETTERS: &[u8; 36] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The smallest side at which `X` is one of the first letters, and so no blank.
const FIRST_SIDE_WITH_X: usize = 24;

/// Infers the symbols from a whole grid's cells.
pub(super) fn infer_symbols(cells: &[Cell], side: usize) -> Symbols {
    let mut letters =
        cells.iter().filter_map(|cell| if let Cell::Letter(letter) = cell { Some(*letter) } else { None }).peekable();
    let is_lower_case = letters.peek().is_some_and(u8::is_ascii_lowercase);
    let mut letters = letters.map(|letter| letter.to_ascii_uppercase()).sorted().dedup().collect_vec();
    let has_blanks = cells.iter().any(|cell| matches!(cell, Cell::Blank(_)));
    let has_numbers = cells.iter().any(|cell| matches!(cell, Cell::Number(1..)));
    let has_long_numbers = cells.iter().any(|cell| matches!(cell, Cell::Number(10..)));

    let mut characters = if letters.is_empty()
        || has_long_numbers
        || has_numbers && (side < 10 || letters == b"X" && side < FIRST_SIDE_WITH_X)
    {
        return Symbols::NumbersFrom(u8::from(!(has_blanks && is_zero_based(cells, side, Cell::Number(side as u8)))));
    } else if has_numbers {
        let last = DIGITS_THEN_LETTERS
            .get(side)
            .map_or(0, |&last| if is_lower_case { last.to_ascii_lowercase() } else { last });
        let starts_at_zero = side == DIGITS_THEN_LETTERS.len() || is_zero_based(cells, side, Cell::Letter(last));
        DIGITS_THEN_LETTERS.iter().copied().skip(usize::from(!starts_at_zero)).take(side).collect_vec()
    } else {
        // A word puzzle may use any letters. Those that are not given are the first unused ones.
        let unused = (b'A'..=b'Z').filter(|letter| !letters.contains(letter)).collect_vec();
        letters.extend(unused);
        letters.into_iter().take(side).sorted().collect_vec()
    };
    if is_lower_case {
        characters.make_ascii_lowercase();
    }
    Symbols::Characters(characters.into())
}

/// Whether 0 is a symbol: the `last` symbol of a count from 1 is missing, and 0 is not used like a blank.
fn is_zero_based(cells: &[Cell], side: usize, last: Cell) -> bool {
    let zeros = cells.iter().filter(|&&cell| cell == Cell::Number(0)).count();
    let is_unique_in_rows =
        || cells.chunks(side).all(|row| row.iter().filter(|&&cell| cell == Cell::Number(0)).count() < 2);
    (1..=side).contains(&zeros) && !cells.contains(&last) && (side > 9 || is_unique_in_rows())
}

/// The value of `cell`, or 0 for a blank.
pub(super) fn get_value(cell: Cell, symbols: &Symbols, side: usize) -> Result<u8, String> {
    let index = match (cell, symbols) {
        (Cell::Blank(_), _) => return Ok(0),
        (Cell::Number(number), Symbols::NumbersFrom(first)) => number.checked_sub(*first).map(usize::from),
        (Cell::Number(digit @ 0..10), Symbols::Characters(all)) => all.iter().position(|&known| known == b'0' + digit),
        (Cell::Letter(letter), Symbols::Characters(all)) => {
            all.iter().position(|known| known.eq_ignore_ascii_case(&letter))
        }
        _ => None,
    };
    let text = match (index.filter(|&index| index < side), cell) {
        (Some(index), _) => return Ok(index as u8 + 1),
        (None, Cell::Blank(_) | Cell::Number(0)) => return Ok(0),
        (None, Cell::Letter(b'x' | b'X')) if matches!(symbols, Symbols::NumbersFrom(_)) => return Ok(0),
        (None, Cell::Number(number)) => number.to_string(),
        (None, Cell::Letter(letter)) => char::from(letter).to_string(),
    };
    Err(format!(
        "{text} is none of the symbols {} to {} of a {side}×{side} grid",
        symbols.format_value(1),
        symbols.format_value(side as u8)
    ))
}
