//! `reductio install-minizinc`: registers this executable as a MiniZinc solver.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::exit::ExitStatus;
use super::output;
use super::verb::{CommandHelp, RootBuilder, StandaloneCommand};
use crate::problems::minizinc::write_solver_configuration;

#[derive(Args)]
pub(super) struct InstallMiniZinc {
    /// The directory for the solver configuration and the constraint library [default: ~/.minizinc/solvers]
    #[arg(value_name = "DIR")]
    directory: Option<PathBuf>,
}

impl CommandHelp for InstallMiniZinc {
    const NAME: &str = "install-minizinc";
    const ABOUT: &str = "Register this executable with MiniZinc, for `minizinc --solver reductio`";
    const EXAMPLES: &[&str] = &["install-minizinc", "install-minizinc solvers  # then set MZN_SOLVER_PATH=solvers"];
}

impl StandaloneCommand for InstallMiniZinc {
    fn run(self, _: RootBuilder) -> Result<ExitStatus> {
        let user_directory = match cfg!(windows) {
            true => env::var_os("APPDATA").map(|directory| PathBuf::from(directory).join("MiniZinc/solvers")),
            false => env::home_dir().map(|directory| directory.join(".minizinc/solvers")),
        };
        let directory = self.directory.or(user_directory.clone()).context("no home directory is set: specify DIR")?;
        let executable = super::find_executable().context("cannot locate this executable")?;
        let executable = executable.to_str().context("the path of this executable is not valid UTF-8")?;
        let configuration = write_solver_configuration(&directory, executable)?;
        let condition =
            if Some(directory) == user_directory { "" } else { "add its directory to MZN_SOLVER_PATH, and " };
        output::print(&format!(
            "wrote {}\n{condition}run: minizinc --solver reductio MODEL.mzn\n",
            configuration.display()
        ))?;
        Ok(ExitStatus::Success)
    }
}
