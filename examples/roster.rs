//! A nurse roster: every shift is staffed, rest rules hold, and the busiest nurse works as few nights as possible.

use reductio::model::{Automaton, global_cardinality, maximum, regular, sum};
use reductio::{ConstraintModel, Error, Settings};

const NURSES: [&str; 5] = ["Ada", "Ben", "Cho", "Dev", "Eva"];
const DAY_COUNT: usize = 14;
const OFF: i64 = 0;
const DAY: i64 = 1;
const NIGHT: i64 = 2;

fn main() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let shifts = NURSES.map(|name| model.new_ints(name, DAY_COUNT, OFF, NIGHT));
    for day in 0..DAY_COUNT {
        model.add(global_cardinality(shifts.iter().map(|row| row[day]), [(DAY, 2), (NIGHT, 1)]))?;
    }
    // The state is the number of consecutive nights: at most two, and then a day off.
    let transitions = vec![(0, OFF, 0), (0, DAY, 0), (0, NIGHT, 1), (1, NIGHT, 2), (1, OFF, 0), (2, OFF, 0)];
    let rest_rule = Automaton { start: 0, transitions, accepting: vec![0, 1, 2] };
    for row in &shifts {
        model.add(regular(row, &rest_rule))?;
        for days in row.windows(5) {
            model.add(sum(days.iter().map(|shift| shift.equals(OFF))).at_least(1))?;
        }
    }
    model.minimize(maximum(shifts.iter().map(|row| sum(row.iter().map(|shift| shift.equals(NIGHT))))))?;

    let result = reductio::solve(&model, &Settings::default())?;
    assert_eq!(result.objective, Some(3));
    for (name, row) in NURSES.iter().zip(&shifts) {
        println!("{name} {}", row.iter().map(|&shift| ['.', 'D', 'N'][result[shift] as usize]).collect::<String>());
    }
    Ok(())
}
