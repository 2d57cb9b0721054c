//! Weighted partial MaxSAT.

use std::sync::Arc;

use reductio_encodings::formats::DimacsParser;
use reductio_encodings::problems::cnf::format_clause;
use reductio_encodings::problems::wcnf::RelaxationEncoding;
pub use reductio_encodings::problems::wcnf::{MaxSat, SoftClauses};
use serde_json::Value as Json;

use super::cnf::{backtrack, read, to_dimacs_clauses};
use super::{Inspection, Instances, Listed, wrap_single_instance};
use crate::formula::Model;
use crate::input::options::{OptionSpec, Options};
use crate::input::{FixedPoint, Input, InputSummary, NumberColumn};
use crate::portfolio::{SearchContext, SearchResult};
use crate::report::SolutionFormat;
use crate::search::Reduced;
use crate::{Decimal, Problem, Stop, Value};

const MAX_WEIGHT: Value = u64::MAX as Value;

/// The options of `wcnf`.
#[derive(Clone, Debug, Default)]
pub struct WcnfOptions {
    /// The maximum falsified weight, for a decision problem.
    pub at_most: Option<Decimal>,
}

impl Options for WcnfOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        vec![OptionSpec::optional(
            "at_most",
            "K",
            "Accept any model that falsifies at most this weight",
            &mut self.at_most,
        )]
    }
}

impl Listed for MaxSat {
    const NAME: &'static str = "wcnf";
    const ABOUT: &'static str = "Minimize the weight of the falsified soft clauses (MaxSAT)";
    const INPUT: [&'static str; 2] = ["FILE", "A WCNF file in the old or the 2022 format, or -"];
    const EXAMPLE: &'static str = "formula.wcnf --at-most 40";
    type Options = WcnfOptions;

    fn read(input: &Input, options: &WcnfOptions) -> Result<Instances<Self>, Stop> {
        let file = read::read_dimacs(input.open()?, DimacsParser::for_maxsat())?;
        let summary = InputSummary::new("wcnf").with_size("variables", file.hard.variable_count());
        input.record_summary(
            summary.with_size("hard_clauses", file.hard.len()).with_size("soft_clauses", file.soft.len()),
        );
        let FixedPoint { values: weights, scale } = convert_weights(&file.weights, input)?;
        let out_of_range = || Stop::limit(format!("the bound has too many digits at {scale} decimal places"));
        let at_most = options.at_most.map(|bound| bound.floor(scale).ok_or_else(out_of_range)).transpose()?;
        let soft = Arc::new(SoftClauses { clauses: file.soft, weights, scale });
        wrap_single_instance(Self { hard: file.hard.into(), soft, at_most })
    }

    fn inspect(&self) -> Inspection {
        let weights =
            self.soft.weights.iter().map(|&weight| Inspection::to_number(Decimal::new(weight, self.soft.scale)));
        Inspection::default()
            .with_field("variables", self.hard.cnf.variable_count())
            .with_field("hard_clauses", to_dimacs_clauses(&self.hard.cnf))
            .with_field("soft_clauses", to_dimacs_clauses(&self.soft.clauses))
            .with_field("weights", weights.collect::<Vec<_>>())
    }
}

/// Converts `weights` to a common unit.
fn convert_weights(weights: &[Decimal], input: &Input) -> Result<FixedPoint, Stop> {
    let scale = weights.iter().map(|weight| weight.scale).max().unwrap_or(0);
    let exact = weights.iter().map(|weight| weight.floor(scale).filter(|units| units.abs() <= MAX_WEIGHT));
    if let Some(values) = exact.collect() {
        return Ok(FixedPoint { values, scale });
    }
    let mut column = NumberColumn::new(input, "weight");
    // The exponent keeps `1.250` from being read as a number with a thousands separator.
    weights.iter().try_for_each(|weight| column.push(&format!("{weight}e0"), 0).map(drop))?;
    column.into_fixed_point(MAX_WEIGHT)
}

impl Problem for MaxSat {
    fn reduction(&self, _: &str) -> Result<Reduced<'_, Model>, Stop> {
        Ok(Box::new(RelaxationEncoding::new(self)?))
    }

    fn with_bound(&self, bound: Value) -> Option<Self> {
        Some(Self { at_most: Some(bound), ..self.clone() })
    }

    fn search_backtrack(&self, context: &SearchContext<Model>) -> SearchResult {
        backtrack::search_assignments(&self.hard.cnf, &self.soft, context)
    }

    /// The hard clauses, followed by the soft clauses if there is a bound.
    fn group_count(&self) -> usize {
        self.hard.group_count() + self.at_most.map_or(0, |_| self.soft.weights.len())
    }

    fn restrict_to_groups(&self, groups: &[usize]) -> Option<Self> {
        let hard_count = self.hard.group_count();
        let (hard_groups, soft_groups) = groups.split_at(groups.partition_point(|&group| group < hard_count));
        let mut soft = SoftClauses { scale: self.soft.scale, ..SoftClauses::default() };
        for index in soft_groups.iter().map(|group| group - hard_count) {
            soft.clauses.push(self.soft.clauses.get(index));
            soft.weights.push(self.soft.weights[index]);
        }
        // A removed clause takes its cheaper value, so that removal never raises the cost.
        let at_most = self.at_most.map(|bound| bound.saturating_sub(self.soft.min_cost() - soft.min_cost()));
        Some(Self { hard: self.hard.restrict_to_groups(hard_groups)?, soft: Arc::new(soft), at_most })
    }

    fn format_group_name(&self, group: usize) -> String {
        let Some(index) = group.checked_sub(self.hard.group_count()) else {
            return format!("hard {}", self.hard.format_group_name(group));
        };
        let weight = Decimal::new(self.soft.weights[index], self.soft.scale);
        format!("soft clause {} ({}) of weight {weight}", index + 1, format_clause(self.soft.clauses.get(index)))
    }
}

impl SolutionFormat for MaxSat {
    fn to_json(&self, model: &Model) -> Json {
        self.hard.to_json(model)
    }

    fn parse_json(&self, json: &Json) -> Result<Model, String> {
        self.hard.parse_json(json)
    }

    fn write_line(&self, model: &Model, text: &mut String) {
        self.hard.write_line(model, text);
    }

    fn write_text(&self, model: &Model, text: &mut String) {
        self.hard.write_text(model, text);
    }

    fn parse_text(&self, text: &str) -> Result<Model, String> {
        self.hard.parse_text(text)
    }
}
