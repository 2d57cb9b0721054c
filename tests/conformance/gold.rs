use rand::RngExt;
use reductio::Task;
use reductio::problems::gold::Gold;

use crate::{Rng, Sample, assert_conformance, generate_graph, list_tuples};

impl Sample for Gold {
    fn generate_random(rng: &mut Rng) -> Self {
        let mut problem =
            Self::new(generate_graph(rng, 5, false), rng.random_bool(0.5).then(|| rng.random_range(0..=2)));
        let region_count = problem.graph.len();
        problem.instance.restrictions = crate::color::generate_restrictions(rng, region_count);
        problem.instance.weights =
            rng.random_bool(0.5).then(|| (0..region_count).map(|_| rng.random_range(0..5)).collect());
        problem
    }

    fn supports_native(&self, task: Task) -> bool {
        !matches!(task, Task::List { .. })
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        list_tuples(self.graph.len(), 4)
    }
}

#[test]
fn gold() {
    assert_conformance::<Gold>();
}
