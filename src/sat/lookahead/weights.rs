//! The recursive weight heuristic: an estimate of how much each literal constrains the formula.
//!
//! Assigning a literal shortens the clauses that contain its negation. Each such clause contributes the product of the
//! weights of its other literals (Mijnders, de Wilde and Heule, LaSh 2010). A node starts from the weights of the
//! previous node.

use super::residual::Residual;
use crate::Stop;
use crate::formula::{Lit, Var};
use crate::limits::LimitPoller;

// These five gave the smallest trees on random 3-, 4- and 5-SAT at the threshold.
const ITERATION_COUNT: usize = 2;
const BASE_WEIGHT: f32 = 0.1;
/// The weight of an implied literal relative to a new binary clause.
const IMPLICATION_FACTOR: f32 = 5.0;
/// The factor on a clause's weight for each literal after the third.
const LENGTH_DECAY: f32 = 0.2;
const MAX_WEIGHT: f32 = 20.0;

/// Keeps every product positive, so that a sum is 0 only if it has no term.
const MIN_WEIGHT: f32 = 1.0 / 32.0;
/// A longer clause of k literals is treated as an at-least-one constraint and weighs `LONG_CLAUSE_WEIGHT / k²`, so the
/// shortest is decided first (fail-first). N-queens then needs almost no backtracking.
const MAX_PRODUCT_LENGTH: usize = 7;
const LONG_CLAUSE_WEIGHT: f32 = 10.0;

/// Three tables by literal code.
#[derive(Clone)]
pub(super) struct LiteralWeights {
    /// The weights, scaled to a mean of 1.
    scaled: Vec<f32>,
    /// The weight of the literals that a literal implies through binary clauses.
    implication_weights: Vec<f32>,
    /// The weight of the longer clauses that it shortens.
    reduction_weights: Vec<f32>,
}

impl LiteralWeights {
    pub(super) fn new(variable_count: usize) -> Self {
        let literal_count = 2 * variable_count;
        Self {
            scaled: vec![1.0; literal_count],
            implication_weights: vec![0.0; literal_count],
            reduction_weights: vec![0.0; literal_count],
        }
    }

    pub(super) fn update(&mut self, residual: &Residual, poller: &mut LimitPoller) -> Result<(), Stop> {
        for _ in 0..ITERATION_COUNT {
            poller.advance(residual.size() as u64)?;
            self.accumulate_weights(residual);
            let total: f32 = residual
                .vars()
                .iter()
                .map(|var| self.compute_weight(var.lit(true)) + self.compute_weight(var.lit(false)))
                .sum();
            let scale = 2.0 * residual.vars().len() as f32 / total;
            residual.lits().for_each(|lit| {
                self.scaled[lit.code()] = (self.compute_weight(lit) * scale).clamp(MIN_WEIGHT, MAX_WEIGHT)
            });
        }
        Ok(())
    }

    fn accumulate_weights(&mut self, residual: &Residual) {
        let literal_count = self.scaled.len();
        let (scaled, implication_weights, reduction_weights) = (
            &self.scaled,
            &mut self.implication_weights[..literal_count],
            &mut self.reduction_weights[..literal_count],
        );
        residual.lits().for_each(|lit| (implication_weights[lit.code()], reduction_weights[lit.code()]) = (0.0, 0.0));
        for &[a, b] in residual.binaries() {
            implication_weights[(!a).code()] += scaled[b.code()];
            implication_weights[(!b).code()] += scaled[a.code()];
        }
        for &[a, b, c] in residual.ternaries() {
            let [x, y, z] = [scaled[a.code()], scaled[b.code()], scaled[c.code()]];
            reduction_weights[(!a).code()] += y * z;
            reduction_weights[(!b).code()] += x * z;
            reduction_weights[(!c).code()] += x * y;
        }
        for clause in residual.long_clauses() {
            if clause.len() > MAX_PRODUCT_LENGTH {
                let weight = LONG_CLAUSE_WEIGHT / (clause.len() as f32 * clause.len() as f32);
                clause.iter().for_each(|&lit| reduction_weights[(!lit).code()] += weight);
                continue;
            }
            let product = clause.iter().fold(1.0 / (LENGTH_DECAY * LENGTH_DECAY * LENGTH_DECAY), |product, lit| {
                product * (LENGTH_DECAY * scaled[lit.code()])
            });
            clause.iter().for_each(|&lit| reduction_weights[(!lit).code()] += product / scaled[lit.code()]);
        }
    }

    #[inline]
    fn compute_weight(&self, lit: Lit) -> f32 {
        BASE_WEIGHT + IMPLICATION_FACTOR * self.implication_weights[lit.code()] + self.reduction_weights[lit.code()]
    }

    /// High when both values of `var` constrain the formula.
    pub(super) fn compute_rank(&self, var: Var) -> f32 {
        self.compute_weight(var.lit(true)) * self.compute_weight(var.lit(false))
    }

    pub(super) fn get_reduction_weight(&self, lit: Lit) -> f32 {
        self.reduction_weights[lit.code()]
    }

    /// Whether no unsatisfied clause contains the negation of `lit`.
    pub(super) fn is_pure(&self, lit: Lit) -> bool {
        self.implication_weights[lit.code()] + self.reduction_weights[lit.code()] == 0.0
    }
}
