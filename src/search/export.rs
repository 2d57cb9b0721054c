//! Prepares a problem's formula for a file.

use std::io::Write;

use reductio_encodings::encode_with_bound;

use super::{Problem, Purpose, build_exportable_reduction, select_encoding};
use crate::formula::{ClauseSink, Cnf, Encoder, Export, Format, FormulaSize, Lit, OptionUsage, Style};
use crate::limits::{LimitPoller, Limits};
use crate::sat::{self, Interface, SatEngine, lookahead};
use crate::{Engine, Error, ObjectiveSpec, Settings, Stop, Task, Value};

/// Writes the problem's formula, with variable names, and returns its size. It obeys the limits in `settings`.
///
/// ```
/// use reductio::{formula::Format, problems::queens::Queens};
///
/// let mut text = Vec::new();
/// reductio::export(&Queens::new(4), Format::Cnf, &Default::default(), &mut text)?;
/// assert!(String::from_utf8_lossy(&text).contains("p cnf 16 84"));
/// # Ok::<(), reductio::Stop>(())
/// ```
pub fn export<P: Problem>(
    problem: &P,
    format: Format,
    settings: &Settings,
    mut output: impl Write,
) -> Result<FormulaSize, Stop> {
    let limits = settings.start_limits();
    with_export(problem, format, settings, Some("reductio"), |export| {
        let size = export.measure_size(&mut || limits.check())?;
        export.write(size, &mut |block| {
            limits.check()?;
            Ok(output.write_all(block).map_err(|cause| Error::io("the formula", cause))?)
        })?;
        Ok(size)
    })
}

/// Calls `action` with the problem's formula, or fails if `format` cannot express the objective.
/// The first comment starts with `subject`; with `None`, there are no comments.
pub fn with_export<P: Problem, T>(
    problem: &P,
    format: Format,
    settings: &Settings,
    subject: Option<&str>,
    action: impl FnOnce(&Export<P::Solution>) -> Result<T, Stop>,
) -> Result<T, Stop> {
    let (encoding, reduction) = build_exportable_reduction(problem, settings)?;
    if let Some(spec) = problem.objective_spec().filter(|spec| spec.bound.is_none()) {
        let new_error = |cause: String| Stop::usage(cause).with_hint(spec.bound_option, "K");
        if reduction.linear_objective().is_none() {
            return Err(new_error(format!("the {encoding} encoding requires a bound on the objective")));
        } else if matches!(format, Format::Cnf | Format::Icnf) {
            return Err(new_error("CNF has no objective".to_owned()).with_hint("format", "wcnf or opb"));
        }
    }
    let title = subject.map(|subject| {
        let bound = problem.objective_spec().and_then(|spec| Some(format!(", bound {}", spec.to_decimal(spec.bound?))));
        format!("{subject}{}: {encoding} encoding", bound.unwrap_or_default())
    });
    action(&Export::new(problem, &*reduction, settings.style, format, title.as_deref()))
}

/// Up to `max_count` disjoint cubes that together cover every assignment of the exported formula.
pub fn split<S>(export: &Export<S>, max_count: usize, limits: &Limits) -> Result<Vec<Vec<Lit>>, Stop>
where
    S: Clone + Send + Sync + 'static,
{
    let size = export.measure_size(&mut || limits.check())?;
    sat::check_solver_memory(size, limits)?;
    let mut cnf = Cnf::new(size.variables);
    export.encode(&mut cnf)?;
    lookahead::generate_cubes(&cnf, &export.reduction.projection_variables(), max_count, limits)
}

/// Fails with a usage error if an encoding option in `settings` differs from its default but cannot affect the formula
/// for `task`. With `None` as the task, the formula is exported as `format`.
pub fn check_encoding_options<P: Problem>(
    problem: &P,
    task: Option<Task>,
    format: Format,
    settings: &Settings,
    limits: &Limits,
) -> Result<(), Stop> {
    let (style, default) = (settings.style, Style::default());
    let has_constraint_option = style.amo != default.amo || style.card != default.card;
    // A count or a list is documented to ignore symmetry breaking.
    let breaks_symmetry = style.break_symmetry && task.is_none_or(|task| task == Task::Solve);
    if task.is_some() && matches!(settings.engine, Engine::Backtrack | Engine::Native) {
        return match has_constraint_option || settings.encoding.is_some() {
            true => {
                Err(Stop::usage(format!("an encoding option cannot affect {}, which uses no formula", settings.engine)))
            }
            false => Ok(()),
        };
    } else if task.is_none() && format == Format::Opb && has_constraint_option {
        return Err(Stop::usage(
            "OPB keeps at-most-one and cardinality constraints, so their encodings have no effect",
        ));
    } else if !has_constraint_option && !breaks_symmetry {
        return Ok(());
    }
    let purpose =
        task.map_or(Purpose::Export, |task| if task == Task::Solve { Purpose::Solve } else { Purpose::Enumerate });
    let encoding = select_encoding(problem, settings, purpose)?;
    // Core-guided search builds its own totalizers; every other search encodes a bound on the objective.
    let encodes_bound = task.is_some_and(|task| task != Task::Solve)
        || (task.is_some() && matches!(SatEngine::from_engine(&settings.engine)?.interface, Interface::OneShot(_)));
    let spec =
        problem.objective_spec().map(|spec| ObjectiveSpec { bound: spec.bound.or(encodes_bound.then_some(0)), ..spec });
    let usage = measure_option_usage(problem, encoding, spec, style, limits)?;
    let ineffective = [
        (style.amo != default.amo && !usage.amo, "at-most-one constraint", "the at-most-one encoding"),
        (style.card != default.card && !usage.card, "cardinality constraint", "the cardinality encoding"),
        (breaks_symmetry && !usage.break_symmetry, "symmetry-breaking clause", "symmetry breaking"),
    ];
    match ineffective.into_iter().find(|&(is_ineffective, ..)| is_ineffective) {
        Some((_, missing, option)) => Err(Stop::usage(format!(
            "{option} has no effect: the {encoding} encoding of this instance has no {missing}"
        ))),
        None => Ok(()),
    }
}

fn measure_option_usage<P: Problem>(
    problem: &P,
    encoding: &str,
    spec: Option<ObjectiveSpec>,
    style: Style,
    limits: &Limits,
) -> Result<OptionUsage, Stop> {
    /// Discards the formula, and accepts linear constraints so that none is expanded.
    struct NullSink(LimitPoller);
    impl ClauseSink for NullSink {
        fn add_clause(&mut self, _: &[Lit]) -> Result<(), Stop> {
            self.0.tick()
        }

        fn add_linear(&mut self, _: &mut dyn Iterator<Item = (Lit, u64)>, _: Value) -> Result<bool, Stop> {
            self.0.tick().map(|()| true)
        }
    }
    let (reduction, mut sink) = (problem.reduction(encoding)?, NullSink(limits.new_poller()));
    let mut encoder = Encoder::new(&mut sink, reduction.variables().len(), style);
    encode_with_bound(&*reduction, spec, &mut encoder)?;
    Ok(encoder.option_usage())
}
