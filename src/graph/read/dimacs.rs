//! DIMACS (`p edge N M`, then `e U V` or `a U V`) and PACE (`p tw N M`, then `U V`).

use itertools::Itertools;

use super::options::GraphFormat;
use super::tokens::{describe_count_mismatch, expect_line_end, get_content_lines, is_integer, parse_vertex};
use crate::Stop;
use crate::graph::builder::{Direction, GraphBuilder};
use crate::input::{MAX_TITLE_ROWS, is_comment, quote_excerpt};

/// Whether `line` is blank or a comment, in DIMACS or in any other format.
pub(super) fn is_skipped_line(line: &str) -> bool {
    is_comment(line) || line.split_ascii_whitespace().next().is_none_or(|token| token.eq_ignore_ascii_case("c"))
}

/// The format of a text that starts with a problem line or a DIMACS edge.
pub(super) fn detect_format(head: &str) -> Option<GraphFormat> {
    let is_signature = |line: &str| match line.split_ascii_whitespace().collect_vec()[..] {
        ["p" | "P", kind, first, second, ..] => {
            kind.len() > 1 && !is_integer(kind) && is_integer(first) && is_integer(second)
        }
        ["p" | "P" | "e", first, second] => is_integer(first) && is_integer(second),
        _ => false,
    };
    let mut lines = head.lines().filter(|line| !is_skipped_line(line));
    lines.by_ref().take(MAX_TITLE_ROWS).find(|line| is_signature(line))?;
    let is_pace = lines.next().is_some_and(|line| line.split_ascii_whitespace().all(is_integer));
    Some(if is_pace { GraphFormat::Pace } else { GraphFormat::Dimacs })
}

pub(super) fn parse(text: &str, format: GraphFormat, builder: &mut GraphBuilder) -> Result<(), Stop> {
    let input = builder.input();
    let mut lines = get_content_lines(text);
    let (header_line, vertex_count, declared_count) = parse_header(&mut lines, builder)?;
    builder.check_size(vertex_count, declared_count)?;
    builder.set_vertex_count(vertex_count)?;

    for (line, content) in lines {
        let mut tokens = content.split_ascii_whitespace().peekable();
        let has_prefix = |token: &&str| format == GraphFormat::Dimacs || !is_integer(token);
        let direction = match tokens.next_if(has_prefix) {
            None | Some("e" | "E") => Direction::Unspecified,
            Some("a" | "A") => Direction::Directed,
            // Vertex weights and generator parameters, which no problem uses.
            Some("n" | "d" | "v" | "x" | "C" | "EOF") => continue,
            Some(token) if token.starts_with('c') => continue,
            Some(token) => return Err(input.error_at(line, format!("expected an edge, not {}", quote_excerpt(token)))),
        };
        let tail = parse_vertex(tokens.next(), vertex_count, input, line)?;
        builder.add_edge(tail, parse_vertex(tokens.next(), vertex_count, input, line)?, direction, line)?;
        if let Some(weight) = tokens.next_if(|token| !is_comment(token)) {
            builder.set_last_weight(weight, line)?;
        }
        expect_line_end(tokens.next(), input, line)?;
    }

    let edge_count = builder.edges().len();
    let count_descending = || builder.edges().iter().filter(|(tail, head)| tail > head).count();
    if edge_count > 0 && 2 * edge_count == declared_count && [0, edge_count].contains(&count_descending()) {
        // Several files of the DIMACS challenge do this.
        input.warn(format!("line {header_line}: the header counts each of the {edge_count} edges twice"));
    } else if edge_count != declared_count
        && !(edge_count == 2 * declared_count && count_descending() == declared_count)
    {
        return Err(input.error_at(header_line, describe_count_mismatch(declared_count, edge_count)));
    }
    Ok(())
}

/// Consumes the titles and the problem line. Returns its line number, vertex count and edge count.
fn parse_header<'t>(
    lines: &mut impl Iterator<Item = (u64, &'t str)>,
    builder: &GraphBuilder,
) -> Result<(u64, usize, usize), Stop> {
    let fail = |line, cause: &str| Err(builder.input().error_at(line, cause));
    for (line, content) in lines.filter(|(_, line)| !is_skipped_line(line)) {
        match content.split_ascii_whitespace().collect_vec()[..] {
            ["p" | "P", kind, ..] if kind.to_lowercase().ends_with("cnf") => {
                return fail(line, "this is a CNF formula, not a graph");
            }
            ["p" | "P", _, vertices, edges] | ["p" | "P", vertices, edges]
                if let (Ok(vertex_count), Ok(edge_count)) = (vertices.parse(), edges.parse()) =>
            {
                return Ok((line, vertex_count, edge_count));
            }
            ["p" | "P", ..] => return fail(line, "expected `p edge VERTICES EDGES`"),
            [_, second, ..] if is_integer(second) => {
                return fail(line, "an edge precedes the line `p edge VERTICES EDGES`");
            }
            [length] if is_integer(length) => {
                return fail(line, "the binary DIMACS format is not supported; convert the file to text");
            }
            _ => {}
        }
    }
    fail(0, "the line `p edge VERTICES EDGES` is missing")
}
