//! Graph file formats. A signature selects one parser; a file without one must satisfy exactly one table grammar.

mod dimacs;
pub(super) mod graph6;
mod hcp;
mod header;
mod headerless;
mod letters;
mod matrix;
mod matrix_market;
mod metis;
mod notation;
pub(super) mod options;
mod rows;
mod structured;
mod table;
mod tokens;

use options::{GraphFormat, GraphOptions};
use structured::{StructuredFormat, StructuredOptions};
use tokens::has_extension;

use super::builder::GraphBuilder;
use crate::Stop;
use crate::input::{Input, Source};

/// The number of lines, comments excluded, that are searched for a signature.
const HEAD_LINES: usize = 1000;

/// Unsupported formats: the name, the file extension, and the prefixes of the content in lower case.
const UNSUPPORTED_FORMATS: [(&str, &str, &[&str]); 13] = [
    ("Pajek", "paj", &["*vertices", "*network"]),
    ("sparse6", "s6", &[":", ">>sparse6"]),
    ("digraph6", "d6", &["&", ">>digraph6"]),
    ("LEDA", "gw", &["leda.graph"]),
    ("SteinLib STP", "stp", &["33d32945", "section graph", "section comment"]),
    ("UCINET DL", "dl", &["dl n=", "dl n =", "dl\nn="]),
    ("GDF", "gdf", &["nodedef>"]),
    ("Tulip", "tlp", &["(tlp"]),
    ("Mermaid", "mmd", &["graph td", "graph lr", "graph tb", "flowchart "]),
    ("GeoDa GAL", "gal", &[]),
    ("kthlist", "kthlist", &[]),
    ("Trivial Graph Format", "tgf", &[]),
    ("ESRI shapefile", "shp", &[]),
];

const STRUCTURED_FORMATS: [(GraphFormat, StructuredFormat); 6] = [
    (GraphFormat::Geojson, StructuredFormat::Geojson),
    (GraphFormat::Topojson, StructuredFormat::Topojson),
    (GraphFormat::Json, StructuredFormat::Json),
    (GraphFormat::Graphml, StructuredFormat::Graphml),
    (GraphFormat::Gml, StructuredFormat::Gml),
    (GraphFormat::Dot, StructuredFormat::Dot),
];

fn to_graph_format(structured: StructuredFormat) -> GraphFormat {
    STRUCTURED_FORMATS.into_iter().find(|pair| pair.1 == structured).expect("every structured format is listed").0
}

/// The map or exchange format that `head` identifies. The option `columns` applies to these as it does to tables.
fn detect_structured_format(head: &str) -> Option<GraphFormat> {
    structured::detect_format(head).map(to_graph_format)
}

/// Reads the lines that [`detect_signature`] needs.
pub(super) fn read_head(source: &mut Source) -> Result<String, Stop> {
    let (mut head, mut line_count) = (String::new(), 0);
    while line_count < HEAD_LINES
        && let Some(line) = source.next_line()?
    {
        line_count += usize::from(!dimacs::is_skipped_line(line));
        head.extend([line, "\n"]);
    }
    Ok(head)
}

/// The format that `head` or the file extension identifies, or `None` for a table.
pub(super) fn detect_signature(head: &str, options: &GraphOptions, input: &Input) -> Result<Option<GraphFormat>, Stop> {
    let content = head.trim_start();
    let prefix = content[..content.floor_char_boundary(32)].to_lowercase();
    if let Some(format) = detect_structured_format(head) {
        return Ok(Some(format));
    } else if !options.columns.is_empty() {
        return Ok(None);
    }
    for (name, extension, signatures) in UNSUPPORTED_FORMATS {
        if has_extension(input, extension) || signatures.iter().any(|signature| prefix.starts_with(signature)) {
            return Err(
                input.error(format!("the {name} format is not supported; convert the file to an edge list or GeoJSON"))
            );
        }
    }
    Ok(if prefix.trim_start_matches('%').starts_with("matrixmarket") {
        Some(GraphFormat::MatrixMarket)
    } else if let Some(format) = dimacs::detect_format(head) {
        Some(format)
    } else if hcp::has_signature(head) {
        Some(GraphFormat::Hcp)
    } else {
        (has_extension(input, "g6") || graph6::is_graph6(head, input)?).then_some(GraphFormat::Graph6)
    })
}

/// Parses a text that holds one graph in `format`, or in a table format if that is `None`. Returns the format.
pub(super) fn parse(
    text: &str,
    format: Option<GraphFormat>,
    options: &GraphOptions,
    builder: &mut GraphBuilder,
) -> Result<GraphFormat, Stop> {
    if let Some((_, format)) = STRUCTURED_FORMATS.into_iter().find(|pair| Some(pair.0) == format) {
        let GraphOptions { name_field, border_tolerance, layer, columns, .. } = options;
        let options = StructuredOptions {
            name_field: name_field.as_deref(),
            weight_field: options.weight_field.as_deref(),
            border_tolerance: *border_tolerance,
            layer: layer.as_deref(),
            columns,
        };
        return structured::parse(text, format, &options, builder).map(to_graph_format);
    }
    let format = match format {
        Some(format @ (GraphFormat::Dimacs | GraphFormat::Pace)) => {
            dimacs::parse(text, format, builder).map(|()| format)
        }
        Some(format @ GraphFormat::Hcp) => hcp::parse(text, builder).map(|()| format),
        Some(format @ GraphFormat::MatrixMarket) => matrix_market::parse(text, builder).map(|()| format),
        Some(format @ GraphFormat::Metis) => metis::parse(text, builder).map(|()| format),
        Some(format @ GraphFormat::Letters) => letters::parse(text, true, builder).map(|()| format),
        _ => table::parse(text, options, builder),
    }?;
    let is_list = matches!(format, GraphFormat::Edges | GraphFormat::Adjacency);
    options.reject_unused(format.name(), is_list, builder.input())?;
    Ok(format)
}
