//! Every graph and map file is read, with the size that the manifest or an independent source gives.

use std::collections::BTreeSet;

use reductio::Graph;
use reductio::graph::input::{GraphOptions, Reading};
use reductio::input::Input;

use super::{get_corpus_path, list_entries};

fn read_graphs(input: &str, options: &GraphOptions) -> Vec<Graph> {
    let graphs = options.read(&Input::new(input), Reading::default()).unwrap();
    graphs.map(|read| read.unwrap().graph).collect()
}

fn read_map(file: &str, name_field: Option<&str>) -> Graph {
    let options = GraphOptions { name_field: name_field.map(String::from), ..GraphOptions::default() };
    read_graphs(&get_corpus_path(&format!("maps/{file}")), &options).remove(0)
}

/// Each border as a pair of names, both ways round.
fn list_borders(graph: &Graph) -> BTreeSet<(String, String)> {
    graph.arcs().map(|(u, v)| (graph.name(u), graph.name(v))).collect()
}

fn has_border(graph: &Graph, a: &str, b: &str) -> bool {
    let find = graph.build_name_lookup();
    graph.find_arc(find(a).expect(a), find(b).expect(b)).is_some()
}

#[test]
fn sizes_match_the_manifest() {
    for entry in ["col/", "hcp/", "maps/"].into_iter().flat_map(list_entries) {
        for graph in read_graphs(&get_corpus_path(&entry.name), &GraphOptions::default()) {
            for (key, size) in [("vertices", graph.len()), ("edges", graph.edges().count())] {
                assert!(
                    entry.answer.get(key).is_none_or(|known| *known == size.to_string()),
                    "{}: {size} {key}",
                    entry.name
                );
            }
        }
    }
}

#[test]
fn three_maps_of_the_states_agree() {
    let mut built_in = list_borders(&read_graphs("usa", &GraphOptions::default())[0]);
    assert_eq!(built_in, list_borders(&read_map("contiguous-usa.dat", None)));
    built_in.retain(|(a, b)| a != "DC" && b != "DC");
    assert_eq!(built_in, list_borders(&read_map("us_states.json", Some("id"))));
}

#[test]
fn countries_border_despite_different_rounding() {
    let world = read_map("countries.geo.json", None);
    assert!(
        has_border(&world, "Norway", "Russia")
            && has_border(&world, "Albania", "Kosovo")
            && has_border(&world, "Lesotho", "South Africa")
    );
    assert!(!has_border(&world, "Spain", "Morocco"));
    assert_eq!(read_map("countries.geo.json", Some("id")).len(), 180);
}

#[test]
fn geonames_has_namibia() {
    let world = read_map("countryInfo.txt", None);
    assert_eq!(world.len(), 252);
    assert!(has_border(&world, "NA", "ZA"));
    assert!(has_border(&read_map("countryInfo.txt", Some("country")), "Namibia", "Angola"));
}

#[test]
fn counties_meet_in_a_lake_only_in_the_census_table() {
    let table = read_map("county_adjacency.txt", None);
    assert_eq!(table.len(), 3234);
    assert!(has_border(&table, "Watonwan County, MN", "Brown County, MN"));
    assert!(has_border(&table, "Martin County, FL", "Glades County, FL"));
    let outlines = read_map("geojson-counties-fips.json", None);
    assert!(has_border(&outlines, "Martin (12085)", "Palm Beach"));
    assert!(!has_border(&outlines, "Martin (12085)", "Glades"));
}
