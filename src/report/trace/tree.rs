//! Draws the search tree from the top down, with subtrees packed by their contours.
//!
//! The layout is that of Reingold and Tilford, "Tidier Drawings of Trees" (1981). It takes linear time.

use itertools::Itertools;

use super::diagram::Diagram;
use super::{Node, NodeKind, Story};
use crate::report::figure::{Color, Figure, estimate_text_width};

// All lengths are pixels.
const FONT_SIZE: f64 = 12.0;
const NODE_HEIGHT: f64 = 17.0;
const MARKER_RADIUS: f64 = 3.0;
const NODE_GAP: f64 = 3.0;
/// The range of the distance between levels. Within it, the tree is drawn at [`ASPECT_RATIO`].
const LEVEL_HEIGHT_RANGE: (f64, f64) = (36.0, 120.0);
const ASPECT_RATIO: f64 = 1.6;
/// Rejected choices are labeled if the tree is then at most this wide.
const MAX_FULLY_LABELED_WIDTH: f64 = 800.0;
/// A longer label is truncated, in characters. The tooltip has the full text.
const MAX_LABEL_LENGTH: usize = 16;

/// The left and right bounds of a forest at each depth, from the deepest, relative to `offset`.
#[derive(Default)]
struct Contour {
    rows: Vec<[f64; 2]>,
    offset: f64,
}

impl Contour {
    /// Adds `left` as close as possible on the left of this forest, and returns its displacement.
    fn prepend(&mut self, mut left: Self) -> f64 {
        let common_rows = left.rows.iter().rev().zip(self.rows.iter().rev());
        let clearances = common_rows.map(|(a, b)| (b[0] + self.offset) - (a[1] + left.offset) - NODE_GAP);
        let shift = clearances.reduce(f64::min).unwrap_or(0.0);
        left.offset += shift;
        // The deeper contour is kept, and takes the outer side of the other one.
        let side = usize::from(left.rows.len() > self.rows.len());
        let shallower = if side == 1 { std::mem::replace(self, left) } else { left };
        for (row, other) in self.rows.iter_mut().rev().zip(shallower.rows.iter().rev()) {
            row[side] = other[side] + shallower.offset - self.offset;
        }
        shift
    }
}

/// The horizontal center of each node, and the width of the tree. A parent precedes its children in `nodes`.
fn compute_centers(nodes: &[Node], widths: &[f64]) -> (Vec<f64>, f64) {
    let mut forests: Vec<Contour> = nodes.iter().map(|_| Contour::default()).collect();
    // The position of each node, and of its first child, relative to the last sibling of that node or child.
    let (mut shifts, mut first_child_shifts) = (vec![0.0; nodes.len()], vec![0.0; nodes.len()]);
    for (index, node) in nodes.iter().enumerate().rev() {
        let mut subtree = std::mem::take(&mut forests[index]);
        subtree.offset -= first_child_shifts[index] / 2.0;
        subtree.rows.push([-widths[index] / 2.0 - subtree.offset, widths[index] / 2.0 - subtree.offset]);
        if let Some(parent) = node.parent {
            shifts[index] = forests[parent].prepend(subtree);
            first_child_shifts[parent] = shifts[index];
        }
    }
    let mut centers: Vec<f64> = Vec::with_capacity(nodes.len());
    for (node, shift) in nodes.iter().zip(shifts) {
        centers.push(node.parent.map_or(0.0, |parent| centers[parent] + shift - first_child_shifts[parent] / 2.0));
    }
    let left = centers.iter().zip(widths).map(|(center, width)| center - width / 2.0).fold(0.0, f64::min);
    centers.iter_mut().for_each(|center| *center -= left);
    let width = centers.iter().zip(widths).map(|(center, width)| center + width / 2.0).fold(0.0, f64::max);
    (centers, width)
}

/// Splits `¬queen(2,1)` into its sign, family and indices.
fn split_label(label: &str) -> Option<(&str, &str, &str)> {
    let name = label.trim_start_matches('¬');
    let (family, indices) = name.strip_suffix(')')?.split_once('(')?;
    Some((&label[..label.len() - name.len()], family, indices))
}

/// The node labels. A family name that all of them share is omitted.
fn shorten_labels(nodes: &[Node]) -> Vec<String> {
    let has_one_family = nodes.iter().filter_map(|node| split_label(&node.label)).map(|parts| parts.1).all_equal();
    let shorten = |node: &Node| {
        let label = match split_label(&node.label) {
            Some((sign, _, indices)) if has_one_family => format!("{sign}{indices}"),
            _ => node.label.clone(),
        };
        match label.chars().nth(MAX_LABEL_LENGTH) {
            Some(_) => label.chars().take(MAX_LABEL_LENGTH - 1).chain(['…']).collect(),
            None => label,
        }
    };
    nodes.iter().map(shorten).collect()
}

pub(super) fn draw_tree(story: &Story) -> Diagram {
    let (nodes, mut labels) = (&story.nodes, shorten_labels(&story.nodes));
    let compute_widths = |labels: &[String]| {
        labels.iter().map(|label| 2.0 * MARKER_RADIUS + FONT_SIZE * estimate_text_width(label)).collect_vec()
    };
    if compute_centers(nodes, &compute_widths(&labels)).1 > MAX_FULLY_LABELED_WIDTH {
        nodes.iter().positions(|node| node.kind == NodeKind::DeadEnd).for_each(|index| labels[index].clear());
    }
    let widths = compute_widths(&labels);
    let (centers, width) = compute_centers(nodes, &widths);
    let mut depths: Vec<f64> = Vec::with_capacity(nodes.len());
    nodes.iter().for_each(|node| depths.push(node.parent.map_or(0.0, |parent| depths[parent] + 1.0)));
    let max_depth = depths.iter().copied().fold(1.0, f64::max);
    let level_height = (width / ASPECT_RATIO / max_depth).clamp(LEVEL_HEIGHT_RANGE.0, LEVEL_HEIGHT_RANGE.1);
    let get_top = |index: usize| depths[index] * level_height;

    let mut figure = Figure::with_pixel_size(width, max_depth * level_height + 1.5 * NODE_HEIGHT);
    let mut shape_ranges = Vec::new();
    for (index, (node, label)) in nodes.iter().zip(labels).enumerate() {
        let (first_shape, x, top) = (figure.shape_count(), centers[index], get_top(index));
        if let Some(parent) = node.parent {
            figure.add_line(vec![[centers[parent], get_top(parent) + NODE_HEIGHT], [x, top]], 0.8, Color::GRAY);
        }
        let corner = [x - widths[index] / 2.0, top];
        let (marker, mut label_y) = ([x, top + 1.5 * MARKER_RADIUS], top + NODE_HEIGHT);
        match node.kind {
            // The rectangle is the click target.
            NodeKind::DeadEnd => figure
                .add_rectangle(corner, [widths[index], 3.0 * MARKER_RADIUS], Color::WHITE)
                .add_cross(marker, MARKER_RADIUS, 1.6, Color::RED),
            NodeKind::Solution => figure.add_disc(marker, 1.5 * MARKER_RADIUS, Color::GREEN),
            NodeKind::Choice | NodeKind::Prunable => {
                label_y = top + NODE_HEIGHT / 2.0;
                let fill =
                    Color::LIGHT_GRAY.mix_with(Color::WHITE, if node.kind == NodeKind::Choice { 0.2 } else { 0.8 });
                figure.add_rectangle(corner, [widths[index], NODE_HEIGHT], fill)
            }
        };
        if !label.is_empty() {
            figure.add_label([x, label_y], FONT_SIZE, label, node.color());
        }
        figure.add_tooltip(&node.text);
        shape_ranges.push((index, first_shape..figure.shape_count()));
    }
    Diagram { figure, nodes: shape_ranges }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_of_one_depth_do_not_overlap() {
        for seed in 0..50 {
            let get_random = |index: usize| xxhash_rust::xxh3::xxh3_64_with_seed(&index.to_le_bytes(), seed) as usize;
            let (mut path, mut nodes, mut depths) = (Vec::new(), Vec::new(), Vec::new());
            for index in 0..200 {
                path.truncate(path.len().saturating_sub(get_random(index) % 3).max(1));
                let parent = path.last().copied();
                nodes.push(Node { parent, label: String::new(), text: String::new(), kind: NodeKind::Choice });
                depths.push(path.len());
                path.push(index);
            }
            let widths = (0..200).map(|index| (5 + get_random(index + 200) % 40) as f64).collect_vec();
            let (centers, _) = compute_centers(&nodes, &widths);
            for [a, b] in (0..200).array_combinations().filter(|&[a, b]| depths[a] == depths[b]) {
                assert!(centers[b] - centers[a] >= widths[a].midpoint(widths[b]), "seed {seed}: nodes {a} and {b}");
            }
        }
    }
}
