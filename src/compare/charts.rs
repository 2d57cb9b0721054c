//! The plots of a comparison: metrics along each x axis, a cactus plot, and scatter plots.

use itertools::{Itertools, iproduct};

use super::curves::{Curve, Figure};
use super::record::Measurement;
use super::score::{Comparison, RunSet, Spread, VIRTUAL_BEST_NAME, has_solutions};
use crate::report::plot::{Plot, Point, Scale, Series, SeriesStyle};

/// The winner is plotted against at most this many other solvers, which keeps the report short.
const MAX_SCATTER_PLOTS: usize = 4;
/// A logarithmic axis has no zero, and times below a microsecond are noise.
const MIN_PLOTTED_SECONDS: f64 = 1e-6;
/// A solver's effort is the first of these statistics that it reports.
const EFFORT_STATISTICS: [&str; 3] = ["nodes", "flips", "decisions"];

/// If only these are compared, each has the same color and marker in every campaign.
const FIXED_STYLE_SOLVERS: [&str; 8] =
    ["backtrack", "dpll", "varisat", "walksat", "cadical", "lookahead", "cdcl", "native"];

/// The titles and the x axis of a comparison's plots.
#[derive(Clone, Debug, Default)]
pub struct PlotOptions {
    /// The title of the report and of each plot.
    pub title: Option<String>,
    /// A swept parameter, `size`, `variables` or `clauses`. By default, the range with the most values.
    pub x_axis: Option<String>,
    /// The name of that axis.
    pub x_label: Option<String>,
    /// Whether that axis is logarithmic.
    pub is_x_logarithmic: bool,
}

/// A plot of a comparison.
#[derive(Clone, Debug)]
pub struct Chart {
    /// A unique name that is valid as a file name.
    pub name: String,
    /// The caption.
    pub caption: &'static str,
    /// The SVG document.
    pub svg: String,
}

/// The name, the caption and the content of a chart.
type ChartSpec = (String, &'static str, Plot);

impl Comparison<'_> {
    /// Every plot that the records allow.
    pub fn build_charts(&self) -> Vec<Chart> {
        let mut specs = Vec::new();
        for (index, figure) in self.group_figures().iter().enumerate() {
            let suffix = if index == 0 { String::new() } else { format!("-{}", index + 1) };
            let figure_specs = self.build_figure_plots(figure).into_iter();
            specs.extend(figure_specs.map(|(name, caption, plot)| (name + &suffix, caption, plot)));
        }
        specs.push(self.build_cactus_plot());
        if let Some((winner, others)) = self.rank_solvers().split_first() {
            let others = others.iter().take(MAX_SCATTER_PLOTS).zip(1..);
            specs.extend(
                others.map(|(other, number)| self.build_scatter_plot(winner.solver_index, other.solver_index, number)),
            );
        }
        let render_chart = |(name, caption, plot): ChartSpec| {
            let title = self.campaign.plot_options.title.clone().unwrap_or(plot.title);
            Chart { name, caption, svg: Plot { title, ..plot }.to_svg() }
        };
        specs.into_iter().map(render_chart).collect()
    }

    fn build_figure_plots(&self, figure: &Figure) -> Vec<ChartSpec> {
        let options = &self.campaign.plot_options;
        let build_plot = |title: String, y_label: &str, mut series: Vec<Series>| {
            for series in series.iter_mut().filter(|_| options.is_x_logarithmic) {
                series.points.retain(|point| point.x > 0.0);
                series.bars.retain(|&(x, ..)| x > 0.0);
            }
            series.retain(|series| !series.points.is_empty());
            let x_scale = if options.is_x_logarithmic { Scale::Log } else { Scale::Linear };
            let x = (x_scale, options.x_label.clone().unwrap_or_else(|| figure.x_label.clone()));
            Plot { title, x, y: (Scale::Log, y_label.to_owned()), series, limit: None, scatter: false }
        };
        let format_title = |metric: &str| format!("{metric} to {} {}", self.campaign.verb(), figure.subject);
        let get_statistic =
            |run: &Measurement, name: &str| run.result.stats.get(name).map(|&value| value.max(1) as f64);
        let mut specs = Vec::new();

        let times = self.build_median_series(figure, |_, run| {
            (run.abort.is_none() || run.is_timeout(self.campaign.timeout)).then(|| self.clamp_time(run.solve_time()))
        });
        let plot = build_plot(format_title("Time"), "median time (s)", times);
        let caption = "The median time, with a bar from the fastest run to the slowest. \
                       A hollow marker means that the median run is unsolved.";
        specs.push(("scaling", caption, Plot { limit: Some(self.campaign.timeout.as_secs_f64()), ..plot }));

        let find_effort_unit = |solver| {
            let is_reported =
                |name: &&str| self.solver_measurements(solver).any(|run| run.result.stats.contains_key(*name));
            EFFORT_STATISTICS.into_iter().find(is_reported)
        };
        let units = (0..self.campaign.solvers.len()).map(find_effort_unit).collect_vec();
        let mut efforts = self.build_median_series(figure, |solver, run| get_statistic(run, units[solver]?));
        let shared_unit = units.iter().flatten().all_equal_value().ok();
        for (solver_series, unit) in efforts.chunks_mut(figure.curves.len()).zip(&units) {
            if let (Some(unit), None) = (unit, shared_unit) {
                solver_series.iter_mut().for_each(|series| series.name += &format!(": {unit}"));
            }
        }
        let y_label = format!("median effort ({})", shared_unit.unwrap_or(&"steps"));
        let caption = "Each engine's own count of its steps, whose cost differs. A hollow marker is a lower bound.";
        specs.push(("effort", caption, build_plot(format_title("Search effort"), &y_label, efforts)));

        let conflicts = self.build_median_series(figure, |_, run| get_statistic(run, "conflicts"));
        let caption = "The number of conflicts, with zero drawn as one. A hollow marker is a lower bound.";
        specs.push((
            "conflicts",
            caption,
            build_plot(format_title("Conflicts"), "median conflicts per run", conflicts),
        ));

        let sizes =
            self.build_median_series(figure, |_, run| get_statistic(run, "clauses").filter(|_| run.is_solved()));
        let has_distinct_sizes = sizes.chunks(figure.curves.len()).array_combinations().any(|[first, second]| {
            let mut pairs = first.iter().zip(second).flat_map(|(a, b)| a.points.iter().zip(&b.points));
            pairs.any(|(p, q)| p.x == q.x && p.y != q.y)
        });
        if has_distinct_sizes {
            let plot = build_plot(format!("Formula size for {}", figure.subject), "formula size (clauses)", sizes);
            specs.push(("clauses", "The size of each solver's formula.", plot));
        }

        let percentages = figure.curves.iter().enumerate().map(compute_satisfiable_percentages).collect_vec();
        if percentages.iter().flat_map(|series| &series.points).any(|point| point.y > 0.0 && point.y < 100.0) {
            let mut plot = build_plot(format!("Satisfiability of {}", figure.subject), "satisfiable (%)", percentages);
            plot.y.0 = Scale::Linear;
            specs.push(("satisfiable", "The percentage of the decided instances that have a solution.", plot));
        }
        specs.retain(|(.., plot)| !plot.series.is_empty());
        specs.into_iter().map(|(name, caption, plot)| (name.to_owned(), caption, plot)).collect()
    }

    /// For each solver index and then each curve, the median of a metric at each step.
    fn build_median_series(
        &self,
        figure: &Figure,
        get_metric: impl Fn(usize, &Measurement) -> Option<f64>,
    ) -> Vec<Series> {
        let solvers = &self.campaign.solvers;
        let build_series = |(solver, (curve_index, curve)): (usize, (usize, &Curve))| {
            let steps = curve.steps.iter().filter_map(|&(x, ref rows)| {
                let runs = rows.iter().flat_map(|row| row[solver].measurements());
                let sample = runs.filter_map(|run| Some((get_metric(solver, run)?, run.solve_time()))).collect_vec();
                let spread = Spread::from_sample(sample.iter().map(|&(metric, _)| metric))?;
                let is_timeout = Spread::from_sample(sample.iter().map(|&(_, time)| time))?.median.is_infinite();
                Some((Point { x, y: spread.median, is_timeout }, (x, spread.min, spread.max)))
            });
            let (points, bars) = steps.unzip();
            let (solver_name, solver_style) = (&solvers[solver].name, self.select_style(solver));
            let name = format!("{solver_name} {}", curve.label).trim_end().to_owned();
            match (solvers.len(), figure.curves.len()) {
                (_, 1) => Series { name, style: solver_style, points, bars },
                // The bars of several curves would overlap.
                (1, _) => Series { name, style: SeriesStyle::new(curve_index), points, bars: Vec::new() },
                _ => {
                    let style = SeriesStyle { marker: curve_index, dash: curve_index, ..solver_style };
                    Series { name, style, points, bars: Vec::new() }
                }
            }
        };
        iproduct!(0..solvers.len(), figure.curves.iter().enumerate()).map(build_series).collect()
    }

    fn build_cactus_plot(&self) -> ChartSpec {
        let build_series = |name: &str, style, get_time: &dyn Fn(&[RunSet]) -> Option<f64>| {
            let times = self.rows.iter().filter_map(|row| get_time(row)).sorted_by(f64::total_cmp);
            let points = times.zip(1..).map(|(time, solved)| Point::new(f64::from(solved), self.clamp_time(time)));
            Series { name: name.to_owned(), style, points: points.collect(), bars: Vec::new() }
        };
        let solvers = self.campaign.solvers.iter().enumerate().map(|(column, solver)| {
            build_series(&solver.name, self.select_style(column), &|row| row[column].compute_median_time())
        });
        let get_best_time = |row: &[RunSet]| row.iter().filter_map(RunSet::compute_median_time).min_by(f64::total_cmp);
        let virtual_best = (self.campaign.solvers.len() > 1)
            .then(|| build_series(VIRTUAL_BEST_NAME, SeriesStyle::REFERENCE, &get_best_time));
        let plot = Plot {
            title: format!("Instances of {} solved within a time", self.campaign.problem),
            x: (Scale::Linear, format!("instances solved (of {})", self.rows.len())),
            y: (Scale::Log, "time per instance (s)".to_owned()),
            series: solvers.chain(virtual_best).collect(),
            limit: Some(self.campaign.timeout.as_secs_f64()),
            scatter: false,
        };
        ("cactus".to_owned(), "A cactus plot: each solver's times, sorted. Lower and further right is better.", plot)
    }

    fn build_scatter_plot(&self, winner: usize, other: usize, number: usize) -> ChartSpec {
        let build_point = |row: &Vec<RunSet>| {
            let times = [winner, other].map(|solver| row[solver].compute_median_time());
            let [x, y] = times.map(|time| self.clamp_time(time.unwrap_or(f64::INFINITY)));
            Point { x, y, is_timeout: times.contains(&None) }
        };
        let kinds = [("satisfiable", Some(true)), ("unsatisfiable", Some(false)), ("undecided", None)];
        let series = kinds.into_iter().enumerate().map(|(index, (name, kind))| {
            let points = self.rows.iter().filter(|row| has_solutions(row) == kind).map(build_point).collect();
            Series { name: name.to_owned(), style: SeriesStyle::new(index), points, bars: Vec::new() }
        });
        let build_axis = |solver: usize| (Scale::Log, format!("time of {} (s)", self.campaign.solvers[solver].name));
        let plot = Plot {
            title: format!("Time to {} each instance of {}", self.campaign.verb(), self.campaign.problem),
            x: build_axis(winner),
            y: build_axis(other),
            series: series.filter(|series| !series.points.is_empty()).collect(),
            limit: Some(self.campaign.timeout.as_secs_f64()),
            scatter: true,
        };
        let caption = "A point for each instance. Above the diagonal, the solver on the horizontal axis is the faster.";
        (format!("scatter-{number}"), caption, plot)
    }

    fn select_style(&self, solver: usize) -> SeriesStyle {
        let indices =
            self.campaign.solvers.iter().map(|solver| FIXED_STYLE_SOLVERS.iter().position(|&name| name == solver.name));
        SeriesStyle::new(indices.collect::<Option<Vec<_>>>().map_or(solver, |indices| indices[solver]))
    }

    fn clamp_time(&self, seconds: f64) -> f64 {
        seconds.min(self.campaign.timeout.as_secs_f64()).max(MIN_PLOTTED_SECONDS)
    }
}

fn compute_satisfiable_percentages((curve_index, curve): (usize, &Curve)) -> Series {
    let points = curve.steps.iter().filter_map(|(x, rows)| {
        let decided = rows.iter().filter_map(|row| has_solutions(row)).collect_vec();
        let satisfiable_count = decided.iter().filter(|&&is_satisfiable| is_satisfiable).count();
        (!decided.is_empty()).then(|| Point::new(*x, 100.0 * satisfiable_count as f64 / decided.len() as f64))
    });
    Series {
        name: curve.label.clone(),
        style: SeriesStyle::new(curve_index),
        points: points.collect(),
        bars: Vec::new(),
    }
}
