//! Builds the subcommand of each verb, with a nested subcommand for each problem.

use anyhow::Result;
use clap::{Arg, ArgMatches, Args, Command, value_parser};

use super::declared::{add_arguments, apply_matches};
use super::exit::ExitStatus;
use super::target::Target;
use crate::problems::registry::{find_problem_type, list_problem_types};

/// The name and help text of a subcommand.
pub(super) trait CommandHelp: Args {
    const NAME: &str;
    const ABOUT: &str;
    /// Complete command lines, without the program name.
    const EXAMPLES: &[&str];
}

/// A subcommand that takes a problem. Its options are global, so clap cannot require any of them.
pub(super) trait Verb: CommandHelp {
    const HAS_MULTIPLE_INPUTS: bool = false;
    /// Appended to a problem's example input in that problem's help.
    const EXAMPLE_OPTIONS: &str = "";

    fn run(self, target: &Target) -> Result<ExitStatus>;
}

/// Builds the complete command tree.
pub(super) type RootBuilder = fn() -> Command;

/// A subcommand that takes no problem.
pub(super) trait StandaloneCommand: CommandHelp {
    fn run(self, build_root: RootBuilder) -> Result<ExitStatus>;
}

/// A type-erased subcommand. Its arguments are built only if it is invoked, which shortens start-up.
pub(super) struct Subcommand {
    pub command: Command,
    pub run: fn(&ArgMatches, RootBuilder) -> Result<ExitStatus>,
}

impl Subcommand {
    pub(super) fn from_verb<V: Verb>() -> Self {
        let command = Command::new(V::NAME).about(V::ABOUT).defer(|command| {
            let problems = list_problem_types().iter().map(|problem_type| {
                Command::new(problem_type.name).about(problem_type.about).defer(add_problem_arguments::<V>)
            });
            add_own_arguments::<V>(command)
                .mut_args(|argument| argument.global(true))
                .subcommands(problems)
                .subcommand_value_name("PROBLEM")
                .subcommand_help_heading("Problems")
                .subcommand_required(true)
                .arg_required_else_help(true)
                .disable_help_subcommand(true)
        });
        let run = |matches: &ArgMatches, _| {
            let (problem_name, matches) = matches.subcommand().expect("clap requires a problem");
            V::from_arg_matches(matches)?.run(&parse_target(problem_name, matches)?)
        };
        Self { command, run }
    }

    pub(super) fn from_standalone<C: StandaloneCommand>() -> Self {
        let command = Command::new(C::NAME).about(C::ABOUT).defer(add_own_arguments::<C>);
        Self { command, run: |matches, build_root| C::from_arg_matches(matches)?.run(build_root) }
    }
}

fn add_own_arguments<C: CommandHelp>(command: Command) -> Command {
    let examples: String = C::EXAMPLES.iter().map(|example| format!("\n  reductio {example}")).collect();
    C::augment_args(command).about(C::ABOUT).long_about(None).after_help(format!("Examples:{examples}"))
}

/// Adds the input and the options of the problem after which `command` is named.
fn add_problem_arguments<V: Verb>(command: Command) -> Command {
    let problem_type = find_problem_type(command.get_name()).expect("the command is named after a problem");
    let [value_name, help] = problem_type.input;
    let input = Arg::new("input").value_name(value_name).help(help).required(true);
    let input = if V::HAS_MULTIPLE_INPUTS { input.num_args(1..) } else { input };
    let instance = Arg::new("instance")
        .long("instance")
        .value_name("N")
        .value_parser(value_parser!(u64).range(1..))
        .help("Select the Nth instance, from 1, of a file that contains several");
    let example = format!("reductio {} {} {}{}", V::NAME, problem_type.name, problem_type.example, V::EXAMPLE_OPTIONS);
    add_arguments(command.arg(input).next_help_heading("Problem"), &problem_type.new_reader().list_options())
        .arg(instance)
        .next_help_heading(None)
        .about(problem_type.about)
        .long_about(None)
        .after_help(format!("Encodings: {}\n\nExample:\n  {example}", problem_type.encodings.join(", ")))
}

fn parse_target(problem_name: &str, matches: &ArgMatches) -> Result<Target> {
    let inputs = matches.get_many("input").into_iter().flatten().cloned().collect();
    let mut target = Target::new(problem_name, inputs)?;
    apply_matches(target.reader.list_options(), matches)?;
    target.instance_number = matches.get_one::<u64>("instance").map(|&number| number as usize);
    target.matches = matches.clone();
    Ok(target)
}
