//! The set builtins, over one Boolean variable for each possible element of a set.

use itertools::Itertools;

use super::translator::{Binding, MAX_SET_ELEMENTS, Translation, Translator};
use super::{Argument, Type};
use crate::Value;
use crate::model::{BoolExpr, Domain, all, element, sum};

impl Translator<'_> {
    pub(super) fn translate_set_builtin(&self, predicate: &str, arguments: &[Argument]) -> Translation {
        let constraint = match (predicate, arguments) {
            ("set_in", [x, set]) => {
                let (x, universe) = (self.to_int(x)?, self.get_universe(set)?.clone());
                if let Argument::Set(_) = set {
                    return Ok(Some(x.is_in(universe)));
                }
                all(universe.values().map(|value| x.not_equals(value) | self.contains(set, value))) & x.is_in(universe)
            }
            ("set_card", [Argument::Set(set), size]) => self.to_int(size)?.equals(set.len() as Value),
            ("set_card", [set, size]) => {
                self.to_int(size)?.equals(sum(self.get_universe(set)?.values().map(|value| self.contains(set, value))))
            }
            ("set_subset", [subset, superset]) | ("set_superset", [superset, subset]) => {
                self.get_universe(superset)?;
                let elements = self.list_elements([subset])?.into_iter();
                all(elements.map(|value| self.contains(subset, value).implies(self.contains(superset, value))))
            }
            ("set_eq", [left, right]) => self.equate_elements([right, left], |[right, _]| right.clone())?,
            ("set_ne", [left, right]) => !self.equate_elements([right, left], |[right, _]| right.clone())?,
            ("set_le" | "set_lt", [left, right]) => self.compare_sets(left, right, predicate == "set_le")?,
            ("set_union", [x, y, result]) => self.equate_elements([x, y, result], |[x, y, _]| x | y)?,
            ("set_intersect", [x, y, result]) => self.equate_elements([x, y, result], |[x, y, _]| x & y)?,
            ("set_diff", [x, y, result]) => self.equate_elements([x, y, result], |[x, y, _]| x & !y)?,
            ("set_symdiff", [x, y, result]) => self.equate_elements([x, y, result], |[x, y, _]| x ^ y)?,
            (
                "array_set_element" | "array_var_set_element" | "array_var_set_element_nonshifted",
                [index, Argument::Array(sets), result],
            ) => {
                let offset = self.to_int(index)? - 1;
                let select = |value| element(sets.iter().map(|set| self.contains(set, value)), &offset);
                let elements = self.list_elements(sets.iter().chain([result]))?.into_iter();
                all(elements.map(|value| select(value).equals(self.contains(result, value))))
                    & offset.is_in(0..=sets.len() as i64 - 1)
            }
            _ => return Ok(None),
        };
        Ok(Some(constraint))
    }

    /// The possible elements of `set`. Fails if it has another type.
    fn get_universe<'a>(&'a self, set: &'a Argument) -> Result<&'a Domain, String> {
        match *set {
            Argument::Set(ref elements) => Ok(elements),
            Argument::Variable(index) if self.file.get_type(set) == Some(Type::Set) => {
                Ok(&self.file.variables[index].domain)
            }
            _ => Err(self.format_type_error("a set", set)),
        }
    }

    /// The sorted union of the possible elements of `sets`.
    fn list_elements<'a>(&self, sets: impl IntoIterator<Item = &'a Argument>) -> Result<Vec<Value>, String> {
        let universes: Vec<&Domain> = sets.into_iter().map(|set| self.get_universe(set)).try_collect()?;
        let union = Domain::from_intervals(universes.iter().flat_map(|universe| universe.intervals()).copied());
        if union.len() > MAX_SET_ELEMENTS {
            return Err(format!(
                "the sets have {} elements, which exceeds the limit of {MAX_SET_ELEMENTS}",
                union.len()
            ));
        }
        Ok(union.values().collect())
    }

    /// Whether `set`, whose type has been checked, contains `value`.
    fn contains(&self, set: &Argument, value: Value) -> BoolExpr {
        match *set {
            Argument::Set(ref elements) => elements.contains(value).into(),
            Argument::Variable(index)
                if let Binding::Set(elements) = &self.bindings[index]
                    && let Ok(position) = elements.binary_search_by_key(&value, |&(element, _)| element.into()) =>
            {
                elements[position].1.into()
            }
            _ => false.into(),
        }
    }

    /// Each value is in the last of `sets` if and only if `combine` of its memberships in `sets` is true.
    fn equate_elements<const N: usize>(
        &self,
        sets: [&Argument; N],
        combine: impl Fn(&[BoolExpr; N]) -> BoolExpr,
    ) -> Result<BoolExpr, String> {
        Ok(all(self.list_elements(sets)?.into_iter().map(|value| {
            let memberships = sets.map(|set| self.contains(set, value));
            memberships[N - 1].iff(combine(&memberships))
        })))
    }

    /// The lexicographic order of the sorted lists of elements, which is decided by the smallest differing element.
    fn compare_sets(&self, left: &Argument, right: &Argument, allows_equality: bool) -> Result<BoolExpr, String> {
        let [mut precedes, mut left_has_larger, mut right_has_larger] =
            [allows_equality, false, false].map(BoolExpr::from);
        for value in self.list_elements([left, right])?.into_iter().rev() {
            let (in_left, in_right) = (self.contains(left, value), self.contains(right, value));
            precedes = all([
                in_left.iff(&in_right).implies(precedes),
                (&in_left & !&in_right).implies(&right_has_larger),
                (!&in_left & &in_right).implies(!&left_has_larger),
            ]);
            (left_has_larger, right_has_larger) = (left_has_larger | in_left, right_has_larger | in_right);
        }
        Ok(precedes)
    }
}
