//! Matrix Market files (Boisvert, Pozo and Remington, 1996) that hold a square adjacency matrix.

use itertools::Itertools;

use super::tokens::{describe_count_mismatch, expect_line_end, get_content_lines, parse_integers, parse_vertex};
use crate::Stop;
use crate::graph::builder::{Direction, GraphBuilder};
use crate::input::quote_excerpt;

pub(super) fn parse(text: &str, builder: &mut GraphBuilder) -> Result<(), Stop> {
    let input = builder.input();
    let banner = text.trim_start().lines().next().unwrap_or_default().to_lowercase();
    let [
        _,
        "matrix",
        layout @ ("coordinate" | "array"),
        field @ ("pattern" | "integer" | "real"),
        symmetry @ ("general" | "symmetric"),
    ] = banner.split_whitespace().collect_vec()[..]
    else {
        return Err(input
            .error_at(1, "expected `%%MatrixMarket matrix coordinate|array pattern|integer|real general|symmetric`"));
    };
    let is_symmetric = symmetry == "symmetric";
    let direction = if is_symmetric { Direction::Undirected } else { Direction::Directed };

    let mut lines = get_content_lines(text);
    let (size_line, sizes) = lines.next().unwrap_or_default();
    let (size, declared_count) = match (layout, parse_integers(sizes).as_deref()) {
        ("coordinate", Some(&[rows, columns, entries])) if rows == columns => (rows, Some(entries)),
        ("array", Some(&[rows, columns])) if rows == columns => (rows, None),
        _ => {
            return Err(input
                .error_at(size_line, format!("expected the size of a square matrix, not {}", quote_excerpt(sizes))));
        }
    };
    builder.set_vertex_count(size)?;

    let Some(declared_count) = declared_count else {
        // An array is in column-major order. A symmetric one has only the lower triangle.
        let get_positions = |column| (if is_symmetric { column } else { 0 }..size as u32).map(move |row| (row, column));
        for (row, column) in (0..size as u32).flat_map(get_positions) {
            builder.poll()?;
            let (line, entry) = lines.next().ok_or_else(|| input.error("the array has too few entries"))?;
            let value = entry.trim().parse::<f64>();
            if value.map_err(|_| input.error_at(line, format!("expected a number, not {}", quote_excerpt(entry))))?
                != 0.0
            {
                builder.add_edge(row, column, direction, line)?;
                builder.set_last_weight(entry.trim(), line)?;
            }
        }
        return lines.next().map_or(Ok(()), |(line, _)| Err(input.error_at(line, "the array has too many entries")));
    };
    for (line, content) in lines {
        let mut tokens = content.split_ascii_whitespace();
        let row = parse_vertex(tokens.next(), size, input, line)?;
        builder.add_edge(row, parse_vertex(tokens.next(), size, input, line)?, direction, line)?;
        if field != "pattern" {
            builder.set_last_weight(tokens.next().unwrap_or_default(), line)?;
        }
        expect_line_end(tokens.next(), input, line)?;
    }
    match builder.edges().len() {
        edge_count if edge_count == declared_count => Ok(()),
        edge_count => Err(input.error_at(size_line, describe_count_mismatch(declared_count, edge_count))),
    }
}
