//! A coloring in red, white, blue and gold, as text, JSON and a picture.

use itertools::Itertools;
use reductio_encodings::problems::gold::COLORS;
use serde_json::Value as Json;

use super::Gold;
use crate::formula::Atom;
use crate::problems::color::classes::{self, ColorNames};
use crate::problems::color::entries::{find_conflicting_edges, mark_decisions};
use crate::report::diagnosis::{Diagnosis, SolutionSource};
use crate::report::figure::{Color, Figure};
use crate::report::{SearchState, SolutionFormat};

pub(super) const COLOR_NAMES: ColorNames = ColorNames {
    vertex_noun: "region",
    heading: |color| COLORS[color].to_owned(),
    json: |color| COLORS[color].into(),
    parse: |word| COLORS.iter().position(|&name| name == word),
    expected: "red, white, blue or gold",
};

const FILL_COLORS: [Color; COLORS.len()] = [Color::RED, Color::WHITE, Color::BLUE, Color::GOLD];

impl SolutionFormat for Gold {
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
        let colors = COLOR_NAMES.diagnose(&self.graph, None, source, diagnosis);
        diagnosis.set_figure(|| {
            let mut figure = draw_colors(self, &colors);
            self.presentation.mark_violations(&mut figure, colors.iter().positions(Option::is_none).map(|v| (v, v)));
            Some(figure)
        });
    }
}

fn draw_colors(problem: &Gold, colors: &[Option<usize>]) -> Figure {
    let (graph, drawing) = (&problem.graph, &problem.presentation);
    let mut figure = drawing.draw_coloring(graph, |region| colors[region].map(|color| FILL_COLORS[color]));
    drawing.mark_violations(&mut figure, find_conflicting_edges(graph, colors));
    for (color, (name, fill)) in COLORS.into_iter().zip(FILL_COLORS).enumerate() {
        let count = colors.iter().filter(|&&assigned| assigned == Some(color)).count();
        figure.add_legend_entry(fill, format!("{name}: {count}"));
    }
    figure
}
