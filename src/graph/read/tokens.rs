//! Lines and tokens of the formats that number their vertices.

use crate::Stop;
use crate::input::{Input, is_comment, quote_excerpt};

/// The lines that are neither blank nor comments, with their numbers from 1.
pub(super) fn get_content_lines(text: &str) -> impl Iterator<Item = (u64, &str)> + Clone {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !is_comment(line))
}

/// Whether the name of `input` ends in `extension`, possibly before a compression suffix.
pub(super) fn has_extension(input: &Input, extension: &str) -> bool {
    let name = input.name().to_lowercase();
    let suffixes = name.split('.').skip(1).filter(|suffix| !["gz", "bz2", "xz", "zst"].contains(suffix));
    suffixes.last() == Some(extension)
}

/// Whether `text` consists of decimal digits.
pub(super) fn is_integer(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Parses a line of non-negative integers.
pub(super) fn parse_integers(line: &str) -> Option<Vec<usize>> {
    line.split_ascii_whitespace().map(|token| token.parse().ok()).collect()
}

/// Converts a vertex number in `1..=vertex_count` to an index.
#[inline]
pub(super) fn parse_vertex(token: Option<&str>, vertex_count: usize, input: &Input, line: u64) -> Result<u32, Stop> {
    let token = token.ok_or_else(|| input.error_at(line, "the edge has a missing endpoint"))?;
    match token.parse::<u32>() {
        Ok(number) if (1..=vertex_count).contains(&(number as usize)) => Ok(number - 1),
        _ => {
            Err(input
                .error_at(line, format!("expected a vertex from 1 to {vertex_count}, not {}", quote_excerpt(token))))
        }
    }
}

/// Fails if `token`, which follows a complete record, starts anything but a comment.
#[inline]
pub(super) fn expect_line_end(token: Option<&str>, input: &Input, line: u64) -> Result<(), Stop> {
    match token.filter(|token| !is_comment(token)) {
        Some(token) => Err(input.error_at(line, format!("expected the end of the line, not {}", quote_excerpt(token)))),
        None => Ok(()),
    }
}

pub(super) fn describe_count_mismatch(declared_count: usize, edge_count: usize) -> String {
    format!("the header declares {declared_count} edges, but the file has {edge_count}")
}
