//! The real MiniZinc with reductio as its solver, compared with Gecode.

use std::process::Command;

use itertools::Itertools;
use serde_json::json;

use crate::command::TestDirectory;

const DECLARATIONS: &str = "include \"globals.mzn\"; array [0..3] of var 0..3: x; var bool: b;";

/// Each is added to `DECLARATIONS`. Together they use every file of the constraint library.
const CONSTRAINTS: &[&str] = &[
    "all_different(x)",
    "alldifferent_except_0(x) /\\ (b <-> all_different(x))",
    "table([x[0], x[1], x[0]], [| 1, 2, 1 | 2, 2, 3 | 0, 3, 0 |]) /\\ table([b, x[2] > 1], [| true, false | false, true |])",
    "b <-> table([x[0], x[1]], [| 1, 2 | 2, 2 | 7, 3 |])",
    "regular(array1d(x), 2, 3, [| 1, 2, 0 | 0, 1, 2 |], 1, {2})",
    "circuit(x)",
    "subcircuit(x)",
    "let { array [5..8] of var 0..3: y; array [0..3] of var 5..8: z } in inverse(y, z) /\\ forall (i in 0..3) (x[i] + 5 = z[i])",
    "global_cardinality([x[0], x[1], x[2]], [1, 3], [x[3], b])",
    "lex_less([x[0], x[1]], [x[2], x[3], 1]) /\\ lex_lesseq([x[3], x[0]], [x[1]])",
    "lex_less([b, x[0] > 1], [x[1] > 1, x[2] > 2]) /\\ lex_lesseq([x[3] > 1, b], [x[0] > 0, x[1] = 2])",
    "disjunctive([x[0], x[1], 1], [x[2], 2, x[3]])",
    "disjunctive_strict([x[0], x[1], 1], [x[2], 2, x[3]])",
    "cumulative([x[0], x[1], 1], [2, x[2], 1], [1, 2, x[3]], 2 + b)",
    "x[3] = arg_max([x[0], x[1], x[2]]) /\\ (b -> x[0] = arg_min([x[1], x[2]]))",
    "x[3] = arg_max([x[0] > 1, x[1] > 1, b]) /\\ x[2] = arg_min([x[0] > 0, b, x[1] > 2])",
    "b <-> (x[0] - 2) div (x[1] - 2) = (x[2] - 3) mod (x[3] - 1)",
    "(x[x[0] + 1] > 1 \\/ b) /\\ (x[1] + x[2] = 3 \\/ (x[2] < x[3] /\\ x[0] != x[1])) /\\ max(x) - min(x) >= 2",
    // Gecode 6.2 orders sets differently from the specification, so `<` is absent.
    "let { var set of 0..3: s; var set of 0..3: t } in s != t /\\ card(s) = x[0] /\\ card(s union t) = x[1] /\\ x[2] in t diff s",
    "diffn([x[0], x[1]], [x[2], x[3]], [2, 1], [1, 3]) /\\ (b -> nvalue(x) = 3) /\\ value_precede(1, 2, array1d(x))",
];

fn install_solver() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.run("install-minizinc solvers").assert_exit_code(0);
    directory
}

fn run_minizinc(directory: &TestDirectory, arguments: &str) -> String {
    let mut command = Command::new("minizinc");
    command
        .args(arguments.split(' '))
        .current_dir(directory.path(""))
        .env("MZN_SOLVER_PATH", directory.path("solvers"));
    let output = command.output().expect("minizinc is on PATH");
    assert!(output.status.success(), "{arguments}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The sorted solutions and the final status line.
fn list_solutions(directory: &TestDirectory, solver: &str) -> Vec<String> {
    let output = run_minizinc(directory, &format!("--solver {solver} --all-solutions model.mzn"));
    output.split("----------\n").map(str::to_owned).sorted().collect()
}

#[test]
fn solutions_agree_with_gecode() {
    let directory = install_solver();
    for constraint in CONSTRAINTS {
        directory.write("model.mzn", format!("{DECLARATIONS} constraint {constraint};"));
        // With the standard decompositions, the reference is MiniZinc's own definition of each constraint.
        let expected = list_solutions(&directory, "gecode -G std");
        assert!(expected.len() > 1, "{constraint}");
        assert_eq!(list_solutions(&directory, "reductio"), expected, "{constraint}");
    }
}

#[test]
fn reified_globals_partition_the_assignments() {
    let directory = install_solver();
    let count = |constraint: String| {
        directory.write("model.mzn", format!("{DECLARATIONS} constraint {constraint};"));
        directory.run("count minizinc model.mzn --json").assert_exit_code(0).parse_records()[0]["count"].clone()
    };
    for (constraint, solution_count) in [
        ("circuit(x)", 6),
        ("subcircuit(x)", 21),
        ("regular(array1d(x), 1, 3, [| 1, 0, 1 |], 1, {1})", 16),
        ("table([x[0] > 0, x[1] > 1], [| false, true |])", 32),
    ] {
        assert_eq!(count(format!("(b <-> {constraint}) /\\ (b \\/ x[0] = 9)")), solution_count.to_string());
        assert_eq!(count(format!("b <-> {constraint}")), "256");
    }
}

#[test]
fn optimization_works_with_every_standard_flag() {
    let directory = install_solver();
    let model = "include \"globals.mzn\"; int: n; array [1..n] of var 0..30: mark; var int: span; \
        constraint strictly_increasing(mark) /\\ span >= mark[n] - mark[1] /\\ mark[1] = 0; \
        constraint all_different([mark[j] - mark[i] | i, j in 1..n where i < j]); solve minimize span;";
    directory.write("model.mzn", model).write("data.dzn", "n = 5;");
    for solver in
        ["gecode -G std", "reductio", "reductio -i -f -p 2 -r 7 -s --time-limit 60000", "reductio -a --engine varisat"]
    {
        let output = run_minizinc(&directory, &format!("--solver {solver} model.mzn data.dzn"));
        assert!(output.contains("span = 11;\n----------\n") && output.contains("=========="), "{solver}: {output}");
    }
}

#[test]
fn results_use_the_names_of_the_model() {
    let directory = TestDirectory::new();
    let model = "int: n; int: top; var 1..9: fixed; var 1..9: first; var 1..9: second; var set of 1..2: both; \
        array [1..n, 0..n - 1] of var 1..9: grid; array [3..4] of var bool: flags; \
        constraint fixed = n /\\ first = second /\\ first < top /\\ card(both) = 2 /\\ flags[3] /\\ not flags[4]; \
        constraint forall (i in 1..2, j in 0..1) (grid[i, j] = first + i - j); solve maximize first;";
    directory.write("model.mzn", model).write("n.dzn", "n = 2;").write("top.json", "{\"top\": 5}\r\n");
    let output = directory.run("solve minizinc model.mzn --data n.dzn --data top.json --json").assert_exit_code(0);
    let expected =
        json!({"fixed": 2, "first": 4, "second": 4, "both": [1, 2], "grid": [[5, 4], [6, 5]], "flags": [true, false]});
    assert_eq!(output.parse_records()[0]["solution"], expected);
    directory
        .write("result", output.stdout)
        .run("check minizinc model.mzn --solution result --data n.dzn --data top.json")
        .assert_exit_code(0);
    directory.run("solve minizinc model.mzn").assert_error(1, "minizinc failed");
    directory
        .write("model.mzn", "var 0.0..1.0: ratio;")
        .run("solve minizinc model.mzn")
        .assert_error(1, "\"ratio\" uses the type float");
    let output = directory.write("model.mzn", "var 1..2: x; constraint x > 2;").run("solve minizinc model.mzn --json");
    assert_eq!(output.assert_exit_code(0).parse_records()[0]["status"], "unsat");
}
