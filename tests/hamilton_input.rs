//! Fixed edges and arcs in the input of the path problems.

mod command;

use command::{run_json_with_stdin, run_with_stdin};
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::problems::hamilton::{Hamilton, HamiltonInstance, HamiltonProblem, Shape};
use reductio::{Engine, Graph, Settings, Status};

/// The complete graph on `vertex_count` vertices in HCP format, with the section `fixed_edges`.
fn format_complete_hcp(vertex_count: usize, fixed_edges: &str) -> String {
    let edges = (1..=vertex_count).array_combinations().map(|[u, v]| format!("{u} {v}\n")).join("");
    format!(
        "TYPE: HCP\nDIMENSION: {vertex_count}\nEDGE_DATA_FORMAT: EDGE_LIST\nEDGE_DATA_SECTION\n{edges}-1\n\
         FIXED_EDGES_SECTION\n{fixed_edges}\n-1\nEOF\n"
    )
}

#[test]
fn fixed_edges_hold_under_every_engine_and_encoding() {
    let file = format_complete_hcp(5, "1 2\n4 3");
    let encodings = ["merge", "cutset", "counter", "position"].map(|encoding| format!("--encoding {encoding}"));
    let engines = ["auto", "backtrack", "native", "dpll"].map(|engine| format!("--engine {engine}"));
    for (engine, (shape, count)) in encodings.iter().chain(&engines).cartesian_product([("--cycle", 4), ("", 24)]) {
        let arguments = format!("hamilton - {shape} {engine}");
        assert_eq!(
            run_json_with_stdin(&format!("count {arguments}"), &file)["count"],
            count.to_string(),
            "{arguments}"
        );
        assert_eq!(
            run_with_stdin(&format!("list {arguments}"), &file).assert_exit_code(0).stdout.lines().unique().count(),
            count
        );
        let overconstrained = format_complete_hcp(5, "1 2\n1 3\n1 4");
        assert_eq!(
            run_json_with_stdin(&format!("solve {arguments}"), overconstrained)["status"],
            "unsat",
            "{arguments}"
        );
    }
    for encoding in ["counter", "position"] {
        let formula = run_with_stdin(&format!("encode hamilton - --cycle --encoding {encoding}"), &file)
            .assert_exit_code(0)
            .stdout;
        assert_eq!(run_json_with_stdin("count cnf -", formula)["count"], "4", "{encoding}");
    }
}

#[test]
fn check_reports_an_unused_fixed_edge() {
    let directory = command::TestDirectory::new();
    directory.write("k4.hcp", format_complete_hcp(4, "1 2"));
    directory.write("closing", "1 3 4 2");
    directory.run("check hamilton k4.hcp --cycle --solution closing").assert_exit_code(0);
    directory.run("check hamilton k4.hcp --solution closing").assert_error(1, "the fixed edge from 1 to 2 is not used");
    directory.write("avoiding", "1 3 2 4");
    directory.run("check hamilton k4.hcp --cycle --solution avoiding").assert_error(1, "the fixed edge from 1 to 2");
}

#[test]
fn problems_without_fixed_edges_reject_them() {
    for problem in ["paths", "longest-path"] {
        run_with_stdin(&format!("solve {problem} -"), format_complete_hcp(4, "1 2"))
            .assert_error(1, "FIXED_EDGES_SECTION");
    }
    let instance = Hamilton { graph: Graph::new(3, &[(0, 1)], true), shape: Shape::Cycle { from: None } };
    for edge in [(1, 0), (2, 2), (7, 0), (0, 7)] {
        assert!(HamiltonInstance::from(instance.clone()).with_fixed_edges(&[edge]).is_err(), "{edge:?}");
    }
}

/// The reference lists the solutions without fixed edges, and keeps those that contain them all.
#[test]
fn fixed_edges_select_the_solutions_that_contain_them() {
    let mut sat_count = 0;
    for seed in 0..300 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let (vertex_count, is_directed, is_cycle) = (rng.random_range(2..=7), rng.random_bool(0.4), rng.random());
        let pairs =
            (0..vertex_count).cartesian_product(0..vertex_count).filter(|&(u, v)| u < v || (is_directed && u > v));
        let mut edges = pairs.filter(|_| rng.random_bool(0.7)).collect_vec();
        edges.shuffle(rng);
        let fixed_edges = &edges[..edges.len().min(rng.random_range(1..=3))];
        let [from, to] = [(); 2].map(|()| rng.random_bool(0.3).then(|| rng.random_range(0..vertex_count as usize)));
        let shape = if is_cycle { Shape::Cycle { from } } else { Shape::Path { from, to } };
        let unconstrained =
            HamiltonInstance::from(Hamilton { graph: Graph::new(vertex_count as usize, &edges, is_directed), shape });

        let mut expected = 0u32;
        let settings = Settings { threads: 1, ..Engine::Backtrack.into() };
        reductio::list(&HamiltonProblem::from(unconstrained.clone()), &settings, |path| {
            let closed_path = path.iter().chain(path.first().filter(|_| is_cycle));
            let arcs = closed_path.map(|&vertex| vertex as u32).tuple_windows::<(_, _)>().collect_vec();
            let is_used = |&(u, v): &(u32, u32)| arcs.contains(&(u, v)) || (!is_directed && arcs.contains(&(v, u)));
            expected += u32::from(fixed_edges.iter().all(is_used));
            std::ops::ControlFlow::Continue(())
        })
        .unwrap();

        let problem = HamiltonProblem::from(unconstrained.with_fixed_edges(fixed_edges).unwrap());
        let encodings = ["merge", "counter", "position"].map(|encoding| (Engine::Varisat, Some(encoding.to_owned())));
        for (engine, encoding) in encodings.into_iter().chain([(Engine::Native, None), (Engine::Backtrack, None)]) {
            let settings = Settings { threads: 1, encoding, ..engine.into() };
            assert_eq!(reductio::count(&problem, None, &settings).unwrap().count, Some(expected.into()), "seed {seed}");
            assert_eq!(
                reductio::solve(&problem, &settings).unwrap().status == Status::Sat,
                expected > 0,
                "seed {seed}"
            );
        }
        sat_count += u32::from(expected > 0);
    }
    assert!((60..240).contains(&sat_count), "{sat_count}");
}

#[test]
fn lists_cycles_of_a_large_graph_with_fixed_edges() {
    let output = run_with_stdin("list hamilton - --cycle --limit 20", format_complete_hcp(60, "1 2\n30 60"))
        .assert_exit_code(0)
        .stdout;
    assert_eq!(output.lines().unique().count(), 20);
}

#[test]
fn arrows_and_dimacs_arcs_are_directed_without_an_option() {
    for file in ["A -> B\nB -> C\nA -> C\n", "p sp 3 3\na 1 2 1\na 2 3 1\na 1 3 1\n"] {
        assert_eq!(run_json_with_stdin("solve hamilton - --cycle", file)["status"], "unsat", "{file}");
        assert_eq!(run_json_with_stdin("count hamilton -", file)["count"], "1", "{file}");
        assert_eq!(run_json_with_stdin("count paths -", file)["count"], "7", "{file}");
        assert_eq!(run_json_with_stdin("count longest-path -", file)["count"], "1", "{file}");
    }
}
