//! The data model that GraphML, GML, DOT and JSON share: nodes and edges with named attributes.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::StructuredOptions;
use super::document::Document;
use crate::Stop;
use crate::graph::builder::{Direction, GraphBuilder};
use crate::input::{describe_unknown_name, is_number, quote_excerpt};

/// Node attributes that replace generated identifiers, in order of preference.
const LABEL_ATTRIBUTES: [&str; 2] = ["label", "name"];
/// Edge attributes that hold the weight in a file without `weight`, if only one numeric attribute exists.
const WEIGHT_ATTRIBUTES: [&str; 8] = ["value", "cost", "length", "len", "distance", "dist", "label", "w"];
/// Numeric edge attributes that are identifiers or drawing instructions.
const NON_WEIGHT_ATTRIBUTES: [&str; 14] = [
    "id",
    "key",
    "edge id",
    "index",
    "color",
    "penwidth",
    "width",
    "fontsize",
    "arrowsize",
    "minlen",
    "labelangle",
    "labeldistance",
    "labelfontsize",
    "constraint",
];
/// Defaults are copied to every element, so their number bounds the work for each. Graphviz defines under 200.
const MAX_ATTRIBUTES: usize = 256;

/// Names and values. A lookup falls back to any ASCII letter case.
#[derive(Clone, Default)]
pub(super) struct Attributes(Vec<(Rc<str>, Rc<str>)>);

impl Attributes {
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        let exact_match = self.0.iter().find(|(key, _)| **key == *name);
        let entry = exact_match.or_else(|| self.0.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)));
        entry.map(|(_, value)| &**value).filter(|value| !value.is_empty())
    }

    pub(super) fn set(&mut self, name: Rc<str>, value: Rc<str>, line: u64, document: &Document) -> Result<(), Stop> {
        self.0.retain(|(key, _)| *key != name);
        if self.0.len() == MAX_ATTRIBUTES {
            return Err(document.input.error_at(line, format!("more than the limit of {MAX_ATTRIBUTES} attributes")));
        }
        self.0.push((name, value));
        Ok(())
    }

    /// Sets all attributes of `other`.
    pub(super) fn update(&mut self, other: &Self, line: u64, document: &Document) -> Result<(), Stop> {
        other.0.iter().try_for_each(|(name, value)| self.set(name.clone(), value.clone(), line, document))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| &**name)
    }
}

pub(super) struct Node {
    pub id: Rc<str>,
    pub attributes: Attributes,
    pub line: u64,
}

pub(super) struct Edge {
    pub source: Rc<str>,
    pub target: Rc<str>,
    pub direction: Direction,
    pub attributes: Attributes,
    pub line: u64,
}

#[derive(Default)]
pub(super) struct AttributedGraph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Whether an edge may introduce a vertex that `nodes` lacks.
    pub allows_undeclared_nodes: bool,
    /// Whether the format defines the identifiers as internal, and `label` as the name.
    pub has_internal_ids: bool,
    /// Whether each edge is normally listed from both ends.
    pub expects_symmetry: bool,
    /// The format's value for a missing attribute `weight`.
    pub default_weight: Option<&'static str>,
}

impl AttributedGraph {
    pub(super) fn add_to(&self, builder: &mut GraphBuilder, options: &StructuredOptions) -> Result<(), Stop> {
        let input = builder.input();
        if self.nodes.is_empty() && self.edges.is_empty() {
            return Err(input.error("the graph has no vertices"));
        }
        let label_attribute = self.select_label_attribute(options.name_field).map_err(|cause| input.error(cause))?;
        let weight_attribute = self.select_weight_attribute(options.columns, builder)?;

        if let Some(name) = options.weight_field {
            let weights = self.nodes.iter().map(|node| node.attributes.get(name));
            if weights.clone().all(|weight| weight.is_none()) {
                let names = self.nodes.iter().flat_map(|node| node.attributes.names()).unique();
                return Err(input.error(describe_unknown_name("node attribute", name, names)));
            }
            builder.set_vertex_weights(weights.map(|weight| weight.unwrap_or_default().to_owned()).collect());
            builder.add_summary_field("weight_field", name);
        }
        if self.expects_symmetry {
            builder.expect_symmetry();
        }
        let mut declared_ids = FxHashSet::default();
        for node in &self.nodes {
            builder.poll()?;
            if node.id.is_empty() {
                return Err(input.error_at(node.line, "this node has no id"));
            }
            if !declared_ids.insert(&node.id) {
                return Err(
                    input.error_at(node.line, format!("the node {} is declared twice", quote_excerpt(&node.id)))
                );
            }
            let vertex = builder.intern_vertex(&node.id);
            if let Some(label) = label_attribute.and_then(|name| node.attributes.get(name)) {
                builder.set_vertex_label(vertex, label);
            }
        }
        for edge in &self.edges {
            for (id, role) in [(&edge.source, "source"), (&edge.target, "target")] {
                if id.is_empty() {
                    return Err(input.error_at(edge.line, format!("this edge has no {role}")));
                }
                if !self.allows_undeclared_nodes && !declared_ids.contains(id) {
                    let cause = format!("the {role} {} is not the id of a node", quote_excerpt(id));
                    return Err(input.error_at(edge.line, cause));
                }
            }
            let (tail, head) = (builder.intern_vertex(&edge.source), builder.intern_vertex(&edge.target));
            builder.add_edge(tail, head, edge.direction, edge.line)?;
            if let Some(name) = weight_attribute {
                let weight = edge.attributes.get(name).or(self.default_weight.filter(|_| name == "weight"));
                let cause = || format!("this edge has no attribute {name:?}, but others have one");
                builder.set_last_weight(weight.ok_or_else(|| input.error_at(edge.line, cause()))?, edge.line)?;
            }
        }
        for (field, attribute) in [("name_field", label_attribute), ("weight_field", weight_attribute)] {
            if let Some(attribute) = attribute {
                builder.add_summary_field(field, attribute);
            }
        }
        Ok(())
    }

    /// The node attribute that names the vertices, or `None` for their identifiers.
    fn select_label_attribute<'a>(&self, name_field: Option<&'a str>) -> Result<Option<&'a str>, String> {
        let exists = |name: &&str| self.nodes.iter().any(|node| node.attributes.get(name).is_some());
        match name_field {
            Some(name) if exists(&name) => Ok(Some(name)),
            Some(name) if name.eq_ignore_ascii_case("id") => Ok(None),
            Some(name) => {
                let names = self.nodes.iter().flat_map(|node| node.attributes.names()).unique();
                Err(describe_unknown_name("node attribute", name, ["id"].into_iter().chain(names)))
            }
            None if self.has_internal_ids => Ok(LABEL_ATTRIBUTES.into_iter().find(exists)),
            None => {
                let is_generated = |node: &Node| node.id.strip_prefix('n').unwrap_or(&node.id).parse::<u64>().is_ok();
                let is_key = |name: &&str| {
                    let labels = || self.nodes.iter().map(|node| node.attributes.get(name));
                    exists(name) && labels().all(|label| label.is_some()) && labels().all_unique()
                };
                Ok(LABEL_ATTRIBUTES.into_iter().find(is_key).filter(|_| self.nodes.iter().all(is_generated)))
            }
        }
    }

    /// The edge attribute that holds the weights, if the problem uses weights and the file has them.
    fn select_weight_attribute<'a>(
        &'a self,
        columns: &'a [String],
        builder: &GraphBuilder,
    ) -> Result<Option<&'a str>, Stop> {
        let input = builder.input();
        let exists = |name: &str| self.edges.iter().any(|edge| edge.attributes.get(name).is_some());
        let is_weighted = builder.reading().weighted;
        if let [source, target, weight @ ..] = columns
            && matches!([&**source, &**target], ["source", "target"] | ["from", "to"] | ["1", "2"])
            && weight.len() <= 1
        {
            let name = weight.first().map(|name| if name == "3" { "weight" } else { name });
            if let Some(name) = name.filter(|name| !exists(name)) {
                let names = self.edges.iter().flat_map(|edge| edge.attributes.names()).unique();
                return Err(input.error(describe_unknown_name("edge attribute", name, names)));
            }
            return Ok(name.filter(|_| is_weighted));
        }
        if !columns.is_empty() {
            let error = input.error("the first two columns of this format are source and target");
            return Err(error.with_hint("columns", "source,target[,ATTRIBUTE]"));
        }
        if !is_weighted || exists("weight") {
            return Ok(is_weighted.then_some("weight"));
        }
        let is_in = |names: &[&str], name: &str| names.iter().any(|other| other.eq_ignore_ascii_case(name));
        let attributes = self.edges.iter().flat_map(|edge| &edge.attributes.0);
        let numeric_names = attributes.filter(|(_, value)| is_number(value)).map(|(name, _)| &**name);
        match numeric_names.unique().filter(|name| !is_in(&NON_WEIGHT_ATTRIBUTES, name)).collect_vec()[..] {
            [] => Ok(None),
            [name] if is_in(&WEIGHT_ATTRIBUTES, name) => Ok(Some(name)),
            ref names => {
                let names = names.iter().take(10).map(|name| quote_excerpt(name)).join(", ");
                let error = input.error(format!("the edges have no attribute \"weight\", but have numbers in {names}"));
                Err(error.with_hint("columns", "source,target,ATTRIBUTE (or source,target for no weights)"))
            }
        }
    }
}
