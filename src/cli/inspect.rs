//! The verb `inspect`.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::exit::ExitStatus;
use super::options::LimitArgs;
use super::runner::InstanceView;
use super::target::Target;
use super::verb::{CommandHelp, Verb};
use super::{output, watchdog};
use crate::input::InputSummary;
use crate::problems::Inspection;

#[derive(Args)]
pub(super) struct Inspect {
    /// Print one JSON object for each instance
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

impl CommandHelp for Inspect {
    const NAME: &str = "inspect";
    const ABOUT: &str = "Print the instance as it was read, without searching";
    const EXAMPLES: &[&str] = &["inspect color petersen", "inspect gold regions.geojson --json"];
}

#[derive(Serialize)]
struct InspectionRecord<'a> {
    problem: &'a str,
    instance: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<&'a InputSummary>,
    #[serde(flatten)]
    inspection: Inspection,
}

impl Verb for Inspect {
    fn run(self, target: &Target) -> Result<ExitStatus> {
        let limits = self.limits.start_limits()?;
        let input = target.new_input(&limits);
        watchdog::supervise_phase(&limits, "reading", || {
            Target::visit_instances(target.select_instances(&input, || ())?, &input, |instance, number| {
                let view = InstanceView::new(instance, number, Duration::ZERO);
                output::print(&self.format_instance(target, &view))
            })
        })?;
        Ok(ExitStatus::Success)
    }
}

impl Inspect {
    fn format_instance(&self, target: &Target, view: &InstanceView) -> String {
        let record = InspectionRecord {
            problem: target.problem_type.name,
            instance: target.format_instance_name(view.number),
            title: view.title,
            input: view.summary,
            inspection: view.problem.inspect(),
        };
        if self.json {
            return serde_json::to_string(&record).expect("a record has only string keys") + "\n";
        }
        let mut text = String::new();
        view.write_heading(&mut text);
        text.extend(record.input.map(|summary| format!("input: {summary}\n")));
        record.inspection.write_text(&mut text);
        text
    }
}
