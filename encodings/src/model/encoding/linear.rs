//! Chooses the encoding of each linear constraint.

use itertools::Itertools;

use super::IntegerEncoding;
use super::gates::{FALSE, ModelEncoder, TRUE};
use super::plan::estimate_binary_cost;
use super::unary::estimate_unary_cost;
use crate::formula::Lit;
use crate::model::flat::View;
use crate::{Stop, Value};

/// An equality of two variables with up to this many values also relates their literals `x = v`.
const MAX_SUPPORT_VALUES: u64 = 64;

/// For each relation of a sum to its bound, the literal that implies it.
#[derive(Clone, Copy)]
pub(super) struct Conditions {
    pub at_most: Lit,
    pub at_least: Lit,
    pub greater: Lit,
    pub not_equal: Lit,
}

type WeightedLiterals = Vec<(Lit, Value)>;

impl Conditions {
    const NONE: Self = Self { at_most: FALSE, at_least: FALSE, greater: FALSE, not_equal: FALSE };

    pub(super) fn new_equality(holds: Lit, fails: Lit) -> Self {
        Self { at_most: holds, at_least: holds, not_equal: fails, ..Self::NONE }
    }
}

impl ModelEncoder<'_, '_> {
    /// `condition` implies that the sum of `terms` is at most `bound`.
    pub(super) fn encode_implied_at_most(&mut self, condition: Lit, terms: &[View], bound: Value) -> Result<(), Stop> {
        self.encode_inequality(condition, FALSE, terms, bound)
    }

    /// `holds` implies that the sum of `terms` is at most `bound`, and `fails` that it is greater.
    pub(super) fn encode_inequality(
        &mut self,
        holds: Lit,
        fails: Lit,
        terms: &[View],
        bound: Value,
    ) -> Result<(), Stop> {
        let (min, max) = self.flat.get_sum_bounds(terms);
        if bound < min || bound >= max {
            return self.add_clause([if bound < min { !holds } else { !fails }]);
        }
        let at_most = if self.try_encode_pseudo_boolean(holds, terms, bound)? { FALSE } else { holds };
        let negated = terms.iter().map(|&term| -term).collect_vec();
        let greater = if self.try_encode_pseudo_boolean(fails, &negated, -bound - 1)? { FALSE } else { fails };
        self.encode_linear(Conditions { at_most, greater, ..Conditions::NONE }, terms, bound)
    }

    /// `holds` implies that the sum of `terms` equals `bound`, and `fails` that it does not.
    pub(super) fn encode_equality(&mut self, holds: Lit, fails: Lit, terms: &[View], bound: Value) -> Result<(), Stop> {
        let (min, max) = self.flat.get_sum_bounds(terms);
        if bound < min || bound > max || min == max {
            return self.add_clause([if min == bound && max == bound { !fails } else { !holds }]);
        }
        let mut conditions = Conditions::new_equality(holds, fails);
        if let &[first, second] = terms {
            let [small, large] =
                if self.flat.get_size(first) <= self.flat.get_size(second) { [first, second] } else { [second, first] };
            let is_small = !self.is_binary(large)
                && self.flat.get_size(large) <= MAX_SUPPORT_VALUES
                && self.plan.encoding != IntegerEncoding::Order;
            let is_enumerable = small.is_constant()
                || !self.is_binary(small) && self.flat.get_size(small) <= self.plan.limits.domain_size;
            if is_enumerable {
                let is_sufficient = small.is_constant()
                    || self.is_direct(small) && self.is_direct(large)
                    || is_small && (self.is_direct(small) || self.is_direct(large) || self.flat.get_size(large) <= 3);
                self.encode_value_pairs(
                    if is_sufficient || is_small { holds } else { FALSE },
                    fails,
                    small,
                    -large + bound,
                )?;
                conditions = Conditions::new_equality(if is_sufficient { FALSE } else { holds }, FALSE);
            }
        } else if holds == TRUE {
            let negated = terms.iter().map(|&term| -term).collect_vec();
            if bound < max && self.try_encode_pseudo_boolean_side(terms, bound)? {
                conditions.at_most = FALSE;
            }
            if bound > min && self.try_encode_pseudo_boolean_side(&negated, -bound)? {
                conditions.at_least = FALSE;
            }
        }
        self.encode_linear(conditions, terms, bound)
    }

    /// The support encoding (Gent, ECAI 2002) of `left` = `right` under `holds`, and its conflicts under `fails`.
    fn encode_value_pairs(&mut self, holds: Lit, fails: Lit, left: View, right: View) -> Result<(), Stop> {
        if holds == FALSE && fails == FALSE {
            return Ok(());
        }
        for value in self.flat.list_values(left) {
            if holds != FALSE || self.flat.can_equal(right, value) {
                let (is_left, is_right) = (self.get_equal(left, value)?, self.get_equal(right, value)?);
                self.add_clause([!holds, !is_left, is_right])?;
                self.add_clause([!fails, !is_left, !is_right])?;
            }
        }
        if holds != FALSE && !left.is_constant() {
            for value in self.flat.list_values(right) {
                let (is_left, is_right) = (self.get_equal(left, value)?, self.get_equal(right, value)?);
                self.add_clause([!holds, !is_right, is_left])?;
            }
        }
        Ok(())
    }

    fn encode_linear(&mut self, conditions: Conditions, terms: &[View], bound: Value) -> Result<(), Stop> {
        let Conditions { at_most, at_least, greater, not_equal } = conditions;
        let direction_count =
            [at_most, at_least, greater, not_equal, not_equal].iter().filter(|&&lit| lit != FALSE).count();
        if direction_count == 0 {
            return Ok(());
        }
        let cost = estimate_unary_cost(self.flat, terms, bound);
        // Only the largest variable may be binary, as its literals `x <= v` are made on demand.
        let largest = terms.iter().position_max_by_key(|&term| self.flat.get_size(term));
        let is_unary = |(index, &term): (usize, &View)| {
            !self.is_binary(term)
                || Some(index) == largest && (self.plan.encoding != IntegerEncoding::Binary || terms.len() == 1)
        };
        let is_forced_binary = self.plan.encoding == IntegerEncoding::Binary && terms.len() > 2;
        if !is_forced_binary
            && terms.iter().enumerate().all(is_unary)
            && self.is_affordable(cost.clause_count.saturating_mul(direction_count as u64), terms)
        {
            self.encode_unary_linear(conditions, terms, bound, cost.prefers_totalizer)
        } else {
            self.encode_binary_linear(conditions, terms, bound)
        }
    }

    /// Whether a unary encoding of `clause_count` clauses is preferable to a binary one over `views`.
    pub(super) fn is_affordable(&self, clause_count: u64, views: &[View]) -> bool {
        clause_count <= self.plan.limits.clause_count || clause_count <= estimate_binary_cost(self.flat, views)
    }

    /// `terms` as positive weights on literals, with the slack that `bound` leaves, if each has at most two values.
    fn get_pseudo_boolean(&mut self, terms: &[View], bound: Value) -> Result<Option<(WeightedLiterals, Value)>, Stop> {
        if terms.iter().any(|&term| self.flat.get_size(term) > 2) {
            return Ok(None);
        }
        let (mut weighted, mut slack) = (Vec::with_capacity(terms.len()), bound);
        for &term in terms {
            let (min, max) = self.flat.get_bounds(term);
            slack -= min;
            if min < max {
                weighted.push((self.get_at_least(term, max)?, max - min));
            }
        }
        Ok(Some((weighted, slack)))
    }

    /// Encodes `condition` → sum ≤ `bound` if it is a clause, or a constraint that the encoder's options govern.
    fn try_encode_pseudo_boolean(&mut self, condition: Lit, terms: &[View], bound: Value) -> Result<bool, Stop> {
        if condition == FALSE {
            return Ok(true);
        }
        let Some((weighted, slack)) = self.get_pseudo_boolean(terms, bound)? else { return Ok(false) };
        if condition == TRUE
            && let Ok(weight) = weighted.iter().map(|&(_, weight)| weight).all_equal_value()
            && (2..weighted.len() as Value - 1).contains(&(slack / weight))
            && self.is_affordable(estimate_unary_cost(self.flat, terms, bound).clause_count, terms)
            // Counting up to a large bound is quadratic; `encode_linear` counts the false literals instead.
            && 2 * (slack / weight) <= weighted.len() as Value + 1
        {
            let lits = weighted.iter().map(|&(lit, _)| lit).collect_vec();
            return self.encoder.at_most(&lits, slack / weight).map(|()| true);
        }
        self.try_encode_simple_sum(condition, &weighted, slack)
    }

    /// As [`Self::try_encode_pseudo_boolean`] for a required equality, whose other sums share one totalizer.
    fn try_encode_pseudo_boolean_side(&mut self, terms: &[View], bound: Value) -> Result<bool, Stop> {
        let Some((weighted, slack)) = self.get_pseudo_boolean(terms, bound)? else { return Ok(false) };
        self.try_encode_simple_sum(TRUE, &weighted, slack)
    }

    /// Encodes a clause or an at-most-one constraint, or passes the sum to a sink that supports it.
    fn try_encode_simple_sum(&mut self, condition: Lit, terms: &[(Lit, Value)], slack: Value) -> Result<bool, Stop> {
        let (excluded, remaining): (Vec<(Lit, Value)>, Vec<_>) = terms.iter().partition(|&&(_, weight)| weight > slack);
        let weights = remaining.iter().map(|&(_, weight)| weight);
        let (total, min_weight) = (weights.clone().sum::<Value>(), weights.min().unwrap_or(0));
        if total <= slack {
        } else if total - min_weight <= slack {
            self.add_clause([!condition].into_iter().chain(remaining.iter().map(|&(lit, _)| !lit)))?;
        } else if condition != TRUE {
            return Ok(false);
        } else if 2 * min_weight > slack {
            self.encoder.at_most_one(remaining.iter().map(|&(lit, _)| lit))?;
        } else if slack > u64::MAX.into()
            || !self.encoder.try_add_linear(remaining.iter().map(|&(lit, weight)| (lit, weight as u64)), slack)?
        {
            return Ok(false);
        }
        excluded.into_iter().try_for_each(|(lit, _)| self.add_clause([!condition, !lit])).map(|()| true)
    }
}
