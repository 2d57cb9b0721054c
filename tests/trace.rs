//! The verb `trace`.

#![cfg(feature = "cli")]

mod command;

use std::collections::HashMap;

use command::{TestDirectory, run, run_json};
use serde_json::Value as Json;

/// The steps of a trace, and its result.
fn run_trace(line: &str) -> (Vec<Json>, Json) {
    let mut steps = run(&format!("trace {line} --json")).assert_exit_code(0).parse_records();
    let result = steps.pop().unwrap();
    (steps, result)
}

fn count_events(steps: &[Json], event: &str) -> u64 {
    steps.iter().filter(|step| step["event"] == event).count() as u64
}

#[test]
fn backtrack_trace_states_rejection_reasons() {
    let text = run("trace queens 2").assert_exit_code(0).stdout;
    let expected = "\
try queen in row 0, column 0
| reject queen in row 1, column 0: same column as the queen in row 0
| reject queen in row 1, column 1: same diagonal as the queen in row 0
undo queen in row 0, column 0
try queen in row 0, column 1
| reject queen in row 1, column 0: same diagonal as the queen in row 0
| reject queen in row 1, column 1: same column as the queen in row 0
undo queen in row 0, column 1

unsat";
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn all_and_unpruned_visit_expected_node_counts() {
    let (pruned, result) = run_trace("queens 4 --all");
    assert_eq!((count_events(&pruned, "try"), count_events(&pruned, "solution")), (16, 2));
    assert_eq!(result["count"], "2");
    let (unpruned, _) = run_trace("queens 4 --all --unpruned");
    assert_eq!((count_events(&unpruned, "try"), count_events(&unpruned, "solution")), (4 + 16 + 64 + 256, 2));
}

#[test]
fn dpll_trace_matches_solve_statistics() {
    let (steps, result) = run_trace("queens 6 --engine dpll");
    assert_eq!(result["stats"], run_json("solve queens 6 --engine dpll --threads 1")["stats"]);
    assert_eq!(result["stats"]["conflicts"], count_events(&steps, "conflict"));
    assert!(count_events(&steps, "decide") > 0 && count_events(&steps, "propagate") > 0);
    assert_eq!(steps.last().unwrap()["event"], "solution");
}

#[cfg(feature = "cadical")]
#[test]
fn cadical_trace_reports_decisions_and_backjumps() {
    for size in [3, 6, 8] {
        let (steps, result) = run_trace(&format!("queens {size} --engine cadical --max-steps 100000"));
        assert_eq!(result["stats"]["decisions"], count_events(&steps, "decide"));
        assert!(count_events(&steps, "learn") > 0);
        // The last clause of a refutation is learned at the root.
        for pair in steps.windows(2).filter(|pair| pair[0]["event"] == "learn" && pair[0]["level"] != 0) {
            assert_eq!(pair[1]["event"], "backjump", "{pair:?}");
        }
    }
}

const CONFLICT_EXAMPLE: &str = "cnf examples/conflict.cnf --engine cdcl --decisions=-7,-8,-1";

#[test]
fn cdcl_text_matches_the_documented_conflict() {
    let documentation = include_str!("../docs/trace.md");
    let (_, example) = documentation.split_once("--decisions=-7,-8,-1\n").unwrap();
    let lines = example.lines().take_while(|line| line.trim() != "...");
    let expected: String = lines.flat_map(|line| [&line[4..], "\n"]).collect();
    assert!(expected.contains("cut after the first UIP, x4@3") && expected.contains("learn (¬x4 ∨ x7)"));
    let text = run(&format!("trace {CONFLICT_EXAMPLE}")).assert_exit_code(0).stdout;
    assert!(text.starts_with(&expected), "{text}");
}

/// Replays the JSON events, and checks each clause against the trail.
#[test]
fn cdcl_json_clauses_are_unit_false_or_asserting() {
    for instance in [
        CONFLICT_EXAMPLE,
        "cnf pigeons:5 --engine cdcl",
        "cnf ksat:40,ratio=4.6 --engine cdcl",
        "queens 6 --engine cdcl",
    ] {
        let (steps, _) = run_trace(instance);
        assert!(count_events(&steps, "learn") > 0, "{instance}");
        let mut levels: HashMap<i64, u64> = HashMap::new();
        let parse_clause = |json: &Json| serde_json::from_value::<Vec<i64>>(json.clone()).unwrap();
        for (index, step) in steps.iter().enumerate() {
            let (level, literal) = (step["level"].as_u64().unwrap(), step["literal"].as_i64());
            match step["event"].as_str().unwrap() {
                "decide" => assert_eq!(levels.insert(literal.unwrap(), level + 1), None),
                "propagate" => {
                    let mut reason = parse_clause(&step["reason"]);
                    reason.retain(|other| !levels.contains_key(&-other));
                    assert_eq!(reason, [literal.unwrap()], "{step}");
                    levels.insert(reason[0], level);
                }
                "conflict" => assert!(parse_clause(&step["clause"]).iter().all(|other| levels.contains_key(&-other))),
                "learn" => {
                    let mut clause = parse_clause(&step["clause"]);
                    clause.sort_by_key(|other| levels[&-other]);
                    assert_eq!(step["first_uip"], -clause.pop().unwrap());
                    assert_eq!(step["backjump_level"], clause.last().map_or(0, |other| levels[&-other]));
                    assert_eq!(step["backjump_level"], steps[index + 1]["level"]);
                }
                "backjump" | "undo" => levels.retain(|_, assigned_level| *assigned_level <= level),
                _ => {}
            }
        }
    }
}

#[test]
fn backtrack_on_a_formula_shows_clauses() {
    let text = run("trace cnf examples/conflict.cnf").assert_exit_code(0).stdout;
    assert!(text.contains("reject x4 is false: (x2 ∨ x3 ∨ x4) is false"), "{text}");
    assert!(text.contains("formula: (¬x5) ∧ (¬x6 ∨ x7) ∧ (x5 ∨ x6)\n"), "{text}");
}

#[test]
fn two_engines_trace_the_same_instance() {
    let records = run("trace queens 4 --engines backtrack,cdcl --json").assert_exit_code(0).parse_records();
    let engines: Vec<_> = records.iter().filter_map(|record| record["engine"].as_str()).collect();
    assert_eq!(engines, ["backtrack", "cdcl"]);
    run("trace queens 4 --engines dpll").assert_error(2, "two engines");
    TestDirectory::new().run("trace queens 4 --engines dpll,cdcl -o t.svg").assert_error(2, "one trace");
}

#[test]
fn tree_for_six_queens_fits_a_screen() {
    let directory = TestDirectory::new();
    directory.run("trace queens 6 -o t.svg").assert_exit_code(0);
    let svg = directory.read("t.svg");
    let [width, height] = [3, 5].map(|index| svg.split('"').nth(index).unwrap().parse::<u32>().unwrap());
    assert!(height < width && width < 1280 && height < 720, "{width} x {height}");
}

#[test]
fn walksat_ends_with_no_unsatisfied_clause() {
    let (steps, _) = run_trace("queens 6 --engine walksat");
    let [first, .., last, solution] = &steps[..] else { panic!("{steps:?}") };
    assert!(first["text"].as_str().unwrap().starts_with("first assignment"));
    assert!(last["text"].as_str().unwrap().ends_with("; 0 unsatisfied clauses"));
    assert_eq!(solution["event"], "solution");
    let directory = TestDirectory::new();
    directory.run("trace queens 6 --engine walksat -o chart.svg").assert_exit_code(0);
    assert!(directory.read("chart.svg").contains(">unsatisfied clauses<"));
}

#[test]
fn every_format_reports_truncation() {
    let (steps, result) = run_trace("queens 30 --max-steps 50");
    assert_eq!((steps.len(), &result["status"]), (50, &"unknown".into()));
    let directory = TestDirectory::new();
    for file in ["t.txt", "t.dot", "t.svg", "t.HTML"] {
        assert!(
            directory
                .run(&format!("trace queens 30 -o {file}"))
                .assert_exit_code(0)
                .stdout
                .contains("cut at 2000 steps")
        );
        assert!(directory.read(file).contains("cut at 2000 steps"), "{file}");
    }
}

#[test]
fn dot_has_one_edge_for_each_node() {
    let (steps, _) = run_trace("queens 5");
    let directory = TestDirectory::new();
    directory.run("trace queens 5 -o t.dot").assert_exit_code(0);
    let nodes: u64 = ["try", "reject", "solution"].map(|event| count_events(&steps, event)).iter().sum();
    assert_eq!(directory.read("t.dot").matches(" -> ").count() as u64, nodes);
}

#[test]
fn vertex_names_are_escaped() {
    let directory = TestDirectory::new();
    directory.write("g.csv", "from,to\n\"a\"\"\\\",</script><b>&\n");
    for file in ["t.dot", "t.svg", "t.html"] {
        directory.run(&format!("trace hamilton g.csv -o {file}")).assert_exit_code(0);
    }
    assert!(directory.read("t.dot").contains(r#"a\"\\"#));
    assert!(directory.read("t.svg").contains("&lt;/script&gt;&lt;b&gt;&amp;"));
    assert_eq!(directory.read("t.html").matches("</script>").count(), 2);
}

#[test]
fn unsupported_engine_or_extension_is_usage_error() {
    run("trace queens 4 --engine varisat").assert_error(2, "use --engine backtrack, dpll");
    run("trace queens 4 --engine dpll --unpruned").assert_error(2, "no unpruned tree");
    let directory = TestDirectory::new();
    directory.run("trace queens 4 -o t.png").assert_error(2, ".html, .svg, .dot");
    assert_eq!(directory.list_files(), [""; 0]);
}

#[test]
fn optimization_trace_reports_objective_values() {
    for engine in ["backtrack", "dpll"].into_iter().chain(cfg!(feature = "cadical").then_some("cadical")) {
        let text = run(&format!("trace gold wheel:5 --engine {engine}")).assert_exit_code(0).stdout;
        assert!(
            text.contains("solution (gold regions: 1)") && (text.contains(" is gold") || text.contains("gold(")),
            "{text}"
        );
    }
    assert!(run("trace queens 4 --engine dpll --all").assert_exit_code(0).stdout.starts_with("decide queen in row"));
}
