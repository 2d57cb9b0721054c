//! The verb `decode`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;

use super::exit::ExitStatus;
use super::options::{ExportArgs, LimitArgs};
use super::runner::InstanceView;
use super::solve::{create_picture_file, write_picture};
use super::target::Target;
use super::verb::{CommandHelp, Verb};
use super::{output, watchdog};
use crate::Stop;
use crate::input::Input;

#[derive(Args)]
pub(super) struct Decode {
    /// The solver's output or result file (required)
    #[arg(long, value_name = "FILE")]
    model: Option<String>,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    /// Draw the solution as SVG
    #[arg(long, value_name = "FILE.svg")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    export: ExportArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

impl CommandHelp for Decode {
    const NAME: &str = "decode";
    const ABOUT: &str = "Convert an external solver's model into a verified solution";
    const EXAMPLES: &[&str] = &["encode queens 8 | cadical | reductio decode queens 8 --model -"];
}

impl Verb for Decode {
    const EXAMPLE_OPTIONS: &str = " --model solver.out";

    fn run(self, target: &Target) -> Result<ExitStatus> {
        let path = self.model.ok_or_else(|| Stop::usage("decode needs the solver's output; add --model FILE"))?;
        let (start, limits, settings) =
            (Instant::now(), self.limits.start_limits()?, self.export.encoding.to_settings());
        let picture = create_picture_file(self.picture.as_deref(), &[&target.inputs[0], &path])?;
        let (instance, outcome) = watchdog::supervise_phase(&limits, "decoding", || {
            let instance = target.read_single_instance(&limits)?;
            let outcome = instance.problem.decode_model(&Input::new(path).with_limits(limits.clone()), &settings)?;
            Ok::<_, Stop>((instance, outcome))
        })?;
        let (view, solution) = (InstanceView::new(&instance, None, start.elapsed()), outcome.solution.as_deref());
        let mut record = view.build_record(target, &settings, &outcome, Duration::ZERO);
        if let Some(solution) = solution {
            view.problem.fill_record(solution, &mut record);
        }
        output::write_with(|text| match solution.filter(|_| view.problem.is_single_line() && !self.json) {
            Some(solution) => {
                view.problem.write_line(solution, text);
                text.push('\n');
            }
            None => view.write_record(&record, solution, self.json, text),
        })?;
        picture.map_or(Ok(()), |file| write_picture(target, view.problem, &outcome, file))?;
        Ok(outcome.status.into())
    }
}
