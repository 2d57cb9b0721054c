//! The clauses of a formula on which its refutation depends.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use super::database::{ClauseId, StepSink};
use super::replay_proof;
use crate::formula::{Cnf, Lit};
use crate::job::{EngineContext, Proof};
use crate::limits::lock;
use crate::sat::{SatEngine, SatResult, SolverSession};
use crate::{Error, Settings, Stop};

/// Refutes the unsatisfiable `cnf`, and returns the sorted indices of the clauses that the refutation uses.
pub(crate) fn find_proof_core(cnf: &Cnf, context: &EngineContext) -> Result<Vec<usize>, Stop> {
    let drat = refute_formula(cnf, context)?;
    let mut graph = DependencyGraph { clause_count: cnf.len(), hints: Vec::new() };
    replay_proof(cnf, &drat[..], &context.limits, &mut graph)?;
    // The last lemma is the empty clause, and hints refer only to earlier clauses.
    let mut is_used = vec![false; cnf.len() + graph.hints.len() - 1];
    is_used.push(true);
    for (index, hints) in graph.hints.iter().enumerate().rev() {
        if is_used[cnf.len() + index] {
            hints.iter().for_each(|&hint| is_used[hint as usize] = true);
        }
    }
    Ok((0..cnf.len()).filter(|&index| is_used[index]).collect())
}

fn refute_formula(cnf: &Cnf, context: &EngineContext) -> Result<Vec<u8>, Stop> {
    let buffer = SharedBuffer::default();
    let proof = Arc::new(Proof::new("the proof in memory", buffer.clone()));
    let settings = Settings { proof: Some(proof.clone()), ..(*context.settings).clone() };
    let context = EngineContext { settings: settings.into(), ..context.clone() };
    let mut solver = SolverSession::new(SatEngine::CDCL, cnf.variable_count(), &context);
    solver.encode(|encoder| cnf.clauses().try_for_each(|clause| encoder.clause(clause)))?;
    if solver.solve(&[])? != SatResult::Unsat {
        return Err(Error::verification_failed("a formula that was reported unsatisfiable has no refutation").into());
    }
    proof.finish()?;
    Ok(std::mem::take(&mut lock(&buffer.0)))
}

#[derive(Clone, Default)]
struct SharedBuffer(Arc<Mutex<Vec<u8>>>);

impl Write for SharedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct DependencyGraph {
    clause_count: usize,
    /// For each lemma, the identifiers of its hints, minus 1.
    hints: Vec<Box<[u32]>>,
}

impl StepSink for DependencyGraph {
    fn add_lemma(&mut self, _: &[Lit], hints: &[ClauseId]) -> Result<ClauseId, Stop> {
        self.hints.push(hints.iter().map(|hint| (hint.abs() - 1) as u32).collect());
        let id = u32::try_from(self.clause_count + self.hints.len());
        id.map(ClauseId::from).map_err(|_| Stop::limit("a proof in memory must have fewer than 2^32 clauses"))
    }

    fn delete_clauses(&mut self, _: &[ClauseId]) -> Result<(), Stop> {
        Ok(())
    }
}
