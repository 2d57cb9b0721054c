//! Lays out tables and text for the width of the terminal.

use comfy_table::{CellAlignment, ContentArrangement, presets};
use itertools::Itertools;

use crate::cli::output;
use crate::compare::Table;

/// The spaces around the content of a cell.
const CELL_PADDING: usize = 2;

/// The width of standard output: `COLUMNS`, or else that of the terminal. A file or a pipe has no limit.
pub(super) fn detect_width() -> u16 {
    let columns = std::env::var("COLUMNS").ok().and_then(|text| text.parse().ok()).filter(|&width| width > 0);
    columns.or_else(|| Some(console::Term::stdout().size_checked()?.1)).unwrap_or(u16::MAX)
}

/// The title and the cells. Columns that exceed `width` continue in further blocks, which repeat the labels.
pub(super) fn format_table(table: &Table, width: u16) -> String {
    let (label_count, column_count) = (table.label_column_count, table.header.len());
    let all_columns = (0..column_count).collect_vec();
    let content_widths = build_grid(table, &all_columns, width).column_max_content_widths();
    let get_width = |column: usize| usize::from(content_widths[column]) + CELL_PADDING;
    // Labels that need more than two thirds of the width are wrapped.
    let label_width = (0..label_count).map(get_width).sum::<usize>().min(usize::from(width) * 2 / 3);
    let mut blocks: Vec<Vec<usize>> = Vec::new();
    let mut used_width = 0;
    for column in label_count..column_count {
        used_width += get_width(column);
        match blocks.last_mut() {
            Some(block) if label_width + used_width <= width.into() => block.push(column),
            _ => {
                blocks.push((0..label_count).chain([column]).collect());
                used_width = get_width(column);
            }
        }
    }
    let blocks = blocks.iter().map(|columns| build_grid(table, columns, width).trim_fmt()).join("\n\n");
    format!("{}\n{blocks}", wrap_text(&table.title, width))
}

/// `text` with line breaks between words.
pub(super) fn wrap_text(text: &str, width: u16) -> String {
    let mut grid = new_grid(width);
    grid.add_row([output::sanitize_cell(text)]).column_iter_mut().for_each(|column| _ = column.set_padding((0, 0)));
    grid.trim_fmt()
}

fn build_grid(table: &Table, columns: &[usize], width: u16) -> comfy_table::Table {
    let select_cells =
        |row: &Vec<String>| columns.iter().map(|&column| output::sanitize_cell(&row[column])).collect_vec();
    let mut grid = new_grid(width);
    grid.set_header(select_cells(&table.header)).add_rows(table.rows.iter().map(select_cells));
    let numeric_columns = grid.column_iter_mut().skip(table.label_column_count);
    numeric_columns.for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    grid
}

fn new_grid(width: u16) -> comfy_table::Table {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    grid
}
