//! Graph files as people write them, the built-in graphs, and their pictures.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use reductio::graph::input::{GraphFormat, GraphInput, GraphOptions, Reading};
use reductio::input::Input;
use reductio::report::drawing::Drawing;
use reductio::report::figure::Color;
use reductio::{Decimal, Stop};

const WEIGHTED: Reading = Reading { directed: false, weighted: true, supports_arcs: false };
const DIRECTED: Reading = Reading { directed: true, weighted: true, supports_arcs: false };

fn read_graphs(input: &Input, options: &GraphOptions, reading: Reading) -> Result<Vec<GraphInput>, Stop> {
    options.read(input, reading)?.collect()
}

/// The edges, as `A-B` or `A>B` with `=weight`, and the isolated vertices, in alphabetical order.
fn format_graph(GraphInput { graph, scale: places, .. }: &GraphInput) -> String {
    let edge = |(u, v): (usize, usize)| {
        let ends = [graph.name(u), graph.name(v)];
        let ends = if graph.is_directed() { ends.join(">") } else { ends.iter().sorted().join("-") };
        let weight = Decimal::new(graph.weight(graph.find_arc(u, v).unwrap()), *places);
        if graph.is_weighted() { format!("{ends}={weight}") } else { ends }
    };
    let isolated = (0..graph.len()).filter(|&v| graph.arcs().all(|(a, b)| a != v && b != v));
    graph.edges().map(edge).chain(isolated.map(|v| graph.name(v))).sorted().join(" ")
}

/// The graphs of a text, formatted, or else the error.
fn read_with(text: &str, options: &GraphOptions, reading: Reading) -> String {
    match read_graphs(&Input::with_content("file", text), options, reading) {
        Ok(graphs) => graphs.iter().map(format_graph).join(" / "),
        Err(stop) => stop.to_string(),
    }
}

fn read(text: &str) -> String {
    read_with(text, &GraphOptions::default(), WEIGHTED)
}

fn read_as(text: &str, format: GraphFormat) -> String {
    read_with(text, &GraphOptions { graph_format: Some(format), ..GraphOptions::default() }, WEIGHTED)
}

fn get_warnings(text: &str) -> String {
    let input = Input::with_content("file", text);
    read_graphs(&input, &GraphOptions::default(), WEIGHTED).unwrap();
    input.warnings().join("\n")
}

fn generate_graph(name: &str) -> GraphInput {
    read_graphs(&Input::new(name), &GraphOptions::default(), WEIGHTED).unwrap().remove(0)
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    let failures = cases.iter().filter(|(text, expected)| read(text) != *expected);
    let failures = failures.map(|(text, _)| format!("{text:?} gives {}", read(text))).join("\n");
    assert!(failures.is_empty(), "{failures}");
}

const NAMED: [&str; 33] = [
    "NA ZA\nNA BW\nZA BW\nZA LS\n",
    "\u{feff}NA\tZA\r\n\r\nNA\tBW\r\nZA\tBW\r\nZA\tLS",
    "# borders\n  NA   ZA  # the Orange River\nNA\tBW\nZA BW\nZA LS\n",
    "NA -- ZA\nNA -- BW\nZA -- BW\nZA -- LS\n",
    "Borders in southern Africa\nNA ZA\nNA BW\nZA BW\nZA LS\n",
    "Southern Africa\nNA,ZA\nNA,BW\nZA,BW\nZA,LS\n",
    "Borders\n\nNA,ZA\nNA,BW\nZA,BW\nZA,LS\n",
    "Source,Target\nNA,ZA\nNA,BW\nZA,BW\nZA,LS\n",
    "FROM TO\nNA ZA\nNA BW\nFROM TO\nZA BW\nZA LS\n",
    "sep=;\n\"from\";\"to\"\n\"NA\"; \"ZA\"\n;\nNA;BW;\nZA;BW\nZA;LS\n",
    "Borders, 2020,\n,,\ntarget,note,source\nZA,\"a river,\n\"\"Orange\"\"\",NA\nBW,,NA\nBW,,ZA\nLS,,ZA\n",
    ",source_id,target_id\n0,NA,ZA\n1,NA,BW\n2,ZA,BW\n3,ZA,LS\n",
    "Country 1|Country 2\nNA|ZA\nNA|BW\nZA|BW\nZA|LS\n",
    "region,neighbour\nNA,ZA\n,BW\nZA,BW\n,LS\n",
    "region,neighbors\nNA,\"ZA, BW\"\nZA,BW;LS\nLS,\n",
    "region,neighbors\nNA,ZA BW\nZA,BW LS\n",
    "region,neighbor 1,neighbor 2\nNA,ZA,BW\nZA,BW,LS\n",
    "name;code;borders\nNamibia;NA;ZA,BW\nSouth Africa;ZA;BW,LS,NA\nLesotho;LS;ZA\nBotswana;BW;\n",
    "# Countries\t\t\t\n#ISO\tCountry\tneighbours\tx\nNA\tNamibia\tZA,BW\t\nZA\tSouth Africa\tBW,LS\t\n",
    "NA: ZA BW\nZA: NA BW LS\nLS:\n",
    "Southern Africa\nNA: ZA, BW\nZA: BW, LS\n",
    "NA: [ZA, BW]\nZA: [BW, LS]\n",
    "NA ZA BW\nZA BW LS\nLS\n",
    "NA,ZA,BW,\nZA,NA,BW,LS\n",
    "NA,ZA,BW\nZA,BW,LS\n",
    "Neighbours,Region\n\"ZA,BW\",NA\n\"BW,LS\",ZA\n",
    "```\nNA ZA\nNA BW\nZA BW\nZA LS\n```\n",
    "NA-ZA\nNA-BW\nZA-BW\nZA-LS\n",
    "NA -> ZA, BW\nZA -> BW, LS\n",
    "('NA', 'ZA'),\n('NA', 'BW'),\n('ZA', 'BW'),\n('ZA', 'LS')\n",
    "NA ZA {}\nBW NA {}\nZA BW {}\nLS ZA {'river': 0}\n",
    ",NA,ZA,BW,LS\nNA,0,1,1,0\nZA,1,0,1,1\nBW,1,1,0,0\nLS,,1,,\n",
    "\"NA\"\t01\t\"ZA\"\t02\n\t\t\"BW\"\t03\n\t02\t\"BW\"\t03\n\t\t\"LS\"\t04\n",
];

const NUMBERED: [&str; 12] = [
    "c a remark\np edge 4 4\ne 1 2\ne 1 3\ne 2 3\ne 2 4\n",
    "p 4 4\nc a remark\r\ne 1 2\r\ne 1 3\r\ne 2 3\r\ne 2 4",
    "My graph\nP COL 4 4\nE\t1\t2\n\nE 1 3\nE 2 3\nE 2 4\n",
    "NAME : x\nTYPE : HCP\nDIMENSION : 4\nEDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n 1 2\n1 3\n2 3\n2 4\n-1\nEOF\n",
    "type: hcp\ndimension: 4\nedge_data_format: adj_list\nedge_data_section\n1 2 3 -1\n2 3\n4 -1\n-1\n",
    "1 2\n1 3\n2 3\n2 4\n",
    "a,b\n1,2\n1,3\n2,3\n2,4\n",
    "# FromNodeId\tToNodeId\n1\t2\n1\t3\n2\t3\n2\t4\n",
    "4\n4\n1 2\n1 3\n2 3\n2 4\n",
    "4 4\n1 2 1\n1 3 1\n2 3 1\n2 4 1\n",
    "1 2 3\n2 1 3 4\n3 1 2\n4 2\n",
    "0 1 1 0\n1 0 1 1\n1 1 0 0\n0 1 0 0\n",
];

#[test]
fn format_variants_give_the_same_graph() {
    assert_reads(&NAMED.map(|text| (text, "BW-NA BW-ZA LS-ZA NA-ZA")));
    assert_reads(&NUMBERED.map(|text| (text, "1-2 1-3 2-3 2-4")));
}

#[test]
fn names_are_preserved() {
    assert_reads(&[
        ("\"São Paulo\" Paraná\nParaná \"Santa \"\"C\"\"\"\n", "Paraná-Santa \"C\" Paraná-São Paulo"),
        ("New York,New Jersey\nNew York,Vermont\nWest York\n", "New Jersey-New York New York-Vermont West York"),
        ("New York: New Jersey\nMaine: New Hampshire\n", "Maine-New Hampshire New Jersey-New York"),
        ("A-B\nA-C\n", "A-B A-C"),
        ("Ohio - West Virginia\nBaden-Baden - Ohio\n", "Baden-Baden-Ohio Ohio-West Virginia"),
        ("a-1 b\nc-1 b\n", "a-1-b b-c-1"),
        ("0 1 2 3\n1 0\n2 0\n3 0\n", "0-1 0-2 0-3"),
        ("A B C D\nB\nC\nD\n", "A-B A-C A-D"),
        ("from,to\nA,B;\n", "A-B;"),
        ("007 7\n7 a\nA a\n", "007-7 7-a A-a"),
        ("AK\nAL FL\nAL GA\nHI\n", "AK AL-FL AL-GA HI"),
        ("start end\nend x\nx start\n", "end-start end-x start-x"),
        ("v1 v2\nv3 v4\n", "v1-v2 v3-v4"),
        ("a b\nc d\nu v\n", "a-b c-d u-v"),
        ("p q\nq e\ne c\n", "c-e e-q p-q"),
        ("Lake\t1\tLake\t2\n\t\tBay\t3\n", "Bay-Lake (1) Lake (1)-Lake (2)"),
    ]);
}

#[test]
fn weights_are_exact() {
    let forms = [
        "A B 0.1\nB C 2\nA C -1.25\n",
        "A B 0,1\nB C 2\nA C -1,25\n",
        "A -> B 0.1\nB -> C 2\nA -> C -1.25\n",
        "A B {'weight': 0.1}\nB C {'weight': 2, 'lanes': 4}\nA C {'weight': -1.25}\n",
        "A;B;0,1\nB;C;2\nA;C;-1,25\nB;A;0,10\n",
        "km,from,to\n1e-1,A,B\n2,B,C\n\"-1,25\",A,C\n",
        "Von;Nach;Strecke\nA;B;0,1\nB;C;2\nA;C;-1,25\n",
        "source,target,toll\nA,B,.1\nB,C,2\nA,C,-1.25\n",
    ];
    assert_reads(&forms.map(|text| (text, "A-B=0.10 A-C=-1.25 B-C=2.00")));
    assert_reads(&[("1 2 7\n2 3 9\n", "1-2=7 2-3=9"), ("p sp 2 1\na 1 2 5\n", "1-2=5")]);
    assert_eq!(read_with("A B 1\nB A 2\n", &GraphOptions::default(), Reading::default()), "A-B");
}

#[test]
fn directed_option_orients_listed_edges_but_not_borders() {
    let directed = |text| read_with(text, &GraphOptions::default(), DIRECTED);
    assert_eq!(directed("A B 1\nB A 2\nB C 3\n"), "A>B=1 B>A=2 B>C=3");
    assert_eq!(directed("p edge 2 1\ne 2 1\n"), "2>1");
    assert_eq!(directed("A_\n"), "0>1 1>0");
    assert_eq!(directed("XY\n"), "X>Y Y>X");
}

#[test]
fn arrows_and_arcs_are_directed_in_path_problems() {
    let read = |text| read_with(text, &GraphOptions::default(), Reading { supports_arcs: true, ..WEIGHTED });
    for (text, expected) in [
        ("A -> B\nB -> C\nA -> C\n", "A>B A>C B>C"),
        ("A -> B\nB <-> C\nA <- C\n", "A>B B>C C>A C>B"),
        ("A -> B: 5\nB -> C: 2\n", "A>B=5 B>C=2"),
        ("Room 1 -> Room 2\nRoom 2 -> Room 3\n", "Room 1>Room 2 Room 2>Room 3"),
        ("p sp 3 2\na 1 2 5\na 3 2 4\n", "1>2=5 3>2=4"),
        ("p sp 2 2\na 1 2 5\na 2 1 5\n", "1-2=5"),
        ("Source,Target,Type\nA,B,Directed\nB,C,Undirected\n", "A>B B>C C>B"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n2 1\n", "2>1"),
        ("A B\nB C\n", "A-B B-C"),
    ] {
        assert_eq!(read(text), expected, "{text:?}");
    }
}

#[test]
fn counts_are_read_only_if_they_cannot_be_an_edge() {
    let path: String = (1..=100).map(|v| format!("{v} {}\n", v + 1)).collect();
    for text in ["3 2\n2 1\n1 3\n", &format!("101 100\n{path}"), "4 3\n1 2\n2 1\n2 3\n3 2\n2 4\n4 2\n"] {
        assert!(read(text).contains("graph_format = edges or counted-edges"), "{}", read(text));
    }
    assert_eq!(read_as("3 1\n2 1\n", GraphFormat::CountedEdges), "1-2 3");
    assert_eq!(read_as("3 1\n2 1\n", GraphFormat::Edges), "1-2 1-3");
    let clique: String = (0..15).array_combinations().map(|[u, v]| format!("{u} {v}\n")).collect();
    assert_eq!(read(&format!("16 105\n{clique}")), read(&format!("{clique}15\n")));
}

#[test]
fn hcp_sections_come_in_any_order() {
    let (fixed, edges) = ("FIXED_EDGES_SECTION\n1 3\n-1\n", "EDGE_DATA_SECTION\n1 2\n2 3\n-1\n");
    for body in [format!("{fixed}{edges}"), format!("{edges}DISPLAY_DATA_SECTION\n1 -1 0.5\n{fixed}EOF\n")] {
        let input = Input::with_content("file", format!("TYPE: HCP\nDIMENSION: 3\n{body}"));
        let graph = read_graphs(&input, &GraphOptions::default(), WEIGHTED).unwrap().remove(0);
        assert_eq!((format_graph(&graph), graph.fixed_edges), ("1-2 1-3 2-3".to_owned(), vec![(0, 2)]));
    }
}

#[test]
fn exported_files_have_their_graph() {
    assert_reads(&[
        (
            "code,name,border_code,border_name\nAV,Avalor,BR,Brenn\nAV,Avalor,CO,Corvia\nBR,Brenn,CO,Corvia\n",
            "AV-BR AV-CO BR-CO",
        ),
        ("0,1,2,3\n0,1,1,0\n1,0,1,0\n1,1,0,1\n0,0,1,0\n", "0-1 0-2 1-2 2-3"),
        ("(0, 0) (1, 0) {}\n(0, 0) (0, 1) {}\n", "(0, 0)-(0, 1) (0, 0)-(1, 0)"),
        ("(0, 0) (1, 0) 2\n(0, 0) (0, 1) 3\n", "(0, 0)-(0, 1)=3 (0, 0)-(1, 0)=2"),
        ("KA LO {'weight': np.float64(8.0)}\nKA MI {'weight': np.float64(9.5)}\n", "KA-LO=8.0 KA-MI=9.5"),
        ("name,A,B,C\nA,1,1,1\nB,1,1,1\nC,1,1,1\n", "A-B A-C B-C"),
        ("1 1 1 0\n1 1 1 0\n1 1 1 1\n0 0 1 1\n", "1-2 1-3 2-3 3-4"),
        ("name,A,B\nA,0.00E+00,1.00E+00\nB,1.00E+00,0.00E+00\n", "A-B"),
        ("0.000e+00 1.000e+00 0.000e+00\n1.000e+00 0.000e+00 1.000e+00\n0.000e+00 1.000e+00 0.000e+00\n", "1-2 2-3"),
        (",A,B,C\nA,,x,x\nB,x,,\nC,x,,\n", "A-B A-C"),
        ("Borders\nname,A,B,C\nC,0,1,0\nA,0,1,0\nB,1,0,1\n", "A-B B-C"),
        ("3\n0 2 0\n2 0 4\n0 4 0\n", "1-2=2 2-3=4"),
        ("from,to,minutes,road\nA,B,10,M1\nB,C,1,M2\n", "A-B=10 B-C=1"),
        ("A-B 5\nB-C 3\n", "A-B=5 B-C=3"),
        ("region,neighbours\nA,\"B,C\"\nB,A\nD,none\nF,-\n", "A-B A-C D F"),
        ("region,neighbors\nA,\"['B', 'C']\"\nD,[]\n", "A-B A-C D"),
        ("0,1\nA,B\nB,C\n", "A-B B-C"),
        ("AK\n\nAL: FL, GA\nFL: AL, GA\nGA: AL, FL\n", "AK AL-FL AL-GA FL-GA"),
        ("WA = OR, ID\nOR = WA, ID, CA\n", "CA-OR ID-OR ID-WA OR-WA"),
        ("BZ,GT\nBZ,MX\nGT,MX\n", "BZ-GT BZ-MX GT-MX"),
        ("# target source weight\nA B 2\nB C 3\n", "A-B=2 B-C=3"),
        ("5 6\n2 3 5\n1 3\n1 2 4\n3 5\n1 4\n", "1-2 1-3 1-5 2-3 3-4 4-5"),
        ("% weights\n3 2 011\n9 2 4 3 7\n9 1 4\n9 1 7\n", "1-2=4 1-3=7"),
        ("c PACE\np tw 3 2\n1 2\n2 3\n", "1-2 2-3"),
        ("%%MatrixMarket matrix coordinate real symmetric\n%\n3 3 1\n2 1 2.5e0\n", "1-2=2.5 3"),
        ("%%MatrixMarket matrix array integer symmetric\n2 2\n0\n4\n0\n", "1-2=4"),
    ]);
}

#[test]
fn ambiguous_and_unsupported_files_are_refused() {
    for (text, expected) in [
        ("0 1 5\n1 0 7\n1 2 0\n", "graph_format = edges or matrix"),
        ("0111\n1011\n1101\n1110\n", "graph_format = matrix or letters"),
        ("AL,FL,road\nFL,GA,rail\nGA,AL,road\n", "columns = 1,2"),
        ("Von,Nach\nBonn,Kiel\nKiel,Jena\nJena,Bonn\n", "either data or a heading"),
        ("from,to,hours,toll\nA,B,1,2\n", "columns = from,to,hours"),
        ("from,to,minutes\nA,B,10\nB,C,\n", "file:3: missing weight"),
        ("from,to,minutes\nA,B,10 min\n", "file:2: invalid weight"),
        ("from,to\nA,B\nA,C\n,D\n", "file:4: the vertex in column 1 is missing"),
        ("A: B 5, C 3\nB: C 2\n", "file:1: expected the name of one neighbor"),
        ("A -> B -> C\nC -> D\n", "file:1: expected one edge"),
        ("source,target\n1,2.0\n2,3.0\n", "2 and 2.0"),
        ("(1, 2), (2, 3)\n(3, 4), (4, 1)\n", "file"),
        ("Linear Algebra/Data Mining/Optics\nData Mining/Optics\n", "file:1: "),
        ("AL\tFL,GA\nFL\tAL,GA\nGA\tAL\n", "mix separators"),
        ("0:1:2:\n1:2:\n2:3:\n3:\n", "file:1: "),
        ("c sample a\n3\n1 : 2 3 0\n2 : 1 0\n3 : 1 0\n", "kthlist"),
        ("5\n1 3\n2 3 5\n2 2\n1 3\n3 3\n1 2 4\n4 2\n3 5\n5 2\n1 4\n", "file:3: "),
        ("22\nc sample a\np edge 5 6\n", "binary DIMACS"),
        ("*Vertices 2\n*Edges\n1 2\n", "Pajek"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3\n", "square"),
    ] {
        assert!(read(text).starts_with("file:") && read(text).contains(expected), "{text:?} gives {}", read(text));
    }
    assert_eq!(read_as("011\n101\n110\n", GraphFormat::Matrix), "1-2 1-3 2-3");
}

#[test]
fn the_summary_states_format_columns_and_sizes() {
    let input = Input::with_content("file", "road,from,to,km\nM1,A,B,2\n");
    read_graphs(&input, &GraphOptions::default(), WEIGHTED).unwrap();
    assert_eq!(
        input.summary().unwrap().to_string(),
        "edges; columns: from, to, km; vertices: 2; edges: 1; weighted: true"
    );
}

#[test]
fn graph6_holds_many_graphs() {
    assert_reads(&[(">>graph6<<DQc\n\nBw\n@\n", "0-2 0-4 1-3 3-4 / 0-1 0-2 1-2 / 0")]);
    let many = "Bw\n".repeat(1500);
    assert_eq!(read(&many).matches('/').count(), 1499);
    assert!(read(&(many + "Bww\n")).starts_with("file:1501: "));
    assert_eq!(read(&format!("~??~_{}\n", "?".repeat(325))).split(' ').next(), Some("0-1"));
}

#[test]
fn letters_border_along_sides_only() {
    assert_reads(&[
        ("GGGGGG\nGGGGGG\nAAAAAA\n", "A-G"),
        ("AB\nCD\n", "A-B A-C B-D C-D"),
        ("AAB.\nC.B.\n...é\n", "A-B A-C é"),
        ("A A B\nC D B\nC C C\n", "A-B A-C A-D B-C B-D C-D"),
        ("# two halves\nA,A,B,B\nA,A,B,B\n", "A-B"),
    ]);
}

#[test]
fn options_resolve_ambiguity() {
    let triangle = "1 2 3\n2 3 1\n3 1 2\n";
    for text in [triangle, "A B C\nD E F\n", "CC\nCD\n"] {
        assert!(read(text).contains("graph_format"), "{}", read(text));
    }
    assert_eq!(read_as(triangle, GraphFormat::Edges), "1-2=3 1-3=2 2-3=1");
    assert_eq!(read_as(triangle, GraphFormat::Adjacency), "1-2 1-3 2-3");
    assert_eq!(read_as("A B\nC D\n", GraphFormat::Letters), "A-B A-C B-D C-D");

    let with = |text, columns: &str, name_field: Option<&str>| {
        let columns = columns.split_terminator(',').map(String::from).collect();
        read_with(
            text,
            &GraphOptions { columns, name_field: name_field.map(String::from), ..GraphOptions::default() },
            WEIGHTED,
        )
    };
    let roads = "Roads\nroad,x,y,toll\nE6,A,B,2\nE4,B,C,3\n";
    assert_eq!(with(roads, "X,y,toll", None), "A-B=2 B-C=3");
    assert_eq!(with("E6 A B\nE4 B C\n", "2,3", None), "A-B B-C");
    assert!(with(roads, "x,z", None).contains("column \"z\""));
    assert_eq!(
        with("code,title,borders\nNA,Namibia,ZA\nZA,South Africa,NA\n", "", Some("title")),
        "Namibia-South Africa"
    );
}

#[test]
fn malformed_files_report_the_line() {
    let hcp = |rest: &str| format!("DIMENSION: 3\nEDGE_DATA_SECTION\n{rest}");
    for (text, expected) in [
        ("", "file: the file contains no graph"),
        ("source,target\n", "file: the file contains no graph"),
        ("p edge 3 3\ne 1 2\n", "file:1: the header declares 3 edges"),
        ("p edge 3 1\ne 1 4\n", "file:2: expected a vertex from 1 to 3"),
        ("p edge 3 1\ne 0 1\n", "file:2: expected a vertex from 1 to 3"),
        ("p edge 3 2\ne 1 2\ne 2", "file:3: the edge has a missing"),
        ("c cut\ne 1 2\ne 2 3\n", "file:2: an edge precedes"),
        ("p edge 2000000000 1\ne 1 2\n", "file: a graph of 2000000000 vertices exceeds the limit"),
        ("p cnf 2 1\n1 2 0\n", "file:1: this is a CNF formula"),
        (&hcp("1 2\n3"), "file:4: the file is truncated"),
        (&hcp("1 2\n-1\n2 3\n"), "file:5: \"2\" is outside"),
        ("A B\nA C\nB C\nB", "file:4: the edge has a missing"),
        ("AL FL\nAL GA\nGA New York\n", "file:3: this row is not"),
        ("AL,FL\nAL,GA\nFL,TN\nGA;FL\n", "file:4: \"GA;FL\" is"),
        ("A B 1\nA C 2\nB C\n", "file:3: this row is not"),
        ("A B 1\nB A 2\n", "file:2: the edge from \"B\" to \"A\" has two weights"),
        ("A;B;1,250\nB;C;3\n", "file:1: ambiguous weight 1,250"),
        ("from,to,weight\nA,B,1\nB,C,NA\n", "file:3: invalid weight"),
        ("from,to\nA,B\nA,C\nC", "file:4: the edge has a missing"),
        ("from,to\nA,B\nA;C\n", "file:3: \"A;C\" is"),
        ("from,to,weight\nA,B,1,5\n", "file:2: the row has more cells"),
        ("A,B\n\"C,D\nE,F\n", "file:2: unterminated quote"),
        ("4\n4\n1 2\n1 3\n", "file:1: the header declares 4 edges"),
        ("AAB\nAC\n", "file:2: this row of the letter grid has 2 cells"),
        ("0 1 1 0\n1 0 1 1\n1 1 0 0\n", "file:1: "),
        ("I?h]@eOW\n", "file:1: 10 vertices need 8 characters"),
        ("Do\u{fffd}a B\n", "file:"),
    ] {
        assert!(read(text).starts_with(expected), "{text:?} gives {}", read(text));
    }
}

#[test]
fn warnings_name_loops_headings_and_probable_typos() {
    assert_eq!(get_warnings("A A\nA B\nB B\n"), "file: 2 self-loops are ignored");
    assert!(get_warnings(NAMED[4]).contains("line 1: \"Borders in southern Africa\" is a heading"));
    assert!(get_warnings("Links Rechts\nA B\nB C\nC D\nD A\n").contains("is a heading"));
    assert!(get_warnings("Oslo Bergen\nOSLO Molde\n").contains("\"Oslo\" and \"OSLO\" are different"));
    assert!(get_warnings("Pará Acre\nPara\u{301} Acre\n").contains("accents"));
    assert!(get_warnings("A: B, C\nB: A, C\nC: A, B, D\nD: C, A\n").ends_with(": D lists A"));
    assert_eq!(get_warnings("A: B, C\nB: C\n"), "");
    assert_eq!(get_warnings(NAMED[7]), "");
}

#[test]
fn mutated_files_never_panic() {
    let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(1);
    let seeds = NAMED
        .into_iter()
        .chain(NUMBERED)
        .chain([
            "5 6\n2 3 5\n1 3\n1 2 4\n3 5\n1 4\n",
            "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 3\n",
            "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1\n0\n",
            "(0, 0) (0, 1) {'weight': 2}\n",
            "01\n10\n",
            "A B 0,1\nB C 2\n",
            "AAB.\nC.B.\n",
            "DQc\nBw\n",
        ])
        .collect_vec();
    let fragments = [
        "",
        "",
        "\n",
        "\"",
        ",",
        ";",
        ":",
        " ",
        "\t",
        "0",
        "1",
        "-1",
        "é",
        "(",
        "{",
        "'",
        "->",
        "-",
        "~",
        "#",
        "e",
        "1e300",
        "99999999999999999999",
    ];
    let formats = [
        GraphFormat::Edges,
        GraphFormat::Matrix,
        GraphFormat::Letters,
        GraphFormat::Dimacs,
        GraphFormat::Hcp,
        GraphFormat::Graph6,
        GraphFormat::CountedEdges,
        GraphFormat::Adjacency,
        GraphFormat::Metis,
        GraphFormat::MatrixMarket,
        GraphFormat::Pace,
    ];
    let mut accepted = 0;
    for _ in 0..10_000 {
        let mut text = seeds.choose(&mut rng).unwrap().to_string();
        for _ in 0..rng.random_range(1..4) {
            let start = text.floor_char_boundary(rng.random_range(0..=text.len()));
            let end = text.floor_char_boundary(start + [0, 1, 2, 1000].choose(&mut rng).unwrap());
            text.replace_range(start..end, fragments.choose(&mut rng).unwrap());
        }
        let options =
            GraphOptions { graph_format: formats.get(rng.random_range(0..30)).copied(), ..GraphOptions::default() };
        for GraphInput { graph, geometry, scale: places, .. } in
            read_graphs(&Input::with_content("file", &text), &options, DIRECTED).unwrap_or_default()
        {
            assert!((0..graph.len()).map(|v| graph.name(v)).all_unique(), "{text:?}");
            if graph.len() < 20 {
                assert!(
                    Drawing::new(geometry.clone(), places).draw_numbered(&graph, Some).to_svg().ends_with("</svg>\n")
                );
            }
            accepted += 1;
        }
    }
    assert!(accepted > 1000, "{accepted}");
}

#[test]
fn built_in_graphs_have_their_sizes() {
    for (name, vertices, edges) in [
        ("usa", 49, 107),
        ("grid:3x4", 12, 17),
        ("complete:1", 1, 0),
        ("complete:6", 6, 15),
        ("cycle:5", 5, 5),
        ("path:5", 5, 4),
        ("wheel:5", 6, 10),
        ("petersen", 10, 15),
        ("dodecahedron", 20, 30),
        ("cubic:50,seed=3", 50, 75),
        ("random:9,p=1", 9, 36),
        ("random:9,degree=0", 9, 0),
        ("map:2", 2, 1),
        ("map:40,drop=1", 40, 0),
    ] {
        let graph = generate_graph(name).graph;
        assert_eq!((graph.len(), graph.edges().count()), (vertices, edges), "{name}");
    }
    for n in 3..=12 {
        let graph = generate_graph(&format!("mcgregor:{n}")).graph;
        assert_eq!((graph.len(), graph.edges().count()), (n * (n + 1), 3 * n * (n + 1) - 6));
    }
    assert_eq!(format_graph(&generate_graph("grid:2x3")), "1-2 1-4 2-3 2-5 3-6 4-5 5-6");
    let usa = format_graph(&generate_graph("usa"));
    assert!(usa.contains("AZ-UT") && !usa.contains("AZ-CO") && !usa.contains("NM-UT"));
    assert!((9500..10_500).contains(&generate_graph("random:2000,degree=10").graph.edges().count()));
}

#[test]
fn a_seed_fixes_a_random_graph() {
    for family in ["map:60", "random:20", "cubic:20"] {
        let with_seed = |seed| generate_graph(&format!("{family},seed={seed}")).graph;
        assert_eq!(with_seed(2), with_seed(2));
        assert_ne!(with_seed(2), with_seed(3));
    }
}

#[test]
fn invalid_built_in_names_are_refused() {
    for (name, expected) in [
        ("ussa", "did you mean \"usa\""),
        ("grid:3", "grid:3x4"),
        ("cycle:2", "3 or more"),
        ("cubic:7", "even"),
        ("map:9,drop=4", "from 0 to 1"),
        ("map:9,sed=4", "seed"),
        ("complete:1000000", "limit"),
        ("grid:4000000000x4000000000", "limit"),
    ] {
        let error = read_graphs(&Input::new(name), &GraphOptions::default(), WEIGHTED).unwrap_err().to_string();
        assert!(error.contains(expected), "{name}: {error}");
    }
}

#[test]
fn pictures_show_every_vertex_in_its_color() {
    for name in ["usa", "map:30", "mcgregor:4", "petersen", "random:30,degree=1"] {
        let GraphInput { graph, geometry, scale: places, .. } = generate_graph(name);
        let svg = Drawing::new(geometry, places)
            .draw_coloring(&graph, |v| Some(if v < 3 { Color::GOLD } else { Color::BLUE }))
            .to_svg();
        assert_eq!(svg.matches("<title>").count(), graph.len(), "{name}");
        assert_eq!(svg.matches(&format!("fill=\"{}\"", Color::GOLD)).count(), 3, "{name}");
    }
    let GraphInput { graph, geometry, scale: places, .. } = generate_graph("cycle:5");
    let drawing = Drawing::new(geometry, places);
    let steps = |closed| {
        drawing
            .draw_route(&graph, &[0, 1, 2, 3, 4], closed)
            .to_svg()
            .matches(&format!("stroke=\"{}\"", Color::BLUE))
            .count()
    };
    assert_eq!((steps(false), steps(true)), (4, 5));
}
