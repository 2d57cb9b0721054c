//! Computes the adjacency graph of a map. Two regions border if their outlines run along each other or their
//! interiors overlap, by more than the map's precision explains. A shared corner is no border.
//!
//! Sorting finds the segments that two outlines have in common, which settles most pairs. An R-tree yields the other
//! pairs of polygons that are close. Their overlaps also measure how far two tracings of one line differ in this map,
//! and so give the tolerance for gaps.

mod antimeridian;
mod contact;
mod precision;
#[cfg(test)]
mod tests;

use geo::{BooleanOps, MultiPolygon};
use itertools::Itertools;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, Envelope, RTree};
use rustc_hash::{FxHashMap, FxHashSet};

use super::geometry::{Outline, Point, compute_ring_area, distance, ring_segments};
use crate::Stop;
use crate::limits::{LimitPoller, Limits};
pub(super) use antimeridian::unwrap_longitudes;
use contact::Contact;
use precision::{MAX_SLIVER_WIDTH, Precision};

/// `geo` snaps the operands of an intersection to a 32-bit grid, so a smaller fraction of their extent is an artifact.
const OVERLAY_RESOLUTION: f64 = 1e-7;

/// An exterior ring followed by its holes. Each ring has at least three points.
pub(super) type Polygon = Vec<Vec<Point>>;
/// Two region indices in ascending order.
type RegionPair = (u32, u32);
/// The bits of a segment's endpoints, independent of its direction.
type SegmentKey = [[u64; 2]; 2];

/// The adjacency graph of a map.
pub(super) struct Borders {
    /// The bordering pairs, sorted.
    pub pairs: Vec<RegionPair>,
    /// The widest gap that was closed without further evidence, in map units.
    pub tolerance: f64,
    /// If there is no border at all: two regions that run along each other within the given distance.
    pub near_miss: Option<(RegionPair, f64)>,
}

/// One polygon of a region.
struct Part<'a> {
    region: u32,
    rings: &'a Polygon,
    bounds: AABB<Point>,
    /// The square root of the region's area.
    region_size: f64,
}

/// The longest connected overlap of two regions.
#[derive(Clone, Copy, Default)]
struct Overlap {
    /// Half the perimeter.
    length: f64,
    /// The area divided by `length`.
    mean_width: f64,
}

/// Finds the borders of `regions`. `grid_step` is the quantization step, if the format states one.
/// `tolerance` replaces the estimated tolerance.
pub(super) fn find_borders(
    regions: &[Vec<Polygon>],
    grid_step: Option<f64>,
    tolerance: Option<f64>,
    limits: &Limits,
) -> Result<Borders, Stop> {
    let poller = &mut limits.new_poller();
    let region_sizes = regions.iter().map(|polygons| compute_area(polygons).sqrt()).collect_vec();
    let mut precision = Precision::new(regions, &region_sizes, grid_step, tolerance);
    let wrapped_polygons = antimeridian::copy_western_polygons(regions, precision.search_radius());
    let parts = (0..)
        .zip(regions)
        .flat_map(|(region, polygons)| polygons.iter().map(move |polygon| (region, polygon)))
        .chain(wrapped_polygons.iter().map(|(region, polygon)| (*region, polygon)))
        .map(|(region, rings)| {
            let bounds = AABB::from_points(rings.iter().flatten());
            Part { region, rings, bounds, region_size: region_sizes[region as usize] }
        })
        .collect_vec();

    let (mut pairs, shared_segments) = find_shared_segments(&parts, limits, poller)?;
    let tree = index_parts(&parts, precision.search_radius());
    let list_candidates = || {
        let candidates = tree.intersection_candidates_with_other_tree(&tree);
        candidates.map(|(a, b)| (&parts[a.data], &parts[b.data])).filter(|(a, b)| a.region < b.region)
    };

    let mut overlaps: FxHashMap<RegionPair, Overlap> = FxHashMap::default();
    for (a, b) in list_candidates() {
        poller.tick()?;
        if !pairs.contains(&(a.region, b.region))
            && let Some(overlap) = measure_overlap(a, b, limits)?
        {
            let longest = overlaps.entry((a.region, b.region)).or_default();
            if overlap.length > longest.length {
                *longest = overlap;
            }
        }
    }
    precision.estimate_noise(pairs.len(), overlaps.values());
    let get_smaller_size = |(a, b): RegionPair| region_sizes[a as usize].min(region_sizes[b as usize]);
    for (pair, overlap) in overlaps {
        if overlap.length > precision.compute_corner_length(get_smaller_size(pair)) {
            pairs.insert(pair);
        }
    }

    let mut near_miss = None;
    for (a, b) in list_candidates() {
        poller.tick()?;
        let pair = (a.region, b.region);
        if pairs.contains(&pair) {
            continue;
        }
        limits.check()?;
        let contact = Contact::new(a, b, &shared_segments, precision.search_radius());
        let sliver_width = MAX_SLIVER_WIDTH * get_smaller_size(pair).min(precision.median_size);
        if contact.is_border(&precision, poller)? {
            pairs.insert(pair);
        } else if pairs.is_empty() && near_miss.is_none() && contact.has_parallel_gap(sliver_width, poller)? {
            near_miss = Some((pair, sliver_width));
        }
    }
    let near_miss = near_miss.filter(|_| pairs.is_empty() && tolerance.is_none());
    let tolerance = precision.compute_tolerance(f64::INFINITY);
    Ok(Borders { pairs: pairs.into_iter().sorted_unstable().collect(), tolerance, near_miss })
}

/// The borders of generated `outlines`, which have no holes and need no tolerance.
pub(super) fn find_exact_borders(outlines: &[Outline]) -> Vec<RegionPair> {
    let regions = outlines.iter().map(|rings| rings.iter().map(|ring| vec![ring.clone()]).collect()).collect_vec();
    find_borders(&regions, None, Some(0.0), &Limits::default()).expect("there are no limits").pairs
}

fn compute_area(polygons: &[Polygon]) -> f64 {
    let compute_polygon_area = |rings: &Polygon| {
        let hole_area: f64 = rings[1..].iter().map(|ring| compute_ring_area(ring)).sum();
        (compute_ring_area(&rings[0]) - hole_area).abs()
    };
    polygons.iter().map(compute_polygon_area).sum()
}

fn to_segment_key(a: Point, b: Point) -> SegmentKey {
    // Adding zero turns -0 into 0.
    let [a, b] = [a, b].map(|point| point.map(|coordinate| (coordinate + 0.0).to_bits()));
    [a.min(b), a.max(b)]
}

/// Returns the pairs of regions with an identical segment, and those segments.
fn find_shared_segments(
    parts: &[Part],
    limits: &Limits,
    poller: &mut LimitPoller,
) -> Result<(FxHashSet<RegionPair>, FxHashSet<SegmentKey>), Stop> {
    let point_count: usize = parts.iter().flat_map(|part| part.rings).map(Vec::len).sum();
    limits.check_memory(2 * (point_count * size_of::<(SegmentKey, u32)>()) as u64, "the map")?;
    let mut segments = Vec::with_capacity(point_count);
    for part in parts {
        poller.tick()?;
        let part_segments = part.rings.iter().flat_map(|ring| ring_segments(ring));
        segments.extend(part_segments.map(|(a, b)| (to_segment_key(a, b), part.region)));
    }
    segments.sort_unstable();
    segments.dedup();

    let (mut pairs, mut shared_segments) = (FxHashSet::default(), FxHashSet::default());
    for copies in segments.chunk_by(|a, b| a.0 == b.0).filter(|copies| copies.len() > 1) {
        shared_segments.insert(copies[0].0);
        for (index, &(_, region)) in copies.iter().enumerate() {
            for &(_, other_region) in &copies[index + 1..] {
                poller.tick()?;
                pairs.insert((region, other_region));
            }
        }
    }
    Ok((pairs, shared_segments))
}

fn expand_bounds(bounds: &AABB<Point>, margin: f64) -> AABB<Point> {
    AABB::from_corners(bounds.lower().map(|c| c - margin), bounds.upper().map(|c| c + margin))
}

/// An R-tree in which two parts intersect if their bounding boxes are within `radius`.
fn index_parts(parts: &[Part], radius: f64) -> RTree<GeomWithData<Rectangle<Point>, usize>> {
    let rectangles = parts.iter().map(|part| Rectangle::from_aabb(expand_bounds(&part.bounds, radius / 2.0)));
    RTree::bulk_load(rectangles.zip(0..).map(|(rectangle, index)| GeomWithData::new(rectangle, index)).collect())
}

fn measure_overlap(a: &Part, b: &Part, limits: &Limits) -> Result<Option<Overlap>, Stop> {
    if a.bounds.intersection_area(&b.bounds) <= 0.0 {
        return Ok(None);
    }
    limits.check()?;
    let intersection: MultiPolygon = simplify_outside(a, &b.bounds).intersection(&simplify_outside(b, &a.bounds));
    let overlaps = intersection.iter().map(|polygon| {
        let ring = polygon.exterior().coords().map(|point| [point.x, point.y]).collect_vec();
        let length = ring_segments(&ring).map(|(a, b)| distance(a, b)).sum::<f64>() / 2.0;
        Overlap { length, mean_width: compute_ring_area(&ring) / length }
    });
    let extent = a.bounds.merged(&b.bounds);
    let min_length = OVERLAY_RESOLUTION * distance(extent.lower(), extent.upper());
    Ok(overlaps.filter(|overlap| overlap.length > min_length).max_by(|a, b| a.length.total_cmp(&b.length)))
}

/// A polygon that equals `part` inside `window`, and has few vertices outside it.
fn simplify_outside(part: &Part, window: &AABB<Point>) -> geo::Polygon {
    let ([left, bottom], [right, top]) = (window.lower(), window.upper());
    // Cohen and Sutherland's outcode: one bit for each side of the window that the point is beyond.
    let compute_outcode = |[x, y]: Point| {
        u8::from(x < left) | u8::from(x > right) << 1 | u8::from(y < bottom) << 2 | u8::from(y > top) << 3
    };
    let mut rings = part.rings.iter().map(|ring| {
        let mut kept: Vec<Point> = Vec::new();
        for &point in ring {
            if let [.., a, b] = kept[..]
                && compute_outcode(a) & compute_outcode(b) & compute_outcode(point) != 0
            {
                kept.pop();
            }
            kept.push(point);
        }
        geo::LineString::from(kept)
    });
    let exterior = rings.next().expect("a polygon has an exterior ring");
    geo::Polygon::new(exterior, rings.filter(|hole| hole.0.len() > 2).collect())
}
