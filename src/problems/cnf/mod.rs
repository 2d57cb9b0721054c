//! Satisfiability of a DIMACS formula.

mod auto;
pub(super) mod backtrack;
mod count;
mod format;
mod generate;
pub(super) mod read;

use std::sync::Arc;

pub use format::push_value_lines;
use itertools::Itertools;
use reductio_encodings::formats::DimacsParser;
pub use reductio_encodings::problems::cnf::Formula;
use reductio_encodings::problems::cnf::{IdentityEncoding, format_clause};

use super::{Inspection, Instances, Listed, NoOptions, wrap_single_instance};
use crate::formula::{Cnf, Lit, Model};
use crate::input::{Input, InputSummary};
use crate::job::EngineId;
use crate::portfolio::{SearchContext, SearchResult};
use crate::sat::{SatEngine, SatResult, build_cnf};
use crate::search::{Reduced, search_by_reduction};
use crate::{Problem, Reduction, Status, Stop, Task};

impl Listed for Formula {
    const NAME: &'static str = "cnf";
    const ABOUT: &'static str = "Satisfy a DIMACS CNF formula";
    const INPUT: [&'static str; 2] = [
        "FILE",
        "A DIMACS file, -, ksat:N[,k=3][,ratio=R][,seed=S], planted:N, pigeons:N, parity:N, ordering:N or tseitin:N",
    ];
    const EXAMPLE: &'static str = "ksat:50,ratio=4";
    type Options = NoOptions;

    fn read(input: &Input, _: &NoOptions) -> Result<Instances<Self>, Stop> {
        if let Some(family) = input.parse_built_in(generate::FAMILIES) {
            return wrap_single_instance(generate::generate_formula(&family, input)?);
        }
        let file = read::read_dimacs(input.open_or_suggest(generate::FAMILIES)?, DimacsParser::for_cnf())?;
        let summary = InputSummary::new("dimacs").with_size("variables", file.hard.variable_count());
        let summary = summary.with_size("clauses", file.hard.len());
        input.record_summary(if file.xors.is_empty() { summary } else { summary.with_size("xors", file.xors.len()) });
        wrap_single_instance(Self {
            projection: file.projection,
            xors: Arc::new(file.xors),
            weights: file.literal_weights.map(Arc::new),
            names: Arc::new(file.names),
            ..file.hard.into()
        })
    }

    fn inspect(&self) -> Inspection {
        let inspection = Inspection::default().with_field("variables", self.cnf.variable_count());
        let mut inspection = inspection.with_field("clauses", to_dimacs_clauses(&self.cnf));
        if !self.xors.is_empty() {
            inspection = inspection.with_field("xors", to_dimacs_clauses(&self.xors));
        }
        if let Some(projection) = &self.projection {
            inspection =
                inspection.with_field("projection", projection.iter().map(|var| var.index() + 1).collect_vec());
        }
        if let Some(weights) = &self.weights {
            let rows = weights.declared().iter().map(|(var, [a, b])| (var.index() + 1, a.to_string(), b.to_string()));
            inspection = inspection.with_field("weights", rows.collect_vec());
            inspection = inspection.with_field("multiplier", weights.multiplier().to_string());
        }
        inspection
    }
}

/// The clauses of `cnf` as DIMACS literals.
pub(super) fn to_dimacs_clauses(cnf: &Cnf) -> Vec<Vec<i32>> {
    cnf.clauses().map(|clause| clause.iter().copied().map(Lit::to_dimacs).collect()).collect()
}

impl Problem for Formula {
    const AUTO_PROVES: bool = true;

    fn reduction(&self, _: &str) -> Result<Reduced<'_, Model>, Stop> {
        Ok(Box::new(IdentityEncoding::new(self)?))
    }

    fn search_backtrack(&self, context: &SearchContext<Model>) -> SearchResult {
        let is_projected =
            self.projection.as_ref().is_some_and(|projection| projection.len() < self.cnf.variable_count());
        if is_projected && context.task != Task::Solve {
            return Err(
                Stop::usage("backtrack cannot project on the variables of `c p show`").with_hint("engine", "dpll")
            );
        } else if !self.xors.is_empty() {
            return Err(Stop::usage("backtrack cannot search XOR constraints").with_hint("engine", "dpll"));
        }
        backtrack::search_assignments(&self.cnf, &Default::default(), context)
    }

    fn search_auto(&self, context: &SearchContext<Model>) -> SearchResult {
        if context.task != Task::Solve {
            count::enumerate_models(self, context)
        } else if self.xors.is_empty() {
            auto::search(self, context)
        } else {
            solve_with_encoded_xors(self, context)
        }
    }

    /// The groups are the clauses, followed by the XOR constraints.
    fn group_count(&self) -> usize {
        self.cnf.len() + self.xors.len()
    }

    fn group_clauses(&self) -> Option<&Cnf> {
        (self.group_count() == self.cnf.len()).then_some(&self.cnf)
    }

    fn restrict_to_groups(&self, groups: &[usize]) -> Option<Self> {
        let (mut cnf, mut xors) = (Cnf::new(self.cnf.variable_count()), Cnf::default());
        for &group in groups {
            match group.checked_sub(self.cnf.len()) {
                None => cnf.push(self.cnf.get(group)),
                Some(index) => xors.push(self.xors.get(index)),
            }
        }
        Some(Self { xors: Arc::new(xors), ..cnf.into() })
    }

    fn format_group_name(&self, group: usize) -> String {
        match group.checked_sub(self.cnf.len()) {
            None => format!("clause {} ({})", group + 1, format_clause(self.cnf.get(group))),
            Some(index) => format!("XOR constraint {} ({})", index + 1, format_clause(self.xors.get(index))),
        }
    }
}

/// Runs the strategies of `auto`, which read only clauses, on the encoding of `formula`.
fn solve_with_encoded_xors(formula: &Formula, context: &SearchContext<Model>) -> SearchResult {
    if context.proof().is_some() || context.shard().is_some() || context.trace().is_some() {
        return search_by_reduction(formula, SatEngine::CDCL, None, context);
    }
    let (reduction, variable_count) = (IdentityEncoding::new(formula)?, formula.cnf.variable_count());
    let encoded = Formula::from(build_cnf(variable_count, context, &|encoder| reduction.encode(encoder))?);
    let outcome = context.solve_subproblem(&encoded, Task::Solve, |context| auto::search(&encoded, context))?;
    let result = match outcome.solution {
        Some(model) => SatResult::Sat(reduction.decode(&model)),
        None if outcome.status == Status::Unsat => SatResult::Unsat,
        None => SatResult::Unknown,
    };
    let id = EngineId { engine: outcome.engine, encoding: outcome.encoding };
    context.run_as_engine(id, |context| context.report_sat_result(result))
}
