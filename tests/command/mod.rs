//! Runs the `reductio` command as a user would.

// Each test crate uses only some of these items.
#![allow(dead_code)]

use std::path::PathBuf;

use serde_json::Value as Json;
use tempfile::TempDir;

/// The exit code and output of a process.
#[derive(Debug)]
pub struct CommandOutput {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    /// Asserts that the exit code is `code`.
    #[track_caller]
    pub fn assert_exit_code(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:?}");
        self
    }

    /// Asserts that the exit code is `code` and that standard error contains `message`.
    #[track_caller]
    pub fn assert_error(self, code: i32, message: &str) -> Self {
        assert!(self.stderr.contains(message), "expected {message:?} in {self:?}");
        self.assert_exit_code(code)
    }

    /// The JSON lines of standard output.
    #[track_caller]
    pub fn parse_records(&self) -> Vec<Json> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {self:?}")))
            .collect()
    }
}

/// Runs a command line, split as a shell would, without the program's name.
pub fn run(line: &str) -> CommandOutput {
    run_with_stdin(line, "")
}

/// As [`run`], with text on standard input.
pub fn run_with_stdin(line: &str, stdin: impl AsRef<[u8]>) -> CommandOutput {
    execute_command(None, line, stdin.as_ref())
}

/// Runs a command line with `--json`, asserts success, and returns its only record.
#[track_caller]
pub fn run_json(line: &str) -> Json {
    run_json_with_stdin(line, "")
}

/// As [`json`], with text on standard input.
#[track_caller]
pub fn run_json_with_stdin(line: &str, stdin: impl AsRef<[u8]>) -> Json {
    let mut records = run_with_stdin(&format!("{line} --json"), stdin).assert_exit_code(0).parse_records();
    assert_eq!(records.len(), 1, "{line}");
    records.remove(0)
}

fn execute_command(directory: Option<&TempDir>, line: &str, stdin: &[u8]) -> CommandOutput {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_reductio"));
    if let Some(directory) = directory {
        command.current_dir(directory);
    }
    let output = command.args(shlex::split(line).unwrap()).write_stdin(stdin).output().unwrap();
    let decode = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    CommandOutput {
        code: output.status.code().unwrap_or(-1),
        stdout: decode(&output.stdout),
        stderr: decode(&output.stderr),
    }
}

/// A temporary working directory.
pub struct TestDirectory(TempDir);

impl TestDirectory {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of the files in it, sorted.
    pub fn list_files(&self) -> Vec<String> {
        let mut names: Vec<String> =
            self.0.path().read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// As [`run`], in this directory.
    pub fn run(&self, line: &str) -> CommandOutput {
        execute_command(Some(&self.0), line, b"")
    }
}
