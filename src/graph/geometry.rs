//! The planar geometry that a graph file or generator can attach to its vertices.

/// A position, as `[x, y]`.
pub type Point = [f64; 2];

/// The closed rings that bound a region: its parts and their holes.
pub type Outline = Vec<Vec<Point>>;

/// The shape or position of each vertex, in vertex order.
#[derive(Clone, Debug, Default)]
pub enum Geometry {
    /// The input has no geometry.
    #[default]
    None,
    /// Outlines with north up, in degrees of longitude and latitude or in projected coordinates.
    Map(Vec<Outline>),
    /// Outlines with `y` downward.
    Regions(Vec<Outline>),
    /// Points at least one unit apart, with `y` downward.
    Points(Vec<Point>),
}

/// The Euclidean distance between two points.
pub(crate) fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// Linear interpolation: `a` at `fraction` 0 and `b` at `fraction` 1.
pub(crate) fn interpolate(a: Point, b: Point, fraction: f64) -> Point {
    [a[0] + (b[0] - a[0]) * fraction, a[1] + (b[1] - a[1]) * fraction]
}

/// The segments of nonzero length of a closed ring, whether or not it repeats its first point.
pub(crate) fn ring_segments(ring: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1)).filter(|(a, b)| a != b)
}

/// The unsigned area of a closed ring.
pub(crate) fn compute_ring_area(ring: &[Point]) -> f64 {
    // Heights relative to the first point keep the sum accurate far from the origin.
    let twice_base = ring.first().map_or(0.0, |point| 2.0 * point[1]);
    ring_segments(ring).map(|(a, b)| (a[0] - b[0]) * (a[1] + b[1] - twice_base)).sum::<f64>().abs() / 2.0
}

/// The distance from `point` to the segment between the distinct points `a` and `b`.
pub(crate) fn distance_to_segment(point: Point, a: Point, b: Point) -> f64 {
    let dot_product = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1]);
    distance(point, interpolate(a, b, (dot_product / distance(a, b).powi(2)).clamp(0.0, 1.0)))
}
