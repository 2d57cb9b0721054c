//! `reductio fzn`: a FlatZinc solver with MiniZinc's standard flags and output protocol.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};

use super::exit::ExitStatus;
use super::options::SearchArgs;
use super::output;
use super::runner::{InstanceView, Runner};
use super::target::Target;
use super::verb::{CommandHelp, RootBuilder, StandaloneCommand};
use crate::limits::lock;
use crate::problems::registry::{AnySolution, DynOutcome, DynSearch, SolutionSlice};
use crate::{Limits, Status, Stop, Task, Value};

/// The interval at which the incumbent is polled for intermediate solutions.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

#[derive(Args)]
pub(super) struct FlatZincSolver {
    /// A FlatZinc file, or -
    file: String,
    /// Print all solutions or, when optimizing, the improving ones
    #[arg(short, long)]
    all_solutions: bool,
    /// Stop after N solutions; 0 means all
    #[arg(short, long, value_name = "N")]
    num_solutions: Option<u64>,
    /// When optimizing, print the improving solutions
    #[arg(short, long)]
    intermediate: bool,
    /// Allow any search order, as is always the case
    #[arg(short, long)]
    free_search: bool,
    /// The maximum number of threads [default: 1]
    #[arg(short = 'p', value_name = "N", conflicts_with = "threads", value_parser = value_parser!(u16).range(1..=4096))]
    thread_count: Option<u16>,
    /// The seed of every random choice
    #[arg(short, value_name = "N", conflicts_with = "seed", allow_negative_numbers = true)]
    random_seed: Option<i128>,
    /// The wall-clock limit in milliseconds; 0 means none
    #[arg(short, value_name = "MILLISECONDS", conflicts_with = "timeout")]
    time_limit: Option<u64>,
    /// Print statistics
    #[arg(short, long)]
    statistics: bool,
    #[command(flatten)]
    search: SearchArgs,
}

impl CommandHelp for FlatZincSolver {
    const NAME: &str = "fzn";
    const ABOUT: &str = "Run as a FlatZinc solver, with MiniZinc's standard flags and output format";
    const EXAMPLES: &[&str] = &["fzn model.fzn", "fzn -a -s -p 4 -t 60000 model.fzn"];
}

impl StandaloneCommand for FlatZincSolver {
    fn run(mut self, _: RootBuilder) -> Result<ExitStatus> {
        let (search, timeout) =
            (&mut self.search, self.time_limit.filter(|&limit| limit > 0).map(Duration::from_millis));
        search.threads = self.thread_count.or(search.threads).or(Some(1));
        search.seed = self.random_seed.map_or(search.seed, |seed| seed as u64);
        search.limits.timeout = timeout.or(search.limits.timeout);
        let target = Target::new("flatzinc", vec![self.file])?;
        let mut runner = Runner::new(&target, Task::Solve, search, false)?;
        let report_unread = |_| Ok(output::print("=====UNKNOWN=====\n").map(|()| ExitStatus::Success)?);
        let instance = target.require_single(runner.read_input_with(&report_unread)?.0)?;
        let view = InstanceView::new(&instance, None, runner.elapsed());
        let (has_several, limit) =
            (self.all_solutions || self.num_solutions.is_some(), self.num_solutions.filter(|&count| count > 0));
        let is_optimizing = view.problem.is_optimizing();
        if has_several && !is_optimizing {
            runner.task = Task::List { limit };
        }
        let printer = Printer { view: &view, has_statistics: self.statistics, limit, state: Mutex::default() };
        let (search, limits) = (view.problem.new_search(), runner.start_limits(&view));
        let report = |outcome: &DynOutcome, search_time| printer.print_result(outcome, search_time);
        let mut print_solutions = |solutions: &dyn SolutionSlice| {
            solutions.to_vec().iter().try_for_each(|solution| printer.print_solution(&**solution))
        };
        let (outcome, search_time) = std::thread::scope(|scope| {
            let (_sender, receiver) = mpsc::channel::<()>();
            if is_optimizing && (has_several || self.intermediate) {
                let (printer, search, limits) = (&printer, &*search, &limits);
                scope.spawn(move || printer.follow_incumbent(search, limits, &receiver));
            }
            runner.run_search(&view, &*search, &limits, Some(&mut print_solutions), &report)
        })?;
        // MiniZinc waits for the exit, and freeing a large model would delay it.
        ExitStatus::exit_immediately(report(&outcome, search_time))
    }
}

struct Printer<'a> {
    view: &'a InstanceView<'a>,
    has_statistics: bool,
    /// The maximum number of solutions.
    limit: Option<u64>,
    state: Mutex<PrinterState>,
}

#[derive(Default)]
struct PrinterState {
    solution_count: u64,
    /// The objective value of the last solution.
    objective: Option<Value>,
    is_finished: bool,
}

impl Printer<'_> {
    /// Prints each new incumbent of `search` until the sender of `completion` is dropped.
    fn follow_incumbent(&self, search: &dyn DynSearch, limits: &Limits, completion: &mpsc::Receiver<()>) {
        while completion.recv_timeout(POLL_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
            if search.get_progress().0 != lock(&self.state).objective
                && let Some(solution) = search.take_snapshot().solution
                && (self.print_solution(&*solution).and_then(|()| output::flush()).is_err()
                    || self.limit == Some(lock(&self.state).solution_count))
            {
                return limits.cancel();
            }
        }
    }

    /// Prints `solution`, unless it repeats the last objective value or exceeds the limit.
    fn print_solution(&self, solution: &AnySolution) -> Result<(), Stop> {
        let (objective, mut state) = (self.view.problem.evaluate_objective(solution), lock(&self.state));
        if state.is_finished
            || self.limit == Some(state.solution_count)
            || (objective.is_some() && objective == state.objective)
        {
            return Ok(());
        }
        (state.solution_count, state.objective) = (state.solution_count + 1, objective);
        output::write_with(|text| {
            let start = text.len();
            self.view.problem.write_text(solution, text);
            text.push_str(if text.len() == start { "----------\n" } else { "\n----------\n" });
        })
    }

    fn print_result(&self, outcome: &DynOutcome, search_time: Duration) -> Result<ExitStatus> {
        outcome.solution.as_deref().map_or(Ok(()), |solution| self.print_solution(solution))?;
        let mut state = lock(&self.state);
        state.is_finished = true;
        output::print(match (outcome.status, state.solution_count) {
            (Status::Unsat | Status::Complete, 0) => "=====UNSATISFIABLE=====\n",
            (_, 0) => "=====UNKNOWN=====\n",
            (Status::Optimal | Status::Complete, _) if outcome.objective == state.objective => "==========\n",
            _ => "",
        })?;
        if self.has_statistics {
            let mut statistics = vec![
                ("initTime", format!("{:.3}", self.view.read_time.as_secs_f64())),
                ("solveTime", format!("{:.3}", search_time.as_secs_f64())),
                ("nSolutions", state.solution_count.to_string()),
                ("engine", format!("{:?}", outcome.engine)),
            ];
            statistics.extend(state.objective.map(|objective| ("objective", objective.to_string())));
            statistics.extend(outcome.bound.map(|bound| ("objectiveBound", bound.to_string())));
            statistics.extend(outcome.stats.iter().map(|&(name, count)| (to_standard_name(name), count.to_string())));
            let lines = statistics.iter().map(|(name, value)| format!("%%%mzn-stat: {name}={value}\n"));
            output::write_with(|text| text.extend(lines.chain(["%%%mzn-stat-end\n".to_owned()])))?;
        }
        Ok(ExitStatus::Success)
    }
}

/// MiniZinc's name for an engine's counter.
fn to_standard_name(name: &str) -> &str {
    match name {
        "conflicts" => "failures",
        "decisions" => "nodes",
        "variables" => "boolVariables",
        _ => name,
    }
}
