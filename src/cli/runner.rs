//! The steps that the searching verbs share: read, search under the watchdog, and format the result.

use std::ops::Deref;
use std::time::{Duration, Instant};

use anyhow::Result;
use itertools::Itertools;

use super::exit::ExitStatus;
use super::options::SearchArgs;
use super::target::{Selection, Target};
use super::watchdog::StopHandler;
use super::{output, signals, watchdog};
use crate::formula::Format;
use crate::input::{Input, InputSummary};
use crate::problems::registry::{
    AnySolution, DynInstance, DynListener, DynOutcome, DynProblem, DynSearch, HEADING_MARKERS,
};
use crate::report::merge::SHARD_FORMAT;
use crate::report::{Record, ShardMetadata};
use crate::{Engine, ErrorKind, Limits, Outcome, Settings, Status, Stop, StopCause, Task};

/// An encoding option must affect one of this many leading instances. Lists often start with trivial ones.
const MAX_CHECKED_INSTANCES: usize = 1000;

/// Runs one task on the instances of one input.
pub(super) struct Runner<'a> {
    pub target: &'a Target,
    pub task: Task,
    pub settings: Settings,
    pub is_json: bool,
    /// Limits without a deadline, which expire only on a signal.
    pub limits: Limits,
    pub input: Input,
    /// Whether reading rejects an encoding option that has no effect.
    pub checks_encoding_options: bool,
    start: Instant,
    /// The number of instances in the input. It is computed only for a shard.
    instance_count: usize,
}

/// An instance with its position in the input.
pub(super) struct InstanceView<'a> {
    pub problem: &'a dyn DynProblem,
    pub title: Option<&'a str>,
    pub summary: Option<&'a InputSummary>,
    /// The number from 1, if the input has several instances.
    pub number: Option<usize>,
    pub read_time: Duration,
}

/// Prints an outcome with its search time, and returns the exit status.
pub(super) type Reporter<'a> = &'a (dyn Fn(&DynOutcome, Duration) -> Result<ExitStatus> + Sync);

impl<'a> InstanceView<'a> {
    pub(super) fn new(instance: &'a DynInstance, number: Option<usize>, read_time: Duration) -> Self {
        let DynInstance { problem, title, summary } = instance;
        Self { problem: &**problem, title: title.as_deref(), summary: summary.as_ref(), number, read_time }
    }

    /// The record of `outcome`, without its solution.
    pub(super) fn build_record<S>(
        &self,
        target: &Target,
        settings: &Settings,
        outcome: &Outcome<S>,
        search_time: Duration,
    ) -> Record {
        let (name, spec) = (target.format_instance_name(self.number), self.problem.objective_spec());
        let record =
            Record::new(target.problem_type.name, name, spec, outcome, settings, [self.read_time, search_time]);
        Record { title: self.title.map(str::to_owned), input: self.summary.cloned(), ..record }
    }

    /// Appends the heading of one of several text results.
    pub(super) fn write_heading(&self, text: &mut String) {
        if let Some(number) = self.number {
            let title = self.title.map_or_else(|| format!("instance {number}"), str::to_owned);
            text.extend([if number > 1 { "\n" } else { "" }, HEADING_MARKERS[0], &title, HEADING_MARKERS[1], "\n"]);
        }
    }

    /// Appends `record` as JSON, or else `solution` followed by the text form of `record`.
    pub(super) fn write_record(
        &self,
        record: &Record,
        solution: Option<&AnySolution>,
        is_json: bool,
        text: &mut String,
    ) {
        if is_json {
            return record.push_json(text);
        }
        self.write_heading(text);
        if let Some(solution) = solution {
            self.problem.write_text(solution, text);
            text.push_str("\n\n");
        }
        record.push_text(text);
    }
}

impl<'a> Runner<'a> {
    pub(super) fn new(target: &'a Target, task: Task, arguments: &SearchArgs, is_json: bool) -> Result<Self> {
        let (start, settings) = (Instant::now(), arguments.to_settings());
        arguments.warn_of_ignored_options();
        let limits = signals::install_handlers(arguments.limits.max_memory)?;
        let input = target.new_input(&limits.with_timeout(start, settings.timeout));
        let input = if settings.shard.is_some() { input.with_digest() } else { input };
        Ok(Self {
            target,
            task,
            settings,
            is_json,
            limits,
            input,
            checks_encoding_options: true,
            start,
            instance_count: 1,
        })
    }

    /// The time since the runner was created.
    pub(super) fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    /// Selects the instances. If reading is stopped, the process exits with an `unknown` result.
    pub(super) fn read_input(&mut self) -> Result<Selection> {
        let (selection, instance_count) = self.read_input_with(&|stop| self.print_unread_result(&stop))?;
        self.instance_count = instance_count;
        Ok(selection)
    }

    /// As [`Runner::read_input`], with a custom result for a stop. Also returns the instance count for a shard.
    pub(super) fn read_input_with(&self, handle_stop: StopHandler) -> Result<(Selection, usize)> {
        let result = watchdog::supervise(&self.input.limits, &|| "reading".to_owned(), handle_stop, || {
            // After the first instance, each has its own timeout.
            let mut selection = self.target.select_instances(&self.input, || self.input.limits.remove_deadline())?;
            if self.checks_encoding_options {
                self.check_encoding_options(&mut selection)?;
            }
            let instance_count = match &mut selection {
                // A shard's first record contains the hash of the whole input.
                Selection::Multiple(stream) if self.settings.shard.is_some() => stream.buffer_instances(usize::MAX),
                _ => 1,
            };
            Ok((selection, instance_count))
        });
        match result {
            Ok(selection) => Ok(selection),
            Err(failure @ Stop::Failed(_)) => Err(failure.into()),
            Err(stop) => ExitStatus::exit_immediately(handle_stop(stop)),
        }
    }

    /// Fails if an encoding option affects none of the first instances of `selection`.
    fn check_encoding_options(&self, selection: &mut Selection) -> Result<(), Stop> {
        let limits = self.limits.with_timeout(self.start, self.settings.timeout);
        let check = |problem: &dyn DynProblem| {
            problem.check_encoding_options(Some(self.task), Format::Cnf, &self.settings, &limits)
        };
        let stream = match selection {
            Selection::Single(instance) => return check(&*instance.problem),
            Selection::Multiple(stream) => stream,
        };
        let mut results = (0..MAX_CHECKED_INSTANCES).map_while(|index| stream.peek(index).map(check));
        let is_usage_error =
            |result: &Result<(), Stop>| result.as_ref().is_err_and(|stop| stop.error_kind() == Some(ErrorKind::Usage));
        // Any other failure recurs in the search of its instance, and is reported there.
        let first_error = results.next().filter(is_usage_error);
        first_error.filter(|_| results.all(|result| is_usage_error(&result))).unwrap_or(Ok(()))
    }

    fn print_unread_result(&self, stop: &Stop) -> Result<ExitStatus> {
        let engine = if self.settings.engine == Engine::Auto { &Engine::Native } else { &self.settings.engine };
        let mut outcome = Outcome::<()>::new(Status::Unknown, engine.name()).with_stop_cause(stop.into());
        outcome.reason = Some(format!("{stop} while reading"));
        outcome.count = (self.task != Task::Solve).then(Default::default);
        let (problem, instance) = (self.target.problem_type.name, self.target.format_instance_name(None));
        let record = Record::new(problem, instance, None, &outcome, &self.settings, [self.elapsed(), Duration::ZERO]);
        output::write_with(|text| match self.is_json {
            true => record.push_json(text),
            false => text.extend([&record.format_summary(), "\n"]),
        })?;
        Ok(ExitStatus::Unknown)
    }

    /// Calls `process` on each instance in order, and returns the greatest exit status.
    pub(super) fn process_sequentially(
        &self,
        selection: Selection,
        process: impl Fn(&InstanceView) -> Result<ExitStatus>,
    ) -> Result<ExitStatus> {
        let mut status = ExitStatus::Success;
        Target::visit_instances(selection, &self.input, |instance, number| {
            let read_time = if number.is_none() { self.elapsed() } else { Duration::ZERO };
            process(&InstanceView::new(instance, number, read_time)).map(|result| status = status.max(result))
        })?;
        Ok(status)
    }

    /// The limits of a search of `view` that starts now.
    pub(super) fn start_limits(&self, view: &InstanceView) -> Limits {
        let remaining = self.settings.timeout.map(|timeout| timeout.saturating_sub(view.read_time));
        self.limits.with_timeout(Instant::now(), remaining)
    }

    /// Runs `search`, and returns its outcome and duration. If the engine overruns `limits`, the process
    /// exits after `report` has printed the incumbent.
    pub(super) fn run_search(
        &self,
        view: &InstanceView,
        search: &dyn DynSearch,
        limits: &Limits,
        listener: Option<DynListener>,
        report: Reporter,
    ) -> Result<(DynOutcome, Duration)> {
        let (start, spec) = (Instant::now(), view.problem.objective_spec());
        let format_progress = || {
            let (best, bound, count) = search.get_progress();
            let format_value = |label, value| Some(format!("{label} {}", spec?.to_decimal(value?)));
            let count = count.filter(|_| !matches!(self.task, Task::List { .. })).map(|count| format!("count {count}"));
            let parts = [Some("searching".to_owned()), format_value("best", best), format_value("bound", bound), count];
            let is_open_ended = self.task == Task::Solve && best.is_some() && self.settings.timeout.is_none();
            watchdog::Progress { text: parts.into_iter().flatten().join(", "), is_open_ended }
        };
        let report_incumbent = |stop: Stop| {
            let mut outcome = search.take_snapshot().with_stop_cause(StopCause::from(&stop));
            outcome.solution.take_if(|_| self.task != Task::Solve);
            report(&outcome, start.elapsed())
        };
        let run = || search.run(self.task, &self.settings, limits, listener);
        Ok((watchdog::supervise(limits, &format_progress, &report_incumbent, run)?, start.elapsed()))
    }

    /// Searches `view` under its timeout, and passes the outcome to `report`.
    pub(super) fn search_and_report(&self, view: &InstanceView, report: Reporter) -> Result<ExitStatus> {
        let (search, limits) = (view.problem.new_search(), self.start_limits(view));
        let (outcome, search_time) = self.run_search(view, &*search, &limits, None, report)?;
        report(&outcome, search_time)
    }

    /// The record of `outcome`, with its solution if the output is JSON.
    pub(super) fn build_record(
        &self,
        view: &InstanceView,
        outcome: &Outcome<impl Deref<Target = AnySolution>>,
        search_time: Duration,
    ) -> Record {
        let mut record = view.build_record(self.target, &self.settings, outcome, search_time);
        if let Some(solution) = outcome.solution.as_deref().filter(|_| self.is_json) {
            view.problem.fill_record(solution, &mut record);
        }
        let is_at_limit = self.task.limit().is_some_and(|limit| outcome.count >= Some(limit.into()));
        record.shard = self.build_shard_stamp(view, outcome.status != Status::Unknown && !is_at_limit);
        record
    }

    fn build_shard_stamp(&self, view: &InstanceView, finished: bool) -> Option<ShardMetadata> {
        let (shard, settings) = (self.settings.shard?, &self.settings);
        let verb = match self.task {
            Task::Solve => "solve",
            Task::Count { .. } => "count",
            Task::List { .. } => "list",
        };
        // The version and the features are hashed because they can change the partition.
        let job = (
            (
                env!("CARGO_PKG_VERSION"),
                cfg!(feature = "cadical"),
                self.target.problem_type.name,
                self.task,
                shard.count,
            ),
            (self.input.digest(), self.target.instance_number, self.target.reader.format_options()),
            (&settings.engine, &settings.encoding, settings.style, &settings.engine_options, settings.seed),
        );
        Some(ShardMetadata {
            format: SHARD_FORMAT,
            index: shard.index + 1,
            of: shard.count,
            job: format!("{:032x}", xxhash_rust::xxh3::xxh3_128(format!("{job:?}").as_bytes())),
            verb: verb.to_owned(),
            limit: self.task.limit(),
            instance: view.number.unwrap_or(1),
            instances: self.instance_count,
            finished,
        })
    }

    /// Whether a result for `problem` is one line of text instead of a full record.
    #[inline]
    pub(super) fn is_compact(&self, problem: &dyn DynProblem) -> bool {
        !self.is_json && self.settings.shard.is_none() && problem.is_single_line()
    }

    /// Appends the result of `solve` or `count`.
    #[inline]
    pub(super) fn write_result(
        &self,
        view: &InstanceView,
        outcome: &Outcome<impl Deref<Target = AnySolution>>,
        search_time: Duration,
        text: &mut String,
    ) {
        let solution = outcome.solution.as_deref();
        if !self.is_compact(view.problem) {
            return view.write_record(&self.build_record(view, outcome, search_time), solution, self.is_json, text);
        }
        match (solution, &outcome.count) {
            (Some(solution), _) => view.problem.write_line(solution, text),
            (_, Some(count)) => {
                text.push_str(if outcome.status == Status::Complete { "" } else { "at least " });
                match u64::try_from(count) {
                    Ok(count) => text.push_str(itoa::Buffer::new().format(count)),
                    Err(_) => text.push_str(&count.to_string()),
                }
            }
            (None, None) => {
                text.push_str(&outcome.status.to_string());
                text.extend(outcome.reason.iter().flat_map(|reason| [": ", reason]));
            }
        }
        text.push('\n');
    }

    /// Prints the result of `solve` or `count`.
    pub(super) fn print_result(
        &self,
        view: &InstanceView,
        outcome: &DynOutcome,
        search_time: Duration,
    ) -> Result<ExitStatus> {
        output::write_with(|text| self.write_result(view, outcome, search_time, text))?;
        Ok(outcome.status.into())
    }
}
