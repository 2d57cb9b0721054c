//! The `merge` encoding: cut-set CEGAR that first tries to repair each model by merging its subtours.
//!
//! After Ohashi et al., "SAT-Based CEGAR Method for the Hamiltonian Cycle Problem Enhanced by Cut-Set Constraints"
//! (SAT 2025).

use std::sync::OnceLock;

use itertools::Itertools;
use reductio_encodings::problems::paths::{ArcEncoding, SubtourElimination};

use super::HamiltonInstance;
use super::cycle_reduction::CycleReduction;
use crate::formula::{Encoder, Model, Variables};
use crate::{Reduction, RefinementMode, Stop};

/// The clauses of the `cutset` encoding, with a 2-opt repair heuristic in the refinement step.
pub(super) struct MergeEncoding<'a> {
    instance: &'a HamiltonInstance,
    arcs: ArcEncoding<'a, HamiltonInstance>,
    reduction: OnceLock<CycleReduction<'a>>,
}

impl<'a> MergeEncoding<'a> {
    pub(super) fn new(instance: &'a HamiltonInstance) -> Result<Self, Stop> {
        Ok(Self { instance, arcs: ArcEncoding::new(instance, SubtourElimination::CutSet)?, reduction: OnceLock::new() })
    }
}

impl Reduction for MergeEncoding<'_> {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        self.arcs.variables()
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        self.arcs.encode(encoder)
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        self.arcs.decode(model)
    }

    fn is_lazy(&self) -> bool {
        true
    }

    fn refine(&self, model: &Model, mode: RefinementMode, encoder: &mut Encoder) -> Result<Option<Vec<usize>>, Stop> {
        let path = self.decode(model);
        let subtours = self.arcs.find_subtours(&path, model);
        if subtours.is_empty() {
            return Ok(Some(path));
        }
        if mode == RefinementMode::AllowRepair {
            let reduction = self.reduction.get_or_init(|| CycleReduction::new(self.instance));
            let mut factor = reduction.build_two_factor(&path, &subtours);
            let merged = factor.merge_cycles(reduction.graph(), &mut || Ok(()))?;
            if merged.len() == 1 {
                return Ok(Some(reduction.decode_cycle(&factor)));
            }
            if merged.len() <= subtours.len() {
                let vertex_sets = merged.into_iter().map(|cycle| reduction.decode_vertices(cycle)).collect_vec();
                self.arcs.encode_cut_sets(&vertex_sets, encoder)?;
            }
        }
        self.arcs.encode_cut_sets(&subtours, encoder)?;
        Ok(None)
    }
}
