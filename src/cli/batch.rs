//! Solves or counts a stream of instances, one batch per thread, and prints the results in input order.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::exit::ExitStatus;
use super::runner::{InstanceView, Runner};
use super::{output, watchdog};
use crate::limits::{ReorderBuffer, lock, run_threads};
use crate::problems::registry::{BatchItem, InstanceStream};
use crate::{Limits, Settings, Stop};

/// The batch size adapts to this duration, so that slow instances still stream and balance across threads.
const TARGET_BATCH_TIME: Duration = Duration::from_millis(20);
/// In instances: a few times the width of the widest batch kernel.
const MAX_BATCH_SIZE: usize = 4096;

/// The unread instances, and the numbers of batches and instances before them.
struct InstanceQueue {
    stream: Box<dyn InstanceStream>,
    batch_count: usize,
    instance_count: usize,
}

/// The text of a batch, and the error that ended it early.
type BatchOutput = (String, Result<(), Stop>);

pub(super) fn process_in_batches(runner: &Runner, stream: Box<dyn InstanceStream>) -> Result<ExitStatus> {
    let queue = Mutex::new(InstanceQueue { stream, batch_count: 0, instance_count: 0 });
    let reorder_buffer = ReorderBuffer::<BatchOutput>::default();
    let (exit_status, finished_count) = (Mutex::new(ExitStatus::Success), AtomicUsize::new(0));
    let settings = Settings { threads: 1, ..runner.settings.clone() };
    let run_worker = |limits: &Limits| {
        let (mut batch_size, mut text_capacity, mut needs_summaries) = (1, 0, true);
        loop {
            let mut queue = lock(&queue);
            let start = Instant::now();
            let (batch, read_result) = queue.stream.read_batch(batch_size, needs_summaries);
            let (batch_index, mut number, length) = (queue.batch_count, queue.instance_count, batch.instance_count());
            if length == 0 && read_result.is_ok() {
                return Ok(());
            }
            (queue.batch_count, queue.instance_count) = (batch_index + 1, number + length);
            drop(queue);

            let read_time = start.elapsed() / length.max(1) as u32;
            let (mut text, mut batch_status) = (String::with_capacity(text_capacity), ExitStatus::Success);
            let search_result = batch.run(runner.task, &settings, limits, &mut |item| {
                let BatchItem { problem, title, summary, ref outcome, search_time } = *item;
                number += 1;
                let view = InstanceView { problem, title, summary, number: Some(number), read_time };
                runner.write_result(&view, outcome, search_time, &mut text);
                batch_status = batch_status.max(outcome.status.into());
                // A compact result omits the input summary, and copying that costs as much as an easy sudoku.
                needs_summaries = !runner.is_compact(problem);
            });
            text_capacity = text.len();
            finished_count.fetch_add(length, Relaxed);
            let mut exit_status = lock(&exit_status);
            *exit_status = batch_status.max(*exit_status);
            drop(exit_status);
            let scale = TARGET_BATCH_TIME.div_duration_f64(start.elapsed());
            batch_size = ((scale * batch_size as f64) as usize).clamp(1, MAX_BATCH_SIZE);
            let result = search_result.map_err(Stop::from).and(read_result).and_then(|()| limits.check());
            reorder_buffer
                .finish(batch_index, (text, result), limits, |(text, result)| output::print(&text).and(result))?;
        }
    };
    let format_progress = || format!("{} instances finished", finished_count.load(Relaxed));
    watchdog::supervise(&runner.limits, &format_progress, &|stop| Err(stop.into()), || {
        run_threads(runner.settings.threads, &runner.limits, &run_worker)
    })?;
    output::print_new_warnings(&runner.input);
    Ok(*lock(&exit_status))
}
