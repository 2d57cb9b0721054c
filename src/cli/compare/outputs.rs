//! The outputs of a comparison: journals, which grow with each run, and the final reports.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;

use super::terminal_table::{detect_width, format_table, wrap_text};
use crate::cli::extension::{check_extension, detect_compression, select_format};
use crate::cli::output;
use crate::cli::output_file::{OutputFile, create_directory};
use crate::compare::{Campaign, Comparison, JournalFormat, PlotOptions, RunRecord};
use crate::{Error, Stop};

/// A longer table is not printed to standard output, where it would scroll out of view.
const MAX_PRINTED_ROWS: usize = 100;

const JOURNAL_FORMATS_BY_EXTENSION: [(&str, JournalFormat); 4] = [
    ("csv", JournalFormat::Csv),
    ("json", JournalFormat::Json),
    ("jsonl", JournalFormat::Json),
    ("ndjson", JournalFormat::Json),
];

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArgs {
    /// Print one JSON object as each run ends
    #[arg(long)]
    json: bool,
    /// Write one row as each run ends
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write the tables as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write a self-contained report with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write each plot as an SVG file in this directory
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    /// The title of the report and of each plot
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The x axis: size, a parameter with a range, variables or clauses [default: the range with the most values]
    #[arg(long, value_name = "NAME")]
    x_axis: Option<String>,
    /// The label of that axis
    #[arg(long, value_name = "TEXT")]
    x_label: Option<String>,
    /// Make that axis logarithmic
    #[arg(long)]
    log_x: bool,
    /// Keep the runs in FILE (JSON Lines or CSV), and append the missing ones [default: the --csv file]
    #[arg(long, value_name = "FILE")]
    resume: Option<Option<PathBuf>>,
}

pub(super) struct Outputs {
    journals: Vec<Journal>,
    markdown: Option<OutputFile>,
    html: Option<OutputFile>,
    plot_directory: Option<PathBuf>,
    /// Whether a journal or report goes to standard output, which then gets no tables.
    is_stdout_used: bool,
}

/// A file that is committed after each record, so that an interrupted campaign can be resumed.
struct Journal {
    format: JournalFormat,
    file: OutputFile,
    /// The header and any resumed records, until they are written with the first new record.
    pending_text: String,
    is_resumed: bool,
}

impl OutputArgs {
    pub(super) fn to_plot_options(&self) -> PlotOptions {
        let Self { title, x_axis, x_label, log_x, .. } = self;
        PlotOptions { title: title.clone(), x_axis: x_axis.clone(), x_label: x_label.clone(), is_x_logarithmic: *log_x }
    }

    /// Opens every output, so that an invalid path fails before any run. Also returns the records to resume from.
    pub(super) fn open_outputs(&self, campaign: &Campaign) -> Result<(Outputs, Vec<RunRecord>), Stop> {
        self.csv.iter().try_for_each(|path| check_extension(path, "--csv", &["csv"]))?;
        let resumed = self.select_resumed_journal()?;
        let json = self.json.then_some((Path::new("-"), JournalFormat::Json));
        let csv = self.csv.as_deref().map(|path| (path, JournalFormat::Csv));
        let journals = [resumed, json, csv].into_iter().flatten().unique().collect_vec();

        let paths = journals.iter().map(|&(path, _)| path).chain(self.markdown.as_deref()).chain(self.html.as_deref());
        if let Some(path) = paths.clone().duplicates_by(|path| std::path::absolute(path).ok()).next() {
            return Err(Stop::usage(format!("two outputs have the path {}; give each its own file", path.display())));
        }
        let inputs = list_input_names(campaign);
        let records = resumed.map_or(Ok(Vec::new()), |(path, format)| read_journal(path, format, campaign))?;
        let open_journal = |&(path, format): &(&Path, JournalFormat)| {
            let is_resumed = resumed == Some((path, format));
            let mut pending_text = format.format_header();
            pending_text.extend(records.iter().filter(|_| is_resumed).map(|record| format.format_line(record)));
            OutputFile::create(path, &inputs).map(|file| Journal { format, file, pending_text, is_resumed })
        };
        let outputs = Outputs {
            journals: journals.iter().map(open_journal).try_collect()?,
            markdown: OutputFile::create_for_option(
                self.markdown.as_deref(),
                "--markdown",
                &["md", "markdown"],
                &inputs,
            )?,
            html: OutputFile::create_for_option(self.html.as_deref(), "--html", &["html", "htm"], &inputs)?,
            plot_directory: self.plots.clone(),
            is_stdout_used: paths.clone().contains(Path::new("-")),
        };
        self.plots.as_deref().map_or(Ok(()), create_directory)?;
        Ok((outputs, records))
    }

    fn select_resumed_journal(&self) -> Result<Option<(&Path, JournalFormat)>, Stop> {
        let Some(path) = &self.resume else { return Ok(None) };
        let path =
            path.as_ref().or(self.csv.as_ref()).ok_or_else(|| Stop::usage("--resume needs a FILE, or --csv FILE"))?;
        let format = match self.csv.as_ref() == Some(path) {
            true => JournalFormat::Csv,
            false => select_format(path, "--resume", &JOURNAL_FORMATS_BY_EXTENSION)?.unwrap_or(JournalFormat::Json),
        };
        Ok(Some((path, format)))
    }
}

fn list_input_names(campaign: &Campaign) -> Vec<&String> {
    campaign.instances.iter().map(|instance| &instance.input).collect()
}

/// The records at `path`, which must belong to `campaign`. A missing file has none.
fn read_journal(path: &Path, format: JournalFormat, campaign: &Campaign) -> Result<Vec<RunRecord>, Stop> {
    let name = path.display().to_string();
    let content = match (std::fs::read(path), detect_compression(path)) {
        (Err(cause), _) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        (Ok(bytes), Some(compression)) => compression.decompress_prefix(&bytes),
        (content, _) => content,
    };
    let content = content.map_err(|cause| Error::io(&name, cause))?;
    let records = format.parse_records(&name, &String::from_utf8_lossy(&content))?;
    let expected = format!("{}: {}", campaign.problem, campaign.format_setup());
    let mut setups =
        records.iter().map(|record| format!("{}: {}", record.measurement.result.problem, record.key.setup));
    match setups.find(|setup| *setup != expected) {
        Some(setup) => Err(Stop::usage(format!(
            "{name} is from another campaign ({setup}, not {expected}); use its options, or another file"
        ))),
        None => Ok(records),
    }
}

impl Outputs {
    /// Whether records are written to a terminal, where a progress line would interleave with them.
    pub(super) fn is_streaming_to_terminal(&self) -> bool {
        self.is_stdout_used && io::stdout().is_terminal()
    }

    pub(super) fn append_record(&mut self, record: &RunRecord, is_new: bool) -> Result<(), Stop> {
        for journal in self.journals.iter_mut().filter(|journal| is_new || !journal.is_resumed) {
            let text = std::mem::take(&mut journal.pending_text) + &journal.format.format_line(record);
            journal.file.write_and_commit(text)?;
        }
        Ok(())
    }

    pub(super) fn write_reports(self, comparison: &Comparison) -> Result<(), Stop> {
        self.markdown.map_or(Ok(()), |mut file| file.write_and_commit(comparison.markdown()))?;
        self.html.map_or(Ok(()), |mut file| file.write_and_commit(comparison.html()))?;
        if let Some(directory) = self.plot_directory {
            let inputs = list_input_names(comparison.campaign);
            for chart in comparison.build_charts() {
                let path = directory.join(chart.name).with_extension("svg");
                OutputFile::create(&path, &inputs)?.write_and_commit(chart.svg)?;
            }
        }
        if self.is_stdout_used {
            return Ok(());
        }
        let width = detect_width();
        let times = match comparison.rows.len() {
            ..=MAX_PRINTED_ROWS => format_table(&comparison.build_time_table(), width),
            count => wrap_text(
                &format!("--markdown, --html and --csv give the time on each of the {count} instances."),
                width,
            ),
        };
        let summary = format_table(&comparison.build_summary_table(), width);
        output::print(&format!("{times}\n\n{summary}\n\n{}\n", wrap_text(&comparison.verdict(), width)))?;
        output::flush()
    }
}
