//! The textbook backtracker: tries each color on each vertex in turn.

use std::collections::HashMap;

use reductio_encodings::graph::UNCOLORED;
use reductio_encodings::problems::color::{ColorRestrictions, has_color};

use crate::formula::Atom;
use crate::graph::coloring::max_cardinality_order;
use crate::portfolio::{SearchContext, SearchResult};
use crate::search::backtrack::{self, Backtrack};
use crate::{Graph, Value};

/// The available colors.
#[derive(Clone, Copy)]
pub(in crate::problems) struct Palette<'a> {
    /// The number of interchangeable colors.
    pub plain_count: usize,
    /// Whether gold follows them. The objective is then its weight, and otherwise the number of colors.
    pub has_gold: bool,
    /// The weight of each vertex, or `None` if each weighs 1.
    pub weights: Option<&'a [u64]>,
    pub restrictions: &'a ColorRestrictions,
}

/// Runs the engine `backtrack` on the colorings of `graph`.
pub(in crate::problems) fn search(
    graph: &Graph,
    palette: Palette,
    context: &SearchContext<Vec<usize>>,
) -> SearchResult {
    let mut poller = context.limits.new_poller();
    let precolored: Vec<_> = palette.restrictions.precolors.keys().copied().collect();
    let order: Vec<_> =
        max_cardinality_order(graph, &precolored).map(|v| poller.tick().map(|()| v)).collect::<Result<_, _>>()?;
    let breaks_symmetry = context.is_optimizing() || context.style.break_symmetry;
    let colors = vec![UNCOLORED; graph.len()];
    let plain_precolors = palette.restrictions.precolors.values().filter(|&&color| color < palette.plain_count);
    let precolor_span = plain_precolors.max().map_or(0, |last| last + 1);
    backtrack::search_as_engine(
        ColorBacktracker {
            graph,
            order: &order,
            palette,
            breaks_symmetry,
            colors,
            spans: Vec::new(),
            precolor_span,
            class_sizes: HashMap::default(),
            gold_weight: 0,
        },
        context,
    )
}

/// A partial coloring of a prefix of `order`. The choices are the plain colors, followed by gold.
#[derive(Clone)]
struct ColorBacktracker<'a> {
    graph: &'a Graph,
    order: &'a [usize],
    palette: Palette<'a>,
    /// Whether only the first of the unused plain colors is tried.
    breaks_symmetry: bool,
    colors: Vec<usize>,
    /// After each decision, the largest plain color in use plus one.
    spans: Vec<usize>,
    /// The span before the first decision. The colors below it are not interchangeable.
    precolor_span: usize,
    /// The uses of each color, if there is a capacity.
    class_sizes: HashMap<usize, usize>,
    gold_weight: Value,
}

impl ColorBacktracker<'_> {
    fn get_next_vertex(&self) -> usize {
        self.order[self.spans.len()]
    }

    fn get_span(&self) -> usize {
        self.spans.last().copied().unwrap_or(self.precolor_span)
    }

    fn count_plain_choices(&self) -> usize {
        if self.breaks_symmetry { self.palette.plain_count.min(self.get_span() + 1) } else { self.palette.plain_count }
    }

    fn get_color(&self, choice: usize) -> usize {
        if choice < self.count_plain_choices() { choice } else { self.palette.plain_count }
    }

    /// The part of the objective that `vertex` adds with `color`.
    fn get_gold_weight(&self, vertex: usize, color: usize) -> Value {
        if color == self.palette.plain_count {
            self.palette.weights.map_or(1, |weights| weights[vertex]).into()
        } else {
            0
        }
    }

    /// Returns the restriction that the color of `choice` would violate.
    #[inline]
    fn find_violated_restriction(&self, choice: usize) -> Option<&'static str> {
        let restrictions = self.palette.restrictions;
        if restrictions.is_empty() {
            return None;
        }
        let color = self.get_color(choice);
        if !restrictions.allows_color(self.get_next_vertex(), color) {
            return Some("it is precolored differently");
        }
        let is_full = self.class_sizes.get(&color).copied().unwrap_or(0) >= restrictions.max_per_color?;
        is_full.then_some("that color has reached its maximum number of uses")
    }

    /// Returns a neighbor of the next vertex that has the color of `choice`.
    #[inline]
    fn find_conflict(&self, choice: usize) -> Option<usize> {
        let color = self.get_color(choice);
        self.graph.neighbors(self.get_next_vertex()).find(|&neighbor| self.colors[neighbor] == color)
    }
}

impl Backtrack for ColorBacktracker<'_> {
    type Solution = Vec<usize>;

    fn choice_count(&self) -> usize {
        if self.is_solution() { 0 } else { self.count_plain_choices() + usize::from(self.palette.has_gold) }
    }

    fn is_consistent(&self, choice: usize) -> bool {
        self.find_conflict(choice).is_none() && self.find_violated_restriction(choice).is_none()
    }

    fn apply(&mut self, choice: usize) {
        let (vertex, color) = (self.get_next_vertex(), self.get_color(choice));
        let is_gold = color == self.palette.plain_count;
        self.colors[vertex] = color;
        self.gold_weight += self.get_gold_weight(vertex, color);
        if self.palette.restrictions.max_per_color.is_some() {
            *self.class_sizes.entry(color).or_default() += 1;
        }
        self.spans.push(self.get_span().max(if is_gold { 0 } else { color + 1 }));
    }

    fn undo(&mut self, _: usize) {
        self.spans.pop();
        let vertex = self.get_next_vertex();
        let color = std::mem::replace(&mut self.colors[vertex], UNCOLORED);
        self.gold_weight -= self.get_gold_weight(vertex, color);
        if self.palette.restrictions.max_per_color.is_some() {
            *self.class_sizes.entry(color).or_default() -= 1;
        }
    }

    fn is_solution(&self) -> bool {
        self.spans.len() == self.order.len()
    }

    fn to_solution(&self) -> Vec<usize> {
        self.colors.clone()
    }

    fn objective_bound(&self) -> Option<Value> {
        if self.palette.has_gold {
            Some(self.gold_weight)
        } else {
            self.breaks_symmetry.then(|| self.get_span() as Value)
        }
    }

    fn get_atom(&self, choice: usize) -> Atom {
        has_color(self.get_next_vertex(), self.get_color(choice))
    }

    fn explain_conflict(&self, choice: usize) -> String {
        self.find_conflict(choice)
            .map(|neighbor| format!("its neighbor {} has the same color", self.graph.name(neighbor)))
            .unwrap_or_else(|| self.find_violated_restriction(choice).unwrap_or_default().to_owned())
    }
}
