//! The engine `walksat`: stochastic local search that flips a variable of a falsified clause until none remains.
//!
//! It is incomplete: the result is `Unsat` only if unit propagation refutes the formula.

mod rules;
mod simplify;
mod walk;

use std::sync::Mutex;

use rand_pcg::Pcg64Mcg;
use rules::Rule;
use simplify::SimplifiedFormula;
use walk::WalkState;

use super::{Interface, SatEngine, SatResult};
use crate::Stop;
use crate::formula::{Cnf, Lit, Model};
use crate::job::{EngineContext, Settings, Trace, TraceEvent};
use crate::limits::lock;

pub(crate) const ENGINE: SatEngine =
    SatEngine { is_complete: false, writes_proofs: false, ..SatEngine::new("walksat", Interface::OneShot(solve)) };

/// The default flip limit without a timeout. Random 3-SAT at ratio 4.2 takes about 1000 flips per variable.
const MAX_FLIPS: u64 = 100_000_000;
const MAX_FLIPS_PER_VARIABLE: u64 = 10_000;
/// A formula of n variables gets at most this many times 2^(n/3) flips: a pure random walk solves 3-SAT in 2^(0.42n).
const SMALL_FORMULA_FLIPS: u64 = 10_000;
/// The length of the first phase, during which one rule applies. Each phase is an eighth longer than the previous.
const INITIAL_PHASE_FLIPS_PER_VARIABLE: u64 = 4;
/// The search becomes parallel after this many flips, about a millisecond.
const SEQUENTIAL_FLIPS: u64 = 20_000;
/// A trace records every flip up to twice this number, and then this many for each doubling of the flip count.
const TRACED_FLIPS: u64 = 512;

pub(crate) fn solve(cnf: &Cnf, cube: &[Lit], context: &EngineContext) -> Result<SatResult<Model>, Stop> {
    let Some(formula) = SimplifiedFormula::new(cnf, cube, &context.limits)? else { return Ok(SatResult::Unsat) };
    let Some(model) = find_model(&formula, context)? else { return Ok(SatResult::Unknown) };
    Ok(formula.extend_model(model, &mut context.limits.new_poller())?.map_or(SatResult::Unknown, SatResult::Sat))
}

fn find_model(formula: &SimplifiedFormula, context: &EngineContext) -> Result<Option<Model>, Stop> {
    let flip_limit = compute_flip_limit(formula.variable_count() as u64, &context.settings);
    let mut first_search = LocalSearch::new(formula, 0, context)?;
    if first_search.run_until(flip_limit.min(context.threshold(SEQUENTIAL_FLIPS)), context)? {
        return Ok(Some(first_search.state.into_model()));
    }
    // Independent searches scale well, because the run time is nearly exponentially distributed on small formulas.
    let first_search = Mutex::new(Some(first_search));
    context.run_parallel_until(context.threads, |context, take_stream| {
        let Some(stream) = take_stream() else { return Ok(None) };
        let resumed = lock(&first_search).take_if(|_| stream == 0);
        let mut search = resumed.map_or_else(|| LocalSearch::new(formula, stream as u64, context), Ok)?;
        Ok(search.run_until(flip_limit, context)?.then(|| search.state.into_model()))
    })
}

fn compute_flip_limit(variable_count: u64, settings: &Settings) -> u64 {
    let limit = if settings.timeout.is_some() { u64::MAX } else { MAX_FLIPS + MAX_FLIPS_PER_VARIABLE * variable_count };
    settings.engine_options.flips.unwrap_or(limit.min(SMALL_FORMULA_FLIPS << (variable_count / 3).min(48)))
}

/// One resumable local search.
struct LocalSearch<'a> {
    state: WalkState<'a>,
    /// The current rule comes first.
    rules: Vec<Rule>,
    rng: Pcg64Mcg,
    cumulative_weights: Vec<f32>,
    flips: u64,
    /// The flip count at which the next rule applies.
    phase_end: u64,
    phase_length: u64,
}

impl<'a> LocalSearch<'a> {
    fn new(formula: &'a SimplifiedFormula, stream: u64, context: &EngineContext) -> Result<Self, Stop> {
        let mut rng = context.new_rng(stream);
        let assignment = formula.create_initial_assignment(&mut rng);
        let poller = &mut context.limits.new_poller();
        let state = WalkState::new(&formula.clauses, &formula.occurrences, assignment, poller)?;
        if let Some(trace) = context.trace() {
            trace.record(state.to_trace_event())?;
            trace.record(TraceEvent::Flip { lit: None, flips: 0, unsatisfied: state.falsified_count() })?;
        }
        let phase_length = INITIAL_PHASE_FLIPS_PER_VARIABLE * formula.variable_count() as u64 + 8;
        Ok(Self {
            state,
            rules: Rule::create_schedule(&formula.clauses, &context.settings.engine_options),
            rng,
            cumulative_weights: vec![0.0; formula.clauses.iter().map(<[Lit]>::len).max().unwrap_or(0)],
            flips: 0,
            phase_end: phase_length,
            phase_length,
        })
    }

    /// Continues until the total flip count reaches `flip_limit`. Returns whether the assignment is a model.
    fn run_until(&mut self, flip_limit: u64, context: &EngineContext) -> Result<bool, Stop> {
        let initial_flips = self.flips;
        let result = self.flip_variables(flip_limit, context);
        context.add_statistic("flips", self.flips - initial_flips);
        result.map(|()| self.state.falsified_count() == 0)
    }

    fn flip_variables(&mut self, flip_limit: u64, context: &EngineContext) -> Result<(), Stop> {
        let (mut poller, trace) = (context.limits.new_poller(), context.trace());
        while self.flips < flip_limit
            && let Some(clause) = self.state.pop_falsified_clause()
        {
            let lit = self.rules[0].select_flip(clause, &self.state, &mut self.rng, &mut self.cumulative_weights);
            let step_count = self.state.flip(lit);
            self.flips += 1;
            if self.flips == self.phase_end {
                self.phase_length += self.phase_length / 8;
                self.phase_end += self.phase_length;
                self.rules.rotate_left(1);
            }
            if let Some(trace) = trace {
                self.record_flip(lit, trace)?;
            }
            poller.advance(1 + (clause.len() + step_count) as u64 / 16)?;
        }
        Ok(())
    }

    fn record_flip(&self, lit: Lit, trace: &Trace) -> Result<(), Stop> {
        let (flips, unsatisfied) = (self.flips, self.state.falsified_count());
        if unsatisfied > 0 && !flips.is_multiple_of(1 << (flips / TRACED_FLIPS).max(1).ilog2()) {
            return Ok(());
        }
        if flips > 2 * TRACED_FLIPS {
            trace.record(self.state.to_trace_event())?;
        }
        trace.record(TraceEvent::Flip { lit: Some(lit), flips, unsatisfied })
    }
}
