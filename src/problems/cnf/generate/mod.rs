//! The built-in families of formulas.

mod crafted;
mod random;
mod shuffle;

use super::Formula;
use crate::Stop;
use crate::input::{BuiltIn, Input};

pub(super) const FAMILIES: &[&str] = &["ksat", "planted", "pigeons", "parity", "ordering", "tseitin"];

pub(super) fn generate_formula(family: &BuiltIn, input: &Input) -> Result<Formula, Stop> {
    family.check_parameters(match family.name {
        "ksat" | "planted" => &["k", "ratio", "seed", "shuffle"],
        "tseitin" => &["degree", "charge", "seed", "shuffle"],
        _ => &["shuffle"],
    })?;
    let formula = match family.name {
        "ksat" | "planted" => random::generate_ksat(family, input)?.into(),
        "tseitin" => random::generate_tseitin(family, input)?.into(),
        "pigeons" => crafted::generate_pigeonhole(parse_crafted_size(family, input)?)?,
        "parity" => crafted::generate_parity(parse_crafted_size(family, input)?)?,
        _ => crafted::generate_ordering(parse_crafted_size(family, input)?)?.into(),
    };
    match family.parse_parameter("shuffle", 0)? {
        0 => Ok(formula),
        seed => shuffle::shuffle_formula(&formula, seed, &input.limits),
    }
}

/// The argument of a family whose clause count is cubic in it.
fn parse_crafted_size(family: &BuiltIn, input: &Input) -> Result<usize, Stop> {
    /// Up to eight million clauses, which are still generated within a second.
    const MAX_SIZE: usize = 200;
    match family.parse_argument(&format!("{}:8", family.name))? {
        size @ ..=MAX_SIZE => Ok(size),
        _ => Err(input.error(format!("the size must be at most {MAX_SIZE}"))),
    }
}
