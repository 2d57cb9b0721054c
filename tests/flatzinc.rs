//! The problem `flatzinc`, and the commands `fzn` and `install-minizinc`.

mod command;

use command::{TestDirectory, run_json_with_stdin, run_with_stdin};
use rand::{RngExt, SeedableRng};
use reductio::input::Input;
use reductio::problems::registry::find_problem_type;
use serde_json::json;

/// Every kind of item. The only optimum has a = 1, b = 2, c = 3.
const SAMPLE: &str = r#"% comment
predicate reductio_all_different(array [int] of var int: xs);
int: limit = 0x6;
array [1..3] of int: ones = [1, 1, 1];
set of int: odd = {1, 3, 5};
var 1..3: a :: output_var;
var 1..3: b;
var {1, 3}: c :: var_is_introduced :: mzn_path("a;b)\"");
var bool: is_less :: output_var;
var set of 1..3: members :: output_var;
var 0..9: alias :: output_var = c;
array [1..4] of var int: grid :: output_array([1..2, 0..1]) = [a, b, c, -7];
array [1..0] of var int: empty :: output_array([1..0]) = [];
constraint reductio_all_different([a, grid[2], c]) :: mzn_constraint_name("distinct");
constraint int_lin_eq(ones, [a, b, c], limit);
constraint int_lt_reif(a, b, is_less) :: defines_var(is_less);
constraint set_in(a, odd);
constraint set_eq(members, {1, 3});
solve :: seq_search([int_search(grid, first_fail, indomain_min, complete)]) :: restart_geometric(1.5e0, 10) maximize c;
"#;

fn run_solver(flags: &str, text: &str) -> String {
    run_with_stdin(&format!("fzn {flags} -"), text).assert_exit_code(0).stdout
}

#[test]
fn solutions_show_the_output_variables_and_read_back() {
    let directory = TestDirectory::new();
    directory.write("sample.fzn", format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")));
    let record = run_json_with_stdin("solve flatzinc -", SAMPLE);
    let expected =
        json!({"a": 1, "is_less": true, "members": [1, 3], "alias": 3, "grid": [[1, 2], [3, -7]], "empty": []});
    assert_eq!(
        (&record["status"], &record["objective"], &record["solution"]),
        (&json!("optimal"), &json!(3), &expected)
    );
    for command in ["solve flatzinc sample.fzn", "solve flatzinc sample.fzn --json", "fzn -a -s sample.fzn"] {
        directory.write("result", directory.run(command).assert_exit_code(0).stdout);
        directory.run("check flatzinc sample.fzn --solution result").assert_exit_code(0);
    }
    directory.write("result", expected.to_string().replace("[1,2]", "[1,3]"));
    assert_eq!(directory.run("check flatzinc sample.fzn --solution result").code, 1);
}

#[test]
fn counts_are_over_the_output_variables() {
    let text = "var 1..3: x :: output_var; var 1..3: y; constraint int_le(x, y); solve satisfy;";
    assert_eq!(run_json_with_stdin("count flatzinc -", text)["count"], "3");
    assert_eq!(run_json_with_stdin("count flatzinc - --at-least 1", SAMPLE)["count"], "2");
    run_with_stdin("count flatzinc - --at-most 1", SAMPLE).assert_error(2, "--at-least");
}

#[test]
fn solver_follows_the_output_protocol() {
    let text = "var 1..2: x :: output_var; solve satisfy;";
    assert!(run_solver("-f -r -5 -p 2", text).ends_with(";\n----------\n"));
    let all = run_solver("-a", text);
    assert!(
        all.contains("x = 1;\n----------\n") && all.contains("x = 2;\n") && all.ends_with("-\n==========\n"),
        "{all}"
    );
    assert_eq!(run_solver("-n 1", text).lines().skip(1).collect::<Vec<_>>(), ["----------"]);
    for flags in ["", "-a"] {
        assert_eq!(run_solver(flags, "var 1..0: x; solve satisfy;"), "=====UNSATISFIABLE=====\n");
    }
    assert_eq!(run_solver("-a", "solve satisfy;"), "----------\n==========\n");
    let optimum = run_solver("-i -s", SAMPLE);
    assert!(
        optimum.contains(
            "grid = array2d(1..2, 0..1, [1, 2, 3, -7]);\nempty = array1d(1..0, []);\n----------\n==========\n"
        )
    );
    assert!(optimum.contains("%%%mzn-stat: objective=3\n") && optimum.ends_with("%%%mzn-stat-end\n"), "{optimum}");
    assert_eq!(run_solver("--timeout 0", SAMPLE), "=====UNKNOWN=====\n");
}

#[test]
fn unbounded_variables_never_yield_a_false_proof() {
    let solve = |verb: &str, items: &str| {
        let text = format!("var int: x :: output_var; var int: y :: output_var; {items};");
        run_with_stdin(&format!("{verb} flatzinc - --json"), text).parse_records().remove(0)
    };
    for (items, status, objective) in [
        ("constraint int_le(5, x); constraint int_eq(x, y); solve minimize y", "optimal", json!(5)),
        ("constraint int_times(x, x, 49); constraint int_abs(x, y); solve minimize x", "optimal", json!(-7)),
        (
            "constraint int_eq(x, 90000000000); constraint int_plus(x, x, y); solve maximize y",
            "optimal",
            json!(180000000000i64),
        ),
        ("constraint int_le(x, 1); constraint int_lt(1, x); solve satisfy", "unsat", json!(null)),
        ("constraint int_lt(x, y); solve satisfy", "sat", json!(null)),
        ("constraint int_eq(y, 0); solve maximize x", "unknown", json!(i32::MAX)),
        ("constraint int_lt_reif(90000000000, x, true); solve satisfy", "unknown", json!(null)),
    ] {
        let record = solve("solve", items);
        assert_eq!((&record["status"], &record["objective"]), (&json!(status), &objective), "{items}");
    }
    let record =
        solve("count", "constraint int_eq(y, 0); constraint set_in_reif(x, {1, 90000000000}, true); solve satisfy");
    assert_eq!((&record["status"], &record["count"]), (&json!("unknown"), &json!("1")));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (item, message) in [
        ("var 0.0..1.5: ratio;", r#":2: "ratio" uses the type float"#),
        ("array [1..1] of float: costs = [1.0];", r#":2: "costs" uses the type float"#),
        ("constraint float_le(1e-3, 2.0);", r#":2: "float_le" uses the type float"#),
        ("constraint gecode_table(x);", ":2: constraint gecode_table: no such predicate"),
        ("constraint int_le(x, y);", r#":2: undeclared identifier "y""#),
        ("constraint bool_eq(x, true);", "expected a Boolean"),
        ("constraint int_lin_le([1, 2], [x], 0);", "different lengths"),
        ("constraint int_le(x, 99999999999999999999);", "not a 64-bit integer"),
        ("var bool: x;", "declared twice"),
        ("var set of int: s;", "without a finite set"),
        ("var set of 1..1000000000: s;", "exceed the limit"),
        ("array [1..9999999999] of var bool: b;", "exceeds the limit"),
    ] {
        run_with_stdin("solve flatzinc -", format!("var 1..2: x;\n{item}\nsolve satisfy;")).assert_error(1, message);
    }
    run_with_stdin("solve flatzinc -", "var 1..2: x;\n").assert_error(1, "expected the solve item");
}

#[test]
fn explanation_quotes_the_conflicting_constraints() {
    let text = "var 1..3: x;\nconstraint int_ne(x, 2);\nconstraint int_le(x, 1);\nconstraint int_le(3, x) :: \"late\";\nsolve satisfy;";
    let output = run_with_stdin("solve flatzinc - --explain", text).stdout;
    assert!(output.contains("line 4: late: int_le(3, x)") && !output.contains("int_ne"), "{output}");
}

#[test]
fn mutated_files_are_read_or_refused_without_a_panic() {
    let opb =
        "* #variable= 3 #constraint= 2\nmin: +2 x1 -3 ~x2 x3;\n+1 x1 +99999999999999999999 x2 >= 1;\n-1*x1 +x3 = 0 ;\n";
    let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(1);
    for (problem, text) in [("flatzinc", SAMPLE), ("opb", opb)] {
        let reader = find_problem_type(problem).unwrap().new_reader();
        let is_accepted = |_: &i32| {
            let mut bytes = text.as_bytes().to_vec();
            let [start, source] = [(); 2].map(|()| rng.random_range(0..bytes.len() - 8));
            let replacement = bytes[source..source + rng.random_range(0..8)].to_vec();
            bytes.splice(start..start + rng.random_range(0..8), replacement);
            reader.read(&Input::with_content("mutant", bytes)).is_ok()
        };
        let accepted_count = (0..500).filter(is_accepted).count();
        assert!((10..490).contains(&accepted_count), "{problem}: {accepted_count}");
    }
}

#[test]
fn installation_writes_a_configuration_that_runs_this_executable() {
    let directory = TestDirectory::new();
    directory.run("install-minizinc solvers").assert_exit_code(0);
    let configuration: serde_json::Value = serde_json::from_str(&directory.read("solvers/reductio.msc")).unwrap();
    assert_eq!(configuration["executable"][1], "fzn");
    assert!(std::path::Path::new(configuration["executable"][0].as_str().unwrap()).is_file());
    let library = configuration["mznlib"].as_str().unwrap();
    assert!(directory.read(&format!("solvers/{library}/fzn_circuit.mzn")).contains("predicate fzn_circuit("));
}
