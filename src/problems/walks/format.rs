//! The solution format of a walk: a list of points, and a drawing.

use std::fmt::Write;

use itertools::Itertools;
use reductio_encodings::problems::walks::{DIRECTIONS, Point, Walks, get_neighbor, trace_walk};
use serde_json::Value as Json;

use crate::formula::Atom;
use crate::report::SolutionFormat;
use crate::report::figure::{Color, Figure};
use crate::report::solution_format::{from_json, parse_numbers};

impl SolutionFormat for Walks {
    fn to_json(&self, points: &Vec<Point>) -> Json {
        points.iter().map(|point| point.as_slice()).collect()
    }

    fn parse_json(&self, json: &Json) -> Result<Vec<Point>, String> {
        from_json(json)
    }

    fn write_line(&self, points: &Vec<Point>, text: &mut String) {
        write!(text, "{}", points.iter().format_with(" ", |[x, y], write| write(&format_args!("{x},{y}"))))
            .expect("writing to a String cannot fail");
    }

    fn parse_text(&self, text: &str) -> Result<Vec<Point>, String> {
        match parse_numbers(text)?.as_chunks() {
            (points, []) => Ok(points.to_vec()),
            _ => Err("the last point has no y coordinate".to_owned()),
        }
    }

    fn to_atoms(&self, points: &Vec<Point>) -> Vec<Atom> {
        let direction = |(&from, &to): (&Point, &Point)| {
            (0..DIRECTIONS.len()).find(|&direction| get_neighbor(from, direction) == to)
        };
        points
            .iter()
            .tuple_windows()
            .filter_map(direction)
            .enumerate()
            .map(|(step_index, direction)| Self::new_step_atom(step_index, direction))
            .collect()
    }

    /// Draws the longest prefix whose steps are all in `atoms`.
    fn draw_atoms(&self, atoms: &[Atom]) -> Option<Figure> {
        let decided = atoms.iter().sorted().dedup_by(|a, b| a.indices[0] == b.indices[0]).enumerate();
        let points = trace_walk(
            decided.take_while(|&(step_index, atom)| atom.indices[0] == step_index).map(|(_, atom)| atom.indices[1]),
        );
        let [(west, east), (south, north)] =
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).minmax().into_option().unwrap_or_default());
        let [width, height] = [east - west + 2, north - south + 2].map(|side| side as f64);
        let columns = (1..=east - west + 1).map(|x| vec![[x as f64, 0.5], [x as f64, height - 0.5]]);
        let rows = (1..=north - south + 1).map(|y| vec![[0.5, y as f64], [width - 0.5, y as f64]]);
        let coordinates = points.iter().map(|[x, y]| [(x - west + 1) as f64, (north - y + 1) as f64]).collect_vec();
        let mut figure = Figure::new(width, height);
        figure.add_lines(columns.chain(rows).collect(), 0.02, Color::GRAY).add_route(&coordinates, false);
        figure.add_legend_entry(Color::GREEN, "origin").add_legend_entry(Color::RED, "end");
        Some(figure)
    }
}
