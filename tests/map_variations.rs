//! Precolors, capacities and weights of `gold` and `color`: the options, and the shortcuts of `auto` on instances that
//! are too large for the conformance suite.

mod command;

use command::{TestDirectory, run, run_json};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::problems::Listed;
use reductio::problems::color::{Color, ColorRestrictions};
use reductio::problems::gold::Gold;
use reductio::{Engine, Graph, Problem, Settings};

const CLIQUE: &str = "A B\nA C\nA D\nB C\nB D\nC D\n";

#[test]
fn precolor_holds_under_each_engine() {
    for engine in ["auto", "native", "backtrack", "varisat --break-symmetry"] {
        let record = run_json(&format!("solve gold usa --precolor CA=Blue --precolor ME=gold --engine {engine}"));
        assert_eq!((&record["solution"]["CA"], &record["objective"]), (&"blue".into(), &3.into()), "{engine}");
        let record = run_json(&format!("solve color petersen --precolor 1=5 --engine {engine}"));
        assert_eq!((&record["solution"]["1"], &record["objective"]), (&5.into(), &5.into()), "{engine}");
    }
    // By symmetry, a quarter of the 25623183458304 four-colorings.
    assert_eq!(run_json("count color usa --colors 4 --precolor CA=2")["count"], "6405795864576");
}

#[test]
fn invalid_precolors_are_reported() {
    for (options, message) in
        [("ca=blue", "\"CA=blue\""), ("CA=green", "red, white"), ("CA=red --precolor CA=blue", "two")]
    {
        let output = run(&format!("solve gold usa --precolor {options}"));
        assert!(output.stdout.is_empty() && output.stderr.contains(message), "{}", output.stderr);
    }
    let record = run_json("solve gold usa --precolor CA=red --precolor NV=red");
    assert_eq!(record["status"], "unsat");
    assert!(record["reason"].as_str().unwrap().contains("same precolor"));
}

#[test]
fn capacity_forces_gold_and_further_colors() {
    assert_eq!(run_json("solve gold usa --max-per-color 13")["objective"], 10);
    assert_eq!(run_json("solve gold usa --max-per-color 12")["status"], "unsat");
    assert_eq!(run_json("solve color usa --max-per-color 12")["objective"], 5);
    assert_eq!(run_json("solve gold map:400 --max-per-color 100")["objective"], 100);
}

#[test]
fn weight_tables_in_several_layouts_agree() {
    let directory = TestDirectory::new();
    directory.write("map.txt", CLIQUE);
    for (table, options) in [
        ("A 4\nB 1.5\nC 3\nD 2\n", ""),
        ("Areas\n\nstate;area\nD;2\nC;3\nB;1,5\nA;4\nE;1\n", ""),
        (",weight,name\n0,4,A\n1,1.5,B\n2,3,C\n3,2,D\n", ""),
        ("name,people,area\nA,1,4\nB,9,1.5\nC,9,3\nD,9,2\n", "--weight-field area"),
    ] {
        directory.write("weights.csv", table);
        let record =
            &directory.run(&format!("solve gold map.txt --weights weights.csv --json {options}")).parse_records()[0];
        assert_eq!((&record["objective"], &record["solution"]["B"]), (&1.5.into(), &"gold".into()), "{table}");
    }
    for (table, message) in [
        ("A 4\nB 1\nC 3\n", "region \"D\" has no row"),
        ("A 4\nB 1\nC 3\nD 2\nA 5\n", "is also in line 1"),
        ("A 4\nB -1\nC 3\nD 2\n", "negative weight"),
        ("name,people,area\nA,1,4\nB,9,1\nC,9,3\nD,9,2\n", "--weight-field"),
    ] {
        directory.write("weights.csv", table).run("solve gold map.txt --weights weights.csv").assert_error(1, message);
    }
}

#[test]
fn weight_field_is_read_from_maps_and_node_attributes() {
    let directory = TestDirectory::new();
    let graph = "graph { 3 [area=7]; 1 [area=9]; 4 [area=2]; 2 [area=8]; 1--2; 1--3; 1--4; 2--3; 2--4; 3--4 }";
    let map = r#"{"type": "Feature", "properties": {"name": "A", "Area": 2.5},
        "geometry": {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}}"#;
    directory.write("graph.dot", graph).write("map.json", map);
    let record = &directory.run("solve gold graph.dot --weight-field area --json").parse_records()[0];
    assert_eq!((&record["objective"], &record["solution"]["4"]), (&2.into(), &"gold".into()));
    let record = &directory.run("solve gold map.json --weight-field area --precolor A=gold --json").parse_records()[0];
    assert_eq!(record["objective"], 2.5);
    directory.run("solve gold map.json --weight-field people").assert_error(1, "Area");
}

/// Several small maps, some of which share a vertex, with random restrictions.
fn generate_instance(rng: &mut Pcg64Mcg) -> (Graph, ColorRestrictions) {
    let (mut edges, mut end) = (Vec::new(), 1);
    for _ in 0..rng.random_range(1..4) {
        let name = format!("map:{},seed={}", rng.random_range(4..9), rng.random::<u32>());
        let (part, start) = (Gold::open(&name, &Default::default()).unwrap(), end - rng.random_range(0..2));
        edges.extend(part.graph.edges().map(|(u, v)| ((start + u) as u32, (start + v) as u32)));
        end = start + part.graph.len();
    }
    let precolors = (0..rng.random_range(0..4)).map(|_| (rng.random_range(0..end), rng.random_range(0..4))).collect();
    let max_per_color = rng.random_bool(0.3).then(|| end / 4 + rng.random_range(1..3));
    (Graph::new(end, &edges, false), ColorRestrictions { precolors, max_per_color })
}

fn assert_auto_matches_the_reduction(problem: &impl Problem, seed: u64) {
    let auto = Settings { threads: 1 + seed as usize % 2, threshold_override: Some(seed), ..Settings::default() };
    let reference = Settings { threads: 1, ..Engine::Varisat.into() };
    let [actual, expected] = [&auto, &reference].map(|settings| {
        let outcome = reductio::count(problem, Some(40), settings).unwrap();
        (outcome.status, outcome.objective, outcome.count)
    });
    assert_eq!(actual, expected, "seed {seed}");
}

#[test]
fn auto_matches_the_reduction_on_components_and_blocks() {
    for seed in 0..80 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let (graph, restrictions) = generate_instance(rng);
        let (mut color, mut gold) = (Color::new(graph.clone(), None), Gold::new(graph, None));
        (color.instance.restrictions, gold.instance.restrictions) = (restrictions.clone(), restrictions);
        gold.instance.weights =
            rng.random_bool(0.5).then(|| (0..gold.graph.len()).map(|_| rng.random_range(0..30)).collect());
        assert_auto_matches_the_reduction(&color, seed);
        assert_auto_matches_the_reduction(&gold, seed);
    }
}

#[test]
fn list_continues_from_the_first_coloring() {
    let output = run("list color map:3000 --limit 10 --precolor 7=3").assert_exit_code(0);
    assert_eq!(output.stdout.lines().unique().count(), 10);
}
