//! The vector graphics model in which every problem draws its solutions.
//!
//! A [`Figure`] is a list of shapes in the problem's own units, with `x` to the right and `y`
//! downward. Later shapes cover earlier ones. The size in pixels is chosen on output, so that
//! the text is legible where that is possible; text that would be too small to read is left out.

mod board;
mod color;
mod svg;

pub(crate) use board::MAX_DETAILED_BOARD_SIDE;
pub use color::Color;
pub(crate) use svg::{Svg, escape_xml};

pub use crate::graph::geometry::Point;
use crate::graph::geometry::interpolate;

/// A picture under construction.
#[derive(Clone, Debug)]
pub struct Figure {
    frame: Frame,
    /// The size of one element (a cell, a vertex), from which the scale follows.
    unit: f64,
    /// Whether the coordinates are pixels already.
    is_in_pixels: bool,
    shapes: Vec<(Shape, Option<String>)>,
    legend: Vec<(Color, String)>,
    caption: Option<String>,
}

#[derive(Clone, Debug)]
enum Shape {
    Rectangle { corner: Point, size: Point, fill: Color },
    Checkerboard { rows: usize, columns: usize },
    Region { rings: Vec<Vec<Point>>, fill: Color },
    Disc { center: Point, radius: f64, fill: Color },
    Lines { lines: Vec<Vec<Point>>, width: f64, color: Color },
    Label { at: Point, size: f64, text: String, color: Color, style: LabelStyle },
}

/// The alignment and outline of a label.
#[derive(Clone, Copy, Debug)]
enum LabelStyle {
    Centered,
    Outlined,
    Left,
}

/// An axis-aligned rectangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub corner: Point,
    pub size: Point,
}

impl Frame {
    /// The bounding box of `points`.
    pub(crate) fn from_points(points: impl IntoIterator<Item = Point>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        let (low, high) = points.fold((first, first), |(low, high), [x, y]| {
            ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)])
        });
        Self { corner: low, size: [high[0] - low[0], high[1] - low[1]] }
    }

    pub(crate) fn longer_side(&self) -> f64 {
        self.size[0].max(self.size[1])
    }

    pub(crate) fn center(&self) -> Point {
        [0, 1].map(|axis| self.corner[axis] + self.size[axis] / 2.0)
    }

    /// The corner opposite to `corner`.
    pub(crate) fn far_corner(&self) -> Point {
        [0, 1].map(|axis| self.corner[axis] + self.size[axis])
    }

    pub(crate) fn contains(&self, point: Point) -> bool {
        (0..2).all(|axis| (self.corner[axis]..=self.far_corner()[axis]).contains(&point[axis]))
    }

    /// This frame with a margin on every side.
    pub(crate) fn with_margin(self, margin: f64) -> Self {
        Self { corner: self.corner.map(|c| c - margin), size: self.size.map(|s| s + 2.0 * margin) }
    }
}

impl Figure {
    /// An empty figure from `[0, 0]` to `[width, height]`, for elements about one unit large.
    pub fn new(width: f64, height: f64) -> Self {
        Self::from_frame(Frame { corner: [0.0; 2], size: [width, height] }, 1.0)
    }

    /// An empty figure that contains `points`. Scale its markers by [`Figure::unit`].
    pub fn from_points(points: &[Point]) -> Self {
        let frame = Frame::from_points(points.iter().copied());
        let count = points.len().max(1) as f64;
        let spacing = (frame.size[0] * frame.size[1] / count).sqrt();
        let unit = spacing.max(frame.longer_side() / count);
        let unit = if unit > 0.0 { unit } else { 1.0 };
        Self::from_frame(frame.with_margin(unit / 2.0), unit)
    }

    /// An empty figure that is rendered at this size in pixels, without scaling.
    pub(crate) fn with_pixel_size(width: f64, height: f64) -> Self {
        Self { is_in_pixels: true, unit: 32.0, ..Self::new(width, height) }
    }

    /// The number of shapes so far.
    pub(crate) fn shape_count(&self) -> usize {
        self.shapes.len()
    }

    pub(crate) fn from_frame(frame: Frame, unit: f64) -> Self {
        Self { frame, unit, is_in_pixels: false, shapes: Vec::new(), legend: Vec::new(), caption: None }
    }

    /// The size of one element: the side of a cell, or the typical distance between points.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// Adds a rectangle without an outline, given its top left corner.
    pub fn add_rectangle(&mut self, corner: Point, size: Point, fill: Color) -> &mut Self {
        self.add_shape(Shape::Rectangle { corner, size, fill })
    }

    /// Adds an outlined region. A ring inside another is a hole.
    pub fn add_region(&mut self, rings: Vec<Vec<Point>>, fill: Color) -> &mut Self {
        self.add_shape(Shape::Region { rings, fill })
    }

    /// Adds an outlined disc.
    pub fn add_disc(&mut self, center: Point, radius: f64, fill: Color) -> &mut Self {
        self.add_shape(Shape::Disc { center, radius, fill })
    }

    /// Adds a line through the points.
    pub fn add_line(&mut self, points: Vec<Point>, width: f64, color: Color) -> &mut Self {
        self.add_lines(vec![points], width, color)
    }

    /// Adds many lines of one style.
    pub fn add_lines(&mut self, lines: Vec<Vec<Point>>, width: f64, color: Color) -> &mut Self {
        self.add_shape(Shape::Lines { lines, width, color })
    }

    /// Adds a diagonal cross that extends `radius` from `center` along each axis.
    pub(crate) fn add_cross(&mut self, center: Point, radius: f64, width: f64, color: Color) -> &mut Self {
        self.add_lines(build_cross(center, radius).to_vec(), width, color)
    }

    /// Marks a violated constraint between two points, or at one if they are equal. It is visible on any color.
    pub(crate) fn add_violation_marker(&mut self, from: Point, to: Point) -> &mut Self {
        let radius = (0.17 * self.unit).max(11.0 / self.compute_scale());
        let center = interpolate(from, to, 0.5);
        self.add_line(vec![from, to], 0.7 * radius, Color::WHITE).add_line(vec![from, to], 0.35 * radius, Color::RED);
        self.add_disc(center, radius, Color::WHITE).add_cross(center, 0.45 * radius, 0.28 * radius, Color::RED)
    }

    /// Adds a polyline with a dot at each waypoint. The start is green, and the end is gold unless it is `closed`.
    pub fn add_route(&mut self, waypoints: &[Point], closed: bool) -> &mut Self {
        /// With more waypoints, the dots would hide the line.
        const MAX_DOTS: usize = 2500;
        let (Some(&start), Some(&end)) = (waypoints.first(), waypoints.last()) else {
            return self;
        };
        let unit = self.unit;
        let points = waypoints.iter().copied().chain(closed.then_some(start));
        self.add_line(points.collect(), 0.07 * unit, Color::BLUE);
        if waypoints.len() <= MAX_DOTS {
            for &waypoint in waypoints {
                self.add_disc(waypoint, 0.09 * unit, Color::BLUE);
            }
        }
        let radius = (0.18 * unit).max(self.frame.longer_side() / 200.0);
        if !closed {
            self.add_disc(end, radius, Color::GOLD);
        }
        self.add_disc(start, radius, Color::GREEN)
    }

    /// Adds one line of text, centered on a point, in a font `size` units high.
    pub fn add_label(&mut self, center: Point, size: f64, text: impl ToString, color: Color) -> &mut Self {
        self.add_shape(Shape::Label { at: center, size, text: text.to_string(), color, style: LabelStyle::Centered })
    }

    /// Adds a label with a white outline, which is legible over lines.
    pub fn add_outlined_label(&mut self, center: Point, size: f64, text: impl ToString, color: Color) -> &mut Self {
        self.add_shape(Shape::Label { at: center, size, text: text.to_string(), color, style: LabelStyle::Outlined })
    }

    /// Adds a left-aligned label.
    pub fn add_left_label(&mut self, start: Point, size: f64, text: impl ToString, color: Color) -> &mut Self {
        self.add_shape(Shape::Label { at: start, size, text: text.to_string(), color, style: LabelStyle::Left })
    }

    /// Sets the tooltip of the last shape.
    pub fn add_tooltip(&mut self, text: impl ToString) -> &mut Self {
        if let Some((_, tooltip)) = self.shapes.last_mut() {
            *tooltip = Some(text.to_string());
        }
        self
    }

    /// Adds a legend entry below the picture.
    pub fn add_legend_entry(&mut self, color: Color, text: impl ToString) -> &mut Self {
        self.legend.push((color, text.to_string()));
        self
    }

    /// Sets the line of text below the picture.
    pub fn set_caption(&mut self, text: impl ToString) -> &mut Self {
        self.caption = Some(text.to_string());
        self
    }

    fn add_shape(&mut self, shape: Shape) -> &mut Self {
        self.shapes.push((shape, None));
        self
    }
}

fn build_cross([x, y]: Point, radius: f64) -> [Vec<Point>; 2] {
    [radius, -radius].map(|rise| vec![[x - radius, y - rise], [x + radius, y + rise]])
}

/// An upper estimate of the width of `text` at font size 1.
pub(crate) fn estimate_text_width(text: &str) -> f64 {
    let width = |c: char| match c {
        ' ' | ',' | '.' | ':' | 'i' | 'j' | 'l' | 'r' | 't' | 'f' | 'I' => 0.36,
        'A'..='Z' | 'm' | 'w' => 0.76,
        '\u{2e80}'.. => 1.0,
        _ => 0.62,
    };
    text.chars().map(width).sum()
}
