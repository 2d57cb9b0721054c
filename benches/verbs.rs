//! Times every verb on every problem, through the command and through the library.
//!
//! `cargo bench --bench verbs [PROBLEM]` prints a Markdown table of milliseconds, on one thread.

use std::fmt::Write;
use std::ops::ControlFlow;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use reductio::formula::Format;
use reductio::input::options::Options;
use reductio::problems::{self, Listed, ProblemVisitor};
use reductio::{Settings, Status};

const TIMEOUT: Duration = Duration::from_secs(1);
const LIST_LIMIT: usize = 1000;

/// A small and a large input for each problem, as decision problems where a formula needs one.
const INPUTS: &[(&str, [&str; 2])] = &[
    ("queens", ["9", "14"]),
    ("sudoku", ["random:9,seed=41", "random:25,seed=41"]),
    ("gold", ["map:30,seed=41", "map:200,seed=41"]),
    ("color", ["map:30,seed=41 --colors 4", "random:300,degree=6,seed=41 --colors 5"]),
    ("hamilton", ["cubic:30,seed=41 --cycle", "cubic:2000,seed=41 --cycle"]),
    ("cnf", ["ksat:50,ratio=4,seed=41", "ksat:20000,ratio=3.5,seed=41"]),
    ("wcnf", ["small.wcnf", "large.wcnf"]),
    ("knight", ["5x6 --closed", "100x100 --closed"]),
    ("paths", ["grid:4x5 --from 1 --to 20", "grid:10x11 --from 1 --to 110"]),
    ("longest-path", ["map:15,seed=41", "cubic:200,seed=41"]),
    ("walks", ["7", "19"]),
    ("tsp", ["random:8,seed=41 --at-most 30000", "random:100,seed=41"]),
    ("schedule", ["random:12,bits=10,seed=41 --at-most 9000", "random:40,bits=40,seed=41"]),
    ("boggle", ["random:4x4,seed=41 --word star", "random:100x100,seed=41"]),
    ("rooks", ["6", "300"]),
    ("digits", ["6 --base 3", "10000 --base 10"]),
    ("subsets", ["8", "100000"]),
];

/// Milliseconds if `work` solves its task, `>` if it times out, and a dash if it fails.
fn measure_time(work: impl FnOnce() -> Option<bool>) -> String {
    let start = Instant::now();
    match work() {
        Some(true) => format!("{:.1}", start.elapsed().as_secs_f64() * 1e3),
        Some(false) => ">".to_owned(),
        None => "–".to_owned(),
    }
}

/// Times the command, and writes its output to the file `output`.
fn time_command(line: &str, output: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reductio"));
    command.args(line.split_whitespace()).args(["--timeout", &TIMEOUT.as_secs().to_string()]);
    command.stdout(std::fs::File::create(output).expect("the output file can be created")).stderr(Stdio::null());
    measure_time(|| match command.status().expect("the command runs").code() {
        Some(0) => Some(true),
        Some(3) => Some(false),
        _ => None,
    })
}

fn measure_row<P: Listed>(input: &str) -> String {
    let (name, arguments) = input.split_once(' ').unwrap_or((input, ""));
    let mut options = P::Options::default();
    for option in arguments.split("--").skip(1).map(str::trim) {
        let (name, value) = option.split_once(' ').unwrap_or((option, "on"));
        options.set_option(&name.replace('-', "_"), value).expect("the benchmark's options are valid");
    }
    let open = || P::open(name, &options).ok();
    let settings = Settings { threads: 1, timeout: Some(TIMEOUT), ..Settings::default() };
    let is_solved = |outcome: Result<reductio::Outcome<_>, _>| Some(outcome.ok()?.status != Status::Unknown);
    let format = if open().and_then(|problem| problem.objective_spec()).is_some_and(|spec| spec.bound.is_none()) {
        Format::Wcnf
    } else {
        Format::Cnf
    };
    let mut listed_count = 0;
    let count_solution = |_: &_| {
        listed_count += 1;
        if listed_count < LIST_LIMIT { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };

    let instance = format!("{} {input}", P::NAME);
    let run = |verb: &str, extra_arguments: &str| time_command(&format!("{verb} {instance} {extra_arguments}"), verb);
    let join_times = |command: String, library: String| format!("{command} / {library}");
    let cells = [
        join_times(run("solve", "--threads 1"), measure_time(|| is_solved(reductio::solve(&open()?, &settings)))),
        join_times(run("count", "--threads 1"), measure_time(|| is_solved(reductio::count(&open()?, None, &settings)))),
        join_times(
            run("list", &format!("--threads 1 --limit {LIST_LIMIT}")),
            measure_time(|| is_solved(reductio::list(&open()?, &settings, count_solution))),
        ),
        join_times(
            run("encode", &format!("--format {}", format.name())),
            measure_time(|| reductio::export(&open()?, format, &settings, std::io::sink()).ok().map(|_| true)),
        ),
        {
            time_command(&format!("solve {} encode", format.name()), "model");
            run("decode", "--model model")
        },
        run("check", "--solution solve"),
        run("split", "--cubes 16"),
        run("trace", ""),
    ];
    format!("| `{instance}` | {} |", cells.join(" | "))
}

struct TablePrinter(Option<String>);

impl ProblemVisitor for TablePrinter {
    fn visit<P: Listed>(&mut self) {
        if self.0.as_ref().is_none_or(|only| only == P::NAME) {
            let (_, inputs) = INPUTS.iter().find(|(name, _)| *name == P::NAME).expect("inputs for every problem");
            inputs.iter().for_each(|input| println!("{}", measure_row::<P>(input)));
        }
    }
}

/// Weighted vertex cover on a ring with chords.
fn generate_vertex_cover(vertices: usize) -> String {
    (1..=vertices).fold(String::new(), |mut text, v| {
        _ = writeln!(
            text,
            "h {v} {} 0\nh {v} {} 0\n{} -{v} 0",
            v % vertices + 1,
            (v + 4) % vertices + 1,
            1 + v * v % 7
        );
        text
    })
}

fn main() -> std::io::Result<()> {
    let directory = tempfile::tempdir()?;
    std::env::set_current_dir(&directory)?;
    std::fs::write("small.wcnf", generate_vertex_cover(21))?;
    std::fs::write("large.wcnf", generate_vertex_cover(2000))?;
    println!("| Input | solve | count | list {LIST_LIMIT} | encode | decode | check | split | trace |");
    println!("| --- |{}", " ---: |".repeat(8));
    problems::visit_problems(&mut TablePrinter(std::env::args().skip(1).find(|word| !word.starts_with('-'))));
    Ok(())
}
