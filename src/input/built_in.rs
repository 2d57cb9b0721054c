//! Built-in inputs, named as `NAME[:MAIN][,key=value...]`: `usa`, `grid:3x4`, `map:300,seed=2`.

use std::str::FromStr;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::{Input, describe_unknown_name};
use crate::Stop;

/// A parsed built-in name.
pub struct BuiltIn<'a> {
    /// The family, spelled as the problem lists it.
    pub name: &'static str,
    input: &'a Input,
    parse_argument: Option<&'a str>,
    options: Vec<&'a str>,
}

impl<'a> BuiltIn<'a> {
    pub(super) fn parse(input: &'a Input, names: &[&'static str]) -> Option<Self> {
        let mut parts = input.name().split(',').map(str::trim);
        let head = parts.next()?;
        let (name, main) = head.split_once(':').map_or((head, None), |(name, main)| (name, Some(main)));
        let name = names.iter().find(|known| known.eq_ignore_ascii_case(name))?;
        Some(Self { name, input, parse_argument: main, options: parts.collect() })
    }

    /// The value after the colon. `example` is a valid name, as in `grid:3x4`.
    pub fn parse_argument<T: FromStr>(&self, example: &str) -> Result<T, Stop> {
        let value = self.parse_argument.and_then(|main| main.parse().ok());
        value.ok_or_else(|| self.input.error(format!("expected a name such as {example}")))
    }

    /// Whether there is a value after the colon.
    pub fn has_argument(&self) -> bool {
        self.parse_argument.is_some()
    }

    /// Fails on any parameter that is not in `keys`.
    pub fn check_parameters(&self, keys: &[&str]) -> Result<(), Stop> {
        let mut given = self.options.iter().map(|option| option.split_once('=').map_or(*option, |(key, _)| key));
        match given.find(|key| !keys.contains(key)) {
            Some(_) if keys.is_empty() => Err(self.input.error(format!("{} takes no options", self.name))),
            Some(key) => Err(self.input.error(describe_unknown_name("option", key, keys.iter().copied()))),
            None => Ok(()),
        }
    }

    /// The value of `key`, or `default` if it is not given.
    pub fn parse_parameter<T: FromStr>(&self, key: &str, default: T) -> Result<T, Stop> {
        let mut options = self.options.iter().map(|option| option.split_once('=').unwrap_or((option, "")));
        let Some((_, value)) = options.rfind(|&(name, _)| name == key) else { return Ok(default) };
        value.parse().map_err(|_| self.input.error(format!("invalid value {value:?} for parameter {key}")))
    }

    /// The random number generator for the parameter `seed`, which is 1 by default.
    pub fn new_rng(&self) -> Result<Pcg64Mcg, Stop> {
        self.parse_parameter("seed", 1).map(Pcg64Mcg::seed_from_u64)
    }
}
