//! Limits, interrupts and failed writes end cleanly.
//!
//! Each run here would take hours if it were not stopped, so termination itself is the assertion.

#![cfg(target_os = "linux")]

mod command;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use command::{TestDirectory, run, run_with_stdin};
use reductio::Engine;

fn spawn(line: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reductio"));
    command.args(line.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn every_engine_stops_at_timeout() {
    for engine in Engine::BUILT_IN.iter().filter(|engine| !matches!(engine, Engine::Auto | Engine::Native)) {
        for instance in ["color complete:25 --colors 24", "queens 700"] {
            let record =
                run(&format!("solve {instance} --engine {engine} --timeout 0.1 --json")).parse_records().remove(0);
            assert_eq!(record["status"], "unknown", "{engine} on {instance}");
        }
    }
}

#[test]
fn timeout_reports_incumbent() {
    let record = run("solve gold mcgregor:30 --timeout 1.5 --json").assert_exit_code(3).parse_records().remove(0);
    assert!(record["bound"].as_u64().unwrap() < record["objective"].as_u64().unwrap());
    run_with_stdin("check gold mcgregor:30 --solution -", record.to_string()).assert_exit_code(0);
}

#[test]
fn blocked_stdin_stops_at_timeout() {
    let mut child = spawn("solve cnf - --timeout 0.1");
    let _open_stdin = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn signal_gives_unknown_status() {
    for signal in ["-INT", "-TERM"] {
        let mut child = spawn("list queens 16 --engine backtrack --json");
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.next().unwrap().unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap().success());
        assert!(lines.last().unwrap().unwrap().contains(r#""status":"unknown""#));
        assert_eq!(child.wait().unwrap().code(), Some(3));
    }
}

#[test]
fn broken_pipe_exits_without_error() {
    for line in ["list rooks 20", "encode queens 200"] {
        let mut child = spawn(line);
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    }
}

#[test]
fn full_disk_is_an_error() {
    run("encode queens 8 -o /dev/full").assert_error(1, "No space left");
    run("solve queens 3 --proof /dev/full").assert_error(1, "No space left");
    let mut command = Command::new(env!("CARGO_BIN_EXE_reductio"));
    let output =
        command.args(["list", "queens", "8"]).stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn interrupted_write_keeps_existing_file() {
    let directory = TestDirectory::new();
    directory.write("out", "old");
    directory.run("encode queens 5000 --amo pairwise -o out --timeout 0.1").assert_exit_code(3);
    directory.run("solve cnf pigeons:30 --proof out --timeout 0.1").assert_exit_code(3);
    directory.run("solve queens 4 --proof out").assert_exit_code(0);
    assert_eq!((directory.list_files(), directory.read("out")), (vec!["out".to_owned()], "old".to_owned()));
}

#[test]
fn input_is_never_overwritten() {
    let directory = TestDirectory::new();
    directory.write("f.cnf", "p cnf 1 1\n1 0\n");
    std::os::unix::fs::symlink(directory.path("f.cnf"), directory.path("link")).unwrap();
    directory.run("encode cnf f.cnf -o ./link").assert_error(2, "also an input");
    directory.run("sat f.cnf --proof link").assert_error(2, "also an input");
    assert_eq!(directory.read("f.cnf"), "p cnf 1 1\n1 0\n");
}

#[test]
fn oversized_formula_is_rejected() {
    run("solve queens 1000 --engine varisat --max-memory 200M").assert_error(1, "MiB of memory");
    run("encode queens 100000").assert_error(1, "the limit is");
}

#[test]
fn control_characters_are_escaped() {
    let output = run_with_stdin("solve color -", "a\u{1b}[2Jb,c\u{9b}d\n").assert_exit_code(0).stdout;
    assert!(!output.contains(['\u{1b}', '\u{9b}']), "{output:?}");
}

#[test]
fn failed_allocation_is_an_error() {
    for engine in ["auto", "varisat"] {
        let line = format!(
            "ulimit -v 300000; exec \"$0\" solve queens 2000 --amo sequential --engine {engine} --max-memory 1T"
        );
        let output = Command::new("sh").args(["-c", &line, env!("CARGO_BIN_EXE_reductio")]).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("more memory"));
    }
}
