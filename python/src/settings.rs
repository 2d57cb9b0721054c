//! Search settings from keyword arguments.

use std::time::Duration;

use pyo3::PyResult;
use reductio::constraints::{AmoEncoding, CardinalityEncoding};
use reductio::input::describe_unknown_name;
use reductio::input::options::{Options, parse_value};
use reductio::{CancellationToken, Error, Settings};

use crate::errors::to_exception;

/// Option names with their values as text.
pub type OptionList = Vec<(String, String)>;

/// The settings that `options` give, with a new cancellation token.
pub fn build_settings(options: &OptionList) -> PyResult<Settings> {
    let mut settings = Settings { cancellation: Some(CancellationToken::default()), ..Settings::default() };
    for (name, text) in options {
        match set_search_option(&mut settings, name, text) {
            Ok(true) => Ok(()),
            Ok(false) => settings.engine_options.set_option(name, text),
            Err(cause) => Err(Error::usage(format!("invalid value {text:?} for option {name}: {cause}"))),
        }
        .map_err(to_exception)?;
    }
    Ok(settings)
}

/// Sets the option `name`, and returns whether it is a search option.
fn set_search_option(settings: &mut Settings, name: &str, text: &str) -> Result<bool, String> {
    match name {
        "engine" => settings.engine = text.parse()?,
        "encoding" => settings.encoding = Some(text.to_owned()),
        "amo" => settings.style.amo = Some(find_by_name(&AmoEncoding::ALL, AmoEncoding::name, text)?),
        "card" => settings.style.card = find_by_name(&CardinalityEncoding::ALL, CardinalityEncoding::name, text)?,
        "break_symmetry" => settings.style.break_symmetry = find_by_name(&[true, false], format_switch, text)?,
        "timeout" => {
            settings.timeout = Some(Duration::try_from_secs_f64(parse_value(text)?).map_err(|e| e.to_string())?)
        }
        "max_memory" => settings.max_memory = Some(parse_value(text)?),
        "threads" => settings.threads = parse_value::<std::num::NonZero<u16>>(text)?.get().into(),
        "seed" => settings.seed = parse_value(text)?,
        _ => return Ok(false),
    }
    Ok(true)
}

fn format_switch(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}

/// The member of `values` that is called `name`.
pub fn find_by_name<T: Copy>(values: &[T], get_name: fn(T) -> &'static str, name: &str) -> Result<T, String> {
    let found = values.iter().copied().find(|&value| get_name(value).eq_ignore_ascii_case(name));
    found.ok_or_else(|| describe_unknown_name("value", name, values.iter().copied().map(get_name)))
}
