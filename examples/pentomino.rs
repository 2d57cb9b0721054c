//! Tiles a rectangle with the twelve pentominoes, as an exact cover: one Boolean for each placement of a piece.

use std::collections::BTreeSet;

use reductio::model::exactly_one;
use reductio::{ConstraintModel, Error, Settings};

const HEIGHT: usize = 6;
const WIDTH: usize = 10;
/// The rows of each piece, which is drawn with its own letter.
const PIECES: &str =
    ".FF/FF./.F. IIIII LLLL/L NN/.NNN PPP/PP TTT/.T/.T U.U/UUU V/V/VVV W/WW/.WW .X/XXX/.X YYYY/.Y ZZ/.Z/.ZZ";

/// The cell indices of each rotation, reflection and translation of `piece` that fits the board.
fn list_placements(piece: &str) -> BTreeSet<BTreeSet<usize>> {
    let rows = (0..).zip(piece.split('/'));
    let squares = rows.flat_map(|(y, row)| (0..).zip(row.chars()).filter(|&(_, c)| c != '.').map(move |(x, _)| (x, y)));
    let mut placements = BTreeSet::new();
    for (origin, symmetry) in (0..(WIDTH + 4) * (HEIGHT + 4)).flat_map(|origin| (0..8).map(move |k| (origin, k))) {
        let cells = squares.clone().map(|(x, y): (usize, usize)| {
            let (x, y) = (if symmetry & 1 == 0 { x } else { 4 - x }, if symmetry & 2 == 0 { y } else { 4 - y });
            let (x, y) = if symmetry & 4 == 0 { (x, y) } else { (y, x) };
            let (x, y) = ((x + origin % (WIDTH + 4)).checked_sub(4)?, (y + origin / (WIDTH + 4)).checked_sub(4)?);
            (x < WIDTH && y < HEIGHT).then_some(y * WIDTH + x)
        });
        placements.extend(cells.collect::<Option<BTreeSet<usize>>>());
    }
    placements
}

fn main() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let mut covers = vec![Vec::new(); HEIGHT * WIDTH];
    for piece in PIECES.split(' ') {
        let (name, placements) = (&piece.trim_start_matches('.')[..1], list_placements(piece));
        let are_used = model.new_bools(name, placements.len());
        model.add(exactly_one(&are_used))?;
        for (cells, is_used) in placements.into_iter().zip(are_used) {
            cells.into_iter().for_each(|cell| covers[cell].push((is_used, name)));
        }
    }
    for cover in &covers {
        model.add(exactly_one(cover.iter().map(|&(is_used, _)| is_used)))?;
    }

    let result = reductio::solve(&model, &Settings::default())?;
    for row in covers.chunks(WIDTH) {
        let used = row.iter().flatten().filter(|&&(is_used, _)| result[is_used]);
        println!("{}", used.map(|&(_, name)| name).collect::<String>());
    }
    Ok(())
}
