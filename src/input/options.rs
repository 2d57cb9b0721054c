//! Declarative options, independent of any argument parser.
//!
//! An options struct lists one [`OptionSpec`] for each field. The command builds its arguments from that
//! list, and other front ends set options by name with [`Options::set_option`].

use std::fmt::{Debug, Display};
use std::str::FromStr;

use itertools::Itertools;

use super::describe_unknown_name;
use crate::Error;

/// A struct whose fields can be set from text, by name.
pub trait Options: Clone + Debug + Default + Send + Sync + 'static {
    /// One specification for each option, in help order. Each borrows the field that it sets.
    fn list_options(&mut self) -> Vec<OptionSpec<'_>>;

    /// Sets the option `name` to `text`. A repeated option appends the value.
    fn set_option(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let mut specs = self.list_options();
        match specs.iter_mut().find(|spec| spec.name == name || spec.aliases.contains(&name)) {
            Some(spec) => spec
                .set_value(text)
                .map_err(|cause| Error::usage(format!("invalid value {text:?} for option {name}: {cause}"))),
            None => Err(Error::usage(describe_unknown_name("option", name, specs.iter().map(|spec| spec.name)))),
        }
    }
}

/// How many values an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// None on a command line, where its presence means `on`.
    Flag,
    /// One.
    Single,
    /// One for each occurrence.
    Repeated,
}

/// One named value of an enumerated option: its name, the value and a line of help, which may be empty.
pub type Choice<T> = (&'static str, T, &'static str);

type Setter<'a> = Box<dyn FnMut(&str) -> Result<(), String> + 'a>;

/// The description of one option, with the function that stores its value.
pub struct OptionSpec<'a> {
    /// The name, in snake case.
    pub name: &'static str,
    /// The placeholder for the value in the help, such as `K`.
    pub value_name: &'static str,
    /// One line of help, which states the default if there is one.
    pub help: &'static str,
    /// How many values the option takes.
    pub arity: Arity,
    /// Other accepted names, which the help omits.
    pub aliases: &'static [&'static str],
    /// The name and help of each valid value; empty unless the option is enumerated.
    pub choices: Vec<(&'static str, &'static str)>,
    /// Other accepted spellings of choices, as (alias, choice name).
    pub choice_aliases: &'static [(&'static str, &'static str)],
    setter: Setter<'a>,
}

impl<'a> OptionSpec<'a> {
    /// An option whose value `setter` parses and stores. Its error says what was expected.
    pub fn new(
        name: &'static str,
        value_name: &'static str,
        help: &'static str,
        setter: impl FnMut(&str) -> Result<(), String> + 'a,
    ) -> Self {
        Self {
            name,
            value_name,
            help,
            arity: Arity::Single,
            aliases: &[],
            choices: Vec::new(),
            choice_aliases: &[],
            setter: Box::new(setter),
        }
    }

    /// An option without a value, which sets `field` to true.
    pub fn flag(name: &'static str, help: &'static str, field: &'a mut bool) -> Self {
        Self { arity: Arity::Flag, ..Self::switch(name, help, field) }
    }

    /// An option that takes `on` or `off`.
    pub fn switch(name: &'static str, help: &'static str, field: &'a mut bool) -> Self {
        Self::new(name, "on|off", help, |text| parse_switch(text).map(|value| *field = value))
    }

    /// An option that [`FromStr`] parses into an optional `field`.
    pub fn optional<T: FromStr<Err: Display>>(
        name: &'static str,
        value_name: &'static str,
        help: &'static str,
        field: &'a mut Option<T>,
    ) -> Self {
        Self::new(name, value_name, help, |text| parse_value(text).map(|value| *field = Some(value)))
    }

    /// An option that [`FromStr`] parses into a `field` that holds a default.
    pub fn with_default<T: FromStr<Err: Display>>(
        name: &'static str,
        value_name: &'static str,
        help: &'static str,
        field: &'a mut T,
    ) -> Self {
        Self::new(name, value_name, help, |text| parse_value(text).map(|value| *field = value))
    }

    /// A repeated option whose comma-separated items are appended to `field`.
    pub fn list(name: &'static str, value_name: &'static str, help: &'static str, field: &'a mut Vec<String>) -> Self {
        let append_items = |text: &str| {
            field.extend(text.split(',').map(str::to_owned));
            Ok(())
        };
        Self::new(name, value_name, help, append_items).repeated()
    }

    /// An option that takes the name of one of `choices`, in any letter case.
    pub fn choice<T: Copy>(
        name: &'static str,
        value_name: &'static str,
        help: &'static str,
        choices: &'static [Choice<T>],
        field: &'a mut Option<T>,
    ) -> Self {
        let select = move |text: &str| {
            let choice = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(text));
            let format_error = || format!("expected one of {}", choices.iter().map(|choice| choice.0).join(", "));
            *field = Some(choice.ok_or_else(format_error)?.1);
            Ok(())
        };
        let choices = choices.iter().map(|&(name, _, help)| (name, help)).collect();
        Self { choices, ..Self::new(name, value_name, help, select) }
    }

    /// Allows several occurrences, each of which calls the setter.
    #[must_use]
    pub fn repeated(self) -> Self {
        Self { arity: Arity::Repeated, ..self }
    }

    /// Also accepts `aliases` as the option's name.
    #[must_use]
    pub fn with_aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Also accepts other spellings of choices, given as (alias, choice name).
    #[must_use]
    pub fn with_choice_aliases(self, choice_aliases: &'static [(&'static str, &'static str)]) -> Self {
        Self { choice_aliases, ..self }
    }

    /// Parses `text` and stores it in the option's field.
    pub fn set_value(&mut self, text: &str) -> Result<(), String> {
        let alias = self.choice_aliases.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(text));
        (self.setter)(alias.map_or(text, |(_, name)| name))
    }
}

/// Parses `text` with [`FromStr`], for a setter.
pub fn parse_value<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

fn parse_switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "on" | "true" | "t" | "yes" | "y" | "1" => Ok(true),
        "off" | "false" | "f" | "no" | "n" | "0" => Ok(false),
        _ => Err("expected on or off".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Debug, Default, PartialEq)]
    struct Sample {
        cycle: bool,
        colors: Option<u32>,
        order: Option<u8>,
        columns: Vec<String>,
    }

    impl Options for Sample {
        fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
            vec![
                OptionSpec::flag("cycle", "", &mut self.cycle),
                OptionSpec::optional("colors", "K", "", &mut self.colors).with_aliases(&["colours"]),
                OptionSpec::choice("order", "ORDER", "", &[("lexicographic", 1, ""), ("gray", 2, "")], &mut self.order)
                    .with_choice_aliases(&[("lex", "lexicographic")]),
                OptionSpec::list("columns", "A,B", "", &mut self.columns),
            ]
        }
    }

    #[test]
    fn set_option_accepts_names_and_aliases() {
        let mut sample = Sample::default();
        for (name, text) in
            [("cycle", "True"), ("colours", "3"), ("order", "LEX"), ("columns", "a,b"), ("columns", "c")]
        {
            sample.set_option(name, text).unwrap();
        }
        let columns = ["a", "b", "c"].map(str::to_owned).to_vec();
        assert_eq!(sample, Sample { cycle: true, colors: Some(3), order: Some(1), columns });
    }

    #[test]
    fn set_option_rejects_unknown_names_and_invalid_values() {
        for (name, text, expected) in [("color", "3", "colors"), ("colors", "-1", "\"-1\""), ("order", "x", "gray")] {
            let error = Sample::default().set_option(name, text).unwrap_err();
            assert_eq!(error.kind, crate::ErrorKind::Usage);
            assert!(error.cause.contains(expected), "{error}");
        }
    }
}
