//! DIMACS files in their common variations, and malformed ones.

mod command;

use command::{TestDirectory, run_json_with_stdin, run_with_stdin};

#[test]
fn variations_have_the_same_count() {
    for text in [
        "p cnf 3 2\n1 -2 0\n2 3 0\n",
        "\u{feff}My formula\r\n\r\nP CNF 3 2\r\n1\t-2 0 2\r\n3\r\n0",
        "c x\np  cnf  3  2 \n 1 -2 0 c first\nc between\n2 3 0\n%\n0\n",
        "p cnf 3 2\n1 -2 0\n2 3 0\n0\n",
        "p cnf 3 2\n1 -2 0c glued on\n2 clause two\n3 0\n",
    ] {
        assert_eq!(run_json_with_stdin("count cnf -", text)["count"], "4", "{text}");
    }
}

#[test]
fn declared_variables_count_and_are_named() {
    for engine in ["auto", "varisat", "dpll", "lookahead", "backtrack"] {
        assert_eq!(run_json_with_stdin(&format!("count cnf - --engine {engine}"), "p cnf 3 1\n1 0\n")["count"], "4");
        let record = run_json_with_stdin(&format!("solve cnf - --engine {engine}"), "p cnf 5 1\n2 0\n");
        assert_eq!(record["solution"].as_array().unwrap().len(), 5);
    }
}

#[test]
fn a_projection_merges_models() {
    for engine in ["auto", "varisat", "dpll"] {
        let text = "c p show 1 0\nc p show 3 0\np cnf 4 2\n1 2 0\n-1 -3 0\n";
        assert_eq!(run_json_with_stdin(&format!("count cnf - --engine {engine}"), text)["count"], "3");
        assert_eq!(run_with_stdin(&format!("list cnf - --engine {engine}"), text).stdout.lines().count(), 3);
    }
}

#[test]
fn malformed_file_is_an_error_with_its_line() {
    for (text, message) in [
        ("p cnf 2 2\n1 0\n", "input:2: the header declares 2 clauses"),
        ("p cnf 2 1\n1 2", "input:2: the last clause does not end"),
        ("p cnf 2 1\n1 0\n2 0\n", "input:3: there are more clauses"),
        ("p cnf 2 1\n\n1 3 0\n", "input:3: literal \"3\" exceeds"),
        ("p cnf 2 1\n18446744073709551617 0\n", "exceeds the variable count"),
        ("p cnf 2 1\n1 2x 0\n", "input:2: invalid literal \"2x\""),
        ("p cnf 2 2\n1c 2 0\n2 0\n", "input:3: the header declares 2 clauses"),
        ("1 2 0\n", "input:1: a clause precedes the header"),
        ("p cnf 2000000000 1\n1 0\n", "past the limit"),
        ("p wcnf 1 1 5\n1 1 0\n", "use the problem wcnf"),
        ("p cnf 2 0\nc p weight 1 0,3 0\n", "input:2: invalid weight \"0,3\""),
        ("p cnf 2 0\nc p weight 1 1/0 0\n", "input:2: invalid weight"),
        ("p cnf 2 0\nc p weight 1 1e999999999 0\n", "input:2: invalid weight"),
        ("p cnf 2 0\nc p weight 1\n", "input:2: expected `c p weight LITERAL WEIGHT 0`"),
        ("p cnf 2 0\nc p weight 1 .3 0\nc p weight 1 .4 0\n", "input:3: literal 1 has two different weights"),
        ("p cnf 2 0\nc p weight 1 3 0\n", "add `c p weight -1 WEIGHT 0`"),
        ("p cnf 2 0\nc p weight 3 .3 0\n", "weighted variable 3 exceeds"),
        ("p cnf 2 0\nc p show 2 0\nc p weight 1 .3 0\n", "add it to `c p show`"),
        ("c t mc\np cnf 2 0\nc p weight 1 .3 0\n", "write `c t wmc`"),
        ("p cnf 2 1\nx1 2\n", "input:2: an XOR line must end"),
        ("p cnf 2 2\nx1 2 0 1 0\n", "input:2: an XOR line must end"),
        ("p cnf 2 2\n1\nx1 2 0\n", "input:3: the clause before this XOR line"),
        ("p cnf 2 3\n1 0\nx1 2 0\n", "the header declares 3 clauses, but the file has 2"),
        ("p cnf 2 1\n1 0\n%\n2 0\n", "follows the end marker"),
        ("", "there is no formula"),
    ] {
        run_with_stdin("sat", text).assert_error(1, message);
    }
}

#[test]
fn both_maxsat_formats_agree() {
    for text in ["p wcnf 2 4 99\n99 1 2 0\n3 -1 0\n5 -2 0\n1 -1 2 0\n", "c 2022\nh 1 2 0\n3 -1 0\n5 -2 0\n1 -1 2 0\n"] {
        assert_eq!(run_json_with_stdin("solve wcnf -", text)["objective"], 4);
        assert_eq!(run_json_with_stdin("solve wcnf - --at-most 3", text)["status"], "unsat");
    }
    run_with_stdin("solve wcnf -", "5 1c 2 0\n3 -1 0\n").assert_error(1, "input:1: invalid literal \"1c\"");
    let large = run_with_stdin("solve wcnf - --json", "h 1 0\n18446744073709551615 -1 0\n18446744073709551615 -1 0\n");
    assert!(large.stdout.contains("\"objective\":36893488147419103230,"), "{large:?}");
}

#[test]
fn maxsat_weights_may_be_decimal_or_negative() {
    for (text, expected) in [
        ("2.5 -1 0\n1.0 -2 0\n0.75 -3 0\nh 1 2 0\nh -2 3 0\n", 1.75),
        ("-2 1 0\n3 2 0\nh -1 -2 0\nh 1 2 0\n", -2.0),
        ("-1.5 1 2 0\n.25 1 0\n", -1.25),
        ("p wcnf 1 3 1e3\n1000.0 1 0\n1.250 -1 0\n9 1 0\n", 1.25),
        ("0.30000000000000004 1 0\n123456.78901234567 -1 0\n", 0.3),
        ("c no clauses\n", 0.0),
    ] {
        for engine in ["auto", "dpll", "backtrack"] {
            let record = run_json_with_stdin(&format!("solve wcnf - --engine {engine}"), text);
            assert_eq!(
                (&record["status"], record["objective"].as_f64()),
                (&"optimal".into(), Some(expected)),
                "{text}"
            );
        }
    }
    run_with_stdin("solve wcnf -", "h1 2 0\n3 -1 0\n").assert_error(1, "input:1: invalid weight");
}

const ENGINES: [&str; 6] = ["auto", "varisat", "cdcl", "dpll", "lookahead", "backtrack"];
const WEIGHTED: &str =
    "c t wmc\np cnf 2 1\nc p weight 1 0.3 0\nc p weight -1 0.7 0\nc p weight 2 0.5 0\nc p weight -2 0.5 0\n1 2 0\n";

#[test]
fn weighted_count_is_exact() {
    for (text, expected) in [
        (WEIGHTED, "0.65"),
        ("p cnf 2 1\nc p weight -1 7e-1\n1 2 0\n", "1.3"),
        ("p cnf 1 1\nc p weight 1 2/6 0\n1 0\n", "1/3"),
        ("p cnf 1 1\nc p weight 1 3/24 0\n1 0\n", "0.125"),
        ("p cnf 1 1\nc p weight 1 1/3125 0\n1 0\n", "0.00032"),
        ("p cnf 2 1\nc p weight 1 -2.5 0\nc p weight -1 0 0\n1 2 0\n", "-5"),
        ("c t wmc\np cnf 2 1\n1 2 0\n", "3"),
        ("p cnf 2 1\n1 2 0\nc MUST MULTIPLY BY 1/2 0\n", "1.5"),
        ("c t wmc\np cnf 1 2\n1 0\n-1 0\n", "0"),
    ] {
        let exported = run_with_stdin("encode cnf -", text).assert_exit_code(0).stdout;
        for (engine, text) in ENGINES.into_iter().map(|engine| (engine, text)).chain([("auto", &*exported)]) {
            let record = run_json_with_stdin(&format!("count cnf - --engine {engine}"), text);
            assert_eq!((&record["count"], &record["weighted"]), (&expected.into(), &true.into()), "{engine} {text}");
        }
    }
    run_with_stdin("count cnf - --limit 2", WEIGHTED).assert_error(2, "cannot have a limit");
    assert_eq!(run_with_stdin("list cnf -", WEIGHTED).stdout.lines().count(), 3);
}

#[test]
fn natural_multiplier_gives_an_unweighted_count() {
    for multiplier in ["1024 0", "2**10"] {
        let text = format!("p cnf 2 1\nc p show 1 2 0\n1 2 0\nc MUST MULTIPLY BY {multiplier}\n");
        for engine in ENGINES {
            let record = run_json_with_stdin(&format!("count cnf - --engine {engine}"), &text);
            assert_eq!((&record["count"], record.get("weighted")), (&"3072".into(), None));
        }
        assert!(run_with_stdin("count cnf - --limit 2000", &text).stdout.contains("at least 2000 solutions"));
    }
}

#[test]
fn weighted_shards_merge_and_engines_agree() {
    let directory = TestDirectory::new();
    directory.write("w.cnf", WEIGHTED).write("negative.cnf", WEIGHTED.replace("0.3", "-0.3"));
    let shards = (1..=3).map(|index| directory.run(&format!("count cnf w.cnf --json --shard {index}/3")).stdout);
    directory.write("shards.jsonl", shards.collect::<String>());
    let merged = &directory.run("merge shards.jsonl --json").assert_exit_code(0).parse_records()[0];
    assert_eq!((&merged["count"], &merged["weighted"]), (&"0.65".into(), &true.into()));
    directory.run("count cnf negative.cnf --shard 1/3").assert_error(2, "cannot be sharded");
    directory.run("compare cnf w.cnf negative.cnf --count --engines dpll,backtrack").assert_exit_code(0);
}

#[test]
fn xor_lines_have_no_visible_auxiliary_variables() {
    let text = "p cnf 9 3\nx1 -2 3 4 5 6 7 8 9 0\nx 1 2 2 0\n-1 2 0\n";
    let exported = run_with_stdin("encode cnf -", text).assert_exit_code(0).stdout;
    assert_eq!(run_json_with_stdin("count cnf -", exported)["count"], "64");
    for engine in ["auto", "varisat", "dpll", "lookahead"] {
        assert_eq!(run_json_with_stdin(&format!("count cnf - --engine {engine}"), text)["count"], "64");
        let record = run_json_with_stdin(&format!("solve cnf - --engine {engine}"), text);
        let literals: Vec<i64> = serde_json::from_value(record["solution"].clone()).unwrap();
        assert_eq!((literals.len(), literals.iter().filter(|&&literal| literal > 0).count() % 2), (9, 0));
    }
    let unsatisfiable = "p cnf 3 1\n3 0\nx1 2 0\nx1 -2 0\n";
    assert_eq!(run_json_with_stdin("solve cnf -", unsatisfiable)["status"], "unsat");
    run_with_stdin("solve cnf - --engine backtrack", text).assert_error(2, "cannot search XOR");
}

#[test]
fn variable_names_appear_in_solutions_and_traces() {
    let directory = TestDirectory::new();
    directory.write("named.cnf", "c varname 1 Rain\nc varname 2 sun(1)\np cnf 3 3\n1 2 0\n-2 0\n3 0\n");
    let solution = directory.run("solve cnf named.cnf").stdout;
    assert!(solution.starts_with("v 1 -2 3 0\nc true: Rain\n") && !solution.contains("sun"), "{solution}");
    directory.write("solution.txt", solution).run("check cnf named.cnf --solution solution.txt").assert_exit_code(0);
    assert!(directory.run("trace cnf named.cnf --engine backtrack").stdout.contains("Rain"));
}
