//! Finds the header and the titles of a table whose data rows contain numbers.

use super::{MAX_TITLE_ROWS, Row, Table, normalize_heading};
use crate::Stop;
use crate::input::{is_number, quote_excerpt};

/// The normalized spellings of a missing value. The empty string stands for `?`, `-` and the like.
const MISSING_VALUES: &[&str] = &["", "na", "nan", "null", "none", "tbd", "tba", "todo", "unknown", "missing", "inf"];

fn is_missing_value(cell: &str) -> bool {
    MISSING_VALUES.contains(&&*normalize_heading(cell))
}

impl Table<'_> {
    /// Sets the header and skips the titles. `selectors` is the option `columns`.
    ///
    /// The header is a row without numbers in which a selector or `is_known_heading` matches a cell. Without one, a
    /// leading row without numbers may be a data row with missing values, and is an error unless it is evidently not.
    pub(crate) fn detect_header(
        &mut self,
        selectors: &[String],
        is_known_heading: impl Fn(&str) -> bool,
    ) -> Result<(), Stop> {
        let headings: Vec<_> =
            selectors.iter().filter(|selector| !is_number(selector)).map(|s| normalize_heading(s)).collect();
        let is_heading = |cell: &&str| match headings.iter().all(String::is_empty) {
            true => is_known_heading(cell),
            false => !cell.is_empty() && headings.contains(&normalize_heading(cell)),
        };
        let get_types = |row: Row| row.cells().map(is_number).collect::<Vec<_>>();
        let is_header = |&(index, row): &(usize, Row)| {
            let follows_data = || {
                let data_types = self.rows().skip(index).find(|row| row.has_number()).map(get_types);
                self.rows().take(index).any(|above| Some(get_types(above)) == data_types)
            };
            let heading_count = row.cells().filter(is_heading).count();
            // pandas numbers the columns that have no names.
            let is_default_header = row.cell(0).is_empty()
                && row.cells().skip(1).zip(0..).all(|(cell, n): (_, usize)| cell.parse() == Ok(n));
            (index == 0 && is_default_header)
                || !row.has_number() && (heading_count > 1 || heading_count == 1 && !follows_data())
        };
        // Of several candidates, the one with the most headings wins, and then the last: a title may contain a heading.
        let candidates = self
            .rows()
            .take(MAX_TITLE_ROWS + 1)
            .take_while(|row| !row.cells().all(is_number) || row.cell(0).is_empty());
        let candidates = candidates.enumerate().filter(is_header);
        if let Some((index, _)) = candidates.max_by_key(|(_, row)| row.cells().filter(is_heading).count()) {
            self.set_header(index);
            return Ok(());
        }

        let text_row_count = self.rows().take(MAX_TITLE_ROWS + 1).take_while(|row| !row.has_number()).count();
        let (Some(last), Some(first_data)) = (self.rows().take(text_row_count).next_back(), self.row(text_row_count))
        else {
            return Ok(());
        };
        let is_complete =
            last.len() >= first_data.len() && !last.cells().skip(usize::from(last.len() > 1)).any(is_missing_value);
        let is_set_apart = first_data.line > last.line + 1 || last.cell(last.len() - 1).ends_with(':');
        let has_no_names = first_data.cells().all(is_number) && !last.cells().any(is_missing_value);
        if is_complete && (!selectors.is_empty() || has_no_names && last.len() == first_data.len()) {
            self.set_header(text_row_count - 1);
        } else if is_set_apart && last.len() != first_data.len() || has_no_names {
            self.skip_rows(text_row_count);
        } else {
            let cells = quote_excerpt(&last.cells().collect::<Vec<_>>().join(" "));
            let cause =
                format!("{cells} has no number: it is a row with a missing value, a title or an unknown header");
            return Err(self.input.error_at(last.line, cause).with_hint("columns", "HEADING,... if it is a header"));
        }
        Ok(())
    }
}
