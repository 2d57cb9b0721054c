//! The task and the options of a search.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::{Engine, EngineOptions, Proof, Shard, Trace};
use crate::formula::Style;
use crate::limits::{CancellationToken, Limits};

/// What to compute for an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// One solution; an optimal one if there is an objective without a bound.
    Solve,
    /// The number of solutions. An objective is bounded by its optimum before a strategy receives this task.
    Count {
        /// The count at which to stop.
        limit: Option<u64>,
    },
    /// Every solution, each once. An objective is bounded as for a count.
    List {
        /// The number of solutions after which to stop.
        limit: Option<u64>,
    },
}

impl Task {
    /// The limit of a count or a list.
    pub fn limit(self) -> Option<u64> {
        match self {
            Self::Solve => None,
            Self::Count { limit } | Self::List { limit } => limit,
        }
    }
}

/// The options of a search. The default is the engine `auto` on all cores, without limits.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The search algorithm.
    pub engine: Engine,
    /// The name of the problem's encoding.
    pub encoding: Option<String>,
    /// The encodings of at-most-one and cardinality constraints, and symmetry breaking.
    pub style: Style,
    /// The wall-clock limit for each instance.
    pub timeout: Option<Duration>,
    /// The memory limit, in bytes. By default, estimates are checked against the system's limits.
    pub max_memory: Option<u64>,
    /// Stops the search from another thread, with the status `unknown` and the best solution so far.
    pub cancellation: Option<CancellationToken>,
    /// The maximum number of threads.
    pub threads: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// The part of the search space to cover.
    pub shard: Option<Shard>,
    /// The options of the built-in SAT engines.
    pub engine_options: EngineOptions,
    /// The output for a proof of unsatisfiability.
    pub proof: Option<Arc<Proof>>,
    /// The output for the events of the search.
    pub trace: Option<Arc<Trace>>,
    /// For tests: a seed that lowers the size thresholds at which algorithms switch.
    #[doc(hidden)]
    pub threshold_override: Option<u64>,
}

impl Settings {
    /// The number of cores that the process may use.
    pub fn available_threads() -> usize {
        static CORE_COUNT: OnceLock<usize> = OnceLock::new();
        *CORE_COUNT.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    /// Whether an option is set that applies only to a search through a formula.
    pub fn requires_formula(&self) -> bool {
        let has_constraint_options = Style { break_symmetry: false, ..self.style } != Style::default();
        has_constraint_options || self.encoding.is_some() || self.proof.is_some()
    }

    /// The limits of a search that starts now.
    pub fn start_limits(&self) -> Limits {
        let interrupt = self.cancellation.clone().unwrap_or_default();
        Limits::with_resident_check(interrupt, self.max_memory).with_timeout(Instant::now(), self.timeout)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Engine::Auto.into()
    }
}

impl From<Engine> for Settings {
    fn from(engine: Engine) -> Self {
        Self {
            engine,
            encoding: None,
            style: Style::default(),
            timeout: None,
            max_memory: None,
            cancellation: None,
            threads: Self::available_threads(),
            seed: 0,
            shard: None,
            engine_options: EngineOptions::default(),
            proof: None,
            trace: None,
            threshold_override: None,
        }
    }
}
