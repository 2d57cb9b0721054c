//! Groups the instances of a comparison into figures: one for each x axis, with a curve for each value of the other
//! parameters.

use indexmap::IndexMap;
use itertools::Itertools;

use super::campaign::Campaign;
use super::score::{Comparison, RunSet};
use super::sweep::{PLACEHOLDER, SweepPoint};
use crate::Error;
use crate::input::describe_unknown_name;

/// The statistics that can be an x axis, also for inputs without a range.
const FORMULA_AXES: [&str; 2] = ["variables", "clauses"];

/// The unit of the size of each problem or family.
const SIZE_UNITS: [(&str, &[&str]); 6] = [
    ("variables", &["ksat", "planted"]),
    ("holes", &["pigeons"]),
    ("elements", &["ordering", "parity", "subsets"]),
    ("vertices", &["tseitin", "cubic", "random", "complete", "cycle", "path"]),
    ("regions", &["map"]),
    ("rows", &["queens", "knight", "rooks", "grid"]),
];

/// The instances that share an x axis.
pub(super) struct Figure<'a> {
    /// The problem, and the parameters that all instances share.
    pub subject: String,
    pub x_label: String,
    pub curves: Vec<Curve<'a>>,
}

/// The instances that differ only in their x coordinate and their seeds.
pub(super) struct Curve<'a> {
    /// The parameters that distinguish it from the other curves of its figure.
    pub label: String,
    /// The rows at each x coordinate, in ascending order.
    pub steps: Vec<(f64, Vec<&'a [RunSet]>)>,
}

/// The rows of each curve with their x coordinates, keyed by the curve's fixed terms.
type RowsByCurve<'a> = IndexMap<Vec<String>, Vec<(f64, &'a [RunSet])>>;

impl Campaign {
    /// Fails unless the x axis of [`Campaign::plot_options`] is a swept parameter or a statistic.
    pub fn check_x_axis(&self) -> Result<(), Error> {
        let points = self.instances.iter().flat_map(|instance| &instance.sweep_points);
        let names = points.map(SweepPoint::axis_name).unique().chain(FORMULA_AXES).collect_vec();
        match self.plot_options.x_axis.as_deref() {
            Some(name) if !names.contains(&name) => Err(Error::usage(describe_unknown_name("x axis", name, names))),
            _ => Ok(()),
        }
    }
}

impl Comparison<'_> {
    /// The figures that have a curve of at least two steps.
    pub(super) fn group_figures(&self) -> Vec<Figure<'_>> {
        let requested_axis = self.campaign.plot_options.x_axis.as_deref();
        let mut rows_by_axis: IndexMap<&str, RowsByCurve> = IndexMap::new();
        for (instance, row) in self.campaign.instances.iter().zip(&self.rows) {
            let coordinate = match requested_axis.filter(|name| FORMULA_AXES.contains(name)) {
                Some(name) => {
                    let mut runs = row.iter().flat_map(RunSet::measurements);
                    runs.find_map(|run| run.result.stats.get(name)).map(|&value| (name, Vec::new(), value as f64))
                }
                None => {
                    let points = instance.sweep_points.iter();
                    let points = points.filter(|point| requested_axis.is_none_or(|name| name == point.axis_name()));
                    // Of equally long ranges, `max_by_key` returns the last.
                    let point = points.rev().max_by_key(|point| point.step_count);
                    point.map(|point| (point.axis_name(), list_fixed_terms(&point.pattern), point.value))
                }
            };
            if let Some((axis, terms, x)) = coordinate {
                rows_by_axis.entry(axis).or_default().entry(terms).or_default().push((x, row));
            }
        }
        let figures = rows_by_axis.iter().map(|(axis, curves)| build_figure(&self.campaign.problem, axis, curves));
        figures.filter(|figure| figure.curves.iter().any(|curve| curve.steps.len() > 1)).collect()
    }
}

fn build_figure<'a>(problem: &str, axis: &str, rows_by_curve: &RowsByCurve<'a>) -> Figure<'a> {
    let first_terms = rows_by_curve.keys().next().into_iter().flatten();
    let shared_terms = first_terms.filter(|term| rows_by_curve.keys().all(|terms| terms.contains(term))).collect_vec();
    let curves = rows_by_curve.iter().map(|(terms, rows)| {
        let steps = rows.iter().sorted_by(|a, b| a.0.total_cmp(&b.0)).chunk_by(|(x, _)| *x);
        Curve {
            label: terms.iter().filter(|term| !shared_terms.contains(term)).join(", "),
            steps: steps.into_iter().map(|(x, rows)| (x, rows.map(|&(_, row)| row).collect())).collect(),
        }
    });
    let family = shared_terms.first().map_or(problem, |term| term.as_str());
    Figure {
        subject: format!("{problem} {}", shared_terms.iter().join(", ")).trim_end().to_owned(),
        x_label: format_axis_label(axis, family),
        curves: curves.collect(),
    }
}

/// The parts of `pattern` that do not vary: `ksat`, `N=50` and `k=4` for `ksat:50,k=4,ratio=N`.
fn list_fixed_terms(pattern: &str) -> Vec<String> {
    let terms = pattern.split([':', ',']).filter(|term| term.rsplit('=').next() != Some(PLACEHOLDER));
    terms.map(|term| if term.parse::<u64>().is_ok() { format!("N={term}") } else { term.to_owned() }).collect()
}

fn format_axis_label(axis: &str, family: &str) -> String {
    let (name, unit) = match axis {
        "size" => ("size N", SIZE_UNITS.iter().find(|(_, families)| families.contains(&family)).map(|entry| entry.0)),
        "variables" | "clauses" => ("formula size", Some(axis)),
        "ratio" => (axis, Some("clauses per variable")),
        "k" => (axis, Some("literals per clause")),
        "degree" => (axis, Some("edges per vertex")),
        "p" => (axis, Some("edge probability")),
        _ => (axis, None),
    };
    unit.map_or_else(|| name.to_owned(), |unit| format!("{name} ({unit})"))
}
