//! GraphML, GML, DOT, JSON, GeoJSON and TopoJSON input.

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use reductio::Decimal;
use reductio::graph::input::{GraphInput, GraphOptions, Reading};
use reductio::input::Input;

const PATH_READING: Reading = Reading { directed: false, weighted: true, supports_arcs: true };

/// The sorted edges and isolated vertices of a graph, such as `A>B=2 C`, or the error.
fn describe_with(text: &str, options: &GraphOptions, reading: Reading) -> String {
    let result =
        options.read(&Input::with_content("file", text), reading).and_then(|mut graphs| graphs.next().unwrap());
    let GraphInput { graph, scale: places, .. } = match result {
        Ok(input) => input,
        Err(error) => return format!("error: {error}"),
    };
    let operator = if graph.is_directed() { '>' } else { '-' };
    let arcs = graph.arcs().enumerate().filter(|&(_, (u, v))| graph.is_directed() || graph.name(u) < graph.name(v));
    let edges = arcs.map(|(arc, (u, v))| {
        let weight = graph.is_weighted().then(|| format!("={}", Decimal::new(graph.weight(arc), places)));
        format!("{}{operator}{}{}", graph.name(u), graph.name(v), weight.unwrap_or_default())
    });
    let isolated = (0..graph.len()).filter(|&vertex| graph.arcs().all(|(u, v)| u != vertex && v != vertex));
    edges.chain(isolated.map(|vertex| graph.name(vertex))).sorted().join(" ")
}

fn describe(text: &str) -> String {
    describe_with(text, &GraphOptions::default(), PATH_READING)
}

#[track_caller]
fn assert_error(text: &str, expected: &str) {
    let actual = describe(text);
    assert!(actual.starts_with("error: ") && actual.contains(expected), "{actual}");
}

fn wrap_graphml(keys: &str, body: &str) -> String {
    format!("<?xml version='1.0'?>\n<graphml>{keys}<graph edgedefault='undirected'>{body}</graph></graphml>")
}

fn format_feature(name: &str, points: &[[f64; 2]]) -> String {
    let geometry = format!(r#"{{"type":"Polygon","coordinates":[{points:?}]}}"#);
    format!(r#"{{"type":"Feature","properties":{{"name":"{name}"}},"geometry":{geometry}}}"#)
}

fn format_rectangle(name: &str, [left, right, bottom, top]: [f64; 4]) -> String {
    format_feature(name, &[[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])
}

fn format_collection(features: &[String]) -> String {
    format!("{{\"type\":\"FeatureCollection\",\"features\":[\n{}]}}", features.join(",\n"))
}

#[test]
fn sample_files_have_their_edges() {
    let house = "0-1 0-2 0-4 1-2 2-3 3-4";
    for (file, expected) in [
        ("adjacency.json", "KA-LO KA-MI KA-OR LO-MI MI-NU NU-OR"),
        ("antimeridian.geojson", "A-B A-C B-C"),
        ("dot.dot", house),
        ("empty-point.geojson", "A-B"),
        ("enclave.geojson", "Borough-Shire Moor-Shire"),
        ("gml.gml", house),
        ("graphml.graphml", house),
        ("sliver.geojson", "Eastmark-Northmark Eastmark-Westmark Northmark-Westmark"),
        ("t-junction-6.geojson", "A-B A-C B-C"),
        ("topology.topojson", "East-North East-West North-West"),
    ] {
        let text = std::fs::read_to_string(format!("tests/data/structured/{file}")).unwrap();
        assert_eq!(describe(&text), expected, "{file}");
    }
}

#[test]
fn dot_statements_expand_to_edges() {
    for (text, expected) in [
        ("// title\nGraph G { a--b--c; d }", "a-b b-c d"),
        ("digraph { a -> {b c} /* x -> y */ b:p:n -> c\n# z\n}", "a>b a>c b>c"),
        ("graph { rankdir=LR; node [shape=box]; subgraph s {a} x -- subgraph s {b} }", "a-x b-x"),
        (r#"graph { "a \"1\"" + "!" -- <b<i/>>, é, -1.5 }"#, r#"-1.5-a "1"! a "1"!-b<i/> a "1"!-é"#),
        ("graph { {edge [weight=3] a--b} b--c; c--d [weight=2] }", "a-b=3 b-c=1 c-d=2"),
        ("digraph { a->b [dir=both]; b->c [dir=back] }", "a>b b>a c>b"),
        ("graph { 0 [label=Oslo] 1 [label=Bergen] 0--1 [label=\"463\"] }", "Bergen-Oslo=463"),
    ] {
        assert_eq!(describe(text), expected, "{text}");
    }
    assert_error("graph {\na -> b }", "file:2: expected \"--\" in a graph");
    assert_error("graph { a } graph { b }", "the end of the file");
    assert_error("graph { a -- b /* c", "not closed");
    assert_error("graph { a -- b", "expected \"}\"");
}

#[test]
fn gml_uses_labels_and_states_direction() {
    let nodes = r#"node [id 1 label "Troms&#248;" graphics [x 1.5e3]] node [id 2 label "B"] node [id 3]"#;
    let text = format!("# note\nCreator \"x\"\ngraph\n[ {nodes} edge [source 2 target 1 value 7] directed 1 ]");
    assert_eq!(describe(&text), "3 B>Tromsø=7");
    assert_error("graph [ node [id 1]\nedge [source 1 target 2] ]", "file:2: the target \"2\" is not the id of a node");
    assert_error("graph [ node [id 1] node [id 1] ]", "declared twice");
    assert_error("graph [ node [id 1 node [id 2] ]", "nested node");
    assert_error("graph [ node [id 1] ] graph [ ]", "second graph");
}

#[test]
fn graphml_applies_keys_defaults_and_edge_directions() {
    let keys = "<key id='w' for='edge' attr.name='weight'><default>4</default></key>";
    let nodes = "<node id='a'/><node id='b&amp;'><graph><node id='c'/></graph></node>";
    let edges =
        "<edge source='a' target='c' directed='true'><data key='w'> 2 </data></edge><edge source='a' target='b&amp;'/>";
    assert_eq!(describe(&wrap_graphml(keys, &format!("{edges}{nodes}"))), "a>b&=4 a>c=2 b&>a=4");

    let label =
        "<data key='g'>\n<y:ShapeNode><y:Fill/><y:NodeLabel>R &amp; D<y:Model/></y:NodeLabel></y:ShapeNode></data>";
    let text = wrap_graphml("<key id='g' yfiles.type='nodegraphics'/>", &format!("<node id='n0'>{label}</node>"));
    assert_eq!(describe(&text), "R & D");
    let options = GraphOptions { name_field: Some("id".into()), ..GraphOptions::default() };
    assert_eq!(describe_with(&text, &options, PATH_READING), "n0");

    assert_error(&wrap_graphml("", "<hyperedge/>"), "file:2: the element \"hyperedge\"");
    assert_error(&wrap_graphml("<graph/>", ""), "second <graph>");
    assert_error("<?xml version='1.0'?><gexf></gexf>", "GEXF is not supported");
    assert_error("<graphml><graph><node id='a'/>", "invalid XML");
}

#[test]
fn json_layouts_are_told_apart() {
    for (text, expected) in [
        ("[[1, 2], [2.0, 3]]", "1-2 2-3"),
        (r#"[["a", "b", 2], ["b", "c", {"weight": 3}]]"#, "a-b=2 b-c=3"),
        (r#"[{"from": "a", "to": "b"}]"#, "a-b"),
        ("[[0, 1, 1], [1, 0, 0], [1, 0, 0]]", "1-2 1-3"),
        (r#"{"edges": ["nodes"], "nodes": [], "type": null}"#, "edges-nodes type"),
        (r#"{"a": {"b": 2, "c": {"weight": 3}}, "b": [["c", 4]]}"#, "a-b=2 a-c=3 b-c=4"),
        (r#"{"nodes": ["a", "b", "c"], "edges": [["a", "b"]]}"#, "a-b c"),
        (r#"{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0, "value": 5}]}"#, "a-b=5"),
        (
            r#"{"nodes": [{"id": [0, 0]}, {"id": [0,1]}], "links": [{"source": [0,0], "target": [0, 1]}]}"#,
            "[0,0]-[0,1]",
        ),
    ] {
        assert_eq!(describe(text), expected, "{text}");
    }
    assert_error("[[1, 3], [0, 2], [1, 3], [0, 2]]", "columns");
    assert_error("{\"a\": [\"b\"],\n\"a\": [\"c\"]}", "file:2: the node \"a\" is declared twice");
    assert_error("{\"a\": [\"b\"],\n\"b\": 3}", "file:2: expected a list");
    assert_error(r#"{"elements": {"nodes": []}}"#, "Cytoscape");
}

#[test]
fn unknown_numeric_attribute_must_be_selected() {
    let text = "graph { a -- b [minutes=5, cost=7, penwidth=2] }";
    assert_error(text, "\"minutes\", \"cost\"");
    assert_eq!(describe_with(text, &GraphOptions::default(), Reading::default()), "a-b");
    for (columns, expected) in [("source,target,minutes", "a-b=5"), ("source,target", "a-b")] {
        let options =
            GraphOptions { columns: columns.split(',').map(String::from).collect(), ..GraphOptions::default() };
        assert_eq!(describe_with(text, &options, PATH_READING), expected);
    }
    assert_error("[[1, 2, 5],\n[2, 3]]", "file:2: this edge has no attribute \"weight\"");
}

#[test]
fn map_with_only_gaps_needs_a_tolerance() {
    let format_map = |left| {
        format_collection(&[format_rectangle("A", [0.0, 1.0, 0.0, 1.0]), format_rectangle("B", [left, 3.0, 0.0, 1.0])])
    };
    assert_eq!(describe(&format_map(2.0)), "A B");
    assert_error(&format_map(1.01), "border_tolerance");
    for (tolerance, expected) in [(0.02, "A-B"), (0.0, "A B")] {
        let options = GraphOptions { border_tolerance: Some(tolerance), ..GraphOptions::default() };
        assert_eq!(describe_with(&format_map(1.01), &options, PATH_READING), expected);
    }
    assert_error(&format_map(2.0).replace("[2.0, 0.0]", "[2.0]"), "file:3: unexpected JSON value");
}

#[test]
fn topojson_decodes_quantized_arcs_and_selects_a_layer() {
    let text = r#"{"type": "Topology", "transform": {"scale": [0.5, 2], "translate": [10, 20]},
        "arcs": [[[1, 0], [0, 1]], [[1, 1], [-1, 0], [0, -1], [1, 0]], [[1, 0], [1, 0], [0, 1], [-1, 0]]],
        "objects": {"land": {"type": "Polygon", "arcs": [[1, 2]]}, "states": {"type": "GeometryCollection", "geometries": [
            {"type": "Polygon", "id": "W", "arcs": [[0, 1]]}, {"type": "MultiPolygon", "id": "E", "arcs": [[[2, -1]]]},
            {"type": null}]}}}"#;
    assert_error(text, "several layers");
    let options = GraphOptions { layer: Some("states".into()), ..GraphOptions::default() };
    assert_eq!(describe_with(text, &options, PATH_READING), "E-W");
    assert_error(&text.replace("-1]]]}", "-4]]]}"), "file:4: the arc index -4 is out of range");
}

#[test]
fn deep_nesting_is_refused() {
    for (prefix, level, closing) in [
        ("graph {", "{", "}"),
        ("graph [", "a [", "]"),
        ("<graphml><graph>", "<node><graph>", "</graph></node>"),
        ("", r#"{"type":"GeometryCollection","geometries":["#, "]}"),
    ] {
        assert_error(&format!("{prefix}{}{}", level.repeat(10_000), closing.repeat(10_000)), "limit of 64 levels");
    }
}

/// Writes a random graph in every format. Returns the texts and the expected description.
fn generate_texts(rng: &mut Pcg64) -> (Vec<String>, String) {
    let mut names = ["A", "b c", "Tromsø", "7", "x-y", "node", "[z]", "#1", "a;b"].to_vec();
    names.shuffle(rng);
    names.truncate(rng.random_range(2..=names.len()));
    let (is_directed, is_weighted) = (rng.random_bool(0.5), rng.random_bool(0.5));
    let mut edges = Vec::new();
    for (u, v) in (0..names.len()).flat_map(|u| (0..u).map(move |v| (u, v))) {
        if edges.is_empty() || rng.random_bool(0.4) {
            let (u, v) = if rng.random_bool(0.5) { (u, v) } else { (v, u) };
            edges.push((u, v, is_weighted.then(|| rng.random_range(2..100))));
        }
    }
    edges.shuffle(rng);
    let separator = *[" ", "\n", "\r\n\t"].choose(rng).unwrap();
    // In a template, `U` and `V` stand for indices, `$` and `@` for names, and `%` for the weight.
    let format_nodes = |template: &str, joiner: &str| {
        let format_node = |(u, name): (usize, &&str)| template.replace('U', &u.to_string()).replace('$', name);
        names.iter().enumerate().map(format_node).join(&format!("{joiner}{separator}"))
    };
    let format_edges = |template: &str, weight_template: &str, joiner: &str| {
        let format_edge = |&(u, v, weight): &(usize, usize, Option<u32>)| {
            let weight = weight.map(|weight| weight_template.replace('%', &weight.to_string())).unwrap_or_default();
            let text = template.replace('U', &u.to_string()).replace('V', &v.to_string()).replace('%', &weight);
            text.replace('$', names[u]).replace('@', names[v])
        };
        edges.iter().map(format_edge).join(&format!("{joiner}{separator}"))
    };
    let (keyword, operator, edge_default) =
        if is_directed { ("digraph", "->", "directed") } else { ("graph", "--", "undirected") };
    let texts = vec![
        format!(
            "{keyword} {{ {} {} }}",
            format_edges(&format!(r#""$" {operator} "@"%"#), " [weight=%]", ";"),
            format_nodes(r#""$""#, "")
        ),
        format!(
            "graph [ directed {} {} {} ]",
            u8::from(is_directed),
            format_nodes(r#"node [ id U label "$" ]"#, ""),
            format_edges("edge [ source U target V %]", "weight % ", "")
        ),
        format!(
            "<graphml><key id='d0' attr.name='weight'/><graph edgedefault='{edge_default}'>{}{}</graph></graphml>",
            format_nodes("<node id='$'/>", ""),
            format_edges("<edge source='$' target='@'>%</edge>", "<data key='d0'>%</data>", "")
        ),
        format!(
            r#"{{"directed": {is_directed}, "graph": {{}}, "nodes": [{}], "links": [{}]}}"#,
            format_nodes(r#"{"id": "$"}"#, ","),
            format_edges(r#"{%"source": "$", "target": "@"}"#, r#""weight": %, "#, ",")
        ),
    ];
    let expected_edges = edges.iter().map(|&(u, v, weight)| {
        let (u, v) = (names[u], names[v]);
        let edge = if is_directed { format!("{u}>{v}") } else { format!("{}-{}", u.min(v), u.max(v)) };
        edge + &weight.map(|weight| format!("={weight}")).unwrap_or_default()
    });
    let isolated = (0..names.len()).filter(|&vertex| edges.iter().all(|&(u, v, _)| u != vertex && v != vertex));
    (texts, expected_edges.chain(isolated.map(|vertex| names[vertex].to_owned())).sorted().join(" "))
}

#[test]
fn random_graphs_round_trip_in_every_format() {
    let mut rng = Pcg64::seed_from_u64(1);
    for _ in 0..100 {
        let (texts, expected) = generate_texts(&mut rng);
        for text in texts {
            assert_eq!(describe(&text), expected, "{text}");
        }
    }
}

#[test]
fn truncated_files_are_refused_and_mutated_files_never_panic() {
    let mut rng = Pcg64::seed_from_u64(2);
    let maps = ["sliver.geojson", "enclave.geojson", "antimeridian.geojson", "topology.topojson"];
    let maps = maps.map(|file| std::fs::read_to_string(format!("tests/data/structured/{file}")).unwrap());
    let replacements = "\"\\<>[]{}&;:,-/*#=+ \n0919e.é".chars().collect_vec();
    for _ in 0..150 {
        for text in generate_texts(&mut rng).0.iter().chain(&maps) {
            let mut characters = text.trim_end().chars().collect_vec();
            assert_error(&String::from_iter(&characters[..rng.random_range(20..characters.len())]), "file");
            for _ in 0..rng.random_range(1..4) {
                let index = rng.random_range(0..characters.len());
                let replacement = replacements.choose(&mut rng).copied().filter(|_| rng.random_bool(0.8));
                characters.splice(index..index + rng.random_range(0..2), replacement);
            }
            let result = describe(&String::from_iter(characters));
            assert!(!result.starts_with("error: ") || result.starts_with("error: file"), "{result}");
        }
    }
}
