//! `reductio merge`.

use anyhow::{Context, Result};
use clap::Args;
use itertools::Itertools;

use super::exit::ExitStatus;
use super::output;
use super::verb::{CommandHelp, RootBuilder, StandaloneCommand};
use crate::Status;
use crate::input::Input;
use crate::report::merge::{MergedResult, Merger};

#[derive(Args)]
pub(super) struct Merge {
    /// The --json output of the shards, in any order
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl CommandHelp for Merge {
    const NAME: &str = "merge";
    const ABOUT: &str = "Combine the --json results of --shard runs";
    const EXAMPLES: &[&str] = &[
        "count queens 14 --shard 1/2 --json > 1.json",
        "count queens 14 --shard 2/2 --json > 2.json",
        "merge 1.json 2.json",
    ];
}

impl StandaloneCommand for Merge {
    fn run(self, _: RootBuilder) -> Result<ExitStatus> {
        let mut merger = Merger::default();
        self.files.iter().try_for_each(|file| merger.read_records(&Input::new(file)))?;
        let mut missing_shards = Vec::new();
        for MergedResult { record, listed, missing } in
            merger.finish().context("the files contain no record: no shard has finished")?
        {
            missing_shards.extend(missing);
            for solution_record in listed.iter().flatten().chain(record.solution.is_some().then_some(&record)) {
                output::write_with(|text| match (self.json, &solution_record.solution) {
                    (false, Some(solution)) => text.push_str(&format!("{solution}\n")),
                    _ => solution_record.push_json(text),
                })?;
            }
            // As with `list`, a complete list has no final record.
            let is_complete_list = listed.is_some() && record.status != Status::Unknown;
            output::write_with(|text| match self.json {
                _ if is_complete_list => {}
                true if record.solution.is_some() => {}
                true => record.push_json(text),
                false => record.push_text(text),
            })?;
        }
        if missing_shards.is_empty() {
            return Ok(ExitStatus::Success);
        }
        output::flush()?;
        output::print_diagnostic(&format!("shards to run again: {}", missing_shards.iter().sorted().dedup().join(",")));
        Ok(ExitStatus::Unknown)
    }
}
