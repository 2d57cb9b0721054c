//! The object-safe interface of an instance.

use std::any::Any;

use num_bigint::BigUint;
use serde_json::Value as Json;

use crate::formula::{Cnf, Export, Format, FormulaSize, Lit};
use crate::input::Input;
use crate::job::Trace;
use crate::portfolio::Incumbent;
use crate::problems::{Inspection, Listed};
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::figure::Figure;
use crate::report::trace::Story;
use crate::report::{Record, SolutionFormat};
use crate::search::certificate::{self, CertificateOutput};
use crate::search::{self, Listener, Purpose};
use crate::{ConstraintModel, Error, Limits, ObjectiveSpec, Outcome, Rules, Settings, Stop, Task, Value, Violation};

/// A solution of an erased type. Only a [`DynProblem`] of the type that produced it accepts it.
pub type AnySolution = dyn Any + Send + Sync;

/// The result of a search on a [`DynProblem`].
pub type DynOutcome = Outcome<Box<AnySolution>>;

/// Receives listed solutions in order, a slice at a time.
pub type DynListener<'a> = &'a mut (dyn FnMut(&dyn SolutionSlice) -> Result<(), Stop> + Send);

/// An instance of any [`Listed`] problem, or a [`ConstraintModel`].
///
/// # Panics
/// A method that takes a solution panics if it is a solution of another problem type.
pub trait DynProblem: Send + Sync {
    /// [`Rules::objective_spec`].
    fn objective_spec(&self) -> Option<ObjectiveSpec>;

    /// Whether the instance has an objective without a bound.
    fn is_optimizing(&self) -> bool {
        self.objective_spec().is_some_and(|spec| spec.bound.is_none())
    }

    /// [`Listed::inspect`].
    fn inspect(&self) -> Inspection;

    /// A search whose progress other threads can observe.
    fn new_search(&self) -> Box<dyn DynSearch + '_>;

    /// [`search::explain`].
    fn explain(&self, threads: usize, limits: &Limits, on_core: search::CoreListener) -> Result<(), Stop>;

    /// [`Problem::format_group_name`](crate::Problem::format_group_name).
    fn format_group_name(&self, group: usize) -> String;

    /// [`Problem::restrict_to_groups`](crate::Problem::restrict_to_groups).
    fn restrict_to_groups(&self, groups: &[usize]) -> Option<Box<dyn DynProblem>>;

    /// [`certificate::certify_optimum`].
    fn certify_optimum(
        &self,
        optimum: Value,
        settings: &Settings,
        limits: &Limits,
        output: CertificateOutput,
    ) -> Result<bool, Stop>;

    /// [`search::select_encoding`].
    fn select_encoding(&self, settings: &Settings, purpose: Purpose) -> Result<&'static str, Stop>;

    /// [`search::check_encoding_options`].
    fn check_encoding_options(
        &self,
        task: Option<Task>,
        format: Format,
        settings: &Settings,
        limits: &Limits,
    ) -> Result<(), Stop>;

    /// [`search::with_export`].
    fn with_export(
        &self,
        format: Format,
        settings: &Settings,
        subject: Option<&str>,
        action: &mut dyn FnMut(&dyn DynExport) -> Result<(), Stop>,
    ) -> Result<(), Stop>;

    /// [`search::decode::decode_model`].
    fn decode_model(&self, solver_output: &Input, settings: &Settings) -> Result<DynOutcome, Stop>;

    /// [`Rules::verify_and_evaluate`].
    fn verify_and_evaluate(&self, solution: &AnySolution) -> Result<Option<Value>, Violation>;

    /// The objective value of a verified solution, if there is an objective.
    fn evaluate_objective(&self, solution: &AnySolution) -> Option<Value>;

    /// [`SolutionFormat::parse_json`].
    fn parse_json(&self, json: &Json) -> Result<Box<AnySolution>, String>;

    /// [`SolutionFormat::parse_text`].
    fn parse_text(&self, text: &str) -> Result<Box<AnySolution>, String>;

    /// [`SolutionFormat::is_single_line`].
    fn is_single_line(&self) -> bool;

    /// [`SolutionFormat::write_line`].
    fn write_line(&self, solution: &AnySolution, text: &mut String);

    /// [`SolutionFormat::write_text`].
    fn write_text(&self, solution: &AnySolution, text: &mut String);

    /// Sets the JSON solution and the problem's own fields in `record`.
    fn fill_record(&self, solution: &AnySolution, record: &mut Record);

    /// Whether a list shows the transitions between solutions instead of the solutions.
    fn has_transitions(&self) -> bool;

    /// The transition from `previous`, or from the initial state, to `next`, if the list shows transitions.
    fn format_transition(&self, previous: Option<&AnySolution>, next: &AnySolution) -> Option<String>;

    /// [`SolutionFormat::draw_solution`].
    fn draw_solution(&self, solution: &AnySolution) -> Option<Figure>;

    /// [`Story::new`].
    fn build_story(&self, trace: &Trace, title: &str, summary: &str) -> Story;

    /// [`Story::render_page`].
    fn render_trace_page(&self, stories: &[Story]) -> String;

    /// [`SolutionFormat::diagnose`].
    fn diagnose(&self, source: &SolutionSource, solution: Option<&AnySolution>, diagnosis: &mut Diagnosis);
}

/// One search of a [`DynProblem`], with its incumbent.
pub trait DynSearch: Sync {
    /// [`search::run_task`]. Call it once.
    fn run(
        &self,
        task: Task,
        settings: &Settings,
        limits: &Limits,
        listener: Option<DynListener>,
    ) -> Result<DynOutcome, Error>;

    /// The outcome if the search stopped now.
    fn take_snapshot(&self) -> DynOutcome;

    /// The best objective value, the proven bound and the count so far.
    fn get_progress(&self) -> (Option<Value>, Option<Value>, Option<BigUint>);
}

/// Consecutive solutions of a list.
pub trait SolutionSlice {
    /// Appends one line for each solution. The loop is monomorphic, so that long lists pay for no dispatch.
    fn write_lines(&self, text: &mut String);

    /// A copy of each solution.
    fn to_vec(&self) -> Vec<Box<AnySolution>>;
}

/// A formula that is ready to be measured, written or split.
pub trait DynExport {
    /// [`Export::measure_size`].
    fn measure_size(&self, limits: &Limits) -> Result<FormulaSize, Stop>;

    /// [`Export::write`].
    fn write(
        &self,
        size: FormulaSize,
        limits: &Limits,
        output: &mut dyn FnMut(&[u8]) -> Result<(), Stop>,
    ) -> Result<(), Stop>;

    /// The formula, in memory.
    fn to_cnf(&self) -> Result<Cnf, Stop>;

    /// [`search::split`].
    fn split(&self, cube_count: usize, limits: &Limits) -> Result<Vec<Vec<Lit>>, Stop>;
}

/// `outcome` with its solution replaced by the result of `convert`.
#[inline]
pub(super) fn map_solution<S, T>(outcome: Outcome<S>, convert: impl FnOnce(Option<S>) -> Option<T>) -> Outcome<T> {
    let Outcome { status, solution, objective, bound, count, reason, stop_cause, engine, encoding, stats, .. } =
        outcome;
    let (solution, encoding_time) = (convert(solution), outcome.encoding_time);
    let weighted_count = outcome.weighted_count;
    Outcome {
        status,
        solution,
        objective,
        bound,
        count,
        weighted_count,
        reason,
        stop_cause,
        engine,
        encoding,
        stats,
        encoding_time,
    }
}

fn erase_solution<S: Any + Send + Sync>(solution: S) -> Box<AnySolution> {
    Box::new(solution)
}

fn erase_outcome<S: Any + Send + Sync>(outcome: Outcome<S>) -> DynOutcome {
    map_solution(outcome, |solution| solution.map(erase_solution))
}

fn downcast_solution<S: Any>(solution: &AnySolution) -> &S {
    solution.downcast_ref().expect("the solution belongs to this problem type")
}

/// A problem with every interface that [`DynProblem`] forwards to.
pub trait Erasable: crate::Problem + SolutionFormat + 'static {
    /// [`Listed::inspect`].
    fn inspect_instance(&self) -> Inspection;
}

impl<P: Listed> Erasable for P {
    fn inspect_instance(&self) -> Inspection {
        Listed::inspect(self)
    }
}

impl Erasable for ConstraintModel {
    fn inspect_instance(&self) -> Inspection {
        Inspection::default()
            .with_field("variables", self.variable_count())
            .with_field("constraints", self.constraint_count())
    }
}

impl<P: Erasable> DynProblem for P {
    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        Rules::objective_spec(self)
    }

    fn inspect(&self) -> Inspection {
        self.inspect_instance()
    }

    fn new_search(&self) -> Box<dyn DynSearch + '_> {
        Box::new(TypedSearch { problem: self, incumbent: Incumbent::default() })
    }

    fn explain(&self, threads: usize, limits: &Limits, on_core: search::CoreListener) -> Result<(), Stop> {
        search::explain(self, threads, limits, on_core)
    }

    fn format_group_name(&self, group: usize) -> String {
        crate::Problem::format_group_name(self, group)
    }

    fn restrict_to_groups(&self, groups: &[usize]) -> Option<Box<dyn DynProblem>> {
        Some(Box::new(crate::Problem::restrict_to_groups(self, groups)?))
    }

    fn certify_optimum(
        &self,
        optimum: Value,
        settings: &Settings,
        limits: &Limits,
        output: CertificateOutput,
    ) -> Result<bool, Stop> {
        certificate::certify_optimum(self, optimum, settings, limits, output)
    }

    fn select_encoding(&self, settings: &Settings, purpose: Purpose) -> Result<&'static str, Stop> {
        search::select_encoding(self, settings, purpose)
    }

    fn check_encoding_options(
        &self,
        task: Option<Task>,
        format: Format,
        settings: &Settings,
        limits: &Limits,
    ) -> Result<(), Stop> {
        search::check_encoding_options(self, task, format, settings, limits)
    }

    fn with_export(
        &self,
        format: Format,
        settings: &Settings,
        subject: Option<&str>,
        action: &mut dyn FnMut(&dyn DynExport) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        search::with_export(self, format, settings, subject, |export| action(export))
    }

    fn decode_model(&self, solver_output: &Input, settings: &Settings) -> Result<DynOutcome, Stop> {
        search::decode::decode_model(self, solver_output, settings).map(erase_outcome)
    }

    fn verify_and_evaluate(&self, solution: &AnySolution) -> Result<Option<Value>, Violation> {
        Rules::verify_and_evaluate(self, downcast_solution(solution))
    }

    fn evaluate_objective(&self, solution: &AnySolution) -> Option<Value> {
        Rules::objective_spec(self).map(|_| Rules::evaluate_objective(self, downcast_solution(solution)))
    }

    fn parse_json(&self, json: &Json) -> Result<Box<AnySolution>, String> {
        SolutionFormat::parse_json(self, json).map(erase_solution)
    }

    fn parse_text(&self, text: &str) -> Result<Box<AnySolution>, String> {
        SolutionFormat::parse_text(self, text).map(erase_solution)
    }

    fn is_single_line(&self) -> bool {
        SolutionFormat::is_single_line(self)
    }

    fn write_line(&self, solution: &AnySolution, text: &mut String) {
        SolutionFormat::write_line(self, downcast_solution(solution), text);
    }

    fn write_text(&self, solution: &AnySolution, text: &mut String) {
        SolutionFormat::write_text(self, downcast_solution(solution), text);
    }

    fn fill_record(&self, solution: &AnySolution, record: &mut Record) {
        record.set_solution(self, downcast_solution(solution));
    }

    fn has_transitions(&self) -> bool {
        self.transition_formatter().is_some()
    }

    fn format_transition(&self, previous: Option<&AnySolution>, next: &AnySolution) -> Option<String> {
        Some(self.transition_formatter()?(previous.map(downcast_solution), downcast_solution(next)))
    }

    fn draw_solution(&self, solution: &AnySolution) -> Option<Figure> {
        SolutionFormat::draw_solution(self, downcast_solution(solution))
    }

    fn build_story(&self, trace: &Trace, title: &str, summary: &str) -> Story {
        Story::new(self, &trace.steps(), title, summary)
    }

    fn render_trace_page(&self, stories: &[Story]) -> String {
        Story::render_page(stories, self)
    }

    fn diagnose(&self, source: &SolutionSource, solution: Option<&AnySolution>, diagnosis: &mut Diagnosis) {
        SolutionFormat::diagnose(self, source, solution.map(downcast_solution), diagnosis);
    }
}

struct TypedSearch<'a, P: Erasable> {
    problem: &'a P,
    incumbent: Incumbent<P::Solution>,
}

impl<P: Erasable> DynSearch for TypedSearch<'_, P> {
    fn run(
        &self,
        task: Task,
        settings: &Settings,
        limits: &Limits,
        listener: Option<DynListener>,
    ) -> Result<DynOutcome, Error> {
        let problem = self.problem;
        let mut listener =
            listener.map(|listener| move |solutions: &[P::Solution]| listener(&TypedSlice { problem, solutions }));
        let listener = listener.as_mut().map(|listener| listener as Listener<P::Solution>);
        search::run_task(problem, task, settings, limits, &self.incumbent, listener).map(erase_outcome)
    }

    fn take_snapshot(&self) -> DynOutcome {
        let outcome = self.incumbent.take_snapshot();
        // A bound that was proved for a restricted search space does not hold for the problem.
        let bound = outcome.bound.filter(|_| self.problem.describe_restriction(outcome.objective).is_none());
        erase_outcome(Outcome { bound, ..outcome })
    }

    fn get_progress(&self) -> (Option<Value>, Option<Value>, Option<BigUint>) {
        self.incumbent.progress()
    }
}

struct TypedSlice<'a, P: Erasable> {
    problem: &'a P,
    solutions: &'a [P::Solution],
}

impl<P: Erasable> SolutionSlice for TypedSlice<'_, P> {
    fn write_lines(&self, text: &mut String) {
        for solution in self.solutions {
            SolutionFormat::write_line(self.problem, solution, text);
            text.push('\n');
        }
    }

    fn to_vec(&self) -> Vec<Box<AnySolution>> {
        self.solutions.iter().cloned().map(erase_solution).collect()
    }
}

impl<S: Clone + Send + Sync + 'static> DynExport for Export<'_, S> {
    fn measure_size(&self, limits: &Limits) -> Result<FormulaSize, Stop> {
        Export::measure_size(self, &mut || limits.check())
    }

    fn write(
        &self,
        size: FormulaSize,
        limits: &Limits,
        output: &mut dyn FnMut(&[u8]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        Export::write(self, size, &mut |block| limits.check().and_then(|()| output(block)))
    }

    fn to_cnf(&self) -> Result<Cnf, Stop> {
        let mut cnf = Cnf::new(0);
        self.encode(&mut cnf).map(|_| cnf)
    }

    fn split(&self, cube_count: usize, limits: &Limits) -> Result<Vec<Vec<Lit>>, Stop> {
        search::split(self, cube_count, limits)
    }
}
