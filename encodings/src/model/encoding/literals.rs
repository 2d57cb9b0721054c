//! The literals `x = v` and `x <= v` and the bits of each variable, with the clauses that link them.

use itertools::Itertools;

use super::gates::{FALSE, ModelEncoder, TRUE};
use super::plan::{Property, Representation, count_bits};
use crate::formula::Lit;
use crate::model::Domain;
use crate::model::flat::View;
use crate::{Stop, Value};

/// Membership in a set of up to this many values is a clause of equalities.
const MAX_ENUMERATED_MEMBERS: u128 = 64;

impl ModelEncoder<'_, '_> {
    /// Restricts the literals of `variable` to the assignments that represent one of its values.
    pub(super) fn encode_domain(&mut self, variable: usize) -> Result<(), Stop> {
        let (integer, domain) = (&self.plan.integers[variable], &self.flat.domains[variable]);
        match integer.representation {
            Representation::Unused | Representation::Property(_) => Ok(()),
            Representation::Direct => self.encoder.exactly_one(integer.iter_literals()),
            Representation::Order => self.encode_ladder(integer.iter_literals()),
            Representation::Binary { offset } => {
                // The literal of each gap says that the variable is above it.
                let (bits, mut is_above_gap) = (integer.iter_literals().collect_vec(), TRUE);
                for (index, &(min, max)) in domain.intervals().iter().enumerate() {
                    self.encode_bits_at_most(is_above_gap, &to_constant_bits(min - offset), &bits)?;
                    is_above_gap =
                        if index + 1 < domain.intervals().len() { self.encoder.new_literal()? } else { FALSE };
                    self.encode_bits_at_most(!is_above_gap, &bits, &to_constant_bits(max - offset))?;
                }
                Ok(())
            }
        }
    }

    /// Each of `lits` implies the next.
    pub(super) fn encode_ladder(&mut self, lits: impl Iterator<Item = Lit>) -> Result<(), Stop> {
        lits.tuple_windows().try_for_each(|(lit, next)| self.add_clause([!lit, next]))
    }

    pub(super) fn is_binary(&self, view: View) -> bool {
        self.plan
            .integers
            .get(view.variable())
            .is_some_and(|integer| matches!(integer.representation, Representation::Binary { .. }))
    }

    pub(super) fn is_direct(&self, view: View) -> bool {
        self.plan
            .integers
            .get(view.variable())
            .is_some_and(|integer| matches!(integer.representation, Representation::Direct))
    }

    pub(super) fn get_boolean(&mut self, view: View) -> Result<Lit, Stop> {
        self.get_at_least(view, 1)
    }

    pub(super) fn get_booleans(&mut self, views: &[View]) -> Result<Vec<Lit>, Stop> {
        views.iter().map(|&view| self.get_boolean(view)).collect()
    }

    /// The literal of `view` ≥ `value`.
    pub(super) fn get_at_least(&mut self, view: View, value: Value) -> Result<Lit, Stop> {
        self.get_at_most(view, value - 1).map(|lit| !lit)
    }

    /// The literal of `view` ≤ `value`.
    pub(super) fn get_at_most(&mut self, view: View, value: Value) -> Result<Lit, Stop> {
        if let Some(constant) = view.to_constant() {
            return Ok(TRUE.with_polarity(constant <= value));
        }
        let (min, max) = view.invert_bounds((value, value));
        match view.scale.is_positive() {
            true => self.get_variable_at_most(view.variable(), max),
            false => self.get_variable_at_most(view.variable(), min - 1).map(|lit| !lit),
        }
    }

    /// The literal of `view` = `value`.
    pub(super) fn get_equal(&mut self, view: View, value: Value) -> Result<Lit, Stop> {
        if let Some(constant) = view.to_constant() {
            return Ok(TRUE.with_polarity(constant == value));
        }
        view.invert(value).map_or(Ok(FALSE), |value| self.get_variable_equal(view.variable(), value))
    }

    fn get_property(&mut self, Property { variable, value, is_equality, is_positive }: Property) -> Result<Lit, Stop> {
        let lit = if is_equality {
            self.get_variable_equal(variable, value)?
        } else {
            self.get_variable_at_most(variable, value)?
        };
        Ok(lit.with_polarity(is_positive))
    }

    fn get_variable_at_most(&mut self, variable: usize, value: Value) -> Result<Lit, Stop> {
        let (integer, domain) = (&self.plan.integers[variable], &self.flat.domains[variable]);
        let (min, max) = domain.bounds();
        if value < min || value >= max {
            return Ok(TRUE.with_polarity(value >= max));
        }
        match integer.representation {
            Representation::Unused => unreachable!("variable {variable} has no representation"),
            Representation::Order => Ok(integer.get_literal(integer.get_rank(value))),
            Representation::Property(property) => self.get_property(property),
            Representation::Direct => {
                if !self.ladders.contains_key(&variable) {
                    let ladder = self.link_ladder(&integer.iter_literals().collect_vec())?;
                    self.ladders.insert(variable, ladder);
                }
                Ok(self.ladders[&variable][integer.get_rank(value)])
            }
            Representation::Binary { offset } => {
                let value = domain.find_at_most(value).unwrap_or(min);
                if let Some(&lit) = self.upper_bounds.get(&(variable, value)) {
                    return Ok(lit);
                }
                let mut lit = TRUE;
                for (position, bit) in integer.iter_literals().enumerate() {
                    lit = if (value - offset) >> position & 1 == 1 {
                        !self.get_and(bit, !lit)?
                    } else {
                        self.get_and(!bit, lit)?
                    };
                }
                // Redundant: the neighboring bounds propagate each other before any bit is known.
                let below = self
                    .upper_bounds
                    .range((variable, min)..(variable, value))
                    .next_back()
                    .map_or(FALSE, |(_, &lit)| lit);
                let above =
                    self.upper_bounds.range((variable, value)..(variable, max)).next().map_or(TRUE, |(_, &lit)| lit);
                self.encode_ladder([below, lit, above].into_iter())?;
                self.upper_bounds.insert((variable, value), lit);
                Ok(lit)
            }
        }
    }

    /// The order literals for the direct literals `equalities`.
    fn link_ladder(&mut self, equalities: &[Lit]) -> Result<Vec<Lit>, Stop> {
        let inner = self.encoder.new_literals(equalities.len() - 3)?;
        let ladder = [&equalities[..1], &inner, &[!equalities[equalities.len() - 1]]].concat();
        for (&[below, at_most], &equal) in ladder.array_windows().zip(&equalities[1..]) {
            self.add_clause([!below, at_most])?;
            self.add_clause([!equal, at_most])?;
            self.add_clause([!equal, !below])?;
            self.add_clause([below, !at_most, equal])?;
        }
        Ok(ladder)
    }

    fn get_variable_equal(&mut self, variable: usize, value: Value) -> Result<Lit, Stop> {
        let integer = &self.plan.integers[variable];
        if !self.flat.domains[variable].contains(value) {
            return Ok(FALSE);
        } else if let Representation::Direct = integer.representation {
            return Ok(integer.get_literal(integer.get_rank(value)));
        } else if let Some(&lit) = self.equalities.get(&(variable, value)) {
            return Ok(lit);
        }
        let parts = match integer.representation {
            Representation::Binary { offset } => {
                let bits = integer.iter_literals().enumerate();
                bits.map(|(position, bit)| bit.with_polarity((value - offset) >> position & 1 == 1)).collect()
            }
            _ => vec![self.get_variable_at_most(variable, value)?, !self.get_variable_at_most(variable, value - 1)?],
        };
        let lit = self.get_conjunction(parts)?;
        self.equalities.insert((variable, value), lit);
        Ok(lit)
    }

    /// `view` as a constant plus the weights of the true literals. The weights have the sign of the view's scale.
    pub(super) fn get_weighted_bits(&mut self, view: View) -> Result<(Value, Vec<(Lit, Value)>), Stop> {
        let variable = view.variable();
        let Some(integer) = self.plan.integers.get(variable) else { return Ok((view.offset, Vec::new())) };
        let (min, max) = self.flat.domains[variable].bounds();
        let (offset, bits) = match integer.representation {
            Representation::Binary { offset } => (offset, integer.iter_literals().collect()),
            _ if self.flat.get_size(view) == 2 => {
                return Ok((
                    view.apply(min),
                    vec![(!self.get_variable_at_most(variable, min)?, view.scale * (max - min))],
                ));
            }
            _ => {
                if !self.bit_vectors.contains_key(&variable) {
                    let bits = self.link_bits(View::new(variable) + -min)?;
                    self.bit_vectors.insert(variable, bits);
                }
                (min, self.bit_vectors[&variable].clone())
            }
        };
        let terms = bits.into_iter().enumerate().map(|(position, bit)| (bit, view.scale << position));
        Ok((view.apply(offset), terms.filter(|&(bit, _)| bit != FALSE).collect()))
    }

    /// The bits of the unary `view`, whose minimum is 0. Each run of values with the same bit implies it.
    fn link_bits(&mut self, view: View) -> Result<Vec<Lit>, Stop> {
        let (values, mut bits) = (self.flat.list_values(view), Vec::new());
        for position in 0..count_bits(values[values.len() - 1]) {
            let is_set = |value: Value| value >> position & 1 == 1;
            let bit = if values.iter().any(|&value| is_set(value)) { self.encoder.new_literal()? } else { FALSE };
            bits.push(bit);
            if self.is_direct(view) {
                for polarity in [false, true] {
                    let matching = values.iter().filter(|&&value| is_set(value) == polarity);
                    let supports: Vec<Lit> = matching.map(|&value| self.get_equal(view, value)).try_collect()?;
                    supports
                        .iter()
                        .try_for_each(|&support| self.add_clause([!support, bit.with_polarity(polarity)]))?;
                    self.add_clause(supports.into_iter().chain([bit.with_polarity(!polarity)]))?;
                }
                continue;
            }
            for run in values.chunk_by(|&a, &b| is_set(a) == is_set(b)) {
                let (is_above, is_below) =
                    (self.get_at_least(view, run[0])?, self.get_at_most(view, run[run.len() - 1])?);
                self.add_clause([!is_above, !is_below, bit.with_polarity(is_set(run[0]))])?;
            }
        }
        Ok(bits)
    }

    /// `holds` implies that `view` is in `set`, and `fails` that it is not.
    pub(super) fn encode_membership(&mut self, holds: Lit, fails: Lit, view: View, set: &Domain) -> Result<(), Stop> {
        if let Some(value) = view.to_constant() {
            return self.add_clause([if set.contains(value) { !fails } else { !holds }]);
        }
        let (variable, domain) = (View::new(view.variable()), &self.flat.domains[view.variable()]);
        let members = domain.intersect(&view.invert_domain(set));
        if members.is_empty() || members == *domain {
            return self.add_clause([if members.is_empty() { !holds } else { !fails }]);
        } else if let Some(property) = Property::from_members(view.variable(), domain, &members) {
            let lit = self.get_property(property)?;
            self.add_clause([!holds, lit])?;
            return self.add_clause([!fails, !lit]);
        }
        let others = domain.subtract(&members);
        for (condition, allowed, forbidden) in [(holds, &members, &others), (fails, &others, &members)] {
            if condition == FALSE {
                continue;
            } else if self.is_direct(view)
                || (allowed.len() <= MAX_ENUMERATED_MEMBERS && allowed.len() == allowed.intervals().len() as u128)
            {
                let supports: Vec<Lit> = allowed.values().map(|value| self.get_equal(variable, value)).try_collect()?;
                self.add_clause([!condition].into_iter().chain(supports))?;
            }
            for &(min, max) in forbidden.intervals() {
                if self.is_direct(view) || min == max {
                    for value in min..=max {
                        let is_equal = self.get_equal(variable, value)?;
                        self.add_clause([!condition, !is_equal])?;
                    }
                } else {
                    let (is_above, is_below) = (self.get_at_least(variable, min)?, self.get_at_most(variable, max)?);
                    self.add_clause([!condition, !is_above, !is_below])?;
                }
            }
        }
        Ok(())
    }
}

/// The bits of `value`, which is not negative.
pub(super) fn to_constant_bits(value: Value) -> Vec<Lit> {
    (0..count_bits(value)).map(|position| TRUE.with_polarity(value >> position & 1 == 1)).collect()
}
