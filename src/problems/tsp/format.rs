//! A tour as a row of names and as a picture.

use std::f64::consts::TAU;

use itertools::Itertools;
use serde_json::Value as Json;

use super::Tsp;
use crate::formula::Atom;
use crate::problems::paths::format::{
    collect_segments, parse_path, parse_path_json, path_to_atoms, path_to_json, strip_repeated_start, write_path,
};
use crate::problems::paths::violations::RouteRules;
use crate::report::SolutionFormat;
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::figure::{Color, Figure, Point, estimate_text_width};
use crate::{Decimal, Graph, Rules};

/// With more cities, their names would hide the tour.
const MAX_LABELS: usize = 100;

/// The cities as the vertices of a graph without edges, so that a tour is written like any path.
fn build_name_graph(tsp: &Tsp) -> Graph {
    Graph::new(tsp.city_count(), &[], false).with_names(tsp.names.to_vec())
}

/// The position of each city: north up, or in a circle in the given order.
fn compute_layout(tsp: &Tsp, order: impl Iterator<Item = usize>) -> Vec<Point> {
    if let Some(positions) = &tsp.positions {
        return positions.iter().map(|&[x, y]| [x, -y]).collect();
    }
    let mut points = vec![[0.0; 2]; tsp.city_count()];
    for (index, city) in order.enumerate() {
        let (sine, cosine) = (TAU * index as f64 / tsp.city_count() as f64).sin_cos();
        points[city] = [sine, -cosine];
    }
    points
}

/// Labels each city whose label would not overlap an earlier one.
fn add_labels(tsp: &Tsp, mut figure: Figure, points: &[Point]) -> Figure {
    let (size, mut labels) = (0.24 * figure.unit(), Vec::<(Point, f64)>::new());
    for (name, &[x, y]) in tsp.names.iter().zip(points).filter(|_| points.len() <= MAX_LABELS) {
        let half_width = size * estimate_text_width(name) / 2.0;
        if labels
            .iter()
            .all(|(position, other)| (position[0] - x).abs() > half_width + other || (position[1] - y).abs() > size)
        {
            figure.add_outlined_label([x, y - 1.3 * size], size, name, Color::NEAR_BLACK);
            labels.push(([x, y], half_width));
        }
    }
    figure
}

impl SolutionFormat for Tsp {
    fn to_json(&self, tour: &Vec<usize>) -> Json {
        path_to_json(&build_name_graph(self), tour)
    }

    fn parse_json(&self, json: &Json) -> Result<Vec<usize>, String> {
        parse_path_json(&build_name_graph(self), json).map(|tour| strip_repeated_start(tour, true))
    }

    fn write_line(&self, tour: &Vec<usize>, text: &mut String) {
        write_path(&build_name_graph(self), tour, text);
    }

    /// Also reads TSPLIB's tour files.
    fn parse_text(&self, text: &str) -> Result<Vec<usize>, String> {
        let section = text.split_once("TOUR_SECTION").map(|(_, tour)| tour.split(['-', 'E']).next().unwrap_or(tour));
        parse_path(&build_name_graph(self), section.unwrap_or(text)).map(|tour| strip_repeated_start(tour, true))
    }

    fn draw_atoms(&self, atoms: &[Atom]) -> Option<Figure> {
        let points = compute_layout(self, 0..self.city_count());
        let mut figure = Figure::from_points(&points);
        let steps = collect_segments(atoms).into_iter();
        let unit = figure.unit();
        figure.add_lines(steps.map(|(from, to)| vec![points[from], points[to]]).collect(), 0.07 * unit, Color::BLUE);
        points.iter().for_each(|&point| _ = figure.add_disc(point, 0.09 * unit, Color::BLUE));
        Some(add_labels(self, figure, &points))
    }

    fn to_atoms(&self, tour: &Vec<usize>) -> Vec<Atom> {
        path_to_atoms(&[tour, &tour[..1]].concat())
    }

    fn draw_solution(&self, tour: &Vec<usize>) -> Option<Figure> {
        let points = compute_layout(self, tour.iter().copied());
        let mut figure = Figure::from_points(&points);
        figure.add_route(&tour.iter().map(|&city| points[city]).collect_vec(), true);
        let length = Decimal::new(self.evaluate_objective(tour), self.scale);
        let note = if self.positions.is_none() { ", clockwise and not to scale" } else { "" };
        figure.set_caption(format!("A tour of length {length} through {} cities{note}", self.city_count()));
        Some(add_labels(self, figure, &points))
    }

    fn diagnose(&self, source: &SolutionSource, tour: Option<&Vec<usize>>, diagnosis: &mut Diagnosis) {
        let Some(tour) = tour else { return };
        let rules = RouteRules {
            vertex_count: self.city_count(),
            is_spanning: true,
            is_cycle: true,
            format_vertex: &|city| self.names[city].clone(),
            vertex_prefix: "city ",
            step_noun: "edge",
            has_step: &|_, _| true,
            can_start: &|_| true,
            can_end: &|_| true,
        };
        let steps = rules.list_violations(tour, &source.locate_items(tour.len()), diagnosis);
        diagnosis.set_figure(|| {
            let points = compute_layout(self, 0..self.city_count());
            let mut figure = Figure::from_points(&points);
            figure.add_route(&tour.iter().map(|&city| points[city]).collect_vec(), true);
            steps.into_iter().for_each(|(city, _)| _ = figure.add_violation_marker(points[city], points[city]));
            Some(add_labels(self, figure, &points))
        });
    }
}
