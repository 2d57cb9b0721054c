//! The position encoding: a permutation matrix that assigns each vertex a position on the path.

use super::{HamiltonInstance, encode_one_hot_less_than};
use crate::formula::{Encoder, Family, Model, Variables};
use crate::problems::paths::PathInstance;
use crate::{Reduction, Stop};

/// The encoding with one variable for each vertex and position.
pub struct PositionEncoding<'a> {
    instance: &'a HamiltonInstance,
    variables: Variables,
    at: Family<2>,
}

impl<'a> PositionEncoding<'a> {
    /// Declares the variables `at(vertex, position)`.
    pub fn new(instance: &'a HamiltonInstance) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        let at = variables.family("at", [instance.graph.len(); 2])?;
        Ok(Self { instance, variables, at })
    }
}

impl Reduction for PositionEncoding<'_> {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let (instance, graph, at) = (self.instance, &self.instance.graph, self.at);
        let Some(last) = graph.len().checked_sub(1) else {
            return if instance.is_cycle() { encoder.clause(&[]) } else { Ok(()) };
        };
        for index in 0..graph.len() {
            encoder.exactly_one(at.row(index))?;
            encoder.exactly_one(at.column(index))?;
        }
        for vertex in 0..graph.len() {
            for position in 0..last {
                let successors = graph.neighbors(vertex).map(|head| at.at([head, position + 1]));
                encoder.at_least_one([!at.at([vertex, position])].into_iter().chain(successors))?;
            }
            if !instance.can_start(vertex) {
                encoder.clause(&[!at.at([vertex, 0])])?;
            }
            if !instance.can_end(vertex) {
                encoder.clause(&[!at.at([vertex, last])])?;
            }
        }
        if last > 0 && instance.undirected_cycle_start().is_some() {
            encode_one_hot_less_than(at.column(1), at.column(last), encoder)?;
        }
        if last > 0 && instance.is_reversible() && encoder.should_break_symmetry() {
            encode_one_hot_less_than(at.column(0), at.column(last), encoder)?;
        }
        for (tail, head) in instance.iter_fixed_edges() {
            for position in 0..=last {
                let next = if position < last { Some(position + 1) } else { instance.is_cycle().then_some(0) };
                let previous = position.checked_sub(1).or(instance.is_cycle().then_some(last));
                let head_positions = next.into_iter().chain(previous.filter(|_| !graph.is_directed()));
                let head_literals = head_positions.map(|head_position| at.at([head, head_position]));
                encoder.at_least_one([!at.at([tail, position])].into_iter().chain(head_literals))?;
            }
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        (0..self.instance.graph.len()).map(|position| model.find_first_true(self.at.column(position))).collect()
    }
}
