//! Distributes the partitions of a search space over threads and shards.
//!
//! A list is in the order of the partitions for any number of threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{SearchContext, SearchResult, SearchStatus, SolutionSink};
use crate::Stop;
use crate::limits::{Limits, ReorderBuffer, lock};

/// With this many partitions for each thread or shard, uneven partitions still add up to even loads.
const PARTITIONS_PER_WORKER: usize = 64;
/// The number of solutions that a thread may buffer while earlier partitions are being listed.
const MAX_BUFFERED_SOLUTIONS: usize = 1 << 14;

/// The source of one thread's partition indices.
pub struct WorkQueue<'a> {
    take: &'a mut dyn FnMut() -> Result<Option<usize>, Stop>,
    is_drained: bool,
}

impl WorkQueue<'_> {
    /// Declares the previous partition exhausted, and returns the index of the next.
    pub fn take(&mut self) -> Result<Option<usize>, Stop> {
        (self.take)().inspect(|partition| self.is_drained = partition.is_none())
    }
}

type Worker<'w, S> = &'w (dyn Fn(&SearchContext<S>, &mut WorkQueue) -> SearchResult + Sync);

impl<S: Clone + Send + Sync + 'static> SearchContext<'_, S> {
    /// The approximate number of partitions to create. For a shard it does not depend on the machine.
    pub fn target_partition_count(&self) -> usize {
        match self.shard() {
            Some(shard) => shard.count * PARTITIONS_PER_WORKER,
            None if self.threads > 1 => self.threads * PARTITIONS_PER_WORKER,
            None => 1,
        }
    }

    /// Searches this shard's part of the disjoint, exhaustive partitions `0..partition_count`.
    ///
    /// `worker` runs once on each thread, and returns `Exhausted` after it has drained its queue.
    /// Any other result cancels the other threads.
    pub fn run_partitioned(
        &self,
        partition_count: usize,
        worker: impl Fn(&SearchContext<S>, &mut WorkQueue) -> SearchResult + Sync,
    ) -> SearchResult {
        self.run_workers(partition_count, &worker)
    }

    /// Runs a strategy that cannot be partitioned. The first shard does all of it.
    pub fn run_unpartitioned(&self, strategy: impl FnOnce(&SearchContext<S>) -> SearchResult) -> SearchResult {
        if self.owns_unpartitioned_work() {
            strategy(&self.clone().without_shard())
        } else {
            Ok(SearchStatus::Exhausted)
        }
    }

    /// [`SearchContext::run_partitioned`], compiled once for each solution type.
    fn run_workers(&self, partition_count: usize, worker: Worker<S>) -> SearchResult {
        let selected: Option<Vec<usize>> = self.shard().map(|shard| shard.select_partitions(partition_count).collect());
        let task_count = selected.as_ref().map_or(partition_count, Vec::len);
        let reorder_buffer = ReorderBuffer::default();
        let shared_sink = self.sink.filter(|_| self.threads.min(task_count) > 1);
        let early_status = self.run_parallel_until(task_count, |engine, take_task| {
            let writer = shared_sink.map(|sink| OrderedWriter {
                reorder_buffer: &reorder_buffer,
                sink,
                limits: &engine.limits,
                sequence_number: IDLE.into(),
                buffer: Mutex::default(),
            });
            let ordered_sink = writer.as_ref().map(|writer| |solutions: &[S]| writer.write(solutions));
            let mut context = self.clone().without_shard();
            context.engine = engine.clone();
            context.sink = ordered_sink.as_ref().map(|sink| sink as SolutionSink<S>).or(self.sink);
            let mut take = || {
                engine.limits.check()?;
                let task = take_task();
                writer.as_ref().map_or(Ok(()), |writer| writer.begin_task(task))?;
                // Flushing the previous task may have reached the limit of a list.
                let task = task.filter(|_| !self.status().is_decided());
                Ok(task.map(|task| selected.as_ref().map_or(task, |selected| selected[task])))
            };
            let mut queue = WorkQueue { take: &mut take, is_drained: false };
            let status = worker(&context, &mut queue)?;
            if status == SearchStatus::Exhausted && !queue.is_drained {
                // The worker may stop after the last partition without asking for another.
                queue.take()?;
            }
            let is_exhausted = status == SearchStatus::Exhausted && queue.is_drained && !self.status().is_decided();
            Ok((!is_exhausted).then(|| self.status()))
        })?;
        Ok(early_status.unwrap_or(SearchStatus::Exhausted))
    }
}

/// The sequence number of a thread that has no task.
const IDLE: usize = usize::MAX;

/// Passes one thread's solutions to the shared sink in the order of the tasks.
struct OrderedWriter<'a, S> {
    reorder_buffer: &'a ReorderBuffer<Vec<S>>,
    sink: SolutionSink<'a, S>,
    limits: &'a Limits,
    sequence_number: AtomicUsize,
    buffer: Mutex<Vec<S>>,
}

impl<S: Clone> OrderedWriter<'_, S> {
    fn write(&self, solutions: &[S]) -> Result<(), Stop> {
        let (sequence_number, mut buffer) = (self.sequence_number.load(Relaxed), lock(&self.buffer));
        if !self.reorder_buffer.is_next(sequence_number) {
            if buffer.len() < MAX_BUFFERED_SOLUTIONS {
                buffer.extend_from_slice(solutions);
                return Ok(());
            }
            self.reorder_buffer.wait_until_next(sequence_number, self.limits)?;
        }
        if !buffer.is_empty() {
            (self.sink)(&std::mem::take(&mut *buffer))?;
        }
        (self.sink)(solutions)
    }

    /// Finishes the current task, if there is one, and starts `task`.
    fn begin_task(&self, task: Option<usize>) -> Result<(), Stop> {
        match self.sequence_number.swap(task.unwrap_or(IDLE), Relaxed) {
            IDLE => Ok(()),
            finished => {
                let buffer = std::mem::take(&mut *lock(&self.buffer));
                self.reorder_buffer.finish(finished, buffer, self.limits, |solutions| (self.sink)(&solutions))
            }
        }
    }
}
