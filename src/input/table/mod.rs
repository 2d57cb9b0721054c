//! The table reader of all problems: rows of text cells with line numbers, and an optional header.
//!
//! A table is CSV with any [`Separator`]. Cells are trimmed. Comments, empty rows and trailing empty cells are omitted.
//! The meaning of the cells, and which row is the header, is for each format's grammar to decide.

mod header;
mod split;

use itertools::Itertools;
pub(crate) use split::{Separator, is_comment};

use super::{Input, describe_unknown_name, is_number, quote_excerpt};
use crate::Stop;

/// The maximum number of title rows above a header.
pub(crate) const MAX_TITLE_ROWS: usize = 10;

/// A parsed table.
pub(crate) struct Table<'a> {
    pub input: &'a Input,
    pub separator: Separator,
    /// The cells of all rows, concatenated.
    cells: csv::StringRecord,
    spans: Vec<RowSpan>,
    /// The index in `spans` of the header.
    header: Option<usize>,
    /// The index in `spans` of the first data row.
    first_row: usize,
    comments: Vec<(u64, String)>,
}

/// A row's line number and its range in [`Table::cells`].
#[derive(Clone, Copy)]
struct RowSpan {
    line: u64,
    start: u32,
    len: u32,
}

/// One row. Its last cell is not empty.
#[derive(Clone, Copy)]
pub(crate) struct Row<'t> {
    /// The line number on which the row starts, from 1.
    pub line: u64,
    cells: &'t csv::StringRecord,
    start: usize,
    len: usize,
}

impl<'t> Row<'t> {
    /// The number of cells, which is at least 1.
    pub(crate) fn len(self) -> usize {
        self.len
    }

    /// The cell in `column`, from 0. It is empty past the end of the row.
    pub(crate) fn cell(self, column: usize) -> &'t str {
        if column < self.len { &self.cells[self.start + column] } else { "" }
    }

    pub(crate) fn cells(self) -> impl DoubleEndedIterator<Item = &'t str> + ExactSizeIterator + Clone {
        (0..self.len).map(move |column| self.cell(column))
    }

    pub(crate) fn has_number(self) -> bool {
        self.cells().any(is_number)
    }

    /// The columns whose [normalized](normalize_heading) cell is one of `headings`.
    pub(crate) fn find_headings(self, headings: &[&str]) -> Vec<usize> {
        self.cells().positions(|cell| headings.contains(&&*normalize_heading(cell))).collect()
    }
}

/// A heading in lower case, without its unit and punctuation: `Run_Time (min)` becomes `runtime`.
pub(crate) fn normalize_heading(cell: &str) -> String {
    let name = cell.split(['(', '[']).next().unwrap_or(cell);
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<'a> Table<'a> {
    /// Parses `text`, the whole content of `input`, with the [detected](Separator::detect) separator.
    pub(crate) fn parse(input: &'a Input, text: &str) -> Result<Self, Stop> {
        Self::parse_with(input, text, Separator::detect(text))
    }

    /// Parses `text` with the given separator. Every row is a data row until [`Table::set_header`] is called.
    pub(crate) fn parse_with(input: &'a Input, text: &str, separator: Separator) -> Result<Self, Stop> {
        Self::parse_chunk(input, text, separator, 1)
    }

    /// As [`Table::parse_with`], for the part of a stream that starts on line `first_line`.
    pub(crate) fn parse_chunk(
        input: &'a Input,
        text: &str,
        separator: Separator,
        first_line: u64,
    ) -> Result<Self, Stop> {
        // Two copies of the text, and offsets for cells of about four bytes.
        input.limits.check_memory(6 * text.len() as u64, "parsing the table")?;
        let split::NormalizedText { records, lines, comments } =
            split::normalize_text(input, text, separator, first_line)?;
        let mut builder = csv::ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(separator.to_byte())
            .terminator(csv::Terminator::Any(b'\n'));
        let (mut reader, mut record) = (builder.from_reader(&records[..]), csv::StringRecord::new());
        let (mut cells, mut spans) = (csv::StringRecord::new(), Vec::with_capacity(lines.len()));
        let mut poller = input.limits.new_poller();
        for line in lines {
            poller.tick()?;
            reader.read_record(&mut record).map_err(|error| input.error_at(line, error.to_string()))?;
            let len = record.len() - record.iter().rev().take_while(|cell| cell.trim().is_empty()).count();
            if len > 0 {
                // `Source` limits the text to 2 GiB, so the counts fit.
                spans.push(RowSpan { line, start: cells.len() as u32, len: len as u32 });
                cells.extend(record.iter().take(len).map(str::trim));
            }
        }
        Ok(Self { input, separator, cells, spans, header: None, first_row: 0, comments })
    }

    fn to_row(&self, span: RowSpan) -> Row<'_> {
        Row { line: span.line, cells: &self.cells, start: span.start as usize, len: span.len as usize }
    }

    /// The data rows.
    pub(crate) fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> + ExactSizeIterator + Clone {
        self.spans[self.first_row..].iter().map(|&span| self.to_row(span))
    }

    /// The data row with this index.
    pub(crate) fn row(&self, index: usize) -> Option<Row<'_>> {
        self.spans.get(self.first_row + index).map(|&span| self.to_row(span))
    }

    pub(crate) fn row_count(&self) -> usize {
        self.spans.len() - self.first_row
    }

    pub(crate) fn header(&self) -> Option<Row<'_>> {
        self.header.map(|index| self.to_row(self.spans[index]))
    }

    /// The comment lines with their numbers, including the comment marker.
    pub(crate) fn comments(&self) -> &[(u64, String)] {
        &self.comments
    }

    /// Makes the data row `index` the header. The rows above it become titles.
    pub(crate) fn set_header(&mut self, index: usize) {
        self.header = Some(self.first_row + index);
        self.skip_rows(index + 1);
    }

    /// Excludes the first `count` data rows.
    pub(crate) fn skip_rows(&mut self, count: usize) {
        self.first_row = self.spans.len().min(self.first_row + count);
    }

    /// Excludes the last data row, of which there must be one.
    pub(crate) fn remove_last_row(&mut self) {
        self.spans.pop();
    }

    /// In a table separated by white space, joins each heading with its unit, as in `time (min)`, and the words at the
    /// start of each row into one name, as in `New York 3 4`.
    pub(crate) fn join_name_words(&mut self) {
        if self.separator != Separator::Whitespace {
            return;
        }
        if let Some(index) = self.header {
            let headings = self.to_row(self.spans[index]).cells().map(str::to_owned).coalesce(|heading, next| {
                if next.starts_with(['(', '[']) { Ok(format!("{heading} {next}")) } else { Err((heading, next)) }
            });
            self.replace_cells(index, headings.collect());
        }
        for index in self.first_row..self.spans.len() {
            let row = self.to_row(self.spans[index]);
            let max_words = self.header().map_or(usize::MAX, |header| row.len().saturating_sub(header.len()) + 1);
            let word_count = row.cells().position(is_number).unwrap_or(0).min(max_words);
            if word_count > 1 {
                let name = row.cells().take(word_count).join(" ");
                self.replace_cells(
                    index,
                    [name].into_iter().chain(row.cells().skip(word_count).map(str::to_owned)).collect(),
                );
            }
        }
    }

    fn replace_cells(&mut self, span_index: usize, cells: Vec<String>) {
        let span = &mut self.spans[span_index];
        (span.start, span.len) = (self.cells.len() as u32, cells.len() as u32);
        self.cells.extend(cells);
    }

    /// Fails unless each cell is below its heading. Between spaces, a heading of two words or an empty cell would shift
    /// the columns, so there a row must have exactly the header's width.
    pub(crate) fn check_alignment(&self) -> Result<(), Stop> {
        let Some(header) = self.header() else { return Ok(()) };
        if let Some(row) = self.rows().find(|row| self.separator == Separator::Whitespace && row.len() < header.len()) {
            let cause =
                format!("expected {} cells, found {}; quote a heading of several words", header.len(), row.len());
            return Err(self.input.error_at(row.line, cause));
        }
        self.check_width(header.len())
    }

    /// Fails on the first data row with more than `width` cells.
    pub(crate) fn check_width(&self, width: usize) -> Result<(), Stop> {
        let Some(row) = self.rows().find(|row| row.len() > width) else { return Ok(()) };
        let cause = format!("expected {width} cells, found {}; quote a cell that contains the separator", row.len());
        Err(self.input.error_at(row.line, cause))
    }

    /// The smallest value in `column`, if its cells are consecutive integers in any order.
    pub(crate) fn find_numbering(&self, column: usize) -> Option<u64> {
        let numbers: Option<Vec<u64>> = self.rows().map(|row| row.cell(column).parse().ok()).collect();
        let numbers = numbers?.into_iter().sorted_unstable().collect_vec();
        numbers.first().copied().filter(|_| numbers.iter().tuple_windows().all(|(low, high)| high - low == 1))
    }

    /// The column that `selector`, an element of the option `columns`, names: by number from 1, or by heading.
    pub(crate) fn select_column(&self, selector: &str) -> Result<usize, Stop> {
        let (selector, header) = (selector.trim(), self.header());
        let fail = |cause: String| self.input.error_at(header.map_or(0, |header| header.line), cause);
        if let Ok(number) = selector.parse::<usize>() {
            let width = header.into_iter().chain(self.rows()).map(Row::len).max().unwrap_or(0);
            let column = number.checked_sub(1).filter(|&column| column < width);
            return column.ok_or_else(|| fail(format!("no column {number}: the columns are numbered 1 to {width}")));
        }
        let header = header.ok_or_else(|| fail(format!("no header has the column {}", quote_excerpt(selector))))?;
        let mut columns = header.cells().positions(|cell| cell == selector).collect_vec();
        if columns.is_empty() {
            columns = header.find_headings(&[&normalize_heading(selector)]);
        }
        match columns[..] {
            [column] => Ok(column),
            [] => Err(fail(describe_unknown_name("column", selector, header.cells()))),
            _ => Err(fail(format!("several columns match {}; select one by number", quote_excerpt(selector)))),
        }
    }

    /// The heading of `column`, or its number from 1 if it has none.
    pub(crate) fn describe_column(&self, column: usize) -> String {
        let heading = self.header().map(|header| header.cell(column)).filter(|heading| !heading.is_empty());
        heading.map_or_else(|| (column + 1).to_string(), str::to_owned)
    }

    /// Fails if a comment such as `#101,50` is also a valid data row whose name starts with the comment marker.
    /// Call it after the header is set.
    pub(crate) fn check_comments(&self) -> Result<(), Stop> {
        let Some(named_row) = self.rows().find(|row| !is_number(row.cell(0))) else { return Ok(()) };
        let start_line = self.header().or(self.row(0)).map_or(0, |row| row.line);
        for (line, comment) in &self.comments {
            let Some(text) = comment.strip_prefix(['#', '%']).filter(|text| text.starts_with(char::is_alphanumeric))
            else {
                continue;
            };
            let cells = match self.separator {
                Separator::Delimiter(delimiter) => text.split(delimiter as char).map(str::trim).collect_vec(),
                Separator::Whitespace => text.split_whitespace().collect_vec(),
            };
            let has_same_types = cells[1..].iter().copied().map(is_number).eq(named_row.cells().skip(1).map(is_number));
            if cells.len() > 1 && has_same_types && (*line > start_line || named_row.has_number()) {
                let cause = format!(
                    "{} is either a comment or a row; add a space after the comment marker, or quote the name",
                    quote_excerpt(comment)
                );
                return Err(self.input.error_at(*line, cause));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_rows(text: &str) -> Result<String, String> {
        let input = Input::new("test");
        let table = Table::parse(&input, text).map_err(|error| error.to_string())?;
        Ok(table.rows().map(|row| format!("{}:{}", row.line, row.cells().join("/"))).join(" "))
    }

    #[test]
    fn parse_splits_rows_with_line_numbers() {
        for (text, expected) in [
            ("a, \"b, c\" ,,\n\n,,\n# \"x\nd,e", "1:a/b, c 5:d/e"),
            ("\"a\n#b\";1,5\n\"c\"\"\";2", "1:a\n#b/1,5 3:c\"/2"),
            ("  a   \"b c\" 2,5 # note\nd\te 3\nf g 4", "1:a/b c/2,5 2:d/e/3 3:f/g/4"),
            ("job,size\nJob 1,5\nJob 2,7", "1:job/size 2:Job 1/5 3:Job 2/7"),
            ("\ta\tb\nc\t\td", "1:/a/b 2:c//d"),
            ("[[1, 2],\n [3, 4]]", "1:1/2 2:3/4"),
            ("| a | b |\n|---|--:|\n| c | 1 |", "1:a/b 3:c/1"),
            ("sep=;\na,b;c", "2:a,b/c"),
        ] {
            assert_eq!(format_rows(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn parse_rejects_malformed_quoting() {
        assert_eq!(format_rows("a,b\n\"c,d\ne,f").unwrap_err(), "test:2: unterminated quote");
        assert!(format_rows("a,b\n\"c\"x,d").unwrap_err().starts_with("test:2: text after a closing quote"));
    }
}
