//! Pseudo-Boolean constraints and optimization (0-1 integer programming) in the OPB format.

use std::sync::Arc;

use itertools::Itertools;
use reductio_encodings::formats::{OpbFile, OpbParser, translate_opb};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::file_model::{FileModel, ModelSource, complete_assignment, locate_error, run_reading_step};
use super::model::Assignment;
use super::{Inspection, Instances, Listed, wrap_single_instance};
use crate::input::options::{OptionSpec, Options};
use crate::input::{Input, InputSummary, quote_excerpt};
use crate::report::SolutionFormat;
use crate::{Limits, Sense, Stop, Value};

/// The number of lines between two memory checks.
const MEMORY_CHECK_INTERVAL: u64 = 1 << 12;

/// The problem `opb`.
pub type PseudoBoolean = FileModel<OpbSource>;

/// The parsed file of a [`PseudoBoolean`] instance.
pub struct OpbSource {
    file: OpbFile,
    limits: Limits,
}

impl ModelSource for OpbSource {
    fn format_constraint(&self, index: usize) -> (u64, String) {
        let constraint = &self.file.constraints[index];
        (constraint.line, self.file.format_constraint(constraint))
    }
}

/// The options of `opb` and `flatzinc`, which turn an optimization problem into a decision problem.
#[derive(Clone, Debug, Default)]
pub struct BoundOptions {
    /// The maximum of an objective that is minimized.
    pub at_most: Option<Value>,
    /// The minimum of an objective that is maximized.
    pub at_least: Option<Value>,
}

impl Options for BoundOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        vec![
            OptionSpec::optional("at_most", "K", "When minimizing, accept any objective up to K", &mut self.at_most),
            OptionSpec::optional("at_least", "K", "When maximizing, accept any objective from K", &mut self.at_least),
        ]
    }
}

impl BoundOptions {
    /// The bound on an objective with the direction `sense`. Fails if an option does not apply to it.
    pub(super) fn select_bound(&self, sense: Option<Sense>) -> Result<Option<Value>, Stop> {
        match (sense, self.at_most, self.at_least) {
            (Some(Sense::Minimize), bound, None) | (Some(Sense::Maximize), None, bound) => Ok(bound),
            (None, None, None) => Ok(None),
            (None, ..) => Err(Stop::usage("the file has no objective to bound")),
            (Some(Sense::Minimize), ..) => Err(Stop::usage("the objective is minimized").with_hint("at_most", "K")),
            (Some(Sense::Maximize), ..) => Err(Stop::usage("the objective is maximized").with_hint("at_least", "K")),
        }
    }
}

impl Listed for PseudoBoolean {
    const NAME: &'static str = "opb";
    const ABOUT: &'static str = "Satisfy or optimize pseudo-Boolean constraints (0-1 integer programming)";
    const INPUT: [&'static str; 2] = ["FILE", "An OPB file, or -"];
    const EXAMPLE: &'static str = "knapsack.opb";
    type Options = BoundOptions;

    fn read(input: &Input, options: &BoundOptions) -> Result<Instances<Self>, Stop> {
        let (mut source, mut parser) = (input.open()?, OpbParser::default());
        let check_memory =
            |parser: &OpbParser| input.limits.check_memory(parser.estimate_memory(), "reading the constraints");
        while let Some(line) = source.next_line()? {
            parser.parse_line(line).map_err(|error| locate_error(input, error))?;
            if source.line_number().is_multiple_of(MEMORY_CHECK_INTERVAL) {
                check_memory(&parser)?;
            }
        }
        check_memory(&parser)?;
        let file = parser.finish().map_err(|error| locate_error(input, error))?;
        let summary = InputSummary::new("opb").with_size("variables", file.names.len());
        input.record_summary(summary.with_size("constraints", file.constraints.len()));
        let bound = options.select_bound(file.objective.as_ref().map(|(sense, _)| *sense))?;
        let mut instance = run_reading_step(input, |should_stop| translate_opb(&file, should_stop))?;
        instance.set_objective_bound(bound);
        wrap_single_instance(Self {
            instance,
            presentation: Arc::new(OpbSource { file, limits: input.limits.clone() }),
        })
    }

    fn inspect(&self) -> Inspection {
        let file = &self.presentation.file;
        let objective = file.objective.as_ref().map(|(sense, terms)| {
            format!("{}: {}", if *sense == Sense::Minimize { "min" } else { "max" }, file.format_terms(terms))
        });
        let constraints =
            file.constraints.iter().map(|constraint| (constraint.line, file.format_constraint(constraint)));
        Inspection::default()
            .with_field("variables", &file.names)
            .with_field("objective", objective)
            .with_field("constraints", constraints.collect_vec())
    }
}

impl PseudoBoolean {
    fn iter_values<'a>(&'a self, solution: &'a Assignment) -> impl Iterator<Item = (&'a String, i64)> {
        self.presentation.file.names.iter().zip(solution.values().iter().copied())
    }

    /// The solution in which each variable of the file has its value in `values`.
    fn build_solution<'a>(&self, values: impl Iterator<Item = (&'a str, i64)>) -> Result<Assignment, String> {
        let names = &self.presentation.file.names;
        let indices: FxHashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let (mut is_assigned, mut assigned) = (vec![false; names.len()], Vec::new());
        for (name, value) in values {
            let &index = indices.get(name).ok_or_else(|| format!("unknown variable {}", quote_excerpt(name)))?;
            is_assigned[index] = true;
            assigned.push((self.get_variable(index), value));
        }
        match is_assigned.iter().position(|is_assigned| !is_assigned) {
            Some(index) => Err(format!("{} has no value", names[index])),
            None => complete_assignment(self, assigned, &self.presentation.limits),
        }
    }
}

impl SolutionFormat for PseudoBoolean {
    fn to_json(&self, solution: &Assignment) -> Json {
        self.iter_values(solution).map(|(name, value)| (name.clone(), value)).collect()
    }

    fn parse_json(&self, json: &Json) -> Result<Assignment, String> {
        let to_bit = |value: &Json| value.as_i64().or(value.as_bool().map(i64::from));
        let values = json.as_object().and_then(|fields| {
            fields.iter().map(|(name, value)| Some((name.as_str(), to_bit(value)?))).collect::<Option<Vec<_>>>()
        });
        self.build_solution(values.ok_or("expected an object from variable names to 0 or 1")?.into_iter())
    }

    /// The competition's value line.
    fn write_line(&self, solution: &Assignment, text: &mut String) {
        text.push('v');
        text.extend(self.iter_values(solution).flat_map(|(name, value)| [if value == 0 { " -" } else { " " }, name]));
    }

    /// Reads the `v` lines of a solver's output, or else a plain list of literals.
    fn parse_text(&self, text: &str) -> Result<Assignment, String> {
        let lines = text.lines().map(str::split_whitespace);
        let value_lines = lines.filter_map(|mut words| (words.next()? == "v").then_some(words)).collect_vec();
        let lines = if value_lines.is_empty() { vec![text.split_whitespace()] } else { value_lines };
        let literals = lines.into_iter().flatten();
        self.build_solution(literals.map(|word| word.strip_prefix(['-', '~']).map_or((word, 1), |name| (name, 0))))
    }
}
