//! The verb `encode`.

mod directory;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Arg, ArgAction, Args};

use super::exit::ExitStatus;
use super::extension::select_format;
use super::options::{ExportArgs, LimitArgs};
use super::output_file::OutputFile;
use super::target::Target;
use super::verb::{CommandHelp, Verb};
use super::{sizes, watchdog};
use crate::compare::Instance;
use crate::formula::{Format, FormulaSize};
use crate::problems::registry::DynProblem;
use crate::{Limits, Settings, Stop};

const FORMATS_BY_EXTENSION: [(&str, Format); 4] =
    [("cnf", Format::Cnf), ("dimacs", Format::Cnf), ("wcnf", Format::Wcnf), ("opb", Format::Opb)];

/// The options that take a list with `--dir`.
const LIST_OPTIONS: [&str; 3] = ["encoding", "amo", "card"];

#[derive(Args)]
#[command(mut_args(accept_list))]
pub(super) struct Encode {
    /// The output file: .cnf, .wcnf or .opb, optionally followed by .gz, .bz2, .xz or .zst
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Write index.csv and a formula for each input, each value of a range and each listed --encoding, --amo and --card
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "stats"])]
    dir: Option<PathBuf>,
    /// With --dir: compress each formula
    #[arg(long, value_name = "EXTENSION", requires = "dir", value_parser = ["gz", "bz2", "xz", "zst"])]
    compress: Option<String>,
    /// Print the formula's size under each encoding instead of the formula
    #[arg(long, conflicts_with = "output")]
    stats: bool,
    /// With --stats: print one JSON object for each encoding
    #[arg(long, requires = "stats")]
    json: bool,
    #[command(flatten)]
    export: ExportArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

impl CommandHelp for Encode {
    const NAME: &str = "encode";
    const ABOUT: &str = "Write the formula for an external solver";
    const EXAMPLES: &[&str] = &[
        "encode queens 8 -o queens.cnf",
        "encode gold usa --at-most 2",
        "encode gold usa -o gold.wcnf.xz",
        "encode queens 8..20 --amo pairwise,sequential --dir queens",
    ];
}

impl Verb for Encode {
    const HAS_MULTIPLE_INPUTS: bool = true;

    fn run(self, target: &Target) -> Result<ExitStatus> {
        if let Some(path) = &self.dir {
            directory::export_directory(&self, path, target)?;
            return Ok(ExitStatus::Success);
        }
        require_single_formula(target)?;
        let (limits, settings) = (self.limits.start_limits()?, self.export.encoding.to_settings());
        let format = self.select_output_format()?;
        let mut file = OutputFile::create(&self.output, &target.inputs)?;
        watchdog::supervise_phase(&limits, "encoding", || {
            let problem = target.read_single_instance(&limits)?.problem;
            if self.stats {
                return sizes::print_sizes(target, &*problem, format, &settings, self.json, &limits);
            }
            problem.check_encoding_options(None, format, &settings, &limits)?;
            self.write_formula(&mut file, format, target, &*problem, &settings, &limits).map(drop)
        })?;
        file.commit()?;
        Ok(ExitStatus::Success)
    }
}

impl Encode {
    fn write_formula(
        &self,
        file: &mut OutputFile,
        format: Format,
        target: &Target,
        problem: &dyn DynProblem,
        settings: &Settings,
        limits: &Limits,
    ) -> Result<FormulaSize, Stop> {
        let subject = (!self.export.no_comments).then(|| target.format_export_subject());
        let mut size = FormulaSize::default();
        problem.with_export(format, settings, subject.as_deref(), &mut |export| {
            size = export.measure_size(limits)?;
            export.write(size, limits, &mut |block| file.write(block))
        })?;
        Ok(size)
    }

    fn select_output_format(&self) -> Result<Format, Stop> {
        match (self.export.format, select_format(&self.output, "--output", &FORMATS_BY_EXTENSION)?) {
            (Some(explicit), Some(implied)) if explicit != implied => Err(Stop::usage(format!(
                "{}: the extension denotes {}, but --format is {explicit}; use the extension .{explicit}",
                self.output.display(),
                implied.name(),
                explicit = explicit.name(),
            ))),
            (explicit, implied) => Ok(explicit.or(implied).unwrap_or(Format::Cnf)),
        }
    }
}

fn accept_list(argument: Arg) -> Arg {
    match LIST_OPTIONS.contains(&argument.get_id().as_str()) {
        true => argument.value_delimiter(',').action(ArgAction::Append),
        false => argument,
    }
}

fn require_single_formula(target: &Target) -> Result<(), Stop> {
    let has_list = |option: &&str| target.matches.get_raw(option).is_some_and(|values| values.len() > 1);
    let has_range = Instance::expand_inputs(&target.inputs).is_ok_and(|instances| instances.len() > 1)
        && !Path::new(&target.inputs[0]).is_dir();
    let cause = match LIST_OPTIONS.into_iter().find(has_list) {
        Some(option) => format!("--{option} has several values"),
        None if target.inputs.len() > 1 || has_range => "there are several inputs".to_owned(),
        None => return Ok(()),
    };
    Err(Stop::usage(format!("{cause}, but the output is one formula")).with_hint("dir", "DIR"))
}
