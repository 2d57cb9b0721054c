//! Parses job tables, and generates random instances. The grammar is in `docs/problems/schedule.md`.

use itertools::Itertools;
use rand::RngExt;

use super::Schedule;
use crate::input::{
    BuiltIn, FixedPoint, Input, InputSummary, NumberColumn, Row, Separator, Table, is_number, normalize_heading,
    quote_excerpt,
};
use crate::{Stop, Value};

/// The maximum number of jobs.
const MAX_JOBS: usize = 10_000_000;
/// From this many lengths on, a second line that equals their number is unlikely to be a coincidence.
const MIN_COUNTED_JOBS: usize = 8;
const FAMILIES: &[&str] = &["random"];

#[rustfmt::skip]
const LENGTH_HEADINGS: &[&str] = &[
    "length", "lengths", "duration", "durations", "time", "times", "processingtime", "proctime", "runtime",
    "executiontime", "bursttime", "seconds", "minutes", "hours", "days", "p", "pj", "dauer", "durée", "duración",
];
/// Headings that name the length only if no other column can.
const SIZE_HEADINGS: &[&str] = &["size", "weight", "load", "cost", "work", "value"];
#[rustfmt::skip]
const NAME_HEADINGS: &[&str] = &[
    "name", "jobname", "taskname", "job", "jobs", "task", "tasks", "item", "process", "id", "jobid", "taskid",
];
/// Headings of a column that would repeat a job.
const QUANTITY_HEADINGS: &[&str] = &["count", "quantity", "qty", "copies"];
const TOTAL_LABELS: &[&str] = &["total", "totals", "grandtotal", "subtotal", "gesamt", "summe"];

/// The columns of a table with one job in each row.
#[derive(Clone, Copy)]
struct JobColumns {
    name: Option<usize>,
    length: usize,
}

/// The jobs in `input`, on two machines. `selectors` is the option `columns`.
pub(super) fn read_jobs(input: &Input, selectors: &[String]) -> Result<Schedule, Stop> {
    if let Some(family) = input.parse_built_in(FAMILIES) {
        if !selectors.is_empty() {
            return Err(Stop::usage("the option columns does not apply to a built-in input"));
        }
        return generate_jobs(&family);
    }
    let text = input.open_or_suggest(FAMILIES)?.read_to_end()?;
    let mut table = parse_table(input, &text, Separator::detect(&text), selectors)?;
    if table.separator == Separator::Delimiter(b',')
        && table.header().is_some_and(|header| header.len() == 1)
        && table.rows().all(|row| row.len() <= 2)
    {
        // Under a header of one column, a comma is a decimal mark.
        table = parse_table(input, &text, Separator::Delimiter(b';'), selectors)?;
    }
    let columns = if selectors.is_empty() { infer_columns(&table)? } else { Some(select_columns(&table, selectors)?) };
    let mut lengths = NumberColumn::new(input, "length");
    for row in table.rows() {
        for column in columns.map_or(0..row.len(), |JobColumns { length, .. }| length..length + 1) {
            if lengths.push(row.cell(column), row.line)? < 0 {
                return Err(input.error_at(row.line, format!("negative length {}", row.cell(column))));
            }
        }
    }
    check_job_count(lengths.len())?;
    let FixedPoint { mut values, scale } = lengths.into_fixed_point(u64::MAX.into())?;
    if let Some(columns) = columns
        && ends_with_total(&table, columns, &values, selectors.is_empty())?
    {
        table.remove_last_row();
        values.pop();
    }

    let used_columns = columns.iter().flat_map(|columns| columns.name.into_iter().chain([columns.length]));
    let summary = InputSummary::new(if columns.is_some() { "jobs" } else { "lengths" })
        .with_columns(used_columns.map(|column| table.describe_column(column)));
    input.record_summary(summary.with_size("jobs", values.len()).with_size("decimal_places", scale as usize));
    let name_column = columns.and_then(|columns| columns.name);
    let names = table.rows().filter_map(|row| Some(row.cell(name_column?).to_owned())).collect();
    Ok(Schedule { scale, names, ..Schedule::new(values.into_iter().map(|value| value as u64).collect(), 2) })
}

fn parse_table<'a>(
    input: &'a Input,
    text: &str,
    separator: Separator,
    selectors: &[String],
) -> Result<Table<'a>, Stop> {
    let mut table = Table::parse_with(input, text, separator)?;
    let headings = [LENGTH_HEADINGS, SIZE_HEADINGS, NAME_HEADINGS].concat();
    table.detect_header(selectors, |cell| headings.contains(&&*normalize_heading(cell)))?;
    table.join_name_words();
    table.check_comments()?;
    if table.row_count() == 0 { Err(input.error("no job lengths found")) } else { Ok(table) }
}

fn select_columns(table: &Table, selectors: &[String]) -> Result<JobColumns, Stop> {
    let (name, length) = match selectors {
        [length] => (None, length),
        [name, length] => (Some(name), length),
        _ => return Err(Stop::usage("the option columns takes LENGTH or NAME,LENGTH")),
    };
    let columns = JobColumns {
        name: name.map(|name| table.select_column(name)).transpose()?,
        length: table.select_column(length)?,
    };
    if !is_number(length) {
        table.check_alignment()?;
    }
    table.check_width(table.header().map_or(usize::MAX, Row::len))?;
    Ok(columns)
}

fn ambiguity_error(table: &Table, line: u64, cause: impl Into<String>) -> Stop {
    table.input.error_at(line, cause).with_hint("columns", "[NAME,]LENGTH")
}

/// The columns according to the header or the cell types, or `None` if every cell is a length.
fn infer_columns(table: &Table) -> Result<Option<JobColumns>, Stop> {
    let is_numeric = table.rows().all(|row| row.cells().all(is_number));
    // Between spaces, `Processing time` and `My jobs` are one heading or a title.
    let is_phrase = |header: Row| {
        let is_one_heading = LENGTH_HEADINGS.contains(&&*normalize_heading(&header.cells().join("")));
        let has_length_heading = !header.find_headings(&[LENGTH_HEADINGS, SIZE_HEADINGS].concat()).is_empty();
        header.len() == 1 || table.separator == Separator::Whitespace && (is_one_heading || !has_length_heading)
    };
    match table.header() {
        Some(header)
            if table.rows().all(|row| row.len() == 1)
                && (header.len() == 1 || table.separator == Separator::Whitespace) =>
        {
            Ok(Some(JobColumns { name: None, length: 0 }))
        }
        Some(header) if !is_phrase(header) || !is_numeric => match_headings(table, header).map(Some),
        _ if is_numeric || table.row(0).is_some_and(|row| is_number(row.cell(0)) && row.len() != 2) => {
            check_unlabeled_numbers(table).map(|()| None)
        }
        _ => check_named_rows(table).map(|()| Some(JobColumns { name: Some(0), length: 1 })),
    }
}

fn match_headings(table: &Table, header: Row) -> Result<JobColumns, Stop> {
    table.check_alignment()?;
    let format_columns = |columns: &[usize]| columns.iter().map(|&column| table.describe_column(column)).join(" or ");
    let name_columns = NAME_HEADINGS.iter().flat_map(|heading| header.find_headings(&[heading])).collect_vec();
    let mut candidates = header.find_headings(LENGTH_HEADINGS);
    if candidates.is_empty() {
        let is_index = |column: usize| name_columns.contains(&column) || header.cell(column).is_empty();
        candidates.extend(
            (0..header.len())
                .filter(|&column| !is_index(column) && table.rows().any(|row| is_number(row.cell(column)))),
        );
    }
    let length = match candidates[..] {
        [length] => length,
        [] => return Err(ambiguity_error(table, header.line, "no column contains lengths")),
        _ => {
            return Err(ambiguity_error(
                table,
                header.line,
                format!("the lengths may be in column {}", format_columns(&candidates)),
            ));
        }
    };
    if let Some(&column) = header.find_headings(QUANTITY_HEADINGS).iter().find(|&&column| column != length) {
        let cause = format!("column {} may repeat jobs, but each row is one job", table.describe_column(column));
        return Err(ambiguity_error(table, header.line, cause));
    }
    let text_column = || {
        (0..header.len()).find(|&column| {
            column != length && table.rows().any(|row| !row.cell(column).is_empty() && !is_number(row.cell(column)))
        })
    };
    Ok(JobColumns { name: name_columns.first().copied().or_else(text_column), length })
}

/// Fails unless `name length` is the only interpretation of a table without a header.
fn check_named_rows(table: &Table) -> Result<(), Stop> {
    if let Some(row) = table.rows().find(|row| row.len() > 2) {
        return Err(ambiguity_error(
            table,
            row.line,
            format!("expected a name and a length, found {} cells", row.len()),
        ));
    }
    let (Some(first), Some(second), Separator::Whitespace) = (table.row(0), table.row(1), table.separator) else {
        return Ok(());
    };
    let cause =
        if table.rows().all(|row| row.cell(1).contains(',')) && !table.rows().map(|row| row.cell(0)).all_unique() {
            "the comma is either a decimal mark or the separator"
        } else if first.cell(0).contains(' ')
            && second.line > first.line + 1
            && table.row(2).is_some_and(|third| third.line == second.line + 1)
        {
            "the first row is either a title or a job"
        } else {
            return Ok(());
        };
    Err(table.input.error_at(first.line, format!("{cause}; add a header with the columns job and length")))
}

/// Fails if some of the numbers may be job numbers, counts or the halves of a decimal, instead of lengths.
fn check_unlabeled_numbers(table: &Table) -> Result<(), Stop> {
    let first = table.row(0).expect("the table has a row");
    let (row_count, width) = (table.row_count(), first.len());
    if row_count > 1 && width > 1 && table.rows().all(|row| row.len() == width) {
        let has_identifiers = table.rows().all(|row| row.cell(0).parse::<u64>().is_ok())
            && table.rows().map(|row| row.cell(0)).all_unique();
        let is_numbering = |column: usize| table.find_numbering(column).is_some_and(|start| start <= 1 || column == 0);
        let narrow_identifiers = (has_identifiers && row_count > 2 && width <= 3).then_some(0);
        if let Some(column) = (0..width).find(|&column| is_numbering(column)).or(narrow_identifiers) {
            let cause =
                format!("column {} contains either lengths or job numbers; put one length on each line", column + 1);
            return Err(ambiguity_error(table, first.line, cause));
        }
    }
    if table.separator == Separator::Delimiter(b',')
        && table.rows().all(|row| row.len() <= 2 && !row.cells().any(|cell| cell.contains('.')))
        && let Some(pair) = table.rows().find(|row| row.len() == 2)
    {
        let (integer, fraction) = (pair.cell(0), pair.cell(1));
        let cause = format!(
            "{integer},{fraction} is either one length or two; write {integer}.{fraction} or {integer} {fraction}, or add the header \"length\""
        );
        return Err(table.input.error_at(pair.line, cause));
    }
    // Benchmark files start with the number of jobs, alone or next to the number of machines.
    let mut remaining: usize = table.rows().map(Row::len).sum();
    for (index, row) in table.rows().take(2).enumerate().take_while(|(index, row)| index + row.len() <= 2) {
        remaining -= row.len();
        let differs_in_width = table.row(index + 1).is_some_and(|next| next.len() != row.len());
        let is_plausible =
            index + row.len() == 1 || differs_in_width || (row.len() == 1 && remaining >= MIN_COUNTED_JOBS);
        if table.header().is_none()
            && remaining > 1
            && is_plausible
            && row.cells().any(|cell| cell.parse() == Ok(remaining))
        {
            let cause = format!(
                "{remaining} is either a length or the number of jobs; delete the count, or add the header \"length\""
            );
            return Err(table.input.error_at(row.line, cause));
        }
    }
    Ok(())
}

/// Whether the last row is labeled as a total and equals the sum of the others, which is reported in a warning.
/// With `is_strict`, any other row that may be a total is an error.
fn ends_with_total(table: &Table, columns: JobColumns, lengths: &[Value], is_strict: bool) -> Result<bool, Stop> {
    let (sum, last_index) = (lengths.iter().sum::<Value>(), lengths.len() - 1);
    let label_columns =
        [Some(0), columns.name].into_iter().flatten().filter(|&column| column != columns.length).dedup();
    if last_index == 0 || label_columns.clone().next().is_none() {
        return Ok(false);
    }
    for (index, row) in table.rows().enumerate() {
        let label = label_columns.clone().map(|column| row.cell(column)).find(|cell| !cell.is_empty()).unwrap_or("");
        let normalized = normalize_heading(label);
        let is_total = TOTAL_LABELS.contains(&&*normalized);
        let may_be_total = is_total || label.is_empty() || normalized.contains("total") || normalized == "sum";
        // A spreadsheet rounds the total and each term separately.
        let deviation = (sum - 2 * lengths[index]).abs();
        let is_near_sum = deviation <= (last_index as Value).min(lengths[index] / 100);
        if may_be_total && deviation == 0 && index == last_index && (is_total || last_index > 1) {
            table.input.warn(format!("line {} is the total of the other rows, and is not a job", row.line));
            return Ok(true);
        } else if is_strict && (is_total || may_be_total && is_near_sum) {
            let cause = format!("{} is either a job or a total; delete the row if it is a total", quote_excerpt(label));
            return Err(ambiguity_error(table, row.line, cause));
        }
    }
    Ok(false)
}

/// Uniformly random lengths from 1 to 2^bits − 1.
fn generate_jobs(family: &BuiltIn) -> Result<Schedule, Stop> {
    family.check_parameters(&["bits", "seed"])?;
    let (job_count, bits, mut rng) =
        (family.parse_argument("random:40,bits=32")?, family.parse_parameter("bits", 32)?, family.new_rng()?);
    check_job_count(job_count)?;
    if !(1..=u64::BITS).contains(&bits) {
        return Err(Stop::limit(format!("invalid value {bits} for parameter bits: expected 1 to 64")));
    }
    Ok(Schedule::new((0..job_count).map(|_| rng.random_range(1..=u64::MAX >> (u64::BITS - bits))).collect(), 2))
}

fn check_job_count(job_count: usize) -> Result<(), Stop> {
    if job_count > MAX_JOBS {
        Err(Stop::limit(format!("{job_count} jobs exceed the limit of {MAX_JOBS}")))
    } else {
        Ok(())
    }
}
