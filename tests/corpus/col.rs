//! Chromatic numbers of the DIMACS graphs, and least gold on real maps.

use crate::command::{run, run_json};
use crate::{get_corpus_path, list_entries};

/// Graphs whose proof takes seconds or more. Their bounds must enclose the published value.
const HARD: [&str; 5] = ["DSJC125.5", "DSJC125.9", "queen9_9", "queen11_11", "1-Insertions_4"];

#[test]
fn chromatic_numbers_match_the_manifest() {
    for entry in list_entries("col/") {
        let chromatic: u64 = entry.answer["chromatic"].parse().unwrap();
        let is_hard = HARD.iter().any(|name| entry.name.contains(name));
        let limit = if is_hard { "--timeout 1" } else { "" };
        let record = run(&format!("solve color {} {limit} --json", entry.path)).parse_records().remove(0);
        let [bound, objective] = ["bound", "objective"].map(|field| record[field].as_u64().unwrap());
        assert!((bound..=objective).contains(&chromatic), "{}: {bound} to {objective}", entry.name);
        assert!(is_hard || record["status"] == "optimal", "{}", entry.name);
    }
}

fn read_map(file: &str) -> String {
    shlex::try_quote(&get_corpus_path(&format!("maps/{file}"))).unwrap().into_owned()
}

#[test]
fn the_states_need_two_gold() {
    for file in ["contiguous-usa.dat", "us_states.json"] {
        assert_eq!(run_json(&format!("solve gold {}", read_map(file)))["objective"], 2, "{file}");
    }
}

#[test]
fn the_census_table_has_five_counties_that_all_touch() {
    let record = run_json(&format!("solve gold {}", read_map("county_adjacency.txt")));
    assert_eq!(record["status"], "unsat");
    for county in ["Martin", "Okeechobee", "Glades", "Hendry", "Palm Beach"] {
        assert!(record["reason"].as_str().unwrap().contains(county), "{record}");
    }
}

#[test]
fn the_county_map_gets_a_coloring_and_a_bound() {
    let counties = read_map("geojson-counties-fips.json");
    let solved = run(&format!("solve gold {counties} --timeout 5 --json")).assert_exit_code(3);
    let record = solved.parse_records().remove(0);
    assert!((1..=record["objective"].as_u64().unwrap()).contains(&record["bound"].as_u64().unwrap()));
    crate::command::run_with_stdin(&format!("check gold {counties} --solution -"), &solved.stdout).assert_exit_code(0);
}
