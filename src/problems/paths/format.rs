//! The solution format of every path problem: vertex names as text and JSON, and a drawing.

use reductio_encodings::problems::paths::new_step_atom;
use serde_json::Value as Json;

use super::violations::RouteRules;
use super::{DrawnInstance, PathInstance};
use crate::Graph;
use crate::formula::Atom;
use crate::input::quote_excerpt;
use crate::report::SolutionFormat;
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::figure::Figure;

/// Separators between names, in addition to white space.
const SEPARATORS: [char; 5] = [',', ';', '[', ']', '→'];
/// Separators that need white space on both sides.
const ARROWS: [&str; 3] = ["->", "--", "-"];

fn is_separator(character: char) -> bool {
    character.is_whitespace() || SEPARATORS.contains(&character)
}

/// The JSON array of the vertex names of `path`.
pub(in crate::problems) fn path_to_json(graph: &Graph, path: &[usize]) -> Json {
    path.iter().map(|&vertex| graph.name(vertex)).collect()
}

/// Parses a JSON array of vertex names. A number is read as the name with its digits.
pub(in crate::problems) fn parse_path_json(graph: &Graph, json: &Json) -> Result<Vec<usize>, String> {
    let names = json.as_array().ok_or("expected a list of vertex names")?;
    let lookup = graph.build_name_lookup();
    names
        .iter()
        .map(|name| resolve_name(&lookup, &name.as_str().map_or_else(|| name.to_string(), str::to_owned)))
        .collect()
}

/// Appends the vertex names of `path`, separated by spaces. An ambiguous name is written as a JSON string.
pub(in crate::problems) fn write_path(graph: &Graph, path: &[usize], text: &mut String) {
    for (index, &vertex) in path.iter().enumerate() {
        let name = graph.name(vertex);
        let is_plain = !name.contains(|character: char| {
            is_separator(character) || character.is_control() || "\"{#".contains(character)
        });
        text.extend((index > 0).then_some(' '));
        if is_plain && !name.is_empty() && !ARROWS.contains(&&*name) {
            text.push_str(&name);
        } else {
            text.push_str(&Json::from(name).to_string());
        }
    }
}

/// Parses the output of [`write_path`], names separated by commas or arrows, or one name per line.
pub(in crate::problems) fn parse_path(graph: &Graph, text: &str) -> Result<Vec<usize>, String> {
    let (lookup, mut path) = (graph.build_name_lookup(), Vec::new());
    let is_column = text.trim().contains('\n');
    for line in text.lines() {
        if let Some(vertex) = lookup(line.trim()).filter(|_| is_column) {
            path.push(vertex);
            continue;
        }
        let mut rest = line.trim_start_matches(is_separator);
        while !rest.is_empty() {
            let mut length = rest.find(is_separator).unwrap_or(rest.len());
            if rest.starts_with('"') {
                let mut quoted = serde_json::Deserializer::from_str(rest).into_iter::<String>();
                let name = quoted
                    .next()
                    .and_then(Result::ok)
                    .ok_or_else(|| format!("invalid quoted name {}", quote_excerpt(rest)))?;
                path.push(resolve_name(&lookup, &name)?);
                length = quoted.byte_offset();
            } else if !ARROWS.contains(&&rest[..length]) {
                path.push(resolve_name(&lookup, &rest[..length])?);
            }
            rest = rest[length..].trim_start_matches(is_separator);
        }
    }
    Ok(path)
}

fn resolve_name(lookup: impl Fn(&str) -> Option<usize>, name: &str) -> Result<usize, String> {
    lookup(name).ok_or_else(|| format!("{} is not a vertex of the graph", quote_excerpt(name)))
}

/// Removes the last vertex of a cycle that is written with its start repeated.
pub(in crate::problems) fn strip_repeated_start(mut path: Vec<usize>, is_cycle: bool) -> Vec<usize> {
    if is_cycle && path.len() > 1 && path.first() == path.last() {
        path.pop();
    }
    path
}

/// The atoms that are true for `path`.
pub(in crate::problems) fn path_to_atoms(path: &[usize]) -> Vec<Atom> {
    let tails = std::iter::once(None).chain(path.iter().copied().map(Some));
    tails.zip(path).map(|(tail, &head)| new_step_atom(tail, head)).collect()
}

/// The line segments to draw for `atoms`, as (tail, head). A vertex without a known successor is a segment to itself.
pub(in crate::problems) fn collect_segments(atoms: &[Atom]) -> Vec<(usize, usize)> {
    let position_atoms = atoms.iter().filter(|atom| atom.family == "at");
    let vertex_at_position: std::collections::HashMap<usize, usize> =
        position_atoms.map(|atom| (atom.indices[1], atom.indices[0])).collect();
    let get_head = |atom: &Atom| match atom.family {
        "arc" => atom.indices[1],
        "at" => vertex_at_position.get(&(atom.indices[1] + 1)).copied().unwrap_or(atom.indices[0]),
        _ => atom.indices[0],
    };
    atoms.iter().filter(|atom| atom.family != "skipped").map(|atom| (atom.indices[0], get_head(atom))).collect()
}

impl<I: PathInstance> SolutionFormat for DrawnInstance<I> {
    fn to_json(&self, path: &Vec<usize>) -> Json {
        path_to_json(self.instance.graph(), path)
    }

    fn parse_json(&self, json: &Json) -> Result<Vec<usize>, String> {
        parse_path_json(self.instance.graph(), json).map(|path| strip_repeated_start(path, self.instance.is_cycle()))
    }

    fn write_line(&self, path: &Vec<usize>, text: &mut String) {
        write_path(self.instance.graph(), path, text);
    }

    fn parse_text(&self, text: &str) -> Result<Vec<usize>, String> {
        parse_path(self.instance.graph(), text).map(|path| strip_repeated_start(path, self.instance.is_cycle()))
    }

    fn to_atoms(&self, path: &Vec<usize>) -> Vec<Atom> {
        path_to_atoms(path)
    }

    fn draw_atoms(&self, atoms: &[Atom]) -> Option<Figure> {
        Some(self.presentation.0.draw_edges(self.instance.graph(), &collect_segments(atoms)))
    }

    fn draw_solution(&self, path: &Vec<usize>) -> Option<Figure> {
        Some(self.presentation.0.draw_route(self.instance.graph(), path, self.instance.is_cycle()))
    }

    fn diagnose(&self, source: &SolutionSource, path: Option<&Vec<usize>>, diagnosis: &mut Diagnosis) {
        let (Some(path), instance, graph) = (path, &self.instance, self.instance.graph()) else { return };
        let rules = RouteRules {
            vertex_count: graph.len(),
            is_spanning: I::IS_SPANNING,
            is_cycle: instance.is_cycle(),
            format_vertex: &|vertex| graph.name(vertex),
            vertex_prefix: "",
            step_noun: "edge",
            has_step: &|tail, head| graph.find_arc(tail, head).is_some(),
            // A cycle's start is the search's choice, not a constraint.
            can_start: &|vertex| instance.is_cycle() || instance.can_start(vertex),
            can_end: &|vertex| instance.can_end(vertex),
        };
        let steps = rules.list_violations(path, &source.locate_items(path.len()), diagnosis);
        diagnosis.set_figure(|| {
            let mut figure = self.draw_solution(path)?;
            self.presentation.0.mark_violations(&mut figure, steps);
            Some(figure)
        });
    }
}
