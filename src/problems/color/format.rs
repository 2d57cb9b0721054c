//! A coloring with numbered colors, as text, JSON and a picture.

use itertools::Itertools;
use serde_json::Value as Json;

use super::Color;
use super::classes::{self, ColorNames};
use super::entries::{find_conflicting_edges, mark_decisions};
use crate::formula::Atom;
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::figure::Figure;
use crate::report::{SearchState, SolutionFormat};

pub(super) const COLOR_NAMES: ColorNames = ColorNames {
    vertex_noun: "vertex",
    heading: |color| format!("color {}", color + 1),
    json: |color| (color + 1).into(),
    parse: |word| {
        let number = ["color", "colour"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
        number.trim().parse::<usize>().ok()?.checked_sub(1)
    },
    expected: "a number from 1",
};

impl SolutionFormat for Color {
    fn to_json(&self, colors: &Vec<usize>) -> Json {
        COLOR_NAMES.to_json(&self.graph, colors)
    }

    fn parse_json(&self, json: &Json) -> Result<Vec<usize>, String> {
        COLOR_NAMES.parse_json(&self.graph, json)
    }

    fn write_line(&self, colors: &Vec<usize>, text: &mut String) {
        COLOR_NAMES.write_text(&self.graph, colors, true, text);
    }

    fn write_text(&self, colors: &Vec<usize>, text: &mut String) {
        COLOR_NAMES.write_text(&self.graph, colors, false, text);
    }

    fn parse_text(&self, text: &str) -> Result<Vec<usize>, String> {
        COLOR_NAMES.parse_text(&self.graph, text)
    }

    fn to_atoms(&self, colors: &Vec<usize>) -> Vec<Atom> {
        classes::to_atoms(colors)
    }

    fn draw_atoms(&self, atoms: &[Atom]) -> Option<Figure> {
        Some(draw_colors(self, &classes::collect_colors(&self.graph, atoms)))
    }

    fn draw_state(&self, state: &SearchState) -> Option<Figure> {
        let mut figure = self.draw_atoms(&state.collect_true_atoms())?;
        mark_decisions(&self.presentation, &mut figure, state);
        Some(figure)
    }

    fn diagnose(&self, source: &SolutionSource, _: Option<&Vec<usize>>, diagnosis: &mut Diagnosis) {
        let colors = COLOR_NAMES.diagnose(&self.graph, self.color_count, source, diagnosis);
        diagnosis.set_figure(|| {
            let mut figure = draw_colors(self, &colors);
            self.presentation.mark_violations(&mut figure, colors.iter().positions(Option::is_none).map(|v| (v, v)));
            Some(figure)
        });
    }
}

fn draw_colors(problem: &Color, colors: &[Option<usize>]) -> Figure {
    let mut figure = problem.presentation.draw_numbered(&problem.graph, |vertex| colors[vertex]);
    problem.presentation.mark_violations(&mut figure, find_conflicting_edges(&problem.graph, colors));
    figure
}
