//! Linear constraints in the OPB format of the Pseudo-Boolean Competition.

use std::io::Write;

use crate::Value;
use crate::formula::{Lit, Var};

/// A linear expression over variables, in which a negated literal is 1 − x.
pub(super) struct LinearSum {
    /// One coefficient for each variable, in order. It is never empty, because the grammar has no empty sum.
    coefficients: Vec<(Var, Value)>,
    constant: Value,
}

impl LinearSum {
    /// `sign` times the weighted sum of `terms`.
    pub(super) fn new(terms: impl Iterator<Item = (Lit, u64)>, sign: Value) -> Self {
        let (mut coefficients, mut constant) = (Vec::new(), 0);
        for (lit, weight) in terms {
            let weight = sign * Value::from(weight);
            coefficients.push((lit.var(), if lit.is_positive() { weight } else { -weight }));
            constant += if lit.is_positive() { 0 } else { weight };
        }
        coefficients.sort_by_key(|&(var, _)| var);
        coefficients.dedup_by(|next, merged| (next.0 == merged.0).then(|| merged.1 += next.1).is_some());
        if coefficients.is_empty() {
            coefficients.push((Var::new(0), 0));
        }
        Self { coefficients, constant }
    }

    /// The constant that the negated literals contribute.
    pub(super) fn constant(&self) -> Value {
        self.constant
    }

    /// The header's `intsize` for `self ≥ bound`: the number of bits in the sum of the magnitudes of its integers.
    pub(super) fn count_bits(&self, bound: Value) -> u32 {
        let integers = self.coefficients.iter().map(|&(_, coefficient)| coefficient).chain([bound - self.constant]);
        integers.map(Value::unsigned_abs).sum::<u128>().max(1).ilog2() + 1
    }

    /// Appends the objective line `min: … ;`, which omits the constant.
    pub(super) fn push_objective(&self, text: &mut Vec<u8>) {
        text.extend(b"min: ");
        self.push_terms(text);
        text.extend(b";\n");
    }

    /// Appends the constraint line for `self ≥ bound`.
    pub(super) fn push_constraint(&self, bound: Value, text: &mut Vec<u8>) {
        self.push_terms(text);
        writeln!(text, ">= {} ;", bound - self.constant).expect("writing to a vector cannot fail");
    }

    fn push_terms(&self, text: &mut Vec<u8>) {
        for (var, coefficient) in &self.coefficients {
            write!(text, "{coefficient:+} x{} ", var.index() + 1).expect("writing to a vector cannot fail");
        }
    }
}
