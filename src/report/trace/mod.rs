//! Renders a search trace in problem terms: as text, DOT, SVG, or an interactive HTML page.
//!
//! The engine's [`TraceEvent`]s are first converted to a [`Story`]: the search tree, and the steps that built it.
//! Every output format is generated from that.

mod diagram;
mod formatter;
mod notation;
mod page;
mod trail;
mod tree;

use std::fmt::Write;

use serde_json::json;

use self::trail::TrailHistory;
use super::{AtomRole, SolutionFormat};
use crate::formula::{Atom, Lit};
use crate::job::TraceEvent;
use crate::report::figure::Color;

/// Maximum indentation of the text format, which keeps lines within the width of a terminal.
const MAX_INDENT_LEVELS: usize = 30;

/// A search trace, described in the problem's terms.
///
/// ```
/// use std::sync::Arc;
/// use reductio::{Engine, Settings, job::Trace, problems::queens::Queens, report::trace::Story};
///
/// let (queens, trace) = (Queens::new(4), Arc::new(Trace::new(1000, false)));
/// reductio::solve(&queens, &Settings { trace: Some(trace.clone()), ..Engine::Backtrack.into() })?;
/// let story = Story::new(&queens, &trace.steps(), "four queens", "solved");
/// assert!(story.to_text().contains("try queen in row 0, column 1"));
/// # Ok::<(), reductio::Error>(())
/// ```
#[derive(Debug)]
pub struct Story {
    title: String,
    summary: String,
    /// The nodes in preorder.
    nodes: Vec<Node>,
    /// The initial state, then one step for each displayed event.
    steps: Vec<Step>,
    /// For a local search: the node, flip count and unsatisfied clause count of each sample.
    flip_samples: Vec<(usize, u64, usize)>,
    trail: TrailHistory,
    /// The clauses and the variable names, if the instance is a formula that is shown.
    formula: Option<(Vec<Vec<Lit>>, Vec<String>)>,
    /// Whether the engine is a SAT engine with unit propagation.
    has_propagation: bool,
}

#[derive(Debug)]
struct Node {
    parent: Option<usize>,
    /// The short name of the choice. It may be empty for a leaf.
    label: String,
    /// The full description.
    text: String,
    kind: NodeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NodeKind {
    Choice,
    /// A choice below a dead end, in an unpruned tree.
    Prunable,
    DeadEnd,
    Solution,
}

#[derive(Debug)]
struct Step {
    /// The event type.
    event: &'static str,
    text: String,
    node: usize,
    /// The decision level.
    level: usize,
    /// The changes to the assigned atoms since the previous step.
    changes: Vec<AtomChange>,
    /// The lines that follow `text` in the text format.
    details: Vec<String>,
    data: StepData,
}

/// The literals and clauses of a step. Indices refer to [`TrailHistory::entries`].
#[derive(Debug, Default)]
struct StepData {
    /// The decided, propagated or rejected literal.
    literal: Option<Lit>,
    /// The reason clause, the conflicting clause or the learned clause.
    clause: Option<Vec<Lit>>,
    /// The atoms of a reason clause or a conflicting clause.
    clause_atoms: Vec<Atom>,
    /// The last entry on the trail.
    trail_top: Option<usize>,
    /// The entries that falsify the conflicting clause.
    conflict: Vec<usize>,
    first_uip: Option<usize>,
    backjump_level: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
enum AtomChange {
    Add(Atom, AtomRole),
    Remove(Atom),
}

fn to_dimacs_clause(clause: &[Lit]) -> Vec<i32> {
    clause.iter().map(|lit| lit.to_dimacs()).collect()
}

impl Node {
    fn color(&self) -> Color {
        match self.kind {
            NodeKind::Choice => Color::NEAR_BLACK,
            NodeKind::Prunable => Color::GRAY,
            NodeKind::DeadEnd => Color::RED,
            NodeKind::Solution => Color::GREEN,
        }
    }
}

impl Story {
    /// Formats the `events` of a search on `problem`. `summary` describes its result.
    pub fn new(
        problem: &impl SolutionFormat,
        events: &[TraceEvent],
        title: impl Into<String>,
        summary: impl Into<String>,
    ) -> Self {
        let story = Self {
            title: title.into(),
            summary: summary.into(),
            nodes: Vec::new(),
            steps: Vec::new(),
            flip_samples: Vec::new(),
            trail: TrailHistory::default(),
            formula: None,
            has_propagation: false,
        };
        formatter::format_events(problem, events, story)
    }

    /// A line for each event, indented by its level, and the summary.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for (index, Step { text: description, level, details, event, .. }) in self.steps.iter().enumerate() {
            let format_indent = |level: usize| {
                let level_prefix = if level > MAX_INDENT_LEVELS { format!("[{level}] ") } else { String::new() };
                "| ".repeat(MAX_INDENT_LEVELS.min(level)) + &level_prefix
            };
            if index > 0 {
                _ = writeln!(text, "{}{description}", format_indent(*level));
            }
            let detail_level = level + usize::from(matches!(*event, "try" | "decide"));
            details.iter().for_each(|line| _ = writeln!(text, "{}  {line}", format_indent(detail_level)));
        }
        format!("{text}\n{}\n", self.summary)
    }

    /// A JSON object for each event, one a line.
    pub fn to_json_lines(&self) -> String {
        let line = |(index, step): (usize, &Step)| {
            let mut object = json!({ "step": index, "event": step.event, "level": step.level, "text": step.text });
            let StepData { literal, clause, first_uip, backjump_level, .. } = &step.data;
            let clause_field = if step.event == "propagate" { "reason" } else { "clause" };
            let fields = [
                ("literal", json!(literal.map(Lit::to_dimacs))),
                (clause_field, json!(clause.as_deref().map(to_dimacs_clause))),
                ("backjump_level", json!(backjump_level)),
                ("first_uip", json!(first_uip.map(|entry| self.trail.entries[entry].lit.to_dimacs()))),
            ];
            for (name, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
                object[name] = value;
            }
            object.to_string() + "\n"
        };
        self.steps.iter().enumerate().skip(1).map(line).collect()
    }

    /// The tree in Graphviz's DOT language.
    pub fn to_dot(&self) -> String {
        let quote = |text: &str| {
            let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            format!("\"{}\"", text.replace(char::is_control, "\u{fffd}"))
        };
        let mut dot = format!("digraph search {{\n  label={};\n", quote(&self.format_caption()));
        dot.push_str("  rankdir=LR; ordering=out; nodesep=0.1; fontname=Helvetica;\n");
        dot.push_str("  node [shape=box, style=rounded, height=0.3, fontname=Helvetica];\n");
        for (index, node) in self.nodes.iter().enumerate() {
            let (label, color) = (quote(&node.text), node.color());
            _ = writeln!(dot, "  n{index} [label={label}, color=\"{color}\", fontcolor=\"{color}\"];");
            if let Some(parent) = node.parent {
                _ = writeln!(dot, "  n{parent} -> n{index};");
            }
        }
        dot + "}\n"
    }

    /// The tree, or for a local search its unsatisfied clauses over time, as an SVG document.
    pub fn to_svg(&self) -> String {
        diagram::draw_diagram(self).figure.set_caption(self.format_caption()).to_svg()
    }

    fn format_caption(&self) -> String {
        format!("{}. {}", self.title, self.summary)
    }
}
