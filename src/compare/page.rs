//! A comparison as a self-contained HTML file without scripts.

use itertools::Itertools;

use super::charts::Chart;
use super::score::Comparison;
use super::tables::Table;
use crate::report::figure::escape_xml;

impl Comparison<'_> {
    /// The report: verdict, tables, plots and conditions.
    pub fn html(&self) -> String {
        let title = self.campaign.format_title();
        let faults = self.faults().iter().map(|fault| format_element("p class=fault", fault)).join("\n");
        let format_figure = |chart: &Chart| {
            format!("<figure id={}>\n{}{}</figure>", chart.name, chart.svg, format_element("figcaption", chart.caption))
        };
        let conditions = self.campaign.list_conditions();
        let mut conditions =
            conditions.iter().map(|(name, value)| format_element("dt", name) + &format_element("dd", value));
        format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            title = escape_xml(&title),
            verdict = escape_xml(&self.verdict()),
            faults = faults,
            summary = format_table(&self.build_summary_table()),
            figures = self.build_charts().iter().map(format_figure).join("\n"),
            times = format_table(&self.build_time_table()),
            details = format_table(&self.build_detail_table()),
            conditions = conditions.join("\n"),
        )
    }
}

/// An element with only text content. `start_tag` is its name, followed by any attributes.
fn format_element(start_tag: &str, text: &str) -> String {
    let name = start_tag.split(' ').next().unwrap_or_default();
    format!("<{start_tag}>{}</{name}>", escape_xml(text))
}

fn format_table(table: &Table) -> String {
    let format_row = |tag: &str, cells: &[String]| {
        let format_tag =
            |column| if column < table.label_column_count { format!("{tag} class=label") } else { tag.to_owned() };
        format!(
            "<tr>{}</tr>",
            cells.iter().enumerate().map(|(column, cell)| format_element(&format_tag(column), cell)).join("")
        )
    };
    format!(
        "{}\n<div class=scroll><table>\n<thead>{}</thead>\n<tbody>\n{}\n</tbody></table></div>",
        format_element("h2", &table.title),
        format_row("th", &table.header),
        table.rows.iter().map(|cells| format_row("td", cells)).join("\n")
    )
}
