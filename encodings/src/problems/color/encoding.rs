//! Three encodings of graph coloring, which differ only in how they represent a vertex's color.

use super::{ColorRestrictions, VertexOrder, encode_value_precedence};
use crate::formula::{Encoder, Family, Lit, Model, Variables};
use crate::graph::UNCOLORED;
use crate::{Graph, LinearObjective, Reduction, Stop, Value};

/// The representation of a color by Boolean variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorRepresentation {
    /// `color(v, c)` for each color, of which one is true.
    Assignment,
    /// `above(v, c)` for each color but the last (Faber, Jabrayilov and Mutzel, SAT 2024).
    PartialOrder,
    /// `bit(v, i)` for each binary digit (Iwama and Miyazaki, IFIP 1994).
    Binary,
}

/// The reduction of graph coloring to CNF.
pub struct ColorEncoding<'a> {
    graph: &'a Graph,
    color_count: usize,
    representation: ColorRepresentation,
    variables: Variables,
    /// One row for each vertex.
    vertex_variables: Family<2>,
    /// With an objective: `needed(c)` is true for each color up to the largest in use.
    needed: Option<Family<1>>,
    restrictions: ColorRestrictions,
    vertex_order: VertexOrder<'a>,
}

impl<'a> ColorEncoding<'a> {
    /// Declares the variables for `color_count` colors.
    pub fn new(graph: &'a Graph, color_count: usize, representation: ColorRepresentation) -> Result<Self, Stop> {
        let last = color_count.saturating_sub(1);
        let (family, width) = match representation {
            ColorRepresentation::Assignment => ("color", color_count),
            ColorRepresentation::PartialOrder => ("above", last),
            ColorRepresentation::Binary => ("bit", last.bit_width() as usize),
        };
        if color_count > crate::formula::MAX_VARIABLES {
            return Err(Stop::limit(format!("{color_count} colors exceed the maximum number of variables")));
        }
        let mut variables = Variables::default();
        let vertex_variables = variables.family(family, [graph.len(), width])?;
        let vertex_order = VertexOrder::new(|| 0..graph.len());
        Ok(Self {
            graph,
            color_count,
            representation,
            variables,
            vertex_variables,
            needed: None,
            restrictions: ColorRestrictions::default(),
            vertex_order,
        })
    }

    /// Declares the variables `needed(c)`, whose sum is the objective.
    pub fn with_objective(mut self) -> Result<Self, Stop> {
        self.needed = Some(self.variables.family("needed", [self.color_count])?);
        Ok(self)
    }

    /// Adds the clauses of `restrictions`.
    pub fn with_restrictions(self, restrictions: ColorRestrictions) -> Self {
        Self { restrictions, ..self }
    }

    /// Sets the order for symmetry breaking, which is strongest if the order starts with a large clique.
    pub fn with_vertex_order(self, vertex_order: VertexOrder<'a>) -> Self {
        Self { vertex_order, ..self }
    }

    /// Returns the literals whose conjunction means that `vertex` has `color`.
    #[inline]
    pub fn color_literals(&self, vertex: usize, color: usize) -> impl Iterator<Item = Lit> {
        let indices = match self.representation {
            ColorRepresentation::Assignment => color..color + 1,
            ColorRepresentation::PartialOrder => color.saturating_sub(1)..(color + 1).min(self.color_count - 1),
            ColorRepresentation::Binary => 0..self.vertex_variables.row(vertex).len(),
        };
        indices.map(move |index| {
            self.vertex_variables.at([vertex, index]).with_polarity(match self.representation {
                ColorRepresentation::Assignment => true,
                ColorRepresentation::PartialOrder => index < color,
                ColorRepresentation::Binary => color >> index & 1 == 1,
            })
        })
    }

    /// Returns the clause that `vertex` does not have `color`.
    #[inline]
    fn forbid_color(&self, vertex: usize, color: usize) -> impl Iterator<Item = Lit> {
        self.color_literals(vertex, color).map(|lit| !lit)
    }

    /// Encodes that the variables of `vertex` represent a valid color.
    fn encode_domain(&self, vertex: usize, encoder: &mut Encoder) -> Result<(), Stop> {
        let vertex_variables = self.vertex_variables.row(vertex);
        match self.representation {
            _ if self.color_count == 0 => encoder.clause(&[]),
            ColorRepresentation::Assignment => encoder.exactly_one(vertex_variables),
            ColorRepresentation::PartialOrder => encode_implication_chain(vertex_variables, encoder),
            ColorRepresentation::Binary => {
                // A value exceeds the last color if it has a one where that has a zero, and all of its higher ones.
                let last: Vec<Lit> = self.color_literals(vertex, self.color_count - 1).collect();
                (0..last.len()).filter(|&index| !last[index].is_positive()).try_for_each(|index| {
                    let higher_ones = last[index..].iter().filter(|bit| bit.is_positive());
                    encoder.at_least_one(higher_ones.map(|&bit| !bit).chain([last[index]]))
                })
            }
        }
    }

    fn encode_restrictions(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        for (&vertex, &color) in &self.restrictions.precolors {
            match color < self.color_count {
                true => self.color_literals(vertex, color).try_for_each(|lit| encoder.clause(&[lit]))?,
                false => encoder.clause(&[])?,
            }
        }
        let Some(max_count) = self.restrictions.max_per_color else { return Ok(()) };
        for color in 0..self.color_count {
            let define_member = |vertex| {
                if self.representation == ColorRepresentation::Assignment {
                    return Ok(self.vertex_variables.at([vertex, color]));
                }
                let member = encoder.new_literal()?;
                encoder.at_least_one(self.forbid_color(vertex, color).chain([member])).map(|()| member)
            };
            let members = (0..self.graph.len()).map(define_member).collect::<Result<Vec<_>, Stop>>()?;
            encoder.at_most(&members, max_count as Value)?;
        }
        Ok(())
    }

    /// Fixes the colors of the clique that starts the vertex order, and applies value precedence to the other colors.
    /// With precolors there is no such clique, and value precedence applies to the colors above them.
    fn encode_symmetry_breaking(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let (mut order, mut clique) = (self.vertex_order.iter().peekable(), Vec::new());
        let precolor_span = self.restrictions.get_precolor_span();
        while precolor_span == 0
            && clique.len() < self.color_count
            && let Some(vertex) = order.next_if(|&next| clique.iter().all(|&v| self.graph.find_arc(v, next).is_some()))
        {
            self.color_literals(vertex, clique.len()).try_for_each(|lit| encoder.clause(&[lit]))?;
            clique.push(vertex);
        }
        encode_value_precedence(
            order,
            clique.len().max(precolor_span)..self.color_count,
            |vertex, color| self.color_literals(vertex, color),
            encoder,
        )
    }
}

impl Reduction for ColorEncoding<'_> {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        for vertex in 0..self.graph.len() {
            self.encode_domain(vertex, encoder)?;
        }
        for (u, v) in self.graph.edges() {
            (0..self.color_count).try_for_each(|color| match self.representation {
                ColorRepresentation::Assignment => {
                    encoder.clause(&[u, v].map(|end| !self.vertex_variables.at([end, color])))
                }
                _ => encoder.at_least_one(self.forbid_color(u, color).chain(self.forbid_color(v, color))),
            })?;
        }
        self.encode_restrictions(encoder)?;
        if let Some(needed) = self.needed {
            encode_implication_chain(needed.all(), encoder)?;
            for (vertex, color) in itertools::iproduct!(0..self.graph.len(), 0..self.color_count) {
                encoder.at_least_one(self.forbid_color(vertex, color).chain([needed.at([color])]))?;
            }
        }
        if encoder.should_break_symmetry() { self.encode_symmetry_breaking(encoder) } else { Ok(()) }
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        let color = |vertex| {
            let vertex_variables = self.vertex_variables.row(vertex);
            match self.representation {
                ColorRepresentation::Assignment => model.find_first_true(vertex_variables),
                ColorRepresentation::PartialOrder => model.find_first_true(vertex_variables.map(|above| !above)),
                ColorRepresentation::Binary => {
                    vertex_variables.enumerate().map(|(index, bit)| usize::from(model.is_true(bit)) << index).sum()
                }
            }
        };
        (0..self.graph.len()).map(color).map(|color| if color < self.color_count { color } else { UNCOLORED }).collect()
    }

    fn linear_objective(&self) -> Option<LinearObjective> {
        Some(LinearObjective { offset: 0, terms: self.needed?.all().map(|needed| (needed, 1)).collect() })
    }
}

/// Encodes that each of `lits` implies the previous one.
fn encode_implication_chain(lits: impl Iterator<Item = Lit> + Clone, encoder: &mut Encoder) -> Result<(), Stop> {
    lits.clone().zip(lits.skip(1)).try_for_each(|(lower, higher)| encoder.clause(&[lower, !higher]))
}
