//! The binding to varisat, a CDCL solver in pure Rust.
//!
//! varisat has no termination callback, but it aborts when its proof writer fails. It therefore always writes a proof,
//! to a writer that checks the limits. An aborted instance is unusable, and one that writes DRAT accepts neither
//! assumptions nor later clauses, so the binding stores the clauses and creates a new instance when required.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use varisat::{ExtendFormula, ProofFormat};

use super::{Interface, SatEngine, SatResult, Solver};
use crate::formula::{ClauseSink, Cnf, Lit, Model};
use crate::job::{EngineContext, Proof};
use crate::limits::Limits;
use crate::{Error, Stop};

pub(super) const ENGINE: SatEngine =
    SatEngine::new("varisat", Interface::Incremental(|context| Box::new(Varisat::new(context))));

struct Varisat {
    cnf: Cnf,
    /// The instance of the last call, unless that call was aborted.
    instance: Option<Instance>,
    proof: Option<Arc<Proof>>,
    control: Rc<Control>,
}

struct Instance {
    solver: varisat::Solver<'static>,
    /// The number of clauses of [`Varisat::cnf`] that `solver` contains.
    clause_count: usize,
    writes_drat: bool,
}

/// The state that the binding shares with the proof writer.
struct Control {
    limits: RefCell<Limits>,
    /// The reason for which the proof writer failed.
    pending_stop: Cell<Option<Stop>>,
}

impl Varisat {
    fn new(context: &EngineContext) -> Self {
        let control = Rc::new(Control { limits: context.limits.clone().into(), pending_stop: Cell::default() });
        Self { cnf: Cnf::new(0), instance: None, proof: context.settings.proof.clone(), control }
    }

    /// An instance that contains all clauses, and writes DRAT to `proof` if there is one.
    fn load_instance(&mut self, proof: Option<Arc<Proof>>) -> Result<Instance, Stop> {
        let writes_drat = proof.is_some();
        let reusable = self.instance.take().filter(|instance| !instance.writes_drat && !writes_drat);
        let mut instance = reusable.unwrap_or_else(|| {
            let mut solver = varisat::Solver::new();
            let format = if writes_drat { ProofFormat::Drat } else { ProofFormat::Varisat };
            solver.write_proof(ProofWriter { control: self.control.clone(), proof }, format);
            Instance { solver, clause_count: 0, writes_drat }
        });
        let (mut poller, mut clause) = (self.control.limits.borrow().new_poller(), Vec::new());
        for index in instance.clause_count..self.cnf.len() {
            poller.tick()?;
            clause.clear();
            clause.extend(self.cnf.get(index).iter().map(to_varisat_lit));
            instance.solver.add_clause(&clause);
        }
        Ok(Instance { clause_count: self.cnf.len(), ..instance })
    }

    fn to_stop(&self, error: varisat::solver::SolverError) -> Stop {
        let pending_stop = self.control.pending_stop.take();
        pending_stop.unwrap_or_else(|| Error::verification_failed(format!("varisat failed: {error}")).into())
    }
}

fn to_varisat_lit(lit: &Lit) -> varisat::Lit {
    varisat::Lit::from_index(lit.var().index(), lit.is_positive())
}

impl ClauseSink for Varisat {
    fn add_clause(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        self.cnf.add_clause(lits)
    }
}

impl Solver for Varisat {
    fn solve(&mut self, assumptions: &[Lit]) -> Result<SatResult, Stop> {
        self.control.limits.borrow().check()?;
        // A call with assumptions does not refute the formula, so it adds nothing to the proof.
        let mut instance = self.load_instance(self.proof.clone().filter(|_| assumptions.is_empty()))?;
        if !instance.writes_drat {
            instance.solver.assume(&assumptions.iter().map(to_varisat_lit).collect::<Vec<_>>());
        }
        let is_satisfiable = instance.solver.solve().map_err(|error| self.to_stop(error))?;
        if instance.writes_drat {
            instance.solver.close_proof().map_err(|error| self.to_stop(error))?;
        }
        self.instance = Some(instance);
        Ok(if is_satisfiable { SatResult::Sat(()) } else { SatResult::Unsat })
    }

    fn get_model(&mut self, variable_count: usize) -> Model {
        let lits = self.instance.as_ref().and_then(|instance| instance.solver.model()).unwrap_or_default();
        let mut values = vec![false; variable_count];
        for lit in lits.into_iter().filter(|lit| lit.index() < variable_count) {
            values[lit.index()] = lit.is_positive();
        }
        Model(values)
    }

    /// varisat 0.2.2 leaves stale marks when final conflict analysis reaches a fixed variable, and those truncate later
    /// cores. A core is therefore accepted only after a second call has refuted it.
    fn get_core(&mut self, assumptions: &[Lit]) -> Result<Vec<Lit>, Stop> {
        if assumptions.is_empty() {
            return Ok(Vec::new());
        }
        let failed = self.instance.as_ref().and_then(|instance| instance.solver.failed_core()).unwrap_or_default();
        let core: Vec<Lit> = failed.iter().map(|lit| Lit::from_dimacs(lit.to_dimacs() as i32)).collect();
        Ok(if self.solve(&core)? == SatResult::Unsat { core } else { assumptions.to_vec() })
    }

    fn set_limits(&mut self, limits: &Limits) {
        self.control.limits.replace(limits.clone());
    }
}

/// Checks the limits, and forwards the bytes to `proof` or discards them.
struct ProofWriter {
    control: Rc<Control>,
    proof: Option<Arc<Proof>>,
}

impl io::Write for ProofWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let append = |()| self.proof.as_ref().map_or(Ok(()), |proof| proof.append(bytes));
        self.control.limits.borrow().check().and_then(append).map(|()| bytes.len()).map_err(|stop| {
            self.control.pending_stop.set(Some(stop));
            io::Error::other("the search was stopped")
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
