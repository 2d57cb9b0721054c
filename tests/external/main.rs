//! reductio beside other people's programs: `cargo test --test external`.
//!
//! These need `minisat`, `cadical`, `picosat`, `cryptominisat5`, `parallel`, `minizinc` with Gecode
//! and the proof checker `rate` on `PATH`.

#[path = "../command/mod.rs"]
mod command;

mod exec;
mod exports;
mod minizinc;
mod parallel;

/// Runs another program in `directory`, and gives its standard output.
fn run_program(directory: &command::TestDirectory, line: &str) -> String {
    let words = shlex::split(line).unwrap();
    let output = std::process::Command::new(&words[0]).args(&words[1..]).current_dir(directory.path("")).output();
    String::from_utf8(output.unwrap_or_else(|error| panic!("{}: {error}", words[0])).stdout).unwrap()
}
