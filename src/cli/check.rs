//! The verb `check`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::exit::ExitStatus;
use super::options::LimitArgs;
use super::output_file::OutputFile;
use super::runner::InstanceView;
use super::target::{Selection, Target};
use super::verb::{CommandHelp, Verb};
use super::{output, watchdog};
use crate::input::Input;
use crate::problems::registry::{
    CheckedSolution, DynInstance, DynOutcome, DynProblem, StoredSolution, split_stored_solutions,
};
use crate::report::diagnosis::{Diagnosis, LocatedMessage, MAX_MESSAGES};
use crate::search::decode::EXTERNAL_ENGINE_NAME;
use crate::{Limits, Outcome, Settings, Status, Stop, Task, Value};

#[derive(Args)]
pub(super) struct Check {
    /// The JSON or text that `solve` prints (required)
    #[arg(long, value_name = "FILE")]
    solution: Option<String>,
    /// Also solve the instance, and fail unless the solution is optimal
    #[arg(long)]
    optimal: bool,
    /// Draw the solution as SVG, with its violations marked
    #[arg(long, value_name = "FILE.svg")]
    picture: Option<PathBuf>,
    /// Print one JSON object for each solution
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

/// The comparison of a valid solution with the result of a search.
struct Optimality {
    /// `None` if the search stopped before it decided this.
    is_optimal: Option<bool>,
    /// The best objective value that the search found.
    best: Option<Value>,
    /// That value, if it is proved optimal.
    optimum: Option<Value>,
}

impl Optimality {
    fn new(problem: &dyn DynProblem, objective: Value, search: &DynOutcome) -> Self {
        let sign = problem.objective_spec().map_or(1, |spec| spec.sense.sign());
        let optimum = search.objective.filter(|_| search.status == Status::Optimal);
        let is_optimal = match search.objective {
            Some(best) if sign * best < sign * objective => Some(false),
            _ => [optimum, search.bound].contains(&Some(objective)).then_some(true),
        };
        Self { is_optimal, best: search.objective, optimum }
    }
}

type CheckResult = Result<CheckedSolution, Box<Diagnosis>>;

impl CommandHelp for Check {
    const NAME: &str = "check";
    const ABOUT: &str = "Verify a stored solution, and list the constraints that it violates";
    const EXAMPLES: &[&str] = &["solve gold usa | reductio check gold usa --solution -"];
}

impl Verb for Check {
    const EXAMPLE_OPTIONS: &str = " --solution answer.json";

    fn run(self, target: &Target) -> Result<ExitStatus> {
        let path = self.solution.as_ref().ok_or_else(|| Stop::usage("check needs a solution; add --solution FILE"))?;
        let limits = self.limits.start_limits()?;
        let solution_file = Input::new(path).with_limits(limits.clone());
        let inputs: Vec<PathBuf> = target.inputs.iter().chain([path]).map(PathBuf::from).collect();
        let picture = OutputFile::create_for_option(self.picture.as_deref(), "--picture", &["svg"], &inputs)?;
        Ok(watchdog::supervise_phase(&limits, "checking", || self.check_solutions(target, &solution_file, picture))?)
    }
}

impl Check {
    fn check_solutions(
        &self,
        target: &Target,
        solution_file: &Input,
        mut picture: Option<OutputFile>,
    ) -> Result<ExitStatus, Stop> {
        let (start, input) = (Instant::now(), target.new_input(&solution_file.limits));
        let selection = target.select_instances(&input, || ())?;
        let text = solution_file.open()?.read_to_end()?;
        let mut status = ExitStatus::Success;
        // The solutions of one instance share one search.
        let mut last_search: Option<(Option<usize>, DynOutcome)> = None;
        let mut check_solution = |instance: &DynInstance, number: Option<usize>, stored: &StoredSolution| {
            let problem = &*instance.problem;
            if self.optimal && !problem.is_optimizing() {
                return Err(Stop::usage("--optimal needs an instance with an objective and without a bound"));
            }
            let (mut result, mut optimality) = (stored.check(problem, picture.is_some()), None);
            if let (true, Ok(CheckedSolution { objective: Some(objective), .. })) = (self.optimal, &result) {
                let search = match last_search.take().filter(|search| search.0 == number) {
                    Some(search) => search,
                    None => (number, solve_instance(problem, &solution_file.limits)?),
                };
                optimality = Some(Optimality::new(problem, *objective, &last_search.insert(search).1));
            }
            if let Some(file) = picture.take() {
                write_picture(problem, &mut result, file)?;
            }
            status = status.max(match (&result, optimality.as_ref().map(|optimality| optimality.is_optimal)) {
                (Err(_), _) | (_, Some(Some(false))) => ExitStatus::Failure,
                (_, Some(None)) => ExitStatus::Unknown,
                _ => ExitStatus::Success,
            });
            if self.json {
                return print_record(target, &InstanceView::new(instance, number, start.elapsed()), result, optimality);
            }
            match result {
                Ok(checked) => output::print(&format_valid_result(problem, checked.objective, optimality)),
                Err(diagnosis) => print_diagnosis(&diagnosis, solution_file.name(), stored.line, number),
            }
        };
        let report_ambiguous_picture = || Stop::usage("--picture needs exactly one instance and one solution");
        if let Selection::Single(instance) = &selection {
            // One instance may have several solutions, as `list --json` prints them.
            let solutions = split_stored_solutions(&text, false);
            if self.picture.is_some() && solutions.len() > 1 {
                return Err(report_ambiguous_picture());
            }
            solutions.iter().try_for_each(|stored| check_solution(instance, None, stored))?;
            return Ok(status);
        } else if self.picture.is_some() {
            return Err(report_ambiguous_picture());
        }
        let mut solutions = None;
        Target::visit_instances(selection, &input, |instance, number| {
            let split_text = || split_stored_solutions(&text, instance.problem.is_single_line()).into_iter();
            let report_missing =
                || solution_file.error(format!("there is no solution for instance {}", number.unwrap_or(1)));
            check_solution(
                instance,
                number,
                &solutions.get_or_insert_with(split_text).next().ok_or_else(report_missing)?,
            )
        })?;
        match solutions.into_iter().flatten().next() {
            Some(_) => Err(solution_file.error("there are more solutions than instances")),
            None => Ok(status),
        }
    }
}

fn solve_instance(problem: &dyn DynProblem, limits: &Limits) -> Result<DynOutcome, Stop> {
    let settings = Settings { threads: Settings::available_threads(), ..Settings::default() };
    Ok(problem.new_search().run(Task::Solve, &settings, limits, None)?)
}

fn write_picture(problem: &dyn DynProblem, result: &mut CheckResult, mut file: OutputFile) -> Result<(), Stop> {
    let figure = match result {
        Ok(checked) => problem.draw_solution(&*checked.solution),
        Err(diagnosis) => diagnosis.figure.take(),
    };
    let Some(figure) = figure else {
        output::print_diagnostic(&format!("warning: this solution has no picture, so {} is not written", file.name()));
        return Ok(());
    };
    file.write_and_commit(figure.to_svg())
}

fn format_valid_result(problem: &dyn DynProblem, objective: Option<Value>, optimality: Option<Optimality>) -> String {
    let Some((spec, value)) = problem.objective_spec().zip(objective) else { return "valid\n".to_owned() };
    let verdict = match optimality {
        None => String::new(),
        Some(Optimality { is_optimal: Some(true), .. }) => "; optimal".to_owned(),
        Some(Optimality { optimum: Some(optimum), .. }) => {
            format!("; not optimal: the optimum is {}", spec.to_decimal(optimum))
        }
        Some(Optimality { is_optimal: Some(false), best: Some(best), .. }) => {
            format!("; not optimal: a solution with {} exists", spec.to_decimal(best))
        }
        Some(_) => "; optimality unknown: the search was stopped".to_owned(),
    };
    format!("valid: {} = {}{verdict}\n", spec.measure, spec.to_decimal(value))
}

/// Prints each message to standard error as `FILE:LINE: KIND: MESSAGE`, and the verdict to standard output.
fn print_diagnosis(
    diagnosis: &Diagnosis,
    file_name: &str,
    first_line: usize,
    instance: Option<usize>,
) -> Result<(), Stop> {
    let (verdict, kind, messages) = match diagnosis.parse_errors.is_empty() {
        true => ("invalid", "violation", &diagnosis.violations),
        false => ("not checked", "parse error", &diagnosis.parse_errors),
    };
    let qualifier = instance.map(|number| format!(" in instance {number}")).unwrap_or_default();
    for LocatedMessage { line, message } in messages {
        let line = line.or((first_line > 1).then_some(first_line)).map(|line| format!(":{line}")).unwrap_or_default();
        output::print_diagnostic(&format!("{file_name}{line}: {kind}{qualifier}: {message}"));
    }
    let count = messages.len();
    let (prefix, plural) = (if count == MAX_MESSAGES { "at least " } else { "" }, if count == 1 { "" } else { "s" });
    output::print(&format!("{verdict}: {prefix}{count} {kind}{plural}\n"))
}

fn print_record(
    target: &Target,
    view: &InstanceView,
    result: CheckResult,
    optimality: Option<Optimality>,
) -> Result<(), Stop> {
    let mut outcome = Outcome::new(if result.is_ok() { Status::Sat } else { Status::Unknown }, EXTERNAL_ENGINE_NAME);
    let mut fields = vec![("valid", json!(result.is_ok()))];
    match result {
        Ok(checked) => (outcome.solution, outcome.objective) = (Some(checked.solution), checked.objective),
        Err(diagnosis) => {
            outcome.reason =
                diagnosis.parse_errors.iter().chain(&diagnosis.violations).next().map(|first| first.message.clone());
            fields
                .extend([("parse_errors", json!(diagnosis.parse_errors)), ("violations", json!(diagnosis.violations))]);
        }
    }
    if let Some((Optimality { is_optimal, optimum, .. }, spec)) = optimality.zip(view.problem.objective_spec()) {
        let optimum = optimum.and_then(|value| spec.to_decimal(value).to_string().parse::<serde_json::Number>().ok());
        fields.extend([("optimal", json!(is_optimal)), ("optimum", json!(optimum))]);
    }
    let mut record = view.build_record(target, &Settings::default(), &outcome, Duration::ZERO);
    if let Some(solution) = outcome.solution.as_deref() {
        view.problem.fill_record(solution, &mut record);
    }
    record.fields.extend(fields.into_iter().map(|(name, value)| (name.to_owned(), value)));
    output::write_with(|text| record.push_json(text))
}
