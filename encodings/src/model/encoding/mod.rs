//! The reduction of a [`ConstraintModel`] to CNF.
//!
//! `plan` gives each flat variable one representation, whose literals are the problem's variables. Constraints ask
//! `literals` for `x = v`, `x <= v` or the bits of `x`; what the representation lacks is linked to it on first use.

mod arithmetic;
mod binary;
mod circuit;
mod extension;
mod gates;
mod linear;
mod literals;
mod plan;
mod unary;

use gates::ModelEncoder;
use itertools::Itertools;
use plan::{Plan, Representation};

use super::flat::{Constraint, FlatModel, Kind, View};
use super::{Assignment, ConstraintModel, IntVar};
use crate::formula::{Encoder, Lit, Model, Var, Variables};
use crate::{LinearObjective, Reduction, Rules, Stop, Value};

/// How integer variables are represented by literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IntegerEncoding {
    /// One of the others for each variable, by its size and its constraints.
    Mixed,
    /// A literal `x = v` for each value (Walsh, CP 2000).
    Direct,
    /// A literal `x <= v` for each value but the last (Tamura, Taga, Kitagawa and Banbara, Constraints 2009).
    Order,
    /// The bits of `x`, with adders and comparators (Zhou and Kjellerstrand, CP 2017).
    Binary,
}

impl IntegerEncoding {
    /// Every encoding, in the order of [`IntegerEncoding::NAMES`].
    pub const ALL: [Self; 4] = [Self::Mixed, Self::Direct, Self::Order, Self::Binary];
    /// The name of each encoding.
    pub const NAMES: [&str; 4] = ["mixed", "direct", "order", "binary"];

    /// The encoding with this `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|&candidate| candidate == name).map(|index| Self::ALL[index])
    }
}

/// A presolved [`ConstraintModel`] with a representation for each variable.
pub struct ModelEncoding<'a> {
    model: &'a ConstraintModel,
    flat: FlatModel,
    plan: Plan,
}

impl<'a> ModelEncoding<'a> {
    /// Presolves `model` and chooses the representations.
    pub fn new(model: &'a ConstraintModel, encoding: IntegerEncoding) -> Result<Self, Stop> {
        Self::build(model, encoding, true)
    }

    /// As [`ModelEncoding::new`], for solving only: it may drop projected variables, such as a sum that is the
    /// objective, so it must not be used to count or list.
    pub fn new_for_solving(model: &'a ConstraintModel, encoding: IntegerEncoding) -> Result<Self, Stop> {
        Self::build(model, encoding, false)
    }

    fn build(model: &'a ConstraintModel, encoding: IntegerEncoding, preserves_counts: bool) -> Result<Self, Stop> {
        let mut flat = FlatModel::new(model, preserves_counts)?;
        if flat.is_unsatisfiable {
            (flat.constraints, flat.cost) = (vec![Constraint::new(Kind::Or, View::TRUE, Vec::new())], Vec::new());
        }
        let plan = Plan::new(model, &flat, encoding)?;
        Ok(Self { model, flat, plan })
    }

    /// The propositional variables that represent `variable`: none if presolve has fixed or eliminated it, or has
    /// made it a property of another. Aliases share theirs.
    pub fn list_representation(&self, variable: IntVar) -> Vec<Var> {
        self.list_own_literals(self.flat.resolve(View::new(variable.index()))).map(Lit::var).collect()
    }

    /// The literals of [`ModelEncoding::list_representation`] that are true if `variable` is `value`; none if presolve
    /// has excluded `value`.
    pub fn list_value_literals(&self, variable: IntVar, value: i64) -> Vec<Lit> {
        let view = self.flat.resolve(View::new(variable.index()));
        if view.is_constant() || !self.flat.can_equal(view, value.into()) {
            return Vec::new();
        }
        let (integer, value) = (&self.plan.integers[view.variable()], view.invert(value.into()).unwrap_or_default());
        let get_polarity = |position: usize| match integer.representation {
            Representation::Direct => position == integer.get_rank(value),
            Representation::Binary { offset } => (value - offset) >> position & 1 == 1,
            _ => position >= integer.get_rank(value),
        };
        self.list_own_literals(view)
            .enumerate()
            .map(|(position, lit)| lit.with_polarity(get_polarity(position)))
            .collect()
    }

    fn list_own_literals(&self, view: View) -> impl Iterator<Item = Lit> {
        self.plan.integers.get(view.variable()).into_iter().flat_map(|integer| integer.iter_literals())
    }

    /// The terms of [`Reduction::linear_objective`], grouped by integer variable, with the cost when all are false.
    ///
    /// In the group of an order-encoded variable, each literal implies the previous one.
    pub fn group_objective_terms(&self) -> (Value, Vec<Vec<(Lit, Value)>>) {
        let (mut min_cost, mut groups) = (0, Vec::new());
        for &term in &self.flat.cost {
            let Some(integer) = self.plan.integers.get(term.variable()) else {
                min_cost += term.offset;
                continue;
            };
            let (mut lits, is_increasing) = (integer.iter_literals().collect_vec(), term.scale.is_positive());
            if let Representation::Binary { offset } = integer.representation {
                min_cost += term.apply(if is_increasing { offset } else { offset + (1 << lits.len()) - 1 });
                let weights = (0..).map(|position| term.scale.abs() << position);
                groups.push(lits.iter().map(|lit| lit.with_polarity(is_increasing)).zip(weights).collect());
                continue;
            }
            let values = self.flat.list_values(term);
            min_cost += values[0];
            if !is_increasing {
                lits.reverse();
            }
            groups.push(match integer.representation {
                Representation::Direct => {
                    lits.into_iter().zip(values.iter().map(|value| value - values[0])).skip(1).collect()
                }
                _ => {
                    let steps = values.array_windows().map(|[lower, upper]| upper - lower);
                    lits.iter().map(|lit| lit.with_polarity(!is_increasing)).zip(steps).collect()
                }
            });
        }
        (min_cost, groups)
    }

    /// The value of the flat `variable`, which is neither replaced nor eliminated, in `model`.
    fn decode_variable(&self, variable: usize, model: &Model) -> Value {
        let (integer, (min, max)) = (&self.plan.integers[variable], self.flat.domains[variable].bounds());
        match integer.representation {
            Representation::Unused => min,
            Representation::Order | Representation::Direct => {
                let rank = model.find_first_true(integer.iter_literals());
                // The verifier rejects a direct encoding without a true literal.
                if rank as u128 == self.flat.domains[variable].len() { max + 1 } else { integer.get_value(rank) }
            }
            Representation::Binary { offset } => {
                let bits = integer.iter_literals().enumerate();
                offset + bits.map(|(position, lit)| Value::from(model.is_true(lit)) << position).sum::<Value>()
            }
            Representation::Property(property) => {
                if property.holds_for(self.decode_variable(property.variable, model)) { min } else { max }
            }
        }
    }
}

impl Reduction for ModelEncoding<'_> {
    type Solution = Assignment;

    fn variables(&self) -> &Variables {
        &self.plan.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let mut encoder = ModelEncoder::new(&self.flat, &self.plan, encoder);
        (0..self.plan.integers.len()).try_for_each(|variable| encoder.encode_domain(variable))?;
        self.flat.constraints.iter().try_for_each(|constraint| encoder.encode_constraint(constraint))?;
        if let Some(spec) = self.model.objective_spec()
            && let Some(bound) = spec.bound
            && self.linear_objective().is_none()
        {
            let max_cost = bound.saturating_mul(spec.sense.sign());
            encoder.encode_implied_at_most(gates::TRUE, &self.flat.cost, max_cost)?;
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Assignment {
        let mut values =
            (0..self.flat.domains.len()).map(|variable| self.decode_variable(variable, model)).collect_vec();
        let evaluate = |view: View, values: &[Value]| {
            view.scale.saturating_mul(*values.get(view.variable()).unwrap_or(&0)).saturating_add(view.offset)
        };
        for (variable, terms) in self.flat.eliminated.iter().rev() {
            values[*variable] = terms.iter().map(|&term| evaluate(term, &values)).fold(0, Value::saturating_add);
        }
        let declared =
            (0..self.model.variable_count()).map(|index| evaluate(self.flat.resolve(View::new(index)), &values));
        self.model.new_assignment(declared.map(|value| value.clamp(i64::MIN.into(), i64::MAX.into()) as i64).collect())
    }

    /// `None` if a weight exceeds 64 bits.
    fn linear_objective(&self) -> Option<LinearObjective> {
        let (sense, (min_cost, groups)) = (self.model.objective?.0, self.group_objective_terms());
        let terms = groups.into_iter().flatten().map(|(lit, weight)| Some((lit, u64::try_from(weight).ok()?)));
        Some(LinearObjective { offset: sense.sign() * min_cost, terms: terms.collect::<Option<_>>()? })
    }

    fn projection_variables(&self) -> Vec<Var> {
        let is_projected =
            self.flat.mark_representatives(self.model, |index| !self.model.graph.variables[index].is_hidden);
        let integers = self.plan.integers.iter().zip(is_projected).filter(|&(_, is_projected)| is_projected);
        integers.flat_map(|(integer, _)| integer.iter_literals().map(Lit::var)).sorted_unstable().collect()
    }
}

impl ModelEncoder<'_, '_> {
    fn encode_constraint(&mut self, constraint: &Constraint) -> Result<(), Stop> {
        let &Constraint { ref kind, result, ref arguments, if_true, if_false } = constraint;
        let mut conditions = (gates::FALSE, gates::FALSE);
        if kind.is_reifiable() {
            let result = self.get_boolean(result)?;
            conditions = (if if_true { result } else { gates::FALSE }, if if_false { !result } else { gates::FALSE });
        }
        let (holds, fails) = conditions;
        match kind {
            Kind::Or => {
                let items = self.get_booleans(arguments)?;
                items.iter().try_for_each(|&item| self.add_clause([!fails, !item]))?;
                self.add_clause([!holds].into_iter().chain(items))
            }
            Kind::AtMost(bound) => self.encode_inequality(holds, fails, arguments, *bound),
            Kind::Equal(bound) => self.encode_equality(holds, fails, arguments, *bound),
            Kind::Member(set) => self.encode_membership(holds, fails, arguments[0], set),
            Kind::Xor => self.encode_xor(result, arguments),
            Kind::Maximum => self.encode_maximum(result, arguments),
            Kind::Product => self.encode_product(result, arguments[0], arguments[1]),
            Kind::Element => self.encode_element(result, arguments[0], &arguments[1..]),
            Kind::AllDifferent(exceptions) => self.encode_all_different(arguments, exceptions.as_deref()),
            Kind::Table(rows) => self.encode_table(arguments, rows),
            Kind::Regular(automaton) => self.encode_regular(arguments, automaton),
            Kind::SingleCycle => self.encode_single_cycle(arguments),
        }
    }
}
