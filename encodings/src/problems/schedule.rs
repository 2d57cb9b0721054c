//! Makespan minimization on identical parallel machines (P||Cmax), also called multiway number partitioning.

use crate::formula::{Atom, Encoder, Family, Model, Variables};
use crate::{LinearObjective, ObjectiveSpec, Reduction, Rules, Stop, Value, Violation, require};

/// A scheduling instance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The length of each job, in units of 10<sup>−`scale`</sup>.
    pub lengths: Vec<u64>,
    /// The decimal places of the lengths.
    pub scale: u32,
    /// The jobs' names, or empty if they have none.
    pub names: Vec<String>,
    /// The number of machines, at least 1.
    pub machines: usize,
    /// The upper bound on the makespan.
    pub at_most: Option<Value>,
    /// The options of the engine `backtrack`.
    pub backtrack_options: BacktrackOptions,
}

/// The classic improvements of backtracking for this problem. None changes an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BacktrackOptions {
    /// Break symmetry: of the empty machines, try only the first.
    pub fix_first: bool,
    /// Update the finish times with each choice, instead of recomputing them.
    pub incremental: bool,
    /// Prune a partial schedule that is no better than the incumbent.
    pub prune: bool,
    /// On two machines, the number of shortest jobs in a subset-sum table. `None` selects it by size.
    pub tabulate: Option<usize>,
}

impl Default for BacktrackOptions {
    fn default() -> Self {
        Self { fix_first: true, incremental: true, prune: true, tabulate: None }
    }
}

impl Schedule {
    /// An instance with integer lengths and unnamed jobs.
    pub fn new(lengths: Vec<u64>, machines: usize) -> Self {
        let backtrack_options = BacktrackOptions::default();
        Self { lengths, scale: 0, names: Vec::new(), machines, at_most: None, backtrack_options }
    }

    /// The job's name, or else its number from 0.
    pub fn get_name(&self, job: usize) -> String {
        self.names.get(job).cloned().unwrap_or_else(|| job.to_string())
    }

    /// The sum of the lengths.
    pub fn total_length(&self) -> Value {
        self.lengths.iter().map(|&length| Value::from(length)).sum()
    }

    /// The total length per machine, rounded up: a lower bound on the makespan.
    pub fn average_load(&self) -> Value {
        (self.total_length() + self.machines as Value - 1) / self.machines as Value
    }

    /// The finish time of each machine under a verified `assignment`.
    pub fn compute_finish_times(&self, assignment: &[usize]) -> Vec<Value> {
        let mut times = vec![0; self.machines];
        assignment.iter().zip(&self.lengths).for_each(|(&machine, &length)| times[machine] += Value::from(length));
        times
    }
}

impl Rules for Schedule {
    /// The machine of each job.
    type Solution = Vec<usize>;

    fn verify(&self, assignment: &Vec<usize>) -> Result<(), Violation> {
        let jobs = self.lengths.len();
        require!(assignment.len() == jobs, "{} jobs have a machine, but there are {jobs} jobs", assignment.len());
        for (job, &machine) in assignment.iter().enumerate() {
            require!(
                machine < self.machines,
                "job {} is on none of the machines 0 to {}",
                self.get_name(job),
                self.machines - 1
            );
        }
        Ok(())
    }

    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        Some(ObjectiveSpec { scale: self.scale, ..ObjectiveSpec::minimize("makespan", self.at_most) })
    }

    fn evaluate_objective(&self, assignment: &Vec<usize>) -> Value {
        self.compute_finish_times(assignment).into_iter().max().unwrap_or(0)
    }

    fn describe_atom(&self, atom: Atom, is_true: bool) -> String {
        let ([first, second, _], not) = (atom.indices, if is_true { "" } else { "not " });
        match atom.family {
            "on" => format!("job {} is {not}on machine {second}", self.get_name(first)),
            "table" => format!("the last {first} jobs are {not}assigned as in row {second} of the table"),
            _ => format!("bit {first} of the delay is {not}set"),
        }
    }
}

/// The reduction with one variable for each job and machine.
pub struct DirectEncoding<'a> {
    schedule: &'a Schedule,
    variables: Variables,
    on: Family<2>,
    delay: Family<1>,
}

impl<'a> DirectEncoding<'a> {
    /// Declares the variables `on(job, machine)`. Without a bound, the bits `delay(bit)` encode
    /// the makespan minus the average load, in binary.
    pub fn new(schedule: &'a Schedule) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        let on = variables.family("on", [schedule.lengths.len(), schedule.machines])?;
        // A greedy schedule exceeds the average load by less than the longest job.
        let longest = schedule.lengths.iter().max().filter(|_| schedule.at_most.is_none());
        let bits = longest.map_or(0, |longest| longest.bit_width());
        let delay = variables.family("delay", [bits as usize])?;
        Ok(Self { schedule, variables, on, delay })
    }
}

impl Reduction for DirectEncoding<'_> {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let (schedule, on) = (self.schedule, self.on);
        for job in 0..schedule.lengths.len() {
            encoder.exactly_one(on.row(job))?;
        }
        // load ≤ average + delay, with positive weights: load + (max_delay − delay) ≤ average + max_delay.
        let max_delay = (1 << self.delay.all().len()) - 1;
        let bound = schedule.at_most.unwrap_or(schedule.average_load() + max_delay);
        for machine in 0..schedule.machines {
            let load = on.column(machine).zip(schedule.lengths.iter().copied());
            let slack = self.delay.all().enumerate().map(|(bit, lit)| (!lit, 1 << bit));
            encoder.weighted_at_most(&load.chain(slack).collect::<Vec<_>>(), bound)?;
        }
        if encoder.should_break_symmetry() {
            // Machines can be numbered in the order of their first jobs.
            for job in 0..schedule.lengths.len() {
                on.row(job).skip(job + 1).try_for_each(|lit| encoder.clause(&[!lit]))?;
            }
        }
        Ok(())
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        (0..self.schedule.lengths.len()).map(|job| model.find_first_true(self.on.row(job))).collect()
    }

    fn linear_objective(&self) -> Option<LinearObjective> {
        let terms = self.delay.all().enumerate().map(|(bit, lit)| (lit, 1 << bit)).collect();
        self.schedule.at_most.is_none().then(|| LinearObjective { offset: self.schedule.average_load(), terms })
    }
}
