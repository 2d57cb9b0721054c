//! Joins the two ends of the longitude axis.

use rstar::AABB;

use super::Polygon;
use crate::graph::geometry::{Point, compute_ring_area, ring_segments};

const FULL_CIRCLE: f64 = 360.0;
/// A segment that spans more degrees of longitude than this takes the short way across the antimeridian.
const MIN_JUMP_DEGREES: f64 = 300.0;
/// Published maps exceed the valid range by rounding errors, and by a little more where they were edited.
const RANGE_MARGIN_DEGREES: f64 = 0.1;

/// The bounding box of the map, if its coordinates can be longitudes and latitudes.
fn compute_geographic_bounds(regions: &[Vec<Polygon>]) -> Option<AABB<Point>> {
    let bounds = AABB::from_points(regions.iter().flatten().flatten().flatten());
    let ([west, south], [east, north]) = (bounds.lower(), bounds.upper());
    // A planar drawing with its origin in a corner has no negative coordinate.
    let is_geographic = west.min(south) < 0.0
        && west.abs().max(east.abs()) <= FULL_CIRCLE + RANGE_MARGIN_DEGREES
        && south.abs().max(north.abs()) <= 90.0 + RANGE_MARGIN_DEGREES;
    is_geographic.then_some(bounds)
}

/// Makes each polygon that jumps between 180° E and 180° W continuous, with longitudes above 180.
pub(crate) fn unwrap_longitudes(regions: &mut [Vec<Polygon>]) {
    if compute_geographic_bounds(regions).is_none() {
        return;
    }
    let has_span_above = |ring: &[Point], degrees| ring_segments(ring).any(|(a, b)| (a[0] - b[0]).abs() > degrees);
    for polygon in regions.iter_mut().flatten().filter(|polygon| has_span_above(&polygon[0], MIN_JUMP_DEGREES)) {
        let mut unwrapped = polygon.clone();
        for [longitude, _] in unwrapped.iter_mut().flatten().filter(|point| point[0] < 0.0) {
            *longitude += FULL_CIRCLE;
        }
        // A polar cap still jumps, and a band around the globe has collapsed. Both were right as they stood.
        if !has_span_above(&unwrapped[0], FULL_CIRCLE / 2.0) && compute_ring_area(&unwrapped[0]) > 0.0 {
            *polygon = unwrapped;
        }
    }
}

/// Copies of the polygons that come within `radius` of the map's eastern end when moved east by a full circle.
pub(super) fn copy_western_polygons(regions: &[Vec<Polygon>], radius: f64) -> Vec<(u32, Polygon)> {
    let Some(bounds) = compute_geographic_bounds(regions) else { return Vec::new() };
    let max_longitude = bounds.upper()[0] + radius - FULL_CIRCLE;
    let shift_ring = |ring: &Vec<Point>| ring.iter().map(|&[x, y]| [x + FULL_CIRCLE, y]).collect();
    (0..)
        .zip(regions)
        .flat_map(|(region, polygons)| polygons.iter().map(move |polygon| (region, polygon)))
        .filter(|(_, polygon)| polygon[0].iter().any(|point| point[0] <= max_longitude))
        .map(|(region, polygon)| (region, polygon.iter().map(shift_ring).collect()))
        .collect()
}
