//! Detects a table's separator, and normalizes its text to the RFC 4180 that the `csv` crate parses.

use itertools::Itertools;

use crate::Stop;
use crate::input::{Input, is_number};

/// Lines examined by separator detection: enough to outvote titles and a few unusual names.
const SAMPLE_LINES: usize = 200;

/// The boundary between the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Separator {
    /// One ASCII character. Cells may be empty.
    Delimiter(u8),
    /// Any run of spaces and tabs.
    Whitespace,
}

/// Whether `line` starts with `#`, `%`, `//` or a Markdown code fence.
pub(crate) fn is_comment(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t']);
    line.starts_with(['#', '%']) || line.starts_with("//") || line.starts_with("```")
}

/// The delimiter of Excel's first line `sep=;`.
fn parse_directive(line: &str) -> Option<u8> {
    line.trim_matches('"').strip_prefix("sep=")?.bytes().exactly_one().ok().filter(|&byte| byte != b'"')
}

impl Separator {
    /// The most frequent of tab, semicolon, bar and comma that is in most lines with several cells, or else white space.
    pub(crate) fn detect(text: &str) -> Self {
        if let Some(delimiter) = text.lines().next().and_then(parse_directive) {
            return Self::Delimiter(delimiter);
        }
        let remove_quoted = |line: &str| line.split('"').step_by(2).join("q").trim().to_owned();
        let lines = text.lines().filter(|line| !is_comment(line)).take(50 * SAMPLE_LINES).map(remove_quoted);
        let lines = lines.filter(|line| line.contains([' ', '\t', ',', ';', '|'])).take(SAMPLE_LINES).collect_vec();
        // In `A B 2,5` the comma is a decimal mark, unless a header such as `name,size` has as many commas.
        let has_decimal_commas = |line: &str| {
            line.contains([' ', '\t']) && line.split_whitespace().filter(|word| word.contains(',')).all(is_number)
        };
        let has_comma_header = lines.iter().find(|line| line.contains(',')).is_some_and(|header| {
            let comma_count = header.matches(',').count();
            let mut rows = lines.iter().skip_while(|line| *line != header);
            !has_decimal_commas(header)
                && !header.contains(", ")
                && rows.all(|row| row.matches(',').count() == comma_count)
        });
        let is_delimited = |line: &str, delimiter: u8| {
            line.contains(delimiter as char) && (delimiter != b',' || has_comma_header || !has_decimal_commas(line))
        };
        let count_votes = |delimiter: u8| {
            // The last line, which is no title, breaks a tie.
            let tie_break = lines.last().is_some_and(|line| is_delimited(line, delimiter));
            2 * lines.iter().filter(|line| is_delimited(line, delimiter)).count() + usize::from(tie_break)
        };
        // Of equally frequent delimiters the last wins: it is the least likely to be part of a name or a number.
        let candidates = b",|;\t".iter().copied().filter(|&delimiter| count_votes(delimiter) > lines.len());
        candidates.max_by_key(|&delimiter| count_votes(delimiter)).map_or(Self::Whitespace, Self::Delimiter)
    }

    pub(super) fn to_byte(self) -> u8 {
        if let Self::Delimiter(delimiter) = self { delimiter } else { b' ' }
    }
}

/// A table's text with exactly one record for each element of `lines`.
#[derive(Default)]
pub(super) struct NormalizedText {
    pub records: Vec<u8>,
    /// The line number on which each record starts.
    pub lines: Vec<u64>,
    /// The comment lines, with their numbers.
    pub comments: Vec<(u64, String)>,
}

/// The position of the normalizer within a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    CellStart,
    Unquoted,
    Quoted,
    AfterQuote,
}

/// Removes comments, blank lines, enclosing brackets and the padding around quotes, which `csv` does not know.
/// Rejects the malformed quoting that `csv` would accept.
pub(super) fn normalize_text(
    input: &Input,
    text: &str,
    separator: Separator,
    first_line: u64,
) -> Result<NormalizedText, Stop> {
    let mut output = NormalizedText { records: Vec::with_capacity(text.len() + 1), ..Default::default() };
    let (delimiter, is_whitespace) = (separator.to_byte(), separator == Separator::Whitespace);
    let (mut state, mut poller) = (State::CellStart, input.limits.new_poller());
    for (number, mut line) in (first_line..).zip(text.lines()) {
        poller.tick()?;
        if state != State::Quoted {
            if is_comment(line) {
                output.comments.push((number, line.trim().to_owned()));
                continue;
            }
            line = strip_brackets(line, delimiter);
            if line.trim().is_empty() || (number == 1 && parse_directive(line).is_some()) {
                continue;
            }
            output.lines.push(number);
            state = State::CellStart;
        }
        for (index, byte) in line.bytes().enumerate() {
            let byte = if is_whitespace && byte == b'\t' && state != State::Quoted { b' ' } else { byte };
            let is_padding = matches!(byte, b' ' | b'\t');
            state = match (state, byte) {
                (State::Quoted, b'"') => State::AfterQuote,
                (State::Quoted, _) | (State::CellStart, b'"') => State::Quoted,
                (State::AfterQuote, b'"') if output.records.last() == Some(&b'"') => State::Quoted,
                (State::CellStart, b'#') if is_whitespace && line[index..].starts_with("# ") => break,
                (State::CellStart, b' ') if is_whitespace => continue,
                _ if byte == delimiter => State::CellStart,
                (State::CellStart | State::AfterQuote, _) if is_padding => continue,
                (State::AfterQuote, _) => {
                    return Err(
                        input.error_at(number, "text after a closing quote; inside quotes, write a quote twice")
                    );
                }
                _ => State::Unquoted,
            };
            output.records.push(byte);
        }
        output.records.push(b'\n');
    }
    match output.lines.last() {
        Some(&line) if state == State::Quoted => Err(input.error_at(line, "unterminated quote")),
        _ => Ok(output),
    }
}

/// The cells of a printed tuple or array, such as `[[1, 2],`, or of a Markdown row. Any other line is unchanged.
fn strip_brackets(line: &str, delimiter: u8) -> &str {
    let trimmed = line.trim();
    if delimiter == b'|'
        && let Some(cells) = trimmed.strip_circumfix('|', '|')
    {
        let is_rule = cells.contains("--") && cells.trim_matches(['-', ':', '|', ' ']).is_empty();
        return if is_rule { "" } else { cells };
    }
    if !trimmed.starts_with(['(', '[', ']']) {
        return line;
    }
    let bracketed = trimmed.trim_end_matches(',');
    let cells = bracketed.trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
    let is_enclosed = (cells.is_empty() || bracketed.ends_with([')', ']'])) && !cells.contains(['(', '[', ')', ']']);
    if is_enclosed { cells } else { line }
}
