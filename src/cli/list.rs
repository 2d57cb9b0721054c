//! The verb `list`.

use std::time::Instant;

use anyhow::Result;
use clap::Args;

use super::exit::ExitStatus;
use super::options::SearchArgs;
use super::output;
use super::runner::{InstanceView, Runner};
use super::target::Target;
use super::verb::{CommandHelp, Verb};
use crate::problems::registry::{AnySolution, DynOutcome, SolutionSlice};
use crate::{Outcome, Status, Task};

#[derive(Args)]
pub(super) struct List {
    /// Stop after N solutions of each instance
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Print one JSON object for each solution
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchArgs,
}

impl CommandHelp for List {
    const NAME: &str = "list";
    const ABOUT: &str = "Enumerate the solutions, one per line";
    const EXAMPLES: &[&str] = &["list queens 6", "list subsets 4 --order gray --moves"];
}

impl Verb for List {
    const EXAMPLE_OPTIONS: &str = " --limit 3";

    fn run(self, target: &Target) -> Result<ExitStatus> {
        let mut runner = Runner::new(target, Task::List { limit: self.limit }, &self.search, self.json)?;
        let selection = runner.read_input()?;
        runner.process_sequentially(selection, |view| list_solutions(&runner, view))
    }
}

fn list_solutions(runner: &Runner, view: &InstanceView) -> Result<ExitStatus> {
    let (problem, start, search) = (view.problem, Instant::now(), view.problem.new_search());
    let mut previous: Option<Box<AnySolution>> = None;
    let mut write_solution = |solution: Box<AnySolution>, text: &mut String| {
        let transition = problem.format_transition(previous.as_deref(), &*solution);
        if runner.is_json {
            let Outcome { engine, encoding, .. } = search.take_snapshot();
            let objective = problem.evaluate_objective(&*solution);
            let outcome =
                Outcome { solution: Some(&*solution), objective, encoding, ..Outcome::new(Status::Sat, engine) };
            let mut record = runner.build_record(view, &outcome, start.elapsed());
            record.shard.iter_mut().for_each(|stamp| stamp.finished = false);
            record.fields.extend(transition.map(|transition| ("move".to_owned(), transition.into())));
            record.push_json(text);
        } else if let Some(transition) = transition.filter(|transition| !transition.is_empty()) {
            text.extend([&transition, "\n"]);
        }
        previous = Some(solution);
    };
    let is_plain = !runner.is_json && !problem.has_transitions();
    let mut print_solutions = |solutions: &dyn SolutionSlice| match is_plain {
        true => output::write_with(|text| solutions.write_lines(text)),
        false => solutions
            .to_vec()
            .into_iter()
            .try_for_each(|solution| output::write_with(|text| write_solution(solution, text))),
    };
    // A complete list has no final record, except in a shard, where `merge` needs it.
    let report = |outcome: &DynOutcome, search_time| {
        let (record, is_stopped) = (runner.build_record(view, outcome, search_time), outcome.status == Status::Unknown);
        if runner.is_json && (is_stopped || record.shard.is_some()) {
            output::write_with(|text| record.push_json(text))?;
        } else if is_stopped || (!runner.is_json && record.count.as_deref() == Some("0")) {
            output::flush()?;
            output::print_diagnostic(&record.format_summary());
        }
        Ok(outcome.status.into())
    };
    let limits = runner.start_limits(view);
    let (outcome, search_time) = runner.run_search(view, &*search, &limits, Some(&mut print_solutions), &report)?;
    report(&outcome, search_time)
}
