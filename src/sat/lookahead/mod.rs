//! The engine `lookahead`: backtracking search that probes many literals before each decision.
//!
//! A node costs far more than one of `dpll`, and the tree is far smaller. It is the fastest method on unsatisfiable
//! random formulas, where learned clauses are of little use.

mod cubes;
mod lanes;
mod probes;
mod residual;
mod search;
mod weights;

use cubes::Splitter;
use rand::RngExt;
use search::{Mode, Node, Search};

use super::propagation::{DratWriter, SearchCounters};
use super::{Interface, SatEngine, SatResult};
use crate::formula::{Cnf, Lit, Model, Var};
use crate::job::EngineContext;
use crate::limits::Limits;
use crate::{Shard, Stop};

pub(crate) const ENGINE: SatEngine = SatEngine::new("lookahead", Interface::OneShot(solve));

/// The search becomes parallel after this many conflicts, which take about as long as generating the cubes.
const SEQUENTIAL_CONFLICTS: u64 = 200;
/// With this many cubes per thread, the threads are idle for under 1% of the time.
const CUBES_PER_THREAD: usize = 64;
/// This many random paths estimate the size of a tree within a factor of about 3.
const SAMPLE_PATH_COUNT: u32 = 8;
/// A tree of this depth is intractable, so a sample path need not go deeper.
const MAX_SAMPLE_DEPTH: i32 = 48;

/// Partitions the search space into `cube_count` cubes over `projection`, or fewer if it has too few variables.
///
/// Every assignment satisfies exactly one cube, and the cubes are the same on every machine.
pub fn generate_cubes(
    cnf: &Cnf,
    projection: &[Var],
    cube_count: usize,
    limits: &Limits,
) -> Result<Vec<Vec<Lit>>, Stop> {
    let poller = &mut limits.new_poller();
    Splitter::new(Search::new(cnf, poller)?, projection).split(&[], cube_count, poller)
}

/// The cubes over `projection` that belong to `shard`. Every model satisfies exactly one cube of one shard.
pub fn generate_shard_cubes(
    cnf: &Cnf,
    projection: &[Var],
    shard: Shard,
    limits: &Limits,
) -> Result<Vec<Vec<Lit>>, Stop> {
    let poller = &mut limits.new_poller();
    Splitter::new(Search::new(cnf, poller)?, projection).split_for_shard(shard, poller)
}

pub(crate) fn solve(cnf: &Cnf, cube: &[Lit], context: &EngineContext) -> Result<SatResult<Model>, Stop> {
    let poller = &mut context.limits.new_poller();
    let mut search = Search::new(cnf, poller)?;
    let mut proof = context.proof().map(|proof| DratWriter::new(proof, cube));
    let is_sequential = context.threads == 1 || proof.is_some();
    let conflict_limit = if is_sequential { u64::MAX } else { context.threshold(SEQUENTIAL_CONFLICTS) };
    search.assume_cube(cube);
    let result = search.solve(conflict_limit, &mut SearchCounters::new(context), proof.as_mut(), poller)?;
    if result != SatResult::Unknown {
        return Ok(result);
    }
    let vars: Vec<Var> = (0..cnf.variable_count()).map(Var::new).collect();
    let cubes = Splitter::new(search.clone(), &vars).split(cube, context.threads * CUBES_PER_THREAD, poller)?;
    let result = context.run_parallel_until(cubes.len(), |context, take_index| {
        let (mut search, mut counters) = (search.clone(), SearchCounters::new(context));
        let mut poller = context.limits.new_poller();
        while let Some(index) = take_index() {
            search.assume_cube(&cubes[index]);
            match search.solve(u64::MAX, &mut counters, None, &mut poller)? {
                SatResult::Unsat => {}
                result => return Ok(Some(result)),
            }
        }
        Ok(None)
    })?;
    Ok(result.unwrap_or(SatResult::Unsat))
}

/// Estimates the node count of a refutation of `cnf` by sampling random paths (Knuth, Math. Comp. 1975).
pub(crate) fn estimate_node_count(cnf: &Cnf, context: &EngineContext) -> Result<f64, Stop> {
    let (mut rng, poller) = (context.new_rng(0), &mut context.limits.new_poller());
    let mut search = Search::new(cnf, poller)?;
    let mut total = 0.0;
    for _ in 0..SAMPLE_PATH_COUNT {
        search.assume_cube(&[]);
        let mut depth = 0;
        while let Node::Branch(lit) = search.look_ahead(Mode::Solve, None, poller)? {
            search.decide(lit.with_polarity(rng.random()));
            depth += 1;
            if depth == MAX_SAMPLE_DEPTH {
                return Ok(2f64.powi(depth));
            }
        }
        total += 2f64.powi(depth + 1);
    }
    Ok(total / f64::from(SAMPLE_PATH_COUNT))
}
