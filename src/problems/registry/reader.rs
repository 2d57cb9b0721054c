//! Reads instances of an erased problem type, singly or in batches.

use std::collections::VecDeque;
use std::time::Duration;

use super::problem::{AnySolution, DynProblem, map_solution};
use crate::input::options::{OptionSpec, Options};
use crate::input::{Input, InputSummary};
use crate::problems::{Instance, Instances, Listed};
use crate::search::run_batch;
use crate::{Error, Limits, Outcome, Settings, Stop, Task};

/// A problem's parser with its options.
pub trait InstanceReader: Send + Sync {
    /// [`Options::list_options`].
    fn list_options(&mut self) -> Vec<OptionSpec<'_>>;

    /// [`Options::set_option`].
    fn set_option(&mut self, name: &str, text: &str) -> Result<(), Error>;

    /// The option values as text that is equal exactly for equal values, for hashing.
    fn format_options(&self) -> String;

    /// [`Listed::read`].
    fn read(&self, input: &Input) -> Result<Box<dyn InstanceStream>, Stop>;
}

/// The instances of one input, parsed on demand.
pub trait InstanceStream: Send {
    /// The next instance. After an error, the stream is at its end.
    fn read_next(&mut self) -> Result<Option<DynInstance>, Stop>;

    /// Parses ahead until `count` instances are buffered or the stream ends, and returns the number buffered.
    /// A parse error counts as one instance, and is returned when its position is read.
    fn buffer_instances(&mut self, count: usize) -> usize;

    /// The unread instance at `index`, from 0, unless the stream ends or fails before it.
    fn peek(&mut self, index: usize) -> Option<&dyn DynProblem>;

    /// Up to `max_count` instances, and the error that ended the batch early, if any.
    /// The batch carries input summaries only if `with_summaries` is set.
    fn read_batch(&mut self, max_count: usize, with_summaries: bool) -> (Box<dyn InstanceBatch>, Result<(), Stop>);
}

/// One instance of an input.
pub struct DynInstance {
    /// The instance.
    pub problem: Box<dyn DynProblem>,
    /// Its title in the file.
    pub title: Option<String>,
    /// How the file was interpreted.
    pub summary: Option<InputSummary>,
}

/// Instances stored contiguously under their concrete type, as the batch kernels require.
pub trait InstanceBatch {
    /// The number of instances.
    fn instance_count(&self) -> usize;

    /// Solves or counts each instance with [`run_batch`], and passes the results to `report` in order.
    fn run(
        &self,
        task: Task,
        settings: &Settings,
        limits: &Limits,
        report: &mut dyn FnMut(&BatchItem),
    ) -> Result<(), Error>;
}

/// The result for one instance of a batch.
pub struct BatchItem<'a> {
    /// The instance.
    pub problem: &'a dyn DynProblem,
    /// Its title in the file.
    pub title: Option<&'a str>,
    /// How the file was interpreted.
    pub summary: Option<&'a InputSummary>,
    /// The result of the search.
    pub outcome: Outcome<&'a AnySolution>,
    /// The duration of the search.
    pub search_time: Duration,
}

pub(super) fn new_reader<P: Listed>() -> Box<dyn InstanceReader> {
    Box::new(TypedReader::<P>(P::Options::default()))
}

struct TypedReader<P: Listed>(P::Options);

impl<P: Listed> InstanceReader for TypedReader<P> {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        self.0.list_options()
    }

    fn set_option(&mut self, name: &str, text: &str) -> Result<(), Error> {
        self.0.set_option(name, text)
    }

    fn format_options(&self) -> String {
        format!("{:?}", self.0)
    }

    fn read(&self, input: &Input) -> Result<Box<dyn InstanceStream>, Stop> {
        let instances = Some(P::read(input, &self.0)?);
        Ok(Box::new(TypedStream { input: input.clone(), instances, buffer: VecDeque::new() }))
    }
}

type ParsedInstance<P> = Result<(Instance<P>, Option<InputSummary>), Stop>;

struct TypedStream<P> {
    input: Input,
    /// `None` after the end or an error.
    instances: Option<Instances<P>>,
    buffer: VecDeque<ParsedInstance<P>>,
}

impl<P> TypedStream<P> {
    #[inline]
    fn parse_next(&mut self, with_summary: bool) -> Option<ParsedInstance<P>> {
        let next = self.instances.as_mut()?.next();
        self.instances.take_if(|_| !matches!(next, Some(Ok(_))));
        // The input holds only the latest summary, so it is copied before the next instance is parsed.
        Some(next?.map(|instance| (instance, with_summary.then(|| self.input.summary()).flatten())))
    }

    #[inline]
    fn take_next(&mut self, with_summary: bool) -> Option<ParsedInstance<P>> {
        self.buffer.pop_front().or_else(|| self.parse_next(with_summary))
    }
}

impl<P: Listed> InstanceStream for TypedStream<P> {
    fn read_next(&mut self) -> Result<Option<DynInstance>, Stop> {
        let next = self.take_next(true).transpose()?;
        Ok(next.map(|(Instance { problem, title }, summary)| DynInstance {
            problem: Box::new(problem),
            title,
            summary,
        }))
    }

    fn buffer_instances(&mut self, count: usize) -> usize {
        while self.buffer.len() < count
            && let Some(next) = self.parse_next(true)
        {
            self.buffer.push_back(next);
        }
        self.buffer.len()
    }

    fn peek(&mut self, index: usize) -> Option<&dyn DynProblem> {
        self.buffer_instances(index + 1);
        Some(&self.buffer.get(index)?.as_ref().ok()?.0.problem)
    }

    fn read_batch(&mut self, max_count: usize, with_summaries: bool) -> (Box<dyn InstanceBatch>, Result<(), Stop>) {
        let (problems, titles) = (Vec::with_capacity(max_count), Vec::with_capacity(max_count));
        let mut batch = TypedBatch { problems, titles, summaries: Vec::new() };
        let result = std::iter::from_fn(|| self.take_next(with_summaries)).take(max_count).try_for_each(|next| {
            let (instance, summary) = next?;
            batch.problems.push(instance.problem);
            batch.titles.push(instance.title);
            batch.summaries.extend(with_summaries.then_some(summary));
            Ok(())
        });
        (Box::new(batch), result)
    }
}

struct TypedBatch<P> {
    problems: Vec<P>,
    titles: Vec<Option<String>>,
    /// Empty unless summaries were requested.
    summaries: Vec<Option<InputSummary>>,
}

impl<P: Listed> InstanceBatch for TypedBatch<P> {
    fn instance_count(&self) -> usize {
        self.problems.len()
    }

    fn run(
        &self,
        task: Task,
        settings: &Settings,
        limits: &Limits,
        report: &mut dyn FnMut(&BatchItem),
    ) -> Result<(), Error> {
        run_batch(&self.problems, task, settings, limits, |index, mut outcome, search_time| {
            // Borrowing the solution avoids an allocation for each instance.
            let solution = outcome.solution.take();
            let solution = solution.as_ref().map(|solution| solution as &AnySolution);
            report(&BatchItem {
                problem: &self.problems[index],
                title: self.titles[index].as_deref(),
                summary: self.summaries.get(index).and_then(Option::as_ref),
                outcome: map_solution(outcome, |_| solution),
                search_time,
            });
            Ok(())
        })
    }
}
