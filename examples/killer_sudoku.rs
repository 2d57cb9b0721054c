//! A killer sudoku: the digits of each cage differ and sum to its total. It has no givens, and one solution.

use reductio::model::{all_different, sum};
use reductio::{ConstraintModel, Error, Settings};

/// The cage of each cell, row by row.
const CAGES: &str = "AAABBCDDE FFGGBCDHE IJGKKLLHE IIMNLLOHP QMMNNROSP QTUNVRWSX YTUUVRWWX YTZaabbcX YYZZadccX";
/// The totals of the cages A to Z, and then from a.
const TOTALS: &[i64] =
    &[19, 11, 16, 11, 13, 11, 18, 14, 19, 1, 5, 26, 18, 21, 6, 10, 6, 9, 14, 14, 21, 8, 10, 22, 22, 9, 13, 9, 21, 8];

fn main() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let cells = model.new_ints("cell", 81, 1, 9);
    for unit in 0..9 {
        model.add(all_different((0..9).map(|column| cells[9 * unit + column])))?;
        model.add(all_different((0..9).map(|row| cells[9 * row + unit])))?;
        model.add(all_different((0..9).map(|k| cells[9 * (unit / 3 * 3 + k / 3) + unit % 3 * 3 + k % 3])))?;
    }
    for (name, total) in ('A'..='Z').chain('a'..='z').zip(TOTALS) {
        let labels = CAGES.chars().filter(|&label| label != ' ');
        let cage: Vec<_> =
            cells.iter().zip(labels).filter(|&(_, label)| label == name).map(|(&cell, _)| cell).collect();
        model.add_named(&format!("cage {name}"), all_different(&cage) & sum(&cage).equals(total))?;
    }

    assert_eq!(reductio::count(&model, Some(2), &Settings::default())?.count, Some(1u32.into()));
    let result = reductio::solve(&model, &Settings::default())?;
    for row in cells.chunks(9) {
        println!("{}", row.iter().map(|&cell| result[cell].to_string()).collect::<Vec<_>>().join(" "));
    }
    Ok(())
}
