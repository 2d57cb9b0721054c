//! Parses the value of `--engines`: a list of `[ALIAS=]ENGINE [OPTIONS]`.

use crate::Engine;

/// One entry of the list.
#[derive(Debug, PartialEq)]
pub(super) struct EngineEntry {
    /// The alias, or else the entry's text.
    pub name: String,
    pub engine: Engine,
    /// The options of a built-in engine, as command-line arguments.
    pub arguments: Vec<String>,
}

impl From<Engine> for EngineEntry {
    fn from(engine: Engine) -> Self {
        Self { name: engine.to_string(), engine, arguments: Vec::new() }
    }
}

/// Splits `lists` at commas, except those within an entry's arguments.
pub(super) fn parse_engine_lists(lists: &[String]) -> Result<Vec<EngineEntry>, String> {
    let mut texts: Vec<String> = Vec::new();
    for piece in lists.iter().flat_map(|list| list.split(',')) {
        match texts.last_mut() {
            Some(text) if split_alias(text).1.contains(' ') && split_engine(split_alias(piece).1).is_err() => {
                text.extend([",", piece]);
            }
            _ => texts.push(piece.trim().to_owned()),
        }
    }
    let entries: Vec<EngineEntry> = texts.iter().map(|text| parse_entry(text)).collect::<Result<_, _>>()?;
    let has_conflict = |entry: &&EngineEntry| entries.iter().any(|other| other.name == entry.name && other != *entry);
    match entries.iter().find(has_conflict) {
        Some(entry) => Err(format!("two solvers have the name {:?}; give each its own alias", entry.name)),
        None => Ok(entries),
    }
}

fn parse_entry(text: &str) -> Result<EngineEntry, String> {
    let (alias, definition) = split_alias(text);
    let (engine, options) = split_engine(definition)?;
    let arguments = shlex::split(options).ok_or_else(|| format!("{text} has an unterminated quote"))?;
    let name = alias.map_or_else(|| format!("{engine} {options}").trim_end().to_owned(), str::to_owned);
    Ok(EngineEntry { name, engine, arguments })
}

/// An `=` within an external command or an option starts no alias.
fn split_alias(text: &str) -> (Option<&str>, &str) {
    let is_alias = |alias: &str| !alias.trim().is_empty() && !alias.contains("exec:") && !alias.contains(" --");
    match text.split_once('=') {
        Some((alias, definition)) if is_alias(alias) => (Some(alias.trim()), definition.trim()),
        _ => (None, text.trim()),
    }
}

/// The engine, and the options that follow a built-in one.
fn split_engine(definition: &str) -> Result<(Engine, &str), String> {
    let parts = definition.split_once(' ').filter(|_| !definition.starts_with("exec:"));
    let (name, options) = parts.unwrap_or((definition, ""));
    Ok((name.parse()?, options.trim()))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn entries_have_aliases_and_options() {
        for (list, expected) in [
            ("DPLL, a b=cdcl", "dpll:dpll:|a b:cdcl:"),
            ("exec:s --x=1,2,m=exec:t -y=3", "exec:s --x=1,2:exec:s --x=1,2:|m:exec:t -y=3:"),
            ("cdcl --decisions=1,-2,dpll", "cdcl --decisions=1,-2:cdcl:--decisions=1,-2|dpll:dpll:"),
            ("+ restarts=cdcl --restarts on", "+ restarts:cdcl:--restarts/on"),
        ] {
            let entries = parse_engine_lists(&[list.to_owned()]).unwrap().into_iter();
            let mut texts =
                entries.map(|entry| format!("{}:{}:{}", entry.name, entry.engine, entry.arguments.join("/")));
            assert_eq!(texts.join("|"), expected);
        }
        for list in ["a=dpll,a=cdcl", "dpll=cdcl,dpll", "a=", "=dpll", "a b=dpll,cdlc", "cdcl 'x"] {
            assert!(parse_engine_lists(&[list.to_owned()]).is_err(), "{list}");
        }
    }
}
