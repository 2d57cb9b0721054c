//! Translates an OPB file to a constraint model, with one constraint for each of the file's.

use num_bigint::{BigInt, Sign};

use super::{OpbConstraint, OpbFile, OpbTerm, ParseError};
use crate::model::{BoolExpr, BoolVar, ConstraintModel, IntExpr, all, weighted_sum};
use crate::{Sense, Value};

/// A constraint whose numbers sum to more bits is split into digits, so that its encodings need only 64-bit weights.
const MAX_SUM_BITS: u64 = 62;

/// Returns the model of `file`, whose first variables are those of the file. It calls `should_stop` before each
/// constraint, and returns `None` once that is true.
pub fn translate_opb(
    file: &OpbFile,
    mut should_stop: impl FnMut() -> bool,
) -> Result<Option<ConstraintModel>, ParseError> {
    let mut model = ConstraintModel::new();
    let variables: Vec<BoolVar> = file.names.iter().map(|name| model.new_bool(name)).collect();
    for constraint in &file.constraints {
        if should_stop() {
            return Ok(None);
        }
        let condition = translate_constraint(constraint, &variables, &mut model);
        model.add(condition).map_err(|error| ParseError { line: Some(constraint.line), cause: error.cause })?;
    }
    let to_error = |cause| ParseError { line: None, cause };
    if let Some((sense, terms)) = &file.objective {
        let cause = "an objective coefficient exceeds the limit of 64 bits";
        let objective = translate_sum(terms, &variables).ok_or_else(|| to_error(cause.to_owned()))?;
        let result = if *sense == Sense::Minimize { model.minimize(objective) } else { model.maximize(objective) };
        result.map_err(|error| to_error(error.cause))?;
    }
    model.project(variables).map_err(|error| to_error(error.cause))?;
    Ok(Some(model))
}

fn translate_product(term: &OpbTerm, variables: &[BoolVar]) -> BoolExpr {
    let mut factors = term.factors.iter().map(|lit| {
        let variable = variables[lit.var().index()];
        if lit.is_positive() { variable.into() } else { !variable }
    });
    if term.factors.len() == 1 { factors.next().expect("there is one factor") } else { all(factors) }
}

/// The sum of `terms`, or `None` if a coefficient has more than 64 bits.
fn translate_sum(terms: &[OpbTerm], variables: &[BoolVar]) -> Option<IntExpr> {
    let translate_term = |term: &OpbTerm| {
        let coefficient = Value::try_from(&term.coefficient).ok().filter(|_| term.coefficient.bits() <= 64)?;
        Some((coefficient, translate_product(term, variables)))
    };
    Some(weighted_sum(terms.iter().map(translate_term).collect::<Option<Vec<_>>>()?))
}

fn translate_constraint(constraint: &OpbConstraint, variables: &[BoolVar], model: &mut ConstraintModel) -> BoolExpr {
    let OpbConstraint { terms, relation, bound, .. } = constraint;
    let max_bits = terms.iter().map(|term| term.coefficient.bits()).fold(bound.bits(), u64::max);
    let is_small = max_bits + u64::from((terms.len() + 1).ilog2()) < MAX_SUM_BITS;
    if is_small && let (Some(sum), Ok(bound)) = (translate_sum(terms, variables), Value::try_from(bound)) {
        return compare(&sum, relation, bound);
    }
    let products = terms.iter().map(|term| (term.coefficient.clone(), translate_product(term, variables)));
    let terms: Vec<_> = products.chain([(-bound, true.into())]).collect();
    compare_by_digits(&terms, relation, max_bits.div_ceil(u32::BITS.into()) as usize, model)
}

fn compare(sum: &IntExpr, relation: &str, bound: Value) -> BoolExpr {
    match relation {
        ">=" => sum.at_least(bound),
        "<=" => sum.at_most(bound),
        ">" => sum.greater_than(bound),
        "<" => sum.less_than(bound),
        "=" => sum.equals(bound),
        _ => sum.not_equals(bound),
    }
}

/// Compares the sum of `terms` with 0 by addition in base 2³², with a hidden carry variable for each digit.
fn compare_by_digits(
    terms: &[(BigInt, BoolExpr)],
    relation: &str,
    digit_count: usize,
    model: &mut ConstraintModel,
) -> BoolExpr {
    let mut columns = vec![Vec::new(); digit_count];
    for (coefficient, product) in terms {
        let sign = if coefficient.sign() == Sign::Minus { -1 } else { 1 };
        for (column, digit) in columns.iter_mut().zip(coefficient.iter_u32_digits()) {
            column.push((sign * i64::from(digit), product));
        }
    }
    let (mut carry, mut definitions, mut zero_digits) = (IntExpr::from(0), Vec::new(), Vec::new());
    let max_carry = terms.len() as i64 + 1;
    for column in columns {
        let next_carry = model.new_int(&format!("carry{}", model.variable_count()), -max_carry, max_carry);
        let digit = weighted_sum(column) + carry - next_carry * (1i64 << u32::BITS);
        definitions.extend([digit.at_least(0), digit.at_most(u32::MAX)]);
        zero_digits.push(digit.at_most(0));
        carry = next_carry.into();
    }
    // The digits are not negative, so this has the sign of the sum.
    let sign = carry * 2 + !all(zero_digits);
    all(definitions) & compare(&sign, relation, 0)
}
