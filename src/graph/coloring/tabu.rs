//! Tabu search for a coloring with a given number of colors (Hertz and de Werra, Computing 1987).

use rand::{Rng, RngExt};

use crate::{Graph, Limits, Stop};

/// The tabu tenure, in iterations, is a random value below this plus 0.6 times the number of conflicting vertices
/// (Galinier and Hao, J. Comb. Optim. 1999).
const MAX_RANDOM_TENURE: u64 = 10;
const NO_INDEX: u32 = u32::MAX;

/// A resumable TabuCol search. Each move recolors one conflicting vertex so as to minimize the conflicting edges.
pub struct TabuSearch {
    color_count: usize,
    coloring: Vec<usize>,
    /// For each vertex and color: the number of neighbors with that color, and the iteration at which the tabu expires.
    neighbor_counts: Vec<i32>,
    tabu_until: Vec<u64>,
    /// The vertices with a conflict, and each vertex's index in that list.
    conflicting_vertices: Vec<u32>,
    list_index: Vec<u32>,
    conflict_count: i32,
    min_conflict_count: i32,
    iteration: u64,
}

impl TabuSearch {
    /// Starts from the coloring `start`. A vertex whose color is `color_count` or more gets the color with the fewest
    /// conflicts.
    pub fn new(graph: &Graph, color_count: usize, start: Vec<usize>, limits: &Limits) -> Result<Self, Stop> {
        let entry_count = graph.len() * color_count;
        limits.check_memory(12 * entry_count as u64, "the tabu search")?;
        let (neighbor_counts, tabu_until, list_index) =
            (vec![0; entry_count], vec![0; entry_count], vec![NO_INDEX; graph.len()]);
        let mut tabu = Self {
            color_count,
            coloring: start,
            neighbor_counts,
            tabu_until,
            conflicting_vertices: Vec::new(),
            list_index,
            conflict_count: 0,
            min_conflict_count: 0,
            iteration: 0,
        };
        let (in_range, out_of_range): (Vec<usize>, Vec<usize>) =
            (0..graph.len()).partition(|&v| tabu.coloring[v] < color_count);
        let mut poller = limits.new_poller();
        for vertex in in_range.into_iter().chain(out_of_range) {
            poller.tick()?;
            let neighbor_counts = &tabu.neighbor_counts[vertex * color_count..][..color_count];
            if tabu.coloring[vertex] >= color_count {
                tabu.coloring[vertex] =
                    (0..color_count).min_by_key(|&color| neighbor_counts[color]).expect("color_count is positive");
            }
            tabu.conflict_count += neighbor_counts[tabu.coloring[vertex]];
            graph.neighbors(vertex).for_each(|v| tabu.neighbor_counts[v * color_count + tabu.coloring[vertex]] += 1);
        }
        (0..graph.len()).for_each(|vertex| tabu.update_conflict_list(vertex));
        Ok(Self { min_conflict_count: tabu.conflict_count, ..tabu })
    }

    /// Continues for about `effort` move evaluations. Returns the coloring if it has become proper.
    pub fn run(
        &mut self,
        graph: &Graph,
        mut effort: u64,
        rng: &mut impl Rng,
        limits: &Limits,
    ) -> Result<Option<&[usize]>, Stop> {
        let mut poller = limits.new_poller();
        while self.conflict_count > 0 && effort > 0 {
            self.iteration += 1;
            let mut steps = self.conflicting_vertices.len() * self.color_count;
            if let Some((vertex, color)) = self.select_move(rng) {
                let tenure = rng.random_range(0..MAX_RANDOM_TENURE) + 3 * self.conflicting_vertices.len() as u64 / 5;
                self.tabu_until[vertex * self.color_count + self.coloring[vertex]] = self.iteration + 1 + tenure;
                self.recolor(graph, vertex, color);
                steps += 2 * graph.degree(vertex);
            }
            effort = effort.saturating_sub(steps as u64);
            poller.advance(steps as u64 / 64 + 1)?;
        }
        Ok((self.conflict_count == 0).then_some(&self.coloring))
    }

    /// Returns a random best move among those that are not tabu or meet the aspiration criterion.
    fn select_move(&self, rng: &mut impl Rng) -> Option<(usize, usize)> {
        let (mut best, mut best_count, mut tie_count) = (None, i32::MAX, 0_u32);
        for vertex in self.conflicting_vertices.iter().map(|&vertex| vertex as usize) {
            let (row, current_color) =
                (vertex * self.color_count..(vertex + 1) * self.color_count, self.coloring[vertex]);
            let other_conflicts = self.conflict_count - self.neighbor_counts[row.start + current_color];
            for (color, (&neighbor_counts, &until)) in
                self.neighbor_counts[row.clone()].iter().zip(&self.tabu_until[row]).enumerate()
            {
                let new_count = other_conflicts + neighbor_counts;
                if new_count <= best_count
                    && color != current_color
                    && (until <= self.iteration || new_count < self.min_conflict_count)
                {
                    (tie_count, best_count) = (if new_count < best_count { 1 } else { tie_count + 1 }, new_count);
                    if tie_count == 1 || rng.random_range(0..tie_count) == 0 {
                        best = Some((vertex, color));
                    }
                }
            }
        }
        best
    }

    fn recolor(&mut self, graph: &Graph, vertex: usize, new: usize) {
        let old = std::mem::replace(&mut self.coloring[vertex], new);
        self.conflict_count += self.neighbor_counts[vertex * self.color_count + new]
            - self.neighbor_counts[vertex * self.color_count + old];
        self.min_conflict_count = self.min_conflict_count.min(self.conflict_count);
        for neighbor in graph.neighbors(vertex) {
            self.neighbor_counts[neighbor * self.color_count + old] -= 1;
            self.neighbor_counts[neighbor * self.color_count + new] += 1;
            if [old, new].contains(&self.coloring[neighbor]) {
                self.update_conflict_list(neighbor);
            }
        }
        self.update_conflict_list(vertex);
    }

    /// Inserts `vertex` into `conflicting_vertices` or removes it, according to its current conflicts.
    fn update_conflict_list(&mut self, vertex: usize) {
        match (self.neighbor_counts[vertex * self.color_count + self.coloring[vertex]] > 0, self.list_index[vertex]) {
            (true, NO_INDEX) => {
                self.list_index[vertex] = self.conflicting_vertices.len() as u32;
                self.conflicting_vertices.push(vertex as u32);
            }
            (true, _) | (false, NO_INDEX) => {}
            (false, list_index) => {
                self.conflicting_vertices.swap_remove(list_index as usize);
                if let Some(&moved) = self.conflicting_vertices.get(list_index as usize) {
                    self.list_index[moved as usize] = list_index;
                }
                self.list_index[vertex] = NO_INDEX;
            }
        }
    }
}
