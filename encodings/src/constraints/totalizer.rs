//! The incremental totalizer (Martins, Joshi, Manquinho and Lynce, CP 2014), from RustSAT.

use rustsat::encodings::card::{self, BoundUpper, BoundUpperIncremental};

use super::rustsat_adapter::{self, from_rustsat, to_rustsat};
use crate::Stop;
use crate::formula::{Encoder, Lit};

/// A unary count of true literals, whose outputs are encoded on demand.
pub struct Totalizer(card::Totalizer);

impl Totalizer {
    /// A totalizer over `lits`.
    pub fn new(lits: &[Lit]) -> Self {
        Self(lits.iter().copied().map(to_rustsat).collect())
    }

    /// A literal that is true if more than `bound` inputs are, or `None` if there are at most `bound` inputs.
    pub fn encode_exceeds(&mut self, bound: usize, encoder: &mut Encoder) -> Result<Option<Lit>, Stop> {
        rustsat_adapter::run_rustsat_encoding(encoder, |clauses, variables| {
            self.0.encode_ub_change(bound..=bound, clauses, variables)
        })?;
        let assumptions = self.0.enforce_ub(bound).expect("this bound was just encoded");
        Ok(assumptions.first().map(|&lit| !from_rustsat(lit)))
    }
}
