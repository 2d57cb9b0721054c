//! Labels the regions that are too small for their names, with leader lines.

use std::f64::consts::TAU;

use itertools::iproduct;
use rustc_hash::FxHashSet;

use crate::graph::geometry::Point;
use crate::report::figure::{Color, Figure, Frame, estimate_text_width};

/// The font size in pixels, and the smaller one for more than [`MAX_LARGE_CALLOUTS`] labels.
const FONT_PIXELS: [f64; 2] = [12.0, 7.5];
const MAX_LARGE_CALLOUTS: usize = 60;
/// A label is tried in this many directions from its region, at each of this many distances.
const DIRECTION_COUNT: usize = 12;
const DISTANCE_COUNT: usize = 10;

/// Adds each name of `callouts` near its point, within `bounds` and where possible clear of the other names and points.
pub(super) fn add_callouts(figure: &mut Figure, bounds: Frame, callouts: &[(Point, String)]) {
    let size = FONT_PIXELS[usize::from(callouts.len() > MAX_LARGE_CALLOUTS)] / figure.compute_scale();
    let get_cell = |point: Point| point.map(|coordinate| (2.0 * coordinate / size).floor() as i64);
    let iter_cells = |frame: Frame| {
        let (low, high) = (get_cell(frame.corner), get_cell(frame.far_corner()));
        iproduct!(low[0]..=high[0], low[1]..=high[1]).map(<[i64; 2]>::from)
    };
    let mut occupied: FxHashSet<_> = callouts.iter().map(|callout| get_cell(callout.0)).collect();
    let mut centers = Vec::new();
    for &([x, y], ref name) in callouts {
        let extent = [0.9 * size * estimate_text_width(name), 0.8 * size];
        let mut frames = iproduct!(1..=DISTANCE_COUNT, 0..DIRECTION_COUNT).map(|(distance, direction)| {
            let (sine, cosine) = (TAU * direction as f64 / DIRECTION_COUNT as f64).sin_cos();
            let radii = extent.map(|side| side / 2.0 + (distance as f64 - 0.2) * size);
            Frame {
                corner: [x + cosine * radii[0] - extent[0] / 2.0, y + sine * radii[1] - extent[1] / 2.0],
                size: extent,
            }
        });
        let frame = frames.find(|&frame| {
            bounds.contains(frame.corner)
                && bounds.contains(frame.far_corner())
                && iter_cells(frame).all(|cell| !occupied.contains(&cell))
        });
        if let Some(frame) = frame {
            occupied.extend(iter_cells(frame));
            let end = [0, 1].map(|axis| [x, y][axis].clamp(frame.corner[axis], frame.far_corner()[axis]));
            figure.add_line(vec![[x, y], end], 0.09 * size, Color::NEAR_BLACK);
        }
        centers.push(frame.map_or([x, y], |frame| frame.center()));
    }
    for (center, (_, name)) in centers.into_iter().zip(callouts) {
        figure.add_outlined_label(center, size, name, Color::NEAR_BLACK);
    }
}
