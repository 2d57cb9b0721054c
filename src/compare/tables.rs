//! The tables of a comparison as plain text, for the terminal, Markdown and HTML.

use std::time::Duration;

use itertools::Itertools;

use super::record::{Measurement, RunRecord, STATISTIC_COLUMNS};
use super::score::{Comparison, RunSet, SolverScore, Spread, VIRTUAL_BEST_NAME, find_fastest_solver};

/// Rows of text under a header.
#[derive(Clone, Debug)]
pub struct Table {
    /// The caption.
    pub title: String,
    /// The name of each column.
    pub header: Vec<String>,
    /// The cells, row by row.
    pub rows: Vec<Vec<String>>,
    /// The number of leading columns that contain labels. The others are numeric.
    pub label_column_count: usize,
}

impl Table {
    fn without_empty_columns(mut self) -> Self {
        for column in (self.label_column_count..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                self.rows.iter_mut().chain([&mut self.header]).for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    fn to_markdown(&self) -> String {
        let format_row =
            |row: &Vec<String>| format!("| {} |\n", row.iter().map(|cell| escape_markdown(cell)).join(" | "));
        let get_alignment = |column| if column < self.label_column_count { "---" } else { "---:" };
        let delimiter_row = (0..self.header.len()).map(get_alignment).join(" | ");
        let body = self.rows.iter().map(format_row).join("");
        format!("## {}\n\n{}| {delimiter_row} |\n{body}", self.title, format_row(&self.header))
    }
}

impl Comparison<'_> {
    /// A row for each instance, with each solver's time. A star marks the fastest.
    pub fn build_time_table(&self) -> Table {
        let rows = self.campaign.instances.iter().zip(&self.rows).map(|(instance, row)| {
            let solved = row.iter().flat_map(RunSet::measurements).filter(|run| run.is_solved());
            let claims = solved.map(Measurement::format_claim).unique().join(" ≠ ");
            let fastest = find_fastest_solver(row).filter(|_| row.len() > 1);
            let times = row.iter().enumerate().map(|(index, runs)| {
                format!(
                    "{}{}",
                    if fastest == Some(index) { "★ " } else { "" },
                    format_time(runs, self.campaign.timeout)
                )
            });
            [instance.name(), claims].into_iter().chain(times).collect()
        });
        let solver_names = self.campaign.solvers.iter().map(|solver| solver.name.clone());
        let title = match self.campaign.seeds.len() * self.campaign.repeats as usize {
            1 => "Time per instance".to_owned(),
            run_count => format!("Time per instance: the median of {run_count} runs ± half their range"),
        };
        let header = ["instance", "answer"].map(String::from).into_iter().chain(solver_names).collect();
        Table { title, header, rows: rows.collect(), label_column_count: 2 }
    }

    /// A row for each solver, the best first, and one for the virtual best solver. The medians of all rows cover the
    /// same runs.
    pub fn build_summary_table(&self) -> Table {
        let is_common = self.mark_commonly_solved_runs();
        let format_totals = |name: &str, runs: &[&Measurement]| {
            let solved = format!("{}/{}", runs.iter().filter(|run| run.is_solved()).count(), runs.len());
            vec![name.to_owned(), solved, format_duration(self.compute_par2(runs.iter().copied()))]
        };
        let format_solver = |score: SolverScore| {
            let runs = self.solver_measurements(score.solver_index).collect_vec();
            let common_runs = runs.iter().zip(&is_common).filter(|&(run, &is_common)| is_common && run.is_solved());
            let totals = format_totals(&self.campaign.solvers[score.solver_index].name, &runs);
            [totals, vec![score.fastest_count.to_string()], format_costs(common_runs.map(|(&run, _)| run))].concat()
        };
        let header = build_cost_header(&["solver", "solved", "PAR-2", "fastest"]);
        let mut rows = self.rank_solvers().into_iter().map(format_solver).collect_vec();
        if rows.len() > 1 {
            let mut row = format_totals(VIRTUAL_BEST_NAME, &self.select_virtual_best_runs());
            row.resize(header.len(), String::new());
            rows.push(row);
        }
        let medians = match is_common.iter().filter(|&&is_common| is_common).count() {
            0 => "no run was solved by all, so there are no medians".to_owned(),
            1 => "medians over the 1 run solved by all".to_owned(),
            run_count => format!("medians over the {run_count} runs solved by all"),
        };
        let title = format!("Totals with a timeout of {} s; {medians}", self.campaign.timeout.as_secs_f64());
        Table { title, header, rows, label_column_count: 1 }.without_empty_columns()
    }

    /// A row for each solver on each instance.
    pub(super) fn build_detail_table(&self) -> Table {
        let rows = self.rows.iter().flatten().filter_map(|runs| {
            let RunRecord { key, measurement } = runs.0.first()?;
            let cells =
                [measurement.result.instance.clone(), key.solver.clone(), format_time(runs, self.campaign.timeout)];
            Some(cells.into_iter().chain(format_costs(runs.measurements())).collect())
        });
        let (title, header) =
            ("Statistics per instance".to_owned(), build_cost_header(&["instance", "solver", "time"]));
        Table { title, header, rows: rows.collect(), label_column_count: 2 }.without_empty_columns()
    }

    /// One line for each disagreement, and for each distinct failure of a solver.
    pub fn faults(&self) -> Vec<String> {
        let distinct = self.records().unique_by(|record| (&record.key.solver, &record.measurement.result.reason));
        let failures = distinct.filter_map(|RunRecord { key, measurement: Measurement { result, abort, .. } }| {
            let status = abort.filter(|abort| abort.is_failure())?.status_name();
            let reason = result.reason.as_deref().unwrap_or_default();
            Some(format!("{status}: {} on {}: {reason}", key.solver, result.instance))
        });
        self.find_disagreements().map(|disagreement| disagreement.to_string()).chain(failures).collect()
    }

    /// The verdict, the tables and the conditions as a Markdown document.
    pub fn markdown(&self) -> String {
        let format_list =
            |items: Vec<String>| items.iter().map(|item| format!("- {}\n", escape_markdown(item))).join("");
        let conditions = self.campaign.list_conditions().into_iter().map(|(name, value)| format!("{name}: {value}"));
        let sections = [
            format!("# {}\n", escape_markdown(&self.campaign.format_title())),
            format!("{}\n", escape_markdown(&self.verdict())),
            format_list(self.faults()),
            self.build_summary_table().to_markdown(),
            self.build_time_table().to_markdown(),
            format!("## Conditions\n\n{}", format_list(conditions.collect())),
        ];
        sections.iter().filter(|section| !section.is_empty()).join("\n")
    }
}

/// `leading`, followed by the names of the columns of [`format_costs`].
fn build_cost_header(leading: &[&str]) -> Vec<String> {
    [leading, &["encode", "solve", "peak memory"], &STATISTIC_COLUMNS].concat().into_iter().map(String::from).collect()
}

/// The median times and statistics of the solved `runs`, and the peak memory of all.
fn format_costs<'a>(runs: impl Iterator<Item = &'a Measurement> + Clone) -> Vec<String> {
    let format_median = |get_metric: &dyn Fn(&Measurement) -> Option<f64>, format: fn(f64) -> String| {
        let sample = runs.clone().filter(|run| run.is_solved()).filter_map(get_metric);
        Spread::from_sample(sample).map(|spread| format(spread.median)).unwrap_or_default()
    };
    let peak_bytes = runs.clone().filter_map(|run| run.peak_bytes).max();
    let mut cells = vec![
        format_median(&|run| Some(run.result.seconds.encode).filter(|&time| time > 0.0), format_duration),
        format_median(&|run| Some(run.result.seconds.solve), format_duration),
        peak_bytes.map(|bytes| format!("{:.1} MB", bytes as f64 / 1e6)).unwrap_or_default(),
    ];
    cells.extend(STATISTIC_COLUMNS.map(|name| {
        format_median(&|run| run.result.stats.get(name).map(|&value| value as f64), |value| format!("{value:.0}"))
    }));
    cells
}

/// The median time of `runs` with its spread, or the reason why there is none.
fn format_time(runs: &RunSet, timeout: Duration) -> String {
    let (solved_count, run_count) = (runs.measurements().filter(|run| run.is_solved()).count(), runs.0.len());
    let has_status = |name| runs.measurements().any(|run| run.has_abort_status(name));
    match runs.compute_time_spread().filter(|spread| spread.median.is_finite()) {
        _ if has_status("error") => "error".to_owned(),
        Some(spread) if run_count == 1 => format_duration(spread.median),
        Some(Spread { min, median, max }) if max.is_finite() => {
            format!("{} ± {:.0}%", format_duration(median), 50.0 * (max - min) / median)
        }
        Some(spread) => format!("{} ({solved_count}/{run_count} solved)", format_duration(spread.median)),
        None if solved_count > 0 => format!("{solved_count}/{run_count} solved"),
        None if has_status("skipped") => "skipped".to_owned(),
        None if runs.measurements().all(|run| run.is_timeout(timeout)) => "timeout".to_owned(),
        None => "unknown".to_owned(),
    }
}

/// `seconds` with about three significant digits and a unit.
fn format_duration(seconds: f64) -> String {
    let (value, unit) = if seconds < 0.9995 { (seconds * 1e3, "ms") } else { (seconds, "s") };
    let precision = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.precision$} {unit}")
}

fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        escaped.extend(r"\`*_[]<>|&~$#!".contains(c).then_some('\\'));
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}
