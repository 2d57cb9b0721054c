//! Constraint models in MiniZinc, which the program `minizinc` compiles to FlatZinc.

mod configuration;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use configuration::write_solver_configuration;
use itertools::Itertools;
use reductio_encodings::formats::flatzinc::resolve_output_names;

use super::file_model::FileModel;
use super::flatzinc::{BoundOptions, FlatZincSource, parse_text};
use super::{Inspection, Instances, Listed, wrap_single_instance};
use crate::input::Input;
use crate::input::options::{OptionSpec, Options};
use crate::sat::exec::process::{Child, Termination, read_output};
use crate::{Error, Stop};

/// The number of final lines of the compiler's diagnostics that an error quotes.
const MAX_DIAGNOSTIC_LINES: usize = 20;

/// The problem `minizinc`.
pub type MiniZinc = FileModel<FlatZincSource<true>>;

/// The options of `minizinc`.
#[derive(Clone, Debug, Default)]
pub struct MiniZincOptions {
    /// The paths of the data files.
    pub data: Vec<String>,
    /// The bound on the objective.
    pub bounds: BoundOptions,
}

impl Options for MiniZincOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let append_path = |path: &str| {
            self.data.push(path.to_owned());
            Ok(())
        };
        let data = OptionSpec::new("data", "FILE", "A .dzn or .json data file; may be repeated", append_path);
        [data.repeated()].into_iter().chain(self.bounds.list_options()).collect()
    }
}

impl Listed for MiniZinc {
    const NAME: &'static str = "minizinc";
    const ABOUT: &'static str = "Satisfy or optimize a MiniZinc model, compiled by the minizinc on PATH";
    const INPUT: [&'static str; 2] = ["FILE", "A MiniZinc model, or -"];
    const EXAMPLE: &'static str = "model.mzn --data instance.dzn";
    type Options = MiniZincOptions;

    fn read(input: &Input, options: &MiniZincOptions) -> Result<Instances<Self>, Stop> {
        let directory = tempfile::tempdir().map_err(|cause| Error::io("a temporary directory", cause))?;
        let (flatzinc, output_model) = compile_model(input, &options.data, directory.path())?;
        drop(directory);
        // Line numbers refer to the compiler's output, so errors do not name the model's file as their location.
        let compiled = input.new_companion(format!("FlatZinc of {}", input.name()));
        let mut file = parse_text(&compiled, &flatzinc)?;
        drop(flatzinc);
        file.outputs = resolve_output_names(&file.outputs, &output_model);
        wrap_single_instance(Self::from_file(file, &compiled, &options.bounds)?)
    }

    fn inspect(&self) -> Inspection {
        self.inspect_file()
    }
}

/// The path from which the compiler can read `input`: its own if it is a plain file with one of `extensions`, else
/// that of a copy at `copy_path`.
fn prepare_file(input: &Input, extensions: [&str; 2], copy_path: PathBuf) -> Result<PathBuf, Stop> {
    // Reading also adds the text to the digest that identifies a shard's input.
    let (text, path) = (input.open()?.read_to_end()?, Path::new(input.name()));
    let has_extension = path.extension().is_some_and(|actual| extensions.iter().any(|&expected| actual == expected));
    if has_extension && path.is_file() && fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
        return Ok(Path::new(".").join(path));
    }
    let copy_path = copy_path.with_added_extension(extensions[usize::from(text.trim_start().starts_with('{'))]);
    fs::write(&copy_path, text).map_err(|cause| Error::io(copy_path.display(), cause))?;
    Ok(copy_path)
}

/// Returns the FlatZinc and the output model of `input`. It writes its files to `directory`.
fn compile_model(input: &Input, data_paths: &[String], directory: &Path) -> Result<(String, String), Stop> {
    let [flatzinc, output_model, log] = ["out.fzn", "out.ozn", "log"].map(|name| directory.join(name));
    let model_path = prepare_file(input, ["mzn"; 2], directory.join("model"))?;
    let mut command = Command::new("minizinc");
    command.arg("--solver").arg(write_solver_configuration(directory, "reductio")?);
    command.args(["--compile", "--output-mode", "dzn", "--fzn"]).arg(&flatzinc).arg("--ozn").arg(&output_model);
    if model_path.starts_with(directory) {
        // Relative includes are resolved from the directory of the original.
        command.arg("-I").arg(Path::new(".").join(Path::new(input.name()).parent().unwrap_or(Path::new(""))));
    }
    command.arg(model_path);
    for (path, number) in data_paths.iter().zip(1..) {
        command.arg(prepare_file(
            &input.new_companion(path),
            ["dzn", "json"],
            directory.join(format!("data{number}")),
        )?);
    }
    let log_file = File::create(&log).map_err(|cause| Error::io(log.display(), cause))?;
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log_file);
    let mut compiler = Child::spawn(&mut command, Termination::Kill).map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => input.error("the compiler minizinc is not on PATH: install MiniZinc 2.6 or later"),
        _ => Error::io("minizinc", cause).into(),
    })?;
    let status = compiler.wait(|| input.limits.check())?;
    if !status.success() {
        let diagnostics = read_output(&log);
        let excerpt = diagnostics.lines().filter(|line| !line.trim().is_empty()).tail(MAX_DIAGNOSTIC_LINES).join("\n");
        return Err(input.error(format!("minizinc failed ({status}):\n{excerpt}")));
    }
    let text = fs::read_to_string(&flatzinc).map_err(|cause| Error::io("the output of minizinc", cause))?;
    Ok((text, read_output(&output_model)))
}
