//! An exam timetable: nobody sits two exams at once, the hall is never overfull, and the session ends early.

use reductio::model::{Activity, all_different, cumulative, maximum};
use reductio::{ConstraintModel, Error, Settings};

/// Each exam with its number of candidates.
const EXAMS: [(&str, i64); 6] =
    [("algebra", 70), ("biology", 40), ("chemistry", 50), ("drama", 20), ("economics", 60), ("french", 30)];
/// The exams of each group of students.
const GROUPS: [&[usize]; 4] = [&[0, 1, 2], &[0, 4], &[3, 4, 5], &[1, 5]];
const SEAT_COUNT: i64 = 90;

fn main() -> Result<(), Error> {
    let mut model = ConstraintModel::new();
    let slots = EXAMS.map(|(name, _)| model.new_int(name, 1, 6));
    for group in GROUPS {
        model.add(all_different(group.iter().map(|&exam| slots[exam])))?;
    }
    let sittings = slots.iter().zip(EXAMS).map(|(slot, (_, size))| Activity::new(slot, 1).with_demand(size));
    model.add_named("the hall has enough seats", cumulative(sittings, SEAT_COUNT))?;
    model.add_named("algebra precedes economics", slots[0].less_than(slots[4]))?;
    model.minimize(maximum(slots))?;

    let result = reductio::solve(&model, &Settings::default())?;
    assert_eq!(result.objective, Some(4));
    for (slot, (name, _)) in slots.into_iter().zip(EXAMS) {
        println!("{name:10} slot {}", result[slot]);
    }
    Ok(())
}
