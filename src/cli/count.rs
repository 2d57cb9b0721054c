//! The verb `count`.

use anyhow::Result;
use clap::Args;

use super::batch;
use super::exit::ExitStatus;
use super::options::SearchArgs;
use super::runner::{InstanceView, Runner};
use super::target::{Selection, Target};
use super::verb::{CommandHelp, Verb};
use crate::Task;

#[derive(Args)]
pub(super) struct Count {
    /// Stop counting at N
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Print one JSON object for each instance
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchArgs,
}

impl CommandHelp for Count {
    const NAME: &str = "count";
    const ABOUT: &str = "Count the solutions exactly; with an objective, the optimal ones";
    const EXAMPLES: &[&str] = &["count queens 12", "count color usa --colors 4", "count sudoku puzzles.txt --limit 2"];
}

impl Verb for Count {
    fn run(self, target: &Target) -> Result<ExitStatus> {
        let mut runner = Runner::new(target, Task::Count { limit: self.limit }, &self.search, self.json)?;
        match runner.read_input()? {
            Selection::Single(instance) => {
                let view = InstanceView::new(&instance, None, runner.elapsed());
                runner
                    .search_and_report(&view, &|outcome, search_time| runner.print_result(&view, outcome, search_time))
            }
            Selection::Multiple(stream) => batch::process_in_batches(&runner, stream),
        }
    }
}
