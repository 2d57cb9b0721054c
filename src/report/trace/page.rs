//! Generates the self-contained HTML page that steps through a trace beside the problem's picture.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::json;

use super::diagram::{self, Diagram};
use super::trail::TrailEntry;
use super::{AtomChange, Step, Story, to_dimacs_clause};
use crate::formula::Lit;
use crate::report::figure::{Svg, escape_xml};
use crate::report::{AtomRole, SearchState, SolutionFormat};

/// The amount of SVG, a few seconds of rendering, after which later steps have no picture.
const MAX_RENDERED_BYTES: usize = 200 << 20;
/// In a trace with more steps, a run of propagations that make no atom true has one picture, at its end.
const MAX_FULLY_DRAWN_STEPS: usize = 2000;

/// Pictures as run-length encoded indices into one list of distinct SVG elements.
#[derive(Default)]
struct PictureStore {
    element_indices: FxHashMap<String, usize>,
    pictures: Vec<Vec<[usize; 2]>>,
    rendered_bytes: usize,
}

impl PictureStore {
    fn add_picture(&mut self, Svg { start_tag, elements }: Svg) -> usize {
        let mut runs: Vec<[usize; 2]> = Vec::new();
        for element in [start_tag].into_iter().chain(elements) {
            self.rendered_bytes += element.len();
            let next_index = self.element_indices.len();
            let index = *self.element_indices.entry(element).or_insert(next_index);
            match runs.last_mut() {
                Some([first, count]) if *first + *count == index => *count += 1,
                _ => runs.push([index, 1]),
            }
        }
        self.pictures.push(runs);
        self.pictures.len() - 1
    }

    fn list_elements(&self) -> Vec<&str> {
        let mut elements = vec![""; self.element_indices.len()];
        self.element_indices.iter().for_each(|(element, &index)| elements[index] = element);
        elements
    }
}

impl Story {
    /// A self-contained HTML page. `problem` must be the traced problem.
    pub fn to_html(&self, problem: &impl SolutionFormat) -> String {
        Self::render_page(std::slice::from_ref(self), problem)
    }

    /// A self-contained HTML page with `stories`, which are searches on `problem`, side by side.
    pub fn render_page(stories: &[Self], problem: &impl SolutionFormat) -> String {
        format!(
            include_str!("page.html"),
            title = escape_xml(&stories.iter().map(|story| &story.title).join("; ")),
            panels = stories.iter().map(|story| story.render_panel(problem)).join("\n"),
            style = include_str!("page.css"),
            script = concat!(include_str!("graph.js"), include_str!("page.js")),
        )
    }

    /// Draws the steps into `store`. Returns the picture of each step, up to the size limit.
    fn draw_steps(&self, problem: &impl SolutionFormat, store: &mut PictureStore) -> Vec<Option<usize>> {
        let mut state = SearchState { has_propagation: self.has_propagation, ..SearchState::default() };
        let (mut pictures, mut picture, mut is_stale) = (Vec::new(), None, true);
        let is_elimination = |step: &Step| {
            step.event == "propagate"
                && step.changes.iter().all(|change| matches!(change, AtomChange::Add(_, AtomRole::Eliminated)))
        };
        for (index, step) in self.steps.iter().enumerate() {
            if store.rendered_bytes > MAX_RENDERED_BYTES {
                break;
            }
            for change in &step.changes {
                match *change {
                    AtomChange::Add(atom, role) => state.atoms.push((atom, role)),
                    AtomChange::Remove(atom) => {
                        state.atoms.iter().rposition(|entry| entry.0 == atom).map(|index| state.atoms.remove(index));
                    }
                }
            }
            let is_abridged = self.steps.len() > MAX_FULLY_DRAWN_STEPS && step.event == "propagate";
            let clause = if is_abridged { &[][..] } else { &step.data.clause_atoms };
            is_stale |= !step.changes.is_empty() || state.clause != clause;
            (state.clause, state.is_conflict) = (clause.to_vec(), step.event == "conflict");
            let is_skipped =
                is_abridged && is_elimination(step) && self.steps.get(index + 1).is_some_and(is_elimination);
            if is_stale && !is_skipped {
                picture = problem.draw_state(&state).map(|figure| store.add_picture(figure.to_elements()));
                is_stale = false;
            }
            pictures.push(picture);
        }
        pictures
    }

    fn render_panel(&self, problem: &impl SolutionFormat) -> String {
        let (mut store, mut summary) = (PictureStore::default(), self.summary.clone());
        let pictures = self.draw_steps(problem, &mut store);
        if pictures.len() < self.steps.len() {
            summary += &format!(" The pictures exceed their size limit, and end at step {}.", pictures.len() - 1);
        }
        let steps = self.steps.iter().enumerate().map(|(index, Step { event, text, node, data, .. })| {
            let mut step = json!({
                "event": event, "text": text, "node": node, "picture": pictures.get(index), "top": data.trail_top,
                "conflict": (!data.conflict.is_empty()).then_some(&data.conflict), "uip": data.first_uip,
                "literal": data.literal.map(Lit::to_dimacs),
                "clause": data.clause.as_deref().filter(|_| self.formula.is_some() || *event == "learn").map(to_dimacs_clause),
            });
            step.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
            step
        });
        let entries = self.trail.entries.iter().map(|entry| {
            let TrailEntry { lit, name, level, is_decision, antecedents, previous, step } = entry;
            json!([lit.to_dimacs(), name, level, is_decision, antecedents, previous, step])
        });
        let formula = self.formula.as_ref().map(|(clauses, names)| {
            json!({ "clauses": clauses.iter().map(|clause| to_dimacs_clause(clause)).collect_vec(), "names": names })
        });
        let data = json!({
            "steps": steps.collect_vec(), "entries": entries.collect_vec(), "formula": formula,
            "parents": self.nodes.iter().map(|node| node.parent).collect_vec(),
            "elements": store.list_elements(), "pictures": store.pictures,
        });
        format!(
            include_str!("panel.html"),
            title = escape_xml(&self.title),
            summary = escape_xml(&summary),
            diagram_title = if self.flip_samples.is_empty() { "Search tree" } else { "Local search" },
            diagram = render_grouped_diagram(diagram::draw_diagram(self)),
            // Only a `<` can end a script element, and in JSON it only occurs within strings.
            data = data.to_string().replace('<', "\\u003c"),
        )
    }
}

/// The diagram as SVG, with each node's shapes in a group that the script can find.
fn render_grouped_diagram(Diagram { figure, nodes }: Diagram) -> String {
    let Svg { start_tag, mut elements } = figure.to_elements();
    for (node, shapes) in nodes {
        elements[shapes.start].insert_str(0, &format!(r#"<g data-node="{node}">"#));
        elements[shapes.end - 1].push_str("</g>\n");
    }
    format!("{start_tag}{}</svg>", elements.concat())
}
