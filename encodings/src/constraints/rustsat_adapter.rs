//! Adapts RustSAT's encodings to an [`Encoder`].

use rustsat::OutOfMemory;
use rustsat::encodings::CollectClauses;
use rustsat::instances::{BasicVarManager, ManageVars};
use rustsat::types;

use crate::Stop;
use crate::formula::{Encoder, Lit, Var};

pub(super) fn to_rustsat(lit: Lit) -> types::Lit {
    types::Lit::new(lit.var().index() as u32, !lit.is_positive())
}

pub(super) fn from_rustsat(lit: types::Lit) -> Lit {
    Var::new(lit.vidx()).lit(lit.is_pos())
}

pub(super) struct ClauseCollector<'a, 'b> {
    encoder: &'a mut Encoder<'b>,
    /// The actual error, which RustSAT's interface can only express as `OutOfMemory`.
    stop: Option<Stop>,
}

impl CollectClauses for ClauseCollector<'_, '_> {
    fn n_clauses(&self) -> usize {
        self.encoder.size().clauses as usize
    }

    fn extend_clauses<T: IntoIterator<Item = types::Clause>>(&mut self, clauses: T) -> Result<(), OutOfMemory> {
        for clause in clauses {
            if let Err(stop) = self.encoder.at_least_one(clause.into_iter().map(from_rustsat)) {
                self.stop = Some(stop);
                return Err(OutOfMemory::ExternalApi);
            }
        }
        Ok(())
    }
}

/// Runs one of RustSAT's `encode` calls on `encoder`.
pub(super) fn run_rustsat_encoding(
    encoder: &mut Encoder,
    encode: impl FnOnce(&mut ClauseCollector, &mut dyn ManageVars) -> Result<(), OutOfMemory>,
) -> Result<(), Stop> {
    let initial_count = encoder.size().variables;
    let mut variables = BasicVarManager::from_next_free(types::Var::new(initial_count as u32));
    let mut collector = ClauseCollector { encoder, stop: None };
    if let Err(error) = encode(&mut collector, &mut variables) {
        return Err(collector.stop.unwrap_or_else(|| Stop::limit(error.to_string())));
    }
    encoder.allocate_variables(variables.n_used() as usize - initial_count).map(drop)
}
