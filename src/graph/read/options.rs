//! The graph formats, and the options that select a reading of a file.

use crate::input::Input;
use crate::input::options::{Choice, OptionSpec, Options};
use crate::{Error, Stop};

/// A graph file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphFormat {
    /// Two vertices and an optional weight in each row.
    Edges,
    /// An edge list below the numbers of vertices and edges.
    CountedEdges,
    /// A vertex and its neighbors in each row.
    Adjacency,
    /// An adjacency matrix.
    Matrix,
    /// A map typed as a grid of letters.
    Letters,
    /// DIMACS, as in `.col` and `.gr` files.
    Dimacs,
    /// TSPLIB's Hamiltonian cycle problem.
    Hcp,
    /// graph6, with one graph in each line.
    Graph6,
    /// Matrix Market.
    MatrixMarket,
    /// METIS.
    Metis,
    /// The `.gr` format of the PACE challenges.
    Pace,
    /// A GeoJSON feature collection.
    Geojson,
    /// A TopoJSON topology.
    Topojson,
    /// JSON edge pairs, neighbor lists or node-link data.
    Json,
    /// GraphML.
    Graphml,
    /// The Graph Modeling Language.
    Gml,
    /// Graphviz DOT.
    Dot,
}

const FORMATS: &[Choice<GraphFormat>] = &[
    ("edges", GraphFormat::Edges, "an edge list"),
    ("counted-edges", GraphFormat::CountedEdges, "vertex and edge counts above an edge list"),
    ("adjacency", GraphFormat::Adjacency, "an adjacency list"),
    ("matrix", GraphFormat::Matrix, "an adjacency matrix"),
    ("letters", GraphFormat::Letters, "a letter grid"),
    ("dimacs", GraphFormat::Dimacs, "DIMACS"),
    ("hcp", GraphFormat::Hcp, "TSPLIB HCP"),
    ("graph6", GraphFormat::Graph6, "graph6"),
    ("matrix-market", GraphFormat::MatrixMarket, "Matrix Market"),
    ("metis", GraphFormat::Metis, "METIS"),
    ("pace", GraphFormat::Pace, "PACE"),
    ("geojson", GraphFormat::Geojson, "GeoJSON"),
    ("topojson", GraphFormat::Topojson, "TopoJSON"),
    ("json", GraphFormat::Json, "JSON edge pairs, neighbor lists or node-link data"),
    ("graphml", GraphFormat::Graphml, "GraphML"),
    ("gml", GraphFormat::Gml, "GML"),
    ("dot", GraphFormat::Dot, "Graphviz DOT"),
];

impl GraphFormat {
    fn get_choice(self) -> &'static Choice<Self> {
        FORMATS.iter().find(|choice| choice.1 == self).expect("every format is listed")
    }

    /// The value of the option `graph_format`.
    pub(crate) fn name(self) -> &'static str {
        self.get_choice().0
    }

    pub(super) fn description(self) -> &'static str {
        self.get_choice().2
    }
}

/// Options that select the reading of a graph file.
#[derive(Clone, Debug, Default)]
pub struct GraphOptions {
    /// The format. `None` detects it.
    pub graph_format: Option<GraphFormat>,
    /// The property, attribute or table column that holds the vertex names.
    pub name_field: Option<String>,
    /// The table columns from, to and optionally weight, each a heading or a number from 1.
    pub columns: Vec<String>,
    /// The maximum distance between two outlines that form a border, in the map's units.
    pub border_tolerance: Option<f64>,
    /// The TopoJSON object that holds the regions.
    pub layer: Option<String>,
    /// The property or node attribute that holds the vertex weights. Only a problem that uses them lists this option.
    pub weight_field: Option<String>,
}

impl GraphOptions {
    /// Fails if an option is set that has no effect on a text format or a built-in graph.
    pub(in crate::graph) fn reject_unused(&self, format_name: &str, is_list: bool, input: &Input) -> Result<(), Stop> {
        let unused = [
            (self.border_tolerance.is_some(), "a border tolerance"),
            (self.layer.is_some(), "a layer"),
            (self.weight_field.is_some(), "a weight field without a file of weights"),
            (self.name_field.is_some() && !is_list, "a name field"),
            (!self.columns.is_empty() && !is_list, "a column selection"),
        ];
        match unused.into_iter().find(|&(is_set, _)| is_set) {
            Some((_, option)) => {
                Err(Error::usage(format!("{}: {option} does not apply to {format_name} input", input.name())).into())
            }
            None => Ok(()),
        }
    }
}

impl Options for GraphOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        vec![
            OptionSpec::choice(
                "graph_format",
                "FORMAT",
                "File format; disables format detection",
                FORMATS,
                &mut self.graph_format,
            ),
            OptionSpec::optional(
                "name_field",
                "FIELD",
                "Property, attribute or table column that holds the vertex names",
                &mut self.name_field,
            ),
            OptionSpec::list(
                "columns",
                "FROM,TO[,WEIGHT]",
                "Table columns, by heading or by number from 1; TO may hold lists of neighbors",
                &mut self.columns,
            ),
            OptionSpec::optional(
                "border_tolerance",
                "DISTANCE",
                "Maximum distance between two outlines that form a border, in the map's units",
                &mut self.border_tolerance,
            ),
            OptionSpec::optional("layer", "NAME", "TopoJSON object that holds the regions", &mut self.layer),
        ]
    }
}
