//! The verb `trace`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};

use super::exit::ExitStatus;
use super::extension::select_format;
use super::options::SearchArgs;
use super::output;
use super::output_file::OutputFile;
use super::runner::{InstanceView, Runner};
use super::target::Target;
use super::verb::{CommandHelp, Verb};
use crate::limits::lock;
use crate::problems::registry::{DynOutcome, DynProblem};
use crate::report::trace::Story;
use crate::{Engine, Status, Stop, Task, job};

/// Enough for the first solution of 8 queens, which takes about 1000 events.
const DEFAULT_BACKTRACK_EVENTS: u32 = 2000;
/// A SAT engine's events are mostly propagations.
const DEFAULT_SAT_EVENTS: u32 = 20_000;

#[derive(Args)]
pub(super) struct Trace {
    /// The output file, in the format of its extension: .html, .svg, .dot or .txt
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Trace two engines on the same instance, side by side in an HTML page
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    engines: Vec<Engine>,
    /// Continue after a solution, to the end of the search
    #[arg(long)]
    all: bool,
    /// Let backtrack also expand the nodes that it would prune
    #[arg(long)]
    unpruned: bool,
    /// Truncate the trace after N events [default: 2000 for backtrack, else 20000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    max_steps: Option<u32>,
    /// Print one JSON object for each event, and one for the result
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum TraceFormat {
    Text,
    Dot,
    Svg,
    Html,
}

const FORMATS_BY_EXTENSION: [(&str, TraceFormat); 6] = [
    ("html", TraceFormat::Html),
    ("htm", TraceFormat::Html),
    ("svg", TraceFormat::Svg),
    ("dot", TraceFormat::Dot),
    ("gv", TraceFormat::Dot),
    ("txt", TraceFormat::Text),
];

impl CommandHelp for Trace {
    const NAME: &str = "trace";
    const ABOUT: &str = "Show the search of backtrack (the default), dpll, cdcl, cadical or walksat";
    const EXAMPLES: &[&str] = &[
        "trace queens 4",
        "trace queens 6 --engines dpll,cdcl -o both.html",
        "trace gold usa --at-most 2 --engine dpll -o search.html",
    ];
}

impl Trace {
    fn select_engines(&self) -> Result<Vec<Engine>, Stop> {
        match &self.engines[..] {
            [] => Ok(vec![self.resolve_engine(&self.search.engine)?]),
            [_, _] if self.search.engine == Engine::Auto => {
                self.engines.iter().map(|engine| self.resolve_engine(engine)).collect()
            }
            _ => Err(Stop::usage("--engines takes two engines, such as dpll,cdcl, and replaces --engine")),
        }
    }

    fn resolve_engine(&self, engine: &Engine) -> Result<Engine, Stop> {
        let engine = match engine {
            Engine::Auto if self.search.encoding.encoding.is_some() => Engine::Dpll,
            Engine::Auto => Engine::Backtrack,
            engine @ (Engine::Backtrack | Engine::Dpll | Engine::Cdcl | Engine::Cadical | Engine::Walksat) => {
                engine.clone()
            }
            engine => {
                let error = Stop::usage(format!("{engine} cannot be traced"));
                return Err(error.with_hint("engine", "backtrack, dpll, cdcl, cadical or walksat"));
            }
        };
        if self.unpruned && engine != Engine::Backtrack && !self.engines.contains(&Engine::Backtrack) {
            Err(Stop::usage(format!("{engine} has no unpruned tree")).with_hint("engine", "backtrack"))
        } else if self.search.shard.is_some() {
            Err(Stop::usage("a trace starts at the root of the search; omit --shard"))
        } else {
            Ok(engine)
        }
    }
}

impl Verb for Trace {
    fn run(self, target: &Target) -> Result<ExitStatus> {
        let task = if self.all { Task::Count { limit: None } } else { Task::Solve };
        let mut runner = Runner::new(target, task, &self.search, self.json)?;
        let engines = self.select_engines()?;
        // The options are validated for an engine that uses the encoding, if there is one.
        runner.settings.engine =
            engines.iter().find(|&engine| *engine != Engine::Backtrack).unwrap_or(&engines[0]).clone();
        let create_file = |path: &Path| {
            let format = select_format(path, "--output", &FORMATS_BY_EXTENSION)?.unwrap_or(TraceFormat::Text);
            if engines.len() > 1 && matches!(format, TraceFormat::Svg | TraceFormat::Dot) {
                return Err(Stop::usage("an SVG or DOT file holds one trace; use .html or .txt with --engines"));
            }
            Ok((format, OutputFile::create(path, &target.inputs)?))
        };
        let file = Mutex::new(self.output.as_deref().filter(|&path| path != "-").map(create_file).transpose()?);
        let instance = target.require_single(runner.read_input()?)?;
        let view = InstanceView::new(&instance, None, runner.elapsed());
        let (stories, mut status) = (Mutex::new(Vec::new()), ExitStatus::Success);
        let write_file =
            || lock(&file).take().map_or(Ok(()), |file| write_stories(&lock(&stories), view.problem, file));

        for engine in engines {
            let default_steps = if engine == Engine::Backtrack { DEFAULT_BACKTRACK_EVENTS } else { DEFAULT_SAT_EVENTS };
            let max_steps = self.max_steps.unwrap_or(default_steps);
            let trace = Arc::new(job::Trace::new(max_steps as usize, self.unpruned));
            (runner.settings.engine, runner.settings.trace) = (engine, Some(trace.clone()));
            let report = |outcome: &DynOutcome, search_time: Duration| -> Result<ExitStatus> {
                let is_truncated = outcome.status == Status::Unknown && trace.is_full();
                let mut record = runner.build_record(&view, outcome, search_time);
                let truncation = format!("The trace is cut at {max_steps} steps; --max-steps allows more.");
                let summary =
                    if is_truncated { record.reason.insert(truncation).clone() } else { record.format_summary() };
                let title = format!("{} {}, by {}", record.problem, record.instance, runner.settings.engine);
                let story = view.problem.build_story(&trace, &title, &summary);
                output::print(&match (lock(&file).is_some(), self.json) {
                    (false, true) => story.to_json_lines(),
                    (false, false) => story.to_text(),
                    (true, true) => String::new(),
                    (true, false) => summary + "\n",
                })?;
                if self.json {
                    output::write_with(|text| record.push_json(text))?;
                }
                lock(&stories).push(story);
                // Truncation at the requested length is a success.
                Ok(if is_truncated { ExitStatus::Success } else { outcome.status.into() })
            };
            // If the engine overruns its limits, the process exits after this call.
            let report_overrun = |outcome: &DynOutcome, search_time| {
                let status = report(outcome, search_time)?;
                Ok(write_file().map(|()| status)?)
            };
            let (search, limits) = (view.problem.new_search(), runner.start_limits(&view));
            let (outcome, search_time) = runner.run_search(&view, &*search, &limits, None, &report_overrun)?;
            status = status.max(report(&outcome, search_time)?);
        }
        write_file()?;
        Ok(status)
    }
}

fn write_stories(
    stories: &[Story],
    problem: &dyn DynProblem,
    (format, mut file): (TraceFormat, OutputFile),
) -> Result<(), Stop> {
    let join_stories = |render: fn(&Story) -> String| stories.iter().map(render).collect::<Vec<_>>().join("\n");
    file.write_and_commit(match format {
        TraceFormat::Text => join_stories(Story::to_text),
        TraceFormat::Dot => join_stories(Story::to_dot),
        TraceFormat::Svg => join_stories(Story::to_svg),
        TraceFormat::Html => problem.render_trace_page(stories),
    })
}
