//! TSPLIB's Hamiltonian cycle problem: keyword lines, and sections of numbers that end in `-1`.

use super::tokens::{get_content_lines, parse_vertex};
use crate::Stop;
use crate::graph::builder::{Direction, GraphBuilder};
use crate::input::quote_excerpt;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    None,
    Edges,
    FixedEdges,
    /// Display coordinates, which do not affect the graph.
    Coordinates,
}

/// The keyword of `line` in upper case, and its value.
fn split_keyword(line: &str) -> (String, &str) {
    let (keyword, value) = line.trim().split_once([':', ' ', '\t']).unwrap_or((line.trim(), ""));
    (keyword.to_uppercase(), value.trim_start_matches([':', ' ', '\t']))
}

/// Whether `head` has a TSPLIB section.
pub(super) fn has_signature(head: &str) -> bool {
    let sections = ["EDGE_DATA_SECTION", "FIXED_EDGES_SECTION", "NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION"];
    head.lines().any(|line| sections.contains(&split_keyword(line).0.as_str()))
}

pub(super) fn parse(text: &str, builder: &mut GraphBuilder) -> Result<(), Stop> {
    let input = builder.input();
    let (mut section, mut is_adjacency_list, mut has_edge_section) = (Section::None, false, false);
    // The vertex whose neighbor comes next.
    let (mut tail, mut last_line) = (None, 0);
    for (line, mut content) in get_content_lines(text) {
        builder.poll()?;
        last_line = line;
        if tail.is_none() && content.trim_start().starts_with(char::is_alphabetic) {
            let (keyword, value) = split_keyword(content);
            let fail =
                |expected: &str| input.error_at(line, format!("expected {expected}, not {}", quote_excerpt(content)));
            let previous_section = std::mem::replace(&mut section, Section::None);
            match (keyword.as_str(), value.to_uppercase().as_str()) {
                ("EOF", _) => break,
                ("TYPE", kind) if !kind.starts_with("HCP") => {
                    return Err(fail("TYPE: HCP (the problem tsp reads the other types)"));
                }
                ("DIMENSION", _) if builder.vertex_count() > 0 => return Err(fail("only one DIMENSION")),
                ("DIMENSION", _) => builder.set_vertex_count(value.parse().map_err(|_| fail("a vertex count"))?)?,
                ("EDGE_DATA_FORMAT", format @ ("EDGE_LIST" | "ADJ_LIST")) => is_adjacency_list = format == "ADJ_LIST",
                ("EDGE_DATA_FORMAT", _) => return Err(fail("EDGE_LIST or ADJ_LIST")),
                ("EDGE_DATA_SECTION", _) => (section, has_edge_section) = (Section::Edges, true),
                ("FIXED_EDGES_SECTION" | "FIXED_EDGES", _) => section = Section::FixedEdges,
                ("DISPLAY_DATA_SECTION" | "NODE_COORD_SECTION", _) => section = Section::Coordinates,
                _ if previous_section != Section::None => return Err(fail("a number or a section")),
                _ => {}
            }
            if section != Section::None && builder.vertex_count() == 0 {
                return Err(fail("DIMENSION before the first section"));
            }
            content = if section == Section::None { "" } else { value };
        }
        for token in content.split_ascii_whitespace() {
            let is_list = is_adjacency_list && section == Section::Edges;
            let parse_token = || parse_vertex(Some(token), builder.vertex_count(), input, line);
            match (section, token, tail) {
                (Section::Coordinates, ..) => {}
                (Section::None, "EOF", _) => {}
                (Section::None, ..) => {
                    return Err(input.error_at(line, format!("{} is outside any section", quote_excerpt(token))));
                }
                (_, "-1", None) => section = Section::None,
                (_, "-1", Some(_)) if is_list => tail = None,
                (_, _, None) => tail = Some(parse_token()?),
                (_, _, Some(vertex)) => {
                    match section {
                        Section::Edges => builder.add_edge(vertex, parse_token()?, Direction::Unspecified, line)?,
                        _ => builder.add_fixed_edge(vertex, parse_token()?, line)?,
                    }
                    tail = tail.filter(|_| is_list);
                }
            }
        }
    }
    if tail.is_some() {
        return Err(input.error_at(last_line, "the file is truncated within an edge"));
    } else if matches!(section, Section::Edges | Section::FixedEdges) {
        // Published files omit both, and the format has no edge count to verify.
        input.warn(format!("line {last_line}: the section ends with neither -1 nor EOF"));
    }
    if has_edge_section { Ok(()) } else { Err(input.error("EDGE_DATA_SECTION is missing")) }
}
