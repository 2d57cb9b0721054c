//! A first pass over the inputs, which counts the instances in each.

use std::collections::HashMap;
use std::io::{self, Read};
use std::time::Instant;

use crate::cli::output;
use crate::cli::target::{Selection, Target};
use crate::compare::{Campaign, Instance};
use crate::input::Input;
use crate::problems::registry::DynProblem;
use crate::{Error, Limits, Stop};

#[derive(Default)]
pub(crate) struct InputScan {
    pub instances: Vec<Instance>,
    /// The content of standard input and of pipes, which can be read only once.
    pub buffered_inputs: HashMap<String, Vec<u8>>,
}

/// Selects at most `max_count` instances of each input, and passes each to `visit`.
/// An unreadable input is kept, so that its runs report the error, unless all are unreadable.
pub(crate) fn scan_inputs(
    campaign: &Campaign,
    target: &Target,
    max_count: usize,
    limits: &Limits,
    visit: &mut dyn FnMut(&dyn DynProblem),
) -> Result<InputScan, Stop> {
    let (mut scan, mut failures) = (InputScan::default(), Vec::new());
    for instance in &campaign.instances {
        let name = &instance.input;
        let input = match read_if_stream(name).map_err(|cause| Error::io(name, cause))? {
            Some(content) => Input::with_content(name, scan.buffered_inputs.entry(name.clone()).or_insert(content)),
            None => Input::new(name),
        };
        let input = input.with_limits(limits.with_timeout(Instant::now(), Some(campaign.timeout)));
        let selection = target.select_instances(&input, || input.limits.remove_deadline());
        let result = selection.map(|selection| count_instances(selection, max_count, visit));
        limits.check()?;
        let found_count = result.unwrap_or_else(|stop| {
            failures.extend(matches!(stop, Stop::Failed(_)).then_some(stop));
            1
        });
        if found_count > max_count {
            output::print_diagnostic(&format!("note: {name}: using only the first {max_count} instances (--first)"));
        }
        let numbers = 1..=found_count.min(max_count);
        let numbers = numbers.map(|number| target.instance_number.or((found_count > 1).then_some(number)));
        scan.instances.extend(numbers.map(|number| Instance { number, ..instance.clone() }));
    }
    if failures.len() == campaign.instances.len() { Err(failures.swap_remove(0)) } else { Ok(scan) }
}

/// Counts up to `max_count` + 1 instances. A malformed instance is counted, and ends the input.
fn count_instances(selection: Selection, max_count: usize, visit: &mut dyn FnMut(&dyn DynProblem)) -> usize {
    let mut stream = match selection {
        Selection::Multiple(stream) => stream,
        Selection::Single(instance) => {
            visit(&*instance.problem);
            return 1;
        }
    };
    let instances = std::iter::from_fn(|| stream.read_next().transpose()).take(max_count);
    let count = instances.inspect(|instance| instance.iter().for_each(|instance| visit(&*instance.problem))).count();
    count + stream.buffer_instances(1).min(1)
}

/// The content of the input `name`, if it can be read only once.
pub(crate) fn read_if_stream(name: &str) -> io::Result<Option<Vec<u8>>> {
    if name == "-" {
        let mut content = Vec::new();
        return io::stdin().read_to_end(&mut content).map(|_| Some(content));
    }
    #[cfg(unix)]
    if std::fs::metadata(name).is_ok_and(|file| std::os::unix::fs::FileTypeExt::is_fifo(&file.file_type())) {
        return std::fs::read(name).map(Some);
    }
    Ok(None)
}
