//! McKay's graph6: one graph per line, as the upper triangle of its adjacency matrix, six bits per character.

use super::tokens::get_content_lines;
use crate::Stop;
use crate::graph::builder::{Direction, GraphBuilder};
use crate::input::Input;

const HEADER: &str = ">>graph6<<";
/// A character's value is its code minus this.
const BIAS: u8 = b'?';

/// The encoded graphs with their line numbers.
pub(in crate::graph) fn get_codes(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let codes = get_content_lines(text).map(|(line, content)| (line, content.trim().trim_start_matches(HEADER)));
    codes.filter(|(_, code)| !code.is_empty())
}

/// Whether `head` is graph6, possibly damaged. Fails if it is also a letter grid.
pub(super) fn is_graph6(head: &str, input: &Input) -> Result<bool, Stop> {
    let codes: Vec<_> = get_codes(head).collect();
    let has_only = |test: fn(u8) -> bool| codes.iter().all(|(_, code)| code.bytes().all(test));
    let valid_count = codes.iter().filter(|(_, code)| split_code(code).is_ok()).count();
    let is_uppercase = has_only(|byte| byte.is_ascii_uppercase());
    if is_uppercase && valid_count > 1 && valid_count == codes.len() {
        let error = input.error_at(codes[0].0, "the file has 2 readings: graph6, or a letter grid");
        return Err(error.with_hint("graph_format", "graph6 or letters"));
    }
    let has_graph6_symbol = codes.iter().any(|(_, code)| code.contains(['?', '@', '`']));
    Ok(head.trim_start().starts_with(HEADER)
        || (2 * valid_count > codes.len() && (valid_count == codes.len() || !is_uppercase))
        || (has_graph6_symbol && has_only(|byte| (BIAS..=b'~').contains(&byte))))
}

/// The vertex count, and the characters of the matrix.
fn split_code(code: &str) -> Result<(usize, &[u8]), String> {
    if let Some(invalid) = code.chars().find(|c| !('?'..='~').contains(c)) {
        return Err(format!("invalid graph6 character {invalid:?}"));
    }
    let (size, matrix) = match code.as_bytes() {
        [b'~', b'~', rest @ ..] => rest.split_at_checked(6),
        [b'~', rest @ ..] => rest.split_at_checked(3),
        all => all.split_at_checked(1),
    }
    .ok_or("the line ends within the vertex count")?;
    let vertex_count = size.iter().fold(0u128, |value, byte| value << 6 | u128::from(byte - BIAS));
    let bit_count = vertex_count * vertex_count.saturating_sub(1) / 2;
    let (expected_len, len) = (bit_count.div_ceil(6), matrix.len() as u128);
    if expected_len != len {
        return Err(format!(
            "{vertex_count} vertices need {expected_len} characters after the vertex count, not {len}"
        ));
    }
    let padding_mask = (1 << (6 * len - bit_count)) - 1;
    if matrix.last().is_some_and(|last| (last - BIAS) & padding_mask != 0) {
        return Err("the last character has nonzero padding bits".into());
    }
    Ok((vertex_count as usize, matrix))
}

/// Parses one graph. Its vertices are numbered from 0.
pub(in crate::graph) fn parse(code: &str, line: u64, builder: &mut GraphBuilder) -> Result<(), Stop> {
    let (vertex_count, matrix) = split_code(code).map_err(|cause| builder.input().error_at(line, cause))?;
    builder.set_vertex_names((0..vertex_count).map(|vertex| vertex.to_string()).collect())?;
    let mut bits = matrix.iter().flat_map(|byte| (0..6).rev().map(move |bit| (byte - BIAS) >> bit & 1 == 1));
    for column in 1..vertex_count as u32 {
        builder.poll()?;
        for (row, _) in (0..column).zip(&mut bits).filter(|&(_, is_edge)| is_edge) {
            builder.add_edge(row, column, Direction::Undirected, line)?;
        }
    }
    Ok(())
}
