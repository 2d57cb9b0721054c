//! The transitions for counting proper colorings.
//!
//! A state partitions the frontier into color classes. A *labeled* color, which a precolor, a capacity or a budget
//! distinguishes, has a fixed class. The other colors are interchangeable, and their classes are numbered by first
//! occurrence. The state's counter holds the uses of each color with a capacity, and above them the spent budget. The
//! vertex order is reversed, so that the frontier consists of the colored vertices with an uncolored neighbor.

use itertools::Itertools;
use reductio_encodings::problems::color::ColorRestrictions;

use super::order::Order;
use super::states::{BitField, Layout, SlotAllocator, State};
use super::sweep::Transitions;
use crate::{Graph, Value};

/// A set of classes is a `u32`, with one bit to spare for a new class.
const MAX_CLASSES: usize = 31;
/// The transition label of the budgeted color. Any other label is the number of colors that the transition represents.
pub(super) const BUDGETED_LABEL: u64 = 0;

/// The colorings to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColoringSpec<'a> {
    /// The number of available colors.
    pub color_count: usize,
    /// The precolors and the capacity.
    pub restrictions: &'a ColorRestrictions,
    /// A limit on the last color.
    pub budget: Option<ColorBudget<'a>>,
}

/// A limit on the total weight of the vertices of one color.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColorBudget<'a> {
    /// The weight of each vertex, or `None` if each weighs 1.
    pub weights: Option<&'a [u64]>,
    /// The limit, which is not negative.
    pub max_weight: Value,
    /// Whether no coloring weighs less than the limit.
    pub is_minimum: bool,
}

/// The classes and counters of a [`ColoringSpec`].
pub(super) struct Palette<'a> {
    restrictions: &'a ColorRestrictions,
    /// The color of each labeled class, truncated above [`MAX_CLASSES`]. The budgeted color, if any, is the first.
    labeled_colors: Vec<usize>,
    interchangeable_count: u64,
    budget: Option<ColorBudget<'a>>,
    /// The capacity of a color, if it excludes any coloring, and the bits that count the uses of one color.
    capacity: Option<u32>,
    use_bits: u32,
    /// The limit, if the states omit the spent budget because only the lightest partial colorings count.
    pub min_weight: Option<Value>,
}

impl<'a> Palette<'a> {
    pub(super) fn new(ColoringSpec { mut color_count, restrictions, budget }: ColoringSpec<'a>, order: &Order) -> Self {
        let vertex_count = order.vertices.len();
        let get_total = |weights: &[u64]| weights.iter().map(|&weight| Value::from(weight)).sum();
        let mut budget =
            budget.filter(|budget| budget.max_weight < budget.weights.map_or(vertex_count as Value, get_total));
        if budget.take_if(|budget| budget.max_weight == 0 && budget.weights.is_none()).is_some() {
            color_count -= 1;
        }
        let capacity = restrictions.max_per_color.filter(|&count| count < vertex_count).map(|count| count as u32);
        let limited_colors = 0..if capacity.is_some() { color_count } else { 0 };
        let precolors = restrictions.precolors.values().copied().filter(|&color| color < color_count);
        let labeled_colors = budget.map(|_| color_count - 1).into_iter().chain(precolors).chain(limited_colors);
        let labeled_colors = labeled_colors.unique().take(MAX_CLASSES + 1).collect_vec();
        // A small budget prunes more states than its counter adds.
        let omits_counter = |budget: &ColorBudget| {
            budget.is_minimum && (budget.weights.is_some() || budget.max_weight > order.width as Value / 2)
        };
        Self {
            restrictions,
            interchangeable_count: (color_count - labeled_colors.len()) as u64,
            labeled_colors,
            budget,
            capacity,
            use_bits: capacity.map_or(0, u32::bit_width),
            min_weight: budget.filter(omits_counter).map(|budget| budget.max_weight),
        }
    }

    /// The limit of the counter of the spent budget, if the states have one.
    fn get_counted_budget(&self) -> Option<Value> {
        self.budget.filter(|_| self.min_weight.is_none()).map(|budget| budget.max_weight)
    }

    /// The position of the spent budget in the counter.
    fn get_budget_shift(&self) -> u32 {
        self.use_bits * self.labeled_colors.len() as u32
    }

    /// The layout of a state, or `None` if the classes or the counter exceed their 32 bits.
    pub(super) fn compute_layout(&self, order: &Order) -> Option<Layout> {
        let class_count = self.labeled_colors.len() + self.interchangeable_count.min(order.width as u64) as usize;
        let counter_bits = self.get_budget_shift() + (self.get_counted_budget().unwrap_or(0) as u128).bit_width();
        (class_count < MAX_CLASSES && counter_bits < u32::BITS)
            .then(|| Layout::new(order.width, class_count.saturating_sub(1), (1 << counter_bits) - 1))
    }
}

pub(super) struct Colorings<'a> {
    graph: &'a Graph,
    order: &'a Order,
    palette: &'a Palette<'a>,
    layout: Layout,
    slots: SlotAllocator,
    /// For each vertex, the number of uncolored neighbors.
    uncolored_counts: Vec<u32>,
    remaining_count: usize,

    /// The colored neighbors of the current vertex.
    neighbors: Vec<BitField>,
    /// The frontier before and after the current vertex, and that vertex's field.
    before: Vec<BitField>,
    after: Vec<BitField>,
    own_field: Option<BitField>,
    /// The weight of the current vertex.
    pub weight: u64,
    /// The labeled classes that the precolor of the current vertex forbids, if it has one.
    precolor_mask: Option<u32>,
}

impl<'a> Colorings<'a> {
    pub(super) fn new(graph: &'a Graph, order: &'a Order, palette: &'a Palette) -> Self {
        let vertex_count = graph.len();
        Self {
            graph,
            order,
            palette,
            layout: palette.compute_layout(order).expect("the width was checked"),
            slots: SlotAllocator::new(vertex_count),
            uncolored_counts: (0..vertex_count as u32).map(|vertex| graph.degree(vertex as usize) as u32).collect(),
            remaining_count: vertex_count,
            neighbors: Vec::new(),
            before: Vec::new(),
            after: Vec::new(),
            own_field: None,
            weight: 1,
            precolor_mask: None,
        }
    }

    /// Returns `counter` after the current vertex takes the labeled `class`, unless that exceeds a limit.
    fn charge_class(&self, mut counter: u32, class: u32) -> Option<u32> {
        let palette = self.palette;
        if let Some(capacity) = palette.capacity {
            let shift = class * palette.use_bits;
            let use_count = counter >> shift & ((1 << palette.use_bits) - 1);
            counter += (use_count < capacity).then_some(1 << shift)?;
        }
        if let Some(max_weight) = palette.get_counted_budget().filter(|_| class == 0) {
            let shift = palette.get_budget_shift();
            let is_affordable = Value::from(counter >> shift) + Value::from(self.weight) <= max_weight;
            counter += is_affordable.then_some(self.weight as u32)? << shift;
        }
        Some(counter)
    }

    /// Returns the canonical state after assigning the current vertex to `class`.
    fn assign_class<S: State>(&self, state: S, class: u32, counter: u32) -> S {
        let mut canonical_classes = [None; MAX_CLASSES];
        let mut classes = self.palette.labeled_colors.len() as u8;
        (0..classes).for_each(|class| canonical_classes[usize::from(class)] = Some(class));
        self.after.iter().fold(S::from(0).with(self.layout.counter(), counter), |next, &field| {
            let old = if Some(field) == self.own_field { class } else { state.get(field) };
            let new = canonical_classes[old as usize].get_or_insert_with(|| {
                classes += 1;
                classes - 1
            });
            next.with(field, u32::from(*new))
        })
    }
}

impl<S: State> Transitions<S> for Colorings<'_> {
    /// The number of colors that lead to the successor, or [`BUDGETED_LABEL`].
    type Label = u64;

    fn advance(&mut self) -> bool {
        let Some(remaining_count) = self.remaining_count.checked_sub(1) else { return false };
        self.remaining_count = remaining_count;
        let vertex = self.order.vertices[remaining_count];
        let Palette { budget, restrictions, labeled_colors, .. } = self.palette;
        self.weight = budget.and_then(|budget| budget.weights).map_or(1, |weights| weights[vertex as usize]);
        self.precolor_mask = restrictions.precolors.get(&(vertex as usize)).map(|&precolor| {
            labeled_colors.iter().positions(|&color| color != precolor).fold(0, |mask, class| mask | 1 << class)
        });
        self.neighbors.clear();
        for &other in self.graph.adjacency_list(vertex as usize) {
            self.uncolored_counts[other as usize] -= 1;
            if self.order.positions[other as usize] as usize > remaining_count {
                self.neighbors.push(self.layout.slot(self.slots.allocate(other)));
                if self.uncolored_counts[other as usize] == 0 {
                    self.slots.release(other);
                }
            }
        }
        self.own_field =
            (self.uncolored_counts[vertex as usize] > 0).then(|| self.layout.slot(self.slots.allocate(vertex)));
        self.before =
            std::mem::replace(&mut self.after, self.slots.used().map(|slot| self.layout.slot(slot)).collect());
        true
    }

    fn emit_successors(&self, state: S, mut emit: impl FnMut(S, u64)) {
        let classes_in =
            |fields: &[BitField]| fields.iter().fold(0_u32, |classes, &field| classes | 1 << state.get(field));
        let forbidden = classes_in(&self.neighbors) | self.precolor_mask.unwrap_or(0);
        let first = self.palette.labeled_colors.len() as u32;
        let counter = state.get(self.layout.counter());
        for class in (0..first).filter(|class| forbidden >> class & 1 == 0) {
            if let Some(counter) = self.charge_class(counter, class) {
                let label = if class == 0 && self.palette.budget.is_some() { BUDGETED_LABEL } else { 1 };
                emit(self.assign_class(state, class, counter), label);
            }
        }
        if self.precolor_mask.is_some() {
            return;
        }
        let new_class = (classes_in(&self.before) | ((1 << first) - 1)).trailing_ones();
        for class in (first..new_class).filter(|class| forbidden >> class & 1 == 0) {
            emit(self.assign_class(state, class, counter), 1);
        }
        let unused_color_count = self.palette.interchangeable_count - u64::from(new_class - first);
        if unused_color_count > 0 {
            emit(self.assign_class(state, new_class, counter), unused_color_count);
        }
    }

    fn get_multiplicity(label: u64) -> u64 {
        label.max(1)
    }

    fn is_accepting(&self, _: S) -> bool {
        true
    }
}
