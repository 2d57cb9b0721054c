//! Closed-form conditions that exclude a tour on boards of any size.
//!
//! A few small boards, such as 3×6 and 4×4, satisfy them all and still have no tour. The search refutes those.

use super::Knight;

/// The reason why no tour exists, if one of the conditions fails.
pub(super) fn find_obstruction(knight: &Knight) -> Option<&'static str> {
    let (row_count, column_count) = knight.size();
    let start = knight.start().map(|square| knight.get_coordinates(square));
    let is_odd = row_count * column_count % 2 == 1;
    // On a board of width 4, every move from one of the two outer lines ends on an inner line.
    let is_four_wide = row_count == 4 || column_count == 4;
    let is_inner = |side: usize, line: usize| side == 4 && (1..=2).contains(&line);
    Some(match row_count.min(column_count) {
        _ if row_count * column_count == 1 => {
            return knight.is_closed().then_some("on one square, no move can close a tour");
        }
        1 => "a knight cannot move on a board one square wide",
        2 => "on a board two squares wide every move goes two squares along it, so half the squares are unreachable",
        3 if row_count == column_count => "the center square has no moves",
        _ if is_odd && knight.is_closed() => {
            "every move changes color, so a closed tour needs an even number of squares"
        }
        _ if is_odd && start.is_some_and(|(row, column)| (row + column) % 2 == 1) => {
            "every move changes color, so on an odd number of squares a tour starts on the color of the corners"
        }
        _ if is_four_wide && knight.is_closed() => {
            "on a board four squares wide a closed tour would alternate between the outer and the inner lines, \
             and so reach outer squares of one color only"
        }
        _ if start.is_some_and(|(row, column)| is_inner(row_count, row) || is_inner(column_count, column)) => {
            "on a board four squares wide a tour from an inner line would alternate between the inner and the outer \
             lines, and so reach outer squares of one color only"
        }
        _ => return None,
    })
}
