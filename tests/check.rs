//! The verb `check`: violations with their lines, parse errors, optimality and pictures.

#![cfg(feature = "cli")]

mod command;

use command::{CommandOutput, TestDirectory};
use serde_json::json;

fn run_check(arguments: &str, solution: &str) -> CommandOutput {
    TestDirectory::new().write("s", solution).run(&format!("check {arguments} --solution s"))
}

#[track_caller]
fn assert_violations(arguments: &str, solution: &str, expected: &[&str]) {
    let output = run_check(arguments, solution).assert_exit_code(1);
    assert_eq!(output.stderr.replace(" violation:", "").lines().collect::<Vec<_>>(), expected);
    assert!(output.stdout.starts_with(&format!("invalid: {} violation", expected.len())), "{output:?}");
}

#[test]
fn coloring_violations_have_their_lines() {
    let expected = [
        "s:2: the neighbors 1 and 2 are both red",
        "s:5: the neighbors 3 and 4 are both blue",
        "s: region 5 has no color",
    ];
    assert_violations("gold cycle:5", "1: red\n2: red\n\n3: blue\n4: blue\n", &expected);
    assert_violations(
        "gold cycle:5",
        "{\"1\": \"red\",\n\"2\": \"red\",\n\n\"3\": \"blue\",\n\"4\": \"blue\"}",
        &expected,
    );
    let expected = ["s:2: region \"1\" is colored twice", "s:2: the neighbors 2 and 3 are both blue"];
    assert_violations("gold path:3", "red: 1\nblue: 2, 3, 1", &expected);
}

#[test]
fn coloring_layouts_are_equivalent() {
    for solution in [
        "CA: blue\nNew York: Red\nNV: gold\n",
        "CA: blue, New York: red; NV: gold",
        "# answer\nCA: blue\nNew York: red\nNV: gold\n",
        "State: Color\nCA: blue\nNew York: red\nNV: gold\n",
        "CA = blue\nNew York = red\nNV = gold\n",
        "\u{feff}state,color\r\nCA,blue\r\n\"New York\",red\r\nNV,gold\r\n",
        "blue\tCA\nred\tNew York\ngold\tNV\n",
        "CA blue\nNew York red\nNV gold\n",
        "| State | Color |\n| --- | --- |\n| CA | blue |\n| New York | red |\n| NV | gold |\n",
        "blue: CA\nred: New York\ngold: NV\n",
    ] {
        let directory = TestDirectory::new();
        directory.write("g.csv", "from,to\nCA,NV\nNV,New York\n").write("s", solution);
        let output = directory.run("check gold g.csv --solution s");
        assert_eq!(output.stdout, "valid: gold regions = 1\n", "{solution:?}: {output:?}");
    }
    for solution in ["1: 1\n2: 2\n3: 1", "1: 1, 3\n2: 2", "1 1\n2 2\n1 3", "vertex;color\n1;1\n2;2\n3;1"] {
        assert!(run_check("color path:3", solution).assert_exit_code(0).stdout.ends_with(" = 2\n"), "{solution:?}");
    }
}

#[test]
fn parse_errors_are_not_violations() {
    let solution = "1: red\n2: green\n9: red\n";
    let output = run_check("gold path:3", solution).assert_error(1, "s:2: parse error: \"green\" is not a color");
    assert_eq!(
        output.assert_error(1, "s:3: parse error: unknown region \"9\"").stdout,
        "not checked: 2 parse errors\n"
    );
    let record = &run_check("gold path:3 --json", solution).assert_exit_code(1).parse_records()[0];
    assert_eq!(
        json!([record["valid"], record["parse_errors"][1]["line"], record["violations"]]),
        json!([false, 3, []])
    );
    run_check("gold path:3", "{\"1\": \"red\",\n\"2\" \"red\"}").assert_error(1, "s:2: parse error: invalid JSON");
    run_check("queens 4", "1 3 x 2").assert_error(1, "parse error: expected a number");
}

#[test]
fn board_violations_are_listed_once() {
    let expected = [
        "s:1: the queens in columns 0 and 3 share row 0",
        "s:2: row 1 has no queen",
        "s:3: the queens in rows 0 and 2 share a diagonal",
        "s:4: the queens in rows 0 and 3 share a column",
        "s:4: the queens in rows 0 and 3 share a diagonal",
        "s:4: the queens in rows 2 and 3 share a diagonal",
    ];
    assert_violations("queens 4", "Q . . Q\n. . . .\n. . Q .\n. . . Q\n", &expected);

    let directory = TestDirectory::new();
    directory.write("puzzle", "1...\n....\n....\n....\n").write("s", "1134\n3412\n2143\n4320\n");
    let output = directory.run("check sudoku puzzle --solution s").assert_exit_code(1);
    let expected = "\
s:1: violation: 1 occurs twice in row 1: at row 1, column 1 and at row 1, column 2
s:3: violation: 1 occurs twice in column 2: at row 1, column 2 and at row 3, column 2
s:4: violation: row 4, column 4 has no value from 1 to 4
";
    assert_eq!(output.stderr, expected);
}

#[test]
fn route_and_formula_violations_are_all_listed() {
    let expected = ["s:2: there is no edge from 1 to 3", "s:4: 3 is visited twice", "s: 2 is never visited"];
    assert_violations("hamilton path:4", "1\n3\n4\n3\n", &expected);
    assert_violations("hamilton path:4 --cycle", "4\n3\n2\n1\n", &["s:4: there is no edge from 1 to 4"]);
    let directory = TestDirectory::new();
    directory.write("f.cnf", "p cnf 2 4\n1 0\n-2 0\n1 2 0\nx1 2 0\n").write("s", "v -1 -2 0\n");
    assert_eq!(
        directory.run("check cnf f.cnf --solution s").assert_error(1, "clause 3").stdout,
        "invalid: 3 violations\n"
    );
}

#[test]
fn violation_count_is_capped() {
    assert_eq!(run_check("queens 2000", &"0 ".repeat(2000)).stdout, "invalid: at least 10000 violations\n");
}

#[test]
fn optimal_compares_with_the_optimum() {
    let output = run_check("gold path:3 --optimal", "red: 1, 3; blue: 2").assert_exit_code(0);
    assert_eq!(output.stdout, "valid: gold regions = 0; optimal\n");
    let output = run_check("gold path:3 --optimal", "gold: 1, 3; blue: 2").assert_exit_code(1);
    assert_eq!(output.stdout, "valid: gold regions = 2; not optimal: the optimum is 0\n");
    let record = &run_check("longest-path path:4 --optimal --json", "1 2").assert_exit_code(1).parse_records()[0];
    assert_eq!(json!([record["valid"], record["optimal"], record["optimum"]]), json!([true, false, 3]));
    run_check("queens 4 --optimal", "1 3 0 2").assert_error(2, "objective");
}

#[test]
fn picture_marks_violations_only() {
    for (instance, valid, invalid) in [
        ("queens 4", "1 3 0 2", "0 1 3 2"),
        ("color path:3", "1: 1, 3; 2: 2", "1: 1, 2; 2: 3"),
        ("hamilton path:3", "1 2 3", "1 3 2"),
        ("tsp random:3", "1 2 3", "1 2"),
    ] {
        for (solution, is_invalid) in [(valid, false), (invalid, true)] {
            let directory = TestDirectory::new();
            directory.write("s", solution).run(&format!("check {instance} --solution s --picture p.svg"));
            assert_eq!(directory.read("p.svg").contains("stroke=\"#d54a00\""), is_invalid, "{instance}: {solution}");
        }
    }
}

#[test]
fn map_picture_labels_a_tiny_gold_region() {
    let build_feature = |name: &str, west: f64, side: f64| {
        let ring = [[0.0, 0.0], [side, 0.0], [side, side], [0.0, side], [0.0, 0.0]].map(|[x, y]| [west + x, 40.0 + y]);
        json!({ "type": "Feature", "properties": { "name": name }, "geometry": { "type": "Polygon", "coordinates": [ring] } })
    };
    let features = [build_feature("Large", 0.0, 10.0), build_feature("Tiny", 10.0, 0.01)];
    let directory = TestDirectory::new();
    directory.write("map.geojson", json!({ "type": "FeatureCollection", "features": features }).to_string());
    for (color, is_labeled) in [("gold", true), ("white", false)] {
        directory.write("s", format!("Large: red\nTiny: {color}"));
        directory.run("check gold map.geojson --solution s --picture p.svg").assert_exit_code(0);
        assert_eq!(directory.read("p.svg").contains(">Tiny</text>"), is_labeled);
    }
}
