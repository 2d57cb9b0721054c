//! The command line: every clap type and flag name, with one file for each verb.

mod batch;
mod check;
mod compare;
mod completions;
mod compression;
mod count;
mod declared;
mod decode;
mod encode;
mod exit;
mod extension;
mod fatal_exit;
mod fzn;
mod inspect;
mod install_minizinc;
mod list;
mod merge;
mod options;
mod output;
mod output_file;
mod runner;
mod sat;
mod signals;
mod sizes;
mod solve;
mod split;
mod target;
mod trace;
mod verb;
mod watchdog;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::Command;
use exit::ExitStatus;
pub use fatal_exit::ExitingAllocator;
use verb::Subcommand;

fn list_subcommands() -> Vec<Subcommand> {
    vec![
        Subcommand::from_verb::<solve::Solve>(),
        Subcommand::from_verb::<count::Count>(),
        Subcommand::from_verb::<list::List>(),
        Subcommand::from_verb::<inspect::Inspect>(),
        Subcommand::from_verb::<encode::Encode>(),
        Subcommand::from_verb::<decode::Decode>(),
        Subcommand::from_verb::<check::Check>(),
        Subcommand::from_verb::<compare::Compare>(),
        Subcommand::from_verb::<trace::Trace>(),
        Subcommand::from_verb::<split::Split>(),
        Subcommand::from_standalone::<sat::Sat>(),
        Subcommand::from_standalone::<fzn::FlatZincSolver>(),
        Subcommand::from_standalone::<install_minizinc::InstallMiniZinc>(),
        Subcommand::from_standalone::<merge::Merge>(),
        Subcommand::from_standalone::<completions::Completions>(),
        Subcommand::from_standalone::<completions::ManPage>(),
    ]
}

fn build_root_command() -> Command {
    Command::new("reductio")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Combinatorial search by reduction to SAT")
        .override_usage("reductio VERB PROBLEM INPUT [OPTIONS]")
        .after_help(
            "Examples:\n  reductio solve gold usa\n  reductio count queens 12\n  reductio compare queens 4..20\n\n\
             `reductio solve --help` lists the problems.",
        )
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(list_subcommands().into_iter().map(|subcommand| subcommand.command))
}

/// Runs the command line of the process.
pub fn run() -> ExitCode {
    run_with_arguments(std::env::args_os()).into()
}

/// The program that starts the command, if that is not the running executable.
static EXECUTABLE: OnceLock<PathBuf> = OnceLock::new();

/// Runs the command inside another program, such as Python, whose script `executable` starts it.
pub fn run_embedded(executable: PathBuf, arguments: Vec<OsString>) -> u8 {
    EXECUTABLE.get_or_init(|| executable);
    run_with_arguments(std::iter::once("reductio".into()).chain(arguments))
}

/// The path that starts another process of the command.
fn find_executable() -> std::io::Result<PathBuf> {
    EXECUTABLE.get().cloned().map_or_else(std::env::current_exe, Ok)
}

fn run_with_arguments(arguments: impl Iterator<Item = OsString>) -> u8 {
    #[cfg(all(feature = "cadical", unix))]
    fatal_exit::install_cxx_new_handler();
    let matches = build_root_command().get_matches_from(arguments);
    let (name, matches) = matches.subcommand().expect("clap requires a subcommand");
    let subcommand = list_subcommands().into_iter().find(|subcommand| subcommand.command.get_name() == name);
    let run_subcommand = subcommand.expect("clap accepts only listed subcommands").run;
    ExitStatus::finish_run(run_subcommand(matches, build_root_command)).code()
}
