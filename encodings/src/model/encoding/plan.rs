//! Chooses the representation of each flat variable, and declares its literals.

use itertools::Itertools;

use super::IntegerEncoding;
use super::unary::estimate_unary_cost;
use crate::formula::{Lit, Var, Variables};
use crate::model::display::Predicate;
use crate::model::flat::{Constraint, FlatModel, Kind, View};
use crate::model::{ConstraintModel, Domain};
use crate::{Stop, Value};

/// The sizes up to which the stronger unary encodings are preferred to binary ones.
#[derive(Clone, Copy)]
pub(super) struct UnaryLimits {
    /// The number of values of a variable.
    pub domain_size: u64,
    /// The number of clauses of one constraint.
    pub clause_count: u64,
}

/// The mixed encoding takes the first of these limits that keeps the formula within [`CLAUSE_BUDGET`]. The steps are
/// roughly geometric, and are not tuned.
const UNARY_LIMITS: [UnaryLimits; 6] = [
    UnaryLimits { domain_size: 4096, clause_count: 200_000 },
    UnaryLimits { domain_size: 2048, clause_count: 50_000 },
    UnaryLimits { domain_size: 1024, clause_count: 12_000 },
    UnaryLimits { domain_size: 256, clause_count: 4_000 },
    UnaryLimits { domain_size: 128, clause_count: 1_200 },
    UnaryLimits { domain_size: 32, clause_count: 400 },
];
/// About a second of loading into a CDCL solver.
const CLAUSE_BUDGET: u64 = 2_000_000;
/// A forced unary encoding refuses larger domains, and uses adders for larger sums.
const FORCED_LIMITS: UnaryLimits = UnaryLimits { domain_size: 1 << 20, clause_count: 1 << 22 };
/// The most literals that all representations may have together: about 1 GB of names.
const MAX_LITERAL_COUNT: u64 = 50_000_000;
/// The clauses of a full adder, of which each bit of a term needs one.
const BINARY_CLAUSES_PER_BIT: u64 = 14;

/// `x = value` or `x <= value` for the variable `x`, or its negation.
#[derive(Clone, Copy)]
pub(super) struct Property {
    pub variable: usize,
    pub value: Value,
    pub is_equality: bool,
    pub is_positive: bool,
}

impl Property {
    /// The property that is equivalent to membership in `members`, a proper nonempty subset of `domain`, if any is.
    pub(super) fn from_members(variable: usize, domain: &Domain, members: &Domain) -> Option<Self> {
        let sides = [(members, true), (&domain.subtract(members), false)];
        let (bounds, other_bounds) = (members.bounds(), sides[1].0.bounds());
        if bounds.1 < other_bounds.0 || other_bounds.1 < bounds.0 {
            let (value, is_positive) = (bounds.1.min(other_bounds.1), bounds.1 < other_bounds.1);
            return Some(Self { variable, value, is_equality: false, is_positive });
        }
        let (side, is_positive) = sides.into_iter().find(|(side, _)| side.len() == 1)?;
        Some(Self { variable, value: side.bounds().0, is_equality: true, is_positive })
    }

    pub(super) fn holds_for(self, value: Value) -> bool {
        (if self.is_equality { value == self.value } else { value <= self.value }) == self.is_positive
    }
}

#[derive(Clone, Copy)]
pub(super) enum Representation {
    /// The variable is fixed, replaced, eliminated or in no constraint.
    Unused,
    Direct,
    /// A variable with two values has one literal: that it takes the larger.
    Order,
    /// The bits of the variable minus `offset`, least significant first.
    Binary {
        offset: Value,
    },
    /// A variable with two values, which takes the smaller if and only if the property holds.
    Property(Property),
}

pub(super) struct Integer {
    pub representation: Representation,
    min: Value,
    /// Every value, if the representation is unary and the domain has gaps.
    sparse_values: Vec<Value>,
    first_literal: Lit,
    literal_count: u32,
}

impl Integer {
    pub(super) fn get_literal(&self, position: usize) -> Lit {
        Var::new(self.first_literal.var().index() + position).lit(self.first_literal.is_positive())
    }

    pub(super) fn iter_literals(&self) -> impl Iterator<Item = Lit> {
        (0..self.literal_count as usize).map(|position| self.get_literal(position))
    }

    /// The index of the largest value that is at most `value`, in a unary representation.
    pub(super) fn get_rank(&self, value: Value) -> usize {
        match self.sparse_values.is_empty() {
            true => (value - self.min) as usize,
            false => self.sparse_values.partition_point(|&member| member <= value) - 1,
        }
    }

    pub(super) fn get_value(&self, rank: usize) -> Value {
        self.sparse_values.get(rank).copied().unwrap_or(self.min + rank as Value)
    }
}

/// The kinds of literals that the constraints on a variable use.
#[derive(Clone, Copy, Default)]
struct Usage {
    is_used: bool,
    /// A constraint needs `x = v` for every value.
    is_enumerated: bool,
    needs_order: bool,
    needs_bits: bool,
}

/// The estimated size of an arithmetic constraint.
struct Cost {
    /// The limits that its unary encoding needs.
    unary: UnaryLimits,
    binary_clause_count: u64,
}

impl Cost {
    fn is_unary(&self, limits: UnaryLimits) -> bool {
        self.unary.domain_size <= limits.domain_size
            && self.unary.clause_count <= limits.clause_count.max(self.binary_clause_count)
    }
}

pub(super) struct Plan {
    pub encoding: IntegerEncoding,
    pub limits: UnaryLimits,
    pub integers: Vec<Integer>,
    pub variables: Variables,
}

impl Plan {
    pub(super) fn new(model: &ConstraintModel, flat: &FlatModel, encoding: IntegerEncoding) -> Result<Self, Stop> {
        let costs = flat.constraints.iter().map(|constraint| estimate_cost(flat, constraint)).collect_vec();
        let limits = if encoding == IntegerEncoding::Mixed { select_limits(flat, &costs) } else { FORCED_LIMITS };
        let mut usages = collect_usages(flat, &costs, limits);
        if !flat.is_unsatisfiable {
            let is_declared = flat.mark_representatives(model, |_| true);
            usages.iter_mut().zip(is_declared).for_each(|(usage, is_declared)| usage.is_used |= is_declared);
            flat.eliminated.iter().for_each(|&(variable, _)| usages[variable].is_used = false);
        }
        let properties = find_properties(model, flat);
        let mut plan = Self { encoding, limits, integers: Vec::new(), variables: Variables::default() };
        let mut literal_count = 0;
        for (variable, (usage, property)) in usages.into_iter().zip(properties).enumerate() {
            let (size, (min, max)) = (flat.get_size(View::new(variable)), flat.domains[variable].bounds());
            // With the offset 0, variables that are compared have aligned bits.
            let offset = if min >= 0 && count_bits(max) == count_bits(max - min) { 0 } else { min };
            let representation = match (property, encoding) {
                _ if !usage.is_used => Representation::Unused,
                (Some(property), _) => Representation::Property(property),
                _ if size == 2 => Representation::Order,
                (_, IntegerEncoding::Binary) => Representation::Binary { offset },
                (_, IntegerEncoding::Direct | IntegerEncoding::Order) if size > limits.domain_size => {
                    let cause = format!("a variable has {size} values; a unary encoding allows {}", limits.domain_size);
                    return Err(Stop::limit(cause).with_hint("encoding", "mixed or binary"));
                }
                (_, IntegerEncoding::Direct) => Representation::Direct,
                (_, IntegerEncoding::Order) => Representation::Order,
                _ if usage.is_enumerated && !usage.needs_order && size <= FORCED_LIMITS.domain_size => {
                    Representation::Direct
                }
                _ if size > limits.domain_size && !(usage.is_enumerated && size <= FORCED_LIMITS.domain_size) => {
                    Representation::Binary { offset }
                }
                _ if usage.needs_bits && !usage.needs_order => Representation::Binary { offset },
                _ => Representation::Order,
            };
            let count = match representation {
                Representation::Unused | Representation::Property(_) => 0,
                Representation::Direct => size,
                Representation::Order => size - 1,
                Representation::Binary { offset } => count_bits(max - offset),
            };
            literal_count += count;
            if literal_count > MAX_LITERAL_COUNT {
                let cause = format!("the variables need more than {MAX_LITERAL_COUNT} literals");
                return Err(Stop::limit(cause).with_hint("encoding", "binary"));
            }
            let is_sparse = flat.domains[variable].intervals().len() > 1
                && !matches!(representation, Representation::Unused | Representation::Binary { .. });
            let sparse_values = if is_sparse { flat.list_values(View::new(variable)) } else { Vec::new() };
            let first_literal = Var::new(0).lit(true);
            plan.integers.push(Integer {
                representation,
                min,
                sparse_values,
                first_literal,
                literal_count: count as u32,
            });
        }
        plan.declare_literals()?;
        Ok(plan)
    }

    /// Numbers the literals: first those of two-valued and direct variables, then order literals, then bits.
    fn declare_literals(&mut self) -> Result<(), Stop> {
        for family in [Predicate::Equal, Predicate::AtMost, Predicate::Bit(0)] {
            let mut tuples = Vec::new();
            for (variable, integer) in self.integers.iter_mut().enumerate() {
                let count = integer.literal_count as usize;
                let first = Var::new(self.variables.len() + tuples.len());
                let is_two_valued = matches!(integer.representation, Representation::Order) && count == 1;
                match (integer.representation, family) {
                    (_, Predicate::Equal) if is_two_valued => {
                        tuples.push(family.to_indices(variable, integer.get_value(1)))
                    }
                    (Representation::Direct, Predicate::Equal) | (Representation::Order, Predicate::AtMost)
                        if !is_two_valued =>
                    {
                        tuples.extend((0..count).map(|rank| family.to_indices(variable, integer.get_value(rank))));
                    }
                    (Representation::Binary { offset }, Predicate::Bit(_)) => {
                        tuples.extend(
                            (0..count as u32).map(|position| Predicate::Bit(position).to_indices(variable, offset)),
                        );
                    }
                    _ => continue,
                }
                integer.first_literal = first.lit(!is_two_valued);
            }
            self.variables.sparse_family(family.family(), tuples)?;
        }
        Ok(())
    }
}

/// The number of bits of `value`, which is not negative.
pub(super) fn count_bits(value: Value) -> u64 {
    (Value::BITS - value.leading_zeros()).into()
}

/// The approximate number of clauses of an adder network for `terms`.
pub(super) fn estimate_binary_cost(flat: &FlatModel, terms: &[View]) -> u64 {
    let count_adders = |&term: &View| {
        let (min, max) = flat.get_bounds(term);
        u64::from(term.scale.abs().count_ones()) * count_bits((max - min) / term.scale.abs().max(1))
    };
    BINARY_CLAUSES_PER_BIT * terms.iter().map(count_adders).sum::<u64>()
}

/// The cost of `constraint`, if it has both a unary and a binary encoding.
fn estimate_cost(flat: &FlatModel, constraint: &Constraint) -> Option<Cost> {
    let Constraint { kind, result, arguments, if_true, if_false } = constraint;
    let sizes = arguments.iter().map(|&argument| flat.get_size(argument));
    let result_size = flat.get_size(*result);
    let (domain_size, clause_count) = match *kind {
        Kind::AtMost(bound) | Kind::Equal(bound) => {
            let direction_count =
                (u64::from(*if_true) + u64::from(*if_false)) << u32::from(matches!(kind, Kind::Equal(_)));
            // The largest variable may have any representation.
            let second_size = sizes.k_largest(2).nth(1).unwrap_or(0);
            (second_size, estimate_unary_cost(flat, arguments, bound).clause_count.saturating_mul(direction_count))
        }
        Kind::Maximum => (result_size, result_size.saturating_mul(2 * arguments.len() as u64)),
        Kind::Product => (sizes.clone().max()?, sizes.fold(2, u64::saturating_mul)),
        Kind::Element if arguments[1..].iter().any(|item| !item.is_constant()) => {
            let item_sizes = sizes.skip(1).map(|size| size.min(result_size));
            (item_sizes.clone().max()?, item_sizes.fold(0, u64::saturating_add).saturating_mul(2))
        }
        _ => return None,
    };
    Some(Cost {
        unary: UnaryLimits { domain_size, clause_count },
        binary_clause_count: estimate_binary_cost(flat, arguments),
    })
}

fn select_limits(flat: &FlatModel, costs: &[Option<Cost>]) -> UnaryLimits {
    let totals = UNARY_LIMITS.map(|limits| {
        let sizes = (0..flat.domains.len()).map(|variable| flat.get_size(flat.resolve(View::new(variable))));
        let get_clause_count =
            |cost: &Cost| if cost.is_unary(limits) { cost.unary.clause_count } else { cost.binary_clause_count };
        sizes
            .filter(|&size| size <= limits.domain_size)
            .chain(costs.iter().flatten().map(get_clause_count))
            .sum::<u64>()
    });
    // A formula that is large under all limits may still double in size.
    let budget = CLAUSE_BUDGET.max(2 * totals.iter().min().unwrap_or(&0));
    UNARY_LIMITS[totals.iter().position(|&total| total <= budget).unwrap_or(0)]
}

fn collect_usages(flat: &FlatModel, costs: &[Option<Cost>], limits: UnaryLimits) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); flat.domains.len()];
    for (constraint, cost) in flat.constraints.iter().zip(costs) {
        let is_unary = cost.as_ref().is_some_and(|cost| cost.is_unary(limits));
        let arguments = &constraint.arguments;
        for view in constraint.iter_views() {
            let (usage, size) = (&mut usages[view.variable()], flat.get_size(view));
            usage.is_used = true;
            match &constraint.kind {
                Kind::Member(set) => usage.needs_order |= set.len() > 1 && set.len() + 1 < size.into(),
                Kind::Equal(_) if arguments.len() == 2 && is_unary && !constraint.if_true => {
                    usage.is_enumerated |= size <= limits.domain_size
                }
                Kind::AllDifferent(_) => {
                    usage.is_enumerated |= size <= limits.domain_size.max(4 * arguments.len() as u64)
                }
                Kind::Element if view == arguments[0] || cost.is_none() => usage.is_enumerated = true,
                Kind::Table(_) | Kind::Regular(_) | Kind::SingleCycle => {
                    usage.is_enumerated |= size <= limits.domain_size
                }
                _ if is_unary => usage.needs_order = true,
                _ => usage.needs_bits = true,
            }
        }
    }
    for view in flat.cost.iter().filter(|view| !view.is_constant()) {
        let usage = &mut usages[view.variable()];
        (usage.is_used, usage.needs_order) = (true, true);
    }
    let eliminated_terms = flat.eliminated.iter().flat_map(|(_, terms)| terms);
    eliminated_terms.filter(|term| !term.is_constant()).for_each(|term| usages[term.variable()].is_used = true);
    usages
}

/// For each Boolean that is equivalent to one literal of a larger variable, and needs none of its own, that literal.
fn find_properties(model: &ConstraintModel, flat: &FlatModel) -> Vec<Option<Property>> {
    let mut properties = vec![None; flat.domains.len()];
    let is_projected = flat.mark_representatives(model, |index| !model.graph.variables[index].is_hidden);
    for Constraint { kind, result, arguments, .. } in &flat.constraints {
        if let (Kind::Member(set), &[item]) = (kind, &arguments[..])
            && !result.is_constant()
            && flat.get_size(item) > 2
            && (is_projected[item.variable()] || !is_projected[result.variable()])
            && properties[result.variable()].is_none()
        {
            let domain = &flat.domains[item.variable()];
            let members = domain.intersect(&item.invert_domain(set));
            if !members.is_empty() && members != *domain {
                let property = Property::from_members(item.variable(), domain, &members);
                let orient = |property: Property| Property {
                    is_positive: property.is_positive == result.scale.is_negative(),
                    ..property
                };
                properties[result.variable()] = property.map(orient);
            }
        }
    }
    // The objective is a sum of the problem's own literals.
    flat.cost.iter().filter(|term| !term.is_constant()).for_each(|term| properties[term.variable()] = None);
    properties
}
