//! Graph coloring: adjacent vertices get different colors, and the number of colors is minimized.

mod encoding;
mod restrictions;
mod symmetry;

use std::sync::Arc;

pub use encoding::{ColorEncoding, ColorRepresentation};
use itertools::Itertools;
pub use restrictions::ColorRestrictions;
pub use symmetry::VertexOrder;
pub(super) use symmetry::encode_value_precedence;

use crate::formula::Atom;
use crate::graph::UNCOLORED;
use crate::{Graph, ObjectiveSpec, Rules, Value, Violation, require};

/// An instance of graph coloring.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Color {
    /// The undirected graph.
    pub graph: Arc<Graph>,
    /// The number of available colors, or `None` to minimize it.
    pub color_count: Option<usize>,
    /// The precolored vertices and the capacity of a color.
    pub restrictions: ColorRestrictions,
}

impl Color {
    /// Asks whether `graph` is `color_count`-colorable, or with `None` for its chromatic number.
    pub fn new(graph: Graph, color_count: Option<usize>) -> Self {
        Self { graph: Arc::new(graph), color_count, restrictions: ColorRestrictions::default() }
    }
}

/// The atom that `vertex` has the zero-based `color`.
pub fn has_color(vertex: usize, color: usize) -> Atom {
    Atom::new("color", &[vertex, color])
}

/// Returns the first edge whose endpoints have the same color.
pub(super) fn find_conflict(graph: &Graph, colors: &[usize]) -> Option<(usize, usize)> {
    graph.edges().find(|&(u, v)| colors[u] == colors[v])
}

impl Rules for Color {
    /// The zero-based color of each vertex. Output formats number colors from 1.
    type Solution = Vec<usize>;

    fn verify(&self, colors: &Vec<usize>) -> Result<(), Violation> {
        let graph = &self.graph;
        require!(colors.len() == graph.len(), "expected colors for {} vertices, found {}", graph.len(), colors.len());
        for (vertex, &color) in colors.iter().enumerate() {
            require!(color != UNCOLORED, "vertex {} has no color", graph.name(vertex));
            if let Some(color_count) = self.color_count {
                let number = color + 1;
                require!(
                    color < color_count,
                    "vertex {} has color {number}, but the last color is {color_count}",
                    graph.name(vertex)
                );
            }
        }
        self.restrictions.verify(graph, colors, |color| format!("color {}", color + 1))?;
        find_conflict(graph, colors).map_or(Ok(()), |(u, v)| {
            let (color, u, v) = (colors[u] + 1, graph.name(u), graph.name(v));
            Err(Violation(format!("the neighbors {u} and {v} both have color {color}")))
        })
    }

    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        Some(ObjectiveSpec {
            bound_option: "colors",
            ..ObjectiveSpec::minimize("colours", self.color_count.map(|count| count as Value))
        })
    }

    fn evaluate_objective(&self, colors: &Vec<usize>) -> Value {
        // Precolors fix the numbering, so the colors below the largest count as used.
        match self.restrictions.precolors.is_empty() {
            true => colors.iter().sorted_unstable().dedup().count() as Value,
            false => colors.iter().max().map_or(0, |&last| last as Value + 1),
        }
    }

    fn describe_atom(&self, atom: Atom, holds: bool) -> String {
        let [subject, number, _] = atom.indices;
        let (not, name) = (if holds { "" } else { "not " }, || self.graph.name(subject));
        match atom.family {
            "needed" => format!("color {} is {not}needed", subject + 1),
            "above" => format!("the color of {} is {not}above {}", name(), number + 1),
            "bit" => format!("bit {number} of the color of {} is {}", name(), u8::from(holds)),
            _ => format!("{} is {not}in color {}", name(), number + 1),
        }
    }

    fn format_variable_name(&self, atom: Atom) -> String {
        let [subject, number, _] = atom.indices;
        match atom.family {
            "needed" => format!("needed({})", subject + 1),
            "bit" => format!("bit({},{number})", self.graph.name(subject)),
            family => format!("{family}({},{})", self.graph.name(subject), number + 1),
        }
    }
}
