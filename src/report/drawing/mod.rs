//! Pictures of a graph with a vertex coloring or a highlighted route.
//!
//! A map is drawn from its outlines, and any other graph as discs and lines.

mod callouts;
mod insets;
mod layout;
mod projection;

use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use crate::graph::geometry::{Geometry, Point, distance, interpolate};
use crate::report::figure::{Color, Figure, Frame, estimate_text_width};
use crate::{Decimal, Graph};
use insets::Inset;
use projection::{Anchor, find_label_anchor, project_map};

/// A vertex's radius, in a layout where vertices are at least one unit apart.
const VERTEX_RADIUS: f64 = 0.3;
/// More edges than this are illegible, and too slow for an SVG viewer.
const MAX_EDGES: usize = 100_000;
/// More vertices than this are under three pixels each.
const MAX_VERTICES: usize = 250_000;
/// Weights are written on at most this many edges.
const MAX_WEIGHT_LABELS: usize = 60;
/// A required label that would be smaller within its region, in pixels, is drawn beside it.
const MIN_REQUIRED_LABEL_PIXELS: f64 = 8.0;
/// The sea around a map, relative to its longer side.
const SEA_MARGIN: f64 = 0.012;

/// The geometry for drawing one graph, which must be passed to every method. Clones share the cached layout.
/// The default has no geometry, and suits any graph.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    geometry: Arc<Geometry>,
    /// The insets of a geographic map, or `None` for any other geometry.
    insets: Option<Vec<Inset>>,
    layout: Arc<OnceLock<Layout>>,
    /// The decimal places of the graph's weights.
    weight_scale: u32,
}

/// The vertex positions.
#[derive(Debug)]
struct Layout {
    anchors: Vec<Anchor>,
    frame: Frame,
    unit: f64,
}

impl Layout {
    fn new(graph: &Graph, geometry: &Geometry) -> Self {
        let points = match geometry {
            Geometry::Regions(outlines) | Geometry::Map(outlines) => {
                let frame = Frame::from_points(outlines.iter().flatten().flatten().copied());
                let anchors =
                    outlines.iter().map(|outline| find_label_anchor(outline).unwrap_or_default()).collect_vec();
                // The unit is half of a typical region, so that the labels of smaller regions are legible too.
                let clearances = anchors.iter().map(|anchor| anchor.clearance).sorted_by(f64::total_cmp).collect_vec();
                let median_clearance = clearances.get(clearances.len() / 2).copied().unwrap_or(0.0);
                return Self { anchors, frame, unit: median_clearance.max(frame.longer_side() / 1000.0) };
            }
            Geometry::Points(points) => points.clone(),
            Geometry::None => layout::compute_layout(graph),
        };
        let frame = Frame::from_points(points.iter().copied()).with_margin(0.5);
        let anchors =
            points.into_iter().map(|center| Anchor { center, clearance: VERTEX_RADIUS, width: 2.0 * VERTEX_RADIUS });
        Self { anchors: anchors.collect(), frame, unit: 1.0 }
    }

    fn get_position(&self, vertex: usize) -> Point {
        self.anchors[vertex].center
    }

    /// The polyline of an edge. With `gap`, it ends in an arrowhead at that distance from the head vertex.
    fn compute_edge_path(&self, (u, v): (usize, usize), gap: Option<f64>) -> Vec<Point> {
        let (from, to) = (self.get_position(u), self.get_position(v));
        let length = distance(from, to);
        let Some(gap) = gap.filter(|_| length > 0.0) else {
            return vec![from, to];
        };
        let head = 0.16 * self.unit / length;
        let (tip, base) = (interpolate(to, from, gap / length), interpolate(to, from, gap / length + head));
        let barb = |side: f64| [base[0] + side * head * (to[1] - from[1]), base[1] - side * head * (to[0] - from[0])];
        vec![from, tip, barb(0.45), tip, barb(-0.45)]
    }
}

impl Drawing {
    /// Draws with `geometry`. The graph's weights count units of 10<sup>−`weight_scale`</sup>.
    pub fn new(geometry: Geometry, weight_scale: u32) -> Self {
        let (geometry, insets) = match geometry {
            Geometry::Map(outlines) => {
                let (outlines, insets) = project_map(&outlines);
                (Geometry::Regions(outlines), Some(insets))
            }
            other => (other, None),
        };
        Self { geometry: Arc::new(geometry), insets, layout: Arc::default(), weight_scale }
    }

    /// The graph with each vertex in its color. An undecided vertex is pale. On a map, every region in
    /// [`Color::GOLD`] is labeled, however small it is.
    pub fn draw_coloring(&self, graph: &Graph, color: impl Fn(usize) -> Option<Color>) -> Figure {
        self.draw(graph, &[], Some(Color::GOLD), |v| (color(v).unwrap_or(Color::LIGHT_GRAY), None))
    }

    /// Marks each of `edges` as a violation on a `figure` of this drawing. A loop marks its vertex.
    pub(crate) fn mark_violations(&self, figure: &mut Figure, edges: impl IntoIterator<Item = (usize, usize)>) {
        // A graph that is too large to draw has no layout.
        let Some(layout) = self.layout.get() else { return };
        for (u, v) in edges.into_iter().take(MAX_EDGES) {
            let [from, to] = [u, v].map(|vertex| layout.get_position(vertex));
            // The marker leaves the names legible.
            let [from, to] = match u == v {
                true => [[from[0] + 0.25 * layout.unit, from[1] - 0.3 * layout.unit]; 2],
                false => [0.2, 0.8].map(|fraction| interpolate(from, to, fraction)),
            };
            figure.add_violation_marker(from, to);
        }
    }

    /// Marks `vertices` as decisions on a `figure` of this drawing.
    pub(crate) fn mark_decisions(&self, figure: &mut Figure, vertices: impl IntoIterator<Item = usize>) {
        let Some(layout) = self.layout.get() else { return };
        for Anchor { center: [x, y], clearance, .. } in vertices.into_iter().map(|vertex| layout.anchors[vertex]) {
            let (center, radius) =
                ([x, y - clearance.min(0.6 * layout.unit)], (0.2 * layout.unit).min(0.4 * clearance));
            figure.add_disc(center, radius, Color::WHITE).add_disc(center, 0.6 * radius, Color::NEAR_BLACK);
        }
        figure.add_legend_entry(Color::NEAR_BLACK, "dot: decision");
    }

    /// The graph with color indices from 0, and a legend that counts from 1.
    /// With more than [`Color::PALETTE_SIZE`] colors, each vertex is also labeled with its color.
    pub fn draw_numbered(&self, graph: &Graph, color: impl Fn(usize) -> Option<usize>) -> Figure {
        let used = (0..graph.len()).filter_map(&color).unique().sorted().collect_vec();
        let shows_numbers = used.last().is_some_and(|&last| last >= Color::PALETTE_SIZE);
        let mut figure = self.draw(graph, &[], None, |v| match color(v) {
            Some(index) => (Color::from_index(index), shows_numbers.then_some(index + 1)),
            None => (Color::LIGHT_GRAY, None),
        });
        for index in used {
            figure.add_legend_entry(Color::from_index(index), index + 1);
        }
        figure
    }

    /// The graph with a route through it, which returns to its start if it is `closed`.
    pub fn draw_route(&self, graph: &Graph, route: &[usize], closed: bool) -> Figure {
        let (start, end) = (route.first().copied(), route.last().copied().filter(|_| !closed));
        let waypoints = route.iter().copied().chain(start.filter(|_| closed));
        let mut colors = color_visited_vertices(graph, route.iter().copied());
        for (vertex, color) in [(end, Color::GOLD), (start, Color::GREEN)] {
            if let Some(vertex) = vertex {
                colors[vertex] = color;
            }
        }
        let route_edges = waypoints.clone().zip(waypoints.skip(1)).collect_vec();
        let mut figure = self.draw(graph, &route_edges, None, |v| (colors[v], None));
        figure.add_legend_entry(Color::GREEN, "start");
        if !closed {
            figure.add_legend_entry(Color::GOLD, "end");
        }
        figure
    }

    /// The graph with `edges` highlighted, such as the fragments of a partial route.
    pub fn draw_edges(&self, graph: &Graph, edges: &[(usize, usize)]) -> Figure {
        let colors = color_visited_vertices(graph, edges.iter().flat_map(|&(u, v)| [u, v]));
        self.draw(graph, edges, None, |v| (colors[v], None))
    }

    /// Draws the graph. `style` returns the fill color of a vertex and an optional number label. The regions
    /// of a map in `labeled_color` are always labeled.
    fn draw(
        &self,
        graph: &Graph,
        highlighted_edges: &[(usize, usize)],
        labeled_color: Option<Color>,
        style: impl Fn(usize) -> (Color, Option<usize>),
    ) -> Figure {
        if graph.len() > MAX_VERTICES {
            let mut figure = Figure::new(1.0, 0.1);
            figure.set_caption(format!("A graph of more than {MAX_VERTICES} vertices is too large to draw."));
            return figure;
        }
        let layout = self.layout.get_or_init(|| Layout::new(graph, &self.geometry));
        let (unit, vertices) = (layout.unit, 0..graph.len());
        let (mut figure, bounds) = self.draw_background(layout);
        let draw_highlighted = |figure: &mut Figure, gap: f64| {
            let width = (0.08 * unit).max(layout.frame.longer_side() / 900.0);
            for &edge in highlighted_edges {
                figure.add_line(layout.compute_edge_path(edge, graph.is_directed().then_some(gap)), width, Color::BLUE);
            }
        };

        if let Geometry::Regions(outlines) = &*self.geometry {
            for (v, outline) in vertices.clone().zip(outlines) {
                figure.add_region(outline.clone(), style(v).0).add_tooltip(graph.name(v));
            }
            draw_highlighted(&mut figure, 0.25 * unit);
        } else {
            Self::draw_all_edges(graph, &mut figure, layout);
            draw_highlighted(&mut figure, VERTEX_RADIUS + 0.04);
            self.draw_weights(graph, &mut figure, layout);
            for v in vertices.clone() {
                figure.add_disc(layout.get_position(v), VERTEX_RADIUS, style(v).0).add_tooltip(graph.name(v));
            }
        }
        let (is_map, mut callouts) = (matches!(*self.geometry, Geometry::Regions(_)), Vec::new());
        for v in vertices {
            let (anchor, name) = (layout.anchors[v], graph.name(v));
            let pixels = self.fit_font_size(anchor, unit, &name).0 * figure.compute_scale();
            if is_map && Some(style(v).0) == labeled_color && pixels < MIN_REQUIRED_LABEL_PIXELS {
                callouts.push((anchor.center, name));
            } else {
                self.draw_name(&mut figure, anchor, name, style(v), !highlighted_edges.is_empty());
            }
        }
        callouts::add_callouts(&mut figure, bounds, &callouts);
        figure
    }

    /// An empty figure with its frame. A geographic map has a sea, and a border around each inset.
    fn draw_background(&self, layout: &Layout) -> (Figure, Frame) {
        let Some(insets) = &self.insets else { return (Figure::from_frame(layout.frame, layout.unit), layout.frame) };
        let frames = insets.iter().map(|inset| inset.frame).chain([layout.frame]);
        let frame = Frame::from_points(frames.flat_map(|frame| [frame.corner, frame.far_corner()]));
        let frame = frame.with_margin(SEA_MARGIN * frame.longer_side());
        let mut figure = Figure::from_frame(frame, layout.unit);
        figure.add_rectangle(frame.corner, frame.size, Color::SEA);
        let pixel = 1.0 / figure.compute_scale();
        for &Inset { frame, scale } in insets {
            let ([left, top], [right, bottom]) = (frame.corner, frame.far_corner());
            figure.add_line(
                vec![[left, top], [right, top], [right, bottom], [left, bottom], [left, top]],
                pixel,
                Color::GRAY,
            );
            if scale < 1.0 {
                let text = format!("scale {:.0}%", 100.0 * scale);
                figure.add_left_label([left + 4.0 * pixel, top + 10.0 * pixel], 11.0 * pixel, text, Color::NEAR_BLACK);
            }
        }
        (figure, frame)
    }

    /// The font size at which `name` fits at `anchor`, and the maximum size there.
    fn fit_font_size(&self, Anchor { clearance, width, .. }: Anchor, unit: f64, name: &str) -> (f64, f64) {
        let max_font_size = match *self.geometry {
            Geometry::Regions(_) => (0.45 * unit).max(0.25 * clearance).min(1.5 * clearance),
            _ => 0.27,
        };
        (max_font_size.min(0.88 * width / estimate_text_width(name)), max_font_size)
    }

    fn draw_all_edges(graph: &Graph, figure: &mut Figure, layout: &Layout) {
        let edges = graph.edges().count();
        if edges > MAX_EDGES {
            figure.set_caption(format!("The {edges} edges are too many to draw."));
            return;
        }
        let lines =
            graph.edges().map(|edge| layout.compute_edge_path(edge, graph.is_directed().then_some(VERTEX_RADIUS)));
        let is_dense = edges > 6 * graph.len();
        let (width, color) =
            if is_dense { (0.012, Color::GRAY.mix_with(Color::WHITE, 0.4)) } else { (0.025, Color::GRAY) };
        figure.add_lines(lines.collect(), width, color);
    }

    fn draw_weights(&self, graph: &Graph, figure: &mut Figure, layout: &Layout) {
        if !graph.is_weighted() || graph.edges().nth(MAX_WEIGHT_LABELS).is_some() {
            return;
        }
        for (arc, (u, v)) in graph.arcs().enumerate().filter(|&(_, (u, v))| graph.is_directed() || u < v) {
            // Off center, so that opposite arcs and crossing edges keep their weights apart.
            let center = interpolate(layout.get_position(u), layout.get_position(v), 0.4);
            figure.add_outlined_label(
                center,
                0.18,
                Decimal::new(graph.weight(arc), self.weight_scale),
                Color::NEAR_BLACK,
            );
        }
    }

    /// Draws a name inside its vertex, or below a disc that is too small.
    fn draw_name(
        &self,
        figure: &mut Figure,
        anchor: Anchor,
        name: String,
        (fill, number): (Color, Option<usize>),
        has_route: bool,
    ) {
        let [x, y] = anchor.center;
        let is_map = matches!(*self.geometry, Geometry::Regions(_));
        let (size, max_font_size) = self.fit_font_size(anchor, figure.unit(), &name);
        match number {
            Some(number) if is_map => {
                figure.add_label([x, y], 0.7 * size, format!("{name}: {number}"), fill.pick_contrast_color())
            }
            None if is_map && has_route => figure.add_outlined_label([x, y], size, name, Color::NEAR_BLACK),
            None if is_map || size > 0.16 => figure.add_label([x, y], size, name, fill.pick_contrast_color()),
            _ => {
                if let Some(number) = number {
                    figure.add_label([x, y], max_font_size, number, fill.pick_contrast_color());
                }
                figure.add_outlined_label([x, y + VERTEX_RADIUS + 0.12], 0.18, name, Color::NEAR_BLACK)
            }
        };
    }
}

/// Each vertex's color in the picture of a route.
fn color_visited_vertices(graph: &Graph, waypoints: impl Iterator<Item = usize>) -> Vec<Color> {
    let mut colors = vec![Color::WHITE; graph.len()];
    waypoints.for_each(|v| colors[v] = Color::BLUE.mix_with(Color::WHITE, 0.8));
    colors
}
