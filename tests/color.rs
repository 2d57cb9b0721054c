//! Graph coloring: known values, and the native method and symmetry breaking against plain search.

mod command;

use command::{run, run_json, run_with_stdin};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::problems::color::Color;
use reductio::{Engine, Graph, Limits, Problem, Settings, Status};

#[test]
fn known_chromatic_numbers() {
    for (graph, colors) in [("usa", 4), ("petersen", 3), ("grid:30x40", 2), ("cycle:101", 3), ("complete:70", 70)] {
        let record = run_json(&format!("solve color {graph}"));
        assert_eq!((&record["status"], &record["objective"]), (&"optimal".into(), &colors.into()), "{graph}");
    }
    assert_eq!(run_json("solve color map:5000")["objective"], 4);
}

#[test]
fn counts_are_of_labeled_colorings() {
    assert_eq!(run_json("count color usa --colors 4")["count"], "25623183458304");
    assert_eq!(run_json("count color usa")["count"], "25623183458304");
    for encoding in Color::ENCODINGS {
        let command =
            format!("count color petersen --colors 3 --engine varisat --encoding {encoding} --break-symmetry");
        assert_eq!(run_json(&command)["count"], "120", "{encoding}");
    }
}

/// Generates a graph that is often disconnected and often triangle-free, so that its clique bound is weak.
fn generate_graph(rng: &mut Pcg64Mcg, max_len: u32) -> Graph {
    let (len, density, allows_triangles) =
        (rng.random_range(0..=max_len), rng.random_range(0.1..0.8), rng.random_bool(0.7));
    let mut edges: Vec<(u32, u32)> = Vec::new();
    for [u, v] in (0..len).array_combinations() {
        let is_common_neighbor = |w| edges.contains(&(w, u)) && edges.contains(&(w, v));
        if rng.random_bool(density) && (allows_triangles || !(0..u).any(is_common_neighbor)) {
            edges.push((u, v));
        }
    }
    Graph::new(len as usize, &edges, false)
}

#[test]
fn native_engine_agrees_with_the_plain_encoding() {
    for seed in 0..2000 {
        let problem = Color::new(generate_graph(&mut Pcg64Mcg::seed_from_u64(seed), 18), None);
        let native = Settings { threads: 1 + usize::from(seed % 8 == 0), seed, ..Engine::Native.into() };
        let outcome = reductio::solve(&problem, &native).unwrap();
        assert_eq!(outcome.status, Status::Optimal, "seed {seed}");
        // The coloring is verified, so it remains to refute one color fewer.
        if let Some(fewer) = problem.with_bound(outcome.objective.unwrap() - 1) {
            let plain = if fewer.color_count > Some(6) { Engine::Backtrack } else { Engine::Varisat };
            let mut plain = Settings { threads: 1, ..plain.into() };
            plain.style.break_symmetry = plain.engine == Engine::Backtrack;
            for settings in [&plain, &native] {
                assert_eq!(reductio::solve(&fewer, settings).unwrap().status, Status::Unsat, "seed {seed}");
            }
        }
    }
}

#[test]
fn breaking_symmetry_keeps_the_chromatic_number() {
    for (seed, encoding) in (0..1500).zip(Color::ENCODINGS.iter().cycle()) {
        let problem = Color::new(generate_graph(&mut Pcg64Mcg::seed_from_u64(seed), 14), None);
        let mut settings = Settings { encoding: Some(encoding.to_string()), ..Engine::Varisat.into() };
        settings.style.break_symmetry = true;
        let minimize = |settings: &Settings| reductio::solve(&problem, settings).unwrap().objective;
        assert_eq!(minimize(&settings), minimize(&Settings { threads: 1, ..Engine::Backtrack.into() }), "seed {seed}");
    }
}

#[test]
fn native_engine_is_correct_at_any_threshold() {
    for seed in 0..600 {
        let problem = Color::new(generate_graph(&mut Pcg64Mcg::seed_from_u64(seed), 14), None);
        let native =
            Settings { threads: 1 + seed as usize % 3, threshold_override: Some(seed), ..Engine::Native.into() };
        let solve = |settings: &Settings| {
            reductio::solve(&problem, settings).map(|outcome| (outcome.status, outcome.objective)).unwrap()
        };
        assert_eq!(solve(&native), solve(&Settings { threads: 1, ..Engine::Backtrack.into() }), "seed {seed}");
    }
}

#[test]
fn trivial_conflict_search_obeys_the_limits() {
    let edges = (0..300).array_combinations().map(|[u, v]| (u, v)).collect_vec();
    let (problem, limits) = (Color::new(Graph::new(300, &edges, false), Some(3)), Limits::default());
    assert!(problem.find_trivial_conflict(&limits).is_some());
    limits.cancel();
    assert_eq!(problem.find_trivial_conflict(&limits), None);
}

#[test]
fn unsat_reason_lists_a_clique() {
    let record = run_json("solve color complete:4 --colors 3");
    assert_eq!(record["reason"], "4 vertices are pairwise adjacent: 1, 2, 3, 4");
}

#[test]
fn check_counts_the_colors_in_use() {
    let check =
        |options: &str, solution: &str| run_with_stdin(&format!("check color path:3 {options} --solution -"), solution);
    assert_eq!(check("", "Color 7: 1, 3\nColour 2: 2").assert_exit_code(0).stdout, "valid: colours = 2\n");
    check("--colors 3", "color 7: 1, 3; color 2: 2").assert_error(1, "vertex 1 has color 7, but the last color is 3");
    check("", r#"{"1": 1, "2": 1, "3": 2}"#).assert_error(1, "the neighbors 1 and 2 both have color 1");
    check("", r#"{"1": 0, "2": 1, "3": 2}"#).assert_error(1, "expected a number from 1");
}

#[test]
fn encode_requires_a_color_count_or_an_objective_format() {
    run("encode color petersen").assert_error(2, "--colors");
    assert!(
        run("encode color petersen --colors 3 --no-comments").assert_exit_code(0).stdout.starts_with("p cnf 30 85\n")
    );
    assert!(run("encode color petersen --format wcnf").assert_exit_code(0).stdout.contains("needed(3)"));
}
