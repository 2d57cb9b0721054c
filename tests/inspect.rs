//! The verb `inspect`, and the description of the input in results.

mod command;

use command::{run, run_json, run_json_with_stdin, run_with_stdin};
use reductio::problems::registry::list_problem_types;
use serde_json::json;

const POINTS: &str = "name,x,y\nA,0,0\nB,3,0\nC,3,4\n";

#[test]
fn graph_has_vertices_and_edges() {
    let edges = "from,to\nOslo,Bergen\nOslo,Mo i Rana\n";
    let record = run_json_with_stdin("inspect color -", edges);
    assert_eq!(record["vertices"], json!(["Oslo", "Bergen", "Mo i Rana"]));
    assert_eq!(record["edges"], json!([["Oslo", "Bergen"], ["Oslo", "Mo i Rana"]]));
    let text = run_with_stdin("inspect color -", edges).assert_exit_code(0).stdout;
    assert!(text.ends_with("edges (2):\n  Oslo Bergen\n  Oslo \"Mo i Rana\"\n"), "{text}");
}

#[test]
fn weighted_edges_keep_their_decimals() {
    let record = run_json_with_stdin("inspect longest-path -", "from,to,weight\na,b,1.5\nb,c,2.25\n");
    assert_eq!(record["edges"], json!([["a", "b", 1.5], ["b", "c", 2.25]]));
}

#[test]
fn results_describe_a_file_but_not_a_built_in_input() {
    let summary = run_json_with_stdin("inspect tsp -", POINTS)["input"].clone();
    assert!(summary["format"].is_string(), "{summary}");
    assert_eq!(run_json_with_stdin("solve tsp -", POINTS)["input"], summary);
    assert!(run_json("solve queens 4").get("input").is_none());
}

#[test]
fn check_accepts_a_text_result_with_an_input_line() {
    let directory = command::TestDirectory::new();
    let result = directory.write("points.csv", POINTS).run("solve tsp points.csv").assert_exit_code(0).stdout;
    assert!(result.contains("\ninput: "), "{result}");
    directory.write("result", result).run("check tsp points.csv --solution result").assert_exit_code(0);
}

#[test]
fn each_instance_of_a_list_is_printed() {
    let puzzles = "1...............\n.2..............\n";
    let records = run_with_stdin("inspect sudoku - --json", puzzles).assert_exit_code(0).parse_records();
    assert_eq!(records.iter().map(|record| &record["instance"]).collect::<Vec<_>>(), ["-#1", "-#2"]);
    assert_eq!(run_json_with_stdin("inspect sudoku - --instance 2", puzzles), records[1]);
}

#[test]
fn every_problem_has_an_inspect_subcommand() {
    for problem_type in list_problem_types() {
        let help = run(&format!("inspect {} --help", problem_type.name)).assert_exit_code(0).stdout;
        assert!(help.contains(problem_type.example), "{help}");
    }
}
