use rand::RngExt;
use reductio::Task;
use reductio::problems::color::{Color, ColorRestrictions};

use crate::{Rng, Sample, assert_conformance, generate_graph, list_tuples};

/// Precolors among the first four colors in about half of the cases, and a capacity in about a third.
pub fn generate_restrictions(rng: &mut Rng, vertex_count: usize) -> ColorRestrictions {
    let precolor_count = if vertex_count > 0 && rng.random() { rng.random_range(1..=3) } else { 0 };
    let precolors = (0..precolor_count).map(|_| (rng.random_range(0..vertex_count), rng.random_range(0..4))).collect();
    ColorRestrictions { precolors, max_per_color: rng.random_bool(0.35).then(|| rng.random_range(0..=3)) }
}

impl Sample for Color {
    fn generate_random(rng: &mut Rng) -> Self {
        let mut problem =
            Self::new(generate_graph(rng, 5, false), rng.random_bool(0.5).then(|| rng.random_range(0..=4)));
        problem.instance.restrictions = generate_restrictions(rng, problem.graph.len());
        problem
    }

    fn supports_native(&self, task: Task) -> bool {
        !matches!(task, Task::List { .. })
    }

    fn list_candidates(&self) -> Vec<Vec<usize>> {
        let mut all = list_tuples(self.graph.len(), self.color_count.unwrap_or(self.graph.len().max(4)));
        // Without precolors, an optimal coloring uses a prefix of the colors.
        all.retain(|colors| {
            self.color_count.is_some()
                || !self.restrictions.precolors.is_empty()
                || colors.iter().all(|&c| c == 0 || colors.contains(&(c - 1)))
        });
        all
    }
}

#[test]
fn color() {
    assert_conformance::<Color>();
}
