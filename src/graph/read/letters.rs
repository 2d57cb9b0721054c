//! A map typed as a grid of letters. Cells with the same letter form one region, and regions are
//! adjacent where their cells share a side.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::tokens::get_content_lines;
use crate::Stop;
use crate::graph::builder::{Direction, GraphBuilder};
use crate::graph::geometry::{Geometry, Outline};

/// Cells that belong to no region.
const WATER: [char; 5] = ['.', '~', '_', '*', ' '];
const SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];

/// Whether `c` is a letter, a digit or visible water.
pub(super) fn is_grid_cell(c: char) -> bool {
    c != ' ' && (c.is_alphanumeric() || WATER.contains(&c))
}

/// Parses the grid. With `allows_ragged_rows`, the rows of a grid without separators may end early.
pub(super) fn parse(text: &str, allows_ragged_rows: bool, builder: &mut GraphBuilder) -> Result<(), Stop> {
    let has_single_letters = |line: &str| line.split(SEPARATORS).all(|cell| cell.chars().nth(1).is_none());
    let is_separated = get_content_lines(text).all(|(_, line)| has_single_letters(line));
    let mut rows: Vec<Vec<Option<u32>>> = Vec::new();
    let (mut regions, mut names) = (FxHashMap::default(), Vec::new());
    for (line, content) in get_content_lines(text) {
        builder.poll()?;
        let intern_region = |letter: char| {
            let add_region = || {
                names.push(letter.to_string());
                names.len() as u32 - 1
            };
            (!WATER.contains(&letter)).then(|| *regions.entry(letter).or_insert_with(add_region))
        };
        let letters = content.trim_end().chars().filter(|c| !(is_separated && SEPARATORS.contains(c)));
        let row = letters.map(intern_region).collect_vec();
        let width = rows.first().unwrap_or(&row).len();
        if row.len() != width && (is_separated || !allows_ragged_rows) {
            let cause = format!(
                "this row of the letter grid has {} cells and the first has {width}; write . for water",
                row.len()
            );
            return Err(builder.input().error_at(line, cause));
        }
        rows.push(row);
    }

    let get_region = |[x, y]: [i64; 2]| *rows.get(usize::try_from(y).ok()?)?.get(usize::try_from(x).ok()?)?;
    let mut boundaries = vec![FxHashMap::<_, Vec<_>>::default(); names.len()];
    builder.set_vertex_names(names)?;
    for (y, row) in (0..).zip(&rows) {
        for (x, region) in (0..).zip(row).filter_map(|(x, region)| Some((x, (*region)?))) {
            builder.poll()?;
            let corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
            let neighbors = [[x, y - 1], [x + 1, y], [x, y + 1], [x - 1, y]].map(get_region);
            for side in (0..4).filter(|&side| neighbors[side] != Some(region)) {
                boundaries[region as usize].entry(corners[side]).or_default().push(corners[(side + 1) % 4]);
                if let Some(neighbor) = neighbors[side].filter(|&neighbor| neighbor > region) {
                    builder.add_edge(region, neighbor, Direction::Undirected, 0)?;
                }
            }
        }
    }
    builder.set_geometry(Geometry::Regions(boundaries.into_iter().map(trace_rings).collect()));
    Ok(())
}

/// Joins a region's boundary segments, given as a map from start corner to end corners, into rings.
fn trace_rings(mut segments: FxHashMap<[i64; 2], Vec<[i64; 2]>>) -> Outline {
    let starts = segments.keys().copied().sorted().collect_vec();
    let trace_ring = |mut corner: [i64; 2]| {
        let mut ring = Vec::new();
        while let Some(next) = segments.get_mut(&corner).and_then(Vec::pop) {
            ring.push(corner.map(|coordinate| coordinate as f64));
            corner = next;
        }
        ring
    };
    starts.into_iter().map(trace_ring).filter(|ring| !ring.is_empty()).collect()
}
