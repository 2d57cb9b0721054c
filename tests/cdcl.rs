//! The engine `cdcl`, LRAT proofs and unsatisfiable subsets, through the command.

mod command;

use command::{TestDirectory, run, run_json, run_json_with_stdin};
use serde_json::json;

fn count_conflicts(options: &str) -> u64 {
    let record = run_json(&format!("solve cnf pigeons:6 --engine cdcl {options}"));
    assert_eq!((&record["status"], &record["engine"]), (&json!("unsat"), &json!("cdcl")), "{options}");
    record["stats"]["conflicts"].as_u64().unwrap()
}

#[test]
fn each_switch_changes_the_search() {
    let default_count = count_conflicts("");
    assert_eq!(count_conflicts("--learning on --restarts on --phase-saving on --branching vsids"), default_count);
    for options in ["--restarts off", "--phase-saving off", "--inprocessing off", "--branching first"] {
        assert_ne!(count_conflicts(options), default_count, "{options}");
    }
    assert!(count_conflicts("--learning off") > default_count);
    assert_eq!(run_json("solve cnf pigeons:6 --engine cdcl --restarts off")["stats"]["restarts"], 0);
}

#[test]
fn fixed_decisions_come_before_the_heuristic() {
    for engine in ["dpll", "cdcl"] {
        let line = format!("solve cnf - --engine {engine} --decisions=-2,3,2,-1,99");
        assert_eq!(run_json_with_stdin(&line, "p cnf 4 2\n1 2 4 0\n3 4 0\n")["solution"], json!([-1, -2, 3, 4]));
    }
    run("solve queens 4 --engine cdcl --decisions 1,0").assert_error(2, "nonzero DIMACS literals");
}

#[test]
fn an_option_without_effect_is_reported() {
    let output = run("solve queens 4 --engine dpll --phase-saving off").assert_exit_code(0);
    assert!(output.stderr.contains("--phase-saving has no effect on the engine dpll"), "{}", output.stderr);
    assert_eq!(run("solve queens 4 --engine cdcl --phase-saving off").stderr, "");
    run("solve queens 4 --engine dpll --branching vsids").assert_error(2, "--engine cdcl");
}

#[test]
fn the_extension_selects_lrat() {
    let directory = TestDirectory::new();
    directory.write("f.cnf", "p cnf 2 3\n1 0\n-1 2 0\n-2 -1 0\n");
    directory.run("sat f.cnf --proof f.lrat").assert_exit_code(20);
    assert_eq!(directory.read("f.lrat"), "4 2 0 1 2 0\n5 0 1 4 3 0\n");
    directory.run("solve queens 3 --engine cdcl --proof q.lrat").assert_exit_code(0);
    assert_eq!(directory.read("q.lrat").lines().last().unwrap().split(' ').nth(1), Some("0"));
    directory.run("solve queens 4 --proof none.lrat").assert_exit_code(0);
    assert_eq!(directory.list_files(), ["f.cnf", "f.lrat", "q.lrat"]);
}

#[test]
fn core_lists_and_writes_the_clauses_of_a_mus() {
    let directory = TestDirectory::new();
    directory.write("f.cnf", "p cnf 3 5\n1 2 0\n3 0\n-1 0\n2 3 0\n-2 0\n");
    let records = directory.run("solve cnf f.cnf --core core.cnf --json").assert_exit_code(0).parse_records();
    assert_eq!((&records[0]["core"], &records[0]["minimal"]), (&json!([1, 3, 5]), &json!(true)));
    assert_eq!(directory.read("core.cnf"), "p cnf 3 3\n1 2 0\n-1 0\n-2 0\n");
    directory.run("solve queens 3 --core q.cnf").assert_error(2, "requires the problem cnf");
}

#[test]
fn a_timeout_gives_a_core_that_is_marked_as_not_minimal() {
    // Look-ahead refutes it in milliseconds. A MUS takes hundreds of ever harder refutations.
    let record = run_json("solve cnf ksat:450,ratio=10 --explain --timeout 2");
    assert_eq!((&record["status"], &record["minimal"]), (&json!("unsat"), &json!(false)));
    assert!(record["core"].as_array().unwrap().len() > 300);
    assert!(record["seconds"]["total"].as_f64().unwrap() > 1.9);
}
