//! The built-in families of formulas, and a cardinality constraint alone.

mod command;

use command::{run, run_json, run_with_stdin};
use itertools::Itertools;
use reductio::constraints::{AmoEncoding, CardinalityEncoding};

fn count_models(arguments: &str) -> String {
    run_json(&format!("count {arguments} --engine dpll --threads 1"))["count"].as_str().unwrap().to_owned()
}

fn encode(arguments: &str) -> String {
    run(&format!("encode {arguments} --no-comments")).assert_exit_code(0).stdout
}

#[test]
fn model_counts_match_the_definitions_after_shuffling() {
    // K6 has 15 perfect matchings. A connected graph has 2^(edges - vertices + 1) subgraphs with given degree parities.
    for (name, expected) in [
        ("pigeons:0", "0"),
        ("pigeons:4", "0"),
        ("parity:1", "0"),
        ("parity:5", "0"),
        ("parity:6", "15"),
        ("ordering:1", "0"),
        ("ordering:5", "0"),
        ("tseitin:8", "0"),
        ("tseitin:8,charge=even", "512"),
        ("tseitin:6,degree=3,charge=even,seed=4", "16"),
        ("tseitin:6,degree=1,charge=even", "1"),
        ("planted:10,ratio=40", "1"),
    ] {
        for shuffle in [0, 3] {
            assert_eq!(count_models(&format!("cnf {name},shuffle={shuffle}")), expected, "{name},shuffle={shuffle}");
        }
    }
}

#[test]
fn ordering_has_the_textbook_clauses() {
    let expected = "p cnf 6 12|3 5 0|1 6 0|2 4 0|-1 -3 0|-2 -5 0|-4 -6 0|\
                    -1 -4 2 0|-2 -6 1 0|-3 -2 4 0|-4 -5 3 0|-5 -1 6 0|-6 -3 5 0";
    assert_eq!(encode("cnf ordering:3").lines().join("|"), expected);
}

#[test]
fn tseitin_graph_is_simple_and_regular() {
    let formula = encode("cnf tseitin:30,degree=5,seed=2");
    assert!(formula.starts_with("p cnf 75 480\n"));
    let list_variables = |line: &str| line.replace('-', "").split(' ').filter(|&word| word != "0").join(" ");
    let vertices = formula.lines().skip(1).map(list_variables).dedup().collect_vec();
    assert!(vertices.len() == 30 && vertices.iter().all(|edges| edges.split(' ').unique().count() == 5));
    let count_shared = |[a, b]: [&String; 2]| a.split(' ').filter(|edge| b.split(' ').contains(edge)).count();
    assert_eq!(vertices.iter().array_combinations().map(count_shared).max(), Some(1));
}

#[test]
fn seeds_and_shuffles_are_repeatable_and_distinct() {
    let names = ["tseitin:12", "tseitin:12,seed=2", "tseitin:12,shuffle=1", "tseitin:12,shuffle=2"];
    let formulas = names.map(|name| encode(&format!("cnf {name}")));
    assert!(formulas.iter().all_unique());
    assert_eq!(encode("cnf tseitin:12,shuffle=2"), formulas[3]);
}

#[test]
fn at_most_one_encoding_applies_only_if_selected() {
    let expected = "p cnf 6 9|1 2 0|3 4 0|5 6 0|-1 -3 0|-1 -5 0|-3 -5 0|-2 -4 0|-2 -6 0|-4 -6 0";
    assert_eq!(encode("cnf pigeons:2").lines().join("|"), expected);
    assert!(encode("cnf pigeons:33").starts_with("p cnf 1122 18547\n"));
    assert!(encode("cnf pigeons:4 --amo sequential").starts_with("p cnf 36 49\n"));
    for amo in AmoEncoding::ALL.map(AmoEncoding::name) {
        assert_eq!(run_json(&format!("solve cnf pigeons:5 --amo {amo}"))["status"], "unsat");
        assert_eq!(run_json(&format!("count cnf parity:8,shuffle=5 --amo {amo}"))["count"], "105");
    }
}

#[test]
fn cardinality_constraint_is_exported_alone() {
    let options = CardinalityEncoding::ALL.map(|card| format!("--at-least 2 --at-most 3 --card {}", card.name()));
    for (options, expected) in
        options.iter().map(|options| (&**options, "56")).chain([("--at-most 1 --amo product", "8")])
    {
        let formula = run(&format!("encode subsets 7 {options}")).assert_exit_code(0).stdout;
        assert_eq!(run_with_stdin("count cnf - --json", formula).parse_records()[0]["count"], expected, "{options}");
    }
    assert_eq!(run_json("count subsets 60 --at-least 30 --at-most 30")["count"], "118264581564861424");
}

#[test]
fn invalid_parameters_are_input_errors() {
    for (name, expected) in [
        ("ordering:201", "at most 200"),
        ("parity:4,seed=1", "shuffle"),
        ("tseitin:4", "less than the vertex count"),
        ("tseitin:7,degree=3", "must be even"),
        ("tseitin:8,charge=1", "odd or even"),
        ("tseitin:4000000000", "edge count"),
        ("planted:2", "variable count"),
        ("pigeons:3,shuffle=yes", "parameter shuffle"),
    ] {
        run(&format!("encode cnf {name}")).assert_error(1, expected);
    }
}
