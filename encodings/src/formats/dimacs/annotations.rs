//! The comments of a DIMACS file that have a meaning: the projection, weights and variable names.
//!
//! `c t`, `c p show` and `c p weight` are from the Model Counting Competition, `c ind` is from ApproxMC, and
//! `c MUST MULTIPLY BY` is from Arjun.

use std::collections::BTreeMap;

use super::{DimacsFile, quote_excerpt};
use crate::formula::{Rational, Var, Weights};

/// The annotations so far. Variables are DIMACS numbers, which are checked at the end, because the header may follow.
#[derive(Default)]
pub(super) struct Annotations {
    projection: Option<Vec<usize>>,
    /// Whether the type in the `c t` line is weighted.
    is_weighted_type: Option<bool>,
    /// The weights of the positive and the negative literal.
    weights: BTreeMap<usize, [Option<Rational>; 2]>,
    multiplier: Option<Rational>,
    names: Vec<(usize, Box<str>)>,
}

impl Annotations {
    /// Parses the comment `line`. If `is_maxsat`, the weights of model counting are an error.
    pub(super) fn parse_comment(&mut self, line: &str, is_maxsat: bool) -> Result<(), String> {
        let lowercase = line.to_ascii_lowercase();
        let tokens: Vec<&str> = lowercase.split_ascii_whitespace().collect();
        match tokens[..] {
            [_, "p", "show", ref numbers @ ..] | [_, "ind", ref numbers @ .., "0"] => self.parse_projection(numbers)?,
            [_, "p", "weight", ..] | [_, "must", "multiply", "by", ..] if is_maxsat => {
                return Err(format!("{} is for weighted model counting; use the problem cnf", quote_excerpt(line)));
            }
            [_, "p", "weight", literal, weight] | [_, "p", "weight", literal, weight, "0"] => {
                self.parse_weight(literal, weight)?;
            }
            [_, "p", "weight", ..] => {
                return Err(format!("expected `c p weight LITERAL WEIGHT 0`, found {}", quote_excerpt(line)));
            }
            [_, "must", "multiply", "by", factor] | [_, "must", "multiply", "by", factor, "0"] => {
                let factor = parse_rational("multiplier", factor)?;
                if self.multiplier.replace(factor).is_some() {
                    return Err("there is a second `c MUST MULTIPLY BY` line".to_owned());
                }
            }
            [_, "must", "multiply", "by", ..] => {
                return Err(format!("expected `c MUST MULTIPLY BY NUMBER`, found {}", quote_excerpt(line)));
            }
            [_, "t", name @ ("mc" | "pmc" | "wmc" | "pwmc")] => self.is_weighted_type = Some(name.ends_with("wmc")),
            [_, "varname", number, _] => {
                let name = line.split_ascii_whitespace().last().filter(|name| !name.contains(char::is_control));
                self.names.extend(number.parse().ok().zip(name.map(Box::from)));
            }
            _ => {}
        }
        Ok(())
    }

    fn parse_projection(&mut self, numbers: &[&str]) -> Result<(), String> {
        let projection = self.projection.get_or_insert_default();
        for token in numbers.iter().take_while(|&&token| token != "0") {
            let number = token.parse().ok().filter(|&number| number > 0);
            projection.push(number.ok_or_else(|| format!("invalid projection variable {}", quote_excerpt(token)))?);
        }
        Ok(())
    }

    fn parse_weight(&mut self, literal: &str, weight: &str) -> Result<(), String> {
        let number = literal.parse::<i32>().ok().filter(|&number| number != 0);
        let number = number.ok_or_else(|| format!("invalid literal {} in a weight line", quote_excerpt(literal)))?;
        let weight = parse_rational("weight", weight)?;
        let stored = &mut self.weights.entry(number.unsigned_abs() as usize).or_default()[usize::from(number < 0)];
        match *stored.get_or_insert_with(|| weight.clone()) == weight {
            true => Ok(()),
            false => Err(format!("literal {number} has two different weights")),
        }
    }

    /// Checks the annotations against the variables of `file`, and stores them in it.
    pub(super) fn apply_to_file(mut self, file: &mut DimacsFile) -> Result<(), String> {
        let variable_count = file.hard.variable_count();
        let to_var = |number: usize, kind: &str| match number <= variable_count {
            true => Ok(Var::new(number - 1)),
            false => Err(format!("{kind} variable {number} exceeds the variable count {variable_count}")),
        };
        if let Some(numbers) = &mut self.projection {
            numbers.sort_unstable();
            numbers.dedup();
            file.projection =
                Some(numbers.iter().map(|&number| to_var(number, "projection")).collect::<Result<_, _>>()?);
        }
        let names = self.names.into_iter().filter(|(number, _)| (1..=variable_count).contains(number));
        file.names = names.map(|(number, name)| (Var::new(number - 1), name)).collect();

        let has_weights = !self.weights.is_empty();
        if has_weights && self.is_weighted_type == Some(false) {
            return Err(
                "the `c t` line declares an unweighted count, but there are weights; write `c t wmc`".to_owned()
            );
        }
        let mut declared = Vec::new();
        for (number, pair) in self.weights {
            let (var, pair) = (to_var(number, "weighted")?, complete_weights(number, pair)?);
            if file.projection.as_ref().is_none_or(|projection| projection.binary_search(&var).is_ok()) {
                declared.push((var, pair));
            } else if pair != [1.into(), 1.into()] {
                return Err(format!("variable {number} has a weight, but is not projected; add it to `c p show`"));
            }
        }
        file.literal_weights = match has_weights || self.is_weighted_type == Some(true) {
            true => Some(Weights::new(declared, self.multiplier.unwrap_or_else(|| 1.into()))),
            false => self.multiplier.filter(|factor| *factor != 1.into()).map(Weights::from_multiplier),
        };
        Ok(())
    }
}

fn parse_rational(kind: &str, token: &str) -> Result<Rational, String> {
    token.parse().map_err(|cause| format!("invalid {kind} {}: {cause}", quote_excerpt(token)))
}

/// The weights of variable `number`. If only one is given, it must be a probability, and the other is its complement.
fn complete_weights(number: usize, [positive, negative]: [Option<Rational>; 2]) -> Result<[Rational; 2], String> {
    let get_complement = |given: &Option<Rational>, sign: &str| {
        let probability = given.as_ref().filter(|&weight| (0.into()..=1.into()).contains::<Rational>(weight));
        probability.map(|weight| &Rational::from(1) + &(weight * &Rational::from(-1))).ok_or_else(|| {
            format!(
                "literal {sign}{number} has no weight, and that of its negation is not between 0 and 1; \
                 add `c p weight {sign}{number} WEIGHT 0`"
            )
        })
    };
    Ok([
        positive.clone().map_or_else(|| get_complement(&negative, ""), Ok)?,
        negative.map_or_else(|| get_complement(&positive, "-"), Ok)?,
    ])
}
