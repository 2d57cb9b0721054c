//! Our formulas and cubes in other solvers, and our proofs in another's checker.

use reductio::Engine;

use crate::command::TestDirectory;
use crate::run_program;

#[test]
fn other_solvers_models_decode() {
    let directory = TestDirectory::new();
    for question in
        ["queens 10", "gold usa --at-most 2", "color usa --colors 4", "hamilton dodecahedron --cycle", "sudoku p.txt"]
    {
        directory.write("p.txt", "708000300000201000500000000040000026300080000000100090090600004000070500000000000\n");
        directory.run(&format!("encode {question} -o f.cnf")).assert_exit_code(0);
        run_program(&directory, "minisat f.cnf minisat.out");
        directory.write("cadical.out", run_program(&directory, "cadical f.cnf"));
        for model in ["minisat.out", "cadical.out"] {
            let records =
                directory.run(&format!("decode {question} --model {model} --json")).assert_exit_code(0).parse_records();
            assert_eq!(records[0]["status"], "sat");
        }
    }
}

#[test]
fn cadical_reads_our_cubes() {
    let directory = TestDirectory::new();
    for (question, answer) in [("queens 9", "s SATISFIABLE"), ("cnf pigeons:6", "s UNSATISFIABLE")] {
        directory.run(&format!("split {question} --cubes 20 -o f.icnf")).assert_exit_code(0);
        assert!(run_program(&directory, "cadical f.icnf").contains(answer), "{question}");
    }
}

/// A checker's exit code misleads, so its verdict line is what counts.
fn is_verified(directory: &TestDirectory, formula: &str, proof: &str) -> bool {
    run_program(directory, &format!("rate --skip-unit-deletions {formula} {proof}"))
        .lines()
        .any(|line| line == "s VERIFIED")
}

#[test]
fn proofs_are_verified() {
    let directory = TestDirectory::new();
    directory.write("units.cnf", "p cnf 1 2\n1 0\n-1 0\n");
    let provers = Engine::BUILT_IN
        .iter()
        .filter(|engine| !matches!(engine, Engine::Walksat | Engine::Backtrack | Engine::Native));
    for engine in provers {
        for question in [
            "queens 3",
            "cnf units.cnf",
            "cnf pigeons:6",
            "cnf ksat:120,ratio=5",
            "gold mcgregor:5 --at-most 2 --card sorting",
            "color complete:6 --colors 5 --break-symmetry",
            "hamilton petersen --cycle",
        ] {
            directory.run(&format!("encode {question} -o f.cnf")).assert_exit_code(0);
            let output = directory.run(&format!("solve {question} --engine {engine} --proof f.drat --json"));
            assert_eq!(output.parse_records()[0]["status"], "unsat", "{engine} on {question}");
            assert!(is_verified(&directory, "f.cnf", "f.drat"), "{engine} on {question}");
        }
    }
}

#[test]
fn a_certificate_shows_that_two_gold_is_least_and_damage_is_noticed() {
    let directory = TestDirectory::new();
    directory.run("solve gold usa --certificate .").assert_exit_code(0);
    assert!(directory.run("check gold usa --solution solution.json").assert_exit_code(0).stdout.contains("= 2"));
    assert_eq!(directory.read("better.cnf"), directory.run("encode gold usa --at-most 1 --encoding bisection").stdout);
    assert!(is_verified(&directory, "better.cnf", "better.drat"));

    let proof = directory.read("better.drat");
    let ending: Vec<&str> = proof.lines().skip(proof.lines().count() - 2).collect();
    assert!(!is_verified(directory.write("damaged.drat", ending.join("\n") + "\n"), "better.cnf", "damaged.drat"));
}
