//! Writes a figure as SVG, in pixel coordinates, with no script, style sheet or external resource.

use std::fmt::{self, Display};

use itertools::Itertools;

use super::{Color, Figure, LabelStyle, Point, Shape, estimate_text_width};

/// The size of one unit, which fits a short label, unless the picture would leave [`SIDE_RANGE_PIXELS`].
const UNIT_PIXELS: f64 = 56.0;
/// The range of a picture's longer side, in pixels: from a thumbnail to a full screen.
const SIDE_RANGE_PIXELS: (f64, f64) = (240.0, 1400.0);
const MARGIN_PIXELS: f64 = 12.0;
/// Smaller text is illegible, and is omitted.
const MIN_FONT_PIXELS: f64 = 5.5;
/// Smaller squares cause aliasing, and are omitted.
const MIN_SQUARE_PIXELS: f64 = 4.0;
const LEGEND_FONT_PIXELS: f64 = 14.0;
const LEGEND_LINE_PIXELS: f64 = 22.0;

/// Escapes `text` for the content of an XML or HTML element or quoted attribute.
pub(crate) fn escape_xml(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            // XML 1.0 cannot represent most of these.
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => f.write_str("\u{fffd}"),
            _ => c.fmt(f),
        })
    })
}

/// A figure as separate SVG elements, which the trace page animates.
pub(crate) struct Svg {
    /// The `<svg>` start tag and the background.
    pub start_tag: String,
    /// The elements, from back to front.
    pub elements: Vec<String>,
}

impl Figure {
    /// The figure as an SVG document.
    pub fn to_svg(&self) -> String {
        let Svg { start_tag, elements } = self.to_elements();
        format!("{start_tag}\n{}\n</svg>\n", elements.join("\n"))
    }

    /// The number of pixels in a unit of length.
    pub(crate) fn compute_scale(&self) -> f64 {
        if self.is_in_pixels {
            return 1.0;
        }
        let side = self.frame.longer_side().max(f64::MIN_POSITIVE.sqrt());
        (UNIT_PIXELS * side / self.unit).clamp(SIDE_RANGE_PIXELS.0, SIDE_RANGE_PIXELS.1) / side
    }

    pub(crate) fn to_elements(&self) -> Svg {
        let scale = self.compute_scale();
        let [width, height] = self.frame.size.map(|s| s * scale + 2.0 * MARGIN_PIXELS);
        let legend_items = self.legend.iter().map(|(_, text)| text).chain(&self.caption);
        let max_legend_width =
            legend_items.map(|text| estimate_legend_width(text) + 2.0 * MARGIN_PIXELS).fold(0.0, f64::max);
        let page_width = width.max(max_legend_width).ceil();
        let renderer = Renderer {
            scale,
            origin: self.frame.corner,
            offset: [MARGIN_PIXELS + (page_width - width) / 2.0, MARGIN_PIXELS],
            outline_width: (self.unit * scale / 40.0).clamp(0.25, 1.2),
        };

        let (legend_items, bottom) = self.render_legend(page_width, height);
        let bottom = bottom.ceil();
        let background = format!(r#"<rect width="100%" height="100%" fill="{}"/>"#, Color::WHITE);
        let shapes = self.shapes.iter().filter_map(|(shape, tooltip)| {
            let element = renderer.render_shape(shape)?;
            Some(match tooltip {
                Some(text) => format!("<g><title>{}</title>{element}</g>", escape_xml(text)),
                None => element,
            })
        });
        Svg {
            start_tag: format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{page_width}" height="{bottom}" viewBox="0 0 {page_width} {bottom}" font-family="Helvetica, Arial, sans-serif" text-anchor="middle" fill-rule="evenodd" stroke-linejoin="round" stroke-linecap="round" stroke-width="{}">{background}"#,
                Pixels(renderer.outline_width)
            ),
            elements: shapes.chain(legend_items).collect(),
        }
    }

    /// Lays out the legend and the caption from y = `top`. Returns the elements and their bottom edge.
    fn render_legend(&self, width: f64, top: f64) -> (Vec<String>, f64) {
        let foreground = Color::NEAR_BLACK;
        let write = |x: f64, y: f64, text: &str| {
            let (x, y, text) = (Pixels(x), Pixels(y + 12.0), escape_xml(text));
            format!(
                r#"<text x="{x}" y="{y}" font-size="{LEGEND_FONT_PIXELS}" text-anchor="start" fill="{foreground}">{text}</text>"#
            )
        };
        let mut elements = Vec::new();
        let (mut x, mut y) = (MARGIN_PIXELS, top);
        for (color, text) in &self.legend {
            if x > MARGIN_PIXELS && x + estimate_legend_width(text) > width {
                (x, y) = (MARGIN_PIXELS, y + LEGEND_LINE_PIXELS);
            }
            let (left, upper) = (Pixels(x), Pixels(y));
            elements.push(format!(
                r#"<rect x="{left}" y="{upper}" width="14" height="14" fill="{color}" stroke="{foreground}" stroke-width="0.8"/>"#
            ));
            elements.push(write(x + 19.0, y, text));
            x += estimate_legend_width(text) + MARGIN_PIXELS;
        }
        if !self.legend.is_empty() {
            y += LEGEND_LINE_PIXELS;
        }
        if let Some(caption) = &self.caption {
            elements.push(write(MARGIN_PIXELS, y, caption));
            y += LEGEND_LINE_PIXELS;
        }
        (elements, y)
    }
}

/// The width of a legend entry, including its swatch.
fn estimate_legend_width(text: &str) -> f64 {
    LEGEND_LINE_PIXELS + LEGEND_FONT_PIXELS * estimate_text_width(text)
}

/// A length, written to a tenth of a pixel.
struct Pixels(f64);

impl Display for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = (self.0 * 10.0).round() as i64;
        let sign = if tenths < 0 { "-" } else { "" };
        match (tenths.unsigned_abs() / 10, tenths.unsigned_abs() % 10) {
            (whole, 0) => write!(f, "{sign}{whole}"),
            (whole, tenth) => write!(f, "{sign}{whole}.{tenth}"),
        }
    }
}

/// Converts shapes in figure units to SVG elements in pixels.
struct Renderer {
    scale: f64,
    origin: Point,
    offset: Point,
    outline_width: f64,
}

impl Renderer {
    fn to_pixels(&self, point: Point) -> [Pixels; 2] {
        [0, 1].map(|i| Pixels((point[i] - self.origin[i]) * self.scale + self.offset[i]))
    }

    /// Converts `units` to pixels, with a minimum that stays visible.
    fn scale_length(&self, units: f64) -> Pixels {
        Pixels((units * self.scale).max(0.3))
    }

    fn format_path(&self, lines: &[Vec<Point>], close_command: &str) -> String {
        let pair = |&point: &Point| {
            let [x, y] = self.to_pixels(point);
            format!("{x},{y}")
        };
        let nonempty_lines = lines.iter().filter(|line| !line.is_empty());
        nonempty_lines.map(|line| format!("M{}{close_command}", line.iter().map(pair).dedup().format(" "))).collect()
    }

    fn render_rectangle(&self, corner: Point, size: Point, attributes: impl Display) -> String {
        let ([x, y], [width, height]) = (self.to_pixels(corner), size.map(|s| self.scale_length(s)));
        format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" {attributes}/>"#)
    }

    /// Each row of dark squares is one dashed line.
    fn render_checkerboard(&self, rows: usize, columns: usize) -> String {
        let size = [columns as f64, rows as f64];
        let border = self.render_rectangle(
            [0.0; 2],
            size,
            format_args!(r#"fill="none" stroke="{}" stroke-width="1""#, Color::GRAY),
        );
        if self.scale < MIN_SQUARE_PIXELS {
            return border;
        }
        let row = |r: usize| vec![[((r + 1) % 2) as f64, r as f64 + 0.5], [size[0], r as f64 + 0.5]];
        let path = self.format_path(&(0..rows).map(row).collect_vec(), "");
        let (pale, square) = (Color::LIGHT_GRAY, self.scale);
        format!(
            r#"<g><path d="{path}" stroke="{pale}" stroke-width="{square:.3}" stroke-dasharray="{square:.3}" stroke-linecap="butt"/>{border}</g>"#
        )
    }

    fn render_shape(&self, shape: &Shape) -> Option<String> {
        let foreground = Color::NEAR_BLACK;
        Some(match shape {
            Shape::Rectangle { corner, size, fill } => {
                self.render_rectangle(*corner, *size, format_args!(r#"fill="{fill}""#))
            }
            Shape::Checkerboard { rows, columns } => self.render_checkerboard(*rows, *columns),
            Shape::Region { rings, fill } => {
                format!(r#"<path d="{}" fill="{fill}" stroke="{foreground}"/>"#, self.format_path(rings, "Z"))
            }
            Shape::Disc { center, radius, fill } => {
                let ([x, y], radius) = (self.to_pixels(*center), self.scale_length(*radius));
                format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" stroke="{foreground}"/>"#)
            }
            Shape::Lines { lines, width, color } => {
                let (path, width) = (self.format_path(lines, ""), self.scale_length(*width));
                format!(r#"<path d="{path}" fill="none" stroke="{color}" stroke-width="{width}"/>"#)
            }
            Shape::Label { size, .. } if size * self.scale < MIN_FONT_PIXELS => return None,
            Shape::Label { at, size, text, color, style } => {
                // Not every viewer supports `dominant-baseline`; capitals are about 0.7 of the font high.
                let [x, y] = self.to_pixels([at[0], at[1] + 0.35 * size]);
                let style = match style {
                    LabelStyle::Centered => String::new(),
                    LabelStyle::Left => r#" text-anchor="start""#.to_owned(),
                    LabelStyle::Outlined => {
                        format!(
                            r#" stroke="{}" stroke-width="{}" paint-order="stroke""#,
                            Color::WHITE,
                            self.scale_length(0.3 * size)
                        )
                    }
                };
                let (size, text) = (self.scale_length(*size), escape_xml(text));
                format!(r#"<text x="{x}" y="{y}" font-size="{size}" fill="{color}"{style}>{text}</text>"#)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_escaped() {
        let name = "<b a=\"1\">&\u{1b}";
        let mut figure = Figure::new(2.0, 2.0);
        figure.add_label([1.0, 1.0], 0.5, name, Color::NEAR_BLACK).add_tooltip(name);
        let svg = figure.add_legend_entry(Color::RED, name).set_caption(name).to_svg();
        assert_eq!(svg.matches("&lt;b a=&quot;1&quot;&gt;&amp;\u{fffd}").count(), 4);
        assert!(!svg.contains("<b "));
    }

    #[test]
    fn large_board_omits_squares_and_illegible_text() {
        let mut figure = Figure::new_board(1_000_000, 1_000_000);
        let svg = figure.label_cell(0, 0, "tiny", Color::NEAR_BLACK).to_svg();
        assert!(svg.len() < 1000 && !svg.contains("tiny"), "{svg}");
    }

    #[test]
    fn degenerate_bounds_yield_finite_sizes() {
        for points in [&[][..], &[[3.0, 3.0]], &[[0.0, 1.0], [5.0, 1.0]]] {
            let svg = Figure::from_points(points).add_route(points, true).to_svg();
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        }
    }
}
