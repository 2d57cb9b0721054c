//! Output files: descriptors, permissions, extensions, compression, and options without an effect.

#![cfg(target_os = "linux")]

mod command;

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Command, Output, Stdio};

use command::{TestDirectory, run, run_with_stdin};

const COMPRESSION_MAGIC: [(&str, &[u8]); 4] =
    [("gz", b"\x1f\x8b"), ("bz2", b"BZh"), ("xz", b"\xfd7zXZ"), ("zst", b"\x28\xb5\x2f\xfd")];

/// A shell that runs `script` in `directory`, with the command as `$0`.
fn build_shell(directory: &TestDirectory, script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_reductio")]).current_dir(directory.path(""));
    shell
}

fn run_shell(directory: &TestDirectory, script: &str) -> Output {
    build_shell(directory, script).output().unwrap()
}

#[test]
fn descriptors_are_written_in_place() {
    let (directory, formula) = (TestDirectory::new(), run("encode queens 4").stdout);
    symlink("/dev/stdout", directory.path("link")).unwrap();
    for output in ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>", "/proc/self/fd/1 >>", "link >>"] {
        let result = run_shell(directory.write("log", "old\n"), &format!("\"$0\" encode queens 4 -o {output} log"));
        assert!(result.status.success(), "{result:?}");
        assert_eq!(directory.read("log"), format!("old\n{formula}"), "{output}");
    }
    run_shell(&directory, "(echo first; \"$0\" encode queens 4 -o /dev/stdout; echo last) > log");
    assert_eq!(directory.read("log"), format!("first\n{formula}last\n"));
}

#[test]
fn read_only_file_is_not_replaced() {
    let directory = TestDirectory::new();
    run_shell(directory.write("kept.cnf", "old"), "chmod 444 kept.cnf");
    directory.run("encode queens 4 -o kept.cnf").assert_error(1, "kept.cnf");
    assert_eq!((directory.list_files(), directory.read("kept.cnf")), (vec!["kept.cnf".to_owned()], "old".to_owned()));
}

#[test]
fn symbolic_link_is_written_through() {
    let directory = TestDirectory::new();
    symlink("target.cnf", directory.path("link.cnf")).unwrap();
    directory.run("encode queens 4 -o link.cnf").assert_exit_code(0);
    assert!(directory.path("link.cnf").is_symlink() && directory.read("target.cnf").contains("p cnf 16 84"));
}

#[test]
fn extension_selects_the_formula_format() {
    let directory = TestDirectory::new();
    for (file, format) in [("f.wcnf", "wcnf"), ("f.OPB", "opb")] {
        directory.run(&format!("encode gold petersen -o {file}")).assert_exit_code(0);
        assert_eq!(directory.read(file), run(&format!("encode gold petersen --format {format}")).stdout);
    }
    directory.run("encode queens 4 -o tmp.Xk3q").assert_exit_code(0);
    assert_eq!(directory.read("tmp.Xk3q"), run("encode queens 4").stdout);
}

#[test]
fn extension_of_another_format_is_a_usage_error() {
    let directory = TestDirectory::new();
    for command in [
        "solve queens 4 --picture x.png",
        "solve queens 4 --picture x.pdf.gz",
        "solve queens 3 --proof x.frat",
        "encode queens 4 -o x.cnf.zip",
        "encode queens 4 -o x.cnf.gz.xz",
        "encode queens 4 -o x.cnf --format opb",
        "split queens 4 -o x.cnf",
        "trace queens 4 -o x.png",
        "compare queens 4 --csv x.xlsx",
        "compare queens 4 --html x.md",
        "compare queens 4 --markdown x.html",
    ] {
        directory.run(command).assert_error(2, "extension");
    }
    assert!(directory.list_files().is_empty());
}

#[test]
fn compressed_formula_is_read_back() {
    let (directory, expected) = (TestDirectory::new(), run("encode queens 30 --no-comments").stdout);
    for (extension, magic) in COMPRESSION_MAGIC {
        let file = format!("f.cnf.{extension}");
        directory.run(&format!("encode queens 30 --no-comments -o {file}")).assert_exit_code(0);
        assert!(fs::read(directory.path(&file)).unwrap().starts_with(magic), "{file}");
        assert!(
            directory.run(&format!("encode cnf {file} --no-comments")).assert_exit_code(0).stdout == expected,
            "{file}"
        );
    }
}

#[test]
fn compressed_proof_is_complete() {
    let directory = TestDirectory::new();
    for file in ["p.drat", "p.drat.gz"] {
        directory.run(&format!("solve cnf pigeons:5 --engine dpll --threads 1 --proof {file}")).assert_exit_code(0);
    }
    assert_eq!(run_shell(&directory, "gzip -dc p.drat.gz").stdout, directory.read("p.drat").into_bytes());
}

#[test]
fn compressed_journal_is_resumed() {
    let directory = TestDirectory::new();
    for (extension, magic) in COMPRESSION_MAGIC {
        let file = format!("runs.csv.{extension}");
        let run_campaign =
            |sizes| directory.run(&format!("compare queens {sizes} --engine dpll --json --csv {file} --resume"));
        let first = run_campaign("4..6").assert_exit_code(0).parse_records();
        let bytes = fs::read(directory.path(&file)).unwrap();
        assert!(bytes.starts_with(magic), "{file}");
        // The last record is truncated, as after a crash.
        directory.write(&file, &bytes[..bytes.len() - 40]);
        let second = run_campaign("4..7").assert_exit_code(0).parse_records();
        let is_kept = |index: usize| first[index]["seconds"] == second[index]["seconds"];
        assert_eq!((is_kept(0), is_kept(1), is_kept(2), second.len()), (true, true, false, 4), "{file}");
    }
}

#[test]
fn encoding_option_without_effect_is_a_usage_error() {
    for command in [
        "encode cnf ordering:4 --amo sequential",
        "split cnf ordering:4 --amo sequential",
        "solve cnf ordering:4 --amo sequential",
        "count queens 4 --engine backtrack --amo sequential",
        "compare cnf ordering:3..4 --engine dpll --vary amo=pairwise,sequential",
        "compare queens 4 --engine backtrack --vary amo=pairwise,sequential",
        "compare queens 4 --count --engine dpll --vary break-symmetry",
    ] {
        assert_eq!(run(command).assert_exit_code(2).stdout, "", "{command}");
    }
    let puzzles = "1...............\n.2..............\n";
    run_with_stdin("solve sudoku - --amo sequential", puzzles).assert_exit_code(0);
    run_with_stdin("solve sudoku - --amo sequential --engine native", puzzles).assert_exit_code(2);
    run("compare queens 1..5 --engine dpll --vary amo=pairwise,sequential").assert_exit_code(0);
}

#[test]
fn termination_signals_remove_the_temporary_file() {
    for signal in ["TERM", "HUP", "XCPU"] {
        let directory = TestDirectory::new();
        let script = "exec env --default-signal \"$0\" solve cnf pigeons:30 --engine dpll --proof p.drat --timeout 60";
        let child = build_shell(&directory, script).stdout(Stdio::piped()).spawn().unwrap();
        // The handlers are installed before the temporary file is created.
        let start = std::time::Instant::now();
        while directory.list_files().is_empty() {
            assert!(start.elapsed().as_secs() < 60, "no temporary file was created");
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        run_shell(&directory, &format!("kill -{signal} {}", child.id()));
        let output = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("interrupted"), "{signal}: {output:?}");
        assert_eq!((output.status.code(), directory.list_files()), (Some(3), Vec::new()), "{signal}");
    }
}

#[test]
fn ignored_hangup_stays_ignored() {
    let directory = TestDirectory::new();
    // The output exceeds the capacity of the pipe, so the process is still running when it is signaled.
    let script = "trap '' HUP; exec \"$0\" list subsets 16";
    let mut child = build_shell(&directory, script).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.next().unwrap().unwrap();
    run_shell(&directory, &format!("kill -HUP {}", child.id()));
    assert_eq!((1 + lines.count(), child.wait().unwrap().code()), (1 << 16, Some(0)));
}

#[test]
fn exceeding_the_file_size_limit_is_an_error() {
    let directory = TestDirectory::new();
    let output = run_shell(&directory, "ulimit -f 1; exec \"$0\" encode queens 20 -o f.cnf");
    assert_eq!((output.status.code(), directory.list_files()), (Some(1), Vec::new()), "{output:?}");
}
