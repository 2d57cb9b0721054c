//! Draws a search: its tree, or for a local search the unsatisfied clauses over time.

use std::ops::Range;

use super::Story;
use super::tree::draw_tree;
use crate::report::figure::{Color, Figure, Point};

// All lengths are pixels.
const FONT_SIZE: f64 = 13.0;
const ROW_HEIGHT: f64 = 20.0;
const DOT_RADIUS: f64 = 4.0;
const CHART_SIZE: Point = [720.0, 340.0];
/// The margin for the tick labels.
const AXIS_MARGIN: f64 = 48.0;

pub(super) struct Diagram {
    pub figure: Figure,
    /// The drawn nodes in order, each with the index range of its shapes.
    pub nodes: Vec<(usize, Range<usize>)>,
}

pub(super) fn draw_diagram(story: &Story) -> Diagram {
    if story.flip_samples.is_empty() { draw_tree(story) } else { draw_chart(story) }
}

/// Round numbers from 0 to at least `maximum`, about five of them.
fn compute_ticks(maximum: u64) -> Vec<u64> {
    let steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let step = steps.into_iter().find(|step| 6 * step >= maximum).unwrap_or(maximum);
    (0..=maximum.max(1).div_ceil(step)).map(|index| index * step).collect()
}

fn draw_chart(story: &Story) -> Diagram {
    // The flip count resets at each restart, so the x-axis accumulates it.
    let mut points = Vec::new();
    let (mut time, mut previous) = (0, 0);
    for &(node, flips, unsatisfied) in &story.flip_samples {
        time += flips.saturating_sub(std::mem::replace(&mut previous, flips));
        points.push((node, time, unsatisfied as u64));
    }
    let (x_ticks, y_ticks) =
        (compute_ticks(time), compute_ticks(points.iter().map(|point| point.2).max().unwrap_or(0)));
    let to_pixels = |time: u64, unsatisfied: u64| {
        let fraction = |value: u64, ticks: &[u64]| value as f64 / ticks[ticks.len() - 1] as f64;
        [
            AXIS_MARGIN + CHART_SIZE[0] * fraction(time, &x_ticks),
            1.5 * ROW_HEIGHT + CHART_SIZE[1] * (1.0 - fraction(unsatisfied, &y_ticks)),
        ]
    };

    let mut figure = Figure::with_pixel_size(CHART_SIZE[0] + 1.5 * AXIS_MARGIN, CHART_SIZE[1] + 4.0 * ROW_HEIGHT);
    figure.add_left_label([0.0, ROW_HEIGHT / 2.0], FONT_SIZE, "unsatisfied clauses", Color::NEAR_BLACK);
    figure.add_label(
        [AXIS_MARGIN + CHART_SIZE[0] / 2.0, CHART_SIZE[1] + 3.4 * ROW_HEIGHT],
        FONT_SIZE,
        "flips",
        Color::NEAR_BLACK,
    );
    for &tick in &y_ticks {
        let [x, y] = to_pixels(0, tick);
        figure.add_line(
            vec![[x, y], [x + CHART_SIZE[0], y]],
            1.0,
            if tick == 0 { Color::NEAR_BLACK } else { Color::LIGHT_GRAY },
        );
        figure.add_label([AXIS_MARGIN / 2.0, y], FONT_SIZE, tick, Color::NEAR_BLACK);
    }
    for &tick in &x_ticks {
        let [x, y] = to_pixels(tick, 0);
        figure.add_line(vec![[x, y], [x, y + DOT_RADIUS]], 1.0, Color::NEAR_BLACK).add_label(
            [x, y + 0.8 * ROW_HEIGHT],
            FONT_SIZE,
            tick,
            Color::NEAR_BLACK,
        );
    }

    let radius = (CHART_SIZE[0] / points.len() as f64 / 3.0).clamp(0.3, DOT_RADIUS);
    let (mut nodes, mut from) = (Vec::new(), None);
    for (node, time, unsatisfied) in points {
        let (first, to) = (figure.shape_count(), to_pixels(time, unsatisfied));
        figure.add_line(from.replace(to).into_iter().chain([to]).collect(), 1.5, Color::BLUE);
        match unsatisfied {
            0 => figure.add_disc(to, 1.4 * DOT_RADIUS, Color::GREEN),
            _ => figure.add_disc(to, radius, Color::BLUE),
        };
        nodes.push((node, first..figure.shape_count()));
    }
    Diagram { figure, nodes }
}
