//! METIS graphs: a header `N M [FORMAT [CONSTRAINTS]]`, then the neighbors of vertex i on the i-th line.

use super::tokens::{expect_line_end, parse_integers, parse_vertex};
use crate::Stop;
use crate::graph::builder::{Direction, GraphBuilder};
use crate::input::is_comment;

pub(super) fn parse(text: &str, builder: &mut GraphBuilder) -> Result<(), Stop> {
    let input = builder.input();
    // A blank line is an isolated vertex.
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !is_comment(line));
    let (header_line, header) = lines.find(|(_, line)| !line.trim().is_empty()).unwrap_or_default();
    let (vertex_count, edge_count, flags, constraint_count) = match parse_integers(header).as_deref() {
        Some(&[vertices, edges]) => (vertices, edges, 0, 1),
        Some(&[vertices, edges, flags @ (0 | 1 | 10 | 11 | 100 | 101 | 110 | 111)]) => (vertices, edges, flags, 1),
        Some(&[vertices, edges, flags @ (10 | 11 | 110 | 111), constraints @ 1..1000]) => {
            (vertices, edges, flags, constraints)
        }
        _ => {
            return Err(
                input.error_at(header_line, "expected the METIS header `VERTICES EDGES [FORMAT [CONSTRAINTS]]`")
            );
        }
    };
    // The digits of `flags` announce vertex sizes, vertex weights and edge weights.
    let vertex_field_count = flags / 100 + flags / 10 % 10 * constraint_count;
    builder.set_vertex_count(vertex_count)?;

    for vertex in 0..vertex_count as u32 {
        let (line, content) = lines.next().ok_or_else(|| {
            input.error_at(
                header_line,
                format!("the header declares {vertex_count} vertices, but {vertex} lines follow"),
            )
        })?;
        let mut tokens = content.split_ascii_whitespace().skip(vertex_field_count);
        while let Some(token) = tokens.next() {
            builder.add_edge(
                vertex,
                parse_vertex(Some(token), vertex_count, input, line)?,
                Direction::Unspecified,
                line,
            )?;
            if flags % 10 == 1 {
                let weight = tokens.next().ok_or_else(|| input.error_at(line, "the last neighbor has no weight"))?;
                builder.set_last_weight(weight, line)?;
            }
        }
    }
    lines.try_for_each(|(line, content)| expect_line_end(content.split_ascii_whitespace().next(), input, line))?;
    if Some(builder.edges().len()) != edge_count.checked_mul(2) || !builder.find_one_sided_edges().0.is_empty() {
        let cause = format!("expected {edge_count} edges, each listed at both of its endpoints");
        return Err(input.error_at(header_line, cause));
    }
    Ok(())
}
