//! The traveling salesman problem: the native method against dynamic programming, and the TSPLIB parser.

#![cfg(feature = "cli")]

mod command;

use command::{TestDirectory, run_json, run_json_with_stdin, run_with_stdin};
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::problems::tsp::{Distances, Metric, Tsp};
use reductio::{Engine, Settings, Status};

fn make_native_settings(seed: u64) -> Settings {
    Settings { threads: 1, seed, ..Engine::Native.into() }
}

fn make_instance(cities: usize, distances: Distances) -> Tsp {
    Tsp::new((0..cities).map(|city| city.to_string()).collect(), distances)
}

/// Matrices and points, with many ties or with huge distances.
fn generate_instance(cities: usize, rng: &mut Pcg64Mcg) -> Tsp {
    let range = [3, 10, 1000, Tsp::MAX_DISTANCE / 4][rng.random_range(0..4)];
    if rng.random_bool(0.4) {
        let points = (0..cities).map(|_| [rng.random_range(0..range) as f64, rng.random_range(0..range) as f64, 0.0]);
        return make_instance(cities, Distances::Points(Metric::Euclidean, points.collect()));
    }
    let directed = rng.random_bool(0.5);
    let mut entries = (0..cities * cities).map(|_| rng.random_range(-range / 8..range)).collect_vec();
    for [a, b] in (0..cities).array_combinations().filter(|_| !directed) {
        entries[b * cities + a] = entries[a * cities + b];
    }
    make_instance(cities, Distances::Matrix { entries, directed })
}

/// The minimum length and the number of tours that have it, by Held and Karp's dynamic program.
fn solve_by_held_karp(tsp: &Tsp) -> (i128, u64) {
    let cities = tsp.city_count();
    let add = |best: &mut (i64, u64), length: i64, tour_count| match length.cmp(&best.0) {
        std::cmp::Ordering::Less => *best = (length, tour_count),
        std::cmp::Ordering::Equal => best.1 += tour_count,
        std::cmp::Ordering::Greater => {}
    };
    let mut paths = vec![vec![(i64::MAX, 0); cities]; 1 << cities];
    paths[1][0] = (0, 1);
    for (visited, end) in (1..1 << cities).step_by(2).cartesian_product(0..cities) {
        let (length, tour_count) = paths[visited][end];
        for next in (1..cities).filter(|next| tour_count > 0 && visited >> next & 1 == 0) {
            add(&mut paths[visited | 1 << next][next], length + tsp.distance(end, next), tour_count);
        }
    }
    let mut best = (i64::MAX, 0);
    for (end, &(length, tour_count)) in paths[(1 << cities) - 1].iter().enumerate().skip(1) {
        add(&mut best, length + tsp.distance(end, 0), tour_count);
    }
    (best.0.into(), if tsp.is_symmetric() { best.1 / 2 } else { best.1 })
}

#[test]
fn native_equals_dynamic_programming() {
    for seed in 0..400 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let tsp = generate_instance(rng.random_range(5..=13), rng);
        let (length, tours) = solve_by_held_karp(&tsp);
        let outcome = reductio::solve(&tsp, &make_native_settings(seed)).unwrap();
        assert_eq!((outcome.status, outcome.objective), (Status::Optimal, Some(length)), "{tsp:?}");
        let counted = reductio::count(&tsp, Some(40), &make_native_settings(seed)).unwrap();
        assert_eq!(counted.count, Some(tours.min(40).into()), "{tsp:?}");
    }
}

/// With a loose bound, a cut or a dropped edge that loses any tour shows in the count.
#[test]
fn native_counts_like_the_backtracker() {
    for seed in 0..200 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut tsp = generate_instance(rng.random_range(5..=10), rng);
        let pairs = (0..rng.random_range(0..4)).map(|_| (rng.random_range(0..5), rng.random_range(0..5)));
        tsp.fixed_edges = pairs.filter(|(a, b)| a != b).collect();
        let optimum = reductio::solve(&tsp, &Engine::Backtrack.into()).unwrap().objective;
        assert_eq!(reductio::solve(&tsp, &make_native_settings(seed)).unwrap().objective, optimum, "{tsp:?}");
        tsp.at_most = optimum.map(|length| length + length.abs() / 6);
        let [actual, expected] = [make_native_settings(seed), Engine::Backtrack.into()]
            .map(|engine| reductio::count(&tsp, Some(60), &engine));
        assert_eq!(actual.unwrap().count, expected.unwrap().count, "{tsp:?}");
    }
}

/// Too large for brute force, but large enough to need combs and branching.
#[test]
fn the_optimum_does_not_depend_on_the_order_of_the_cities() {
    for seed in 0..25 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut points = (0..70).map(|_| [rng.random_range(0.0..1e6), rng.random_range(0.0..1e6), 0.0]).collect_vec();
        let length = reductio::solve(
            &make_instance(70, Distances::Points(Metric::Euclidean, points.clone())),
            &make_native_settings(0),
        );
        let length = length.unwrap().objective.unwrap();
        points.shuffle(rng);
        let mut tsp = make_instance(70, Distances::Points(Metric::Euclidean, points));
        for (bound, status) in [(length, Status::Sat), (length - 1, Status::Unsat)] {
            tsp.at_most = Some(bound);
            assert_eq!(reductio::solve(&tsp, &make_native_settings(seed)).unwrap().status, status, "seed {seed}");
        }
    }
}

/// The shortest tour of these cities has a length near 360,000.
#[test]
fn heuristic_tour_and_one_tree_bound_are_within_three_percent() {
    assert_eq!(run_json("solve tsp random:2500 --at-most 350000")["status"], "unsat");
    assert_eq!(run_json("solve tsp random:2500 --at-most 370000")["status"], "sat");
}

/// The 1-tree bound of evenly spaced cities is exact, so one unit more would contradict the tour.
#[test]
fn a_large_instance_with_a_tight_bound_is_proved() {
    let two_rows = (0..350).cartesian_product(0..2).map(|(x, y)| format!("{} {}", 10 * x, 10 * y)).collect_vec();
    let file = format_coordinate_file("EUC_2D", &two_rows.iter().map(String::as_str).collect_vec());
    let record = run_json_with_stdin("solve tsp - --threads 1", &file);
    assert_eq!((&record["status"], &record["objective"]), (&"optimal".into(), &7000.into()));
}

fn format_explicit_file(format: &str, weights: &str) -> String {
    format!(
        "TYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {format}\nEDGE_WEIGHT_SECTION\n{weights}\nEOF\n"
    )
}

fn format_coordinate_file(weight_type: &str, points: &[&str]) -> String {
    let rows = points.iter().zip(1..).map(|(point, city)| format!("{city} {point}")).join("\n");
    format!("dimension : {}\nedge_weight_type : {weight_type}\nnode_coord_section\n{rows}", points.len())
}

#[test]
fn every_matrix_format_gives_the_same_tour() {
    for (formats, weights) in [
        (&["FULL_MATRIX"][..], "9999 1 2 4 1 9999 8 16\n2 8 9999 32.5 4 16 32.5 9999"),
        (&["UPPER_ROW", "LOWER_COL"], "1 2 4 8 16 32.5"),
        (&["LOWER_ROW", "UPPER_COL"], "1 2 8 4 16 32.5"),
        (&["UPPER_DIAG_ROW", "LOWER_DIAG_COL"], "0 1 2 4 0 8 16 0 32.5 0"),
        (&["LOWER_DIAG_ROW", "UPPER_DIAG_COL"], "0 1 0 2 8 0 4 16 32.5 0"),
    ] {
        for format in formats {
            let record = run_json_with_stdin("solve tsp -", format_explicit_file(format, weights));
            assert_eq!(record["objective"], 30.0, "{format}");
            assert_eq!(record["solution"], serde_json::json!(["1", "3", "2", "4"]), "{format}");
        }
    }
}

#[test]
fn every_weight_type_rounds_as_tsplib_does() {
    for (weight_type, points, distance) in [
        ("EUC_2D", ["0 0", "1.5 2"], 3),
        ("EUC_3D", ["0 0 0", "2 3 6"], 7),
        ("CEIL_2D", ["0 0", "1 1"], 2),
        ("MAN_2D", ["0 0", "1.3 -1.3"], 3),
        ("MAN_3D", ["0 0 0", "1 2 3"], 6),
        ("MAX_2D", ["0 0", "1 -2.6"], 3),
        ("MAX_3D", ["0 0 0", "1 2 3"], 3),
        ("ATT", ["0 0", "1e1 0"], 4),
        ("GEO", ["0 0", "0 0.30"], 56),
        ("XRAY1", ["1 0 0", "358 1 2"], 300),
        ("XRAY2", ["0 0 0", "1 3 1"], 200),
    ] {
        assert_eq!(
            run_json_with_stdin("solve tsp -", format_coordinate_file(weight_type, &points))["objective"],
            2 * distance,
            "{weight_type}"
        );
    }
}

#[test]
fn fixed_edges_are_enforced() {
    let square = format_coordinate_file("EUC_2D", &["0 0", "3 0", "3 4", "0 4", "0 2"]);
    assert_eq!(run_json_with_stdin("solve tsp -", &square)["objective"], 14);
    assert_eq!(run_json_with_stdin("solve tsp -", format!("{square}\nFIXED_EDGES_SECTION\n1 3\n-1"))["objective"], 17);
    assert_eq!(
        run_json_with_stdin("solve tsp -", format!("{square}\nFIXED_EDGES_SECTION\n1 2 2 3 3 1 -1"))["status"],
        "unsat"
    );
}

#[test]
fn distance_unit_follows_the_extent() {
    let length = run_json_with_stdin("solve tsp -", "0 0\n1.5 0\n0 1.5")["objective"].as_f64().unwrap();
    assert!((length - 1.5 * (2.0 + 2f64.sqrt())).abs() < 2e-8, "{length}");
    assert_eq!(run_json_with_stdin("solve tsp -", "0 0\n3e-9 4e-9")["objective"], 1e-8);
}

#[test]
fn invalid_tsplib_files_report_line_and_cause() {
    let three = format_coordinate_file("EUC_2D", &["0 0", "1 1", "2 2"]);
    for (text, expected) in [
        (format_explicit_file("UPPER_ROW", "1 2 4 8 16"), ":5: EDGE_WEIGHT_SECTION has 5 weights"),
        (format_explicit_file("UPPER_ROW", "1 2 4\n8 1x 3"), ":7: invalid distance \"1x\""),
        (format_explicit_file("FULL_MATRIX", "0 1 2 4 1 0 8 16 2 8 0 32 4 16 31 0"), "from 3 to 4 and back differ"),
        (three.replace(": 3", ": 4"), ":3: NODE_COORD_SECTION has 3 cities"),
        (three.replace(": 3", ": 99999999"), "exceed the limit"),
        (three.replace("3 2 2", "2 2 2"), ":6: duplicate city 2"),
        (three.replace("3 2 2", "3 2 nan"), ":6: invalid coordinate"),
        (three.replace("EUC_2D", "SPECIAL"), ":2: unsupported EDGE_WEIGHT_TYPE"),
        (format!("TYPE: CVRP\n{three}"), ":1: unsupported TYPE"),
        (format!("{three}\nEOF\n{three}"), ":8: text after EOF"),
        (format!("{three}\nEDGE_WEIGHT_SECTION\n1 2 3"), ":7: EDGE_WEIGHT_SECTION requires"),
    ] {
        run_with_stdin("solve tsp -", text).assert_error(1, expected);
    }
}

#[test]
fn check_reports_the_violated_constraint() {
    let directory = TestDirectory::new();
    directory.write("four.tsp", format_explicit_file("UPPER_ROW", "1 2 4 8 16 32"));
    let check = |tour: &str| directory.write("tour", tour).run("check tsp four.tsp --at-most 50 --solution tour");
    assert!(check("TYPE: TOUR\nTOUR_SECTION\n2\n3\n4\n1\n-1\nEOF").assert_exit_code(0).stdout.contains("45"));
    check("1 2 2 3").assert_error(1, "visited twice");
    check("1 2 3").assert_error(1, "4 is never visited");
    check("1 2 4 3").assert_error(1, "violates the bound 50");
}

#[test]
fn a_tour_is_a_set_of_edges() {
    assert_eq!(run_json("count tsp random:6 --at-most 1e9")["count"], "60");
    assert_eq!(run_json("count tsp asymmetric:6 --at-most 1e9")["count"], "120");
}
