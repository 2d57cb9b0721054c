//! Least gold: published values, the native engine against the plain encoding, and the solution format.

mod command;

use command::{run, run_json, run_json_with_stdin, run_with_stdin};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::formula::{Encoder, Lit};
use reductio::problems::Listed;
use reductio::problems::gold::Gold;
use reductio::{Engine, Graph, Problem, Reduction, Settings, Status, Value};
use reductio_encodings::problems::gold::GoldEncoding;
use varisat::ExtendFormula;

#[test]
fn small_maps_of_the_course_notes() {
    let square = "A B\nA C\nB D\nC D\n";
    let (three, four) = ("A B\nA C\nB C\n", "A B\nA C\nA D\nB C\nB D\nC D\n");
    for (map, colors, gold) in [(square, 2, 0), (three, 3, 0), (four, 4, 1)] {
        assert_eq!(run_json_with_stdin("solve color -", map)["objective"], colors);
        assert_eq!(run_json_with_stdin("solve gold -", map)["objective"], gold);
    }
}

#[test]
fn usa_needs_two_gold_regions() {
    for options in ["", "--engine backtrack", "--engine varisat", "--encoding turns", "--engine dpll --break-symmetry"]
    {
        let record = run_json(&format!("solve gold usa {options}"));
        assert_eq!((&record["status"], &record["objective"]), (&"optimal".into(), &2.into()), "{options}");
        assert_eq!(run_json(&format!("solve gold usa --at-most 1 {options}"))["status"], "unsat", "{options}");
        assert_eq!(run_json(&format!("solve gold usa --at-most 2 {options}"))["status"], "sat", "{options}");
    }
}

#[test]
fn mcgregor_maps() {
    for (order, gold) in (3..).zip([2, 2, 3, 4, 5, 7, 7, 7, 8, 9]) {
        assert_eq!(run_json(&format!("solve gold mcgregor:{order}"))["objective"], gold, "order {order}");
    }
}

#[test]
fn engines_count_the_same_optimal_colorings() {
    let expected = run_json("count gold usa")["count"].clone();
    assert_eq!(run_json("count gold usa --engine varisat --encoding turns")["count"], expected);
    assert_eq!(run("list gold usa").assert_exit_code(0).stdout.lines().unique().count().to_string(), expected);
    assert_eq!(run_json("count gold usa --at-most 49")["count"], "25623183458304");
}

#[test]
fn cores_preserve_exactly_the_optimal_colorings() {
    for seed in 0..100 {
        let map = generate_perturbed_map(seed, 22);
        let count = |engine: Engine| reductio::count(&map, Some(300), &engine.into()).unwrap().count;
        assert_eq!(count(Engine::Varisat), count(Engine::Native), "seed {seed}");
    }
}

/// Generates a Voronoi map with some edges removed and some added, which may be disconnected or nonplanar.
fn generate_perturbed_map(seed: u64, max_region_count: u32) -> Gold {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let (len, drop) = (rng.random_range(1..=max_region_count), [0.0, 0.05, 0.12, 0.4][rng.random_range(0..4)]);
    let map = Gold::open(&format!("map:{len},seed={seed},drop={drop}"), &Default::default()).unwrap();
    let mut edges = map.graph.edges().map(|(u, v)| (u as u32, v as u32)).collect_vec();
    let added = if rng.random() { 0 } else { rng.random_range(0..=len / 3) };
    edges.extend((0..added).map(|_| (rng.random_range(0..len), rng.random_range(0..len))));
    Gold::new(Graph::new(len as usize, &edges, false), None)
}

fn minimize(map: &Gold, settings: &Settings) -> (Status, Option<Value>) {
    let outcome = reductio::solve(map, settings).unwrap();
    (outcome.status, outcome.objective)
}

#[test]
fn native_engine_agrees_with_the_plain_encoding() {
    for seed in 0..2000 {
        let map = generate_perturbed_map(seed, if seed % 50 == 0 { 120 } else { 30 });
        let native = Settings { threads: 1 + usize::from(seed % 8 == 0), seed, ..Engine::Native.into() };
        let (status, gold) = minimize(&map, &Engine::Varisat.into());
        assert_eq!(minimize(&map, &native), (status, gold), "seed {seed}");
        if let Some(gold) = gold.filter(|&gold| gold > 0 && seed % 4 == 0) {
            let solve_bounded = |bound: Value| minimize(&map.with_bound(bound).unwrap(), &native).0;
            assert_eq!([solve_bounded(gold - 1), solve_bounded(gold)], [Status::Unsat, Status::Sat], "seed {seed}");
        }
    }
}

#[test]
fn native_engine_is_correct_at_any_threshold() {
    for seed in 0..300 {
        let map = generate_perturbed_map(seed, 45);
        let native =
            Settings { threads: 1 + seed as usize % 3, threshold_override: Some(seed), ..Engine::Native.into() };
        assert_eq!(minimize(&map, &native), minimize(&map, &Engine::Varisat.into()), "seed {seed}");
    }
}

#[test]
fn turns_encoding_preserves_every_coloring() {
    let convert = |lit: Lit| varisat::Lit::from_dimacs(lit.to_dimacs() as isize);
    for seed in 0..1000 {
        let map = generate_perturbed_map(seed, 40).with_bound(40).unwrap();
        let Some(mut colors) = reductio::solve(&map, &Engine::Native.into()).unwrap().solution else { continue };
        let (encoding, mut solver) = (GoldEncoding::new(&map).unwrap().with_turns(), varisat::Solver::new());
        let mut sink = |clause: &[Lit]| {
            solver.add_clause(&clause.iter().copied().map(convert).collect_vec());
            Ok(())
        };
        encoding.encode(&mut Encoder::new(&mut sink, encoding.variables().len(), Default::default())).unwrap();

        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        for _ in 0..20 {
            // Permutes the colors, and then recolors random regions.
            let shift = rng.random_range(0..4);
            colors.iter_mut().for_each(|color| *color = (*color + shift) % 4);
            for _ in 0..100 {
                let (region, color) = (rng.random_range(0..colors.len()), rng.random_range(0..4));
                if map.graph.neighbors(region).all(|neighbor| colors[neighbor] != color) {
                    colors[region] = color;
                }
            }
            let assumptions =
                colors.iter().enumerate().map(|(region, &color)| convert(encoding.get_literal(region, color)));
            solver.assume(&assumptions.collect_vec());
            assert!(solver.solve().unwrap(), "seed {seed}: {colors:?}");
        }
    }
}

#[test]
fn optimum_with_core_clusters_is_independent_of_seed_and_threads() {
    let gold = |options: &str| run_json(&format!("solve gold map:500,seed=1 {options}"))["objective"].clone();
    assert_eq!(gold("--threads 2"), gold("--threads 1 --seed 1"));
}

#[test]
fn unsat_reason_lists_a_clique() {
    let record = run_json("solve gold complete:7");
    assert_eq!(record["status"], "unsat");
    assert!(record["reason"].as_str().unwrap().starts_with("5 regions are pairwise adjacent: "), "{record}");
}

#[test]
fn check_parses_solve_output_with_special_characters() {
    let directory = command::TestDirectory::new();
    directory.write(
        "map.csv",
        "from,to\n\"Lake, IL\",red\nred,\"a: \"\"b\"\"; c\"\nSão Paulo,\"Lake, IL\"\nSão Paulo,red\n",
    );
    for format in ["", "--json"] {
        directory.write("answer", directory.run(&format!("solve gold map.csv {format}")).assert_exit_code(0).stdout);
        assert_eq!(
            directory.run("check gold map.csv --solution answer").assert_exit_code(0).stdout,
            "valid: gold regions = 0\n"
        );
    }
}

#[test]
fn check_reports_the_violated_constraint() {
    for (solution, cause) in [
        ("red: 1, 2; blue: 3", "the neighbors 1 and 2 are both red"),
        ("Red: 1\r\nBLUE: 2\r\n", "region 3 has no color"),
        ("red: 1; blue: 2; white: 3, 1", "region \"1\" is colored twice"),
        ("red: 1; blue: 2; green: 3", "\"green\" is not a color"),
        ("red: 1; blue: 2; white: 4", "unknown region \"4\""),
        ("1, 2, 3", "expected a region and its color"),
        (r#"{"1": "red", "2": "blue", "3": "gold"}"#, "violates the bound 0"),
    ] {
        run_with_stdin("check gold complete:3 --at-most 0 --solution -", solution).assert_error(1, cause);
    }
}

#[test]
fn self_loops_get_one_warning() {
    let solved = run_with_stdin("solve gold -", "A A\nA B\nB B\n").assert_exit_code(0);
    assert_eq!(solved.stderr.lines().filter(|line| line.contains("self-loop")).count(), 1, "{solved:?}");
}
