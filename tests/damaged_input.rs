//! Every reader on seeded mutations of small files: an instance or an error, never a panic.
//!
//! `REDUCTIO_MUTANTS=100000 cargo test --test damaged_input` is the long mode.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::formula::SolverOutput;
use reductio::input::Input;
use reductio::problems::{self, Listed, ProblemVisitor};
use reductio::report::merge::Merger;
use reductio::{Error, Limits, Settings, Task, search};

/// Mutants of each sample in a quick run.
const QUICK_MUTANTS: u64 = 150;

const GRAPHS: &[&str] = &[
    "c x\np edge 4 4\ne 1 2\ne 2 3\ne 3 4\ne 4 1\n",
    "NAME : x\nTYPE : HCP\nDIMENSION : 3\nEDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n1 2\n2 3\n-1\nEOF\n",
    ">>graph6<<DQc\nC~\n",
    "source,target,weight\n\"a b\",c,1.5\nc,NA,2\n",
    "a: b c\nb: c\nd:\n",
    "AAB\nACB\nDDB\n",
    ",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n",
    "a -> b\nb -> c\n",
    "a b {'weight': 2}\nb c {'weight': 3.5}\n",
    "p tw 3 2\n1 2\n2 3\n",
    "p sp 3 2\na 1 2 5\na 2 3 7\n",
    "% metis\n3 2\n2\n1 3\n2\n",
    "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1.5\n3 2 2\n",
    "graph g { a -- b [weight=2]; b -- { c d } }\n",
    "graph [ node [ id 1 label \"a\" ] node [ id 2 ] edge [ source 1 target 2 ] ]\n",
    r#"<graphml><graph edgedefault="undirected"><node id="a"/><node id="b"/><edge source="a" target="b"/></graph></graphml>"#,
    r#"{"nodes":[{"id":"a"},{"id":2}],"links":[{"source":"a","target":2,"weight":1.5}]}"#,
    r#"{"a":["b","c"],"b":["c"]}"#,
    r#"{"type":"Topology","arcs":[[[0,0],[1,1]],[[1,1],[1,0],[0,0]],[[0,0],[0,1],[1,1]]],"objects":{"map":{"type":"GeometryCollection",
    "geometries":[{"type":"Polygon","arcs":[[0,1]]},{"type":"Polygon","arcs":[[-1,2]]}]}}}"#,
    r#"{"type":"FeatureCollection","features":[{"type":"Feature","id":1,"properties":{"name":"a"},"geometry":{"type":"Polygon",
    "coordinates":[[[0,0],[1,0],[1,1],[0,0]]]}},{"type":"Feature","properties":{"name":"b"},"geometry":{"type":"MultiPolygon",
    "coordinates":[[[[0,0],[1,1],[0,1],[0,0]]]]}}]}"#,
];

/// Files that the problem with this name reads.
fn get_samples(problem: &str) -> &'static [&'static str] {
    match problem {
        "gold" | "color" | "hamilton" | "longest-path" => GRAPHS,
        "cnf" => &["c p show 1 2 0\np cnf 3 2\n1 -2 0\n2 3 0\n%\n0\n"],
        "wcnf" => &["p wcnf 2 3 9\n9 1 2 0\n3 -1 0\n4 -2 0\n", "h 1 2 0\n3 -1 0\n"],
        "sudoku" => &[
            "# x\n1...............\n12..34.......... note\n",
            "Grid 01\n1 . | . .\n. . | 2 .\n----+----\n. 3 | . .\n. . | . 4\n",
            "| 1   |     |\n|     | 2   |\n|   3 |     |\n|     |   4 |\n",
            "4\n1,,,\n,,2,\n,3,,\n,,,4\n",
        ],
        "tsp" => &[
            "NAME: x\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: GEO\nFIXED_EDGES_SECTION\n1 2\n-1\nNODE_COORD_SECTION\n1 0 0\n2 1.5 0\n3 1 1e1\n4 0 2\nEOF\n",
            "TYPE: ATSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n9 1 2\n3 9 4\n5 6 9\n",
            "name;x;y\na;0,5;1\nb;2;3\nc;4;1\n",
            "Stops\ncity lat lon\nNew York 40.7 -74\nRome 41.9 12.5\nRome 34.3 -85.2\n",
            ",a,b,c\na,0,1.5,2\nb,1.5,0,3\nc,2,3,0\n",
            "3\n0\n1 0\n2 3 0\n",
        ],
        "schedule" => &[
            "1.41\n1.73\n2.00\n2.23\n",
            "job,length\na,3\n\"b\",4\nTotal,7\n",
            "| job | time |\n|---|---|\n| a | 1.000,5 |\n",
            "[1, 2e1, 3]",
        ],
        "boggle" => &["2 2\nQu I\nT S\n", "abcdefghi\n"],
        _ => &[],
    }
}

fn mutate(sample: &str, rng: &mut Pcg64Mcg) -> Vec<u8> {
    const TOKENS: &[&str] = &[
        "0",
        "-1",
        "1",
        "9",
        "99999",
        "4294967296",
        "18446744073709551616",
        "1e308",
        "-1e-300",
        "NaN",
        "\n",
        "\r",
        " ",
        "\t",
        ",",
        ";",
        ":",
        "\"",
        "#",
        "-",
        ".",
        "|",
        "é",
        "\u{feff}",
        "\0",
        "~",
        "[]",
        "null",
    ];
    let mut bytes = sample.as_bytes().to_vec();
    for _ in 0..rng.random_range(1..=3) {
        let start = rng.random_range(0..=bytes.len());
        let end = bytes.len().min(start + [0, 1, 1, 4, 20, 1000].choose(rng).unwrap());
        let replacement = match rng.random_range(0..6) {
            0 => Vec::new(),
            1 => vec![rng.random()],
            2 => bytes[start..end].repeat(2),
            _ => TOKENS.choose(rng).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Runs `read` on each sample and its mutants, and names the input on which it panics.
fn check_mutants(parser_name: &str, samples: &[&str], read: impl Fn(&[u8])) {
    let mutant_count =
        std::env::var("REDUCTIO_MUTANTS").map_or(QUICK_MUTANTS, |mutant_count| mutant_count.parse().unwrap());
    let mut rng = Pcg64Mcg::seed_from_u64(7);
    for sample in samples {
        for bytes in (0..mutant_count).map(|_| mutate(sample, &mut rng)) {
            assert!(
                catch_unwind(AssertUnwindSafe(|| read(&bytes))).is_ok(),
                "{parser_name}: {:?}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }
}

struct Readers;

impl ProblemVisitor for Readers {
    fn visit<P: Listed>(&mut self) {
        let limits = || {
            Limits::new(Default::default(), Some(1 << 26)).with_timeout(Instant::now(), Some(Duration::from_millis(50)))
        };
        let settings = Settings { threads: 1, ..Settings::default() };
        check_mutants(P::NAME, get_samples(P::NAME), |bytes| {
            let instances = P::read(&Input::with_content("mutant", bytes).with_limits(limits()), &Default::default());
            for instance in instances.into_iter().flatten().map_while(Result::ok) {
                let problem = instance.problem;
                let outcome = search::run_task(&problem, Task::Solve, &settings, &limits(), &Default::default(), None);
                assert!(!matches!(outcome, Err(Error { kind: reductio::ErrorKind::VerificationFailed, .. })));
                let Some(solution) = outcome.ok().and_then(|outcome| outcome.solution) else { continue };
                let (mut text, mut rng) = (String::new(), Pcg64Mcg::seed_from_u64(bytes.len() as u64));
                problem.write_text(&solution, &mut text);
                let json = serde_json::from_slice(&mutate(&problem.to_json(&solution).to_string(), &mut rng))
                    .unwrap_or_default();
                for damaged in
                    [problem.parse_text(&String::from_utf8_lossy(&mutate(&text, &mut rng))), problem.parse_json(&json)]
                {
                    _ = damaged.map(|damaged| problem.verify_and_evaluate(&damaged));
                }
            }
        });
    }
}

#[test]
fn instance_and_solution_parsers_do_not_panic() {
    problems::visit_problems(&mut Readers);
}

#[test]
fn solver_output_parser_does_not_panic() {
    check_mutants("solver output", &["s SATISFIABLE\nv 1 -2\nv 3 0\n", "o 3\nv 101\n", "SAT\n-1 2 3 0"], |bytes| {
        if let Ok(SolverOutput::Model(model)) = SolverOutput::parse(&String::from_utf8_lossy(bytes), 3) {
            assert_eq!(model.0.len(), 3);
        }
    });
}

#[test]
fn shard_record_parser_does_not_panic() {
    let record = r#"{"problem":"p","instance":"8","engine":"e","status":"partial","solution":[1],"sense":"least","objective":1.5,"seconds":{"read":0,"encode":0,"solve":0,"total":0},"stats":{"nodes":1},"shard":{"format":1,"index":1,"of":2,"job":"0","verb":"solve","instance":1,"instances":1,"finished":true}}"#;
    check_mutants("shard record", &[record], |bytes| {
        let mut merger = Merger::default();
        if merger.read_records(&Input::with_content("mutant", bytes)).is_ok() {
            assert!(
                merger.finish().into_iter().flatten().take(3).all(|merged| !merged.record.format_summary().is_empty())
            );
        }
    });
}
