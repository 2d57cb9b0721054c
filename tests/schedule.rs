//! Scheduling: the published case, each native method against a simpler one, and file variants.

#![cfg(feature = "cli")]

mod command;

use command::{run_json, run_json_with_stdin, run_with_stdin};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::problems::schedule::Schedule;
use reductio::{Engine, Settings, Status};

const ROOTS: &str = "1.41\n1.73\n2.00\n2.23\n";

fn find_optimum(schedule: &Schedule, engine: Engine) -> i128 {
    let outcome = reductio::solve(schedule, &Settings { threads: 2, ..engine.into() }).unwrap();
    assert_eq!(outcome.status, Status::Optimal, "{schedule:?}");
    outcome.objective.unwrap()
}

/// Lengths that are spread evenly, nearly equal, or often repeated.
fn generate_lengths(jobs: usize, rng: &mut Pcg64Mcg) -> Vec<u64> {
    let max_length = u64::MAX >> rng.random_range(0..62);
    let (min_length, step) = [(0, 1), (max_length - max_length / 1000, 1), (0, max_length / 3)][rng.random_range(0..3)];
    (0..jobs).map(|_| rng.random_range(min_length..=max_length) / step * step).collect()
}

#[test]
fn lecture_example_has_the_published_makespan() {
    for engine in ["auto", "backtrack", "varisat"] {
        let record = run_json_with_stdin(&format!("solve schedule - --engine {engine}"), ROOTS);
        assert_eq!((&record["objective"], &record["difference"]), (&3.73.into(), &"0.09".into()));
    }
    let text = run_with_stdin("solve schedule -", ROOTS).assert_exit_code(0).stdout;
    assert!(
        ["at 3.73: 1.73 + 2.00", "at 3.64: 1.41 + 2.23", "difference: 0.09"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(run_json_with_stdin("count schedule -", ROOTS)["count"], "2");
    assert_eq!(run_json_with_stdin("solve schedule - --at-most 3.729", ROOTS)["status"], "unsat");
}

#[test]
fn decimals_are_exact() {
    assert_eq!(run_json_with_stdin("solve schedule - --at-most 0.3", "0.1 0.2 0.3")["status"], "sat");
    assert!(
        run_with_stdin("solve schedule - --json", "9007199254740993 1")
            .stdout
            .contains(r#""objective":9007199254740993"#)
    );
}

#[test]
fn native_equals_the_backtracker() {
    for seed in 0..1500 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let machines = [2, 2, 3, 4, 5][rng.random_range(0..5)];
        let schedule =
            Schedule::new(generate_lengths(rng.random_range(0..=if machines == 2 { 26 } else { 11 }), rng), machines);
        assert_eq!(find_optimum(&schedule, Engine::Native), find_optimum(&schedule, Engine::Backtrack), "{schedule:?}");
    }
}

/// The count meets in the middle without slicing, so it checks slices, threads and the table of sums.
#[test]
fn no_schedule_is_counted_below_the_optimum() {
    for seed in 0..12 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut lengths = generate_lengths(39, rng);
        if seed % 3 == 0 {
            lengths = (0..60).map(|job| rng.random_range(1..40) * 1000 + u64::from(job < 3)).collect();
        }
        let mut schedule =
            Schedule::new(lengths.iter().map(|length| length >> (6 * u32::from(seed % 3 != 0))).collect(), 2);
        schedule.at_most = Some(find_optimum(&schedule, Engine::Native) - 1);
        assert_eq!(
            reductio::count(&schedule, None, &Engine::Native.into()).unwrap().count,
            Some(0u32.into()),
            "{schedule:?}"
        );
    }
}

#[test]
fn large_instances_have_perfect_partitions() {
    for input in ["random:70,bits=48", "random:5000,bits=64"] {
        let record = run_json(&format!("solve schedule {input}"));
        assert!(record["status"] == "optimal" && (record["difference"] == "0" || record["difference"] == "1"));
    }
    assert_eq!(run_json("solve schedule random:300,bits=16 --machines 7")["status"], "optimal");
}

#[test]
fn each_improvement_saves_nodes() {
    let count_nodes = |options: &str| {
        let record = run_json(&format!("solve schedule random:14,bits=30 --engine backtrack --threads 1 {options}"));
        (record["stats"]["nodes"].as_u64().unwrap(), record["objective"].clone())
    };
    let (baseline_nodes, makespan) = count_nodes("--fix-first off --incremental off --prune off");
    assert_eq!(baseline_nodes, (1 << 15) - 1);
    for options in ["--prune off", "--fix-first off", "--fix-first off --prune off --tabulate 6"] {
        let (node_count, objective) = count_nodes(options);
        assert!(node_count < baseline_nodes && objective == makespan, "{options}");
    }
}

#[test]
fn file_variants_give_the_same_instance() {
    for text in [
        "1.41 1.73 2 2.23",
        "1.41, 1.73, 2.00, 2.23",
        "[1.41,1.73,2.0,2.23]",
        "1,41;1,73;2;2,23",
        "1,41 1,73\n2 2,23",
        "Length\r\n1,41\r\n1,73\r\n2\r\n2,23",
        "Plan for 2024\n\nJob;Duration (h)\n1;1,41\n2;1,73\n3;2\n4;2,23\n;",
        "# four jobs\nwash up 1.41\ndry 1.73\niron 2\nfold 2.23",
        "a\t1.41\nb\t1.73\nc\t2\nd\t2.23\nTotal\t7.37",
    ] {
        let record = run_json_with_stdin("solve schedule -", text);
        assert!(record["objective"] == 3.73 && record["solution"].as_array().unwrap().len() == 4, "{text:?}");
    }
}

#[test]
fn invalid_options_are_usage_errors() {
    run_with_stdin("solve schedule - --machines 0", ROOTS).assert_error(2, "--machines");
    run_with_stdin("solve schedule - --machines 3 --tabulate 2", ROOTS).assert_error(2, "--tabulate");
    run_with_stdin("solve schedule - --columns 1,1,1", ROOTS).assert_error(2, "NAME,LENGTH");
}
