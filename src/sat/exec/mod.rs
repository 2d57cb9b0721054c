//! The engine `exec:COMMAND`: an external SAT solver, run on a temporary file for each call.
//!
//! Its models are verified against the formula. An `UNSATISFIABLE` answer is trusted.

pub mod process;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use super::{Interface, SatEngine, SatResult};
use crate::formula::{Cnf, Lit, Model, SolverOutput, push_clause};
use crate::job::EngineContext;
use crate::{Engine, Error, Stop};

pub(crate) const ENGINE: SatEngine =
    SatEngine { writes_proofs: false, ..SatEngine::new("exec", Interface::OneShot(solve)) };

/// Programs with these name prefixes write the model only to a result file, their second argument.
const RESULT_FILE_SOLVERS: [&str; 2] = ["minisat", "glucose"];
/// Far above any solver's log and the largest model. It prevents a faulty solver from filling the disk.
const MAX_OUTPUT_BYTES: u64 = 2 << 30;

/// The exit codes of the SAT Competition.
const EXIT_SAT: i32 = 10;
const EXIT_UNSAT: i32 = 20;
/// CryptoMiniSat's exit code at a limit.
const EXIT_UNKNOWN: i32 = 15;
/// clasp's exit code when it has found a model and exhausted the search space.
const EXIT_SAT_EXHAUSTED: i32 = 30;

/// The temporary files of one call.
const FORMULA_FILE: &str = "formula.cnf";
const RESULT_FILE: &str = "model";
const STDOUT_FILE: &str = "stdout";
const STDERR_FILE: &str = "stderr";

fn solve(cnf: &Cnf, cube: &[Lit], context: &EngineContext) -> Result<SatResult<Model>, Stop> {
    let engine = &context.settings.engine;
    let Engine::Exec(template) = engine else { unreachable!("the settings select this engine") };
    let directory = tempfile::Builder::new().prefix("reductio-").tempdir();
    let directory = directory.map_err(|cause| Error::io(std::env::temp_dir().display(), cause))?;
    let directory = directory.path();
    let variable_count = cube.iter().map(|lit| lit.var().index() + 1).fold(cnf.variable_count(), usize::max);
    let clauses = || cnf.clauses().chain(cube.iter().map(std::slice::from_ref));

    let start = Instant::now();
    let write_result =
        write_formula(&directory.join(FORMULA_FILE), variable_count, cnf.len() + cube.len(), clauses(), context);
    context.add_encoding_time(start.elapsed());
    write_result?;

    context.add_statistic("calls", 1);
    let status = run_solver(&build_arguments(template, directory, context.settings.seed)?, directory, context)?;
    match read_answer(status, directory, variable_count)
        .map_err(|cause| Error::external_solver(format!("{engine} failed: {cause}")))?
    {
        SolverOutput::Unsatisfiable => Ok(SatResult::Unsat),
        SolverOutput::Unknown => Ok(SatResult::Unknown),
        SolverOutput::Model(model) => match clauses().position(|clause| !model.satisfies(clause)) {
            None => Ok(SatResult::Sat(model)),
            Some(index) => Err(Error::verification_failed(format!(
                "{engine} printed a wrong model: it falsifies clause {}",
                index + 1
            ))
            .into()),
        },
    }
}

fn write_formula<'a>(
    path: &Path,
    variable_count: usize,
    clause_count: usize,
    clauses: impl Iterator<Item = &'a [Lit]>,
    context: &EngineContext,
) -> Result<(), Stop> {
    let to_error = |cause| Stop::from(Error::io(path.display(), cause));
    let mut file = BufWriter::with_capacity(1 << 16, File::create(path).map_err(to_error)?);
    writeln!(file, "p cnf {variable_count} {clause_count}").map_err(to_error)?;
    let (mut line, mut poller) = (Vec::new(), context.limits.new_poller());
    for clause in clauses {
        poller.tick()?;
        line.clear();
        push_clause(&mut line, clause);
        file.write_all(&line).map_err(to_error)?;
    }
    file.flush().map_err(to_error)
}

/// The program and its arguments. Quoting follows POSIX shell rules, but no shell runs.
fn build_arguments(template: &str, directory: &Path, seed: u64) -> Result<Vec<String>, Stop> {
    let arguments =
        if Path::new(template).is_file() { Some(vec![template.to_owned()]) } else { shlex::split(template) };
    let mut arguments = arguments
        .filter(|arguments| !arguments.is_empty())
        .ok_or_else(|| Stop::usage(format!("exec:{template} has no program name or an unterminated quote")))?;
    let program = Path::new(&arguments[0]).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if !template.contains("{cnf}") {
        arguments.push("{cnf}".to_owned());
    }
    if !template.contains("{model}") && RESULT_FILE_SOLVERS.iter().any(|name| program.starts_with(name)) {
        arguments.push("{model}".to_owned());
    }
    let [formula, result] = [FORMULA_FILE, RESULT_FILE].map(|name| directory.join(name).display().to_string());
    let arguments = arguments.iter().map(|argument| argument.replace("{seed}", &seed.to_string()));
    Ok(arguments.map(|argument| argument.replace("{cnf}", &formula).replace("{model}", &result)).collect())
}

fn run_solver(arguments: &[String], directory: &Path, context: &EngineContext) -> Result<ExitStatus, Stop> {
    let create = |name| File::create(directory.join(name)).map_err(|cause| Error::io(directory.display(), cause));
    let mut command = Command::new(&arguments[0]);
    command.args(&arguments[1..]).stdin(Stdio::null()).stdout(create(STDOUT_FILE)?).stderr(create(STDERR_FILE)?);
    let to_error =
        |cause: String| Stop::from(Error::external_solver(format!("{} failed: {cause}", context.settings.engine)));
    let mut child =
        process::Child::spawn(&mut command, process::Termination::Kill).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => to_error(format!("the program {} was not found; is it on PATH?", arguments[0])),
            _ => to_error(format!("{} cannot be run: {cause}", arguments[0])),
        })?;
    child.wait(|| {
        let sizes = [STDOUT_FILE, STDERR_FILE].into_iter().filter_map(|name| directory.join(name).metadata().ok());
        match sizes.map(|file| file.len()).sum::<u64>() > MAX_OUTPUT_BYTES {
            true => Err(to_error(format!("it printed more than {} GiB", MAX_OUTPUT_BYTES >> 30))),
            false => context.limits.check(),
        }
    })
}

/// Parses the result file, or else standard output, and checks the answer against the exit code.
fn read_answer(status: ExitStatus, directory: &Path, variable_count: usize) -> Result<SolverOutput, String> {
    let read = |name| process::read_output(&directory.join(name));
    let format_stderr =
        || process::find_last_line(&read(STDERR_FILE)).map(|line| format!(", after {line:?}")).unwrap_or_default();
    let Some(code @ (0 | EXIT_SAT | EXIT_UNKNOWN | EXIT_UNSAT | EXIT_SAT_EXHAUSTED)) = status.code() else {
        return Err(format!("it terminated with {status}{}", format_stderr()));
    };
    let text = [RESULT_FILE, STDOUT_FILE].into_iter().map(read).find(|text| !text.trim().is_empty());
    if text.is_none() && code == EXIT_UNKNOWN {
        return Ok(SolverOutput::Unknown);
    }
    let text = text.ok_or_else(|| format!("it printed nothing and exited with {code}{}", format_stderr()))?;
    match (SolverOutput::parse(&text, variable_count), code) {
        (Ok(SolverOutput::Model(_)), EXIT_UNSAT) => {
            Err(format!("it printed a model, but its exit code {code} means unsatisfiable"))
        }
        (Ok(SolverOutput::Unsatisfiable | SolverOutput::Unknown), EXIT_SAT | EXIT_SAT_EXHAUSTED) => {
            Err(format!("it printed no model, but its exit code {code} means satisfiable"))
        }
        (Ok(SolverOutput::Unsatisfiable), EXIT_UNKNOWN) => {
            Err(format!("it printed unsatisfiable, but its exit code {code} means unknown"))
        }
        (Ok(output), _) => Ok(output),
        (Err(parse_error), _) => Err(format!(
            "it exited with {code}, and its output cannot be parsed: {parse_error} \
             (if it writes a result file, put {{cnf}} and {{model}} in the command)"
        )),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn build_arguments_substitutes_file_paths() {
        for (template, expected) in [
            ("kissat -q", "kissat|-q|/t/formula.cnf"),
            ("kissat --seed={seed}", "kissat|--seed=7|/t/formula.cnf"),
            ("cryptominisat5", "cryptominisat5|/t/formula.cnf"),
            ("bin/minisat_static", "bin/minisat_static|/t/formula.cnf|/t/model"),
            ("'my solver' --in={cnf} -o {model} $HOME;", "my solver|--in=/t/formula.cnf|-o|/t/model|$HOME;"),
        ] {
            assert_eq!(build_arguments(template, Path::new("/t"), 7).unwrap().join("|"), expected);
        }
        assert!(build_arguments("'open", Path::new("/t"), 7).is_err());
    }
}
