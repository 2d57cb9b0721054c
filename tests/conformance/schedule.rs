use rand::RngExt;
use reductio::Task;
use reductio::problems::schedule::{BacktrackOptions, Schedule};

use crate::{Rng, Sample, assert_conformance, list_tuples};

impl Sample for Schedule {
    fn generate_random(rng: &mut Rng) -> Self {
        let machines = [1, 2, 2, 2, 3, 4][rng.random_range(0..6)];
        let (jobs, longest) = (rng.random_range(1..=9 - machines), 1 << rng.random_range(0..8));
        let mut schedule = Self::new((0..jobs).map(|_| rng.random_range(0..=longest)).collect(), machines);
        schedule.at_most =
            rng.random_bool(0.5).then(|| schedule.average_load() + rng.random_range(-1..=longest as i128 / 4));
        let (fix_first, incremental, prune) = rng.random();
        schedule.backtrack_options =
            BacktrackOptions { fix_first, incremental, prune, tabulate: Some(rng.random_range(0..5)) };
        schedule
    }

    fn supports_native(&self, task: Task) -> bool {
        task == Task::Solve || (matches!(task, Task::Count { .. }) && self.machines == 2)
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        list_tuples(self.lengths.len(), self.machines)
    }
}

#[test]
fn schedule() {
    assert_conformance::<Schedule>();
}
