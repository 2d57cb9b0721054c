//! Records as JSON lines or CSV: written one at a time, and read back to resume a campaign.

use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::csv_row;
use super::record::{Measurement, RunRecord, STATISTIC_COLUMNS};
use crate::Error;

/// How a CSV column maps to JSON.
#[derive(Clone, Copy, PartialEq)]
enum ColumnType {
    Text,
    Number,
    /// A number in the nested object of this name.
    Nested(&'static str),
}

fn list_columns() -> impl Iterator<Item = (&'static str, ColumnType)> {
    let groups: [(&[&str], ColumnType); 9] = [
        (&["problem", "instance", "solver", "engine", "encoding"], ColumnType::Text),
        (&["seed", "repeat"], ColumnType::Number),
        (&["status", "sense"], ColumnType::Text),
        (&["objective", "bound"], ColumnType::Number),
        (&["count"], ColumnType::Text),
        (&["read", "encode", "solve", "total"], ColumnType::Nested("seconds")),
        (&["peak_bytes"], ColumnType::Number),
        (&STATISTIC_COLUMNS, ColumnType::Nested("stats")),
        (&["setup", "failure", "reason"], ColumnType::Text),
    ];
    groups.into_iter().flat_map(|(names, column_type)| names.iter().map(move |&name| (name, column_type)))
}

/// A file format with one record per line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JournalFormat {
    /// JSON Lines.
    Json,
    /// CSV with a header.
    Csv,
}

impl JournalFormat {
    /// The text before the first record.
    pub fn format_header(self) -> String {
        if self == Self::Csv { list_columns().map(|(name, _)| name).join(",") + "\n" } else { String::new() }
    }

    /// A record with its line end.
    pub fn format_line(self, record: &RunRecord) -> String {
        match self {
            Self::Json => serde_json::to_string(record).expect("a record has only string keys") + "\n",
            Self::Csv => format_csv_line(record),
        }
    }

    /// The records in `text`, the content of `file`. A truncated last line is ignored.
    pub fn parse_records(self, file: &str, text: &str) -> Result<Vec<RunRecord>, Error> {
        let build_error = |line, cause: String| {
            Error::input(file.to_owned(), Some(line), format!("not a record of `compare`: {cause}"))
        };
        let text = text.trim_start_matches('\u{feff}');
        let expected_prefix = if self == Self::Csv { self.format_header() } else { r#"{"problem":"#.to_owned() };
        if !text.starts_with(expected_prefix.trim_end()) && !expected_prefix.starts_with(text) {
            return Err(build_error(1, format!("expected {}", expected_prefix.trim_end())));
        }
        let lines = text.split_inclusive('\n').zip(1..).skip(usize::from(self == Self::Csv));
        let mut records = Vec::new();
        for (line, number) in lines.filter(|(line, _)| !line.trim().is_empty()) {
            let record = if self == Self::Csv { parse_csv_line(line) } else { parse_json_line(line) };
            if line.ends_with('\n') {
                records.push(record.map_err(|cause| build_error(number, cause))?);
            }
        }
        Ok(records)
    }
}

fn format_csv_line(record: &RunRecord) -> String {
    let (objective, bound) = (record.measurement.result.objective, record.measurement.result.bound);
    let json = serde_json::to_value(record).expect("a record has only string keys");
    let cells = list_columns().map(|(name, column_type)| {
        let value = if let ColumnType::Nested(object) = column_type { &json[object][name] } else { &json[name] };
        match (name, value) {
            (_, Json::Null) => String::new(),
            // A JSON value would round these to floats.
            ("objective", _) => objective.iter().map(|exact| exact.0).join(""),
            ("bound", _) => bound.iter().map(|exact| exact.0).join(""),
            (_, Json::String(text)) => csv_row::escape_text(text),
            _ => value.to_string(),
        }
    });
    csv_row::format_row(cells)
}

fn parse_json_line(line: &str) -> Result<RunRecord, String> {
    let record =
        serde_json::from_str(line).and_then(|key| Ok(RunRecord { key, measurement: Measurement::parse_json(line)? }));
    record.map_err(|error| error.to_string())
}

fn parse_csv_line(line: &str) -> Result<RunRecord, String> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(line.as_bytes());
    let cells = reader.records().next().transpose().map_err(|error| error.to_string())?.unwrap_or_default();
    if cells.len() != list_columns().count() {
        return Err(format!("found {} cells, expected {}", cells.len(), list_columns().count()));
    }
    let (mut members, mut objects) = (Vec::new(), Map::from_iter([("stats".to_owned(), Map::new().into())]));
    for ((name, column_type), cell) in list_columns().zip(&cells).filter(|(_, cell)| !cell.is_empty()) {
        let parse_number = || cell.parse::<serde_json::Number>().map_err(|_| format!("{name} is not a number"));
        match column_type {
            ColumnType::Text => {
                members.push(format!("{name:?}:{}", Json::from(cell.strip_prefix('\'').unwrap_or(cell))))
            }
            ColumnType::Number => members.push(parse_number().map(|_| format!("{name:?}:{cell}"))?),
            ColumnType::Nested(object) => objects.entry(object).or_insert(Json::Null)[name] = parse_number()?.into(),
        }
    }
    members.extend(objects.iter().map(|(name, object)| format!("{name:?}:{object}")));
    parse_json_line(&format!("{{{}}}", members.join(",")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::Abort;

    #[test]
    fn aborted_runs_round_trip() {
        for (fields, expected) in [
            (r#""status":"skipped""#, Abort::Skipped),
            (r#""status":"unknown""#, Abort::Killed),
            (r#""status":"skipped","failure":"refused""#, Abort::Refused),
            (r#""status":"error","failure":"wrong""#, Abort::Wrong),
        ] {
            let run = r#""problem":"p","instance":"4","solver":"s","seed":0,"repeat":1,"setup":"solve""#;
            let line = format!(r#"{{{run},"engine":"dpll","encoding":null,{fields},"stats":{{}},"reason":"r"}}"#);
            let record = parse_json_line(&line).unwrap();
            assert_eq!(record.measurement.abort, Some(expected));
            assert_eq!(serde_json::to_value(&record).unwrap(), serde_json::from_str::<Json>(&line).unwrap());
            assert_eq!(parse_csv_line(&format_csv_line(&record)).unwrap(), record);
        }
    }

    const LINE: &str = r#"{"problem":"p","instance":"=1+\"2\",3","engine":"dpll","encoding":null,"status":"optimal","sense":"least","objective":-12345678901234567890.10,"seconds":{"read":0.5,"encode":0.0,"solve":1e-7,"total":0.75},"stats":{"nodes":5},"solver":"'s","seed":7,"repeat":1,"setup":"solve"}"#;

    #[test]
    fn formats_round_trip_and_ignore_a_truncated_line() {
        let record = parse_json_line(LINE).unwrap();
        assert_eq!(JournalFormat::Json.format_line(&record).trim_end(), LINE);
        assert!(
            JournalFormat::Csv
                .format_line(&record)
                .starts_with(r#"p,"'=1+""2"",3",''s,dpll,,7,1,optimal,least,-12345678901234567890.10,"#)
        );
        for format in [JournalFormat::Json, JournalFormat::Csv] {
            let line = format.format_line(&record);
            let text = format!("{}{line}{}", format.format_header(), &line[..line.len() / 2]);
            assert_eq!(format.parse_records("f", &text).unwrap(), std::slice::from_ref(&record));
            assert_eq!(format.parse_records("f", "").unwrap(), []);
            assert!(format.parse_records("f", "someone's notes").is_err());
            assert!(format.parse_records("f", &format!("{text}\n")).is_err());
        }
    }
}
