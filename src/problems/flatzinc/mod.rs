//! Constraint models in FlatZinc, the output format of the MiniZinc compiler.

mod format;

use std::sync::Arc;

use itertools::Itertools;
use reductio_encodings::formats::flatzinc::{
    Binding, FlatZincFile, SearchDomains, Type, parse_flatzinc, translate_flatzinc,
};

use super::file_model::{FileModel, ModelSource, run_reading_step};
pub use super::opb::BoundOptions;
use super::{Inspection, Instances, Listed, wrap_single_instance};
use crate::input::{Input, InputSummary};
use crate::{Limits, Sense, Stop, Value};

/// An estimate of the memory of the syntax tree and the model for each byte of FlatZinc, from their element sizes.
const MEMORY_PER_BYTE: u64 = 8;

/// The problem `flatzinc`.
pub type FlatZinc = FileModel<FlatZincSource<false>>;

/// The parsed file of a [`FlatZinc`] instance, or with `IS_COMPILED` of a [`MiniZinc`](super::minizinc::MiniZinc) one.
pub struct FlatZincSource<const IS_COMPILED: bool> {
    file: FlatZincFile,
    bindings: Vec<Binding>,
    domains: SearchDomains,
    limits: Limits,
}

impl<const IS_COMPILED: bool> ModelSource for FlatZincSource<IS_COMPILED> {
    fn format_constraint(&self, index: usize) -> (u64, String) {
        let call = &self.file.constraints[index];
        (call.line, self.file.format_call(call))
    }

    fn has_declared_domains(&self) -> bool {
        self.domains.is_empty()
    }

    fn describe_restriction(&self, objective_bound: Option<Value>) -> Option<String> {
        self.domains.describe_restriction(&self.file, objective_bound)
    }
}

/// Parses the FlatZinc `text`. Errors name `input`.
pub(super) fn parse_text(input: &Input, text: &str) -> Result<FlatZincFile, Stop> {
    input.limits.check_memory(MEMORY_PER_BYTE * text.len() as u64, "reading the model")?;
    run_reading_step(input, |should_stop| parse_flatzinc(text, should_stop))
}

impl<const IS_COMPILED: bool> FileModel<FlatZincSource<IS_COMPILED>> {
    pub(super) fn from_file(file: FlatZincFile, input: &Input, options: &BoundOptions) -> Result<Self, Stop> {
        let summary = InputSummary::new(if IS_COMPILED { "minizinc" } else { "flatzinc" });
        input.record_summary(
            summary.with_size("variables", file.variables.len()).with_size("constraints", file.constraints.len()),
        );
        let bound = options.select_bound(file.objective.as_ref().map(|(sense, _)| *sense))?;
        let domains = SearchDomains::new(&file, bound);
        if let Some(restriction) = domains.describe_restriction(&file, bound) {
            input.warn(restriction);
        }
        let (mut instance, bindings) =
            run_reading_step(input, |should_stop| translate_flatzinc(&file, &domains, should_stop))?;
        instance.set_objective_bound(bound);
        let source = FlatZincSource { file, bindings, domains, limits: input.limits.clone() };
        Ok(Self { instance, presentation: Arc::new(source) })
    }

    pub(super) fn inspect_file(&self) -> Inspection {
        let FlatZincSource { file, bindings, .. } = &*self.presentation;
        let variables = file.variables.iter().zip(bindings).map(|(variable, binding)| {
            let domain = match binding {
                Binding::Int(integer) => self.get_domain(*integer).to_string(),
                _ if variable.kind == Type::Set => format!("set of {}", variable.domain),
                _ => "bool".to_owned(),
            };
            (&variable.name, domain)
        });
        let objective = file.objective.as_ref().map(|(sense, operand)| {
            format!(
                "{} {}",
                if *sense == Sense::Minimize { "minimize" } else { "maximize" },
                file.format_argument(operand)
            )
        });
        Inspection::default()
            .with_field("variables", variables.collect_vec())
            .with_field("outputs", file.outputs.iter().map(|output| &output.name).collect_vec())
            .with_field("objective", objective)
            .with_field(
                "constraints",
                file.constraints.iter().map(|call| (call.line, file.format_call(call))).collect_vec(),
            )
    }
}

impl Listed for FlatZinc {
    const NAME: &'static str = "flatzinc";
    const ABOUT: &'static str = "Satisfy or optimize a FlatZinc model with integer, Boolean and set variables";
    const INPUT: [&'static str; 2] = ["FILE", "A FlatZinc file, or -"];
    const EXAMPLE: &'static str = "model.fzn";
    type Options = BoundOptions;

    fn read(input: &Input, options: &BoundOptions) -> Result<Instances<Self>, Stop> {
        let file = parse_text(input, &input.open()?.read_to_end()?)?;
        wrap_single_instance(Self::from_file(file, input, options)?)
    }

    fn inspect(&self) -> Inspection {
        self.inspect_file()
    }
}
