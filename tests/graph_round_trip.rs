//! Random graphs, written in every text format with shuffled rows, are read back unchanged or refused.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::graph::input::{GraphFormat, GraphOptions, Reading};
use reductio::input::Input;

/// Vertex names, and the weight of each pair of names in ascending order.
type NamedGraph = (BTreeSet<String>, BTreeMap<[String; 2], i128>);

const NAME_SETS: [[&str; 8]; 5] = [
    ["1", "2", "3", "4", "5", "6", "7", "8"],
    ["0", "1", "2", "3", "4", "5", "6", "7"],
    ["A", "B", "C", "D", "E", "F", "G", "H"],
    ["NA", "BZ", "GT", "MX", "TO", "ID", "NO", "US"],
    ["Oslo", "New York", "York", "Köln", "Baden-Baden", "São Paulo", "Lyon", "St. Louis"],
];

struct Instance {
    names: &'static [&'static str],
    /// The endpoints and weight of each edge, in random order and orientation.
    edges: Vec<(usize, usize, i128)>,
    is_weighted: bool,
}

impl Instance {
    fn get_weight(&self, u: usize, v: usize) -> i128 {
        self.edges.iter().find(|edge| [(u, v), (v, u)].contains(&(edge.0, edge.1))).map_or(0, |edge| edge.2)
    }

    fn get_neighbors(&self, u: usize) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&v| self.get_weight(u, v) != 0)
    }

    fn to_named_graph(&self) -> NamedGraph {
        let to_entry =
            |&(u, v, weight): &(usize, usize, i128)| (sort_names([u, v].map(|v| self.names[v].to_owned())), weight);
        (self.names.iter().map(|&name| name.to_owned()).collect(), self.edges.iter().map(to_entry).collect())
    }
}

fn sort_names(mut names: [String; 2]) -> [String; 2] {
    names.sort();
    names
}

fn write_instance(instance: &Instance, format: GraphFormat, rng: &mut Pcg64Mcg) -> String {
    let (vertex_count, edge_count, is_weighted) = (instance.names.len(), instance.edges.len(), instance.is_weighted);
    let separator = *[" ", "\t", ",", ";", ", ", "|"].choose(rng).unwrap();
    let quotes_all = rng.random_bool(0.2);
    let get_name = |v: usize| match instance.names[v] {
        name if quotes_all || (separator == " " && name.contains(' ')) => format!("\"{name}\""),
        name => name.to_owned(),
    };
    let format_edges = |prefix: &str, operator: &str, separator: &str, get_name: &dyn Fn(usize) -> String| {
        let format_edge = |&(u, v, weight): &(usize, usize, i128)| {
            let suffix = if is_weighted { format!("{separator}{weight}") } else { String::new() };
            format!("{prefix}{}{operator}{}{suffix}", get_name(u), get_name(v))
        };
        instance.edges.iter().map(format_edge).collect_vec()
    };
    let format_numbered = |prefix| format_edges(prefix, " ", " ", &|v| (v + 1).to_string());
    let vertices = 0..vertex_count;
    let (header, mut rows) = match format {
        GraphFormat::Edges => {
            let isolated = vertices.filter(|&v| instance.get_neighbors(v).next().is_none()).map(get_name);
            let variant = rng.random_range(0..5);
            let mut rows = match variant {
                0 => format_edges("", [" -- ", " -> "].choose(rng).unwrap(), " ", &get_name),
                _ => format_edges("", separator, separator, &get_name),
            };
            rows.extend(isolated);
            let headings = ["Source", "Target", "Weight"][..2 + usize::from(is_weighted)].join(separator);
            (
                ["".to_owned(), headings.clone(), format!("Borders\n\n{headings}")]
                    .get(variant)
                    .cloned()
                    .unwrap_or_default(),
                rows,
            )
        }
        GraphFormat::Adjacency => {
            let (operator, separator) = if rng.random() { (": ", ", ") } else { (separator, separator) };
            let format_row =
                |u| format!("{}{operator}{}", get_name(u), instance.get_neighbors(u).map(get_name).join(separator));
            (String::new(), vertices.map(format_row).collect())
        }
        GraphFormat::Matrix => {
            let format_row = |u| (0..vertex_count).map(|v| instance.get_weight(u, v)).join(separator);
            if instance.names[0] == "1" {
                (vertices.map(format_row).join("\n"), Vec::new())
            } else {
                let header = format!("name{separator}{}", vertices.clone().map(get_name).join(separator));
                (header, vertices.map(|u| format!("{}{separator}{}", get_name(u), format_row(u))).collect())
            }
        }
        GraphFormat::CountedEdges => {
            (format!("{vertex_count}{}{edge_count}", [" ", "\n"].choose(rng).unwrap()), format_numbered(""))
        }
        GraphFormat::Dimacs => (format!("c random\np edge {vertex_count} {edge_count}"), format_numbered("e ")),
        GraphFormat::Pace => (format!("p tw {vertex_count} {edge_count}"), format_numbered("")),
        GraphFormat::MatrixMarket => {
            let field = if is_weighted { "integer" } else { "pattern" };
            let size = format!("{vertex_count} {vertex_count} {edge_count}");
            (format!("%%MatrixMarket matrix coordinate {field} symmetric\n{size}"), format_numbered(""))
        }
        GraphFormat::Hcp => (
            format!("TYPE: HCP\nDIMENSION: {vertex_count}\nEDGE_DATA_SECTION\n{}\n-1", format_numbered("").join("\n")),
            Vec::new(),
        ),
        _ => {
            let format_neighbor = |u, v: usize| {
                if is_weighted { format!("{} {}", v + 1, instance.get_weight(u, v)) } else { (v + 1).to_string() }
            };
            let lines = vertices.map(|u| instance.get_neighbors(u).map(|v| format_neighbor(u, v)).join(" ")).join("\n");
            (format!("{vertex_count} {edge_count}{}\n{lines}", if is_weighted { " 1" } else { "" }), Vec::new())
        }
    };
    rows.shuffle(rng);
    let text = format!("{}{header}\n{}\n", ["", "\u{feff}"].choose(rng).unwrap(), rows.join("\n"));
    text.replace('\n', ["\n", "\r\n"].choose(rng).unwrap())
}

fn read_graph(text: &str, graph_format: Option<GraphFormat>) -> Result<NamedGraph, reductio::Stop> {
    let options = GraphOptions { graph_format, ..GraphOptions::default() };
    let reading = Reading { weighted: true, ..Reading::default() };
    let graph = options.read(&Input::with_content("file", text), reading)?.next().unwrap()?.graph;
    let to_entry = |(u, v)| (sort_names([graph.name(u), graph.name(v)]), graph.weight(graph.find_arc(u, v).unwrap()));
    Ok(((0..graph.len()).map(|v| graph.name(v)).collect(), graph.edges().map(to_entry).collect()))
}

#[test]
fn a_written_graph_is_read_back_or_refused() {
    use GraphFormat::{Adjacency, CountedEdges, Dimacs, Edges, Hcp, Matrix, MatrixMarket, Metis, Pace};
    const CASE_COUNT: usize = 6000;
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let (mut failures, mut refusal_count) = (Vec::new(), 0);
    for _ in 0..CASE_COUNT {
        let formats =
            [Edges, Edges, Edges, Adjacency, Adjacency, Matrix, CountedEdges, Dimacs, Pace, MatrixMarket, Hcp, Metis];
        let format = *formats.choose(&mut rng).unwrap();
        let name_set =
            if matches!(format, Edges | Adjacency | Matrix) { rng.random_range(0..NAME_SETS.len()) } else { 0 };
        let names = &NAME_SETS[name_set][..rng.random_range(3..=8)];
        let is_weighted = !matches!(format, Adjacency | Hcp) && rng.random();
        let mut pairs = (0..names.len()).flat_map(|v| (0..v).map(move |u| (u, v))).collect_vec();
        pairs.shuffle(&mut rng);
        pairs.truncate(rng.random_range(2..=pairs.len()));
        let to_edge = |(u, v)| {
            let weight = if is_weighted { rng.random_range(1..10) } else { 1 };
            if rng.random() { (u, v, weight) } else { (v, u, weight) }
        };
        let instance = Instance { names, edges: pairs.into_iter().map(to_edge).collect(), is_weighted };
        let (text, expected) = (write_instance(&instance, format, &mut rng), instance.to_named_graph());
        for graph_format in [None, Some(format)] {
            match read_graph(&text, graph_format) {
                Ok(graph) if graph == expected => {}
                Err(_) if graph_format.is_none() => refusal_count += 1,
                result => failures.push(format!(
                    "{format:?} as {graph_format:?}: {text:?}: {:?}",
                    result.map(|graph| graph.1).map_err(|error| error.to_string())
                )),
            }
        }
    }
    assert!(
        failures.is_empty(),
        "{} failures:\n{}",
        failures.len(),
        failures.iter().sorted_by_key(|text| text.len()).step_by(1 + failures.len() / 30).join("\n")
    );
    assert!(refusal_count < CASE_COUNT / 10, "{refusal_count} refusals");
}
