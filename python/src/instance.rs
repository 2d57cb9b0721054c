//! An instance of any problem, and the verbs on it. Records cross to Python as JSON text.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use reductio::formula::Format;
use reductio::input::{Input, InputSummary};
use reductio::job::Trace;
use reductio::model::Assignment;
use reductio::problems::registry::{
    AnySolution, DynOutcome, DynProblem, InstanceReader, SolutionSlice, find_problem_type,
};
use reductio::report::Record;
use reductio::{ConstraintModel, Error, Limits, Outcome, Settings, Status, Stop, Task, Value};

use crate::background::{Results, run_interruptibly};
use crate::errors::to_exception;
use crate::expression::Int;
use crate::settings::{OptionList, build_settings, find_by_name};

/// An immutable instance.
#[pyclass(module = "reductio._native", frozen, from_py_object)]
#[derive(Clone)]
pub struct Instance {
    pub problem: Arc<dyn DynProblem>,
    /// `problem` again, if it is a model.
    model: Option<Arc<ConstraintModel>>,
    #[pyo3(get)]
    pub problem_name: &'static str,
    #[pyo3(get)]
    pub name: String,
    #[pyo3(get)]
    warnings: Vec<String>,
    title: Option<String>,
    summary: Option<InputSummary>,
    read_time: Duration,
}

/// The reader of the built-in problem `problem_name`, with its `options` set.
pub fn create_reader(problem_name: &str, options: &OptionList) -> Result<Box<dyn InstanceReader>, Error> {
    let mut reader = find_problem_type(problem_name)?.new_reader();
    options.iter().try_for_each(|(name, text)| reader.set_option(name, text)).map(|()| reader)
}

/// Reads instance `number`, or the only one, from `content`, or else from the file or built-in input `name`.
#[pyfunction]
pub fn read_instance(
    py: Python,
    problem_name: String,
    name: String,
    content: Option<String>,
    options: OptionList,
    number: Option<usize>,
) -> PyResult<Instance> {
    let settings = build_settings(&Vec::new())?;
    run_interruptibly(py, settings.cancellation.clone(), move || {
        let input = content.map_or_else(|| Input::new(&name), |content| Input::with_content(&name, content));
        Instance::read(&problem_name, &input.with_limits(settings.start_limits()), &options, number)
    })
}

impl Instance {
    pub fn read(problem_name: &str, input: &Input, options: &OptionList, number: Option<usize>) -> Result<Self, Stop> {
        let start = Instant::now();
        let mut stream = create_reader(problem_name, options)?.read(input)?;
        let mut instances = std::iter::from_fn(|| stream.read_next().transpose());
        let selected = instances
            .by_ref()
            .take(number.unwrap_or(1))
            .try_fold((0, None), |(count, _), instance| instance.map(|instance| (count + 1, Some(instance))))?;
        let (count, Some(instance)) = selected else { return Err(input.error("instances are numbered from 1")) };
        if number.is_some_and(|number| number > count) {
            return Err(input.error(format!("the input has only {count} instances")));
        } else if number.is_none() && instances.next().transpose()?.is_some() {
            return Err(Stop::usage(format!("{} has several instances", input.name())).with_hint("instance", "N"));
        }
        Ok(Self {
            problem: instance.problem.into(),
            model: None,
            problem_name: find_problem_type(problem_name)?.name,
            name: number.map_or_else(|| input.name().to_owned(), |number| format!("{}#{number}", input.name())),
            warnings: input.warnings(),
            title: instance.title,
            summary: instance.summary,
            read_time: start.elapsed(),
        })
    }

    pub fn from_model(model: ConstraintModel) -> Self {
        let model = Arc::new(model);
        let (problem, problem_name, name) = (model.clone(), "model", "model".to_owned());
        let (warnings, title, summary, read_time) = Default::default();
        Self { problem, model: Some(model), problem_name, name, warnings, title, summary, read_time }
    }

    /// Runs `task`, and returns its record, without the solution, and the solution.
    pub fn run_search(
        &self,
        task: Task,
        settings: &Settings,
        limits: &Limits,
    ) -> Result<(Record, Option<Box<AnySolution>>), Stop> {
        let start = Instant::now();
        self.problem.check_encoding_options(Some(task), Format::Cnf, settings, limits)?;
        let outcome = self.problem.new_search().run(task, settings, limits, None)?;
        Ok((self.build_record(&outcome, settings, start), outcome.solution))
    }

    fn build_record(&self, outcome: &DynOutcome, settings: &Settings, start: Instant) -> Record {
        let (spec, times) = (self.problem.objective_spec(), [self.read_time, start.elapsed()]);
        let record = Record::new(self.problem_name, self.name.clone(), spec, outcome, settings, times);
        Record { title: self.title.clone(), input: self.summary.clone(), ..record }
    }
}

#[pymethods]
impl Instance {
    /// Solves, or counts up to `limit`.
    fn search(&self, py: Python, is_count: bool, limit: Option<u64>, options: OptionList) -> PyResult<Solution> {
        let (instance, settings) = (self.clone(), build_settings(&options)?);
        let task = if is_count { Task::Count { limit } } else { Task::Solve };
        run_interruptibly(py, settings.cancellation.clone(), move || {
            let (record, solution) = instance.run_search(task, &settings, &settings.start_limits())?;
            Ok(Solution { instance: Arc::new(instance), record, solution })
        })
    }

    /// Starts a list, which advances as the iterator is read.
    fn list(&self, limit: Option<u64>, options: OptionList) -> PyResult<SolutionIterator> {
        let (instance, settings) = (Arc::new(self.clone()), build_settings(&options)?);
        let batches = Results::spawn(settings.cancellation.clone().unwrap_or_default(), move |sender| {
            let (start, search) = (Instant::now(), instance.problem.new_search());
            let mut send_batch = |solutions: &dyn SolutionSlice| {
                let Outcome { engine, encoding, .. } = search.take_snapshot();
                let batch = solutions.to_vec().into_iter().map(|solution| {
                    let objective = instance.problem.evaluate_objective(&*solution);
                    let outcome = Outcome { objective, encoding, ..Outcome::new(Status::Sat, engine) };
                    let record = instance.build_record(&outcome, &settings, start);
                    Solution { instance: instance.clone(), record, solution: Some(solution) }
                });
                sender.send(Ok(Some(batch.collect()))).map_err(|_| Stop::Interrupted)
            };
            let outcome = search.run(Task::List { limit }, &settings, &settings.start_limits(), Some(&mut send_batch));
            // An incomplete list must not end like a complete one.
            _ = sender.send(match outcome {
                Ok(outcome) if outcome.status == Status::Unknown => Err(Stop::Timeout),
                outcome => outcome.map(|_| None).map_err(Stop::from),
            });
        })?;
        Ok(SolutionIterator { batches: Some(batches), current_batch: Vec::new().into_iter() })
    }

    /// The formula in `format`.
    fn export(&self, py: Python, format: &str, options: OptionList) -> PyResult<String> {
        let format = find_by_name(&[Format::Cnf, Format::Wcnf, Format::Opb], Format::name, format);
        let (format, settings) =
            (format.map_err(|cause| to_exception(Error::usage(cause)))?, build_settings(&options)?);
        let (problem, subject) = (self.problem.clone(), format!("reductio {} {}", self.problem_name, self.name));
        run_interruptibly(py, settings.cancellation.clone(), move || {
            let (limits, mut text) = (settings.start_limits(), Vec::new());
            problem.check_encoding_options(None, format, &settings, &limits)?;
            problem.with_export(format, &settings, Some(&subject), &mut |export| {
                export.write(export.measure_size(&limits)?, &limits, &mut |block| {
                    text.extend_from_slice(block);
                    limits.check_memory(2 * text.len() as u64, "the formula's text")
                })
            })?;
            Ok(String::from_utf8(text).expect("an export is UTF-8"))
        })
    }

    /// The names of the groups in a minimal unsatisfiable subset, or `None` if there is a solution.
    fn explain(&self, py: Python, options: OptionList) -> PyResult<Option<Vec<String>>> {
        let (instance, settings) = (self.clone(), build_settings(&options)?);
        run_interruptibly(py, settings.cancellation.clone(), move || {
            let limits = settings.start_limits();
            match instance.run_search(Task::Solve, &settings, &limits)? {
                (_, Some(_)) => return Ok(None),
                (record, None) if record.status != Status::Unsat => return Err(Stop::Timeout),
                _ => {}
            }
            let no_groups = || Stop::usage(format!("{} has no constraints that can be removed", instance.problem_name));
            let core = Cell::new(None);
            instance.problem.explain(settings.threads, &limits, &|groups| core.set(Some(groups.to_vec())))?;
            let groups = core.into_inner().ok_or_else(no_groups)?;
            Ok(Some(groups.into_iter().map(|group| instance.problem.format_group_name(group)).collect()))
        })
    }

    /// The trace of a search, as text, JSON lines and an HTML page.
    fn trace(&self, py: Python, max_steps: usize, options: OptionList) -> PyResult<[String; 3]> {
        let trace = Arc::new(Trace::new(max_steps, false));
        let (instance, settings) = (self.clone(), Settings { trace: Some(trace.clone()), ..build_settings(&options)? });
        run_interruptibly(py, settings.cancellation.clone(), move || {
            let (record, _) = instance.run_search(Task::Solve, &settings, &settings.start_limits())?;
            let is_truncated = record.status == Status::Unknown && trace.is_full();
            let summary =
                if is_truncated { format!("The trace is cut at {max_steps} steps.") } else { record.format_summary() };
            let title = format!("{} {}, by {}", instance.problem_name, instance.name, settings.engine);
            let story = instance.problem.build_story(&trace, &title, &summary);
            Ok([story.to_text(), story.to_json_lines(), instance.problem.render_trace_page(&[story])])
        })
    }
}

/// A record with its solution, if it has one.
#[pyclass(module = "reductio._native", frozen)]
pub struct Solution {
    instance: Arc<Instance>,
    record: Record,
    solution: Option<Box<AnySolution>>,
}

#[pymethods]
impl Solution {
    fn to_json(&self) -> String {
        let (mut record, mut text) = (self.record.clone(), String::new());
        self.solution.as_deref().inspect(|&solution| self.instance.problem.fill_record(solution, &mut record));
        record.push_json(&mut text);
        text
    }

    fn to_text(&self) -> String {
        let mut text = String::new();
        if let Some(solution) = self.solution.as_deref() {
            self.instance.problem.write_text(solution, &mut text);
            text.push_str("\n\n");
        }
        self.record.push_text(&mut text);
        text
    }

    fn to_svg(&self) -> Option<String> {
        Some(self.instance.problem.draw_solution(self.solution.as_deref()?)?.to_svg())
    }

    /// The value of `expression`, or `None` if it is undefined.
    fn evaluate(&self, expression: Int) -> PyResult<Option<Value>> {
        let model = self.instance.model.as_ref().ok_or_else(|| PyTypeError::new_err("only a model has variables"))?;
        let no_solution = || Error::usage(format!("a result of status {} has no solution", self.record.status));
        let assignment = self.solution.as_deref().and_then(|solution| solution.downcast_ref::<Assignment>());
        assignment
            .ok_or_else(no_solution)
            .and_then(|assignment| model.evaluate(expression, assignment))
            .map_err(to_exception)
    }
}

/// A batch of listed solutions, or `None` after the last.
type Batch = Result<Option<Vec<Solution>>, Stop>;

#[pyclass(module = "reductio._native")]
pub struct SolutionIterator {
    /// `None` once the list has ended.
    batches: Option<Results<Batch>>,
    current_batch: std::vec::IntoIter<Solution>,
}

#[pymethods]
impl SolutionIterator {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<Solution>> {
        while self.current_batch.len() == 0 {
            // After an error the receiver stays dropped, which cancels the search.
            let Some(batches) = self.batches.take() else { break };
            let Some(batch) = batches.receive(py)?.map_err(to_exception)? else { break };
            (self.batches, self.current_batch) = (Some(batches), batch.into_iter());
        }
        Ok(self.current_batch.next())
    }
}
