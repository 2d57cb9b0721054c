//! Paths, walks and the longest path from the command line.

mod command;

use command::{TestDirectory, run, run_json, run_json_with_stdin, run_with_stdin};
use itertools::Itertools;
use serde_json::json;

#[test]
fn corner_to_corner_paths_match_oeis_a007764() {
    let counts: [u128; 11] = [
        1,
        2,
        12,
        184,
        8512,
        1262816,
        575780564,
        789360053252,
        3266598486981642,
        41044208702632496804,
        1568758030464750013214100,
    ];
    for (side, count) in (1..).zip(counts) {
        let result = run_json(&format!("count paths grid:{side}x{side} --from 1 --to {}", side * side));
        assert_eq!((&result["status"], &result["count"]), (&json!("complete"), &json!(count.to_string())));
    }
}

#[test]
fn walks_match_oeis_a001411() {
    let counts = (0..).zip([1, 4, 12, 36, 100, 284, 780, 2172, 5916, 16268, 44100]).chain([(20, 897697164)]);
    for (steps, count) in counts {
        assert_eq!(run_json(&format!("count walks {steps}"))["count"], count.to_string());
    }
}

#[test]
fn free_endpoints_count_both_directions_and_single_vertices() {
    assert_eq!(run_json("count paths complete:3")["count"], "15");
    assert_eq!(run("list paths path:2").assert_exit_code(0).stdout, "1\n1 2\n2\n2 1\n");
}

#[test]
fn wide_dag_is_solved_by_dynamic_programming() {
    let arcs = (0..200).array_combinations().map(|[tail, head]| format!("v{tail} v{head}\n")).join("");
    let count = num_bigint::BigUint::from(2u32).pow(198).to_string();
    assert_eq!(run_json_with_stdin("count paths - --directed --from v0 --to v199", &arcs)["count"], count);
    assert_eq!(run_json_with_stdin("solve longest-path - --directed", &arcs)["objective"], 199);
}

#[test]
fn list_has_polynomial_delay_in_a_large_graph() {
    assert_eq!(
        run("list paths grid:60x60 --from 1 --to 61 --limit 50").assert_exit_code(0).stdout.lines().unique().count(),
        50
    );
}

#[test]
fn unsat_result_names_the_unreachable_endpoint() {
    let result = run_json_with_stdin("solve paths - --directed --from b --to a", "a b\nb c\n");
    assert_eq!((&result["status"], &result["reason"]), (&json!("unsat"), &json!("a cannot be reached from b")));
    run("solve paths usa --from ca").assert_error(1, "CA");
}

const ROADS: &str = "from,to,km\nA,B,1.5\nB,C,2.25\nA,C,3\nC,D,-1\nB,D,0.1\n";

#[test]
fn weights_are_exact_decimals() {
    let result = run_json_with_stdin("solve longest-path - --from A --to D", ROADS);
    assert_eq!(
        (result["objective"].to_string(), &result["solution"]),
        ("5.35".to_owned(), &json!(["A", "C", "B", "D"]))
    );
    assert_eq!(run_json_with_stdin("solve longest-path - --from A --to D --at-least 5.35", ROADS)["status"], "sat");
    assert_eq!(run_json_with_stdin("solve longest-path - --from A --to D --at-least 5.351", ROADS)["status"], "unsat");
    run_with_stdin("solve longest-path -", "from,to,km\nA,B,1e30\n").assert_error(1, "digits");
}

#[test]
fn longest_paths_in_grids_respect_parity() {
    for (arguments, edges) in
        [("grid:30x30 --from 1 --to 900", 898), ("grid:31x31 --from 2", 959), ("grid:300x300", 89999)]
    {
        let result = run_json(&format!("solve longest-path {arguments}"));
        assert_eq!((&result["status"], &result["objective"]), (&json!("optimal"), &json!(edges)), "{arguments}");
    }
}

#[test]
fn the_longest_paths_of_a_grid_are_its_hamilton_paths() {
    assert_eq!(run_json("count longest-path grid:8x8")["count"], "6046626568");
}

#[test]
fn printed_solutions_pass_check_and_are_drawn() {
    let directory = TestDirectory::new();
    for problem in ["paths usa --from CA --to ME", "longest-path usa --from CA --to NY", "walks 30"] {
        directory.write(
            "answer",
            directory.run(&format!("solve {problem} --picture answer.svg")).assert_exit_code(0).stdout,
        );
        directory.run(&format!("check {problem} --solution answer")).assert_exit_code(0);
        assert!(directory.read("answer.svg").contains("<svg"));
    }
    directory.write("answer", "0,0 1,0 1,1 0,1 0,0");
    let rejected = directory.run("check walks 4 --solution answer").assert_exit_code(1);
    assert!((rejected.stdout + &rejected.stderr).contains("[0, 0] is visited twice"));
}

/// Here varisat returns a satisfiable core, which would make 22 appear optimal.
#[test]
fn satisfiable_core_from_varisat_is_detected() {
    let arcs =
        "1 3 7,1 6 4,2 1 2,2 6 3,3 2 4,3 5 6,3 6 2,4 1 7,4 3 6,4 5 0,4 6 2,5 3 7,5 4 5,5 6 6,6 1 4,6 3 -1,6 4 2,6 5 2";
    let graph = format!("p sp 6 18\na {}\n", arcs.replace(',', "\na "));
    let options = "--directed --to 1 --engine varisat --encoding counter --amo product --threads 1";
    assert_eq!(run_json_with_stdin(&format!("solve longest-path - {options}"), &graph)["objective"], 23);
}
