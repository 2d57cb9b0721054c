//! The verb `split`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, value_parser};

use super::exit::ExitStatus;
use super::extension::check_extension;
use super::options::{EncodingArgs, LimitArgs};
use super::output_file::{OutputFile, create_directory};
use super::target::Target;
use super::verb::{CommandHelp, Verb};
use super::{output, watchdog};
use crate::formula::{Format, FormulaSize, Lit, push_clause};
use crate::problems::registry::DynExport;
use crate::{Limits, Stop};

#[derive(Args)]
pub(super) struct Split {
    /// The number of cubes
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u32).range(1..=1_000_000))]
    cubes: u32,
    /// The iCNF file for the formula and its cubes
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Write one CNF file for each cube into this directory instead
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    dir: Option<PathBuf>,
    /// Omit the comments
    #[arg(long)]
    no_comments: bool,
    #[command(flatten)]
    encoding: EncodingArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

impl CommandHelp for Split {
    const NAME: &str = "split";
    const ABOUT: &str = "Split the formula into disjoint, exhaustive cubes for cube-and-conquer";
    const EXAMPLES: &[&str] =
        &["split queens 12 --cubes 100 -o queens.icnf", "split cnf hard.cnf --cubes 16 --dir cubes"];
}

impl Verb for Split {
    const EXAMPLE_OPTIONS: &str = " --cubes 16";

    fn run(self, target: &Target) -> Result<ExitStatus> {
        let (limits, settings) = (self.limits.start_limits()?, self.encoding.to_settings());
        check_extension(&self.output, "--output", &["icnf"])?;
        let mut file = OutputFile::create(&self.output, &target.inputs)?;
        watchdog::supervise_phase(&limits, "splitting", || {
            let problem = target.read_single_instance(&limits)?.problem;
            let subject = (!self.no_comments).then(|| target.format_export_subject());
            let format = if self.dir.is_some() { Format::Cnf } else { Format::Icnf };
            problem.check_encoding_options(None, format, &settings, &limits)?;
            problem.with_export(format, &settings, subject.as_deref(), &mut |export| {
                let cubes = export.split(self.cubes as usize, &limits)?;
                if cubes.len() < self.cubes as usize {
                    output::print_diagnostic(&format!(
                        "warning: the formula's variables allow only {} cubes",
                        cubes.len()
                    ));
                }
                if let Some(directory) = &self.dir {
                    return write_cube_files(export, &cubes, directory, &target.inputs, &limits);
                }
                export.write(export.measure_size(&limits)?, &limits, &mut |block| file.write(block))?;
                file.write(&format_cube_lines(&cubes))
            })
        })?;
        file.commit()?;
        Ok(ExitStatus::Success)
    }
}

fn format_cube_lines(cubes: &[Vec<Lit>]) -> Vec<u8> {
    let mut text = Vec::new();
    for cube in cubes {
        text.extend(b"a ");
        push_clause(&mut text, cube);
    }
    text
}

/// Writes the formula once for each cube, with the cube's literals as unit clauses.
fn write_cube_files(
    export: &dyn DynExport,
    cubes: &[Vec<Lit>],
    directory: &Path,
    inputs: &[String],
    limits: &Limits,
) -> Result<(), Stop> {
    create_directory(directory)?;
    let (size, width) = (export.measure_size(limits)?, cubes.len().to_string().len());
    for (cube, number) in cubes.iter().zip(1u32..) {
        // Each name includes the total, so that a missing file can be detected.
        let path = directory.join(format!("cube-{number:0width$}-of-{}.cnf", cubes.len()));
        let mut file = OutputFile::create(&path, inputs)?;
        let size = FormulaSize { clauses: size.clauses + cube.len() as u64, ..size };
        export.write(size, limits, &mut |block| file.write(block))?;
        let mut unit_clauses = Vec::new();
        cube.iter().for_each(|&lit| push_clause(&mut unit_clauses, &[lit]));
        file.write_and_commit(unit_clauses)?;
    }
    Ok(())
}
