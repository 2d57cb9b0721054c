use crate::command::{run, run_json};
use crate::{get_corpus_path, list_entries};

/// No result contradicts the manifest. A Flinders graph may be `unknown`, because the timeout is short.
#[test]
fn hamilton_cycles_match_the_manifest() {
    for entry in list_entries("hcp/") {
        let expected = if entry.answer["hamiltonian_cycle"] == "yes" { "sat" } else { "unsat" };
        let may_time_out = entry.name.starts_with("hcp/fhcp/");
        let timeout_option = if may_time_out { "--timeout 0.5" } else { "" };
        let output = run(&format!("solve hamilton {} --cycle --json {timeout_option}", entry.path));
        assert!(!output.parse_records().is_empty(), "{output:?}");
        for record in output.parse_records().iter().filter(|record| !(may_time_out && record["status"] == "unknown")) {
            assert_eq!(record["status"], expected, "{}", entry.name);
            if let Some(cycle) = record["solution"].as_array() {
                assert_eq!(cycle.len().to_string(), entry.answer["vertices"], "{}", entry.name);
            }
        }
    }
}

#[test]
fn flinders_graphs_of_several_families_are_solved() {
    for number in [10, 50, 130, 170, 180, 210, 240, 250] {
        let file = get_corpus_path(&format!("hcp/fhcp/graph{number}.col"));
        assert_eq!(run_json(&format!("solve hamilton {} --cycle", shlex::try_quote(&file).unwrap()))["status"], "sat");
    }
}
