//! Line and scatter plots as SVG. A series differs from the others in both color and marker, so
//! a plot is readable with a color-vision deficiency and in grayscale.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// The palette of Okabe and Ito, without its yellow, which is faint on white.
const COLORS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// Marker outlines. Their number is coprime to that of the colors, which gives 42 styles.
const MARKERS: [&[(i32, i32)]; 6] = [
    &[(-4, -2), (-2, -4), (2, -4), (4, -2), (4, 2), (2, 4), (-2, 4), (-4, 2)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (5, -4), (-5, -4)],
    &[(-4, -4), (4, 4), (4, -4), (-4, 4)],
];

/// The lengths of a dash and of a gap in pixels, or `None` for a solid line.
const DASH_PATTERNS: [Option<(u32, u32)>; 4] = [None, Some((9, 4)), Some((2, 3)), Some((5, 7))];

const REFERENCE_LINE_COLOR: RGBColor = RGBColor(110, 110, 110);
const GRID_COLOR: RGBColor = RGBColor(228, 228, 228);
const FONT: &str = "sans-serif";
/// More markers on one line would overlap.
const MAX_MARKERS: usize = 30;
/// Longer names are elided in the middle, to limit the width of the legend.
const MAX_NAME_CHARS: usize = 54;
/// The same for the title, to limit the width of the image.
const MAX_TITLE_CHARS: usize = 100;
/// The left edge of the plot area and of the title, in pixels.
const LEFT_EDGE: u32 = 82;
const TIMEOUT_LABEL: &str = "timeout";

/// A position in data coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// The horizontal coordinate.
    pub x: f64,
    /// The vertical coordinate.
    pub y: f64,
    /// Whether it is only a lower bound, from a run that timed out. Its marker is then hollow.
    pub is_timeout: bool,
}

impl Point {
    /// A measured value.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, is_timeout: false }
    }
}

/// The appearance of a series. Each index wraps around.
#[derive(Clone, Copy, Debug, Default)]
pub struct SeriesStyle {
    /// The index of the color, or `None` for the gray of reference lines.
    pub color: Option<usize>,
    /// The index of the marker.
    pub marker: usize,
    /// The index of the dash pattern, of which 0 is solid.
    pub dash: usize,
}

impl SeriesStyle {
    /// The style of a series that is derived from the others.
    pub const REFERENCE: Self = Self { color: None, marker: MARKERS.len() - 1, dash: 2 };

    /// A solid line, whose color and marker both depend on `index`.
    pub fn new(index: usize) -> Self {
        Self { color: Some(index), marker: index, dash: 0 }
    }

    fn get_color(self) -> RGBColor {
        self.color.map_or(REFERENCE_LINE_COLOR, |index| COLORS[index % COLORS.len()])
    }
}

/// The scale of an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Linear.
    Linear,
    /// Base-10 logarithmic. Values must be positive.
    Log,
}

/// One data series.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// The legend entry.
    pub name: String,
    /// The color, the marker and the dash pattern.
    pub style: SeriesStyle,
    /// The points, in the order in which a line joins them.
    pub points: Vec<Point>,
    /// Error bars: x, minimum y and maximum y.
    pub bars: Vec<(f64, f64, f64)>,
}

/// A plot with a legend at its right.
#[derive(Clone, Debug)]
pub struct Plot {
    /// The title.
    pub title: String,
    /// The horizontal axis and its name.
    pub x: (Scale, String),
    /// The vertical axis and its name.
    pub y: (Scale, String),
    /// The data.
    pub series: Vec<Series>,
    /// A timeout, drawn as a dashed line: across y, and in a scatter plot across x too.
    pub limit: Option<f64>,
    /// Whether this is a scatter plot, with equal axes and a diagonal.
    pub scatter: bool,
}

impl Plot {
    /// The plot as an SVG document.
    pub fn to_svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        svg
    }

    fn draw(&self, svg: &mut String) -> DrawResult {
        let named_series = self.series.iter().filter(|series| !series.name.is_empty());
        let mut legend_entries =
            named_series.map(|series| (sanitize_label(&series.name, MAX_NAME_CHARS), Some(series.style))).collect_vec();
        let has_timeouts = self.series.iter().flat_map(|series| &series.points).any(|point| point.is_timeout);
        legend_entries.extend(has_timeouts.then(|| (TIMEOUT_LABEL.to_owned(), None)));
        let legend_width = legend_entries.iter().map(|(name, _)| 56 + 8 * name.chars().count() as u32).max();
        let title = sanitize_label(&self.title, MAX_TITLE_CHARS);
        let width = if self.scatter { 440 } else { 560 };
        let size = (
            (width + legend_width.unwrap_or(0)).max(LEFT_EDGE + 10 * title.chars().count() as u32),
            400.max(60 + 22 * legend_entries.len() as u32),
        );
        let root = SVGBackend::with_string(svg, size).into_drawing_area();
        root.fill(&WHITE)?;
        let text = |size: u32| TextStyle::from((FONT, size)).pos(Pos::new(HPos::Left, VPos::Center));
        root.draw_text(&title, &text(20), (LEFT_EDGE as i32, 18))?;

        let (x, y) = self.compute_axes();
        let (xs, ys) = (x.range(), y.range());
        let (area, legend) = root.split_horizontally(width);
        let mut chart = ChartBuilder::on(&area)
            .margin_top(40)
            .margin_left(6)
            .margin_right(16)
            .x_label_area_size(52)
            .y_label_area_size(76)
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .bold_line_style(GRID_COLOR)
            .label_style((FONT, 17))
            .axis_desc_style((FONT, 19))
            .x_desc(sanitize_label(&self.x.1, MAX_NAME_CHARS))
            .y_desc(sanitize_label(&self.y.1, MAX_NAME_CHARS))
            .draw()?;

        if self.scatter {
            chart.draw_series(LineSeries::new([(xs.start, ys.start), (xs.end, ys.end)], REFERENCE_LINE_COLOR))?;
        }
        if let Some(limit) = self.limit {
            let mut line = vec![(xs.start, limit), (if self.scatter { limit } else { xs.end }, limit)];
            line.extend(self.scatter.then_some((limit, ys.start)));
            chart.draw_series(DashedLineSeries::new(line, 8, 6, REFERENCE_LINE_COLOR.into()))?;
            let style = TextStyle::from((FONT, 14)).color(&REFERENCE_LINE_COLOR);
            chart.draw_series([EmptyElement::at((xs.start, limit)) + Text::new(TIMEOUT_LABEL, (6, -14), style)])?;
        }
        for &Series { style, ref points, ref bars, .. } in &self.series {
            let bars = bars.iter().filter(|(_, low, high)| low < high);
            let bar_color = style.get_color().mix(0.5);
            chart.draw_series(bars.map(|&(x, low, high)| PathElement::new([(x, low), (x, high)], bar_color)))?;
            let to_pixel = |point: &Point| chart.backend_coord(&(point.x, point.y));
            let (mut stride, mut opacity) = (1, 0.7);
            if !self.scatter {
                draw_line(&root, points.iter().map(to_pixel).dedup().collect(), style)?;
                (stride, opacity) = (points.len().div_ceil(MAX_MARKERS).max(1), 1.0);
            }
            for (index, point) in points.iter().rev().enumerate() {
                if point.is_timeout || index % stride == 0 {
                    draw_marker(&root, to_pixel(point), style, point.is_timeout, opacity)?;
                }
            }
        }
        for ((name, style), y) in legend_entries.iter().zip((50..).step_by(22)) {
            if let Some(style) = style.filter(|_| !self.scatter) {
                draw_line(&legend, vec![(4, y), (40, y)], style)?;
            }
            draw_marker(&legend, (22, y), style.unwrap_or_default(), style.is_none(), 1.0)?;
            legend.draw_text(name, &text(17), (46, y))?;
        }
        root.present()
    }

    fn compute_axes(&self) -> (Axis, Axis) {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let bars = self.series.iter().flat_map(|series| &series.bars);
        let xs = points().map(|point| point.x);
        let ys = points().map(|point| point.y).chain(bars.flat_map(|bar| [bar.1, bar.2])).chain(self.limit);
        if self.scatter {
            let axis = Axis::from_values(self.y.0, xs.chain(ys));
            (axis.clone(), axis)
        } else {
            (Axis::from_values(self.x.0, xs), Axis::from_values(self.y.0, ys))
        }
    }
}

type Canvas<'a> = DrawingArea<SVGBackend<'a>, plotters::coord::Shift>;
type DrawResult = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Joins `pixels` by a line.
fn draw_line(canvas: &Canvas, pixels: Vec<(i32, i32)>, style: SeriesStyle) -> DrawResult {
    let stroke = style.get_color().stroke_width(2);
    match DASH_PATTERNS[style.dash % DASH_PATTERNS.len()] {
        None => canvas.draw(&PathElement::new(pixels, stroke)),
        Some((dash, gap)) => canvas.draw(&DashedPathElement::new(pixels, dash, gap, stroke)),
    }
}

fn draw_marker(canvas: &Canvas, (x, y): (i32, i32), style: SeriesStyle, is_hollow: bool, opacity: f64) -> DrawResult {
    let vertices = MARKERS[style.marker % MARKERS.len()].iter();
    if !is_hollow {
        let outline = vertices.map(|(dx, dy)| (x + dx, y + dy)).collect_vec();
        return canvas.draw(&Polygon::new(outline, style.get_color().mix(opacity)));
    }
    // A hollow marker is larger, so that its interior is visible. Two repeated vertices close its last corner.
    let outline = vertices.map(|(dx, dy)| (x + dx * 5 / 4, y + dy * 5 / 4)).collect_vec();
    canvas.draw(&Polygon::new(&outline[..], WHITE))?;
    canvas.draw(&PathElement::new([&outline[..], &outline[..2]].concat(), style.get_color().stroke_width(2)))
}

/// Replaces characters that XML forbids, and elides a long `name`. Plotters escapes the markup characters.
fn sanitize_label(name: &str, max_length: usize) -> String {
    let sanitize = |c: char| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { '\u{fffd}' } else { c };
    let mut characters = name.chars().map(sanitize).collect_vec();
    if characters.len() > max_length {
        characters.splice(max_length / 2..=characters.len() - max_length / 2, ['…']);
    }
    characters.into_iter().collect()
}

/// One type for both scales, with ticks at round numbers.
#[derive(Clone, Debug)]
struct Axis {
    scale: Scale,
    domain: Range<f64>,
    ticks: Vec<f64>,
}

impl Axis {
    /// An axis that contains `values`, with a margin.
    fn from_values(scale: Scale, values: impl Iterator<Item = f64>) -> Self {
        let values = values.collect_vec();
        let (low, high) = values.iter().copied().minmax().into_option().unwrap_or((1.0, 1.0));
        let (domain, ticks) = match scale {
            Scale::Linear => {
                let span = if high > low { high - low } else { low.abs().max(1.0) };
                let is_integral = values.iter().all(|value| value.fract() == 0.0);
                let unit = 10f64.powf((span / 8.0).log10().floor());
                let step = [1.0, 2.0, 5.0].into_iter().find(|k| span <= 8.0 * k * unit).unwrap_or(10.0) * unit;
                let step = if is_integral { step.max(1.0) } else { step };
                let ticks = (0..=10).map(|i| ((low / step).floor() + f64::from(i)) * step);
                (low - 0.04 * span..high + 0.04 * span, ticks.collect_vec())
            }
            Scale::Log => {
                let decades = (high / low).log10();
                let margin_factor = 10f64.powf((0.06 * decades).max(0.2));
                let digits: &[f64] = if decades < 2.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
                let powers =
                    (low.log10().floor() as i32 - 1..=high.log10().ceil() as i32).step_by(1 + decades as usize / 10);
                let ticks = powers.cartesian_product(digits).map(|(power, digit)| digit * 10f64.powi(power));
                (low / margin_factor..high * margin_factor, ticks.collect_vec())
            }
        };
        let ticks = ticks.into_iter().filter(|tick| domain.contains(tick)).collect();
        Self { scale, domain, ticks }
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let transform = |value: f64| if self.scale == Scale::Log { value.ln() } else { value };
        let fraction = (transform(*value) - transform(self.domain.start))
            / (transform(self.domain.end) - transform(self.domain.start));
        first + (fraction * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.domain.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format(value: &f64) -> String {
        let (value, suffix) = match value.abs() {
            1e9.. => (value / 1e9, "G"),
            1e6.. => (value / 1e6, "M"),
            1e4.. => (value / 1e3, "k"),
            _ => (*value, ""),
        };
        format!("{}{suffix}", format!("{value:.9}").trim_end_matches('0').trim_end_matches('.'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_ticks(scale: Scale, values: &[f64]) -> String {
        Axis::from_values(scale, values.iter().copied()).ticks.iter().map(Axis::format).join(" ")
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(format_ticks(Scale::Linear, &[4.0, 30.0]), "5 10 15 20 25 30");
        assert_eq!(format_ticks(Scale::Linear, &[1.0, 3.0]), "1 2 3");
        assert_eq!(format_ticks(Scale::Linear, &[3.0, 4.25, 6.0]), "3 3.5 4 4.5 5 5.5 6");
        assert_eq!(format_ticks(Scale::Log, &[0.0002, 2.0]), "0.001 0.01 0.1 1");
        assert_eq!(format_ticks(Scale::Log, &[30_000.0, 800_000.0]), "20k 50k 100k 200k 500k 1M");
        assert_eq!(format_ticks(Scale::Linear, &[8.0]), "8");
    }

    #[test]
    fn empty_plot_escapes_labels() {
        let name = "<script>&\u{1b}".to_owned();
        let series = vec![Series { name: name.clone(), ..Series::default() }];
        let axis = (Scale::Log, name.clone());
        let svg = Plot { title: name, x: axis.clone(), y: axis, series, limit: None, scatter: false }.to_svg();
        assert_eq!(svg.matches("&lt;script&gt;&amp;\u{fffd}").count(), 4);
    }
}
