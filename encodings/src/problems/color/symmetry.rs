//! Breaks the symmetry between permutations of the colors.

use std::ops::Range;

use crate::Stop;
use crate::formula::{Encoder, Lit};

/// A permutation of the vertices for symmetry breaking. It is computed only as far as an encoding reads it.
pub struct VertexOrder<'a>(Box<dyn Fn() -> Box<dyn Iterator<Item = usize> + 'a> + Send + Sync + 'a>);

impl<'a> VertexOrder<'a> {
    /// The order that `generate` yields.
    pub fn new<I: Iterator<Item = usize> + 'a>(generate: impl Fn() -> I + Send + Sync + 'a) -> Self {
        Self(Box::new(move || Box::new(generate())))
    }

    pub(in crate::problems) fn iter(&self) -> impl Iterator<Item = usize> {
        self.0()
    }
}

/// Encodes that along `order`, each of `colors` first occurs after the previous one (value precedence; Law and Lee, CP
/// 2004).
///
/// `color_literals(vertex, color)` returns the literals whose conjunction means that `vertex` has `color`.
pub(in crate::problems) fn encode_value_precedence<I: Iterator<Item = Lit>>(
    order: impl Iterator<Item = usize>,
    colors: Range<usize>,
    color_literals: impl Fn(usize, usize) -> I,
    encoder: &mut Encoder,
) -> Result<(), Stop> {
    // `before[i]` implies that an earlier vertex has the i-th color. Colors beyond its length cannot have occurred.
    let mut before: Vec<Lit> = Vec::new();
    for vertex in order {
        for (index, color) in colors.clone().skip(1).enumerate() {
            encoder.at_least_one(color_literals(vertex, color).map(|lit| !lit).chain(before.get(index).copied()))?;
        }
        let after = encoder.new_literals((before.len() + 1).min(colors.len().saturating_sub(1)))?;
        for (index, &used) in after.iter().enumerate() {
            for lit in color_literals(vertex, colors.start + index) {
                encoder.at_least_one([!used, lit].into_iter().chain(before.get(index).copied()))?;
            }
        }
        before = after;
    }
    Ok(())
}
