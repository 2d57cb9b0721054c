//! The definition of a benchmark campaign.

use std::time::Duration;

use itertools::Itertools;

use super::charts::PlotOptions;
use super::inputs::Instance;
use super::machine;
use super::record::{Abort, Measurement};
use crate::report::Record;
use crate::{Engine, Error, Outcome, Settings, Status, Task};

/// One column of a comparison: an engine with its encoding and options.
#[derive(Clone, Debug)]
pub struct Solver {
    /// The label in tables and plots, which must be unique within a campaign.
    pub name: String,
    /// The search settings. The campaign overrides the seed and the timeout.
    pub settings: Settings,
}

impl From<Engine> for Solver {
    fn from(engine: Engine) -> Self {
        Self { name: engine.to_string(), settings: Settings { threads: 1, ..engine.into() } }
    }
}

/// The runs for solvers × instances × seeds × repeats.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// The problem's name.
    pub problem: String,
    /// Solving or counting.
    pub task: Task,
    /// The rows.
    pub instances: Vec<Instance>,
    /// The columns.
    pub solvers: Vec<Solver>,
    /// The engines' seeds.
    pub seeds: Vec<u64>,
    /// The number of repetitions of each run.
    pub repeats: u32,
    /// The timeout of each run.
    pub timeout: Duration,
    /// Whether a solver that times out in a range of sizes skips the larger sizes.
    pub skip_after_timeout: bool,
    /// The maximum number of runs at once in [`Campaign::run_concurrently`].
    pub job_count: usize,
    /// The field `setup` of the records: text that is equal for comparable runs. By default it names the task and the
    /// timeout.
    pub setup: Option<String>,
    /// The titles and the x axis of the plots.
    pub plot_options: PlotOptions,
}

/// The parameters of one run.
#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    /// The problem's name.
    pub problem: &'a str,
    /// The instance.
    pub instance: &'a Instance,
    /// The solver.
    pub solver: &'a Solver,
    /// The engine's seed.
    pub seed: u64,
    /// The repetition, from 1.
    pub repeat: u32,
}

impl Trial<'_> {
    /// The measurement of this run if it produced no search result.
    pub fn build_aborted(&self, abort: Abort, reason: impl ToString) -> Measurement {
        let settings = &self.solver.settings;
        let outcome = Outcome::<()>::new(Status::Unknown, settings.engine.name());
        let record = Record::new(self.problem, self.instance.name(), None, &outcome, settings, [Duration::ZERO; 2]);
        let result = Record { encoding: settings.encoding.clone(), reason: Some(reason.to_string()), ..record };
        Measurement { result, abort: Some(abort), peak_bytes: None }
    }
}

impl Campaign {
    /// Long enough to separate engines, and short enough for interactive use.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);

    /// A campaign that solves each of `inputs` once with each solver. An input may be a directory or contain ranges.
    pub fn new(
        problem: &str,
        inputs: &[impl AsRef<str>],
        solvers: impl IntoIterator<Item: Into<Solver>>,
    ) -> Result<Self, Error> {
        Ok(Self {
            problem: problem.to_owned(),
            task: Task::Solve,
            instances: Instance::expand_inputs(inputs)?,
            solvers: solvers.into_iter().map(Into::into).collect(),
            seeds: vec![Settings::default().seed],
            repeats: 1,
            timeout: Self::DEFAULT_TIMEOUT,
            skip_after_timeout: true,
            job_count: 1,
            setup: None,
            plot_options: PlotOptions::default(),
        })
    }

    /// The field `setup` of the records.
    pub fn format_setup(&self) -> String {
        let limit = self.task.limit().map(|limit| format!(" up to {limit}")).unwrap_or_default();
        let default = || format!("{}{limit}, timeout {} s", self.verb(), self.timeout.as_secs_f64());
        self.setup.clone().unwrap_or_else(default)
    }

    /// The number of runs, including skipped ones.
    pub fn run_count(&self) -> usize {
        self.instances.len() * self.runs_per_instance()
    }

    pub(super) fn runs_per_instance(&self) -> usize {
        self.seeds.len() * self.repeats as usize * self.solvers.len()
    }

    /// The run at `index`. Solvers vary fastest, so that changes in machine load affect them equally.
    pub(super) fn get_trial(&self, index: usize) -> Trial<'_> {
        let (round, repeats) = (index % self.runs_per_instance() / self.solvers.len(), self.repeats as usize);
        Trial {
            problem: &self.problem,
            instance: &self.instances[index / self.runs_per_instance()],
            solver: &self.solvers[index % self.solvers.len()],
            seed: self.seeds[round / repeats],
            repeat: (round % repeats) as u32 + 1,
        }
    }

    pub(super) fn verb(&self) -> &'static str {
        if self.task == Task::Solve { "solve" } else { "count" }
    }

    pub(super) fn format_title(&self) -> String {
        let pluralize = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (solvers, instances) =
            (pluralize(self.solvers.len(), "solver"), pluralize(self.instances.len(), "instance"));
        let default = || format!("{} {}: {solvers} on {instances}", self.verb(), self.problem);
        self.plot_options.title.clone().unwrap_or_else(default)
    }

    /// The parameters and the environment that are needed to reproduce the campaign.
    pub(super) fn list_conditions(&self) -> Vec<(&'static str, String)> {
        let threads = self.solvers.iter().map(|solver| solver.settings.threads).unique().join(" or ");
        vec![
            ("Each run", self.format_setup()),
            ("Threads", threads),
            ("Concurrent runs", self.job_count.to_string()),
            ("Seeds", self.seeds.iter().join(", ")),
            ("Repeats", self.repeats.to_string()),
            ("Versions", machine::describe_versions()),
            ("Hardware", machine::describe_hardware()),
        ]
    }
}
