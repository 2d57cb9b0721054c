//! The command line's contract: records, exit codes, and verbs that consume each other's output.

mod command;

use command::{TestDirectory, run, run_json, run_json_with_stdin, run_with_stdin};
use serde_json::json;

#[test]
fn record_has_documented_fields() {
    let record = run_json("solve gold usa --engine varisat");
    assert_eq!((&record["problem"], &record["instance"]), (&json!("gold"), &json!("usa")));
    assert_eq!((&record["status"], &record["objective"], &record["bound"]), (&json!("optimal"), &json!(2), &json!(2)));
    assert_eq!(record["solution"].as_object().unwrap().len(), 49);
    assert!(["read", "encode", "solve", "total"].iter().all(|phase| record["seconds"][phase].is_f64()));
    assert!(record["stats"]["clauses"].as_u64() > Some(0));
    assert!(record["stats"].get("conflicts").is_none(), "varisat does not count conflicts");
    assert_ne!(run_json("solve queens 8")["engine"], "auto");
}

#[test]
fn single_thread_with_fixed_seed_is_deterministic() {
    for engine in ["varisat", "dpll", "lookahead", "walksat", "backtrack"] {
        let [first, second] =
            [(); 2].map(|()| run_json(&format!("solve queens 12 --engine {engine} --threads 1 --seed 5")));
        assert_eq!((&first["solution"], &first["stats"]), (&second["solution"], &second["stats"]), "{engine}");
    }
}

#[test]
fn counts_ignore_auxiliary_variables() {
    for amo in ["pairwise", "sequential", "commander", "product", "bitwise", "bimander"] {
        for engine in ["varisat", "dpll"] {
            assert_eq!(run_json(&format!("count rooks 5 --amo {amo} --engine {engine}"))["count"], "120");
        }
    }
    assert_eq!(run_json("count queens 6 --engine varisat --break-symmetry")["count"], "4");
    assert_eq!(run_json("count subsets 100")["count"], "1267650600228229401496703205376");
    let limited = run_json("count queens 8 --limit 5");
    assert_eq!((&limited["status"], &limited["count"]), (&json!("partial"), &json!("5")));
}

#[test]
fn lists_follow_documented_orders() {
    let gray = "enter 0,enter 1,exit 0,enter 2,enter 0,exit 1,exit 0,enter 3,enter 0,enter 1,exit 0,exit 2,enter 0,exit 1,exit 0";
    for engine in ["auto", "backtrack --threads 3"] {
        let list = |instance: &str| {
            run(&format!("list {instance} --engine {engine}"))
                .assert_exit_code(0)
                .stdout
                .lines()
                .collect::<Vec<_>>()
                .join(",")
        };
        assert_eq!(list("rooks 3 --order swap"), "0 1 2,0 2 1,1 0 2,1 2 0,2 1 0,2 0 1");
        assert_eq!(list("rooks 3"), "0 1 2,0 2 1,1 0 2,1 2 0,2 0 1,2 1 0");
        assert_eq!(list("digits 2 --base 11 --limit 12"), "0 0,0 1,0 2,0 3,0 4,0 5,0 6,0 7,0 8,0 9,0 10,1 0");
        assert_eq!(list("subsets 3"), ",0,1,0 1,2,0 2,1 2,0 1 2");
        assert_eq!(list("subsets 4 --order gray --moves"), gray);
    }
    assert_eq!(run("list rooks 9 --engine backtrack --threads 3").stdout, run("list rooks 9").stdout);
    assert_eq!(run("list queens 6 --json").parse_records().len(), 4);
}

#[test]
fn sat_uses_competition_format() {
    let output = run_with_stdin("sat", "p cnf 4 2\n1 0\n-2 0\n").assert_exit_code(10).stdout;
    let values: Vec<&str> =
        output.lines().filter_map(|line| line.strip_prefix("v ")).flat_map(str::split_whitespace).collect();
    assert!(output.contains("\ns SATISFIABLE\n"));
    assert_eq!((values.len(), &values[..2], values[4]), (5, &["1", "-2"][..], "0"));
    assert!(run("sat pigeons:4").assert_exit_code(20).stdout.ends_with("s UNSATISFIABLE\n"));
    assert!(run("sat pigeons:40 --timeout 0.1").assert_exit_code(0).stdout.ends_with("s UNKNOWN\n"));
}

#[test]
fn export_preserves_count_and_decodes() {
    for instance in ["queens 6", "gold petersen --at-most 0", "color cycle:5 --colors 3", "hamilton grid:3x4 --cycle"] {
        let formula = run(&format!("encode {instance} --amo sequential")).assert_exit_code(0).stdout;
        assert_eq!(
            run_json_with_stdin("count cnf -", &formula)["count"],
            run_json(&format!("count {instance}"))["count"],
            "{instance}"
        );
        let model = run_with_stdin("sat", &formula).assert_exit_code(10).stdout;
        assert_eq!(
            run_json_with_stdin(&format!("decode {instance} --amo sequential --model -"), model)["status"],
            "sat"
        );
    }
    let weighted = run("encode gold usa --format wcnf").assert_exit_code(0).stdout;
    assert_eq!(run_json_with_stdin("solve wcnf -", weighted)["objective"], 2);
}

#[test]
fn exports_follow_strict_syntax() {
    let formula = run("encode queens 4").stdout;
    let (comments, body) = formula.split_once("p cnf 16 84\n").unwrap();
    assert!(comments.contains("c varname 7 queen(1,2)\n") && comments.lines().all(|line| line.starts_with("c ")));
    assert_eq!(run("encode queens 4 --no-comments").stdout, format!("p cnf 16 84\n{body}"));
    let opb = run_with_stdin("encode wcnf - --format opb --no-comments", "h 1 -2 0\n3 1 0\n4 -2 0\n").stdout;
    assert_eq!(opb, "* #variable= 2 #constraint= 1 #equal= 0 intsize= 3\nmin: -3 x1 +4 x2 ;\n+1 x1 -1 x2 >= 0 ;\n");
    assert!(run("encode rooks 2 --format opb").stdout.ends_with("-1 x2 -1 x4 >= -1 ;\n"));
    let sanitized = run_with_stdin("encode gold - --at-most 1", "\"a --b\u{1b}\",c\n").assert_exit_code(0).stdout;
    assert!(!sanitized.contains("--") && !sanitized.contains('\u{1b}'));
}

#[test]
fn stats_match_exported_headers() {
    for row in run("encode gold usa --at-most 3 --stats --json").assert_exit_code(0).parse_records() {
        let arguments = ["encoding", "amo", "card"].map(|option| match row[option].as_str().unwrap() {
            "any" | "default" => String::new(),
            name => format!("--{option} {name}"),
        });
        let formula = run(&format!("encode gold usa --at-most 3 {}", arguments.join(" "))).stdout;
        assert!(formula.contains(&format!("p cnf {} {}\n", row["variables"], row["clauses"])), "{row}");
    }
}

#[test]
fn decode_rejects_invalid_model() {
    run_with_stdin("decode queens 4 --model -", "SAT\n2 8 9 15 0\n").assert_exit_code(0);
    run_with_stdin("decode queens 4 --model -", "v 0100000110000010\n").assert_exit_code(0);
    run_with_stdin("decode queens 4 --model -", "v 1 6 11 16 0\n").assert_error(1, "share a diagonal");
    run_with_stdin("decode queens 4 --model -", "v 2 4 8 9 15 0\n").assert_error(1, "queen in row 0, column 3");
    run_with_stdin("decode queens 4 --model -", "").assert_error(1, "line found");
    run_with_stdin("decode queens 4 --model -", "c UNKNOWN\n").assert_exit_code(3);
}

#[test]
fn check_accepts_solve_output() {
    for instance in ["queens 8", "gold usa", "hamilton grid:4x4", "knight 5x5", "cnf ksat:30,ratio=3", "subsets 3"] {
        for format_flag in ["", "--json"] {
            let solution = run(&format!("solve {instance} {format_flag}")).assert_exit_code(0).stdout;
            assert!(
                run_with_stdin(&format!("check {instance} --solution -"), solution)
                    .assert_exit_code(0)
                    .stdout
                    .starts_with("valid")
            );
        }
    }
    run_with_stdin("check queens 4 --solution -", "[1, 3, 0, 1]").assert_error(1, "rows 0 and 3 share a column");
    let mut misstated = run_json("solve gold usa");
    misstated["objective"] = json!(1);
    run_with_stdin("check gold usa --solution -", misstated.to_string()).assert_error(1, "claims");
    run_with_stdin("check gold usa --at-most 1 --solution -", run("solve gold usa").stdout)
        .assert_error(1, "violates the bound 1");
}

#[test]
fn explanations_are_minimal() {
    let record = run_json_with_stdin("solve cnf - --explain", "p cnf 3 5\n1 2 0\n3 0\n-1 0\n2 3 0\n-2 0\n");
    assert_eq!(record["explanation"], json!(["clause 1 (1 2)", "clause 3 (-1)", "clause 5 (-2)"]));
    assert_eq!(run_json("solve gold complete:7 --explain")["explanation"].as_array().unwrap().len(), 5);
    let text = run("solve queens 8 --place 0,0 --place 1,4 --place 5,5 --explain").assert_exit_code(0).stdout;
    assert!(text.ends_with("  queen in row 0, column 0\n  queen in row 5, column 5\n"), "{text}");
}

#[test]
fn usage_errors_suggest_alternatives() {
    run("count queens 8 --engine walksat").assert_error(2, "dpll");
    run("encode gold usa").assert_error(2, "--at-most");
    run("encode color usa").assert_error(2, "--colors");
    run("solve queens 8 --engine dpl").assert_error(2, "did you mean \"dpll\"");
    run("solve queen 8").assert_error(2, "queens");
    run("solve color usa --encoding asignment").assert_error(2, "did you mean \"assignment\"");
    let directory = TestDirectory::new();
    directory.run("solve gold usa --proof p.drat").assert_error(2, "--at-most");
    directory.run("solve queens 3 --engine backtrack --proof p.drat").assert_error(2, "cannot write a proof");
    assert!(directory.list_files().is_empty());
}

#[test]
fn every_help_has_an_example() {
    let overview = run("--help").assert_exit_code(0).stdout;
    let verbs = overview.split("Commands:\n").nth(1).unwrap().lines().map_while(|line| line.split_whitespace().next());
    for verb in verbs.filter(|&verb| verb != "help") {
        assert!(run(&format!("{verb} --help")).assert_exit_code(0).stdout.contains("\n  reductio "), "{verb}");
    }
    assert!(run("count tsp --help").stdout.contains("reductio count tsp"));
    assert!(run("completions bash").assert_exit_code(0).stdout.contains("--break-symmetry"));
    assert!(run("man").assert_exit_code(0).stdout.contains("\\-\\-engine"));
}
