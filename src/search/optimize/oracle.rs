//! An instance with its grouped objective, loaded into the strongest incremental SAT solver.

use super::at_most_one::GroupedObjective;
use super::bounds::Worker;
use super::instance::Instance;
use crate::formula::{Encoder, Model, Variables};
use crate::sat::SatEngine;
use crate::search::EncodedSolver;
use crate::{Reduction, RefinementMode, Stop};

/// CaDiCaL's search for lucky phases takes linear time in each call, and `ilb` retains the shared assumptions.
#[cfg(feature = "cadical")]
const ENGINE: &SatEngine = &SatEngine {
    interface: crate::sat::Interface::Incremental(|context| {
        Box::new(crate::sat::cadical::Cadical::new(context, &[("lucky", 0), ("ilb", 2), ("profile", 0)]))
    }),
    ..*SatEngine::CDCL
};
#[cfg(not(feature = "cadical"))]
const ENGINE: &SatEngine = SatEngine::CDCL;

/// The reduction whose solutions are the models of an instance.
pub(super) struct Oracle<'a> {
    instance: &'a Instance<'a>,
    pub objective: &'a GroupedObjective,
    variables: Variables,
}

impl<'a> Oracle<'a> {
    pub(super) fn new(worker: &Worker<'a>) -> Result<Self, Stop> {
        let objective = worker.instance.get_grouped_objective(&worker.context.limits)?;
        let mut variables = Variables::default();
        variables.family("x", [objective.variable_count])?;
        Ok(Self { instance: worker.instance, objective, variables })
    }

    pub(super) fn load_solver(&self, worker: &Worker) -> Result<EncodedSolver<'_, Model>, Stop> {
        EncodedSolver::new(self, None, ENGINE, worker.context)
    }
}

impl Reduction for Oracle<'_> {
    type Solution = Model;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let definitions = self.objective.build_definitions();
        self.instance.clauses.iter().chain(definitions.iter()).try_for_each(|clause| encoder.clause(clause))
    }

    fn decode(&self, model: &Model) -> Model {
        model.clone()
    }

    fn refine(&self, model: &Model, _: RefinementMode, encoder: &mut Encoder) -> Result<Option<Model>, Stop> {
        let is_solution = self.instance.refine.map_or(Ok(true), |refine| refine(model, encoder))?;
        Ok(is_solution.then(|| model.clone()))
    }
}
