//! Linear constraints over unary variables. Unit propagation enforces their bounds consistency.
//!
//! A sum is a decision diagram whose nodes are merged by intervals (Abío and Stuckey, CP 2014). If it is smaller, a
//! generalized totalizer (Joshi, Martins and Manquinho, CP 2015) first reduces the sum to three terms. Up to three terms
//! need no auxiliary variable (Tamura, Taga, Kitagawa and Banbara, Constraints 2009).

use std::collections::BTreeMap;

use itertools::Itertools;

use super::IntegerEncoding;
use super::gates::{FALSE, ModelEncoder, TRUE};
use super::linear::Conditions;
use crate::formula::Lit;
use crate::model::flat::{FlatModel, View, compute_gcd};
use crate::model::graph::Bounds;
use crate::{Stop, Value};

/// The decision diagram is built recursively, one level for each term.
const MAX_DIAGRAM_TERMS: usize = 500;
/// The number of terms that are encoded without auxiliary variables.
const MAX_INLINE_TERMS: usize = 3;
/// A sum over direct literals has about this factor more clauses, so larger domains use linked order literals.
const MAX_DIRECT_VALUES: u64 = 64;
/// Beyond every sum, and small enough to add a term to.
const INFINITY: Value = 1 << 126;

pub(super) struct UnaryCost {
    /// The estimated number of clauses for one inequality.
    pub clause_count: u64,
    pub prefers_totalizer: bool,
}

/// An estimate of the values of a partial sum whose minimum is 0.
#[derive(Clone, Copy)]
struct Shape {
    size: u64,
    span: Value,
    divisor: Value,
}

impl Shape {
    const ZERO: Self = Self { size: 1, span: 0, divisor: 0 };

    /// The shape of the sum, in which all values from `cap` count as one.
    fn add(self, other: Self, cap: Value) -> Self {
        let (span, divisor) = (self.span + other.span, compute_gcd(self.divisor, other.divisor));
        let multiple_count = (span.min(cap + divisor - 1) / divisor.max(1) + 1).try_into().unwrap_or(u64::MAX);
        Self { size: self.size.saturating_mul(other.size).min(multiple_count), span, divisor }
    }
}

/// The terms that are not constant in the order of the diagram's levels: by decreasing weight, but the largest last.
fn sort_terms(flat: &FlatModel, terms: &[View]) -> Vec<View> {
    let mut terms = terms.iter().copied().filter(|term| !term.is_constant()).collect_vec();
    terms.sort_by_key(|term| -term.scale.abs());
    if let Some(index) = terms.iter().position_max_by_key(|&term| flat.get_size(term)) {
        terms[index..].rotate_left(1);
    }
    terms
}

/// Merges neighbors in rounds, while more than `max_count` items remain.
fn merge_neighbors<T, E>(
    mut items: Vec<T>,
    max_count: usize,
    mut merge: impl FnMut(T, T) -> Result<T, E>,
) -> Result<Vec<T>, E> {
    while items.len() > max_count {
        let mut excess = items.len() - max_count;
        let mut remaining = std::mem::take(&mut items).into_iter();
        while let Some(item) = remaining.next() {
            let neighbor = if excess > 0 { remaining.next() } else { None };
            excess = excess.saturating_sub(1);
            items.push(if let Some(neighbor) = neighbor { merge(item, neighbor)? } else { item });
        }
    }
    Ok(items)
}

/// Whether one of `sizes` exceeds all others. That term is left out of the totalizer, as it is often their total.
fn has_separate_last(sizes: impl Iterator<Item = u64>) -> bool {
    sizes.k_largest(2).collect_tuple().is_none_or(|(largest, second)| largest > second)
}

pub(super) fn estimate_unary_cost(flat: &FlatModel, terms: &[View], bound: Value) -> UnaryCost {
    if terms.len() <= 2 {
        let clause_count = if terms.len() == 2 { flat.get_size(terms[0]).min(flat.get_size(terms[1])) } else { 1 };
        return UnaryCost { clause_count, prefers_totalizer: false };
    }
    let (min, max) = flat.get_sum_bounds(terms);
    let cap = (bound - min).min(max - bound).max(0) + 1;
    let to_shape = |term: View| {
        let ((min, max), size) = (flat.get_bounds(term), flat.get_size(term));
        Shape::ZERO
            .add(Shape { size, span: max - min, divisor: if size == 2 { max - min } else { term.scale.abs() } }, cap)
    };
    let terms = sort_terms(flat, terms);
    let mut shapes = terms.iter().map(|&term| to_shape(term)).collect_vec();
    let mut suffixes = vec![Shape::ZERO; shapes.len() + 1];
    (0..shapes.len()).rev().for_each(|level| suffixes[level] = shapes[level].add(suffixes[level + 1], cap));
    let (mut prefix, mut diagram_cost) = (Shape::ZERO, 0u64);
    for level in 0..shapes.len().saturating_sub(1) {
        diagram_cost =
            diagram_cost.saturating_add(prefix.size.min(suffixes[level].size).saturating_mul(shapes[level].size));
        prefix = prefix.add(shapes[level], cap);
    }
    let last = shapes.pop_if(|_| has_separate_last(terms.iter().map(|&term| flat.get_size(term))));
    let mut totalizer_cost = 0u64;
    let Ok(merged) = merge_neighbors(shapes, MAX_INLINE_TERMS - usize::from(last.is_some()), |left, right| {
        totalizer_cost = totalizer_cost.saturating_add(left.size.saturating_mul(right.size));
        Ok::<_, std::convert::Infallible>(left.add(right, cap))
    });
    let sizes = merged.iter().map(|shape| shape.size).k_smallest(MAX_INLINE_TERMS - 1);
    totalizer_cost = totalizer_cost.saturating_add(sizes.fold(1, u64::saturating_mul));
    // The totalizer has fewer variables and shorter chains of propagation, so it may have somewhat more clauses.
    let prefers_totalizer = terms.len() > MAX_DIAGRAM_TERMS || totalizer_cost / 2 <= diagram_cost;
    UnaryCost { clause_count: if prefers_totalizer { totalizer_cost } else { diagram_cost }, prefers_totalizer }
}

/// A term or a partial sum.
#[derive(Clone)]
struct Unary {
    /// Increasing from 0.
    values: Vec<Value>,
    /// For each value, the literal that the term is at least that value, or equals it if `is_direct`.
    lits: Vec<Lit>,
    is_direct: bool,
}

impl Unary {
    fn max(&self) -> Value {
        self.values[self.values.len() - 1]
    }

    /// The literal that the term exceeds the value at `index`.
    fn get_greater(&self, index: usize) -> Lit {
        self.lits.get(index + 1).copied().unwrap_or(FALSE)
    }

    /// The maximum minus the term.
    fn complement(&self) -> Self {
        let get_literal = |index| if self.is_direct { self.lits[index] } else { !self.get_greater(index) };
        let values = self.values.iter().rev().map(|value| self.max() - value).collect();
        Self { values, lits: (0..self.lits.len()).rev().map(get_literal).collect(), is_direct: self.is_direct }
    }
}

/// The inequality that the levels and `last` sum to at most a bound.
struct Diagram {
    levels: Vec<Unary>,
    /// A final term with minimum 0, whose literals are made on demand.
    last: Option<View>,
    /// For each level, the largest sum of it and the following terms.
    suffix_maxima: Vec<Value>,
    /// For each level, the literal of each interval of equivalent bounds, with its end, by its start.
    nodes: Vec<BTreeMap<Value, (Value, Lit)>>,
}

impl ModelEncoder<'_, '_> {
    pub(super) fn encode_unary_linear(
        &mut self,
        conditions: Conditions,
        terms: &[View],
        bound: Value,
        uses_totalizer: bool,
    ) -> Result<(), Stop> {
        let Conditions { at_most, at_least, mut greater, not_equal } = conditions;
        let mut less = FALSE;
        if not_equal != FALSE {
            (less, greater) = (self.encoder.new_literal()?, self.encoder.new_literal()?);
            self.add_clause([!not_equal, less, greater])?;
        }
        // The sum is counted from the end that is nearer to the bound, and only up to just beyond it.
        let (min, max) = self.flat.get_sum_bounds(terms);
        let (sign, slack, upper, lower) = match bound - min <= max - bound {
            true => (1, bound - min, [at_most, less], [at_least, greater]),
            false => (-1, max - bound, [at_least, greater], [at_most, less]),
        };
        let (has_upper, has_lower) = (upper != [FALSE; 2], lower != [FALSE; 2]);
        let cap = slack + 1;
        let terms = sort_terms(self.flat, terms).into_iter().map(|term| term * sign);
        let mut terms = terms.map(|term| term + -self.flat.get_bounds(term).0).collect_vec();
        let is_direct = self.plan.encoding == IntegerEncoding::Direct
            && terms.len() <= MAX_DIAGRAM_TERMS
            && terms.iter().any(|&term| self.is_direct(term))
            && terms.iter().all(|&term| self.flat.get_size(term) <= MAX_DIRECT_VALUES);
        let is_separate = has_separate_last(terms.iter().map(|&term| self.flat.get_size(term)));
        let last = terms.pop_if(|&mut term| !is_direct && (is_separate || self.is_binary(term)));
        let mut levels: Vec<Unary> =
            terms.into_iter().map(|term| self.get_unary(term, cap, is_direct)).try_collect()?;
        if uses_totalizer && !is_direct {
            let max_count = MAX_INLINE_TERMS - usize::from(last.is_some());
            levels = merge_neighbors(levels, max_count, |left, right| {
                self.encode_unary_sum(&left, &right, cap, has_upper, has_lower)
            })?;
            levels.sort_by_key(|level| level.values.len());
        }
        let last_max = last.map_or(0, |last| self.flat.get_bounds(last).1);
        if has_lower {
            let total = levels.iter().map(Unary::max).sum::<Value>() + last_max;
            self.encode_diagram(
                levels.iter().map(Unary::complement).collect(),
                last.map(|last| -last + last_max),
                lower,
                total - slack,
            )?;
        }
        if has_upper {
            self.encode_diagram(levels, last, upper, slack)?;
        }
        Ok(())
    }

    /// The literals of `view`, whose minimum is 0. Unless `is_direct`, all values from `cap` count as `cap`.
    fn get_unary(&mut self, view: View, cap: Value, is_direct: bool) -> Result<Unary, Stop> {
        let mut values = self.flat.list_values(view);
        if !is_direct && values[values.len() - 1] > cap {
            values.truncate(values.partition_point(|&value| value < cap));
            values.push(cap);
        }
        let lits = values
            .iter()
            .map(|&value| if is_direct { self.get_equal(view, value) } else { self.get_at_least(view, value) });
        Ok(Unary { lits: lits.try_collect()?, values, is_direct })
    }

    /// The smaller of `cap` and the sum: at least that if `is_upward`, and at most that if `is_downward`.
    fn encode_unary_sum(
        &mut self,
        left: &Unary,
        right: &Unary,
        cap: Value,
        is_upward: bool,
        is_downward: bool,
    ) -> Result<Unary, Stop> {
        let mut values =
            left.values.iter().flat_map(|a| right.values.iter().map(move |b| cap.min(a + b))).collect_vec();
        values.sort_unstable();
        values.dedup();
        let lits = [vec![TRUE], self.encoder.new_literals(values.len() - 1)?].concat();
        let sum = Unary { values, lits, is_direct: false };
        self.encode_ladder(sum.lits.iter().rev().copied())?;
        for (i, a) in left.values.iter().enumerate() {
            for (j, b) in right.values.iter().enumerate() {
                let k = sum.values.partition_point(|&value| value < cap.min(a + b));
                if is_upward {
                    self.add_clause([!left.lits[i], !right.lits[j], sum.lits[k]])?;
                }
                if is_downward {
                    self.add_clause([left.get_greater(i), right.get_greater(j), !sum.get_greater(k)])?;
                }
                if a + b >= cap {
                    break;
                }
            }
        }
        Ok(sum)
    }

    /// The first of `conditions` implies that the sum is at most `bound`, and the second that it is less.
    fn encode_diagram(
        &mut self,
        levels: Vec<Unary>,
        last: Option<View>,
        conditions: [Lit; 2],
        bound: Value,
    ) -> Result<(), Stop> {
        let mut suffix_maxima = vec![last.map_or(0, |last| self.flat.get_bounds(last).1); levels.len() + 1];
        (0..levels.len()).rev().for_each(|level| suffix_maxima[level] = levels[level].max() + suffix_maxima[level + 1]);
        let inline_depth = if levels.len() + usize::from(last.is_some()) == MAX_INLINE_TERMS { 2 } else { 1 };
        let mut diagram = Diagram { nodes: vec![BTreeMap::new(); levels.len()], levels, last, suffix_maxima };
        for (condition, bound) in
            conditions.into_iter().zip([bound, bound - 1]).filter(|&(condition, _)| condition != FALSE)
        {
            self.encode_inline_node(&mut diagram, 0, bound, inline_depth, &mut vec![!condition])?;
        }
        Ok(())
    }

    /// Unless a literal of `exemptions` is true, the terms from `level` sum to at most `bound`. The levels before
    /// `inline_depth` get no literals for their nodes.
    fn encode_inline_node(
        &mut self,
        diagram: &mut Diagram,
        level: usize,
        bound: Value,
        inline_depth: usize,
        exemptions: &mut Vec<Lit>,
    ) -> Result<(), Stop> {
        if level >= inline_depth.min(diagram.levels.len()) || !(0..diagram.suffix_maxima[level]).contains(&bound) {
            let (node, _) = self.get_node(diagram, level, bound)?;
            return self.add_clause(exemptions.iter().copied().chain([node]));
        }
        let Unary { values, is_direct, .. } = &diagram.levels[level];
        let (is_direct, max_entailed) = (*is_direct, bound - diagram.suffix_maxima[level + 1]);
        for index in values.partition_point(|&value| value <= max_entailed)..values.len() {
            let (value, lit) = (diagram.levels[level].values[index], diagram.levels[level].lits[index]);
            exemptions.push(!lit);
            self.encode_inline_node(diagram, level + 1, bound - value, inline_depth, exemptions)?;
            exemptions.pop();
            if value > bound && !is_direct {
                break;
            }
        }
        Ok(())
    }

    /// A literal which implies that the terms from `level` sum to at most `bound`, and the bounds that share it.
    fn get_node(&mut self, diagram: &mut Diagram, level: usize, bound: Value) -> Result<(Lit, Bounds), Stop> {
        if bound < 0 {
            return Ok((FALSE, (-INFINITY, -1)));
        } else if bound >= diagram.suffix_maxima[level] {
            return Ok((TRUE, (diagram.suffix_maxima[level], INFINITY)));
        }
        let Some(unary) = diagram.levels.get(level) else {
            let last = diagram.last.expect("a sum without terms is constant");
            let (min, max) = (self.flat.find_at_most(last, bound), -self.flat.find_at_most(-last, -bound - 1) - 1);
            return Ok((self.get_at_most(last, bound)?, (min, max)));
        };
        if diagram.suffix_maxima[level + 1] == 0 && !unary.is_direct {
            let index = unary.values.partition_point(|&value| value <= bound);
            return Ok((!unary.lits[index], (unary.values[index - 1], unary.values[index] - 1)));
        } else if let Some((&min, &(max, node))) = diagram.nodes[level].range(..=bound).next_back()
            && bound <= max
        {
            return Ok((node, (min, max)));
        }
        let (mut min, mut max, mut branches) = (-INFINITY, INFINITY, Vec::<(Lit, Lit)>::new());
        let (size, is_direct) = (unary.values.len(), unary.is_direct);
        for index in 0..size {
            let (value, lit) = (diagram.levels[level].values[index], diagram.levels[level].lits[index]);
            let (child, interval) = self.get_node(diagram, level + 1, bound - value)?;
            (min, max) = (min.max(interval.0 + value), max.min(interval.1 + value));
            let previous = if is_direct { branches.first() } else { branches.last() };
            if previous.is_none_or(|&(_, previous_child)| previous_child != child) {
                // The first branch holds for every value, because the others are stronger.
                branches.push((if index == 0 { TRUE } else { lit }, child));
            }
            if child == FALSE && !is_direct {
                break;
            }
        }
        let node = match branches[..] {
            [(_, child)] => child,
            [(_, TRUE), (lit, FALSE)] => !lit,
            _ => {
                let node = self.encoder.new_literal()?;
                branches.iter().try_for_each(|&(lit, child)| self.add_clause([!node, !lit, child]))?;
                node
            }
        };
        diagram.nodes[level].insert(min, (max, node));
        Ok((node, (min, max)))
    }
}
