//! Parsers for maps and for graph formats with a nested syntax. `docs/maps.md` gives their grammars.

mod attributed;
mod document;
mod dot;
mod geojson;
mod gml;
mod graphml;
mod json;
mod map;
mod topojson;

use crate::Stop;
use crate::graph::builder::GraphBuilder;
use document::Document;

/// A format that [`parse`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::graph) enum StructuredFormat {
    Geojson,
    Topojson,
    Json,
    Graphml,
    Gml,
    Dot,
}

/// The fields of `GraphOptions` that apply to these formats.
pub(in crate::graph) struct StructuredOptions<'a> {
    pub name_field: Option<&'a str>,
    pub weight_field: Option<&'a str>,
    pub border_tolerance: Option<f64>,
    pub layer: Option<&'a str>,
    pub columns: &'a [String],
}

/// Recognizes a format by the start of a file. All JSON is [`StructuredFormat::Json`], and all XML is GraphML.
pub(in crate::graph) fn detect_format(head: &str) -> Option<StructuredFormat> {
    if json::has_signature(head) {
        Some(StructuredFormat::Json)
    } else if graphml::has_signature(head) {
        Some(StructuredFormat::Graphml)
    } else if gml::has_signature(head) {
        Some(StructuredFormat::Gml)
    } else {
        dot::has_signature(head).then_some(StructuredFormat::Dot)
    }
}

/// Adds the graph in `text` to `builder`. Returns the format, which for JSON depends on the content.
pub(in crate::graph) fn parse(
    text: &str,
    format: StructuredFormat,
    options: &StructuredOptions,
    builder: &mut GraphBuilder,
) -> Result<StructuredFormat, Stop> {
    let document = &Document::new(text, builder.input());
    let graph = match format {
        StructuredFormat::Graphml => graphml::parse(document)?,
        StructuredFormat::Gml => gml::parse(document)?,
        StructuredFormat::Dot => dot::parse(document)?,
        StructuredFormat::Json | StructuredFormat::Geojson | StructuredFormat::Topojson => {
            let root = document.parse_json(text)?;
            let actual_format = json::classify(root, document)?;
            if options.layer.is_some() && actual_format != StructuredFormat::Topojson {
                return Err(document.input.error("only a TopoJSON file has layers to select"));
            }
            let map = match actual_format {
                StructuredFormat::Geojson => Some(geojson::parse(root, document)?),
                StructuredFormat::Topojson => Some(topojson::parse(root, options.layer, document)?),
                _ => None,
            };
            match map {
                Some(_) if !options.columns.is_empty() => {
                    return Err(document
                        .input
                        .error("a map has no columns to select")
                        .with_hint("name_field", "PROPERTY"));
                }
                Some(map) => return map.add_to(builder, options).map(|()| actual_format),
                None if format == StructuredFormat::Json => json::parse(root, options, document)?,
                None => {
                    return Err(document.input.error("expected a map, but the JSON has no GeoJSON or TopoJSON type"));
                }
            }
        }
    };
    if options.border_tolerance.is_some() || options.layer.is_some() {
        return Err(document.input.error("a border tolerance or a layer applies only to a GeoJSON or TopoJSON map"));
    }
    graph.add_to(builder, options)?;
    Ok(format)
}
