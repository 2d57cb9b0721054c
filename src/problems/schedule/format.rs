//! A schedule as each machine's jobs, as a row of numbers and as a Gantt chart.

use itertools::Itertools;
use serde_json::Value as Json;

use super::Schedule;
use crate::formula::Atom;
use crate::report::SolutionFormat;
use crate::report::figure::{Color, Figure, estimate_text_width};
use crate::report::solution_format::{from_json, parse_numbers, push_small_numbers};
use crate::{Decimal, Value};

/// The prefix of the line that `parse_text` reads.
const ASSIGNMENT_PREFIX: &str = "machine of each job:";
/// The width of the chart's time axis, where a machine's row is 1 high.
const CHART_WIDTH: f64 = 14.0;
/// The width of the machines' names, left of the bars.
const MARGIN: f64 = 2.6;

fn to_decimal(schedule: &Schedule, units: impl Into<Value>) -> Decimal {
    Decimal::new(units.into(), schedule.scale)
}

/// The finish times, and the difference between the latest and the earliest.
fn summarize_finish_times(schedule: &Schedule, assignment: &[usize]) -> (Vec<Decimal>, Decimal) {
    let times = schedule.compute_finish_times(assignment);
    let difference = times.iter().minmax().into_option().map_or(0, |(first, last)| last - first);
    (times.into_iter().map(|time| to_decimal(schedule, time)).collect(), to_decimal(schedule, difference))
}

/// A job by its name and length, or by its length alone.
fn format_job(schedule: &Schedule, job: usize) -> String {
    let length = to_decimal(schedule, schedule.lengths[job]);
    schedule
        .names
        .get(job)
        .map_or(length.to_string(), |name| format!("{} ({length})", name.replace(char::is_control, " ")))
}

impl SolutionFormat for Schedule {
    fn to_json(&self, assignment: &Vec<usize>) -> Json {
        assignment.as_slice().into()
    }

    fn parse_json(&self, json: &Json) -> Result<Vec<usize>, String> {
        from_json(json)
    }

    fn write_line(&self, assignment: &Vec<usize>, text: &mut String) {
        push_small_numbers(text, assignment);
    }

    fn write_text(&self, assignment: &Vec<usize>, text: &mut String) {
        let (times, difference) = summarize_finish_times(self, assignment);
        let jobs_on = assignment.iter().copied().zip(0..).into_group_map();
        for (machine, time) in times.iter().enumerate() {
            let jobs = jobs_on
                .get(&machine)
                .map_or("no jobs".to_owned(), |jobs| jobs.iter().map(|&job| format_job(self, job)).join(" + "));
            text.push_str(&format!("machine {machine} finishes at {time}: {jobs}\n"));
        }
        text.push_str(&format!("difference: {difference}\n{ASSIGNMENT_PREFIX} "));
        self.write_line(assignment, text);
    }

    fn parse_text(&self, text: &str) -> Result<Vec<usize>, String> {
        parse_numbers(text.lines().find_map(|line| line.strip_prefix(ASSIGNMENT_PREFIX)).unwrap_or(text))
    }

    /// The times are strings, which keeps them exact at any size.
    fn extra_fields(&self, assignment: &Vec<usize>) -> Vec<(&'static str, Json)> {
        let (times, difference) = summarize_finish_times(self, assignment);
        vec![
            ("finish_times", times.iter().map(Decimal::to_string).collect()),
            ("difference", difference.to_string().into()),
        ]
    }

    fn to_atoms(&self, assignment: &Vec<usize>) -> Vec<Atom> {
        assignment.iter().enumerate().map(|(job, &machine)| Atom::new("on", &[job, machine])).collect()
    }

    fn draw_atoms(&self, atoms: &[Atom]) -> Option<Figure> {
        let assigned = atoms.iter().filter(|atom| atom.family == "on").map(|atom| (atom.indices[0], atom.indices[1]));
        let mut times = vec![0; self.machines];
        let bars = assigned.map(|(job, machine)| {
            times[machine] += Value::from(self.lengths[job]);
            (job, machine, times[machine])
        });
        let bars = bars.collect_vec();
        let latest = times.iter().copied().fold(self.average_load().max(1), Value::max);
        let unit_width = CHART_WIDTH / latest as f64;
        let time_width = 0.36 * estimate_text_width(&to_decimal(self, latest).to_string()) + 0.4;
        let mut figure = Figure::new(MARGIN + CHART_WIDTH + time_width, self.machines as f64);
        for (job, machine, end) in bars {
            let (width, row, label) = (self.lengths[job] as f64 * unit_width, machine as f64, format_job(self, job));
            let (right, fill) =
                (MARGIN + end as f64 * unit_width, Color::from_index(machine).mix_with(Color::WHITE, 0.55));
            let corners =
                [[right - width, row + 0.12], [right, row + 0.12], [right, row + 0.88], [right - width, row + 0.88]];
            figure.add_region(vec![corners.into()], fill).add_tooltip(format!("job {job}: {label}"));
            figure.add_label(
                [right - width / 2.0, row + 0.5],
                (0.9 * width / estimate_text_width(&label)).min(0.36),
                label,
                Color::NEAR_BLACK,
            );
        }
        for (machine, &time) in times.iter().enumerate() {
            let row = machine as f64 + 0.5;
            figure.add_label([MARGIN / 2.0, row], 0.36, format!("machine {machine}"), Color::NEAR_BLACK);
            figure.add_label(
                [MARGIN + CHART_WIDTH + time_width / 2.0, row],
                0.36,
                to_decimal(self, time),
                Color::NEAR_BLACK,
            );
        }
        Some(figure)
    }
}
