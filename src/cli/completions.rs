//! Shell completions and the man page.

use anyhow::Result;
use clap::Args;
use clap_complete::Shell;

use super::exit::ExitStatus;
use super::output;
use super::verb::{CommandHelp, RootBuilder, StandaloneCommand};

#[derive(Args)]
pub(super) struct Completions {
    /// The shell for which to generate completions
    shell: Shell,
}

impl CommandHelp for Completions {
    const NAME: &str = "completions";
    const ABOUT: &str = "Print shell completions";
    const EXAMPLES: &[&str] = &["completions bash > ~/.local/share/bash-completion/completions/reductio"];
}

impl StandaloneCommand for Completions {
    fn run(self, build_root: RootBuilder) -> Result<ExitStatus> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut build_root(), "reductio", &mut script);
        output::write_raw(&script)?;
        Ok(ExitStatus::Success)
    }
}

#[derive(Args)]
pub(super) struct ManPage {}

impl CommandHelp for ManPage {
    const NAME: &str = "man";
    const ABOUT: &str = "Print the man page";
    const EXAMPLES: &[&str] = &["man | man -l -"];
}

impl StandaloneCommand for ManPage {
    fn run(self, build_root: RootBuilder) -> Result<ExitStatus> {
        let (mut command, mut page) = (build_root().disable_help_subcommand(true), Vec::new());
        command.build();
        let overview = clap_mangen::Man::new(command.clone());
        overview.render_title(&mut page)?;
        overview.render_name_section(&mut page)?;
        page.extend(b".SH SYNOPSIS\n\\fBreductio\\fR VERB PROBLEM INPUT [OPTIONS]\n");
        for verb in command.get_subcommands() {
            let help = verb.clone().term_width(0).render_long_help().to_string();
            page.extend(format!(".SH \"REDUCTIO {}\"\n.nf\n", verb.get_name().to_uppercase()).bytes());
            page.extend(
                help.lines()
                    .flat_map(|line| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-")).into_bytes()),
            );
            page.extend(b".fi\n");
        }
        output::write_raw(&page)?;
        Ok(ExitStatus::Success)
    }
}
