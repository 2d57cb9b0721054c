//! CSV rows in which text stays text in a spreadsheet.

/// Spreadsheets evaluate a cell that starts with one of these as a formula, unless an apostrophe precedes it.
/// The apostrophe itself is escaped too, so that parsing can remove exactly one.
const FORMULA_PREFIXES: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

/// `text` as a cell that is on one line and is no formula.
pub(crate) fn escape_text(text: &str) -> String {
    let escape = if text.starts_with(FORMULA_PREFIXES) { "'" } else { "" };
    format!("{escape}{}", text.replace(char::is_control, "\u{fffd}"))
}

/// A row with its line end, quoted where necessary.
pub(crate) fn format_row(cells: impl IntoIterator<Item = String>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).expect("writing to a vector cannot fail");
    String::from_utf8_lossy(&writer.into_inner().expect("writing to a vector cannot fail")).into_owned()
}
