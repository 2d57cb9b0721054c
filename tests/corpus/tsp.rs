use crate::command::{run, run_json};
use crate::list_entries;

/// Files up to this size must be solved; larger ones get a timeout of one second.
const SOLVED_CITIES: u64 = 200;

#[test]
fn tsplib_optima_are_proved_or_enclosed() {
    for entry in list_entries("tsp/") {
        let [optimum, cities] = ["optimum", "vertices"].map(|key| entry.answer[key].parse::<u64>().unwrap());
        let record = if cities <= SOLVED_CITIES {
            run_json(&format!("solve tsp {}", entry.path))
        } else {
            run(&format!("solve tsp {} --timeout 1 --json", entry.path)).parse_records().remove(0)
        };
        let (bound, length) = (record["bound"].as_u64().unwrap_or(0), record["objective"].as_u64().unwrap());
        assert!((bound..=length).contains(&optimum), "{}: {bound} to {length}", entry.name);
        assert_eq!(record["status"] == "optimal", bound == length, "{}", entry.name);
        assert_eq!(record["solution"].as_array().unwrap().len() as u64, cities);
    }
}
