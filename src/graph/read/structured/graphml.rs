//! GraphML (<http://graphml.graphdrawing.org/specification.html>). Nested graphs are flattened.

use std::rc::Rc;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use rustc_hash::FxHashMap;

use super::attributed::{AttributedGraph, Attributes, Edge, Node};
use super::document::Document;
use crate::Stop;
use crate::graph::builder::Direction;
use crate::input::quote_excerpt;

/// Root elements of other XML formats for graphs and maps, with the names of those formats.
const OTHER_FORMATS: [(&str, &str); 8] = [
    ("gexf", "GEXF"),
    ("gxl", "GXL"),
    ("kml", "KML"),
    ("svg", "SVG"),
    ("osm", "OpenStreetMap XML"),
    ("gpx", "GPX"),
    ("html", "HTML"),
    ("FeatureCollection", "Geography Markup Language"),
];

/// Whether `head` starts with an XML declaration, a comment, a document type or an element.
pub(super) fn has_signature(head: &str) -> bool {
    let is_markup = |rest: &str| {
        let name = rest.split([' ', '\t', '\r', '\n', '>']).next().unwrap_or_default();
        let is_root = name == "graphml" || OTHER_FORMATS.iter().any(|&(root, _)| root == name);
        is_root || rest.starts_with(['?', '!']) || rest.contains("</") || rest.contains("/>")
    };
    head.trim_start().strip_prefix('<').is_some_and(is_markup)
}

pub(super) fn parse(document: &Document) -> Result<AttributedGraph, Stop> {
    let mut reader = Reader::from_str(document.text);
    reader.config_mut().expand_empty_elements = true;
    let (keys, node_defaults, edge_defaults, graph) = Default::default();
    let mut parser = Parser { reader, document, line: 1, keys, node_defaults, edge_defaults, graph };
    let root = parser.next_child()?.ok_or_else(|| document.input.error("expected a <graphml> element"))?;
    if root.local_name().as_ref() != "graphml" {
        let name = root.local_name();
        let format =
            OTHER_FORMATS.iter().find(|&&(root, _)| root == name.as_ref()).map(|(_, format)| format.to_string());
        let format = format.unwrap_or_else(|| format!("XML with the root element {}", quote_excerpt(name.as_ref())));
        return Err(parser.error(format!("{format} is not supported; convert the file to GraphML or GeoJSON")));
    }
    let mut has_graph = false;
    while let Some(element) = parser.next_child()? {
        match element.local_name().as_ref() {
            "key" => parser.parse_key(&element)?,
            "graph" if std::mem::replace(&mut has_graph, true) => {
                return Err(parser.error("a second <graph>; a GraphML file must hold exactly one"));
            }
            "graph" => parser.parse_graph(&element, Direction::Unspecified, 0)?,
            _ => parser.skip_element(&element)?,
        }
    }
    loop {
        match parser.next_event()? {
            Event::Eof => return Ok(parser.graph),
            Event::Start(_) => return Err(parser.error("an element after the end of <graphml>")),
            _ => {}
        }
    }
}

struct Parser<'a, 'b> {
    reader: Reader<&'a [u8]>,
    document: &'b Document<'a>,
    /// The line of the last event.
    line: u64,
    /// The attribute name of each `<key>`, by its id.
    keys: FxHashMap<Rc<str>, Rc<str>>,
    node_defaults: Attributes,
    edge_defaults: Attributes,
    graph: AttributedGraph,
}

impl<'a> Parser<'a, '_> {
    fn error(&self, cause: impl Into<String>) -> Stop {
        self.document.input.error_at(self.line, cause)
    }

    fn next_event(&mut self) -> Result<Event<'a>, Stop> {
        self.document.poll()?;
        self.line = self.document.find_line_at(self.reader.buffer_position() as usize);
        self.reader.read_event().map_err(|error| self.error(format!("invalid XML: {error}")))
    }

    /// The start of the next child element, or `None` at the end of the current element.
    fn next_child(&mut self) -> Result<Option<BytesStart<'a>>, Stop> {
        loop {
            match self.next_event()? {
                Event::Start(element) => return Ok(Some(element)),
                Event::End(_) => return Ok(None),
                Event::Eof => return Err(self.error("invalid XML: the file ends before its closing tag")),
                _ => {}
            }
        }
    }

    /// Skips an element that does not affect the graph. Fails on one that would.
    fn skip_element(&mut self, element: &BytesStart) -> Result<(), Stop> {
        match element.local_name().as_ref() {
            "data" | "desc" | "port" => self.parse_text().map(drop),
            name => Err(self.error(format!("the element {} is not supported here", quote_excerpt(name)))),
        }
    }

    /// The value of an XML attribute, empty if it is missing.
    fn get_attribute(&self, element: &BytesStart, name: &str) -> Result<Rc<str>, Stop> {
        let to_error = |error: quick_xml::Error| self.error(format!("invalid XML: {error}"));
        let Some(attribute) = element.try_get_attribute(name).map_err(|error| to_error(error.into()))? else {
            return Ok(Rc::default());
        };
        Ok(attribute.normalized_value(XmlVersion::Implicit1_0).map_err(to_error)?.into())
    }

    /// Parses the rest of an element into its text, which includes that of yEd's `<NodeLabel>` and `<EdgeLabel>`.
    fn parse_text(&mut self) -> Result<Rc<str>, Stop> {
        let (mut text, mut depth, mut text_depth) = (String::new(), 1usize, 1);
        while depth > 0 {
            match self.next_event()? {
                Event::Start(element) => {
                    depth += 1;
                    if element.local_name().as_ref().ends_with("Label") && text.trim().is_empty() {
                        text_depth = depth;
                    }
                }
                Event::End(_) => {
                    text_depth = if depth == text_depth { 1 } else { text_depth };
                    depth -= 1;
                }
                Event::Eof => return Err(self.error("invalid XML: the file ends before its closing tag")),
                _ if depth != text_depth => {}
                Event::Text(content) if text.is_empty() => text += content.xml10_content().trim_start(),
                Event::Text(content) => text += &content.xml10_content(),
                Event::CData(content) => text += &content.xml10_content(),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", &*name);
                    let content = quick_xml::escape::unescape(&reference);
                    text += &content.map_err(|error| self.error(format!("invalid XML: {error}")))?;
                }
                _ => {}
            }
        }
        Ok(text.trim().into())
    }

    fn parse_key(&mut self, element: &BytesStart) -> Result<(), Stop> {
        let (id, domain) = (self.get_attribute(element, "id")?, self.get_attribute(element, "for")?);
        let name = match self.get_attribute(element, "attr.name")? {
            name if !name.is_empty() => name,
            _ if self.get_attribute(element, "yfiles.type")?.ends_with("graphics") => "label".into(),
            _ => id.clone(),
        };
        while let Some(child) = self.next_child()? {
            let value = self.parse_text()?;
            for (kind, defaults) in [("node", &mut self.node_defaults), ("edge", &mut self.edge_defaults)] {
                if child.local_name().as_ref() == "default" && [kind, "all", ""].contains(&&*domain) {
                    defaults.set(name.clone(), value.clone(), self.line, self.document)?;
                }
            }
        }
        self.keys.insert(id, name);
        Ok(())
    }

    fn parse_direction(&self, element: &BytesStart, name: &str, default: Direction) -> Result<Direction, Stop> {
        match &*self.get_attribute(element, name)?.to_ascii_lowercase() {
            "" => Ok(default),
            "directed" | "true" | "1" => Ok(Direction::Directed),
            "undirected" | "false" | "0" => Ok(Direction::Undirected),
            value => Err(self.error(format!("invalid value {} for {name}", quote_excerpt(value)))),
        }
    }

    fn parse_graph(&mut self, element: &BytesStart, inherited: Direction, depth: usize) -> Result<(), Stop> {
        let text = self.document.text;
        self.document.check_depth(&text[text.floor_char_boundary(self.reader.buffer_position() as usize)..], depth)?;
        let default_direction = self.parse_direction(element, "edgedefault", inherited)?;
        while let Some(child) = self.next_child()? {
            let line = self.line;
            match child.local_name().as_ref() {
                "node" => {
                    let id = self.get_attribute(&child, "id")?;
                    let attributes = self.parse_content(self.node_defaults.clone(), default_direction, depth)?;
                    self.graph.nodes.push(Node { id, attributes, line });
                }
                "edge" => {
                    let (source, target) =
                        (self.get_attribute(&child, "source")?, self.get_attribute(&child, "target")?);
                    let direction = self.parse_direction(&child, "directed", default_direction)?;
                    let mut attributes = self.edge_defaults.clone();
                    // Not in the standard, but JUNG and hand-written files put the weight here.
                    if let Some(weight) = Some(self.get_attribute(&child, "weight")?).filter(|text| !text.is_empty()) {
                        attributes.set("weight".into(), weight, line, self.document)?;
                    }
                    let attributes = self.parse_content(attributes, default_direction, depth)?;
                    self.graph.edges.push(Edge { source, target, direction, attributes, line });
                }
                _ => self.skip_element(&child)?,
            }
        }
        Ok(())
    }

    /// Parses the children of a node or an edge, and returns `attributes` updated by its `<data>` elements.
    fn parse_content(
        &mut self,
        mut attributes: Attributes,
        direction: Direction,
        depth: usize,
    ) -> Result<Attributes, Stop> {
        while let Some(child) = self.next_child()? {
            match child.local_name().as_ref() {
                "data" => {
                    let key = self.get_attribute(&child, "key")?;
                    let name = self.keys.get(&key).cloned().unwrap_or(key);
                    let value = self.parse_text()?;
                    if !value.is_empty() {
                        attributes.set(name, value, self.line, self.document)?;
                    }
                }
                "graph" => self.parse_graph(&child, direction, depth + 1)?,
                _ => self.skip_element(&child)?,
            }
        }
        Ok(attributes)
    }
}
