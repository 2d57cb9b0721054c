//! `exec:COMMAND` with Debian's solvers, and with faulty scripts.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::command::{TestDirectory, run, run_json, run_json_with_stdin};

const SOLVERS: [&str; 4] = ["minisat", "cadical", "picosat", "cryptominisat5"];

#[test]
fn real_solvers_solve_refute_count_list_and_optimize() {
    for solver in SOLVERS {
        let engine = format!("--engine exec:{solver}");
        let solved = run_json(&format!("solve queens 8 {engine}"));
        assert!(solved["status"] == "sat" && solved["engine"] == format!("exec:{solver}"), "{solved}");
        assert_eq!(solved["stats"]["variables"], 64);
        assert_eq!(run_json(&format!("solve queens 3 {engine}"))["status"], "unsat");
        assert_eq!(run_json(&format!("count queens 6 {engine}"))["count"], "4");
        assert_eq!(run(&format!("list queens 4 {engine}")).assert_exit_code(0).stdout.lines().count(), 2);
        let optimum =
            run_json_with_stdin(&format!("solve wcnf - {engine}"), "h 1 2 0\nh 2 3 0\n2 -1 0\n5 -2 0\n2 -3 0\n");
        assert!(optimum["status"] == "optimal" && optimum["objective"] == 4, "{optimum}");
    }
}

#[test]
fn real_solvers_accept_degenerate_formulas() {
    for solver in SOLVERS {
        for (formula, count) in [("p cnf 0 0\n", "1"), ("p cnf 2 1\n0\n", "0"), ("p cnf 3 1\n1 0\n", "4")] {
            assert_eq!(
                run_json_with_stdin(&format!("count cnf - --engine exec:{solver}"), formula)["count"],
                count,
                "{solver}"
            );
        }
    }
}

#[test]
fn commands_accept_arguments_and_placeholders() {
    for command in ["minisat -verb=0 {cnf} {model}", "picosat -o {model} {cnf}", "cadical -q", "cadical {cnf} --sat"] {
        assert_eq!(run_json(&format!("solve queens 6 --engine 'exec:{command}'"))["status"], "sat");
    }
    run("solve cnf pigeons:9 --engine 'exec:cadical -c 1'").assert_exit_code(3);
    run("solve cnf pigeons:9 --engine 'exec:cryptominisat5 --maxconfl 1'").assert_exit_code(3);
    let engines = SOLVERS.map(|solver| format!("exec:{solver}")).join(",");
    assert_eq!(
        run(&format!("compare queens 3..5 --engines {engines} --json")).assert_exit_code(0).parse_records().len(),
        12
    );
}

#[test]
fn faulty_solver_yields_a_specific_error() {
    for (script, code, message) in [
        ("exit 0", 1, "printed nothing and exited with 0"),
        ("echo hello", 1, "cannot be parsed"),
        ("echo s SATISFIABLE; exit 10", 1, "has no model"),
        ("echo s UNSATISFIABLE; exit 10", 1, "exit code 10"),
        ("echo s UNSATISFIABLE; echo no memory >&2; exit 1", 1, "no memory"),
        ("echo s UNSATISFIABLE; kill -9 $$", 1, "signal"),
        ("echo s SATISFIABLE; echo v 1 2 3 0; exit 10", 4, "wrong model"),
    ] {
        let result = TestDirectory::new().write("solver", script).run("solve queens 4 --engine 'exec:sh solver'");
        assert_eq!(result.assert_error(code, message).stdout, "");
    }
    run("solve queens 4 --engine exec:no-such-solver").assert_error(1, "not found");
    run("solve queens 3 --engine exec:minisat --proof /dev/null").assert_error(2, "cannot write a proof");
}

#[test]
fn command_is_not_run_by_a_shell() {
    let directory = TestDirectory::new();
    directory.run("solve queens 4 --engine 'exec:true > made ; touch made'").assert_exit_code(1);
    assert_eq!(directory.list_files(), [""; 0]);
}

fn wait_until(failure_message: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(100), "{failure_message}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn timeout_and_interrupt_leave_no_process_or_file() {
    for verb in ["solve", "compare"] {
        for (signal, timeout) in [(None, "1"), (Some(libc::SIGINT), "200"), (Some(libc::SIGTERM), "200")] {
            let (directory, temporary_directory) = (TestDirectory::new(), TestDirectory::new());
            directory.write("solver", "cadical $1 & echo $! > draft; mv draft pid; wait");
            let mut reductio = Command::new(env!("CARGO_BIN_EXE_reductio"));
            reductio.args([verb, "cnf", "pigeons:20", "--engine", "exec:sh solver", "--timeout", timeout]);
            reductio.current_dir(directory.path("")).env("TMPDIR", temporary_directory.path(""));
            let mut reductio = reductio.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            wait_until("the solver never started", || directory.path("pid").exists());
            if let Some(signal) = signal {
                assert_eq!(temporary_directory.list_files().len(), 1);
                // SAFETY: the call takes no pointer, and the process is our child, not yet reaped.
                unsafe { libc::kill(reductio.id() as libc::pid_t, signal) };
            }
            let expected = if verb == "compare" && signal.is_none() { 0 } else { 3 };
            assert_eq!(reductio.wait().unwrap().code(), Some(expected));
            assert_eq!(temporary_directory.list_files(), [""; 0]);
            // A zombie process has no executable link.
            let program = Path::new("/proc").join(directory.read("pid").trim()).join("exe");
            wait_until("the solver is still running", || !program.exists());
        }
    }
}
