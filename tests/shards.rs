//! Shards, their records, `merge` and `split`.

mod command;

use command::{TestDirectory, run, run_json_with_stdin};
use serde_json::{Value as Json, json};

/// A directory with the records `1` to `3` of a command line's three shards.
fn run_shards(line: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    for shard in 1..=3 {
        directory.write(
            &shard.to_string(),
            run(&format!("{line} --shard {shard}/3 --threads {shard} --json")).assert_exit_code(0).stdout,
        );
    }
    directory
}

fn merge_records(directory: &TestDirectory, files: &str, code: i32) -> Json {
    directory.run(&format!("merge {files} --json")).assert_exit_code(code).parse_records().pop().unwrap()
}

#[test]
fn count_needs_every_shard_once() {
    let directory = run_shards("count queens 10");
    let complete = merge_records(&directory, "3 1 2 1", 0);
    assert_eq!((&complete["status"], &complete["count"]), (&json!("complete"), &json!("724")));
    let partial = merge_records(directory.write("killed", ""), "1 3 killed", 3);
    assert_eq!((&partial["status"], &partial["missing"]), (&json!("unknown"), &json!([2])));
    directory.run("merge 2").assert_error(3, "shards to run again: 1,3");
}

#[test]
fn unsat_and_optimal_need_every_shard_but_sat_needs_one() {
    for (line, status) in [("solve cnf pigeons:5", "unsat"), ("solve gold mcgregor:4 --engine varisat", "optimal")] {
        let directory = run_shards(line);
        assert_eq!(merge_records(&directory, "1 2 3", 0)["status"], status);
        assert_eq!(merge_records(&directory, "1 2", 3)["status"], "unknown");
    }
    assert_eq!(
        merge_records(&run_shards("solve longest-path grid:3x3 --engine backtrack"), "1 2 3", 0)["objective"],
        8
    );
    assert_eq!(merge_records(&run_shards("solve queens 10 --engine backtrack"), "2", 0)["status"], "sat");
}

#[test]
fn unfinished_shard_is_reported_missing() {
    let directory = TestDirectory::new();
    directory.write("1", run("solve cnf pigeons:30 --shard 1/1 --timeout 0.2 --json").assert_exit_code(3).stdout);
    assert_eq!(merge_records(&directory, "1", 3)["missing"], json!([1]));
}

#[test]
fn lists_are_merged_and_truncation_is_rejected() {
    let directory = run_shards("list queens 8");
    assert_eq!(directory.run("merge 1 2 3 2 --json").assert_exit_code(0).parse_records().len(), 92);
    let first = directory.read("1");
    directory
        .write("cut", format!("{}\n", first.lines().next().unwrap()))
        .run("merge cut 2 3")
        .assert_error(1, "cut off");
    directory.write("cut", &first[..first.len() - 20]).run("merge cut 2 3").assert_error(1, "cut off");
}

#[test]
fn each_instance_of_a_file_is_merged() {
    let puzzles = TestDirectory::new();
    puzzles.write("four", "1...............\n12..34..........\n");
    let directory = run_shards(&format!("count sudoku {}", puzzles.path("four").display()));
    let counts: Vec<Json> = directory
        .run("merge 1 2 3 --json")
        .assert_exit_code(0)
        .parse_records()
        .iter()
        .map(|record| record["count"].clone())
        .collect();
    assert_eq!(counts, ["72", "12"]);
}

#[test]
fn record_of_another_job_is_rejected() {
    let directory = run_shards("count queens 8");
    for other in
        ["count queens 9 --shard 2/3", "count queens 8 --shard 2/4", "count queens 8 --shard 2/3 --engine dpll"]
    {
        directory
            .write("other", run(&format!("{other} --json")).stdout)
            .run("merge 1 other 3")
            .assert_error(1, "another job");
    }
    directory
        .write("other", run("count queens 8 --json").stdout)
        .run("merge other")
        .assert_error(1, "not from a sharded run");
    directory
        .write("other", directory.read("1").replace("\"format\":1", "\"format\":9"))
        .run("merge other")
        .assert_error(1, "format 9");
}

/// Records in format 1. Every later version must still merge these.
#[test]
fn format_1_is_read() {
    let format_record = |index, count| {
        format!(
            r#"{{"problem":"queens","instance":"8","engine":"native","encoding":null,"status":"partial","count":"{count}",
            "seconds":{{"read":0.0,"encode":0.0,"solve":0.1,"total":0.1}},"stats":{{}},"shard":{{"format":1,"index":{index},
            "of":2,"job":"00ff","verb":"count","limit":null,"instance":1,"instances":1,"finished":true}}}}"#
        )
        .replace('\n', "")
    };
    assert_eq!(
        run_json_with_stdin("merge -", format!("{}\n{}\n", format_record(1, 50), format_record(2, 42)))["count"],
        "92"
    );
}

#[test]
fn cubes_partition_the_solutions() {
    let directory = TestDirectory::new();
    directory.run("split queens 8 --cubes 7 --dir .").assert_exit_code(0);
    let count_models = |file: &String| {
        directory.run(&format!("count cnf {file} --json")).parse_records()[0]["count"]
            .as_str()
            .unwrap()
            .parse::<u32>()
            .unwrap()
    };
    assert_eq!((directory.list_files().len(), directory.list_files().iter().map(count_models).sum::<u32>()), (7, 92));
    let icnf = run("split queens 8 --cubes 7 --no-comments").assert_exit_code(0).stdout;
    assert!(icnf.starts_with("p inccnf\n"));
    assert_eq!(icnf.lines().filter(|line| line.starts_with("a ")).count(), 7);
}
