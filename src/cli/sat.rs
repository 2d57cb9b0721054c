//! `reductio sat`: a SAT solver with the output format and exit codes of the SAT Competition.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::exit::ExitStatus;
use super::options::SearchArgs;
use super::output;
use super::runner::{InstanceView, Runner};
use super::solve::ProofFile;
use super::target::Target;
use super::verb::{CommandHelp, RootBuilder, StandaloneCommand};
use crate::problems::cnf::push_value_lines;
use crate::problems::registry::DynOutcome;
use crate::{Status, Task};

#[derive(Args)]
pub(super) struct Sat {
    /// A DIMACS file, which may be compressed
    #[arg(default_value = "-")]
    file: String,
    /// If the formula is unsatisfiable, write a proof: LRAT for FILE.lrat, else DRAT
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
    /// Print a JSON object instead of the `s` and `v` lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchArgs,
}

impl CommandHelp for Sat {
    const NAME: &str = "sat";
    const ABOUT: &str = "Run as a SAT solver: print `s` and `v` lines, and exit with 10, 20 or 0";
    const EXAMPLES: &[&str] = &["sat formula.cnf.xz --proof formula.drat", "encode queens 8 | reductio sat"];
}

impl StandaloneCommand for Sat {
    fn run(self, _: RootBuilder) -> Result<ExitStatus> {
        let target = Target::new("cnf", vec![self.file])?;
        let mut runner = Runner::new(&target, Task::Solve, &self.search, self.json)?;
        let proof = ProofFile::create(self.proof.as_deref(), &mut runner)?;
        let selection = match self.json {
            true => runner.read_input()?,
            false => runner.read_input_with(&|_| Ok(output::print("s UNKNOWN\n").map(|()| ExitStatus::Success)?))?.0,
        };
        let instance = target.require_single(selection)?;
        let view = InstanceView::new(&instance, None, runner.elapsed());
        let report = |outcome: &DynOutcome, search_time| {
            let (answer, status) = match outcome.status {
                Status::Sat => ("SATISFIABLE", ExitStatus::Satisfiable),
                Status::Unsat => ("UNSATISFIABLE", ExitStatus::Unsatisfiable),
                _ => ("UNKNOWN", ExitStatus::Success),
            };
            let record = runner.build_record(&view, outcome, search_time);
            output::write_with(|text| {
                if runner.is_json {
                    return record.push_json(text);
                }
                text.extend(view.summary.map(|summary| format!("c input: {summary}\n")));
                text.push_str(&format!("c {}\ns {answer}\n", record.format_summary().replace('\n', " ")));
                if let Some(solution) = outcome.solution.as_deref() {
                    push_value_lines(solution.downcast_ref().expect("a solution of cnf is a model"), text);
                    text.push('\n');
                }
            })?;
            Ok(status)
        };
        let (search, limits) = (view.problem.new_search(), runner.start_limits(&view));
        let (outcome, search_time) = runner.run_search(&view, &*search, &limits, None, &report)?;
        proof
            .filter(|_| outcome.status == Status::Unsat)
            .map_or(Ok(()), |file| file.commit(view.problem, &runner.settings, &limits))?;
        report(&outcome, search_time)
    }
}
