//! Hamilton paths and cycles: published counts, the native engine against the cut-set encoding, and the command.

mod command;

use command::{TestDirectory, run, run_json, run_json_with_stdin, run_with_stdin};
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::problems::hamilton::{Hamilton, HamiltonProblem, Shape};
use reductio::{Engine, Graph, Settings, Status};

const CYCLE: Shape = Shape::Cycle { from: None };
const PATH: Shape = Shape::Path { from: None, to: None };
const ENCODINGS: [&str; 4] = ["merge", "cutset", "counter", "position"];

fn solve_status(graph: Graph, shape: Shape, settings: &Settings) -> Status {
    reductio::solve(&HamiltonProblem::from(Hamilton { graph, shape }), settings).unwrap().status
}

/// The generalized Petersen graph GP(`cycle_length`, `step`).
fn build_generalized_petersen(cycle_length: u32, step: u32) -> Graph {
    let edges = (0..cycle_length).flat_map(|index| {
        [
            (index, (index + 1) % cycle_length),
            (index, cycle_length + index),
            (cycle_length + index, cycle_length + (index + step) % cycle_length),
        ]
    });
    Graph::new(2 * cycle_length as usize, &edges.collect_vec(), false)
}

#[test]
fn grid_path_counts_match_oeis() {
    // OEIS A096969.
    let counts: [u64; 9] = [1, 8, 40, 552, 8648, 458696, 27070560, 6046626568, 1490832682992];
    for (side, count) in (1..).zip(counts) {
        assert_eq!(run_json(&format!("count hamilton grid:{side}x{side}"))["count"], count.to_string());
    }
    assert_eq!(run_json("count hamilton grid:5x5 --engine backtrack")["count"], "8648");
    assert_eq!(run("list hamilton grid:5x5").assert_exit_code(0).stdout.lines().unique().count(), 8648);
}

#[test]
fn every_encoding_counts_a_cycle_once_and_a_free_path_twice() {
    for encoding in ENCODINGS {
        for (options, count) in [("", "120"), ("--from 2", "24"), ("--cycle", "12"), ("--cycle --directed", "24")] {
            let line = format!("count hamilton complete:5 {options} --engine varisat --encoding {encoding}");
            assert_eq!(run_json(&line)["count"], count, "{line}");
        }
    }
}

#[test]
fn exported_formula_has_one_projected_model_per_solution() {
    for encoding in ["counter", "position"] {
        for (options, count) in [("", "124"), ("--cycle", "2"), ("--from 1 --to 12", "4")] {
            let formula =
                run(&format!("encode hamilton grid:3x4 {options} --encoding {encoding}")).assert_exit_code(0).stdout;
            assert_eq!(run_json_with_stdin("count cnf -", formula)["count"], count, "{encoding} {options}");
        }
    }
    run("encode hamilton grid:3x4 --encoding cutset").assert_error(2, "--encoding counter");
}

#[test]
fn all_engines_handle_up_to_two_vertices() {
    let cases = [
        ("p edge 0 0", "", ["1", "0"]),
        ("p edge 1 0", "", ["1", "0"]),
        ("p edge 2 0", "", ["0", "0"]),
        ("p edge 2 1\ne 1 2", "", ["2", "0"]),
        ("p edge 2 1\ne 1 2", "--directed", ["1", "0"]),
        ("p edge 2 2\ne 1 2\ne 2 1", "--directed", ["2", "1"]),
    ];
    let engine_options = ENCODINGS.map(|encoding| format!("--encoding {encoding}"));
    let engine_options =
        engine_options.into_iter().chain(["auto", "backtrack", "native"].map(|engine| format!("--engine {engine}")));
    for (engine_option, (graph, options, counts)) in engine_options.cartesian_product(cases) {
        for (shape, count) in ["", "--cycle"].into_iter().zip(counts) {
            let arguments = format!("hamilton - {options} {shape} {engine_option}");
            assert_eq!(
                run_json_with_stdin(&format!("count {arguments}"), graph)["count"],
                count,
                "{arguments} on {graph}"
            );
            assert_eq!(
                run_json_with_stdin(&format!("solve {arguments}"), graph)["status"] == "sat",
                count != "0",
                "{arguments} on {graph}"
            );
        }
    }
}

/// These graphs are too large for brute force. Each has a 2-factor, so that most reach the later stages.
#[test]
fn native_and_merge_agree_with_cutset() {
    let build_settings = |engine: Engine, encoding: Option<&str>| Settings {
        encoding: encoding.map(str::to_owned),
        threads: 1,
        ..engine.into()
    };
    let (reference, optimized) = (
        build_settings(Engine::Varisat, Some("cutset")),
        [build_settings(Engine::Native, None), build_settings(Engine::Varisat, Some("merge"))],
    );
    let mut sat_count = 0;
    for seed in 0..2000 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let (vertex_count, directed) = (rng.random_range(12..=40), rng.random_bool(0.3));
        let mut order = (0..vertex_count).collect_vec();
        order.shuffle(rng);
        let cycles =
            order.chunks(rng.random_range(3..12)).flat_map(|cycle| cycle.iter().copied().circular_tuple_windows());
        let chords = (0..vertex_count * rng.random_range(2..=if directed { 10 } else { 6 }) / 4)
            .map(|index| (index % vertex_count, rng.random_range(0..vertex_count)));
        let graph = Graph::new(vertex_count as usize, &cycles.chain(chords).collect_vec(), directed);
        let shape = [CYCLE, CYCLE, PATH, Shape::Path { from: Some(0), to: Some(1) }][rng.random_range(0..4)];
        let expected = solve_status(graph.clone(), shape, &reference);
        optimized
            .iter()
            .for_each(|settings| assert_eq!(solve_status(graph.clone(), shape, settings), expected, "seed {seed}"));
        sat_count += u32::from(expected == Status::Sat);
    }
    assert!((400..1600).contains(&sat_count), "{sat_count}");
}

#[test]
fn generalized_petersen_graphs_follow_robertsons_theorem() {
    for cycle_length in (5..40).chain(1001..1007) {
        let expected = if cycle_length % 6 == 5 { Status::Unsat } else { Status::Sat };
        assert_eq!(
            solve_status(build_generalized_petersen(cycle_length, 2), CYCLE, &Engine::Native.into()),
            expected,
            "{cycle_length}"
        );
    }
}

#[test]
fn million_vertex_path_does_not_overflow_the_stack() {
    let vertex_count = 1_000_000;
    let line = Graph::new(vertex_count as usize, &(0..vertex_count).tuple_windows().collect_vec(), false);
    for engine in [Engine::Auto, Engine::Backtrack] {
        assert_eq!(solve_status(line.clone(), PATH, &Settings { threads: 1, ..engine.into() }), Status::Sat);
    }
    assert_eq!(solve_status(line, CYCLE, &Settings::default()), Status::Unsat);
}

#[test]
fn unsat_result_states_the_obstruction() {
    let cases = [
        ("-", "a b\nb c\nd e", "a and d are in different connected components"),
        ("- --cycle", "a b\nb c\nc a\nc d", "c is a cut vertex"),
        ("-", "hub a\nhub b\nhub c", "a, b and c are in different leaf blocks"),
        ("- --directed --from b", "a b\nb c", "no path from b to a"),
        ("- --cycle", "x y\nx a\nx b\nx c\ny a\ny b\ny c", "removing x and y leaves 3 components"),
        ("grid:101x101 --cycle", "", "sides of 5101 and 5100"),
        ("grid:101x101 --from 2", "", "start and end on the larger side"),
        ("grid:100x100 --from 1 --to 3", "", "end on the side where it does not start"),
        ("complete:4 --from 1 --to 1", "", "only a cycle"),
    ];
    for (arguments, graph, reason) in cases {
        let output = run_with_stdin(&format!("solve hamilton {arguments}"), graph).assert_exit_code(0).stdout;
        assert!(output.contains("unsat") && output.contains(reason), "{output}");
    }
}

#[test]
fn check_parses_solve_output_and_reports_the_violation() {
    let directory = TestDirectory::new();
    directory.write(
        "roads.csv",
        "from,to\nNew York,Łódź\nŁódź,\"Washington, DC\"\n\"Washington, DC\",A -> B\nA -> B,New York\n",
    );
    let check =
        |solution: &str| directory.write("route", solution).run("check hamilton roads.csv --cycle --solution route");
    for format in ["", "--json"] {
        check(&directory.run(&format!("solve hamilton roads.csv --cycle {format}")).assert_exit_code(0).stdout)
            .assert_exit_code(0);
    }
    check("Łódź -> \"Washington, DC\" -> \"A -> B\" -> \"New York\" -> Łódź").assert_exit_code(0);
    check("Łódź\r\nWashington, DC\r\nA -> B\r\nNew York\r\n").assert_exit_code(0);
    check("Łódź \"New York\"").assert_error(1, "Washington, DC is never visited");
    check("Łódź \"A -> B\"").assert_error(1, "no edge from Łódź to A -> B");
    check("Łódź \"New York\" Łódź \"New York\"").assert_error(1, "Łódź is visited twice");
    check("Lodz").assert_error(1, "is not a vertex");
    run_with_stdin("check hamilton grid:2x3 --cycle --solution -", "1 4 5 2 3 6")
        .assert_error(1, "no edge from 6 to 1");
}

#[test]
fn invalid_endpoints_are_rejected() {
    run("solve hamilton usa --from me").assert_error(1, "use --from \"ME\"");
    run("solve hamilton usa --cycle --from ME --to CA").assert_error(2, "a cycle ends where it starts");
    assert_eq!(run_json("solve hamilton grid:4x4 --cycle --from 7")["solution"][0], "7");
    assert_eq!(run_json("solve hamilton usa --to CA")["solution"][0], "ME");
}
