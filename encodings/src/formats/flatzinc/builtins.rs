//! The integer and Boolean builtins of the FlatZinc specification.

use super::Argument;
use super::translator::{Translation, Translator, zip_arrays};
use crate::model::{BoolExpr, IntExpr, all, any, element, maximum, minimum, weighted_sum, xor};

impl Translator<'_> {
    pub(super) fn translate_builtin(&self, predicate: &str, arguments: &[Argument]) -> Translation {
        let int = |argument| self.to_int(argument);
        let bool = |argument| self.to_bool(argument);
        let bools = |argument| self.to_array(argument, Self::to_bool);
        let constraint = match (predicate, arguments) {
            ("bool_clause", [positive, negative]) => {
                any(bools(positive)?.into_iter().chain(bools(negative)?.into_iter().map(|item| !item)))
            }
            ("bool2int", [x, y]) => int(y)?.equals(bool(x)?),
            ("bool_eq", [x, y]) => bool(x)?.iff(bool(y)?),
            ("bool_not" | "bool_ne" | "bool_xor", [x, y]) => bool(x)?.iff(!bool(y)?),
            ("bool_le", [x, y]) => bool(x)?.implies(bool(y)?),
            ("bool_lt", [x, y]) => !bool(x)? & bool(y)?,
            ("bool_and", [x, y]) => bool(x)? & bool(y)?,
            ("bool_or", [x, y]) => bool(x)? | bool(y)?,
            ("array_bool_and", [items]) => all(bools(items)?),
            ("array_bool_or", [items]) => any(bools(items)?),
            ("array_bool_xor", [items]) => xor(bools(items)?),
            ("int_abs", [x, result]) => int(result)?.equals(int(x)?.abs()),
            ("int_plus", [x, y, result]) => int(result)?.equals(int(x)? + int(y)?),
            ("int_times", [x, y, result]) => int(result)?.equals(int(x)? * int(y)?),
            ("int_div", [x, y, result]) => int(result)?.equals(int(x)? / int(y)?),
            ("int_mod", [x, y, result]) => int(result)?.equals(int(x)? % int(y)?),
            ("int_pow" | "int_pow_fixed", [x, y, result]) => int(result)?.equals(int(x)?.pow(int(y)?)),
            ("int_min", [x, y, result]) => int(result)?.equals(minimum([int(x)?, int(y)?])),
            ("int_max", [x, y, result]) => int(result)?.equals(maximum([int(x)?, int(y)?])),
            ("array_int_minimum", [result, items]) => int(result)?.equals(minimum(self.to_ints(items)?)),
            ("array_int_maximum", [result, items]) => int(result)?.equals(maximum(self.to_ints(items)?)),
            (_, [index, items, result]) if is_element_predicate(predicate) => {
                int(result)?.equals(element(self.to_ints(items)?, int(index)? - 1))
            }
            (_, [coefficients, items, right])
                if let Some(compare) = predicate.split_once("_lin_").and_then(get_comparison) =>
            {
                let terms = zip_arrays(self.to_array(coefficients, Self::to_constant)?, self.to_ints(items)?)?;
                compare(&weighted_sum(terms), int(right)?)
            }
            (_, [x, y]) if let Some(compare) = predicate.split_once('_').and_then(get_comparison) => {
                compare(&int(x)?, int(y)?)
            }
            _ => return Ok(None),
        };
        Ok(Some(constraint))
    }
}

/// Whether `predicate` indexes an array of integers or Booleans. A FlatZinc array starts at 1, so no index is shifted.
pub(super) fn is_element_predicate(predicate: &str) -> bool {
    matches!(
        predicate.strip_suffix("_nonshifted").unwrap_or(predicate),
        "array_int_element" | "array_var_int_element" | "array_bool_element" | "array_var_bool_element"
    )
}

/// The comparison that a predicate's type prefix and relation suffix name.
fn get_comparison((prefix, relation): (&str, &str)) -> Option<fn(&IntExpr, IntExpr) -> BoolExpr> {
    match relation {
        _ if prefix != "int" && prefix != "bool" => None,
        "eq" => Some(IntExpr::equals),
        "ne" => Some(IntExpr::not_equals),
        "le" => Some(IntExpr::at_most),
        "lt" => Some(IntExpr::less_than),
        "ge" => Some(IntExpr::at_least),
        "gt" => Some(IntExpr::greater_than),
        _ => None,
    }
}
