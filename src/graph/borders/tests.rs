use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;

fn find_with_tolerance(rings: &[Vec<Point>], tolerance: Option<f64>) -> Borders {
    let mut regions = rings.iter().map(|ring| vec![vec![ring.clone()]]).collect_vec();
    unwrap_longitudes(&mut regions);
    find_borders(&regions, None, tolerance, &Limits::default()).unwrap()
}

fn find_pairs(rings: &[Vec<Point>]) -> Vec<RegionPair> {
    find_with_tolerance(rings, None).pairs
}

fn make_rectangle([left, right, bottom, top]: [f64; 4]) -> Vec<Point> {
    vec![[left, bottom], [right, bottom], [right, top], [left, top]]
}

fn find_rectangle_pairs<const N: usize>(rectangles: [[f64; 4]; N]) -> Vec<RegionPair> {
    find_pairs(&rectangles.map(make_rectangle))
}

#[test]
fn sharp_corner_is_no_border() {
    for opening in [0.002, 0.02, 0.2] {
        let lower = vec![[0.0, 0.0], [1.0, 0.0], [1.0, -1.0]];
        let upper = vec![[0.0, 0.0], [1.0, opening], [1.0, 1.0]];
        assert_eq!(find_pairs(&[lower, upper]), [], "opening {opening}");
    }
}

#[test]
fn tangent_circles_do_not_border() {
    for vertex_count in [16, 256, 4096] {
        let make_circle = |center: f64| {
            let angles = (0..vertex_count).map(|index| TAU * f64::from(index) / f64::from(vertex_count));
            angles.map(|angle| [center + angle.cos(), angle.sin()]).collect_vec()
        };
        assert_eq!(find_pairs(&[make_circle(0.0), make_circle(2.0)]), [], "{vertex_count} vertices");
    }
}

#[test]
fn enclave_borders_with_and_without_a_hole() {
    let (outer, inner) = (make_rectangle([0.0, 3.0, 0.0, 3.0]), make_rectangle([1.0, 2.0, 1.0, 2.0]));
    assert_eq!(find_pairs(&[outer.clone(), inner.clone()]), [(0, 1)]);
    let island = make_rectangle([1.3, 1.7, 1.3, 1.7]);
    for (ring, expected) in [(inner.clone(), vec![(0, 1)]), (island, vec![])] {
        let regions = [vec![vec![outer.clone(), inner.clone()]], vec![vec![ring]]];
        assert_eq!(find_borders(&regions, None, None, &Limits::default()).unwrap().pairs, expected);
    }
}

#[test]
fn overlaps_are_borders() {
    assert_eq!(find_rectangle_pairs([[0.0, 9.0, 4.0, 5.0], [4.0, 5.0, 0.0, 9.0]]), [(0, 1)]);
    assert_eq!(find_rectangle_pairs([[0.0, 10.0, 0.0, 10.0], [9.0, 19.0, 9.0, 19.0]]), [(0, 1)]);
    assert_eq!(find_rectangle_pairs([[0.0, 90.0, 0.0, 90.0], [5.0, 5.001, 5.0, 5.001]]), [(0, 1)]);
}

#[test]
fn gap_that_closes_at_both_ends_is_a_border_only_if_thin() {
    for (width, expected) in [(0.012_345, vec![(0, 1)]), (0.2, vec![])] {
        let east = vec![[1.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0 + width, 0.5]];
        assert_eq!(find_pairs(&[make_rectangle([0.0, 1.0, 0.0, 1.0]), east]), expected);
    }
}

#[test]
fn strait_is_a_border_only_within_the_tolerance() {
    let rings = [[0.0, 1.0, 0.0, 1.0], [1.01, 2.0, 0.0, 1.0], [1.01, 2.0, 1.01, 2.0]].map(make_rectangle);
    let borders = find_with_tolerance(&rings, None);
    assert!(borders.pairs.is_empty() && borders.near_miss.is_some());
    assert!(find_with_tolerance(&rings, Some(0.0)).near_miss.is_none());
    for tolerance in [0.011, 0.1, 0.4] {
        assert_eq!(find_with_tolerance(&rings, Some(tolerance)).pairs, [(0, 1), (1, 2)], "tolerance {tolerance}");
    }
}

#[test]
fn hairline_wedge_is_a_border_in_a_map_with_tracing_errors() {
    let mut rings = (0..20).map(|x| make_rectangle([x, x + 1, 0, 1].map(f64::from))).collect_vec();
    rings.push(vec![[0.0, 1.0], [1.0, 1.002_345], [1.0, 2.0], [0.0, 2.0]]);
    assert!(!find_pairs(&rings).contains(&(0, 20)));
    rings.push(make_rectangle([5.0, 6.0, 0.998, 2.0]));
    assert!(find_pairs(&rings).contains(&(0, 20)));
}

#[test]
fn thin_region_separates_its_neighbors() {
    let rectangles = [[0.0, 1.0, 0.0, 1.0], [1.0, 1.000_123, 0.0, 1.0], [1.000_123, 2.0, 0.0, 1.0]];
    assert_eq!(find_rectangle_pairs(rectangles), [(0, 1), (1, 2)]);
}

#[test]
fn regions_border_across_the_antimeridian() {
    let (east, west) = ([170.0, 180.0, 0.0, 10.0], [-180.0, -170.0, 5.0, 15.0]);
    assert_eq!(find_rectangle_pairs([east, west]), [(0, 1)]);
    assert_eq!(find_rectangle_pairs([east, [-180.0, -170.0, 10.0, 20.0]]), []);
    // The first ring jumps across the antimeridian, and does not cover the third.
    let rectangles = [[170.0, -170.0, 0.0, 10.0], [-170.0, -160.0, 2.0, 8.0], [0.0, 10.0, 2.0, 8.0]];
    assert_eq!(find_rectangle_pairs(rectangles), [(0, 1)]);
    assert_eq!(find_rectangle_pairs([[-180.0, 180.0, 0.0, 10.0], [0.0, 10.0, 10.0, 20.0]]), [(0, 1)]);
}

/// Cuts a square into integer rectangles, which meet in T-junctions and corners. Returns them and their borders.
fn generate_rectangles(rng: &mut Pcg64) -> (Vec<Vec<Point>>, Vec<RegionPair>) {
    let mut boxes = vec![[0, 12, 0, 12]];
    for _ in 0..20 {
        let (index, axis) = (rng.random_range(0..boxes.len()), 2 * rng.random_range(0..2));
        let mut remainder = boxes[index];
        let cut = rng.random_range(remainder[axis]..remainder[axis + 1]);
        if cut > remainder[axis] {
            (boxes[index][axis + 1], remainder[axis]) = (cut, cut);
            boxes.push(remainder);
        }
    }
    let share_side = |&(a, b): &RegionPair| {
        let (a, b) = (boxes[a as usize], boxes[b as usize]);
        let [x, y] = [0, 2].map(|axis| a[axis + 1].min(b[axis + 1]) - a[axis].max(b[axis]));
        x.min(y) == 0 && x.max(y) > 0
    };
    let count = boxes.len() as u32;
    let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))).filter(share_side).collect();
    (boxes.iter().map(|sides| make_rectangle(sides.map(f64::from))).collect(), pairs)
}

#[test]
fn rotation_and_rounding_preserve_borders() {
    let mut rng = Pcg64::seed_from_u64(1);
    for case in 0..100 {
        let (mut rings, expected) = generate_rectangles(&mut rng);
        assert_eq!(find_pairs(&rings), expected, "case {case}, exact");
        let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
        let scale = 10f64.powi(rng.random_range(2..16));
        for point in rings.iter_mut().flatten() {
            let [x, y] = *point;
            *point = [x * cos - y * sin, x * sin + y * cos].map(|c| (c * scale).round() / scale);
        }
        assert_eq!(find_pairs(&rings), expected, "case {case}, scale {scale}");
    }
}

#[test]
fn independent_tracing_errors_preserve_borders() {
    let mut rng = Pcg64::seed_from_u64(2);
    for case in 0..100 {
        let (mut rings, expected) = generate_rectangles(&mut rng);
        let error = 10f64.powf(rng.random_range(-7.0..-2.0));
        rings.iter_mut().flatten().flatten().for_each(|coordinate| *coordinate += rng.random_range(-error..error));
        assert_eq!(find_pairs(&rings), expected, "case {case}, error {error}");
    }
}
