//! The names of the engines.

use std::fmt;
use std::str::FromStr;

use crate::input::describe_unknown_name;

/// A search algorithm.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// A portfolio selected from the features of the instance.
    #[default]
    Auto,
    /// The pure-Rust CDCL solver varisat.
    Varisat,
    /// The CDCL solver CaDiCaL. It requires the `cadical` feature.
    Cadical,
    /// The built-in CDCL solver, whose techniques can be switched off one by one.
    Cdcl,
    /// Davis-Putnam backtracking (DPLL) on the clauses.
    Dpll,
    /// DPLL with look-ahead.
    Lookahead,
    /// Local search on the clauses. It is incomplete.
    Walksat,
    /// Textbook backtracking on the problem itself.
    Backtrack,
    /// The problem's specialized algorithm.
    Native,
    /// An external SAT solver, with its command line.
    Exec(String),
}

impl Engine {
    /// Every engine of this build except external solvers.
    pub const BUILT_IN: &[Self] = &[
        Self::Auto,
        Self::Varisat,
        #[cfg(feature = "cadical")]
        Self::Cadical,
        Self::Cdcl,
        Self::Dpll,
        Self::Lookahead,
        Self::Walksat,
        Self::Backtrack,
        Self::Native,
    ];

    /// The engine's name, without an external solver's command line.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Varisat => "varisat",
            Self::Cadical => "cadical",
            Self::Cdcl => "cdcl",
            Self::Dpll => "dpll",
            Self::Lookahead => "lookahead",
            Self::Walksat => "walksat",
            Self::Backtrack => "backtrack",
            Self::Native => "native",
            Self::Exec(_) => "exec",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exec(command) => f.pad(&format!("exec:{command}")),
            _ => f.pad(self.name()),
        }
    }
}

impl FromStr for Engine {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.strip_prefix("exec:") {
            Some(command) if command.trim().is_empty() => Err("exec: needs a command, as in exec:minisat".to_owned()),
            Some(command) => Ok(Self::Exec(command.to_owned())),
            None => Self::BUILT_IN.iter().find(|engine| engine.name().eq_ignore_ascii_case(name)).cloned().ok_or_else(
                || describe_unknown_name("engine", name, Self::BUILT_IN.iter().map(Self::name).chain(["exec:COMMAND"])),
            ),
        }
    }
}
