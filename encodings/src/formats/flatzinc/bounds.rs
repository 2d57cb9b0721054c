//! Finite domains for the variables of type `var int`.
//!
//! Interval propagation derives the bounds that the constraints imply. A variable that remains unbounded is
//! restricted to a finite range, and then an exhausted search is not a proof.

use std::collections::BTreeMap;

use super::builtins::is_element_predicate;
use super::{Argument, Call, FlatZincFile, Type};
use crate::model::Domain;
use crate::{Sense, Value};

/// The magnitude that stands for no bound.
const INFINITY: Value = i64::MAX as Value;
/// The distance of an artificial bound from 0 or from the other bound: the integer range of Gecode and Chuffed.
const SEARCH_RADIUS: Value = i32::MAX as Value;
/// The limit on passes over the constraints, which keeps the time linear. A chain of definitions takes one or two.
const MAX_PASSES: usize = 64;

type Interval = (Value, Value);

/// The interval that is searched for each variable that is declared without finite bounds.
#[derive(Clone, Debug)]
pub struct SearchDomains(BTreeMap<usize, Interval>);

impl SearchDomains {
    /// The intervals for the solutions of `file` whose objective is `objective_bound` or better.
    pub fn new(file: &FlatZincFile, objective_bound: Option<Value>) -> Self {
        let make_finite = |(index, (min, max)): (usize, Interval)| {
            let finite_min = if min > -INFINITY { min } else { (max.min(0) - SEARCH_RADIUS).max(1 - INFINITY) };
            let finite_max = if max < INFINITY { max } else { (min.max(0) + SEARCH_RADIUS).min(INFINITY - 1) };
            (index, (finite_min, finite_max))
        };
        Self(infer_bounds(file, objective_bound).into_iter().map(make_finite).collect())
    }

    /// Whether every variable is declared with finite bounds.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn restrict_domain(&self, index: usize, declared: &Domain) -> Domain {
        self.0.get(&index).map_or_else(|| declared.clone(), |&(min, max)| declared.intersect(&Domain::new(min, max)))
    }

    /// Names a variable that may be outside its interval in a solution whose objective is `objective_bound` or better.
    pub fn describe_restriction(&self, file: &FlatZincFile, objective_bound: Option<Value>) -> Option<String> {
        if self.is_empty() {
            return None;
        }
        let implied = infer_bounds(file, objective_bound);
        if implied.values().any(|(min, max)| min > max) {
            return None;
        }
        let mut intervals = self.0.iter().zip(implied.values());
        let ((&index, (min, max)), _) =
            intervals.find(|((_, searched), (min, max))| *min < searched.0 || *max > searched.1)?;
        let name = &file.variables[index].name;
        Some(format!("variable {name} is unbounded, and only {min}..{max} is searched: declare its domain for a proof"))
    }
}

fn infer_bounds(file: &FlatZincFile, objective_bound: Option<Value>) -> BTreeMap<usize, Interval> {
    let declared = file.variables.iter().enumerate().filter(|(_, variable)| variable.kind == Type::Int);
    let declared = declared.map(|(index, variable)| (index, variable.domain.bounds()));
    let unbounded = declared.filter(|&(_, (min, max))| min <= -INFINITY || max >= INFINITY).collect();
    let mut inference = Inference { file, unbounded, has_new_bound: true };
    if inference.unbounded.is_empty() {
        return inference.unbounded;
    }
    if let (Some((sense, objective)), Some(bound)) = (&file.objective, objective_bound) {
        inference.tighten(objective, if *sense == Sense::Minimize { (-INFINITY, bound) } else { (bound, INFINITY) });
    }
    let is_relevant = |call: &&Call| {
        call.arguments.iter().flat_map(Argument::iter_variables).any(|index| inference.unbounded.contains_key(&index))
    };
    let mut calls: Vec<&Call> = file.constraints.iter().filter(is_relevant).collect();
    for _ in 0..MAX_PASSES {
        if !std::mem::take(&mut inference.has_new_bound) {
            break;
        }
        calls.iter().for_each(|call| _ = inference.propagate(call));
        calls.reverse();
    }
    inference.unbounded
}

struct Inference<'a> {
    file: &'a FlatZincFile,
    unbounded: BTreeMap<usize, Interval>,
    /// Whether an infinite bound has become finite.
    has_new_bound: bool,
}

impl Inference<'_> {
    fn get_interval(&self, argument: &Argument) -> Interval {
        match *argument {
            Argument::Bool(value) => (value.into(), value.into()),
            Argument::Int(value) => (value.into(), value.into()),
            Argument::Set(ref set) => set.bounds(),
            Argument::Variable(index) => {
                self.unbounded.get(&index).copied().unwrap_or_else(|| self.file.variables[index].domain.bounds())
            }
            Argument::Array(ref items) => self.get_hull(items),
        }
    }

    fn get_hull(&self, items: &[Argument]) -> Interval {
        items.iter().map(|item| self.get_interval(item)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((1, 0))
    }

    fn get_magnitude(&self, argument: &Argument) -> Value {
        let (min, max) = self.get_interval(argument);
        min.abs().max(max.abs())
    }

    /// Intersects each variable in `argument` with an interval. A bound outside the 64-bit range is dropped.
    fn tighten(&mut self, argument: &Argument, (min, max): Interval) {
        for index in argument.iter_variables() {
            let Some(interval) = self.unbounded.get_mut(&index) else { continue };
            if min > interval.0 && min < INFINITY {
                self.has_new_bound |= std::mem::replace(&mut interval.0, min) <= -INFINITY;
            }
            if max < interval.1 && max > -INFINITY {
                self.has_new_bound |= std::mem::replace(&mut interval.1, max) >= INFINITY;
            }
        }
    }

    fn limit_magnitude(&mut self, argument: &Argument, magnitude: Value) {
        self.tighten(argument, (-magnitude, magnitude));
    }

    /// Returns `None` if `call` is malformed or its arithmetic overflows.
    fn propagate(&mut self, call: &Call) -> Option<()> {
        match (&*call.predicate, &*call.arguments) {
            ("int_eq" | "bool2int", [x, y]) => self.propagate_linear(&[(1, x), (-1, y)], 0, true)?,
            ("int_le", [x, y]) => self.propagate_linear(&[(1, x), (-1, y)], 0, false)?,
            ("int_lt", [x, y]) => self.propagate_linear(&[(1, x), (-1, y)], -1, false)?,
            ("int_plus", [x, y, result]) => self.propagate_linear(&[(1, x), (1, y), (-1, result)], 0, true)?,
            (name @ ("int_lin_eq" | "int_lin_le" | "bool_lin_eq"), [coefficients, items, right]) => {
                let coefficients = coefficients.as_slice().iter().map(|coefficient| self.get_interval(coefficient).0);
                let terms: Vec<_> = coefficients.zip(items.as_slice()).chain([(-1, right)]).collect();
                self.propagate_linear(&terms, 0, name != "int_lin_le")?;
            }
            ("set_in", [x, set]) => self.tighten(x, self.get_interval(set)),
            ("set_card", [set, size]) => {
                let (min, max) = self.get_interval(set);
                self.tighten(size, (0, (max - min + 1).max(0)));
            }
            ("int_abs", [x, result]) => {
                self.tighten(result, (0, self.get_magnitude(x)));
                self.limit_magnitude(x, self.get_magnitude(result));
            }
            ("int_times", [x, y, result]) => {
                self.limit_magnitude(result, self.get_magnitude(x) * self.get_magnitude(y));
                let excludes_zero = |(min, max): Interval| min > 0 || max < 0;
                for (factor, other) in [(x, y), (y, x)] {
                    if x == y || excludes_zero(self.get_interval(other)) || excludes_zero(self.get_interval(result)) {
                        self.limit_magnitude(factor, self.get_magnitude(result));
                    }
                }
            }
            ("int_div", [x, y, result]) => {
                self.limit_magnitude(result, self.get_magnitude(x));
                self.limit_magnitude(x, (self.get_magnitude(result) + 1) * self.get_magnitude(y));
            }
            ("int_mod", [x, y, result]) => {
                self.limit_magnitude(result, self.get_magnitude(x).min(self.get_magnitude(y)))
            }
            ("int_pow" | "int_pow_fixed", [x, y, result]) => {
                let exponent = self.get_interval(y).1.clamp(0, u32::MAX.into()) as u32;
                self.limit_magnitude(result, self.get_magnitude(x).max(1).checked_pow(exponent)?);
            }
            (name @ ("int_min" | "int_max"), [x, y, result]) => {
                self.propagate_extremum(name == "int_max", &[x.clone(), y.clone()], result)
            }
            (name @ ("array_int_minimum" | "array_int_maximum"), [result, items]) => {
                self.propagate_extremum(name == "array_int_maximum", items.as_slice(), result)
            }
            (name, [index, items, result]) if is_element_predicate(name) || name.contains("set_element") => {
                // A reified call has a fourth argument.
                self.tighten(index, (1, items.as_slice().len() as Value));
                self.tighten(result, self.get_interval(items));
            }
            ("reductio_table_int", [items, rows]) => self.tighten(items, self.get_interval(rows)),
            ("reductio_global_cardinality", [items, _, counts]) => {
                self.tighten(counts, (0, items.as_slice().len() as Value))
            }
            _ => {}
        }
        Some(())
    }

    fn propagate_extremum(&mut self, is_maximum: bool, items: &[Argument], result: &Argument) {
        self.tighten(result, self.get_hull(items));
        for item in items {
            let (smaller, larger) = if is_maximum { (item, result) } else { (result, item) };
            self.propagate_linear(&[(1, smaller), (-1, larger)], 0, false);
        }
    }

    /// Propagates that the weighted sum of `terms` is at most, or equal to, `bound`.
    fn propagate_linear(&mut self, terms: &[(Value, &Argument)], bound: Value, is_equality: bool) -> Option<()> {
        for sign in [1, -1].into_iter().take(1 + usize::from(is_equality)) {
            let get_minimum = |&(coefficient, item): &(Value, &Argument)| {
                let (min, max) = self.get_interval(item);
                let extreme = if sign * coefficient > 0 { min } else { max };
                (extreme.abs() < INFINITY || coefficient == 0).then_some(sign * coefficient * extreme)
            };
            let minimums: Vec<Option<Value>> = terms.iter().map(get_minimum).collect();
            let infinite_count = minimums.iter().filter(|minimum| minimum.is_none()).count();
            let slack =
                minimums.iter().flatten().try_fold(sign * bound, |slack, &minimum| slack.checked_sub(minimum))?;
            for (&(coefficient, item), minimum) in terms.iter().zip(minimums) {
                if coefficient != 0 && infinite_count == usize::from(minimum.is_none()) {
                    let limit = slack.checked_add(minimum.unwrap_or(0))?.div_euclid(coefficient.abs());
                    self.tighten(
                        item,
                        if sign * coefficient > 0 { (-INFINITY, limit) } else { (limit.checked_neg()?, INFINITY) },
                    );
                }
            }
        }
        Some(())
    }
}
