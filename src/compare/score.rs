//! Aggregates the records of a campaign: medians, PAR-2 scores and the verdict.

use itertools::Itertools;

use super::agreement::{Disagreement, find_disagreement};
use super::campaign::Campaign;
use super::record::{Measurement, RunRecord};

/// PAR-2 scores within this ratio are within timing noise, and count as tied.
const TIE_RATIO: f64 = 1.1;

/// The label of the hypothetical solver that is, on each instance, the best of the real ones.
pub(super) const VIRTUAL_BEST_NAME: &str = "virtual best";

/// The records of a campaign.
#[derive(Clone, Debug)]
pub struct Comparison<'a> {
    /// The campaign.
    pub campaign: &'a Campaign,
    /// For each instance that all solvers have finished, the runs of each solver.
    pub rows: Vec<Vec<RunSet>>,
}

/// The runs of one solver on one instance: one for each seed and repetition.
#[derive(Clone, Debug, Default)]
pub struct RunSet(pub Vec<RunRecord>);

/// The median and the range of a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spread {
    pub min: f64,
    pub median: f64,
    pub max: f64,
}

impl Spread {
    pub(super) fn from_sample(sample: impl IntoIterator<Item = f64>) -> Option<Self> {
        let sorted = sample.into_iter().sorted_by(f64::total_cmp).collect_vec();
        let (&min, &max) = (sorted.first()?, sorted.last()?);
        Some(Self { min, median: sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2]), max })
    }
}

/// The totals of one solver.
#[derive(Clone, Debug, PartialEq)]
pub struct SolverScore {
    /// The index in [`Campaign::solvers`].
    pub solver_index: usize,
    /// The number of solved runs.
    pub solved_count: usize,
    /// The number of runs, including skipped ones.
    pub run_count: usize,
    /// The mean time of a run in seconds, where an unsolved run counts as twice the timeout.
    pub par2: f64,
    /// The number of instances on which the solver had the lowest median time.
    pub fastest_count: usize,
}

impl RunSet {
    pub(super) fn measurements(&self) -> impl Iterator<Item = &Measurement> + Clone {
        self.0.iter().map(|record| &record.measurement)
    }

    /// The spread of the times, in which an unsolved run is infinite.
    pub(super) fn compute_time_spread(&self) -> Option<Spread> {
        Spread::from_sample(self.measurements().map(Measurement::solve_time))
    }

    /// The median time, if most runs are solved.
    pub(super) fn compute_median_time(&self) -> Option<f64> {
        self.compute_time_spread().map(|spread| spread.median).filter(|median| median.is_finite())
    }
}

/// The index of the solver with the lowest median time in `row`, if any solved the instance.
pub(super) fn find_fastest_solver(row: &[RunSet]) -> Option<usize> {
    let times = row.iter().enumerate().filter_map(|(index, runs)| Some((index, runs.compute_median_time()?)));
    times.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// Whether the instance of `row` has a solution, if any run has shown that.
pub(super) fn has_solutions(row: &[RunSet]) -> Option<bool> {
    row.iter().flat_map(RunSet::measurements).find_map(Measurement::has_solutions)
}

impl Comparison<'_> {
    /// Every record, in instance order.
    pub fn records(&self) -> impl Iterator<Item = &RunRecord> {
        self.rows.iter().flatten().flat_map(|runs| &runs.0)
    }

    /// Every record as a line of JSON.
    pub fn to_json_lines(&self) -> String {
        self.records().map(|record| super::JournalFormat::Json.format_line(record)).collect()
    }

    /// The measurements of the solver at `solver_index` in [`Campaign::solvers`].
    pub fn solver_measurements(&self, solver_index: usize) -> impl Iterator<Item = &Measurement> + Clone {
        self.rows.iter().flat_map(move |row| row[solver_index].measurements())
    }

    /// One contradiction for each instance that has any.
    pub fn find_disagreements(&self) -> impl Iterator<Item = Disagreement<'_>> {
        self.rows.iter().filter_map(|row| find_disagreement(row.iter().flat_map(|runs| &runs.0)))
    }

    /// The runs of the virtual best solver: on each instance, those of the solver with the lowest PAR-2.
    pub(super) fn select_virtual_best_runs(&self) -> Vec<&Measurement> {
        let get_score = |runs: &RunSet| self.compute_par2(runs.measurements());
        let best = self.rows.iter().filter_map(|row| row.iter().min_by(|a, b| get_score(a).total_cmp(&get_score(b))));
        best.flat_map(RunSet::measurements).collect()
    }

    /// For each run of a solver, whether every solver solved its run with the same instance, seed and repetition.
    /// A solver that solved nothing is ignored, because it would leave no run to compare.
    pub(super) fn mark_commonly_solved_runs(&self) -> Vec<bool> {
        let list_results = |solver| self.solver_measurements(solver).map(Measurement::is_solved).collect_vec();
        let results = (0..self.campaign.solvers.len()).map(list_results).filter(|results| results.contains(&true));
        results.reduce(|common, results| common.iter().zip(results).map(|(&a, b)| a && b).collect()).unwrap_or_default()
    }

    pub(super) fn compute_par2<'m>(&self, runs: impl Iterator<Item = &'m Measurement>) -> f64 {
        let penalty = 2.0 * self.campaign.timeout.as_secs_f64();
        let (total, count) =
            runs.fold((0.0, 0), |(total, count), run| (total + run.solve_time().min(penalty), count + 1));
        total / f64::from(count.max(1))
    }

    /// The score of each solver, in ascending order of PAR-2.
    pub fn rank_solvers(&self) -> Vec<SolverScore> {
        let fastest_counts = self.rows.iter().filter_map(|row| find_fastest_solver(row)).counts();
        let compute_score = |solver_index| {
            let runs = self.solver_measurements(solver_index);
            SolverScore {
                solver_index,
                solved_count: runs.clone().filter(|run| run.is_solved()).count(),
                run_count: runs.clone().count(),
                par2: self.compute_par2(runs),
                fastest_count: fastest_counts.get(&solver_index).copied().unwrap_or(0),
            }
        };
        (0..self.campaign.solvers.len()).map(compute_score).sorted_by(|a, b| a.par2.total_cmp(&b.par2)).collect()
    }

    /// One line that names the winner.
    pub fn verdict(&self) -> String {
        if let Some(disagreement) = self.find_disagreements().next() {
            return format!("No winner: {disagreement}.");
        }
        let get_name = |score: &SolverScore| &self.campaign.solvers[score.solver_index].name;
        let format_solved = |score: &SolverScore| format!("{} of {} solved", score.solved_count, score.run_count);
        match &self.rank_solvers()[..] {
            [only] => format!("{}: {}.", get_name(only), format_solved(only)),
            [first, second, ..] if first.solved_count > 0 => {
                let (ratio, solved) = (second.par2 / first.par2, format_solved(first));
                let (first, second) = (get_name(first), get_name(second));
                let ranking = match ratio >= TIE_RATIO {
                    true => format!("{first} wins, with {solved} and a PAR-2 {ratio:.1} times better than {second}"),
                    false => format!("{first} and {second} are tied, with {solved}"),
                };
                format!("{ranking}. No answers disagree.")
            }
            _ => "No winner: no run finished within the timeout.".to_owned(),
        }
    }
}
