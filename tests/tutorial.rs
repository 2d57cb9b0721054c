//! Runs the commands of the tutorial, and checks that they reproduce its plots. `REDRAW=1` replaces the plots.

mod command;

use std::fs;
use std::path::Path;

use command::{TestDirectory, run, run_json};

const CONFLICT_EXAMPLE: &str = "examples/conflict.cnf";

/// The labels in a plot: title, axes and legend. Its numbers, and whether a run timed out, depend on the machine.
fn extract_labels(svg: &str) -> Vec<&str> {
    svg.lines().filter(|line| line.starts_with(char::is_alphabetic) && *line != "timeout").collect()
}

#[test]
fn commands_reproduce_the_plots() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = root.join("docs");
    let tutorial = fs::read_to_string(docs.join("tutorial.md")).unwrap();
    let directory = TestDirectory::new();
    fs::create_dir(directory.path("examples")).unwrap();
    fs::copy(root.join(CONFLICT_EXAMPLE), directory.path(CONFLICT_EXAMPLE)).unwrap();
    let redraw = std::env::var_os("REDRAW").is_some();
    let commands: Vec<&str> = tutorial.lines().filter_map(|line| line.strip_prefix("reductio ")).collect();
    // Most of their time is spent waiting for timeouts, so they run concurrently unless their plots are stored.
    for group in commands.chunks(if redraw { 1 } else { commands.len() }) {
        std::thread::scope(|scope| {
            for line in group {
                scope.spawn(|| directory.run(line).assert_exit_code(0));
            }
        });
    }
    let images: Vec<&str> =
        tutorial.lines().filter_map(|line| line.split_once("](images/")?.1.strip_suffix(')')).collect();
    assert!(!images.is_empty());
    for image in images {
        // `--plots counting` writes the image `counting-scaling.svg` as `counting/scaling.svg`.
        let (actual, stored) = (directory.read(&image.replacen('-', "/", 1)), docs.join("images").join(image));
        if redraw {
            fs::write(&stored, &actual).unwrap();
        }
        let stored = fs::read_to_string(stored).unwrap();
        assert!(!extract_labels(&stored).is_empty());
        assert_eq!(extract_labels(&actual), extract_labels(&stored), "{image}");
    }
}

#[test]
fn conflict_and_counts_match_the_text() {
    let trace = run(&format!("trace cnf {CONFLICT_EXAMPLE} --engine cdcl --decisions=-7,-8,-1 --json"));
    let events = trace.assert_exit_code(0).parse_records();
    let learned = events.iter().find(|event| event.get("backjump_level").is_some()).unwrap();
    assert_eq!((&learned["clause"], &learned["backjump_level"]), (&serde_json::json!([-4, 7]), &1.into()));

    let options = "--engine cdcl --branching first --restarts off --phase-saving off --inprocessing off --threads 1";
    for (learning, expected) in [("off", 16_656), ("on", 29)] {
        let record = run_json(&format!("solve cnf ordering:9 {options} --learning {learning}"));
        assert_eq!(record["stats"]["conflicts"], expected);
    }
}
