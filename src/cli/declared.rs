//! Builds clap arguments from the library's declarative options.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::input::options::{Arity, OptionSpec, Options};

/// The command-line spelling of the option `name`, without the leading dashes.
pub(super) fn format_flag_name(name: &str) -> String {
    name.replace('_', "-")
}

/// Adds an argument to `command` for each of `specs`.
pub(super) fn add_arguments(command: Command, specs: &[OptionSpec]) -> Command {
    command.args(specs.iter().map(build_argument))
}

fn build_argument(spec: &OptionSpec) -> Arg {
    let aliases = spec.aliases.iter().map(|alias| format_flag_name(alias));
    let argument = Arg::new(spec.name).long(format_flag_name(spec.name)).help(spec.help).aliases(aliases);
    let action = match spec.arity {
        Arity::Flag => return argument.action(ArgAction::SetTrue),
        Arity::Single => ArgAction::Set,
        Arity::Repeated => ArgAction::Append,
    };
    let argument = argument.action(action).value_name(spec.value_name).allow_negative_numbers(true);
    if spec.choices.is_empty() {
        return argument;
    }
    let values = spec.choices.iter().map(|&(name, help)| {
        let aliases = spec.choice_aliases.iter().filter(|(_, target)| *target == name).map(|&(alias, _)| alias);
        let value = PossibleValue::new(name).aliases(aliases);
        if help.is_empty() { value } else { value.help(help) }
    });
    argument.value_parser(PossibleValuesParser::new(values)).ignore_case(true)
}

/// Stores the values in `matches` through `specs`.
pub(super) fn apply_matches(specs: Vec<OptionSpec>, matches: &ArgMatches) -> Result<(), clap::Error> {
    for mut spec in specs {
        let values: Vec<&str> = match spec.arity {
            Arity::Flag => matches.get_flag(spec.name).then_some("on").into_iter().collect(),
            _ => matches.get_many::<String>(spec.name).into_iter().flatten().map(String::as_str).collect(),
        };
        for value in values {
            spec.set_value(value).map_err(|cause| {
                let (flag, value_name) = (format_flag_name(spec.name), spec.value_name);
                let message = format!("invalid value '{value}' for '--{flag} <{value_name}>': {cause}\n");
                clap::Error::raw(ErrorKind::ValueValidation, message)
            })?;
        }
    }
    Ok(())
}

/// Declarative options as a flattened field of a clap struct.
#[derive(Clone, Debug, Default)]
pub(super) struct DeclaredArgs<T>(pub T);

impl<T: Options> FromArgMatches for DeclaredArgs<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Self::default();
        options.update_from_arg_matches(matches).map(|()| options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        apply_matches(self.0.list_options(), matches)
    }
}

impl<T: Options> Args for DeclaredArgs<T> {
    fn augment_args(command: Command) -> Command {
        add_arguments(command, &T::default().list_options())
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
