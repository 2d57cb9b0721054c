//! Decides whether the outlines of two polygons run along each other.
//!
//! The measure is the contact length: how much of the first outline has a nearly parallel segment of the second within
//! a given gap. Along a border it hardly depends on the gap. At a sharp corner it is proportional to the gap, and at a
//! point of tangency to its square root.

use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, Envelope, RTree, RTreeObject};
use rustc_hash::FxHashSet;

use super::precision::{CORNER_LENGTH, MAX_SLIVER_WIDTH, Precision};
use super::{Part, SegmentKey, expand_bounds, to_segment_key};
use crate::Stop;
use crate::graph::geometry::{Point, distance, distance_to_segment, ring_segments};
use crate::limits::LimitPoller;

/// Largest slope of one segment relative to another that counts as parallel: 30 degrees.
const MAX_RELATIVE_SLOPE: f64 = 0.58;
/// The contact length is measured again at this multiple of the gap.
const GAP_FACTOR: f64 = 8.0;
/// A border grows by less than this factor in that measurement. A tangency grows by √8, and a corner by 8.
const MAX_LENGTH_GROWTH: f64 = 1.7;
/// A closed gap is a sliver if it is at least this many times as long as wide.
const MIN_SLIVER_ASPECT_RATIO: f64 = 20.0;

/// A segment, and whether the outline of another region has it too.
type Segment = GeomWithData<Line<Point>, bool>;

/// The largest distance between two segments that are in contact.
#[derive(Clone, Copy)]
enum Gap {
    /// A Chebyshev distance, as between rounded copies of a line.
    Rounding(f64),
    /// A Euclidean distance. Segments that a third region shares are ignored, since that region fills the gap.
    Tracing(f64),
}

/// The segments of two polygons that are near the other polygon.
pub(super) struct Contact {
    first: Vec<Segment>,
    second: RTree<Segment>,
    /// The size of the smaller region.
    region_size: f64,
}

impl Contact {
    pub(super) fn new(a: &Part, b: &Part, shared_segments: &FxHashSet<SegmentKey>, radius: f64) -> Self {
        let select_segments = |part: &Part, other: &Part| {
            let window = expand_bounds(&other.bounds, GAP_FACTOR * radius);
            let lines = part.rings.iter().flat_map(|ring| ring_segments(ring)).map(|(from, to)| Line::new(from, to));
            lines
                .filter(|line| line.envelope().intersects(&window))
                .map(|line| Segment::new(line, shared_segments.contains(&to_segment_key(line.from, line.to))))
                .collect()
        };
        Self {
            first: select_segments(a, b),
            second: RTree::bulk_load(select_segments(b, a)),
            region_size: a.region_size.min(b.region_size),
        }
    }

    pub(super) fn is_border(&self, precision: &Precision, poller: &mut LimitPoller) -> Result<bool, Stop> {
        let tolerance = precision.compute_tolerance(self.region_size);
        for error in [precision.arithmetic_error, precision.rounding_error] {
            if self.has_stable_length(Gap::Rounding, error, poller)? {
                return Ok(true);
            }
        }
        if self.has_stable_length(Gap::Tracing, tolerance, poller)? {
            return Ok(true);
        }
        // A short contact passes only at a width near that of its own gap.
        for width in precision.compute_outlier_tolerance(self.region_size).into_iter().flat_map(|w| [w, w / 3.0]) {
            if self.has_parallel_gap(width, poller)? && self.has_stable_length(Gap::Tracing, width, poller)? {
                return Ok(true);
            }
        }
        match self.measure_extent(precision.rounding_error, poller)? {
            // Without a common point there is no corner that could explain a long contact.
            None => self.has_parallel_gap(tolerance, poller),
            Some(extent) if precision.explicit_tolerance.is_none() && extent > GAP_FACTOR * tolerance => {
                // The outlines touch at two points, and may enclose a sliver between them.
                let max_width = MAX_SLIVER_WIDTH * self.region_size.min(precision.median_size);
                let width = (extent / MIN_SLIVER_ASPECT_RATIO).min(max_width);
                Ok(self.measure_length(Gap::Tracing(width), poller)? > 0.9 * extent)
            }
            Some(_) => Ok(false),
        }
    }

    /// Whether the outlines stay within `width` for much longer than any corner that is not very sharp.
    pub(super) fn has_parallel_gap(&self, width: f64, poller: &mut LimitPoller) -> Result<bool, Stop> {
        let min_length = (MIN_SLIVER_ASPECT_RATIO * width).min(self.region_size / 2.0);
        Ok(self.measure_length(Gap::Tracing(width), poller)? > min_length)
    }

    /// Whether the contact at a gap of `width` is longer than a corner, and hardly grows with the gap.
    fn has_stable_length(&self, to_gap: fn(f64) -> Gap, width: f64, poller: &mut LimitPoller) -> Result<bool, Stop> {
        let length = self.measure_length(to_gap(width), poller)?;
        Ok(length > (CORNER_LENGTH * width).min(self.region_size / 2.0).max(width)
            && self.measure_length(to_gap(GAP_FACTOR * width), poller)? < MAX_LENGTH_GROWTH * length)
    }

    fn measure_length(&self, gap: Gap, poller: &mut LimitPoller) -> Result<f64, Stop> {
        let is_eligible = |segment: &&Segment| matches!(gap, Gap::Rounding(_)) || !segment.data;
        let (mut total_length, mut intervals) = (0.0, Vec::new());
        for line in self.first.iter().filter(is_eligible).map(Segment::geom) {
            let length = distance(line.from, line.to);
            let direction = [0, 1].map(|axis| (line.to[axis] - line.from[axis]) / length);
            let max_offset = match gap {
                Gap::Rounding(width) => width * (direction[0].abs() + direction[1].abs()),
                Gap::Tracing(width) => width,
            };
            let to_local = |[x, y]: Point| {
                let (x, y) = (x - line.from[0], y - line.from[1]);
                [x * direction[0] + y * direction[1], y * direction[0] - x * direction[1]]
            };
            let window = expand_bounds(&line.envelope(), max_offset);
            for other in self.second.locate_in_envelope_intersecting(window).filter(is_eligible) {
                poller.tick()?;
                intervals.extend(clip_to_band(to_local(other.geom().from), to_local(other.geom().to), max_offset));
            }
            intervals.sort_unstable_by(|a: &[f64; 2], b| a[0].total_cmp(&b[0]));
            let mut covered_end = 0.0f64;
            for [start, end] in intervals.drain(..) {
                total_length += (end.min(length) - start.max(covered_end)).max(0.0);
                covered_end = covered_end.max(end);
            }
        }
        Ok(total_length)
    }

    /// The diagonal of the bounding box of all vertices within `radius` of the other outline, if there are any.
    fn measure_extent(&self, radius: f64, poller: &mut LimitPoller) -> Result<Option<f64>, Stop> {
        let mut bounds: Option<AABB<Point>> = None;
        for line in self.first.iter().map(Segment::geom) {
            for other in self.second.locate_in_envelope_intersecting(expand_bounds(&line.envelope(), radius)) {
                poller.tick()?;
                for (vertex, target) in [(line.from, other.geom()), (other.geom().from, line)] {
                    if distance_to_segment(vertex, target.from, target.to) <= radius {
                        let point = AABB::from_point(vertex);
                        bounds = Some(bounds.map_or(point, |bounds| bounds.merged(&point)));
                    }
                }
            }
        }
        Ok(bounds.map(|bounds| distance(bounds.lower(), bounds.upper())))
    }
}

/// The x interval in which the segment from `a` to `b` has |y| ≤ `max_offset`, if it is nearly horizontal.
fn clip_to_band(a: Point, b: Point, max_offset: f64) -> Option<[f64; 2]> {
    let slope = (b[1] - a[1]) / (b[0] - a[0]);
    let (mut start, mut end) = (a[0].min(b[0]), a[0].max(b[0]));
    if slope != 0.0 {
        let [low, high] = [-max_offset, max_offset].map(|y| a[0] + (y - a[1]) / slope);
        (start, end) = (start.max(low.min(high)), end.min(low.max(high)));
    }
    (slope.abs() <= MAX_RELATIVE_SLOPE && start < end && (slope != 0.0 || a[1].abs() <= max_offset))
        .then_some([start, end])
}
