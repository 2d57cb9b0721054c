//! Map projection and label placement.

use itertools::Itertools;

use super::insets::{Inset, arrange_insets, iter_points, partition_regions};
use crate::graph::geometry::{
    Outline, Point, compute_ring_area, distance, distance_to_segment, interpolate, ring_segments,
};
use crate::report::figure::Frame;

/// A map of a wider range of longitudes, in degrees, is a world map.
const MAX_AZIMUTHAL_SPAN: f64 = 200.0;
/// Longer segments, in degrees, are subdivided, so that they follow the curved parallels and meridians.
const MAX_SEGMENT_DEGREES: f64 = 2.0;

/// Converts outlines with north up to figure coordinates, with the outlying parts in insets. Coordinates in the range
/// of degrees get an equal-area projection. Others are taken as planar.
pub(super) fn project_map(outlines: &[Outline]) -> (Vec<Outline>, Vec<Inset>) {
    let mut outlines = outlines.to_vec();
    let points = || outlines.iter().flatten().flatten().copied();
    let is_geographic = points().all(|[x, y]| x.abs() <= 360.0 && y.abs() <= 90.1);
    if is_geographic {
        let seam = find_seam(&outlines, Frame::from_points(points()));
        outlines.iter_mut().flatten().flatten().filter(|point| point[0] < seam).for_each(|point| point[0] += 360.0);
    }
    let parts = partition_regions(&outlines);
    for part in &parts {
        let frame = Frame::from_points(iter_points(&outlines, part));
        let project_point = |point: Point| match is_geographic {
            true if frame.size[0] > MAX_AZIMUTHAL_SPAN => project_equal_earth(point, frame.center()[0]),
            true => project_azimuthal(point, frame.center()),
            false => point,
        };
        for &region in part {
            for ring in &mut outlines[region] {
                let points = if is_geographic { subdivide_ring(ring) } else { std::mem::take(ring) };
                *ring = points.into_iter().map(project_point).map(|[x, y]| [x, -y]).collect();
            }
        }
    }
    let insets = arrange_insets(&mut outlines, &parts);
    (outlines, insets)
}

fn subdivide_ring(ring: &[Point]) -> Vec<Point> {
    let subdivide = |(a, b): (Point, Point)| {
        let count = (distance(a, b) / MAX_SEGMENT_DEGREES).ceil().max(1.0);
        (0..count as usize).map(move |index| interpolate(a, b, index as f64 / count))
    };
    let points = ring_segments(ring).flat_map(subdivide).collect_vec();
    if points.is_empty() { ring.to_vec() } else { points }
}

/// Lambert's azimuthal equal-area projection of the unit sphere about `center` (Snyder, "Map Projections: A Working
/// Manual", 1987, chapter 24).
fn project_azimuthal([longitude, latitude]: Point, center: Point) -> Point {
    let [(sin_lon, cos_lon), (sin_lat, cos_lat), (sin_center, cos_center)] =
        [longitude - center[0], latitude, center[1]].map(|degrees| degrees.to_radians().sin_cos());
    let factor = (2.0 / (1.0 + sin_center * sin_lat + cos_center * cos_lat * cos_lon).max(1e-9)).sqrt();
    [factor * cos_lat * sin_lon, factor * (cos_center * sin_lat - sin_center * cos_lat * cos_lon)]
}

/// The Equal Earth projection of the unit sphere (Šavrič, Patterson and Jenny, 2019).
fn project_equal_earth([longitude, latitude]: Point, central_meridian: f64) -> Point {
    /// The terms of the polynomial for `y`, as coefficient and exponent.
    const TERMS: [(f64, i32); 4] = [(1.340_264, 1), (-0.081_106, 3), (0.000_893, 7), (0.003_796, 9)];
    let ratio = 3f64.sqrt() / 2.0;
    let angle = (ratio * latitude.to_radians().sin()).asin();
    let y = TERMS.iter().map(|&(factor, power)| factor * angle.powi(power)).sum();
    let slope: f64 = TERMS.iter().map(|&(factor, power)| factor * f64::from(power) * angle.powi(power - 1)).sum();
    [(longitude - central_meridian).to_radians() * angle.cos() / (ratio * slope), y]
}

/// The longitude at which to cut the globe: in the widest gap between the rings, so that Alaska
/// or Fiji stays in one piece.
fn find_seam(outlines: &[Outline], map_frame: Frame) -> f64 {
    let spans =
        outlines.iter().flatten().filter(|ring| !ring.is_empty()).map(|ring| Frame::from_points(ring.iter().copied()));
    let (mut max_gap, mut seam, mut covered_end) = (360.0 - map_frame.size[0], f64::NEG_INFINITY, map_frame.corner[0]);
    for span in spans.sorted_by(|a, b| a.corner[0].total_cmp(&b.corner[0])) {
        let gap = span.corner[0] - covered_end;
        if gap > max_gap.max(1.0) {
            (max_gap, seam) = (gap, covered_end + gap / 2.0);
        }
        covered_end = covered_end.max(span.corner[0] + span.size[0]);
    }
    seam
}

/// An approximate pole of inaccessibility: an interior point far from the boundary.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Anchor {
    pub center: Point,
    /// The distance to the nearest boundary.
    pub clearance: f64,
    /// The region's width at that height.
    pub width: f64,
}

/// The point of largest clearance among the midpoints of horizontal scanlines through the region's largest ring.
pub(super) fn find_label_anchor(outline: &Outline) -> Option<Anchor> {
    /// Relative heights of the scanlines, from the middle outward so that the middle wins a tie.
    const SCANLINE_FRACTIONS: [f64; 9] = [0.499, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9];
    let largest = outline.iter().max_by(|a, b| compute_ring_area(a).total_cmp(&compute_ring_area(b)))?;
    let frame = Frame::from_points(largest.iter().copied());
    let boundary = || outline.iter().flat_map(|ring| ring_segments(ring));

    let mut best = Anchor { center: *largest.first()?, ..Anchor::default() };
    for y in SCANLINE_FRACTIONS.map(|fraction| frame.corner[1] + fraction * frame.size[1]) {
        let crossing = boundary().filter(|(a, b)| (a[1] < y) != (b[1] < y));
        let crossings = crossing
            .map(|(a, b)| interpolate(a, b, (y - a[1]) / (b[1] - a[1]))[0])
            .sorted_by(f64::total_cmp)
            .collect_vec();
        let widest_span = crossings.as_chunks::<2>().0.iter().max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
        if let Some(&[left, right]) = widest_span {
            let center = [left.midpoint(right), y];
            let clearance = boundary().map(|(a, b)| distance_to_segment(center, a, b)).fold(f64::INFINITY, f64::min);
            if clearance > 1.05 * best.clearance {
                best = Anchor { center, clearance, width: right - left };
            }
        }
    }
    Some(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_rectangle([west, south]: Point, [east, north]: Point) -> Outline {
        vec![vec![[west, south], [east, south], [east, north], [west, north]]]
    }

    #[test]
    fn regional_and_world_projections_preserve_area() {
        for width in [30.0f64, 300.0] {
            let bands = [0.0f64, 20.0, 40.0, 60.0];
            let (outlines, _) =
                project_map(&bands.map(|south| build_rectangle([-150.0, south], [width - 150.0, south + 20.0])));
            for (south, outline) in bands.into_iter().zip(outlines) {
                let expected = width.to_radians() * ((south + 20.0).to_radians().sin() - south.to_radians().sin());
                assert!((compute_ring_area(&outline[0]) / expected - 1.0).abs() < 0.002, "{width} {south}");
            }
        }
    }

    #[test]
    fn outlying_region_moves_to_an_inset_outside_the_main_part() {
        let mut outlines =
            [0.0, 10.0, 20.0, 30.0].map(|x| build_rectangle([x - 120.0, 30.0], [x - 110.0, 45.0])).to_vec();
        outlines.push(build_rectangle([-170.0, 55.0], [-135.0, 70.0]));
        let (outlines, insets) = project_map(&outlines);
        let [Inset { frame, scale }] = insets[..] else { panic!("{insets:?}") };
        assert!(scale < 1.0 && iter_points(&outlines, &[4]).all(|point| frame.contains(point)));
        assert!(iter_points(&outlines, &[0, 1, 2, 3]).all(|point| !frame.contains(point)));
        let get_width = |regions: &[usize]| Frame::from_points(iter_points(&outlines, regions)).size[0];
        assert_eq!(get_width(&[0, 1, 2, 3, 4]), get_width(&[0, 1, 2, 3]));
    }
}
